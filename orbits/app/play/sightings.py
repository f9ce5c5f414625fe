"""Where the bodies and the ship appear in the picture."""

import math
from typing import NamedTuple

import numpy as np

from ballistics.vector import Vec, dot
from orbits.app.play.moment import Moment
from orbits.app.scene.camera import Camera

SHIP_RADIUS = 4.5
LOCK_CONE = math.radians(20)
MOST_OCCLUDERS = 4


class Sighting(NamedTuple):
    """`x`, `y` and `radius` are in half-heights of the window, from its middle."""

    carrier: int
    name: str
    x: float
    y: float
    radius: float
    distance: float
    """To its surface."""
    ahead: bool
    hidden: bool
    """Behind another body."""
    off_axis: float
    """Radians from the line of sight to its edge."""


def sight(moment: Moment, camera: Camera, grounds: list[float]) -> list[Sighting]:
    """Every body, then every ship. `grounds` are the radii within which the bodies hide what is behind."""
    sim, zoom = moment.sim, camera.zoom
    things = [(body.index, body.name, body.radius) for body in sim.world.bodies]
    things += [(ship.carrier, "Ship", SHIP_RADIUS) for ship in sim.ships]
    centres = np.array([*moment.centres.tolist(), *(moment.frame_of(ship).origin for ship in sim.ships)])
    offsets = ((centres - camera.position) @ camera.axes.T).tolist()
    discs = [_disc(offset, radius) for offset, (_, _, radius) in zip(offsets, things)]
    nearest = sorted(range(len(grounds)), key=lambda index: discs[index].angle)[-MOST_OCCLUDERS:]
    # From a valley, the usual ground is overhead.
    large = [_disc(offsets[n], min(grounds[n], math.hypot(*offsets[n]) - 1.0)) for n in nearest]
    sightings = []
    for (carrier, name, _), disc in zip(things, discs):
        right, ahead, up = disc.direction
        scale, hidden = zoom / max(abs(ahead), 1e-9), any(other.hides(disc) for other in large)
        off_axis = max(math.atan2(math.hypot(right, up), ahead) - disc.angle, 0.0)
        place = right * scale, up * scale, math.tan(disc.angle) * zoom
        sightings.append(Sighting(carrier, name, *place, disc.nearest, ahead > 0, hidden, off_axis))
    return sightings


class _Disc(NamedTuple):
    """A sphere as the camera sees it: its angular radius, and how far its nearest point and horizon are."""

    direction: Vec
    angle: float
    nearest: float
    horizon: float

    def hides(self, other: "_Disc") -> bool:
        return other.nearest > self.horizon and dot(self.direction, other.direction) > math.cos(self.angle)


def _disc(offset: list[float], radius: float) -> _Disc:
    distance = max(math.hypot(*offset), 1e-9)
    angle = math.asin(min(radius / distance, 0.9999))
    x, y, z = offset
    return _Disc(
        Vec(x / distance, y / distance, z / distance), angle, distance - radius, distance * math.cos(angle)
    )


def pointed_at(sightings: list[Sighting], ignored: int) -> Sighting | None:
    """The visible thing nearest the line of sight; of two that are on it, the smaller."""
    near = [s for s in sightings if s.off_axis < LOCK_CONE and not s.hidden and s.carrier != ignored]
    return min(near, key=lambda s: s.off_axis + min(s.radius, 1.0) * 0.15, default=None)


def clicked(sightings: list[Sighting], x: float, y: float, reach: float = 0.06) -> Sighting | None:
    """What is at a point of the picture. A planet goes before a moon or ship that is drawn on top of it."""
    misses = [(math.hypot(s.x - x, s.y - y), s) for s in sightings if s.ahead and not s.hidden]
    near = [(round(miss / (reach / 2)), s.carrier, s) for miss, s in misses if miss < s.radius + reach]
    return min(near)[2] if near else None
