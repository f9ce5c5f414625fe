"""The live map: its camera, its focus, and the lines on it."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, ZERO, norm, vec
from orbits.app.play.cameras import approach
from orbits.app.play.orbit_lines import free_lines, rail_lines, turning_lines
from orbits.app.play.trails import Forecaster, Trail
from orbits.app.play.turning import TurningFrame
from orbits.app.play.world_verdict import VerdictJob
from orbits.app.scene.rendering.camera import Camera
from orbits.app.view.frame_view import FrameView
from orbits.game.game import Game
from orbits.sim.entities.handles import FrameId
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.registry import Registry
from orbits.world.bodies import Body
from orbits.world.frames import UNTURNED, Quat, compose, rotate, turn
from orbits.world.primaries import primary_at
from orbits.world.world import World

FOV_DEG = 45.0
ZOOM_STEP = 1.3
FRAMING = 3.4
"""From so many of its radii away, a circle fits between the panels."""
FATE_TURNS = 3
LINES_SECONDS = 0.5
"""Paths under mutual gravity are worked out again this often."""
SHOTS_SECONDS = 0.1
"""One shot's path is worked out again this often, in turn."""
MOST_SHOTS = 7

_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="map")


class MapView:
    def __init__(self, world: World) -> None:
        self.focus = FrameId(0)
        """The body at the middle, in whose frame predicted paths are drawn."""
        self.overlays: set[str] = set()
        self.distance, self._wanted_distance = 1.0, 0.0
        self.centre = ZERO
        self._yaw, self._pitch = 0.0, math.radians(-38)
        self._glide = ZERO
        """From the focus to the middle of the picture, while one gives way to another."""
        self._bodies, self._rails = world.bodies, rail_lines(world)
        self._free: list[Trail] = []
        self._ship: list[Trail] = []
        self._pending: Future[list[Trail]] | None = None
        self.shots: dict[Projectile, Trail] = {}
        """The paths of the newest shots in flight."""
        self._since_lines = self._since_shots = math.inf
        self._forecaster = Forecaster()
        self._chosen = False
        """Whether the user has chosen the focus. Until then, the map opens on wherever the player is."""
        self._flying = False
        """Whether a heading was held when it was last opened."""
        self._pairs: dict[int, TurningFrame | None] = {}
        self._turning: TurningFrame | None = None
        self._turned: dict[Trail, Trail] = {}
        self._verdict: VerdictJob | None = None

    def open(self, game: Game) -> None:
        """Pull back to the view that was left or, at first, to the player's planet and its moons.

        The first look after taking up the cues is for the orbit, whatever was chosen before.
        """
        player, was_flying = game.active_player, self._flying
        self._flying = bool(player.ship and player.ship.autopilot.hold)
        afresh = self._flying and not was_flying
        chosen = self._chosen and not afresh
        self.centre = vec(player.position)
        body = primary_at(game.world, self.centre, game.sim.time, (player.ship or player).dominant_id).body
        while body.parent and body.parent.gm and not body.parent.star:
            body = body.parent
        if chosen or (self._wanted_distance and body.index == self.focus and not afresh):
            self._glide = self.centre - vec(game.sim.body_positions[self.focus])
        else:
            self.focus_on(game, body.index)
            self._wanted_distance = max(self._wanted_distance, FRAMING * norm(self._glide))
        self.distance, self._since_lines, self._chosen = self._wanted_distance / 10, math.inf, chosen

    def look_like(self, other: "MapView", game: Game) -> None:
        """Take over the view of a map of the world as it was before an edit, a merger or a rewind."""
        world, name = game.world, other._bodies[other.focus].name
        known = name in world.absorbed or any(body.name == name for body in world.bodies)
        # One that is not known has most likely been renamed.
        self.focus = FrameId(world.body(name).index if known else min(other.focus, len(world.bodies) - 1))
        self.overlays = other.overlays
        self._yaw, self._pitch, self._chosen = other._yaw, other._pitch, other._chosen
        self.distance, self._wanted_distance = other.distance, other._wanted_distance

    def show_all(self, game: Game) -> None:
        bodies, positions = game.world.bodies, game.sim.body_positions
        heaviest = max(bodies, key=lambda body: body.gm)
        self.focus_on(game, heaviest.index)
        width = np.linalg.norm(positions - positions[heaviest.index], axis=1).max()
        self._wanted_distance = max(3.1 * float(width), 12 * heaviest.radius)

    def focus_on(self, game: Game, index: int) -> None:
        """Move to a body, and frame its moons and its gravity radius."""
        body, positions = game.world.bodies[index], game.sim.body_positions
        moons = [
            math.dist(positions[b.index], positions[index]) for b in game.world.bodies if b.parent is body
        ]
        self.focus, self._glide = FrameId(index), self.centre - vec(positions[index])
        self._wanted_distance = FRAMING * max([body.gravity_radius, body.radius, *moons])
        self._chosen, self._since_lines = True, math.inf
        self.shots.clear()

    def pair(self, sim: Registry, index: int | None = None) -> TurningFrame | None:
        """The focus, or another body, with what it circles. None if it circles nothing."""
        world, index = sim.world, self.focus if index is None else index
        if index not in self._pairs or ((known := self._pairs[index]) and known.world is not world):
            self._pairs[index] = TurningFrame.of(world, world.bodies[index], sim.body_positions)
        return self._pairs[index]

    def verdict(self, game: Game) -> VerdictJob:
        """It is first asked for here, and again if the rails are released."""
        if not self._verdict or self._verdict.world is not game.world:
            self._verdict = VerdictJob(game.world)
        return self._verdict

    def shown(self, trail: Trail) -> Trail:
        """A predicted path as the map draws it: if the map turns, in the frame that it turns with."""
        frame = self._turning
        if not frame or trail.times is None or trail.spins or trail.frame_id != frame.body.index:
            return trail
        if trail not in self._turned:
            if len(self._turned) > 4 * MOST_SHOTS:
                del self._turned[next(iter(self._turned))]
            self._turned[trail] = replace(trail, points=frame.local(trail.points, trail.times), turning=frame)
        # The one that was asked for last is the last to be dropped.
        return self._turned.setdefault(trail, self._turned.pop(trail))

    def focus_on_next(self, game: Game) -> None:
        """Each planet is followed by its moons."""
        order = [body.index for body in sorted(game.world.bodies, key=_lineage)]
        self.focus_on(game, order[(order.index(self.focus) + 1) % len(order)])

    def orbit(self, right_deg: float, up_deg: float) -> None:
        self._yaw -= math.radians(right_deg)
        self._pitch = min(max(self._pitch + math.radians(up_deg), -1.55), 1.55)

    def zoom(self, notches: float) -> None:
        self._wanted_distance /= ZOOM_STEP**notches

    def zoom_to(self, distance: float) -> None:
        self.distance = self._wanted_distance = distance
        self._glide = ZERO

    def toggle(self, overlay: str) -> None:
        self.overlays ^= {overlay}
        self._since_lines = math.inf

    def camera(self, view: FrameView, seconds: float) -> Camera:
        top = view.sim.bounding_radius(self.focus)
        middle = view.centre(self.focus)
        farthest = 50 * (max(math.dist(centre, middle) for centre in view.centres.tolist()) + 4 * top)
        self._wanted_distance = min(max(self._wanted_distance, 1.6 * top), farthest)
        self.distance *= (self._wanted_distance / self.distance) ** approach(seconds, 0.16)
        self._glide *= 1 - approach(seconds, 0.09)
        self.centre = middle + self._glide
        frame = self._follow_turn(view)
        attitude = compose(turn(Z_AXIS * self._yaw), turn(X_AXIS * self._pitch))
        if frame:
            attitude = compose(frame.attitude(view), attitude)
        position = self.centre - rotate(attitude, Y_AXIS) * self.distance
        return Camera(position, attitude, FOV_DEG, near=self.distance * 1e-4)

    def trails(self, game: Game, seconds: float, wait: bool = False) -> list[Trail]:
        """The bodies' and shots' paths. Unless it is to `wait`, slow ones come a few frames late."""
        railed = game.world.released_at is None and not self._turning
        if railed and "fate" not in self.overlays:
            self._free = []
        else:
            self._renew_free_lines(game, seconds, wait)
        self._since_shots += seconds
        if self._since_shots > SHOTS_SECONDS:
            self._since_shots = 0.0
            self._renew_ship(game)
            self._renew_shots(game)
        return [*(self._rails if railed else []), *self._free, *self._ship, *self.shots.values()]

    def _follow_turn(self, view: FrameView) -> TurningFrame | None:
        """When the frame changes, the camera keeps its heading."""
        frame = self.pair(view.sim) if "turning" in self.overlays else None
        if frame is not self._turning:
            before, after = (
                _heading(one.attitude(view) if one else UNTURNED) for one in (self._turning, frame)
            )
            self._yaw, self._turning, self._turned, self._free = self._yaw + before - after, frame, {}, []
            self._since_lines, self._pending = math.inf, None
        return frame

    def _renew_free_lines(self, game: Game, seconds: float, wait: bool) -> None:
        self._since_lines += seconds
        if self._pending is None and self._since_lines > LINES_SECONDS:
            state = game.sim.body_positions.copy(), game.sim.body_velocities.copy()
            if "fate" in self.overlays:
                self._pending = _worker.submit(
                    free_lines, game.world, *state, FATE_TURNS, "fate", game.sim.time
                )
            elif self._turning:
                self._pending = _worker.submit(turning_lines, self._turning, game.sim.time, state[0])
            else:
                self._pending = _worker.submit(free_lines, game.world, *state, 1, "orbit", game.sim.time)
        if self._pending and (wait or self._pending.done()):
            self._free, self._pending, self._since_lines = self._pending.result(), None, 0.0

    def _renew_ship(self, game: Game) -> None:
        """With the player aboard, its path is the session's own course."""
        adrift = (s for s in game.sim.ships if s is not game.active_player.ship and not s.grounded)
        self._ship = [self._forecaster.coast(ship, self.focus).trail for ship in adrift]

    def _renew_shots(self, game: Game) -> None:
        newest = game.sim.newest_in_flight(MOST_SHOTS)
        self.shots = {shot: trail for shot, trail in self.shots.items() if shot in newest}
        if stalest := next((shot for shot in newest if shot not in self.shots), next(iter(self.shots), None)):
            self.shots.pop(stalest, None)
            self.shots[stalest] = self._forecaster.coast(stalest, self.focus, "shot").trail


def _heading(attitude: Quat) -> float:
    ahead = rotate(attitude, Y_AXIS)
    return math.atan2(-ahead.x, ahead.y)


def _lineage(body: Body) -> list[int]:
    return [*(_lineage(body.parent) if body.parent else []), body.index]
