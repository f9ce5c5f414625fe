"""The rest of a ridden shot's flight."""

import math

from ballistics.kernels.vector import Array, Vec, vec
from orbits.app.play import wording
from orbits.app.play.trails import Forecast, Forecaster
from orbits.flight.prediction import Predictor
from orbits.sim.assist.aim_assist import foresight
from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.sim.entities.projectile import Projectile
from orbits.world.bodies import Body
from orbits.world.world import World

RIDE_SECONDS = 600.0
RENEWAL_SECONDS = 1.0
"""Nothing steers a shot, so its path changes only if a ship or player moves into it."""


def body_flown_past(world: World, centres: Array, position: Vec) -> Body:
    """The planet or moon that is nearest, for its size: a passing moon does not take an orbit over."""
    places = centres.tolist()
    return min(
        world.bodies,
        key=lambda body: (
            body.star,
            math.dist(position, places[body.index]) / max(body.gravity_radius, body.radius),
        ),
    )


class RideForecast:
    def __init__(self) -> None:
        self.forecast: Forecast | None = None
        """None unless a shot in flight is being ridden."""
        self._predictor, self._forecaster = Predictor(capacity=1024), Forecaster()
        self._subject: object = None
        self._age, self._made_at, self._span = 0.0, -math.inf, 0.0

    def update(self, shot: Projectile | None, seconds: float) -> None:
        """`shot` is in flight, and `seconds` of real time have passed."""
        self._age += seconds
        if shot is None:
            self.forecast = self._subject = None
            return
        sim, subject = shot.sim, (shot, shot.sim.world)
        overdue = self.forecast is not None and self.forecast.seconds_left(sim.time) == 0
        stale = self._age > RENEWAL_SECONDS or sim.time - self._made_at > self._span / 4
        if not (subject != self._subject or overdue or stale):
            return
        self._subject, self._age, self._made_at = subject, 0.0, sim.time
        self._span, kind = foresight(sim.world, RIDE_SECONDS), sim.world.kind(shot.kind)
        self._predictor.start(kind.but(bounce=0.0), shot.position, shot.velocity, sim.time, shot.thrower_id)
        # With nothing to hit, the path is drawn as the camera flies.
        home = FrameId(body_flown_past(sim.world, sim.body_positions, vec(shot.position)).index)
        self.forecast = self._forecaster.shot(
            sim, self._predictor.run(sim.scenery, self._span), home, NO_FRAME
        )

    def countdown(self, now: float) -> str:
        """In words; empty if there is no ride."""
        if self.forecast is None:
            return ""
        if landing := self.forecast.landing:
            left, hit = wording.duration(self.forecast.seconds_left(now)), landing.hit
            return f"Hits {wording.name(hit.body)} in {left}, at {wording.speed(hit.speed)}"
        return f"Hits nothing in the next {wording.duration(0.75 * self._span)}"
