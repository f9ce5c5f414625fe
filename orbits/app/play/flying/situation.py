"""What a flight cue is made from, and what it is."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ballistics.kernels.vector import ZERO, Vec, across, dot, norm, unit, vec
from orbits.app.play import wording
from orbits.app.play.flying.apsides import OrbitReading
from orbits.app.play.flying.thrust_cues import KEYS, key_for, part_of, push_for
from orbits.app.play.messages import Tone
from orbits.flight.coasts import Coast
from orbits.sim.entities.autopilot import Heading
from orbits.sim.entities.handles import FrameId
from orbits.sim.entities.ship import Ship
from orbits.sim.physics.ship_guidance import HEADROOM
from orbits.world.bodies import Body
from orbits.world.frames import Quat, facing, unrotate
from orbits.world.primaries import Primary

STABLE_REACH = 0.5
"""Beyond this share of a Hill sphere, the tide soon breaks up an orbit."""
LONG_WAIT = 15.0
FINISH = 0.3
"""A burn that has begun goes on to this share of its tolerance, so that its cue does not come back."""
LEISURELY_HEIGHT = 60.0
"""Where there is room, a first hop is this high even without air, which leaves time to read the next cue."""


@dataclass(frozen=True)
class FlightCue:
    text: str
    """Each {action} in it stands for a key."""
    tone: Tone = "plain"
    step: str = ""
    """The name of the burn or landing that is under way."""
    key: str = ""
    """The one to hold, now or once the cue is due."""
    push: Vec = ZERO
    """The acceleration that it gives, in the ship's axes."""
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
        self.altitude = self.distance - primary.radius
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

    def biding(self, text: str, due: float) -> FlightCue:
        """While there is nothing to get ready for."""
        return FlightCue(text + ". {faster} speeds up time" * (due - self.now > LONG_WAIT), due=due)

    def waiting(
        self, news: str, purpose: str, key: str, due: float, burn: tuple[float, Vec] | None = None
    ) -> FlightCue:
        """Before a key is needed. It does nothing until then, so it may be held early."""
        text = self.biding(f"{news} In {self.until(due)}, hold {{{key}}} {purpose}", due).text
        return FlightCue(text, key=key, due=due, burn=burn)

    def key_at(self, time: float, gain: Vec) -> str:
        """The one for a burn farther along the path, as the held heading will have the ship by then."""
        assert self.coast
        hold = self.ship.autopilot.hold
        attitude = _held_attitude(self.primary, self.coast, time, hold) if hold else self.ship.attitude
        return key_for(unrotate(attitude, gain))

    def thrust(
        self, step: str, purpose: str, gain: Vec, tolerance: float, last: FlightCue | None
    ) -> FlightCue | None:
        """The cue for a change of velocity in world axes; None once that is within the tolerance."""
        begun, left, gain = bool(last and last.step == step), norm(gain), unrotate(self.ship.attitude, gain)
        if left <= tolerance * (FINISH if begun else 1):
            return None
        key = key_for(gain)
        # A key that has been named stands for as long as it is of use.
        if last and last.key in KEYS and part_of(last.key, gain) > (0 if begun else 0.5 * left):
            key = last.key
        push = push_for(gain, self.full, self.weight)
        text = f"Hold {{{key}}} {purpose}: {wording.speed(left)} to go"
        return FlightCue(text, "plain", step, key, push, self.now + left / norm(push) - 1)


@lru_cache(maxsize=1)
def _held_attitude(primary: Primary, coast: Coast, time: float, hold: Heading) -> Quat:
    offset, motion = primary.relative(*coast.state_at(time), time)
    up = unit(offset if hold == "level" else across(offset, unit(motion)))
    return facing(-motion if hold == "retrograde" else motion, up)


def named(body: Body) -> str:
    return wording.literal(wording.name(body.name))
