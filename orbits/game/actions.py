"""Everything that a player can do to a game. `Game.apply` carries one out, and records it.

An action's `name` and fields go into recordings, so they are part of the file format.
"""

from dataclasses import MISSING, dataclass, fields
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import ZERO, Array, vec
from orbits.arguments import number, vector
from orbits.errors import InputError
from orbits.game.hatch import workable_hatch
from orbits.game.spawning import MAX_CREW, add_crewmate, respawn, ship_at_hand, travel
from orbits.game.state import GameState
from orbits.game.weapons import Weapon
from orbits.sim.entities.autopilot import Heading
from orbits.sim.entities.player import Player
from orbits.sim.entities.projectile import Projectile
from orbits.sim.ship_layout import ship_layout

LOOK_DECIMALS = 4
"""Far finer than a mouse, and it halves the size of a recording."""
BEHIND_THE_SEAT = (0.0, 1.2, 0.0)

Result = TypeVar("Result")
ACTIONS: dict[str, type["Action[Any]"]] = {}


@dataclass
class Action(Generic[Result]):
    name: ClassVar[str]
    continuous: ClassVar[bool] = False
    """It comes in every frame, so it returns whether it changed anything and is recorded only then."""

    def __init_subclass__(cls, name: str) -> None:
        cls.name, ACTIONS[name] = name, cls

    def apply(self, game: GameState, player: Player) -> Result:
        raise NotImplementedError

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """Those that make it again. Every default is zero or false, and is left out."""
        values = [(field, getattr(self, field.name)) for field in fields(self)]
        needed = [value for field, value in values if field.default is MISSING]
        return needed, {field.name: value for field, value in values[len(needed) :] if np.any(value)}


@dataclass
class Hold(Action[bool], name="hold"):
    """Hold these controls and let go of all others. In the seat, the last three work the ship."""

    continuous = True
    move: ArrayLike = (0, 0)
    jet: ArrayLike = ZERO
    turn: ArrayLike = ZERO
    jump: bool = False
    run: bool = False
    match: bool = False
    thrust: ArrayLike = ZERO
    torque: ArrayLike = ZERO

    def apply(self, game: GameState, player: Player) -> bool:
        suit = {
            "move": vector("move", self.move, 2),
            "jet": vector("jet", self.jet),
            "turn": vector("turn", self.turn),
        }
        thrust, torque, match = vector("thrust", self.thrust), vector("torque", self.torque), bool(self.match)
        changed = player.controls.change(**suit, jump=bool(self.jump), run=bool(self.run), match=match)
        if (ship := player.flown_ship) and ship.controls.change(thrust=thrust, torque=torque, match=match):
            changed = True
            if match or thrust.any():
                ship.autopilot.disengage()
        return changed


@dataclass
class Look(Action[bool], name="look"):
    """Turn at once, as a mouse does."""

    continuous = True
    right_deg: float
    up_deg: float

    def __post_init__(self) -> None:
        self.right_deg = round(number("right_deg", self.right_deg), LOOK_DECIMALS)
        self.up_deg = round(number("up_deg", self.up_deg), LOOK_DECIMALS)

    def apply(self, game: GameState, player: Player) -> bool:
        if moved := bool(self.right_deg or self.up_deg):
            player.look(self.right_deg, self.up_deg)
        return moved


class Sit(Action[bool], name="sit"):
    def apply(self, game: GameState, player: Player) -> bool:
        return player.sit()


@dataclass
class Stand(Action[None], name="stand"):
    """Where the pilot's feet are, or else `behind` the seat, with the way to the hatch clear."""

    behind: bool = False

    def apply(self, game: GameState, player: Player) -> None:
        ship = player.flown_ship
        _let_go(player)
        player.stand()
        if ship and self.behind:
            player.move_to(ship, BEHIND_THE_SEAT)


class WorkHatch(Action[bool], name="work_hatch"):
    """Open or shut the ramp of a ship in flight, from beside it. Returns whether it moved."""

    def apply(self, game: GameState, player: Player) -> bool:
        if ship := workable_hatch(player):
            ship.ramp_shut = not ship.ramp_shut
        return ship is not None


class AddCrew(Action[Player | None], name="add_crew"):
    """Another player, in the same cabin or else near the start. None if the crew is complete."""

    def apply(self, game: GameState, player: Player) -> Player | None:
        return add_crewmate(game.sim, player.ship) if len(game.sim.players) < MAX_CREW else None


class SwitchPlayer(Action[None], name="switch_player"):
    """Stand still, and make the next of the crew the active player."""

    def apply(self, game: GameState, player: Player) -> None:
        _let_go(player)
        game.active_player = game.sim.players[(player.index + 1) % len(game.sim.players)]


