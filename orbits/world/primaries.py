"""What something in flight is in orbit about: its *primary*.

That is the lightest body whose Hill sphere holds it. From outside a pair, such as twin stars, it is both.
Only masses and places decide, so the answer holds after the rails are released and families break up.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import jitable, kernel
from ballistics.kernels.vector import ZERO, Array, Vec, norm, vec
from orbits.world.bodies import Body
from orbits.world.pairs import HEAVY_MASS
from orbits.world.tables import NONE, Records
from orbits.world.world import World


@jitable
def hill_radius(bodies: Records, motions: Records, index: int, least: float) -> float:
    """The smallest that any body as heavy leaves it just now. The search ends once it is under `least`."""
    radius, own = math.inf, bodies[index].gm
    for other in range(len(bodies)):
        if other != index and bodies[other].gm >= own and radius >= least:
            distance = norm(vec(motions[other].position) - vec(motions[index].position))
            radius = min(radius, distance * (own / (3.0 * bodies[other].gm)) ** (1.0 / 3.0))
    return radius


@jitable
def primary_body(bodies: Records, motions: Records, point: Vec, dominant: int) -> int:
    """The `dominant` body counts as holding the point. If none does, it is the one that pulls hardest."""
    lightest, hardest, most_pull = dominant, 0, -1.0
    for index in range(len(bodies)):
        gm, distance = bodies[index].gm, norm(point - vec(motions[index].position))
        pull = (gm + 1e-300) / max(distance, bodies[index].radius) ** 2
        if pull > most_pull:
            hardest, most_pull = index, pull
        lighter = gm > 0.0 and (lightest == NONE or gm < bodies[lightest].gm)
        if lighter and distance < hill_radius(bodies, motions, index, distance):
            lightest = index
    return hardest if lightest == NONE else lightest


@jitable
def _is_member(bodies: Records, motions: Records, primary: int, other: int, point: Vec) -> bool:
    """Whether it is the primary, or a heavy companion that the point is well outside of."""
    if other == primary or not 0.0 < HEAVY_MASS * bodies[primary].gm < bodies[other].gm <= bodies[primary].gm:
        return other == primary
    first, second = vec(motions[primary].position), vec(motions[other].position)
    return norm(point - (first + second) * 0.5) > norm(first - second)


@jitable
def from_primary(
    bodies: Records, motions: Records, point: Vec, velocity: Vec, dominant: int
) -> tuple[Vec, Vec]:
    """A position and velocity, relative to the centre of mass of their primary."""
    primary, total, offset, motion = primary_body(bodies, motions, point, dominant), 0.0, ZERO, ZERO
    for index in range(len(bodies)):
        if _is_member(bodies, motions, primary, index, point):
            weight = bodies[index].gm or 1.0
            total += weight
            offset += (point - vec(motions[index].position)) * weight
            motion += (velocity - vec(motions[index].velocity)) * weight
    return offset / total, motion / total


@kernel
def _find_primary(
    bodies: Records, motions: Records, point: Vec, dominant: int, members: NDArray[np.bool_]
) -> tuple[int, float]:
    primary = primary_body(bodies, motions, point, dominant)
    for index in range(len(bodies)):
        members[index] = _is_member(bodies, motions, primary, index, point)
    return primary, hill_radius(bodies, motions, primary, 0.0)


class Primary(NamedTuple):
    world: World
    body: Body
    members: tuple[Body, ...]
    """The body alone, or with its heavy companions."""
    reach: float
    """How far from it an orbit is still its own."""

    @property
    def gm(self) -> float:
        return sum(member.gm for member in self.members)

    @property
    def radius(self) -> float:
        """What heights are counted from. A pair has only its centre of mass."""
        return self.body.radius if len(self.members) == 1 else 0.0

    def track(self, times: Array) -> tuple[Array, Array]:
        """The positions and velocities of its centre of mass."""
        tracks = [self.world.track(member.name, times) for member in self.members]
        if len(tracks) == 1:
            return tracks[0]["position"], tracks[0]["velocity"]
        shares = [member.gm / self.gm for member in self.members]
        positions, velocities = (
            np.tensordot(shares, [track[field] for track in tracks], 1) for field in ("position", "velocity")
        )
        return positions, velocities

    def relative(self, position: Vec, velocity: Vec, t: float) -> tuple[Vec, Vec]:
        """A world position and velocity, as seen from its centre of mass."""
        offset = motion = ZERO
        for member in self.members:
            frame, share = self.world.frame(member.name, t), member.gm / self.gm if self.gm else 1.0
            offset += (position - frame.origin) * share
            motion += (velocity - frame.velocity) * share
        return offset, motion


def primary_at(world: World, point: Vec, t: float, dominant: int = NONE) -> Primary:
    flags = np.empty(len(world.bodies), np.bool_)
    index, hill = _find_primary(world.body_table, world.motions(t), point, int(dominant), flags)
    body, members = world.bodies[index], tuple(world.bodies[row] for row in np.flatnonzero(flags))
    alone = len(members) == 1
    return Primary(
        world, body, members, max(hill, body.gravity_radius * (not body.star)) if alone else math.inf
    )
