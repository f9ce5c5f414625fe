"""A search that owes nothing to conics: shoot every way, and steer the nearest misses onto the aim point.

A throw through gravity zones, or one that barely leaves a moon, is nothing like a conic.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from ballistics.kernels.vector import Array, Vec, norm, vec
from orbits.aiming.families import STRIDE, are_alike, neighbours
from orbits.aiming.goals import AnyRoute
from orbits.aiming.passes import Battery, closest_passes
from orbits.aiming.problem import GRAZED, ROUGH_TOLERANCE, AimProblem, Launch
from orbits.aiming.steering import Helm
from orbits.world.tables import NONE, Record, Records

VOLLEYS = ((300, 6), (600, 12), (1500, 24), (3000, 48), (6000, 80))
"""Shots to add, half of which go into the ground at little cost, and how many of the best to steer then."""
PARENTS, BROOD = 30, 0.4
"""So many of the best passes have this share of the next volley fired round them."""
MOST_STEPS, STEPS_PER_ZONE = 400, 6
"""Some tens of orbits."""
STEPS_IN_A_LEVEL = 100
"""Which ends a shot that swings to and fro in a zone."""
STAGES = 16
"""Of the longest flight through open space: those that end in different ones go different ways."""
SLOWEST = 0.8
"""Of the speed limit, in open space."""
LEVEL_SPEEDS = np.array([0.2, 0.5, 1.4, 3.0])
"""Of the `_natural_speed`."""
SHARES = (0.0, 0.12, 0.82, 1.0)
"""Of a volley, that is slower than each of those."""
LOB = 30.0
"""Seconds. A longer flight has left any level, and its family is slow to follow."""
NEAR_END = 1.0
"""Metres. A near miss that touches something within this of the aim point might arrive if it were exact."""
HOPES = (math.inf, math.inf, 0.8, 0.15, 0.05)
"""In a level, a volley is fired only if the best pass so far scores under this share of the distance."""
FAR = 20.0
"""Metres: the most that counts of that distance."""
INSIDE = 1.0 - 1e-12
"""Keeps a speed within a limit, after rounding."""

_STRIDES = 1.2207440846057596 ** -np.arange(1.0, 4.0)  # the root of x⁴ = x + 1, whose powers never line up


class Fan:
    """Finds exact launches that meet a goal within a speed limit, and pass a test."""

    def __init__(
        self, problem: AimProblem, goal: AnyRoute, limit: float, test: Callable[[Launch], bool]
    ) -> None:
        self.problem, self.goal, self.limit, self._test = problem, goal, limit, test
        local, self._in_level = problem.in_one_level, problem.in_level and not problem.creeps
        steps = (STEPS_IN_A_LEVEL if local else MOST_STEPS) + STEPS_PER_ZONE * len(problem.space.pieces)
        self.helm, self._walk = Helm(problem, 2 * steps), 8 if local or goal.via != NONE else 3
        self._battery = Battery.of(problem, ROUGH_TOLERANCE, steps)._replace(sees_walls=problem.hides_target)
        self._speeds = (goal.speed, goal.speed) if goal.speed else self._speed_range()
        self._flown, self._known, self._best_score = 0, list[Launch](), math.inf
        self._steered = Counter[tuple[int, float]]()
        self._waiting = self._fly(np.empty((0, 3)), 0.0)
        """Passes that have not been steered, the most promising first."""

    def launches(self, volleys: int = len(VOLLEYS)) -> Iterator[Launch]:
        for number in range(volleys):
            yield from self.volley(number)

    def volley(self, number: int) -> Iterator[Launch]:
        """What one more volley finds. They must be taken in order."""
        problem, (shots, steered) = self.problem, VOLLEYS[number]
        distance = min(norm(problem.target(0.0)[0] - problem.shooter.position), FAR)
        if self._in_level and self._best_score > HOPES[number] * distance:
            return iter(())
        self.add(self._brood(int(BROOD * shots)))
        self.add(self.scatter(shots))
        return self.steer(steered)

    def scatter(self, count: int) -> Array:
        """More launches, which evenly fill the directions and the range of speeds."""
        directions, depths = evenly_spread(self._flown, count)
        self._flown += count
        shares = SHARES if len(self._speeds) > 2 else (0.0, 1.0)
        return self.bounded(directions * np.exp(np.interp(depths, shares, np.log(self._speeds)))[:, None])

    def add(self, velocities: Array, after: Array | float = 0.0) -> None:
        """Fly launches, whose passes count only `after` some time, and rank them among the others."""
        passes = np.concatenate([self._waiting, self._fly(velocities, after)])
        passes = passes[np.argsort(passes["score"], kind="stable")[: np.isfinite(passes["score"]).sum()]]
        self._best_score = passes["score"].min(initial=self._best_score)
        # Each pass ranks lower for every better one that came the same way, and for every one steered before.
        seen, crowding = self._steered.copy(), []
        for way in self._ways(passes):
            seen[way] += 1
            crowding.append(seen[way])
        self._waiting = passes[np.argsort(passes["score"] * np.sqrt(crowding), kind="stable")]

    def steer(self, count: int) -> Iterator[Launch]:
        """What the most promising passes lead to."""
        speeds = (self.goal.speed or 0.0, self.goal.speed or INSIDE * self.limit)
        while count and len(self._waiting):
            best, self._waiting = self._waiting[0], self._waiting[1:]
            if self._is_known(_as_launch(best)):
                continue
            count -= 1
            self._steered.update(self._ways(np.array([best])))
            rough = self.helm.near(vec(best["velocity"]), float(best["time"]), speeds)
            if rough and not self._is_known(rough):
                exact = self._is_promising(rough) and self.helm.exact(rough, speeds)
                if exact and self._will_do(exact):
                    yield exact
                yield from self._beside(
                    exact or rough, 2 if self.problem.in_one_level and rough.time > LOB else self._walk
                )

    def along(self, seed: Launch, steps: int) -> Iterator[Launch]:
        """Those that will do among a launch and its family."""
        if self._will_do(seed):
            yield seed
        yield from self._beside(seed, steps)

    def _beside(self, seed: Launch, steps: int) -> Iterator[Launch]:
        self._known.append(seed)
        for before, member in neighbours(self.helm, seed, steps, self.limit):
            self._known.append(member)
            if (launch := self._at_goal(before, member)) and self._will_do(launch):
                yield launch

    def _at_goal(self, before: Launch, after: Launch) -> Launch | None:
        """The launch between two neighbours that has the goal's speed or flight time, if it fixes one."""
        speed, seconds = self.goal.speed, self.goal.seconds
        if not (wanted := speed or seconds):
            return self.helm.exact(after) if self._is_promising(after) else None
        first, second = (launch.speed if speed else launch.time for launch in (before, after))
        share = (wanted - first) / (second - first or math.inf)
        if not 0.0 < share <= 1.0:
            return None
        velocity = before.velocity + (after.velocity - before.velocity) * share
        time = before.time + (after.time - before.time) * share
        return (
            self.helm.hit(velocity, time, (speed, speed)) if speed else self.problem.at_time(velocity, wanted)
        )

    def _is_promising(self, rough: Launch) -> bool:
        """Whether a near miss is slow enough, and nothing stops it far from the aim point."""
        return rough.speed < 1.01 * self.limit and self.problem.obstacle(rough, NEAR_END) in (None, GRAZED)

    def _will_do(self, launch: Launch) -> bool:
        speed, seconds = self.goal.speed, self.goal.seconds
        if speed:
            fits = math.isclose(launch.speed, speed, rel_tol=1e-12)
        else:
            fits = self.problem.shooter.least_speed <= launch.speed <= self.limit
        return fits and launch.time == (seconds or launch.time) and self._test(launch)

    def _ways(self, passes: Records) -> Iterator[tuple[int, float]]:
        """What tells one way from another: the zones that it crosses, and about how long it takes."""
        times, problem = passes["time"] + 1e-9, self.problem
        stages = 2.0 * np.log2(times) if problem.in_one_level else STAGES * times / problem.longest
        return zip(passes["zones"].tolist(), np.floor(stages).tolist())

    def _is_known(self, launch: Launch) -> bool:
        # In a level a family is smooth. In open space, flights that start alike may differ by whole orbits.
        share = 0.5 * STRIDE if self._in_level else 0.05 * STRIDE
        early, late = launch.time / (1.0 + share), launch.time / (1.0 - share)
        return any(are_alike(known, launch, share) for known in self._known if early <= known.time <= late)

    def _fly(self, velocities: Array, after: Array | float) -> Records:
        seconds, longest = self.goal.seconds, self.problem.longest
        window = (0.7 * seconds, min(1.4 * seconds, longest)) if seconds else (after, longest)
        return closest_passes(self.problem.space, self._battery, velocities, *window)

    def _brood(self, count: int) -> Array:
        """Launches round the best so far, in the gaps between those that were flown."""
        parents = self._waiting["velocity"][:PARENTS]
        if not len(parents):
            return parents
        directions, depths = evenly_spread(self._flown, count)
        launches = parents[np.arange(count) % len(parents)]
        gap = 2.0 * max(self._flown, 1) ** (-1 / 3) * np.linalg.norm(launches, axis=1)
        return self.bounded(launches + directions * (gap * 0.05**depths)[:, None])

    def bounded(self, launches: Array) -> Array:
        """With speeds that the goal allows."""
        speeds = np.linalg.norm(launches, axis=1, keepdims=True)
        return np.asarray(launches * (self.goal.speed or np.minimum(speeds, INSIDE * self.limit)) / speeds)

    def _speed_range(self) -> tuple[float, ...]:
        problem, limit = self.problem, INSIDE * self.limit
        if not self._in_level:
            return SLOWEST * limit, limit
        natural, least = _natural_speed(problem), problem.shooter.least_speed
        fastest = min(LEVEL_SPEEDS[-1] * max(natural, least), limit)
        speeds = np.minimum(LEVEL_SPEEDS[:-1] * natural, np.array([0.4, 0.6, 1.0]) * fastest)
        return tuple(np.maximum([*speeds, fastest], max(min(least, fastest), 1e-30)).tolist())


