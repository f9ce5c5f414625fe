"""A watched run: the adaptive method, with MEGNO, contacts and a record of bounded size. A `Scout` spares it
the rest of the way wherever nothing will happen."""

import math
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Array
from orbits.errors import InputError
from orbits.nbody.hierarchy import Hierarchy, orbits_of
from orbits.nbody.integration import SingularEncounter
from orbits.nbody.lanes import WIDTH, aligned_zeros, in_lanes
from orbits.nbody.scout import LEAST_ORBITS, MOST_BODIES, Scout, ScoutPlan, ScoutReport
from orbits.nbody.system import NOBODY, Records, System, finite
from orbits.nbody.tangent import Tangent
from orbits.nbody.taylor import Series, TaylorState, closest_pair
from orbits.nbody.watching import BODY, CLOCK, PAIR, Halt, Samples, Watchlist, run_watched, thin

MAX_BODIES = 1000
_CLOSE_PASS = 0.01  # of the quickest period
_SOUND_FALL = math.log(1e10)
_MOST_SAMPLES = 4096
_MOST_SAMPLED_POINTS = 250_000
_FIRST_SAMPLES_PER_ORBIT = 200 * math.pi  # irrational, so that no doubling of the interval strobes an orbit

Sample = tuple[float, Array, Array, Array]


class History(NamedTuple):
    """A few thousand samples, from the start of a run to its end."""

    times: Array
    positions: Array
    velocities: Array
    megno: Array


class ChaosMeasure(NamedTuple):
    """How a tiny change to the start has grown."""

    megno: float
    e_foldings: float
    sound: bool
    """A change swells in a close pass and shrinks again. Too much of that leaves only its rounding."""
    most_sensitive: int
    """The body that it has moved furthest, for the size of its orbit."""


