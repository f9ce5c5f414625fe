"""What each orbit is about, where bodies are heavy enough to swing what they circle.

An orbit leads from the centre of mass of its *hosts* to that of its *group*: the body and its heavy
companions. These are Jacobi coordinates. In an ordinary world both are single bodies.
"""

import graphlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orbits.world.names import name_key
from orbits.world.schema import BodySpec, OrbitSpec

HEAVY_MASS = 0.1
"""Of the mass that a body circles."""
HEAVY_RECOIL = 0.02
"""Of another orbit's speed. Leaving out a recoil of that size would change its eccentricity by 0.04."""
FOCUS_MASS = 1e-3
"""Of a body's mass: anything lighter that it circles is as good as an empty point."""
BALANCE = 0.05
"""How lopsided a ring may be."""

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class JacobiOrbit:
    """Bodies are given by index. One that is placed by position has no hosts."""

    hosts: tuple[int, ...]
    group: tuple[int, ...]
    centre_of: tuple[int, ...]
    """For a massless focus, the bodies whose centre of mass it marks. It is a point, and does not fall."""
    host_gm: float
    group_gm: float
    separation: float
    """The semi-major axis from the hosts to the group: `orbit.radius`, except in a ring."""
    kepler_rate: float
    """The mean motion that gravity would give it, in radians a second."""
    weights: Floats
    """The body's position is the sum of every body's rail point or fixed position, times these."""


def ellipse_points(orbit: OrbitSpec, eccentric_anomalies: Floats) -> Floats:
    """Points of a rail from its focus, for code that does without kernels."""
    e = orbit.eccentricity
    in_plane = np.cos(eccentric_anomalies) - e + 1j * math.sqrt(1 - e * e) * np.sin(eccentric_anomalies)
    return np.outer(in_plane, _phasor(orbit, 0.0)).real * orbit.radius


def _phasor(orbit: OrbitSpec, anomaly_deg: float) -> NDArray[np.complex128]:
    """The real part is the direction at an anomaly; times exp(iθ), the direction θ further round."""
    node, tilt, angle = np.radians([orbit.node, orbit.inclination, orbit.periapsis + anomaly_deg])
    rising = [np.cos(node), np.sin(node), 0]
    highest = [-np.sin(node) * np.cos(tilt), np.cos(node) * np.cos(tilt), np.sin(tilt)]
    return np.asarray((rising - 1j * np.array(highest)) * np.exp(1j * angle))


def jacobi_orbits(specs: Sequence[BodySpec], gm: Sequence[float], pinned: Iterable[str]) -> list[JacobiOrbit]:
    """Names must be exact. The `pinned` bodies circle their parent alone, and do not move it."""
    tree = _MassTree(specs, gm, set(pinned))
    # One linear equation for each body: its group's centre less its hosts' is its rail point.
    centres, rails = np.array([tree.centre(group) for group in tree.groups]), np.eye(len(specs))
    figures = []
    for body, (hosts, group) in enumerate(zip(tree.hosts, tree.groups)):
        size, rate = tree.sizes.get(body, 0.0), 0.0
        if body in (ring := tree.rings.get(focus := tree.primaries.get(body, -1), [])):
            size, rate = tree.ring_figures(focus, body)
            centres[body, focus] -= 1
            if gm[focus] == 0:  # radii that do not match the masses give the separation, but not the centre
                rails[body, ring] -= tree.group_gms(ring) / tree.group_gms(ring).sum()
        elif hosts:
            rate = math.sqrt((tree.mass(hosts) + tree.mass(group)) / size**3)
            centres[body] -= tree.centre(hosts)
        marked = tree.members(tree.rings.get(body, ()) if gm[body] == 0 else ())
        figures.append(
            (tuple(hosts), tuple(group), tuple(marked), tree.mass(hosts), tree.mass(group), size, rate)
        )
    return [JacobiOrbit(*row, weights) for row, weights in zip(figures, np.linalg.solve(centres, rails))]


