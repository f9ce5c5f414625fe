"""What a short run says of each pair of neighbours."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels.vector import Array
from orbits.lab.stability.forecast import theory
from orbits.lab.stability.forecast.planets import NUDGES, RUN_ORBITS, SAMPLES, Planets

Measures = dict[str, Array]
"""None is negative or has units, and each has a value for each adjacent pair."""

_MOST_AXIS_CHANGE = 2


class Upsets(NamedTuple):
    """Each is (copy, sample, pair), but `thrown`, which is (copy, sample, planet)."""

    met: NDArray[np.bool_]
    swapped: NDArray[np.bool_]
    thrown: NDArray[np.bool_]

    @staticmethod
    def of(run: Planets, *, may_swap: bool = False) -> "Upsets":
        """Planets on a shared orbit `may_swap`: they change places, and come to no harm by it."""
        axes = run.elements.semi_major_axis
        distance = np.linalg.norm(np.diff(run.positions, axis=-2), axis=-1)
        with np.errstate(invalid="ignore"):
            return Upsets(
                distance < theory.mutual_hill_radii(run.masses, axes[0, 0]),
                (np.diff(axes) <= 0) & (not may_swap),
                ~(np.abs(np.log(axes / axes[:, :1])) < math.log(_MOST_AXIS_CHANGE)),
            )

    def any(self) -> bool:
        return any(kind.any() for kind in self)


def measure(run: Planets) -> Measures:
    """For a run with no upsets."""
    orbits = run.elements
    distance = np.linalg.norm(run.offsets, axis=-1, keepdims=True)
    apses = np.cross(run.motions, orbits.normal) / run.gm[:, None] - run.offsets / distance
    axes = orbits.semi_major_axis.mean(axis=(0, 1))
    longitudes = _mean_longitudes(run, orbits.semi_major_axis, np.linalg.norm(apses, axis=-1))
    rates = np.sqrt(run.gm / orbits.semi_major_axis[0] ** 3).mean(axis=0)
    return {
        **_layout(run.masses, axes),
        **_shapes(run.masses, axes, apses, orbits.normal),
        **_resonances(run.masses, rates, longitudes[0], apses[0]),
        **_pace(longitudes, rates),
        **_wandering(orbits.semi_major_axis, apses),
        **_divergence(run, axes),
    }


def chaotic(measures: Measures) -> NDArray[np.bool_]:
    """Regular orbits part about as fast as lone planets would; most chaotic ones, 10⁶ times faster."""
    return measures["growth"] > 1000


def logarithms(measures: Measures) -> Measures:
    return {name: np.log(values + 1e-12) for name, values in measures.items()}


def _of_pair(values: Array) -> Array:
    """The greater of two neighbours' values."""
    return np.asarray(np.maximum(values[..., :-1], values[..., 1:]))


def _of_trios(values: Array) -> Array:
    """The greater value of the trios that a pair is in, or 0."""
    return _of_pair(np.pad(values, 1))


def _layout(masses: Array, axes: Array) -> Measures:
    mass, alpha = masses[:-1] + masses[1:], axes[:-1] / axes[1:]
    return {
        "mass": mass,
        "mass_ratio": masses[:-1] / masses[1:],
        "axis_ratio": 1 / alpha,
        "closeness": mass**0.25 / (1 - alpha),
        "hill_spacing": np.diff(axes) / theory.mutual_hill_radii(masses, axes),
        "three_body_overlap": _of_trios(theory.three_body_overlap(masses, axes)),
        "period": (axes[:-1] / axes[0]) ** 1.5,
    }


