"""The changes that tuning may make to orbits, what each costs, and which are worth trying next."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from orbits.lab.stability.editing import Setting, edited_world, stripped
from orbits.lab.stability.verdicts.criteria import PAIR_SPACING, hill_share, locked_pairs
from orbits.lab.stability.verdicts.release import Release
from orbits.units import Unit
from orbits.world.bodies import Body
from orbits.world.world import World

_RESIZINGS = (0.03, 0.06, 0.1, 0.16, 0.24, 0.34, 0.46, 0.6, 0.75, 0.92)  # logarithms of the factor
_SPREADS = (0.15, 0.3, 0.6, 1.0, 1.6, 2.5, 4.0)
_IN_PACE = 1e-3
_PACE_COST = 0.02
_RESONANCE_COST = 1.0  # of breaking one, which may be the very fault
_DIGITS = 5
_NO_ROOM = 1e-6


class Adjustment(NamedTuple):
    size: float = 0.0
    """The logarithm of the factor on the orbit's size. The period follows by Kepler's third law."""
    pace: float = 0.0
    """The share of the way from the rail's own pace to gravity's."""


Plan = Mapping[str, Adjustment]
Groups = dict[str, set[str]]
"""For each body, itself and the others of its group."""


class Adjuster:
    def __init__(self, world: World, max_change: float, unit_of: Callable[[Setting], Unit]) -> None:
        self._world, self._release, self._unit_of = world, Release.of(world), unit_of
        self._spec = stripped(world.spec)
        self._bounds = math.log(max(1 - max_change, 0.05)), math.log(1 + max_change)
        self._rails = dict(zip(self._release.names, self._release.rails))
        self._by_period = {body.name for body in world.spec.body if body.orbit and not body.orbit.radius}
        self.adjustable = list(filter(self._has_orbit, self._release.names))
        self._in_step, self._co_orbital = self._find_groups()

    def cost(self, plan: Plan) -> float:
        """Summed logarithmic changes. Pace counts for little: off gravity's, it must change in any case."""
        changes = (
            abs(size) + _PACE_COST * abs(pace * self._pace_error(name)) for name, (size, pace) in plan.items()
        )
        return sum(changes) + _RESONANCE_COST * (not _keeps(plan, self._in_step))

    def edits(self, plan: Plan) -> dict[Setting, float]:
        """Rounded as they will be written, so that what is tested is what the user gets."""
        edits: dict[Setting, float] = {}
        for name, (size, pace) in plan.items():
            for body in self._ring(self._rails[name]):
                if not (orbit := body.spec.orbit):
                    continue
                across, speed, period = (
                    Setting(body.name, f"orbit.{key}") for key in ("radius", "speed", "period")
                )
                radius = self._rounded(across, orbit.radius * math.exp(size)) if size else orbit.radius
                rate = body.rail_rate * math.exp(-pace * self._pace_error(name))
                rate = (rate or pace * body.kepler_rate) * (orbit.radius / radius) ** 1.5
                if size and body.name not in self._by_period:
                    edits[across] = radius
                if orbit.speed is not None:
                    edits[speed] = self._rounded(speed, math.degrees(rate))
                elif orbit.period is not None:
                    edits[period] = self._rounded(period, math.tau / rate)
        return edits | self._edits_of_free_starts(plan)

    def released(self, plan: Plan) -> Release:
        return Release.of(edited_world(self._spec, self.edits(plan)))

    def next_plans(self, plan: Plan, culprits: tuple[str, ...]) -> Iterator[Plan]:
        """Plans that differ from this one in the orbits that have to do with its failure."""
        suspects = self._suspects(culprits)
        moves = [move for name in suspects for move in self._moves_of_one(name, plan)]
        moves += [move for name in suspects for move in self._spreads(name, plan)]
        if off_pace := [name for name in self.adjustable if abs(self._pace_error(name)) > _IN_PACE]:
            moves.append({name: plan.get(name, Adjustment())._replace(pace=1.0) for name in off_pace})
        groupings = [self._in_step] + [self._co_orbital] * (self._co_orbital != self._in_step)
        for move, groups in itertools.product(moves, groupings):
            # Bodies that keep step all take the greatest change that any of them is given.
            merged = dict(plan)
            for name in sorted(
                move, key=lambda name: abs(move[name].size - plan.get(name, Adjustment()).size)
            ):
                merged |= dict.fromkeys(groups[name].intersection(self.adjustable), move[name])
            limited = {
                name: Adjustment(round(min(max(size, self._bounds[0]), self._bounds[1]), 6), pace)
                for name, (size, pace) in sorted(merged.items())
            }
            if self.allows(limited):
                yield {name: adjustment for name, adjustment in limited.items() if any(adjustment)}

    def allows(self, plan: Plan) -> bool:
        """Planets that are moved onto one orbit, or off one, may well hold: but that is another world."""
        sizes = {name: plan.get(name, Adjustment()).size for name in self._release.names}
        apart = all(sizes[inner] - sizes[outer] <= room for inner, outer, room in self._gaps)
        return apart and _keeps(plan, self._co_orbital)

    def _find_groups(self) -> tuple[Groups, Groups]:
        """Those that keep step, at the rails' pace or at gravity's; and those that also share an orbit."""
        in_step, co_orbital = ({name: {name} for name in self._release.names} for _ in range(2))
        paced = self.released(dict.fromkeys(self.adjustable, Adjustment(pace=1.0)))
        for pair in locked_pairs(self._release) + locked_pairs(paced):
            for groups in [in_step] if pair.kind == "resonance" else [in_step, co_orbital]:
                group = groups[pair.bodies[0]] | groups[pair.bodies[1]]
                groups |= dict.fromkeys(group, group)
        return in_step, co_orbital

    @cached_property
    def _gaps(self) -> list[tuple[str, str, float]]:
        """Neighbours, and by what logarithm their gap may narrow before the Hill criterion fails."""
        names, gaps = self._release.names, []
        for inner in np.flatnonzero(self._release.hierarchy.orbiting).tolist():
            family = self._family(inner)
            for outer in family[family.index(inner) + 1 :][:1]:
                gap = math.log(self._size(outer) / self._size(inner)) if self._size(inner) else 0.0
                room = gap - PAIR_SPACING * hill_share(self._release, inner, outer)
                locked = names[outer] in self._in_step[names[inner]]
                gaps.append((names[inner], names[outer], _NO_ROOM if locked else max(room, _NO_ROOM)))
        return gaps

    def _ring(self, body: Body) -> list[Body]:
        """The body, or all of those that it balances round a focus, which must change together."""
        if not (body.parent and body.parent.is_focus and body.index in body.parent.group):
            return [body]
        members = (self._world.bodies[index] for index in body.parent.group)
        return [member for member in members if member.parent is body.parent]

    def _has_orbit(self, name: str) -> bool:
        body, index = self._rails[name], self._release.names.index(name)
        if body.spec.orbit:
            return body.kepler_rate > 0 and not body.spec.orbit.at
        return body.spec.velocity is not None and math.isfinite(self._release.orbits.period[index])

    def _pace_error(self, name: str) -> float:
        """The logarithm of a rail's pace over gravity's; a rail at rest counts as very slow."""
        body = self._rails[name]
        return math.log(abs(body.rail_rate) / body.kepler_rate or 0.01) if body.spec.orbit else 0.0

    def _suspects(self, culprits: tuple[str, ...]) -> list[str]:
        """The culprits, what they go round, and their nearest neighbours on either side."""
        release = self._release
        found = [release.names.index(name) for name in culprits]
        for body in list(found):
            family = self._family(body)
            place = family.index(body)
            found += [
                *np.flatnonzero(release.hierarchy.hosts[body]),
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
        rail = self._release.rails[body]
        return rail.separation if rail.spec.orbit else float(self._release.orbits.size[body])

    def _moves_of_one(self, name: str, plan: Plan) -> Iterator[Plan]:
        now, error = plan.get(name, Adjustment()), self._pace_error(name)
        if abs(error) > _IN_PACE and now.pace < 1:
            yield {name: now._replace(pace=1.0)}
            yield {name: Adjustment(-error * 2 / 3, 1.0)}  # the size at which its own period is right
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
                spec = self._rails[name].spec
                shift = shifts[_with_carriers(release, body)].sum(axis=0)
                if spec.velocity is None or not shift.any():
                    continue
                for axis, old, change in zip("xyz", getattr(spec, key) or [0.0] * 3, shift.tolist()):
                    setting, largest = Setting(spec.name, f"{key}.{axis}"), float(np.abs(shift).max())
                    if self._rounded(setting, change, largest):
                        edits[setting] = self._rounded(setting, old + change, largest)
        return edits

    def _rounded(self, setting: Setting, value: float, scale: float | None = None) -> float:
        """To a few digits of `scale`, or of itself, in the unit of the file; to the bit as that is read."""
        unit = self._unit_of(setting)
        places = _DIGITS - math.ceil(math.log10(abs(scale or value or 1.0) / unit.size))
        typed = round(value / unit.size, places)
        return typed if unit.size == 1 else setting.value_of(f"{typed!r} {unit.name}")


def _keeps(plan: Plan, groups: Groups) -> bool:
    return all(
        plan[name].size == plan.get(other, Adjustment()).size for name in plan for other in groups[name]
    )


def _with_carriers(release: Release, body: int) -> list[int]:
    """A body, its primary if that is heavier, and so on up."""
    chain = [body]
    while 0 <= (primary := int(release.hierarchy.primary[chain[-1]])) < chain[-1]:
        chain.append(primary)
    return chain
