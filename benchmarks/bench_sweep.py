"""Verdicts, sweeps and copies on one core, beside those of another checkout, such as one of version 0.1.0.

    BASELINE=../pocket-orbits-0.1.0 python -m benchmarks sweep

Both sides read the baseline's worlds. Without one, the peer is this checkout with no scout.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np

import orbits
from benchmarks.timing import Comparison, side_by_side
from orbits.lab import sweep

ROOT = Path(os.environ.get("BASELINE") or Path(__file__).parents[1]).resolve()
MOONS = {"Pebble.orbit.radius": np.linspace(200, 700, 4), "Pebble.orbit.inclination": [0, 60, 120, 180]}
CROWDING = {"Tick.orbit.period": [120, 150, 180, 220], "Verdigris.orbit.radius": np.linspace(3e4, 4e4, 4)}
SWEEPS = {
    "2 solar systems, 300 orbits": ("solar-system", {"Jupiter.mass": [1e27, 4e27]}, 300),
    "12 orbits for Dune, 100 orbits": ("lantern", {"Dune.orbit.radius": np.linspace(5500, 13000, 12)}, 100),
    "16 moons, 30 orbits": ("lantern", MOONS, 30),
    "16 moons, 300 orbits": ("lantern", MOONS, 300),
    "16 crowded clockworks, 300 orbits": ("clockwork", CROWDING, 300),
    # Nearby starts, which is what copies of this world are.
    "16 copies of lantern, 100 orbits": ("lantern", {"Dune.orbit.phase": np.linspace(170, 170.1, 16)}, 100),
}
VERDICTS = {
    "solar-system, 1,000 orbits of Jupiter": ("solar-system", "Jupiter", 1000),
    "lantern, 1,000 orbits of Meadow": ("lantern", "Meadow", 1000),
}


def judging(job: str) -> Callable[[], object]:
    """The whole report, so ours includes the forecast."""
    name, body, count = VERDICTS[job]
    world = orbits.load_world(ROOT / "models" / "worlds" / f"{name}.toml")
    return lambda: orbits.check_stability(world, orbits=count, of=body).verdict


def sweeping(job: str) -> Callable[[], object]:
    name, vary, count = SWEEPS[job]
    world = orbits.load_world(ROOT / "models" / "worlds" / f"{name}.toml")
    return lambda: sweep(world, vary, orbits=count, jobs=1).counts


def copying(job: str) -> Callable[[], object]:
    name, _, count = SWEEPS[job]
    world = orbits.load_world(ROOT / "models" / "worlds" / f"{name}.toml")
    return lambda: orbits.check_stability(world, orbits=count, copies=16, jobs=1).copies.outcomes


def cpu_seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


def comparisons() -> Iterator[Comparison]:
    from orbits.nbody import watched_run  # which a baseline need not have

    ours = {job: judging(job) for job in VERDICTS}
    ours |= {job: (copying if "copies" in job else sweeping)(job) for job in SWEEPS}
    if not os.environ.get("BASELINE"):
        for job, run in ours.items():
            seconds, peer = side_by_side(run, mock.patch.object(watched_run, "MOST_BODIES", 0)(run), rounds=2)
            yield Comparison(job, seconds, "the adaptive method alone", peer, note=str(run()))
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, __file__], env=os.environ | {"PYTHONPATH": str(ROOT)}, **pipes
    ) as peer:

        def theirs(job: str) -> float:
            print(job, file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        for job, run in ours.items():
            seconds, peer_seconds = np.min([(cpu_seconds(run), theirs(job)) for _ in range(3)], axis=0)
            target = 10 if job in VERDICTS else 5
            yield Comparison(job, seconds, "the baseline", peer_seconds, target, str(run()))


if __name__ == "__main__":
    for job in map(str.strip, sys.stdin):
        print(cpu_seconds((judging if job in VERDICTS else sweeping)(job)), flush=True)
