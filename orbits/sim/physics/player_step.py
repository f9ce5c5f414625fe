"""A player's tick. Nothing ties a player to a planet: weight and friction carry them along."""

import math

from ballistics.kernels import jitable
from ballistics.kernels.vector import Z_AXIS, ZERO, Vec, capped, cross, dot, norm, put, unit, vec
from orbits.flight.impacts import push_collider
from orbits.flight.space import collider_of, frame_at, is_collider
from orbits.sim.physics.clinging import FAINTEST_DOWN, body_beneath, cling
from orbits.sim.physics.player_collision import HEIGHT, Move, Stance, middle_of, slide, step_down
from orbits.sim.physics.player_controls import (
    JUMP_SPEED,
    MATCH_SECONDS,
    RUN_SPEED,
    TURN_RATE,
    fire_jets,
    stride,
    turned,
)
from orbits.sim.physics.surroundings import comes_within, field_pull, matching_acceleration
from orbits.sim.state import DT, State
from orbits.world.frames import (
    compose,
    felt_gravity,
    inverse,
    local_point,
    local_velocity,
    put_quat,
    quat,
    rotate,
    rotation_vector,
    turn,
    unrotate,
    world_point,
    world_velocity,
)
from orbits.world.tables import NONE, Record
from orbits.world.zones import is_zoned, with_zones

DRAG = 1.0
STEP_DOWN = 0.02 + RUN_SPEED * DT * math.tan(math.radians(52))
SITTING_SPEED = 2.5
FAR = 1e6
"""Metres from the origin, beyond which the rounding of world positions would add up to a creep."""
UPRIGHT = math.cos(math.radians(15))


@jitable
def move_player(state: State, player: Record) -> None:
    if player.seated:
        _settle_in_seat(player)
    elif player.cabin != NONE:
        _move_in_cabin(state, player)
    else:
        _move_outside(state, player)


@jitable
def _stand_on(player: Record, frame_id: int, move: Move) -> None:
    if dot(move.floor, move.floor) > 0.0:
        player.floor = frame_id
        put(player.floor_normal, move.floor)


@jitable
def _settle_in_seat(player: Record) -> None:
    position, attitude = vec(player.local_position), quat(player.local_attitude)
    velocity = capped((vec(player.seat) - position) * 8.0, SITTING_SPEED)
    put(player.local_position, position + velocity * DT)
    put(player.local_velocity, velocity)
    facing_front = capped(rotation_vector(attitude) * (-8.0 * DT), TURN_RATE * DT)
    put_quat(player.local_attitude, compose(turn(facing_front), attitude))
    put(player.firing, ZERO)
    player.pitch *= 1.0 - 8.0 * DT


@jitable
def _move_in_cabin(state: State, player: Record) -> None:
    """The cabin cancels every other force, so this is motion in a still room."""
    weight = Z_AXIS * -collider_of(state.space, player.cabin).cabin_gravity
    start, velocity = vec(player.local_position), vec(player.local_velocity)
    player.zoned = player.pivoting = False
    attitude = turned(player, quat(player.local_attitude), unit(-weight), ZERO)
    felt = weight + fire_jets(player, attitude, velocity / -MATCH_SECONDS - weight)
    load = -dot(felt, vec(player.floor_normal)) if player.floor != NONE else 0.0
    walking = load > 0.0 and not player.controls.jump
    if walking:
        velocity = stride(player, attitude, velocity, felt, load)
        end = start + velocity * DT
    else:
        if player.floor != NONE and player.controls.jump:
            velocity += Z_AXIS * JUMP_SPEED
        end, velocity = start + (velocity + felt * (0.5 * DT)) * DT, velocity + felt * DT
    stance = Stance(player.cabin, state.clock[0].next_time, rotate(attitude, Z_AXIS), Z_AXIS, False)
    move = slide(state.space, stance, start, end, velocity)
    if walking and dot(move.floor, move.floor) == 0.0:
        move = step_down(state.space, stance, move, STEP_DOWN)
    player.floor = NONE
    _stand_on(player, player.cabin, move)
    put(player.local_position, move.position)
    put(player.local_velocity, move.velocity)
    put_quat(player.local_attitude, attitude)


@jitable
def _zenith(state: State, player: Record, position: Vec, middle: Vec) -> Vec:
    """Away from the dominant body, or against the gravity of the zones last found. Zero if nothing is up."""
    if player.dominant == NONE:
        return ZERO
    world, away = state.space.world, position - vec(state.after[player.dominant].position)
    if not player.zoned:
        return unit(away)
    body, point = world.bodies[player.dominant], position + middle
    beneath = unit(away) * -(body.gm / max(norm(away), body.radius) ** 2)
    felt = with_zones(
        world, state.after, state.clock[0].next_time, state.space.pieces, point, point, beneath, True
    )
    return -unit(felt) if norm(felt) > FAINTEST_DOWN else ZERO


@jitable
def _turn_upright(state: State, player: Record, floor_spin: Vec) -> Vec:
    """Returns the zenith."""
    position, before = vec(player.position), quat(player.attitude)
    player.dominant = body_beneath(state, position, middle_of(before), player.dominant)
    player.zoned = is_zoned(state.space.pieces)
    zenith = _zenith(state, player, position, middle_of(before))
    attitude, player.weightless = turned(player, before, zenith, floor_spin), dot(zenith, zenith) == 0.0
    put_quat(player.attitude, attitude)
    # Turning about the feet would swing the player's middle back over the edge that it has just crossed.
    tilted = player.weightless or dot(zenith, rotate(before, Z_AXIS)) < UPRIGHT
    player.pivoting = tilted and (player.zoned or (player.pivoting and not player.weightless))
    if player.pivoting:
        put(player.position, position + middle_of(before) - middle_of(attitude))
    return zenith


