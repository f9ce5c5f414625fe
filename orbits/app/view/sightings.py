"""Where the bodies and ships appear in the picture, and whether anything is in front of them."""

import math
from typing import NamedTuple

import numpy as np

from ballistics.kernels import jitable, kernel, record_dtype
from ballistics.kernels.vector import ZERO, Array, Vec, dot, norm, unit, vec
from orbits.app.view.frame_view import FrameView
from orbits.sim.entities.handles import LOCK_CONE, FrameId
from orbits.world.ephemeris import spinning_frame
from orbits.world.frames import Quat, local_point, read_frame, unrotate
from orbits.world.ground import ground_under
from orbits.world.solids import solid_distance
from orbits.world.tables import MATERIALS, Record, Records

SHIP_RADIUS = 4.5
LEAST_OCCLUDER = 1e-3
"""A body with a smaller angular radius hides nothing."""
SMALL_DISC = 0.22
"""Half-heights. What has a smaller radius is out of sight when its middle is."""
_GLASS = MATERIALS.index("glass")
WALL_STEP, HILL_STEPS = 0.05, 60
"""A line of sight is followed in steps of at least so many metres, or so many to a body's radius."""


class Sighting(NamedTuple):
    """`x`, `y` and `radius` are in half-heights of the window, from its middle."""

    name: str
    frame_id: FrameId
    x: float
    y: float
    radius: float
    distance: float
    """To its surface."""
    ahead: bool
    hidden: bool
    """Behind another body."""
    covered: bool
    """Its middle is behind a hill, a structure, or a part of a ship that is not glass."""
    off_axis: float
    """Radians from the line of sight to its edge."""


_SIGHTING = record_dtype(list(Sighting.__annotations__.items())[2:])


class Lens(NamedTuple):
    eye: Vec
    attitude: Quat
    zoom: float


class _Surroundings(NamedTuple):
    """What can come between the eye and the sky."""

    bodies: Records
    motions: Records
    vertices: Array
    solids: Records
    ships: Records
    colliders: Records
    ship_rows: Records
    """Where each ship is among the colliders."""
    time: float


def sight(view: FrameView, lens: Lens, grounds: Array) -> list[Sighting]:
    """Every body, then every ship. `grounds` are the radii within which the bodies hide what is behind."""
    sim = view.sim
    names = [body.name for body in sim.world.bodies] + ["Ship"] * len(sim.ships)
    rows = np.empty(len(names), _SIGHTING)
    world, colliders = sim.state.space.world, sim.state.space.colliders
    ship_rows = sim.state.ships["frame_id"] - len(grounds)
    around = _Surroundings(
        world.bodies,
        view.motions,
        world.vertices,
        world.solids,
        view.entities.ships,
        colliders,
        ship_rows,
        view.time,
    )
    _sight(around, grounds, lens, rows)
    frame_ids = [*map(FrameId, range(len(grounds))), *(ship.frame_id for ship in sim.ships)]
    return [Sighting(name, frame_id, *row) for name, frame_id, row in zip(names, frame_ids, rows.tolist())]


def pointed_at(sightings: list[Sighting], ignored: FrameId) -> Sighting | None:
    """The visible thing nearest the line of sight; of two that are on it, the smaller.

    A speck behind a wall is taken only if there is nothing else.
    """
    near = [s for s in sightings if s.off_axis < LOCK_CONE and not s.hidden and s.frame_id != ignored]
    return min(
        near,
        key=lambda s: (s.covered and s.radius < SMALL_DISC, s.off_axis + min(s.radius, 1.0) * 0.15),
        default=None,
    )


def clicked(sightings: list[Sighting], x: float, y: float, reach: float = 0.06) -> Sighting | None:
    """What is at a point of the picture. A planet goes before a moon or ship that is drawn on top of it."""
    misses = [(math.hypot(s.x - x, s.y - y), s) for s in sightings if s.ahead and not s.hidden]
    near = [(round(miss / (reach / 2)), s.frame_id, s) for miss, s in misses if miss < s.radius + reach]
    return min(near)[2] if near else None


@jitable
def _angular_radius(offset: Vec, radius: float) -> float:
    return math.asin(min(radius / max(norm(offset), 1e-9), 0.9999))


@jitable
def _hides(centre: Vec, ground: float, offset: Vec, radius: float) -> bool:
    """Whether a sphere is beyond a body's horizon, and its middle behind that body."""
    # From a valley, the usual ground is overhead.
    sine = min(min(ground, norm(centre) - 1.0) / norm(centre), 0.9999)
    if not sine > LEAST_OCCLUDER:
        return False
    horizon = norm(centre) * math.sqrt(1.0 - sine * sine)
    return norm(offset) - radius > horizon and dot(centre, offset) > horizon * norm(offset)


