import numpy as np
import pytest

from orbits.nbody import integrate, megno, watched_run
from orbits.nbody.hierarchy import Hierarchy
from orbits.nbody.system import NOBODY, System
from orbits.nbody.watched_run import WatchedRun
from orbits.nbody.watching import PAIR, Halt


def two_planets(outer):
    velocities = [[0, 0, 0], [0, 1, 0.01], [0, -(outer**-0.5), 0]]
    return System.checked([1, 1e-3, 1e-3], [[0, 0, 0], [1, 0, 0], [-outer, 0, 0]], velocities)


def watched(system, duration):
    run = WatchedRun(system, Hierarchy.of(system, np.full(3, NOBODY), {}), np.zeros(0, PAIR), duration)
    nudge = run._tangent.state.vectors(3)
    while run.advance(duration) != Halt.FINISHED:
        pass
    return run, nudge


def test_regular_motion_tends_to_two_and_chaos_grows():
    assert megno(*two_planets(2.3), 20_000) == pytest.approx(2, abs=0.1)
    assert megno(*two_planets(1.25), 2000) > 10


def test_the_variational_equations_match_finite_differences():
    gm, positions, velocities = system = two_planets(1.4)
    run, (shift, boost) = watched(system, 30.0)
    ahead, behind = (
        integrate(gm, positions + h * shift, velocities + h * boost, [30]) for h in (1e-8, -1e-8)
    )
    assert run._tangent.state.vectors(3)[0] == pytest.approx(
        (ahead.positions - behind.positions)[0] / 2e-8, rel=1e-5
    )


def test_a_long_history_is_thinned_and_still_exact(monkeypatch):
    monkeypatch.setattr(watched_run, "MOST_BODIES", 0)  # no scout
    system = two_planets(2.3)
    history = watched(system, 3000.0)[0].history()
    assert 2000 < len(history.times) <= 4097 and history.times[[0, -1]].tolist() == [0, 3000]
    assert history.positions == pytest.approx(integrate(*system, history.times).positions, abs=1e-9)
