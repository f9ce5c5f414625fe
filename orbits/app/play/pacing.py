"""From the time between frames to whole ticks."""

import math

from orbits.sim.state import DT

WARPS = (1, 2, 5, 10, 25, 50, 100)
LONGEST_FRAME = 0.25
"""After a longer stall the simulation falls behind the clock, and does not race to catch up."""
MOST_TICKS = 600
"""In one frame, so that a slow machine warps less and still answers its keys."""
EASING_SECONDS = 1.5
"""Warp eases so that an impact is always at least this much real time away, until it is down to 1×."""


class Pacer:
    """Warp runs more ticks, never longer ones."""

    def __init__(self) -> None:
        self.paused = False
        self.warp = 1
        """What was asked for."""
        self.rate = 1.0
        """What is being run: less than `warp` while an impact is near."""
        self.fraction = 1.0
        """How far through the last tick to draw."""
        self._steps = 0

    @property
    def easing(self) -> bool:
        return self.rate < self.warp

    def shift(self, notches: int) -> None:
        self.warp = WARPS[min(max(WARPS.index(self.warp) + notches, 0), len(WARPS) - 1)]

    def single_step(self) -> None:
        self.paused, self._steps = True, self._steps + 1

    def ticks(self, seconds: float, impact_in: float = math.inf) -> int:
        """How many ticks to run for a frame that took so long, with an impact so many seconds ahead."""
        self.rate = min(self.warp, max(1.0, impact_in / EASING_SECONDS))
        if self.paused:
            steps, self._steps, self.fraction = self._steps, 0, 1.0
            return steps
        due = self.fraction + min(min(seconds, LONGEST_FRAME) * self.rate / DT, MOST_TICKS)
        # The slack keeps rounding from running a tick one frame early at some frame rates.
        count = max(math.ceil(due - 1e-6) - 1, 0)
        self.fraction = due - count
        return count