@jitable
def _put_sighting(row: Record, offset: Vec, radius: float, lens: Lens) -> None:
    (right, ahead, up), angle = unrotate(lens.attitude, offset), _angular_radius(offset, radius)
    scale = lens.zoom / max(abs(ahead), 1e-9 * norm(offset), 1e-30)
    row.x, row.y, row.radius = right * scale, up * scale, math.tan(angle) * lens.zoom
    row.distance, row.ahead = norm(offset) - radius, ahead > 0.0
    row.off_axis = max(math.atan2(math.hypot(right, up), ahead) - angle, 0.0)


@jitable
def _chord(centre: Vec, radius: float, way: Vec, length: float) -> tuple[float, float]:
    """How far along a line from the origin it enters and leaves a sphere; if it misses, in reverse order."""
    along = dot(centre, way)
    half_squared = radius * radius - dot(centre, centre) + along * along
    half = math.sqrt(half_squared) if half_squared > 0.0 else -1.0
    return max(along - half, 0.0), min(along + half, length)


@jitable
def _meets_solid(vertices: Array, solid: Record, start: Vec, way: Vec, length: float) -> bool:
    reached, end = _chord(vec(solid.centre) - start, solid.bound, way, length)
    while reached < end:
        gap = solid_distance(vertices, solid, start + way * reached, 0.0, end - reached)[0]
        if gap < WALL_STEP / 2:
            return True
        reached += max(gap, WALL_STEP, solid.bound / 1000)
    return False


@jitable
def _meets_wall(
    around: _Surroundings, owner: Record, is_ship: bool, start: Vec, way: Vec, length: float
) -> bool:
    """In the axes of a body or ship. Trees and the like are left out, or names would flicker."""
    for row in range(owner.first_solid + owner.prop_count, owner.first_solid + owner.solid_count):
        solid = around.solids[row]
        opaque = (is_ship or solid.is_structure) and solid.material != _GLASS
        if opaque and _meets_solid(around.vertices, solid, start, way, length):
            return True
    return False


@jitable
def _meets_hill(vertices: Array, body: Record, start: Vec, way: Vec, length: float) -> bool:
    reached, end = _chord(-start, body.top, way, length)
    while reached < end:
        height = ground_under(vertices, body, start + way * reached)[0]
        if height < 0.0:
            return True
        reached += max(height, body.radius / HILL_STEPS)
    return False


@jitable
def _covered(around: _Surroundings, eye: Vec, way: Vec, length: float, own: int) -> bool:
    """`own` is the body or ship that is looked at, counting ships on from the bodies."""
    for index in range(len(around.bodies)):
        body, centre = around.bodies[index], vec(around.motions[index].position)
        reached, end = _chord(centre - eye, body.top, way, length)
        if reached < end and index != own:
            frame = spinning_frame(body, (centre, ZERO, ZERO), around.time)
            start, along = local_point(frame, eye), unrotate(frame.attitude, way)
            if _meets_wall(around, body, False, start, along, length):
                return True
            if _meets_hill(around.vertices, body, start, along, length):
                return True
    for index in range(len(around.ships)):
        frame, hull = read_frame(around.ships[index]), around.colliders[around.ship_rows[index]]
        reached, end = _chord(frame.origin - eye, hull.top, way, length)
        if reached < end and len(around.bodies) + index != own:
            start, along = local_point(frame, eye), unrotate(frame.attitude, way)
            if _meets_wall(around, hull, True, start, along, length):
                return True
    return False


@kernel
def _sight(around: _Surroundings, grounds: Array, lens: Lens, rows: Records) -> None:
    bodies, motions = around.bodies, around.motions
    for index in range(len(rows)):
        row = rows[index]
        if index < len(bodies):
            offset, radius = vec(motions[index].position) - lens.eye, bodies[index].radius
        else:
            offset, radius = vec(around.ships[index - len(bodies)].position) - lens.eye, SHIP_RADIUS
        _put_sighting(row, offset, radius, lens)
        row.hidden = False
        for other in range(len(bodies)):
            row.hidden |= _hides(vec(motions[other].position) - lens.eye, grounds[other], offset, radius)
        row.covered = (
            row.ahead and not row.hidden and _covered(around, lens.eye, unit(offset), row.distance, index)
        )
