"""Pictures of a game, with no window."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray

from ballistics.kernels.vector import unit, vec
from orbits.app.display import open_display, take_picture
from orbits.app.hud.hud import Hud
from orbits.app.painter import Painter
from orbits.app.play.bindings import Bindings
from orbits.app.play.session import Session
from orbits.app.scene import Scene
from orbits.app.view.camera_collision import clear_distance
from orbits.errors import InputError
from orbits.game.game import Game
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.player import EYE
from orbits.world.frames import rotate
from orbits.world.site import Site
from orbits.world.world import World

CABIN_SPOT = (0.0, -2.6, 0.0)
VIEWING_DISTANCE = 20.0


class Studio:
    """Takes pictures of sessions as the window would show them."""

    def __init__(self, base: ShowBase, world: World, quality: str = "high") -> None:
        self._base, self._bindings = base, Bindings()
        self._painter, self.hud = Painter(Scene(base.win, world, quality)), Hud(base.win, base.render2d)

    def picture(self, session: Session, *, hud: bool = True, seconds: float = 3.0) -> NDArray[np.uint8]:
        """`seconds` have passed since the last; by default, long enough for every camera to settle."""
        session.compose(seconds, wait=True)
        self._painter.draw(session)
        self.hud.draw(session, self._bindings, shown=hud)
        return take_picture(self._base)

    def close(self) -> None:
        self._painter.scene.close()
        self.hud.surface.root.remove_node()


@contextmanager
def studio(world: World, size: tuple[int, int], quality: str = "high") -> Iterator[Studio]:
    base = open_display(size, offscreen=True)
    try:
        with closing(Studio(base, world, quality)) as opened:
            yield opened
    finally:
        base.destroy()


def posed(game: Game, view: str) -> Session:
    """A new game, set up to show the "surface", the "cabin" or the "map"."""
    session = Session(game)
    session.checklist.shown = "nothing"
    if view == "cabin":
        if game.ship is None:
            raise InputError(f"{game.world.name} has no ship, so no cabin; set start.ship = true in its file")
        game.active_player.move_to(game.ship, CABIN_SPOT)
    elif view == "map":
        session.map_open = True
        session.map_view.show_all(game)
        session.map_view.open(game)
    return session


def look(session: Session, origin: Site | None, target: Site | None) -> None:
    """Stand the player at a site and face another. With no `origin`, one is found that has a view."""
    game = session.game
    world, player, now = game.world, game.active_player, game.sim.time
    if origin := origin or (target and _viewpoint(session, target)):
        player.move_to(origin)
    if target:
        player.look(*player.turn_toward(vec(world.locate(target, now)[0] - player.eye)))


def _viewpoint(session: Session, target: Site) -> Site:
    """As far back as there is room, up to a limit; from the south and above if that will do."""
    world, now = session.game.world, session.game.sim.time
    attitude, point = world.frame(target.body, now).attitude, vec(world.locate(target, now)[0])
    east, north, up = (rotate(attitude, vec(axis)) for axis in (target.east, target.north, target.up))
    ways = [
        unit(east * math.sin(bearing) - north * math.cos(bearing) + up * slope)
        for slope in (0.45, 0.0, -0.45)
        for bearing in np.radians([0, 45, -45, 90, -90, 135, -135, 180])
    ]
    rooms = [clear_distance(session.view, point, way, VIEWING_DISTANCE, NO_FRAME) for way in ways]
    site = world.site_at(target.body, point + ways[int(np.argmax(rooms))] * (0.9 * max(rooms)), now)
    return replace(site, height=max(site.height - EYE.z, 0.0))
