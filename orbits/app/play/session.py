"""A game being played: keys and frame times come in, and a camera and paths go out."""

import math
from dataclasses import replace

from orbits.app.play.cameras import Rig, approach
from orbits.app.play.chart import Chart
from orbits.app.play.checklist import Checklist
from orbits.app.play.hands import Hands
from orbits.app.play.messages import Messages
from orbits.app.play.moment import Moment
from orbits.app.play.pacing import Pacer
from orbits.app.play.sightings import Sighting, sight
from orbits.app.play.steering import Legs, axis, fly
from orbits.app.play.trails import Forecast, Forecaster, Trail
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.sim.events import AGENT_TICKS, Event
from orbits.sim.handles import Pilotable
from orbits.world.tables import NONE

COURSE_SECONDS = 0.1
"""The predicted path is worked out again this often."""
STICK_PER_DEGREE = 0.09
MAP_TURN_RATE = 80.0


class Session:
    """With a `replay`, its game is only watched: time and the cameras answer, and nothing else does."""

    def __init__(self, game: Game, replay: Replay | None = None) -> None:
        self.game, self.replay = game, replay
        self.pacer, self.messages = Pacer(), Messages()
        self.rig, self.legs, self.hands = Rig(), Legs(), Hands()
        self.chart, self.map_open = Chart(game.world), False
        self.torch, self.fov_deg = False, 65.0
        self.checklist = Checklist()
        self.equipped = True
        """False on a first launch, while the kernels for paths and cameras are still being compiled."""
        self.alarm = ""
        """Why the game paused itself."""
        self.held: set[str] = set()
        self.course: Forecast | None = None
        self.trails: list[Trail] = []
        self.moment = Moment(game.sim)
        self.camera = self.rig.camera(game, self.moment, 0.0, self.fov_deg)
        self.sightings: list[Sighting] = []
        self._pressed: set[str] = set()
        """Since the last tick: a tap between two ticks still counts for one."""
        self._steered: set[str] | None = None
        self._stick = (0.0, 0.0)
        self._since_course = math.inf
        self._forecaster = Forecaster()

    @property
    def traveller(self) -> Pilotable:
        """The ship if the player is aboard, and else the player."""
        return self.game.player.ship or self.game.player

    @property
    def reference(self) -> int:
        """The carrier that the predicted path is drawn relative to."""
        record = self.game.player.record
        if self.map_open:
            return self.chart.focus
        locked = record["lock"] not in (NONE, self.traveller.carrier)
        return int(record["lock"] if locked else self.traveller.record["dominant"])

    def successor(self, game: Game, same_view: bool) -> "Session":
        """A session of another game, which keeps the user's preferences."""
        session = Session(game)
        session.equipped, session.checklist, session.torch = self.equipped, self.checklist, self.torch
        session.rig.third_person, session.rig.chase = self.rig.third_person, self.rig.chase
        session.hands.weapon, session.hands.mode = self.hands.weapon, self.hands.mode
        if same_view:
            session.map_open, session.pacer = self.map_open, self.pacer
            session.chart.look_like(self.chart, game)
        return session

    def press(self, action: str) -> None:
        self.held.add(action)
        self._pressed.add(action)

    def release(self, action: str) -> None:
        self.held.discard(action)

    def let_go(self) -> None:
        """Forget the keys that are down, without firing."""
        self.held, self._pressed, self._steered, self._stick = set(), set(), None, (0.0, 0.0)
        self.hands.put_away()

    def look(self, right_deg: float, up_deg: float) -> None:
        """What the mouse does: turn the player or the ship, or else only the camera."""
        if self._glancing():
            self.rig.glance(right_deg, up_deg)
        elif self.game.flown_ship:
            right, up = self._stick
            right, up = right + right_deg * STICK_PER_DEGREE, up + up_deg * STICK_PER_DEGREE
            self._stick = min(max(right, -1.0), 1.0), min(max(up, -1.0), 1.0)
        else:
            self.game.look(right_deg, up_deg)

    def advance(self, seconds: float) -> None:
        """Run the ticks that a frame of this length is due."""
        ticks = self.pacer.ticks(seconds, self._impact_in())
        was_falling = self.pacer.easing
        self.checklist.age(seconds)
        while ticks and not self.alarm:
            count = self._steer(ticks)
            for event in (self.replay or self.game).step(count):
                self._notice(event)
            ticks -= count
        if was_falling and self._at_rest():
            self.pacer.warp = 1
        if self.replay:
            self._follow(self.replay)

    def compose(self, seconds: float) -> None:
        """Work out what to show."""
        game, self.moment = self.game, Moment(self.game.sim, self.pacer.fraction)
        self.messages.age(seconds)
        self._renew_course(seconds)
        self.trails = []
        if self.map_open:
            turn = MAP_TURN_RATE * seconds
            self.chart.orbit(
                turn * axis(self.held, "look_left", "look_right"),
                turn * axis(self.held, "look_down", "look_up"),
            )
            self.camera = self.chart.camera(self.moment, seconds)
            self.trails += self.chart.trails(game, seconds, wait=math.isinf(seconds))
        else:
            if not self._glancing():
                self.rig.face_front(seconds)
            self.camera = self.rig.camera(game, self.moment, seconds, self.fov_deg)
            self._aim()
        self.trails += [forecast.trail for forecast in self.forecasts]
        self.sightings = sight(self.moment, self.camera)
        keep = 1 - approach(seconds, 0.2)
        right, up = (part * keep if abs(part) > 0.005 else 0.0 for part in self._stick)
        self._stick = right, up

    @property
    def forecasts(self) -> list[Forecast]:
        """Those to draw. A plain jump has a course, for the warp's sake, but does not show it."""
        flying = self.map_open or self.game.flown_ship or (self.legs.lit and not self.game.player.ship)
        shown = (self.course if flying and not self.rig.riding else None, self.hands.forecast)
        return [forecast for forecast in shown if forecast]

    def _steer(self, ticks: int) -> int:
        """Set the controls, and return for how many of the ticks they hold.

        Controls follow the state only on every sixth tick, so that the frame rate changes nothing.
        """
        if self.replay:
            return ticks
        game, tapped = self.game, self._pressed - self.held
        keys = set() if self.map_open else self.held | self._pressed
        if game.flown_ship:
            fly(game, keys, self._stick)
        elif keys != self._steered or game.sim.ticks % AGENT_TICKS == 0:
            self.legs.steer(game, keys)
        self._steered, self._pressed = keys, set()
        if tapped:
            return 1
        return min(ticks, AGENT_TICKS - game.sim.ticks % AGENT_TICKS) if keys else ticks

    def _follow(self, replay: Replay) -> None:
        if replay.divergence:
            self.messages.say(str(replay.divergence), "bad", "divergence")
        if replay.finished:
            self.pacer.paused = True
            self.messages.say("The replay has ended", topic="replay")

    def _aim(self) -> None:
        player = self.game.player
        if player.seated or self.rig.riding:
            self.hands.put_away()
        elif self.equipped:
            # The picture is up to a tick old, in which time the player and the ground have moved on.
            ahead = player.pose()[0] - self.moment.frame_of(player).origin
            self.hands.update(self.game, replace(self.camera, position=self.camera.position + ahead))

    def _notice(self, event: Event) -> None:
        self.messages.report(event, self.game)
        if event.kind == "collision":
            self.alarm, self.pacer.paused, self.pacer.warp = event.message, True, 1
        elif event.kind in ("crash", "burn"):
            self.pacer.warp = 1
        elif event.kind == "notice":
            self.checklist.celebrate()

    def _glancing(self) -> bool:
        if "glance" in self.held or self.rig.riding or self.replay:
            return True
        ship = self.game.flown_ship
        return bool(ship and (ship.landed or ship.autopilot.phase))

    def _at_rest(self) -> bool:
        player = self.game.player
        return player.ship.record["touching"] != NONE if player.ship else player.grounded

    def _impact_in(self) -> float:
        if self.pacer.warp == 1:
            return math.inf
        forecasts = [self.course]
        if (shot := self.rig.riding) and not shot.stopped:
            forecasts.append(self._forecaster.coast(shot, NONE))
        return min((one.seconds_left(self.game.sim.time) for one in forecasts if one), default=math.inf)

    def _renew_course(self, seconds: float) -> None:
        self._since_course += seconds
        if not self.equipped or self._at_rest():
            self.course, self._since_course = None, math.inf
        elif self._since_course >= COURSE_SECONDS:
            self.course, self._since_course = self._forecaster.coast(self.traveller, self.reference), 0.0
