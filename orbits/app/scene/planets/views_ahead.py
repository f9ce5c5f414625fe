"""Building the ground that a merger will leave while its countdown runs, so that the impact does not wait."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from panda3d.core import NodePath

from orbits.app.scene.planets.body import BodyView
from orbits.world.world import World

_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="merger")


class ViewsAhead:
    """Of some bodies of a world that is still to come. Nothing that the thread builds is in the scene yet."""

    def __init__(self, world: World, names: Iterable[str]) -> None:
        self.world = world
        self._built = _worker.submit(_build, world, {world.body(name).index for name in names})

    def views(self) -> list[BodyView]:
        """Waits for them if it must."""
        return self._built.result()


def _build(world: World, indices: set[int]) -> list[BodyView]:
    start = world.released_at or 0.0
    world.tables(start, start)  # packs what the simulation will want
    views = [BodyView(NodePath("ahead"), world, world.bodies[index]) for index in indices]
    for view in views:
        view.ground.prepare()
    return views
