"""Keeping a shot at another body solved as time passes, with the searches on a thread of their own."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ballistics.vector import ZERO, Vec, norm, vec
from orbits.aiming.answers import Refusal, buried_end, persevere, refuse
from orbits.aiming.goals import FixedSpeed, FixedTime
from orbits.aiming.marks import Mark
from orbits.aiming.matching import match
from orbits.aiming.search import JUST_UNDER, QUICK, Search, flight_times, gentlest, quickest
from orbits.aiming.throws import Launch, Muzzle, Throw
from orbits.flight.scenery import Scenery

RETRY_SECONDS = 2.0
HEADROOM = 0.98
"""A search leaves some speed in hand, so that its answer lasts for a while."""

_SEARCHER = ThreadPoolExecutor(1, "aiming")


class Order(NamedTuple):
    """What is wanted, apart from the exact spot. While it stays the same, earlier work is of use."""

    carrier: int
    goal: FixedSpeed | FixedTime
    least_speed: float
    most_speed: float
    longest: float


class Fix(NamedTuple):
    """A solved shot, and how its launch was changing by the second."""

    muzzle: Muzzle
    mark: Mark
    launch: Launch
    trend: Vec = ZERO


class Follower:
    """Follows one shot from frame to frame, and searches for another when that is lost."""

    def __init__(self, order: Order, *, background: bool) -> None:
        self.order, self._background = order, background
        self._fix: Fix | None = None
        self._search: Future[Fix | Refusal] | None = None
        self._refusal: Refusal | None = None
        self._asked: tuple[float, Mark] | None = None

    def update(self, scenery: Scenery, muzzle: Muzzle, marks: Sequence[Mark]) -> Fix | Refusal | None:
        """A shot at the first mark or failing that another, or why there is none. None while searching."""
        if self._search and self._search.done():
            found, self._search = self._search.result(), None
            self._fix, self._refusal = (found, None) if isinstance(found, Fix) else (None, found)
        if self._fix:
            mark = self._fix.mark if self._fix.mark in marks else marks[0]
            self._fix = self._follow(Throw(scenery, muzzle, mark, self.order.longest), self._fix)
        if self._fix is None and self._search is None and self._is_due(muzzle.time, marks[0]):
            self._asked = muzzle.time, marks[0]
            if not self._background:
                found = _search(scenery, muzzle, marks, self.order)
                self._fix, self._refusal = (found, None) if isinstance(found, Fix) else (None, found)
            else:
                # The simulation goes on writing to its hulls.
                frozen = replace(scenery, hulls=None if scenery.hulls is None else scenery.hulls.copy())
                self._search = _SEARCHER.submit(_search, frozen, muzzle, marks, self.order)
        return self._fix or self._refusal

    def cancel(self) -> None:
        if self._search:
            self._search.cancel()

    def _is_due(self, now: float, mark: Mark) -> bool:
        if self._refusal is None or self._asked is None:
            return True
        then, asked = self._asked
        return abs(now - then) > RETRY_SECONDS or norm(mark.point - asked.point) > 1.0

    def _follow(self, throw: Throw, last: Fix) -> Fix | None:
        fix = resolve_distant(throw, last, self.order)
        return None if fix is None or throw.obstacle(fix.launch.velocity, fix.launch.time) else fix


def resolve_distant(throw: Throw, last: Fix, order: Order) -> Fix | None:
    """The launch that goes on from an earlier one, whatever is in its way."""
    elapsed, time = throw.muzzle.time - last.muzzle.time, last.launch.time
    before = last.muzzle.velocity + last.launch.velocity
    carried = last.launch.velocity
    if last.trend is not ZERO and abs(elapsed) < 0.2:
        # In the world frame, so that a step or a jump is taken out of the throw at once.
        carried = before + last.trend * elapsed - throw.muzzle.velocity
    launch = throw.at_time(carried, time, 3)
    if launch is None:
        ends = match(throw, np.array([time]), np.array([(*carried, *last.launch.arrival)]), 1e-3).ends[0]
        launch = None if np.isnan(ends[0]) else throw.at_time(vec(ends), time)
    if launch is None:
        return None
    trend = (throw.muzzle.velocity + launch.velocity - before) / elapsed if elapsed else last.trend
    if launch.speed > order.most_speed and isinstance(order.goal, FixedSpeed):
        launch = throw.at_speed(launch.velocity, time, HEADROOM * order.most_speed)
        trend = ZERO
    if launch and order.least_speed * JUST_UNDER <= launch.speed <= order.most_speed:
        return Fix(throw.muzzle, throw.mark, launch, trend)
    return None


def _search(scenery: Scenery, muzzle: Muzzle, marks: Sequence[Mark], order: Order) -> Fix | Refusal:
    goal, limit = order.goal, order.most_speed
    preference = quickest if isinstance(goal, FixedSpeed) and not goal.high else gentlest
    searches, refusal = list[Search](), None
    for mark in marks:
        throw = Throw(scenery, muzzle, mark, order.longest)
        if buried := buried_end(throw):
            refusal = refusal or buried
            continue
        times = np.array([goal.seconds]) if isinstance(goal, FixedTime) else flight_times(throw, limit)
        searches.append(Search(throw, times, order.least_speed))
        if launch := searches[-1].find(HEADROOM * limit, preference, QUICK):
            return Fix(muzzle, mark, launch)
    if refusal and not searches:
        return refusal
    first = searches[0]
    launch = persevere(first, limit)
    if launch and order.least_speed <= launch.speed <= limit:
        return Fix(muzzle, first.throw.mark, launch)
    return refuse(first, limit, launch)
