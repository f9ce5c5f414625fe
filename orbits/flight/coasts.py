"""A predicted path that is kept, and can be read at any time along it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ballistics.kernels.vector import Array, Vec, vec
from orbits.flight.hits import Hit
from orbits.flight.prediction import Prediction

STENCIL = 6
"""So many samples are fitted. At 60 to a turn, that gives the velocity to about a part in a million."""


@dataclass(frozen=True, eq=False)
class Coast:
    """In the world frame."""

    times: Array
    points: Array
    hit: Hit | None
    partial: bool = False
    """It is shorter than was wished, and a later try would get farther."""

    @classmethod
    def of(cls, prediction: Prediction) -> Self:
        later = np.diff(prediction.times, prepend=-np.inf) > 0
        return cls(prediction.times[later], prediction.points[later], prediction.hit)

    @property
    def end(self) -> float:
        return float(self.times[-1])

    def covers(self, t: float) -> bool:
        return len(self.times) > 1 and bool(self.times[0] <= t <= self.times[-1])

    def state_at(self, t: float) -> tuple[Vec, Vec]:
        """The position and velocity at a time that it `covers`."""
        first = max(min(int(self.times.searchsorted(t)) - STENCIL // 2, len(self.times) - STENCIL), 0)
        times, points = self.times[first : first + STENCIL], self.points[first : first + STENCIL]
        span = float(times[-1] - times[0])
        powers = np.linalg.solve(np.vander((times - t) / span, increasing=True), points - points[0])
        return vec(points[0] + powers[0]), vec(powers[1]) / span
