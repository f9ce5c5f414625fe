"""Turning guesses into rough flights, by flying from both ends until the halves join.

A flight that ends in a planet's well depends wildly on its launch, and Newton's method needs a guess that
is already within that planet's radius. Each half of a flight only climbs out of a well, which is smooth.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import jitable, kernel, record_dtype
from ballistics.kernels.vector import Array, Vec, dot, norm, put, vec
from orbits.aiming.aim_point import AimPoint, aim_point_state
from orbits.aiming.problem import ROUGH_TOLERANCE, AimProblem, Launch
from orbits.aiming.sketch import Sketchpad, sketch_leg
from orbits.flight.integrator import Point
from orbits.flight.shooting import LEG, fly_legs
from orbits.flight.space import CollisionSpace
from orbits.world.tables import NONE, Record, Records

MOST_STEPS = 150
MOST_ITERATIONS = 9
CLOSE = 1e-3
"""The precision of a rough flight from which an exact one is sought."""
BOLDEST_CHANGE = 0.5
"""Of an end's speed, in one iteration."""
SKETCH_TOLERANCE = 1e-4
"""Times the root of the precision that is wanted."""

_JOIN = record_dtype(
    [
        ("time", "f8"),
        ("ends", "f8", 6),
        ("iterations", "i8"),  # that are left
        ("joined", "?"),
        ("depth", "f8"),
        ("under", "i8"),
        ("unflown", "u1", 2),  # the halves that wait for the real integrator
        ("equations", "f8", (6, 7)),
    ]
)


class Matches(NamedTuple):
    ends: Array
    """Launch and arrival velocities, as in `Guesses`; NaN where the halves never joined."""
    depth: Array
    under: NDArray[np.int64]
    """The body in which the flight is deepest."""


class _Throw(NamedTuple):
    """What all of a problem's flights share."""

    target: AimPoint
    start: Point
    time: float
    longest_hop: float
    home_radius: float
    precision: float


def match(
    problem: AimProblem, times: Array, guesses: Array, precision: float, iterations: int = MOST_ITERATIONS
) -> Matches:
    """Improve each guess until it changes by under `precision` of itself."""
    joins, legs = np.zeros(len(times), _JOIN), np.zeros((2, len(times)), LEG)
    joins["time"], joins["ends"], joins["iterations"], joins["under"] = times, guesses, iterations, NONE
    start, radius = problem.shooter.point, float(problem.home.radius)
    throw = _Throw(problem.aim_point, start, problem.shooter.time, _longest_hop(problem), radius, precision)
    while _join(problem.space, problem.sketchpad, throw, joins, legs):
        for space, halves, unflown in zip((problem.space, problem.mirror), legs, joins["unflown"].T > 0):
            flown = halves[unflown]
            fly_legs(space, flown, ROUGH_TOLERANCE, MOST_STEPS)
            halves[unflown] = flown
    return Matches(np.where(joins["joined"][:, None], joins["ends"], np.nan), joins["depth"], joins["under"])


def perfected(problem: AimProblem, time: float, ends: Array) -> Launch | None:
    """The exact launch near a guess at both ends, whatever is in its way."""
    joined = match(problem, np.array([time]), ends[None], CLOSE).ends[0]
    return None if np.isnan(joined[0]) else problem.at_time(vec(joined), time)


def _longest_hop(problem: AimProblem) -> float:
    """A quicker flight than this stays low by one body, so its first half may as well be all of it."""
    home = problem.home
    if not problem.stays_home:
        return 0.0
    thick_air = home.spec.air and home.spec.air.drag * problem.shooter.kind.drag * home.air_height > 1.0
    # Flown backwards, thick air speeds a shot up without limit.
    return math.inf if thick_air or home.gm == 0.0 else 4.0 * math.sqrt(home.radius**3 / home.gm)


