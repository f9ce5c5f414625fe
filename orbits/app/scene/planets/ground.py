"""A body's surface, in pieces that are drawn only while they are above the horizon."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import ZERO, Array, Vec, norm, unit
from orbits.app.scene.models.landscape import ground_mesh, sea_mesh
from orbits.app.scene.models.props import props_mesh
from orbits.app.scene.planets.cover import FAR_AWAY, Cover
from orbits.app.scene.rendering.mesh import Mesh, joined, lengths, paint, units
from orbits.app.scene.rendering.quality import Quality
from orbits.app.scene.rendering.shading import Layer, blended, program
from orbits.app.view.level import StructureGauge
from orbits.world.bodies import Body
from orbits.world.ground import grid_directions, grid_triangles
from orbits.world.solids import Solid
from orbits.world.world import World

PIECE_CENTRES = units(grid_directions(2)[grid_triangles(2)].sum(axis=1))
VAST_FACET = 12.0
"""Triangles wider than this many metres get smaller ones painted on them."""
CULLING_SLACK = 0.02
"""The eye may move by this share of the radius before the pieces are chosen again."""
FLOAT32_REACH = 1e4
"""Metres from a mesh's origin within which float32 is good to a few millimetres."""


class GroundModel:
    """Terrain, sea and props. Each level of detail is made when it is first wanted."""

    def __init__(self, parent: NodePath, world: World, body: Body) -> None:
        terrain, props = world.terrains[body.index], world.props[body.index]
        self.summit = float(lengths(terrain.vertices).max(initial=body.radius))
        self._world = world
        self.node = parent.attach_new_node("ground")
        self.anchor = ZERO
        """The point of the body that the meshes' vertices are measured from."""
        self._body, self._terrain, self._props = body, terrain, props
        self._facet = 1.15 * body.radius / (terrain.detail or 40)
        self._covered = bool(terrain.detail) and self._facet < VAST_FACET
        self._shown: NodePath | None = None
        self._near: _Pieces | None = None
        self._far: dict[int, NodePath] = {}
        if terrain.detail and self._facet > VAST_FACET:
            self.node.set_shader(program("vast"))
        self.node.set_shader_input("sea", paint(body.spec.look.sea, body.spec.look.glow).tolist())

    def prepare(self) -> "_Pieces":
        """Build the full mesh."""
        if self._near is None:
            self._near = _Pieces(self._level(), self._body.radius, *self._meshes(), self.anchor)
        return self._near

    def update(self, eye_in_body: Vec, pixel_angle: float, quality: Quality) -> None:
        coarseness = quality.facet_pixels * (norm(eye_in_body) - self.summit) * pixel_angle / self._facet
        if self._body.radius > FLOAT32_REACH and coarseness < 1:
            self._follow(eye_in_body)
        if coarseness > 1:
            level = self._coarse(4 if coarseness > 4 else 2)
        else:
            pieces = self.prepare()
            pieces.cull(eye_in_body)
            level = pieces.node
        if level != self._shown:
            if self._shown:
                self._shown.stash()
            level.unstash()
            self._shown = level
        if self._covered and coarseness < 1:
            self._cover.update(eye_in_body, quality.cover_reach)

    def keep_bare(self, solids: list[Solid]) -> None:
        """Let nothing grow through these."""
        if self._covered:
            self._cover.keep_off(solids)

    @cached_property
    def _cover(self) -> Cover:
        gauge = StructureGauge(self._world, self._body)
        return Cover(self.prepare().node, self._body, self._terrain, self.prepare().land, gauge)

    def _meshes(self) -> tuple[Mesh, Mesh, Mesh]:
        land = ground_mesh(self._body, self._terrain) if self._terrain.detail else joined([])
        sea = sea_mesh(self._terrain) if self._terrain.sea_level else joined([])
        return land, props_mesh(self._props), sea

    def _follow(self, eye_in_body: Vec) -> None:
        """On a huge body, measure the vertices from somewhere near the eye: the nearer, the lower it is."""
        height = norm(eye_in_body) - self._world.ground_radius(self._body.name, eye_in_body)
        if norm(eye_in_body - self.anchor) > FLOAT32_REACH + 1e3 * abs(height):
            self.anchor, self._near, self._shown, self._far = eye_in_body, None, None, {}
            self.node.node().remove_all_children()

    def _coarse(self, step: int) -> NodePath:
        if step not in self._far:
            self._far[step] = level = self._level()
            if self._terrain.detail:
                cells = max(self._terrain.detail // step, 4)
                ground_mesh(self._body, self._terrain, cells).moved(*-self.anchor).attach(level)
                if self._terrain.sea_level:
                    _attach_sea(sea_mesh(self._terrain, cells), level, self.anchor)
        return self._far[step]

    def _level(self) -> NodePath:
        level = self.node.attach_new_node("level")
        level.stash()
        return level


class _Pieces:
    def __init__(
        self, node: NodePath, radius: float, land: Mesh, props: Mesh, sea: Mesh, anchor: Vec
    ) -> None:
        self.node, self.land, self._radius = node, land, radius
        self._pieces = [node.attach_new_node("piece") for _ in PIECE_CENTRES]
        self._shown = np.ones(len(PIECE_CENTRES), bool)
        self._last_eye = FAR_AWAY
        self._reach = np.zeros(len(PIECE_CENTRES))
        """The angle from each piece's centre within which an eye at the radius can see some of it."""
        for index, part in _split(land + props):
            part.moved(*-anchor).attach(self._pieces[index])
            self._widen(index, part.corners)
        for index, part in _split(sea):
            _attach_sea(part, self._pieces[index], anchor)
            self._widen(index, part.corners)

    def cull(self, eye: Vec) -> None:
        if math.dist(eye, self._last_eye) < CULLING_SLACK * self._radius:
            return
        self._last_eye = eye
        horizon = math.acos(1 / (max(norm(eye) / self._radius, 1) + CULLING_SLACK)) + 2 * CULLING_SLACK
        shown = PIECE_CENTRES @ unit(eye) >= np.cos(np.minimum(self._reach + horizon, np.pi))
        for index in np.flatnonzero(shown != self._shown):
            (NodePath.unstash if shown[index] else NodePath.stash)(self._pieces[index])
        self._shown = shown

    def _widen(self, index: int, corners: Array) -> None:
        radii = lengths(corners)
        apart = np.arccos(np.minimum(corners @ PIECE_CENTRES[index] / radii, 1))
        beyond_horizon = np.arccos(np.minimum(self._radius / radii, 1))
        self._reach[index] = max(self._reach[index], (apart + beyond_horizon).max())


def _split(mesh: Mesh) -> Iterator[tuple[int, Mesh]]:
    nearest = (mesh.corners[:, 0].astype(np.float32) @ PIECE_CENTRES.T.astype(np.float32)).argmax(axis=1)
    for index in np.unique(nearest):
        yield index, mesh[np.flatnonzero(nearest == index)]


def _attach_sea(mesh: Mesh, parent: NodePath, anchor: Vec) -> None:
    blended(mesh.moved(*-anchor).attach(parent), "sea", Layer.WATER)
