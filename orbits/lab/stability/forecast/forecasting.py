"""The front door: decides whether the model applies, runs it, and says why."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Array
from orbits.errors import InputError
from orbits.lab.stability.forecast import scope
from orbits.lab.stability.forecast.census import LIGHTEST, Census, counted
from orbits.lab.stability.forecast.measures import Measures, Upsets, chaotic, logarithms, measure
from orbits.lab.stability.forecast.model import fitted_model
from orbits.lab.stability.forecast.planets import RUN_ORBITS, SAMPLES, Planets
from orbits.lab.stability.forecast.probe import probe
from orbits.lab.stability.forecast.reasons import explain
from orbits.nbody import SingularEncounter
from orbits.nbody.system import System, finite
from orbits.nbody.watched_run import MAX_BODIES

LEAST_DOUBT = 0.01
"""No fitted chance is nearer than this to 0 or 1: the checks could not tell it from one that is."""
ROUGH_DOUBT = 0.1
"""The same, for kinds of system that were not checked."""
_CLOSE_HILL_RADII = 12
"""Planets that are closer can fall even from circles."""
_FELT_PERIOD_RATIO = 15
"""A planet that goes round more often than this in another's year acts on it as part of the star would."""
_WORTH_A_SECOND_RUN = 4
"""Times as long as the first."""

_Answer = tuple[float | None, str]


@dataclass(frozen=True)
class SurvivalForecast:
    """`survival` is the chance of lasting for `orbits` of the innermost planet, or None if none applies."""

    survival: float | None
    orbits: float
    reason: str

    @property
    def expects_fall(self) -> bool:
        return self.survival is not None and self.survival < 0.5


def forecast(
    gm: ArrayLike,
    positions: ArrayLike,
    velocities: ArrayLike,
    radii: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    *,
    fall: str | None = None,
) -> SurvivalForecast:
    """Will the planets of one system, in any consistent units, last for 10⁹ orbits of the innermost?

    A caller whose own run has seen the system fall can say how in `fall`, and nothing is run.
    """
    system = System.checked(gm, positions, velocities)
    if system.gm.ndim > 1:
        raise InputError("forecast takes one system, not an ensemble")
    count = len(system.gm)
    radii = np.zeros(count) if radii is None else finite("radii", radii)
    names = [f"body {body}" for body in range(count)] if names is None else list(names)
    if radii.shape != (count,) or len(names) != count or (radii < 0).any():
        raise InputError(f"give a name and a radius of 0 or more for each of the {count} bodies")

    bodies = counted(system.gm)
    answer: _Answer
    if fall is not None:
        answer = 0.0, fall
    elif len(bodies) < 2:
        answer = None, f"The forecast needs a star, and a planet with over {LIGHTEST:g} of its mass."
    elif len(bodies) > MAX_BODIES:
        answer = None, f"{len(bodies):,} bodies have mass; the forecast covers up to {MAX_BODIES:,}."
    elif len(np.unique(system.positions[bodies], axis=0)) < len(bodies):
        answer = 0.0, "Two bodies start at the same point."
    else:
        answer = _with_notes(Census.of(system, radii, names), left_out=len(bodies) < count)
    return SurvivalForecast(answer[0], scope.HORIZON, answer[1])


def _with_notes(everyone: Census, *, left_out: bool) -> _Answer:
    census = scope.without_remote(everyone)
    survival, reason = _judge(census)
    if not survival:
        return survival, reason
    notes = [f"{name} is too far off to matter." for name in everyone.names[len(census.names) :]]
    if notes:
        survival = min(survival, 1 - LEAST_DOUBT)
    if any(home.moons for home in everyone.households):
        notes.append("Moons count as part of their planets, and are judged only by rules of thumb.")
        survival = min(survival, 1 - ROUGH_DOUBT)
    if left_out:
        notes.append("Bodies with next to no mass are left out.")
    return survival, " ".join([reason, *notes])


def _judge(census: Census) -> _Answer:
    for reason in scope.second_stars(census):
        return None, reason
    for reason in scope.certain_falls(census):
        return 0.0, reason
    if len(census.households) == 1:
        answer: _Answer = 1.0, f"No other planet can disturb the orbit of {census.names[0]}."
    else:
        for reason in scope.strange_planets(census):
            return None, reason
        answer = _from_run(census)
    # Planets that fall take the system with them, whatever the moons do.
    if answer[0] is not None and answer[0] >= 0.5:
        for reason in scope.loose_moons(census):
            return None, reason
    return answer


