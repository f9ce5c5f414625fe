"""A game being played: keys and frame times come in, and a camera and paths go out."""

import math
from dataclasses import replace

import numpy as np

from ballistics.kernels.vector import vec
from orbits.app.play.cameras import CameraRig
from orbits.app.play.checklist import Checklist
from orbits.app.play.collisions import CollisionWatch
from orbits.app.play.exploring.expedition import Expedition
from orbits.app.play.flying.navigator import Navigator
from orbits.app.play.ghosts import Ghost
from orbits.app.play.map_view import MapView
from orbits.app.play.messages import Messages
from orbits.app.play.pacing import Pacer, seconds_to_impact
from orbits.app.play.ride import RideForecast
from orbits.app.play.spent_lock import LockWatch
from orbits.app.play.steering import Steering, axis
from orbits.app.play.trails import Forecast, Forecaster, Trail
from orbits.app.play.weapon_controller import WeaponController
from orbits.app.view.frame_view import FrameView
from orbits.app.view.sightings import Lens, Sighting, sight
from orbits.game.actions import Action, LockOn, Look, Result
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.sim.entities.player import Player
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.ship import Ship
from orbits.sim.events import Event
from orbits.sim.simulation import AGENT_TICKS

RENEWAL_SECONDS = 0.1
"""The predicted path is worked out again this often."""
MAP_TURN_RATE = 80.0


