"""Verdicts with and without the scout. `SCOUT_WORLDS=1000 pytest -s` compares more than the usual few."""

import os
import pickle
from collections import Counter

import numpy as np
import pytest

from orbits import load_world
from orbits.lab.stability.verdicts.release import Release
from orbits.lab.stability.verdicts.verdict import judge
from orbits.nbody import integrate, watched_run
from orbits.nbody.hierarchy import Hierarchy
from orbits.nbody.orbit_tree import OrbitTree
from orbits.nbody.system import NOBODY, System
from orbits.nbody.watching import PAIR, Halt
from tests.lab.stability.systems import SUN, riding, world

ORBITS = 80


def orbit(random, eccentricity=0.15, inclination=10):
    angles = dict(zip(("phase", "node", "periapsis"), random.uniform(0, 360, 3)))
    return angles | {
        "eccentricity": random.uniform(0, eccentricity),
        "inclination": random.uniform(0, inclination),
    }


def planets(random):
    """From crowded to well apart, and now and then with a massless one."""
    bodies, size, mass = [SUN], 1.0, 10 ** random.uniform(-6, -2.7)
    for index in range(random.integers(2, 6)):
        bodies.append(riding(f"p{index}", mass * (random.random() > 0.15), size, **orbit(random)))
        size *= 1 + random.uniform(0.05, 0.4) + random.uniform(1, 7) * mass ** (1 / 3)
    return bodies


def moon(random):
    size = random.uniform(0.1, 0.55) * (1e-3 / 3) ** (1 / 3)
    riders = riding("moon", random.choice([0, 1e-5]), size, "planet", 0.1 * size, **orbit(random, 0.3, 180))
    return [SUN, riding("planet", 1e-3, 1, radius=0.2 * size, **orbit(random)), riders]


def two_suns(random):
    size = random.choice([random.uniform(0.1, 0.35), random.uniform(2, 5)])
    return [
        SUN,
        riding("B", 0.5, 1, **orbit(random, 0.4)),
        riding("planet", 1e-5, size, **orbit(random, 0.2, 60)),
    ]


def shared_orbit(random):
    mass = 10 ** random.uniform(-5, -2)
    return [
        SUN,
        riding("a", mass, 1),
        riding("b", mass / 10, random.normal(1, 0.01), phase=random.uniform(20, 180)),
    ]


def graze(random):
    """Two of the bodies are as large as their closest approach, give or take 0.01% to 30%."""
    bodies = [SUN, riding("a", 1e-4, 1, **orbit(random, 0.4)), riding("b", 3e-4, 2.2, **orbit(random))]
    release = Release.of(world(*bodies))
    paths = integrate(*release.system, np.linspace(0, ORBITS * release.orbits.period.min(), 8000)).positions
    pair = random.choice([0, 2]), 1
    first, second = (paths[:, release.names.index(bodies[body]["name"])] for body in pair)
    miss = np.linalg.norm(first - second, axis=1).min() * (
        1 + random.choice([-1, 1]) * 10 ** random.uniform(-4, -0.5)
    )
    return [body | {"radius": miss / 2} if index in pair else body for index, body in enumerate(bodies)]


KINDS = planets, moon, graze, planets, two_suns, shared_orbit


def both_ways(release, duration, monkeypatch):
    scouted = judge(release, duration)
    with monkeypatch.context() as patch:
        patch.setattr(watched_run, "MOST_BODIES", 0)
        return scouted, judge(release, duration)


def test_seeded_worlds_get_the_same_verdicts_and_events(monkeypatch):
    tally, gap = Counter(), (0.0, 0)
    # In 159 a chaotic orbit's MEGNO falls back below 2 by the end.
    for seed in sorted({*range(int(os.environ.get("SCOUT_WORLDS", 36))), 159}):
        release = Release.of(world(*KINDS[seed % len(KINDS)](np.random.default_rng(seed))))
        scouted, adaptive = both_ways(release, ORBITS * release.orbits.period.min(), monkeypatch)
        for name, expected in adaptive.bodies.items():
            assert scouted.bodies[name].verdict == expected.verdict, seed
        assert [(event.kind, event.bodies) for event in scouted.events] == [
            (event.kind, event.bodies) for event in adaptive.events
        ], seed
        for found, expected in zip(scouted.events, adaptive.events):
            # A scattering is dated by samples, which may be the scout's.
            slack = 0.01 * scouted.runs[0].watched.time if found.kind == "scattering" else 0
            assert abs(found.time - expected.time) <= slack, seed
        for found, expected in zip(scouted.runs, adaptive.runs):
            one, other = (max(run.watched.divergences).megno for run in (found, expected))
            gap = max(gap, (abs(one - other), seed))
        tally[adaptive.world.verdict, scouted.runs[-1].watched.method] += 1
    print(sorted(tally.items()), "MEGNO differs by at most {:.2g}, for seed {}".format(*gap))
    assert gap[0] < 0.2
    assert tally["stable", "wisdom-holman"] > tally.total() / 4 < tally["unstable", "adaptive"] * 2


