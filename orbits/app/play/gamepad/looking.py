"""Looking round with a stick."""

from orbits.app.play.session import Session
from orbits.app.play.steering import Held, axis

TURN_RATE, PITCH_RATE = 170.0, 120.0
"""Degrees a second at full tilt."""
AIMING_SHARE = 0.3
STEP = 0.02
SHORTEST_INTERVAL = 1 / 125


class StickLook:
    """It turns in whole steps and at most 125 times a second, as a mouse does, and carries the rest over.

    So it answers when time is paused or warped, and a recording stays small at any frame rate.
    """

    def __init__(self) -> None:
        self._right = self._up = self._waited = 0.0

    def turn(self, session: Session, held: Held, seconds: float, speed: float) -> None:
        share = seconds * speed * (AIMING_SHARE if session.weapons.aiming else 1.0)
        right, up = axis(held, "look_right", "look_left"), axis(held, "look_up", "look_down")
        self._right += TURN_RATE * share * right
        self._up += PITCH_RATE * share * up
        self._waited += seconds
        if self._waited >= SHORTEST_INTERVAL:
            right, up = STEP * round(self._right / STEP), STEP * round(self._up / STEP)
            self._right, self._up, self._waited = self._right - right, self._up - up, 0.0
            if right or up:
                session.look(right, up)
