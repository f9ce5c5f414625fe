"""The sight of a merger. It follows from the time alone, so it pauses, warps and replays with the game."""

import math
from functools import cache

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import ZERO, norm, unit
from orbits.app.scene.planets.body import BodyView
from orbits.app.scene.rendering.camera import place
from orbits.app.scene.rendering.canvas import Canvas
from orbits.app.scene.rendering.mesh import Mesh, joined, sheet, unbounded
from orbits.app.scene.rendering.quality import Quality
from orbits.app.scene.rendering.shading import SHADOW_VIEW, Layer, Uniforms, blended, program
from orbits.app.view.poses import Pose
from orbits.world.frames import Quat, compose, facing, perpendicular, rotate, unrotate
from orbits.world.remnants import Merger
from orbits.world.scars import Scar
from orbits.world.tables import Records
from orbits.world.world import World

ROCKS = 900
FLASH_SECONDS, SHOCK_SECONDS, FLOW_SECONDS = 3.0, 6.0, 3.5
LONGEST_FLIGHT = 22.0
"""Of a rock, in units of `Impact._fall_time`; as ejecta.glsl flies them."""
QUICKEST_FALL, SLOWEST_FALL = 1.5, 5.0
FIRST_SIZE = 0.55
"""The share of its radius from which a wholly melted body grows."""


class Impact:
    """A flash, a ring of dust and a rain of rocks, while the bodies as they were flow into the survivor."""

    def __init__(self, parent: NodePath, world: World, merger: Merger, survivor: BodyView) -> None:
        self.merger, self.survivor = merger, survivor
        body, absorbed = survivor.body, world.absorbed[merger.absorbed]
        self._scar = next((scar for scar in body.scars if scar.time == merger.time), None)
        self._radius, self._size = body.radius, min(absorbed.radius, body.radius)
        self._share = absorbed.gm / body.gm if body.gm else 0.5
        fall = math.sqrt(body.radius / body.surface_gravity) if body.gm else math.inf
        self._fall_time = min(max(fall, QUICKEST_FALL), SLOWEST_FALL)
        self._up = unit(merger.offset)
        self._axes = facing(perpendicular(self._up), self._up)
        self._ghosts: list[tuple[BodyView, Quat]] = []
        self._node = parent.attach_new_node("impact")
        self._uniforms = Uniforms(self._node, flash=4, glare=1, shock=1)
        self._flash = self._node.attach_new_node("flash")
        blended(sheet(self._flash, 32, 12), "flash", Layer.EFFECTS).set_shader_input("veil", 0.0)
        veil = blended(sheet(self._flash, 16, 12), "flash", Layer.GUIDES)
        veil.set_shader_input("veil", 1.0)
        veil.set_depth_test(False)
        self._shock = blended(sheet(self._node, 96, 1), "shock", Layer.EFFECTS)
        self._shock.set_scale(2.0 * body.radius * min(self._angle, 1.0) + 4.0 * self._size)
        # Under the survivor, so as to be lit as it is.
        self._rocks = unbounded(_rocks().attach(survivor.node))
        self._rocks.set_shader(program("ejecta"))
        self._rocks.set_scale(body.radius)
        self._rocks.hide(SHADOW_VIEW)
        self._ejecta = Uniforms(self._rocks, ejecta=4)

    def dissolve(self, view: BodyView, attitude: Quat) -> bool:
        """Take over the view of a body as it was before, if that should be seen to melt away."""
        absorbed = view.body.name == self.merger.absorbed
        if not (absorbed or (view.body.name == self.merger.survivor and self._scar and self._scar.whole)):
            return False
        view.become_ghost(self._node)
        self._ghosts.append((view, attitude))
        return True

    def is_over(self, t: float) -> bool:
        return t - self.merger.time > LONGEST_FLIGHT * self._fall_time

    def swelling(self, t: float, distance: float) -> float:
        """The share of its radius at which to draw the survivor. Ground that is underfoot must be true."""
        if not self._scar or (distance < 1.5 * self._radius and not self._scar.whole):
            return 1.0
        first = FIRST_SIZE if self._scar.whole and not self.survivor.body.star else 1 / self._scar.growth
        return first + (1 - first) * _eased((t - self.merger.time) / FLOW_SECONDS)

    def update(self, pose: Pose, light: Records, t: float, canvas: Canvas, quality: Quality) -> None:
        age, star = max(t - self.merger.time, 0.0), self.survivor.body.star
        axes = compose(pose.attitude, self._axes)
        place(self._rocks, pose.offset, axes)
        size = 0.085 * self._size / self._radius
        self._ejecta["ejecta"] = age / self._fall_time, self._angle, size, star
        if age > SHOCK_SECONDS:
            self._node.hide()
            return
        # Where the two touched, which for equals is at the survivor's centre.
        height = abs(norm(self.merger.offset) * (1 - self._share) - self._size)
        spot = pose.offset + rotate(pose.attitude, self._up) * height
        self._uniforms["flash"] = (*spot, self._size * (0.55 + 0.6 * math.sqrt(age)))
        self._uniforms["glare"] = max(1 - age / FLASH_SECONDS, 0.0) ** 2
        self._uniforms["shock"] = age / SHOCK_SECONDS
        place(self._shock, spot, axes)
        for view, attitude in self._ghosts:
            self._flow(view, attitude, pose, age, canvas, quality)
            view.surroundings.light(pose.offset, light)

    def remove(self) -> None:
        self._node.remove_node()
        self._rocks.remove_node()

    @property
    def _angle(self) -> float:
        return self._scar.angle if self._scar else self._size / self._radius

    def _flow(
        self, view: BodyView, attitude: Quat, pose: Pose, age: float, canvas: Canvas, quality: Quality
    ) -> None:
        """Into the survivor, melting from the side that was struck."""
        if age >= FLOW_SECONDS:
            view.node.hide()
            return
        share, absorbed = _eased(age / FLOW_SECONDS), view.body.name == self.merger.absorbed
        start = self.merger.offset * (1 - self._share if absorbed else -self._share)
        end = self._up * max(self._radius - 1.5 * view.body.radius, 0.0) if absorbed else ZERO
        offset = pose.offset + rotate(pose.attitude, start + (end - start) * share)
        struck = unrotate(attitude, rotate(pose.attitude, -self._up if absorbed else self._up))
        view.scars = (*view.body.scars, Scar(self.merger.time, struck, math.pi, 1.0))
        scale = 1 - share * (0.99 if view.body.star else 0.3)
        view.update(
            Pose(offset, attitude),
            unrotate(attitude, -offset),
            self.merger.time + age,
            canvas,
            quality,
            scale,
        )


def _eased(share: float) -> float:
    return 1 - (1 - min(max(share, 0.0), 1.0)) ** 2


@cache
def _rocks() -> Mesh:
    corners = np.array([(1.0, 1.0, 0.8), (0.9, -1.0, -1.0), (-1.0, 0.7, -1.0), (-1.0, -1.0, 1.0)]) * 0.7
    rock = Mesh.of(corners[[(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)]], "#6a625e")
    return joined([rock] * ROCKS).mottled(0.15)
