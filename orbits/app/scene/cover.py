"""Grass, flowers and pebbles round the eye. Nothing collides with them."""

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Array, Vec, norm
from orbits.app.scene.landscape import BEACH_HEIGHT, CLIFF_SLOPES, patches
from orbits.app.scene.mesh import Mesh, joined, lengths, paint, shaded, units
from orbits.app.scene.shading import SHADOW_VIEW, program
from orbits.app.scene.shapes import lathe, upright_axes
from orbits.world.bodies import Body
from orbits.world.terrain import Terrain

TILE = 14.0
MOST_IN_A_TILE = 900
PETALS = np.array([paint(colour, 0.25) for colour in ("#fff6e0", "#ffd23f", "#ff8fb0", "#a9b8ff")])
_BLADE = Mesh.of(
    [[(0.04, -0.035, -0.03), (0.04, 0.035, -0.03), (0.15, 0, 0.27)]], [shaded("#ffffff", [0.88, 0.88, 1.3])]
)
TUFT = joined(
    _BLADE.scaled(1, 1, height).tilted(z=turn) for turn, height in ((0, 1), (110, 0.7), (235, 1.25))
)
STALK = Mesh.of([[(0, -0.015, 0), (0, 0.015, 0), (0, 0, 0.34)]], shaded("#ffffff", 0.85))
BLOOM = lathe([(0, 0.31), (0.065, 0.37)], 5, "#ffffff")
PEBBLE = lathe([(0.13, -0.02), (0.08, 0.07), (0, 0.085)], 4, "#ffffff", twist=0.4).scaled(1.3, 1, 1)


class Cover:
    """Tiles are made as the eye nears them and dropped as it leaves, so memory stays flat."""

    def __init__(self, parent: NodePath, body: Body, terrain: Terrain, land: Mesh) -> None:
        self._node = parent.attach_new_node("cover")
        self._node.set_shader(program("cover"))
        self._node.set_two_sided(True)
        self._node.hide(SHADOW_VIEW)
        self._body, self._sea_level, self._land = body, terrain.sea_level, land
        centres = land.centres
        cells = np.floor(centres / TILE).astype(np.int64) @ (1, 2**16, 2**32)
        _, self._tile_of, counts = np.unique(cells, return_inverse=True, return_counts=True)
        self._centres = np.stack([np.bincount(self._tile_of, axis) / counts for axis in centres.T], axis=1)
        self._tiles: dict[int, NodePath] = {}
        self._last_eye = Vec(np.inf, 0.0, 0.0)

    def update(self, eye: Vec, reach: float) -> None:
        stride = norm(eye - self._last_eye)
        if stride < 0.05:
            return
        self._last_eye = eye
        wanted = set(np.flatnonzero(lengths(self._centres - eye) < reach + TILE * 0.7).tolist())
        for tile in self._tiles.keys() - wanted:
            self._tiles.pop(tile).remove_node()
        # One tile a frame keeps up with any walk; after a jump across the world, all are needed at once.
        for tile in sorted(wanted - self._tiles.keys())[: None if stride > TILE else 1]:
            self._tiles[tile] = self._grow(tile)

    def _grow(self, tile: int) -> NodePath:
        land, random = self._land[np.flatnonzero(self._tile_of == tile)], np.random.default_rng(tile)
        edges = land.corners[:, 1] - land.corners[:, 0]
        count = min(round(0.43 * float(np.square(edges).sum()) * 2.2), MOST_IN_A_TILE)
        facets = random.integers(len(land), size=count)
        spots = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], count), land.corners[facets])
        normals, colours, luck = land.normals[facets], land.paints[facets, 0], random.random(count)
        axes = upright_axes(normals, random) * random.uniform(0.6, 1.35, (count, 1, 1))
        lush = self._fertile(spots, normals) * (0.5 + 0.6 * patches(spots, 6.0, self._body.seed))
        flowering = luck < 0.2 * lush * patches(spots, 9.0, self._body.seed + 2)
        petals = PETALS[(2 + 2.5 * patches(spots, 14.0, self._body.seed + 3)).astype(int) % len(PETALS)]
        stones = luck > (0.985 if self._body.spec.terrain.material == "grass" else 0.93)
        grey = shaded(0.5 * colours + 0.5 * colours[:, :3].mean(axis=1)[:, None] * (1, 1, 1, 0), 0.95)
        kinds = [(TUFT, luck < lush, colours), (STALK, flowering, colours), (BLOOM, flowering, petals)]
        meshes = [_planted(model, spots[on], axes[on], tint[on]) for model, on, tint in kinds]
        # Lit like the ground that it grows from, grass is soft instead of speckled.
        facing = [np.repeat(normals[on], len(model), axis=0) for model, on, _ in kinds]
        pebbles = _planted(PEBBLE, spots[stones], axes[stones], grey[stones])
        return joined([*meshes, pebbles]).attach(self._node, np.concatenate([*facing, pebbles.normals]))

    def _fertile(self, spots: Array, normals: Array) -> Array:
        ups = units(spots)
        fertile = (np.einsum("ij,ij->i", ups, normals) > CLIFF_SLOPES.mean()) & (
            lengths(spots) > self._sea_level + BEACH_HEIGHT
        )
        if self._body.spec.look.poles:
            fertile &= np.abs(ups[:, 2]) < 0.91
        return np.asarray(fertile * float(self._body.spec.terrain.material == "grass"))


def _planted(model: Mesh, spots: Array, axes: Array, tints: Array) -> Mesh:
    mesh = model.copies(spots, axes, np.ones(len(spots)))
    return Mesh(mesh.corners, (mesh.paints + (0, 0, 0, 1)) * np.repeat(tints, len(model), axis=0)[:, None])
