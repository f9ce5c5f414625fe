"""Chips, splashes and sparks where something was hit."""

from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Vec
from orbits.app.scene.camera import place
from orbits.app.scene.mesh import Mesh, paint, unbounded
from orbits.app.scene.shading import SHADOW_VIEW, Uniforms, program
from orbits.world.frames import facing, perpendicular

SECONDS = 0.8
CHIPS = 36
MOST_AT_ONCE = 12


class Debris(NamedTuple):
    colour: str
    glow: float
    reach: float
    """Metres that it flies, from a hit at 30 m/s."""
    fall: float
    size: float


DEBRIS = {
    "rock": Debris("#b4aeaa", 0.1, 0.9, 0.7, 0.05),
    "grass": Debris("#8fcc50", 0.1, 0.8, 0.45, 0.055),
    "sand": Debris("#f4d89c", 0.1, 0.9, 0.5, 0.04),
    "ice": Debris("#dcf6ff", 0.6, 1.2, 0.5, 0.05),
    "water": Debris("#d8f0ff", 0.3, 1.4, 1.2, 0.065),
    "wood": Debris("#d8a868", 0.1, 0.8, 0.4, 0.045),
    "metal": Debris("#ffe080", 1.0, 1.4, 0.15, 0.025),
    "straw": Debris("#f6d860", 0.4, 1.1, 0.25, 0.06),
    "suit": Debris("#ffffff", 0.4, 0.5, 0.0, 0.04),
    "fire": Debris("#ff9a30", 1.0, 1.5, -0.4, 0.08),
}


class Burst(NamedTuple):
    offset: Vec
    """From the eye."""
    normal: Vec
    material: str
    scale: float
    age: float
    """Seconds."""


class Bursts:
    def __init__(self, parent: NodePath) -> None:
        chips = Mesh.of(np.zeros((CHIPS, 3, 3)), "#ffffff")
        self._nodes = [unbounded(chips.attach(parent)) for _ in range(MOST_AT_ONCE)]
        self._uniforms = [Uniforms(node, age=1, tint=4, spray=3) for node in self._nodes]
        self._shown = 0
        for node in self._nodes:
            node.set_shader(program("burst"))
            node.set_two_sided(True)
            node.hide(SHADOW_VIEW)
            node.stash()

    def show(self, bursts: list[Burst]) -> None:
        for node in self._nodes[len(bursts) : self._shown]:
            node.stash()
        for node in self._nodes[self._shown : len(bursts)]:
            node.unstash()
        self._shown = len(bursts)
        for node, uniforms, burst in zip(self._nodes, self._uniforms, bursts):
            debris = DEBRIS[burst.material]
            place(node, burst.offset, facing(perpendicular(burst.normal), burst.normal))
            uniforms["age"], uniforms["tint"] = burst.age / SECONDS, paint(debris.colour, debris.glow)
            uniforms["spray"] = [burst.scale * length for length in (debris.reach, debris.fall, debris.size)]
