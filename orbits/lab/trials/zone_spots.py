"""Random places within a gravity zone."""

import numpy as np

from ballistics.kernels.vector import Vec, norm, vec
from orbits.world.frames import rotate, unrotate
from orbits.world.site import Site, site_toward
from orbits.world.world import World
from orbits.world.zones import Zone, zone_distance, zone_table

MOST_TRIES = 300
LEAST_HEIGHT = 1.1
"""Metres, which keeps the largest projectile off the ground."""


def spot_in_zone(
    world: World, zone: Zone, rng: np.random.Generator, near: tuple[Vec, float] | None = None
) -> Site:
    """Evenly over what is above the ground and, if it is given, within a distance of a point.

    If there seems to be no such place, it is above the ground by the last one tried.
    """
    shape, body, record = zone.shape, world.bodies[zone.body].name, zone_table([zone])[0]
    high = np.array(shape.half_size) + shape.rounding
    high[:2] = high[0] + shape.ring if shape.revolved else high[:2]
    low = -high
    if near:
        middle = np.array(unrotate(shape.attitude, near[0] - shape.centre))
        low, high = (np.clip(middle + side * near[1], low, high) for side in (-1, 1))
    for _ in range(MOST_TRIES):
        point = shape.centre + rotate(shape.attitude, vec(rng.uniform(low, high)))
        height = norm(point) - world.ground_radius(body, point)
        in_reach = near is None or norm(point - near[0]) <= near[1]
        if in_reach and height >= LEAST_HEIGHT and zone_distance(record, point) < 0.0:
            break
    return site_toward(body, point, max(height, LEAST_HEIGHT))
