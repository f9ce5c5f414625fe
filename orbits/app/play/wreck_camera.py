"""Where the camera goes when the player's ship is wrecked."""

import math

from ballistics.kernels.vector import Y_AXIS, Z_AXIS, Vec, across, norm, unit
from orbits.app.scene.rendering.camera import pointing
from orbits.app.view.frame_view import FrameView
from orbits.sim.entities.ship import Ship
from orbits.world.frames import Quat, perpendicular, rotate

OFFSET = Vec(0.0, -24.0, 0.0)
DIP = math.radians(28)
RISE = 2.0
"""Metres from the ship's centre, which may be all but in the ground, up to what the camera looks at."""


def over_wreck(ship: Ship, view: FrameView) -> tuple[Vec, Quat, Vec]:
    """The point to look at, the attitude, and the offset from that point: upright, however the ship lies."""
    frame = view.frame_of(ship)
    up = rotate(frame.attitude, Z_AXIS)
    if ship.landed:
        up = unit(frame.origin - view.centre(view.sim.world.body(ship.landed).index))
    ahead = across(rotate(frame.attitude, Y_AXIS), up)
    ahead = unit(ahead) if norm(ahead) > 1e-3 else perpendicular(up)
    return frame.origin + up * RISE, pointing(ahead * math.cos(DIP) - up * math.sin(DIP), up), OFFSET
