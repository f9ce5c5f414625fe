"""A picture of a trial."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from orbits.lab.plots import label, new_figure
from orbits.lab.trials.firing import METHODS

if TYPE_CHECKING:
    from orbits.lab.trials.report import TrialReport

STYLES = dict(zip(METHODS, [("#d55e00", "v"), ("#0072b2", "s"), ("#009e73", "o")]))
LEAST_MISS = 1e-3
"""Metres. Nearer misses are drawn here, which leaves the room to those that matter."""


def trial_figure(report: "TrialReport") -> Figure:
    title = f"Aiming trial in {report.world}, seed {report.seed}"
    figure = new_figure(title, 2.5 + 3.4 * len(report.targets), 7.5)
    rows = figure.subplots(2, len(report.targets), sharey="row", squeeze=False, height_ratios=[3, 2])
    for target, above, below in zip(report.targets, *rows):
        _misses(above, report, target)
        _hit_rates(below, report, target)
    rows[0, 0].set_ylabel("closest approach (m)")
    rows[0, 0].yaxis.set_major_formatter(
        lambda miss, _: f"≤ {miss:g}" if miss <= LEAST_MISS else f"{miss:,g}"
    )
    rows[1, 0].set_ylabel("hit rate")
    figure.legend(*rows[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _misses(axes: Axes, report: "TrialReport", target: str) -> None:
    shots = [shot for shot in report.shots if shot.target == target and shot.misses]
    for method, (colour, marker) in STYLES.items():
        misses = [max(shot.misses[method], LEAST_MISS) for shot in shots]
        axes.plot(
            [shot.tilt_deg for shot in shots], misses, marker, color=colour, ms=4, alpha=0.8, label=method
        )
    radius = report.hit_radius
    axes.axhline(max(radius, LEAST_MISS), color="0.3", lw=1, ls="--", label=f"a hit: within {radius:g} m")
    axes.set(title=f"{target} targets", yscale="log", xlim=(0, 180), xticks=range(0, 181, 45))
    axes.set_xlabel("tilt of the shooter's up from world +Z (°)")
    axes.grid(alpha=0.3)


def _hit_rates(axes: Axes, report: "TrialReport", target: str) -> None:
    places = np.arange(len(report.bodies))
    rates = {
        (body, score.method): np.nan if score.hit_rate is None else score.hit_rate
        for body in report.bodies
        for score in report.scores(body)
        if score.target == target
    }
    for column, (method, (colour, _)) in enumerate(STYLES.items()):
        # The edge keeps a rate of zero in sight.
        heights = [rates[body, method] for body in report.bodies]
        axes.bar(places + 0.27 * (column - 1), heights, 0.22, color=colour, edgecolor=colour, linewidth=2)
    axes.set_xticks(places, [label(body) for body in report.bodies], rotation=30, ha="right")
    axes.set(ylim=(-0.03, 1.03), xlabel="fired from")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
