"""What is aimed at."""

from typing import NamedTuple

import numpy as np

from ballistics.compiled import kernel
from ballistics.vector import ZERO, Array, Vec, put, vec
from orbits.flight.stage import Stage, carrier_frame, carrier_solid
from orbits.world.frames import rotate, world_point, world_velocity
from orbits.world.solids import run_turn, run_velocity
from orbits.world.tables import NONE


class Mark(NamedTuple):
    """A point in a carrier's axes. Given one of its solids, it runs with it, and touching it is arriving."""

    carrier: int
    point: Vec = ZERO
    solid: int = NONE

    def track(self, stage: Stage, times: Array) -> Array:
        """World positions and velocities, (2, N, 3)."""
        states = np.empty((2, len(times), 3))
        _follow(stage, self.carrier, self.solid, tuple(self.point), times, states)
        return states

    def at(self, stage: Stage, t: float) -> tuple[Vec, Vec]:
        (position,), (velocity,) = self.track(stage, np.array([t])).tolist()
        return Vec(*position), Vec(*velocity)


@kernel
def _follow(
    stage: Stage, carrier: int, solid: int, local: tuple[float, ...], times: Array, states: Array
) -> None:
    for row in range(len(times)):
        t, point, velocity = times[row], vec(local), ZERO
        if solid != NONE:
            runner = carrier_solid(stage, carrier, solid)
            point = rotate(run_turn(runner, t), point)
            velocity = run_velocity(runner, point, t)
        frame = carrier_frame(stage, carrier, t)
        put(states[0, row], world_point(frame, point))
        put(states[1, row], world_velocity(frame, point, velocity))