class Session:
    """With a `replay`, its game is only watched: time and the cameras answer, and nothing else does."""

    def __init__(self, game: Game, replay: Replay | None = None) -> None:
        self.game, self.replay = game, replay
        self.pacer, self.messages = Pacer(), Messages()
        self.rig, self.steering, self.weapons = CameraRig(), Steering(), WeaponController()
        self.map_view, self.map_open = MapView(game.world), False
        self.torch, self.fov_deg = False, 65.0
        self.zones_shown = False
        self.checklist, self.expedition = Checklist(), Expedition(game, self.messages)
        self.kernels_ready = True
        """False on a first launch, while the kernels for paths and cameras are still being compiled."""
        self.collisions = CollisionWatch()
        self.course: Forecast | None = None
        self.ride = RideForecast()
        self.navigator = Navigator()
        self.trails: list[Trail] = []
        self.pinned: list[Ghost] = []
        """The arcs of a trial's shot, which stay where they are."""
        self.view = FrameView(game.sim)
        self.camera = self.rig.camera(game, self.view, 0.0, self.fov_deg)
        self.sightings: list[Sighting] = []
        self._grounds = np.array(game.world.usual_grounds)
        self._since_course = math.inf
        self._forecaster, self._lock_watch = Forecaster(), LockWatch()

    @property
    def player(self) -> Player:
        return self.game.active_player

    @property
    def traveller(self) -> Player | Ship:
        """The ship if the player is aboard, and else the player."""
        return self.player.ship or self.player

    @property
    def jetting(self) -> bool:
        player = self.player
        return not (player.grounded or player.ship) and (self.steering.lit or player.weightless)

    @property
    def peering(self) -> bool:
        """Whether the picture is the telescope's."""
        return self.rig.telescope.raised and not self.map_open

    @property
    def turns_ship(self) -> bool:
        """Whether looking turns the ship, rather than the player or only the camera."""
        return bool(self.player.flown_ship) and not self._glancing()

    @property
    def shown_lock(self) -> FrameId:
        """The locked frame id, unless one is on it or away riding a shot, when its bearing means nothing."""
        lock, traveller = self.player.lock_id, self.traveller
        arrived = lock == traveller.frame_id or (lock == traveller.dominant_id and self._at_rest())
        return NO_FRAME if arrived or self.rig.riding else lock

    @property
    def reference(self) -> FrameId:
        """The frame that the predicted path is drawn relative to."""
        if self.map_open:
            return self.map_view.focus
        lock, traveller = self.player.lock_id, self.traveller
        ship = self.player.ship
        if lock not in (NO_FRAME, traveller.frame_id) and not (ship and ship.autopilot.hold):
            return lock
        return self.navigator.primary_id if ship else traveller.dominant_id

    def successor(self, game: Game, same_view: bool) -> "Session":
        """A session of another game, which keeps the user's preferences."""
        session = Session(game)
        session.kernels_ready, session.checklist, session.torch = (
            self.kernels_ready,
            self.checklist,
            self.torch,
        )
        session.rig.third_person, session.rig.chase = self.rig.third_person, self.rig.chase
        session.zones_shown = self.zones_shown
        self.weapons.carry_into(game)
        session.weapons = self.weapons
        session.weapons.last_shot = None
        if same_view:
            session.map_open, session.pacer = self.map_open, self.pacer
            session.map_view.look_like(self.map_view, game)
        return session

    def apply(self, action: Action[Result]) -> Result:
        return self.game.apply(self.player, action)

    def let_go(self, *, hover: bool = False) -> None:
        """Forget the keys that are down, without firing. A `hover` may go on."""
        self.steering.let_go(hover=hover)
        self.weapons.put_away()

    def look(self, right_deg: float, up_deg: float) -> None:
        """What the mouse does: turn the player or the ship, or else only the camera."""
        if self._glancing():
            self.rig.glance(right_deg, up_deg)
        elif self.player.flown_ship:
            self.steering.push_stick(right_deg, up_deg)
        else:
            self.apply(Look(right_deg, up_deg))

    def advance(self, seconds: float) -> None:
        """Run the ticks that a frame of this length is due."""
        pacer, sim = self.pacer, self.game.sim
        self.collisions.look(self.game)
        world, impact_in, room = sim.world, self._impact_in(), self.collisions.warp_room(sim.time)
        needed_in = math.inf if self.replay else self.navigator.needed_in(sim.time)
        if needed_in <= 0:
            pacer.warp = 1
        ticks, warp = pacer.ticks(seconds, min(impact_in, room, needed_in)), pacer.warp
        self.checklist.age(seconds)
        self.expedition.age(seconds)
        while ticks and pacer.warp == warp:
            tapped = not self.replay and self.steering.steer(self.game, deaf=self.map_open or self.peering)
            count = 1 if tapped else min(ticks, AGENT_TICKS - sim.ticks % AGENT_TICKS)
            for event in (self.replay or self.expedition.explorer).step(count):
                self._notice(event)
            ticks -= count
        if sim.world.bodies is not world.bodies:
            self._follow_merger()
        if self.replay:
            self._follow(self.replay)
            return
        if self._lock_watch.is_spent(self.player):
            self.apply(LockOn(None))
        if pacer.easing and impact_in < room and self._at_rest() and not in_flight(self.rig.riding):
            pacer.warp = 1

    def compose(self, seconds: float, wait: bool = False) -> None:
        """Work out what to show; unless it is to `wait`, without the paths that take long."""
        game, self.view = self.game, FrameView(self.game.sim, self.pacer.fraction)
        self.messages.age(seconds)
        self._renew_course(seconds)
        self.ride.update(in_flight(self.rig.riding), seconds)
        ship = self.player.ship if self.kernels_ready else None
        self.navigator.update(ship, self.course, self.reference, self.steering.held, seconds)
        self.steering.throttle, self.steering.trim = self.navigator.throttle, self.navigator.trim
        self.trails = []
        turn, held = MAP_TURN_RATE * seconds, self.steering.held
        right, up = turn * axis(held, "look_right", "look_left"), turn * axis(held, "look_up", "look_down")
        if self.map_open:
            self.map_view.orbit(-right, -up)
            self.camera = self.map_view.camera(self.view, seconds)
            self.trails += self.map_view.trails(game, seconds, wait)
        else:
            if self.peering:
                self.rig.glance(right, up)
            elif not self._glancing():
                self.rig.face_front(seconds)
            self.camera = self.rig.camera(game, self.view, seconds, self.fov_deg)
            self._aim(seconds)
        self.trails += [forecast.trail for forecast in self.forecasts]
        self.trails += self.navigator.trails(self.map_open)
        if self.map_open:
            self.trails = list(map(self.map_view.shown, self.trails))
        self.trails += dict.fromkeys(ghost.trail for ghost in self.ghosts)
        self.sightings = self.sight()
        eyes = None if self.map_open or self.rig.riding else self.camera
        self.expedition.update(self.view, eyes, seconds, self.peering)
        self.steering.centre_stick(seconds)

    def sight(self) -> list[Sighting]:
        return sight(
            self.view, Lens(self.camera.position, self.camera.attitude, self.camera.zoom), self._grounds
        )

    @property
    def forecasts(self) -> list[Forecast]:
        """Those to draw. A plain jump has a course, for the warp's sake, but does not show it."""
        flying = self.map_open or self.player.flown_ship or self.jetting
        shown = (
            self.course if flying and not self.rig.riding else None,
            self.weapons.forecast,
            self.ride.forecast,
        )
        return [forecast for forecast in shown if forecast]

    @property
    def ghosts(self) -> list[Ghost]:
        return self.pinned + self.weapons.ghosts

    def _follow(self, replay: Replay) -> None:
        shots = (shot for shot in self.game.sim.projectiles if shot.thrower_id != NO_FRAME)
        self.weapons.last_shot = max(shots, key=lambda shot: shot.launch_time, default=None)
        if replay.divergence:
            self.messages.say(str(replay.divergence), "bad", "divergence")
        if replay.finished:
            self.pacer.paused = True
            self.messages.say("The replay has ended", topic="replay")

    def _follow_merger(self) -> None:
        """Drop all that knows a body by its old number."""
        world, old_map = self.game.world, self.map_view
        self.map_view, self._grounds = MapView(world), np.array(world.usual_grounds)
        self.map_view.look_like(old_map, self.game)
        self.course, self._since_course, self.pinned, self._lock_watch = None, math.inf, [], LockWatch()
        self.weapons.put_away()

    def _aim(self, seconds: float) -> None:
        player = self.player
        if player.seated or self.rig.riding or self.peering:
            self.weapons.put_away()
        elif self.kernels_ready:
            # The picture is up to a tick old, in which time the player and the ground have moved on.
            ahead = vec(player.position) - self.view.frame_of(player).origin
            self.weapons.update(
                self.game, replace(self.camera, position=self.camera.position + ahead), seconds
            )

    def _notice(self, event: Event) -> None:
        self.messages.report(event, self.game)
        self.collisions.notice(event)
        if event.kind in ("collision", "crash", "burn", "autopilot"):
            self.pacer.warp = 1
        elif event.kind == "notice":
            self.checklist.celebrate()
            self.expedition.logbook.note_tasks(self.game.guide.progress.done)

    def _glancing(self) -> bool:
        if "glance" in self.steering.held or self.rig.riding or self.replay or self.peering:
            return True
        ship = self.player.flown_ship
        return bool(ship and (ship.landed or ship.autopilot.phase or ship.autopilot.hold))

    def _at_rest(self) -> bool:
        player = self.player
        return (player.ship or player).grounded

    def _impact_in(self) -> float:
        if self.pacer.warp == 1:
            return math.inf
        self.ride.update(in_flight(self.rig.riding), 0.0)
        own = seconds_to_impact(self.player.ship or self.player, self.course, bool(self.steering.held))
        return min(own, self.ride.forecast.seconds_left(self.game.sim.time)) if self.ride.forecast else own

    def _renew_course(self, seconds: float) -> None:
        self._since_course += seconds
        if not self.kernels_ready or self._at_rest():
            self.course, self._since_course = None, math.inf
        elif self._since_course >= RENEWAL_SECONDS:
            self.course, self._since_course = self._forecaster.coast(self.traveller, self.reference), 0.0
            if self.player.flown_ship and not self.map_open:
                self.course = replace(self.course, trail=self.course.trail.rounded_near_start())


def in_flight(shot: Projectile | None) -> Projectile | None:
    return shot if shot and not (shot.expired or shot.stopped) else None
