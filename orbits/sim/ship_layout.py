"""The ship's layout file, which gives both what is drawn and what collides."""

import itertools
import math
import tomllib
from dataclasses import replace
from functools import cache, cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, Array, Vec, norm, vec
from orbits.files import MODELS
from orbits.world.frames import Quat, compose, rotate, turn, unrotate
from orbits.world.ground import grid_directions
from orbits.world.site import Triple
from orbits.world.solids import Solid, solid_table
from orbits.world.tables import Records


class _LayoutEntry(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Box(_LayoutEntry):
    centre: Triple
    size: Triple


class Cabin(Box):
    gravity: float

    @property
    def floor(self) -> Array:
        """The middle of the floor."""
        return np.subtract(self.centre, (0, 0, self.size[2] / 2))


class _Piece(_LayoutEntry):
    centre: Triple = (0, 0, 0)
    rotation: Triple = (0, 0, 0)
    mirror: bool = False
    paint: str = ""

    @property
    def attitude(self) -> Quat:
        x, y, z = (turn(axis * math.radians(a)) for axis, a in zip((X_AXIS, Y_AXIS, Z_AXIS), self.rotation))
        return compose(z, compose(y, x))


class Trim(_Piece):
    """Only drawn. The file explains its keys."""

    box: Triple | None = None
    lathe: list[tuple[float, float]] = []
    hull: list[tuple[float, float, float, float, float, float]] = []
    plate: list[Triple] = []
    rod: list[Triple] = []
    edge: float = 0
    sides: int = 8
    count: int = 1
    step: Triple = (0, 0, 0)
    glow: float = 0
    glass: bool = False
    on_ramp: bool = False


class Part(_Piece):
    name: str
    size: Triple
    rounding: float = 0
    grounding: bool = True
    material: str = "metal"

    def as_solid(self) -> Solid:
        return Solid(
            vec(self.centre), vec(self.size) / 2, self.rounding, self.attitude, self.material, self.name
        )

    def twin(self) -> Self:
        x, y, z = self.rotation
        return self.model_copy(update={"centre": _across_x(self.centre), "rotation": (x, -y, -z)})


class RampPose(_LayoutEntry):
    """The ramp runs aft from its hinge, then turns about X."""

    hinge: Triple
    angle: float
    length: float

    @property
    def attitude(self) -> Quat:
        return turn(X_AXIS * math.radians(self.angle))

    def holding(self, point: Vec, other: Self) -> Vec:
        """Where it has the point of the ramp that another pose has at `point`."""
        x, y, z = unrotate(other.attitude, point - vec(other.hinge))
        return vec(self.hinge) + rotate(self.attitude, Vec(x, y * self.length / other.length, z))


class Thruster(_LayoutEntry):
    position: Triple
    direction: Triple
    size: float
    mirror: bool = False

    def twin(self) -> Self:
        return self.model_copy(
            update={"position": _across_x(self.position), "direction": _across_x(self.direction)}
        )


class ShipLayout(_LayoutEntry):
    mass: float
    inertia: Triple
    thrust: float
    angular_acceleration: float
    cabin: Cabin
    seat: Triple
    hatch: Box
    ramp_shut: RampPose
    part: list[Part]
    lining: list[Part]
    thruster: list[Thruster]
    trim: list[Trim]
    paints: dict[str, str]

    @model_validator(mode="after")
    def _add_twins(self) -> Self:
        self.part += [part.twin() for part in self.part if part.mirror] + self.lining
        self.thruster += [thruster.twin() for thruster in self.thruster if thruster.mirror]
        return self

    @cached_property
    def solids(self) -> list[Solid]:
        return [part.as_solid() for part in self.part]

    @cached_property
    def ramp_index(self) -> int:
        return [part.name for part in self.part].index("ramp")

    @cached_property
    def ramp_down(self) -> RampPose:
        ramp = self.part[self.ramp_index]
        hinge = vec(ramp.centre) + rotate(ramp.attitude, Y_AXIS * (ramp.size[1] / 2))
        return RampPose(hinge=hinge, angle=ramp.rotation[0], length=ramp.size[1])

    @cached_property
    def shut_solids(self) -> list[Solid]:
        """In the same order, but with the ramp raised."""
        solids, shut = list(self.solids), self.ramp_shut
        ramp = solids[self.ramp_index]
        solids[self.ramp_index] = replace(
            ramp,
            centre=shut.holding(ramp.centre, self.ramp_down),
            half_size=Vec(ramp.half_size.x, shut.length / 2, self.hatch.size[1] / 2),
            attitude=shut.attitude,
        )
        return solids

    @cached_property
    def both_hulls(self) -> Records:
        """As SOLID records: all the parts with the ramp down, then all with it shut."""
        return solid_table([*self.solids, *self.shut_solids])

    @cached_property
    def filled_hull(self) -> Records:
        """The parts and the cabin between them, as SOLID records."""
        return solid_table([*self.solids, Solid(vec(self.cabin.centre), vec(self.cabin.size) / 2)])

    @cached_property
    def edges(self) -> Array:
        """Of every part, as rows of start, end and radius. Two hulls first touch at an edge of one."""
        pairs = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
        boxes = (_corners(part.as_solid()) for part in self.part if part not in self.lining)
        return np.unique([(*c[a][:3], *c[b]) for c in boxes for a, b in pairs], axis=0)

    @cached_property
    def reach(self) -> float:
        """The radius of a sphere round it all."""
        return max(norm(solid.centre) + solid.bound for solid in self.solids)

    @cached_property
    def feet(self) -> Array:
        """The soles."""
        return np.array([np.subtract(p.centre, (0, 0, p.rounding)) for p in self.part if p.name == "foot"])

    @cached_property
    def contact_spheres(self) -> Array:
        """Spheres, as rows of centre and radius, that meet the ground for the whole hull.

        They are its outermost corners, and the middle of its belly and back, which a hilltop reaches first.
        """
        corners = np.concatenate([_corners(part.as_solid()) for part in self.part if part.grounding])
        # Rounded, so that every CPU breaks ties alike.
        outermost = np.argmax((grid_directions(3) @ corners[:, :3].T + corners[:, 3]).round(9), axis=1)
        middles = [(0, 0, self.cabin.centre[2] + side * self.cabin.size[2] / 2, 0.25) for side in (-1, 1)]
        return np.unique(np.concatenate([corners[outermost], middles]), axis=0)


def _corners(solid: Solid) -> Array:
    """As rows of centre and radius."""
    arms = (vec(np.multiply(solid.half_size, signs)) for signs in itertools.product((-1, 1), repeat=3))
    return np.array([(*(solid.centre + rotate(solid.attitude, arm)), solid.rounding) for arm in arms])


def _across_x(vector: Triple) -> Triple:
    return -vector[0], vector[1], vector[2]


@cache
def ship_layout() -> ShipLayout:
    return ShipLayout.model_validate(tomllib.loads((MODELS / "ship.toml").read_text(encoding="utf-8")))
