"""From the actions that keys and sticks hold to a player's or ship's controls."""

import math
from collections.abc import Mapping

from ballistics.kernels.vector import ZERO, Vec, across, norm, vec
from orbits.game.actions import Hold
from orbits.game.game import Game
from orbits.game.jetpack import climb_throttle
from orbits.sim.entities.player import Player
from orbits.sim.simulation import AGENT_TICKS
from orbits.world.frames import unrotate

JET_DELAY_TICKS = 12
"""Hold jump for this long and the jetpack lights."""
GENTLE_JETS = 0.45
CLAMBER_JETS, CLAMBER_SPEED = 0.2, 1.0
"""A jump from a standstill is nudged up to this speed, or a ledge could not be mounted from its foot."""
GENTLE_THRUST = 0.3
"""Without the run key, a ship uses this share of its thrust; upward, enough more to lift off."""
GENTLE_LIFT = 0.7
KEYBOARD_TURN = 0.7
AIMING_TURN = 0.12
STICK_PER_DEGREE = 0.09
STICK_SECONDS = 0.2
TILT_STEPS = 32
"""A stick's tilt is rounded to so many steps, so that a steady hand adds nothing to a recording."""
SUDDEN_TILT = 0.2
"""A smaller change waits for the next sixth tick."""
LOOKING = ("look_right", "look_left", "look_up", "look_down")

Held = Mapping[str, float]
"""How far each action is held, above 0 and up to 1. A key gives 1."""


def axis(held: Held, positive: str, negative: str) -> float:
    return held.get(positive, 0.0) - held.get(negative, 0.0)


