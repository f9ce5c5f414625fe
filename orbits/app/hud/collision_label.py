"""The countdown, on the spot where a coming collision will strike."""

import math

from ballistics.kernels.vector import unit
from orbits.app.hud.labels import Labels
from orbits.app.hud.style import RED
from orbits.app.play import wording
from orbits.app.play.session import Session
from orbits.world.frames import world_point


def collision_label(labels: Labels, session: Session) -> None:
    """It shows through the ground, so that one on the far side knows which way to turn."""
    if not (merger := session.collisions.coming):
        return
    world, now = session.game.world, session.view.time
    ground = world.usual_grounds[world.body(merger.survivor).index]
    if at := labels.at(world_point(world.frame(merger.survivor, now), unit(merger.offset) * ground)):
        labels.sheet.ring(*at, 4, RED)
        labels.put(*at, f"Impact {wording.clock(math.ceil(merger.time - now))}", RED, radius=14, tag=True)
    coming = session.view.centre(world.body(merger.absorbed).index)
    if not (session.map_open or labels.at(coming) or session.traveller.body == merger.absorbed):
        at = labels.point_to(coming, RED)
        labels.put(*at, wording.name(merger.absorbed), RED, radius=7, tag=True)
