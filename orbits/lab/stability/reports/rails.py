"""Do the rails themselves ever bring two bodies together?

"Ever" is a question of geometry. Rails whose periods are in a simple ratio keep step with each other; any
others come, in time, to every combination of phases. So the closest approach is a minimum over one phase
for each group that keeps step.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from ballistics.kernels import kernel
from ballistics.kernels.vector import Array, norm
from orbits.lab.stability.verdicts.grazing import ClosePass, follow_passage
from orbits.lab.stability.verdicts.surfaces import KNOTS_PER_TURN, BodySurface
from orbits.world.bodies import Body
from orbits.world.ephemeris import body_motion, track_body
from orbits.world.frames import FRAME
from orbits.world.packing import ROUNDING, pack_motion
from orbits.world.tables import NONE, Tables
from orbits.world.world import World

MOST_PAIRS = 300
_SIMPLE_RATIO = 60
_SAME_RATIO = 1e-12
_GUESSES, _REFINED, _REFINEMENTS = 2048, 48, 30
_MOST_SKIPS = 100_000
_MOST_PASSAGES = 100


@dataclass(frozen=True)
class RailConflict:
    kind: Literal["contact", "below_peaks", "gravity_overlap"]
    """Two that are `below_peaks` come within reach of each other's hills, but were not seen to touch."""
    bodies: tuple[str, str]
    closest: float
    """The least distance between their centres, ever."""
    time: float | None
    """When it first happens; None if that is too far ahead to find."""


@dataclass(frozen=True)
class RailCheck:
    conflicts: tuple[RailConflict, ...]
    unchecked_pairs: int
    """Pairs beyond the first MOST_PAIRS whose distances from a common centre overlap."""


class Link(NamedTuple):
    """One rail's part in the offset from one body to another."""

    body: Body
    weight: float

    @property
    def extent(self) -> tuple[float, float]:
        """The least and greatest length of the link."""
        assert self.body.spec.orbit
        size, e = abs(self.weight) * self.body.spec.orbit.radius, self.body.spec.orbit.eccentricity
        return size * (1 - e), size * (1 + e)

    @property
    def top_speed(self) -> float:
        near, far = self.extent
        return abs(self.body.rail_rate) * (near + far) / 2 * math.sqrt(far / near)


def check_rails(world: World) -> RailCheck:
    bounds = [BodySurface.of(world, body).bound for body in world.bodies]
    suspects = [pair for pair in itertools.combinations(world.bodies, 2) if _may_meet(world, bounds, *pair)]
    tables = pack_motion(world.bodies, corrected=False)
    ellipses = tables._replace(bodies=tables.bodies.copy())
    ellipses.bodies["parent"], ellipses.bodies["recoil_count"] = NONE, 0
    conflicts = []
    for first, second in suspects[:MOST_PAIRS]:
        links, fixed = _route(world, first, second)
        closest, speed = _closest_ever(ellipses, links, fixed), sum(link.top_speed for link in links)
        for kind, time in _conflicts(world, tables, first, second, closest, float(speed)):
            found = time if math.isfinite(time) else None
            conflicts.append(RailConflict(kind, (first.name, second.name), closest, found))
    return RailCheck(tuple(conflicts), max(len(suspects) - MOST_PAIRS, 0))


def _conflicts(
    world: World, tables: Tables, first: Body, second: Body, closest: float, speed: float
) -> Iterator[tuple[Literal["contact", "below_peaks", "gravity_overlap"], float]]:
    def first_within(limit: float, start: float = 0.0) -> float:
        return _first_time_within(tables, first.index, second.index, limit, speed, start)

    one, other = BodySurface.of(world, first), BodySurface.of(world, second)
    if closest <= one.bound + other.bound and closest <= (peaks := one.top + other.top):
        time = reached = first_within(peaks)
        touch = not (one.shape or other.shape)
        for _ in range(_MOST_PASSAGES):
            if touch or not math.isfinite(time):
                break
            times = time + np.linspace(0, math.tau * peaks / (speed or 1.0), KNOTS_PER_TURN + 1)
            here, there = world.track(first.name, times), world.track(second.name, times)
            passage = ClosePass(times, *(there[key] - here[key] for key in ("position", "velocity")))
            time, touch = follow_passage(one.ground, other.ground, passage, 0.0)
            time = time if touch else first_within(peaks, time)
        if touch or closest <= first.radius + second.radius:
            yield "contact", time if touch else math.inf
        else:
            yield "below_peaks", reached
    if closest <= (overlap := _gravity_radii(first, second)):
        yield "gravity_overlap", first_within(overlap)


