"""Render the picture of docs/collisions.md: `python -m docs.collision_picture`."""

from pathlib import Path

import numpy as np
from PIL import Image

from orbits import load_world
from orbits.app.pictures import studio
from orbits.app.play.session import Session
from orbits.game.actions import ReleaseRails
from orbits.game.game import Game

SIZE = (520, 440)
SECONDS_AFTER = (-1.5, 2.2, 12.0)


def main() -> None:
    session = Session(game := Game(load_world("clockwork")))
    session.apply(ReleaseRails())
    merger = game.sim.next_collision(60)
    assert merger
    session.map_open = True
    session.map_view.focus_on(game, game.world.body(merger.survivor).index)
    session.map_view.zoom(4)
    pictures = []
    with studio(game.world, SIZE) as camera:
        for seconds in SECONDS_AFTER:
            while game.sim.time < merger.time + seconds:
                session.advance(0.1)
            pictures.append(camera.picture(session, hud=False, seconds=3.0))
    Image.fromarray(np.hstack(pictures)).save(Path(__file__).parent / "images" / "collision.jpg", quality=88)


if __name__ == "__main__":
    main()
