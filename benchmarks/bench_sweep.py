"""How a sweep's time grows with its cells."""

from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Comparison, side_by_side
from orbits import load_world
from orbits.lab import sweep


def comparisons() -> Iterator[Comparison]:
    world = load_world("lantern")

    def cells(count: int) -> object:
        return sweep(world, {"Pebble.orbit.radius": np.linspace(290, 330, count)}, orbits=5, jobs=1)

    few, many = side_by_side(lambda: cells(10), lambda: cells(100), rounds=3)
    yield Comparison("Sweep of 100 cells", many, "ten sweeps of 10", 10 * few)
