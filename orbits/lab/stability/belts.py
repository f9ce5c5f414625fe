"""Where is there room? The fates of a belt's particles."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels.vector import Array
from orbits.errors import InputError, plain
from orbits.lab.stability.mergers.aftermath import Era
from orbits.lab.stability.verdicts.changes import UNDISTURBED
from orbits.lab.stability.verdicts.release import Release
from orbits.lab.stability.verdicts.runs import Progress
from orbits.nbody.elements import OsculatingElements, osculating_elements
from orbits.nbody.particles import follow_particles
from orbits.nbody.system import System
from orbits.world.belts import belt_parent, belt_particles
from orbits.world.pairs import HEAVY_MASS
from orbits.world.schema import BeltSpec
from orbits.world.world import World

STIRRED = 0.15
"""A rise in eccentricity. Jupiter alone forces up to 0.1 on the asteroids that are in no resonance."""
MAX_PARTICLE_ORBITS = 1e13
_FEWEST_LEGS, _LAST_LOOKS = 32, 5
_ORBITS_PER_LEG = 5e6  # of all the particles together: some seconds' work, after which it can be saved
_REACH = 10  # times the size of the whole system


class ParticleFate(IntEnum):
    CALM = 0
    STIRRED = 1
    SCATTERED = 2
    COLLIDED = 3
    ESCAPED = 4


@dataclass(frozen=True)
class BeltCount:
    """A survivor has hit nothing, and ends on an orbit of about the size that it began with."""

    name: str
    count: int
    survivors: int
    stirred: int
    """Those of the survivors whose eccentricity rose by over 0.15 at some time, as in a resonance."""
    scattered: int
    escaped: int
    hits: dict[str, int]
    """How many fell on each body."""
    simulated: float


class BeltRun:
    """One belt among the bodies with mass, followed in legs."""

    def __init__(self, belt: BeltSpec, world: World, release: Release, duration: float) -> None:
        heavy, start = release.with_mass(), world.motions(release.epoch)
        rows, parent = [world.body(name).index for name in heavy.names], belt_parent(belt, world.bodies)
        self.name, self.names, self.duration, self.time = belt.name, heavy.names, duration, 0.0
        self.bodies = System(heavy.system.gm, start["position"][rows], start["velocity"][rows])
        self.rows = np.arange(len(heavy.names))
        """The place in `names` of each of `bodies`, which grow fewer as they merge or leave."""
        self._radii = _radii(heavy)

        distances = np.linalg.norm(self.bodies.positions - start["position"][parent.index], axis=1)
        inside = np.where(distances < belt.radius[0], self.bodies.gm, 0.0)
        if not inside.any():
            raise InputError(
                f'belt "{plain(belt.name)}" has nothing with mass to go round; give it another parent'
            )
        self.hosts = np.flatnonzero(inside >= HEAVY_MASS * inside.max())
        self._reach = _REACH * max(belt.radius[1], distances.max())

        drawn = belt_particles(belt, world.bodies, start["position"], start["velocity"])
        self.radius, self.positions, self.velocities = drawn.radius, drawn.positions, drawn.velocities
        self._first = self._orbits()
        self.greatest_eccentricity = self._first.eccentricity.copy()
        self._sizes = deque([self._first.semi_major_axis], _LAST_LOOKS)
        self._hit, self._left = np.full(belt.count, -1), np.zeros(belt.count, bool)
        self.orbits = belt.count * duration * math.sqrt(inside.sum() / belt.radius[0] ** 3) / math.tau
        """About how many all the particles make together: the work to do."""
        if self.orbits > MAX_PARTICLE_ORBITS:
            raise InputError(
                f'the particles of belt "{plain(belt.name)}" would make {self.orbits:.3g} orbits in all; the '
                f"limit is {MAX_PARTICLE_ORBITS:g}, so lower its count or shorten the run"
            )
        self._leg, self._eras_entered = 0, 0

    def advance(self, end: float, eras: Sequence[Era], jobs: int | None, progress: Progress) -> bool:
        """Go one leg of the way to a time, or to the next era. False once it is there."""
        coming = eras[self._eras_entered] if self._eras_entered < len(eras) else None
        if coming and coming.start <= self.time:
            self._enter(coming)
            return True
        legs = max(math.ceil(self.orbits / _ORBITS_PER_LEG), _FEWEST_LEGS)
        moving = np.flatnonzero((self._hit < 0) & ~self._left)
        if self._leg == legs or not (end and len(moving)):
            return False
        leg_end = end * ((self._leg + 1) / legs)
        stop = min(leg_end, coming.start) if coming else leg_end
        fates = follow_particles(
            *self.bodies,
            self.positions[moving],
            self.velocities[moving],
            stop - self.time,
            hosts=self.hosts.tolist(),
            radii=self._radii,
            reach=self._reach,
            jobs=jobs,
            progress=lambda share: progress((self.time + share * (stop - self.time)) / end),
        )
        self._leg += stop == leg_end
        self.bodies, self.time = fates.bodies, stop
        self.positions[moving], self.velocities[moving] = fates.positions, fates.velocities
        self._hit[moving], self._left[moving] = np.where(fates.hit < 0, -1, self.rows[fates.hit]), fates.left
        now, survivors = self._orbits(), moving[fates.survived]
        self._sizes.append(now.semi_major_axis)
        self.greatest_eccentricity[survivors] = np.maximum(self.greatest_eccentricity, now.eccentricity)[
            survivors
        ]
        return True

    @property
    def fates(self) -> NDArray[np.int64]:
        """The size is the median of the last few looks, since one may catch a particle passing a planet."""
        size, first = np.median(self._sizes, axis=0), self._first
        with np.errstate(invalid="ignore"):
            scattered = ~(abs(1 - first.semi_major_axis / size) <= UNDISTURBED.size)
        stirred = self.greatest_eccentricity - first.eccentricity > STIRRED
        return np.select(
            [self._hit >= 0, self._left | np.isinf(size), scattered, stirred],
            [ParticleFate.COLLIDED, ParticleFate.ESCAPED, ParticleFate.SCATTERED, ParticleFate.STIRRED],
            ParticleFate.CALM,
        )

    @property
    def count(self) -> BeltCount:
        calm, stirred, scattered, _, escaped = np.bincount(self.fates, minlength=len(ParticleFate)).tolist()
        hits = np.bincount(self._hit[self._hit >= 0], minlength=len(self.names)).tolist()
        by_body = {name: count for name, count in zip(self.names, hits) if count}
        return BeltCount(
            self.name, len(self.radius), calm + stirred, stirred, scattered, escaped, by_body, self.time
        )

    def from_hosts(self, vectors: Array, bodies: Array) -> Array:
        """Positions or velocities, as seen from the hosts' centre, given the bodies' own."""
        return np.asarray(
            vectors - np.average(bodies[self.hosts], axis=0, weights=self.bodies.gm[self.hosts])
        )

    def _enter(self, era: Era) -> None:
        """Take up the bodies that the mergers left, with the particles placed as they were by their hosts."""
        self._eras_entered += 1
        names, system = era.release.names, era.release.system
        heirs = [era.heirs.get(self.names[row]) for row in self.rows]
        hosts = sorted({names.index(heir) for host in self.hosts if (heir := heirs[host])})
        if not hosts:
            self._left |= self._hit < 0  # with the body that they circle
            return
        # A merger keeps the centre of mass of what merges, so that point ties the old frame to the new.
        parts = [body for body, heir in enumerate(heirs) if heir and names.index(heir) in hosts]
        for ours, old, new in zip((self.positions, self.velocities), self.bodies[1:], system[1:]):
            ours += np.average(new[hosts], axis=0, weights=system.gm[hosts])
            ours -= np.average(old[parts], axis=0, weights=self.bodies.gm[parts])
        self.bodies, self.hosts, self._radii = system, np.array(hosts), _radii(era.release)
        self.rows = np.array([self.names.index(name) for name in names])

    def _orbits(self) -> OsculatingElements:
        return osculating_elements(
            self.from_hosts(self.positions, self.bodies.positions),
            self.from_hosts(self.velocities, self.bodies.velocities),
            self.bodies.gm[self.hosts].sum(),
        )


def _radii(release: Release) -> Array:
    return np.array([surface.body.radius for surface in release.surfaces])
