"""Grass, flowers and pebbles round the eye. Nothing collides with them."""

import math

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import Array, Vec
from orbits.app.scene.models.landscape import patches
from orbits.app.scene.models.shapes import lathe, upright_axes
from orbits.app.scene.rendering.mesh import Mesh, blend, geometry, joined, lengths, paint, shaded, units
from orbits.app.scene.rendering.shading import SHADOW_VIEW, Layer, blended, program
from orbits.app.view.level import StructureGauge
from orbits.app.view.surfaces import BEACH_HEIGHT, CLIFF_SLOPES
from orbits.world.bodies import Body
from orbits.world.solids import Solid
from orbits.world.terrain import Terrain

FAR_AWAY = Vec(np.inf, 0.0, 0.0)
TILE = 14.0
SLACK = 1.0
"""Metres that the eye may move before the tiles are chosen again."""
MOST_IN_A_TILE = 600
DENSITY = 1.5
"""Spots tried in a square metre."""
LEAF_ROOM = 0.7
"""Metres that are left bare round a structure, so that no frond pokes through it."""
WHITE = "#ffffff"
PETALS = np.array([paint(colour, 0.25) for colour in ("#fff6e0", "#ffd23f", "#ff8fb0", "#a9b8ff")])
_BLADE = Mesh.of(
    [(0.04, -0.04, -0.03), (0.04, 0.04, -0.03), (0.15, 0, 0.26)], [shaded(WHITE, [0.9, 0.9, 1.3])]
)
_FROND = Mesh.of(
    [(0, 0, 0), (0.3, -0.09, 0.33), (0.3, 0.09, 0.33), (0.3, 0.09, 0.33), (0.3, -0.09, 0.33), (0.62, 0, 0.3)],
    shaded(WHITE, [[0.55, 0.8, 0.8], [0.8, 0.8, 1.05]]) * (0.8, 1, 1, 1),
)
TUFT = joined(
    _BLADE.scaled(1, 1, height).tilted(z=turn) for turn, height in ((0, 1), (110, 0.7), (235, 1.25))
)
FERN = joined(_FROND.scaled(1, 1, 0.8 + 0.45 * (k % 2)).tilted(z=52 * k) for k in range(7))
STALK = Mesh.of([(0, -0.015, 0), (0, 0.015, 0), (0, 0, 0.34)], shaded(WHITE, 0.85))
BLOOM = lathe([(0, 0.32), (0.065, 0.36)], 5, WHITE).tilted(x=12)
PEBBLE = lathe([(0.15, -0.02), (0.1, 0.06), (0, 0.085)], 5, WHITE).scaled(1.3, 1, 1).mottled(0.1)


