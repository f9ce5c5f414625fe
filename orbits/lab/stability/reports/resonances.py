"""Resonant angles: sums of longitudes that stand still, or swing, where orbits keep step.

λ is a mean longitude and ϖ the longitude of periapsis. Periods near p:q have the angle pλ′ − qλ − (p − q)ϖ,
for the outer body's λ′ and either body's ϖ. Three in a chain have one without any ϖ, as Io, Europa and
Ganymede do. The angles are slow, so samples that are many orbits apart still show them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array
from orbits.errors import plain
from orbits.lab.stability.reports.planes import axes_across
from orbits.lab.stability.verdicts.release import SMALL_SHARE, Release
from orbits.lab.stability.verdicts.verdict import Outcome
from orbits.nbody.elements import osculating_elements
from orbits.nbody.watched_run import History

RATIOS = [(p, q) for p in range(1, 10) for q in range(max(p - 3, 1), p + 1) if math.gcd(p, q) == 1]
_CHAINS = [(a, b) for a in range(1, 6) for b in range(1, 6) if math.gcd(a, b) == 1]
_NEAR = 0.025
_FEWEST_SAMPLES = 64
_LEAST_ECCENTRICITY = 1e-7
_LEAST_GAP_DEG = 15.0
_FEWEST_PASSES = 3
_MINOR = 0.01  # of the mass of the heaviest in the family


@dataclass(frozen=True)
class Resonance:
    """An angle librates if it swings to and fro and never goes round. Its amplitude is half of that swing."""

    bodies: tuple[str, ...]
    ratio: tuple[int, int] | None
    """Of the numbers of orbits that two bodies make; None for three."""
    angle: str
    librates: bool
    centre_deg: float | None
    amplitude_deg: float | None


class ResonantAngle(NamedTuple):
    resonance: Resonance
    times: Array
    degrees: Array


class _Longitudes(NamedTuple):
    name: str
    short_name: str
    mean: Array
    periapsis: Array
    rate: float
    circular: bool
    """If so, its periapsis is only rounding."""


def resonant_angles(release: Release, outcome: Outcome) -> list[ResonantAngle]:
    """Of neighbours, and of each minor body with the heaviest of its family. Librating ones first."""
    found, gm = [], release.system.gm
    for family in _families(release):
        heavy, near = [body for body in family if gm[body]], set()
        for pair in sorted(_pairs(family, heavy, gm), key=lambda pair: [*map(family.index, pair)]):
            if angle := _two_body_angle(*_longitudes(release, outcome, pair)):
                found.append(angle)
                near.add(pair)
        for chain in zip(heavy, heavy[1:], heavy[2:]):
            if {chain[:2], chain[1:]} <= near and (
                angle := _chain_angle(*_longitudes(release, outcome, chain))
            ):
                found.append(angle)
    return sorted(found, key=lambda angle: not angle.resonance.librates)


def _families(release: Release) -> Iterator[list[int]]:
    """The light bodies round each primary, from the inside out."""
    gm, primary, orbits = release.system.gm, release.hierarchy.primary, release.orbits
    light = (orbits.eccentricity < 1) & (gm < SMALL_SHARE * gm[primary])
    for host in np.unique(primary[light]):
        yield sorted(np.flatnonzero(light & (primary == host)).tolist(), key=orbits.size.__getitem__)


def _pairs(family: list[int], heavy: list[int], gm: Array) -> set[tuple[int, ...]]:
    pairs: set[tuple[int, ...]] = set()
    for place, body in enumerate(family):
        inner = [other for other in family[:place] if other in heavy][-1:]
        outer = [other for other in family[place + 1 :] if other in heavy][:1]
        giant = [other for other in sorted(heavy)[:1] if gm[body] < _MINOR * gm[other]]
        for other in {*inner, *outer, *giant}:
            pairs.add(tuple(sorted((body, other), key=family.index)))
    return pairs


def _longitudes(
    release: Release, outcome: Outcome, bodies: tuple[int, ...]
) -> tuple[Array, list[_Longitudes]]:
    """In the plane of the heaviest, for as long as all are bound and go the same way round."""
    run = outcome.run_of(max(bodies))
    history, plane = run.watched.history(max(bodies)), axes_across(release.orbits.normal[min(bodies)])
    with np.errstate(all="ignore"):
        series = np.array([_elements(run.release, history, body, plane) for body in bodies])
    count = int(np.isfinite(series).all(axis=(0, 1)).cumprod().sum())
    if count < _FEWEST_SAMPLES:
        return history.times, []
    # Catalogues name a planet for its star. The pace is the first quarter's, before any scattering.
    names, star = (
        [release.names[body] for body in bodies],
        release.names[release.hierarchy.primary[bodies[0]]],
    )
    return history.times[:count], [
        _Longitudes(
            name,
            name.removeprefix(f"{star} "),
            mean,
            periapsis,
            float(rate[: count // 4].mean()),
            bool(eccentricity.max() < _LEAST_ECCENTRICITY),
        )
        for name, (mean, periapsis, rate, eccentricity) in zip(names, series[..., :count])
    ]


def _elements(release: Release, history: History, body: int, plane: Array) -> tuple[Array, ...]:
    offset, motion = (vectors @ plane.T for vectors in release.seen_from_hosts(history, body))
    gm, distance = release.hierarchy.gm[body], np.linalg.norm(offset, axis=1)
    orbit = osculating_elements(offset, motion, gm)
    size, (x, y, _) = orbit.semi_major_axis, np.einsum("tij,tj->it", axes_across(orbit.normal), offset)
    sine, cosine = (offset * motion).sum(axis=1) / np.sqrt(gm * size), 1 - distance / size  # e sin E, e cos E
    eccentric = np.arctan2(y, x) - 2 * np.arctan2(sine, np.sqrt(1 - orbit.eccentricity**2) + distance / size)
    rate = np.where(orbit.normal[:, 2] > 0, math.tau / orbit.period, math.nan)
    return eccentric - sine, eccentric - np.arctan2(sine, cosine), rate, orbit.eccentricity


def _two_body_angle(times: Array, bodies: list[_Longitudes]) -> ResonantAngle | None:
    if not bodies:
        return None
    (inner, outer), found = bodies, []
    for p, q in RATIOS:
        if abs(inner.rate * q / (outer.rate * p) - 1) < _NEAR:
            for apse in (body for body in bodies if p == q or not body.circular):
                terms = [(p, "λ", outer), (-q, "λ", inner), (q - p, "ϖ", apse)]
                found.append(_measured(times, bodies, (p, q), terms))

    def looseness(angle: ResonantAngle) -> tuple[bool, float, float]:
        p, q = angle.resonance.ratio or (1, 1)
        return (
            not angle.resonance.librates,
            angle.resonance.amplitude_deg or 0,
            abs(inner.rate * q - outer.rate * p),
        )

    return min(found, key=looseness, default=None)


def _chain_angle(times: Array, bodies: list[_Longitudes]) -> ResonantAngle | None:
    if not bodies:
        return None
    inner, middle, outer = bodies
    for a, b in _CHAINS:
        if abs(a * (inner.rate - middle.rate) - b * (middle.rate - outer.rate)) < _NEAR * a * (
            inner.rate - middle.rate
        ):
            return _measured(times, bodies, None, [(a, "λ", inner), (-a - b, "λ", middle), (b, "λ", outer)])
    return None


def _measured(
    times: Array,
    bodies: list[_Longitudes],
    ratio: tuple[int, int] | None,
    terms: list[tuple[int, str, _Longitudes]],
) -> ResonantAngle:
    radians = sum(factor * (body.mean if symbol == "λ" else body.periapsis) for factor, symbol, body in terms)
    degrees = np.degrees(radians) % 360
    text = " ".join(
        f"{'+' if factor > 0 else '−'} {abs(factor) if abs(factor) > 1 else ''}"
        f"{symbol}({plain(body.short_name)})"
        for factor, symbol, body in terms
        if factor
    )
    swing, names = _swing(degrees), tuple(body.name for body in bodies)
    centre, amplitude = swing or (None, None)
    return ResonantAngle(
        Resonance(names, ratio, text.removeprefix("+ "), swing is not None, centre, amplitude), times, degrees
    )


def _swing(degrees: Array) -> tuple[float, float] | None:
    """Centre and amplitude: the arc that is left by the widest gap, if that is too wide to be chance."""
    around = np.sort(degrees)
    gaps = np.diff(around, append=around[0] + 360)
    if gaps.max() < max(_LEAST_GAP_DEG, 3 * 360 * math.log(len(gaps)) / len(gaps)):
        return None
    start, width = around[(gaps.argmax() + 1) % len(gaps)], 360 - gaps.max()
    # An angle that only drifts has not shown that it will come back.
    low, high = np.quantile(along := (degrees - start) % 360, [0.25, 0.75])
    sides = along[(along < low) | (along > high)] > high
    if np.count_nonzero(np.diff(sides)) < _FEWEST_PASSES and width > 1e-6:
        return None
    return float((start + width / 2) % 360), float(width / 2)
