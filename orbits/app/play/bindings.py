"""The keys, and which control each one works."""

import string
from collections.abc import Container, Mapping, Sequence

from orbits.app.play.controls import CONTROLS, Screen
from orbits.app.play.gamepad.buttons import merged
from orbits.app.play.gamepad.prompts import PadPrompts
from orbits.errors import InputError, plain, suggest

_CAPS = {
    **{key: key.upper() for key in string.ascii_lowercase + string.digits + "`-=[]\\;',./"},
    **{f"f{number}": f"F{number}" for number in range(1, 13)},
    **{key: key.title() for key in ("space", "tab", "enter", "backspace", "insert", "delete", "home", "end")},
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "page_up": "PgUp",
    "page_down": "PgDn",
    "escape": "Esc",
    "lshift": "Shift",
    "lcontrol": "Ctrl",
    "lalt": "Alt",
    "rshift": "R Shift",
    "rcontrol": "R Ctrl",
    "ralt": "R Alt",
    "caps_lock": "Caps",
    "mouse1": "LMB",
    "mouse2": "MMB",
    "mouse3": "RMB",
    "mouse4": "Mouse 4",
    "mouse5": "Mouse 5",
    "wheel_up": "Wheel ↑",
    "wheel_down": "Wheel ↓",
}
KEYS = tuple(_CAPS)
"""Keys are named for their place on a US keyboard, whatever the layout in use."""
_ALIASES = {"shift": "lshift", "ctrl": "lcontrol", "control": "lcontrol", "alt": "lalt", "esc": "escape"}


def key_named(text: str) -> str:
    name = "_".join(text.casefold().split())
    if (key := _ALIASES.get(name, name)) not in KEYS:
        raise InputError(f'there is no key called "{plain(text)}"; {suggest(text, KEYS)}')
    return key


class Bindings:
    """The usual keys, but for the actions in `changes`, to which a usual key gives way."""

    def __init__(
        self, changes: Mapping[str, Sequence[str]] | None = None, printed: dict[str, str] | None = None
    ) -> None:
        changes = changes or {}
        self.keys = {name: tuple(control.keys.split()) for name, control in CONTROLS.items()}
        self.printed = printed or {}
        """What the keyboard in use prints on a key, where that differs from its name."""
        self.pad: PadPrompts | None = None
        """While a gamepad is in use, its prompts are given in place of the keys."""
        for name, keys in changes.items():
            if name not in CONTROLS:
                raise InputError(f'there is no action called "{plain(name)}"; {suggest(name, CONTROLS)}')
            self.keys[name] = tuple(dict.fromkeys(map(key_named, keys)))
        self._actions: dict[tuple[Screen, str], str] = {}
        for name in sorted(CONTROLS, key=lambda name: name not in changes):
            for place in ((screen, key) for screen in CONTROLS[name].screens for key in self.keys[name]):
                self._bind(place, name, changes)
        self.keys = {
            name: tuple(key for key in keys if self._actions[CONTROLS[name].screens[0], key] == name)
            for name, keys in self.keys.items()
        }

    def action(self, key: str, screen: Screen) -> str | None:
        return self._actions.get((screen, key))

    def caps(self, action: str) -> list[str]:
        """What is printed on each of an action's keys."""
        if self.pad:
            return self.pad.caps(action)
        caps = (self.printed.get(key, _CAPS[key]) for key in self.keys[action])
        return ["` ~" if cap == "`" else cap for cap in caps] or ["no key"]  # alone, it is a speck

    def cap(self, action: str) -> str:
        return self.caps(action)[0]

    def prompt(self, words: str) -> list[str]:
        """For actions with spaces between. A word in capitals is a gesture of the mouse, such as DRAG."""
        caps = []
        for word in words.split():
            if not word.isupper():
                caps.append(self.cap(word))
            else:
                caps += self.pad.gesture(word) if self.pad else [word.capitalize()]
        return merged(caps)

    def _bind(self, place: tuple[Screen, str], name: str, changes: Container[str]) -> None:
        """The user's own choices come first."""
        other = self._actions.setdefault(place, name)
        if other == name or (other in changes and name not in changes):
            return
        steers = [each for each in (name, other) if not CONTROLS[each].press]
        if place[0] != "map" or len(steers) != 1:
            raise InputError(f'"{place[1]}" is the key of both {other} and {name}; change one of them')
        # One key may steer in the world and do something else on the map.
        self._actions[place] = other if name in steers else name
