"""One aiming problem: a shooter at an instant, an aim point, and the world between them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import ZERO, Array, Vec, norm, vec
from ballistics.newton import Arrival, correct_speed, correct_time
from orbits.aiming.aim_point import AimPoint
from orbits.aiming.nearby_level import level_near
from orbits.aiming.parent_chain import parent_chain
from orbits.aiming.sketch import Sketchpad
from orbits.errors import plain
from orbits.flight.integrator import TOLERANCE, Point
from orbits.flight.prediction import Prediction, Predictor
from orbits.flight.scenery import Scenery
from orbits.flight.shooting import fly_legs, mirrored, new_legs
from orbits.flight.space import CollisionSpace, is_collider, solid_of
from orbits.world.bodies import Body
from orbits.world.frames import Frame
from orbits.world.kinds import POINT, ProjectileKind
from orbits.world.tables import NONE
from orbits.world.world import World

NEAR_ENOUGH = 0.01
"""Metres. From a miss this small, one more step of Newton's method is exact without being flown."""
MISS = 1e-4
SAME_LAUNCH, SAME_END = 1e-4, 0.01
"""Of the speed and of the target body's radius: flights that differ by less share their slopes."""
REACH = 0.005
"""Touching something this near the aim point is arriving, and anything farther off is in the way."""
INSTANT = 1e-5
"""Seconds: too few to fall into the ground from on it."""
ROUGH_TOLERANCE = 3e-2
"""For the integrator, on flights that only choose among guesses."""
MOST_FLIGHTS = 10
RETRACE_FLIGHTS = 5
"""With stale slopes. Past so many, fresh ones would have been as quick."""
MOST_STEPS = 2000
MOST_SENSITIVITY = 3e5
"""Metres of miss per m/s of launch. Past this, the integrator's own error could spoil a centimetre."""
TRAPPED = 0.8
"""Of escape speed: a slower throw cannot go round any other primary and come back."""
CONFINED = 0.45
"""Of Hill's radius. A tide can free a throw that would otherwise rise to two thirds of it."""
LEAST_DEFAULT_FLIGHT, LONGEST_FLIGHT = 600.0, 1e9
MOST_SEGMENTS = 2000
"""Of a free world's motion, all of which a search holds in memory."""


@dataclass(frozen=True)
class Shooter:
    """Where a shot leaves, and the shooter's velocity, which it keeps. Both are in the world frame."""

    time: float
    position: Vec
    velocity: Vec
    home: int = NONE
    """The body that it is on or near, if that is known."""
    kind: ProjectileKind = POINT
    least_speed: float = 0.0
    most_speed: float = math.inf
    thrower: int = NONE
    """A collider that the shot ignores until it is clear of it."""
    cabin: tuple[Frame, Vec] | None = None
    """The frame of the ship that it is in, and the gravity in those axes."""

    @property
    def point(self) -> Point:
        return Point(self.position, self.velocity, self.kind.drag, self.kind.gravity_scale)


class Launch(NamedTuple):
    """A flight that meets the aim point. `velocity` is relative to the shooter and `arrival` to the point."""

    velocity: Vec
    time: float
    arrival: Vec = ZERO
    slopes: Array = np.zeros((3, 3))
    """How the end moves with the launch velocity, by row."""

    @property
    def speed(self) -> float:
        return norm(self.velocity)

    @property
    def drift(self) -> Vec:
        """How the launch that hits changes with the flight time."""
        return -vec(np.linalg.lstsq(self.slopes.T, self.arrival, rcond=None)[0])


class Obstacle(NamedTuple):
    body: str
    part: str = "ground"

    def __str__(self) -> str:
        return plain(self.body if self.part in ("ground", "") else f"the {self.part} on {self.body}")


GRAZED, UNSTEADY = Obstacle("", "graze"), Obstacle("", "sensitivity")
"""No things, but what else spoils a shot: it skims the aim point's surface, or cannot be made exact."""


