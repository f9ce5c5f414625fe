"""The lab's verdict on the world that is being played, worked out in a child process.

A thread would not do: the lab's imports and first compile hold Python's lock for seconds.
"""

import json
import os
import pickle
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import NamedTuple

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


def _judge(world: World) -> WorldVerdict:
    from orbits.lab import check_stability

    try:
        report = check_stability(world, progress=lambda share: print(float(share), flush=True))
        return WorldVerdict(str(report), report.holds and not report.forecast.expects_fall)
    except InputError as error:
        return WorldVerdict(f"No verdict: {error}", None)


if __name__ == "__main__":
    tune_process()
    if hasattr(os, "nice"):
        os.nice(10)
    print(json.dumps(_judge(pickle.load(sys.stdin.buffer))))
