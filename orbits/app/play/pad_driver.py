"""Works the app from a gamepad."""

import math
from typing import Protocol

from orbits.app.play import controls
from orbits.app.play.controls import CONTROLS
from orbits.app.play.gamepad.buttons import ARROWS, TILTS
from orbits.app.play.gamepad.layout import PadLayout, context_of
from orbits.app.play.gamepad.looking import StickLook
from orbits.app.play.gamepad.prompts import PadPrompts
from orbits.app.play.gamepad.quick_menu import QuickMenu, is_held
from orbits.app.play.gamepad.reading import PadState, Strokes, amounts, ways_of
from orbits.app.play.pacing import LONGEST_FRAME
from orbits.app.play.settings import SettingsFile
from orbits.app.play.steering import LOOKING, axis

POINTER_SPEED = 620.0
"""In the HUD's units a second."""
CLICKS = {"click": "mouse1", "right_click": "mouse3"}
REPEATING = ("more", "less")
THRUSTING = ("forward", "back", "left", "right", "jump", "sink")
MENU_KEYS = {
    **{name: way for way in ARROWS for name in (way, f"ls_{way}", f"rs_{way}")},
    "a": "enter",
    "x": "delete",
    "b": "escape",
    "start": "escape",
    "back": "escape",
}
"""These and the quick menu's buttons are fixed, so that no binding can lock a user out."""
SCROLL = {"up": -1, "rs_up": -1, "down": 1, "rs_down": 1}
TURN = {"left": -1, "lb": -1, "right": 1, "rb": 1}


class PadHost(controls.Host, Protocol):
    """The app, as a gamepad sees it."""

    file: SettingsFile

    @property
    def covered(self) -> bool: ...

    def work_key(self, key: str, is_down: bool) -> None: ...

    def push_pointer(self, right: float, down: float) -> None: ...

    def interrupt(self) -> None: ...


