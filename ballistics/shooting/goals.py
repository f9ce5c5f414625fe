"""What picks shots from the curves of hits. Each goal is zero when met, and of order 1 far from that."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array, Vec
from ballistics.shooting.gauges import FIRST_RATE, HEIGHT, LAST, LAST_RATE, PEAK, PLANE, SPARE, Gauge


class Condition(NamedTuple):
    measure: Callable[[Array], Array]
    """Of points: rows of a launch velocity and log time. With a gauge, of its readings on their flights,
    with the miss in place of the last position.
    """
    gauge: Gauge | None = None
    fixes_time: bool = False


def lengths(rows: Array) -> Array:
    """Of the first three numbers in each row."""
    return np.hypot(np.hypot(rows[:, 0], rows[:, 1]), rows[:, 2])


def _rise_and_run(points: Array, up: Vec) -> tuple[Array, Array]:
    rise = points[:, :3] @ up
    return rise, lengths(points[:, :3] - rise[:, None] * up)


def with_time(time: float) -> Condition:
    return Condition(lambda points: points[:, 3] - math.log(time), fixes_time=True)


def with_speed(speed: float, slow: float) -> Condition:
    return Condition(lambda points: (lengths(points) - speed) / (speed + slow))


def with_ground_speed(speed: float, up: Vec, slow: float) -> Condition:
    return Condition(lambda points: (_rise_and_run(points, up)[1] - speed) / (speed + slow))


def with_elevation(radians: float, up: Vec) -> Condition:
    return Condition(lambda points: np.arctan2(*_rise_and_run(points, up)) - radians)


def with_apex(clearance: float, g: float, slow: float) -> Condition:
    """Compares speeds of fall from the apex, and goes on below zero where the flight has no apex."""
    wanted = math.sqrt(2.0 * g * clearance)

    def measure(readings: Array) -> Array:
        # The target's height, since the flight's own last one has a kink at level ground.
        impact = readings[:, LAST] - (readings[:, :3] * readings[:, 6:9]).sum(axis=1)
        speed = np.sqrt(2.0 * g * (readings[:, PEAK] - impact.clip(min=0.0)).clip(min=0.0))
        falling = np.where(readings[:, LAST] <= 0.0, readings[:, FIRST_RATE], -readings[:, LAST_RATE])
        speed = np.where(readings[:, PEAK] > readings[:, LAST].clip(min=0.0), speed, falling.clip(max=0.0))
        return (speed - wanted) / (abs(speed) + wanted + slow)

    return Condition(measure, Gauge(HEIGHT))


def grazing(top: Vec, normal: Vec, up: Vec) -> Condition:
    """A wall that stands along `up`. Its `top` is measured from the origin."""
    gauge = Gauge(PLANE, point=top[:], normal=normal[:], up=up[:])
    return Condition(lambda readings: np.arcsinh(readings[:, SPARE] / math.hypot(*top)), gauge)
