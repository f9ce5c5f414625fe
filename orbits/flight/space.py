"""Everything that a moving thing can touch, as kernels see it.

Whatever has surfaces has a frame, and a *frame id* names it: first come the world's bodies, then the
*colliders*, which are the ships and players of a simulation. NONE stands for the world frame.
"""

from typing import NamedTuple

import numpy as np

from ballistics.kernels import inlined, jitable
from ballistics.kernels.references import by_reference
from ballistics.kernels.vector import Z_AXIS, Array, Vec, dot, unit, vec
from orbits.world.columns import (
    RecordTable,
    index,
    real,
    unsaved,
)
from orbits.world.ephemeris import body_frame
from orbits.world.frames import (
    FRAME,
    WORLD_FRAME,
    Frame,
    coasted,
    nested,
    read_frame,
    rotate,
    world_point,
    world_velocity,
)
from orbits.world.ground import ground_under
from orbits.world.solids import Touch, box_distance, nearest_solid, run_turn, run_velocity
from orbits.world.tables import MOTION, NONE, SOLID_OWNER, Record, Records, Tables

NODES = 7
"""Points in an integration step at which the field is sampled."""

COLLIDER = RecordTable(
    # Its frame at `time`, relative to the frame `parent`; it coasts from there.
    **FRAME.columns,
    time=real("time"),
    parent=index("parent", "body or ship"),
    # The same in the world frame, for ruling it out cheaply.
    world_position=real("world_position", 3),
    world_velocity=real("world_velocity", 3),
    **SOLID_OWNER.columns,
    has_cabin=unsaved("?"),
    cabin_centre=unsaved("f8", 3),
    cabin_half_size=unsaved("f8", 3),
    cabin_gravity=real("cabin_gravity", low=0, high=1e3),
    # What has struck it from outside since it last moved, in world axes and about its origin.
    shove=real("shove", 3, high=1e9),  # kg m: the reaction to something being pushed out of it
    impulse=real("impulse", 3, high=1e9),
    angular_impulse=real("angular_impulse", 3, high=1e9),
)


@by_reference
class CollisionSpace(NamedTuple):
    """The fields from `motions` on are scratch space, so each thread needs a space of its own."""

    world: Tables
    colliders: Records
    longest_step: float
    motions: Records
    forces: Array
    powers: Array
    pieces: Records
    """Which piece of each gravity zone holds the point in hand."""


def make_space(world: Tables, longest_step: float, colliders: Records | None = None) -> CollisionSpace:
    colliders = np.zeros(0, COLLIDER) if colliders is None else colliders
    motions, pieces = np.zeros((NODES, len(world.bodies)), MOTION), np.zeros(len(world.zones), np.int8)
    return CollisionSpace(
        world, colliders, longest_step, motions, np.zeros((NODES, 3)), np.zeros((NODES, 3)), pieces
    )


@inlined
def is_collider(space: CollisionSpace, frame_id: int) -> bool:
    return frame_id >= len(space.world.bodies)


@inlined
def collider_of(space: CollisionSpace, frame_id: int) -> Record:
    return space.colliders[frame_id - len(space.world.bodies)]


@inlined
def frame_count(space: CollisionSpace) -> int:
    return len(space.world.bodies) + len(space.colliders)


@jitable
def frame_at(space: CollisionSpace, frame_id: int, t: float) -> Frame:
    if frame_id != NONE and not is_collider(space, frame_id):
        return body_frame(space.world, frame_id, t)
    frame = WORLD_FRAME
    while is_collider(space, frame_id):
        collider = collider_of(space, frame_id)
        frame, frame_id = nested(coasted(read_frame(collider), t - collider.time), frame), collider.parent
    return frame if frame_id == NONE else nested(body_frame(space.world, frame_id, t), frame)


@jitable
def bounding_radius(space: CollisionSpace, frame_id: int) -> float:
    """The radius of a sphere round all of a frame's surfaces."""
    return float(
        collider_of(space, frame_id).top if is_collider(space, frame_id) else space.world.bodies[frame_id].top
    )


@jitable
def solid_of(space: CollisionSpace, frame_id: int, solid: int) -> Record:
    if is_collider(space, frame_id):
        return space.world.solids[collider_of(space, frame_id).first_solid + solid]
    return space.world.solids[space.world.bodies[frame_id].first_solid + solid]


@jitable
def touch_ground(space: CollisionSpace, frame_id: int, point: Vec) -> Touch:
    """The ground under a local point; a collider has none."""
    if is_collider(space, frame_id):
        return Touch(np.inf, Z_AXIS, NONE)
    height, normal = ground_under(space.world.vertices, space.world.bodies[frame_id], point)
    return Touch(height * dot(normal, unit(point)) if dot(point, point) > 0.0 else height, normal, NONE)


@jitable
def touch_solids(space: CollisionSpace, frame_id: int, point: Vec, t: float, nearest: Touch) -> Touch:
    """The solid nearest a local point, if any is nearer than `nearest`."""
    if is_collider(space, frame_id):
        return nearest_solid(space.world, collider_of(space, frame_id), point, t, nearest)
    return nearest_solid(space.world, space.world.bodies[frame_id], point, t, nearest)


@jitable
def nearest_surface(space: CollisionSpace, frame_id: int, point: Vec, t: float) -> Touch:
    return touch_solids(space, frame_id, point, t, touch_ground(space, frame_id, point))


@jitable
def free_distance(space: CollisionSpace, frame_id: int, clearance: float) -> float:
    """How far one can surely move with this clearance: the ground may be steeper farther on."""
    return (
        clearance
        if is_collider(space, frame_id)
        else float(clearance * space.world.bodies[frame_id].flatness)
    )


@jitable
def cabin_distance(collider: Record, point: Vec) -> float:
    """Negative inside the cabin."""
    return box_distance(point - vec(collider["cabin_centre"]), vec(collider["cabin_half_size"]))[0]


@jitable
def carried_state(
    space: CollisionSpace, frame_id: int, solid: int, point: Vec, velocity: Vec, t: float
) -> tuple[Vec, Vec]:
    """The world position and velocity of a point in a frame. On a solid, it runs with that solid."""
    if solid != NONE:
        runner = solid_of(space, frame_id, solid)
        point = rotate(run_turn(runner, t), point)
        velocity = run_velocity(runner, point, t)
    frame = frame_at(space, frame_id, t)
    return world_point(frame, point), world_velocity(frame, point, velocity)
