"""A telescope on a mount: it turns without the player, and keeps hold of the body that it points at."""

import math
from typing import NamedTuple

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, Vec, dot, norm, unit
from orbits.app.scene.rendering.camera import Camera, pointing
from orbits.app.view.frame_view import FrameView
from orbits.world.frames import Quat, compose, inverse, rotate, shortest_turn, turn

LEAST_POWER, USUAL_POWER, MOST_POWER = 2.0, 4.0, 256.0
SMALL_IN_FIELD = 0.25
"""Radians of magnified radius. On a larger body, one is looking at some part of it."""
LEVELLING = 0.1
"""How far its up is drawn toward the player's in a frame. All the way, and it would spin at the zenith."""


class FollowedBody(NamedTuple):
    name: str
    way: Vec
    radius: float
    """In radians."""


class Telescope:
    def __init__(self) -> None:
        self.raised, self.power = False, USUAL_POWER
        self.attitude: Quat | None = None
        self._followed: FollowedBody | None = None
        """A far body, as it was at the last frame."""
        self._ground: tuple[str, Quat] | None = None
        """Or else the body underfoot, and its attitude then."""

    def toggle(self) -> None:
        self.raised, self.power = not self.raised, USUAL_POWER
        self.attitude = self._followed = self._ground = None

    def zoom(self, notches: int) -> None:
        """It closes in on a small body that it follows, which a hand could not keep in so small a field."""
        before, self.power = self.power, min(max(self.power * 2.0**notches, LEAST_POWER), MOST_POWER)
        body = self._followed
        if self.attitude and body and self.power > before and body.radius * before < SMALL_IN_FIELD:
            swing = shortest_turn(rotate(self.attitude, Y_AXIS), body.way, Z_AXIS)
            self.attitude = compose(turn(swing * (1 - (before / self.power) ** 2)), self.attitude)

    def turn(self, right_deg: float, up_deg: float) -> None:
        """The picture moves as fast at any power."""
        if self.attitude:
            swing = (X_AXIS * up_deg - Z_AXIS * right_deg) * math.radians(1 / self.power)
            self.attitude = compose(self.attitude, turn(swing))

    def camera(self, eye: Camera, up: Vec, view: FrameView, home: str | None) -> Camera:
        """`eye` is what the player sees without it, and `home` the dominant body."""
        attitude = self._carried(self.attitude, eye.position, view) if self.attitude else eye.attitude
        forward = rotate(attitude, Y_AXIS)
        self.attitude = pointing(forward, rotate(attitude, Z_AXIS) + up * LEVELLING)
        half_field = math.atan(1 / (eye.zoom * self.power))
        self._take_hold(eye.position, forward, half_field, view, home)
        return Camera(eye.position, self.attitude, math.degrees(2 * half_field))

    def _carried(self, attitude: Quat, eye: Vec, view: FrameView) -> Quat:
        world = view.sim.world
        if self._followed:
            name, before, _ = self._followed
            now = unit(view.centre(world.body(name).index) - eye)
            return compose(turn(shortest_turn(before, now, Z_AXIS)), attitude)
        if self._ground:
            name, was = self._ground
            return compose(compose(world.frame(name, view.time).attitude, inverse(was)), attitude)
        return attitude

    def _take_hold(
        self, eye: Vec, forward: Vec, half_field: float, view: FrameView, home: str | None
    ) -> None:
        in_field = []
        for body, centre in zip(view.sim.world.bodies, view.centres.tolist()):
            if body.name != home and (distance := norm(offset := Vec(*centre) - eye)) > body.radius:
                angle = math.acos(min(max(dot(offset, forward) / distance, -1.0), 1.0))
                if angle < half_field + (radius := math.asin(body.radius / distance)):
                    in_field.append((angle, FollowedBody(body.name, unit(offset), radius)))
        self._followed = min(in_field)[1] if in_field else None
        self._ground = (home, view.sim.world.frame(home, view.time).attitude) if home else None
