"""The pictures of flying by hand, and of a collision."""

import math

import numpy as np
from PIL import Image

from ballistics.kernels.vector import Z_AXIS, cross, unit
from orbits import load_world
from orbits.app.pictures import posed, studio
from orbits.app.play import flight_commands
from orbits.app.play.session import Session
from orbits.game.actions import HoldHeading, LockOn, ReleaseRails, Sit
from orbits.game.game import Game
from orbits.sim.entities.ship import place_ship

ORBIT_RADIUS = 175.0
PANEL_SIZE = (520, 440)
SECONDS_AFTER = (-1.5, 2.2, 12.0)


def _play(session: Session, seconds: float) -> None:
    for _ in range(round(20 * seconds)):
        session.advance(0.05)
        session.compose(0.05)


def in_orbit(size: tuple[int, int]) -> tuple[Image.Image, Image.Image]:
    """Over Meadow's day side, bound for Pebble: from behind the ship, and with the burn on the map."""
    session = posed(game := Game(load_world("lantern")), "surface")
    assert game.ship
    game.active_player.move_to(game.ship, (0, 1.2, 0))
    session.apply(Sit())
    meadow = game.world.frame("Meadow", 0.0)
    outward = unit(unit(-meadow.origin) + cross(Z_AXIS, unit(-meadow.origin)) * 0.9)
    motion = cross(outward, Z_AXIS) * math.sqrt(game.world.body("Meadow").gm / ORBIT_RADIUS)
    place_ship(game.ship, meadow.origin + outward * ORBIT_RADIUS, meadow.velocity + motion)
    session.apply(HoldHeading("level"))
    session.apply(LockOn("Pebble"))
    session.rig.chase = True
    _play(session, 6)
    with studio(game.world, size) as camera:
        session.rig.glance(-50, 2)
        flying = camera.picture(session)
        session.map_open = True
        session.map_view.open(game)
        flight_commands.place_burn(session)
        _play(session, 0.5)
        return Image.fromarray(flying), Image.fromarray(camera.picture(session))


def collision() -> Image.Image:
    session = Session(game := Game(load_world("clockwork")))
    session.apply(ReleaseRails())
    merger = game.sim.next_collision(60)
    assert merger
    session.map_open = True
    session.map_view.focus_on(game, game.world.body(merger.survivor).index)
    session.map_view.zoom(4)
    pictures = []
    with studio(game.world, PANEL_SIZE) as camera:
        for seconds in SECONDS_AFTER:
            while game.sim.time < merger.time + seconds:
                session.advance(0.1)
            pictures.append(camera.picture(session, hud=False, seconds=3.0))
    return Image.fromarray(np.hstack(pictures))
