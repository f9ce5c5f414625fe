"""The ship, built from its layout file."""

import itertools
import math
from functools import cache

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import ZERO, Array, Vec, cross, dot, unit, vec
from orbits.app.scene.models import shapes
from orbits.app.scene.models.flames import Flame
from orbits.app.scene.rendering.camera import pointing
from orbits.app.scene.rendering.mesh import Mesh, joined, paint, sheet
from orbits.app.scene.rendering.shading import Layer, blended
from orbits.sim.ship_layout import Part, Thruster, Trim, ship_layout

FLAME_LENGTH = 9.0
"""In radii of its nozzle, at full thrust."""
LEAST_THROTTLE = 0.015
RAMP_SECONDS = 0.6


class ShipModel:
    def __init__(self, parent: NodePath) -> None:
        layout = ship_layout()
        self.node = parent.attach_new_node("ship")
        ship_mesh(glass=False).attach(self.node)
        blended(ship_mesh(glass=True).attach(self.node), "glass", Layer.EFFECTS)
        self._ramp, self._raised = ramp_mesh().attach(self.node), 1.0
        self._curtain = blended(sheet(self.node, 1, 1), "curtain", Layer.EFFECTS)
        self._curtain.set_pos_hpr_scale(layout.hatch.centre, (0, 0, 0), layout.hatch.size)
        self._flames = [
            Flame(self.node, vec(jet.position), vec(jet.direction), jet.size, FLAME_LENGTH * jet.size)
            for jet in layout.thruster
        ]
        self._thrusters = list(map(_effect, layout.thruster))
        self._burning, self._flare = (ZERO, ZERO), (ZERO, 0.0)
        half_size = np.array(layout.cabin.size) / 2 + 0.02
        self.cabin = self.node.attach_new_node("cabin")
        """In this node's axes, the cabin is a unit box."""
        self.cabin.set_pos_hpr_scale(layout.cabin.centre, (0, 0, 0), tuple(half_size))

        self.swing_ramp(False, math.inf)

    def swing_ramp(self, shut: bool, seconds: float) -> None:
        """Move the ramp toward shut or open, for so long."""
        if self._raised == shut:
            return
        most, layout = seconds / RAMP_SECONDS, ship_layout()
        share = self._raised = min(max(float(shut), self._raised - most), self._raised + most)
        down, up = (
            np.array([*pose.hinge, pose.angle, pose.length]) for pose in (layout.ramp_down, layout.ramp_shut)
        )
        x, y, z, angle, length = (down + (up - down) * share * share * (3 - 2 * share)).tolist()
        self._ramp.set_pos_hpr_scale((x, y, z), (0, angle, 0), (1, length / layout.ramp_down.length, 1))
        (self._curtain.hide if share == 1 else self._curtain.show)()

    def fire(self, thrust: Vec, torque: Vec) -> tuple[Vec, float]:
        """Light the thrusters that would give these. Returns the middle of the flames and their strength."""
        if (thrust, torque) != self._burning:
            self._burning, self._flare = (thrust, torque), self._light(thrust, torque)
        return self._flare

    def _light(self, thrust: Vec, torque: Vec) -> tuple[Vec, float]:
        middle, total = ZERO, 0.0
        for flame, (push, twist, centre) in zip(self._flames, self._thrusters):
            throttle = dot(push, thrust) + dot(twist, torque)
            flame.burn(math.sqrt(throttle) if throttle > LEAST_THROTTLE else 0.0)
            if throttle > 0:
                middle, total = middle + centre * throttle, total + throttle
        return middle / (total or 1.0), total


def _effect(jet: Thruster) -> tuple[Vec, Vec, Vec]:
    """How far a thruster answers to thrust and to torque, and the middle of its flame."""
    nozzle, push = vec(jet.position), -vec(jet.direction)
    return push, unit(cross(nozzle, push)) * 0.7, nozzle - push


@cache
def ship_mesh(*, glass: bool) -> Mesh:
    """All but the ramp."""
    layout = ship_layout()
    pieces = [_trim_mesh(trim) for trim in layout.trim if trim.glass == glass and not trim.on_ramp]
    if not glass:
        pieces += [_part_mesh(part) for part in layout.part if part.paint and part.name != "ramp"]
        pieces += [_nozzle(jet) for jet in layout.thruster]
    return joined(pieces).mottled(0.012)


@cache
def ramp_mesh() -> Mesh:
    """Lying level, with its hinge at the origin."""
    layout, pose = ship_layout(), ship_layout().ramp_down
    pieces = [_part_mesh(layout.part[layout.ramp_index]), *(_trim_mesh(t) for t in layout.trim if t.on_ramp)]
    return joined(pieces).mottled(0.012).moved(*-vec(pose.hinge)).tilted(x=-pose.angle)


def _part_mesh(part: Part) -> Mesh:
    half_size, colour = np.divide(part.size, 2), ship_layout().paints[part.paint]
    mesh = (
        shapes.rounded_box(half_size, part.rounding, colour)
        if part.rounding
        else shapes.box(half_size, colour)
    )
    return mesh.turned(part.attitude).moved(*part.centre)


def _nozzle(jet: Thruster) -> Mesh:
    paints = ship_layout().paints
    bell = [(0.6, -2.2), (0.6, -1.1), (1.0, -0.5), (1.15, 0.1), (0.95, 0.1), (0.5, -0.4), (0, -0.4)]
    ember = paint(paints["orange"], 0.8)
    mesh = shapes.lathe(
        bell, 8, paints["steel"], paints["iron"], paints["iron"], paints["brass"], paints["night"], ember
    )
    return (
        mesh.scaled(*[jet.size] * 3).tilted(x=-90).turned(pointing(vec(jet.direction))).moved(*jet.position)
    )


def _trim_mesh(trim: Trim) -> Mesh:
    colours = [paint(ship_layout().paints[name], trim.glow) for name in trim.paint.split()]
    row = joined(
        _shape(trim, colours[k % len(colours) :] + colours[: k % len(colours)])
        .turned(trim.attitude)
        .moved(*np.multiply(trim.step, k))
        for k in range(trim.count)
    ).moved(*trim.centre)
    return row.paired() if trim.mirror else row


def _shape(trim: Trim, colours: list[Array]) -> Mesh:
    if trim.box:
        return shapes.box(np.divide(trim.box, 2), colours[0], trim.edge)
    if trim.lathe:
        return shapes.lathe(trim.lathe, trim.sides, *colours)
    if trim.hull:
        return shapes.hull(trim.hull, *colours)
    if trim.plate:
        return shapes.plate(trim.plate, trim.edge, colours[0])
    return joined(shapes.rod(*ends, trim.edge, colours[0]) for ends in itertools.pairwise(trim.rod))
