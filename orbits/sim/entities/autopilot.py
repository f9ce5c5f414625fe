"""The autopilot's planning: whether a body can be landed on, and where; and its holds and burns."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Array, Vec, norm, unit, vec
from orbits.arguments import number, vector
from orbits.errors import InputError, suggest
from orbits.sim.parking import level_sites, resting_pose
from orbits.sim.physics.clinging import FAINTEST_DOWN
from orbits.sim.physics.ship_guidance import HEAVIEST, keep_out_radius
from orbits.sim.physics.ship_manoeuvres import burn_start, moons_way
from orbits.sim.state import (
    ARRIVED,
    BURN_FLOWN,
    BURN_SET,
    CLIMBING,
    CRUISING,
    DESCENDING,
    LEVEL,
    LOST,
    NO_BURN,
    NO_HOLD,
    OFF,
    PROGRADE,
    RETROGRADE,
)
from orbits.world.bodies import Body
from orbits.world.frames import Quat, facing, local_point, perpendicular, put_quat
from orbits.world.site import Site, site_toward
from orbits.world.world import World

if TYPE_CHECKING:
    from orbits.sim.entities.ship import Ship

SMALLEST_RADIUS = 6.0
LONGEST_TRIP = 6 * 3600.0
_PHASES = {CLIMBING: "climbing", CRUISING: "cruising", DESCENDING: "descending"}

Heading = Literal["prograde", "retrograde", "level"]
_HOLDS: dict[int, Heading] = {PROGRADE: "prograde", RETROGRADE: "retrograde", LEVEL: "level"}


class ScheduledBurn(NamedTuple):
    time: float
    """Its middle."""
    delta_v: Vec
    """In world axes."""
    start: float
    left: float
    """The metres a second still to be made."""


class Autopilot:
    """Flies a ship to a planet or moon, round whatever is in the way, and lands it if it can.

    For a pilot who flies by hand, it also holds a heading and flies a burn.
    """

    def __init__(self, ship: "Ship") -> None:
        self._ship = ship

    @property
    def phase(self) -> str | None:
        """One of "climbing", "cruising" and "descending"; None when it is off."""
        return _PHASES.get(self._ship.record["phase"])

    @property
    def destination(self) -> str | None:
        return self._ship.sim.world.bodies[self._ship.record["destination"]].name if self.phase else None

    @property
    def full_acceleration(self) -> float:
        """Of the ship and its crew, along any one axis."""
        ship = self._ship
        return float(ship.record["full_thrust"] / (ship.mass + sum(player.mass for player in ship.crew)))

    @property
    def hold(self) -> Heading | None:
        """Where it keeps the nose: along the orbit, against it, or "level" along it with the horizon."""
        return _HOLDS.get(self._ship.record["hold"])

    @hold.setter
    def hold(self, heading: Heading | None) -> None:
        codes = {name: code for code, name in _HOLDS.items()}
        if heading is not None and str(heading) not in codes:
            raise InputError(f"there is no heading called {heading!r}; {suggest(str(heading), codes)}")
        self._ship.record["hold"] = NO_HOLD if heading is None else codes[heading]

    def launch_heading(self, body: Body, zenith: Vec) -> Vec:
        """Where a level hold points the nose on a hop from a body: its moon's way. Zero if it has none."""
        world, now = self._ship.sim.world, self._ship.sim.time
        return moons_way(world.body_table, world.motions(now), body.index, self._ship.lock_id, zenith)

    @property
    def burn(self) -> ScheduledBurn | None:
        """The one that it is waiting for or flying."""
        record = self._ship.record
        if record["burn_phase"] != BURN_SET:
            return None
        delta_v, start = vec(record["burn"]), burn_start(record, self.full_acceleration)
        return ScheduledBurn(
            float(record["burn_time"]), delta_v, start, norm(delta_v) - float(record["burnt"])
        )

    def fly_burn(self, time: float, delta_v: ArrayLike) -> str | None:
        """Change velocity by a vector in world axes, at full thrust about a time. Else it returns why not."""
        ship, time, delta_v = self._ship, number("time", time), vector("delta_v", delta_v)
        if ship.wrecked or ship.landed:
            return "the ship is wrecked" if ship.wrecked else "the ship has not lifted off"
        if not norm(vec(delta_v)):
            return "it has no Δv"
        if time < ship.sim.time:
            return "its time has passed"
        record = ship.record
        record["phase"], record["burn_phase"] = OFF, BURN_SET
        record["burn_time"], record["burn"], record["burnt"] = time, delta_v, 0.0
        return None

    def engage(self, destination: str | Site) -> str | None:
        """Set off for level ground in daylight on a body, or nearest a site. If it cannot, it returns why."""
        ship, world, now = self._ship, self._ship.sim.world, self._ship.sim.time
        body = world.body(destination.body if isinstance(destination, Site) else destination)
        full = self.full_acceleration
        seconds = 20 + 4 * math.sqrt(math.dist(ship.position, world.position(body.name, now)) / full)
        if reason := self._own_obstacle(full, seconds) or _obstacle(world, body, full, now, seconds):
            return reason
        if not (berth := self._berth(body, destination, now + seconds)):
            return f"{body.name} has no level, clear ground to land on"
        record, (point, attitude) = ship.record, berth
        record["destination"], record["phase"], record["landing_point"] = body.index, CLIMBING, point
        record["deadline"], record["hold"], record["burn_phase"] = now + 4 * seconds + 120, NO_HOLD, NO_BURN
        put_quat(record["landing_attitude"], attitude)
        return None

    def disengage(self) -> None:
        """End a trip or a burn. A heading is still held."""
        self._ship.record["phase"], self._ship.record["burn_phase"] = OFF, NO_BURN

    def report(self) -> str | None:
        """How a trip or a burn ended, once."""
        record = self._ship.record
        if record["burn_phase"] == BURN_FLOWN:
            self.disengage()
            return f"The autopilot flew a burn of {record['burnt']:.1f} m/s"
        if (phase := record["phase"]) not in (ARRIVED, LOST):
            return None
        self.disengage()
        name = (body := self._ship.sim.world.bodies[record["destination"]]).name
        if phase == LOST:
            return f"The autopilot gave up: it could not catch {name}"
        if _is_weightless(body):
            return f"The autopilot has stopped beside {name}, which has too little gravity to land on"
        return f"The autopilot touched down on {name} at {self._ship.touchdown_speed:.1f} m/s"

    def _berth(self, body: Body, destination: str | Site, arrival: float) -> tuple[Vec, Quat] | None:
        """Where the trip ends, and how the ship then sits."""
        ship, world = self._ship, self._ship.sim.world
        if _is_weightless(body):
            side = unit(vec(ship.position - world.position(body.name, ship.sim.time)))
            return side, facing(-side, perpendicular(side))
        wish = vec(destination.up) if isinstance(destination, Site) else morning_side(world, body, arrival)
        sites = level_sites(world, body, wish, self._taken(body))
        return resting_pose(world, site_toward(body.name, tuple(sites[0])), 0.0) if len(sites) else None

    def _own_obstacle(self, full: float, seconds: float) -> str | None:
        ship = self._ship
        weight = float(
            np.linalg.norm(ship.sim.world.gravity(ship.position, ship.sim.time) - ship.frame.acceleration)
        )
        if ship.wrecked:
            return "the ship is wrecked"
        if ship.landed and weight > 0.95 * full:
            return f"the ship is too heavy to lift off {ship.landed}"
        return f"the trip would take about {seconds / 3600:.0f} hours" if seconds > LONGEST_TRIP else None

    def _taken(self, body: Body) -> Array:
        """Where other ships stand on a body, or are about to, in its axes."""
        points = [
            ship.collider["position"] if ship.landed == body.name else ship.record["landing_point"]
            for ship in self._ship.sim.ships
            if ship is not self._ship and body.name in (ship.landed, ship.autopilot.destination)
        ]
        return np.reshape(points, (-1, 3))


