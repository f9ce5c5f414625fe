"""One body's structures, targets, marks and zones, merged so that a frame costs the same however many."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import ZERO, Vec, norm, vec
from orbits.app.scene.level.gltf import model_node
from orbits.app.scene.level.outlines import Tiling, outline, triangle_count
from orbits.app.scene.level.zones import add_zones
from orbits.app.scene.models.fixtures import MATERIAL_COLOURS
from orbits.app.scene.models.shapes import blob, lathe
from orbits.app.scene.rendering.camera import place
from orbits.app.scene.rendering.mesh import geometry, joined, lengths, paint
from orbits.app.scene.rendering.shading import SHADOW_VIEW, program
from orbits.app.view.poses import Pose
from orbits.world.bodies import Body
from orbits.world.frames import facing, rotate
from orbits.world.level import Challenge, NamedTarget
from orbits.world.solids import Structure
from orbits.world.world import World

TOLERANCE = 0.015
"""Metres by which a curved surface may stray from the solid one."""
MOST_TRIANGLES = 1_000_000
"""Of one body's shapes. Past that, they are all drawn more coarsely."""
DISTRICT = 1000.0
"""Metres. What lies in one cube of this size shares an origin, from which float32 is good to 0.1 mm."""
TILINGS = {
    "rock": Tiling(1.5, 0.75, stagger=0.5, seam=0.16),
    "metal": Tiling(2.0, 2.0, seam=0.24),
    "wood": Tiling(2.4, 0.3, stagger=0.37, seam=0.22),
}
FACETED = Tiling(1.4, 1.4, stagger=0.5)
_HOOP = lathe([(1, -0.05), (1, 0.05), (0.9, 0.05), (0.9, -0.05), (1, -0.05)], 20, paint("#ffd23f", 1.0))
TARGET = joined([_HOOP, _HOOP.tilted(x=90), _HOOP.tilted(y=90), blob(0.3, paint("#ff5040", 0.8), 2)])

MARK = lathe([(1, -0.3), (1, 0.06), (0.86, 0.06), (0.86, -0.3)], 28, paint("#c8a0ff", 1.0))
LARGEST_MARK = 10.0
"""A wider one is a region, which a flat ring would not follow."""


def level_reach(world: World, body: Body) -> float:
    """Nothing placed on a body is farther than this from its centre; 0 if nothing is."""
    level = world.level
    shapes = [*level.structures[body.index], *(zone.shape for zone in level.zones if zone.body == body.index)]
    reaches = [norm(shape.centre) + shape.bound for shape in shapes]
    reaches += [norm(each.point) + each.spec.radius for each in _marks(world, body)]
    return max(reaches + [norm(each.point) + each.radius for each in level.targets[body.index]], default=0.0)


def _marks(world: World, body: Body) -> list[Challenge]:
    own = (each for each in world.level.challenges if each.body == body.name)
    return [each for each in own if each.spec.radius <= LARGEST_MARK]


class LevelModels:
    def __init__(self, parent: NodePath, world: World, body: Body) -> None:
        self.node, self._body = parent.attach_new_node("level"), body
        self._districts: dict[Vec, NodePath] = {}
        self._anchor, self._good_within = ZERO, -1.0
        self._zones: list[NodePath] | None = None
        self._zones_shown = False
        structures = world.level.structures[body.index]
        self._add_shapes([each for each in structures if not each.tree])
        self._add_models([each for each in structures if each.tree], world)
        self._add_signs(world.level.targets[body.index], _marks(world, body))

    def show_zones(self, shown: bool, world: World, t: float) -> None:
        if shown and self._zones is None:
            self._zones = list(add_zones(world, self._body, t, self._district))
        if shown != self._zones_shown:
            self._zones_shown = shown
            for node in self._zones or ():
                (node.unstash if shown else node.stash)()

    def update(self, body: Pose, eye_in_body: Vec) -> None:
        if math.dist(eye_in_body, self._anchor) > self._good_within:
            # Offsets are from near the eye, since the body's centre may be too far for float32.
            nearest = lengths(np.reshape(list(self._districts), (-1, 3)) - eye_in_body).min(initial=math.inf)
            self._anchor, self._good_within = eye_in_body, max(DISTRICT, nearest / 2)
            for origin, node in self._districts.items():
                node.set_pos(origin - self._anchor)
        place(self.node, body.offset + rotate(body.attitude, self._anchor), body.attitude)

    def _district(self, point: Vec) -> tuple[Vec, NodePath]:
        """The origin that serves a point, and its node."""
        origin = Vec(*(DISTRICT * round(along / DISTRICT) for along in point))
        if origin not in self._districts:
            self._districts[origin], self._good_within = self.node.attach_new_node("district"), -1.0
        return origin, self._districts[origin]

    def _add_shapes(self, shapes: list[Structure]) -> None:
        tolerance, rows = TOLERANCE, defaultdict(list)
        while sum(triangle_count(shape, tolerance) for shape in shapes) > MOST_TRIANGLES:
            tolerance *= 2
        for shape in shapes:
            assert shape.spec
            colour = paint(shape.spec.colour or MATERIAL_COLOURS[shape.material], shape.spec.glow)
            origin, tiling = self._district(shape.centre)[0], TILINGS.get(shape.material, FACETED)
            rows[origin].append(outline(shape, colour, tiling, tolerance, origin))
        for origin, parts in rows.items():
            node = self._districts[origin].attach_new_node(geometry(np.concatenate(parts)))
            node.set_shader(program("structure"))

    def _add_models(self, structures: Iterable[Structure], world: World) -> None:
        """Copies of a model share its triangles."""
        built: Callable[[str], NodePath] = cache(lambda name: model_node(world.spec.models[name]))
        for structure in structures:
            assert structure.spec and structure.spec.model and structure.tree
            scale = structure.spec.scale
            origin, district = self._district(structure.centre)
            # A structure's centre is that of the box at the root of its tree.
            middle = vec(structure.tree.rows[2:4].mean(axis=0)) * scale
            node = district.attach_new_node("copy")
            place(node, structure.centre - origin - rotate(structure.attitude, middle), structure.attitude)
            node.set_scale(scale)
            built(structure.spec.model).instance_to(node)

    def _add_signs(self, targets: Iterable[NamedTarget], marks: Iterable[Challenge]) -> None:
        meshes = defaultdict(list)
        for target in targets:
            origin, site = self._district(target.point)[0], target.site
            mesh = (
                TARGET.scaled(*[target.radius] * 3).tilted(z=45).turned(facing(vec(site.north), vec(site.up)))
            )
            meshes[origin].append(mesh.moved(*(target.point - origin)))
        for mark in marks:
            origin, mesh = self._district(mark.point)[0], MARK.scaled(mark.spec.radius, mark.spec.radius, 1)
            meshes[origin].append(mesh.turned(mark.attitude).moved(*(mark.point - origin)))
        for origin, parts in meshes.items():
            joined(parts).attach(self._districts[origin]).hide(SHADOW_VIEW)
