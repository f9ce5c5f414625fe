"""A ship's ramp changes place between two ticks; only its picture swings."""

from ballistics.kernels.vector import vec
from orbits.sim.ship_layout import ship_layout
from orbits.world.frames import rotate, unrotate
from orbits.world.tables import Records


def carry_with_ramp(flights: Records, ship_id: int, shutting: bool) -> None:
    """Move whatever is stuck in a ship's ramp to where that is going."""
    layout = ship_layout()
    old, new = (layout.ramp_down, layout.ramp_shut) if shutting else (layout.ramp_shut, layout.ramp_down)
    stuck = flights["stopped"] & (flights["frame_id"] == ship_id) & (flights["stuck_in"] == layout.ramp_index)
    for row in stuck.nonzero()[0]:
        flight = flights[row]
        flight["start_position"] = new.holding(vec(flight["start_position"]), old)
        flight["heading"] = rotate(new.attitude, unrotate(old.attitude, vec(flight["heading"])))
