"""The autopilot's guidance: from where the ship is, the acceleration and attitude to ask for.

It climbs clear of the ground, cruises to above its landing point, and descends. In the cruise it follows a
wished-for velocity: as fast toward that point as it could still stop from, bent round each body in the way.
A trip to a weightless body ends where the descent would begin, and its landing point is in world axes.
"""

import math

from ballistics.kernels import jitable
from ballistics.kernels.vector import Z_AXIS, ZERO, Vec, across, capped, cross, dot, norm, unit, vec
from orbits.flight.space import frame_at
from orbits.sim.physics.clinging import cling
from orbits.sim.physics.ship_manoeuvres import end_manoeuvres_if_down
from orbits.sim.physics.surroundings import nearest_body
from orbits.sim.state import ARRIVED, CLIMBING, CRUISING, DESCENDING, LOST, OFF, State
from orbits.world.frames import UNTURNED, Frame, Quat, compose, facing, perpendicular, quat, rotate
from orbits.world.tables import Record

HEADROOM = 12.0
"""Metres that the ship's centre keeps above a body's highest point."""
HOVER = HEADROOM + 10.0
HEAVIEST = 0.8
"""The greatest surface gravity that it lands in, as a share of full thrust."""
RESPONSE_SECONDS = 0.3
CLOSING_RATE = 0.7
TOUCHDOWN_SPEED = 0.7
RESTING_SPEED = 0.01
VERTICAL_SPEED = 14.0
UPRIGHT_WITHIN = 120.0


@jitable
def is_guided(ship: Record) -> bool:
    return bool(OFF < ship.phase < ARRIVED)


@jitable
def end_trip_if_due(ship: Record, clock: Record) -> None:
    end_manoeuvres_if_down(ship)
    if ship.phase == DESCENDING and ship.touching == ship.destination:
        ship.phase, clock.has_event = ARRIVED, True
    elif is_guided(ship) and clock.time > ship.deadline:
        ship.phase, clock.has_event = LOST, True


@jitable
def keep_out_radius(body: Record, full: float) -> float:
    """How near a body's centre the cruise may go, given the ship's full acceleration."""
    clear = body["top"] + HEADROOM
    if body["star"] or body["gm"] > HEAVIEST * full * body["radius"] ** 2:
        return float(max(1.2 * clear, math.sqrt(body["gm"] / (0.5 * full))))
    return float(clear)


@jitable
def _braking(body: Record, full: float) -> float:
    """A deceleration that can be counted on near a body, with thrust to spare for steering."""
    return float(0.5 * (full - body.gm / keep_out_radius(body, full) ** 2))


@jitable
def _stoppable_speed(distance: float, braking: float) -> float:
    """The speed from which one stops in this distance, easing in at the end; negative when past it."""
    if distance < 0.0:
        return CLOSING_RATE * distance
    ease = braking / CLOSING_RATE
    return math.sqrt(2.0 * braking * distance + ease * ease) - ease


@jitable
def _bent_round(velocity: Vec, to_centre: Vec, radius: float, seconds: float) -> Vec:
    """A velocity relative to a sphere, turned to its tangent if it would enter it within `seconds`."""
    distance, inward, speed = norm(to_centre), unit(to_centre), norm(velocity)
    sine = min(radius / distance, 1.0)
    cosine, closing, aside = math.sqrt(1.0 - sine * sine), dot(velocity, inward), across(velocity, inward)
    if closing <= cosine * speed:
        return velocity
    miss = distance * norm(aside) / speed
    if distance * closing / speed - math.sqrt(max(radius * radius - miss * miss, 0.0)) > speed * seconds:
        return velocity
    side = unit(aside) if norm(aside) > 1e-6 * speed else perpendicular(inward)
    return (inward * cosine + side * sine) * speed


