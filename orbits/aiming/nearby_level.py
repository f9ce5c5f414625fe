"""Whether a throw has to do with a body's level, or only with its ground."""

from ballistics.kernels import jitable, kernel
from ballistics.kernels.vector import Vec, across, dot, norm, unit, vec
from orbits.world.ephemeris import body_frame
from orbits.world.frames import local_point
from orbits.world.tables import Record, Tables

NEAR = 20.0
"""Metres to either side of the way over the ground, and at any height."""
STAGES = 8


@kernel
def level_near(world: Tables, index: int, t: float, start: Vec, end: Vec) -> tuple[bool, bool]:
    """Whether any of a body's zones, and any of its structures, is near the way between two world points."""
    body, frame = world.bodies[index], body_frame(world, index, t)
    first, last = local_point(frame, start), local_point(frame, end)
    zoned = built = False
    if min(norm(first), norm(last)) > body.top + NEAR + norm(last - first):
        return False, False
    for row in range(body.first_zone, body.first_zone + body.zone_count):
        zoned = zoned or _is_near(world.zones[row], world.zones[row].blend, first, last)
    for row in range(body.first_solid + body.prop_count, body.first_solid + body.solid_count):
        built = built or (world.solids[row].is_structure and _is_near(world.solids[row], 0.0, first, last))
    return zoned, built


@jitable
def _is_near(shape: Record, margin: float, first: Vec, last: Vec) -> bool:
    centre, reach = vec(shape.centre), shape.bound + margin + NEAR
    for stage in range(STAGES + 1):
        up = unit(first + (last - first) * (stage / STAGES))
        aside = norm(across(centre, up)) if dot(centre, up) > 0.0 else norm(centre)
        if aside < reach + 0.5 * norm(last - first) / STAGES:
            return True
    return False