@kernel
def _join(space: CollisionSpace, pad: Sketchpad, throw: _Throw, joins: Records, legs: Records) -> bool:
    """Iterate until each pair of halves is done with, or waits to be flown. Returns whether any waits."""
    waiting, tolerance = False, SKETCH_TOLERANCE * math.sqrt(throw.precision)
    for row in range(len(joins)):
        join, out, back = joins[row], legs[0, row], legs[1, row]
        while join.iterations > 0:
            if not (join.unflown[0] or join.unflown[1]):
                _launch_halves(space, throw, join, out, back)
                for half in range(2):
                    sense, speed = 1.0 - 2.0 * half, norm(vec(join.ends[3 * half :])) + 0.1
                    join.unflown[half] = not sketch_leg(space, pad, legs[half, row], sense, speed, tolerance)
                if join.unflown[0] or join.unflown[1]:
                    waiting = True
                    break
            join.unflown[0] = join.unflown[1] = 0
            _improve(throw, join, out, back)
    return waiting


@jitable
def _launch_halves(space: CollisionSpace, throw: _Throw, join: Record, out: Record, back: Record) -> None:
    """The second is for the mirrored space."""
    start, arrival = throw.start, throw.time + join.time
    out.start, out.end = (
        throw.time,
        arrival if join.time < throw.longest_hop else throw.time + 0.5 * join.time,
    )
    back.start, back.end = -arrival, -out.end
    out.drag, back.drag = start.drag, -start.drag
    out.gravity_scale = back.gravity_scale = start.gravity_scale
    position, velocity = aim_point_state(space, throw.target, arrival)
    put(out.position[0], start.position)
    put(out.velocity[0], start.velocity + vec(join.ends))
    put(back.position[0], position)
    put(back.velocity[0], -velocity - vec(join.ends[3:]))


@jitable
def _improve(throw: _Throw, join: Record, out: Record, back: Record) -> None:
    """One step of Newton's method, which closes the gaps in position and velocity between the halves."""
    equations, duration = join.equations, out.end - out.start
    gap, jump = vec(back.position[0]) - vec(out.position[0]), -vec(back.velocity[0]) - vec(out.velocity[0])
    # Least squares, lightly damped: between opposite points every plane does, and the slopes are singular.
    for row in range(6):
        shift, kick = _slopes(out, back, row)
        for column in range(6):
            other_shift, other_kick = _slopes(out, back, column)
            equations[row, column] = dot(shift, other_shift) / duration**2 + dot(kick, other_kick)
        equations[row, row] = equations[row, row] * (1.0 + 1e-9) + 1e-7
        equations[row, 6] = dot(shift, gap) / duration**2 + dot(kick, jump)
    _eliminate(equations)
    size = 0.0
    for first in (0, 3):
        change, velocity = vec(equations[first:, 6]), vec(join.ends[first:])
        share = math.sqrt(dot(change, change) / (dot(velocity, velocity) + 1e-2))
        size = size if share < size else share
    for row in range(6):
        join.ends[row] += equations[row, 6] * BOLDEST_CHANGE / max(size, BOLDEST_CHANGE)
    join.iterations = join.iterations - 1 if size >= throw.precision else 0
    if size < throw.precision:
        # A lone half that ends short of the aim point is excused that much depth.
        excuse = norm(gap) / throw.home_radius if back.start == back.end else 0.0
        deeper = out if out.depth > back.depth else back
        join.joined, join.depth, join.under = True, max(deeper.depth - excuse, 0.0), deeper.under


@jitable
def _slopes(out: Record, back: Record, unknown: int) -> tuple[Vec, Vec]:
    """How one of the six end velocities closes the gaps in position and in velocity."""
    if unknown < 3:
        return vec(out.position[1 + unknown]), vec(out.velocity[1 + unknown])
    return vec(back.position[unknown - 2]), -vec(back.velocity[unknown - 2])


@jitable
def _eliminate(equations: Array) -> None:
    """Leave the solution in the last column. The matrix is positive definite, so it needs no pivoting."""
    for pivot in range(6):
        for column in range(6, pivot - 1, -1):
            equations[pivot, column] /= equations[pivot, pivot]
        for row in range(6):
            for column in range(6, pivot if row != pivot else 6, -1):
                equations[row, column] -= equations[row, pivot] * equations[pivot, column]
