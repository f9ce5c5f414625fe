"""Gravity, air and engine as Python callers fly through them."""

import math
from copy import copy
from typing import Self

import numpy as np

from ballistics.checks import NOTHING, Triple, vector
from ballistics.drag import Resistance
from ballistics.engines import Stepping, prompt_share
from ballistics.fields import Gravity, Radial, pull_of, terms_of
from ballistics.kernels.vector import ZERO, Array, Vec, norm
from ballistics.shooting.callback import Callback
from ballistics.shooting.gauges import (
    END_TIME,
    LAST,
    NO_GAUGE,
    PEAK,
    READINGS,
    SANK,
    SPHERE,
    Gauge,
    read_flights,
)
from ballistics.shooting.motion import COLUMNS, CORE, Accuracy, Forces, PackedMotion
from ballistics.shooting.path import Path
from ballistics.shooting.rounding import rounded_end

MOST_TICKS = 1_000_000
UNFELT_ROUNDING = 3e-4
"""In an engine's metres: a miss by float32's rounding that is not worth aiming off for."""

_EXACT = Accuracy(
    tolerance=1e-11, length=1.0, stride=math.inf, most_steps=200_000, crushing=math.inf, lead=0.0
)
_ROUGH_TOLERANCE, _ROUGH_STEPS = 2e-6, 1500
# A search leaves off at these shares of the nearer end's distance from a centre, and of a surface's radius.
_CORE, _MANTLE = 0.01, 0.7
# A function may hide a volume anywhere, so steps through one are kept this short.
_EXACT_STRIDE, _ROUGH_STRIDE = 1 / 200, 1 / 10
# A search flies an engine's own ticks if fewer than this many make up the problem's own time.
_FEW_TICKS = 30
# The share of its radius by which a flight may sink into a surface and still count as skimming it.
_SKIM = 1e-7
_UNGAUGED = Gauge()


