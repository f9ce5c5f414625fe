"""From a change of velocity to the one key that makes it, and how hard that should push.

On a planet that is left at 42 m/s, a tenth of a second's thrust moves an apoapsis by twelve metres. So the
thrust of a cued key tapers as its burn runs out, and nobody needs quick fingers. While it is down, the other
thrusters keep the push on the burn's line.
"""

from ballistics.kernels.vector import Vec, capped, norm, unit
from orbits.app.play.steering import GENTLE_LIFT, GENTLE_THRUST

KEYS = {"right": (0, 1), "left": (0, -1), "forward": (1, 1), "back": (1, -1), "jump": (2, 1), "sink": (2, -1)}
"""Each one's axis of the ship, and its sign."""
TAPER_SECONDS = 0.6
LONGEST_SECONDS = 8.0
"""A burn that would take longer at gentle thrust is given more."""
LEAST_ACCELERATION = 0.3


def push_for(gain: Vec, full: float, weight: float) -> Vec:
    """The acceleration toward a change of velocity, both in ship axes. Upward, it outdoes the weight."""
    wanted = unit(gain) * max(norm(gain) / TAPER_SECONDS, LEAST_ACCELERATION)
    x, y, z = capped(wanted, _usual(norm(gain), full))
    return Vec(x, y, max(z, min(wanted.z, max(GENTLE_LIFT * full, 1.5 * weight), full)) if z > 0 else z)


def burn_seconds(delta_v: float, full: float) -> float:
    """About how long a cued burn takes."""
    return max(delta_v / _usual(delta_v, full), TAPER_SECONDS) + TAPER_SECONDS


def part_of(key: str, vector: Vec) -> float:
    axis, sign = KEYS[key]
    return sign * vector[axis]


def key_for(gain: Vec) -> str:
    """The one that does most of a change in ship axes."""
    return max(KEYS, key=lambda key: part_of(key, gain))


def _usual(delta_v: float, full: float) -> float:
    return min(max(GENTLE_THRUST * full, delta_v / LONGEST_SECONDS), full)
