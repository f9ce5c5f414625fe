"""When a ship's ramp is down: on the ground, and in flight only for someone who is going out or coming in."""

import math

from ballistics.kernels.vector import Vec, vec
from orbits.sim.entities.player import Player
from orbits.sim.entities.ship import Ship
from orbits.sim.events import Event
from orbits.sim.physics.player_collision import RADIUS, middle_of
from orbits.sim.ship_layout import ship_layout
from orbits.sim.simulation import Simulation
from orbits.world.frames import local_point

REACH = 1.8
"""Metres in front of the hatch, within which one can work it and it does not shut by itself."""
WELCOME = 15.0
"""It opens for anyone outside who is this near the ship, so that nobody is ever shut out."""


class RampKeeper:
    """An agent."""

    def act(self, sim: Simulation) -> None:
        for ship in sim.ships:
            if ship.ramp_shut:
                ship.ramp_shut = not (ship.landed or _is_awaited(ship))
            elif not (ship.grounded or _is_awaited(ship)):
                ship.ramp_shut = not any(_is_at_hatch(one, ship) for one in ship.crew)

    def notice(self, sim: Simulation, event: Event) -> None:
        pass


def workable_hatch(player: Player) -> Ship | None:
    """The ship whose ramp a player can open or shut now."""
    ship = player.ship
    if not ship or ship.landed or not _is_at_hatch(player, ship) or _is_awaited(ship):
        return None
    in_the_way = (_from_hatch(one, ship).y < ship_layout().hatch.size[1] / 2 + RADIUS for one in ship.crew)
    return ship if ship.ramp_shut or not any(in_the_way) else None


def _from_hatch(player: Player, ship: Ship) -> Vec:
    middle = vec(player.position) + middle_of(player.attitude)
    return local_point(ship.frame, middle) - vec(ship_layout().hatch.centre)


def _is_at_hatch(player: Player, ship: Ship) -> bool:
    offset = _from_hatch(player, ship)
    return offset.y < REACH and abs(offset.x) < ship_layout().hatch.size[0] / 2


def _is_awaited(ship: Ship) -> bool:
    return any(not one.ship and math.dist(one.position, ship.position) < WELCOME for one in ship.sim.players)
