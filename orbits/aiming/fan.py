"""Guesses of last resort: shoot every way, and see what comes nearest.

A throw that barely leaves a moon, or sinks through thick air, is nothing like a conic.
"""

import math

import numpy as np

from ballistics.vector import Array, Vec, vec
from orbits.aiming.throws import Throw

SHOTS = 1200
"""Half of them are into the ground, which costs little."""
MOST_ORBITS = 50
"""Low ones round the muzzle's body: a shot is followed for no longer than these take."""
SLOWEST = 0.8
"""Of the greatest speed."""


def near_misses(throw: Throw, max_speed: float, count: int) -> list[tuple[Vec, float]]:
    """The launches of a fan that pass closest to the mark, each with the flight time when it does."""
    home, passes = throw.wells[0][0], []
    orbit = math.tau * math.sqrt(home.radius**3 / home.gm) if home.gm else math.inf
    for launch in map(vec, _spread() * max_speed):
        flight = throw.predict(launch, min(throw.longest, MOST_ORBITS * orbit))
        times = flight.times[1:]
        if len(times) > 1:
            misses = np.square(flight.points[1:] - throw.mark.track(throw.stage, times)[0]).sum(axis=1)
            passes.append((misses.min(), launch, float(times[misses.argmin()]) - throw.muzzle.time))
    return [(launch, time) for _, launch, time in sorted(passes)[:count]]


def _spread() -> Array:
    """Points that evenly fill a shell from SLOWEST to 1; irrational strides keep them from lining up."""
    order = np.arange(SHOTS) + 0.5
    z, bearing = 1.0 - 2.0 * order / SHOTS, order * math.pi * (3.0 - math.sqrt(5.0))
    ring, length = np.sqrt(1.0 - z * z), 1.0 - (1.0 - SLOWEST) * (order * math.sqrt(2.0) % 1.0)
    return np.asarray((np.stack([ring * np.cos(bearing), ring * np.sin(bearing), z]) * length).T)
