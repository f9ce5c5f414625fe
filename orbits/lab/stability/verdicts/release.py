"""A world at the moment its rails are taken away, and how long to follow it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels.vector import Array
from orbits.arguments import number
from orbits.errors import InputError, plain
from orbits.lab.stability.verdicts.surfaces import BodySurface
from orbits.nbody.hierarchy import Hierarchy, Orbits, orbits_of
from orbits.nbody.system import NOBODY, System
from orbits.nbody.watched_run import History, centred
from orbits.units import Dimension, WorldUnits, parse_quantity
from orbits.world.bodies import Body
from orbits.world.names import name_key
from orbits.world.world import World

DEFAULT_ORBITS = 1000
DEFAULT_QUICKEST_ORBITS = 100_000
"""The default run stops short rather than follow its quickest body round more often than this."""
MAX_QUICKEST_ORBITS = 1e9
SMALL_SHARE = 0.1
"""Of their parent's mass: lighter bodies have Hill radii, and encounters."""


@dataclass(frozen=True)
class Release:
    """The bodies as point masses about their centre of mass. They are sorted, heaviest first, so that the
    order of the file cannot change even the rounding."""

    names: tuple[str, ...]
    system: System
    surfaces: tuple[BodySurface, ...]
    parents: NDArray[np.int64]
    hierarchy: Hierarchy
    rails: tuple[Body, ...]
    """Whose `orbit` each follows: its own, or for the heaviest body round a focus, that of the focus."""
    epoch: float
    """The time on the world's own clock, by which its bodies spin."""
    units: WorldUnits

    @staticmethod
    def of(world: World) -> "Release":
        """A focus only marks where a centre of mass is, so it is left out."""
        foci = [body for body in world.bodies if body.is_focus]
        bodies = sorted(set(world.bodies) - set(foci), key=lambda body: (-body.gm, name_key(body.name)))
        place, rails = {body.index: row for row, body in enumerate(bodies)}, bodies.copy()

        def rows(indexes: tuple[int, ...]) -> list[int]:
            return [place[index] for index in indexes if not world.bodies[index].is_focus]

        for focus in reversed(foci):
            place[focus.index] = heaviest = min(rows(focus.group))
            rails[heaviest] = focus
        parents = np.full(len(bodies), NOBODY)
        for row, rail in enumerate(rails):
            parent = rail.parent
            while parent and bodies[row].gm and not parent.group_gm:
                parent = parent.parent
            parents[row] = place[parent.index] if parent else NOBODY
        stated = {
            row: (hosts, rows(rail.group))
            for row, rail in enumerate(rails)
            if (hosts := [host for host in rows(rail.hosts) if bodies[host].gm])
        }
        start = world.motions(world.released_at or 0.0)[[body.index for body in bodies]]
        system = centred(System(np.array([body.gm for body in bodies]), start["position"], start["velocity"]))
        return Release(
            tuple(body.name for body in bodies),
            system,
            tuple(BodySurface.of(world, body) for body in bodies),
            parents,
            Hierarchy.of(system, parents, stated),
            tuple(rails),
            world.released_at or 0.0,
            world.units,
        )

    def with_mass(self) -> "Release":
        """The same start, to the last bit, without its massless bodies."""
        count = int(np.count_nonzero(self.system.gm))
        if count == len(self.names):
            return self
        return replace(
            self,
            names=self.names[:count],
            system=System(*(column[:count] for column in self.system)),
            surfaces=self.surfaces[:count],
            parents=self.parents[:count],
            hierarchy=self.hierarchy.first(count),
            rails=self.rails[:count],
        )

    @cached_property
    def orbits(self) -> Orbits:
        return orbits_of(self.system, self.hierarchy)

    @cached_property
    def visitors(self) -> NDArray[np.bool_]:
        """Bodies that only pass through: they have no parent, and arrive too fast to stay."""
        offset, motion = self.hierarchy.relative(np.array(self.system[1:]))
        passing = (self.orbits.eccentricity > 1 + 1e-9) & ((offset * motion).sum(axis=1) < 0)
        return np.asarray(passing & (self.parents == NOBODY))

    def seen_from_hosts(self, history: History, body: int) -> tuple[Array, Array]:
        """A body's offsets and motions in its orbit."""
        weights = self.hierarchy.weights[body]
        positions, velocities = history.positions, history.velocities
        return positions[:, body] - weights @ positions, velocities[:, body] - weights @ velocities

    def row_of(self, body: Body) -> int:
        """A focus stands for the heaviest of those that circle it."""
        names = [rail.name for rail in self.rails]
        if body.name not in (*self.names, *names):
            raise InputError(f"{plain(body.name)} is only a centre of mass; name one of the bodies round it")
        return (self.names if body.name in self.names else names).index(body.name)

    def nudged(self, shares: Array, seed: int) -> Self:
        """A nearby start: each body's place and velocity in its orbit are off by about its share."""
        gm, *vectors = self.system
        scale = np.linalg.norm(self.hierarchy.relative(np.array(vectors)), axis=-1) * shares / math.sqrt(3)
        nudges = np.random.default_rng(seed).normal(size=(len(gm), 2, 3)).swapaxes(0, 1) * scale[..., None]
        nudges[:, ~self.hierarchy.orbiting] = 0
        return replace(self, system=centred(System(gm, *(vectors + self.hierarchy.absolute(nudges)))))