def _natural_speed(problem: AimProblem) -> float:
    """The speed of a fall through the distance to the aim point, in the strongest gravity about."""
    zones = problem.space.world.zones
    pulls = np.linalg.norm(zones["gravity"], axis=1) + abs(zones["pull"])
    homes = np.isin(zones["body"], [body.index for chain in problem.chains for body in chain])
    pull = pulls[homes].max(initial=problem.world.bodies[problem.home.index].surface_gravity)
    pull *= abs(problem.shooter.kind.gravity_scale)
    distance = max(norm(problem.target(0.0)[0] - problem.shooter.position), 1.0)
    return math.sqrt(max(pull, 0.1) * distance)


def evenly_spread(first: int, count: int) -> tuple[Array, Array]:
    """Directions, and numbers from 0 to 1, from a sequence of which any stretch is even in both."""
    height, turn, depth = (np.arange(first, first + count) + 0.5) * _STRIDES[:, None] % 1.0
    z = 1.0 - 2.0 * height
    ring, bearing = np.sqrt(1.0 - z * z), math.tau * turn
    return np.stack([ring * np.cos(bearing), ring * np.sin(bearing), z], axis=1), depth


def _as_launch(near: Record) -> Launch:
    return Launch(Vec(*near["velocity"].tolist()), float(near["time"]))