class _MassTree:
    """A body's *primary* is at the heart of its hosts: its parent, unless it circles that one's too."""

    def __init__(self, specs: Sequence[BodySpec], gm: Sequence[float], pinned: set[str]) -> None:
        index = {spec.name: body for body, spec in enumerate(specs)}
        self.specs, self.gm = specs, gm
        self.orbits = {body: spec.orbit for body, spec in enumerate(specs) if spec.orbit}
        self.sizes = {body: orbit.radius for body, orbit in self.orbits.items()}
        self.pinned = {body for body, spec in enumerate(specs) if spec.name in pinned}
        self.parents = {body: index[specs[body].parent_name or ""] for body in self.orbits}
        self.named = {
            body: [index[name] for name in orbit.about or ()] for body, orbit in self.orbits.items()
        }
        needs = {body: [self.parents[body], *self.named[body]] for body in self.orbits}
        order = list(graphlib.TopologicalSorter(needs).static_order())
        self.primaries: dict[int, int] = {}
        self.family_gm = list(gm)
        for body in filter(self.orbits.__contains__, order):
            self.primaries[body] = self._primary(body)
            for ancestor in self._ancestry(body)[1:]:
                self.family_gm[ancestor] += gm[body]
        self.hosts: list[list[int]] = [[] for _ in specs]
        self.groups = [[body] for body in range(len(specs))]
        self.rings: dict[int, list[int]] = {}
        beside = {body: self._placed_inside(body) for body in self.orbits}
        for primary in reversed(order):
            self._pair_up(primary, beside)
        for body, placed in beside.items():
            self.hosts[body] = list(dict.fromkeys(self.hosts[body] + self.members(placed)))

    def mass(self, bodies: Iterable[int]) -> float:
        return sum(self.gm[body] for body in bodies)

    def phasor(self, body: int) -> NDArray[np.complex128]:
        return _phasor(self.orbits[body], self.orbits[body].phase)

    def group_gms(self, bodies: list[int]) -> Floats:
        return np.array([self.mass(self.groups[body]) for body in bodies])

    def centre(self, bodies: list[int]) -> Floats:
        """Each body's weight in the centre of mass of these."""
        weights = np.zeros(len(self.gm))
        weights[bodies] = [self.gm[body] for body in bodies] if self.mass(bodies) else 1.0
        return weights / float(weights.sum())

    def ring_figures(self, focus: int, body: int) -> tuple[float, float]:
        """Its distance from the centre of the others, and the whole ring's rate by the virial theorem."""
        ring = self.rings[focus]
        gm, own = np.append(self.group_gms(ring), self.gm[focus]), ring.index(body)
        points = np.array([self.phasor(member).real * self.sizes[member] for member in ring] + [np.zeros(3)])
        gaps = np.linalg.norm(points - points[:, None], axis=2)
        potential = gm @ np.reciprocal(gaps, where=gaps > 0, out=np.zeros_like(gaps)) @ gm
        others = np.average(np.delete(points, own, axis=0), axis=0, weights=np.delete(gm, own))
        return math.dist(points[own], others), math.sqrt(potential * gm.sum() / (gm @ gaps**2 @ gm))

    def members(self, bodies: Iterable[int]) -> list[int]:
        return [member for body in bodies for member in self.groups[body]]

    def _ancestry(self, body: int) -> list[int]:
        line = [body]
        while line[-1] in self.primaries:
            line.append(self.primaries[line[-1]])
        return line

    def _primary(self, body: int) -> int:
        primary = self.parents[body]
        if lines := [self._ancestry(host) for host in self.named[body]]:
            return next((host for host in lines[0] if all(host in line for line in lines)), lines[0][-1])
        while body not in self.pinned and primary in self.primaries:
            above, reach = self.primaries[primary], self.sizes[primary]
            if self.gm[above] <= FOCUS_MASS * self.gm[primary]:  # its partner is on the far side of the focus
                siblings = [one for one, parent in self.parents.items() if parent == above and one != primary]
                reach += min((self.sizes[one] for one in siblings), default=math.inf)
            epicycle = self.orbits[body].rate is not None and self.gm[primary] < HEAVY_MASS * self.gm[above]
            if self.sizes[body] <= reach or epicycle:
                break
            primary = above
        return primary

    def _pair_up(self, primary: int, beside: dict[int, list[int]]) -> None:
        """Give hosts to all that circle a primary, from the inside out, and the heavy ones to its group."""
        satellites = [body for body, centre in self.primaries.items() if centre == primary]
        satellites.sort(key=lambda body: (self.sizes[body], name_key(self.specs[body].name)))
        ring = self.rings[primary] = self._ring(primary, satellites)
        recoils = dict.fromkeys(ring, math.inf)  # the speed that each gives its hosts; infinite if heavy
        for body in satellites:
            if body in ring:
                inner = [member for member in ring if member != body]
                hosts = [primary, *self.members(inner)]
            elif named := self.named[body]:
                hosts = named + self.members(member for host in named for member in self.rings.get(host, ()))
            else:
                least, size = HEAVY_RECOIL * self._speed(body), self.sizes[body]
                inner = [one for one, recoil in recoils.items() if recoil >= least and self.sizes[one] < size]
                hosts = [
                    primary,
                    *self.members(inner if body not in self.pinned else ()),
                    self.parents[body],
                ]
            self.hosts[body] = hosts = list(dict.fromkeys(hosts))
            if body not in ring and self.mass(hosts) and not beside[body] and self._swings_hosts(body):
                masses = self.mass(self.groups[body]), self.mass(hosts)
                recoils[body] = _recoil(*masses, self.sizes[body])
                if primary in self.orbits and recoils[body] >= HEAVY_RECOIL * self._speed(primary):
                    recoils[body] = math.inf
        self.groups[primary] += self.members(body for body in recoils if recoils[body] == math.inf)

    def _swings_hosts(self, body: int) -> bool:
        """Hosts can give way together only if all ride with its primary, on orbits inside its own."""
        lines, primary = [self._ancestry(host) for host in self.named[body]], self.primaries[body]
        return body not in self.pinned and all(
            primary in line and all(self.sizes[one] < self.sizes[body] for one in line[: line.index(primary)])
            for line in lines
        )

    def _speed(self, body: int) -> float:
        """Roughly, along its orbit: gravity's or the stated one, whichever is faster."""
        primary, size = self.primaries[body], self.sizes[body]
        inside = [
            one for one, centre in self.primaries.items() if centre == primary and self.sizes[one] <= size
        ]
        gm = self.gm[primary] + sum(self.family_gm[one] for one in inside)
        return max(math.sqrt(gm / size), abs(self.orbits[body].rate or 0.0) * size)

    def _placed_inside(self, body: int) -> list[int]:
        """The heavy bodies that are given by position, like its primary, and start inside its orbit."""
        primary = self.primaries[body]
        if primary in self.orbits or self.named[body] or body in self.pinned:
            return []
        centre, least = self.specs[primary].place, HEAVY_RECOIL * self._speed(body)
        return [
            other
            for other, spec in enumerate(self.specs)
            if not spec.orbit
            and 0 < (gap := math.dist(spec.place, centre)) < self.sizes[body]
            and _recoil(self.family_gm[other], self.gm[primary], gap) > least
        ]

    def _ring(self, focus: int, satellites: list[int]) -> list[int]:
        """The fewest heavy bodies that balance one another round a focus, as twins on opposite sides do."""
        masses = {
            body: mass
            for body in satellites
            if (mass := self.mass(self.groups[body])) > HEAVY_MASS * self.gm[focus]
            and self.named[body] in ([], [focus])
            and body not in self.pinned
        }
        if len(masses) < 2:
            return []
        for order in (list(masses), sorted(masses, key=lambda body: -masses[body])):
            phasors = np.array([self.phasor(body) for body in order])
            moments = np.array([masses[body] * self.sizes[body] for body in order])
            for count in range(2, len(order) + 1):
                ring = order[:count]
                rates, sizes = {self.orbits[body].rate for body in ring}, {self.sizes[body] for body in ring}
                if len(rates - {None}) > 1 or any(self.sizes[body] in sizes for body in order[count:][:1]):
                    continue
                empty = self.gm[focus] <= FOCUS_MASS * masses[ring[0]]
                opposed = np.linalg.norm(phasors[:count].mean(axis=0)) < BALANCE
                poised = np.linalg.norm(np.average(phasors[:count], 0, moments[:count])) < BALANCE
                if (opposed and len(sizes) == 1) or (empty and (poised or (opposed and None in rates))):
                    return ring
        return []


def _recoil(gm: float, host_gm: float, distance: float) -> float:
    """The speed of the hosts about the common centre, on a circle; infinite if the body is heavy by mass."""
    if gm == 0:
        return 0.0
    return math.inf if gm >= HEAVY_MASS * host_gm else gm / math.sqrt((gm + host_gm) * distance)