def _gravity_radii(first: Body, second: Body) -> float:
    """A star is never "down"."""
    return -math.inf if first.star or second.star else first.gravity_radius + second.gravity_radius


def _route(world: World, first: Body, second: Body) -> tuple[list[Link], Array]:
    """The rails between two bodies, and the fixed offset between the places where those rails start."""
    weights = second.weights - first.weights
    links = [Link(world.bodies[rail], weights[rail]) for rail in np.flatnonzero(abs(weights) > ROUNDING)]
    fixed = sum((weight * np.array(body.spec.place) for body, weight in links), np.zeros(3))
    return [link for link in links if link.body.spec.orbit], fixed


def _may_meet(world: World, bounds: list[float], first: Body, second: Body) -> bool:
    """False if one link is always longer than all the others can make up for."""
    links, fixed = _route(world, first, second)
    extents = [link.extent for link in links] + [(math.hypot(*fixed),) * 2]
    total = sum(far for _, far in extents)
    reach = max(bounds[first.index] + bounds[second.index], _gravity_radii(first, second))
    return max(near - (total - far) for near, far in extents) <= reach


def _groups_in_step(links: list[Link]) -> list[tuple[list[Link], float]]:
    """The links that keep step with one another, and the time after which each such group repeats."""
    groups: list[tuple[list[Link], float]] = []
    for link in links:
        period = link.body.period
        for index, (members, common) in enumerate(groups):
            ratio = Fraction(common / (period or common)).limit_denominator(_SIMPLE_RATIO)
            in_step = not period or math.isclose(ratio, common / period, rel_tol=_SAME_RATIO)
            if in_step and ratio.numerator <= _SIMPLE_RATIO:
                groups[index] = ([*members, link], common * ratio.denominator)
                break
        else:
            groups.append(([link], period or 1.0))
    return groups


def _closest_ever(ellipses: Tables, links: list[Link], fixed: Array) -> float:
    """Levenberg-Marquardt from the best of many guesses, with each group's phase in turns."""
    groups = _groups_in_step(links)
    if not groups:
        return math.hypot(*fixed)

    def separation(phases: Array) -> tuple[Array, Array]:
        offset, slope = np.tile(fixed, (len(phases), 1)), np.zeros((len(phases), len(groups), 3))
        frames = np.empty(len(phases), FRAME)
        for column, (members, period) in enumerate(groups):
            for body, weight in members:
                track_body(ellipses, body.index, phases[:, column] * period, frames)
                offset += weight * frames["position"]
                slope[:, column] += weight * period * frames["velocity"]
        return offset, slope

    phases = np.random.default_rng(0).random((_GUESSES, len(groups)))
    phases = phases[np.linalg.norm(separation(phases)[0], axis=1).argsort()[:_REFINED]]
    (offset, slope), damping = separation(phases), np.full(_REFINED, 1e-2)
    for _ in range(_REFINEMENTS):
        normal = slope @ slope.swapaxes(1, 2)
        normal += (damping[:, None, None] * normal + 1e-300) * np.eye(len(groups))
        tried = phases - np.linalg.solve(normal, slope @ offset[..., None])[..., 0]
        new_offset, new_slope = separation(tried)
        better = np.linalg.norm(new_offset, axis=1) < np.linalg.norm(offset, axis=1)
        phases[better], offset[better], slope[better] = tried[better], new_offset[better], new_slope[better]
        damping = np.maximum(damping * np.where(better, 0.3, 5), 1e-10)
    return float(np.linalg.norm(offset, axis=1).min())


@kernel
def _first_time_within(
    tables: Tables, first: int, second: int, limit: float, top_speed: float, start: float
) -> float:
    """Skips ahead by the time that the gap would take to close at top speed, so it can miss nothing."""
    time = start
    for _ in range(_MOST_SKIPS):
        gap = norm(body_motion(tables, first, time)[0] - body_motion(tables, second, time)[0]) - limit
        if gap <= 1e-6 * limit:
            return time
        time += gap / top_speed
    return math.inf
