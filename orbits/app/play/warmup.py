"""Compiling kernels in child processes, so that the window never stops answering.

A child fills the disk cache by using the kernels once; the window then loads them from there. Meanwhile
those of a frame run as Python, which is fast enough for a walk.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Literal, TypeVar

import numpy as np
from numba.core import config, event

from ballistics import batch
from ballistics.kernels import cache
from ballistics.kernels.uncompiled import standing_in
from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, ZERO
from orbits.app.play.orbit_lines import free_lines
from orbits.app.play.session import Session
from orbits.app.play.trails import Forecaster
from orbits.app.view.bodies import BodiesInView, Frustum
from orbits.app.view.entities import EntitiesInView
from orbits.app.view.level import StructureGauge, zones_at
from orbits.game.game import Game
from orbits.process import tune_process
from orbits.sim.assist.aim_assist import warm_up
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.simulation import Simulation
from orbits.world.primaries import primary_at
from orbits.world.world import load_world

Result = TypeVar("Result")
Part = Literal["tick", "extras"]
PARTS: tuple[Part, ...] = ("tick", "extras")
PASSES = 7000
"""About how many passes the compiler makes over either part."""
FRAME_PACKAGES = ("orbits.world.", "orbits.sim.physics.", "orbits.app.view.")
"""Python can stand in for their kernels."""


class Warmup:
    """Gets a session's kernels ready, calling `show` with the share done for as long as it must wait."""

    def __init__(self, show: Callable[[float], None]) -> None:
        self._show = show
        self._compilers: dict[Part, Compiler] = {}
        self._stand_in = ExitStack()

    def session(self, start: Callable[[], Session], exact: bool = True) -> Session:
        """The session, once its first frame's kernels are ready; the others may still be on their way.

        Python rounds a few things differently, so a game that must be `exact` for a replay waits instead.
        """
        session = self._playable(lambda: use_first(start()), exact)
        if self._compilers or not (config.DISABLE_JIT or if_cached(lambda: use_extras(session.game))):
            session.kernels_ready = False
            if not (self._compilers or self._delegate("extras")):
                session.kernels_ready = self._compile_here(lambda: use_extras(session.game))
                session.messages.say(f"Cannot write to {cache.FOLDER}, so every launch will compile", "bad")
        return session

    def finish_loading(self, session: Session) -> None:
        """Give a session the rest of its kernels, if they have just come."""
        if not session.kernels_ready and all(compiler.done for compiler in self._compilers.values()):
            self._stand_in.close()
            session.kernels_ready = use_extras(session.game)

    def close(self) -> None:
        self._stand_in.close()
        for compiler in self._compilers.values():
            compiler.close()

    def _playable(self, start: Callable[[], Session], exact: bool) -> Session:
        session = if_cached(start)
        if session is None and self._delegate(*PARTS):
            if not exact:
                self._stand_in.enter_context(standing_in(*FRAME_PACKAGES))
                # A world whose rails are released needs the integrators too, and so must wait.
                session = if_cached(start)
            if session is None:
                self._stand_in.close()
                self._wait_for_children()
        return session or self._compile_here(start)

    def _wait_for_children(self) -> None:
        while busy := [compiler for compiler in self._compilers.values() if not compiler.done]:
            self._show(_share(min(compiler.passes for compiler in busy)))
            time.sleep(0.25)

    def _delegate(self, *parts: Part) -> bool:
        """Have children compile these parts, unless they could not hand them over."""
        if not cache.has_room():
            return False
        self._compilers |= {part: Compiler(part) for part in parts if part not in self._compilers}
        return True

    def _compile_here(self, job: Callable[[], Result]) -> Result:
        passes = 0

        def count() -> None:
            nonlocal passes
            if passes % 50 == 0:
                self._show(_share(passes))
            passes += 1

        with _listening("numba:run_pass", count):
            return job()


class Compiler:
    """A child process that compiles one part, and writes a byte for each pass."""

    def __init__(self, part: Part) -> None:
        self.passes = 0
        # With -P and our own path, it runs the same code as we do, whatever the working folder holds.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, part],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        threading.Thread(target=self._count, daemon=True).start()

    @property
    def done(self) -> bool:
        """If the child failed, whatever it left undone is compiled on first use."""
        return self._child.poll() is not None

    def close(self) -> None:
        self._child.kill()
        self._child.wait()

    def _count(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe:
            while marks := os.read(pipe.fileno(), PASSES):
                self.passes += len(marks)


def use_first(session: Session) -> Session:
    """Call the kernels that the first frame needs, without running a tick."""
    session.game.sim.prepare()
    _use_view(session)
    return session


def _use_view(session: Session) -> None:
    sim, camera = session.game.sim, session.camera
    BodiesInView(sim.world).update(session.view, Frustum(camera.position, camera.forward, 0.0, 1.0))
    EntitiesInView(sim.world).update(session.view, camera.position)
    session.sight()
    body, nowhere = sim.world.bodies[0], np.zeros((0, 3))
    zones_at(sim.world, body, nowhere, sim.time)
    StructureGauge(sim.world, body).clear(nowhere, 0.0)


def use_extras(game: Game) -> bool:
    """Call each kernel that the first frame can do without. The game is not changed, and does not tick."""
    session = Session(game)
    session.rig.third_person = session.rig.chase = True
    session.rig.camera(game, session.view, 0.0, session.fov_deg)
    Forecaster().coast(game.active_player, NO_FRAME)
    primary_at(game.world, ZERO, game.sim.time)
    batch.lambert([X_AXIS], [Y_AXIS], 1.0, 1.0, axis=Z_AXIS)
    free_lines(game.world, game.sim.body_positions, game.sim.body_velocities, 1, "fate")
    warm_up(game.sim)
    return True


class _NotCached(Exception):
    """A kernel would have to be compiled."""


def if_cached(job: Callable[[], Result]) -> Result | None:
    """The job's result, or None as soon as it needs a kernel that is not in the cache."""

    def refuse() -> None:
        raise _NotCached

    try:
        with _listening("numba:compile", refuse):
            return job()
    except _NotCached:
        return None


def _listening(kind: str, started: Callable[[], object]) -> AbstractContextManager[Any]:
    """While it lasts, `started` is called whenever one of Numba's events of this kind begins."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            started()

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener(kind, Listener())  # type: ignore[no-any-return]


def _share(passes: int) -> float:
    return min(passes / PASSES, 0.99)


def _compile(part: str) -> None:
    # If the window's process is killed, the next write fails, and that ends this one too.
    with _listening("numba:run_pass", lambda: os.write(sys.stdout.fileno(), b".")):
        world = load_world()
        if part == "tick":
            Simulation(world).prepare()
        else:
            game = Game(world)
            _use_view(Session(game))
            use_extras(game)


if __name__ == "__main__":
    tune_process()
    _compile(sys.argv[1])
