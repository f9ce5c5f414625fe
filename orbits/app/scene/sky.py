"""What is too far to have a size: the starfield, its nebulae, and distant bodies as points of light."""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import NodePath

from ballistics.vector import Array
from orbits.app.scene.landscape import patches
from orbits.app.scene.mesh import blend, geometry, lengths, rewrite, unbounded, units
from orbits.app.scene.palette import distant_colour
from orbits.app.scene.shading import Layer, blended
from orbits.world.bodies import Body
from orbits.world.ground import grid_directions, grid_triangles
from orbits.world.tables import Records

STARS = 4200
GALACTIC_POLE = np.array([0.36, 0.48, 0.8])
POINT = np.dtype([("vertex", "f4", 3), ("spot", "f4", 2), ("tint", "f4", 4)])
"""A direction; a radius in pixels and a distance, 0 for infinite; a colour, and how well it shows by day."""


def add_starfield(parent: NodePath) -> None:
    random = np.random.default_rng(7)
    directions = random.standard_normal((STARS, 3))
    directions[::2] -= 0.86 * np.outer(directions[::2] @ GALACTIC_POLE, GALACTIC_POLE)
    brightness = random.random(STARS) ** 7
    stars = np.zeros(STARS, POINT)
    stars["vertex"], stars["spot"][:, 0] = units(directions), 2.0 + 3.6 * brightness
    stars["tint"] = blend("#a8c4ff", "#ffdcb0", random.random(STARS)) * (0.3 + 0.9 * brightness)[:, None]
    _add_nebulae(parent)
    _points(parent, stars, Layer.SPACE)


class Points:
    """Points of light that move, in one colour or one each."""

    def __init__(self, parent: NodePath, colours: Array) -> None:
        self._node, self._colours = _points(parent, np.zeros(0, POINT), Layer.LIGHTS), colours
        self._dark = True

    def show(self, offsets: Array, clearances: ArrayLike, radii: ArrayLike, brightness: Array) -> None:
        """Each is drawn a clearance nearer than it is, so that what it stands for does not hide it."""
        was_dark, self._dark = self._dark, brightness.max(initial=0) <= 0
        if was_dark and self._dark:
            return
        rows, distances = np.empty(len(offsets), POINT), np.maximum(lengths(offsets), 1e-30)
        rows["vertex"], rows["tint"] = (
            offsets / distances[:, None],
            self._colours * np.maximum(brightness, 0)[:, None],
        )
        rows["spot"][:, 0], rows["spot"][:, 1] = radii, np.maximum(distances - clearances, distances / 2)
        rewrite(self._node, rows.view(f"V{POINT.itemsize}").repeat(6))


class Beacons:
    """Each body as a point of light, which fades as its disc grows."""

    def __init__(self, parent: NodePath, bodies: tuple[Body, ...]) -> None:
        stars = np.array([body.star for body in bodies])
        moons = np.array([bool(body.parent and not body.parent.star) for body in bodies])
        self._points = Points(parent, np.array([distant_colour(body) for body in bodies]) + (0, 0, 0, 0.55))
        self._clearances = np.array([2 * body.radius for body in bodies])
        self._radii, self._fade = np.select([stars, moons], [44.0, 6.0], 9.0), np.where(stars, 12.0, 3.0)

    def update(self, offsets: Array, pixels: Array) -> None:
        """`pixels` is the radius of each body's disc."""
        self._points.show(offsets, self._clearances, self._radii, 1.3 - pixels / self._fade)


def _points(parent: NodePath, rows: Records, layer: Layer) -> NodePath:
    return blended(unbounded(parent.attach_new_node(geometry(np.repeat(rows, 6)))), "point", layer)


def _add_nebulae(parent: NodePath) -> None:
    directions = grid_directions(14)
    latitude = directions @ GALACTIC_POLE + 0.06 * patches(directions, 0.5, 1)
    band = np.exp(-np.square(latitude / 0.24)) * (0.75 + 0.35 * patches(directions, 0.22, 2))
    band *= 1 - 0.6 * np.exp(-np.square((latitude + 0.04 * patches(directions, 0.2, 5)) / 0.05))
    veils = np.clip(patches(directions, 0.9, 3), 0, 1) ** 2
    rows = np.zeros(len(directions), [("vertex", "f4", 3), ("tint", "f4", 4)])
    rows["vertex"] = directions
    rows["tint"] = blend("#1a2450", "#40224c", 0.5 + patches(directions, 0.8, 4)) * band[:, None] * 0.62
    rows["tint"] += (0.01, 0.013, 0.032, 0) + np.outer(veils, (0.0, 0.035, 0.05, 0))
    dome = unbounded(parent.attach_new_node(geometry(rows, grid_triangles(14)[:, ::-1])))
    blended(dome, "nebula", Layer.SPACE)
