"""The changes that tuning may make to orbits, what each costs, and which are worth trying next."""

import itertools
import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from orbits.lab.stability.criteria import PAIR_SPACING
from orbits.lab.stability.editing import Setting
from orbits.lab.stability.release import Release
from orbits.world.bodies import Body
from orbits.world.world import World

_RESIZINGS = (0.03, 0.06, 0.1, 0.16, 0.24, 0.34, 0.46, 0.6, 0.75, 0.92)  # logarithms of the factor
_SPREADS = (0.15, 0.3, 0.6, 1.0, 1.6, 2.5, 4.0)
_IN_PACE = 1e-3
_PACE_COST = 0.02
_DIGITS = 5


class Adjustment(NamedTuple):
    size: float = 0.0
    """The logarithm of the factor on the orbit's size. The period follows by Kepler's third law."""
    pace: float = 0.0
    """The share of the way from the rail's own pace to gravity's."""


Plan = Mapping[str, Adjustment]


class Adjuster:
    def __init__(self, world: World, max_change: float) -> None:
        self._world, self._release = world, Release.of(world)
        self._bounds = math.log(max(1 - max_change, 0.05)), math.log(1 + max_change)
        self.adjustable = [name for name in self._release.names if self._has_orbit(world.body(name))]

    def cost(self, plan: Plan) -> float:
        """Summed logarithmic changes. Pace counts for little: off gravity's, it must change in any case."""
        return sum(
            abs(size) + _PACE_COST * abs(pace * self._haste(name)) for name, (size, pace) in plan.items()
        )

    def edits(self, plan: Plan) -> dict[Setting, float]:
        """Rounded as they will be written, so that what is tested is what the user gets."""
        edits: dict[Setting, float] = {}
        for name, (size, pace) in plan.items():
            body = self._world.body(name)
            if orbit := body.spec.orbit:
                radius = _rounded(orbit.radius * math.exp(size)) if size else orbit.radius
                rate = body.rail_rate * math.exp(-pace * self._haste(name))
                rate = (rate or pace * body.kepler_rate) * (orbit.radius / radius) ** 1.5
                if size:
                    edits[Setting(name, "orbit.radius")] = radius
                if orbit.speed is not None:
                    edits[Setting(name, "orbit.speed")] = _rounded(math.degrees(rate))
                elif orbit.period is not None:
                    edits[Setting(name, "orbit.period")] = _rounded(math.tau / rate)
        return edits | self._edits_of_free_starts(plan)

    def next_plans(self, plan: Plan, culprits: tuple[str, ...]) -> Iterator[Plan]:
        """Plans that differ from this one in the orbits that have to do with its failure."""
        suspects = self._suspects(culprits)
        moves = [move for name in suspects for move in self._moves_of_one(name, plan)]
        moves += [move for name in suspects for move in self._spreads(name, plan)]
        if hasty := [name for name in self.adjustable if abs(self._haste(name)) > _IN_PACE]:
            moves.append({name: plan.get(name, Adjustment())._replace(pace=1.0) for name in hasty})
        for move in moves:
            merged = {**plan, **move}
            limited = {
                name: Adjustment(round(min(max(size, self._bounds[0]), self._bounds[1]), 6), pace)
                for name, (size, pace) in sorted(merged.items())
            }
            if self.keeps_apart(limited):
                yield {name: adjustment for name, adjustment in limited.items() if any(adjustment)}

    def keeps_apart(self, plan: Plan) -> bool:
        """Two planets on one orbit may well hold, but that is another world, not a tuned one."""
        sizes = {name: adjustment.size for name, adjustment in plan.items()}
        return all(sizes.get(inner, 0) - sizes.get(outer, 0) <= room for inner, outer, room in self._gaps)

    @cached_property
    def _gaps(self) -> list[tuple[str, str, float]]:
        """Neighbours, and by what logarithm their gap may narrow before the Hill criterion fails."""
        gm, names, gaps = self._release.system.gm, self._release.names, []
        for inner in np.flatnonzero(self._release.hierarchy.orbiting).tolist():
            family = self._family(inner)
            for outer in family[family.index(inner) + 1 :][:1]:
                central = self._release.hierarchy.gm[inner] or math.inf
                safe = PAIR_SPACING * math.cbrt((gm[inner] + gm[outer]) / (3 * central))
                gap = math.log(self._size(outer) / self._size(inner)) if self._size(inner) else 0.0
                gaps.append((names[inner], names[outer], max(gap - safe, 1e-6)))
        return gaps

    def _has_orbit(self, body: Body) -> bool:
        if body.spec.orbit:
            return body.kepler_rate > 0
        index = self._release.names.index(body.name)
        return body.spec.velocity is not None and math.isfinite(self._release.orbits.period[index])

    def _haste(self, name: str) -> float:
        """The logarithm of a rail's pace over gravity's; a rail at rest counts as very slow."""
        body = self._world.body(name)
        return math.log(abs(body.rail_rate) / body.kepler_rate or 0.01) if body.spec.orbit else 0.0

    def _suspects(self, culprits: tuple[str, ...]) -> list[str]:
        """The culprits, what they go round, and their nearest neighbours on either side."""
        release = self._release
        found = [release.names.index(name) for name in culprits]
        for body in list(found):
            family = self._family(body)
            place = family.index(body)
            found += [
                *np.flatnonzero(release.hierarchy.weights[body]),
                *family[max(place - 1, 0) : place + 2],
            ]
        return [
            name for name in dict.fromkeys(release.names[body] for body in found) if name in self.adjustable
        ]

    def _family(self, body: int) -> list[int]:
        """Those with the same primary, from the inside out, by their rails where they have them."""
        primary = self._release.hierarchy.primary
        return sorted(np.flatnonzero(primary == primary[body]).tolist(), key=self._size)

    def _size(self, body: int) -> float:
        orbit = self._world.body(self._release.names[body]).spec.orbit
        return orbit.radius if orbit else float(self._release.orbits.size[body])

    def _moves_of_one(self, name: str, plan: Plan) -> Iterator[Plan]:
        now, haste = plan.get(name, Adjustment()), self._haste(name)
        if abs(haste) > _IN_PACE and now.pace < 1:
            yield {name: now._replace(pace=1.0)}
            yield {name: Adjustment(-haste * 2 / 3, 1.0)}  # the size at which its own period is right
        for step, direction in itertools.product(_RESIZINGS, (1, -1)):
            yield self._pushed(plan, name, step, direction)

    def _pushed(self, plan: Plan, name: str, step: float, direction: int) -> Plan:
        """One orbit resized, and those beyond it pushed along as far as they must be."""
        if direction > 0:
            beyond = {inner: (outer, room) for inner, outer, room in self._gaps}
        else:
            beyond = {outer: (inner, room) for inner, outer, room in self._gaps}
        move, size = {}, plan.get(name, Adjustment()).size + direction * step
        while name in self.adjustable and direction * (size - plan.get(name, Adjustment()).size) > 0:
            move[name] = plan.get(name, Adjustment())._replace(size=size)
            if name not in beyond:
                break
            name, room = beyond[name]
            size -= direction * 0.99 * room  # just short of all of it, since sizes are rounded
        return move

    def _spreads(self, name: str, plan: Plan) -> Iterator[Plan]:
        """A crowded family needs all its gaps widened at once."""
        names = self._release.names
        family = [body for body in self._family(names.index(name)) if names[body] in self.adjustable]
        if len(family) > 1:
            sizes = np.log([self._size(body) for body in family])
            for spread in _SPREADS:
                yield {
                    names[body]: plan.get(names[body], Adjustment())._replace(size=float(spread * offset))
                    for body, offset in zip(family, sizes - np.median(sizes))
                }

    def _edits_of_free_starts(self, plan: Plan) -> dict[Setting, float]:
        """Resize the orbits of bodies given by position and velocity, carrying their moons along."""
        release, hierarchy = self._release, self._release.hierarchy
        factors = np.exp([[plan.get(name, Adjustment()).size] for name in release.names])
        edits = {}
        for key, vectors, scale in (
            ("position", release.system.positions, factors),
            ("velocity", release.system.velocities, factors**-0.5),
        ):
            shifts = hierarchy.relative(vectors) * (scale - 1)
            for body, name in enumerate(release.names):
                spec = self._world.body(name).spec
                shift = shifts[_with_carriers(release, body)].sum(axis=0)
                if spec.velocity is None or not shift.any():
                    continue
                places = _DIGITS - math.ceil(math.log10(np.abs(shift).max()))
                for axis, old, change in zip("xyz", getattr(spec, key) or [0.0] * 3, shift.tolist()):
                    if round(change, places):
                        edits[Setting(name, f"{key}.{axis}")] = round(old + change, places)
        return edits


def _with_carriers(release: Release, body: int) -> list[int]:
    """A body, its primary if that is heavier, and so on up."""
    chain = [body]
    while 0 <= (primary := int(release.hierarchy.primary[chain[-1]])) < chain[-1]:
        chain.append(primary)
    return chain


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
