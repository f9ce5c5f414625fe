"""Every arrow and ball, drawn as copies of one model each."""

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Array, Vec
from orbits.app.scene.crowd import offsets_between
from orbits.app.scene.gear import arrow_mesh, ball_mesh
from orbits.app.scene.mesh import Mesh, lengths, paint, unbounded
from orbits.app.scene.shading import MAIN_VIEW, SHADOW_VIEW, Uniforms, program
from orbits.app.scene.sky import Points
from orbits.flight.arcs import KINDS
from orbits.sim.projectile import KIND_NAMES
from orbits.sim.state import State

MOST_DRAWN = 96
"""Of each model, the nearest; as in instance.glsl. The rest are only glints."""
GLINT = paint("#ffd890", 1.0)


class Thrown:
    def __init__(self, parent: NodePath) -> None:
        radius = KINDS["ball"].radius
        self._arrows = _Copies(parent, arrow_mesh())
        self._balls = _Copies(parent, ball_mesh().scaled(radius, radius, radius))
        self._glints = Points(parent, GLINT)
        self._count = -1

    def update(self, state: State, fraction: float, eye: Vec) -> None:
        records = state.projectiles
        if not (len(records) or self._count):
            return
        self._count = len(records)
        offsets, headings = offsets_between(records, fraction, eye), records["heading"]
        balls = records["kind"] == KIND_NAMES.index("ball")
        self._arrows.show(offsets[~balls], headings[~balls])
        self._balls.show(offsets[balls], headings[balls])
        # Whatever is too far to see as a shape shows as a spark while it flies.
        flying = offsets[~state.flights["stopped"]]
        self._glints.show(flying, 1.0, 7.0, np.minimum(lengths(flying) / 25 - 0.6, 1.0))


class _Copies:
    def __init__(self, parent: NodePath, model: Mesh) -> None:
        self._node = unbounded(parent.attach_new_node("copies"))
        self._uniforms = Uniforms(self._node, places=4 * MOST_DRAWN, headings=4 * MOST_DRAWN)
        for name, hidden_from in (("thrown", SHADOW_VIEW), ("thrown_caster", MAIN_VIEW)):
            node = model.attach(self._node)
            node.set_shader(program(name), 2)
            node.hide(hidden_from)
        self._count, self._rows = -1, np.zeros((2, MOST_DRAWN, 4))
        self.show(np.empty((0, 3)), np.empty((0, 3)))

    def show(self, offsets: Array, headings: Array) -> None:
        if len(offsets) > MOST_DRAWN:
            nearest = np.argpartition(lengths(offsets), MOST_DRAWN)[:MOST_DRAWN]
            offsets, headings = offsets[nearest], headings[nearest]
        if len(offsets) != self._count:
            self._count = len(offsets)
            (self._node.unstash if self._count else self._node.stash)()
            for node in self._node.get_children():
                node.set_instance_count(self._count)
        if self._count:
            self._rows[0, : self._count, :3], self._rows[1, : self._count, :3] = offsets, headings
            self._uniforms["places"], self._uniforms["headings"] = self._rows.reshape(2, -1)
