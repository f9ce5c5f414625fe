"""From the actions whose keys are down to a player's or ship's controls."""

import math
from collections.abc import Set

from orbits.game.game import Game

JET_DELAY_TICKS = 12
"""Hold jump for this long and the jetpack lights."""
GENTLE_JETS = 0.45
GENTLE_THRUST = 0.3
"""Without the run key, a ship uses this share of its thrust; upward, enough more to lift off."""
GENTLE_LIFT = 0.7
KEYBOARD_TURN = 0.7
AIMING_TURN = 0.12


def axis(held: Set[str], positive: str, negative: str) -> float:
    return float((positive in held) - (negative in held))


class Legs:
    """Walks and jets. The walking keys fire no jets in a plain jump: only once the jetpack is lit."""

    def __init__(self) -> None:
        self.lit = False
        self._jumped_at: int | None = None

    def steer(self, game: Game, held: Set[str]) -> None:
        player, ticks, grounded = game.player, game.sim.ticks, game.player.grounded
        if "jump" not in held:
            self._jumped_at = None
        elif self._jumped_at is None:
            self._jumped_at = ticks if grounded else ticks - JET_DELAY_TICKS
        rising = self._jumped_at is not None and ticks - self._jumped_at >= JET_DELAY_TICKS
        weightless = player.ship.cabin_gravity == 0 if player.ship else player.body is None
        self.lit = rising or weightless or (not grounded and (self.lit or bool(held & {"sink", "match"})))

        right, forward = axis(held, "right", "left"), axis(held, "forward", "back")
        power, pitch = self.lit * (1.0 if "run" in held else GENTLE_JETS), math.radians(player.pitch_deg)
        lift = rising - ("sink" in held and self.lit) + forward * power * math.sin(pitch)
        rate = AIMING_TURN if "fire" in held else KEYBOARD_TURN
        game.hold(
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


def fly(game: Game, held: Set[str], stick: tuple[float, float]) -> None:
    """`stick` is the mouse's share of the turn, right and up."""
    power, lift = (1.0, 1.0) if "run" in held else (GENTLE_THRUST, GENTLE_LIFT)
    game.hold(
        thrust=(
            power * axis(held, "right", "left"),
            power * axis(held, "forward", "back"),
            lift * ("jump" in held) - power * ("sink" in held),
        ),
        torque=(
            axis(held, "look_up", "look_down") + stick[1],
            axis(held, "roll_right", "roll_left"),
            axis(held, "look_left", "look_right") - stick[0],
        ),
        match="match" in held,
    )
