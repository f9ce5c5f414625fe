"""Bodies with their defaults filled in, and the checks that span several of them."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from orbits.errors import plain, suggest
from orbits.world.problems import about
from orbits.world.schema import BodySpec, WorldSpec, name_key

FACET_SIZE = 2.5


@dataclass(frozen=True, eq=False)
class Body:
    """A star, planet or moon. `spec` holds what the file said."""

    spec: BodySpec
    index: int
    parent: "Body | None"
    gm: float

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
        return math.tau / self.spec.day if self.spec.day else 0.0

    @property
    def kepler_rate(self) -> float:
        """The mean motion that gravity would give its orbit, in radians a second; 0 without an orbit."""
        if self.spec.orbit is None or self.parent is None:
            return 0.0
        return math.sqrt((self.parent.gm + self.gm) / self.spec.orbit.radius**3)

    @property
    def rail_rate(self) -> float:
        """The mean motion of its rail, in radians a second."""
        orbit = self.spec.orbit
        if orbit and orbit.speed is not None:
            return math.radians(orbit.speed)
        return math.tau / orbit.period if orbit and orbit.period else self.kepler_rate

    @property
    def period(self) -> float | None:
        """Seconds for one turn of its rail, or None if it does not go round."""
        return math.tau / abs(self.rail_rate) if self.rail_rate else None

    @property
    def hill_radius(self) -> float | None:
        """How far its pull rules over its parent's tide, at periapsis; None without one."""
        orbit = self.spec.orbit
        if orbit is None or self.parent is None or self.parent.gm == 0:
            return None
        return orbit.radius * (1 - orbit.eccentricity) * math.cbrt(self.gm / (3 * self.parent.gm))


def resolve_bodies(spec: WorldSpec) -> tuple[Body, ...]:
    """The bodies of a valid world by depth in the parent tree, then file order."""
    named = {name_key(body.name): body for body in spec.body}
    resolved: dict[str, Body] = {}
    for body in sorted(spec.body, key=lambda body: len(_lineage(body, named))):
        parent = resolved[name_key(body.parent)] if body.parent else None
        resolved[name_key(body.name)] = Body(body, len(resolved), parent, _gm(body, spec))
    return tuple(resolved.values())


def find_conflicts(spec: WorldSpec) -> Iterator[str]:
    """One line for each way in which the bodies do not fit together."""
    if not spec.body:
        yield "has no bodies; add a [[body]] with a name, a radius and a surface_gravity"
    named: dict[str, BodySpec] = {}
    for body in spec.body:
        if (first := named.setdefault(name_key(body.name), body)) is not body:
            yield about(body.name, "name", f'is a duplicate of "{plain(first.name)}"; rename one of them')
    yield from _conflicts_of_parents(spec, named)
    yield from _conflicts_of_places(spec)
    if spec.start.body is not None:
        home = named.get(name_key(spec.start.body))
        if home is None or home.star:
            ground = [body.name for body in spec.body if not body.star]
            yield f'key start.body: no planet or moon is called "{plain(spec.start.body)}"; ' + (
                suggest(spec.start.body, ground) if ground else "remove the key"
            )


def _conflicts_of_parents(spec: WorldSpec, named: dict[str, BodySpec]) -> Iterator[str]:
    in_cycles: set[str] = set()
    for body in spec.body:
        if body.parent is None:
            continue
        parent, lineage = named.get(name_key(body.parent)), _lineage(body, named)
        if parent is None:
            remedy = suggest(body.parent, [other.name for other in spec.body if other is not body])
            yield about(body.name, "parent", f'no body is called "{plain(body.parent)}"; {remedy}')
        elif name_key(lineage[-1].parent or "") == name_key(body.name):
            if body.name not in in_cycles:
                in_cycles |= {member.name for member in lineage}
                cycle = " -> ".join(plain(member.name) for member in [*lineage, body])
                yield about(body.name, "parent", f"makes a cycle, {cycle}; give one of them another parent")
        elif _has_kepler_pace(body) and _gm(body, spec) + _gm(parent, spec) == 0:
            yield about(body.name, "orbit.period", "is needed, since neither it nor its parent has mass")


def _conflicts_of_places(spec: WorldSpec) -> Iterator[str]:
    taken: dict[tuple[float, ...], BodySpec] = {}
    for body in spec.body:
        if body.velocity is not None and spec.motion != "free":
            yield about(body.name, "velocity", 'needs motion = "free" at the top of the file')
        if (
            body.orbit is None
            and (first := taken.setdefault(tuple(body.position or (0, 0, 0)), body)) is not body
        ):
            remedy = "give it a position, or a parent and an orbit"
            yield about(body.name, "position", f'is the same as that of "{plain(first.name)}"; {remedy}')


def _has_kepler_pace(body: BodySpec) -> bool:
    return body.orbit is not None and body.orbit.period is None and body.orbit.speed is None


def _lineage(body: BodySpec, named: dict[str, BodySpec]) -> list[BodySpec]:
    """The body and its ancestors, stopping short of any repeat."""
    lineage = {id(body): body}
    while (parent := named.get(name_key(body.parent or ""))) and id(parent) not in lineage:
        lineage[id(parent)] = body = parent
    return list(lineage.values())


def _gm(body: BodySpec, spec: WorldSpec) -> float:
    if body.surface_gravity is not None:
        return body.gravity_scale * body.surface_gravity * body.radius**2
    return body.gravity_scale * spec.gravitational_constant * (body.mass or 0.0)
