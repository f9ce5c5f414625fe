"""One star, planet or moon that is near enough to be more than a point."""

import math

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Z_AXIS, ZERO, Array, norm
from orbits.app.scene.camera import Camera, place
from orbits.app.scene.canvas import CULLING_RANGE
from orbits.app.scene.ground import Ground
from orbits.app.scene.lighting import Surroundings, usual_ground
from orbits.app.scene.mesh import paint, sheet, unbounded
from orbits.app.scene.palette import ground_colours, ramp
from orbits.app.scene.props import clouds_mesh
from orbits.app.scene.quality import Quality
from orbits.app.scene.shading import SHADOW_VIEW, Layer, Uniforms, blended, program
from orbits.world.bodies import Body
from orbits.world.frames import Frame, compose, local_point, rotate, turn
from orbits.world.world import World

CORONA = 9.0
"""A star's glow reaches this many radii."""
PATTERN_PERIOD = 640.0
"""Metres after which the facets painted on a body repeat; as in pattern.glsl."""


def extent(body: Body) -> float:
    """Nothing of a body is drawn much farther than this from its centre."""
    rings = body.spec.look.rings
    return max(body.radius * (CORONA if body.star else 2) + body.air_height, rings.outer if rings else 0)


class BodyView:
    def __init__(self, parent: NodePath, world: World, body: Body) -> None:
        self.body, terrain = body, world.terrains[body.index]
        self.node = parent.attach_new_node("body")
        self.usual_ground = usual_ground(body, terrain)
        self._surroundings = Surroundings(self.node)
        self._surroundings.settle(body, self.usual_ground)
        self._uniforms = Uniforms(self.node, globe=4, altitude=1, eye_in_pattern=3)
        self._solid = self.node.attach_new_node("solid")
        self._culled = True
        self.ground = Ground(self._solid, world, body)
        self._globe = None if terrain.detail else self._add_globe()
        self._clouds = None
        if body.spec.air and not body.star:
            blended(sheet(self.node, 64, 40), "air", Layer.AIR)
            self._clouds = clouds_mesh(body, self.ground.summit).attach(self._solid)
            self._clouds.set_shader(program("cloud"))
            self._clouds.hide(SHADOW_VIEW)
        if rings := body.spec.look.rings:
            disc = blended(sheet(self.node, 96, 6), "rings", Layer.RINGS)
            disc.set_shader_inputs(
                ring_paint=paint(rings.colour)[:3].tolist(), ring_edges=(rings.inner, rings.outer)
            )

    def update(
        self, frame: Frame, t: float, camera: Camera, light: Array, pixel_angle: float, quality: Quality
    ) -> None:
        offset, eye_in_body = frame.origin - camera.position, local_point(frame, camera.position)
        self._surroundings.light(np.array(offset), light)
        self._uniforms["globe"] = (*offset, self.body.radius)
        self._uniforms["altitude"] = norm(offset) / self.body.radius - 1
        self._uniforms["eye_in_pattern"] = [along % PATTERN_PERIOD for along in eye_in_body]
        if self._globe:
            place(self._globe, ZERO, frame.attitude)
        if self.body.star:
            return
        self.ground.update(eye_in_body, pixel_angle, quality)
        anchor = self.ground.anchor
        place(
            self.ground.node,
            offset if anchor == ZERO else offset + rotate(frame.attitude, anchor),
            frame.attitude,
        )
        if self._clouds and self.body.spec.air:
            drift = math.fmod(0.3 * self.body.spec.air.wind / self.body.radius * t, math.tau)
            place(self._clouds, offset, compose(frame.attitude, turn(Z_AXIS * drift)))
        self._allow_culling(norm(offset) + 3 * self.body.radius < camera.near * CULLING_RANGE)

    def _allow_culling(self, allowed: bool) -> None:
        if allowed != self._culled:
            self._culled = allowed
            unbounded(self._solid)
            if allowed:
                self._solid.node().clear_bounds()
                self._solid.node().set_final(False)

    def _add_globe(self) -> NodePath:
        """An exact sphere, traced for each pixel."""
        globe, look = sheet(self.node, 48, 16), self.body.spec.look
        colours = ramp(ground_colours(self.body), np.linspace(0, 1, 8))
        inputs = Uniforms(globe, colours=colours.size, poles=4, seed=1)
        inputs["colours"], inputs["seed"] = colours.ravel(), self.body.seed % 97
        inputs["poles"] = paint(look.poles, 1.0) if look.poles else 0.0
        if self.body.star:
            blended(globe, "star", Layer.LIGHTS)
        else:
            globe.set_shader(program("globe"))
            globe.hide(SHADOW_VIEW)
        return globe
