import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from ballistics import batch, lambert

EARTH = 398600.4418


def assert_arrives(arc, origin):
    def rates(_, state):
        position, velocity = np.split(state, 2)
        return np.concatenate([velocity, -position / np.linalg.norm(position) ** 3])

    flown = solve_ivp(rates, (0, arc.time), [*origin, *arc.velocity], "DOP853", rtol=1e-12, atol=1e-13)
    assert flown.y[:, -1] == approx([*arc.impact, *arc.arrival_velocity], rel=1e-6, abs=1e-6)


def test_vallado_example_7_5():
    (arc,) = lambert((15945.34, 0, 0), (12214.83899, 10249.46731, 0), 4560, EARTH)
    assert arc.velocity == approx([2.058913, 2.915965, 0], abs=2e-6)
    assert arc.arrival_velocity == approx([-3.451565, 0.910315, 0], abs=2e-6)


def test_curtis_example_5_2():
    (arc,) = lambert((5000, 10000, 2100), (-14600, 2500, 7000), 3600, EARTH)
    assert arc.velocity == approx([-5.9925, 1.9254, 3.2456], abs=1e-4)
    assert arc.arrival_velocity == approx([-3.3125, -4.1966, -0.38529], abs=1e-4)


@pytest.mark.parametrize("prograde", [True, False])
@pytest.mark.parametrize(("revolutions", "time"), [(0, 0.7), (0, 9), (1, 30), (3, 60)])
def test_arcs_arrive_after_the_right_turns_in_the_right_direction(prograde, revolutions, time):
    origins, targets = np.random.default_rng(8).normal(size=(2, 2, 3))
    many = batch.lambert(origins, targets, time, 1, revolutions=revolutions, prograde=prograde)
    for row, (origin, target) in enumerate(zip(origins, targets)):
        arcs = lambert(origin, target, time, 1, revolutions=revolutions, prograde=prograde)
        assert len(arcs) == many.count[row] == (2 if revolutions else 1)
        for index, arc in enumerate(arcs):
            assert_arrives(arc, origin)
            assert (arc.velocity == many.velocity[row, index]).all()
            assert (np.cross(origin, arc.velocity)[2] > 0) == prograde
            binding = max(0, 2 / np.linalg.norm(origin) - arc.speed**2)
            assert int(time * binding**1.5 / (2 * np.pi)) == revolutions


@pytest.mark.parametrize("angle", [1e-9, 1e-4, 1, np.pi - 1e-9, np.pi, np.pi + 1e-9, 5, 2 * np.pi - 1e-4])
@pytest.mark.parametrize("revolutions", [0, 2])
def test_a_circle_is_found_at_any_angle(angle, revolutions):
    time = angle + 2 * np.pi * revolutions
    arcs = lambert((1, 0), (np.cos(angle), np.sin(angle)), time, 1, revolutions=revolutions)
    assert approx([0, 1], abs=1e-6) in [arc.velocity.tolist() for arc in arcs]


@pytest.mark.parametrize("stretch", [0, 1e-14, -1e-9, 1e-7, -1e-5])
def test_a_parabola_leaves_at_escape_speed(stretch):
    (arc,) = lambert((1, 0, 0), (0, 2, 0), 4 * np.sqrt(2) / 3 * (1 + stretch), 1)
    assert arc.velocity == approx([0, np.sqrt(2), 0], abs=1e-13 + 3 * abs(stretch))


def test_extreme_times_keep_energy_and_momentum():
    rng = np.random.default_rng(9)
    (origins, targets), times = rng.normal(size=(2, 20_000, 3)), 10 ** rng.uniform(-6, 9, 20_000)
    count, launches, arrivals = batch.lambert(origins, targets, times, 1)
    assert (count == 1).all()
    norm = np.linalg.norm
    gained = 2 / norm(targets, axis=1) - 2 / norm(origins, axis=1)
    np.testing.assert_allclose(
        norm(launches[:, 0], axis=1) ** 2 + gained, norm(arrivals[:, 0], axis=1) ** 2, rtol=1e-9
    )


def test_half_a_turn_takes_the_plane_that_faces_the_axis():
    hohmann = (1, 0, 0), (-3, 0, 0), np.pi * 2**1.5, 1
    assert lambert(*hohmann)[0].velocity == approx([0, 1.5**0.5, 0])
    assert lambert(*hohmann, prograde=False)[0].velocity == approx([0, -(1.5**0.5), 0])
    assert lambert(*hohmann, axis=(5, -1, 0))[0].velocity == approx([0, 0, 1.5**0.5])


def test_radial_and_polar_arcs():
    assert_arrives(lambert((0, 0, 1), (0, 0, 2), 3, 1)[0], (0, 0, 1))
    short, long = (lambert((1, 0, 0), (0, 0, 1), 3, 1, prograde=way)[0] for way in (True, False))
    assert short.velocity[2] > 0 > long.velocity[2]


@pytest.mark.parametrize(
    ("target", "time", "revolutions", "reason"),
    [
        ((0, 0, -2), 5, 0, "180°"),
        ((0, 0, 0), 5, 0, "centre"),
        ((0, 0, 1), 5, 0, "same point"),
        ((0, 0, 2), 50, 1, "one ray"),
        ((1, 0, 0), 5, 1, "too short"),
        ((1, 0, 0), 0, 0, "no time"),
    ],
)
def test_no_arc_has_a_reason(target, time, revolutions, reason):
    assert reason in lambert((0, 0, 1), target, time, 1, revolutions=revolutions).reason
    assert batch.lambert((0, 0, 1), target, time, 1, revolutions=revolutions).count == [0]
