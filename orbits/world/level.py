"""The zones, structures, targets, landmarks and challenges of a world file, placed in their bodies' axes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec, norm, unit, vec
from orbits.world.bodies import Body
from orbits.world.exploring_schema import ChallengeSpec, LandmarkSpec, split_place
from orbits.world.frames import Quat, compose, facing, rotate, turn
from orbits.world.level_schema import PlacedSpec, StructureSpec, ZoneSpec
from orbits.world.model_file import GltfModel
from orbits.world.names import name_key
from orbits.world.site import Site, site_toward
from orbits.world.solids import Shaped, Structure
from orbits.world.triangles import TriangleTree
from orbits.world.zones import Zone

MESH_SKIN = 5e-4
"""Metres to either side of a triangle, which gives it an inside for a projectile to be found in."""


@dataclass(frozen=True)
class NamedTarget:
    name: str
    site: Site
    point: Vec
    """In its body's axes."""
    radius: float


@dataclass(frozen=True, eq=False)
class Landmark:
    body: str
    spec: LandmarkSpec
    point: Vec
    """In its body's axes."""


@dataclass(frozen=True, eq=False)
class Challenge:
    body: str
    spec: ChallengeSpec
    point: Vec
    """The middle of its mark, in its body's axes."""
    attitude: Quat
    goal: str | None
    """The body that it is played to; None if it is played at oneself."""
    target: NamedTarget | None
    """On that body, if anywhere will not do."""


@dataclass
class Level:
    """Structures and targets are by body; the rest are in the file's order. A zone lies over those before."""

    zones: list[Zone] = field(default_factory=list)
    structures: list[list[Structure]] = field(default_factory=list)
    targets: list[list[NamedTarget]] = field(default_factory=list)
    landmarks: list[Landmark] = field(default_factory=list)
    challenges: list[Challenge] = field(default_factory=list)

    def open_targets(self, body: int) -> list[NamedTarget]:
        """A body's targets, less those that are the goals of challenges."""
        goals = {challenge.target for challenge in self.challenges}
        return [target for target in self.targets[body] if target not in goals]


def build_level(
    bodies: Sequence[Body],
    file_order: Sequence[Body],
    models: Mapping[str, GltfModel],
    ground: Callable[[Body, Vec], float],
) -> Level:
    """`ground` gives a body's radius in a direction."""

    def placed(body: Body, spec: PlacedSpec) -> tuple[Vec, Quat]:
        site = Site(body.name, *spec.site[:2])
        up, axes = vec(site.up), facing(vec(site.north), vec(site.up))
        return up * (ground(body, up) + spec.site[2]) + rotate(axes, vec(spec.offset)), axes

    level, trees = Level(), {name: TriangleTree(model.triangles) for name, model in models.items()}
    for body in file_order:
        level.zones += [_zone(body, spec, *placed(body, spec)) for spec in body.spec.zone]
        level.landmarks += [Landmark(body.name, spec, placed(body, spec)[0]) for spec in body.spec.landmark]
    for body in bodies:
        level.structures.append(
            [_structure(spec, *placed(body, spec), trees) for spec in body.spec.structure]
        )
        level.targets.append([])
        for spec in body.spec.target:
            point = placed(body, spec)[0]
            site = site_toward(body.name, point, max(norm(point) - ground(body, unit(point)), 0.0))
            level.targets[-1].append(NamedTarget(spec.name, site, point, spec.radius))
    targets = {body.name: own for body, own in zip(bodies, level.targets)}
    for body in file_order:
        for challenge in body.spec.challenge:
            goal, name = (None, "") if challenge.at_yourself else split_place(challenge.goal, targets)
            named = (each for each in targets.get(goal or "", ()) if name_key(each.name) == name_key(name))
            target = next(named, None)
            # A collision of planets may have swept its goal away.
            if challenge.at_yourself or (goal and bool(name) == bool(target)):
                level.challenges.append(
                    Challenge(body.name, challenge, *placed(body, challenge), goal, target)
                )
    return level


def _turned(axes: Quat, angles_deg: Sequence[float]) -> Quat:
    """Heading is clockwise from above, as on a compass; pitch raises the north side; roll lowers the east."""
    for axis, angle in zip((-Z_AXIS, X_AXIS, Y_AXIS), angles_deg):
        axes = compose(axes, turn(axis * math.radians(angle)))
    return axes


def _outline(shape: str, size: Sequence[float], bore: float = 0.0) -> tuple[Vec, float, bool, float]:
    """Half size, rounding, whether it is revolved, and the radius of its ring."""
    half = vec(size) / 2
    if shape == "cylinder":
        ring = (half.x + bore / 2) / 2 if bore else 0.0
        return Vec(half.x - ring, 0.0, half.z), 0.0, True, ring
    if shape == "torus":
        return ZERO, half.z, True, half.x - half.z
    return (half, 0.0, False, 0.0) if shape == "box" else (ZERO, half.x, False, 0.0)


def _zone(body: Body, spec: ZoneSpec, centre: Vec, axes: Quat) -> Zone:
    half_size, rounding, revolved, ring = _outline(spec.shape, spec.size)
    attitude = _turned(axes, spec.turn)
    shape = Shaped(
        centre, half_size, rounding, attitude, name=spec.name or "zone", revolved=revolved, ring=ring
    )
    gravity, pull = (vec(spec.gravity), 0.0) if isinstance(spec.gravity, list) else (ZERO, spec.gravity)
    return Zone(body.index, shape, gravity, pull, spec.blend)


def _structure(spec: StructureSpec, origin: Vec, axes: Quat, trees: Mapping[str, TriangleTree]) -> Structure:
    attitude, name = _turned(axes, spec.turn), spec.name or "structure"
    if spec.model is None:
        assert spec.size
        half_size, rounding, revolved, ring = _outline(spec.shape or "box", spec.size, spec.bore)
        return Structure(
            origin, half_size, rounding, attitude, spec.material, name, None, revolved, ring, spec
        )
    # Its centre and half size are those of the box round it.
    tree = trees[spec.model]
    low, high = tree.rows[2:4] * spec.scale
    centre = origin + rotate(attitude, vec(np.add(low, high) / 2))
    return Structure(
        centre, vec((high - low) / 2), MESH_SKIN, attitude, spec.material, name, spec=spec, tree=tree
    )
