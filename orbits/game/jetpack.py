"""How hard the jump key alone works the jetpack: hard enough to climb, and never to be flung away."""

import math

from ballistics.kernels.vector import dot, norm, unit, vec
from orbits.sim.entities.player import Player
from orbits.sim.physics.clinging import FAINTEST_DOWN
from orbits.sim.physics.player_controls import JET_ACCELERATION, MATCH_SECONDS
from orbits.world.bodies import Body

CEILING = 0.85
"""Of a body's gravity radius."""
FASTEST_CLIMB, SLOWEST_CLIMB = 0.45, 4.0
"""A share of the escape speed, but at least so many m/s."""


def ceiling(body: Body) -> float:
    """The distance from its centre at which a climb ends in a hover."""
    return CEILING * body.gravity_radius


def climb_throttle(player: Player) -> float:
    """From 0 to 1. It is 1 wherever up is not away from a body: in space, in a cabin and in a zone."""
    if player.body is None or player.ship or player.zoned:
        return 1.0
    sim, index = player.sim, player.dominant_id
    body, arm = sim.world.bodies[index], vec(player.position - sim.body_positions[index])
    motion, distance = vec(player.velocity - sim.body_velocities[index]), max(norm(arm), body.radius)
    climb = dot(motion, unit(arm))
    # The throttle takes a while to bring the speed round, so it looks that far ahead.
    room = max(ceiling(body) - distance - 3 * MATCH_SECONDS * climb, 0.0)
    # From this speed, gravity alone ends the climb at the ceiling.
    coasting = math.sqrt(2 * body.gm * room / (distance * (distance + room)))
    wanted = max(FASTEST_CLIMB * body.escape_speed, SLOWEST_CLIMB)
    if body.surface_gravity >= FAINTEST_DOWN:
        wanted = min(wanted, coasting)
    weight = body.gm / distance**2 - (dot(motion, motion) - climb**2) / distance
    return round(min(max((weight + (wanted - climb) / MATCH_SECONDS) / JET_ACCELERATION, 0.0), 1.0), 4)
