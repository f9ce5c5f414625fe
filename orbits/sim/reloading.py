"""Carrying all that is in a simulation over into an edited world, to the same places by the same bodies."""

import math

import numpy as np

from ballistics.kernels.vector import Y_AXIS, ZERO, Vec, norm, unit, vec
from orbits.sim.entities.handles import FrameId, Handle, Traveller, appear
from orbits.sim.entities.player import Player
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.registry import Registry
from orbits.sim.entities.ship import Ship, place_ship
from orbits.sim.ship_layout import ship_layout
from orbits.sim.start import ship_parking
from orbits.world.bodies import Body
from orbits.world.frames import (
    Frame,
    compose,
    inverse,
    local_point,
    local_velocity,
    nested,
    rotate,
    unrotate,
    world_point,
    world_velocity,
)
from orbits.world.site import Site, compass_bearing
from orbits.world.solids import run_turn, solid_table
from orbits.world.tables import NONE
from orbits.world.world import World

SHIP_CLEARANCE = 6.0
NEAR_PARKING = 5.0
"""A ship this near its parking place goes to the new one, since the edit may have moved the start."""


def carry_over(old: Registry, new: Registry) -> dict[int, Projectile]:
    """Given one that has as many players. Returns what became of each projectile, by its old index.

    A player or ship whose body has gone stays where `new` has it, and a projectile that lay on it is lost.
    So is one whose kind has gone.
    """
    for ship in old.ships[1:]:
        new.add_ship(ship.position, ship.velocity)
    # The edit may have taken away the first ship, or added it.
    ships = list(zip(old.ships[len(old.ships) > len(new.ships) :], new.ships))
    players = list(zip(old.players, new.players))
    indices = {body.name: body.index for body in new.world.bodies}
    frames = {body.index: indices[body.name] for body in old.world.bodies if body.name in indices}
    pairs: list[tuple[Traveller, Traveller]] = [*ships, *players]
    frames |= {before.frame_id: after.frame_id for before, after in pairs}
    for before, after in pairs:
        after.record["lock"] = frames.get(before.lock_id, NONE)
    for old_ship, new_ship in ships:
        _carry_ship(old_ship, new_ship)
    for old_player, new_player in players:
        _carry_player(old_player, new_player, new.ship_with_frame(frames.get(old_player.parent_id, NONE)))
    carried = {shot.index: _carry_projectile(shot, new, frames) for shot in old.projectiles}
    return {index: shot for index, shot in carried.items() if shot}


def _carry_ship(old: Ship, new: Ship) -> None:
    new.cabin_gravity, new.reaction = old.cabin_gravity, old.reaction
    new.controls.damping, world = old.controls.damping, new.sim.world
    if old.wrecked or _is_parked_at_start(old) or not (site := _site_of(old, world)):
        return
    if old.landed:
        new.park_at(Site(site.body, site.latitude_deg, site.longitude_deg), _heading_deg(old, site))
        return
    place_ship(new, *_flight_by(old, site, world, SHIP_CLEARANCE), old.frame.attitude)
    if (destination := old.autopilot.destination) and destination in (body.name for body in world.bodies):
        new.autopilot.engage(destination)


def _carry_player(old: Player, new: Player, ship: Ship | None) -> None:
    sim, floor = new.sim, ship_layout().cabin.floor
    if old.ship and ship:
        room = np.divide(ship_layout().cabin.size, 2)
        right, forward, _ = np.clip(old.record["local_position"] - floor, -room, room)
        new.move_to(ship, (right, forward, 0.0))
        right, forward, _ = unrotate(old.ship.frame.attitude, vec(old.forward))
        new.look(math.degrees(math.atan2(right, forward)), old.pitch_deg)
        if old.seated:
            new.sit()
    elif (site := _site_of(old, sim.world)) and old.record["zoned"] and site.body == old.body:
        # They may be on a wall or a ceiling, so they keep their pose in the body's frame.
        new.move_to(site)
        before, after = (each.world.frame(site.body, sim.time) for each in (old.sim, sim))
        point, motion = local_point(after, vec(new.position)), local_velocity(before, *old.frame[:2])
        appear(
            new,
            nested(after, Frame(point, motion, ZERO, compose(inverse(before.attitude), old.attitude), ZERO)),
        )
        new.record["floor"], new.record["pitch"] = NONE, old.record["pitch"]
    elif site and old.grounded:
        on_ground = site.height < 0.01
        new.move_to(Site(site.body, site.latitude_deg, site.longitude_deg) if on_ground else site)
        new.look(_heading_deg(old, site), old.pitch_deg)
    elif site:
        position, velocity = _flight_by(old, site, sim.world, 0.0)
        new.move_to(sim.world.site_at(site.body, position, sim.time))
        appear(new, Frame(vec(new.position), velocity, ZERO, old.attitude, ZERO))
        new.record["floor"], new.record["pitch"] = NONE, old.record["pitch"]


