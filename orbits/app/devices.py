"""The keyboard and mouse of a real window."""

from collections.abc import Callable

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ButtonThrower, GraphicsWindow, WindowProperties

from orbits.app.play.bindings import KEYS

SETTLING_FRAMES = 2
"""The pointer jumps as it is captured, and that is no movement of the hand."""


class Devices:
    """Calls `on_key(key, is_down)` once for each press and release, of keys and mouse buttons alike."""

    def __init__(self, base: ShowBase, on_key: Callable[[str, bool], None]) -> None:
        assert isinstance(base.win, GraphicsWindow)
        self._window, self._on_key = base.win, on_key
        self._down: set[str] = set()
        self._captured, self._settling, self._last = False, 0, self.pointer
        self._focused: bool | None = None
        """None until the window first has the focus, which some desktops never report."""
        thrower = base.dataRoot.find("**/buttons0").node()
        assert isinstance(thrower, ButtonThrower)
        # Raw keys keep their place on any layout and with Shift held; mouse buttons have no raw form.
        thrower.set_raw_button_down_event("key-down")
        thrower.set_raw_button_up_event("key-up")
        thrower.set_button_down_event("button-down")
        thrower.set_button_up_event("button-up")
        for ending, is_down in (("down", True), ("up", False)):
            base.accept(f"key-{ending}", self._key, [is_down])
            base.accept(f"button-{ending}", self._button, [is_down])

    @property
    def pointer(self) -> tuple[float, float]:
        """In pixels from the top left."""
        pointer = self._window.get_pointer(0)
        return pointer.x, pointer.y

    @property
    def focused(self) -> bool:
        return self._focused is not False

    def printed_keys(self) -> dict[str, str]:
        """What this keyboard's layout prints on each of the character keys."""
        layout = self._window.get_keyboard_map()
        keys = (key for key in KEYS if len(key) == 1)
        marks = {
            key: layout.get_mapped_button_label(key) or layout.get_mapped_button(key).name for key in keys
        }
        return {key: mark.upper() for key, mark in marks.items() if len(mark) == 1}

    def lost_focus(self) -> bool:
        """Whether the user has turned to another window since the last call."""
        if self._window.get_properties().get_foreground():
            self._focused = True
        elif self._focused:
            self._focused = False
            self._down.clear()  # no release will come for these
            return True
        return False

    def capture(self, wanted: bool) -> None:
        """Hide the pointer and keep it in the window, except while another window has the focus."""
        captured = wanted and self.focused
        if captured == self._captured:
            return
        self._captured, self._settling = captured, SETTLING_FRAMES
        if captured:
            # macOS pins the pointer where it is, and outside the window it would not be heard.
            self._centre_pointer()
        self._request(WindowProperties.M_relative if captured else WindowProperties.M_absolute)

    def movement(self) -> tuple[float, float]:
        """Pixels right and down since the last call."""
        before, self._last = self._last, self.pointer
        moved = self._last[0] - before[0], self._last[1] - before[1]
        if self._captured and self._window.get_properties().mouse_mode != WindowProperties.M_relative:
            # Windows refuses relative mode, so keep the pointer inside, and away from the edges.
            if self._settling == 1:
                self._request(WindowProperties.M_confined)
            self._centre_pointer()
        if self._settling or not self._window.get_pointer(0).in_window:
            self._settling = max(self._settling - 1, 0)
            return 0.0, 0.0
        return moved

    def _centre_pointer(self) -> None:
        middle = self._window.get_x_size() // 2, self._window.get_y_size() // 2
        if self._last != middle and self._window.move_pointer(0, *middle):
            self._last = middle

    def _request(self, mode: int) -> None:
        self._window.request_properties(WindowProperties(cursor_hidden=self._captured, mouse_mode=mode))

    def _button(self, is_down: bool, name: str) -> None:
        if name.startswith(("mouse", "wheel")):
            self._key(is_down, name)

    def _key(self, is_down: bool, name: str) -> None:
        name = name.removeprefix("arrow_")
        if is_down != (name in self._down):
            self._down ^= {name}
            self._on_key(name, is_down)
