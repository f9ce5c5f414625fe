"""From a change of velocity to the keys that make it, and how hard each should push.

On a planet that is left at 42 m/s, a tenth of a second's thrust moves an apoapsis by twelve metres. So the
thrust of a key that is cued tapers as its share of the burn runs out, and nobody needs quick fingers.
"""

from collections.abc import Container

from ballistics.kernels.vector import Vec
from orbits.app.play.steering import GENTLE_LIFT, GENTLE_THRUST

KEYS = {"right": (0, 1), "left": (0, -1), "forward": (1, 1), "back": (1, -1), "jump": (2, 1), "sink": (2, -1)}
"""Each one's axis of the ship, and its sign."""
TAPER_SECONDS = 0.6
LONGEST_SECONDS = 8.0
"""A burn that would take longer at gentle thrust is given more."""
LEAST_ACCELERATION = 0.3
URGENT = 4.0
"""With so many metres a second to gain, lift does not wait for another key, nor another for lift."""


def acceleration_for(key: str, left: float, full: float, weight: float) -> float:
    """With so many metres a second to go."""
    usual = max(GENTLE_LIFT * full, 1.5 * weight) if key == "jump" else GENTLE_THRUST * full
    return min(max(left / TAPER_SECONDS, LEAST_ACCELERATION), max(usual, left / LONGEST_SECONDS), full)


def burn_seconds(delta_v: float, full: float) -> float:
    """About how long a cued burn takes."""
    return delta_v / acceleration_for("forward", delta_v, full, 0.0) + TAPER_SECONDS


def next_keys(gain: Vec, cued: Container[str], tolerance: float) -> dict[str, float]:
    """What is left for each key to do, given a change in ship axes. They come one by one, largest first."""
    left = {key: sign * gain[axis] for key, (axis, sign) in KEYS.items()}
    largest = max(left, key=left.__getitem__)
    done = max(0.2 * tolerance, min(0.15 * left[largest], 0.1 * URGENT))
    keys = {key: part for key, part in left.items() if key in cued and part > done}
    if left[largest] > tolerance and (not keys or (keys.keys() == {"jump"} and left[largest] > URGENT)):
        keys[largest] = left[largest]
    if left["jump"] > max(URGENT, tolerance):
        keys["jump"] = left["jump"]
    return {key: keys[key] for key in KEYS if key in keys}
