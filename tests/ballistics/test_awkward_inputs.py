"""Inputs that break the usual recipes, each under several rotations of the whole problem."""

import math
from decimal import Decimal

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import ballistics as b
from tests.ballistics.reference import ORIGIN, G, times

RUNNER = 10 * np.array([math.cos(math.radians(150)), math.sin(math.radians(150)), 0])


@pytest.fixture(params=range(6))
def turn(request):
    return Rotation.random(None, request.param).apply if request.param else np.array


@pytest.mark.parametrize(
    ("speed", "target", "velocity", "gravity", "expected"),
    [
        (20, (20, 0, 5), ORIGIN, G, [1.15446, 3.64064]),
        (20, (0, 0, 10), ORIGIN, G, [0.58350, 3.49397]),
        (20, (0, 0, -10), ORIGIN, G, [0.45028, 4.52775]),
        (20, (45, 0, 0), (-5, 0, 0), G, [2.00844, 3.84065]),
        (20, (30, 0, 0), (3, 0, 0), G, [2.13847, 3.20605]),
        (20, (10, 0, 100), (0, 0, -80), G, [1.08191, 1.95866, 10.24784, 19.33137]),
        (10, (100, 0, 0), RUNNER, ORIGIN, [5.77350]),
        (10, (100, 0, 0), (0, 10, 0), ORIGIN, []),
        (6, (100, 0, 0), (-8, 6, 0), ORIGIN, [12.5]),
        (20, ORIGIN, ORIGIN, G, [40 / 9.81]),
        (20, ORIGIN, ORIGIN, ORIGIN, []),
        (0, (0, 0, -10), ORIGIN, G, [1.42784]),
        (0, (10, 0, 0), (-5, 0, 0), ORIGIN, [2]),
        (0, (10, 0, 0), ORIGIN, G, []),
        (1e-4, (1e4, 0, 2e-4), (-1e4, 0, 0), ORIGIN, []),
    ],
)
def test_flight_times_at_a_speed(turn, speed, target, velocity, gravity, expected):
    problem = ORIGIN, turn(target), speed, turn(gravity)
    found = b.solve_speed(*problem, target_velocity=turn(velocity))
    assert times(found) == approx(expected, abs=1e-5)
    assert bool(found.reason) != bool(expected)
    many = b.batch.solve_speed(*problem, target_velocity=turn(velocity))
    assert many.time[0, : many.count[0]] == approx(times(found), rel=1e-12)


def test_without_gravity(turn):
    (still,) = b.solve_speed(ORIGIN, turn((10, 0, 5)), 20, ORIGIN)
    assert still.velocity == approx(turn((17.8885, 0, 8.9443)), abs=1e-4)
    (moving,) = b.solve_speed(ORIGIN, turn((100, 0, 0)), 50, ORIGIN, shooter_velocity=turn((0, 10, 0)))
    assert moving.velocity == approx(turn((48.9898, -10, 0)), abs=1e-4)


def test_a_target_in_free_fall_is_aimed_at_directly(turn):
    (shot,) = b.solve_speed(ORIGIN, turn((30, 0, 40)), 10, turn(G), target_acceleration=turn(G * 3) / 3)
    assert shot.velocity == approx(turn((6, 0, 8)))


@pytest.mark.parametrize("speed", [1e3, 1e6, 1e12])
def test_a_fast_shot_keeps_both_roots_to_full_precision(turn, speed):
    s, g = Decimal(speed), Decimal.from_float(9.81)
    late = (2 * (s * s + (s**4 - 100 * g * g).sqrt())).sqrt() / g
    expected = approx([float(20 / g / late), float(late)], rel=4e-15, abs=0)
    assert times(b.solve_speed(ORIGIN, turn((10, 0, 0)), speed, turn(G))) == expected
    assert b.batch.solve_speed(ORIGIN, turn((10, 0, 0)), speed, turn(G)).time[0, :2] == expected


@pytest.mark.parametrize("origin", [ORIGIN, np.array([1000.0, -300.0, 77.0])])
def test_the_edge_of_range_has_exactly_one_shot(turn, origin):
    speeds = np.arange(1, 101)
    targets = origin + turn(np.outer(speeds**2 / 9.81, (1, 0, 0)))
    assert (b.batch.solve_speed(origin, targets, speeds, turn(G)).count == 1).all()
    for speed, target in zip(speeds, targets):
        (shot,) = b.solve_speed(origin, target, speed, turn(G))
        assert shot.velocity == approx(turn((1, 0, 1)) * speed / math.sqrt(2), rel=1e-9, abs=1e-9)
        assert len(b.solve_speed(origin, target, speed * (1 + 1e-10), turn(G))) == 2
        assert b.solve_speed(origin, target, speed * (1 - 1e-10), turn(G)).needed_speed == approx(speed)


