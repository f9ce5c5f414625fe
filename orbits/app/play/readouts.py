"""What the instruments read."""

import math
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Z_AXIS, Vec, across, cross, dot, norm, unit, vec
from orbits.app.play import wording
from orbits.app.view.frame_view import FrameView
from orbits.app.view.level import felt_in_body, zones_at
from orbits.sim.entities.handles import NO_FRAME, FrameId, Traveller
from orbits.sim.entities.player import Player
from orbits.sim.entities.ship import Ship
from orbits.sim.physics.player_collision import middle_of
from orbits.sim.ship_layout import ship_layout
from orbits.world.bodies import Body
from orbits.world.frames import local_point

NEAR_GROUND = 1.5
"""Within so many of a body's radii, speed is measured over its turning ground."""


class Card(NamedTuple):
    title: str
    status: str
    figures: list[tuple[str, str]]


class Bearing(NamedTuple):
    """A locked target, as a pilot sees it."""

    distance: float
    """To a body's lowest ground, or to a ship's middle."""
    closing: float
    drift: Vec
    """One's own velocity across the line to it, relative to it."""


def surroundings(traveller: Player | Ship, status: str, ground: Body | None = None) -> Card:
    """Height and speed by the dominant body, or else by `ground`, or else by the nearest; and the zone."""
    sim, position = traveller.sim, traveller.position
    world, index = sim.world, traveller.dominant_id
    title = "Open space" if index == NO_FRAME else wording.name(world.bodies[index].name)
    if index == NO_FRAME:
        index = FrameId(world.body(ground.name).index) if ground else traveller.nearest_id
        status = f"near {wording.name(world.bodies[index].name)}"
    body = world.bodies[index]
    frame = world.frame(body.name, sim.time)
    motion = vec(traveller.velocity) - frame.velocity
    if math.dist(position, frame.origin) < NEAR_GROUND * sim.bounding_radius(index):
        motion -= cross(frame.spin, vec(position) - frame.origin)
    gravity = vec(world.gravity(position, sim.time))
    if traveller.body:
        # All that the body and its passengers share is not felt.
        gravity -= frame.acceleration
    if world.level.zones:
        # It is a player's middle that a zone holds.
        rise = middle_of(traveller.attitude) * (not isinstance(traveller, Ship))
        middle = np.array([local_point(frame, vec(position) + rise)])
        if (row := zones_at(world, body, middle, sim.time)[0]) >= 0:
            if (zone := wording.name(world.level.zones[row].shape.name)) != title:
                title, status = zone, f"{title}, {status}"
            gravity = vec(felt_in_body(world, body, middle, sim.time)[0])
    figures = [
        ("To ground", wording.length(0.0 if traveller.grounded else height(traveller, body))),
        ("Speed", wording.speed(norm(motion))),
        ("Gravity", wording.acceleration(norm(gravity))),
    ]
    return Card(title, status, figures)


def matched(traveller: Traveller) -> str:
    """The name of what `match` keeps pace with."""
    if isinstance(lock := traveller.lock, Ship):
        return lock.name
    return lock or traveller.body or traveller.sim.world.bodies[traveller.nearest_id].name


def height(traveller: Traveller, body: Body) -> float:
    """Of a player's feet, or a ship's, above the ground that is under them."""
    world = traveller.sim.world
    local = local_point(world.frame(body.name, traveller.sim.time), vec(traveller.position))
    ground = world.ground_radius(body.name, local if norm(local) else Z_AXIS)
    legs = -ship_layout().feet[0, 2] if isinstance(traveller, Ship) else 0.0
    return max(float(norm(local) - ground - legs), 0.0)


def cabin(ship: Ship) -> Card:
    """The pull of cabin gravity on all aboard, its reaction on the ship, and what is left over."""
    weight, crew = ship.cabin_weight, len(ship.crew)
    reaction = weight if ship.reaction else 0.0
    status = "gravity off" if not ship.cabin_gravity else "" if ship.reaction else "reaction off"
    figures = [
        ("On crew ↓", wording.force(weight)),
        ("On ship ↑", wording.force(reaction)),
        ("Net push", wording.force(weight - reaction)),
    ]
    return Card("Cabin", status or f"{crew} aboard, {wording.acceleration(ship.cabin_gravity)}", figures)


def bearing(traveller: Traveller, target: FrameId, view: FrameView) -> Bearing:
    own, bodies = view.frame_of(traveller), view.sim.world.bodies
    position, velocity = view.frame(target)[:2]
    toward, motion = unit(position - own.origin), own.velocity - velocity
    distance = math.dist(position, own.origin) - (bodies[target].radius if target < len(bodies) else 0.0)
    return Bearing(distance, dot(motion, toward), across(motion, toward))
