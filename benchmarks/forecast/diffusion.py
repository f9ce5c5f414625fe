"""How long four or more chaotic planets last.

Among so many, resonances form one connected web, along which spacing diffuses until two planets meet. So the
time that is left goes as a power of how far the spacing has lately wandered. The doublings of lifetimes.py
are too hopeful here, since they must pass that slow trend through a dozen regressions.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm

from benchmarks.forecast.draw import family
from benchmarks.forecast.long_runs import ENDS, SHORT, WINDOWS_PER_DOUBLING, has_parted, wandering


def diffuses(group, window):
    """A resonant chain's wandering does not grow with time, chaotic or not."""
    unchained = np.array([family(number) != "chain" for number in group.numbers], bool)
    return has_parted(group.history[:, window]) & unchained & (group.history["apart"].shape[-1] > 3)


def log_wandering(group, window):
    return np.log(wandering(group.history[:, : window + 1]).max(axis=1))


def examples_in(group):
    """At each doubling: the wandering, the time then left to the run over its age, and whether it fell."""
    for window in range(SHORT + WINDOWS_PER_DOUBLING, len(ENDS) - 1, WINDOWS_PER_DOUBLING):
        some = group.where(diffuses(group, window) & (group.last + group.fallen > window))
        end = ENDS[some.last] * 2 ** (some.fallen / 2 / WINDOWS_PER_DOUBLING)  # a fall is mid-window
        yield log_wandering(some, window), np.log(end / ENDS[window] - 1), some.fallen


class Diffusion(NamedTuple):
    """The logarithm of the time left, over the age, is normal about intercept − power × log wandering."""

    intercept: float
    power: float
    scatter: float

    @staticmethod
    def fitted(groups):
        examples = (example for group in groups for example in examples_in(group))
        wander, left, fallen = map(np.concatenate, zip(*examples))

        def loss(numbers):
            spread = Diffusion(*numbers).spread(wander)
            return -np.where(fallen, spread.logpdf(left), spread.logsf(left)).sum()

        return Diffusion(*minimize(loss, [-5, 1, 2], method="Nelder-Mead").x)

    def spread(self, wander):
        return norm(self.intercept - self.power * wander, self.scatter)

    def chances(self, group, window, orbits):
        return self.spread(log_wandering(group, window)).sf(np.log(orbits / ENDS[window] - 1))
