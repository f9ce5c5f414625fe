"""First and third person, the cockpit, the chase camera, the telescope, and riding a shot."""

import math

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, Vec, cross, dot, norm, unit, vec
from orbits.app.play.ride import body_flown_past
from orbits.app.play.telescope import Telescope
from orbits.app.play.wreck_camera import over_wreck
from orbits.app.scene.rendering.camera import Camera, pointing
from orbits.app.view.camera_collision import clear_distance
from orbits.app.view.frame_view import FrameView
from orbits.game.game import Game
from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.sim.entities.player import EYE
from orbits.sim.entities.projectile import Projectile
from orbits.world.frames import Frame, Quat, compose, inverse, rotate, rotation_vector, turn, world_point
from orbits.world.site import horizon_dip

SHOULDER_OFFSET = Vec(0.85, -4.4, 0.25)
CHASE_OFFSET = Vec(0.0, -21.0, 4.2)
CHASE_TILT, STEEPEST_CHASE = math.radians(-14), math.radians(-70)
BENEATH = math.cos(math.radians(30))
RIDE_OFFSET = Vec(0.0, -2.6, 0.6)
RESTING_PULL_BACK = 2.2
"""The riding camera pulls back by this factor once the shot has stopped, to show what it hit."""
HORIZON_BELOW, STEEP_CLIMB = math.radians(10), math.radians(50)
LINGER_SECONDS = 2.0
SHORTEST_THIRD_PERSON = 1.3
"""With the camera any nearer than this, the helmet would fill the picture."""


def approach(seconds: float, time_constant: float) -> float:
    """The share of the remaining way to cover in a frame, so as to ease alike at any frame rate."""
    return -math.expm1(-seconds / time_constant)


class CameraRig:
    """Places the camera. It changes nothing in the game."""

    def __init__(self) -> None:
        self.third_person = False
        self.chase = False
        self.riding: Projectile | None = None
        self.telescope = Telescope()
        self.in_helmet = True
        """Whether the last camera was too near the player's head to show it."""
        self._glance = Vec(0.0, 0.0, 0.0)
        """Radians right and up, of a look round that turns neither player nor ship."""
        self._distance, self._tilt = 0.0, CHASE_TILT
        self._ride_attitude: Quat | None = None
        self._lingered, self._ride_time = 0.0, math.inf

    def switch(self, game: Game) -> None:
        if game.active_player.flown_ship:
            self.chase = not self.chase
        else:
            self.third_person = not self.third_person

    def ride(self, shot: Projectile | None) -> None:
        self.riding, self._ride_attitude, self._lingered = shot, None, 0.0
        self._ride_time = math.inf
        if shot and self.telescope.raised:
            self.telescope.toggle()

    def glance(self, right_deg: float, up_deg: float) -> None:
        if self.telescope.raised:
            self.telescope.turn(right_deg, up_deg)
            return
        right, up = self._glance.x + math.radians(right_deg), self._glance.y + math.radians(up_deg)
        self._glance = Vec(math.remainder(right, math.tau), min(max(up, -1.4), 1.4), 0.0)

    def face_front(self, seconds: float) -> None:
        self._glance *= 1 - approach(seconds, 0.12)

    def camera(self, game: Game, view: FrameView, seconds: float, fov_deg: float) -> Camera:
        if self.riding and (self.riding.expired or self._lingered > LINGER_SECONDS):
            self.ride(None)
        ignored, ship = NO_FRAME, game.active_player.flown_ship
        if self.riding:
            pivot, attitude, offset = self._behind_shot(self.riding, game, view, seconds)
        elif (wreck := game.active_player.ship) and wreck.wrecked:
            (pivot, attitude, offset), ignored = over_wreck(wreck, view), wreck.frame_id
        elif ship and self.chase and not self.telescope.raised:
            frame, ignored = view.frame_of(ship), ship.frame_id
            wanted = _tilt_to_ground(frame, view) if ship.autopilot.hold == "level" else CHASE_TILT
            self._tilt += (wanted - self._tilt) * approach(seconds, 0.8)
            pivot, attitude, offset = frame.origin, self._turned(frame.attitude, self._tilt), CHASE_OFFSET
        else:
            frame = view.frame_of(game.active_player)
            pivot = world_point(frame, EYE)
            attitude = self._turned(frame.attitude, math.radians(game.active_player.pitch_deg))
            if ship or not self.third_person or self.telescope.raised:
                self.in_helmet, self._distance, eye = True, 0.0, Camera(pivot, attitude, fov_deg)
                if self.telescope.raised:
                    up = rotate(frame.attitude, Z_AXIS)
                    return self.telescope.camera(eye, up, view, game.active_player.body)
                return eye
            offset = SHOULDER_OFFSET
        way = rotate(attitude, unit(offset))
        room = clear_distance(view, pivot, way, norm(offset), ignored)
        # It comes in at once and goes out gently.
        self._distance = min(room, self._distance + (room - self._distance) * approach(seconds, 0.15))
        self.in_helmet = offset is SHOULDER_OFFSET and self._distance < SHORTEST_THIRD_PERSON
        return Camera(pivot + way * self._distance, attitude, fov_deg)

    def _turned(self, attitude: Quat, pitch: float) -> Quat:
        facing = compose(attitude, turn(Z_AXIS * -self._glance.x))
        return compose(facing, turn(X_AXIS * (pitch + self._glance.y)))

    def _behind_shot(
        self, shot: Projectile, game: Game, view: FrameView, seconds: float
    ) -> tuple[Vec, Quat, Vec]:
        position = view.position_of(shot)
        attitude = self._ride_attitude or pointing(vec(game.active_player.gaze), vec(game.active_player.up))
        self._lingered += seconds * shot.stopped
        forward, up = _flight_and_zenith(shot, position, view, attitude)
        swing = rotation_vector(compose(pointing(forward, up), inverse(attitude)))
        # Under warp, it must keep up with a shot that turns faster.
        elapsed, self._ride_time = max(seconds, view.time - self._ride_time), view.time
        self._ride_attitude = attitude = compose(turn(swing * approach(elapsed, 0.35)), attitude)
        # An arrow's point is in whatever it has hit, so the camera backs away from its tail.
        tail = position - vec(shot.heading) * 0.3 if not game.world.kind(shot.kind).bounce else position
        return tail, self._turned(attitude, -0.1), RIDE_OFFSET * (RESTING_PULL_BACK if shot.stopped else 1.0)


