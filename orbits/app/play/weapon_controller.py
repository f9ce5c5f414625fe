"""The weapon in hand: drawing it, aim assist, the preview, and firing."""

from ballistics.kernels.vector import Array, vec
from orbits.aiming.goals import AimGoal, FixedApex, FixedSpeed, FixedTime
from orbits.app.play import wording
from orbits.app.play.ghosts import Ghost, naive_ghosts
from orbits.app.play.messages import Tone
from orbits.app.play.trails import Forecast, Forecaster
from orbits.app.scene.rendering.camera import Camera
from orbits.game.actions import Fire, FireSolved
from orbits.game.game import Game
from orbits.game.orbit_shot import goes_into_orbit
from orbits.game.weapons import WEAPONS, Weapon
from orbits.sim.assist.aim_assist import AimAssist, AimResult, foresight
from orbits.sim.entities.projectile import Projectile

MODES = ("off", "low arc", "high arc", "fixed time", "fixed apex")
POINTING_SECONDS = 0.03
"""Assist looks again at what is under the crosshair this often; the shot at it is solved in every frame."""
LONG_SHOT_SECONDS = 15.0
FLIGHT_TIMES = (0.3, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600)
APEXES = (0.25, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100)


class WeaponController:
    """With assist on, the shot is solved in every frame, and holding the trigger keeps the same target."""

    def __init__(self) -> None:
        self.selected = WEAPONS[0].name
        self.mode = "off"
        self.forecast: Forecast | None = None
        self.last_shot: Projectile | None = None
        self._arrival: tuple[Projectile, str, float] | None = None
        """The last shot with assist, what it was aimed at, and when it gets there."""
        self.aim: AimResult | None = None
        self.ghosts_shown, self.ghosts = False, list[Ghost]()
        self._powers: dict[tuple[str, bool], float] = {}
        """How far each weapon is drawn, by eye and with assist, where the user has changed that."""
        self._last_own = ""
        self._time, self._apex = FLIGHT_TIMES.index(2), APEXES.index(5)
        self._assist: AimAssist | None = None
        self._drawn_at: int | None = None
        self._forecaster = Forecaster()
        self._since_pointing = 0.0

    @property
    def aiming(self) -> bool:
        return self._drawn_at is not None

    def weapon(self, game: Game) -> Weapon:
        return game.weapon(self.selected)

    def draw(self, game: Game) -> float:
        """From 0 to 1."""
        if self._drawn_at is None:
            return 0.0
        ticks = self.weapon(game).draw_ticks
        drawn = (game.sim.ticks - self._drawn_at) / ticks if ticks else 1.0
        return min(drawn, self._power(game))

    def setting(self, game: Game) -> str:
        """The figure that `adjust` changes."""
        goal = self._goal(game)
        if isinstance(goal, FixedSpeed):
            return wording.speed(goal.speed)
        return f"{goal.seconds:g} s" if isinstance(goal, FixedTime) else f"{goal.clearance:g} m"

    def report(self, game: Game) -> tuple[str, Tone] | None:
        """What to write under the crosshair."""
        aim, target = self.aim, self._assist.target if self._assist else None
        if aim is None:
            return self._report_by_eye(game) if self.aiming else None
        if aim.status == "out of range":
            return f"Out of range: {aim.reason}", "bad"
        if target is None:
            return ("Point at something", "plain") if self.aiming else None
        if not aim:
            return f"Searching for a way to {target.name}…", "plain"
        return f"{wording.speed(aim.speed)} to {target.name}", "good"

    def advice(self, game: Game) -> str:
        """In place of the guide's hint, while a long shot is on its way."""
        if not self._arrival:
            return ""
        shot, target, time = self._arrival
        if shot is not self.last_shot or shot.stopped or shot.expired or game.sim.time > time:
            return ""
        news = f"Your shot reaches {wording.literal(target)} in {wording.countdown(time - game.sim.time)}."
        return news + " {ride} rides with it, and {faster} speeds up time."

    def take(self, weapon: str) -> None:
        self.selected = weapon
        self.put_away()

    def own_weapon(self, game: Game) -> Weapon | None:
        """Of those for the world's own kinds, the one that is in hand or last was."""
        own = [weapon for weapon in game.weapons.values() if weapon.own]
        return min(own, key=lambda weapon: weapon.name != self._last_own, default=None)

    def take_own(self, game: Game) -> bool:
        """That one or, if it is in hand, the next. Returns whether there is any."""
        if not (last := self.own_weapon(game)):
            return False
        own = [name for name, weapon in game.weapons.items() if weapon.own]
        self._last_own = own[(own.index(last.name) + (last.name == self.selected)) % len(own)]
        self.selected = self._last_own
        self.carry_into(game)
        return True

    def carry_into(self, game: Game) -> None:
        """Put the weapon away, and give up a weapon or a mode that is not to be had in a game."""
        self.take(self.selected if self.selected in game.weapons else WEAPONS[0].name)
        self.mode = self.mode if self.mode in self._modes(game) else "low arc"

    def next_mode(self, game: Game) -> None:
        modes = self._modes(game)
        self.mode = modes[(modes.index(self.mode) + 1) % len(modes)]

    def adjust(self, game: Game, notches: int) -> None:
        if self.mode == "fixed time":
            self._time = min(max(self._time + notches, 0), len(FLIGHT_TIMES) - 1)
        elif self.mode == "fixed apex":
            self._apex = min(max(self._apex + notches, 0), len(APEXES) - 1)
        else:
            power = self._power(game) + notches / self.weapon(game).notches
            self._powers[self.selected, self.mode == "off"] = min(max(power, 0.0), 1.0)

    def lift(self, game: Game) -> None:
        self._drawn_at = game.sim.ticks

    def put_away(self) -> None:
        self._drawn_at = self.forecast = self.aim = self._assist = None
        self.ghosts = []

    def loose(self, game: Game) -> bool:
        """Fire, if the weapon was drawn and, with assist on, there is a shot."""
        shots = []
        if self.aiming and self.mode == "off":
            shots = game.apply(game.active_player, Fire(self.selected, self.draw(game)))
        elif self.aiming and self._assist and (aim := self._assist.update()).velocity is not None:
            shots = game.apply(game.active_player, FireSolved(self.selected, aim.velocity))
            if shots and self._assist.target and aim.time > LONG_SHOT_SECONDS:
                self._arrival = shots[0], self._assist.target.name, game.sim.time + aim.time
        self._drawn_at, self.last_shot = None, shots[0] if shots else self.last_shot
        return bool(shots)

    def update(self, game: Game, camera: Camera, seconds: float) -> None:
        """`camera` is the player's view at the simulation's own time."""
        self._since_pointing += seconds
        if self.mode == "off":
            self.aim = None
            velocity = self._by_eye_velocity(game) if self.aiming else None
        else:
            self.aim = self._solve(game, camera)
            velocity = self.aim.velocity
        self.forecast, self.ghosts = (None, []) if velocity is None else self._preview(game, velocity)

    def _power(self, game: Game) -> float:
        by_eye = self.mode == "off"
        return self._powers.get((self.selected, by_eye), self.weapon(game).usual_draw if by_eye else 1.0)

    def _modes(self, game: Game) -> tuple[str, ...]:
        """A time or an apex needs a choice of speeds."""
        return MODES[:3] if self.weapon(game).has_one_speed else MODES

    def _by_eye_velocity(self, game: Game) -> Array:
        return game.active_player.gaze * self.weapon(game).speed(self.draw(game))

    def _report_by_eye(self, game: Game) -> tuple[str, Tone]:
        draw, landing = self.draw(game), self.forecast.landing if self.forecast else None
        # An orbit may well end on the back of whoever threw it.
        stays_up = landing is None or landing.frame_id == game.active_player.frame_id
        speed = wording.speed(self.weapon(game).speed(draw))
        if stays_up and goes_into_orbit(game.active_player, vec(self._by_eye_velocity(game))):
            return f"{speed}: into orbit", "good"
        return speed, "plain"

    def _goal(self, game: Game) -> AimGoal:
        if self.mode == "fixed time":
            return FixedTime(float(FLIGHT_TIMES[self._time]))
        if self.mode == "fixed apex":
            return FixedApex(float(APEXES[self._apex]))
        return FixedSpeed(self.weapon(game).speed(self._power(game)), high=self.mode == "high arc")

    def _solve(self, game: Game, camera: Camera) -> AimResult:
        if self._assist is None:
            weapon = self.weapon(game)
            # A gentle lob at something near is slower than the least draw, and should not be refused.
            speeds = weapon.slowest * weapon.has_one_speed, weapon.fastest
            self._assist = AimAssist(game.sim, game.active_player, weapon.kind, speeds)
        self._assist.goal = self._goal(game)
        if not (self._assist.target and (self.aiming or self._since_pointing < POINTING_SECONDS)):
            self._since_pointing = 0.0
            self._assist.point(camera.position, camera.forward)
        return self._assist.update()

    def _preview(self, game: Game, velocity: Array) -> tuple[Forecast, list[Ghost]]:
        player, kind = game.active_player, self.weapon(game).kind
        seconds = self.weapon(game).preview_seconds + (self.aim.time if self.aim else 0.0)
        flight = game.sim.preview(player, velocity, kind=kind, duration=foresight(game.world, seconds))
        forecast = self._forecaster.shot(game.sim, flight, player.dominant_id, player.lock_id)
        if not self.ghosts_shown:
            return forecast, []
        return forecast, naive_ghosts(self._forecaster, game, kind, velocity, flight, forecast.trail)
