"""The one way from a problem and a goal to a shot, or to the reason why there is none."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ballistics.kernels.vector import ZERO
from orbits.aiming.direct_arcs import direct_arc, too_slow
from orbits.aiming.families import are_alike
from orbits.aiming.fan import VOLLEYS, Fan
from orbits.aiming.forgiveness import is_forgiving, sensitivity
from orbits.aiming.goals import AimGoal, Answer, AnyRoute
from orbits.aiming.problem import GRAZED, UNSTEADY, AimProblem, Launch, Obstacle, longest_flight, rounded_up
from orbits.aiming.search import (
    EXTRA,
    PATIENT,
    QUICK,
    THOROUGH,
    THRIFTY,
    RouteSearch,
    gentlest,
    quickest,
    slowest,
)
from orbits.aiming.swings import swinging_launches, swings_past
from orbits.errors import plain
from orbits.world.tables import NONE

SLOWER, FAN_SLOWER = 0.9999, 0.98
"""Of the slowest launch so far: the most that the next may be, by conics and by the fan."""
DROP = 1e-3
"""Metres a second. Where a mere drop would hit, ever slower launches have no end."""
CREEPS = 2.0
"""Of escape speed: the most at which conics may fail between a planet and its moons."""
FURTHER = 4.0
"""How many times its limit on the flight time a refusal looks ahead, in case that is the cause."""
FEW_VOLLEYS = 3
"""For aim assist, and for other ways through a level."""
REFUSAL_VOLLEYS = 2
"""For finding how much speed a refused throw needs."""
ALIKE = 0.1
"""The share within which a second shot through a level adds nothing to the first."""
FAMILY = 12
"""How many members on each side of a launch are looked at for a better one."""
TOUCHIEST = 3.0
"""How many times as far as the gentle shot's a like error may move the quick shot's end."""
AT_ONCE = Launch(ZERO, 1e-15)


def solve(problem: AimProblem, goal: AimGoal | AnyRoute, near: Launch | None = None) -> Answer:
    """`near` is a guess at a direct arc, such as the `arc` of the answer to nearly the same problem."""
    if isinstance(goal, AnyRoute):
        if goal.via != NONE:
            return _by_way_of(problem, goal)
        return _at_exact_speed(problem, goal, goal.speed) if goal.speed else _search(problem, goal)
    found = direct_arc(problem, goal, near)
    if found.arc is None:
        return found._replace(reason=found.reason or "no such flight reaches it")
    return _judged(problem, found.arc)._replace(arc=found.arc)


def alternatives(problem: AimProblem, goal: AnyRoute, launches: Sequence[Launch]) -> Iterator[Launch]:
    """More clear launches that meet a goal: the families of some and, in a level, other ways through."""
    fan = _fan_for(problem, goal)
    for launch in launches:
        yield from fan.along(launch, 2 * FAMILY)
    if problem.in_level:
        yield from fan.launches(FEW_VOLLEYS)


def _fan_for(problem: AimProblem, goal: AnyRoute) -> Fan:
    search, via = RouteSearch(problem, 0.0), problem.world.bodies[goal.via]

    def will_do(launch: Launch) -> bool:
        return search.is_clear(launch) and (goal.via == NONE or swings_past(problem, launch, via))

    return Fan(problem, goal, problem.shooter.most_speed, will_do)


def _at_exact_speed(problem: AimProblem, goal: AnyRoute, speed: float) -> Answer:
    within = _search(problem, goal._replace(speed=None, prefer="gentle"))
    if not within.launches:
        return within
    search, fan, found = RouteSearch(problem, speed), _fan_for(problem, goal), list[Launch]()
    for near in search.crossings(speed):
        exact = problem.at_speed(near.velocity, near.time, speed)
        found += fan.along(exact, 0) if exact else fan.along(near, 4)
    if len(_distinct(found)) < 2:
        found += islice(fan.along(within.launches[0], 4 * FAMILY), 2)
    for number in range(len(VOLLEYS) if goal.depth == "fan" else 0):
        if not found or (problem.in_level and number < 2):
            found += fan.volley(number)
    slower = f"{within.launches[0].speed:.4g} m/s would hit"
    return Answer(
        _distinct(found), "" if found else f"too fast: no shot at {speed:g} m/s was found, but {slower}"
    )


def _distinct(launches: list[Launch]) -> tuple[Launch, ...]:
    kept = list[Launch]()
    for launch in sorted(launches, key=lambda launch: launch.time):
        if not any(are_alike(other, launch, 1e-3) for other in kept):
            kept.append(launch)
    return tuple(kept)


def _by_way_of(problem: AimProblem, goal: AnyRoute) -> Answer:
    if problem.buried_end():
        return _search(problem, goal)
    body = problem.world.bodies[goal.via]
    if launch := next(_swings(problem, goal), None):
        return Answer((launch,))
    limits = f"{'at' if goal.speed else 'of up to'} {problem.shooter.most_speed:g} m/s"
    sphere = f"{body.gravity_radius:g} m of {plain(body.name)}"
    return Answer(reason=f"no swing: no shot {limits} was found that passes within {sphere}")


def _swings(problem: AimProblem, goal: AnyRoute) -> Iterator[Launch]:
    fan, body = _fan_for(problem, goal), problem.world.bodies[goal.via]
    for seed in solve(problem, goal._replace(via=NONE, depth="glance")).launches:
        yield from fan.along(seed, FAMILY)
    yield from swinging_launches(fan, body)
    if body.parent is problem.home or problem.home.parent is body:
        # So near a neighbour, a flight need be like no conic, and shots in all directions often pass it.
        yield from _fan_for(problem, goal).launches(FEW_VOLLEYS + 1)


def _judged(problem: AimProblem, arc: Launch) -> Answer:
    if arc.speed > problem.shooter.most_speed * (1.0 + 1e-9):
        return too_slow(arc)
    if arc.speed < (least := problem.shooter.least_speed) * (1.0 - 1e-9):
        return Answer(reason=f"it takes only {arc.speed:.3g} m/s, and the least is {least:g}")
    if (obstacle := problem.obstacle(arc)) is GRAZED:
        return Answer(reason="it would only graze the target, and fly on")
    if obstacle is UNSTEADY:
        return Answer(reason="the flight is too long to follow")
    return Answer((), f"blocked by {obstacle}", None, obstacle.body) if obstacle else Answer((arc,))


def _search(problem: AimProblem, goal: AnyRoute) -> Answer:
    if buried := problem.buried_end():
        return Answer((), f"blocked: the {buried[0]} is inside {buried[1]}", None, buried[1].body)
    if problem.stays_home and problem.home.radius < problem.rounding and _coincide(problem):
        return Answer((AT_ONCE,))
    limit = problem.shooter.most_speed
    glance = RouteSearch(problem, limit, goal.seconds)
    launch = glance.find(limit, quickest if goal.prefer == "quick" else gentlest, QUICK)
    if problem.in_level and goal.depth != "glance" and not (launch and _passes_level_by(glance, launch)):
        if launches := _through_level(glance, goal, launch):
            return Answer(launches)
        if problem.in_one_level and goal.depth == "conics":
            return _refusal(problem, None, glance.obstacles(limit))
    elif launch:
        return Answer(_playable(glance, launch) if goal.prefer == "playable" else (launch,))
    if goal.depth == "glance":
        return Answer()
    descent, least = RouteSearch(problem, 0.0, goal.seconds), None
    for least in _ever_slower(descent, goal):
        if least.speed <= limit:
            return Answer(_playable(descent, least) if goal.prefer == "playable" else (least,))
    if goal.depth == "fan" and (found := _by_fan(glance, goal, least)):
        if found.speed <= limit:
            return Answer(_playable(descent, found) if goal.prefer == "playable" else (found,))
        least = found
    seen = glance.obstacles(limit) + descent.obstacles(limit if least else math.inf)
    refusal = _refusal(problem, least, seen)
    return _out_of_time(problem, refusal) if goal.depth == "fan" and not goal.seconds else refusal


def _passes_level_by(search: RouteSearch, launch: Launch) -> bool:
    """Whether a launch that conics found will do as it is, though there is a level near its way."""
    problem = search.problem
    return not problem.stays_home or (search.is_undisturbed and is_forgiving(problem, launch))


def _coincide(problem: AimProblem) -> bool:
    return problem.target(0.0)[0] == problem.shooter.position


def _ever_slower(search: RouteSearch, goal: AnyRoute) -> Iterator[Launch]:
    """Clear launches, each slower than the last.

    They owe nothing to the shooter's top speed, so the last of them is the answer to a request for its own
    speed, and none is the answer to a request for less.
    """
    problem, best, limit = search.problem, None, math.inf
    while launch := (
        search.find(limit, slowest, THRIFTY if best or problem.in_one_level else THOROUGH)
        # Whoever asks for less starts afresh, with other luck.
        or (best and (search := search.afresh()).find(limit, gentlest, THRIFTY))
    ):
        yield launch
        best, limit = launch, SLOWER * launch.speed
    if best and not goal.seconds:
        yield (best := search.eased(best))


def _by_fan(search: RouteSearch, goal: AnyRoute, least: Launch | None) -> Launch | None:
    """Where conics cannot be trusted: a launch within the limit, or failing that one slower than `least`."""
    problem, limit = search.problem, search.problem.shooter.most_speed
    if least is None and _coincide(problem):
        return AT_ONCE  # No throw comes back, but none is needed.
    creeps = problem.creeps
    untried = (
        not problem.in_level and limit > 0.0 and (not problem.is_confined(limit) if creeps else least is None)
    )
    if untried and (found := next(search.fan(goal, limit).launches(), None)):
        return found
    in_level = problem.in_one_level or (problem.in_level and least is None)
    # As in the descent by conics, these owe nothing to the shooter's top speed.
    volleys = REFUSAL_VOLLEYS if creeps or in_level else 0
    bound = CREEPS * problem.home.escape_speed if creeps else math.inf
    bound, found = min(bound, FAN_SLOWER * least.speed if least else math.inf), None
    while volleys and bound > 0.0:
        # In a level, one volley finds all but the narrowest ways, which are sought only for want of any.
        fan, volleys = search.fan(goal, bound), volleys if creeps or bound == math.inf else 1
        if not (seed := next(fan.launches(volleys), None)):
            break
        found = min([seed, *fan.along(seed, FAMILY)], key=lambda launch: launch.speed)
        found = found if goal.seconds else search.eased(found)
        bound = FAN_SLOWER * found.speed if found.speed > max(limit, DROP) else 0.0
    return found


def _through_level(search: RouteSearch, goal: AnyRoute, by_conics: Launch | None) -> tuple[Launch, ...]:
    """The best of the launches from the first volley that finds any."""
    problem, found = search.problem, [by_conics] if by_conics else []
    fan = search.fan(goal, problem.shooter.most_speed)
    for number in range(len(VOLLEYS) if goal.depth == "fan" else FEW_VOLLEYS):
        if found := found + list(fan.volley(number)):
            break
    if not found:
        return ()
    found.sort(key=lambda launch: launch.time)
    # A flight twice as long is worth the wait only if it is a tenth slower.
    gentlest_first = sorted(found, key=lambda launch: launch.speed * launch.time**0.15)
    gentle = gentlest_first[0]
    if goal.depth == "conics":  # Aim assist would lose a knife edge at the first step.
        gentle = next((launch for launch in gentlest_first if is_forgiving(problem, launch)), gentle)
    if goal.prefer == "gentle":
        return (gentle,)
    first = next((launch for launch in found if is_forgiving(problem, launch)), None)
    if goal.prefer == "quick" or (first and (first.time >= gentle.time or are_alike(first, gentle, ALIKE))):
        return (first or gentle,)
    return (first, gentle) if first else (gentle,)


def _playable(search: RouteSearch, gentle: Launch) -> tuple[Launch, ...]:
    """A quick, forgiving launch, and then the gentle one. A knife edge is first only for want of others."""
    problem, limit = search.problem, search.problem.shooter.most_speed
    touchiest = TOUCHIEST * sensitivity(problem, gentle) * gentle.speed

    def is_fair(launch: Launch) -> bool:
        return sensitivity(problem, launch) * launch.speed <= touchiest and is_forgiving(problem, launch)

    first = search.find(limit, quickest, EXTRA, is_fair)
    if not (first or is_fair(gentle)):
        first = search.find(limit, quickest, PATIENT, is_fair)
    return (first, gentle) if first and first.time < gentle.time else (first or gentle,)


def _refusal(problem: AimProblem, least: Launch | None, seen: Counter[Obstacle]) -> Answer:
    limit, needed = problem.shooter.most_speed, rounded_up(least.speed) if least else None
    if seen.pop(UNSTEADY, 0):
        return Answer((), "too sensitive: flights this long cannot be aimed to a centimetre", needed)
    obstacle = max(seen, key=seen.__getitem__, default=None)
    if needed and obstacle:
        reason = f"blocked by {obstacle} at any speed up to {limit:g} m/s: {needed:g} m/s would clear it"
    elif needed:
        reason = f"too slow: {limit:g} m/s cannot reach, but a speed of {needed:g} m/s would"
    elif obstacle:
        reason = f"blocked by {obstacle} at every speed tried"
    else:
        reason = f"no flight of up to {problem.longest:g} s was found at any speed"
    return Answer((), reason, needed, obstacle.body if obstacle else None)


def _out_of_time(problem: AimProblem, refusal: Answer) -> Answer:
    """The refusal, unless a longer flight would do: any up to the default limit, or an easy one beyond."""
    short = problem.longest < problem.default_longest
    bound = not (problem.stays_home or problem.creeps) and problem.falls_back(problem.shooter.most_speed)
    if not short and (bound or problem.in_one_level):
        return refusal
    longest = None if short else min(FURTHER * problem.longest, longest_flight(problem.world))
    relaxed = AimProblem(problem.scenery, problem.shooter, problem.aim_point, longest)
    longer = _search(relaxed, AnyRoute("quick", depth="fan" if short else "glance"))
    cause = f"out of time: no shot arrives within the flight time limit of {problem.longest:g} s"
    if longer.launches and (seconds := longer.launches[0].time) > problem.longest:
        return Answer(
            (), f"{cause}, but a flight of {rounded_up(seconds, 4):g} s would", refusal.needed_speed
        )
    if longer.needed_speed and not refusal.needed_speed:
        return Answer((), f"{cause}, and a longer flight needs {longer.needed_speed:g} m/s")
    return refusal