def _shapes(masses: Array, axes: Array, apses: Array, normals: Array) -> Measures:
    """Eccentricities are in units of that at which the orbits cross."""
    alpha = axes[:-1] / axes[1:]
    gap = 1 - alpha
    relative = np.linalg.norm(np.diff(apses, axis=-2), axis=-1)
    weighted = apses * masses[:, None]
    common = np.linalg.norm(weighted[..., :-1, :] + weighted[..., 1:, :], axis=-1) / (
        masses[:-1] + masses[1:]
    )
    reach = np.linalg.norm(apses[..., 1:, :] - alpha[:, None] * apses[..., :-1, :], axis=-1).max(axis=(0, 1))

    # The run may be shorter than the slowest exchange of eccentricity, which theory can foresee.
    modes = theory.secular_modes(masses, axes)
    amplitudes = np.linalg.norm(np.linalg.inv(modes) @ apses[0], axis=-1).mean(axis=0)
    secular = np.abs(np.diff(modes, axis=0)) @ amplitudes

    spin = np.linalg.norm(normals[0], axis=-1)
    poles = normals[0] / spin[..., None]
    eccentricity = np.linalg.norm(apses[0], axis=-1)
    deficits = masses * np.sqrt(axes) * (1 - np.sqrt(1 - eccentricity**2) * poles[..., 2]).mean(axis=0)
    across = np.linalg.norm(apses[0, :, 2:] - apses[0, :, :-2], axis=-1).max(axis=0)
    return {
        "eccentricity": _of_pair(eccentricity.max(axis=0)),
        "secular_eccentricity": _of_pair(np.abs(modes) @ amplitudes),
        "crossing": relative.mean(axis=(0, 1)) / gap,
        "crossing_least": relative.min(axis=(0, 1)) / gap,
        "crossing_most": reach / gap,
        "crossing_swing": relative.std(axis=(0, 1)) / gap,
        "crossing_secular": secular / gap,
        "common_swing": common.std(axis=(0, 1)) / gap,
        "tilt": np.linalg.norm(np.diff(poles, axis=-2), axis=-1).mean(axis=0) / gap,
        "two_body_overlap": theory.two_body_overlap(masses, axes, relative.max(axis=(0, 1))),
        "two_body_overlap_secular": theory.two_body_overlap(masses, axes, secular),
        "two_body_overlap_across": _of_trios(theory.two_body_overlap(masses, axes, across, apart=2)),
        "hill_ratio": theory.hill_ratio(masses, axes, deficits[:-1] + deficits[1:]),
        "deficit_ratio": theory.hill_ratio(masses, axes, deficits.sum()),
    }


def _mean_longitudes(run: Planets, axes: Array, eccentricity: Array) -> Array:
    offsets = run.offsets
    sine = (offsets * run.motions).sum(axis=-1) / np.sqrt(run.gm * axes)  # e sin E
    cosine = 1 - np.linalg.norm(offsets, axis=-1) / axes
    centre = sine + 2 * np.arctan(sine / (1 + np.sqrt(1 - eccentricity**2) - cosine))
    return np.asarray(np.arctan2(offsets[..., 1], offsets[..., 0]) - centre)


class _Resonance(NamedTuple):
    strength: Array
    """Its width, over the pair's distance from it."""
    stillness: Array
    """Of its angle: 1 if that never moves, and 0 if it goes evenly round."""
    beat: Array


def _nearest_resonance(
    masses: Array, rates: Array, longitudes: Array, apses: Array, order: int, apart: int = 1
) -> _Resonance:
    """j : j − order, for planets that are so many places apart."""
    inner, outer = slice(-apart), slice(apart, None)
    ratio = rates[outer] / rates[inner]
    relative = (apses[:, outer, :2] - apses[:, inner, :2]) @ [1, 1j]
    crossing = np.abs(relative).mean(axis=0) / (1 - ratio ** (2 / 3))
    near = np.floor(order / (1 - ratio)) + np.arange(-1, 3)[:, None]
    allowed = (near > order) & ((near % order > 0) | (order == 1))
    misses = np.where(allowed, np.abs(near * (ratio - 1) + order), np.inf)
    j, miss = near[misses.argmin(axis=0), np.arange(len(ratio))], misses.min(axis=0) + 1e-9
    angle = j * longitudes[:, outer] - (j - order) * longitudes[:, inner] - order * np.angle(relative)
    width = np.sqrt((masses[inner] + masses[outer]) * crossing**order) / (1 - ratio)
    return _Resonance(
        width / miss, np.abs(np.exp(1j * angle).mean(axis=0)), (j * (ratio - 1) + order) * rates[inner]
    )


