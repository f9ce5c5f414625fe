"""The fitted part: from the measures of each pair of neighbours, the risk that it brings the system down.

benchmarks/forecast/fit.py writes model.json.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array
from orbits.lab.stability.forecast.measures import Measures


def pair_inputs(logs: Measures, ranges: dict[str, list[float]]) -> Array:
    """(..., pair, input): a pair's own measures, those of the more crowded pair beside it, and its place.

    `ranges` has the low and high of each measure's logarithm. Beyond them, it counts as no more extreme.
    """
    own = np.stack([np.interp(logs[name], ends, [-2, 2]) for name, ends in ranges.items()], axis=-1)
    systems = [(0, 0)] * (own.ndim - 2)
    beside = np.pad(own, [*systems, (1, 1), (0, 0)])
    closeness = np.pad(np.exp(logs["closeness"]), [*systems, (1, 1)])
    inner, outer = closeness[..., :-2], closeness[..., 2:]
    neighbour = np.where((inner > outer)[..., None], beside[..., :-2, :], beside[..., 2:, :])
    other_side = 4 * np.minimum(np.minimum(inner, outer), 1)
    place = np.stack([np.sign(outer - inner), inner > 0, outer > 0, other_side], axis=-1)
    return np.concatenate([own, neighbour, place], axis=-1)


class SurvivalModel(NamedTuple):
    """A network with one hidden layer, from a pair's inputs to its log odds of falling."""

    ranges: dict[str, list[float]]
    hidden_weights: Array
    """(input, unit)."""
    hidden_biases: Array
    weights: Array
    bias: Array

    def hidden(self, inputs: Array) -> Array:
        return np.asarray(np.tanh(inputs @ self.hidden_weights + self.hidden_biases))

    def hazards(self, logs: Measures) -> Array:
        """Each pair's, over 10⁹ orbits: the system lasts with a chance of exp(−their sum)."""
        log_odds = self.hidden(pair_inputs(logs, self.ranges)) @ self.weights + self.bias
        return np.asarray(np.logaddexp(0, log_odds))


@cache
def fitted_model() -> SurvivalModel:
    saved = json.loads((files(__package__) / "model.json").read_text(encoding="utf-8"))
    return SurvivalModel(saved.pop("ranges"), **{name: np.array(values) for name, values in saved.items()})