def _carry_projectile(old: Projectile, sim: Registry, frames: dict[int, int]) -> Projectile | None:
    if old.kind not in sim.world.kinds:
        return None
    frame_id = FrameId(int(old.flight["frame_id"]))
    position, velocity = vec(old.position), vec(old.velocity)
    if frame_id in frames:
        before, after = old.sim.frame(frame_id), sim.frame(FrameId(frames[frame_id]))
        point = local_point(before, position)
        velocity = world_velocity(after, point, local_velocity(before, position, velocity))
        position = world_point(after, point)
    elif frame_id != NONE:
        return None
    elif site := _site_of(old, sim.world):
        position, velocity = _flight_by(old, site, sim.world, float(old.flight["radius"]))
    new = sim.launch(position, velocity, kind=old.kind, pooled=bool(old.record["pooled"]))
    new.record["launch_time"], new.record["thrower"] = old.launch_time, frames.get(old.thrower_id, NONE)
    if old.stopped:
        _stick(old, new, frames[frame_id])
    return new


def _stick(old: Projectile, new: Projectile, frame_id: int) -> None:
    """Into the same ground or solid. If that solid has gone, it is left to fall."""
    flight, sim, solid = old.flight.copy(), new.sim, int(old.flight["stuck_in"])
    point = vec(flight["start_position"])
    name, solids = old.sim.scenery.name_and_solids(int(flight["frame_id"]))
    if solid == NONE:
        rise = sim.world.ground_radius(name, point) - old.sim.world.ground_radius(name, point)
        point += unit(point) * rise
    else:
        was, new_solids = solids[solid], sim.scenery.name_and_solids(frame_id)[1]
        namesakes = [index for index, other in enumerate(new_solids) if other.name == was.name]
        if (rank := sum(other.name == was.name for other in solids[:solid])) >= len(namesakes):
            return
        now = new_solids[solid := namesakes[rank]]
        point = now.centre + rotate(now.attitude, unrotate(was.attitude, point - was.centre))
    flight["start_position"], flight["stuck_in"], flight["frame_id"] = point, solid, frame_id
    flight["last_impact"]["frame_id"], flight["last_impact"]["solid"] = frame_id, solid
    flight["first_impact"], flight["thrower"] = flight["last_impact"], NONE
    sim.state.flights[new.index] = flight
    if solid != NONE:
        point = rotate(run_turn(solid_table([now])[0], sim.time), point)
    new.record["position"] = new.record["last_position"] = world_point(sim.frame(FrameId(frame_id)), point)
    new.record["heading"] = old.heading


def _site_of(thing: Handle, edited: World) -> Site | None:
    """By its dominant body, or else the nearest; None if the edit has removed that or set it alight."""
    world, now = thing.sim.world, thing.sim.time
    distances = np.linalg.norm(thing.sim.body_positions - thing.position, axis=1)
    dominant = thing.dominant_id if isinstance(thing, Traveller) else NONE
    body = world.bodies[int(distances.argmin()) if dominant == NONE else dominant]
    kept = any((other.name, other.star) == (body.name, body.star) for other in edited.bodies)
    return world.site_at(body.name, thing.position, now) if kept else None


def _heading_deg(thing: Traveller, site: Site) -> float:
    body = thing.sim.world.frame(site.body, thing.sim.time)
    forward = unrotate(body.attitude, rotate(thing.attitude, Y_AXIS))
    return compass_bearing(site, forward)


def _flight_by(thing: Handle, site: Site, edited: World, clearance: float) -> tuple[Vec, Vec]:
    """The same height and velocity past a body, in the world's axes: an edit of its spin changes neither."""
    now, world = thing.sim.time, thing.sim.world
    before, after = world.frame(site.body, now), edited.frame(site.body, now)
    arm = vec(thing.position) - before.origin
    distance = norm(arm) + edited.body(site.body).radius - world.body(site.body).radius
    ground = edited.ground(site.body, np.array([unrotate(after.attitude, unit(arm))]))["radius"][0]
    distance = max(distance, float(ground) + min(site.height, clearance))
    position, velocity = after.origin + unit(arm) * distance, vec(thing.velocity) - before.velocity
    # The edit may have put another body there.
    for other in edited.bodies:
        if other.name != site.body and (rest := _dug_out(edited, other, position, now, clearance)):
            return rest
    return position, velocity + after.velocity


def _dug_out(world: World, body: Body, position: Vec, now: float, clearance: float) -> tuple[Vec, Vec] | None:
    """At rest over a body's ground; None if the position is already clear of it."""
    frame = world.frame(body.name, now)
    point = local_point(frame, position)
    if norm(point) >= world.summits[body.index] + clearance:
        return None
    up = unit(point) if norm(point) else Y_AXIS
    clear = up * (world.ground_radius(body.name, up) + clearance)
    return (
        (world_point(frame, clear), world_velocity(frame, clear, ZERO)) if norm(point) < norm(clear) else None
    )


def _is_parked_at_start(ship: Ship) -> bool:
    world = ship.sim.world
    if not (ship.landed and world.start):
        return False
    return (
        math.dist(ship.position, world.locate(ship_parking(world, world.start)[0], ship.sim.time)[0])
        < NEAR_PARKING
    )
