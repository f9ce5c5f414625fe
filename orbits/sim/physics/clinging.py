"""Boots and a ship's feet cling to a body that has too little gravity to hold them."""

from ballistics.kernels import jitable
from ballistics.kernels.vector import Vec, norm, vec
from orbits.flight.space import is_collider
from orbits.sim.physics.surroundings import dominant_at_end
from orbits.sim.state import State
from orbits.world.zones import is_zoned

FAINTEST_DOWN = 0.05
"""In m/s²: a body or a zone with less gravity than this gives no weight, and so no down."""
CLING = 3.0
"""In m/s². It acts only in contact, so a jump, the jets or the thrusters pull free of it."""
REACH = 3.0
"""Metres over a weightless body's highest point, within which it is "down" whatever else pulls."""


@jitable
def cling(state: State, frame_id: int) -> float:
    """How hard one is held to a frame's surface, beyond one's weight."""
    if is_collider(state.space, frame_id):
        return 0.0
    body = state.space.world.bodies[frame_id]
    return CLING if body.gm < FAINTEST_DOWN * body.radius * body.radius and not body.star else 0.0


@jitable
def body_beneath(state: State, position: Vec, middle: Vec, current: int) -> int:
    """A player's dominant body at the end of the tick. This leaves the zones' pieces in the space."""
    dominant = dominant_at_end(state, position, middle, current)
    if is_zoned(state.space.pieces):
        return dominant
    for index in range(len(state.after)):
        reach = state.space.world.bodies[index].top + REACH
        if cling(state, index) > 0.0 and norm(position - vec(state.after[index].position)) < reach:
            return index
    return dominant
