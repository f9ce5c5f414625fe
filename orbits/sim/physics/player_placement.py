"""After the ships have moved: who is in which cabin, and where that puts them in the world."""

from ballistics.kernels import jitable
from ballistics.kernels.vector import ZERO, dot, put, vec
from orbits.flight.space import cabin_distance, collider_of, frame_at
from orbits.sim.physics.clinging import body_beneath
from orbits.sim.physics.player_collision import middle_of
from orbits.sim.state import State
from orbits.world.frames import (
    Frame,
    compose,
    inverse,
    local_point,
    local_velocity,
    put_frame,
    put_quat,
    quat,
    read_frame,
    world_point,
    world_velocity,
)
from orbits.world.tables import NONE, Record

THRESHOLD = 0.03
"""How far past the cabin's edge one must go to have crossed it, so that standing in the hatch is steady."""


@jitable
def _board_or_leave(state: State, player: Record, ship: Record) -> None:
    """Crossing only changes the frame in which the state is kept: no world position or velocity changes."""
    frame, collider = read_frame(ship), collider_of(state.space, ship.frame_id)
    if player.cabin == ship.frame_id:
        local = vec(player.local_position)
        put(player.position, world_point(frame, local))
        put(player.velocity, world_velocity(frame, local, vec(player.local_velocity)))
        put_quat(player.attitude, compose(frame.attitude, quat(player.local_attitude)))
    position, attitude = vec(player.position), quat(player.attitude)
    if player.cabin == NONE and dot(position - frame.origin, position - frame.origin) > collider.top**2:
        return
    outside = cabin_distance(collider, local_point(frame, position + middle_of(attitude)))
    if player.cabin == ship.frame_id and outside > THRESHOLD:
        player.cabin = NONE
    elif player.cabin == NONE and outside < -THRESHOLD:
        player.cabin = ship.frame_id
        put(player.local_position, local_point(frame, position))
        put(player.local_velocity, local_velocity(frame, position, vec(player.velocity)))
        put_quat(player.local_attitude, compose(inverse(frame.attitude), attitude))
        player.floor = player.floor if player.floor == ship.frame_id else NONE


@jitable
def place_player(state: State, player: Record) -> None:
    """Settle a player's cabin and world state, and move the collider by which projectiles meet them."""
    space, t = state.space, state.clock[0].next_time
    for row in range(len(state.ships)):
        if player.cabin == NONE or player.cabin == state.ships[row].frame_id:
            _board_or_leave(state, player, state.ships[row])
    collider, position = collider_of(space, player.frame_id), vec(player.position)
    if player.cabin == NONE:
        put(player.velocity, vec(player.velocity) + vec(collider.impulse) / player.mass)
    player.dominant = body_beneath(state, position, middle_of(quat(player.attitude)), player.dominant)
    collider.parent = (
        player.cabin if player.cabin != NONE else player.floor if player.floor != NONE else player.dominant
    )
    frame = frame_at(space, collider.parent, t)
    velocity = local_velocity(frame, position, vec(player.velocity))
    attitude = compose(inverse(frame.attitude), quat(player.attitude))
    put_frame(collider, Frame(local_point(frame, position), velocity, ZERO, attitude, ZERO))
    collider.time = t
    put(collider.world_position, position)
    put(collider.world_velocity, vec(player.velocity))
    put(collider.impulse, ZERO)
    put(collider.angular_impulse, ZERO)