def _from_run(census: Census) -> _Answer:
    planets, names = census.planets, census.names
    sharing = next(scope.shared_orbits(census), None)
    run = _run_or_fall(planets, [census.star.name, *names], may_swap=bool(sharing))
    if not isinstance(run, Planets):
        return run
    if sharing:
        return None, sharing

    measures = measure(run)
    hazards = fitted_model().hazards(logarithms(measures))
    inner = 0
    while further := _too_quick({name: values[inner:] for name, values in measures.items()}, hazards[inner:]):
        inner += further
        run = _run_or_fall(planets.beyond(inner), [census.star.name, *names[inner:]], f" of {names[inner]}")
        if not isinstance(run, Planets):
            return run
        outer = measure(run)
        hazards[inner:] = fitted_model().hazards(logarithms(outer))
        # The deficit is the whole system's, and the second run had only part of it.
        for name in measures.keys() - {"deficit_ratio"}:
            measures[name][inner:] = outer[name]
    return _from_hazards(census, measures, hazards)


def _run_or_fall(
    planets: Planets, names: list[str], whose: str = "", *, may_swap: bool = False
) -> Planets | _Answer:
    """`names` start with the star's."""
    try:
        run = probe(planets.levelled(), may_swap=may_swap)
    except SingularEncounter as meeting:
        pair = " and ".join(names[body] for body in meeting.bodies)
        return (
            LEAST_DOUBT,
            f"From this or an almost equal start, {pair} collide {_within(meeting.time)}{whose}.",
        )
    upsets = Upsets.of(run, may_swap=may_swap)
    return _upset(upsets, names[1:], whose) if upsets.any() else run


def _within(orbits: float) -> str:
    return f"within {100 * (int(orbits) // 100 + 1):,} orbits"


def _too_quick(measures: Measures, hazards: Array) -> int:
    """How many inner planets another run leaves out, for a pair that may be at risk and made few orbits.

    The hazard alone cannot say which may be, since so few orbits can hide all signs of trouble.
    """
    periods = measures["period"]
    doubtful = (hazards > LEAST_DOUBT) | (measures["hill_spacing"] < _CLOSE_HILL_RADII)
    starts = np.searchsorted(periods, periods[doubtful] / _FELT_PERIOD_RATIO)
    return int(next((start for start in starts if periods[start] > _WORTH_A_SECOND_RUN), 0))


def _from_hazards(census: Census, measures: Measures, hazards: Array) -> _Answer:
    survival, checked = math.exp(-hazards.sum()), scope.is_compact(measures)
    if len(hazards) == 1 and measures["deficit_ratio"][0] < 1:
        # Two Hill-stable planets never meet. Only chaos could still throw one out, or into the star.
        checked = not chaotic(measures)[0]
        survival = 1.0 if checked else max(survival, 0.5)
    at_risk, spacing = survival < 0.5, measures["hill_spacing"]
    # Where every hazard is slight, the greatest may be that of a pair too far apart to be worth naming.
    pair = int((hazards * (at_risk | (spacing <= max(spacing.min(), scope.COMPACT_HILL_RADII)))).argmax())
    doubts = (
        scope.quiet_crossings(census, measures, pair) if at_risk else scope.near_surfaces(census, measures)
    )
    for reason in doubts:
        return None, reason
    reason = explain(measures, census.names, pair, at_risk=at_risk)
    # Beyond three planets, high chances were checked only on equal planets on circles.
    trusted = checked and len(census.names) <= 3
    if not trusted:
        reason += " The chance is rough: it was calibrated on compact systems of three light planets."
    low, high = LEAST_DOUBT if checked else ROUGH_DOUBT, 1 - (LEAST_DOUBT if trusted else ROUGH_DOUBT)
    return low * (1 - survival) + high * survival, reason


def _upset(upsets: Upsets, names: list[str], whose: str) -> _Answer:
    """The first in the system itself or, failing that, in a nudged copy."""
    pairs = [f"{inner} and {outer}" for inner, outer in itertools.pairwise(names)]
    happenings = [
        *(f"{pair} have a close encounter" for pair in pairs),
        *(f"{pair} change places" for pair in pairs),
        *(f"{name} is thrown off its orbit" for name in names),
    ]
    copy, sample, which = np.argwhere(np.concatenate(upsets, axis=-1))[0]
    what = f"{happenings[which]} {_within(sample * RUN_ORBITS / SAMPLES)}{whose}"
    return (LEAST_DOUBT, f"From an almost equal start, {what}.") if copy else (0.0, f"{what}.")
