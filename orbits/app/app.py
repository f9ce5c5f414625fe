"""A session on a display, with its HUD, help and menu. Input and frame times come from outside."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from direct.showbase.ShowBase import ShowBase

from orbits.app.hud import log, pad_screens, screens
from orbits.app.hud.help_pages import key_help
from orbits.app.hud.hud import Hud
from orbits.app.hud.sheet import Rect
from orbits.app.painter import Painter
from orbits.app.play import controls
from orbits.app.play.bindings import Bindings
from orbits.app.play.exploring.log_screen import LogScreen
from orbits.app.play.exploring_commands import work_log
from orbits.app.play.file_watcher import FileWatcher
from orbits.app.play.gamepad.reading import PadState
from orbits.app.play.gamepad.rumble import Rumble
from orbits.app.play.map_mouse import MapMouse
from orbits.app.play.menu import Menu
from orbits.app.play.pad_driver import PadDriver
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.app.play.settings import SettingsFile
from orbits.app.scene import Scene, suited_quality
from orbits.app.sound import Sounds
from orbits.errors import InputError

DEGREES_PER_PIXEL = 0.11
MAP_BUTTONS = ("mouse1", "mouse3")
NUDGE = 3
"""A mouse that moves fewer pixels in a frame was only knocked, and does not take over from a gamepad."""
PAGE_KEYS = {"left": -1, "page_up": -1, "wheel_up": -1, "right": 1, "page_down": 1, "wheel_down": 1}


class App:
    def __init__(self, base: ShowBase, hud: Hud, files: SessionFiles, file: SettingsFile) -> None:
        self.files, self.file, self.hud = files, file, hud
        self.bindings = Bindings(file.settings.keys)
        self._settings_watch = FileWatcher(file.path)
        self.menu: Menu | None = None
        self.help_open, self.hud_shown, self.running = False, True, True
        self._help_page, self._help_pages = 0, 1
        self.pad, self.rumble = PadDriver(self), Rumble()
        self._suited_quality = suited_quality(base.win)
        self.painter = Painter(Scene(base.win, self.session.game.world, self._quality))
        self._sounds, self._map_mouse = Sounds(), MapMouse()
        self._holding: dict[str, str] = {}
        """The action that each key that is down began."""
        self._pointer, self._rows = (0.0, 0.0), dict[int, Rect]()
        """The rows are the menu's or the log's, by number."""
        self._redraw = True
        # Full collections would otherwise walk all that the libraries have built, and cost a frame each time.
        gc.freeze()
        if file.fault:
            self.session.messages.say(file.fault, "bad", "file")

    @property
    def session(self) -> Session:
        return self.files.session

    @property
    def covered(self) -> bool:
        """Whether a screen fills the window, and takes the keys."""
        return self.menu is not None or self.help_open or self.session.expedition.log is not None

    @property
    def wants_pointer(self) -> bool:
        """Whether the mouse points at things, and so must not be captured."""
        return (self.covered or self.session.map_open) and not self.pad.in_use

    def key(self, key: str, is_down: bool) -> None:
        if is_down:
            self.pad.set_aside()
        self.work_key(key, is_down)

    def work_key(self, key: str, is_down: bool) -> None:
        """A key of the keyboard or the mouse, or one that a gamepad's button stands for."""
        self._redraw = True
        with self._reporting_faults():
            if is_down:
                self._press(key)
            elif key in MAP_BUTTONS and self._map_mouse.button == key:
                self._map_mouse.release(self.session, *self.hud.surface.to_picture(*self._pointer))
            elif (action := self._holding.pop(key, None)) and action not in self._holding.values():
                controls.release(self, action)

    def mouse(self, pointer: tuple[float, float], movement: tuple[float, float]) -> None:
        """Both are in pixels, with y downward."""
        scale, settings = self.hud.surface.scale, self.file.settings
        if self.pad.in_use:
            if math.hypot(*movement) < NUDGE:
                return
            self.pad.set_aside()
        self._pointer = pointer[0] / scale, pointer[1] / scale
        if movement == (0, 0) or self.help_open:
            return
        if listing := self.menu or self.session.expedition.log:
            self._select_under_pointer(listing)
        elif self.session.map_open:
            self._map_mouse.point_at(*self.hud.surface.to_picture(*self._pointer))
            self._map_mouse.move(self.session, movement[0] / scale, movement[1] / scale)
        else:
            right, down = (pixels * DEGREES_PER_PIXEL * settings.mouse_speed for pixels in movement)
            self.session.look(right, down if settings.invert_mouse else -down)

    def gamepad(self, state: PadState | None, seconds: float) -> None:
        """Before each frame; None while no gamepad is plugged in."""
        pointing = self._pad_points
        with self._reporting_faults():
            self._redraw |= self.pad.follow(state, seconds)
        if self._pad_points and not pointing:
            self._pointer = self.hud.surface.from_picture(0, 0)

    def push_pointer(self, right: float, down: float) -> None:
        """Over the map, in the HUD's units."""
        if right or down:
            (x, y), surface = self._pointer, self.hud.surface
            self._pointer = min(max(x + right, 0), surface.width), min(max(y + down, 0), surface.height)
            self._map_mouse.point_at(*surface.to_picture(*self._pointer))
            self._map_mouse.move(self.session, right, down)

    def frame(self, seconds: float) -> None:
        """Run a frame's ticks, and arrange all that it shows."""
        covered = self.covered or self.pad.quick_menu is not None
        with self._reporting_faults():
            self.files.reload_if_edited(seconds)
            if self._settings_watch.changed(seconds):
                self._reread_settings()
        with self._reporting_faults(pausing=True):
            if not covered:
                self.session.advance(seconds)
        session, settings = self.session, self.file.settings
        session.expedition.pointer = self.hud.surface.to_picture(*self._pointer)
        self._map_mouse.age(seconds)
        session.fov_deg, self.painter.scene.quality = settings.field_of_view, self._quality
        with self._reporting_faults(pausing=True):
            session.compose(seconds)
        self.painter.draw(session)
        self._redraw |= self.bindings.pad != (prompts := self.pad.prompts)
        self.bindings.pad = prompts
        self.hud.draw(
            session, self.bindings, math.inf if self._redraw else seconds, self.hud_shown and not covered
        )
        self._draw_cover()
        for cue in session.messages.cues[:4] if settings.sound else ():
            self._sounds.play(*cue)
        self.rumble.feel(session.messages.cues if settings.rumble and self.pad.in_use else [], seconds)
        session.messages.cues.clear()
        self._redraw = False

    def toggle_menu(self) -> None:
        self._let_go()
        self.menu = (
            None
            if self.menu
            else Menu(
                self.file, self.files.world_file, self._choose, self._visit, self._quit, self.pad.in_use
            )
        )
        self.file.create()

    def open_help(self) -> None:
        self._let_go()
        self.help_open, self._help_page = True, 0

    def lose_focus(self) -> None:
        self._let_go()
        self.pad.set_aside()
        if not self.wants_pointer and not self.session.replay:
            self.interrupt()

    def interrupt(self) -> None:
        """Let go of everything, and stop time behind the menu."""
        self._let_go()
        if not self.covered:
            with self._reporting_faults():
                self.toggle_menu()

    def close(self) -> None:
        gc.unfreeze()
        self._sounds.close()
        self.painter.scene.close()
        self.hud.surface.root.remove_node()

    @property
    def _quality(self) -> str:
        return self._suited_quality if self.file.settings.quality == "auto" else self.file.settings.quality

    @property
    def _pad_points(self) -> bool:
        return self.session.map_open and self.pad.in_use

    def _press(self, key: str) -> None:
        session = self.session
        action = self.bindings.action(key, "map" if session.map_open else "world")
        if self.help_open and key in PAGE_KEYS and self._help_pages > 1:
            self._help_page = (self._help_page + PAGE_KEYS[key]) % self._help_pages
        elif self.help_open:
            self.help_open = False
        elif self.menu and (key == "escape" or action == "menu"):
            self.menu = None
        elif self.menu and key == "mouse1":
            if place := self._select_under_pointer(self.menu):
                self.menu.key(
                    screens.key_clicked(self.menu.rows[self.menu.selected], place, self._pointer[0])
                )
        elif self.menu:
            self.menu.key(key)
        elif session.expedition.log and key == "mouse1":
            if self._select_under_pointer(session.expedition.log):
                work_log(session, "enter", None)
        elif session.expedition.log:
            work_log(session, key, action)
        elif session.map_open and key in MAP_BUTTONS:
            self._map_mouse.point_at(*self.hud.surface.to_picture(*self._pointer))
            self._map_mouse.press(key)
        elif session.map_open and action == "menu":
            controls.press(self, "map")
        elif action:
            self._holding[key] = action
            controls.press(self, action)

    def _reread_settings(self) -> None:
        before = self.file.settings
        self.file.read()
        # The menu's own changes come back this way too.
        if self.file.settings != before:
            old, self.bindings = self.bindings, Bindings(self.file.settings.keys, self.bindings.printed)
            self._let_go()
            lost = [name for name, keys in self.bindings.keys.items() if old.keys[name] and not keys]
            note = f"; left with no key: {', '.join(lost)}" if lost else ""
            self.session.messages.say(f"Settings reloaded{note}", "plain" if lost else "good", "file")

    def _choose(self, control: str) -> None:
        """From the menu, which saving or loading closes."""
        if control in ("save", "load"):
            self.menu = None
        controls.press(self, control)
        controls.release(self, control)

    def _quit(self) -> None:
        self.running = False

    def _visit(self, world_file: Path) -> None:
        self.files.visit(world_file)
        self.menu = None

    def _let_go(self) -> None:
        self._holding.clear()
        self._map_mouse.button = None
        self.pad.let_go()
        self.session.let_go()

    def _select_under_pointer(self, listing: Menu | LogScreen) -> Rect | None:
        for number, row in self._rows.items():
            if row.holds(*self._pointer) and number < len(listing.rows):
                listing.selected = number
                return row
        return None

    def _draw_cover(self) -> None:
        with self.hud.cover as sheet:
            if self.help_open:
                self._help_pages = key_help(sheet, self.bindings, self._help_page, self.file.layouts)
            elif self.menu:
                self._rows = dict(enumerate(screens.pause_menu(sheet, self.menu, self.bindings)))
            elif screen := self.session.expedition.log:
                self._rows = log.log(sheet, screen, self.session, self.bindings)
            elif self.pad.quick_menu and self.bindings.pad:
                pad_screens.quick_menu(
                    sheet, self.pad.quick_menu, self.bindings.pad, self.session.steering.held
                )
            elif self._pad_points:
                pad_screens.pointer(sheet, *self._pointer)

    @contextmanager
    def _reporting_faults(self, pausing: bool = False) -> Iterator[None]:
        """A file that cannot be used, or a free world that cannot be followed, does not end the game."""
        try:
            yield
        except InputError as error:
            self.session.messages.say(str(error), "bad", "file")
            self.session.pacer.paused |= pausing
