"""A body's ground and sea as coloured meshes, in its own axes."""

import numpy as np

from ballistics.kernels.vector import Array
from orbits.app.scene.models.palette import ground_colours, ramp
from orbits.app.scene.rendering.mesh import Mesh, blend, lengths, paint, shaded, units
from orbits.app.view.surfaces import BEACH_HEIGHT, CLIFF_SLOPES, POLAR_CIRCLE
from orbits.world.bodies import Body
from orbits.world.ground import grid_triangles
from orbits.world.terrain import SEA_DEPTH, Terrain


def patches(points: Array, size: float, seed: int) -> Array:
    """Smooth noise from about −1 to 1, in patches about `size` across."""
    random = np.random.default_rng(seed)
    waves, phases = random.normal(0, 2.2 / size, (3, 7)), random.uniform(0, 7, 7)
    return np.asarray(np.sin((points @ waves + phases).astype(np.float32)).sum(axis=-1) / 3.2, np.float64)


def ground_mesh(body: Body, terrain: Terrain, cells: int | None = None) -> Mesh:
    """The triangles that are collided with, or with fewer `cells` a coarser mesh through their corners."""
    corners = terrain.vertices[grid_triangles(terrain.detail, cells)]
    bare, look = Mesh.of(corners, "#000000"), body.spec.look
    centres, grain = bare.centres, np.random.default_rng(body.seed).uniform(-1, 1, len(corners))
    ups, heights = units(centres), lengths(corners).mean(axis=1)
    blotches = patches(centres, body.radius / 7, body.seed)
    colours = _height_colours(body, terrain, heights, 0.14 * blotches + 0.05 * grain)
    if look.cliff:
        flatness = np.einsum("ij,ij->i", bare.normals, ups)
        colours = blend(colours, look.cliff, (flatness - CLIFF_SLOPES[0]) / np.diff(CLIFF_SLOPES))
    if look.poles:
        colours = blend(
            colours, look.poles, (np.abs(ups[:, 2]) + 0.02 * blotches + 0.006 * grain - POLAR_CIRCLE) * 80
        )
    colours = shaded(colours, 1 + 0.045 * grain + 0.05 * patches(centres, body.radius / 20, body.seed + 1))
    if terrain.sea_level:
        colours = blend(colours, look.sea, (terrain.sea_level - heights) / (0.6 * SEA_DEPTH))
        embers = look.glow * np.exp(-np.maximum(heights - terrain.sea_level, 0) / 0.45)
        colours = blend(colours, paint(look.sea, glow=1.0), 0.62 * embers)
    return Mesh.of(corners, colours)


def sea_mesh(terrain: Terrain, cells: int | None = None) -> Mesh:
    """The water's surface. Its paint holds the depth, from −1 to 1 of the deepest, and a number per facet."""
    corners = terrain.vertices[grid_triangles(terrain.detail, cells)]
    depths = (terrain.sea_level - lengths(corners)) / SEA_DEPTH
    wet = depths.max(axis=1) > 0
    paints = np.zeros((wet.sum(), 3, 4))
    paints[..., 0] = 0.5 + 0.5 * depths[wet]
    paints[..., 1] = np.random.default_rng(0).random((len(paints), 1))
    return Mesh(units(corners[wet]) * terrain.sea_level, paints)


def _height_colours(body: Body, terrain: Terrain, heights: Array, jitter: Array) -> Array:
    """Each colour gets a like share of the dry ground, but where there is a sea the first is its beach."""
    colours, radii = ground_colours(body), lengths(terrain.vertices)
    dry = radii[radii >= min(terrain.sea_level, radii.max())]
    shares = np.linspace(0, 1, 9)
    levels = 0.6 * np.quantile(dry, shares) + 0.4 * (dry.min() + np.ptp(dry) * shares)
    rank = np.interp(heights, levels, shares) + jitter
    if not terrain.sea_level or len(colours) < 2:
        return ramp(colours, rank)
    inland = (heights - terrain.sea_level) / BEACH_HEIGHT + 3 * jitter
    return blend(colours[0], ramp(colours[1:], rank), (inland - 0.7) * 3)
