"""Experiments and their plots."""

from typing import TYPE_CHECKING

from orbits.lazy import exports

if TYPE_CHECKING:
    from orbits.lab.stability.report import StabilityReport, check_stability
    from orbits.lab.stability.sweeping import StabilityMap, sweep
    from orbits.lab.stability.tuning import Tuning, tune

__all__ = [
    "StabilityMap",
    "StabilityReport",
    "Tuning",
    "check_stability",
    "sweep",
    "tune",
]

__getattr__ = exports(
    __name__,
    {
        "StabilityReport": "orbits.lab.stability.report",
        "check_stability": "orbits.lab.stability.report",
        "StabilityMap": "orbits.lab.stability.sweeping",
        "sweep": "orbits.lab.stability.sweeping",
        "Tuning": "orbits.lab.stability.tuning",
        "tune": "orbits.lab.stability.tuning",
    },
)
