"""From a search to an answer: a few different shots, or why there is none."""

import math
from typing import NamedTuple

from orbits.aiming.search import EXTRA, JUST_UNDER, QUICK, THOROUGH, Search, gentlest, quickest
from orbits.aiming.throws import Launch, Throw

NEARLY = 1.02
"""A launch this much too fast may have a neighbour, between two charted flight times, that is not."""


class Refusal(NamedTuple):
    reason: str
    needed_speed: float | None = None
    """The speed of the slowest clear shot that was found."""
    blocked_by: str | None = None
    """The body or ship in the way of the shots that are slow enough."""


def answer(search: Search, max_speed: float) -> list[Launch] | Refusal:
    """A gentle and a quick clear launch within a speed."""
    if refusal := buried_end(search.throw):
        return refusal
    if first := search.find(max_speed, gentlest, QUICK):
        second = search.find(max_speed, quickest, EXTRA)
        return [first, second] if second and second.time != first.time else [first]
    found = persevere(search, max_speed)
    if found and found.speed <= max_speed:
        return [found]
    if (found is None or _may_creep(search.throw, max_speed)) and (last := search.find_by_fan(max_speed)):
        return [last]
    return refuse(search, max_speed, found)


def persevere(search: Search, max_speed: float) -> Launch | None:
    """A launch within a speed that a quick look did not find, or else the slowest that is found."""
    # Finding the slowest shows how good the guesses are, and so how far it is worth looking beyond them.
    slowest = search.slowest()
    if slowest and max_speed < slowest.speed < NEARLY * max_speed:
        slowest = search.at_speed(slowest, max_speed * JUST_UNDER) or slowest
    if slowest and slowest.speed <= max_speed:
        return slowest
    return search.find(max_speed, gentlest, THOROUGH) or slowest


def _may_creep(throw: Throw, max_speed: float) -> bool:
    """Whether a throw might just get from a planet to its moon or the like, which no conic describes."""
    leaving, arriving = throw.wells
    local = not throw.stays_home and any(body in arriving and not body.star for body in leaving)
    return local and 0.6 < max_speed / (leaving[0].escape_speed + 1e-30) < 2.0


def buried_end(throw: Throw) -> Refusal | None:
    """No search helps if the muzzle or the mark is inside something."""
    for end, around in zip(("launch point", "target"), throw.enclosures()):
        if around:
            return Refusal(f"blocked: the {end} is inside {around}", None, around.body)
    return None


def refuse(search: Search, max_speed: float, slowest: Launch | None) -> Refusal:
    obstacle = search.obstacle(max_speed)
    blocker = obstacle.body if obstacle else None
    if slowest:
        needed = rounded_up(slowest.speed)
        if obstacle:
            return Refusal(
                f"blocked by {obstacle} at any speed up to {max_speed:g} m/s: {needed:g} m/s would clear it",
                needed,
                blocker,
            )
        return Refusal(
            f"too slow: {max_speed:g} m/s cannot reach, but a speed of {needed:g} m/s would", needed
        )
    if obstacle := obstacle or search.obstacle(math.inf):
        return Refusal(f"blocked by {obstacle} at every speed tried", None, obstacle.body)
    return Refusal(f"no flight of up to {search.throw.longest:g} s was found at any speed")


def rounded_up(speed: float) -> float:
    """To four figures, so that the speed as printed is enough."""
    places = 3 - math.floor(math.log10(max(speed, 1e-9)))
    return round(math.ceil(speed * 10.0**places) / 10.0**places, places)