@dataclass
class LockOn(Action[None], name="lock_on"):
    """Choose what `match` keeps pace with: a body by name, a ship by index, or the nearest ground."""

    target: str | int | None

    def apply(self, game: GameState, player: Player) -> None:
        if not isinstance(self.target, int):
            player.lock = self.target
            if game.ship:
                game.ship.lock = self.target
        elif 0 <= self.target < len(game.sim.ships):
            player.lock = game.sim.ships[self.target]
        else:
            raise InputError(f"there is no ship with the index {self.target}")


@dataclass
class SetCabinGravity(Action[None], name="set_cabin_gravity"):
    on: bool

    def apply(self, game: GameState, player: Player) -> None:
        if game.ship:
            game.ship.cabin_gravity = ship_layout().cabin.gravity if self.on else 0.0


@dataclass
class SetReaction(Action[None], name="set_reaction"):
    on: bool

    def apply(self, game: GameState, player: Player) -> None:
        if game.ship:
            game.ship.reaction = self.on


@dataclass
class SetDamping(Action[None], name="set_damping"):
    on: bool

    def apply(self, game: GameState, player: Player) -> None:
        if game.ship:
            game.ship.controls.damping = self.on


@dataclass
class FlyTo(Action[str | None], name="fly_to"):
    """Engage the autopilot, or with None disengage it. If it cannot fly there, the result is why."""

    body: str | None

    def apply(self, game: GameState, player: Player) -> str | None:
        if not (ship := player.ship):
            return "the autopilot is in the ship"
        if self.body is None:
            ship.autopilot.disengage()
            return None
        return ship.autopilot.engage(game.world.body(self.body).name)


@dataclass
class HoldHeading(Action[None], name="hold_heading"):
    """Have the ship keep its nose "prograde", "retrograde" or "level"; or with None, no longer."""

    heading: Heading | None

    def apply(self, game: GameState, player: Player) -> None:
        if ship := player.ship:
            ship.autopilot.hold = self.heading


@dataclass
class FlyBurn(Action[str | None], name="fly_burn"):
    """Have the ship change velocity at a time, by a vector in world axes. If it cannot, the result is why."""

    time: float
    delta_v: ArrayLike

    def apply(self, game: GameState, player: Player) -> str | None:
        ship = player.ship
        return ship.autopilot.fly_burn(self.time, self.delta_v) if ship else "the autopilot is in the ship"


@dataclass
class Travel(Action[str | None], name="travel"):
    """Appear on a body, beside the ship. If there is no ground to stand on, the result is why."""

    body: str

    def apply(self, game: GameState, player: Player) -> str | None:
        destination = game.world.body(self.body)
        _let_go(player)
        if not (reason := travel(game.sim, player, destination)):
            game.guide.progress.placed_on = destination.name
        return reason


@dataclass
class Fire(Action[list[Projectile]], name="fire"):
    """Shoot along the line of sight, with a draw from 0 to 1."""

    weapon: str
    draw: float

    def apply(self, game: GameState, player: Player) -> list[Projectile]:
        weapon = game.weapon(self.weapon)
        return _shoot(game, player, weapon, player.gaze * weapon.speed(self.draw))


@dataclass
class FireSolved(Action[list[Projectile]], name="fire_solved"):
    """Shoot with a velocity from aim assist. Nothing fires if the weapon does not have that speed."""

    weapon: str
    velocity: ArrayLike

    def apply(self, game: GameState, player: Player) -> list[Projectile]:
        weapon, velocity = game.weapon(self.weapon), vector("velocity", self.velocity)
        least = weapon.slowest * weapon.has_one_speed
        in_range = least * (1 - 1e-6) <= np.linalg.norm(velocity) <= weapon.fastest * (1 + 1e-6)
        return _shoot(game, player, weapon, velocity) if in_range else []


class ReleaseRails(Action[None], name="release_rails"):
    def apply(self, game: GameState, player: Player) -> None:
        game.sim.release_rails()


class ReturnToStart(Action[None], name="return_to_start"):
    """The ship comes too, unless others of the crew are flying on in it."""

    def apply(self, game: GameState, player: Player) -> None:
        aboard = player.ship is not None
        _let_go(player)
        if ship := ship_at_hand(game.sim, player):
            respawn(game.sim, ship)
        if not aboard:
            respawn(game.sim, player)


def _let_go(player: Player) -> None:
    player.controls.release()
    if ship := player.flown_ship:
        ship.controls.change(thrust=ZERO, torque=ZERO, match=False)


def _shoot(game: GameState, player: Player, weapon: Weapon, velocity: Array) -> list[Projectile]:
    shots = []
    for each in weapon.pattern(vec(velocity), vec(player.up)):
        shots.append(game.sim.throw(player, each, kind=weapon.kind))
        game.guide.note_shot(player, shots[-1])
    return shots