@pytest.mark.parametrize(("name", "tolerance"), [("solar-system", 1e-6), ("lantern", 2e-3)])
def test_the_scout_keeps_what_the_adaptive_method_would(name, tolerance, monkeypatch):
    release = Release.of(load_world(name)).with_mass()
    scouted, adaptive = (
        outcome.runs[0].watched
        for outcome in both_ways(release, 30 * release.orbits.period.min(), monkeypatch)
    )
    assert (scouted.method, adaptive.method, scouted.time) == ("wisdom-holman", "adaptive", adaptive.time)
    assert np.array_equal(scouted.history().times, adaptive.history().times)
    for found, expected in (
        (scouted.history().positions, adaptive.history().positions),
        (scouted.history().velocities, adaptive.history().velocities),
        [run._tangent.state.vectors(len(release.names))[0] for run in (scouted, adaptive)],
    ):
        error, size = (
            np.linalg.norm(release.hierarchy.relative(part)[..., 1:, :], axis=-1)
            for part in (found - expected, expected)
        )
        assert (error / size).max() < tolerance
    for field in ("nearest", "furthest", "least_eccentricity", "greatest_eccentricity"):
        assert scouted.bodies[field][1:] == pytest.approx(adaptive.bodies[field][1:], rel=1e-4, abs=1e-3)
    assert scouted.divergences[0].megno == pytest.approx(adaptive.divergences[0].megno, abs=0.01)


def test_a_scout_takes_over_after_a_leg_in_a_moving_frame_and_can_be_pickled():
    velocities = np.array([[0, 0, 0], [0, 1, 0.01], [0, -0.6, 0]]) + [0.01, 0, 0]
    system = System.checked([1, 1e-4, 1e-4], [[0, 0, 0], [1, 0, 0], [-2.7, 0, 0]], velocities)
    run = watched_run.WatchedRun(system, Hierarchy.of(system, np.full(3, NOBODY), {}), np.zeros(0, PAIR), 900)
    while run.advance(100.0) != Halt.FINISHED:
        pass
    assert run.advance(900.0) == Halt.PAUSED and run.time == 100 < run.reached
    run = pickle.loads(pickle.dumps(run))
    while run.advance(900.0) != Halt.FINISHED:
        pass
    history = run.history()
    assert run.method == "wisdom-holman" and history.times[-1] == 900
    assert history.positions == pytest.approx(integrate(*system, history.times).positions, abs=1e-4)


def test_a_moon_goes_round_its_planet_and_both_round_the_star():
    release = Release.of(world(SUN, riding("planet", 1e-3, 1), riding("moon", 2.5e-4, 0.01, "planet")))
    tree = OrbitTree.of(release.system)
    assert tree.to_orbits == pytest.approx(np.array([[-1, 0.8, 0.2], [0, -1, 1]]))
    assert tree.gm == pytest.approx([1.00125, 0.00125])
    assert tree.to_bodies @ tree.to_orbits @ release.system.positions == pytest.approx(
        release.system.positions
    )


def test_tracers_in_convoy_change_no_verdict_and_no_adaptive_step(monkeypatch):
    shared, parted = 0, 0
    for seed in range(int(os.environ.get("SCOUT_WORLDS", 16))):
        random = np.random.default_rng(seed)
        rocks = (
            riding(f"rock{n}", 0, 10 ** random.uniform(0, 1), **orbit(random)) for n in range(1 + seed % 9)
        )
        release = Release.of(world(*KINDS[seed % len(KINDS)](random), *rocks))
        duration = ORBITS * release.orbits.period.min()
        for most_bodies in (200, 0):
            monkeypatch.setattr(watched_run, "MOST_BODIES", most_bodies)
            brief, full = (judge(release, duration, every_body=every) for every in (False, True))
            assert brief.world.verdict == full.world.verdict, seed
            for found, expected in zip(brief.runs, full.runs):
                for one, other in zip(found.watched.divergences, expected.watched.divergences, strict=True):
                    assert other.megno > 2.5 or one.megno == pytest.approx(other.megno, abs=0.2), seed
        found, expected = (outcome.runs[0] for outcome in (brief, full))
        assert found.events == expected.events and found.watched.divergences == expected.watched.divergences
        assert all(map(np.array_equal, found.watched.history(), expected.watched.history())), seed
        if convoy := found._detector.convoy:
            shared, parted = shared + (convoy.time == duration), parted + (0 < convoy.time < duration)
    assert shared and parted