class Course:
    """Flights start from the origin, and positions are measured from there.

    `launches` are rows of a world velocity and a flight time.
    """

    def __init__(
        self, origin: Triple, gravity: Gravity, drag: Resistance | None, stepping: Stepping, size: int
    ) -> None:
        terms, start = terms_of(gravity), Vec(*origin)
        self.radials = [term for term in terms if isinstance(term, Radial)]
        functions = [term for term in terms if callable(term) and not isinstance(term, Radial)]
        uniform = sum((Vec(*vector("gravity", term, size)) for term in terms if not callable(term)), ZERO)
        self.centres = [Vec(*vector("gravity's centre", one.centre, size)) - start for one in self.radials]
        placed = list(zip(self.centres, self.radials))
        rows = [(*centre, one.strength, one.falloff, one.radius, 0.0) for centre, one in placed]
        self.depths = [_depth(centre, one.surface, one.strength) for centre, one in placed if one.surface]
        self.sources, self._callback = len(placed) + len(functions), Callback(functions, origin, size)
        self.forces = Forces(
            uniform[:],
            np.array(rows, float).reshape(-1, 7),
            self._callback.address,
            self._callback.exchange,
            *(drag or (0.0, 0.0, NOTHING)),
            lag=0.0,
        )
        self.origin, self.stepping, self.accuracy = start[:], stepping, _EXACT
        if functions:
            self.accuracy = _EXACT._replace(stride=_EXACT_STRIDE)
        if stepping.dt:
            self.accuracy = self.accuracy._replace(most_steps=MOST_TICKS)
        self.start_gravity = self.gravity_at(ZERO)
        if not math.isfinite(math.hypot(*self.start_gravity)):
            raise ValueError(f"gravity must be finite at the origin, not {self.start_gravity[:size]}")

    @property
    def most_turn(self) -> float:
        """One turn round a planet. Passing from one source's pull to another's takes half a turn more."""
        return math.tau * (1.5 if self.sources > 1 else 1.0)

    @property
    def packed(self) -> PackedMotion:
        return self.forces[:], self.stepping[:], self.accuracy[:]

    def gravity_at(self, position: Vec) -> Vec:
        total = Vec(*self.forces.uniform) + self._callback.at(position)
        for centre, one in zip(self.centres, self.radials):
            total += pull_of(one, centre - position)
        return total

    def scaled(self, length: float) -> Self:
        """For flights of about that length."""
        return self._with(accuracy=self.accuracy._replace(length=length or 1.0))

    def spanning(self, velocity: Vec, time: float) -> Self:
        """For one flight, of which only the launch and the longest time are known."""
        speed, g = norm(velocity), norm(self.start_gravity)
        thrown = speed * speed / g if speed and g else math.inf
        return self.scaled(min(speed * time + 0.5 * g * time * time, thrown, *map(norm, self.centres)))

    def between(self, target: Vec) -> Self:
        """Marks the cores, below both the origin and this target, into which a search need not go."""
        radials = self.forces.radials.copy()
        for row, centre, one in zip(radials, self.centres, self.radials):
            nearest = min(norm(centre), norm(centre - target))
            solid = one.surface is not None and one.strength > 0.0
            row[CORE] = max(_CORE * nearest, _MANTLE * min(nearest, one.surface or 0.0) * solid)
        strongest = max(norm(self.start_gravity), norm(self.gravity_at(target))) or math.inf
        accuracy = self.accuracy._replace(crushing=strongest / _CORE**2)
        return self._with(forces=self.forces._replace(radials=radials), accuracy=accuracy)

    def grounded(self) -> Self | None:
        """With a ground through the origin round the nearest planet. None if it has one, or is none."""
        planets = [(centre, one) for centre, one in zip(self.centres, self.radials) if one.strength > 0.0]
        centre, nearest = min(planets, key=lambda planet: norm(planet[0]), default=(ZERO, None))
        if nearest is None or nearest.surface or centre == ZERO:
            return None
        return self._with(depths=[_depth(centre, norm(centre), nearest.strength)])

    def uncapped(self) -> Self:
        return self._with(stepping=self.stepping._replace(max_speed=math.inf))

    def rough(self, time_scale: float) -> Self:
        """For searching: quicker, without a speed cap, and smooth in the launch."""
        stepping, forces = self.stepping, self.forces
        stride = _ROUGH_STRIDE if forces.callback else math.inf
        accuracy = self.accuracy._replace(tolerance=_ROUGH_TOLERANCE, stride=stride, most_steps=_ROUGH_STEPS)
        if not stepping.dt:
            return self._with(accuracy=accuracy)
        # An engine's flights jump where a tick falls inside or outside a function's hard edge.
        if not forces.callback and (not self.sources or time_scale < _FEW_TICKS * stepping.dt):
            return self.uncapped()
        prompt = prompt_share(stepping)
        kept = stepping.kept**stepping.substeps * stepping.kept_at_end
        linear = forces.linear - math.log(kept) / stepping.dt
        quadratic = forces.quadratic + stepping.lost_by_speed * stepping.substeps / stepping.dt
        # Damping pulls toward rest and drag toward the wind, so together they pull toward a lesser wind.
        pace = self.accuracy.length / time_scale
        share = (forces.linear + forces.quadratic * pace) / (linear + quadratic * pace or 1.0)
        wind, lag = Vec(*forces.wind) * share, (1.0 - prompt) * stepping.dt
        return self._with(
            forces=forces._replace(linear=linear, quadratic=quadratic, wind=wind[:], lag=lag),
            stepping=Stepping(),
            accuracy=accuracy._replace(lead=(prompt - 0.5) * stepping.dt),
        )

    def _with(self, **parts: object) -> Self:
        changed = copy(self)
        vars(changed).update(parts)
        return changed

    def check(self) -> None:
        """Raise what a gravity function raised during a kernel's flights."""
        self._callback.check()

    def _fly(self, launches: Array, gauge: Gauge, most_turn: float, rows: int) -> tuple[Array, Array, Array]:
        """Readings, and the record and zeros of a lone flight. With no `rows`, nothing is recorded."""
        while True:
            record, readings = np.empty((rows, COLUMNS)), np.zeros((len(launches), READINGS))
            zeros = np.zeros(4)
            count = read_flights(self.packed, gauge[:], launches, most_turn, record, readings, zeros)
            self.check()
            if not 0 < rows < count:
                return readings, record[:count], zeros
            rows = count

    def read(self, launches: Array, gauge: Gauge = _UNGAUGED) -> Array:
        """A row of readings for each launch: NaN if its flight cannot be followed to the end."""
        readings = self._fly(launches, gauge, math.inf, 0 if gauge.kind == NO_GAUGE else 8192)[0]
        readings[readings[:, END_TIME] != launches[:, 3]] = math.nan
        return readings

    def path(self, velocity: Vec, time: float, gauge: Gauge = _UNGAUGED, most_turn: float = math.inf) -> Path:
        """It ends early past `most_turn`, or where it cannot be followed, as into a point mass."""
        readings, record, zeros = self._fly(np.array([[*velocity, time]]), gauge, most_turn, 8192)
        return Path(record, bool(self.stepping.dt), zeros[zeros > 0.0].tolist(), bool(readings[0, SANK]))

    def rounded_end(self, velocity: Vec, time: float) -> Vec:
        """In an engine that works in float32."""
        end = rounded_end(self.packed, self.origin, velocity[:], time)
        self.check()
        return Vec(*end)

    def sinking(self, launches: Array) -> Array:
        """How far each flight goes underground, as a share of the ground's radius: 0 or less if it does not.

        An end that is a little underground lowers the ground to itself.
        """
        deepest = np.full(len(launches), -1.0)
        for depth in self.depths:
            readings = self.read(launches, depth)
            ends = np.maximum(
                readings[:, LAST], max(0.0, depth.offset + depth.sign * norm(Vec(*depth.point)))
            )
            deepest = np.maximum(deepest, (readings[:, PEAK] - ends) / abs(depth.offset) - _SKIM)
        return deepest

    def landing_time(self, velocity: Vec, time: float) -> float:
        """When a flight first meets a surface, or `time` if that is sooner."""
        for depth in self.depths:
            floor = max(0.0, depth.offset + depth.sign * norm(Vec(*depth.point))) + _SKIM * abs(depth.offset)
            altitude = depth._replace(offset=floor - depth.offset, sign=-depth.sign)
            time = min([time, *self.path(velocity, time, altitude).zeros])
        return time


def _depth(centre: Vec, surface: float, strength: float) -> Gauge:
    inward = math.copysign(1.0, strength)
    return Gauge(SPHERE, inward * surface, -inward, centre[:])


def check_ticks(name: str, time: float, stepping: Stepping) -> None:
    if stepping.dt and time > MOST_TICKS * stepping.dt:
        raise ValueError(f"{name} must be at most {MOST_TICKS:,} of the engine's ticks, not {time:g}")
