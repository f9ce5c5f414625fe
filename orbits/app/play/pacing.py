"""From the time between frames to whole ticks."""

import math

from ballistics.kernels.vector import cross, dot, norm, unit, vec
from orbits.app.play.trails import Forecast
from orbits.sim.entities.player import Player
from orbits.sim.entities.ship import Ship
from orbits.sim.physics.player_controls import JET_ACCELERATION
from orbits.sim.ship_layout import ship_layout
from orbits.sim.state import DT
from orbits.world.frames import rotate, world_point

WARPS = (1, 2, 5, 10, 25, 50, 100)
LONGEST_FRAME = 0.25
"""After a longer stall the simulation falls behind the clock, and does not race to catch up."""
MOST_TICKS = 600
"""In one frame, so that a slow machine warps less and still answers its keys."""
EASING_SECONDS = 1.5
"""Warp eases so that an impact is always at least this much real time away, until it is down to 1×."""


class Pacer:
    """Warp runs more ticks, never longer ones."""

    def __init__(self) -> None:
        self.paused = False
        self.warp = 1
        """What was asked for."""
        self.rate = 1.0
        """What is being run: less than `warp` while an impact is near."""
        self.fraction = 1.0
        """How far through the last tick to draw."""
        self._steps = 0

    @property
    def easing(self) -> bool:
        return self.rate < self.warp

    def shift(self, notches: int) -> None:
        self.warp = WARPS[min(max(WARPS.index(self.warp) + notches, 0), len(WARPS) - 1)]

    def single_step(self) -> None:
        self.paused, self._steps = True, self._steps + 1

    def ticks(self, seconds: float, impact_in: float = math.inf) -> int:
        """How many ticks to run for a frame that took so long, with an impact so many seconds ahead."""
        self.rate = min(self.warp, max(1.0, impact_in / EASING_SECONDS))
        if self.paused:
            steps, self._steps, self.fraction = self._steps, 0, 1.0
            return steps
        due = self.fraction + min(min(seconds, LONGEST_FRAME) * self.rate / DT, MOST_TICKS)
        # The slack keeps rounding from running a tick one frame early at some frame rates.
        count = max(math.ceil(due - 1e-6) - 1, 0)
        self.fraction = due - count
        return count


def seconds_to_impact(traveller: Player | Ship, course: Forecast | None, keys_down: bool) -> float:
    """A course is what would happen with the engines off. While they burn, the impact may be farther off.

    Without `keys_down`, only an autopilot will go on burning them.
    """
    sim = traveller.sim
    if course is None or course.landing is None:
        return math.inf
    coasting, guided = (
        course.seconds_left(sim.time),
        isinstance(traveller, Ship) and traveller.autopilot.phase,
    )
    if not (guided or (keys_down and any(traveller.firing))):
        return coasting
    ground, position = sim.frame(course.landing.frame_id), vec(traveller.position)
    to_spot = world_point(ground, vec(course.landing.hit.local_position)) - position
    motion, way = vec(traveller.velocity) - ground.velocity, unit(to_spot)
    # One hovers over the turning ground when low, and over the body's centre when high.
    over_ground = motion - cross(ground.spin, position - ground.origin)
    closing, gain = min(dot(motion, way), dot(over_ground, way)), 0.0
    if not (guided or traveller.controls.match):
        full = ship_layout().thrust / traveller.mass if isinstance(traveller, Ship) else JET_ACCELERATION
        pull = vec(sim.world.gravity(traveller.position, sim.time)) - ground.acceleration
        gain = dot(pull + rotate(traveller.attitude, traveller.firing) * full, way)
    final_squared = closing**2 + 2 * gain * norm(to_spot)
    mean = (closing + math.sqrt(final_squared)) / 2 if final_squared > 0 else 0.0
    return max(coasting, norm(to_spot) / mean) if mean > 0 else math.inf
