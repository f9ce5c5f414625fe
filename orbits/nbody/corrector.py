"""The symplectic corrector (Wisdom, Holman & Touma 1996), which also carries output to between steps.

Wisdom-Holman's kicks sum the perturbation by the midpoint rule. To first order in the masses, its error
is Euler and Maclaurin's end term, which depends only on the perturbation near the present moment. So a walk
along the Kepler orbits, a few steps each way with a small kick at each stop, takes it off. The same kicks can
add the integral over part of a step.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from ballistics.kernels.vector import Array

# In half steps. Out and back on either side, so that no drift is longer than a step.
_STOPS = (2, 4, 6, 8, 7, 5, 3, 1, 0, -1, -3, -5, -7, -8, -6, -4, -2)
_DRIFTS = np.diff([0, *_STOPS, 0]) / 2
_POWERS = np.arange(len(_STOPS) + 1.0)


def _kicks() -> Array:
    """(stop, power): each kick, as a polynomial in the share of a step. Its last stop is the output."""
    bernoulli = [Fraction(1)]
    for n in range(1, len(_STOPS) + 1):
        bernoulli.append(
            -sum((math.comb(n + 1, k) * b for k, b in enumerate(bernoulli)), Fraction()) / (n + 1)
        )
    # What the midpoint rule leaves out of the integral of tⁿ⁻¹ up to zero: −Bₙ(½) / n.
    end_terms = [(1 - Fraction(2, 2**n)) * bernoulli[n] / n for n in range(1, len(bernoulli))]
    kicks = np.zeros((len(_POWERS), len(_POWERS)))
    for row, stop in enumerate(_STOPS):
        basis = [Fraction(1)]  # Lagrange's, lowest power first
        for other in set(_STOPS) - {stop}:
            terms = zip([Fraction(), *basis], [*basis, Fraction()])
            basis = [(2 * low - other * same) / (stop - other) for low, same in terms]
        kicks[row, 0] = sum(term * end for term, end in zip(basis, end_terms))
        kicks[row, 1:] = [term / n for n, term in enumerate(basis, 1)]
    return kicks


@cache
def _walks() -> tuple[Array, Array]:
    """For a step of 1, the (drift, kick) rows of `to_real` as polynomials, and those of `to_mapped`."""
    forth, kicks = np.zeros((len(_DRIFTS), 2, len(_POWERS))), _kicks()
    forth[:, 0, 0], forth[-1, 0, 1], forth[:, 1] = _DRIFTS, 1.0, kicks
    return forth, -np.column_stack([_DRIFTS[::-1], np.append(kicks[-2::-1, 0], 0.0)])


def to_real(step: float, owed: float, rest: float) -> Array:
    """(drift, kick) rows, from the map's variables `owed` before a step's end to real ones `rest` after."""
    stages: Array = np.add.reduce(_walks()[0] * (rest / step) ** _POWERS, axis=2) * step
    stages[0, 0] += owed
    return stages


def to_mapped(step: float) -> Array:
    """The same walk backwards."""
    return _walks()[1] * step
