"""Experiments and their plots."""

from typing import TYPE_CHECKING

from orbits.lazy import exports

if TYPE_CHECKING:
    from orbits.lab.stability.report import StabilityReport, check_stability
    from orbits.lab.stability.sweeping import StabilityMap, sweep
    from orbits.lab.stability.tuning import Tuning, tune
    from orbits.lab.trials.report import TrialReport, trial

__all__ = [
    "StabilityMap",
    "StabilityReport",
    "TrialReport",
    "Tuning",
    "check_stability",
    "sweep",
    "trial",
    "tune",
]

__getattr__ = exports(
    __name__,
    {
        "StabilityReport": "orbits.lab.stability.report",
        "check_stability": "orbits.lab.stability.report",
        "StabilityMap": "orbits.lab.stability.sweeping",
        "sweep": "orbits.lab.stability.sweeping",
        "TrialReport": "orbits.lab.trials.report",
        "trial": "orbits.lab.trials.report",
        "Tuning": "orbits.lab.stability.tuning",
        "tune": "orbits.lab.stability.tuning",
    },
)
