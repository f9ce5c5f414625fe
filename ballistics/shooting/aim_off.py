"""Aiming off for what float32 adds to an engine's flight. Points are as in `polish`."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import ZERO, Array, Vec, dot, norm
from ballistics.shooting.approach import quarry_at, quarry_of
from ballistics.shooting.course import UNFELT_ROUNDING, Course
from ballistics.shooting.polish import launches_of
from ballistics.uniform.vacuum import Scenario

WIDEST_MISS = 8e-4
"""In an engine's metres. Past this, the goal gives way a little so that the shot hits."""
_TRIES = 16
_MOST_SHIFT, _SHIFT_GROWTH = 1e-3, 1.1
"""Of the flight time, and from each shift that is tried to the next."""


class AimOff(NamedTuple):
    course: Course
    scenario: Scenario
    polish: Callable[[Array, Vec], Array | None]
    """From a point, the one that meets the goal with the target moved by a vector, free of rounding."""
    fixes_time: bool
    gives_way: bool

    def best(self, point: Array) -> Array:
        point, miss = self._meeting_goal(point)
        return self._beside_gap(point, miss) if self.gives_way and miss > WIDEST_MISS else point

    def _miss(self, point: Array) -> Vec:
        *velocity, time = launches_of(point[None], self.scenario)[0].tolist()
        return self.course.rounded_end(Vec(*velocity), time) - quarry_at(quarry_of(self.scenario), time)

    def _rate(self, point: Array) -> Vec:
        """Of the miss, with log time."""
        return (self._miss(point + (0.0, 0.0, 0.0, 1e-6)) - self._miss(point)) / 1e-6

    def _meeting_goal(self, point: Array) -> tuple[Array, float]:
        """The rounding changes by steps, so the best try is kept."""
        best, least, allowance = point, math.inf, ZERO
        for number in range(_TRIES):
            tried, miss = point, self._miss(point)
            if norm(miss) > UNFELT_ROUNDING and not self.fixes_time:
                # It may do as well to pass through the target a little early or late.
                rate = self._rate(point)
                tried = point - (0.0, 0.0, 0.0, dot(miss, rate) / (dot(rate, rate) or math.inf))
                miss = self._miss(tried)
            if norm(miss) < least:
                best, least = tried, norm(miss)
            if not least > UNFELT_ROUNDING:
                break
            allowance -= miss / (1.0 + 0.25 * number)
            if (found := self.polish(point, allowance)) is None:
                break
            point = found
        return best, least

    def _beside_gap(self, point: Array, gap: float) -> Array:
        """At a steady speed every tick rounds alike, which skips some places. Another time skips others."""
        distance = norm(quarry_at(quarry_of(self.scenario), math.exp(point[3])))
        shift = 0.5 * gap / (distance or math.inf)
        while 0.0 < abs(shift) < _MOST_SHIFT:
            tried, miss = self._nearest(point + (0.0, 0.0, 0.0, shift), np.ones(3))
            # The axis that is left worst is put right by the time alone, and then the others again.
            worst = int(abs(miss).argmax())
            delay = -miss[worst] / (self._rate(tried)[worst] or math.inf)
            if math.hypot(*miss) > WIDEST_MISS and abs(shift + delay) < _MOST_SHIFT:
                tried, miss = self._nearest(tried + (0.0, 0.0, 0.0, delay), 1.0 - np.eye(3)[worst])
            if math.hypot(*miss) <= WIDEST_MISS:
                return tried
            shift *= -_SHIFT_GROWTH
        return point

    def _nearest(self, point: Array, axes: Array) -> tuple[Array, Array]:
        """At the same time, with its miss. Each of the free axes is bolder while it errs the same way."""
        gains, last, best, least = axes * math.exp(-point[3]), np.zeros(3), point, np.full(3, math.inf)
        for _ in range(_TRIES):
            if math.hypot(*(miss := np.array(self._miss(point)))) < math.hypot(*least):
                best, least = point, miss
            if not math.hypot(*miss) > UNFELT_ROUNDING:
                break
            gains *= np.where(miss * last < 0.0, 0.5, 1.3)
            point, last = point - (*(miss * gains), 0.0), miss
        return best, least
