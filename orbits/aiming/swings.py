"""Throws that swing past a body on their way."""

from collections.abc import Iterator

import numpy as np

from ballistics.kernels.vector import Z_AXIS, Array, norm, vec
from orbits.aiming.aim_point import AimPoint
from orbits.aiming.fan import VOLLEYS, Fan, evenly_spread
from orbits.aiming.guesses import guess, primaries
from orbits.aiming.matching import CLOSE, match
from orbits.aiming.problem import ROUGH_TOLERANCE, AimProblem, Launch
from orbits.aiming.route_grid import RouteGrid
from orbits.aiming.search import flight_times
from orbits.world.bodies import Body

MOST_APPROACHES = 60
BUNDLES = ((8, 10), (24, 24), (80, 60))
"""Shots round each approach, and how many of the best of all to steer then."""


def swings_past(problem: AimProblem, launch: Launch, body: Body) -> bool:
    """Whether a flight nears a body and draws away again, within its gravity radius."""
    flight = problem.predict(launch.velocity, launch.time)
    gaps = np.linalg.norm(flight.points - AimPoint(body.index).track(problem.space, flight.times)[0], axis=1)
    return (nearest := nearest_pass(gaps)) is not None and bool(gaps[nearest] < body.gravity_radius)


def nearest_pass(gaps: Array) -> int | None:
    """The index of the least of a flight's distances from a body, among those in a dip."""
    # A dip must be more than the wobble of a throw that stays by the body.
    rims = np.minimum(np.maximum.accumulate(gaps), np.maximum.accumulate(gaps[::-1])[::-1])
    dips = np.flatnonzero(rims > 1.1 * gaps)
    return int(dips[gaps[dips].argmin()]) if len(dips) else None


def swinging_launches(fan: Fan, body: Body) -> Iterator[Launch]:
    """Fire bundles of shots past the body on every side, and steer those that end nearest the target."""
    approaches, fired = list(_approaches(fan.problem, body, fan.limit)), 0
    for number, (shots, steered) in enumerate(BUNDLES):
        for velocity, time, launch_per_metre in approaches:
            directions, depths = evenly_spread(fired, shots)
            offsets = directions * (body.gravity_radius * np.sqrt(depths))[:, None]
            fan.add(fan.bounded(velocity + offsets @ launch_per_metre), time)
            fired += shots
        if not approaches:
            fan.add(fan.scatter(VOLLEYS[number + 1][0]))
        yield from fan.steer(steered)


def _approaches(problem: AimProblem, body: Body, limit: float) -> Iterator[tuple[Array, float, Array]]:
    """Launches that reach the body, when, and how they must change to move their way in by a metre."""
    beside = AimPoint(body.index, Z_AXIS * (1.5 * body.radius))
    leg = AimProblem(problem.scenery, problem.shooter, beside, problem.longest)
    times = flight_times(leg, limit)
    grid = RouteGrid(leg, guess(leg, primaries(leg)[0], times), times)
    routes, slots = np.nonzero((grid.speed < 1.15 * limit) & (grid.blockage < 1.0))
    chosen = np.unique(np.linspace(0, len(routes) - 1, min(len(routes), MOST_APPROACHES)).astype(int))
    times = grid.times[slots[chosen]]
    for time, ends in zip(times.tolist(), match(leg, times, grid.ends[routes, slots][chosen], CLOSE).ends):
        if norm(vec(ends)) < 1.05 * limit:
            # Nearer than this, the body focuses flights, and slopes hold over no distance.
            outside = time - min(body.gravity_radius / norm(vec(ends[3:])), 0.5 * time)
            slopes = np.array(leg.fly(vec(ends), outside, ROUGH_TOLERANCE)[2:])
            if np.isfinite(slopes).all():
                yield ends[:3], time, np.linalg.pinv(slopes)
