"""Predicted paths, fixed to the frame in which they make most sense."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ballistics.kernels.vector import Array, Vec, dot, norm, vec
from orbits.app.play.turning import TurningFrame
from orbits.app.scene.rendering.camera import axes_of
from orbits.app.view.frame_view import FrameView
from orbits.flight.coasts import Coast
from orbits.flight.hits import Hit
from orbits.flight.prediction import Prediction, Predictor
from orbits.flight.scenery import Scenery
from orbits.sim.assist.aim_assist import foresight
from orbits.sim.entities.handles import NO_FRAME, FrameId, Traveller
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.registry import Registry
from orbits.sim.entities.ship import Ship
from orbits.sim.physics import player_step, ship_step
from orbits.world.frames import UNTURNED, Quat, rotate, unrotate, world_point
from orbits.world.kinds import POINT, ProjectileKind
from orbits.world.primaries import Primary, primary_at
from orbits.world.world import World

COURSE_SECONDS = 180.0
"""Far enough ahead for the fastest warp to ease off."""
SHIP_TURNS = 1.25
"""A ship's course is at least this much of its orbit, so that both apsides are on it."""
FRESH_SHARE = 0.1
"""A ship's course is flown afresh once this much of it is behind, or once the ship has left it."""
STRAYED_SPEED = 0.01
NEW_SEGMENTS = 2
MOST_COURSE_ARCS = 2000
DISTURBED = 4.0
"""How far round two bodies that merge a path cannot be foreseen, in their distances as they touch."""
NEAR_STEPS, SUBDIVISIONS = 6.0, np.arange(1, 6)[:, None, None] / 6
SHIP = POINT.but(drag=ship_step.DRAG)
PLAYER = POINT.but(drag=player_step.DRAG)

Style = Literal[
    "aim", "course", "plan", "gap", "shot", "orbit", "fate", "true", "own", "world-down", "local-gravity"
]


@dataclass(frozen=True, eq=False)
class Trail:
    style: Style
    points: Array
    """From the frame's origin: in its axes if the trail `spins` with it, else in the world's."""
    frame_id: FrameId
    spins: bool = False
    times: Array | None = None
    """When each point is reached."""
    turning: TurningFrame | None = None
    """The points are in its axes."""
    weights: Array | None = None
    """It hangs from this mean of the bodies' centres, rather than from the frame's origin."""

    def placement(self, view: FrameView) -> tuple[Vec, Quat]:
        if self.weights is not None:
            return vec(self.weights @ view.centres), UNTURNED
        origin, attitude = view.placement(self.frame_id, self.spins)
        return origin, self.turning.attitude(view) if self.turning else attitude

    def point_at(self, t: float) -> Vec:
        """On the line as it is drawn, in its own axes."""
        assert self.times is not None
        row = min(max(int(self.times.searchsorted(t)), 1), len(self.times) - 1)
        before, after = float(self.times[row - 1]), float(self.times[row])
        start, share = vec(self.points[row - 1]), (t - before) / (after - before or math.inf)
        return start + (vec(self.points[row]) - start) * min(max(share, 0.0), 1.0)

    def onward(self, t: float) -> "Trail":
        """What is left of it after a time."""
        assert self.times is not None
        if (row := int(self.times.searchsorted(t, "right")) - 1) < 0 or self.times[row] == t == self.times[0]:
            return self
        points, times = self.points[row:].copy(), self.times[row:].copy()
        points[0], times[0] = self.point_at(t), t
        return replace(self, points=points, times=times)

    def rounded_near_start(self) -> "Trail":
        """With more points where a later turn comes back past its start, since that is where the eye is."""
        points, times = self.points, self.times
        if times is None or len(times) < 8:
            return self
        steps, offsets = np.diff(points, axis=0), points[:-1] - points[0]
        near = np.vecdot(offsets, offsets) < NEAR_STEPS**2 * np.vecdot(steps, steps)
        # The first stretch is seen end on.
        near[: near.argmin()] = near[-2:] = False
        if not len(rows := np.flatnonzero(near[1:]) + 1):
            return self
        spans, share = (times[rows + 1] - times[rows])[:, None], SUBDIVISIONS
        leaving, arriving = (
            (points[at + 1] - points[at - 1]) * spans / (times[at + 1] - times[at - 1])[:, None] - steps[rows]
            for at in (rows, rows + 1)
        )
        bow = share * (1 - share) * ((1 - share) * leaving - share * arriving)
        between = (points[rows] + share * steps[rows] + bow).reshape(-1, 3)
        times = np.append(times, times[rows, None] + share * spans)
        order = times.argsort(kind="stable")
        return replace(self, points=np.concatenate([points, between])[order], times=times[order])


