"""Where the bodies and the ship appear in the picture."""

import math
from typing import NamedTuple

import numpy as np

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


def sight(moment: Moment, camera: Camera) -> list[Sighting]:
    """Every body, then every ship."""
    sim = moment.sim
    carriers = [*range(len(sim.world.bodies)), *(ship.carrier for ship in sim.ships)]
    names = [one.name for one in sim.world.bodies] + ["Ship"] * len(sim.ships)
    centres = np.array([*moment.centres, *(moment.frame_of(ship).origin for ship in sim.ships)])
    radii = np.array([body.radius for body in sim.world.bodies] + [SHIP_RADIUS] * len(sim.ships))
    offsets = centres - camera.position
    distances = np.maximum(np.sqrt((offsets * offsets).sum(axis=1)), 1e-9)
    directions, angles = offsets / distances[:, None], np.arcsin(np.minimum(radii / distances, 0.9999))
    large = np.argsort(-angles[: len(sim.world.bodies)])[:MOST_OCCLUDERS]
    behind_disc = directions @ directions[large].T > np.cos(angles[large])
    beyond_horizon = (distances - radii)[:, None] > (distances * np.cos(angles))[large]
    hidden = (behind_disc & beyond_horizon).any(axis=1)
    x, y, ahead = camera.project(centres).T
    off_axis = np.maximum(np.arccos(np.clip(ahead / distances, -1, 1)) - angles, 0)
    columns = (x, y, np.tan(angles) * camera.zoom, distances - radii, ahead > 0, hidden, off_axis)
    return [Sighting(*row) for row in zip(carriers, names, *(column.tolist() for column in columns))]


def pointed_at(sightings: list[Sighting], ignored: int) -> Sighting | None:
    """The visible thing nearest the line of sight; of two that are on it, the smaller."""
    near = [s for s in sightings if s.off_axis < LOCK_CONE and not s.hidden and s.carrier != ignored]
    return min(near, key=lambda s: s.off_axis + min(s.radius, 1.0) * 0.15, default=None)


def clicked(sightings: list[Sighting], x: float, y: float, reach: float = 0.06) -> Sighting | None:
    """What is at a point of the picture. A planet goes before a moon or ship that is drawn on top of it."""
    misses = [(math.hypot(s.x - x, s.y - y), s) for s in sightings if s.ahead and not s.hidden]
    near = [(round(miss / (reach / 2)), s.carrier, s) for miss, s in misses if miss < s.radius + reach]
    return min(near)[2] if near else None
