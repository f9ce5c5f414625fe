"""Scores the method on our own runs: each quarter of them, by a fit to the other three.

python -m benchmarks.forecast.evaluate FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.forecast.draw import family
from benchmarks.forecast.fit import fit
from benchmarks.forecast.labelled import load
from benchmarks.forecast.lifetimes import Lifetimes
from benchmarks.forecast.long_runs import COMMON, ENDS, is_followed
from benchmarks.forecast.scores import auc
from orbits.lab.stability.forecast.scope import HORIZON

FOLDS = 4
FAR = 36
"""The window that ends at 1.3 × 10⁶ orbits."""


def cross_validated(groups):
    """Each system's family, its forecast, and its outcome as `Lifetimes` carries it on."""
    found = []
    for fold in range(FOLDS):
        rest = [group.where(group.numbers % FOLDS != fold) for group in groups]
        model, lifetimes = fit(rest), Lifetimes.fitted(rest)
        for held in (group.where(group.numbers % FOLDS == fold) for group in groups):
            chances = np.exp(-model.hazards(held.logs).sum(axis=-1))
            found += zip(map(family, held.numbers), chances, lifetimes.chances(held, HORIZON))
    return map(np.array, zip(*found))


def carried_on(groups):
    """For runs that were meant to go far: the chance of that from the common run alone, and the outcome."""
    lifetimes, found = Lifetimes.fitted([group.up_to(COMMON) for group in groups]), []
    for group in groups:
        meant = (group.last >= COMMON) & is_followed(group.numbers, group.history, FAR, judged_at=COMMON)
        far = group.where(meant & (group.fallen | (group.last >= FAR)))
        found += zip(lifetimes.chances(far.up_to(COMMON), ENDS[FAR]), far.last >= FAR)
    return map(np.array, zip(*found))


def line(label, chances, lasted):
    return (
        f"{label:<10} {len(lasted):>5} systems  AUC {auc(chances, lasted):.3f}  "
        f"forecast {chances.mean():.1%}, lasted {lasted.mean():.1%}"
    )


if __name__ == "__main__":
    labelled = load(Path(sys.argv[1]))
    families, chances, lasted = cross_validated(labelled)
    for name in np.unique(families):
        print(line(name, chances[families == name], lasted[families == name]))
    print(line(f"From {ENDS[COMMON]:,.0f} orbits to {ENDS[FAR]:,.0f}:", *carried_on(labelled)))
    for window in (COMMON, (COMMON + FAR) // 2, len(ENDS) - 1):
        cut = [group.up_to(window) for group in labelled]
        lifetimes = Lifetimes.fitted(cut)
        share = np.concatenate([lifetimes.chances(group, HORIZON) for group in cut]).mean()
        print(f"From runs cut at {ENDS[window]:,.0f} orbits, {share:.1%} of all would last")
