"""Where a game's players and ship appear."""

import math
from functools import cache, partial

import numpy as np

from ballistics.kernels.vector import Z_AXIS, Vec, cross, unit, vec
from orbits.sim.assist.targets import cast_ray
from orbits.sim.entities.autopilot import morning_side
from orbits.sim.entities.player import EYE, Player
from orbits.sim.entities.ship import Ship, place_ship
from orbits.sim.events import Event
from orbits.sim.parking import FOOTPRINT, level_sites
from orbits.sim.simulation import Simulation
from orbits.sim.start import ship_parking, site_beside
from orbits.world.bodies import Body
from orbits.world.frames import rotate
from orbits.world.site import Site, compass_bearing, horizon_dip, site_toward

CABIN_PLACES = [(0.0, 0.0), (0.0, -1.6), *((x, y) for y in (0.8, -0.8, -2.2) for x in (-1.2, 1.2))]
MAX_CREW = len(CABIN_PLACES)
BESIDE_RAMP_DEG = 140.0
OPEN_VIEW = 15.0
"""Metres. A view is blocked by anything nearer."""
SAFE_WIDTHS = 4.0
"""An orbit this many times as wide as a group of stars sees them nearly as one."""


def spawn_first_player(sim: Simulation) -> None:
    """Add the first player and the ship: on the ground at the start or, among stars alone, in orbit."""
    world = sim.world
    wants_ship = world.spec.start.ship and not sim.ships
    if world.start is None:
        if wants_ship:
            sim.add_ship(*_safe_orbit(sim))
        _add_spacefarer(sim)
        return
    sim.add_player(world.start)
    if wants_ship:
        sim.park_ship(*ship_parking(world, world.start))


def add_crewmate(sim: Simulation, ship: Ship | None) -> Player:
    """Another player: in a ship's cabin, or else beside the start."""
    number = len(sim.players)
    if ship:
        return sim.add_player(ship, (*CABIN_PLACES[number], 0))
    if start := sim.world.start:
        return sim.add_player(site_beside(sim.world, start, 135 + 20 * number, 2.0))
    return _add_spacefarer(sim)


def _add_spacefarer(sim: Simulation) -> Player:
    """A new player in a world that has no ground."""
    player = sim.add_player(Site(sim.world.bodies[0].name, 0, 0))
    respawn(sim, player)
    return player


def respawn(sim: Simulation, traveller: Player | Ship) -> None:
    """Put a player, or a ship and its crew, back where the game began."""
    if sim.world.start:
        sim.return_to_start(traveller)
    elif isinstance(traveller, Ship):
        place_ship(traveller, *_safe_orbit(sim))
        for player in traveller.crew:
            player.move_to(traveller)
    elif sim.ships:
        traveller.move_to(sim.ships[0])
    else:
        position, velocity = _safe_orbit(sim)
        traveller.move_to(sim.world.site_at(sim.world.bodies[0].name, position, sim.time))
        traveller.push(np.array(velocity) - traveller.velocity)


def travel(sim: Simulation, player: Player, body: Body) -> str | None:
    """Put a player, and the ship if it is theirs to take, on a body in daylight; or say why not."""
    world = sim.world
    if body.star:
        return f"{body.name} is a star"
    morning = morning_side(world, body, sim.time)
    spots = level_sites(world, body, morning, np.empty((0, 3)))
    site = site_toward(body.name, tuple(spots[0]) if len(spots) else morning)
    ship = ship_at_hand(sim, player)
    if ship and len(spots):
        ship.autopilot.disengage()
        ship.park_at(site)
        site = site_beside(world, site, BESIDE_RAMP_DEG, FOOTPRINT - 1.0)
    player.move_to(site)
    _face_the_view(sim, player, body)
    return None


def _face_the_view(sim: Simulation, player: Player, body: Body) -> None:
    """Turn toward the body's nearest target, or else away from the ship; but not to anything close by."""
    here, targets = player.local_position, sim.world.level.open_targets(body.index)
    wish = BESIDE_RAMP_DEG
    if sights := [target.point for target in targets if math.dist(target.point, here) > OPEN_VIEW]:
        wish = compass_bearing(site_toward(body.name, here), min(sights, key=partial(math.dist, here)) - here)

    @cache
    def room(turn_deg: int) -> float:
        angle = math.radians(wish + turn_deg)
        way = rotate(player.attitude, Vec(math.sin(angle), math.cos(angle), 0.0))
        hit = cast_ray(sim, player, vec(player.eye), way)[0]
        return min(math.dist(hit.position, player.eye), OPEN_VIEW) if hit else OPEN_VIEW

    turns = sorted(range(-165, 181, 15), key=abs)
    best = max(turns, key=lambda turn_deg: min(room(turn_deg + side) for side in (-15, 0, 15)))
    # A small world's horizon is well below the level.
    dip = math.degrees(horizon_dip(body.radius, body.radius + EYE.z))
    player.look(wish + best, -dip / 2)


def ship_at_hand(sim: Simulation, player: Player) -> Ship | None:
    """The ship that goes where the player is sent: theirs, or else one that is empty."""
    return player.ship or next((ship for ship in sim.ships if not ship.crew), None)


class OrbitRespawner:
    """An agent for a world of stars alone, where the simulation has no start to send anyone back to."""

    def act(self, sim: Simulation) -> None:
        lost: list[Player | Ship] = [ship for ship in sim.ships if ship.wrecked]
        lost += [player for player in sim.players if player.burnt]
        for traveller in lost:
            respawn(sim, traveller)
            sim.announce(Event("return", sim.time, f"{traveller.name} is back in orbit", traveller))

    def notice(self, sim: Simulation, event: Event) -> None:
        pass


def _safe_orbit(sim: Simulation) -> tuple[Vec, Vec]:
    """A position and velocity on a circle round all the bodies, with them straight ahead along Y."""
    bodies, positions = sim.world.bodies, sim.body_positions
    gm = np.array([body.gm for body in bodies])
    centre, drift = (
        vec(np.average(vectors, axis=0, weights=gm if gm.any() else None))
        for vectors in (positions, sim.body_velocities)
    )
    width = max(math.dist(positions[body.index], centre) + body.radius for body in bodies)
    arm = Vec(0.0, -SAFE_WIDTHS * width - 20.0, 0.0)
    return centre + arm, drift + unit(cross(Z_AXIS, arm)) * math.sqrt(gm.sum() / -arm.y)
