"""A ship's tick: flying, landing, resting and crashing."""

from ballistics.kernels import jitable
from ballistics.kernels.vector import Z_AXIS, ZERO, Vec, across, dot, norm, put, unit, vec
from orbits.flight.space import collider_of, frame_at
from orbits.sim.physics.clinging import cling
from orbits.sim.physics.ship_assembly import (
    Assembly,
    MassProperties,
    assemble,
    knocked,
    mass_properties,
    ship_frame,
    spin_of,
)
from orbits.sim.physics.ship_contact import Contacts, core_strike, find_contacts, solid_contacts, sweep_hull
from orbits.sim.physics.ship_guidance import end_trip_if_due, is_guided
from orbits.sim.physics.ship_impulses import FRICTION, Counterpart, fastest_approach, resolve_contacts
from orbits.sim.physics.ship_thrusters import steer
from orbits.sim.physics.surroundings import comes_within, dominant_at_end, field_pull
from orbits.sim.state import DT, OFF, State
from orbits.world.frames import (
    Frame,
    Quat,
    compose,
    felt_gravity,
    inverse,
    local_point,
    local_velocity,
    put_frame,
    read_frame,
    rotate,
    turn,
    unrotate,
)
from orbits.world.tables import NONE, Record

DRAG = 0.2
CRASH_SPEED = 16.0
BOUNCE_SPEED = 5.0
"""The legs soak up this much of a landing."""
REBOUND = 0.6
"""The share of the rest that the ship gets back."""
SWEPT_SPEED = 3.0
"""Any slower, and a tick is too short to pass through anything."""
WRECK_TICKS = 150
STILL_SPEED = 0.03
STILL_TICKS = 15


@jitable
def move_ship(state: State, ship: Record) -> None:
    """Through the tick, as if there were no other ship."""
    space, clock = state.space, state.clock[0]
    if ship.wreck_ticks > 0:
        ship.wreck_ticks -= 1
        clock.has_event |= ship.wreck_ticks == 1
    elif ship.parked:
        ship.parked = friction_holds(state, ship, ZERO) and not _is_disturbed(state, ship)
    if not ship.parked:
        _fly(state, ship, collider_of(space, ship.frame_id))
    if ship.parked:
        put_frame(ship, frame_at(space, ship.frame_id, clock.next_time))


@jitable
def place_collider(state: State, ship: Record) -> None:
    """After all contacts: park a ship that is still, and move the collider by which others meet it."""
    space, clock, collider = state.space, state.clock[0], collider_of(state.space, ship.frame_id)
    if ship.touching == NONE:
        ship.still_ticks = 0
    elif not ship.parked:
        frame, ground = read_frame(ship), frame_at(space, ship.touching, clock.next_time)
        # The occupants' footsteps do not count: the ground takes those.
        sliding = norm(local_velocity(ground, frame.origin, frame.velocity)) + 3.0 * norm(
            frame.spin - ground.spin
        )
        ship.still_ticks = ship.still_ticks + 1 if sliding < STILL_SPEED and not _is_driven(ship) else 0
        if ship.still_ticks > STILL_TICKS:
            _park(
                state,
                ship,
                local_point(ground, frame.origin),
                compose(inverse(ground.attitude), frame.attitude),
            )
            put_frame(ship, frame_at(space, ship.frame_id, clock.next_time))
    end_trip_if_due(ship, clock)
    if ship.parked:
        put(ship.firing, ZERO)
        put(ship.twisting, ZERO)
    else:
        put_frame(collider, read_frame(ship))
        collider.parent = NONE
    collider.time = clock.next_time
    put(collider.world_position, vec(ship.position))
    put(collider.world_velocity, vec(ship.velocity))
    put(collider.shove, ZERO)
    put(collider.impulse, ZERO)
    put(collider.angular_impulse, ZERO)
    ship.dominant = dominant_at_end(state, vec(ship.position), ZERO, ship.dominant)


@jitable
def _is_driven(ship: Record) -> bool:
    return bool(is_guided(ship) or norm(vec(ship.controls.thrust)) + norm(vec(ship.controls.torque)) > 0.0)


@jitable
def _is_disturbed(state: State, ship: Record) -> bool:
    """Whether the ship that a parked one leans on has moved, or a running fixture has reached it."""
    space, body = state.space, state.space.world.bodies[ship.touching]
    if ship.touching_ship != NONE and collider_of(space, ship.touching_ship).parent == NONE:
        return True
    if body.solid_speed == 0.0:
        return False
    frame, ground = (
        frame_at(space, ship.frame_id, state.clock[0].next_time),
        frame_at(space, ship.touching, state.clock[0].next_time),
    )
    found = solid_contacts(state, Contacts(0, 0.0), ship, frame, ship.touching, ground, body.prop_count)
    masses = mass_properties(state, ship, False)
    return (
        found.filled > 0
        and fastest_approach(state, found.filled, assemble(frame, masses), masses) > STILL_SPEED
    )


@jitable
def friction_holds(state: State, ship: Record, push: Vec) -> bool:
    """A parked ship keeps its place in the body's frame while static friction could hold it there."""
    position, normal = vec(ship.position), vec(ship.ground_normal)
    pull = field_pull(state, False, position, ZERO, vec(ship.velocity), DRAG)
    felt = felt_gravity(frame_at(state.space, ship.touching, state.clock[0].time), position, pull + push)
    felt -= normal * cling(state, ship.touching)
    return not _is_driven(ship) and norm(across(felt, normal)) < -FRICTION * dot(felt, normal)


