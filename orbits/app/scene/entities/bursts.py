"""Chips, splashes and sparks where something was hit."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import Vec
from orbits.app.scene.rendering.mesh import Mesh, paint, unbounded
from orbits.app.scene.rendering.shading import MAIN_VIEW, SHADOW_VIEW, Uniforms, program

SECONDS = 0.8
CHIPS = 36
MOST_AT_ONCE = 12
"""Both as in burst.glsl."""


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
    "glass": Debris("#e4f6ff", 0.8, 0.7, 0.3, 0.02),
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
        self._node = unbounded(Mesh.of(np.zeros((MOST_AT_ONCE * CHIPS, 3, 3)), "#ffffff").attach(parent))
        self._node.set_shader(program("burst"))
        self._node.set_two_sided(True)
        self._node.hide(SHADOW_VIEW)
        self._uniforms = Uniforms(self._node, bursts=16 * MOST_AT_ONCE)
        self._looks = {
            material: (
                *paint(debris.colour, debris.glow).tolist(),
                debris.reach,
                debris.fall,
                debris.size,
                0.0,
            )
            for material, debris in DEBRIS.items()
        }

    def show(self, bursts: Iterable[Burst]) -> None:
        """Draw the first MOST_AT_ONCE."""
        values: list[float] = []
        for offset, normal, material, scale, age in itertools.islice(bursts, MOST_AT_ONCE):
            values += (*offset, age / SECONDS, *normal, scale, *self._looks[material])
        if values:
            self._uniforms["bursts"] = values + [0.0] * (16 * MOST_AT_ONCE - len(values))
        (self._node.show if values else self._node.hide)(MAIN_VIEW)
