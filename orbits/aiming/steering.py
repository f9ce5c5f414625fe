"""Steering a near miss onto the aim point: Newton's method in a trust region, inside one kernel.

The flight time is left free, for it is the most sensitive. Of the launches that hit, this finds the nearest.
"""

import math
from typing import NamedTuple

import numpy as np

from ballistics.kernels import jitable, kernel
from ballistics.kernels.vector import ZERO, Vec, across, cross, dot, norm, put, unit, vec
from orbits.aiming.passes import PASS, Battery, fly_through
from orbits.aiming.problem import MISS, MOST_SENSITIVITY, AimProblem, Launch
from orbits.flight.integrator import TOLERANCE
from orbits.flight.shooting import fly_leg, new_legs
from orbits.flight.space import CollisionSpace
from orbits.world.frames import perpendicular
from orbits.world.tables import Record, Records

FIRST_REACH, LEAST_REACH = 0.05, 1e-6
"""How far one turn may change the launch, as shares of its speed."""
MOST_TURNS, PATIENCE = 40, 6
"""Steering is given up when so many turns have not halved the miss."""
MOST_RETURNS = 3
"""Steps back to the floor of a valley, in one turn."""
WINDOW = 0.4
"""The share by which one turn may change the flight time."""
COARSE_TOLERANCE, ON_TARGET = 2e-5, 0.05
"""For the integrator until the miss is down to so many metres. Any coarser, and touchy slopes mislead."""


class _Bounds(NamedTuple):
    least_speed: float
    most_speed: float
    longest: float
    miss: float
    """That is near enough."""


class _Remedy(NamedTuple):
    """A change of launch in two parts, of which the first may matter a thousand times as much."""

    strong: Vec
    weak: Vec


class Helm:
    """Steers one problem's launches, whatever is in their way."""

    def __init__(self, problem: AimProblem, most_steps: int) -> None:
        self.problem, self._exact = problem, Battery.of(problem, TOLERANCE)
        self._coarse = Battery.of(problem, COARSE_TOLERANCE, most_steps)
        self._legs, self._passes = new_legs(problem.shooter.kind, 1), np.zeros(2, PASS)

    def near(
        self, velocity: Vec, time: float, speeds: tuple[float, float] = (0.0, math.inf)
    ) -> Launch | None:
        """A launch that passes within ON_TARGET, by coarse flights."""
        return self._steered(self._coarse, velocity, time, _Bounds(*speeds, self.problem.longest, ON_TARGET))

    def hit(self, velocity: Vec, time: float, speeds: tuple[float, float] = (0.0, math.inf)) -> Launch | None:
        """An exact launch, within a range of speeds."""
        rough = self.near(velocity, time, speeds)
        return rough and self.exact(rough, speeds)

    def exact(self, rough: Launch, speeds: tuple[float, float] = (0.0, math.inf)) -> Launch | None:
        bounds = _Bounds(*speeds, self.problem.longest, MISS + self.problem.rounding)
        launch = self._steered(self._exact, rough.velocity, rough.time, bounds)
        return launch if launch and abs(launch.slopes).max() < MOST_SENSITIVITY else None

    def _steered(self, battery: Battery, velocity: Vec, time: float, bounds: _Bounds) -> Launch | None:
        best = self._passes[0]
        best["velocity"], best["time"] = velocity, time
        _steer(self.problem.space, battery, bounds, self._passes, self._legs)
        if not best["miss"] <= bounds.miss:
            return None
        slopes = self._legs["position"][0, 1:].copy()
        return Launch(vec(best["velocity"]), float(best["time"]), vec(best["arrival"]), slopes)


