"""The one table of what keys can do. The help, the settings file, the HUD and the keyboard all read it."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, Protocol

from orbits.app.play import commands, exploring_commands, flight_commands
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.game import actions
from orbits.game.weapons import OWN_KEY, WEAPONS
from orbits.sim.entities.autopilot import Heading

Screen = Literal["world", "map"]
WORLD: tuple[Screen, ...] = ("world",)
MAP: tuple[Screen, ...] = ("map",)
EVERYWHERE = WORLD + MAP
STILL_COMPILING = "That needs a kernel which is still being compiled; try again in a few seconds"


class Host(Protocol):
    """The app, as controls see it."""

    files: SessionFiles
    hud_shown: bool

    def toggle_menu(self) -> None: ...

    def open_help(self) -> None: ...


class Control(NamedTuple):
    """One with no `press` is only held, which `Steering` sees."""

    keys: str
    meaning: str
    press: Callable[[Host], None] | None = None
    release: Callable[[Host], None] | None = None
    screens: tuple[Screen, ...] = WORLD
    in_replay: bool = True
    late_kernels: bool = False
    """It needs kernels that a first launch is still compiling."""


def _watch(
    keys: str,
    meaning: str,
    command: Callable[[Session], None],
    screens: tuple[Screen, ...] = WORLD,
    late_kernels: bool = False,
) -> Control:
    """It leaves the game as it is."""
    return Control(keys, meaning, lambda app: command(app.files.session), None, screens, True, late_kernels)


def _play(
    keys: str,
    meaning: str,
    command: Callable[[Session], None],
    screens: tuple[Screen, ...] = WORLD,
    late_kernels: bool = False,
) -> Control:
    return _watch(keys, meaning, command, screens, late_kernels)._replace(in_replay=False)


def _toggle_hud(app: Host) -> None:
    app.hud_shown = not app.hud_shown


_DAMPING = partial(
    commands.switch, "Rotation damping", lambda ship: ship.controls.damping, actions.SetDamping
)
_GRAVITY = partial(
    commands.switch, "Cabin gravity", lambda ship: ship.cabin_gravity > 0, actions.SetCabinGravity
)
_REACTION = partial(commands.switch, "Reaction on the ship", lambda ship: ship.reaction, actions.SetReaction)
_HEADINGS: dict[str, Heading] = {"7": "prograde", "8": "retrograde", "9": "level"}

TOPICS = {
    "Moving": {
        "forward": Control("w", "forward", screens=EVERYWHERE),
        "back": Control("s", "back", screens=EVERYWHERE),
        "left": Control("a", "left", screens=EVERYWHERE),
        "right": Control("d", "right", screens=EVERYWHERE),
        "jump": Control("space", "jump; hold to jet up", screens=EVERYWHERE),
        "sink": Control("c lcontrol", "jet down", screens=EVERYWHERE),
        "run": Control("lshift rshift", "run; full thrust", screens=EVERYWHERE),
        "roll_left": Control("q", "roll left", screens=EVERYWHERE),
        "roll_right": Control("e", "roll right", screens=EVERYWHERE),
        "match": Control("x", "hold to match velocity", screens=EVERYWHERE),
    },
    "Looking": {
        **{
            f"look_{way}": Control(way, f"look {way}", screens=EVERYWHERE)
            for way in ("up", "down", "left", "right")
        },
        "camera": _watch("v", "change camera", lambda s: s.rig.switch(s.game), late_kernels=True),
        "glance": Control("mouse3", "hold to look round"),
        "ride": _watch("r", "ride the last shot", commands.ride, late_kernels=True),
        "torch": _watch("l", "torch", commands.torch),
        "zones": _watch("u", "show zones and gravity", commands.toggle_zones, EVERYWHERE),
    },
    "Ship": {
        "use": _play("f", "sit, stand, open the hatch", commands.use),
        "lock": _play("t mouse2", "lock on", commands.lock),
        "autopilot": _play("g", "autopilot to the lock", commands.travel, EVERYWHERE, late_kernels=True),
        "damping": _play("z", "rotation damping", _DAMPING),
        "cabin_gravity": _play("j", "cabin gravity", _GRAVITY),
        "reaction": _play("k", "its reaction on the ship", _REACTION),
        "add_crew": _play("i", "add crew", commands.add_crew),
        "switch_crew": _play("o", "switch crew", commands.switch_crew),
    },
    "Orbits": {
        **{
            f"hold_{heading}": _play(
                key, f"hold {heading}", partial(flight_commands.hold, heading), EVERYWHERE
            )
            for key, heading in _HEADINGS.items()
        },
        "place_burn": _play("b", "place a burn, on the map", flight_commands.place_burn, MAP),
        "next_handle": _play("'", "next part of the burn", flight_commands.next_handle, EVERYWHERE),
        "burn_less": _play("[", "burn less, or earlier", partial(flight_commands.nudge_burn, -1), EVERYWHERE),
        "burn_more": _play("]", "burn more, or later", partial(flight_commands.nudge_burn, 1), EVERYWHERE),
        "fly_burn": _play(";", "have the ship fly the burn", flight_commands.fly_burn, EVERYWHERE),
        "remove_burn": _play(
            "delete", "remove the burn", lambda s: flight_commands.change_burn(s, None), MAP
        ),
    },
    "Throwing": {
        "fire": _play("mouse1 enter", "hold to aim, let go to fire", commands.draw_weapon)._replace(
            release=lambda app: commands.loose(app.files.session)
        ),
        **{each.name: _play(each.key, each.name, partial(commands.take, each.name)) for each in WEAPONS},
        "own_weapon": _play(OWN_KEY, "the world's own projectiles", commands.take_own),
        "ghosts": _play("6", "ghost arcs of naive aiming", commands.toggle_ghosts),
        "toss": _play("b", "toss a ball now", commands.toss),
        "assist": _play("tab", "aim assist mode", lambda s: s.weapons.next_mode(s.game), late_kernels=True),
        "more": _watch("wheel_up =", "more; zoom in", partial(commands.adjust, 1), EVERYWHERE),
        "less": _watch("wheel_down -", "less; zoom out", partial(commands.adjust, -1), EVERYWHERE),
    },
    "Exploring": {
        "finder": _watch("`", "signal finder", exploring_commands.toggle_finder),
        "telescope": _watch("\\", "telescope", exploring_commands.toggle_telescope),
        "pin": _watch("f6", "put in or take out a pin", exploring_commands.toggle_pin, EVERYWHERE),
        "log": _watch("f4", "log of finds and records", exploring_commands.open_log, EVERYWHERE),
    },
    "Time": {
        "pause": _watch("p", "pause", commands.pause, EVERYWHERE),
        "step": _watch("n", "single step", commands.step, EVERYWHERE),
        "faster": _watch(".", "faster", lambda s: s.pacer.shift(1), EVERYWHERE, late_kernels=True),
        "slower": _watch(",", "slower", lambda s: s.pacer.shift(-1), EVERYWHERE),
        "normal_speed": _watch("/", "real time", commands.real_time, EVERYWHERE),
        "release": _play("y", "release the rails", commands.release_rails, EVERYWHERE, late_kernels=True),
        "rewind": Control(
            "f8", "rewind a collision", lambda app: app.files.rewind(), screens=EVERYWHERE, in_replay=False
        ),
    },
    "Map": {
        "map": _watch("m", "open or close the map", commands.toggle_map, EVERYWHERE, late_kernels=True),
        "focus": _watch("tab", "focus on the next body", lambda s: s.map_view.focus_on_next(s.game), MAP),
        "whole_system": _watch("0", "the whole system", lambda s: s.map_view.show_all(s.game), MAP),
        "field": _watch("1", "gravity field", partial(commands.toggle_overlay, "field"), MAP),
        "dominance": _watch("2", "who is down where", partial(commands.toggle_overlay, "dominance"), MAP),
        "fate": _watch("3", "paths if released", partial(commands.toggle_overlay, "fate"), MAP),
        "turning": _watch("4", "turn with the focus", partial(commands.toggle_overlay, "turning"), MAP),
        "lagrange": _watch("5", "Lagrange points", partial(commands.toggle_overlay, "lagrange"), MAP),
        "verdict": _watch("6", "will this world last?", partial(commands.toggle_overlay, "verdict"), MAP),
        "lock_focus": _play("t", "lock on to the focus", flight_commands.lock_focus, MAP),
    },
    "Game": {
        "menu": Control("escape", "menu", lambda app: app.toggle_menu(), screens=EVERYWHERE),
        "help": Control("h f1", "this help", lambda app: app.open_help(), screens=EVERYWHERE),
        "home": _play("backspace", "return to the start", commands.go_home, EVERYWHERE),
        "guide": _watch("f2", "things to try", lambda s: s.checklist.cycle(), EVERYWHERE),
        "hud": Control("f3", "hide the HUD", _toggle_hud, screens=EVERYWHERE),
        "save": Control("f5", "quick save", lambda app: app.files.save(), screens=EVERYWHERE),
        "load": Control("f9", "quick load", lambda app: app.files.load(), screens=EVERYWHERE),
    },
}
CONTROLS = {name: control for topic in TOPICS.values() for name, control in topic.items()}
"""Their names are keys in the settings file."""


def press(app: Host, name: str) -> None:
    control, session = CONTROLS[name], app.files.session
    session.steering.press(name)
    if not control.press or (session.replay and not control.in_replay):
        return
    if control.late_kernels and not session.kernels_ready:
        session.messages.say(STILL_COMPILING)
    else:
        control.press(app)


def release(app: Host, name: str) -> None:
    app.files.session.steering.release(name)
    if command := CONTROLS[name].release:
        command(app)
