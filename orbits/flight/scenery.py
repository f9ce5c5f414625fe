"""What a flight can touch, as Python holds it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from orbits.flight.stage import Stage, make_stage
from orbits.world.solids import Solid
from orbits.world.tables import Records
from orbits.world.world import World


@dataclass(frozen=True, eq=False)
class Scenery:
    """A world and the hulls in it, whose solids follow the world's own in `solids`."""

    world: World
    hulls: Records | None = None
    solids: Records | None = None
    names: Sequence[tuple[str, Sequence[Solid]]] = ()
    """Each hull's name and solids."""

    def stage(self, start: float, end: float) -> Stage:
        """A new stage for flights between two times. Its hulls are copies, for a hit pushes what it hits."""
        tables = self.world.tables(start, end + self.world.look_ahead)
        if self.solids is not None:
            tables = tables._replace(solids=self.solids)
        # As bytes, because NumPy copies padded records field by field.
        hulls = None if self.hulls is None else self.hulls.view(np.uint8).copy().view(self.hulls.dtype)
        return make_stage(tables, self.world.look_ahead, hulls)

    def carrier(self, index: int) -> tuple[str, Sequence[Solid]]:
        """A body's or hull's name and solids."""
        bodies = self.world.bodies
        return (
            (bodies[index].name, self.world.solids[index])
            if index < len(bodies)
            else self.names[index - len(bodies)]
        )
