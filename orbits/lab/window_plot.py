"""The picture of when a throw can be made."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogFormatter

from orbits.aiming.request import AimRequest
from orbits.aiming.sites import SiteShot
from orbits.aiming.windows import SpeedMap
from orbits.lab.plots import new_figure

BLOCKED = "#d9d9d9"


def map_figure(request: AimRequest, speeds: SpeedMap, shots: Sequence[SiteShot]) -> Figure:
    """The launch speed for each launch time and flight time."""
    figure = new_figure(f"{request.title}: launch windows", 11, 6.4)
    axes, grid = figure.subplots(), (speeds.launch_times, speeds.flight_times)
    clear = np.where(speeds.blocked, np.nan, speeds.speed).T
    axes.pcolormesh(*grid, np.where(speeds.blocked, 1.0, np.nan).T, cmap=ListedColormap([BLOCKED]))
    keys = [Patch(color=BLOCKED, label="blocked"), Patch(fc="white", ec=BLOCKED, label="no flight found")]
    if np.isfinite(clear).any():
        least = max(np.nanmin(clear), 1e-3)
        scale = LogNorm(least, max(min(np.nanmax(clear), 6.0 * least), 1.5 * least))
        mesh = axes.pcolormesh(*grid, clear, norm=scale, cmap="viridis_r")
        bar = figure.colorbar(mesh, label="launch speed (m/s)", extend="max", format="%g")
        bar.ax.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 1)))
    within = np.nonzero(clear <= request.max_speed)
    dots = axes.plot(
        grid[0][within[1]], grid[1][within[0]], "k.", ms=2, label=f"{request.max_speed:g} m/s is enough"
    )
    when = [shot.launch_time for shot in shots], [shot.time for shot in shots]
    stars = axes.plot(*when, "r*", ms=14, mec="white", clip_on=False, label="solved") if shots else []
    axes.set(xlabel="launch time (s)", ylabel="flight time (s)")
    if not np.allclose(np.diff(speeds.flight_times, 2), 0.0):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
    figure.legend(handles=[*dots, *stars, *keys], loc="outside lower center", ncols=4, markerscale=1.3)
    return figure
