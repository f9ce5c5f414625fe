"""Which stars light each place, and which body may eclipse them."""

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Array
from orbits.app.scene.mesh import blend, lengths, paint
from orbits.app.scene.palette import ground_colours
from orbits.app.scene.shading import Uniforms
from orbits.world.bodies import Body
from orbits.world.terrain import Terrain

LIGHT_ROWS = 5
"""The brightest star's direction and angular radius; its colour and how deeply it is eclipsed; the direction
and colour of the next star; the centre and radius of the body nearest to eclipsing the first."""
STARLESS_DIRECTION = np.array([0.48, -0.6, 0.64])
STARLESS_COLOUR = np.array([0.62, 0.68, 0.8, 0.0])


class Lighting:
    def __init__(self, bodies: tuple[Body, ...]) -> None:
        self._radii = np.array([body.radius for body in bodies])
        self._stars = np.array([body.index for body in bodies if body.star], int)
        self._opaque = np.array([not body.star for body in bodies])
        self._colours = np.array(
            [blend(ground_colours(bodies[i])[0], "#ffffff", 0.6) ** 2 for i in self._stars]
        )

    def at(self, places: Array, hosts: list[int], offsets: Array) -> Array:
        """The rows of `light` in light.glsl for places on or near hosts. Positions are from the eye."""
        rows, each = np.zeros((len(places), LIGHT_ROWS, 4)), np.arange(len(places))
        if not len(self._stars):
            rows[:, 0, :3], rows[:, 1], rows[:, 2, 2] = STARLESS_DIRECTION, STARLESS_COLOUR, 1.0
            return rows
        toward = offsets - places[:, None]
        distances = np.maximum(lengths(toward), self._radii)
        toward /= distances[..., None]
        sizes = self._radii / distances
        ranked = np.argsort(-sizes[:, self._stars], axis=1)
        first = self._stars[ranked[:, 0]]
        for rank, choice in enumerate(ranked.T[:2]):
            star = self._stars[choice]
            rows[:, 2 * rank, :3], rows[:, 2 * rank, 3] = toward[each, star], sizes[each, star]
            # The eye adapts: the stars together always give full daylight.
            rows[:, 2 * rank + 1] = self._colours[choice] * (sizes[each, star] / sizes[each, first])[:, None]
        if len(self._stars) > 1:
            rows[:, [1, 3]] /= 1 + 0.5 * rows[:, None, 3, 1:2]
        apart = lengths(toward - rows[:, None, 0, :3]) - sizes
        apart[~self._opaque | (distances > distances[each, first, None])] = np.inf
        apart[each, hosts] = np.inf
        eclipser = apart.argmin(axis=1)
        rows[:, 4, :3] = offsets[eclipser]
        rows[:, 4, 3] = self._radii[eclipser] * np.isfinite(apart[each, eclipser])
        rows[:, 1, 3] = np.clip(-apart[each, eclipser] / rows[:, 0, 3], 0, 1)
        return rows


def usual_ground(body: Body, terrain: Terrain) -> float:
    """The radius that the horizon is reckoned at."""
    return float(np.quantile(lengths(terrain.vertices), 0.35)) if terrain.detail else body.radius


class Surroundings:
    """The inputs of light.glsl for everything under one node."""

    def __init__(self, node: NodePath) -> None:
        self._uniforms = Uniforms(node, light=4 * LIGHT_ROWS, host=4, air=4, sunset=3, rings=2, pole=3)
        self._ground = 0.0

    def settle(self, body: Body, ground: float) -> None:
        air, rings = body.spec.air, body.spec.look.rings
        self._ground = 0.0 if body.star else ground
        top = max(body.radius + body.air_height, ground * 1.001) / ground
        self._uniforms["air"] = (*paint(air.colour)[:3], top) if air and not body.star else 0.0
        self._uniforms["sunset"] = paint(air.sunset)[:3] if air else 0.0
        self._uniforms["rings"] = (rings.inner / ground, rings.outer / ground) if rings else 0.0
        tilt = np.radians(body.spec.axial_tilt)
        self._uniforms["pole"] = (0.0, -np.sin(tilt), np.cos(tilt))

    def light(self, centre: Array, rows: Array) -> None:
        self._uniforms["host"] = (*centre.tolist(), self._ground)
        self._uniforms["light"] = rows.ravel()