def landing_obstacle(body: Body, full: float) -> str | None:
    """Why no ship with this acceleration can land on a body, if that is so."""
    name, gravity = body.name, body.surface_gravity
    if body.star:
        return f"{name} is a star"
    if body.radius < SMALLEST_RADIUS:
        return f"{name} is too small to stand a ship on"
    if gravity > HEAVIEST * full:
        return f"{name} pulls at {gravity:.0f} m/s², and the ship can land in {HEAVIEST * full:.0f} at most"
    if gravity < FAINTEST_DOWN:
        return f"{name} has too little gravity to hold the ship"
    if body.spin_rate**2 * body.radius > 0.8 * gravity:
        return f"{name} spins too fast for the ship to rest on it"
    return None


def _is_weightless(body: Body) -> bool:
    return body.surface_gravity < FAINTEST_DOWN and not body.star


def _obstacle(world: World, body: Body, full: float, now: float, seconds: float) -> str | None:
    """The same, or why the autopilot could not on a trip that takes about so long."""
    if not _is_weightless(body) and (reason := landing_obstacle(body, full)):
        return reason
    name, records = body.name, world.body_table
    for t in now + seconds * np.linspace(0.5, 2, 7):
        motions = world.motions(t)
        own = motions[body.index]
        for other in world.bodies:
            room = keep_out_radius(records[other.index], full) + keep_out_radius(records[body.index], full)
            if other is not body and math.dist(own["position"], motions[other.index]["position"]) < room:
                return f"{name} passes too close to {other.name}"
        offsets = np.delete(motions["position"] - own["position"], body.index, axis=0)
        pull = np.delete(records["gm"], body.index) / np.linalg.norm(offsets, axis=1) ** 3 @ offsets
        if (chase := float(np.linalg.norm(own["acceleration"] - pull))) > 0.5 * full:
            return f"{name}'s rail swings it at {chase:.0f} m/s², too hard for the ship to follow"
    return None


def morning_side(world: World, body: Body, t: float) -> Vec:
    """The direction, in the body's axes, of ground that will have a morning sun at a time."""
    stars = [star for star in world.bodies if star.star]
    if not stars:
        return Vec(1.0, 0.0, 0.0)
    here = world.position(body.name, t)
    sun = min(
        (world.position(star.name, t) for star in stars), key=lambda position: math.dist(position, here)
    )
    noon = site_toward(body.name, unit(local_point(world.frame(body.name, t), vec(sun))))
    return vec(Site(body.name, noon.latitude_deg, noon.longitude_deg - 35 * np.sign(body.spin_rate)).up)
