"""Rules of thumb that need no integration. They explain a verdict, and never decide one."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from orbits.lab.stability.release import SMALL_SHARE, Release
from orbits.nbody.system import NOBODY

PAIR_SPACING = 2 * math.sqrt(3)  # Gladman 1993
PROGRADE_MOON, RETROGRADE_MOON = 0.5, 0.7  # Shen & Tremaine 2008


@dataclass(frozen=True)
class Criterion:
    """
    - `hill_spacing`: two neighbours' orbits are `value` mutual Hill radii apart; at least `limit` is safe.
    - `moon_distance`: a moon's orbit is `value` of its planet's Hill radius; at most `limit` is safe.
    - `binary_distance`: an orbit round two stars is `value` times theirs; at least `limit` is safe.
    - `periapsis`, only if it fails: an orbit dips to `value` metres, and the surfaces touch at `limit`.
    - `speed`, only if it fails: a body starts at `value` times the speed of escape from its hosts.
    """

    kind: Literal["hill_spacing", "moon_distance", "binary_distance", "periapsis", "speed"]
    bodies: tuple[str, ...]
    value: float
    limit: float
    passes: bool


def quick_criteria(release: Release) -> tuple[Criterion, ...]:
    """From the orbits at release, which differ from the rails wherever those keep another pace."""
    bound = np.flatnonzero(release.orbits.eccentricity < 1).tolist()
    bound.sort(key=lambda body: release.orbits.size[body])
    return (
        *_paces(release),
        *_spacings(release, bound),
        *_moons(release, bound),
        *_circumbinaries(release, bound),
    )


def _paces(release: Release) -> Iterator[Criterion]:
    """A rail that is much too slow or too fast, which is the commonest way to fail."""
    hierarchy, orbits = release.hierarchy, release.orbits
    speeds = np.linalg.norm(hierarchy.relative(release.system.velocities), axis=1)
    for body in np.flatnonzero(
        (np.count_nonzero(hierarchy.weights, axis=1) == 1) & (orbits.eccentricity >= 0)
    ):
        host, gm = hierarchy.primary[body], hierarchy.gm[body]
        if host > body and hierarchy.primary[host] == body:  # a pair that circle each other is listed once
            continue
        names, contact = (release.names[body], release.names[host]), release.radii[[body, host]].sum()
        periapsis = orbits.normal[body] @ orbits.normal[body] / (gm * (1 + orbits.eccentricity[body]))
        if (haste := speeds[body] / math.sqrt(2 * gm / orbits.distance[body])) >= 1:
            yield Criterion("speed", names, float(haste), 1.0, False)
        elif periapsis <= contact:
            yield Criterion("periapsis", names, float(periapsis), float(contact), False)


def _spacings(release: Release, bound: list[int]) -> Iterator[Criterion]:
    gm, size, primary = release.system.gm, release.orbits.size, release.hierarchy.primary
    for centre in sorted(set(primary[bound].tolist())):
        family = [body for body in bound if primary[body] == centre and gm[body] < SMALL_SHARE * gm[centre]]
        for inner, outer in itertools.pairwise(family):
            if mass := gm[inner] + gm[outer]:
                central = release.hierarchy.gm[inner] - gm[inner]
                hill = math.cbrt(mass / (3 * central)) * (size[inner] + size[outer]) / 2
                spacing = float((size[outer] - size[inner]) / hill)
                names = release.names[inner], release.names[outer]
                yield Criterion("hill_spacing", names, spacing, PAIR_SPACING, spacing >= PAIR_SPACING)


def _moons(release: Release, bound: list[int]) -> Iterator[Criterion]:
    gm, orbits, primary = release.system.gm, release.orbits, release.hierarchy.primary
    for moon in bound:
        planet = primary[moon]
        if planet not in bound or primary[planet] == NOBODY:
            continue
        central = release.hierarchy.gm[planet] - gm[planet]
        if 0 < gm[planet] < SMALL_SHARE * central:
            periapsis = orbits.size[planet] * (1 - orbits.eccentricity[planet])
            share = float(orbits.size[moon] / (periapsis * math.cbrt(gm[planet] / (3 * central))))
            limit = PROGRADE_MOON if orbits.normal[moon] @ orbits.normal[planet] >= 0 else RETROGRADE_MOON
            names = release.names[moon], release.names[planet]
            yield Criterion("moon_distance", names, share, limit, share <= limit)


def _circumbinaries(release: Release, bound: list[int]) -> Iterator[Criterion]:
    gm, orbits, weights = release.system.gm, release.orbits, release.hierarchy.weights
    for planet in bound:
        stars = np.flatnonzero(weights[planet]).tolist()
        if len(stars) != 2 or gm[planet] > SMALL_SHARE * gm[stars[1]]:
            continue
        for star, other in (stars, stars[::-1]):
            if star in bound and release.hierarchy.primary[star] == other:
                e, mu = orbits.eccentricity[star], weights[planet, stars[1]]
                # Holman & Wiegert 1999, equation 3
                limit = 1.6 + 5.1 * e - 2.22 * e**2 + (4.12 - 4.27 * e) * mu + (4.61 * e**2 - 5.09) * mu**2
                ratio = float(orbits.size[planet] / orbits.size[star])
                names = tuple(release.names[body] for body in (planet, *stars))
                yield Criterion("binary_distance", names, ratio, float(limit), bool(ratio >= limit))
                break
