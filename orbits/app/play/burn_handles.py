"""Where a burn and its six handles are in the picture of the map, and what dragging them does.

Points are in half-heights of the picture, from its middle.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Vec, vec
from orbits.app.play.flying.burns import HANDLES, Burn, BurnHandle, speed_step
from orbits.app.play.session import Session
from orbits.app.play.trails import Trail
from orbits.app.play.turning import TurningFrame
from orbits.app.scene.rendering.camera import axes_of
from orbits.world.frames import UNTURNED, rotate, unrotate

ARM = 0.17
GRIP_RADIUS = 0.04
LEAST_ANGLE = math.radians(32)
"""Handles are kept this far apart, however the map is turned."""
FINE_STEPS, COARSE_STEPS = 100.0, 400.0
"""A drag of one half-height makes the sum of these; the second grows as the square of its length."""
LEAP = 0.3
"""Where the path passes over itself, a drag keeps to its own turn: the whole path counts as this far."""


class HandleMark(NamedTuple):
    handle: BurnHandle
    sign: int
    x: float
    y: float


class BurnGrip(NamedTuple):
    """A drag, as it began."""

    handle: BurnHandle
    burn: Burn
    start: tuple[float, float]
    way: tuple[float, float]
    """The direction in which the handle's value grows."""


def on_trail(session: Session, trail: Trail, t: float) -> Vec:
    """The world point at which a predicted path is drawn for a time."""
    shown = session.map_view.shown(trail) if session.map_open else trail
    origin, attitude = shown.placement(session.view)
    point = _point_at(shown, t)
    return origin + (point if attitude is UNTURNED else rotate(attitude, point))


_point_at = lru_cache(maxsize=16)(Trail.point_at)


@lru_cache(maxsize=1)
def _turned_axes(turning: TurningFrame, axes: tuple[Vec, ...], time: float) -> list[Vec]:
    return list(map(vec, turning.local(np.array(axes), np.full(len(axes), time))))


def handles(session: Session) -> list[HandleMark]:
    """The burn itself, whose handle is its time, comes first. Empty if there is none in front of the eye."""
    plan, camera = session.navigator.plan, session.camera
    if not (plan and session.course and session.game.sim.time < plan.burn.time):
        return []
    trail, time = session.course.trail, plan.burn.time
    if not (middle := camera.project(on_trail(session, trail, time))):
        return []
    axes = list(plan.axes)
    if turning := session.map_view.shown(trail).turning:
        attitude = turning.attitude(session.view)
        axes = [rotate(attitude, axis) for axis in _turned_axes(turning, plan.axes, time)]
    marks, angles = [HandleMark("time", 1, *middle)], list[float]()
    for handle, axis in zip(HANDLES, axes):
        right, _, up = unrotate(camera.attitude, axis)
        angle = math.atan2(up, right)
        while any(abs(math.remainder(angle - other, math.pi)) < LEAST_ANGLE for other in angles):
            angle += LEAST_ANGLE / 4
        angles.append(angle)
        for sign in (1, -1):
            reach = sign * ARM
            marks.append(
                HandleMark(
                    handle, sign, middle[0] + reach * math.cos(angle), middle[1] + reach * math.sin(angle)
                )
            )
    return marks


def grip(session: Session, x: float, y: float) -> BurnGrip | None:
    marks, burn = handles(session), session.navigator.burn
    mark = min(marks, key=lambda one: math.hypot(one.x - x, one.y - y), default=None)
    if not (mark and burn and math.hypot(mark.x - x, mark.y - y) < GRIP_RADIUS):
        return None
    way = mark.sign * (mark.x - marks[0].x) / ARM, mark.sign * (mark.y - marks[0].y) / ARM
    return BurnGrip(mark.handle, burn, (x, y), way)


def dragged(session: Session, held: BurnGrip, x: float, y: float) -> Burn | None:
    """The burn once a drag has reached a point."""
    burn, plan = session.navigator.burn, session.navigator.plan
    if not (burn and plan):
        return None
    if held.handle == "time":
        nearest = nearest_on_course(session, x, y, burn.time)
        return burn._replace(time=nearest[0]) if nearest else burn
    pull = (x - held.start[0]) * held.way[0] + (y - held.start[1]) * held.way[1]
    change = (
        pull * (FINE_STEPS + COARSE_STEPS * abs(pull)) * speed_step(plan.speed) * max(plan.speed / 800, 1.0)
    )
    return burn._replace(**{held.handle: getattr(held.burn, held.handle) + change})


def nearest_on_course(
    session: Session, x: float, y: float, near: float | None = None
) -> tuple[float, float] | None:
    """When the ship's path is nearest a point, and how near. It favours a time, or else the soonest."""
    course, camera = session.course, session.camera
    if not (course and course.coast and len(course.trail.points) > 1):
        return None
    trail = session.map_view.shown(course.trail)
    origin, attitude = trail.placement(session.view)
    seen = (trail.points @ axes_of(attitude) + np.array(origin - camera.position)) @ axes_of(
        camera.attitude
    ).T
    times = trail.times
    assert times is not None
    with np.errstate(all="ignore"):
        points = np.where(seen[:, 1:2] > 0, seen[:, ::2] * camera.zoom / seen[:, 1:2], np.nan) - (x, y)
        steps = np.diff(points, axis=0)
        shares = np.nan_to_num(-np.sum(points[:-1] * steps, axis=1) / np.sum(steps * steps, axis=1)).clip(
            0, 1
        )
    misses = np.nan_to_num(np.linalg.norm(points[:-1] + shares[:, None] * steps, axis=1), nan=math.inf)
    reached = times[:-1] + shares * np.diff(times)
    away = abs(reached - (times[0] if near is None else near)) / (times[-1] - times[0])
    best = int(np.argmin(misses + (GRIP_RADIUS * 2 if near is None else LEAP) * away))
    return float(reached[best]), float(misses[best])
