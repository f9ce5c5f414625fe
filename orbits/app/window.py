"""The real window: its first launch, and its frame loop."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow

from orbits.app.app import App
from orbits.app.devices import Devices
from orbits.app.display import open_display
from orbits.app.gamepads import Gamepads
from orbits.app.hud import screens
from orbits.app.hud.hud import Hud
from orbits.app.play.opening import open_map
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.app.play.settings import SettingsFile
from orbits.app.play.warmup import Warmup
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.process import finish_on_interrupt
from orbits.sim.storage.archive import Archive
from orbits.world.schema import WorldSpec
from orbits.world.world import World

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
        session = window.prepared(lambda: Session(Game(World(spec))), exact=recording is not None)
        files = SessionFiles(session, world_file, recording)
        files.write_recording()
        finish_on_interrupt()
        try:
            for _ in window.frames(files, file):
                pass
        finally:
            files.close()
    return files.recordings


def watch_event(
    world: World, start: float, body: str, width: float, size: tuple[int, int], file: SettingsFile
) -> None:
    """Play from a time, on the map, with so many metres round a body in view."""

    def begin() -> Session:
        session = Session(game := Game(world, start))
        session.checklist.shown = "nothing"
        open_map(session, game.world.body(body), width)
        return session

    with opened(size) as window:
        for _ in window.frames(SessionFiles(window.prepared(begin)), file):
            pass


def watch_replay(archive: Archive, size: tuple[int, int], file: SettingsFile) -> Replay:
    """Show a recording until the window is closed."""

    def start() -> Session:
        replay = Replay(archive)
        return Session(replay.game, replay)

    with opened(size) as window:
        session = window.prepared(start)
        for _ in window.frames(SessionFiles(session), file):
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
        self._warmup = cleanup.enter_context(closing(Warmup(self._show_loading)))
        # Left to itself, ShowBase ends the process when the window closes, before a recording is written.
        base.ignore("window-event")

    def prepared(self, start: Callable[[], Session], exact: bool = True) -> Session:
        """The session, after a loading screen."""
        self._show_loading(None)
        return self._warmup.session(start, exact)

    def frames(self, files: SessionFiles, file: SettingsFile) -> Iterator[App]:
        """Run the app, yielding after each frame."""
        app = self._cleanup.enter_context(closing(App(self._base, self._hud, files, file)))
        devices = Devices(self._base, app.key)
        app.bindings.printed = devices.printed_keys()
        gamepads = self._cleanup.enter_context(closing(Gamepads(self._base.devices)))
        last = time.perf_counter()
        while app.running and self._poll():
            if devices.lost_focus():
                app.lose_focus()
            self._warmup.finish_loading(app.session)
            devices.capture(not app.wants_pointer)
            app.mouse(devices.pointer, devices.movement())
            self._base.eventMgr.doEvents()
            now = time.perf_counter()
            app.gamepad(gamepads.read(devices.focused), now - last)
            app.frame(now - last)
            gamepads.shake(app.rumble.strength)
            self._base.graphicsEngine.render_frame()
            last = now
            yield app
            time.sleep(max(now + SHORTEST_FRAME - time.perf_counter(), 0.0))

    def _poll(self) -> bool:
        """Collect the window's input, and say whether it is still open."""
        self._base.dgTrav.traverse(self._base.dataRootNode)
        return not self._window.is_closed()

    def _show_loading(self, progress: float | None) -> None:
        if not self._poll():
            raise SystemExit(0)
        self._base.eventMgr.doEvents()
        self._hud.fit()
        with self._hud.cover as sheet:
            screens.loading(sheet, progress)
        self._base.graphicsEngine.render_frame()
        self._base.graphicsEngine.flip_frame()