class Steering:
    """The user's hands on the controls of the suit or, from its seat, of the ship."""

    def __init__(self) -> None:
        self.lit = False
        """The walking keys do not steer a plain jump: only once the jetpack is lit."""
        self.throttle: Mapping[str, float] = {}
        """The share of a ship's full thrust for each action that is not to have its usual one."""
        self.trim = ZERO
        """A further share, in the ship's axes."""
        self._keys: dict[str, float] = {}
        self._tilts: dict[str, float] = {}
        self._pressed: dict[str, float] = {}
        self._stick = (0.0, 0.0)
        """The mouse's share of the ship's turn, right and up."""
        self._steered: tuple[Held, object] = {}, None
        self._jumped_at: int | None = None

    @property
    def held(self) -> Held:
        return self._tilts | self._keys

    def press(self, action: str) -> None:
        self._keys[action] = self._pressed[action] = 1.0

    def release(self, action: str) -> None:
        self._keys.pop(action, None)

    def tilt(self, tilts: Held) -> None:
        """All that a gamepad holds now."""
        before, self._tilts = self._tilts, {}
        for action, tilt in tilts.items():
            steady = abs(tilt - before.get(action, math.inf)) < 0.9 / TILT_STEPS and tilt < 1
            if rounded := before[action] if steady else round(tilt * TILT_STEPS) / TILT_STEPS:
                self._tilts[action] = rounded
                if action not in before:
                    self._pressed[action] = rounded

    def let_go(self, *, hover: bool = False) -> None:
        self._keys = {"match": 1.0} if hover and "match" in self._keys else {}
        self._tilts, self._pressed = {}, {}
        self._stick, self._steered = (0.0, 0.0), ({}, None)

    def push_stick(self, right_deg: float, up_deg: float) -> None:
        right, up = (now + STICK_PER_DEGREE * push for now, push in zip(self._stick, (right_deg, up_deg)))
        self._stick = min(max(right, -1.0), 1.0), min(max(up, -1.0), 1.0)

    def centre_stick(self, seconds: float) -> None:
        keep = math.exp(-seconds / STICK_SECONDS) * (math.hypot(*self._stick) > 0.005)
        self._stick = self._stick[0] * keep, self._stick[1] * keep

    def steer(self, game: Game, deaf: bool = False) -> bool:
        """Set the controls. True if they are for one tick only, to let a tap between two ticks count.

        Apart from when the keys change, it looks only on every sixth tick, so frame rate changes nothing.
        With the map open it is `deaf` to walking, and to looking, which turns the map; a hover goes on.
        """
        held, seated = self.held, game.active_player.seated
        tapped, held, self._pressed = not self._pressed.keys() <= held.keys(), {**self._pressed, **held}, {}
        if deaf:
            heard = held.keys() - LOOKING if seated else held.keys() & {"match"}
            held = {action: held[action] for action in heard}
        before, rest = self._steered
        changed = rest != (self._stick, seated, self.throttle, self.trim) or _jolted(before, held)
        if changed or (game.sim.ticks % AGENT_TICKS == 0 and held and not (seated and held == before)):
            self._steered = held, (self._stick, seated, self.throttle, self.trim)
            if seated:
                _fly(game, held, self._stick, self.throttle, self.trim)
            else:
                self._walk(game, held)
        return tapped

    def _walk(self, game: Game, held: Held) -> None:
        player, ticks, grounded = game.active_player, game.sim.ticks, game.active_player.grounded
        if "jump" not in held:
            self._jumped_at = None
        elif self._jumped_at is None:
            self._jumped_at = ticks if grounded else ticks - JET_DELAY_TICKS
        rising = self._jumped_at is not None and ticks - self._jumped_at >= JET_DELAY_TICKS
        self.lit = (
            rising or player.weightless or (not grounded and (self.lit or "sink" in held or "match" in held))
        )

        right, forward = axis(held, "right", "left"), axis(held, "forward", "back")
        power, pitch = self.lit * (1.0 if "run" in held else GENTLE_JETS), math.radians(player.pitch_deg)
        if not (self.lit or grounded) and _pace(player) < CLAMBER_SPEED:
            power, pitch = CLAMBER_JETS, 0.0
        throttle = climb_throttle(player) if rising and "run" not in held else float(rising)
        climb = throttle * held.get("jump", 0.0) - self.lit * held.get("sink", 0.0)
        lift = climb + forward * power * math.sin(pitch)
        rate = AIMING_TURN if "fire" in held else KEYBOARD_TURN
        action = Hold(
            move=(right, forward),
            jet=(right * power, forward * power * math.cos(pitch), lift),
            turn=(
                rate * axis(held, "look_right", "look_left"),
                rate * axis(held, "look_up", "look_down"),
                KEYBOARD_TURN * axis(held, "roll_right", "roll_left"),
            ),
            jump="jump" in held,
            run="run" in held,
            match="match" in held,
        )
        game.apply(game.active_player, action)


def _pace(player: Player) -> float:
    """Along the floor."""
    up = unrotate(player.sim.frame(player.parent_id).attitude, vec(player.up))
    return norm(across(player.local_velocity, up))


def _jolted(before: Held, now: Held) -> bool:
    return before.keys() != now.keys() or any(abs(now[key] - before[key]) > SUDDEN_TILT for key in now)


def _fly(
    game: Game, held: Held, stick: tuple[float, float], throttle: Mapping[str, float], trim: Vec
) -> None:
    power, lift = (1.0, 1.0) if "run" in held else (GENTLE_THRUST, GENTLE_LIFT)
    pushes = {key: tilt * throttle.get(key, lift if key == "jump" else power) for key, tilt in held.items()}
    thrust = Vec(axis(pushes, "right", "left"), axis(pushes, "forward", "back"), axis(pushes, "jump", "sink"))
    action = Hold(
        thrust=thrust + trim if held else thrust,
        torque=(
            axis(held, "look_up", "look_down") + stick[1],
            axis(held, "roll_right", "roll_left"),
            axis(held, "look_left", "look_right") - stick[0],
        ),
        match="match" in held,
    )
    game.apply(game.active_player, action)
