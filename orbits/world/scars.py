"""The ground that an impact melts."""

import math
from dataclasses import dataclass

import numpy as np

from ballistics.kernels.vector import Array, Vec, dot, norm

WHOLE_MELT = 0.25
"""An impactor with this share of the pair's mass or volume melts all of the other."""
SPREAD = 2.6
"""A small impactor's scar is about this many times as wide as itself."""


@dataclass(frozen=True)
class Scar:
    """A cap of a body's surface, in its own axes."""

    time: float
    direction: Vec
    angle: float
    """Radians from its middle to the outside of its rim."""
    growth: float
    """The body's radius after the impact, over that before."""

    @property
    def whole(self) -> bool:
        return self.angle >= math.pi

    def covers(self, point: Vec) -> bool:
        return self.whole or dot(point, self.direction) > norm(point) * math.cos(self.angle)

    def reach_of(self, directions: Array) -> Array:
        """For (N, 3) unit directions: 0 at its middle, and 1 at its edge."""
        return np.asarray(np.arccos(np.clip(directions @ self.direction, -1, 1)) / self.angle)


def scar_angle(share: float) -> float:
    """Of the scar left by an impactor with a share of the pair's mass or volume."""
    return min(max(SPREAD * math.cbrt(share), math.pi * share / WHOLE_MELT), math.pi)
