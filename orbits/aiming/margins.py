"""How wrong a shot may be and still hit, found by flying it wrong."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import SimpleNamespace

import numpy as np

from ballistics.kernels.vector import Array, Vec, cross, norm, unit
from orbits.aiming.passes import Battery, closest_passes
from orbits.aiming.problem import AimProblem, Launch
from orbits.aiming.request import AimRequest
from orbits.flight.integrator import TOLERANCE
from orbits.flight.space import frame_at
from orbits.world.frames import perpendicular, rotate, unrotate
from orbits.world.tables import Records

DIRECTIONS = 24
"""In which an error of angle is flown."""
PRECISION = 1.005
"""The factor within which a limit is found."""
GROWTH = 1.6
"""Between the errors tried on the way up to the first that misses."""
LEAST_ERROR = 1e-12

_TURNS = np.arange(DIRECTIONS) * math.tau / DIRECTIONS


@dataclass(frozen=True)
class Forgiveness:
    """The greatest error of each kind, alone and either way, with which a shot still hits."""

    angle_deg: float
    speed: float
    delay: float
    """Seconds early or late, with the same aim over the ground. Infinite if the time does not matter."""
    hit_radius: float
    """A hit comes this near before it touches anything, or else touches the ship or player aimed at."""


class ShakyHand:
    """Flies one shot with errors."""

    def __init__(self, request: AimRequest, time: float, launch: Launch) -> None:
        self._request, self._time, self.launch = request, time, launch

    def __reduce__(self) -> tuple[type, tuple[()], dict[str, Forgiveness]]:
        """A copy of a shot keeps its figures, and not its world."""
        return SimpleNamespace, (), {"forgiveness": self.forgiveness}

    @cached_property
    def forgiveness(self) -> Forgiveness:
        launch, radius = self.launch, self._request.hit_radius
        least = 0.1 * radius / max(float(np.linalg.norm(launch.slopes, 2)), 1e-30)
        speed = _greatest(self._bears_speed, least, launch.speed)
        # Over a delay, the ends and all between them move by about their speeds through the world.
        pace = norm(self.problem.shooter.velocity) + norm(self.problem.target(launch.time)[1]) + launch.speed
        delay = _greatest(self._bears_delay, 0.1 * radius / (pace or 1.0), self.problem.longest)
        return Forgiveness(
            math.degrees(self.angle), speed, delay if delay < self.problem.longest else math.inf, radius
        )

    @cached_property
    def angle(self) -> float:
        """The greatest error of aim that hits, in radians."""
        launch, radius = self.launch, self._request.hit_radius
        shifts = (self._turned(1e-3, _TURNS) - launch.velocity) @ launch.slopes
        misses = 1e3 * np.linalg.norm(np.cross(shifts, unit(launch.arrival)), axis=1)
        # The limit is found in the direction that looks worst, and again in any that proves worse.
        worst, small, angle = int(misses.argmax()), 0.3 * radius / (misses.max() or 1.0), math.pi
        while angle := _greatest(partial(self._bears_angle, turns=_TURNS[[worst]]), small, angle):
            rings = ((tried, self._misses(tried, _TURNS)) for tried in (angle, angle / GROWTH))
            tried, misses = next((ring for ring in rings if ring[1].max() > radius), (0.0, misses))
            if not tried:
                break
            worst, small, angle = int(misses.argmax()), tried / 1.1, tried
        return angle

    @cached_property
    def problem(self) -> AimProblem:
        return self._problem_at(self._time)

    def bears_angle(self, angle: float) -> bool:
        return self._bears_angle(angle, _TURNS[::6]) and self._bears_angle(angle, _TURNS)

    def footprint(self, angle: float, share: float, count: int) -> Records:
        """PASS records of shots with normal errors: an angle about each axis, and a share of the speed."""
        errors = np.random.default_rng(0).normal(size=(3, count))
        launches = self._turned(angle * np.hypot(*errors[:2])[:, None], np.arctan2(*errors[:2]))
        return self._passes(self.problem, launches * (1.0 + share * errors[2])[:, None])

    def _turned(self, angles: Array | float, turns: Array) -> Array:
        ahead = unit(self.launch.velocity)
        side = perpendicular(ahead)
        aside = np.outer(np.cos(turns), side) + np.outer(np.sin(turns), cross(ahead, side))
        return np.asarray(self.launch.speed * (np.cos(angles) * np.array(ahead) + np.sin(angles) * aside))

    def _misses(self, angle: float, turns: Array) -> Array:
        # The polygon of errors lies outside their circle, so directions between its corners hit too.
        reach = min(angle / math.cos(math.pi / DIRECTIONS), math.pi)
        return self._misses_of(self.problem, self._turned(reach, turns))

    def _bears_angle(self, angle: float, turns: Array) -> bool:
        return bool(self._misses(angle, turns).max() <= self._request.hit_radius)

    def _bears_speed(self, error: float) -> bool:
        velocity = self.launch.velocity
        return self._all_hit(self.problem, np.array([velocity + unit(velocity) * e for e in (-error, error)]))

    def _bears_delay(self, delay: float) -> bool:
        return all(self._all_hit(*self._delayed(self._time + seconds)) for seconds in (delay, -delay))

    def _delayed(self, time: float) -> tuple[AimProblem, Array]:
        problem, frame_id = self._problem_at(time), self._request.origin.point.frame_id
        aim: Vec = unrotate(frame_at(self.problem.space, frame_id, self._time).attitude, self.launch.velocity)
        return problem, np.array([rotate(frame_at(problem.space, frame_id, time).attitude, aim)])

    def _problem_at(self, time: float) -> AimProblem:
        usual = self._request.problem(time)
        return replace(self._request, longest=max(usual.longest, self._patience)).problem(time)

    @property
    def _patience(self) -> float:
        """A hit on some later orbit is another shot."""
        return 1.5 * self.launch.time + min(
            2.0 * self._request.hit_radius / (norm(self.launch.arrival) or 1.0), 60.0
        )

    def _passes(self, problem: AimProblem, launches: Array) -> Records:
        return closest_passes(problem.space, Battery.of(problem, TOLERANCE), launches, 0.0, self._patience)

    def _misses_of(self, problem: AimProblem, launches: Array) -> Array:
        if norm(problem.target(0.0)[0] - problem.shooter.position) <= self._request.hit_radius:
            return np.zeros(len(launches))
        return np.asarray(self._passes(problem, launches)["miss"])

    def _all_hit(self, problem: AimProblem, launches: Array) -> bool:
        return bool(self._misses_of(problem, launches).max() <= self._request.hit_radius)


def most_forgiving(hands: Iterable[ShakyHand]) -> ShakyHand:
    """By the error of angle that each bears. Most are ruled out by one trial at the best angle so far."""
    best, *others = hands
    for hand in others:
        if hand.bears_angle(PRECISION * best.angle) and hand.angle > best.angle:
            best = hand
    return best


def _greatest(bears: Callable[[float], bool], small: float, most: float) -> float:
    """An error that is borne, just under the first that is not: by steps from a small one, then by halves."""
    low, high = min(small, most), math.inf
    while not bears(low):
        low, high = low / 4.0, low
        if low < LEAST_ERROR:
            return 0.0
    while low < most and high > PRECISION * low:
        tried = min(GROWTH * low, most) if high == math.inf else math.sqrt(low * high)
        low, high = (tried, high) if bears(tried) else (low, tried)
    return low
