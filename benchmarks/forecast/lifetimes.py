"""Carries runs that ended early on to 10⁹ orbits.

Diffusion has no time scale of its own, so a system that shows the same signs at 10⁴ orbits and at 10⁷ is
taken to have the same prospects for the next doubling of its age. Every doubling of every run is then an
example of one step, from signs to a fall or to new signs. The chance of lasting k doublings is that of coming
through one and then lasting k - 1, so one logistic regression after another builds it up.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from benchmarks.forecast.diffusion import Diffusion, diffuses
from benchmarks.forecast.long_runs import (
    ENDS,
    RECENT,
    SHORT,
    WINDOWS_PER_DOUBLING,
    gaps,
    growth,
    has_parted,
    is_followed,
    wandering,
)

DOUBLINGS = 17
"""From the short run's 10⁴ orbits to just past 10⁹."""
RIDGE = 1.0


def ramp(values, low, high):
    """From 0 at `low` or less to 1 at `high` or more, by the logarithm."""
    return np.log(np.clip(values, low, high) / low) / np.log(high / low)


def greatest(values):
    """Over each system's pairs or planets."""
    return values.max(axis=1)


def second_greatest(values):
    return np.sort(np.pad(values, [(0, 0), (1, 0)]), axis=1)[:, -2]


def signs(group, window):
    """(system, sign): what each run had shown by the end of this window."""
    history = group.history[:, : window + 1]
    criteria = {name: np.exp(logs) for name, logs in group.logs.items()}
    # These are (system, window, pair). Orbits cross where `crossing` reaches 1.
    gap = gaps(history)
    crossing, crossing_most = (history[name][..., 1:] / gap for name in ("relative", "relative_most"))
    # These are (system, pair).
    wander, wander_ever = wandering(history), np.ptp(np.log(gap), axis=1)
    lately, ever = crossing_most[:, -RECENT:].max(axis=1), crossing_most.max(axis=1)
    parted, pairs = has_parted(history), gap.shape[-1]

    found = [
        1,
        # In a young run, much of what looks like wandering is a slow swing. That fades with age.
        2 * np.sqrt(ENDS[SHORT] / ENDS[window]),
        # Chaos, and for how many doublings it has been plain.
        ramp(greatest(growth(history, window)), 1, 30),
        np.minimum(parted.sum(axis=1) / WINDOWS_PER_DOUBLING / 3, 1),
        # Spacing. One pair may wander within a resonance for ever; two that wander together seldom do.
        *(ramp(greatest(wander), low, 30 * low) for low in (1e-7, 3e-6, 1e-4, 3e-3)),
        *(ramp(greatest(wander_ever), low, 30 * low) for low in (1e-4, 3e-3)),
        *(ramp(second_greatest(wander), low, 100 * low) for low in (1e-6, 1e-4)),
        ramp(second_greatest(wander) / greatest(wander), 0.01, 1),
        ramp(gap[:, -1].min(axis=1), 0.02, 0.5),
        # Eccentricity.
        ramp(greatest(crossing[:, -RECENT:].std(axis=1)), 1e-4, 0.1),
        ramp(greatest(lately), 0.02, 0.3),
        ramp(greatest(lately), 0.3, 1.5),
        ramp(greatest(ever), 0.3, 1.5),
        # The criteria, as the short run measured them.
        ramp(greatest(criteria["mass"]), 1e-7, 1e-2),
        ramp(greatest(criteria["three_body_overlap"]), 0.3, 1.2),
        ramp(greatest(criteria["two_body_overlap_secular"]), 0.03, 3),
        ramp(greatest(criteria["crossing_secular"]), 0.1, 1.5),
        ramp(greatest(criteria["hill_ratio"]), 0.3, 3),
        ramp(greatest(criteria["deficit_ratio"]), 0.3, 10),
        ramp(second_greatest(criteria["deficit_ratio"]), 0.1, 3),
        # The number of planets.
        pairs == 1,
        pairs > 2,
        (pairs > 2) * ramp(greatest(criteria["three_body_overlap"]), 0.5, 1.2),
        (pairs > 2) * ramp(greatest(wander), 1e-5, 1e-2),
    ]
    table = np.column_stack(np.broadcast_arrays(*found))
    # Chaotic systems may differ from the rest in every weight.
    return np.hstack([table, table * parted[:, -1:]])


class Doublings(NamedTuple):
    """One row for each doubling of each run."""

    before: np.ndarray
    after: np.ndarray
    """Signs, which are 0 after a fall."""
    lasted: np.ndarray


def doublings_in(group):
    for start in range(SHORT, len(ENDS) - WINDOWS_PER_DOUBLING, WINDOWS_PER_DOUBLING // 2):
        end = start + WINDOWS_PER_DOUBLING
        # Only runs that were meant to reach the end count, or falls would seem commoner than they are.
        meant = (group.last >= start) & is_followed(group.numbers, group.history, end, judged_at=start)
        some = group.where(meant & (group.fallen | (group.last >= end)))
        if len(some.numbers):
            yield Doublings(signs(some, start), np.nan_to_num(signs(some, end)), some.last >= end)


def logistic_regression(inputs, chances, weights):
    """By Newton's method, from these first weights."""
    ridge = np.diag([0, *[RIDGE] * (len(weights) - 1)])  # the first input is the constant
    for _ in range(50):
        found = expit(inputs @ weights)
        curvature = (inputs.T * found * (1 - found)) @ inputs + ridge
        step = np.linalg.solve(curvature, inputs.T @ (chances - found) - ridge @ weights)
        weights = weights + step
        if np.abs(step).max() < 1e-5:
            return weights
    raise ArithmeticError("the regression did not settle")


class Lifetimes(NamedTuple):
    weights: np.ndarray
    """(doublings - 1, sign): they give the log odds of lasting so many doublings more."""
    diffusion: Diffusion

    @staticmethod
    def fitted(groups):
        steps = (step for group in groups for step in doublings_in(group))
        before, after, lasted = map(np.concatenate, zip(*steps))
        weights, onward = [np.zeros(before.shape[1])], 1.0
        for _ in range(DOUBLINGS):
            weights.append(logistic_regression(before, lasted * onward, weights[-1]))
            onward = expit(after @ weights[-1])
        return Lifetimes(np.array(weights[1:]), Diffusion.fitted(groups))

    def chances(self, group, orbits):
        """Of each system's lasting so many orbits, past the end of its run, given all that the run showed."""
        found = np.zeros(len(group.numbers))
        for window in np.unique(group.last[~group.fallen]):
            here = (group.last == window) & ~group.fallen
            doublings = round(np.log2(orbits / ENDS[window]))
            some = group.where(here)
            found[here] = np.where(
                diffuses(some, window),
                self.diffusion.chances(some, window, orbits),
                expit(signs(some, window) @ self.weights[doublings - 1]),
            )
        return found