@dataclass(frozen=True, eq=False)
class Landing:
    """Where a path ends, in the frame of what it ends on."""

    hit: Hit
    frame_id: FrameId
    normal: Vec

    def placed(self, view: FrameView) -> tuple[Vec, Vec]:
        """Its position and normal in the world frame."""
        frame = view.frame(self.frame_id)
        return world_point(frame, vec(self.hit.local_position)), rotate(frame.attitude, self.normal)


@dataclass(frozen=True, eq=False)
class Forecast:
    trail: Trail
    landing: Landing | None
    coast: Coast | None = None
    """For a ship: the path itself, which is the same object for as long as the ship keeps to it."""
    cut_short: bool = False
    """The prediction of a shot or a player ran out of steps, so the path goes on beyond the trail."""

    def seconds_left(self, now: float) -> float:
        return max(self.landing.hit.time - now, 0.0) if self.landing else math.inf


class Forecaster:
    def __init__(self) -> None:
        self._predictor = Predictor(capacity=512)
        self._kept: dict[Ship, tuple[World, Forecast]] = {}

    def shot(self, sim: Registry, flight: Prediction, home: FrameId, lock: FrameId) -> Forecast:
        """Seen from what it lands on; failing that, from the lock or else from the thrower's `home`."""
        flight = _short_of_merger(sim.world, flight)
        landing = _landing(sim, flight.landing or flight.hit)
        frame_id = landing.frame_id if landing else home if lock == NO_FRAME else lock
        if frame_id >= len(sim.world.bodies) and not sim.ship_with_frame(frame_id):
            frame_id = home
        spins = frame_id >= len(sim.world.bodies) or (landing is not None and frame_id == home)
        return Forecast(self.trail("aim", sim, flight, frame_id, spins), landing, cut_short=flight.cut_short)

    def coast(self, thing: Projectile | Traveller, seen_from: FrameId, style: Style = "course") -> Forecast:
        """Where a player, ship or projectile will go if nothing but the field acts on it."""
        if isinstance(thing, Ship):
            return self._course(thing, seen_from)
        sim = thing.sim
        self._predictor.start(_kind(thing), thing.position, thing.velocity, sim.time)
        flight = self._predictor.run(Scenery(sim.world), foresight(sim.world, COURSE_SECONDS))
        flight = _short_of_merger(sim.world, flight)
        landing = _landing(sim, flight.hit)
        trail = self.trail(style, sim, flight, seen_from, _hops(thing, landing, seen_from))
        return Forecast(trail, landing, cut_short=flight.cut_short)

    def ship_coast(self, world: World, position: Vec, velocity: Vec, t: float, seconds: float) -> Coast:
        self._predictor.start(SHIP, np.array(position), np.array(velocity), t)
        flight = self._predictor.run(Scenery(world), foresight(world, seconds), MOST_COURSE_ARCS)
        return Coast.of(_short_of_merger(world, flight))

    def orbit(self, primary: Primary, position: Vec, velocity: Vec, t: float) -> Coast:
        """A turn and a bit. So that no frame waits, each call integrates a free world only a little."""
        world = primary.world
        wished = foresight(world, _orbit_seconds(primary, position, velocity, t))
        excess = max(world.remoteness(t + wished) - NEW_SEGMENTS, 0) * world.look_ahead
        seconds = max(wished - excess, min(wished, COURSE_SECONDS))
        coast = self.ship_coast(world, position, velocity, t, seconds)
        return replace(coast, partial=True) if seconds < wished and not coast.hit else coast

    def forecast(self, style: Style, ship: Ship, coast: Coast, seen_from: FrameId) -> Forecast:
        landing, flight = (
            _landing(ship.sim, coast.hit),
            Prediction(coast.points, coast.times, coast.hit, None),
        )
        spins = style == "course" and _hops(ship, landing, seen_from)
        return Forecast(self.trail(style, ship.sim, flight, seen_from, spins), landing, coast)

    def trail(self, style: Style, sim: Registry, flight: Prediction, frame_id: FrameId, spins: bool) -> Trail:
        frame = sim.frame(frame_id)
        points = self._predictor.rebased(flight, sim.scenery, frame_id, sim.time, spins) - frame.origin
        points = points @ axes_of(frame.attitude).T if spins else points
        return Trail(style, points, frame_id, spins, flight.times.copy())

    def _course(self, ship: Ship, seen_from: FrameId) -> Forecast:
        """A coasting ship's path does not change, so most calls only trim the last."""
        sim, position, velocity = ship.sim, vec(ship.position), vec(ship.velocity)
        world, kept = self._kept.get(ship, (None, None))
        if not (kept and kept.coast and world is sim.world and _keeps_to(kept.coast, ship)):
            primary = primary_at(sim.world, position, sim.time, ship.dominant_id)
            coast = self.orbit(primary, position, velocity, sim.time)
            kept = self.forecast("course", ship, coast, seen_from)
        elif kept.trail.frame_id != seen_from or seen_from >= len(sim.world.bodies):
            kept = self.forecast("course", ship, kept.coast, seen_from)
        self._kept[ship] = sim.world, kept
        return replace(kept, trail=kept.trail.onward(sim.time))


