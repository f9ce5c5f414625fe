"""A simulation with a person in it. Each thing that they can do is a method, so that it can be recorded."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ballistics.vector import ZERO, Array, vec
from orbits.arguments import vector
from orbits.errors import InputError, suggest
from orbits.game.arrival import add_spacefarer, arrive, send_home
from orbits.game.weapons import Weapon, weapons_for
from orbits.sim.events import Event
from orbits.sim.layout import ship_layout
from orbits.sim.player import Player
from orbits.sim.projectile import Projectile
from orbits.sim.ship import Ship
from orbits.sim.simulation import Simulation
from orbits.sim.start import site_beside
from orbits.world.world import World

MAX_CREW = 8
CABIN_PLACES = (
    (0, 0),
    (-1.2, 0.8),
    (1.2, 0.8),
    (-1.2, -0.8),
    (1.2, -0.8),
    (-1.2, -2.2),
    (1.2, -2.2),
    (0, -1.6),
)


class Game:
    """Read anything from `sim`, but change it only through these methods, or a replay will not match."""

    def __init__(self, world: World, time: float = 0) -> None:
        self.sim = Simulation(world, time)
        self.weapons = weapons_for(world)
        self._active = 0
        arrive(self.sim)
        if self.ship:
            self.ship.controls.damping = True

    @property
    def world(self) -> World:
        return self.sim.world

    @property
    def player(self) -> Player:
        """The one of the crew who is being played."""
        return self.sim.players[self._active]

    @property
    def ship(self) -> Ship | None:
        return self.sim.ships[0] if self.sim.ships else None

    @property
    def flown_ship(self) -> Ship | None:
        """The ship, if the player is in its seat."""
        return self.player.ship if self.player.seated else None

    def step(self, ticks: int = 1) -> list[Event]:
        """Advance by whole ticks. Returns what happened in them, and in the actions since the last step."""
        return self.sim.step(ticks)

    def hold(
        self,
        *,
        move: ArrayLike = (0, 0),
        jet: ArrayLike = ZERO,
        turn: ArrayLike = ZERO,
        jump: bool = False,
        run: bool = False,
        match: bool = False,
        thrust: ArrayLike = ZERO,
        torque: ArrayLike = ZERO,
    ) -> None:
        """Hold these controls and let go of all others. In the seat, the last three work the ship."""
        suit = self.player.controls
        suit.move, suit.jet, suit.turn, suit.jump, suit.run, suit.match = move, jet, turn, jump, run, match
        if ship := self.flown_ship:
            ship.controls.thrust, ship.controls.torque, ship.controls.match = thrust, torque, match

    def look(self, right_deg: float, up_deg: float) -> None:
        """Turn at once, as a mouse does."""
        self.player.look(right_deg, up_deg)

    def sit(self) -> bool:
        """Take the pilot's seat, if it is near and free."""
        self.hold()
        return self.player.sit()

    def stand(self) -> None:
        self.hold()
        self.player.stand()

    def add_crew(self) -> Player | None:
        """Another player, in the same cabin or else near the start. None if the crew is complete."""
        sim, number, ship = self.sim, len(self.sim.players), self.player.ship
        if number >= MAX_CREW:
            return None
        if ship:
            return sim.add_player(ship, (*CABIN_PLACES[number], 0))
        if start := self.world.start:
            return sim.add_player(site_beside(self.world, start, 90 + 180 * number / MAX_CREW, 2.0))
        return add_spacefarer(sim)

    def switch_player(self) -> None:
        """Play the next of the crew."""
        self.hold()
        self._active = (self._active + 1) % len(self.sim.players)

    def lock_on(self, target: str | int | None) -> None:
        """Choose what `match` keeps pace with: a body by name, a ship by index, or the nearest ground."""
        if isinstance(target, int) and not 0 <= target < len(self.sim.ships):
            raise InputError(f"there is no ship with the index {target}")
        self.player.lock = self.sim.ships[target] if isinstance(target, int) else target
        if self.ship and not isinstance(target, int):
            self.ship.lock = target

    def set_cabin_gravity(self, on: bool) -> None:
        if self.ship:
            self.ship.cabin_gravity = ship_layout().cabin.gravity if on else 0.0

    def set_reaction(self, on: bool) -> None:
        """Whether cabin gravity pulls back on the ship."""
        if self.ship:
            self.ship.reaction = on

    def set_damping(self, on: bool) -> None:
        """Whether the ship stops turning when it is let go."""
        if self.ship:
            self.ship.controls.damping = on

    def weapon(self, name: str) -> Weapon:
        if name not in self.weapons:
            raise InputError(f"there is no weapon called {name!r}; {suggest(str(name), self.weapons)}")
        return self.weapons[name]

    def shot_velocity(self, weapon: str, draw: float) -> Array:
        """What `fire` would give the shot, in world axes and relative to the player: for `sim.preview`."""
        return self.player.gaze * self.weapon(weapon).speed(draw)

    def fire(self, weapon: str, draw: float) -> list[Projectile]:
        """Shoot along the line of sight, with a draw from 0 to 1."""
        return self._shoot(self.weapon(weapon), self.shot_velocity(weapon, draw))

    def fire_solved(self, weapon: str, velocity: ArrayLike) -> list[Projectile]:
        """Shoot with a velocity from aim assist. Nothing fires if the weapon is too slow for it."""
        chosen, velocity = self.weapon(weapon), vector("velocity", velocity)
        in_range = np.linalg.norm(velocity) <= chosen.fastest * (1 + 1e-6)
        return self._shoot(chosen, velocity) if in_range else []

    def release_rails(self) -> None:
        self.sim.release_rails()

    def return_to_start(self) -> None:
        """Go back to the start. The ship comes too, unless others of the crew are flying on in it."""
        player, ship = self.player, self.ship
        self.hold()
        aboard = player.ship is not None
        if ship and (aboard or not ship.crew):
            send_home(self.sim, ship)
        if not aboard:
            send_home(self.sim, player)

    def reloaded(self, world: World) -> Self:
        """A game in an edited world, at the same time and with the player on the same spot if it exists."""
        game, home = type(self)(world, self.sim.time), self.player.body
        if home and home in (body.name for body in world.bodies if not body.star) and not self.player.ship:
            game.player.move_to(self.world.site_at(home, self.player.position, self.sim.time))
        return game

    def _shoot(self, weapon: Weapon, velocity: Array) -> list[Projectile]:
        velocities = weapon.pattern(vec(velocity), vec(self.player.up))
        return [self.sim.throw(self.player, each, kind=weapon.kind) for each in velocities]
