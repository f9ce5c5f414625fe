"""Reading a step's Taylor series for what happens inside it: first contact, and the extremes of an orbit."""

import math
from typing import NamedTuple

from ballistics.kernels import inlined, jitable
from ballistics.kernels.vector import Array, Vec, dot, norm
from orbits.nbody.lanes import WIDTH, Lanes, filled, larger, load_lane, load_vec, pick_vec
from orbits.nbody.taylor import ORDER, between, change

_TOUCHING = 1e-10  # of the distance at which they touch
_APSIS_ITERATIONS = 3


class Step(NamedTuple):
    path: Array
    """(order, block, 3, lane)"""
    unit: float
    length: float


@jitable
def state_at(step: Step, body: int, elapsed: float) -> tuple[Vec, Vec]:
    shift, boost = change(step.path, body // WIDTH, elapsed, step.unit)
    return (
        load_lane(step.path[0], body) + pick_vec(shift, body % WIDTH),
        load_lane(step.path[1], body) / step.unit + pick_vec(boost, body % WIDTH),
    )


@inlined
def _size(value: Lanes) -> Lanes:
    return larger(value, 0.0 - value)


@inlined
def greatest_accelerations(step: Step, block: int) -> Lanes:
    """Upper bounds over the whole step."""
    bound, x = filled(0.0), step.length / step.unit
    for order in range(ORDER, 1, -1):
        term = load_vec(step.path, (order, block))
        bound = bound * x + float(order * (order - 1)) * (_size(term.x) + _size(term.y) + _size(term.z))
    return bound / (step.unit * step.unit)


@inlined
def first_within(step: Step, first: int, second: int, limit: float, acceleration: float) -> float:
    """When in the step two bodies first come within `limit` of each other, or infinity.

    The gap closes no faster than it would with the greatest acceleration aimed straight across it. Skipping
    ahead by the time that would take can miss no graze, however brief, and converges like Newton's method.
    """
    offset = between(step.path[0], first, second)
    motion = between(step.path[1], first, second) * (1.0 / step.unit)
    elapsed = 0.0
    while True:
        distance = norm(offset)
        gap = distance - limit
        if gap <= _TOUCHING * limit:
            return elapsed
        opening, left = dot(offset, motion) / distance, step.length - elapsed
        if gap + (opening - 0.5 * acceleration * left) * left > 0.0:
            return math.inf
        later = elapsed + 2.0 * gap / (math.sqrt(opening * opening + 2.0 * acceleration * gap) - opening)
        if not later > elapsed:
            return elapsed
        elapsed = min(later, step.length)
        here, there = state_at(step, first, elapsed), state_at(step, second, elapsed)
        offset, motion = there[0] - here[0], there[1] - here[1]


@inlined
def apsis(step: Step, body: int, rising_before: float, rising_after: float) -> float:
    """The distance from the origin where position · velocity changes sign, by false position."""
    early, late, distance = 0.0, step.length, 0.0
    for _ in range(_APSIS_ITERATIONS):
        middle = early + (late - early) * rising_before / (rising_before - rising_after)
        offset, motion = state_at(step, body, middle)
        distance, rising = norm(offset), dot(offset, motion)
        if rising * rising_before > 0.0:
            early, rising_before = middle, rising
        else:
            late, rising_after = middle, rising
    return distance