@pytest.mark.parametrize(("metre", "second"), [(1e-100, 1), (1e100, 1), (1, 1e60), (1, 1e-60), (1e-9, 1e9)])
def test_units_do_not_matter(metre, second):
    def solve(m, s):
        ends, g = (ORIGIN, np.array([20, 3, 5]) * m), G * m / s**2
        motion = {"target_velocity": np.array([1, 2, 0]) * m / s}
        found = [
            b.solve_speed(*ends, 20 * m / s, g, **motion),
            b.solve_apex(*ends, 3 * m, g, **motion),
            b.solve_angle(*ends, 40, g, **motion),
            b.solve_ground_speed(*ends, 9 * m / s, g, **motion),
            b.solve_wall(*ends, np.array([5, 0, 9]) * m, g, **motion),
            b.solve_min_speed(*ends, g, **motion),
        ]
        in_batch = b.batch.solve_speed(*ends, 20 * m / s, g, **motion).time[0, :2]
        return np.concatenate([*map(times, found), in_batch]) / s

    assert solve(metre, second) == approx(solve(1, 1), rel=1e-12)


@pytest.mark.parametrize("tiny", [1e-12, 1e-40, 1e-60, 1e-200, 5e-324])
def test_vanishing_distance_and_gravity(tiny):
    assert b.solve_speed(ORIGIN, (tiny, 0, 0), 20, G).high.time == approx(40 / 9.81)
    assert b.solve_speed(ORIGIN, (10, 0, 0), 20, (0, 0, -tiny)).low.time == approx(0.5)


def test_angle(turn):
    def speeds(target, degrees):
        return [shot.speed for shot in b.solve_angle(ORIGIN, turn(target), degrees, turn(G))]

    assert speeds((20, 0, 5), 45) == approx([16.1741], abs=1e-4)
    assert speeds((20, 0, -10), 0) == approx([20 / 1.42784], abs=1e-4)
    assert speeds((20, 0, -10), 1e-9) == approx([20 / 1.42784], abs=1e-4)
    assert speeds((20, 0, 0), 89.999) == approx([math.sqrt(196.2 / math.sin(math.radians(0.002)))])
    for target, degrees in [
        ((10, 0, 10), 45),
        ((10, 0, 0), 0),
        ((10, 0, 0), -5),
        ((10, 0, 0), 90),
        ((0, 0, 9), 60),
    ]:
        assert speeds(target, degrees) == []


def test_straight_up_at_a_target_passing_overhead(turn):
    def solve(degrees):
        return b.solve_angle(ORIGIN, turn((-10, 0, 20)), degrees, turn(G), target_velocity=turn((5, 0, 0)))

    (shot,) = solve(90)
    assert shot.velocity == approx(turn((0, 0, 19.81)), abs=1e-9)
    assert not solve(-90)


def test_no_apex_clearance(turn):
    assert "infinite speed" in b.solve_apex(ORIGIN, turn((10, 0, 0)), 0, turn(G)).reason
    (uphill,) = b.solve_apex(ORIGIN, turn((10, 0, 10)), 0, turn(G))
    (downhill,) = b.solve_apex(ORIGIN, turn((10, 0, -10)), 0, turn(G))
    assert uphill.time == approx(downhill.time) == approx(1.42784, abs=1e-5)
    (level,) = b.solve_apex(ORIGIN, turn((10, 0, 0)), 10, turn(G))
    assert level.time == approx(2 * uphill.time)


def test_greatest_range_and_flight_time(turn):
    (best,) = b.max_range(20, turn(G), height=50)
    assert best.distance == approx(75.7631, abs=1e-4)
    assert best.elevation_deg < 45
    assert b.max_range(20, turn(G), height=-50).needed_speed == approx(math.sqrt(981))
    assert times(b.flight_time(turn((7, 0, 0)), turn(G), height=10)) == approx([1.42784], abs=1e-5)
    assert times(b.flight_time(turn((0, 0, 20)), turn(G), height=-10)) == approx([0.58350, 3.49397], abs=1e-5)
    assert not b.flight_time(turn((7, 0, 0)), turn(G))


def test_a_wall_near_the_shooter_needs_more_than_a_high_apex(turn):
    problem = ORIGIN, turn((100, 0, 0))
    assert b.solve_wall(*problem, turn((10, 0, 1.08)), turn(G)).low.time == approx(
        b.solve_apex(*problem, 3, turn(G))[0].time
    )
    assert "not between" in b.solve_wall(*problem, turn((-10, 0, 3)), turn(G)).reason
