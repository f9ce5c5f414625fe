"""What each of a gamepad's inputs does on foot, in the seat and on the map."""

from collections.abc import Mapping, Sequence
from typing import Literal

from orbits.app.play.controls import CONTROLS, Screen
from orbits.app.play.gamepad.buttons import ARROWS, INPUTS, TILTS
from orbits.app.play.session import Session
from orbits.errors import InputError, plain, suggest

Context = Literal["on_foot", "in_the_seat", "on_the_map"]
SHIFT = "shift+"

_MOVE = {"forward": "ls_up", "back": "ls_down", "left": "ls_left", "right": "ls_right"}
_LOOK = {f"look_{way}": f"rs_{way}" for way in ARROWS}
_ROLL = {"roll_left": "shift+rs_left", "roll_right": "shift+rs_right"}
_WARP = {"slower": "left", "faster": "right"}
_ALWAYS = {
    "shift": "lb",
    "quick_menu": "y",
    "menu": "start",
    "help": "shift+start",
    "pin": "shift+rs",
    "log": "shift+back",
}
_SEEKING = {
    "telescope": "shift+rb",
    "finder": "shift+x",
    "more": "shift+up",
    "less": "shift+down",
    "camera": "shift+y",
}

USUAL: dict[Context, dict[str, str]] = {
    "on_foot": {
        **_MOVE,
        **_LOOK,
        **_ROLL,
        "jump": "a",
        "sink": "lt",
        "run": "ls",
        "match": "b",
        "use": "x",
        "lock": "rs",
        "fire": "rt",
        "assist": "rb",
        "bow": "left",
        "volley": "up",
        "ball": "right",
        "launcher": "down",
        **_SEEKING,
        "slower": "shift+left",
        "faster": "shift+right",
        "ride": "shift+rt",
        "torch": "shift+b",
        "map": "back",
        **_ALWAYS,
    },
    "in_the_seat": {
        **_MOVE,
        **_LOOK,
        **_ROLL,
        "jump": "rt",
        "sink": "lt",
        "run": "ls",
        "match": "b",
        "use": "x",
        "lock": "rs",
        "autopilot": "a",
        "glance": "rb",
        "damping": "down",
        **_WARP,
        "hold_level": "up",
        "hold_retrograde": "shift+left",
        "hold_prograde": "shift+right",
        "fly_burn": "shift+a",
        **_SEEKING,
        "map": "back",
        **_ALWAYS,
    },
    "on_the_map": {
        **{f"point_{way}": f"ls_{way}" for way in ARROWS},
        **_LOOK,
        "click": "a",
        "right_click": "x",
        "more": "rt",
        "less": "lt",
        "autopilot": "rb",
        "focus": "up",
        "whole_system": "down",
        "lock_focus": "rs",
        **_WARP,
        "place_burn": "shift+x",
        "remove_burn": "shift+y",
        "next_handle": "shift+up",
        "burn_less": "shift+left",
        "burn_more": "shift+right",
        "fly_burn": "shift+a",
        "hold_level": "shift+down",
        **{action: SHIFT + name for action, name in _MOVE.items()},
        **_ROLL,
        "jump": "shift+rt",
        "sink": "shift+lt",
        "run": "ls",
        "match": "shift+b",
        "map": "b back",
        **_ALWAYS,
    },
}
"""The quick menu has the rest. A `shift+` input is worked with the button of `shift` held."""

_PAD_ONLY = {"shift": "hold for a second use", "quick_menu": "all other controls"}
_POINTER = {
    **{f"point_{way}": f"pointer {way}" for way in ARROWS},
    "click": "click; hold to drag",
    "right_click": "right click",
}


def context_of(session: Session) -> Context:
    return "on_the_map" if session.map_open else "in_the_seat" if session.player.seated else "on_foot"


def screen_of(context: Context) -> Screen:
    return "map" if context == "on_the_map" else "world"


def meanings(context: Context) -> dict[str, str]:
    """Of every action that can be given a button there."""
    screen = screen_of(context)
    shared = {name: control.meaning for name, control in CONTROLS.items() if screen in control.screens}
    return shared | _PAD_ONLY | (_POINTER if screen == "map" else {})


class PadLayout:
    """The usual inputs of one context, but for the actions in `changes`, to which a usual one gives way."""

    def __init__(
        self, context: Context, changes: Mapping[str, Sequence[str]] | None = None, swap_sticks: bool = False
    ) -> None:
        self.context, self.meanings = context, meanings(context)
        self._actions: dict[str, str] = {}
        changes = changes or {}
        for action, names in changes.items():
            if action not in self.meanings:
                where = context.replace("_", " ")
                raise InputError(
                    f'there is no action called "{plain(action)}" {where}; {suggest(action, self.meanings)}'
                )
            for name in map(_input_named, names):
                if (other := self._actions.setdefault(name, action)) != action:
                    raise InputError(f'"{name}" is the button of both {other} and {action}; change one')
        for action, usual in USUAL[context].items():
            for name in usual.split() if action not in changes else ():
                self._actions.setdefault(_swapped(name) if swap_sticks else name, action)
        if any(name.startswith(SHIFT) for name in self.inputs("shift")):
            raise InputError("shift needs a button that works without shift")
        if not self.inputs("shift"):
            self._actions = {name: a for name, a in self._actions.items() if not name.startswith(SHIFT)}
        if not self.inputs("quick_menu"):
            raise InputError("quick_menu is left with no button, and most controls are in it; give it one")

    @property
    def bound(self) -> list[str]:
        """The actions that have an input."""
        return list(dict.fromkeys(self._actions.values()))

    def inputs(self, action: str) -> list[str]:
        return [name for name, its in self._actions.items() if its == action]

    def action(self, name: str, shifted: bool = False) -> str | None:
        """An input with no second use keeps its first."""
        return (self._actions.get(SHIFT + name) if shifted else None) or self._actions.get(name)


def _input_named(text: str) -> str:
    name = "+".join("_".join(part.split()) for part in text.casefold().split("+"))
    if name.removeprefix(SHIFT) not in INPUTS:
        known = [*INPUTS, *(SHIFT + each for each in INPUTS if "+" in name)]
        raise InputError(f'there is no button called "{plain(text)}"; {suggest(text, known)}')
    return name


def _swapped(name: str) -> str:
    if name.removeprefix(SHIFT) not in TILTS:
        return name
    return name.replace("ls_", "rs_") if "ls_" in name else name.replace("rs_", "ls_")