@jitable
def _cruise(state: State, ship: Record, frame: Frame, goal: Vec, goal_velocity: Vec, full: float) -> Vec:
    """The velocity to have next."""
    bodies, distance = state.space.world.bodies, norm(goal - frame.origin)
    speed = _stoppable_speed(distance, min(_braking(bodies[ship.destination], full), 0.36 * full))
    wished = goal_velocity + unit(goal - frame.origin) * speed
    for index in range(len(bodies)):
        to_centre, drift = vec(state.before[index].position) - frame.origin, vec(state.before[index].velocity)
        radius = keep_out_radius(bodies[index], full)
        # A wide berth, but not so wide as to shut out the goal.
        radius = max(radius, min(1.3 * radius, norm(goal - frame.origin - to_centre) - 5.0))
        wished = drift + _bent_round(wished - drift, to_centre, radius, distance / max(speed, 1e-9))
    wished = frame.velocity + capped(wished - frame.velocity, 0.75 * full * RESPONSE_SECONDS)
    # Whatever the wish, never head into a body faster than one can stop.
    for index in range(len(bodies)):
        to_centre, motion = (
            vec(state.before[index].position) - frame.origin,
            wished - vec(state.before[index].velocity),
        )
        radius = keep_out_radius(bodies[index], full)
        allowed = _stoppable_speed(norm(to_centre) - radius, _braking(bodies[index], full))
        if norm(across(to_centre, unit(motion))) < radius or allowed < 0.0:
            wished -= unit(to_centre) * max(dot(motion, unit(to_centre)) - allowed, 0.0)
    return wished


@jitable
def guide(state: State, ship: Record, frame: Frame, full: float) -> tuple[Vec, Quat]:
    """The whole acceleration and the attitude that the autopilot wants; it also moves the phase on."""
    space, t = state.space, state.clock[0].time
    target, alongside = frame_at(space, ship.destination, t), cling(state, ship.destination) > 0.0
    if alongside:
        target = Frame(target.origin, target.velocity, target.acceleration, UNTURNED, ZERO)
    landing_point, attitude = (
        rotate(target.attitude, vec(ship.landing_point)),
        compose(target.attitude, quat(ship.landing_attitude)),
    )
    up, arm = unit(landing_point), frame.origin - target.origin
    hover = up * (space.world.bodies[ship.destination].top + HOVER)
    nearest, height = nearest_body(state, frame.origin)
    near = frame_at(space, nearest, t)
    zenith = unit(frame.origin - near.origin)
    wished = near.velocity + cross(near.spin, frame.origin - near.origin)

    if ship.phase == CLIMBING and height > HEADROOM:
        ship.phase = CRUISING
    elif ship.phase == CRUISING and alongside:
        if norm(arm - hover) < 2.0 and norm(frame.velocity - target.velocity) < RESTING_SPEED:
            ship.phase, state.clock[0].has_event = ARRIVED, True
    elif ship.phase == CRUISING and norm(arm - hover) < 2.0 and norm(frame.velocity - wished) < 2.0:
        ship.phase = (
            DESCENDING if dot(rotate(frame.attitude, Z_AXIS), rotate(attitude, Z_AXIS)) > 0.98 else CRUISING
        )

    if ship.phase == CLIMBING:
        wished += zenith * VERTICAL_SPEED
        wished = frame.velocity + capped(wished - frame.velocity, 0.5 * full * RESPONSE_SECONDS)
        attitude = frame.attitude
    elif ship.phase == DESCENDING:
        sink = _stoppable_speed(
            max(dot(arm - landing_point, up), 0.0), _braking(space.world.bodies[nearest], full)
        )
        wished -= across(arm, up) * CLOSING_RATE + up * min(TOUCHDOWN_SPEED + sink, VERTICAL_SPEED)
    else:
        wished = _cruise(
            state, ship, frame, target.origin + hover, target.velocity + cross(target.spin, hover), full
        )
        if norm(arm - hover) > UPRIGHT_WITHIN:
            ahead = unit(hover - arm)
            roof = unit(across(zenith if height < UPRIGHT_WITHIN else rotate(frame.attitude, Z_AXIS), ahead))
            attitude = facing(ahead, roof if norm(roof) > 0.0 else perpendicular(ahead))
    carried = near.acceleration
    if ship.phase in (CLIMBING, DESCENDING):
        carried += cross(near.spin, cross(near.spin, frame.origin - near.origin))
    elif height > UPRIGHT_WITHIN:
        carried = target.acceleration
    return carried + (wished - frame.velocity) / RESPONSE_SECONDS, attitude
