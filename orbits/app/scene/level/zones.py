"""Gravity made visible: each zone's shell, and arrows along the pull that is felt."""

import colorsys
import math
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels import record_dtype
from ballistics.kernels.vector import Array, Vec, vec
from orbits.app.scene.level.outlines import Tiling, outline
from orbits.app.scene.rendering.camera import axes_of, place
from orbits.app.scene.rendering.mesh import geometry, lengths, rewrite, unbounded, units
from orbits.app.scene.rendering.shading import Layer, blended
from orbits.app.view.level import felt_in_body, zones_at
from orbits.app.view.points import CORNERS
from orbits.app.view.poses import Pose
from orbits.sim.physics.clinging import FAINTEST_DOWN
from orbits.world.bodies import Body
from orbits.world.frames import rotate
from orbits.world.solids import Shaped
from orbits.world.tables import NONE, Records
from orbits.world.world import World

ARROW = record_dtype([("vertex", "f4", 3), ("way", "f4", 3), ("tint", "u1", 4)])
"""Its middle, and half of it."""
SPACING, REACH = 2.0, 12.0
"""Metres between the arrows round the eye, and to the farthest. Outside zones they are twice as far apart."""
RENEWAL_SECONDS = 0.5
ACROSS_A_ZONE = 6
"""Arrows along its longest side, which are seen from beyond REACH."""
GOLDEN_SHARE = 0.381966
WHOLE_FACES = Tiling(math.inf, math.inf)


def distinct_colour(index: int) -> tuple[float, float, float]:
    """Neighbours in a list get hues far apart."""
    return colorsys.hsv_to_rgb((0.55 + index * GOLDEN_SHARE) % 1, 0.6, 1.0)


def add_zones(
    world: World, body: Body, t: float, district: Callable[[Vec], tuple[Vec, NodePath]]
) -> Iterator[NodePath]:
    """New nodes that show a body's zones. `district` gives the origin and the parent for a point."""
    rows = defaultdict(list)
    for row, zone in enumerate(world.level.zones):
        if zone.body == body.index:
            shape, origin = zone.shape, district(zone.shape.centre)[0]
            shell = outline(
                shape, np.array([*distinct_colour(row), 1]), WHOLE_FACES, shape.bound / 200, origin
            )
            # Only a box has an edge on every side of its faces.
            shell["tile"][:, 2] = not (shape.revolved or shape.rounding)
            points, spacing = _lattice_in(shape)
            points = points[zones_at(world, body, points, t) == row]
            rows[origin].append((shell, _arrows(world, body, t, points, 0.22 * spacing, origin)))
    for origin, parts in rows.items():
        for name, vertices in zip(("zone", "arrow"), zip(*parts)):
            node = unbounded(district(origin)[1].attach_new_node(geometry(np.concatenate(vertices))))
            node.set_two_sided(True)
            node.set_shader_input("arrow_reach", -REACH)
            yield blended(node, name, Layer.GUIDES)


class FieldArrows:
    """Those round the eye, on a lattice that is fixed to a body."""

    def __init__(self, parent: NodePath) -> None:
        self._node = unbounded(parent.attach_new_node(geometry(np.zeros(CORNERS, ARROW))))
        blended(self._node, "arrow", Layer.GUIDES).set_shader_input("arrow_reach", REACH)
        self._node.set_two_sided(True)
        self._node.hide()
        most = round(REACH / SPACING) + 1
        steps = np.mgrid[(slice(-most, most + 1),) * 3].reshape(3, -1).T
        self._steps = steps[lengths(steps) <= most]
        self._sampled: tuple[object, ...] = ()

    def hide(self) -> None:
        self._node.hide()

    def show(self, world: World, body: Body, pose: Pose, eye_in_body: Vec, t: float) -> None:
        cell = Vec(*(round(along / SPACING) for along in eye_in_body))
        if (wanted := (world, body.index, cell, t // RENEWAL_SECONDS)) != self._sampled:
            self._sampled, cells = wanted, self._steps + np.array(cell, float)
            kept = (zones_at(world, body, cells * SPACING, t) != NONE) | ~(cells % 2).any(axis=1)
            rewrite(self._node, _arrows(world, body, t, cells[kept] * SPACING, 0.26, cell * SPACING))
        place(self._node, pose.offset + rotate(pose.attitude, cell * SPACING), pose.attitude)
        self._node.show()


def _lattice_in(shape: Shaped) -> tuple[Array, float]:
    """Points through the box round a shape, and how far apart they are."""
    half = np.array(shape.half_size)
    half = (half[[0, 0, 2]] + (shape.ring, shape.ring, 0) if shape.revolved else half) + shape.rounding
    spacing = max(2 * half.max() / ACROSS_A_ZONE, min(SPACING, half.max()))
    counts = np.ceil(2 * half / spacing).astype(int)
    shares = (np.indices(counts).reshape(3, -1).T + 0.5) / counts
    return ((2 * shares - 1) * half) @ axes_of(shape.attitude) + vec(shape.centre), min(
        spacing, 4 * half.min()
    )


def _arrows(world: World, body: Body, t: float, points: Array, size: float, origin: Vec) -> Records:
    felt, zones = felt_in_body(world, body, points, t), zones_at(world, body, points, t)
    rows = np.zeros(len(points), ARROW)
    rows["vertex"], rows["way"], rows["tint"] = points - origin, size * units(felt), (255, 255, 255, 170)
    for zone in np.unique(zones[zones != NONE]).tolist():
        rows["tint"][zones == zone] = 255 * np.array([*distinct_colour(zone), 1])
    # In a zone with no down, the direction is only rounding.
    return np.repeat(rows[lengths(felt) > FAINTEST_DOWN * (zones != NONE)], CORNERS)
