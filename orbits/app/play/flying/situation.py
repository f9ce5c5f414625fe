"""What a flight cue is made from, and what it is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ballistics.kernels.vector import Vec, dot, norm, unit, vec
from orbits.app.play import wording
from orbits.app.play.flying.apsides import OrbitReading
from orbits.app.play.flying.thrust_cues import acceleration_for, next_keys
from orbits.app.play.messages import Tone
from orbits.flight.coasts import Coast
from orbits.sim.entities.handles import FrameId
from orbits.sim.entities.ship import Ship
from orbits.sim.physics.ship_guidance import HEADROOM
from orbits.world.bodies import Body
from orbits.world.frames import unrotate
from orbits.world.primaries import Primary

STABLE_REACH = 0.5
"""Beyond this share of a Hill sphere, the tide soon breaks up an orbit."""
LONG_WAIT = 15.0
LEISURELY_HEIGHT = 60.0
"""Where there is room, a first hop is this high even without air, which leaves time to read the next cue."""


@dataclass(frozen=True)
class FlightCue:
    text: str
    """Each {action} in it stands for a key."""
    tone: Tone = "plain"
    step: str = ""
    """The name of the burn or landing that is under way."""
    thrusts: Mapping[str, float] = field(default_factory=dict)
    """The keys to hold, and the acceleration that each then gives."""
    due: float = math.inf
    """When the pilot is next needed."""
    burn: tuple[float, Vec] | None = None
    """The time and the change of velocity that it is waiting for or asking for."""


class ParkingOrbit(NamedTuple):
    """Distances from the primary's centre."""

    floor: float
    """Clear of the ground and the air."""
    radius: float
    ceiling: float


class ShipSituation:
    """A ship at an instant. On the ground it has no `coast` or `orbit`."""

    def __init__(self, ship: Ship, primary: Primary, coast: Coast | None, orbit: OrbitReading | None) -> None:
        self.ship, self.primary, self.coast, self.orbit = ship, primary, coast, orbit
        self.now, self.position, self.velocity = ship.sim.time, vec(ship.position), vec(ship.velocity)
        self.offset, self.motion = primary.relative(self.position, self.velocity, self.now)
        self.distance, self.zenith = max(norm(self.offset), 1e-9), unit(self.offset)
        self.climb = dot(self.motion, self.zenith)
        self.weight = primary.gm / self.distance**2
        self.circular_speed = math.sqrt(primary.gm / self.distance)

    @cached_property
    def full(self) -> float:
        return self.ship.autopilot.full_acceleration

    @cached_property
    def parking(self) -> ParkingOrbit:
        body = self.primary.body
        floor = max(self.top(body) + HEADROOM / 2, body.radius + body.air_height) * (2 if body.star else 1)
        margin = max(HEADROOM, min(0.17 * floor, max(body.air_height, 0.02 * floor)))
        ceiling = STABLE_REACH * self.primary.reach
        leisurely = min(body.radius + min(0.6 * body.radius, LEISURELY_HEIGHT), 0.7 * ceiling)
        return ParkingOrbit(floor, max(floor + margin, leisurely), ceiling)

    def top(self, body: Body) -> float:
        return self.ship.sim.bounding_radius(FrameId(body.index))

    def until(self, time: float) -> str:
        return wording.countdown(time - self.now)

    def waiting(self, text: str, due: float, burn: tuple[float, Vec] | None = None) -> FlightCue:
        return FlightCue(
            text + ". {faster} speeds up time" * (due - self.now > LONG_WAIT), due=due, burn=burn
        )

    def thrust(
        self, step: str, purpose: str, gain: Vec, tolerance: float, last: FlightCue | None
    ) -> FlightCue | None:
        """The cue for a change of velocity in world axes; None once that is within the tolerance."""
        cued = last.thrusts if last and last.step == step else {}
        if not (keys := next_keys(unrotate(self.ship.attitude, gain), cued, tolerance)):
            return None
        thrusts = {key: acceleration_for(key, left, self.full, self.weight) for key, left in keys.items()}
        names = " and ".join(f"{{{key}}}" for key in keys)
        text = f"Hold {names} {purpose}: {wording.speed(math.hypot(*keys.values()))} to go"
        seconds = min(left / thrusts[key] for key, left in keys.items())
        return FlightCue(text, "plain", step, thrusts, self.now + seconds - 1)


def named(body: Body) -> str:
    return wording.literal(wording.name(body.name))