def _resonances(masses: Array, rates: Array, longitudes: Array, apses: Array) -> Measures:
    found, own = {}, [_nearest_resonance(masses, rates, longitudes, apses, order) for order in (1, 2, 3)]
    for order, resonance in enumerate(own, 1):
        found[f"resonance_{order}"] = resonance.strength
        found[f"circulation_{order}"] = 1 - resonance.stillness
    for order in (1, 2):
        across = _nearest_resonance(masses, rates, longitudes, apses, order, apart=2)
        found[f"resonance_{order}_across"] = _of_trios(across.strength)
    # Two pairs that slip past their resonances at one rate are in a strong three-body resonance.
    first = own[0].beat
    mismatch = np.abs(np.diff(first)) / (np.abs(first[:-1]) + np.abs(first[1:]) + 1e-30)
    found["beat_mismatch"] = -_of_pair(-np.pad(mismatch, 1, constant_values=1))
    found["beat"] = np.abs(first) / rates[:-1]
    return found


def _pace(longitudes: Array, rates: Array) -> Measures:
    """How the ratio of periods changes. Longitudes sum the motion between samples, which spacing misses."""
    turns = np.exp(1j * np.diff(longitudes, axis=1))
    usual = math.tau * RUN_ORBITS / SAMPLES * rates / rates[0]
    hurry = np.angle(turns * turns[0].mean(axis=0).conj()) / usual
    ratios = np.pad(np.diff(hurry) / (1 - rates[1:] / rates[:-1]), ((0, 0), (1, 0), (0, 0)), "edge")
    quarters, halves = _windowed(ratios), _windowed(ratios, 2)
    return {
        "pace_swing": ratios.std(axis=(0, 1)),
        "pace_drift_quick": _windowed(ratios, 16).std(axis=1).mean(axis=0),
        "pace_drift": quarters.std(axis=1).mean(axis=0),
        "pace_drift_slow": halves.std(axis=1).mean(axis=0),
        "pace_spread": halves[:, -1].std(axis=0),
        "pace_spread_nudged": np.abs(halves[2, -1] - halves[0, -1]),
    }


def _windowed(series: Array, windows: int = 4) -> Array:
    """(copy, window, pair), from (copy, sample, pair)."""
    # A smooth window averages an oscillation away far better than a flat one, and so leaves the slow drift.
    taper = np.hanning(SAMPLES // windows + 2)[1:-1]
    return np.asarray(taper / taper.sum() @ series.reshape(len(series), windows, len(taper), -1))


def _wandering(axes: Array, apses: Array) -> Measures:
    """How spacing and eccentricity change: at all, from window to window, and from copy to copy."""
    gaps = 1 - axes[..., :-1] / axes[..., 1:]
    gap = gaps.mean(axis=(0, 1))
    spacing = _windowed(gaps) / gap
    crossing = _windowed(np.linalg.norm(np.diff(apses, axis=-2), axis=-1)) / gap
    return {
        "spacing_swing": gaps.std(axis=(0, 1)) / gap,
        "spacing_range": np.ptp(gaps, axis=(0, 1)) / gap,
        "spacing_drift": spacing.std(axis=1).mean(axis=0),
        "spacing_spread": spacing[:, -1].std(axis=0),
        "spacing_spread_early": spacing[:, 0].std(axis=0),
        "crossing_drift": crossing.std(axis=1).mean(axis=0),
        "crossing_spread": crossing[:, -1].std(axis=0),
    }


def _divergence(run: Planets, axes: Array) -> Measures:
    """How far the copies part, over how far the nudge would part planets that did not pull on each other."""
    apart = np.linalg.norm(run.offsets[1:] - run.offsets[0], axis=-1) / axes
    turned = math.tau * RUN_ORBITS * (axes[0] / axes) ** 1.5
    # A share more speed makes the period longer by three times that share.
    growth = _of_pair(np.maximum.accumulate(apart, axis=1) / (3 * NUDGES[1:, None, None] * (turned + 1)))
    return {
        "growth_early": growth[0, SAMPLES // 16] * 16,
        "growth_midway": growth[0, SAMPLES // 4] * 4,
        "growth": growth[0, -1],
        "growth_lately": growth[0, -1] / growth[0, SAMPLES // 2] / 2,
        "growth_nudged": growth[1, -1],
        "growth_pushed": growth[2, -1],
        "growth_pushed_lately": growth[2, -1] / growth[2, SAMPLES // 2] / 2,
    }
