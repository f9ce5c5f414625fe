"""From where a gamepad's sticks and buttons are, to how far each input is worked and when it is struck."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from orbits.app.play.gamepad.buttons import ARROWS, STICKS, TILTS, Make

FULL_TILT = 0.95
"""A worn stick does not reach its rim."""
STRAIGHT = math.radians(7)
"""A stick within this angle of an axis is on it, so that forward has no sideways in it."""
TRIGGER_SLACK = 0.12
"""XInput's own threshold is 30 in 255."""
STRUCK, LET_GO = 0.4, 0.2
"""As a button, a stick or trigger goes down at the first and comes up at the second."""
REPEAT_AFTER, REPEAT_EVERY = 0.35, 0.12


class PadState(NamedTuple):
    name: str
    make: Make
    buttons: frozenset[str] = frozenset()
    """Those that are down, or have been since the last state."""
    axes: Mapping[str, float] = {}
    """`ls_x`, `ls_y`, `rs_x` and `rs_y` from −1 to 1, right and up; `lt` and `rt` from 0 to 1."""


def shaped(x: float, y: float, dead_zone: float, curve: float) -> tuple[float, float]:
    """A stick's tilt, rising without a jump from the edge of a round dead zone to 1 at the rim."""
    reach = _between(math.hypot(x, y), dead_zone, FULL_TILT) ** curve
    turn = _between(math.atan2(abs(y), abs(x)), STRAIGHT, math.pi / 2 - STRAIGHT)
    across, up = (reach * math.sin(share * math.pi / 2) for share in (1 - turn, turn))
    return math.copysign(across, x), math.copysign(up, y)


def amounts(state: PadState, dead_zone: float, curve: float) -> dict[str, float]:
    """How far each input is worked, up to 1. Those at rest are left out."""
    worked = dict.fromkeys(sorted(state.buttons), 1.0)
    for trigger in ("lt", "rt"):
        if trigger in state.axes:
            worked[trigger] = _between(state.axes[trigger], TRIGGER_SLACK, FULL_TILT)
    for stick in STICKS:
        x, y = shaped(state.axes.get(f"{stick}_x", 0.0), state.axes.get(f"{stick}_y", 0.0), dead_zone, curve)
        worked |= {f"{stick}_up": y, f"{stick}_down": -y, f"{stick}_left": -x, f"{stick}_right": x}
    return {name: amount for name, amount in worked.items() if amount > 0}


class Strokes:
    """Every input as a key that goes down, repeats and comes up."""

    def __init__(self) -> None:
        self.struck: list[str] = []
        self.repeated: list[str] = []
        self._until_repeat: dict[str, float] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._until_repeat

    def follow(self, worked: Mapping[str, float], seconds: float) -> None:
        before = self._until_repeat
        self._until_repeat = {n: left - seconds for n, left in before.items() if worked.get(n, 0) > LET_GO}
        self.repeated = [name for name, left in self._until_repeat.items() if left <= 0]
        for name in self.repeated:
            self._until_repeat[name] %= REPEAT_EVERY
        self.struck = []
        for name in sorted(worked, key=worked.__getitem__, reverse=True):
            if worked[name] >= STRUCK and not any(each in self for each in ways_of(name)):
                self.struck.append(name)
                self._until_repeat[name] = REPEAT_AFTER


def ways_of(name: str) -> list[str]:
    """All four ways of a stick, which is struck only one way at a time; any other input alone."""
    return [f"{name[:2]}_{way}" for way in ARROWS] if name in TILTS else [name]


def _between(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
