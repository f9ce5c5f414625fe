"""What the panels of a run's picture share: its units, its plane and each body's colour."""

import math
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_hex

from ballistics.kernels.vector import Array
from orbits.lab.plots import label
from orbits.lab.stability.reports.planes import plan_axes
from orbits.lab.stability.verdicts.release import Release
from orbits.units import Unit

EVENT_COLOUR = "black"
DOTS: dict[str, Any] = {"linestyle": "", "marker": ".", "markersize": 1.2, "rasterized": True}
_DENSE_TURNS = 12  # samples an orbit, below which a line through them would mislead
_GOLDEN = (math.sqrt(5) - 1) / 2
_SHADES = (0.9, 0.95), (0.9, 0.55), (0.4, 0.85)  # saturation and value, for each run of eight hues


@dataclass(frozen=True)
class Drafting:
    release: Release
    length: Unit
    clock: Unit
    plane: Array
    """The picture's X and Y, as rows."""

    @staticmethod
    def of(release: Release, duration: float) -> "Drafting":
        length = release.units.unit("distance", release.orbits.distance.max())
        return Drafting(release, length, release.units.unit("time", duration), plan_axes(release.system)[:2])

    def from_above(self, positions: Array) -> Array:
        return positions @ self.plane.T / self.length.size

    def style(self, times: Array, body: int) -> dict[str, Any]:
        dense = self.release.orbits.period[body] > _DENSE_TURNS * (times[-1] - times[0]) / len(times)
        return {"color": body_colour(body)} | ({"linewidth": 0.7} if dense else DOTS)

    def label_plan(self, axes: Axes) -> None:
        axes.set(xlabel=f"x ({label(self.length.name)})", ylabel=f"y ({label(self.length.name)})")
        axes.set_aspect("equal", adjustable="datalim")

    def label_time(self, axes: Axes) -> None:
        axes.set_xlabel(f"time ({label(self.clock.name)})")


def body_colour(body: int) -> str:
    """Steps of the golden ratio never return to a hue, and spread any number of them evenly."""
    return to_hex(tuple(hsv_to_rgb([(0.08 + body * _GOLDEN) % 1, *_SHADES[body // 8 % len(_SHADES)]])))


def logarithmic(axes: Axes) -> None:
    """Unless the values span less than a decade, where a plain scale is easier to read."""
    if axes.dataLim.ymax > 10 * axes.dataLim.minposy:
        axes.set_yscale("log")
