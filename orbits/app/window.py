"""The real window: its first launch, and its frame loop."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TypeVar

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow

from orbits.app.devices import Devices
from orbits.app.display import open_display
from orbits.app.hud import screens
from orbits.app.hud.hud import Hud
from orbits.app.play.desk import Desk
from orbits.app.play.session import Session
from orbits.app.play.settings import SettingsFile
from orbits.app.play.warmup import Compiler, Part, if_cached, use_extras, use_first
from orbits.app.shell import Shell
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.sim.archive import Archive
from orbits.world.schema import WorldSpec
from orbits.world.world import World

Result = TypeVar("Result")
SHORTEST_FRAME = 1 / 250
"""Where the driver does not wait for the screen, this keeps the loop from using a whole core."""


def play(
    spec: WorldSpec,
    world_file: Path,
    file: SettingsFile,
    size: tuple[int, int],
    recording: Path | None = None,
) -> list[Path]:
    """Play until the window is closed. Returns the recordings that were written."""
    with opened(size) as window:
        desk = Desk(window.prepared(lambda: Session(Game(World(spec)))), world_file, recording)
        desk.write_recording()
        try:
            for _ in window.frames(desk, file):
                pass
        finally:
            desk.write_recording()
    return desk.recordings


def watch_replay(archive: Archive, size: tuple[int, int], file: SettingsFile) -> Replay:
    """Show a recording until the window is closed."""

    def start() -> Session:
        replay = Replay(archive)
        return Session(replay.game, replay)

    with opened(size) as window:
        session = window.prepared(start)
        for _ in window.frames(Desk(session), file):
            pass
    assert session.replay
    return session.replay


@contextmanager
def opened(size: tuple[int, int]) -> Iterator["Window"]:
    base = open_display(size)
    with ExitStack() as cleanup:
        cleanup.callback(base.destroy)
        yield Window(base, cleanup)


class Window:
    def __init__(self, base: ShowBase, cleanup: ExitStack) -> None:
        assert isinstance(base.win, GraphicsWindow)
        self._base, self._window, self._cleanup = base, base.win, cleanup
        self._hud = Hud(base.win, base.render2d)
        self._compilers: dict[Part, Compiler] = {}
        # Left to itself, ShowBase ends the process when the window closes, before a recording is written.
        base.ignore("window-event")

    def prepared(self, start: Callable[[], Session]) -> Session:
        """The session, once its first frame's kernels are ready; the others may still be on their way."""
        self._show_loading(None)
        parts: list[Part] = ["first frame", "extras"]
        session = if_cached(lambda: use_first(start()))
        if session is None:
            self._compile(*parts)
        while session is None and parts:
            self._wait_for(self._compilers[parts.pop(0)])
            session = if_cached(lambda: use_first(start()))
        session = session or start()
        session.equipped = bool(if_cached(lambda: use_extras(session.game)))
        if not session.equipped:
            self._compile("extras")
        return session

    def frames(self, desk: Desk, file: SettingsFile) -> Iterator[Shell]:
        """Run the app, yielding after each frame."""
        shell = self._cleanup.enter_context(closing(Shell(self._base, self._hud, desk, file)))
        devices = Devices(self._base, shell.key)
        shell.bindings.printed = devices.printed_keys()
        last, focused = time.perf_counter(), False
        while shell.running and self._poll():
            was_focused, focused = focused, self._window.get_properties().get_foreground()
            if was_focused and not focused:
                devices.forget_keys()
                shell.lose_focus()
            if not shell.session.equipped and self._compilers["extras"].done:
                shell.session.equipped = use_extras(shell.session.game)
            devices.capture(not shell.wants_pointer)
            shell.mouse(devices.pointer, devices.movement())
            self._base.eventMgr.doEvents()
            now = time.perf_counter()
            shell.frame(now - last)
            self._base.graphicsEngine.render_frame()
            last = now
            yield shell
            time.sleep(max(now + SHORTEST_FRAME - time.perf_counter(), 0.0))

    def _poll(self) -> bool:
        """Collect the window's input, and say whether it is still open."""
        self._base.dgTrav.traverse(self._base.dataRootNode)
        return not self._window.is_closed()

    def _compile(self, *parts: Part) -> None:
        for part in parts:
            if part not in self._compilers:
                self._compilers[part] = self._cleanup.enter_context(closing(Compiler(part)))

    def _wait_for(self, compiler: Compiler) -> None:
        while not compiler.done:
            self._show_loading(compiler.progress)
            time.sleep(0.25)

    def _show_loading(self, progress: float | None) -> None:
        if not self._poll():
            raise SystemExit(0)
        self._base.eventMgr.doEvents()
        self._hud.fit()
        with self._hud.cover as sheet:
            screens.loading(sheet, progress)
        self._base.graphicsEngine.render_frame()
        self._base.graphicsEngine.flip_frame()
