import json

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from orbits import check_stability
from orbits.world.merging import Globe, merged
from tests.lab.stability.systems import SUN, burrau, flying, moon_at, riding, world


def left(report):
    return {body.name: body.mass for body in report.survivors}


def test_a_merger_keeps_mass_momentum_centre_and_volume():
    first, second = (Globe(gm, gm, *np.random.default_rng(gm).normal(size=(2, 3))) for gm in (3, 4))
    both = merged(first, second)
    assert (both.gm, both.radius**3) == pytest.approx((7, 91))
    assert 7 * both.velocity == pytest.approx(3 * first.velocity + 4 * second.velocity)
    assert 7 * both.position == pytest.approx(3 * first.position + 4 * second.position)
    assert merged(first._replace(gm=0), second) is second


def test_the_orbit_that_is_left_is_that_of_an_independent_integration():
    gm = np.array([1, 2e-3, 1e-3])
    places, speeds = [[0, 0, 0], [1, 0, 0], [1, 0.3, 0]], [[0, 0, 0], [0, 1.1, 0], [0, 0.7, 0.01]]
    bodies = [flying(*body, radius=0.05) for body in zip("sab", gm.tolist(), places, speeds)]

    def slope(_, state):
        offsets = state[:9].reshape(3, 3) - state[:9].reshape(3, 1, 3)
        cubes = (np.linalg.norm(offsets, axis=2) + np.eye(3)) ** 3
        return [*state[9:], *(offsets * (gm / cubes)[..., None]).sum(axis=1).flat]

    def gap(_, state):
        return np.linalg.norm(state[3:6] - state[6:9]) - 0.1

    gap.terminal = True
    solved = solve_ivp(
        slope, (0, 5), np.ravel([places, speeds]), "DOP853", events=gap, rtol=1e-12, atol=1e-12
    )
    offset, motion = np.array([-1, 2 / 3, 1 / 3]) @ solved.y[:, -1].reshape(2, 3, 3)
    report = check_stability(world(*bodies), duration=50, merge=True)
    assert left(report) == {"s": 1, "a": pytest.approx(3e-3)} and report.verdict == "unstable"
    assert [(loss.name, loss.into) for loss in report.losses] == [("b", "a")]
    assert report.losses[0].time == pytest.approx(solved.t[-1], 1e-8)
    size = 1 / (2 / np.linalg.norm(offset) - motion @ motion / gm.sum())
    assert report.survivors[1].semi_major_axis == pytest.approx(size, 1e-8)


def test_a_crowded_system_keeps_its_mass_through_many_mergers():
    planets = [riding(f"p{n}", 1e-4 * (n + 1), 1 + 0.04 * n, radius=0.02, phase=70 * n) for n in range(6)]
    report = check_stability(world(SUN, *planets), orbits=200, merge=True)
    assert len(report.losses) >= 3 and all(loss.into for loss in report.losses)
    assert sum(left(report).values()) == pytest.approx(1.0021, abs=1e-14)
    names = [name for body in report.survivors for name in (body.name, *body.absorbed)]
    assert sorted(names) == sorted(body.name for body in report.bodies)


def test_a_heap_that_touches_from_the_start_becomes_one_body():
    heap = [flying(f"m{n}", n, [n, 0, 0], radius=0.7) for n in (1, 2, 3, 4)]
    assert left(check_stability(world(*heap), duration=5, merge=True)) == {"m4": 10}


def test_what_leaves_the_system_is_dropped_but_a_moon_that_leaves_its_planet_is_not():
    report = check_stability(world(*(body | {"radius": 1e-9} for body in burrau())), duration=100, merge=True)
    assert left(report) == {"m5": 5, "m4": 4} and [(one.name, one.into) for one in report.losses] == [
        ("m3", None)
    ]
    sun, planet, moon = moon_at(0.8)
    report = check_stability(world(sun, planet, moon | {"mass": 1e-9}), orbits=5, merge=True)
    assert report.events[0].kind == "escape" and list(left(report)) == ["sun", "planet", "moon"]


def test_massless_bodies_go_on_too():
    crash = [
        riding(name, 1e-4, 1, radius=0.05, inclination=tilt, phase=-40)
        for name, tilt in (("a", 0), ("b", 180))
    ]
    dust = riding("far", 0, 5), riding("doomed", 0, 0.1, eccentricity=0.99, phase=180)
    report = check_stability(world(SUN, *crash, *dust), duration=1, merge=True)
    assert [(loss.name, loss.into) for loss in report.losses] == [("doomed", "sun"), ("b", "a")]
    assert (report.survivors[-1].name, report.survivors[-1].semi_major_axis) == (
        "far",
        pytest.approx(5, 1e-2),
    )


def test_the_command_gives_kilograms(command, tmp_path):
    before = json.loads(command("stability", "clockwork", "--duration", 10, "--merge", "--json")[1])[
        "survivors"
    ]
    after = json.loads(command("stability", "clockwork", "--duration", "1 min", "--merge", "--json")[1])[
        "survivors"
    ]
    assert len(before) == 5 and len(after) == 4 and 2e18 < after[0]["mass"] < 3e18
    assert sum(body["mass"] for body in after) == pytest.approx(sum(body["mass"] for body in before), 1e-15)
