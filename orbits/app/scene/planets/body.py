"""One star, planet or moon that is near enough to be more than a point."""

import math

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import ZERO, Vec, norm
from orbits.app.scene.level.placed import LevelModels, level_reach
from orbits.app.scene.models.fixtures import Fixtures
from orbits.app.scene.models.palette import distant_colour, ground_colours, ramp
from orbits.app.scene.models.props import clouds_mesh
from orbits.app.scene.planets.ground import GroundModel
from orbits.app.scene.rendering.camera import place
from orbits.app.scene.rendering.canvas import Canvas
from orbits.app.scene.rendering.mesh import blend, paint, sheet, unbounded
from orbits.app.scene.rendering.quality import Quality
from orbits.app.scene.rendering.shading import SHADOW_VIEW, Layer, Uniforms, blended, program
from orbits.app.scene.rendering.surroundings import Surroundings
from orbits.app.view.poses import Pose
from orbits.world.bodies import Body
from orbits.world.frames import rotate
from orbits.world.solids import Solid
from orbits.world.tables import Records
from orbits.world.world import World

CORONA = 9.0
"""A star's glow reaches this many radii."""
PATTERN_PERIOD = 640.0
"""Metres after which the facets painted on a body repeat; as in pattern.glsl."""
MOST_SCARS = 6
"""The latest so many are painted; as in scars.glsl."""
SPREADING_SECONDS = 1.6


def describe_looks(world: World, seen: Records) -> None:
    """Fill in the part of each SEEN record that never changes."""
    for body, record in zip(world.bodies, seen):
        rings, moon = body.spec.look.rings, body.parent and not body.parent.star
        glow = body.radius * (CORONA if body.star else 2) + body.air_height
        record["extent"] = max(glow, rings.outer if rings else 0, level_reach(world, body))
        record["starlight"] = blend(ground_colours(body)[0], "#ffffff", 0.6)[:3] ** 2
        record["beacon_colour"] = distant_colour(body)[:3]
        record["beacon_pixels"], record["fading_pixels"] = (44, 12) if body.star else (6 if moon else 9, 3)


class BodyView:
    def __init__(self, parent: NodePath, world: World, body: Body) -> None:
        self.body, terrain = body, world.terrains[body.index]
        self.node = parent.attach_new_node("body")
        self.surroundings = Surroundings(self.node)
        self.surroundings.settle(body, world.usual_grounds[body.index])
        self._uniforms = Uniforms(self.node, globe=4, altitude=1, eye_in_pattern=3, scars=8 * MOST_SCARS)
        self.scars = body.scars
        self._solid = self.node.attach_new_node("solid")
        self._culled = True
        self.ground = GroundModel(self._solid, world, body)
        if body.scars:
            self.ground.node.set_shader(program("scarred"))
        self.reach = level_reach(world, body)
        self.level = LevelModels(self._solid, world, body) if self.reach else None
        self._globe = None if terrain.detail else self._add_globe()
        self._clouds = None
        if body.spec.air and not body.star:
            blended(sheet(self.node, 64, 40), "air", Layer.AIR)
            self._clouds = clouds_mesh(body, self.ground.summit, world.level.structures[body.index]).attach(
                self._solid
            )
            self._clouds.set_shader(program("cloud"))
            self._clouds.hide(SHADOW_VIEW)
        if rings := body.spec.look.rings:
            disc = blended(sheet(self.node, 96, 6), "rings", Layer.RINGS)
            disc.set_shader_inputs(
                ring_paint=paint(rings.colour)[:3].tolist(), ring_edges=(rings.inner, rings.outer)
            )
        self._usual_ground, self._furnished = world.usual_grounds[body.index], list[Solid]()
        self._fixtures: Fixtures | None = None
        self.furnish(world)

    def furnish(self, world: World) -> None:
        """Show the fixtures that a world has on this body."""
        solids = [solid for name, solid in world.fixtures if name == self.body.name]
        if solids != self._furnished:
            if self._fixtures:
                self._fixtures.node.remove_node()
            self._furnished, self._fixtures = solids, Fixtures(self.node, solids) if solids else None
            self.ground.keep_bare(solids)

    def fits(self, world: World) -> bool:
        """Whether it will do before or after a merger. A level's models know their body by number."""
        now = world.body(self.body.name)
        return (now.spec, now.scars) == (self.body.spec, self.body.scars) and not self.level

    def become_ghost(self, parent: NodePath) -> None:
        """Keep only its ground, for a merger to melt."""
        self.node.reparent_to(parent)
        self.node.hide(SHADOW_VIEW)
        for part in (*self.node.children, *self._solid.children):
            if part not in (self._solid, self.ground.node, self._globe):
                part.hide()
        self._fixtures = None
        self.ground.node.set_shader(program("scarred"), 1)

    def update(
        self, pose: Pose, eye_in_body: Vec, t: float, canvas: Canvas, quality: Quality, scale: float = 1.0
    ) -> None:
        (offset, attitude), body, distance = pose, self.body, norm(pose.offset)
        radius = body.radius * scale
        self._uniforms["globe"], self._uniforms["altitude"] = (*offset, radius), distance / radius - 1
        if self.scars:
            self._paint_scars(t)
            self.ground.node.set_scale(scale)
        self._uniforms["eye_in_pattern"] = [along % PATTERN_PERIOD for along in eye_in_body]
        if self._fixtures:
            self._fixtures.update(pose, t, self._usual_ground)
        if self._globe:
            place(self._globe, ZERO, attitude)
        if body.star:
            return
        self.ground.update(eye_in_body, canvas.pixel_angle, quality)
        anchor = self.ground.anchor
        place(self.ground.node, offset if anchor is ZERO else offset + rotate(attitude, anchor), attitude)
        if self._clouds and body.spec.air:
            place(self._clouds, offset, attitude)
            self._clouds.set_h(self._clouds, math.degrees(0.3 * body.spec.air.wind / body.radius * t) % 360)
        self._allow_culling(distance + max(3 * body.radius, self.reach) < canvas.far)

    def _paint_scars(self, t: float) -> None:
        values: list[float] = []
        for scar in self.scars[-MOST_SCARS:]:
            age = max(t - scar.time, 0.0)
            spread = min(math.sqrt(age / SPREADING_SECONDS), 1.0)
            # A whole body that has just been born of a merger is molten from the first.
            spread = 1.0 if scar.whole and scar.growth > 1 else spread
            values += (*scar.direction, scar.angle, age, spread, 0.0, 0.0)
        self._uniforms["scars"] = values + [0.0] * (8 * MOST_SCARS - len(values))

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