class PadDriver:
    def __init__(self, app: PadHost) -> None:
        self._app = app
        self.state: PadState | None = None
        self.in_use = False
        """Whether it was touched after the keyboard and the mouse."""
        self.quick_menu: QuickMenu | None = None
        self._kept_menu, self._strokes, self._look = QuickMenu(), Strokes(), StickLook()
        self._worked: dict[str, float] = {}
        self._begun: dict[str, str] = {}
        """The command that each input that is down began."""
        self._stale: set[str] = set()
        """Inputs that have been held since they meant something else, and do nothing until they rest."""
        self._scene: object = None
        self._running = self._lit = False

    @property
    def layout(self) -> PadLayout:
        return self._app.file.layouts[context_of(self._app.files.session)]

    @property
    def prompts(self) -> PadPrompts | None:
        if not (self.state and self.in_use):
            return None
        labels = self._app.file.settings.button_labels
        return PadPrompts(self.layout, self.state.make if labels == "auto" else labels)

    def follow(self, state: PadState | None, seconds: float) -> bool:
        """Take a frame's state, None without a pad. Returns whether a button did anything."""
        if bool(state) != bool(self.state):
            self._plug(state)
        self.state, settings, seconds = state, self._app.file.settings, min(seconds, LONGEST_FRAME)
        if not state:
            return False
        self._notice_scene()
        self._worked = amounts(state, settings.stick_dead_zone, settings.stick_curve)
        self._stale = {name for name in self._stale if any(way in self._worked for way in ways_of(name))}
        self._strokes.follow(self._worked, seconds)
        self.in_use |= bool(self._strokes.struck)
        ended = [name for name in self._begun if name not in self._strokes]
        for name in ended:
            self._work(self._begun.pop(name), False)
        for name in self._strokes.struck + self._strokes.repeated:
            if name not in self._stale:
                self._strike(name, again=name in self._strokes.repeated)
                self._notice_scene()
        if self.quick_menu:
            self._point(self.quick_menu)
        elif not self._app.covered:
            self._hold(seconds)
        return bool(ended or self._strokes.struck or self._strokes.repeated)

    def let_go(self) -> None:
        """Forget what is down, without firing."""
        self._begun, self._running, self.quick_menu = {}, False, None
        self._wait_for_rest()

    def set_aside(self) -> None:
        """For the keyboard or the mouse."""
        self.in_use, self.quick_menu = False, None

    def _wait_for_rest(self) -> None:
        self._stale = {way for name in self._worked for way in ways_of(name)}

    def _plug(self, state: PadState | None) -> None:
        say = self._app.files.session.messages.say
        if state:
            say(f"Gamepad connected: {state.name}", "good", "gamepad")
            return
        say("Gamepad disconnected", "bad" if self.in_use else "plain", "gamepad")
        if self.in_use or self._worked:
            self._app.interrupt()
        self.in_use, self._worked, self._strokes = False, {}, Strokes()

    def _notice_scene(self) -> None:
        """The stick that walked to the seat, or pointed at the map, must not then fire the engines."""
        scene = self.layout.context, self._app.covered, bool(self.quick_menu)
        if scene != self._scene:
            self._wait_for_rest()
        self._scene = scene

    def _strike(self, name: str, again: bool) -> None:
        if self.quick_menu:
            self._choose(self.quick_menu, name, again)
        elif self._app.covered:
            if (key := MENU_KEYS.get(name)) and (key in ARROWS or not again):
                self._app.work_key(key, True)
                self._app.work_key(key, False)
        elif again:
            if (action := self._begun.get(name)) in REPEATING:
                self._work(action, True)
        elif (action := self.layout.action(name, self._shifted)) and not _is_steady(action):
            self._begun[name] = action
            self._work(action, True)

    def _work(self, action: str, is_down: bool) -> None:
        if action in CLICKS:
            self._app.work_key(CLICKS[action], is_down)
        elif action == "quick_menu":
            if is_down:
                self._open_quick_menu()
        elif is_down:
            controls.press(self._app, action)
        else:
            controls.release(self._app, action)

    @property
    def _shifted(self) -> bool:
        return any(name in self._strokes for name in self.layout.inputs("shift"))

    def _hold(self, seconds: float) -> None:
        session, settings, held = self._app.files.session, self._app.file.settings, self._held()
        if self._runs(held, session.steering.lit):
            held["run"] = 1.0
        if session.map_open:
            step = POINTER_SPEED * seconds
            self._app.push_pointer(
                step * axis(held, "point_right", "point_left"), step * axis(held, "point_down", "point_up")
            )
        elif settings.invert_stick:
            held["look_up"], held["look_down"] = held.get("look_down", 0.0), held.get("look_up", 0.0)
        by_camera = () if session.map_open or session.turns_ship else LOOKING
        session.steering.tilt({a: far for a, far in held.items() if a in CONTROLS and a not in by_camera})
        if by_camera:
            self._look.turn(session, held, seconds, settings.stick_speed)

    def _runs(self, held: dict[str, float], lit: bool) -> bool:
        """A thumb cannot keep a stick pressed in while it steers, so running lasts until the player stops.

        It also ends as the jetpack lights, which at full power would fling a runner off the planet.
        """
        lasts = any(action in held for action in THRUSTING) and (self._lit or not lit)
        self._running, self._lit = "run" in held or (self._running and lasts), lit
        return self._running

    def _held(self) -> dict[str, float]:
        """A stick that drifts does not move someone who is using the keyboard."""
        held: dict[str, float] = {}
        layout, shifted = self.layout, self._shifted
        for name, amount in self._worked.items():
            if name in self._stale or name in self._begun or not (self.in_use or name in self._strokes):
                continue
            for action in (layout.action(name, shifted), layout.action(name)):
                if action and _is_steady(action):
                    held[action] = max(held.get(action, 0.0), amount)
                    break
        return held

    def _open_quick_menu(self) -> None:
        session = self._app.files.session
        session.steering.tilt({})
        if "fire" in self._begun.values():
            session.weapons.put_away()
        self._kept_menu.fill(self.layout, bool(session.replay))
        self.quick_menu = self._kept_menu

    def _point(self, menu: QuickMenu) -> None:
        right, up = axis(self._worked, "ls_right", "ls_left"), axis(self._worked, "ls_up", "ls_down")
        if "ls_up" not in self._stale and math.hypot(right, up) > 0.5:
            menu.point(right, up)

    def _choose(self, menu: QuickMenu, name: str, again: bool) -> None:
        if name in SCROLL:
            menu.scroll(SCROLL[name])
        elif name in TURN:
            menu.turn(TURN[name])
        elif again or name in TILTS:
            return
        elif name == "a":
            self.quick_menu = None
            self._perform(menu.choice)
        elif MENU_KEYS.get(name) == "escape" or self.layout.action(name) == "quick_menu":
            self.quick_menu = None

    def _perform(self, action: str) -> None:
        session = self._app.files.session
        if not (is_held(action) and action in session.steering.held):
            controls.press(self._app, action)
            if is_held(action):
                text = f"Holding: {CONTROLS[action].meaning}. Choose it again to let go"
                session.messages.say(text, topic="gamepad")
                return
        controls.release(self._app, action)


def _is_steady(action: str) -> bool:
    """Whether it is only held, and by degrees, rather than being a command."""
    return not CONTROLS[action].press if action in CONTROLS else action.startswith(("shift", "point_"))
