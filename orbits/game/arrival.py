"""Where a game's player and ship begin."""

import math

import numpy as np

from ballistics.vector import Z_AXIS, Vec, cross, unit, vec
from orbits.sim.player import Player
from orbits.sim.ship import Ship
from orbits.sim.simulation import Simulation
from orbits.sim.start import ship_berth
from orbits.world.site import Site

SAFE_WIDTHS = 4.0
"""An orbit this many times as wide as a group of stars sees them nearly as one."""


def arrive(sim: Simulation) -> None:
    """Add the first player and the ship: on the ground at the start or, among stars alone, in orbit."""
    world = sim.world
    if world.start is None:
        if world.spec.start.ship:
            sim.add_ship(*_safe_orbit(sim))
        add_spacefarer(sim)
        return
    sim.add_player(world.start)
    if world.spec.start.ship:
        sim.park_ship(*ship_berth(world, world.start))


def add_spacefarer(sim: Simulation) -> Player:
    """A new player in a world that has no ground."""
    player = sim.add_player(Site(sim.world.bodies[0].name, 0, 0))
    send_home(sim, player)
    return player


def send_home(sim: Simulation, traveller: Player | Ship) -> None:
    """Put a player, or a ship and its crew, back where the game began."""
    if sim.world.start:
        sim.return_to_start(traveller)
    elif isinstance(traveller, Ship):
        traveller.float_at(*_safe_orbit(sim))
        for player in traveller.crew:
            player.move_to(traveller)
    elif sim.ships:
        traveller.move_to(sim.ships[0])
    else:
        position, velocity = _safe_orbit(sim)
        traveller.move_to(sim.world.site_at(sim.world.bodies[0].name, position, sim.time))
        traveller.push(np.array(velocity) - traveller.velocity)


def _safe_orbit(sim: Simulation) -> tuple[Vec, Vec]:
    """A position and velocity on a circle round all the bodies, with them straight ahead along Y."""
    bodies, motions = sim.world.bodies, sim.world.motions(sim.time)
    gm = np.array([body.gm for body in bodies])
    centre, drift = (
        vec(np.average(motions[field], axis=0, weights=gm if gm.any() else None))
        for field in ("position", "velocity")
    )
    width = max(math.dist(motions["position"][body.index], centre) + body.radius for body in bodies)
    arm = Vec(0.0, -SAFE_WIDTHS * width - 20.0, 0.0)
    return centre + arm, drift + unit(cross(Z_AXIS, arm)) * math.sqrt(gm.sum() / -arm.y)