@kernel
def _steer(space: CollisionSpace, battery: Battery, bounds: _Bounds, passes: Records, legs: Records) -> None:
    """Improve the first of two PASS records. The leg is left with the slopes of a launch close to it."""
    best, tried, leg = passes[0], passes[1], legs[0]
    _try(space, battery, bounds, best, vec(best.velocity), best.time)
    if best.miss == math.inf:
        return
    speed = max(norm(vec(best.velocity)), 0.1 * norm(vec(best.arrival)))
    remedy, reach = _remedy(space, battery, bounds, best, leg), FIRST_REACH * speed
    milestone, patience = 0.5 * best.miss, PATIENCE
    for _ in range(MOST_TURNS):
        if best.miss <= bounds.miss or patience == 0 or not reach > LEAST_REACH * speed:
            return
        change = _within(remedy.strong, reach) + _within(remedy.weak, reach)
        _try(space, battery, bounds, tried, vec(best.velocity) + change, best.time)
        # Near misses lie along a bent valley. A step that runs up its side may still have gone a long way.
        worst = math.inf
        for _ in range(MOST_RETURNS):
            if not best.miss <= tried.miss < worst:
                break
            worst, back = 0.7 * tried.miss, _within(_remedy(space, battery, bounds, tried, leg).strong, reach)
            _try(space, battery, bounds, tried, vec(tried.velocity) + back, tried.time)
        if tried.miss < best.miss:
            passes[0] = tried
            if best.miss > bounds.miss:
                remedy, reach = _remedy(space, battery, bounds, best, leg), 2.0 * reach
        else:
            reach = 0.25 * min(reach, norm(change))
        milestone, patience = (
            (0.5 * best.miss, PATIENCE) if best.miss < milestone else (milestone, patience - 1)
        )


@jitable
def _within(change: Vec, reach: float) -> Vec:
    return change * min(1.0, reach / norm(change))


@jitable
def _try(
    space: CollisionSpace, battery: Battery, bounds: _Bounds, shot: Record, velocity: Vec, time: float
) -> None:
    speed = min(max(norm(velocity), bounds.least_speed), bounds.most_speed)
    put(shot.velocity, unit(velocity) * speed)
    shot.after, shot.until = (1.0 - WINDOW) * time, min((1.0 + WINDOW) * time, bounds.longest)
    fly_through(space, battery, shot)


@jitable
def _remedy(space: CollisionSpace, battery: Battery, bounds: _Bounds, shot: Record, leg: Record) -> _Remedy:
    """The least change of launch that would close the miss across the path, and keep the speed in bounds."""
    velocity = vec(shot.velocity)
    leg.start, leg.end = battery.time, battery.time + shot.time
    put(leg.position[0], battery.start.position)
    put(leg.velocity[0], battery.start.velocity + velocity)
    fly_leg(space, leg, battery.tolerance, battery.most_steps)
    remedy = _least_change(shot, leg, ZERO)
    speed, faster = norm(velocity), dot(remedy.strong + remedy.weak, unit(velocity))
    too_fast = speed > 0.999 * bounds.most_speed and speed + faster > bounds.most_speed
    too_slow = speed < 1.001 * bounds.least_speed and speed + faster < bounds.least_speed
    return _least_change(shot, leg, unit(velocity)) if too_fast or too_slow else remedy


@jitable
def _least_change(shot: Record, leg: Record, barred: Vec) -> _Remedy:
    """The singular value decomposition of two rows, which is one Jacobi rotation."""
    ahead = unit(vec(shot.arrival))
    side = perpendicular(ahead)
    up = cross(ahead, side)
    a, b = across(_gradient(leg, side), barred), across(_gradient(leg, up), barred)
    angle = 0.5 * math.atan2(2.0 * dot(a, b), dot(a, a) - dot(b, b))
    cos, sin = math.cos(angle), math.sin(angle)
    strong, weak, gap = a * cos + b * sin, b * cos - a * sin, -vec(shot.offset)
    return _Remedy(
        strong * (dot(gap, side * cos + up * sin) / (dot(strong, strong) + 1e-60)),
        weak * (dot(gap, up * cos - side * sin) / (dot(weak, weak) + 1e-60)),
    )


@jitable
def _gradient(leg: Record, direction: Vec) -> Vec:
    """Of the end's place along a direction, with respect to the launch."""
    per_x, per_y, per_z = vec(leg.position[1]), vec(leg.position[2]), vec(leg.position[3])
    return Vec(dot(per_x, direction), dot(per_y, direction), dot(per_z, direction))