@jitable
def _move_outside(state: State, player: Record) -> None:
    space = state.space
    start, velocity, attitude = vec(player.position), vec(player.velocity), quat(player.attitude)
    pull = field_pull(state, False, start, middle_of(attitude), velocity, DRAG)
    to_match = matching_acceleration(state, player, start, velocity, pull) if player.controls.match else ZERO
    jets = fire_jets(player, attitude, to_match)

    halfway = velocity + (pull + jets) * (0.5 * DT)
    end = start + halfway * DT
    final_pull = field_pull(state, True, end, middle_of(attitude), velocity + (pull + jets) * DT, DRAG)
    put(player.position, end)
    put(player.velocity, halfway + (final_pull + jets) * (0.5 * DT))
    floor, floor_spin = NONE, ZERO
    if player.floor != NONE:
        floor, floor_spin = _push_off_floor(state, player, start, velocity, pull + jets)

    zenith = _turn_upright(state, player, floor_spin)
    player.floor = NONE
    # Ships come before bodies, so that no ship can press anyone into the ground. The last round is for the
    # floor that a walker was on, and only if no other has been met.
    bodies = len(space.world.bodies)
    for row in range(bodies + len(state.ships) - 1, NONE - 1, -1):
        frame_id, stepping_down = row if row < bodies else state.ships[row - bodies].frame_id, row == NONE
        if stepping_down and (floor == NONE or player.floor != NONE):
            break
        if stepping_down or comes_within(state, frame_id, start, vec(player.position), HEIGHT + 1.0):
            _collide(state, player, floor if stepping_down else frame_id, start, zenith, stepping_down)


@jitable
def _push_off_floor(state: State, player: Record, start: Vec, velocity: Vec, pull: Vec) -> tuple[int, Vec]:
    """Replace the tick's free fall with a jump or a stride. For a stride, returns the floor and its spin."""
    space, clock, floor, attitude = state.space, state.clock[0], player.floor, quat(player.attitude)
    if player.controls.jump:
        leap = rotate(attitude, Z_AXIS) * JUMP_SPEED
        _forced_to(state, player, floor, vec(player.position) + leap * DT, vec(player.velocity) + leap)
        return NONE, ZERO
    frame = frame_at(space, floor, clock.time)
    point, motion = local_point(frame, start), local_velocity(frame, start, velocity)
    if norm(start) > FAR and norm(point - vec(player.local_position)) < 1e-15 * norm(start):
        point = vec(player.local_position)
    felt = felt_gravity(frame, start, pull) - cross(unrotate(frame.attitude, frame.spin), motion) * 2.0
    # Following the curve of a small world uses up some of one's weight.
    curving = 0.0 if is_collider(space, floor) or player.zoned else dot(motion, motion) / norm(point)
    held = 0.0 if player.zoned else cling(state, floor)
    load = -dot(felt, vec(player.floor_normal)) + (held if held > 0.0 else -curving)
    if load <= 0.0:
        return NONE, ZERO
    motion = stride(player, compose(inverse(frame.attitude), attitude), motion, felt, load)
    frame, point = frame_at(space, floor, clock.next_time), point + motion * DT
    put(player.local_position, point)
    _forced_to(state, player, floor, world_point(frame, point), world_velocity(frame, point, motion))
    return floor, frame.spin


@jitable
def _forced_to(state: State, player: Record, frame_id: int, position: Vec, velocity: Vec) -> None:
    """What is underfoot changes the player's state at the tick's end; a ship takes the opposite."""
    if is_collider(state.space, frame_id):
        collider = collider_of(state.space, frame_id)
        drift, was_at, was_going = vec(collider.world_velocity), vec(player.position), vec(player.velocity)
        origin = vec(collider.world_position) + drift * DT
        push_collider(collider, was_at - origin, (was_going - velocity) * player.mass)
        shove = (was_at - position) * player.mass
        put(collider.shove, vec(collider.shove) + shove)
        put(collider.angular_impulse, vec(collider.angular_impulse) + cross(shove, velocity - drift))
    put(player.position, position)
    put(player.velocity, velocity)


@jitable
def _collide(
    state: State, player: Record, frame_id: int, start: Vec, zenith: Vec, stepping_down: bool
) -> None:
    space, clock = state.space, state.clock[0]
    position, velocity = vec(player.position), vec(player.velocity)
    frame, up = frame_at(space, frame_id, clock.next_time), rotate(quat(player.attitude), Z_AXIS)
    if player.weightless:
        zenith = up
    elif not player.zoned:
        zenith = _zenith(state, player, position, ZERO)
    stance = Stance(
        frame_id,
        clock.next_time,
        unrotate(frame.attitude, up),
        unrotate(frame.attitude, zenith),
        player.zoned or player.pivoting,
    )
    end, motion = local_point(frame, position), local_velocity(frame, position, velocity)
    if stepping_down:
        move = step_down(space, stance, Move(end, motion, ZERO, ZERO), STEP_DOWN)
    else:
        move = slide(space, stance, local_point(frame_at(space, frame_id, clock.time), start), end, motion)
    _stand_on(player, frame_id, move)
    if norm(move.position - end) < 1e-9 and norm(move.velocity - motion) == 0.0:
        return
    position, velocity = (
        world_point(frame, move.position),
        world_velocity(frame, move.position, move.velocity),
    )
    _forced_to(state, player, frame_id, position, velocity)
    if not is_collider(space, frame_id) and space.world.bodies[frame_id].star and player.burnt_by == NONE:
        player.burnt_by, clock.has_event = frame_id, True
