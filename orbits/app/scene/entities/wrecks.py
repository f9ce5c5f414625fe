"""What is left of ships that crash. It is only drawn: nothing collides with it."""

import math
from functools import cache

import numpy as np
from panda3d.core import NodePath

from ballistics.kernels.vector import Y_AXIS, ZERO, Array, Vec, norm, unit, vec
from orbits.app.scene.models.flames import Flame
from orbits.app.scene.models.shapes import blob
from orbits.app.scene.models.ship import ship_mesh
from orbits.app.scene.rendering.camera import axes_of, place
from orbits.app.scene.rendering.mesh import Mesh, blend, joined, lengths, unbounded, units
from orbits.app.scene.rendering.shading import Layer, blended
from orbits.app.view.frame_view import FrameView
from orbits.sim.entities.ship import Ship
from orbits.sim.physics.ship_step import CRASH_SPEED
from orbits.world.frames import Frame, Quat, compose, facing, inverse, nested, rotate, turn

PIECES = 26
HULK_PIECES = 9
"""So many, from the middle of the ship, hold together."""
FLIGHT_SECONDS = 2.2
"""The longest that a piece is in the air."""
BURNING_SECONDS, LYING_SECONDS, SINKING_SECONDS = 40.0, 180.0, 6.0
MOST_WRECKS = 4
SIGHT = 3000.0
HIGHEST_REST = 6.0
"""Metres. A wreck that is farther over the ground lies on a structure."""
PUFFS = 18
SOOT = "#26221f"


class Wrecks:
    def __init__(self, parent: NodePath) -> None:
        self._parent, self._wrecks = parent, list[Wreck]()

    def update(self, view: FrameView, eye: Vec) -> list[Vec]:
        """Returns where their fires are, from the eye."""
        for ship in view.sim.ships:
            if ship.wrecked and not any(wreck.ship is ship for wreck in self._wrecks):
                self._wrecks.append(Wreck(self._parent, ship))
        for wreck in list(self._wrecks):
            if len(self._wrecks) > MOST_WRECKS or not wreck.update(view, eye):
                self._wrecks.remove(wreck)
                wreck.node.remove_node()
        return [wreck.fire for wreck in self._wrecks if wreck.fire]