class Cover:
    """Tiles are made as the eye nears them and dropped as it leaves, so memory stays flat."""

    def __init__(
        self, parent: NodePath, body: Body, terrain: Terrain, land: Mesh, gauge: StructureGauge
    ) -> None:
        self._node = parent.attach_new_node("cover")
        self._node.set_shader(program("cover"))
        self._node.set_two_sided(True)
        self._node.hide(SHADOW_VIEW)
        self._body, self._sea_level, self._land = body, terrain.sea_level, land
        self._gauge, centres = gauge, land.centres
        cells = np.floor(centres / TILE).astype(np.int64) @ (1, 2**16, 2**32)
        _, self._tile_of, counts = np.unique(cells, return_inverse=True, return_counts=True)
        self._centres = np.stack([np.bincount(self._tile_of, axis) / counts for axis in centres.T], axis=1)
        self._tiles: dict[int, NodePath] = {}
        self._last_eye, self._reach = FAR_AWAY, 0.0
        self._missing, self._solids = list[int](), list[Solid]()

    def keep_off(self, solids: list[Solid]) -> None:
        self._solids, self._last_eye = solids, FAR_AWAY
        while self._tiles:
            self._tiles.popitem()[1].remove_node()

    def update(self, eye: Vec, reach: float) -> None:
        stride = math.dist(eye, self._last_eye)
        if stride > SLACK or reach != self._reach:
            self._last_eye, self._reach = eye, reach
            wanted = set(np.flatnonzero(lengths(self._centres - eye) < reach + TILE * 0.7).tolist())
            for tile in self._tiles.keys() - wanted:
                self._tiles.pop(tile).remove_node()
            self._missing = sorted(wanted - self._tiles.keys())
        # One tile a frame keeps up with any walk; after a jump across the world, all are needed at once.
        for tile in self._missing[: None if stride > TILE else 1]:
            self._tiles[tile] = self._grow(tile)
            self._missing.remove(tile)

    def _grow(self, tile: int) -> NodePath:
        land, random = self._land[np.flatnonzero(self._tile_of == tile)], np.random.default_rng(tile)
        area = lengths(np.cross(*np.diff(land.corners, axis=1).transpose(1, 0, 2))).sum() / 2
        count, seed = min(round(area * DENSITY), MOST_IN_A_TILE), self._body.seed
        facets = random.integers(len(land), size=count)
        spots = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], count), land.corners[facets])
        normals, colours, luck = land.normals[facets], land.paints[facets, 0], random.random(count)
        axes = upright_axes(normals, random) * random.uniform(0.6, 1.35, (count, 1, 1))
        lush = self._fertile(spots, normals) * np.maximum(0.55 + 0.6 * patches(spots, 6.0, seed), 0.05)
        meadow = lush * patches(spots, 9.0, seed + 2)
        petals = PETALS[(2 + 2.5 * patches(spots, 14.0, seed + 3)).astype(int) % len(PETALS)]
        kinds = [
            (TUFT, luck < lush, colours),
            (FERN, luck < -0.06 * meadow, colours),
            (STALK, luck < 0.25 * meadow, colours),
            (BLOOM, luck < 0.25 * meadow, petals),
            (PEBBLE, luck > np.where(lush > 0, 0.996, 0.965), blend(colours, "#b0aca8", 0.25)),
        ]
        clear = self._gauge.clear(spots + 0.2 * normals, LEAF_ROOM)
        for scar in self._body.scars:
            clear &= scar.reach_of(units(spots)) > 1
        kinds = [(model, on & clear, tint) for model, on, tint in kinds]
        mesh = joined(_planted(model, spots[on], axes[on], tint[on]) for model, on, tint in kinds)
        # Lit much like the ground that it grows from, grass is soft instead of speckled.
        ground = np.concatenate([np.repeat(normals[on], len(model), axis=0) for model, on, _ in kinds])
        leaning = np.einsum("ij,ij->i", mesh.normals, ground)[:, None]
        node = mesh.attach(self._node, units(ground + 0.8 * leaning * mesh.normals))
        if self._body.spec.air:
            _add_fireflies(
                node, (spots + normals * random.uniform(0.7, 2.0, (count, 1)))[luck < 0.035 * lush]
            )
        return node

    def _fertile(self, spots: Array, normals: Array) -> Array:
        ups = units(spots)
        fertile = (np.einsum("ij,ij->i", ups, normals) > CLIFF_SLOPES.mean()) & (
            lengths(spots) > self._sea_level + BEACH_HEIGHT
        )
        for solid in self._solids:
            fertile &= lengths(spots - solid.centre) > solid.bound + 0.2
        if self._body.spec.look.poles:
            fertile &= np.abs(ups[:, 2]) < 0.91
        return np.asarray(fertile * float(self._body.spec.terrain.material == "grass"))


def _add_fireflies(parent: NodePath, spots: Array) -> None:
    rows = np.zeros((len(spots), 6), [("vertex", "f4", 3)])
    rows["vertex"] = spots[:, None]
    blended(parent.attach_new_node(geometry(rows.ravel())), "firefly", Layer.EFFECTS)


def _planted(model: Mesh, spots: Array, axes: Array, tints: Array) -> Mesh:
    mesh = model.copies(spots, axes, np.ones(len(spots)))
    return Mesh(mesh.corners, (mesh.paints + (0, 0, 0, 1)) * np.repeat(tints, len(model), axis=0)[:, None])
