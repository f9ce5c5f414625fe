"""Compiling kernels in child processes, so that the window never stops answering.

A child fills the disk cache by using the kernels once; the window then loads them from there.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

from numba.core import event

from orbits.app.play.orbit_lines import free_lines
from orbits.app.play.session import Session
from orbits.app.play.trails import Forecaster
from orbits.game.game import Game
from orbits.process import tune_process
from orbits.sim.assist import warm_up
from orbits.sim.tick import run_ticks
from orbits.world.tables import NONE
from orbits.world.world import load_world

Result = TypeVar("Result")
Part = Literal["first frame", "extras"]
PASSES = {"first frame": 4700, "extras": 4700}
"""About how many passes the compiler makes over each part."""


class NotCached(Exception):
    """A kernel would have to be compiled."""


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, started: Callable[[], object]) -> None:
        self._started = started

    def on_start(self, _: Any) -> None:
        self._started()

    def on_end(self, _: Any) -> None:
        pass


def if_cached(job: Callable[[], Result]) -> Result | None:
    """The job's result, or None as soon as it needs a kernel that is not in the cache."""

    def refuse() -> None:
        raise NotCached

    try:
        with event.install_listener("numba:compile", _Listener(refuse)):
            return job()
    except NotCached:
        return None


def use_first(session: Session) -> Session:
    """Call the kernels that the first frame needs, without running a tick."""
    run_ticks(session.game.sim.state, 0)
    return session


def use_extras(game: Game) -> bool:
    """Call each kernel that the first frame can do without. The game is not changed, and does not tick."""
    session = Session(game)
    session.rig.third_person = session.rig.chase = True
    session.rig.camera(game, session.moment, 0.0, session.fov_deg)
    Forecaster().coast(game.player, NONE)
    free_lines(game.world, game.sim.state.after, 1, "fate")
    warm_up(game.sim)
    return True


class Compiler:
    """A child process that compiles one part."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._ticks = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the child
        root = Path(__file__).parents[3]
        self._child = subprocess.Popen(
            [sys.executable, "-m", __name__, part],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=self._ticks,
            stderr=subprocess.DEVNULL,
        )

    @property
    def done(self) -> bool:
        """If the child failed, whatever it left undone is compiled on first use."""
        return self._child.poll() is not None

    @property
    def progress(self) -> float:
        return min(os.fstat(self._ticks.fileno()).st_size / PASSES[self._part], 0.99)

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._ticks.close()


def _compile(part: str) -> None:
    with event.install_listener("numba:run_pass", _Listener(lambda: os.write(sys.stdout.fileno(), b"."))):
        game = Game(load_world())
        if part == "extras":
            use_extras(game)
        else:
            use_first(Session(game))


if __name__ == "__main__":
    tune_process()
    _compile(sys.argv[1])