class Wreck:
    """Its node stands upright where the ship stopped. On the ground, it outlasts the ship's return."""

    def __init__(self, parent: NodePath, ship: Ship) -> None:
        self.ship: Ship | None = ship
        """Until there is a new one."""
        self.fire: Vec | None = None
        self.node, self._sim, self._time = parent.attach_new_node("wreck"), ship.sim, ship.wrecked_at
        world = ship.sim.world
        self._body = ship.landed if ship.landed and not world.body(ship.landed).star else None
        self._scars = world.body(self._body).scars if self._body else ()
        self._place = Frame(ship.local_position, ZERO, ZERO, facing(Y_AXIS, unit(ship.local_position)), ZERO)
        upright = nested(ship.sim.frame(ship.parent_id), self._place).attitude
        self._attitude = compose(inverse(upright), ship.attitude) if self._body else None
        self._pieces = [mesh.attach(self.node) for mesh in _pieces()[0]]
        self._throw(ship)
        self._flames = self._kindle()
        self._settled = False

    def update(self, view: FrameView, eye: Vec) -> bool:
        """False once there is nothing left to draw."""
        age, self.fire = max(view.time - self._time, 0.0), None
        self.ship = self.ship if self.ship and self.ship.wrecked else None
        if view.sim is not self._sim or age > LYING_SECONDS:
            return False
        if self._body:
            world = view.sim.world
            if self._body in world.absorbed or world.body(self._body).scars != self._scars:
                return False
            frame = nested(world.frame(self._body, view.time), self._place)
        elif self.ship:
            frame = view.frame_of(self.ship)
        else:
            return False
        sunk = max(age - LYING_SECONDS + SINKING_SECONDS, 0.0)
        offset = frame.origin - eye - rotate(frame.attitude, Vec(0.0, 0.0, sunk))
        (self.node.show if norm(offset) < SIGHT else self.node.hide)()
        place(self.node, offset, frame.attitude)
        if not self._settled:
            self._scatter(age)
        for flame in self._flames:
            flame.burn(round(1 - age / BURNING_SECONDS, 1))
        self.fire = offset if age < BURNING_SECONDS else None
        return True

    def _throw(self, ship: Ship) -> None:
        """Choose where each piece goes: the harder the crash, the farther. The first is the hulk."""
        random, centres = np.random.default_rng(ship.index), _pieces()[1]
        self._starts = centres @ axes_of(self._attitude) if self._attitude else centres
        violence = min(math.sqrt(max(ship.touchdown_speed / CRASH_SPEED, 1.0)), 3.0)
        ways = units(self._starts + random.normal(0, 1.5, centres.shape))
        self._ends = self._starts + ways * violence * random.uniform(3, 9, (len(centres), 1))
        self._spins = random.normal(0, 3.0, centres.shape)
        self._seconds = FLIGHT_SECONDS * random.uniform(0.45, 1.0, len(centres))
        self._heights = violence * self._seconds**2 * bool(self._body)
        self._ends[0], self._spins[0], self._seconds[0], self._heights[0] = (
            self._starts[0],
            (0.3, 0.45, 0),
            0.6,
            0,
        )
        if self._body:
            self._ends[:, 2] = self._floor(self._ends) + 0.15
            self._ends[0, 2] += 0.5

    def _floor(self, points: Array) -> Array:
        """The height of the ground under points, in the node's axes."""
        assert self._body
        axes, origin = axes_of(self._place.attitude), np.array(self._place.origin)
        ups = units(origin + points * (1, 1, 0) @ axes)
        ground = ups * self._sim.world.ground(self._body, ups)["radius"][:, None]
        heights = (ground - origin) @ axes[2]
        return np.asarray(heights if heights[0] > -HIGHEST_REST else np.full(len(points), -1.5))

    def _scatter(self, age: float) -> None:
        shares = np.minimum(age / self._seconds, 1.0) if self._body else age / self._seconds
        points = self._starts + (self._ends - self._starts) * shares[:, None]
        points[:, 2] += 4 * self._heights * shares * (1 - shares)
        attitude = self._attitude or Quat(ZERO, 1.0)
        for node, point, spin in zip(self._pieces, points.tolist(), (self._spins * shares[:, None]).tolist()):
            place(node, Vec(*point), compose(turn(Vec(*spin)), attitude))
        self._settled = bool(self._body) and age > FLIGHT_SECONDS

    def _kindle(self) -> list[Flame]:
        if not self._body:
            return []
        for row in range(3):
            smoke = blended(unbounded(_smoke(row).attach(self.node)), "smoke", Layer.EFFECTS)
            smoke.set_pos(vec(self._ends[row]))
            smoke.set_scale(3.2 if row == 0 else 1.3)
        sizes = 2.6, 1.0, 1.0, 0.7, 0.7
        return [
            Flame(self.node, vec(at), Vec(0.0, 0.0, 1.0), 0.5 * size, 2 * size)
            for at, size in zip(self._ends, sizes)
        ]


@cache
def _pieces() -> tuple[list[Mesh], Array]:
    """The scorched hull in pieces, each about its own centre; and those centres in the ship's axes."""
    hull, random = ship_mesh(glass=False), np.random.default_rng(0)
    hull = Mesh(
        hull.corners, blend(hull.paints * (1, 1, 1, 0), SOOT, random.uniform(0.15, 0.75, (len(hull), 1)))
    )
    seeds = hull.centres[random.choice(len(hull), PIECES, replace=False)]
    owners = lengths(hull.centres[:, None] - seeds[np.argsort(lengths(seeds))]).argmin(axis=1)
    owners[owners < HULK_PIECES] = 0
    parts = [hull[np.flatnonzero(owners == owner)] for owner in np.unique(owners)]
    centres = np.array([part.centres.mean(axis=0) for part in parts])
    return [part.moved(*-centre).two_sided() for part, centre in zip(parts, centres)], centres


@cache
def _smoke(column: int) -> Mesh:
    """As smoke.glsl takes it."""
    turns = (np.arange(PUFFS) + column / 3) / PUFFS
    return joined(blob(1.5, (0.3, 0.28, 0.27, share), 2, 0.12, k) for k, share in enumerate(turns))
