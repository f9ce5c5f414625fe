"""From the pilot's controls, the assists and the autopilot's wishes, to what the thrusters do."""

import math

from ballistics.kernels import jitable
from ballistics.kernels.vector import ZERO, Vec, capped, norm, put, unit, vec
from orbits.sim.physics.player_controls import clamped
from orbits.sim.physics.ship_guidance import guide, is_guided
from orbits.sim.physics.ship_manoeuvres import burn_thrust, held_attitude
from orbits.sim.physics.surroundings import matching_acceleration
from orbits.sim.state import BURN_SET, DT, State
from orbits.world.frames import Frame, compose, inverse, rotation_vector, turn, unrotate
from orbits.world.tables import Record

DAMPED_TURN_RATE = 0.9
"""With rotation damping on, the torque control asks for a rate of turn, up to this many radians a second."""
DAMPING_SECONDS = 0.15


@jitable
def steer(state: State, ship: Record, frame: Frame, mass: float, pull: Vec) -> None:
    """Set `ship.firing` and `ship.twisting`, given the whole's mass and the field's pull on it."""
    controls = ship.controls
    firing, twisting = vec(controls.thrust), clamped(vec(controls.torque))
    wanted_spin = twisting * DAMPED_TURN_RATE
    agility = ship.full_torque[0] / ship.inertia[0]
    full = ship.full_thrust / mass
    if is_guided(ship):
        acceleration, attitude = guide(state, ship, frame, full)
        firing = capped(unrotate(frame.attitude, acceleration - pull) * (mass / ship.full_thrust), 1.0)
        guided = True
    else:
        guided, attitude = held_attitude(state, ship, frame, full)
        guided = guided and norm(twisting) == 0.0
        if ship.burn_phase == BURN_SET:
            # The thrusters push along the axes that the ship has halfway through the tick.
            midway = compose(turn(frame.spin * (0.5 * DT)), frame.attitude)
            firing += unrotate(midway, burn_thrust(ship, state.clock[0], full))
        if controls.match:
            needed = matching_acceleration(state, ship, frame.origin, frame.velocity, pull)
            firing += capped(unrotate(frame.attitude, needed) * (mass / ship.full_thrust), 1.0)
    if guided:
        error = rotation_vector(compose(inverse(frame.attitude), attitude))
        # No faster than it can stop from.
        wanted_spin = unit(error) * min(2.5 * norm(error), math.sqrt(agility * norm(error)), DAMPED_TURN_RATE)
    if guided or controls.damping:
        twisting = (wanted_spin - unrotate(frame.attitude, frame.spin)) / (DAMPING_SECONDS * agility)
    put(ship.firing, ZERO if ship.wreck_ticks else clamped(firing))
    put(ship.twisting, ZERO if ship.wreck_ticks else clamped(twisting))
