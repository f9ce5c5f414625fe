"""What was hit, as the eye sees it. To the physics, all of a body's dry ground is one material."""

from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import dot, norm, unit, vec
from orbits.flight.hits import Hit
from orbits.world.world import World

BEACH_HEIGHT = 0.55
CLIFF_SLOPES = np.cos(np.radians([21, 29]))
"""Cosines of the slopes at which bare cliff starts to show, and is all there is."""
POLAR_CIRCLE = 0.92
"""The sine of the latitude at which a polar cap begins."""
MOLTEN_GLOW = 0.5
MOLTEN_SECONDS = 15.0
"""After a collision, until most of its scar has a crust."""


class SeenSurface(NamedTuple):
    name: str
    material: str
    """The one whose sound and debris it has."""


def surface_of(world: World, hit: Hit) -> SeenSurface:
    if hit.part != "ground" or hit.material == "fire":
        return SeenSurface(hit.material, hit.material)
    body, point = world.body(hit.body), vec(hit.local_position)
    look, up, sea_level = body.spec.look, unit(point), world.terrains[body.index].sea_level
    if hit.material == "water":
        red, _, blue = bytes.fromhex(look.sea[1:])
        return (
            SeenSurface("lava", "fire")
            if look.glow >= MOLTEN_GLOW and red > blue
            else SeenSurface("water", "water")
        )
    if scar := next((scar for scar in reversed(body.scars) if scar.covers(point)), None):
        molten = hit.time - scar.time < MOLTEN_SECONDS
        return SeenSurface("lava", "fire") if molten else SeenSurface("rock", "rock")
    if look.poles and abs(up.z) > POLAR_CIRCLE:
        return SeenSurface("snow", "ice")
    if hit.material == "grass":
        if sea_level and len(look.colours or ()) != 1 and norm(point) < sea_level + BEACH_HEIGHT:
            return SeenSurface("sand", "sand")
        if (
            look.cliff
            and dot(vec(world.ground(body.name, np.array([up]))["normal"][0]), up) < CLIFF_SLOPES.mean()
        ):
            return SeenSurface("rock", "rock")
    return SeenSurface(hit.material, hit.material)
