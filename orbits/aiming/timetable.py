"""The bodies' motion over one problem's flights, as polynomials that are fitted when first needed.

Locating the bodies, and the pull on each one's centre, is most of a flight's work and the same for all.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import inlined, jitable
from ballistics.kernels.vector import Array, Vec, put, vec
from orbits.flight.integrator import keep_powers, node_time
from orbits.flight.space import NODES, CollisionSpace
from orbits.nbody.lanes import WIDTH, aligned_zeros, blocks_for, load_lane, load_vec, store_lane, store_vec
from orbits.world.ephemeris import locate_bodies
from orbits.world.field import newton
from orbits.world.free import KNOTS_PER_RADIAN
from orbits.world.tables import Tables

POSITION, VELOCITY, MISMATCH = range(3)
"""The mismatch is a rail's acceleration, less the pull on its body's centre."""
RADIANS = 0.6
"""Of the quickest orbit, in one segment. The fit is then good to about 1e-9 of that orbit's size."""
MOST_BLOCKS = 4000
"""Of lanes, over all the segments: 16 MB."""


class Timetable(NamedTuple):
    start: float
    segment: float
    """Seconds."""
    fitted: NDArray[np.bool_]
    """By segment. Empty where the flights are too long for a table to pay."""
    powers: Array
    """By segment, quantity and power of the fraction of the segment; then the bodies, in lanes."""
    now: Array
    """By quantity, as it was last looked up; then the bodies, in lanes."""


def new_timetable(world: Tables, start: float, seconds: float) -> Timetable:
    segment, blocks = min(_segment(world), seconds), blocks_for(len(world.bodies))
    count = math.ceil(seconds / segment)
    count = count if count * blocks <= MOST_BLOCKS else 0
    powers, now = aligned_zeros(count, 3, NODES, blocks, 3, WIDTH), aligned_zeros(3, blocks, 3, WIDTH)
    return Timetable(float(start), float(segment), np.zeros(count, bool), powers, now)


def _segment(world: Tables) -> float:
    if len(world.knot_times):
        return float(RADIANS * KNOTS_PER_RADIAN * np.diff(world.knot_times).min())
    e = world.bodies["eccentricity"]
    at_periapsis = abs(world.bodies["rail_rate"]) * np.sqrt((1.0 + e) / (1.0 - e) ** 3)
    return float(RADIANS / max(at_periapsis.max(), 1e-30))


@inlined
def turn_to(space: CollisionSpace, table: Timetable, t: float) -> tuple[int, float]:
    """The segment that holds a time, and the fraction of it that has passed."""
    place = (t - table.start) / table.segment
    number = min(max(int(place), 0), len(table.fitted) - 1)
    if not table.fitted[number]:
        _fit(space, table, number)
    return number, place - number


@inlined
def look_up(table: Timetable, page: tuple[int, float], quantity: int) -> None:
    """One quantity of every body, for `entry`."""
    number, fraction = page
    for block in range(table.now.shape[1]):
        value = load_vec(table.powers, (number, quantity, NODES - 1, block))
        for power in range(NODES - 2, -1, -1):
            value = value * fraction + load_vec(table.powers, (number, quantity, power, block))
        store_vec(table.now, (quantity, block), value)


@inlined
def entry(table: Timetable, quantity: int, body: int) -> Vec:
    return load_lane(table.now[quantity], body)


@jitable
def _fit(space: CollisionSpace, table: Timetable, number: int) -> None:
    bodies, start = space.world.bodies, table.start + number * table.segment
    for node in range(NODES):
        locate_bodies(space.world, node_time(start, table.segment, node), space.motions[node])
    for index in range(len(bodies)):
        for quantity in range(3 if bodies[index].corrected else 2):
            for node in range(NODES):
                motion = space.motions[node, index]
                value = vec(motion.velocity) if quantity == VELOCITY else vec(motion.position)
                if quantity == MISMATCH:
                    value = vec(motion.acceleration) - newton(bodies, space.motions[node], value)
                put(space.forces[node], value)
            keep_powers(space, space.powers)
            for power in range(NODES):
                store_lane(table.powers[number, quantity, power], index, vec(space.powers[power]))
    table.fitted[number] = True
