"""Published criteria for neighbouring planets. Masses are shares of the star's; arrays run over planets from
the inside out, and results over adjacent pairs or trios."""

import math

import numpy as np
from scipy.special import hyp2f1

from ballistics.kernels.vector import Array


def mutual_hill_radii(masses: Array, axes: Array) -> Array:
    return np.asarray(np.cbrt((masses[:-1] + masses[1:]) / 3) * (axes[..., :-1] + axes[..., 1:]) / 2)


def hill_ratio(masses: Array, axes: Array, deficit: Array | float) -> Array:
    """Below 1, two planets with this angular momentum deficit between them can never meet.

    This is Hill stability, to leading order in the masses: the deficit, plus the part that their own pull
    stands in for, over the deficit that would bring massless orbits to the limit.
    """
    alpha, gamma, mass = axes[:-1] / axes[1:], masses[:-1] / masses[1:], masses[:-1] + masses[1:]
    needed = (1 + gamma) ** 1.5 * np.sqrt(alpha / (gamma + alpha))
    pull = needed * (np.sqrt(1 + 3 ** (4 / 3) * mass ** (2 / 3) * gamma / (1 + gamma) ** 2) - 1)
    spare = np.maximum(gamma * np.sqrt(alpha) + 1 - needed, 1e-30)
    return np.asarray((deficit / (masses[1:] * np.sqrt(axes[1:])) + pull) / spare)


def two_body_overlap(masses: Array, axes: Array, relative_eccentricity: Array, apart: int = 1) -> Array:
    """The share of period ratios that a pair's resonances cover; at 1 they overlap (Hadden & Lithwick 2018,
    in the form of Tamayo et al. 2021). The two planets are so many places `apart`."""
    gap = 1 - axes[:-apart] / axes[apart:]
    crossing = np.clip(relative_eccentricity / gap, 1e-9, 0.99)
    return np.asarray(
        (1.8 / gap) ** 2 * np.sqrt(masses[:-apart] + masses[apart:]) / (-np.log(crossing)) ** 1.5
    )


def three_body_overlap(masses: Array, axes: Array) -> Array:
    """The spacing at which a trio's three-body resonances overlap, over the spacing that it has (Petit et
    al. 2020, equations 21, 45, 53 and 59)."""
    inner, outer = axes[:-2] / axes[1:-1], axes[1:-1] / axes[2:]
    first, second, third = masses[:-2], masses[1:-1], masses[2:]
    eta = inner**1.5 * (1 - outer**1.5) / (1 - (inner * outer) ** 1.5)
    mass = np.sqrt(first * third + second * (third * (eta / inner) ** 2 + first * ((1 - eta) * outer) ** 2))
    limit = (4 / 3 * math.sqrt(76 / math.pi) * mass * (eta * (1 - eta)) ** 1.5) ** 0.25
    return np.asarray(limit * (1 / (1 - inner) + 1 / (1 - outer)))


def secular_modes(masses: Array, axes: Array) -> Array:
    """(planet, mode): the patterns of eccentricity that precess as one, in Laplace-Lagrange theory."""
    outer = np.maximum.outer(axes, axes)
    alpha = np.minimum.outer(axes, axes) / outer * (1 - np.eye(len(axes)))
    coupling = np.outer(masses, masses) * alpha / (4 * outer)
    first = 3 * alpha * hyp2f1(1.5, 2.5, 2, alpha**2)
    second = 3.75 * alpha**2 * hyp2f1(1.5, 3.5, 3, alpha**2)
    root = np.sqrt(masses * np.sqrt(axes))
    matrix = (np.diag((coupling * first).sum(axis=1)) - coupling * second) / np.outer(root, root)
    return np.asarray(np.linalg.eigh(matrix)[1] / root[:, None])
