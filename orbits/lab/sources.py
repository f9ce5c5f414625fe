"""The ways in which an experiment may be given its world."""

from orbits.files import FilePath
from orbits.world.world import World, load_world

WorldSource = World | FilePath
"""A world, its file, or a shipped name."""


def as_world(source: WorldSource) -> World:
    return source if isinstance(source, World) else load_world(source)