class WatchedRun:
    """One system on its way. At any halt the caller may change the limits in `bodies` and `pairs`."""

    def __init__(
        self, system: System, hierarchy: Hierarchy, pairs: Records, duration: float, *, tracers: bool = False
    ) -> None:
        """With `tracers`, chaos is measured for each massless body, and not for the system as one."""
        count, orbits = len(system.gm), orbits_of(system, hierarchy)
        self.pairs, quickest = pairs, float(orbits.period.min())
        self.bodies: Records = np.zeros(count, BODY)
        self.bodies["parent"], self.bodies["stray_distance"] = NOBODY, math.inf
        self.bodies["nearest"] = self.bodies["furthest"] = orbits.distance
        self.bodies["least_eccentricity"] = np.nan_to_num(orbits.eccentricity, nan=math.inf)
        self.bodies["greatest_eccentricity"] = np.nan_to_num(orbits.eccentricity)
        self._last_samples: dict[int, Sample] = {}
        self._gm, self._hierarchy = system.gm, hierarchy
        self._series = Series.of(system.gm)
        self._state = TaylorState.of(system.positions, system.velocities)
        self._tangent = Tangent.of(system, self._series, hierarchy, orbits, tracers)
        clock = np.zeros(1, CLOCK)
        clock["interval"] = min(quickest, duration) / _FIRST_SAMPLES_PER_ORBIT
        self._watch = Watchlist(
            self.bodies,
            pairs,
            clock,
            self._tangent.from_hosts,
            in_lanes(hierarchy.gm),
            aligned_zeros(*self._series.path.shape),
            close_pass=_CLOSE_PASS * quickest,
            followers=np.zeros((0, WIDTH)),
            leading_pairs=len(pairs),
        )
        rows = min(_MOST_SAMPLES, _MOST_SAMPLED_POINTS // count)
        positions, velocities = np.zeros((2, rows, count, 3))
        self._samples = Samples(positions, velocities, np.zeros((rows, len(self._tangent.growth))))
        self.method = "adaptive"
        """The one that brought the run to where it is."""
        self._duration, self._scout = duration, cast(Scout | None, None)
        self._wait = LEAST_ORBITS * quickest
        worth_it = 1 < count <= MOST_BODIES and system.gm[0] > 0 and self._wait <= duration
        self._next_scouting = 0.0 if worth_it else math.inf

    def advance(self, until: float) -> Halt:
        """Go on until something happens, or for some hundredths of a second, which is PAUSED.

        Only a call that leads to the run's whole duration can use a scout. Until that arrives, the run
        itself stands still.
        """
        if self.time >= until > 0:
            return Halt.FINISHED
        if self._scout and self._scout.until != until:
            self._scout = None
        if until >= self._duration and self.time >= self._next_scouting and self._scout_to(until):
            return Halt.FINISHED
        if self._scout:
            return Halt.PAUSED
        self.method = "adaptive"
        steps = 1 + 100_000 // (len(self._series.pairs) + len(self.bodies) ** 2 // 8 + 4)
        halt = run_watched(self._series, self._state, self._tangent, self._watch, self._samples, until, steps)
        if halt != Halt.FULL:
            return halt
        thin(self._samples, self._watch.clock)
        return Halt.PAUSED

    def _scout_to(self, until: float) -> bool:
        """Send a scout on, or out. Has it arrived?"""
        if not self._scout:
            self._send(ScoutPlan.of(self.system), until)
        scout = self._scout
        report = scout.advance() if scout else ScoutReport.NEAR_A_LIMIT
        if scout and report == ScoutReport.TOO_COARSE:
            self._send(scout.plan._replace(step=scout.plan.step / 2), until)
        elif scout and report == ScoutReport.ARRIVED:
            self._state = TaylorState.of(*scout.finish()[1:])
            self._tangent, self._samples, self._watch.clock[:] = scout.tangent, scout.samples, scout.clock
            self.method, self._scout, self._next_scouting = "wisdom-holman", None, math.inf
            return True
        elif report != ScoutReport.CLEAR:
            self._scout = None
        if not self._scout:
            # The next goes once the trouble is past, and later each time, so that few are wasted.
            self._next_scouting, self._wait = (scout or self).time + self._wait, 2 * self._wait
        return False

    def _send(self, plan: ScoutPlan, until: float) -> None:
        self._scout = None
        if plan.pays(until - self.time):
            self._scout = Scout(
                self.system, self._hierarchy, plan, self._watch, self._tangent, self._samples, until
            )

    def forgo_scouts(self) -> None:
        self._scout, self._next_scouting = None, math.inf

    def drop(self, body: int) -> None:
        """Stop following a tracer. It coasts on unwatched, and no longer limits the step."""
        self.bodies["dropped"][body], self.bodies["stray_distance"][body] = True, math.inf
        self._last_samples[body] = self._sample()
        self.forgo_scouts()
        growth = self._tangent.growth
        growth["stop"][growth["first"] == body] = body
        pairs = self._series.pairs[(self._series.pairs != body).all(axis=1)]
        self._series = Series.of(self._gm, pairs)
        self._tangent = self._tangent._replace(series=self._series.blank())

    @property
    def _clock(self) -> Any:
        return self._watch.clock[0]

    @property
    def reached(self) -> float:
        """For a progress bar: the time that the run has come to, or its scout."""
        return (self._scout or self).time

    @property
    def time(self) -> float:
        return float(self._clock["time"])

    @property
    def steps(self) -> int:
        return int(self._clock["steps"])

    @property
    def culprit(self) -> int:
        """The index in `pairs` of a contact or an encounter, or in `bodies` of one that strayed."""
        return int(self._clock["culprit"])

    @property
    def system(self) -> System:
        return System(self._gm, *self._state.vectors(len(self._gm)))

    @property
    def closest_pair(self) -> tuple[int, int]:
        return closest_pair(self._series, self._state)

    @property
    def divergences(self) -> list[ChaosMeasure]:
        """One for the system, or one for each tracer."""
        found, squares = [], self._tangent.squares.ravel()
        for growth in self._tangent.growth:
            first = int(growth["first"])
            sensitive = first + int(squares[first : max(growth["stop"], first + 1)].argmax())
            sound = bool(growth["fall"] < _SOUND_FALL)
            found.append(ChaosMeasure(float(growth["megno"]), float(growth["e_foldings"]), sound, sensitive))
        return found

    def history(self, body: int = NOBODY) -> History:
        """Up to now, or to when `body` was dropped."""
        times = np.arange(self._clock["samples"]) * self._clock["interval"]
        end = self._last_samples.get(body) or self._sample()
        before = np.count_nonzero(times < end[0])
        columns = zip((times, *self._samples), end)
        return History(*(np.concatenate([column[:before], [last]]) for column, last in columns))

    def _sample(self) -> Sample:
        return self.time, *self._state.vectors(len(self._gm)), self._tangent.growth["megno"].copy()


def centred(system: System) -> System:
    """The same system, seen from its centre of mass."""
    gm, positions, velocities = system
    counted = (gm > 0) | ~gm.any()
    weights = gm[counted] / gm[counted].sum() if gm.any() else np.full(len(gm), 1 / len(gm))
    # Subtracting one body first is exact for a distant cluster, which keeps its inner distances.
    positions, velocities = positions - positions[gm.argmax()], velocities - velocities[gm.argmax()]
    return System(gm, positions - weights @ positions[counted], velocities - weights @ velocities[counted])


def megno(gm: ArrayLike, positions: ArrayLike, velocities: ArrayLike, duration: float) -> float:
    """The mean exponential growth factor of nearby orbits: about 2 or less for regular motion, and for
    chaotic motion about half the number of Lyapunov times in `duration`."""
    system = System.checked(gm, positions, velocities)
    if system.gm.ndim > 1:
        raise InputError("megno takes one system, not an ensemble")
    if finite("duration", duration).ndim or not duration > 0:
        raise InputError(f"duration must be a positive number, not {duration}")
    if len(system.gm) > MAX_BODIES:
        raise InputError(f"{len(system.gm):,} bodies are too many to watch; the limit is {MAX_BODIES:,}")
    system = centred(system)
    hierarchy = Hierarchy.of(system, np.full(len(system.gm), NOBODY), {})
    run = WatchedRun(system, hierarchy, np.zeros(0, PAIR), duration)
    while (halt := run.advance(float(duration))) != Halt.FINISHED:
        if halt == Halt.STUCK:
            raise SingularEncounter(run.time, run.closest_pair)
    return run.divergences[0].megno