def _tilt_to_ground(ship: Frame, view: FrameView) -> float:
    """A small world's horizon sinks fast with height, and would leave a level ship among stars alone."""
    down, limbs = rotate(ship.attitude, -Z_AXIS), []
    for body, centre in zip(view.sim.world.bodies, view.centres.tolist()):
        offset = Vec(*centre) - ship.origin
        if dot(unit(offset), down) > BENEATH:
            limbs.append(-horizon_dip(body.radius, norm(offset)))
    return min(max(max(limbs, default=0.0), STEEPEST_CHASE), CHASE_TILT)


def _flight_and_zenith(shot: Projectile, position: Vec, view: FrameView, attitude: Quat) -> tuple[Vec, Vec]:
    """Which way to look, along a shot's flight past the nearest body, and which way is up there."""
    sim, forward, up, dip = view.sim, rotate(attitude, Y_AXIS), rotate(attitude, Z_AXIS), 0.0
    if ship := sim.ship_with_frame(shot.cabin_id):
        frame = view.frame_of(ship)
        up = rotate(frame.attitude, Z_AXIS)
    else:
        body = body_flown_past(sim.world, view.centres, position)
        frame = view.frame(FrameId(body.index))
        distance = math.dist(position, frame.origin)
        if distance < body.gravity_radius:
            up, dip = unit(position - frame.origin), horizon_dip(body.radius, distance)
    motion = vec(shot.velocity) - frame.velocity
    return (forward if shot.stopped or norm(motion) < 3 else _toward_horizon(unit(motion), up, dip)), up


def _toward_horizon(heading: Vec, up: Vec, dip: float) -> Vec:
    """Lower a level view until it shows a horizon that is `dip` radians down; leave a steep one alone."""
    climb = math.asin(min(max(dot(heading, up), -1.0), 1.0))
    lowering = max(climb + dip - HORIZON_BELOW, 0.0) * max(1 - (climb / STEEP_CLIMB) ** 2, 0.0)
    return rotate(turn(unit(cross(up, heading)) * lowering), heading)
