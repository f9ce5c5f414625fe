"""A gamepad's inputs, named for their place on an Xbox pad, and what each make prints on them."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

Make = Literal["xbox", "playstation", "nintendo"]

ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
BUTTONS = ("a", "b", "x", "y", "lb", "rb", "lt", "rt", "ls", "rs", "back", "start")
STICKS = ("ls", "rs")
"""As buttons, they are pressed in."""
TILTS = tuple(f"{stick}_{way}" for stick in STICKS for way in ARROWS)
INPUTS = (*BUTTONS, *ARROWS, *TILTS)
"""A bare direction is on the D-pad."""

_PRINTED: dict[Make, dict[str, str]] = {
    "xbox": dict(zip(BUTTONS, ("A", "B", "X", "Y", "LB", "RB", "LT", "RT", "L3", "R3", "View", "Menu"))),
    "playstation": dict(zip(BUTTONS, (*"✕○□△", "L1", "R1", "L2", "R2", "L3", "R3", "Share", "Options"))),
    "nintendo": dict(zip(BUTTONS, ("B", "A", "Y", "X", "L", "R", "ZL", "ZR", "L3", "R3", "Minus", "Plus"))),
}
_TINTS: dict[Make, dict[str, str]] = {
    "xbox": {"a": "green", "b": "red", "x": "blue", "y": "yellow"},
    "playstation": {"a": "blue", "b": "red", "x": "pink", "y": "green"},
    "nintendo": {},
}
_D_PAD = dict(zip(ARROWS, "⬆⬇⬅➡"))
_AXES = {frozenset("↑↓←→"): "", frozenset("↑↓"): "↕", frozenset("←→"): "↔"}


class PadCap(str):
    """A prompt that is drawn round, like a gamepad's button."""

    tint = ""


def label(name: str, make: Make) -> PadCap:
    if name in BUTTONS:
        cap = PadCap(_PRINTED[make][name])
        cap.tint = _TINTS[make].get(name, "")
        return cap
    stick, _, way = name.rpartition("_")
    return PadCap(stick.upper() + ARROWS[way] if stick else _D_PAD[way])


def merged(caps: Iterable[str]) -> list[str]:
    """Opposite ways of one stick, or all four, become one prompt; so do chords on the D-pad, and repeats."""

    def stem(cap: str) -> str | None:
        return cap.rstrip("↑↓←→⬆⬇⬅➡") if isinstance(cap, PadCap) else None

    fewer: list[str] = []
    for start, run in groupby(caps, stem):
        alike = list(run)
        if start is None:
            fewer += alike
        elif (axes := _AXES.get(frozenset(cap.removeprefix(start) for cap in alike))) is not None:
            fewer.append(PadCap(start + axes))
        elif start.endswith("+") and len(alike) > 1:
            fewer.append(PadCap(start + "".join(cap[-1] for cap in alike)))
        else:
            fewer += dict.fromkeys(alike)
    return fewer
