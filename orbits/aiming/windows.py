"""How a throw between two sites changes with the time of launch."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ballistics.vector import Array, vec
from orbits.aiming.answers import buried_end
from orbits.aiming.marks import Mark
from orbits.aiming.search import GRAZE, QUICK, Search, flight_times, gentlest
from orbits.aiming.throws import Launch, Muzzle, Throw
from orbits.flight.arcs import ProjectileKind
from orbits.flight.scenery import Scenery
from orbits.world.site import Site
from orbits.world.world import World

TRIES_PER_TURN = 16
MOST_TRIES = 160
MAP_LAUNCHES, MAP_FLIGHTS = 72, 60
MAP_PRECISION = 5e-3
GOLDEN_FRACTION = (math.sqrt(5.0) - 1.0) / 2.0


@dataclass(frozen=True)
class Errand:
    """A throw between two sites, at no particular time."""

    world: World
    origin: Site
    target: Site
    max_speed: float
    longest: float
    kind: ProjectileKind

    def throw(self, time: float) -> Throw:
        world, origin, target = self.world, self.origin, self.target
        position, velocity = world.locate(origin, time)
        muzzle = Muzzle(time, vec(position), vec(velocity), world.body(origin.body).index, self.kind)
        mark = Mark(world.body(target.body).index, world.point_in_body(target))
        return Throw(Scenery(world), muzzle, mark, self.longest)

    def periods(self, time: float) -> list[float]:
        """Of each spin and orbit that moves either site, shortest first."""
        chains = self.throw(time).wells
        rates = [chain[0].spin_rate for chain in chains]
        for chain in chains:
            for body, centre in itertools.pairwise(chain):
                distance = math.dist(*(self.world.position(each.name, time) for each in (body, centre)))
                rates.append(body.rail_rate or math.sqrt(centre.gm / max(distance, centre.radius) ** 3))
        return sorted(math.tau / abs(rate) for rate in rates if rate)


def first_window(errand: Errand, time: float) -> tuple[Throw, Launch] | None:
    """The first later launch that is found, within two turns of the slowest motion of either site."""
    periods, closed = errand.periods(time), time
    if not periods or buried_end(errand.throw(time)):
        return None
    step = periods[0] / TRIES_PER_TURN
    # Later steps are longer, to span the slow orbits, and uneven, so as not to beat with a spin.
    stride = max(2.0 * periods[-1] / MOST_TRIES, step)
    early = step * np.arange(1, 2 * TRIES_PER_TURN + 1)
    late = np.arange(early[-1] + stride, 2.0 * periods[-1], stride)
    late += stride * (GOLDEN_FRACTION * np.arange(len(late)) % 1.0)
    for later in (time + np.concatenate([early, late])).tolist():
        if found := _open_at(errand, later, step):
            for _ in range(3):
                middle = 0.5 * (closed + found[0].muzzle.time)
                earlier = _open_at(errand, middle, step)
                found, closed = earlier or found, closed if earlier else middle
            return found
        closed = later
    return None


def _open_at(errand: Errand, time: float, step: float) -> tuple[Throw, Launch] | None:
    # A round figure can be typed back in.
    throw = errand.throw(round(time, 2 - math.floor(math.log10(step))))
    launch = Search(throw, flight_times(throw, errand.max_speed)).find(errand.max_speed, gentlest, QUICK)
    return (throw, launch) if launch else None


class SpeedMap(NamedTuple):
    launch_times: Array
    flight_times: Array
    speed: Array
    """By launch time and flight time: the least launch speed found, or NaN."""
    blocked: Array
    """Where that flight passes through the ground, and no clear one was found."""


def natural_span(errand: Errand, time: float) -> float:
    """Enough launch time to show the pattern of windows, and not so much that a spin blurs it."""
    periods = errand.periods(time) or [errand.longest]
    return min(periods[-1], MAP_LAUNCHES / 12 * periods[0])


def map_speeds(
    errand: Errand, start: float, span: float, progress: Callable[[float], None] = lambda done: None
) -> SpeedMap:
    """Fly the most promising routes for each launch time and flight time. Props are left out."""
    launch_times, first = np.linspace(start, start + span, MAP_LAUNCHES), errand.throw(start)
    if first.stays_home:
        times = np.geomspace(flight_times(first, errand.max_speed)[0], errand.longest, MAP_FLIGHTS)
    else:
        times = np.linspace(0.0, errand.longest, MAP_FLIGHTS + 1)[1:]
    speed = np.full((len(launch_times), len(times)), np.nan)
    blocked = np.zeros(speed.shape, bool)
    slots = np.arange(len(times))
    for row, time in enumerate(launch_times.tolist()):
        chart = next(Search(errand.throw(time), times).charts())
        for attempt in range(2):
            cost = np.fmin(np.log(chart.speed + 1e-9) + 2.0 * chart.blockage, np.inf)
            routes = np.where(chart.flown, np.inf, cost).argmin(axis=0)
            wanted = (np.isnan(speed[row]) | blocked[row]) & np.isfinite(cost[routes, slots])
            wanted &= ~chart.flown[routes, slots] & ((attempt == 0) | (chart.blockage[routes, slots] < 0.3))
            if wanted.any():
                chart.fly(list(zip(routes[wanted].tolist(), slots[wanted].tolist())), MAP_PRECISION)
            found = wanted & (chart.doubt[routes, slots] == 0.0)
            clear = chart.blockage[routes, slots] < GRAZE
            better = found & (clear | np.isnan(speed[row]))
            speed[row, better], blocked[row, better] = chart.speed[routes, slots][better], ~clear[better]
        progress((row + 1) / len(launch_times))
    return SpeedMap(launch_times, times, speed, blocked)
