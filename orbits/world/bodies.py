"""Bodies with their defaults filled in."""

import math
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from orbits.world.completion import complete_orbits, starting_orbit
from orbits.world.ellipses import Floats, axes_of
from orbits.world.names import NameIndex, name_key
from orbits.world.pairs import FOCUS_MASS, JacobiOrbit
from orbits.world.schema import BodySpec, OrbitSpec, WorldSpec

if TYPE_CHECKING:  # reading a world file must not load Numba
    from ballistics.kernels.vector import Vec
    from orbits.world.scars import Scar

FACET_SIZE = 2.5


@dataclass(frozen=True, eq=False)
class Body(JacobiOrbit):
    """A star, planet or moon. `spec` is what the file said, with an orbit's radius and phase worked out."""

    spec: BodySpec
    index: int
    parent: "Body | None"
    gm: float
    locked_to: OrbitSpec | None
    """The orbit with which it turns, if its day is "locked"."""
    scars: "tuple[Scar, ...]" = ()
    """Of the bodies that it has absorbed, oldest first."""

    def __repr__(self) -> str:
        return f"Body({self.name!r})"

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def star(self) -> bool:
        return self.spec.star

    @property
    def radius(self) -> float:
        return self.spec.radius

    @property
    def gravity_radius(self) -> float:
        return 4 * self.radius if self.spec.gravity_radius is None else self.spec.gravity_radius

    @property
    def surface_gravity(self) -> float:
        return self.gm / self.radius**2

    @property
    def escape_speed(self) -> float:
        return math.sqrt(2 * self.gm / self.radius)

    @property
    def air_height(self) -> float:
        return (self.spec.air.height or self.radius / 2) if self.spec.air else 0.0

    @property
    def detail(self) -> int:
        """Its ground has 20 × detail² triangles; 0 is a smooth sphere."""
        terrain = self.spec.terrain
        if self.star or not (terrain.hills or terrain.craters or terrain.dunes or terrain.sea):
            return 0
        return terrain.detail or 4 * min(max(round(1.15 * self.radius / FACET_SIZE / 4), 3), 24)

    @property
    def seed(self) -> int:
        seed = self.spec.terrain.seed
        return zlib.crc32(name_key(self.name).encode()) if seed is None else seed

    @property
    def spin_rate(self) -> float:
        """Radians a second."""
        if self.spec.day == "locked":
            return self.rail_rate if self.spec.orbit else (self.locked_to and self.locked_to.rate) or 0.0
        return math.tau / self.spec.day if self.spec.day else 0.0

    @property
    def pole(self) -> Floats:
        """Its axis, in the world frame."""
        tilt = math.radians(self.spec.axial_tilt)
        axes = axes_of(self.locked_to) if self.locked_to else np.eye(3)
        return np.asarray(axes[2] * math.cos(tilt) - axes[1] * math.sin(tilt))

    @property
    def is_focus(self) -> bool:
        """Whether it only marks a centre of mass, so that nothing collides with it."""
        return len(self.group) > 2 and self.gm <= FOCUS_MASS * self.group_gm

    def scarred(self, point: "Vec") -> bool:
        """Whether an impact has melted the ground under a point in its axes."""
        return any(scar.covers(point) for scar in self.scars)

    @property
    def paired(self) -> bool:
        """Whether its orbit, or its position, is that of more than itself about more than its parent."""
        return (
            len(self.hosts) > 1
            or len(self.group) > 1
            or (self.parent is not None and self.hosts not in ((), (self.parent.index,)))
        )

    @property
    def rail_rate(self) -> float:
        """The mean motion of its rail, in radians a second."""
        stated = self.spec.orbit.rate if self.spec.orbit else None
        return self.kepler_rate if stated is None else stated

    @property
    def period(self) -> float | None:
        """Seconds for one turn of its rail, or None if it does not go round."""
        return math.tau / abs(self.rail_rate) if self.rail_rate else None

    @property
    def hill_radius(self) -> float | None:
        """How far its group's pull rules over its hosts' tide, at periapsis; None without one."""
        orbit = self.spec.orbit
        if orbit is None or self.host_gm == 0:
            return None
        return self.separation * (1 - orbit.eccentricity) * math.cbrt(self.group_gm / (3 * self.host_gm))


def resolve_bodies(spec: WorldSpec) -> tuple[Body, ...]:
    """The bodies of a valid world by depth in the parent tree, then file order."""
    named = _with_exact_names(spec)

    def depth(body: BodySpec) -> int:
        return 1 + depth(named[body.parent]) if body.parent else 0

    ordered = sorted(named.values(), key=depth)
    gms = [_gm(body, spec) for body in ordered]
    specs, orbits = complete_orbits(ordered, gms, spec.pinned)
    resolved: dict[str, Body] = {}
    for index, (body, gm, orbit) in enumerate(zip(specs, gms, orbits)):
        parent, locked_to = resolved[body.parent] if body.parent else None, None
        if body.day == "locked":
            locked_to = body.orbit or starting_orbit(specs, gms, index, 'day = "locked"')
        resolved[body.name] = Body(
            **vars(orbit), spec=body, index=index, parent=parent, gm=gm, locked_to=locked_to
        )
    return tuple(resolved.values())


def _with_exact_names(spec: WorldSpec) -> dict[str, BodySpec]:
    """Each body with its parent filled in, and with the others' names as they themselves spell them."""
    names, named = NameIndex(body.name for body in spec.body), {body.name: body for body in spec.body}
    exact = {}
    for body in spec.body:
        parent, orbit = body.parent_name, body.orbit
        if orbit and orbit.of:
            orbit = orbit.model_copy(update={"of": (leader := names.find(orbit.of) or "")})
            parent = named[leader].parent_name
        elif orbit and orbit.about:
            orbit = orbit.model_copy(update={"about": list(map(names.find, orbit.about))})
        parent = parent and names.find(parent)
        same = parent == body.parent and orbit is body.orbit
        exact[body.name] = body if same else body.model_copy(update={"parent": parent, "orbit": orbit})
    return exact


def _gm(body: BodySpec, spec: WorldSpec) -> float:
    if body.gm is not None:
        return body.gravity_scale * body.gm
    if body.surface_gravity is not None:
        return body.gravity_scale * body.surface_gravity * body.radius**2
    return body.gravity_scale * spec.gravitational_constant * (body.mass or 0.0)
