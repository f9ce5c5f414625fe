"""An aiming problem in any gravity or engine: traces the curves of hits, and perfects those it wants."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ballistics.checks import Vector, leading_vector, padded
from ballistics.drag import Resistance
from ballistics.engines import Stepping, cap_reason, over_cap
from ballistics.fields import Gravity
from ballistics.kernels.vector import ZERO, Array, Vec, across, dot, norm, unit
from ballistics.shooting import goals
from ballistics.shooting.aim_off import AimOff
from ballistics.shooting.course import Course, check_ticks
from ballistics.shooting.gauges import CROSSED, END_TURN
from ballistics.shooting.goals import Condition
from ballistics.shooting.polish import Polisher, launches_of, read_misses
from ballistics.shooting.search import Curves, Wanted, guesses, layout_of, pace_of, trace
from ballistics.shooting.slowest import slowest
from ballistics.solutions import Shot
from ballistics.uniform.problem import Problem
from ballistics.uniform.vacuum import chase_of, launch

_UNDERGROUND = "every arc that was found passes through the ground"
# Just below escape speed a shot is away for very long, and the slowest is only if it has no end.
_SPEED_PATIENCE, _SLOWEST_PATIENCE, _ENDLESS_PATIENCE = 1e4, 30.0, 1e6
_SAME_SHOT = 1e-4
# A guess that sinks by more than this share of the ground's radius is not worth perfecting.
_DEEP = 0.05
# A shot that sinks by more than this share of the way to the centre, below both of its ends, is no lob.
_DIP = 0.01
# An engine's flights jump where a tick meets a hard edge, so a failed guess is tilted by these angles.
_RETRIES = (0.003, -0.003, 0.01, -0.01)


class FieldProblem(Problem):
    """As a `Problem` it has the gravity at the origin, which defines up for the launch."""

    def __init__(
        self,
        origin: Vector,
        target: Vector,
        gravity: Gravity,
        velocity: Vector | None,
        acceleration: Vector | None,
        shooter: Vector | None,
        drag: Resistance | None,
        stepping: Stepping,
        *,
        gives_way: bool = True,
    ) -> None:
        """`gives_way` lets a goal be missed by a hair where float32 would otherwise miss the target."""
        start, size = leading_vector("origin", origin)
        self._course = Course(start, gravity, drag, stepping, size)
        pull = self._course.start_gravity[:size]
        super().__init__(start[:size], target, pull, velocity, acceleration, shooter, None)
        self.drag, self._scenario, self._gives_way = drag, self.scenario, gives_way
        self._course = self._course.between(self._scenario.target - self._scenario.origin)
        self._layout = layout_of(self._course, self._scenario, size)
        self._scale(0.0)

    def _scale(self, speed: float) -> None:
        """Suit the flights to a speed that is typical of the goal."""
        layout = self._layout
        self._pace = pace_of(layout, self._scenario, self._course, speed)
        self._slow = 0.1 * self._pace
        length = layout.distance or self._pace**2 / (layout.g or 1.0)
        self._course = self._course.scaled(length)
        self._rough = self._course.rough(max(length / self._pace, self._pace / (layout.g or math.inf)))

    def _trace(self, **wanted: float) -> Curves:
        return trace(self._rough, self._scenario, self._layout, self._pace, Wanted(**wanted))

    def _launches(self, points: Array) -> Array:
        return launches_of(np.atleast_2d(points), self._scenario)

    def _polish(self, course: Course, goal: Condition, guess: Array, allowance: Vec = ZERO) -> Array | None:
        scenario = self._scenario._replace(target=self._scenario.target + allowance)
        polisher = Polisher(course, self._rough, scenario, self._layout.axes, self._slow)
        point = polisher.polish(goal, guess)
        for angle in _RETRIES if course.stepping.dt and course.forces.callback else ():
            if point is None:
                tilt = np.cross(self._layout.axes[2], guess[:3]) * angle
                point = polisher.polish(goal, guess + (*tilt, angle))
        return point

    def _too_fast(self, point: Array) -> bool:
        return over_cap(self._course.stepping, Vec(*point[:3].tolist()) + self._scenario.shooter_velocity)

    def _perfect(self, goal: Condition, guess: Array) -> Array | None:
        """The hit near a guess, unless the ground or the engine's cap is in its way."""
        course = self._course
        point = self._polish(course.uncapped(), goal, guess)
        if point is not None and course.stepping.max_speed < math.inf:
            point = None if self._too_fast(point) else self._polish(course, goal, point)
            if point is None or self._too_fast(point):
                self.obstacle = cap_reason(course.stepping)
                return None
        if point is not None and course.depths and course.sinking(self._launches(point))[0] > 0.0:
            self.obstacle = self.obstacle or _UNDERGROUND
            return None
        return point

    def _values(self, course: Course, goal: Condition, points: Array) -> Array:
        return goal.measure(read_misses(course, goal, points, self._scenario) if goal.gauge else points)

    def _values_along(self, goal: Condition, rows: Array) -> Array:
        """Where a value costs a flight, those far from any zero are filled in between every fourth."""
        if goal.gauge is None:
            return goal.measure(rows)
        values, wanted = np.full(len(rows), math.nan), np.zeros(len(rows), bool)
        wanted[1::4] = True

        def fill() -> None:
            flown = wanted & ~np.isnan(rows[:, 3])
            values[flown] = self._values(self._rough, goal, rows[flown])

        fill()
        starts, ends = values[1:-4:4].copy(), values[5::4].copy()
        far = np.minimum(abs(starts), abs(ends)) > abs(ends - starts)
        wanted[1::4] = False
        for step in (1, 2, 3):
            values[1 + step : -1 : 4] = starts + (ends - starts) * (step / 4)
            wanted[1 + step : -1 : 4] = ~far & ~(np.isnan(starts) & np.isnan(ends))
        fill()
        return values

    def _meeting(self, goal: Condition, curves: Curves) -> list[Array]:
        rows = curves.sampled(8)
        values = self._values_along(goal, rows)
        # Smooth flight that stands in for an engine's is only good to about this much.
        doubt = 0.03 if self._course.stepping.dt and not self._rough.stepping.dt else 0.005
        found = guesses(rows, values, doubt)
        deep = self._rough.sinking(self._launches(found)) > _DEEP
        points: list[Array] = []
        for guess in found[~deep]:
            point = self._perfect(goal, guess)
            if point is not None and not any(self._same(point, other) for other in points):
                points.append(point)
        if deep.any():
            self.obstacle = self.obstacle or _UNDERGROUND
        return self._most_direct_first(points)

    def _most_direct_first(self, points: list[Array]) -> list[Array]:
        """Without those that go too far round."""
        if not (points and self._course.sources):
            return points
        turns = self._course.read(self._launches(np.array(points)))[:, END_TURN]
        return [points[index] for index in turns.argsort() if turns[index] < self._course.most_turn - 1e-4]

    def _same(self, a: Array, b: Array) -> bool:
        scale = math.hypot(*a[:3]) + self._slow
        return bool(math.dist(a[:3], b[:3]) / scale + abs(a[3] - b[3]) < _SAME_SHOT)

    def _shots(self, goal: Condition, points: list[Array], time: float | None = None) -> list[Shot]:
        """A `time` that was asked for is given back as it is, and not through its logarithm."""
        shots: list[Shot] = []
        for point in points:
            if self._course.stepping.single_kept:
                polish = partial(self._polish, self._course, goal)
                point = AimOff(self._course, self._scenario, polish, goal.fixes_time, self._gives_way).best(
                    point
                )
            seconds = math.exp(point[3])
            seconds = time if time and math.isclose(time, seconds, rel_tol=1e-7) else seconds
            shots += self._shot(Vec(*point[:3].tolist()), seconds)
        return shots

    def _shot_at(self, point: Array) -> list[Shot]:
        return self._shots(goals.with_time(math.exp(point[3])), [point])

    def _shots_meeting(self, goal: Condition, curves: Curves, time: float | None = None) -> list[Shot]:
        return self._shots(goal, self._meeting(goal, curves), time)

    def at_speed(self, speed: float) -> list[Shot]:
        if speed == 0.0:
            least, shots = self.slowest_shot()
            return [
                replace(shot, velocity=0.0 * shot.velocity) for shot in shots if least < 1e-7 * self._pace
            ]
        self._scale(speed)
        curves = self._trace(speed=speed, patience=_SPEED_PATIENCE)
        return self._shots_meeting(goals.with_speed(speed, self._slow), curves)

    def high_arc(self, shots: list[Shot]) -> Shot | None:
        """With no ground, the longest shots dive past the centre. A lob keeps above its lower end."""
        if len(shots) < 2 or not (course := self._course.grounded()):
            return None
        shooter = self._scenario.shooter_velocity
        launches = np.array([[*(Vec(*padded(shot.velocity)) + shooter), shot.time] for shot in shots])
        lobs = [shot for shot, depth in zip(shots, course.sinking(launches)) if depth < _DIP]
        return max(lobs, key=lambda shot: shot.time, default=None)

    def at_time(self, time: float) -> list[Shot]:
        check_ticks("time", time, self._course.stepping)
        if not self._course.sources and (shots := self.near(launch(chase_of(self._scenario), time), time)):
            return shots
        self._scale(self._layout.distance / time)
        return self._shots_meeting(goals.with_time(time), self._trace(time=time), time)

    def near(self, velocity: Vec, time: float) -> list[Shot]:
        """The shot at that time that a guess leads to."""
        self._scale(norm(velocity))
        point = self._perfect(goal := goals.with_time(time), np.array([*velocity, math.log(time)]))
        return [] if point is None else self._shots(goal, [point], time)

    def at_apex(self, clearance: float, up: Vec) -> list[Shot]:
        g = norm(self._scenario.gravity)
        self._scale(math.sqrt(2.0 * g * clearance))
        shots = self._shots_meeting(goals.with_apex(clearance, g, self._slow), self._trace())
        # Within one tick a flight is straight, and has no apex.
        return [shot for shot in shots if shot.time > self._course.stepping.dt]

    def at_elevation(self, degrees: float, up: Vec) -> list[Shot]:
        goal, curves = goals.with_elevation(math.radians(degrees), up), self._trace()
        plumb = abs(np.sin(goal.measure(curves.nodes))) < 1e-3
        if abs(degrees) == 90.0 and plumb.sum() > 0.9 * len(plumb):
            # The target is straight above or below, so no one speed is the answer.
            return []
        return self._shots_meeting(goal, curves)

    def at_ground_speed(self, speed: float, up: Vec) -> list[Shot]:
        self._scale(speed)
        return self._shots_meeting(goals.with_ground_speed(speed, up, self._slow), self._trace())

    def over_wall(self, top: Vec, margin: float, up: Vec) -> list[Shot] | None:
        """The wall stands along the up of its own place. Round a planet, every wall is on some way."""
        to_top, to_target = top - self._scenario.origin, self._scenario.target - self._scenario.origin
        pull = self._course.gravity_at(to_top)
        up = unit(-pull) if 0.0 < norm(pull) < math.inf else up
        level = across(to_target, up)
        normal = unit(level if norm(level) > 1e-9 * norm(to_target) else across(to_top, up))
        distance = dot(to_top, normal)
        between = self._course.sources or 0.0 < distance < dot(to_target, normal)
        if not (between and abs(distance) > 1e-12 * norm(to_top)):
            return None
        goal, curves = goals.grazing(to_top + up * margin, normal, up), self._trace()
        points, lowest = self._meeting(goal, curves), self._slowest(curves)[1]
        if lowest is not None and self._values(self._course, goal, lowest[None])[0] > 1e-6:
            points.append(lowest)
        readings = read_misses(self._course, goal, np.reshape(points, (-1, 4)), self._scenario)
        kept = [point for point, crossed in zip(points, readings[:, CROSSED]) if crossed]
        return [shot for point in kept for shot in self._shot_at(point)]

    def slowest_shot(self) -> tuple[float, list[Shot]]:
        self._scale(0.0)
        speed, point = self._slowest(self._trace(patience=_SLOWEST_PATIENCE))
        if point is None and speed < math.inf:
            speed, point = self._slowest(self._trace(patience=_ENDLESS_PATIENCE))
        if point is None:
            return (speed if speed > 1e-4 * self._pace else 0.0), []
        return speed, self._shot_at(point)

    def slowest(self) -> tuple[float, float]:
        speed, shots = self.slowest_shot()
        return speed, shots[0].time if shots else math.nan

    def _slowest(self, curves: Curves) -> tuple[float, Array | None]:
        rows = curves.sampled(2 if self._course.depths else 8)
        sinking, known = np.zeros(len(rows)), ~np.isnan(rows[:, 3])
        sinking[known] = self._rough.sinking(self._launches(rows[known]))
        if (sinking > 0.0).any():
            self.obstacle = self.obstacle or _UNDERGROUND
        return slowest(rows, sinking, self._perfect, self._slow)
