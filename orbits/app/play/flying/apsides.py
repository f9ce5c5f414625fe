"""The highest, lowest and nearest points of a predicted path.

They are read from the path itself. In a small system a moon or the sun moves them by tens of metres in one
turn, so the ellipse through the present position and velocity would be wrong.
"""

import math
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array, dot, vec
from orbits.flight.coasts import Coast
from orbits.flight.hits import Hit
from orbits.world.bodies import Body
from orbits.world.primaries import Primary
from orbits.world.world import World

ONE_TURN = 1.03 * math.tau


class Apsis(NamedTuple):
    time: float
    height: float
    """Above the body's radius."""


class ClosestApproach(NamedTuple):
    body: Body
    time: float
    height: float
    speed: float
    hits: bool


class OrbitReading(NamedTuple):
    primary: Primary
    apoapsis: Apsis | None
    """The highest point of the next turn. None if the path ends or escapes first; so is `periapsis`."""
    periapsis: Apsis | None
    escape_time: float | None
    """When it leaves the primary's reach; infinite if it never comes back, though it has not left."""
    impact: Hit | None
    approach: ClosestApproach | None

    @property
    def expires(self) -> float:
        """When the first of its points is passed."""
        return min(
            (one.time for one in (self.apoapsis, self.periapsis, self.approach) if one), default=math.inf
        )


def read_orbit(coast: Coast, primary: Primary, target: Body | None, now: float) -> OrbitReading:
    times, (centres, drifts) = coast.times, primary.track(coast.times)
    offsets = coast.points - centres
    squares = np.einsum("ij,ij->i", offsets, offsets)
    outside = times[(squares > primary.reach**2) & (times > now)]
    escape_time = float(outside[0]) if len(outside) else None
    if escape_time is None and not coast.hit and coast.covers(coast.end):
        motion = coast.state_at(coast.end)[1] - vec(drifts[-1])
        unbound = dot(motion, motion) * math.sqrt(squares[-1]) > 2 * primary.gm
        escape_time = math.inf if unbound and dot(motion, vec(offsets[-1])) > 0 else None
    cosines = np.einsum("ij,ij->i", offsets[1:], offsets[:-1]) / (
        np.sqrt(squares[1:] * squares[:-1]) + 1e-300
    )
    swept = np.append(0.0, np.arccos(cosines.clip(-1, 1)).cumsum())
    turn_end = np.interp(np.interp(now, times, swept) + ONE_TURN, swept, times)

    def apsis(sign: int) -> Apsis | None:
        found = [one for one in _peaks(times, squares, sign) if now < one[0] < (escape_time or math.inf)]
        soon = [one for one in found if one[0] <= turn_end] or found[:1]
        best = max(soon, key=lambda one: sign * one[1], default=None)
        return best and Apsis(best[0], best[1] - primary.radius)

    approach = closest_approach(coast, primary.world, target, now) if target else None
    return OrbitReading(primary, apsis(1), apsis(-1), escape_time, coast.hit, approach)


def closest_approach(coast: Coast, world: World, body: Body, now: float) -> ClosestApproach | None:
    """None if the distance only grows, or is still falling where the path ends."""
    if coast.hit and coast.hit.body == body.name:
        return ClosestApproach(body, coast.hit.time, 0.0, coast.hit.speed, True)
    offsets = coast.points - world.track(body.name, coast.times)["position"]
    passes = [one for one in _peaks(coast.times, np.einsum("ij,ij->i", offsets, offsets), -1) if one[0] > now]
    if not passes:
        return None
    time, distance = min(passes, key=lambda one: one[1])
    speed = math.dist(coast.state_at(time)[1], world.velocity(body.name, time))
    return ClosestApproach(body, time, distance - body.radius, speed, False)


def _peaks(times: Array, squares: Array, sign: int) -> list[tuple[float, float]]:
    """The time and distance of each maximum or, for a sign of -1, each minimum.

    A parabola is put through the squares of three distances, which is exact for a straight fly-by.
    """
    rising, peaks = sign * np.diff(squares) > 0, []
    for row in np.flatnonzero(rising[:-1] & ~rising[1:]).tolist():
        (early, middle, late), (a, b, c) = times[row : row + 3].tolist(), squares[row : row + 3].tolist()
        before, after = (b - a) / (middle - early), (c - b) / (late - middle)
        bend = (after - before) / (late - early)
        slope = before + bend * (middle - early)
        peaks.append((middle - slope / (2 * bend), math.sqrt(max(b - slope * slope / (4 * bend), 0.0))))
    return peaks
