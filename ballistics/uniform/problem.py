"""An aiming problem under uniform gravity: checks its arguments, and solves it with or without air."""

import math

import numpy as np

from ballistics.checks import NOTHING, Vector, direction, leading_vector, padded, vector
from ballistics.drag import Drag, resistance_of
from ballistics.kernels.vector import Array, Vec, across, dot, norm, unit
from ballistics.polynomials import MOST_ROOTS
from ballistics.roots import ROUNDING
from ballistics.solutions import Shot, time_under
from ballistics.uniform.air import Medium
from ballistics.uniform.air_aim import NO_LAUNCH, launch_at
from ballistics.uniform.air_search import (
    MOST_SHOTS,
    air_shots_at_speed,
    find_shots,
    flight_of,
    least_air_speed,
    open_curve,
)
from ballistics.uniform.goals import Apex, Elevation, Goal, GroundSpeed, InAir, Wall
from ballistics.uniform.vacuum import (
    Scenario,
    Vectors,
    chase_of,
    launch,
    least_speed,
    scenario_of,
    shots_at_speed,
    target_at,
)


class Problem:
    __slots__ = ("dimensions", "drag", "vectors")

    obstacle = ""
    """Why shots that were found had to be dropped."""

    def __init__(
        self,
        origin: Vector,
        target: Vector,
        gravity: Vector,
        velocity: Vector | None,
        acceleration: Vector | None,
        shooter: Vector | None,
        drag: Drag | None,
    ) -> None:
        start, size = leading_vector("origin", origin)
        self.dimensions = size
        self.vectors: Vectors = (
            start,
            vector("target", target, size),
            vector("gravity", gravity, size),
            NOTHING if velocity is None else vector("target_velocity", velocity, size),
            NOTHING if acceleration is None else vector("target_acceleration", acceleration, size),
            NOTHING if shooter is None else vector("shooter_velocity", shooter, size),
        )
        self.drag = None if drag is None else resistance_of(drag, size)

    @property
    def scenario(self) -> Scenario:
        return scenario_of(self.vectors)

    @property
    def medium(self) -> Medium:
        return Medium(self.scenario.gravity, self.drag)

    def up(self, given: Vector | None = None) -> Vec | None:
        """The caller's up, or else against gravity, if there is any."""
        if given is not None:
            return Vec(*direction("up", given, self.dimensions))
        gravity = self.scenario.gravity
        return -Vec(*direction("gravity", gravity, 3)) if any(gravity) else None

    def at_speed(self, speed: float) -> list[Shot]:
        times, rows = np.empty(MOST_SHOTS), np.empty((2 * MOST_SHOTS, 3))
        if self.drag is None:
            return self._unpacked(shots_at_speed(self.vectors, speed, times, rows), times, rows)
        return self._unpacked(air_shots_at_speed(self.vectors, self.drag, speed, times, rows), times, rows)

    def at_time(self, time: float) -> list[Shot]:
        scenario = self.scenario
        if self.drag is None:
            return self._shot(launch(chase_of(scenario), time), time)
        flight = flight_of(scenario, self.drag, 0.0)
        rough = launch_at(flight, time, NO_LAUNCH, False)
        return self._shot(launch_at(flight, time, rough, True).velocity, time)

    def at_apex(self, clearance: float, up: Vec) -> list[Shot]:
        g = math.hypot(*self.scenario.gravity)
        return self._reaching(Apex(clearance, up, g), math.sqrt(2.0 * g * clearance))

    def at_elevation(self, degrees: float, up: Vec) -> list[Shot]:
        # The cosine as a sine is exactly zero at 90°.
        sine, cosine = math.sin(math.radians(degrees)), math.sin(math.radians(90.0 - abs(degrees)))
        return self._reaching(Elevation(sine, cosine, up))

    def at_ground_speed(self, speed: float, up: Vec) -> list[Shot]:
        return self._reaching(GroundSpeed(speed, up), speed)

    def over_wall(self, top: Vec, margin: float, up: Vec) -> list[Shot] | None:
        """None if the wall is not in the way."""
        scenario = self.scenario
        to_top, to_target = top - scenario.origin, scenario.target - scenario.origin
        normal = unit(across(to_target, up))
        wall = Wall(dot(to_top, up) + margin, dot(to_top, normal), normal, up)
        if not 8.0 * ROUNDING * norm(to_top) < wall.distance < dot(to_target, normal):
            return None

        def spare(shot: Shot) -> float:
            start = Vec(*padded(shot.velocity)) + scenario.shooter_velocity
            return wall.spare(self.medium, start, shot.time)

        shots = [shot for shot in self._reaching(wall) if not math.isnan(spare(shot))]
        return shots + [shot for shot in self.slowest_shot()[1] if spare(shot) > 1e-9 * norm(to_top)]

    def slowest_shot(self) -> tuple[float, list[Shot]]:
        speed, time = self.slowest()
        return speed, self.at_time(time) if time > 0.0 else []

    def _reaching(self, goal: Goal, speed: float = 0.0) -> list[Shot]:
        """`speed` is one that is typical of the goal, if it has any."""
        scenario = self.scenario
        if self.drag is None:
            return [shot for time in goal.times(scenario) if time > 0.0 for shot in self.at_time(time)]
        flight = flight_of(scenario, self.drag, speed)
        measure = InAir(goal, self.medium, scenario.shooter_velocity, 0.1 * flight.pace)
        times, rows = np.empty(MOST_SHOTS), np.empty((2 * MOST_SHOTS, 3))
        return self._unpacked(find_shots(open_curve(flight, measure), times, rows), times, rows)

    def high_arc(self, shots: list[Shot]) -> Shot | None:
        """Of shots at one speed, where it may not be the longest."""
        return None

    def slowest(self) -> tuple[float, float]:
        """The least speed that hits, and its flight time: NaN if that speed is only approached."""
        if self.drag is None:
            return least_speed(self.vectors, np.empty(MOST_ROOTS))
        return least_air_speed(self.vectors, self.drag)

    def _shot(self, velocity: Vec, time: float) -> list[Shot]:
        size, impact = self.dimensions, target_at(self.scenario, time)
        finite = all(map(math.isfinite, (*velocity, *impact)))
        return (
            [Shot(np.array(velocity[:size]), time_under(self.drag, time), np.array(impact[:size]))]
            if finite
            else []
        )

    def _unpacked(self, count: int, times: Array, rows: Array) -> list[Shot]:
        rows = rows if self.dimensions == 3 else rows[:, :2]
        return [
            Shot(rows[2 * index], time_under(self.drag, times.item(index)), rows[2 * index + 1])
            for index in range(count)
        ]
