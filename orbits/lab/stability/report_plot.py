"""The picture of a stability run."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from orbits.files import FilePath
from orbits.lab.plots import label, new_figure, save_figure
from orbits.lab.stability.comparison import Comparison
from orbits.lab.stability.release import Release
from orbits.lab.stability.verdict import CHAOTIC_MEGNO, Outcome
from orbits.nbody.survey import History
from orbits.nbody.system import NOBODY

_MOST_NAMED = 20
_DENSE_TURNS = 12  # samples an orbit, below which a line through them would mislead
_EVENT_COLOUR = "tab:red"
_BODY_COLOURS = [
    f"tab:{name}" for name in ("orange", "green", "blue", "purple", "brown", "pink", "cyan", "olive", "gray")
]


def plot_run(
    title: str,
    release: Release,
    outcome: Outcome,
    comparison: Comparison | None,
    path: FilePath,
) -> None:
    figure = new_figure(title, 14, 8.6)
    orbits, distances, growth, close_up, errors, gaps = figure.subplots(2, 3).flat
    history = outcome.survey.history
    _draw_orbits(orbits, release, history, outcome)
    _draw_close_up(close_up, release, history, outcome)
    _draw_distances(distances, release, history)
    _draw_megno(growth, history)
    _draw_errors(errors, history, outcome)
    _draw_comparison(gaps, release, comparison)
    for axes in (distances, growth, errors):
        axes.set_xlabel("time (s)")
        for event in outcome.events:
            axes.axvline(event.time, color=_EVENT_COLOUR, linewidth=0.8, linestyle=":")
    for axes in figure.axes:
        axes.locator_params(axis="x", nbins=5)
        axes.ticklabel_format(axis="x", scilimits=(-3, 5))
    names = release.names[:_MOST_NAMED]
    dots = [Line2D([], [], color=_colour(body), marker="o", linestyle="") for body in range(len(names))]
    figure.legend(
        dots, map(label, names), loc="outside lower center", ncols=min(len(names), 10), frameon=False
    )
    save_figure(figure, path)


def _colour(body: int) -> str:
    return _BODY_COLOURS[body % len(_BODY_COLOURS)]


def _style(release: Release, history: History, body: int) -> dict[str, Any]:
    interval = history.times[-1] / len(history.times)
    if release.orbits.period[body] > _DENSE_TURNS * interval:
        return {"color": _colour(body), "linewidth": 0.7}
    return {"color": _colour(body), "linestyle": "", "marker": ".", "markersize": 1.2, "rasterized": True}


def _draw_paths(axes: Axes, release: Release, history: History, bodies: list[int], centre: int) -> None:
    positions = history.positions if centre == NOBODY else history.positions - history.positions[:, [centre]]
    for body in reversed(bodies):
        axes.plot(positions[:, body, 0], positions[:, body, 1], **_style(release, history, body))
        axes.plot(*positions[-1, body, :2], "o", color=_colour(body), markeredgecolor="white", zorder=3)
        axes.add_patch(
            Circle(tuple(positions[-1, body, :2]), release.radii[body], color=_colour(body), alpha=0.3)
        )
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", adjustable="datalim")


def _draw_orbits(axes: Axes, release: Release, history: History, outcome: Outcome) -> None:
    _draw_paths(axes, release, history, list(range(len(release.names))), NOBODY)
    axes.set_title("Orbits, from above")
    for name in outcome.events[-1].bodies if outcome.events else ():
        place = history.positions[
            np.searchsorted(history.times, outcome.events[-1].time), release.names.index(name)
        ]
        axes.plot(*place[:2], "o", markersize=14, markerfacecolor="none", color=_EVENT_COLOUR)


def _draw_close_up(axes: Axes, release: Release, history: History, outcome: Outcome) -> None:
    """The family of the body that fails, or else of the most sensitive one."""
    body = (
        release.names.index(outcome.events[0].bodies[-1]) if outcome.events else outcome.survey.most_sensitive
    )
    primary = release.hierarchy.primary
    if outcome.events and len(outcome.events[0].bodies) == 2:
        centre, family = release.names.index(outcome.events[0].bodies[0]), [body]
    else:
        centre = body if primary[body] == NOBODY else int(primary[body])
        inside = (primary == centre) & (release.orbits.size <= release.orbits.size[body])
        family = np.flatnonzero(inside).tolist()
    _draw_paths(axes, release, history, [centre, *family], centre)
    axes.set_title(f"As seen from {label(release.names[centre])}")


def _draw_distances(axes: Axes, release: Release, history: History) -> None:
    distances = np.linalg.norm(release.hierarchy.relative(history.positions), axis=2)
    for body in np.flatnonzero(release.hierarchy.orbiting).tolist():
        axes.plot(history.times, distances[:, body], **_style(release, history, body))
    axes.set(title="Distance from what each body orbits", ylabel="m")
    _logarithmic(axes)


def _draw_megno(axes: Axes, history: History) -> None:
    axes.plot(history.times, history.megno, color="black", linewidth=1)
    axes.axhline(2, color="tab:green", linewidth=0.8, linestyle="--", label="regular")
    axes.axhline(CHAOTIC_MEGNO, color="tab:orange", linewidth=0.8, linestyle="--", label="chaotic above")
    axes.set(title="MEGNO", ylim=(0, 1.35 * max(CHAOTIC_MEGNO, history.megno.max())))
    axes.legend(loc="upper left")


def _draw_errors(axes: Axes, history: History, outcome: Outcome) -> None:
    for name, error, colour in zip(("energy", "angular momentum"), outcome.errors, ("black", "darkgrey")):
        greatest = np.maximum.accumulate(np.maximum(error, 1e-17))
        axes.plot(history.times, greatest, color=colour, linewidth=1.2, label=name)
    axes.set(title="Greatest relative error so far", yscale="log")
    axes.legend(loc="lower right")


def _draw_comparison(axes: Axes, release: Release, comparison: Comparison | None) -> None:
    axes.set(title="Greatest gap from accurate gravity", xlabel="time (s)", ylabel="m")
    if comparison is None or not release.hierarchy.orbiting.any():
        return
    ways = {
        "rails": comparison.rail_gaps,
        f"Euler step of {comparison.euler_step:.3g} s": comparison.euler_gaps,
    }
    for (name, gaps), colour in zip(ways.items(), ("black", "darkgrey")):
        if gaps is not None:
            greatest = gaps[1:, release.hierarchy.orbiting].max(axis=1)
            axes.plot(comparison.times[1:], greatest, color=colour, linewidth=1.2, label=name)
    axes.legend(loc="lower right")
    _logarithmic(axes)


def _logarithmic(axes: Axes) -> None:
    if axes.dataLim.ymax > 0:
        axes.set_yscale("log")
