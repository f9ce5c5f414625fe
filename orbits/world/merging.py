"""Two bodies that become one: the rule that the lab and the game share."""

import math
from typing import NamedTuple

from ballistics.kernels.vector import Array


class Globe(NamedTuple):
    gm: float
    radius: float
    position: Array
    velocity: Array


def merged(first: Globe, second: Globe) -> Globe:
    """With their mass, momentum, centre of mass and volume. A massless body adds nothing to one with mass."""
    if bool(first.gm) != bool(second.gm):
        return first if first.gm else second
    gm = first.gm + second.gm
    share = second.gm / gm if gm else 0.5
    return Globe(
        gm,
        math.cbrt(first.radius**3 + second.radius**3),
        first.position + share * (second.position - first.position),
        first.velocity + share * (second.velocity - first.velocity),
    )