class AimProblem:
    """A `ballistics.Flight` through a world, for flight times up to `longest`. Keep each to one thread."""

    def __init__(
        self, scenery: Scenery, shooter: Shooter, aim_point: AimPoint, longest: float | None = None
    ) -> None:
        self.scenery, self.world, self.shooter, self.aim_point = scenery, scenery.world, shooter, aim_point
        self.space = scenery.space(shooter.time, shooter.time + (longest or 0.0))
        self.longest = longest or self.default_longest
        if not longest:
            self.space = scenery.space(shooter.time, shooter.time + self.longest)
        if len(aim_point.path):
            self.longest = max(min(self.longest, float(aim_point.path[-1, 3]) - shooter.time), INSTANT)
        self._legs = new_legs(shooter.kind, 1)
        self._legs["start"] = shooter.time
        self._flown = Launch(ZERO, math.nan)
        """The launch that the leg's slopes are of."""
        self._keeps_slopes = False
        self.rounding = 1e-14 * norm(shooter.position)

    @cached_property
    def mirror(self) -> CollisionSpace:
        return mirrored(self.space)

    @cached_property
    def sketchpad(self) -> Sketchpad:
        return Sketchpad.of(self.space, self.shooter.time, self.longest)

    @cached_property
    def chains(self) -> tuple[list[Body], list[Body]]:
        """The parent chains of the shooter and of the aim point, with each pull as the shot feels it."""
        ends = (self.shooter.home, self.shooter.position), (self.aim_point.frame_id, self.target(0.0)[0])
        leaving, arriving = (parent_chain(self.world, *end, self.shooter.time) for end in ends)
        if (scale := self.shooter.kind.gravity_scale) == 1.0:
            return leaving, arriving
        felt = {body: replace(body, gm=body.gm * max(scale, 0.0)) for body in (*leaving, *arriving)}
        return [felt[body] for body in leaving], [felt[body] for body in arriving]

    @property
    def home(self) -> Body:
        return self.chains[0][0]

    @property
    def stays_home(self) -> bool:
        return self.home is self.chains[1][0]

    @cached_property
    def in_level(self) -> bool:
        """Whether zones or structures, of which conics know nothing, lie near the way over one body.

        Between bodies only zones count, by either end: a structure there is one more thing to clear.
        """
        world, time, start, end = (
            self.space.world,
            self.shooter.time,
            self.shooter.position,
            self.target(0.0)[0],
        )
        if self.stays_home and any(level_near(world, self.home.index, time, start, end)):
            return True
        return any(
            level_near(world, body.index, time, point, point)[0]
            for chain, point in zip(self.chains, (start, end))
            for body in chain[self.stays_home :]
            if body.spec.zone
        )

    @property
    def creeps(self) -> bool:
        """Whether a slow throw would barely cross between a planet and its moons, or between two moons."""
        return not self.stays_home and self.primary in self.chains[1] and not self.primary.star

    @property
    def in_one_level(self) -> bool:
        return self.in_level and self.stays_home

    @property
    def hides_target(self) -> bool:
        """Whether structures may screen the aim point."""
        point, structures = self.aim_point, self.world.level.structures
        is_speck = point.solid == NONE or point.normal != ZERO
        return is_speck and NONE < point.frame_id < len(structures) and bool(structures[point.frame_id])

    @property
    def primary(self) -> Body:
        """The innermost body that both ends circle, or failing that the shooter's outermost."""
        leaving, arriving = self.chains
        return next((body for body in leaving if body in arriving), leaving[-1])

    @cached_property
    def default_longest(self) -> float:
        """One orbit round the primary at the farther end, in which the target passes every place it can."""
        (leaving, arriving), primary, shooter = self.chains, self.primary, self.shooter
        ends, centre = (
            (shooter.position, self.target(0.0)[0]),
            self.world.position(primary.name, shooter.time),
        )
        size = max(2.0 * primary.radius, *(math.dist(end, centre) for end in ends))
        gm = math.fsum(body.gm for body in {primary, *(set(leaving) ^ set(arriving))})
        # With nothing to fall round, only the shot's own speed sets a time.
        seconds = math.tau * size / max(math.sqrt(gm / size) or shooter.most_speed, 1e-30)
        return min(rounded_up(max(seconds, LEAST_DEFAULT_FLIGHT), 2), longest_flight(self.world))

    def is_trapped(self, speed: float) -> bool:
        """Whether, at that speed, only the body that holds both ends matters."""
        return self.stays_home and speed < TRAPPED * self.home.escape_speed

    def falls_back(self, speed: float) -> bool:
        """Whether a throw at that speed would stay close to the shooter's body, however long it flew."""
        return self._climb(speed)[1] < TRAPPED

    def is_confined(self, speed: float) -> bool:
        """Whether it would stay so close that no other body's tide could draw it away."""
        (distance, share), home, time = self._climb(speed), self.home, self.shooter.time
        gaps = np.linalg.norm(
            self.world.motions(time)["position"] - self.world.position(home.name, time), axis=1
        )
        # Hill's radius or, beside a lighter body, the distance to it.
        room = min(
            gap * (home.gm / max(3.0 * other.gm, home.gm, 1e-300)) ** (1 / 3)
            for other, gap in zip(self.world.bodies, gaps)
            if other.index != home.index
        )
        return bool(distance < CONFINED * room * (1.0 - share * share))

    def _climb(self, speed: float) -> tuple[float, float]:
        """The shooter's distance from its body's centre, and a throw's greatest share of escape speed."""
        centre, drift = AimPoint(self.home.index).at(self.space, self.shooter.time)
        distance = max(norm(self.shooter.position - centre), self.home.radius)
        escape = math.sqrt(2.0 * self.home.gm / distance)
        return distance, (speed + norm(self.shooter.velocity - drift)) / escape if escape else math.inf

    def fly(self, velocity: Vec, time: float, /, tolerance: float = TOLERANCE) -> Arrival:
        leg = self._legs[0]
        positions, velocities = leg["position"], leg["velocity"]
        leg["alone"] |= self._keeps_slopes
        leg["alone"] |= time == self._flown.time and self._shares_slopes(velocity - self._flown.velocity)
        if not leg["alone"]:
            self._flown = Launch(velocity, time)
        positions[0], velocities[0] = self.shooter.position, self.shooter.velocity + velocity
        leg["end"] = self.shooter.time + time
        fly_legs(self.space, self._legs, tolerance, MOST_STEPS if time <= self.longest else 0)
        leg["alone"] = False
        end, *changes = map(Vec._make, positions.tolist())
        return Arrival(end, vec(velocities[0]), *changes)

    def target(self, time: float, /) -> tuple[Vec, Vec]:
        return self.aim_point.at(self.space, self.shooter.time + time)

    def borrow(self, slopes: Array) -> None:
        """Let the next flight take its slopes from a launch that was nearly the same."""
        self._legs["position"][0, 1:], self._legs["alone"] = slopes, True
        self._flown = Launch(ZERO, math.nan)

    def at_time(self, guess: Vec, time: float, flights: int = MOST_FLIGHTS) -> Launch | None:
        """The launch near a guess that arrives after `time`, whatever is in its way."""
        found = correct_time(self, guess, time, NEAR_ENOUGH + self.rounding, flights)
        # Between opposite points the next step can be huge, and is not needed.
        step = found.next_step if norm(found.next_step) * time < 100.0 * NEAR_ENOUGH else ZERO
        exact = step is not ZERO or found.miss < 10.0 * MISS
        return self._if_steady(found.velocity + step, time) if found.converged and exact else None

    def at_speed(
        self, guess: Vec, time: float, speed: float, miss: float | None = None, flights: int = MOST_FLIGHTS
    ) -> Launch | None:
        """The launch at `speed` near a guess and its flight time, whatever is in its way."""
        miss = miss or min(MISS, 1e-6 * speed * time) + self.rounding
        found = correct_speed(self, guess, time, speed, miss, flights)
        return self._if_steady(found.velocity, found.time) if found.converged else None

    def retraced(self, near: Launch, speed: float, miss: float | None) -> Launch | None:
        """As `at_speed`, by the slopes of a launch that was nearly the same. Zones make fresh ones dear."""
        self.borrow(near.slopes)
        self._keeps_slopes = True
        launch = self.at_speed(near.velocity, near.time, speed, miss, RETRACE_FLIGHTS)
        self._keeps_slopes = False
        return launch

    def predict(self, velocity: Vec, time: float) -> Prediction:
        """The real flight, whose arrays the next one overwrites."""
        shooter = self.shooter
        launch = np.array(shooter.position), np.array(shooter.velocity + velocity)
        self._predictor.start(shooter.kind, *launch, shooter.time, shooter.thrower)
        return self._predictor.run(self.scenery, time)

    def obstacle(self, launch: Launch, reach: float = REACH) -> Obstacle | None:
        """What keeps the real flight from arriving: from first touching within `reach` of the aim point."""
        point, shooter = self.aim_point, self.shooter
        reach += self.rounding + 1e-14 * abs(shooter.time) * norm(shooter.velocity)
        must_touch = point.normal != ZERO
        overtime = must_touch * min(2.0 * reach / (norm(launch.arrival) + 1e-30), launch.time)
        flight = self.predict(launch.velocity, launch.time + overtime)
        if (hit := flight.hit) is None:
            return UNSTEADY if flight.cut_short else GRAZED if must_touch else None
        if self._is_arrival(*self._predictor.touched):
            return None
        if math.dist(hit.position, point.at(self.space, hit.time)[0]) <= reach:
            return None
        return GRAZED if hit.time > shooter.time + launch.time else Obstacle(hit.body, hit.part)

    def buried_end(self) -> tuple[str, Obstacle] | None:
        """An end that is inside something, and that thing. An aim point may be inside its own solid."""
        end, hit = "launch point", self.predict(ZERO, INSTANT).hit
        if hit is None and not self._is_arrival(self.aim_point.frame_id, self.aim_point.solid):
            position, velocity = np.array(self.target(0.0))
            self._predictor.start(POINT, position, velocity, self.shooter.time)
            end, hit = "target", self._predictor.run(self.scenery, INSTANT).hit
            other = self._predictor.touched[0]
            if hit and other != self.aim_point.frame_id and not is_collider(self.space, other):
                moving = self.world.frame(hit.body, self.shooter.time).velocity != self.target(0.0)[1]
                hit = None if moving else hit  # It may have passed by the time that a shot arrives.
        return (end, Obstacle(hit.body, hit.part)) if hit else None

    def _is_arrival(self, frame_id: int, solid: int) -> bool:
        """Whether touching a solid anywhere will do. A structure may be vast, so on one it will not."""
        point = self.aim_point
        if point.solid == NONE or frame_id != point.frame_id:
            return False
        if point.normal == ZERO:
            return solid == point.solid or is_collider(self.space, frame_id)
        return solid == point.solid and not solid_of(self.space, frame_id, solid)["is_structure"]

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor()

    def _shares_slopes(self, change: Vec) -> bool:
        """Whether the leg's slopes still hold after so small a change of launch. At a zone's edge none is."""
        shift = math.hypot(*np.array(change) @ self._legs["position"][0, 1:])
        small = norm(change) < SAME_LAUNCH * self._flown.speed and shift < SAME_END * self.chains[1][0].radius
        return small and not self.in_level

    def _if_steady(self, velocity: Vec, time: float) -> Launch | None:
        leg = self._legs[0]
        slopes = leg["position"][1:].copy()
        if not abs(slopes).max() < MOST_SENSITIVITY:
            return None
        return Launch(velocity, time, vec(leg["velocity"][0]) - self.target(time)[1], slopes)


def frozen(scenery: Scenery) -> Scenery:
    """As it is now: a simulation goes on writing to its colliders."""
    return scenery if scenery.colliders is None else replace(scenery, colliders=scenery.colliders.copy())


def longest_flight(world: World) -> float:
    return min(LONGEST_FLIGHT, MOST_SEGMENTS * world.look_ahead)


def rounded_up(value: float, figures: int = 6) -> float:
    """So that a limit, as it is printed, is enough."""
    places = figures - 1 - math.floor(math.log10(max(value, 1e-9)))
    return round(math.ceil(value * 10.0**places) / 10.0**places, places)
