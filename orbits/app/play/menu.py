"""The pause menu's rows, and what choosing one does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from orbits.app.play import wording
from orbits.app.play.settings import FIELDS_OF_VIEW, SettingsFile
from orbits.world.file import shipped_worlds

MOUSE_SPEEDS = (0.1, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0, 5.0)
STICK_SPEEDS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0)
VIEWS = tuple(float(degrees) for degrees in range(int(FIELDS_OF_VIEW[0]), int(FIELDS_OF_VIEW[1]) + 1, 5))
QUALITIES = ("auto", "low", "medium", "high")


@dataclass(frozen=True)
class Row:
    title: str
    choose: Callable[[], None]
    value: str = ""
    shift: Callable[[int], None] | None = None


class Menu:
    """`perform` is given the name of an action; `visit` is given a world file to start afresh."""

    def __init__(
        self,
        file: SettingsFile,
        world: Path | None,
        perform: Callable[[str], None],
        visit: Callable[[Path], None],
        leave: Callable[[], None],
        for_pad: bool = False,
    ) -> None:
        self.file, self._perform, self._visit, self._quit = file, perform, visit, leave
        self.selected, self._for_pad = 0, for_pad
        self._worlds = list(shipped_worlds().values())
        if world and world not in self._worlds:
            self._worlds.insert(0, world)
        self._world = self._worlds.index(world) if world else 0

    @property
    def rows(self) -> list[Row]:
        settings, world = self.file.settings, self._worlds[self._world]
        return [
            Row("Resume", partial(self._perform, "menu")),
            Row("Start a world", partial(self._visit, world), wording.name(world.stem), self._shift_world),
            *self._device_rows(),
            self._setting("Field of view", "field_of_view", VIEWS, f"{settings.field_of_view:g}°"),
            self._setting("Quality", "quality", QUALITIES, settings.quality),
            self._switch("Sound", "sound"),
            Row("Quick save", partial(self._perform, "save")),
            Row("Quick load", partial(self._perform, "load")),
            Row("All buttons" if self._for_pad else "All keys", partial(self._perform, "help")),
            Row("Quit", self._quit),
        ]

    def key(self, key: str) -> None:
        """The menu's keys are fixed, so that no binding can lock a user out of it."""
        rows = self.rows
        row = rows[self.selected]
        if step := {"up": -1, "w": -1, "down": 1, "s": 1}.get(key):
            self.selected = (self.selected + step) % len(rows)
        elif (step := {"left": -1, "a": -1, "right": 1, "d": 1}.get(key)) and row.shift:
            row.shift(step)
        elif key in ("enter", "space"):
            row.choose()

    def _device_rows(self) -> list[Row]:
        settings = self.file.settings
        if not self._for_pad:
            return [
                self._setting("Mouse speed", "mouse_speed", MOUSE_SPEEDS, f"{settings.mouse_speed:g}×"),
                self._switch("Invert mouse", "invert_mouse"),
            ]
        return [
            self._setting("Stick speed", "stick_speed", STICK_SPEEDS, f"{settings.stick_speed:g}×"),
            self._switch("Invert stick", "invert_stick"),
            self._switch("Rumble", "rumble"),
        ]

    def _shift_world(self, step: int) -> None:
        self._world = (self._world + step) % len(self._worlds)

    def _switch(self, title: str, key: str) -> Row:
        return self._setting(title, key, (False, True), "on" if getattr(self.file.settings, key) else "off")

    def _setting(self, title: str, key: str, choices: Sequence[Any], shown: str) -> Row:
        def shift(step: int) -> None:
            now = getattr(self.file.settings, key)
            if isinstance(now, float):
                ladder = sorted({*choices, now})
                value = ladder[min(max(ladder.index(now) + step, 0), len(ladder) - 1)]
            else:
                value = choices[(choices.index(now) + step) % len(choices)]
            self.file.change(**{key: value})

        return Row(title, partial(shift, 1), shown, shift)