@jitable
def _fly(state: State, ship: Record, collider: Record) -> None:
    """Velocity Verlet for the centre of mass, and the midpoint rule for the attitude."""
    frame, before, after = (
        read_frame(ship),
        mass_properties(state, ship, True),
        mass_properties(state, ship, False),
    )
    whole = assemble(frame, before)
    pull = field_pull(state, False, whole.centre, ZERO, whole.velocity, DRAG)
    steer(state, ship, frame, after.mass, pull)
    force = vec(ship.firing) * ship.full_thrust
    if not ship.reaction:
        force -= Z_AXIS * ((after.mass - ship.mass) * collider.cabin_gravity)
    twist, full = vec(ship.twisting), vec(ship.full_torque)
    torque = Vec(twist.x * full.x, twist.y * full.y, twist.z * full.z)

    spin, midway, wrench = frame.spin, frame.attitude, ZERO
    # The rule is implicit. Solved only roughly, it would feed energy to a fast tumble.
    for _ in range(4):
        midway = compose(turn(spin * (0.5 * DT)), frame.attitude)
        wrench = rotate(midway, torque) * DT
        middle = whole.angular_momentum + wrench * 0.5
        spin = (spin_of(before, midway, middle) + spin_of(after, midway, middle)) * 0.5
    push = rotate(midway, force) / after.mass
    halfway = whole.velocity + (pull + push) * (0.5 * DT)
    centre = whole.centre + halfway * DT
    acceleration = field_pull(state, True, centre, ZERO, halfway + (pull + push) * (0.5 * DT), DRAG) + push
    velocity = halfway + acceleration * (0.5 * DT)
    whole = Assembly(
        centre, velocity, compose(turn(spin * DT), frame.attitude), whole.angular_momentum + wrench
    )
    whole = knocked(whole, after.mass, collider)
    put_frame(ship, ship_frame(whole, after, acceleration))

    ship.was_flying, ship.touching, ship.touching_ship = ship.touching == NONE, NONE, NONE
    for body in range(len(state.space.world.bodies)):
        if not ship.parked and comes_within(state, body, frame.origin, vec(ship.position), collider.top):
            _meet_body(state, ship, body, after)


@jitable
def _meet_body(state: State, ship: Record, body: int, masses: MassProperties) -> None:
    space, clock, frame = state.space, state.clock[0], read_frame(ship)
    before, ground = frame_at(space, body, clock.time), frame_at(space, body, clock.next_time)
    start, speed = (
        local_point(before, vec(ship.last_position)),
        norm(local_velocity(ground, frame.origin, frame.velocity)),
    )
    struck, reached = core_strike(state, body, start, local_point(ground, frame.origin))
    if not struck and speed > SWEPT_SPEED:
        # What it met on the way counts where the tick's end hides it: behind the ship, or inside.
        pose, found, stopped = sweep_hull(state, ship, frame, body, before, ground)
        if stopped:
            on_the_way = fastest_approach(state, found.filled, assemble(pose, masses), masses)
            found = find_contacts(state, ship, frame, body, ground)
            if (
                on_the_way
                > fastest_approach(state, found.filled, assemble(frame, masses), masses) + SWEPT_SPEED
            ):
                frame, reached = pose, local_point(ground, pose.origin)
    count = 0 if struck else find_contacts(state, ship, frame, body, ground).filled
    if not struck and count == 0:
        return
    whole = assemble(frame, masses)
    touch_down(state, ship, body, count, speed)
    approach = fastest_approach(state, count, whole, masses)
    if struck or space.world.bodies[body].star or approach > CRASH_SPEED:
        wreck(state, ship, speed, NONE)
        put(ship.ground_normal, unit(reached))
        _park(state, ship, reached, compose(inverse(ground.attitude), frame.attitude))
    else:
        held = resolve_contacts(state, count, whole, masses, Counterpart(False, whole, masses), 0.5 * DT)
        if approach > BOUNCE_SPEED:
            held = _rebounded(whole, held, REBOUND * (1.0 - BOUNCE_SPEED / approach))
        put_frame(ship, ship_frame(held, masses, ground.acceleration))


@jitable
def _rebounded(free: Assembly, held: Assembly, restitution: float) -> Assembly:
    """Poisson's rule: the impulse that stopped the ship is given again, in part."""
    velocity = held.velocity + (held.velocity - free.velocity) * restitution
    momentum = held.angular_momentum + (held.angular_momentum - free.angular_momentum) * restitution
    return Assembly(held.centre, velocity, held.attitude, momentum)


@jitable
def touch_down(state: State, ship: Record, body: int, count: int, speed: float) -> None:
    """Note that the contacts in hand hold the ship up on a body."""
    ship.touching, support = body, ZERO
    if ship.was_flying:
        ship.touchdown_speed = speed
    for row in range(count):
        support += vec(state.contacts[row].normal)
    ground = frame_at(state.space, body, state.clock[0].next_time)
    put(ship.ground_normal, unrotate(ground.attitude, unit(support)))


@jitable
def wreck(state: State, ship: Record, speed: float, other_ship: int) -> None:
    ship.touchdown_speed, ship.wreck_ticks, ship.phase, ship.touching_ship = (
        speed,
        WRECK_TICKS,
        OFF,
        other_ship,
    )
    state.clock[0].has_event = True


@jitable
def _park(state: State, ship: Record, position_in_body: Vec, attitude_in_body: Quat) -> None:
    collider = collider_of(state.space, ship.frame_id)
    put_frame(collider, Frame(position_in_body, ZERO, ZERO, attitude_in_body, ZERO))
    collider.parent, ship.parked, ship.still_ticks = ship.touching, True, 0