@dataclass(frozen=True)
class Span:
    duration: float
    body: str | None
    """Whose orbits measure it, if any body has one."""
    period: float | None


def choose_span(world: World, duration: float | str | None, orbits: float | None, of: str | None) -> Span:
    """Orbits are those of `of`, or else of the file's start body, or else of the slowest body with mass."""
    if duration is not None and orbits is not None:
        raise InputError("give a duration or a number of orbits, not both")
    release = Release.of(world)
    periods = counted_periods(release)
    # Massless bodies set the length of a run only if nothing else can.
    heavy = {name: period for name, period in periods.items() if world.body(name).gm} or periods
    body = _counted_body(world, release, of, periods) or max(heavy, key=heavy.__getitem__, default=None)
    quickest_of = _quickest_periods(release)
    if duration is not None:
        if isinstance(duration, str):
            duration = parse_quantity("duration", duration, Dimension.TIME)
        duration = _positive("duration", duration)
    elif orbits is None:
        limits = [DEFAULT_QUICKEST_ORBITS * quickest_of[name] for name in heavy]
        duration = min([DEFAULT_ORBITS * (periods[body] if body else 1.0), *limits])
    elif body:
        duration = _positive("orbits", orbits) * periods[body]
    else:
        raise InputError(f"nothing in {plain(world.name)} has an orbit to count; give a duration")
    require_finishable(release, duration)
    return Span(float(duration), body, periods[body] if body else None)


def require_finishable(release: Release, duration: float) -> None:
    quickest = min(_quickest_periods(release).values())
    if duration > MAX_QUICKEST_ORBITS * quickest:
        raise InputError(
            f"{release.units.show(duration, 'time', 3)} is {duration / quickest:.3g} orbits of the quickest "
            f"body; the limit is {MAX_QUICKEST_ORBITS:g}"
        )


def _quickest_periods(release: Release) -> dict[str, float]:
    """Each body's as it is released or as it is counted, whichever is shorter."""
    released = dict(zip(release.names, release.orbits.period.tolist()))
    return released | {name: min(period, released[name]) for name, period in counted_periods(release).items()}


def counted_periods(release: Release) -> dict[str, float]:
    """How long each body's orbit lasts: as gravity would make it, whatever its rail's pace."""
    periods = {
        name: math.tau / rail.kepler_rate if rail.kepler_rate else released
        for name, rail, released in zip(release.names, release.rails, release.orbits.period.tolist())
    }
    return {
        name: period
        for (name, period), visitor in zip(periods.items(), release.visitors)
        if math.isfinite(period) and not visitor
    }


def _counted_body(
    world: World, release: Release, chosen: str | None, periods: dict[str, float]
) -> str | None:
    if (given := world.spec.start.body if chosen is None else chosen) is None:
        return None
    name = release.names[release.row_of(world.body(given))]
    if chosen is not None and name not in periods:
        raise InputError(f"{plain(name)} goes round nothing; count another body's orbits")
    return name if name in periods else None


def _positive(name: str, value: float) -> float:
    if number(name, value, 0) < 1e-30:
        raise InputError(f"{name} must be more than 0")
    return float(value)
