"""Scores the forecast on others' runs of 10⁹ orbits, from SPOCK's source.

    python -m benchmarks.forecast.outside SPOCK_FOLDER [--random LABELS.csv] [--resonant STARTS.csv]

The folder is the unpacked source of spock 2.1.1. The labels of its `random` set are in its repository.
"""

import argparse
import csv
import math
import random
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.forecast.scores import calibration, summary
from orbits.lab.stability.forecast import forecast
from orbits.lab.stability.forecast.planets import Planets

SOME = slice(17, None, 70)  # of the 17,500 five-planet systems


def rows_in(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def from_elements(masses, axes, e, anomalies, turns):
    """Jacobi elements, with true anomalies. `turns` are node, inclination and argument of periapsis."""
    latus, zero = axes * (1 - e**2), np.zeros(len(masses))
    offsets = latus / (1 + e * np.cos(anomalies)) * np.array([np.cos(anomalies), np.sin(anomalies), zero])
    motions = np.sqrt((1 + masses.cumsum()) / latus) * np.array(
        [-np.sin(anomalies), e + np.cos(anomalies), zero]
    )
    turn = Rotation.from_euler("ZXZ", turns)
    planets = Planets(masses, turn.apply(offsets.T), turn.apply(motions.T))
    return [1, *masses], *(np.pad(v, ((1, 0), (0, 0))) for v in (planets.positions, planets.velocities))


def resonant_trios(starts):
    for row in rows_in(starts):
        table = np.array(
            [[row[f"p{k}{key}"] for key in ("m", "x", "y", "z", "vx", "vy", "vz")] for k in range(4)], float
        )
        yield (table[:, 0] * math.tau**2, table[:, 1:4], table[:, 4:]), row["Stable"] == "True"


def random_trios(labels):
    """The labels hold no starts, but each follows from its number, as the seed of Python's generator."""
    for row in rows_in(labels):
        draw = random.Random(int(row["runstring"].removesuffix(".bin"))).uniform
        masses, axes = 10 ** np.array([draw(-7, -4) for _ in range(3)]), [1.0]
        for pair in masses[:-1] + masses[1:]:
            axes.append(axes[-1] * (1 + draw(1, 30) * math.cbrt(pair / 3)))
        inward, outward = np.diff(axes) / axes[1:], np.diff(axes) / axes[:-1]
        most = [outward[0], min(inward[0], outward[1]), inward[1]]
        least = np.maximum([0, *(masses[:-1] / inward**2)], [*(masses[1:] / outward**2), 0])
        e = np.minimum([10 ** draw(*np.log10(limits)) for limits in zip(least, most)], 0.999)
        tilts = [10 ** draw(-3, -1) for _ in range(3)]
        apses, nodes, anomalies = np.array([[draw(0, math.tau) for _ in range(3)] for _ in range(3)]).T
        turns = np.column_stack([nodes, tilts, apses - nodes])
        yield from_elements(masses, np.array(axes), e, anomalies, turns), row["Stable"] == "True"


def five_planet_column(folder, kind, key):
    files = (
        folder / f"paper_plots/alysa-datafiles/{kind}_delta_{gaps}.npz" for gaps in ("2_to_10", "10_to_13")
    )
    return np.concatenate([np.load(file)[key].T for file in files])[SOME]


def five_earths(folder):
    """Evenly spaced, on circles in one plane (Obertas et al. 2017)."""
    starts = (five_planet_column(folder, "initial_conditions", key) for key in "af")
    for axes, anomalies, years in zip(*starts, five_planet_column(folder, "merged_output_files", "t_exit")):
        system = from_elements(np.full(5, 3.0035e-6), axes, np.zeros(5), anomalies, np.zeros((5, 3)))
        yield system, years / axes[0] ** 1.5 >= 1e9


def score(label, cases):
    chances, lasted = np.array([(forecast(*system).survival, lasts) for system, lasts in cases], float).T
    lasted, answered, open_ = lasted > 0, ~np.isnan(chances), chances > 0
    print(f"{label}: no answer for {(~answered).sum()}, of which {lasted[~answered].sum()} lasted")
    print(summary("  all that it answers", chances[answered], lasted[answered]))
    print(summary("  those not seen to fall", chances[open_], lasted[open_]))
    print(calibration(chances[answered], lasted[answered]))
    return chances, lasted


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--random", type=Path, help="labels of the random trios")
    parser.add_argument("--resonant", type=Path, help="more resonant trios, with the columns of the 100")
    args = parser.parse_args()
    folder = args.folder
    score("100 resonant trios", resonant_trios(folder / "spock/test/test100ResTest.csv"))
    if args.resonant:
        score("more resonant trios", resonant_trios(args.resonant))
    if args.random:
        score("random trios", random_trios(args.random))
    _, lasted = score("five Earths", five_earths(folder))
    theirs = np.load(folder / "paper_plots/alysa-datafiles/spockprobs.npz")["probs"][SOME]
    print(summary("  SPOCK's published chances", theirs, lasted))
