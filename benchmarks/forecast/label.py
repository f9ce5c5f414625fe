"""Measures the first COUNT systems over the short run, and follows them on.

python -m benchmarks.forecast.label LIBRARY FOLDER COUNT
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.forecast.draw import draw
from benchmarks.forecast.library import Library, rows_of
from benchmarks.forecast.long_runs import ENDS, empty_history, follow_window, is_followed
from orbits.lab.stability.forecast.measures import Upsets, logarithms, measure

BATCH = 200
"""Short runs in memory at once."""
ROUND = 1850
"""Systems between saves. A run that was cut short goes on from the last round that it finished."""


def measured(library, starts):
    """By place in `starts`, the logarithms of the measures of each that the short run did not upset."""
    found = {}
    for first in range(0, len(starts), BATCH):
        runs = enumerate(library.probe(starts[first : first + BATCH]), first)
        found |= {place: logarithms(measure(run)) for place, run in runs if not Upsets.of(run).any()}
    return found


def label(library, numbers, starts, path):
    """Saves the history of each such system, and each measure's logarithm as (system, pair)."""
    if not (found := measured(library, starts)):
        return
    calm = list(found)
    numbers, rows = numbers[calm], starts[calm, :2]
    history = empty_history(rows)
    for window in range(len(ENDS)):
        follow_window(library, rows, history, window, is_followed(numbers, history, window, window - 1))
    logs = {name: np.array([found[place][name] for place in calm]) for name in found[calm[0]]}
    fallen = rows["fallen"][:, 0] > 0
    np.savez_compressed(path, numbers=numbers, history=history, fallen=fallen, **logs)
    print(f"{path.name}: of {len(starts)}, {len(calm)} were measured, and {fallen.sum()} of those fell")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="wisdom_holman.cpp, built")
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, args.count, ROUND):
        systems = {number: rows_of(draw(number)) for number in range(first, min(first + ROUND, args.count))}
        for size in sorted({rows["mass"].shape[1] for rows in systems.values()}):
            numbers = np.array([number for number, rows in systems.items() if rows["mass"].shape[1] == size])
            path = args.folder / f"{size}-planets-from-{first:06}.npz"
            if not path.exists():
                label(Library(args.library), numbers, np.stack([systems[number] for number in numbers]), path)
