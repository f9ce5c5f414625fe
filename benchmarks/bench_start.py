"""From the command to its first answer, by the clock, with no compiled code in the cache.

The window needs a display, or Xvfb. With `BASELINE` naming a checkout of version 0.1.0, that is its peer.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Comparison

ROOT = Path(__file__).parents[1]
SHEET = "Name,Mass,Period (days)\nSun,1 Msun\nHome,1 Mearth,365.25\n"
PLAY_UNTIL_READY = """
import sys
from orbits.app.window import Window
from orbits.__main__ import main

def frames(window, *arguments, usual=Window.frames, ready=sys.argv.pop()):
    for app in usual(window, *arguments):
        print(flush=True)
        if getattr(app.session, ready):
            return
        yield app

Window.frames = frames
main()
"""


def seconds_to_answer(arguments: list[str], folder: Path, root: Path = ROOT) -> tuple[float, float]:
    """Until the first line of output, and until the last. The cache and the user's files are in `folder`."""
    places = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    options = {"cwd": folder, "env": os.environ | places | {"PYTHONPATH": str(root)}}
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], **options, **pipes) as process:
        times = [time.perf_counter() - start for _ in process.stdout]
    if process.returncode or not times:
        raise RuntimeError(f"{arguments} failed")
    return times[0], times[-1]


def launches(root: Path, ready: str) -> tuple[float, float, float]:
    """The first frame of the first launch, its last kernel, and the first frame of the best later one."""
    with tempfile.TemporaryDirectory() as folder:
        first, *later = (
            seconds_to_answer(["-c", PLAY_UNTIL_READY, ready], Path(folder), root) for _ in range(4)
        )
    return *first, min(later)[0]


def comparisons() -> Iterator[Comparison]:
    for command in ("check", "new mine.toml", "import sheet.csv"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sheet.csv").write_text(SHEET)
            _, seconds = seconds_to_answer(["-m", "orbits", *command.split()], Path(folder))
        yield Comparison(command, seconds, "its budget", 2, 1)
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        print("The window's start is not timed: there is no display.")
        return
    jobs = "First launch, until one can walk", "First launch, until all is compiled", "A later launch"
    if baseline := os.environ.get("BASELINE"):
        peer, peer_seconds, targets = (
            "the baseline",
            launches(Path(baseline).resolve(), "equipped"),
            (2, None, None),
        )
    else:
        peer, peer_seconds, targets = "its budget", (18, 45, 4), (1, None, 1)
    for job, seconds, theirs, target in zip(jobs, launches(ROOT, "kernels_ready"), peer_seconds, targets):
        yield Comparison(job, seconds, peer, theirs, target)
