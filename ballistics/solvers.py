"""Aiming. Velocities, speeds and angles of launch are relative to the shooter.

Up is against gravity at the origin. With an `engine`, the launch is the one to hand to that engine.
"""

import math

from ballistics.checks import Vector, leading_vector, number, padded, vector
from ballistics.drag import Drag, resistance_of
from ballistics.engines import Engine, stepping_of
from ballistics.fields import Gravity
from ballistics.kernels.vector import Vec, across, dot
from ballistics.shooting.problem import FieldProblem
from ballistics.solutions import Shot, Solutions
from ballistics.uniform.problem import Problem

_NO_UP = "without gravity at the origin there is no up"
_TOO_MUCH_DRAG = "the drag is too strong for any speed within reason"


def _problem(
    origin: Vector,
    target: Vector,
    gravity: Gravity,
    motions: tuple[Vector | None, Vector | None, Vector | None],
    drag: Drag | None,
    engine: Engine | None,
) -> Problem:
    velocity, acceleration, shooter = motions
    if engine is None and not callable(gravity):
        return Problem(origin, target, gravity, velocity, acceleration, shooter, drag)
    start, size = leading_vector("origin", origin)
    air, stepping = resistance_of(drag, size), stepping_of(engine)
    return FieldProblem(start[:size], target, gravity, velocity, acceleration, shooter, air, stepping)


def _unreachable(gravity: Gravity) -> str:
    return "no speed within reason gets there" if callable(gravity) else _TOO_MUCH_DRAG


def solve_speed(
    origin: Vector,
    target: Vector,
    speed: float,
    gravity: Gravity,
    *,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """Every shot at `speed`: usually a low arc and a high one, and more at a runner or round a planet."""
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    speed = number("speed", speed, 0.0)
    if shots := problem.at_speed(speed):
        return Solutions(shots, high=problem.high_arc(shots))
    obstacle, (needed, time) = problem.obstacle, problem.slowest()
    if obstacle and not speed < needed < math.inf:
        return Solutions(reason=f"no shot at speed {speed:g}: {obstacle}")
    if math.isinf(needed):
        return Solutions(reason=f"out of range: {problem.obstacle or _unreachable(gravity)}")
    if needed < speed and callable(gravity):
        return Solutions(reason=f"no shot at speed {speed:g} was found, though {needed:.6g} is enough")
    origin_is_target = problem.vectors[0] == problem.vectors[1]
    if needed < speed or (needed == speed and origin_is_target):
        return Solutions(reason=f"speed {speed:g} is enough, but the shot leaves the target behind for good")
    amount = f"{'at least' if time > 0.0 else 'more than'} {needed:.6g}"
    return Solutions(reason=f"out of range at speed {speed:g}: it takes {amount}", needed_speed=needed)


def solve_time(
    origin: Vector,
    target: Vector,
    time: float,
    gravity: Gravity,
    *,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """The shots that arrive after `time`: one under uniform gravity, and otherwise the most direct first."""
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    time = number("time", time, 0.0)
    if time == 0.0:
        return Solutions(reason="no flight takes no time")
    shots = problem.at_time(time)
    unfound = "no shot with that flight time was found"
    reason = unfound if callable(gravity) else "that flight time takes a speed beyond all reason"
    return Solutions(shots, problem.obstacle or reason)


def solve_apex(
    origin: Vector,
    target: Vector,
    clearance: float,
    gravity: Gravity,
    *,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """The shots whose highest point is `clearance` above the origin or the impact, whichever is higher."""
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    clearance, up = number("clearance", clearance, 0.0), problem.up()
    if up is None:
        return Solutions(reason=f"{_NO_UP}, and no apex")
    reason = "the target is never where an arc with that apex comes down"
    if clearance == 0.0:
        reason = "with no clearance, a target level with the origin takes infinite speed"
    elif problem.drag:
        reason += f", or {_TOO_MUCH_DRAG}"
    return Solutions(problem.at_apex(clearance, up), problem.obstacle or reason)


def solve_angle(
    origin: Vector,
    target: Vector,
    elevation_deg: float,
    gravity: Gravity,
    *,
    up: Vector | None = None,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """The shots that leave at an angle above level. `up` is against gravity unless it is given.

    Up to 90° they may have any heading. Past it, they are those that lean away from where they hit.
    """
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    degrees, vertical = number("elevation_deg", elevation_deg, -90.0, 180.0), problem.up(up)
    if vertical is None:
        return Solutions(reason=f"{_NO_UP}: pass up=")
    shots = problem.at_elevation(min(degrees, 180.0 - degrees), vertical)
    if degrees > 90.0:
        start = problem.scenario.origin
        shots = [
            shot
            for shot in shots
            if dot(across(Vec(*padded(shot.velocity)), vertical), Vec(*padded(shot.impact)) - start) <= 0.0
        ]
        reason = f"no speed hits at {degrees:g}°: nothing carries such a shot back to the target"
    elif abs(degrees) == 90.0 or not any(problem.scenario.gravity):
        reason = f"at {degrees:g}° the flight is straight, so no speed hits or many do: use solve_speed"
    else:
        reason = f"no speed hits at {degrees:g}°: the target is not below that line of fire, or outruns it"
    return Solutions(shots, problem.obstacle or reason)


def solve_ground_speed(
    origin: Vector,
    target: Vector,
    ground_speed: float,
    gravity: Gravity,
    *,
    up: Vector | None = None,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """The shots that leave with this level speed. `up` is against gravity unless it is given."""
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    speed, vertical = number("ground_speed", ground_speed, 0.0), problem.up(up)
    if vertical is None:
        return Solutions(reason=f"{_NO_UP}: pass up=")
    reason = f"a ground speed of {speed:g} never reaches the target, or it is straight above or below"
    return Solutions(problem.at_ground_speed(speed, vertical), problem.obstacle or reason)


def solve_min_speed(
    origin: Vector,
    target: Vector,
    gravity: Gravity,
    *,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """The slowest shot that hits."""
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    speed, shots = problem.slowest_shot()
    if math.isinf(speed):
        return Solutions(reason=problem.obstacle or _unreachable(gravity))
    reason = f"no shot is the slowest: speeds come ever closer to {speed:.6g}"
    return Solutions(shots, reason, speed)


def solve_wall(
    origin: Vector,
    target: Vector,
    wall_top: Vector,
    gravity: Gravity,
    *,
    margin: float = 0.0,
    target_velocity: Vector | None = None,
    target_acceleration: Vector | None = None,
    shooter_velocity: Vector | None = None,
    drag: Drag | None = None,
    engine: Engine | None = None,
) -> Solutions[Shot]:
    """The shots that pass just `margin` above a wall, and the slowest shot of all if it passes higher.

    The wall is level-topped and faces the line of fire, and `wall_top` is any point of its top edge.
    """
    motions = target_velocity, target_acceleration, shooter_velocity
    problem = _problem(origin, target, gravity, motions, drag, engine)
    top = Vec(*vector("wall_top", wall_top, problem.dimensions))
    margin, up = number("margin", margin, 0.0), problem.up()
    if up is None:
        return Solutions(reason=f"{_NO_UP}, and no way over a wall")
    shots = problem.over_wall(top, margin, up)
    if shots is None:
        return Solutions(reason="the wall is not between the origin and the target")
    return Solutions(shots, problem.obstacle or "no shot both clears the wall and meets the target beyond it")
