"""The lab's verdict on the world that is being played, worked out in a child process.

A thread would not do: the lab's imports and first compile hold Python's lock for seconds.
"""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from orbits.app.play import wording
from orbits.errors import InputError
from orbits.process import tune_process
from orbits.world.world import World


class WorldVerdict(NamedTuple):
    text: str
    holds: bool | None
    """None if there is no verdict, when `text` says why."""


class VerdictJob:
    """The child ends when this is dropped, or the app does."""

    def __init__(self, world: World) -> None:
        self.world, self.progress = world, 0.0
        self._began = time.monotonic()
        self.verdict: WorldVerdict | None = None
        # With -P and our own path, it runs the same code as we do, whatever the working folder holds.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, child.kill)
        self._listener = threading.Thread(
            target=_converse, args=(weakref.ref(self), child, pickle.dumps(world)), daemon=True
        )
        self._listener.start()

    @property
    def news(self) -> str:
        """Until there is a verdict. The lab may take longer to start than to run."""
        if not self.progress:
            return f"Preparing the test: {wording.countdown(time.monotonic() - self._began)} so far"
        running = f"Letting gravity run free: {self.progress:.0%}"
        return running if self.progress < 0.995 else "Looking farther ahead"

    def wait(self) -> None:
        self._listener.join()


def _converse(owner: "weakref.ref[VerdictJob]", child: "subprocess.Popen[bytes]", question: bytes) -> None:
    def note(**news: object) -> None:
        if job := owner():
            vars(job).update(news)

    verdict = WorldVerdict("The lab stopped before it had a verdict.", None)
    with suppress(OSError, ValueError), child:
        assert child.stdin and child.stdout
        child.stdin.write(question)
        child.stdin.close()
        for answer in map(json.loads, child.stdout):
            if isinstance(answer, list):
                verdict = WorldVerdict(*answer)
            else:
                note(progress=answer)
    note(verdict=verdict)


def judge(world: World, progress: Callable[[float], None] | None = None) -> WorldVerdict:
    from orbits.lab import check_stability
    from orbits.lab.stability.verdicts.events import when

    try:
        report = check_stability(world, progress=progress)
        text, start = str(report), world.released_at
        for seconds in (*(event.time for event in report.events), report.simulated):
            # The lab counts from the release, in the units of the world's file.
            moment = f"{wording.countdown(seconds)} after release"
            if start is not None:
                moment = f"at {wording.clock(start + seconds)} on the clock"
            text = text.replace(f"at {when(seconds, world.units)}", moment)
        return WorldVerdict(text, report.holds and not report.forecast.expects_fall)
    except InputError as error:
        return WorldVerdict(f"No verdict: {error}", None)


if __name__ == "__main__":
    tune_process()
    if hasattr(os, "nice"):
        os.nice(10)
    print(json.dumps(judge(pickle.load(sys.stdin.buffer), lambda share: print(float(share), flush=True))))
