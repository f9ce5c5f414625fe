"""Landmarks and pins as the camera sees them."""

import math
from typing import NamedTuple

from ballistics.kernels.vector import Vec, across, dot, norm, unit, vec
from orbits.app.play import wording
from orbits.app.scene.rendering.camera import Camera
from orbits.app.view.frame_view import FrameView
from orbits.sim.entities.player import Player
from orbits.world.frames import local_point, rotate, world_point
from orbits.world.site import Site, horizon_dip, site_toward

NEAR_MISS = 0.03
"""Half-heights of the picture. A ray that passes this near a body's edge counts as meeting it."""
STILL_DEG = 0.01
"""A body that climbs less in a second hangs still."""


class Spot(NamedTuple):
    """A point in a body's axes."""

    body: str
    point: Vec

    def position(self, view: FrameView) -> Vec:
        return world_point(view.sim.world.frame(self.body, view.time), self.point)

    def over_the_horizon(self, view: FrameView, eye: Vec) -> Vec:
        """Its position or, if its own body hides it, the point of the horizon to walk toward."""
        world, position = view.sim.world, self.position(view)
        frame = world.frame(self.body, view.time)
        ground, arm = world.ground_radius(self.body, local_point(frame, eye)), eye - frame.origin
        up, way, dip = unit(arm), unit(position - eye), horizon_dip(ground, norm(arm))
        if -dot(way, up) <= math.sin(dip) or math.dist(position, eye) < norm(arm) * math.sin(dip):
            return position
        return eye + (unit(across(way, up)) * math.cos(dip) - up * math.sin(dip)) * ground


def in_plain_sight(view: FrameView, eye: Vec, position: Vec) -> bool:
    """Whether the line to a point passes clear of every body's lowest ground."""
    way, distance = unit(position - eye), math.dist(position, eye)
    for body, centre in zip(view.sim.world.bodies, view.centres.tolist()):
        offset = Vec(*centre) - eye
        in_the_way = 0 < dot(offset, way) < distance and norm(across(offset, way)) < body.radius
        # A station's landmark may be the middle of the body itself.
        if in_the_way and math.dist(position, centre) >= 0.99 * body.radius:
            return False
    return True


def sky_report(player: Player, home: str, other: str) -> str:
    """Where another body stands in the sky of the player's place on `home`, even if it is out of sight."""
    world, now = player.sim.world, player.sim.time
    place = local_point(world.frame(home, now), vec(player.position))
    ways = (local_point(world.frame(home, t), vec(world.position(other, t))) - place for t in (now, now + 1))
    first, later = (
        math.degrees(math.atan2(dot(way, unit(place)), norm(across(way, unit(place))))) for way in ways
    )
    trend = "" if abs(later - first) < STILL_DEG else " and rising" if later > first else " and sinking"
    return f"{wording.name(other)} is {abs(first):.0f}° {'up' if first >= 0 else 'down'}{trend}"


def site_in_picture(view: FrameView, camera: Camera, x: float, y: float) -> Site | None:
    """The ground at a point of the picture, of the nearest planet or moon that is there."""
    world, met = view.sim.world, []
    way = rotate(camera.attitude, unit(Vec(x, camera.zoom, y)))
    for body, centre, radius in zip(world.bodies, view.centres.tolist(), world.usual_grounds):
        offset = Vec(*centre) - camera.position
        ahead, aside = dot(offset, way), norm(across(offset, way))
        if not body.star and ahead > 0 and aside < radius + NEAR_MISS * ahead / camera.zoom:
            met.append((aside > radius, ahead - math.sqrt(max(radius**2 - aside**2, 0.0)), body.name))
    if not met:
        return None
    _, distance, name = min(met)
    return site_toward(name, local_point(world.frame(name, view.time), camera.position + way * distance))
