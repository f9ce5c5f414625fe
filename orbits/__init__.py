"""Pocket Orbits: a toy solar system to walk, fly, throw across and test for stability.

The names in `__all__`, here and in `orbits.nbody` and `orbits.lab`, are the public interface.
"""

from typing import TYPE_CHECKING

from orbits.errors import InputError
from orbits.lazy import exports

if TYPE_CHECKING:
    from orbits.world.site import Site
    from orbits.world.world import World, load_world, parse_world

__all__ = [
    "InputError",
    "Site",
    "World",
    "load_world",
    "parse_world",
]

__getattr__ = exports(
    __name__,
    {
        "Site": "orbits.world.site",
        "World": "orbits.world.world",
        "load_world": "orbits.world.world",
        "parse_world": "orbits.world.world",
    },
)
