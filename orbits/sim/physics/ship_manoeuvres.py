"""What the autopilot does for someone who flies by hand: it holds a heading, and flies a planned burn."""

import math

from ballistics.kernels import jitable
from ballistics.kernels.vector import Y_AXIS, Z_AXIS, ZERO, Vec, across, cross, norm, unit, vec
from orbits.sim.state import BURN_FLOWN, BURN_SET, DT, LEVEL, NO_BURN, NO_HOLD, RETROGRADE, State
from orbits.world.frames import Frame, Quat, compose, facing, rotate, shortest_turn, turn
from orbits.world.primaries import from_primary, hill_radius, primary_body
from orbits.world.tables import NONE, Record, Records

LEAST_SPEED = 0.3
"""Any slower, and the direction of motion is not worth turning to."""
TURN_SECONDS = 6.0
"""The nose swings to a burn this long before it starts: time enough for a half turn."""
APPROACH_REACH = 1.8
"""Within so many of a locked moon's Hill radii, a level ship turns its feet to it."""
SETTLED_TICKS = 10
HOP_SPEED = 0.25
"""With less than this share of the circular speed sideways, an orbit could still go any way round."""


@jitable
def burn_start(ship: Record, full: float) -> float:
    """Half of it comes before its time, so that it does what an impulse then would."""
    return float(ship["burn_time"] - 0.5 * norm(vec(ship["burn"])) / full)


@jitable
def burn_thrust(ship: Record, clock: Record, full: float) -> Vec:
    """The share of full thrust for this tick, in world axes. It counts that as flown."""
    share = min((clock.next_time - burn_start(ship, full)) / DT, 1.0)
    if ship.burn_phase != BURN_SET or share <= 0.0:
        return ZERO
    left = norm(vec(ship.burn)) - ship.burnt
    if left <= share * full * DT:
        share, ship.burn_phase, clock.has_event = max(left, 0.0) / (full * DT), BURN_FLOWN, True
    ship.burnt += share * full * DT
    return unit(vec(ship.burn)) * share


@jitable
def held_attitude(state: State, ship: Record, frame: Frame, full: float) -> tuple[bool, Quat]:
    """Whether a burn or a hold wants an attitude, and which. On the ground, neither does."""
    due = ship.burn_phase == BURN_SET and state.clock[0].time > burn_start(ship, full) - TURN_SECONDS
    if ship.touching != NONE or not (due or ship.hold != NO_HOLD):
        return False, frame.attitude
    nose, roof = rotate(frame.attitude, Y_AXIS), rotate(frame.attitude, Z_AXIS)
    offset, motion = from_primary(
        state.space.world.bodies, state.before, frame.origin, frame.velocity, ship.dominant
    )
    zenith, ahead = unit(offset), nose
    if due:
        ahead = unit(vec(ship.burn))
    elif ship.hold == LEVEL:
        return True, _level(state, ship, frame, offset, motion)
    elif norm(motion) > LEAST_SPEED:
        ahead = unit(-motion if ship.hold == RETROGRADE else motion)
    upright = across(zenith, ahead)
    if norm(upright) > 0.3:
        return True, facing(ahead, unit(upright))
    # Nearly straight up or down, keeping the wings level would spin the ship.
    return True, compose(turn(shortest_turn(nose, ahead, roof)), frame.attitude)


@jitable
def _level(state: State, ship: Record, frame: Frame, offset: Vec, motion: Vec) -> Quat:
    """Feet to the primary and nose along the orbit, given the ship's offset and motion from that."""
    bodies, motions, lock = state.space.world.bodies, state.before, ship.lock
    nose, roof = rotate(frame.attitude, Y_AXIS), rotate(frame.attitude, Z_AXIS)
    primary, zenith = primary_body(bodies, motions, frame.origin, ship.dominant), unit(offset)
    if NONE < lock < len(bodies) and bodies[lock].gm < bodies[primary].gm:
        arm = frame.origin - vec(motions[lock].position)
        reach = max(hill_radius(bodies, motions, lock, 0.0), bodies[lock].gravity_radius)
        if norm(arm) < min(APPROACH_REACH * reach, norm(offset)):
            return compose(turn(shortest_turn(roof, unit(arm), nose)), frame.attitude)
    along = across(motion, zenith)
    if norm(along) < HOP_SPEED * math.sqrt(bodies[primary].gm / max(norm(offset), 1e-9)):
        way = moons_way(bodies, motions, primary, lock, zenith)
        if norm(way) > 0.0 or lock == primary:
            along = way
    return facing(along if norm(along) > LEAST_SPEED else nose, zenith)


@jitable
def moons_way(bodies: Records, motions: Records, primary: int, lock: int, zenith: Vec) -> Vec:
    """The level heading whose orbit lies nearest that of the locked moon, or else the first; or zero."""
    moon = NONE
    for index in range(len(bodies)):
        if bodies[index]["parent"] == primary and (moon == NONE or index == lock):
            moon = index
    if moon == NONE or bodies[primary]["star"]:
        return ZERO
    arm = vec(motions[moon]["position"]) - vec(motions[primary]["position"])
    motion = vec(motions[moon]["velocity"]) - vec(motions[primary]["velocity"])
    return unit(cross(cross(arm, motion), zenith))


@jitable
def end_manoeuvres_if_down(ship: Record) -> None:
    """A parked ship may be told to hold level once it lifts off. That hold alone outlasts a bounce."""
    down = ship.still_ticks > SETTLED_TICKS if ship.hold == LEVEL else ship.touching != NONE
    if ship.wreck_ticks > 0 or down:
        ship.hold = NO_HOLD
    if ship.wreck_ticks > 0 or ship.parked:
        ship.burn_phase = NO_BURN
