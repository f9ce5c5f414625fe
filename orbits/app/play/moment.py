"""The instant that a frame shows, which lies within the last tick."""

from functools import cached_property

import numpy as np

from ballistics.vector import ZERO, Array, vec
from orbits.sim.handles import Pilotable
from orbits.sim.simulation import Simulation
from orbits.sim.state import DT
from orbits.world.frames import UNTURNED, WORLD_FRAME, Frame
from orbits.world.tables import NONE


class Moment:
    def __init__(self, sim: Simulation, fraction: float = 1.0) -> None:
        self.sim, self.fraction = sim, fraction
        self.time = sim.time - (1 - fraction) * DT
        self._frames: dict[int, Frame] = {NONE: WORLD_FRAME}

    @cached_property
    def centres(self) -> Array:
        """Of the bodies."""
        return np.array(self.sim.world.motions(self.time)["position"])

    def frame_of(self, thing: Pilotable) -> Frame:
        if thing.carrier not in self._frames:
            position, attitude = thing.pose(self.fraction)
            self._frames[thing.carrier] = Frame(position, vec(thing.record["velocity"]), ZERO, attitude, ZERO)
        return self._frames[thing.carrier]

    def frame(self, carrier: int, spins: bool = True) -> Frame:
        """A body's, ship's or player's frame; unless it `spins`, with the world's axes."""
        sim = self.sim
        if carrier in self._frames:
            frame = self._frames[carrier]
        elif carrier < len(sim.world.bodies):
            frame = self._frames[carrier] = sim.world.frame(sim.world.bodies[carrier].name, self.time)
        else:
            frame = self.frame_of(next(one for one in (*sim.ships, *sim.players) if one.carrier == carrier))
        return frame if spins else Frame(frame.origin, frame.velocity, frame.acceleration, UNTURNED, ZERO)
