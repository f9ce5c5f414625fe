"""Following a family: the launches that hit lie on curves, for a launch has three numbers and a hit two."""

import math
from collections.abc import Iterator

import numpy as np

from ballistics.kernels.vector import Vec, norm, vec
from orbits.aiming.problem import Launch
from orbits.aiming.steering import Helm

STRIDE = 0.06
"""The share by which the launch or the flight time changes from one member to the next."""
MOST_STUMBLES = 4
BEYOND = 1.3
"""How far past a limit on the speed a family is followed, in case it comes back."""


def neighbours(helm: Helm, seed: Launch, steps: int, limit: float) -> Iterator[tuple[Launch, Launch]]:
    """Each member of a launch's family after the one before it, going outward on both sides in turn.

    They are only near misses: most will prove too fast or blocked, and are not worth making exact.
    """
    walks = [_walk(helm, seed, sense, limit) for sense in (1.0, -1.0)]
    for _ in range(steps):
        yield from filter(None, (next(walk, None) for walk in walks))


def are_alike(first: Launch, second: Launch, share: float) -> bool:
    return (
        abs(first.time - second.time) <= share * first.time
        and norm(first.velocity - second.velocity) <= share * first.speed
    )


def _walk(helm: Helm, here: Launch, sense: float, limit: float) -> Iterator[tuple[Launch, Launch]]:
    """Continuation by predictor and corrector, which goes round a turning point in speed or in time."""
    stride, stumbles = STRIDE, 0
    while stumbles < MOST_STUMBLES:
        change, delay = _tangent(here)
        found = helm.near(here.velocity + change * (sense * stride), here.time + delay * sense * stride)
        if found is None or not are_alike(here, found, 3.0 * STRIDE):
            stride, stumbles = stride / 3.0, stumbles + 1
            continue
        yield here, found
        if found.speed > max(here.speed, BEYOND * limit):
            return
        here, stride = found, min(1.5 * stride, STRIDE)


def _tangent(launch: Launch) -> tuple[Vec, float]:
    """How launch and flight time change together. Cofactors keep its sense where the slopes are singular."""
    cofactors = np.cross(launch.slopes[[1, 2, 0]], launch.slopes[[2, 0, 1]])
    change, delay = vec(cofactors @ launch.arrival), -float(cofactors[0] @ launch.slopes[0])
    speed = max(launch.speed, 0.1 * norm(launch.arrival))
    size = math.hypot(norm(change) / speed, delay / launch.time) or 1.0
    return change / size, delay / size