def _short_of_merger(world: World, flight: Prediction) -> Prediction:
    """In a `World`, two bodies go on through each other. A path ends where that would mislead."""
    times = flight.times
    if len(times) < 3 or not (merger := world.next_merger(float(times[0]), float(times[-1]))):
        return flight
    gaps = (
        np.linalg.norm(flight.points - world.track(name, times)["position"], axis=1)
        for name in (merger.survivor, merger.absorbed)
    )
    misled = (times > merger.time) & (np.minimum(*gaps) < DISTURBED * norm(merger.offset))
    if not misled.any():
        return flight
    kept = max(int(misled.argmax()), 2)
    bounce = flight.hit if flight.hit and flight.hit.time <= times[kept - 1] else None
    return Prediction(flight.points[:kept], times[:kept], bounce, None)


def _orbit_seconds(primary: Primary, position: Vec, velocity: Vec, t: float) -> float:
    """How far ahead to fly a ship. One that escapes is given the time of the largest orbit there is."""
    offset, motion = primary.relative(position, velocity, t)
    distance, gm = max(norm(offset), primary.body.radius), primary.gm
    largest = primary.reach if math.isfinite(primary.reach) else 3 * distance
    axis = 1 / max(2 / distance - dot(motion, motion) / gm, 1 / largest) if gm else 0.0
    return max(COURSE_SECONDS, SHIP_TURNS * math.tau * math.sqrt(axis**3 / (gm or 1.0)))


def _keeps_to(coast: Coast, ship: Ship) -> bool:
    now, start = ship.sim.time, float(coast.times[0])
    if (
        coast.partial
        or not coast.covers(now)
        or now - start > FRESH_SHARE * (coast.end - start)
        or any(ship.firing)
    ):
        return False
    position, velocity = coast.state_at(now)
    on_pace = math.dist(velocity, ship.velocity) < STRAYED_SPEED
    return on_pace and math.dist(position, ship.position) < STRAYED_SPEED * (1 + now - start)


def _hops(thing: Projectile | Traveller, landing: Landing | None, seen_from: FrameId) -> bool:
    """A hop is best seen from the turning ground, which is where it comes down."""
    return landing is not None and landing.frame_id == seen_from == _dominant(thing)


def _kind(thing: Projectile | Traveller) -> ProjectileKind:
    if isinstance(thing, Projectile):
        return thing.sim.world.kind(thing.kind).but(bounce=0.0)
    return PLAYER


def _dominant(thing: Projectile | Traveller) -> FrameId:
    return NO_FRAME if isinstance(thing, Projectile) else thing.dominant_id


def _landing(sim: Registry, hit: Hit | None) -> Landing | None:
    if hit is None:
        return None
    frame_id = sim.frame_named(hit.body)
    frame = sim.traveller_with_frame(frame_id) or sim.world.frame(hit.body, hit.time)
    return Landing(hit, frame_id, unrotate(frame.attitude, vec(hit.normal)))
