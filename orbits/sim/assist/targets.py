"""Choosing what to aim at."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Vec, across, dot, norm, unit, vec
from orbits.aiming.aim_point import AimPoint, site_point
from orbits.aiming.problem import Obstacle
from orbits.arguments import vector
from orbits.errors import InputError, plain, suggest
from orbits.flight.hits import Hit
from orbits.flight.prediction import Predictor
from orbits.sim.entities.handles import LOCK_CONE
from orbits.sim.entities.player import Player
from orbits.sim.simulation import Simulation
from orbits.world.bodies import Body
from orbits.world.frames import local_point, unrotate
from orbits.world.kinds import POINT
from orbits.world.level import NamedTarget
from orbits.world.site import Site, site_toward
from orbits.world.solids import Solid, Structure
from orbits.world.tables import NONE

# A view ray is a very fast projectile, so it meets just what a shot would meet.
RAY = POINT.but(drag=0.0)
RAY_SPEED = 1e6
RAY_SECONDS = 0.02
THROUGH_WALLS, ARMS_LENGTH = 30.0, 2.0
"""Metres: how far behind a structure a named target is still picked, and how near the eye it is not."""
SPECK = math.radians(2.0)
"""A body that looks smaller than this is one target as a whole, and draws a ray that passes this near."""


@dataclass(frozen=True)
class Target:
    name: str
    aim_point: AimPoint
    anywhere: bool = False
    """Any other spot on the same body would do."""


def site_target(sim: Simulation, site: Site, *, anywhere: bool = False) -> Target:
    return Target(plain(sim.world.body(site.body).name), site_point(sim.world, site), anywhere)


def fixture_target(sim: Simulation, body: str, name: str) -> Target:
    """The middle of a body's first solid of that name, still or running."""
    index = sim.world.body(body).index
    names = [solid.name for solid in sim.world.solids[index]]
    if name not in names:
        raise InputError(f'{plain(body)} has nothing called "{plain(name)}"; {suggest(name, names)}')
    return _middle(sim, index, names.index(name))


def pick_target(sim: Simulation, viewer: Player, eye: ArrayLike, direction: ArrayLike) -> Target | None:
    """What a view ray points at, looking through the viewer, and through any far body before the lock."""
    start, along = vec(vector("eye", eye)), unit(vec(vector("direction", direction)))
    hit, frame_id, solid = cast_ray(sim, viewer, start, along)
    distance = math.dist(hit.position, start) if hit else math.inf
    lock, size, off_centre = _lock_from(viewer, start, along)
    at_hand = hit and (frame_id == viewer.dominant_id or frame_id >= len(sim.world.bodies))
    if lock and off_centre < size + SPECK and frame_id != lock.index and not at_hand:
        return _whole(sim, lock, start)
    on_structure = hit and solid != NONE and isinstance(_solid(sim, frame_id, solid), Structure)
    if named := _named_target(sim, start, along, distance + THROUGH_WALLS if on_structure else distance):
        return named
    if lock and frame_id == lock.index:
        body = lock if size < SPECK else None
    else:
        body = _speck_near(sim, start, along, distance) or (
            lock if not hit and off_centre < LOCK_CONE else None
        )
    if body:
        return _whole(sim, body, start)
    if hit is None:
        return None
    is_player = any(player.frame_id == frame_id for player in sim.players)
    if solid != NONE and (is_player or _solid(sim, frame_id, solid).run):
        return _middle(sim, frame_id, solid)
    if solid == NONE:
        return site_target(sim, site_toward(hit.body, vec(hit.local_position)))
    ship = sim.ship_with_frame(frame_id)
    normal = unrotate((ship.frame if ship else sim.world.frame(hit.body, hit.time)).attitude, vec(hit.normal))
    return Target(
        str(Obstacle(hit.body, hit.part)), AimPoint(frame_id, vec(hit.local_position), solid, normal)
    )


def cast_ray(sim: Simulation, viewer: Player, start: Vec, along: Vec) -> tuple[Hit | None, int, int]:
    """What a view ray meets, with its frame id and solid; both are NONE if it meets nothing."""
    rays, launch = Predictor(capacity=4), along * RAY_SPEED + vec(viewer.velocity)
    rays.start(RAY, np.array(start), np.array(launch), sim.time, viewer.frame_id)
    hit = rays.run(sim.scenery, RAY_SECONDS).hit
    if hit and rays.touched[0] == viewer.frame_id:  # a camera behind the viewer
        rays.start(RAY, hit.position + np.array(along) * 1e-3, np.array(launch), sim.time, viewer.frame_id)
        hit = rays.run(sim.scenery, RAY_SECONDS).hit
    return (hit, *rays.touched) if hit else (None, NONE, NONE)


def _whole(sim: Simulation, body: Body, eye: Vec) -> Target:
    facing = site_toward(body.name, local_point(sim.world.frame(body.name, sim.time), eye))
    return site_target(sim, facing, anywhere=True)


def _solid(sim: Simulation, frame_id: int, solid: int) -> Solid:
    return sim.scenery.name_and_solids(frame_id)[1][solid]


def _named_target(sim: Simulation, eye: Vec, along: Vec, reach: float) -> Target | None:
    """The nearest of a level's targets that the ray passes through within reach."""
    met = list[tuple[float, NamedTarget]]()
    for body, targets in zip(sim.world.bodies, sim.world.level.targets):
        if not targets:
            continue
        frame = sim.world.frame(body.name, sim.time)
        start, way = local_point(frame, eye), unrotate(frame.attitude, along)
        for target in targets:
            offset = target.point - start
            ahead = dot(offset, way)
            if ARMS_LENGTH < ahead - target.radius < reach and norm(across(offset, way)) < target.radius:
                met.append((ahead, target))
    if not met:
        return None
    target = min(met, key=lambda each: each[0])[1]
    return Target(plain(target.name), site_point(sim.world, target.site))


def _middle(sim: Simulation, frame_id: int, solid: int) -> Target:
    name, solids = sim.scenery.name_and_solids(frame_id)
    return Target(str(Obstacle(name, solids[solid].name)), AimPoint(frame_id, solids[solid].centre, solid))


def _speck_near(sim: Simulation, eye: Vec, along: Vec, nearest_hit: float) -> Body | None:
    """The small or very distant body nearest the ray, unless the ray meets something well before it."""
    best, best_angle = None, math.inf
    for body, centre in zip(sim.world.bodies, sim.state.after["position"].tolist()):
        distance = max(math.dist(centre, eye), body.radius)
        angle = math.acos(min(max(dot(Vec(*centre) - eye, along) / distance, -1.0), 1.0))
        size = math.asin(body.radius / distance)
        beyond_rays = nearest_hit == math.inf and angle < size
        speck = size < SPECK and angle < SPECK and distance - 2.0 * body.radius < nearest_hit
        if (beyond_rays or speck) and angle < best_angle:
            best, best_angle = body, angle
    return best


def _lock_from(viewer: Player, eye: Vec, along: Vec) -> tuple[Body | None, float, float]:
    """Another body that the viewer is locked on to, its angular radius, and its middle's angle from a ray."""
    sim, lock = viewer.sim, viewer.lock
    if not isinstance(lock, str) or lock == viewer.body:
        return None, 0.0, math.pi
    body = sim.world.body(lock)
    offset = vec(sim.body_positions[body.index]) - eye
    size = math.asin(body.radius / max(norm(offset), body.radius))
    return body, size, math.atan2(norm(across(offset, along)), dot(offset, along))
