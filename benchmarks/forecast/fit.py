"""Fits the model by penalised maximum likelihood, and writes model.json.

python -m benchmarks.forecast.fit FOLDER
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.forecast.labelled import load
from benchmarks.forecast.lifetimes import Lifetimes
from orbits.lab.stability.forecast import model as model_module
from orbits.lab.stability.forecast.model import SurvivalModel, pair_inputs
from orbits.lab.stability.forecast.scope import HORIZON

UNITS = 16
RIDGE, NEIGHBOUR_RIDGE = 4, 12


def usual_range(logs):
    low, middle, high = np.quantile(logs, [0.002, 0.5, 0.998])
    # A measure that can be exactly 0 has a logarithm with no floor of its own.
    return np.round([max(low, middle - 10), high], 2).tolist()


def loss_and_gradient(model, inputs, pairs, lasted):
    """`inputs` are (pair, input), system after system, and `pairs` says how many each system has."""
    hidden = model.hidden(inputs)
    log_odds = hidden @ model.weights + model.bias
    hazard = np.add.reduceat(np.logaddexp(0, log_odds), pairs.cumsum() - pairs) + 1e-9
    fall = -np.expm1(-hazard)
    loss = lasted * hazard - (1 - lasted) * np.log(fall)

    by_hazard = lasted - (1 - lasted) * (1 - fall) / fall
    by_odds = by_hazard.repeat(pairs) * expit(log_odds)
    by_unit = np.outer(by_odds, model.weights) * (1 - hidden**2)
    gradients = inputs.T @ by_unit, by_unit.sum(axis=0), by_odds @ hidden, by_odds.sum()
    return loss.sum(), np.concatenate(gradients, axis=None)


def fit(groups):
    lifetimes = Lifetimes.fitted(groups)
    lasted = np.concatenate([lifetimes.chances(group, HORIZON) for group in groups])
    ranges = {
        name: usual_range(np.concatenate([group.logs[name] for group in groups], axis=None))
        for name in groups[0].logs
    }
    systems = [system for group in groups for system in pair_inputs(group.logs, ranges)]
    inputs, pairs = np.concatenate(systems), np.array([len(system) for system in systems])

    by_input = np.full(inputs.shape[1], RIDGE)
    by_input[len(ranges) : 2 * len(ranges)] = NEIGHBOUR_RIDGE
    ridge = np.concatenate([by_input.repeat(UNITS), np.zeros(UNITS), np.full(UNITS, RIDGE), [0]])

    def model_of(numbers):
        hidden_weights, hidden_biases, weights, (bias,) = np.split(numbers, [-2 * UNITS - 1, -UNITS - 1, -1])
        return SurvivalModel(ranges, hidden_weights.reshape(-1, UNITS), hidden_biases, weights, bias)

    def objective(numbers):
        loss, gradient = loss_and_gradient(model_of(numbers), inputs, pairs, lasted)
        return loss + ridge @ numbers**2 / 2, gradient + ridge * numbers

    first = np.random.default_rng(0).normal(0, 0.1, len(ridge))
    return model_of(minimize(objective, first, jac=True, method="L-BFGS-B", options={"maxiter": 600}).x)


def save(model, path):
    arrays = {name: values.round(3).tolist() for name, values in zip(model._fields[1:], model[1:])}
    text = json.dumps({"ranges": model.ranges, **arrays}, indent=1)
    a_row_to_a_line = re.sub(r"\[[^][]*\]", lambda row: json.dumps(json.loads(row[0])), text)
    path.write_text(f"{a_row_to_a_line}\n", encoding="utf-8")


if __name__ == "__main__":
    save(fit(load(Path(sys.argv[1]))), Path(model_module.__file__).with_suffix(".json"))
