"""Everything that a key can do, and which keys do it."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from orbits.errors import InputError, plain, suggest

Screen = Literal["world", "map"]
EVERYWHERE: tuple[Screen, ...] = ("world", "map")


@dataclass(frozen=True)
class Action:
    keys: tuple[str, ...]
    meaning: str
    topic: str
    screens: tuple[Screen, ...]


def _topic(topic: str, screens: tuple[Screen, ...], **rows: tuple[str, str]) -> dict[str, Action]:
    return {name: Action(tuple(keys.split()), text, topic, screens) for name, (keys, text) in rows.items()}


ACTIONS = {
    **_topic(
        "Moving",
        ("world",),
        forward=("w", "forward"),
        back=("s", "back"),
        left=("a", "left"),
        right=("d", "right"),
        jump=("space", "jump; hold to jet up"),
        sink=("c lcontrol", "jet down"),
        run=("lshift rshift", "run; full thrust"),
        roll_left=("q", "roll left"),
        roll_right=("e", "roll right"),
        match=("x", "hold to match velocity"),
    ),
    **_topic(
        "Looking",
        EVERYWHERE,
        look_up=("up", "look up"),
        look_down=("down", "look down"),
        look_left=("left", "look left"),
        look_right=("right", "look right"),
    ),
    **_topic(
        "Looking",
        ("world",),
        camera=("v", "change camera"),
        glance=("mouse3", "hold to look round"),
        ride=("r", "ride the last shot"),
        torch=("l", "torch"),
    ),
    **_topic("Ship", ("world",), use=("f", "sit down, stand up"), lock=("t mouse2", "lock on")),
    **_topic("Ship", EVERYWHERE, autopilot=("g", "autopilot to the lock")),
    **_topic(
        "Ship",
        ("world",),
        damping=("z", "rotation damping"),
        cabin_gravity=("j", "cabin gravity"),
        reaction=("k", "its reaction on the ship"),
        add_crew=("i", "add crew"),
        switch_crew=("o", "switch crew"),
    ),
    **_topic(
        "Throwing",
        ("world",),
        fire=("mouse1 enter", "hold to aim, let go to fire"),
        bow=("1", "bow"),
        volley=("2", "volley"),
        ball=("3", "ball"),
        launcher=("4", "launcher"),
        toss=("b", "toss a ball now"),
        assist=("tab", "aim assist mode"),
    ),
    **_topic(
        "Throwing", EVERYWHERE, more=("wheel_up =", "more; zoom in"), less=("wheel_down -", "less; zoom out")
    ),
    **_topic(
        "Time",
        EVERYWHERE,
        pause=("p", "pause"),
        step=("n", "single step"),
        faster=(".", "faster"),
        slower=(",", "slower"),
        normal_speed=("/", "real time"),
        release=("y", "release the rails"),
    ),
    **_topic("Map", EVERYWHERE, map=("m", "open or close the map")),
    **_topic(
        "Map",
        ("map",),
        focus=("tab", "focus on the next body"),
        whole_system=("0", "the whole system"),
        field=("1", "gravity field"),
        dominance=("2", "who is down where"),
        fate=("3", "paths if released"),
    ),
    **_topic(
        "Game",
        EVERYWHERE,
        menu=("escape", "menu"),
        help=("h f1", "this help"),
        home=("backspace", "return to the start"),
        guide=("f2", "things to try"),
        hud=("f3", "hide the HUD"),
        save=("f5", "quick save"),
        load=("f9", "quick load"),
    ),
}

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
    """The usual keys, but for the actions in `changes`."""

    def __init__(
        self, changes: Mapping[str, Sequence[str]] | None = None, printed: dict[str, str] | None = None
    ) -> None:
        self.keys = {name: action.keys for name, action in ACTIONS.items()}
        self.printed = printed or {}
        """What the keyboard in use prints on a key, where that differs from its name."""
        for name, keys in (changes or {}).items():
            if name not in ACTIONS:
                raise InputError(f'there is no action called "{plain(name)}"; {suggest(name, ACTIONS)}')
            self.keys[name] = tuple(dict.fromkeys(map(key_named, keys)))
        self._actions: dict[tuple[Screen, str], str] = {}
        for name, keys in self.keys.items():
            for place in ((screen, key) for screen in ACTIONS[name].screens for key in keys):
                if (other := self._actions.setdefault(place, name)) != name:
                    raise InputError(
                        f'"{place[1]}" is the key of both {other} and {name}; change one of them'
                    )

    def action(self, key: str, screen: Screen) -> str | None:
        return self._actions.get((screen, key))

    def caps(self, action: str) -> list[str]:
        """What is printed on each of an action's keys."""
        return [self.printed.get(key, _CAPS[key]) for key in self.keys[action]] or ["no key"]

    def cap(self, action: str) -> str:
        return self.caps(action)[0]
