"""Which weapon, at which notch of the wheel, would put a level shot into orbit."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ballistics.kernels.vector import Vec, across, dot, norm, unit, vec
from orbits.game.weapons import Weapon
from orbits.nbody.elements import osculating_elements
from orbits.sim.entities.player import Player
from orbits.world.bodies import Body

LEVEL_DEG = 2.0
"""An aim this near the level will do."""


class OrbitShot(NamedTuple):
    weapon: Weapon
    speed: float


def lowest_orbit(player: Player, body: Body) -> float:
    """The distance from its centre that is above its air, and all that stands on it."""
    return max(body.radius + body.air_height, player.sim.bounding_radius(player.dominant_id))


def goes_into_orbit(player: Player, throw: Vec) -> bool:
    """Whether the dominant body alone would keep a throw clear of itself and within its gravity radius."""
    if player.body is None or player.ship:
        return False
    body, (arm, motion) = player.sim.world.body(player.body), _muzzle_from_centre(player)
    orbit = osculating_elements(arm, motion + throw, body.gm)
    return bool(lowest_orbit(player, body) < orbit.periapsis and orbit.apoapsis < body.gravity_radius)


def orbit_shot(player: Player, body: Body, weapons: Iterable[Weapon]) -> OrbitShot | None:
    """From where the player is by their dominant body, the way that they face and as they move."""
    arm, motion = _muzzle_from_centre(player)
    up = unit(arm)
    ahead = unit(across(vec(player.forward), up))
    sideways = across(across(motion, up), ahead)
    circular = math.sqrt(max(body.gm / norm(arm) - dot(sideways, sideways), 0.0)) - dot(motion, ahead)
    for weapon in weapons:
        if weapon.count > 1 or weapon.own:
            continue
        notch = (circular - weapon.slowest) / (weapon.fastest - weapon.slowest) * weapon.notches
        for near in sorted({math.floor(notch), math.ceil(notch)}, key=lambda each: abs(each - notch)):
            speed = weapon.speed(min(max(near / weapon.notches, 0.0), 1.0))
            aims = (unit(ahead + up * math.tan(math.radians(off))) for off in (-LEVEL_DEG, LEVEL_DEG))
            if all(goes_into_orbit(player, aim * speed) for aim in aims):
                return OrbitShot(weapon, speed)
    return None


def _muzzle_from_centre(player: Player) -> tuple[Vec, Vec]:
    centre, (position, velocity) = player.sim.frame(player.dominant_id), player.muzzle
    return vec(position) - centre.origin, vec(velocity) - centre.velocity
