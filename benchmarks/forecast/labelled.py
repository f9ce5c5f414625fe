"""Reads what label.py saved."""

from typing import NamedTuple

import numpy as np

from benchmarks.forecast.long_runs import windows_passed


class Labelled(NamedTuple):
    """Systems with one number of planets, which came through the short run."""

    numbers: np.ndarray
    logs: dict
    history: np.ndarray
    fallen: np.ndarray

    @property
    def last(self):
        """The last window that each came through. If it fell, that was in the next."""
        return windows_passed(self.history) - 1

    def where(self, chosen):
        logs = {name: values[chosen] for name, values in self.logs.items()}
        return Labelled(self.numbers[chosen], logs, self.history[chosen], self.fallen[chosen])

    def up_to(self, window):
        """As if no run had gone further."""
        history = self.history.copy()
        history[:, window + 1 :] = np.nan
        return self._replace(history=history, fallen=self.fallen & (self.last < window))


def load(folder):
    """A group for each number of planets."""
    groups = []
    for size in sorted({path.name.partition("-")[0] for path in folder.glob("*.npz")}):
        rounds = [np.load(path) for path in sorted(folder.glob(f"{size}-*.npz"))]
        saved = {name: np.concatenate([one[name] for one in rounds]) for name in rounds[0]}
        numbers, history, fallen = (saved.pop(name) for name in ("numbers", "history", "fallen"))
        groups.append(Labelled(numbers, saved, history, fallen))
    return groups
