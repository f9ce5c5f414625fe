"""How hard a gamepad shakes."""

import math

from orbits.app.play.messages import Cue

FULL_SPEED = 45.0
HALF_DISTANCE = 3.0
FADE_SECONDS = 0.08
FAINTEST = 0.05


class Rumble:
    """What is heard is also felt, if it is near."""

    def __init__(self) -> None:
        self.strength = 0.0

    def feel(self, cues: list[Cue], seconds: float) -> None:
        jolts = (min(cue.speed / FULL_SPEED, 1.0) / (1 + (cue.distance / HALF_DISTANCE) ** 2) for cue in cues)
        strength = max([self.strength * math.exp(-seconds / FADE_SECONDS), *jolts])
        self.strength = strength if strength > FAINTEST else 0.0
