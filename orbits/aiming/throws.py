"""One aiming problem: a muzzle at an instant, a mark, and the world between them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ballistics.newton import Arrival, Correction, correct_speed, correct_time
from ballistics.vector import ZERO, Vec, norm, vec
from orbits.aiming.marks import POINT_REACH, Mark
from orbits.flight.arcs import KINDS, ProjectileKind
from orbits.flight.hits import Hit
from orbits.flight.integrator import TOLERANCE
from orbits.flight.prediction import Prediction, Predictor
from orbits.flight.scenery import Scenery
from orbits.flight.shooting import LEG, fly_legs, mirrored
from orbits.flight.stage import Stage
from orbits.world.tables import NONE

MISS = 1e-4
"""Metres by which a solved flight may miss."""
MOST_FLIGHTS = 10
MOST_STEPS = 2000
MOST_SENSITIVITY = 3e5
"""Metres of miss per m/s of launch. Past this, the integrator's own error could spoil a centimetre."""


@dataclass(frozen=True)
class Muzzle:
    """Where a shot leaves, and the shooter's velocity, which it keeps. Both are in the world frame."""

    time: float
    position: Vec
    velocity: Vec
    home: int = NONE
    """The body that it is on or near."""
    kind: ProjectileKind = KINDS["point"]
    thrower: int = NONE
    """A hull that the shot ignores until it is clear of it."""


class Throw:
    """A `ballistics.Flight` through a world, for flight times up to `longest`. Keep each to one thread."""

    def __init__(self, scenery: Scenery, muzzle: Muzzle, mark: Mark, longest: float) -> None:
        self.scenery, self.muzzle, self.mark, self.longest = scenery, muzzle, mark, longest
        self.stage = scenery.stage(muzzle.time, muzzle.time + longest)
        self._legs = np.zeros(1, LEG)
        self._legs["start"], self._legs["drag"] = muzzle.time, muzzle.kind.drag
        self._tolerance = MISS + 1e-14 * norm(muzzle.position)

    @cached_property
    def mirror(self) -> Stage:
        return mirrored(self.stage)

    def fly(self, velocity: Vec, time: float, /) -> Arrival:
        leg = self._legs[0]
        positions, velocities = leg["position"], leg["velocity"]
        positions[0], velocities[0] = self.muzzle.position, self.muzzle.velocity + velocity
        leg["end"] = self.muzzle.time + time
        fly_legs(self.stage, self._legs, TOLERANCE, MOST_STEPS if time <= self.longest else 0)
        end, *changes = map(Vec._make, positions.tolist())
        return Arrival(end, vec(velocities[0]), *changes)

    def target(self, time: float, /) -> tuple[Vec, Vec]:
        return self.mark.at(self.stage, self.muzzle.time + time)

    def at_time(self, guess: Vec, time: float) -> Correction | None:
        """The launch near a guess that arrives after `time`, whatever is in its way."""
        return self._if_sound(correct_time(self, guess, time, self._tolerance, MOST_FLIGHTS))

    def at_speed(self, guess: Vec, time: float, speed: float) -> Correction | None:
        """The launch at `speed` near a guess and its flight time, whatever is in its way."""
        return self._if_sound(correct_speed(self, guess, time, speed, self._tolerance, MOST_FLIGHTS))

    def predict(self, velocity: Vec, time: float, predictor: Predictor) -> Prediction:
        muzzle = self.muzzle
        launch = np.array(muzzle.position), np.array(muzzle.velocity + velocity)
        predictor.start(muzzle.kind, *launch, muzzle.time, muzzle.thrower)
        return predictor.run(self.scenery, time)

    def obstacle(self, flight: Prediction) -> Hit | None:
        """What a flight touches before it reaches the mark."""
        hit = flight.hit
        if hit and math.dist(hit.position, self.mark.at(self.stage, hit.time)[0]) > self.mark.reach:
            return hit
        return None

    def enclosures(self) -> tuple[Hit | None, Hit | None]:
        """What the muzzle is inside, and what the mark is inside, if that keeps a shot from reaching it."""
        predictor, muzzle = Predictor(capacity=4), self.muzzle
        at_muzzle = self.predict(ZERO, 0.0, predictor).hit
        position, velocity = self.target(0.0)
        predictor.start(KINDS["point"], np.array(position), np.array(velocity), muzzle.time, muzzle.thrower)
        at_mark = predictor.run(self.scenery, 0.0).hit
        return at_muzzle, at_mark if self.mark.reach <= POINT_REACH else None

    def _if_sound(self, launch: Correction) -> Correction | None:
        steady = abs(self._legs["position"][0, 1:]).max() < MOST_SENSITIVITY
        return launch if launch.converged and steady else None
