"""Turns a launch that was solved for smooth flight into the one to give an engine."""

import math
from dataclasses import replace

import numpy as np

from ballistics.checks import Vector, leading_vector, number, optional_vector, positive, vector
from ballistics.drag import Drag, resistance_of
from ballistics.engines import (
    Engine,
    Stepping,
    cap_reason,
    engine_name,
    over_cap,
    prompt_share,
    stepping_of,
    tick,
)
from ballistics.fields import Gravity
from ballistics.kernels.vector import X_AXIS, Y_AXIS, Array, Vec, norm
from ballistics.shooting.course import MOST_TICKS, UNFELT_ROUNDING, Course, check_ticks
from ballistics.shooting.problem import FieldProblem
from ballistics.solutions import TimeInAir
from ballistics.uniform.air import Medium


def compensate(
    velocity: Vector,
    gravity: Gravity,
    dt: float | None = None,
    *,
    time: float | None = None,
    damping: float | None = None,
    engine: Engine | str | None = None,
    drag: Drag | None = None,
    origin: Vector | None = None,
) -> Array:
    """The world velocity to give an engine's body in place of the ideal `velocity`.

    Undamped and under uniform gravity, the body is then on the ideal parabola after every tick. Any other
    body cannot follow the ideal flight, so it is aimed at the point which that reaches at `time`, and is
    there at that time. `engine` is an `Engine`, or the name of one to make with `dt` and `damping`.
    Damping stands in for the `drag` that the shot was solved under, and without damping the game is taken
    to apply that drag at each tick. It need not be given where `time` is the shot's own.
    """
    given, size = leading_vector("velocity", velocity)
    launch, start = Vec(*given), optional_vector("origin", origin, size)
    air = time.resistance if drag is None and isinstance(time, TimeInAir) else resistance_of(drag, size)
    stepping = _stepping(engine, dt, damping)
    damped = stepping.kept * stepping.kept_at_end < 1.0
    pull = None if callable(gravity) else Vec(*vector("gravity", gravity, size))
    if pull is None and origin is None:
        raise ValueError("origin is needed where gravity varies: pass the launch point")
    if time is None:
        if damped or pull is None:
            cause = "with damping" if damped else "where gravity varies"
            raise ValueError(f"time is needed {cause}: pass the shot's flight time")
        lead = pull * ((prompt_share(stepping) - 0.5) * stepping.dt)
        return np.array(_allowed(launch - lead, stepping)[:size])
    time = positive("time", time)
    positive("dt", stepping.dt)
    if pull is None:
        course = Course(start, gravity, air, Stepping(), size).spanning(launch, time)
        end = Vec(*course.read(np.array([[*launch, time]]))[0, :3].tolist())
    else:
        end = Medium(pull, air).after(launch, time)[0]
    applied = None if damped else air
    if pull is not None and applied is None and not stepping.lost_by_speed:
        aimed = _linear_launch(stepping, pull, end, time)
        under_cap = norm(aimed) + norm(pull) * (time + stepping.dt) <= stepping.max_speed
        if under_cap and not _is_spoilt_by_rounding(
            Course(start, gravity, None, stepping, size), aimed, time, end
        ):
            return np.array(aimed[:size])
    check_ticks("time", time, stepping)
    if not math.isfinite(norm(end)):
        raise ValueError("velocity cannot be compensated: its flight falls into a centre of gravity")
    target = (Vec(*start) + end)[:size]
    problem = FieldProblem(
        start[:size], target, gravity, None, None, None, applied, stepping, gives_way=False
    )
    shots = problem.near(launch, time) or problem.at_time(time)
    if not shots:
        reason = problem.obstacle or "no launch in that engine arrives there at that time"
        raise ValueError(f"velocity cannot be compensated: {reason}")
    return min((shot.velocity for shot in shots), key=lambda found: math.dist(found, launch[:size]))


def _stepping(engine: Engine | str | None, dt: float | None, damping: float | None) -> Stepping:
    if isinstance(engine, Engine):
        if dt is not None and not math.isclose(number("dt", dt), engine.dt):
            raise ValueError(f"dt of {dt:g} is not the engine's {engine.dt:g}")
        return stepping_of(engine if damping is None else replace(engine, damping=damping))
    step = number("dt", dt, 0.0)
    if engine is None and (damping is None or not number("damping", damping, 0.0)):
        # Semi-implicit Euler, which most engines come to without damping.
        return Stepping(step, kick=step)
    return stepping_of(Engine(engine_name("engine", engine), step, damping=damping))


def _allowed(launch: Vec, stepping: Stepping) -> Vec:
    if over_cap(stepping, launch):
        raise ValueError(f"velocity cannot be compensated: {cap_reason(stepping)}")
    return launch


def _is_spoilt_by_rounding(course: Course, launch: Vec, time: float, end: Vec) -> bool:
    stepping = course.stepping
    single = stepping.single_kept > 0.0 and time <= MOST_TICKS * stepping.dt
    return single and norm(course.rounded_end(launch, time) - end) > UNFELT_ROUNDING


def _linear_launch(stepping: Stepping, gravity: Vec, end: Vec, time: float) -> Vec:
    """Where a tick is linear in position, velocity and gravity, a flight is a power of its matrix."""
    mean, after = tick(stepping._replace(max_speed=math.inf), X_AXIS, Y_AXIS)
    whole = np.array([[1.0, mean.x, mean.y], [0.0, after.x, after.y], [0.0, 0.0, 1.0]])
    ticks, share = divmod(time / stepping.dt, 1.0)
    # Within a tick the body moves in a straight line.
    last = np.array([1.0, mean.x * share, mean.y * share])
    _, carried, fallen = (last @ np.linalg.matrix_power(whole, int(ticks))).tolist()
    return (end / stepping.dt - gravity * float(fallen)) / float(carried)
