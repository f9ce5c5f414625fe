import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq, minimize_scalar

import ballistics as b
from tests.ballistics.reference import ORIGIN, G, fly, pull_toward, random_problem, times

RADIUS, SURFACE_G = 50.0, 10.0
GM, CIRCULAR = SURFACE_G * RADIUS**2, math.sqrt(SURFACE_G * RADIUS)
POLE = np.array([0.0, 0.0, RADIUS])
POINT_MASS = b.Radial(ORIGIN, SURFACE_G, falloff=2, radius=RADIUS)
PLANET = b.Radial(ORIGIN, SURFACE_G, falloff=2, radius=RADIUS, surface=RADIUS)


def site(degrees, height=0.0):
    return (RADIUS + height) * np.array([math.sin(math.radians(degrees)), 0, math.cos(math.radians(degrees))])


def elevation(shot):
    """From +X, so past 90° for the long way."""
    return math.degrees(math.atan2(shot.velocity[2], shot.velocity[0]))


def conic_range(speed, degrees):
    """The angle round an inverse-square planet, from ground to ground."""
    q, angle = (speed / CIRCULAR) ** 2, math.radians(degrees)
    return math.degrees(2 * math.atan2(q * math.sin(angle) * math.cos(angle), 1 - q * math.cos(angle) ** 2))


def miss(shot, origin, gravity, drag=None, **options):
    end = fly(origin, shot.velocity, shot.time, gravity, drag, **options)(shot.time)
    return np.linalg.norm(end[: len(origin)] - shot.impact)


@pytest.mark.parametrize("time", [3, 12, 200])
def test_an_inverse_square_gives_both_of_lamberts_arcs(time):
    origin, target = np.array([10, 5, 55.0]), np.array([-20, 60, -30.0])
    axis = np.cross(origin, target)
    arcs = [b.lambert(origin, target, time, GM, axis=axis, prograde=way)[0] for way in (True, False)]
    shots = b.solve_time(origin, target, time, POINT_MASS)
    assert times(shots) == [time, time]
    for shot, arc in zip(shots, arcs):
        assert shot.velocity == approx(arc.velocity, abs=1e-7)


@pytest.mark.parametrize(("share", "degrees"), [(0.9, 60), (1.1, 10), (1.1, 180), (1.2, 100), (1.4, 60)])
def test_ground_to_ground_is_the_conics_own_range(share, degrees):
    shots = b.solve_speed(POLE, site(degrees), share * CIRCULAR, PLANET)
    angles = sorted(map(elevation, shots))
    ranges = [conic_range(share * CIRCULAR, min(angle, 180 - angle)) for angle in angles]
    # Below orbital speed there is a low arc and a high one, and above it a short way and a long one.
    assert ranges == approx([degrees, degrees if share < 1 else 360 - degrees], abs=1e-5)


def test_past_ninety_degrees_is_the_long_way():
    (shot,) = b.solve_angle(POLE, site(100), 160, PLANET)
    assert (elevation(shot), conic_range(shot.speed, 20)) == approx((160, 260))


def test_the_slowest_shot_is_the_ellipse_of_least_energy():
    for planet in PLANET, POINT_MASS:
        (shot,) = b.solve_min_speed(POLE, site(100), planet)
        sine = math.sin(math.radians(50))
        assert shot.speed == approx(CIRCULAR * math.sqrt(2 * sine / (1 + sine)), rel=1e-8)
        assert elevation(shot) == approx(20, abs=0.01)
    assert b.solve_speed(POLE, site(100), 0.999 * shot.speed, PLANET).needed_speed == approx(shot.speed)
    assert len(b.solve_speed(POLE, site(100), 1.000001 * shot.speed, PLANET)) == 2


def test_a_surface_stops_the_shots_that_would_tunnel():
    hollow, solid = b.Radial(ORIGIN, SURFACE_G), b.Radial(ORIGIN, SURFACE_G, surface=RADIUS)

    def lowest(shot):
        path = fly(POLE, shot.velocity, shot.time, pull_toward(ORIGIN, SURFACE_G, 0, 1))
        return np.linalg.norm(path(np.linspace(0, shot.time, 500))[:3], axis=0).min()

    shots = b.solve_speed(POLE, site(100), 25, hollow)
    clear = [shot for shot in shots if lowest(shot) > RADIUS - 1e-6]
    assert 0 < len(clear) < len(shots)
    assert times(b.solve_speed(POLE, site(100), 25, solid)) == approx(times(clear))
    assert "through the ground" in b.solve_time(POLE, site(100), 1, solid).reason
    # Under constant gravity, the slowest way to the far side skims the ground.
    assert b.solve_min_speed(POLE, site(150), solid).low.speed == approx(CIRCULAR, rel=1e-4)


@pytest.mark.parametrize("degrees", [10, 30, 60])
def test_the_high_arc_is_the_lob_though_longer_shots_dive_through_the_planet(degrees):
    shots, solid = (b.solve_speed(POLE, site(degrees), 0.9 * CIRCULAR, one) for one in (POINT_MASS, PLANET))
    assert len(shots) > len(solid) == 2 and shots.high is not shots[-1]
    assert (shots.low.time, shots.high.time) == approx(times(solid))


def test_a_hollow_world_has_its_ground_outside():
    ring, floor, opposite = b.Radial((0, 0), -5, surface=RADIUS), (0, -RADIUS), (30, 40)
    shot = b.solve_apex(floor, opposite, 40, ring).low
    path = fly(floor, shot.velocity, shot.time, pull_toward(np.zeros(2), -5, 0, 1))
    nearest = minimize_scalar(lambda t: np.linalg.norm(path(t)[:2]), bounds=(0, shot.time))
    assert (nearest.fun, *path(shot.time)[:2]) == approx((10, *opposite), abs=1e-6)


def test_a_wall_stands_along_its_own_up():
    (shot,) = b.solve_wall(POLE, site(100), site(40, 25), PLANET, margin=1)
    path = fly(POLE, shot.velocity, shot.time, pull_toward(ORIGIN, SURFACE_G, 2, RADIUS))
    crossing = brentq(lambda t: np.cross(path(t)[:3], site(40))[1], 0, shot.time)
    assert path(crossing)[:3] == approx(site(40, 26), abs=1e-5)


def test_range_and_flight_time_on_a_round_planet():
    (best,) = b.max_range(0.8 * CIRCULAR, POINT_MASS, origin=POLE)
    assert best.distance == approx(2 * RADIUS * math.asin(0.64 / (2 - 0.64)), rel=1e-7)
    assert best.impact == approx(site(math.degrees(best.distance / RADIUS)), abs=1e-5)
    velocity = 1.2 * CIRCULAR * np.array([math.cos(0.2), 0, math.sin(0.2)])
    rising, landing = b.flight_time(velocity, POINT_MASS, origin=POLE, height=-5)
    assert np.linalg.norm([rising.impact, landing.impact], axis=1) == approx([55, 55])
    assert miss(landing, POLE, POINT_MASS) < 1e-5
    assert not b.flight_time((CIRCULAR, 0, 0), POINT_MASS, origin=POLE, height=1)
    assert not b.flight_time((5, 0, -5), POINT_MASS, origin=POLE)
    with pytest.raises(ValueError, match="origin is needed"):
        b.max_range(9, PLANET)


def test_previews_follow_the_field_and_end_at_its_surface():
    buffer = np.empty((9, 3))
    orbit = b.sample_arc(buffer, POLE, (CIRCULAR, 0, 0), math.tau * RADIUS / CIRCULAR, PLANET)
    assert (orbit.points, orbit.hit) == (approx(np.array([site(45 * n) for n in range(9)]), abs=1e-5), False)
    drop = b.sample_arc(buffer, site(30, 20), ORIGIN, 99, b.Radial(ORIGIN, 10, surface=RADIUS))
    assert (drop.time, drop.points[-1], drop.hit) == (approx(2), approx(site(30), abs=1e-4), True)
    shots = b.solve_speed(POLE, site(100), 25, POINT_MASS)
    clear = b.first_clear(shots, POLE, POINT_MASS, lambda _, end: np.linalg.norm(end) < RADIUS - 0.01)
    assert clear.low is shots[2] is b.first_clear(shots, POLE, PLANET, lambda *_: None).low


SOLVERS = {
    b.solve_speed: {"speed": 45},
    b.solve_time: {"time": 2},
    b.solve_apex: {"clearance": 4},
    b.solve_angle: {"elevation_deg": 55},
    b.solve_ground_speed: {"ground_speed": 25},
    b.solve_min_speed: {},
}


@pytest.mark.parametrize("size", [2, 3])
def test_a_field_that_is_uniform_agrees_with_the_closed_forms(size):
    rng = np.random.default_rng(3)
    for _ in range(8):
        problem = random_problem(rng, size)
        field = b.Radial(np.full(size, 1e4), 0) + problem["gravity"]
        for solve, value in SOLVERS.items():
            expected = times(solve(**problem, **value))
            assert times(solve(**problem | {"gravity": field}, **value)) == approx(expected, rel=1e-4)


def test_straight_down_and_straight_up():
    planet = b.Radial(ORIGIN, 10, surface=RADIUS)
    (drop,) = b.solve_speed(site(0, 20), POLE, 0, planet)
    assert (drop.speed, drop.time) == (0, approx(2))
    assert "no speed hits or many do" in b.solve_angle(site(0, 20), POLE, 90, planet).reason
    assert b.solve_min_speed(POLE, site(9), b.Radial(ORIGIN, 0)).needed_speed == 0


def test_an_endless_preview_is_flown_only_until_its_buffer_is_full():
    arc = b.sample_arc(np.empty((50, 3)), POLE, (CIRCULAR, 0, 0), 1e12, POINT_MASS, spacing=2)
    assert (arc.time, arc.hit) == (approx(98 / CIRCULAR, rel=1e-4), False)


def test_a_spring_as_a_function_has_its_closed_form():
    (shot,) = b.solve_time((1, 0), (0, 2), 1, lambda position: -position)
    assert shot.velocity == approx([-1 / math.tan(1), 2 / math.sin(1)], abs=1e-8)


def test_every_kind_of_term_adds_up():
    moon, breeze = b.Radial((90, 0, 40), 2, falloff=1, radius=9), lambda position: (0, position[0] / 200, 0)
    field = np.array([0.1, 0, 0]) + POINT_MASS + moon + (0, 0, -0.2) + breeze
    parts = [pull_toward(ORIGIN, 10, 2, 50), pull_toward(np.array([90, 0, 40]), 2, 1, 9), breeze]

    def pull(position):
        return sum(np.array(part(position)) for part in parts) + (0.1, 0, -0.2)

    drag = b.Drag(0.02, 0.001, (0, 2, 0))
    assert field((3, 4, 60)) == approx(pull(np.array([3, 4, 60])))
    assert miss(b.solve_time(POLE, site(40), 3, field, drag=drag).low, POLE, pull, drag) < 1e-6
    assert pickle.loads(pickle.dumps(sum([POINT_MASS, moon]))) == POINT_MASS + moon


def test_gravity_volumes_with_hard_edges():
    """Through a slab the flight is three parabolas."""
    inside = np.array([3.0, 0.0, 4.0])
    velocity = np.array([15.0, 0.0, 12.0])
    position, motion, time = velocity * 0.6 + G * 0.18, velocity + G * 0.6, 0.6
    start = position[0]
    for pull, span in (inside, 0.1), (G, 1.5):
        position, motion, time = (
            position + (motion + pull * span / 2) * span,
            motion + pull * span,
            time + span,
        )

    def slab(point):
        return inside if start < point[0] < start + 1.515 else G

    assert b.solve_time(ORIGIN, position, time, slab).low.velocity == approx(velocity, abs=1e-7)
    shots = b.solve_speed(ORIGIN, position, np.linalg.norm(velocity), slab)
    assert min(np.linalg.norm(shot.velocity - velocity) for shot in shots) < 1e-6


def test_a_function_may_round_to_float32():
    def pull(position):
        return np.float32(G + position * 0.05)

    assert miss(b.solve_time(ORIGIN, (20, 3, 0), 2, pull).low, ORIGIN, lambda p: G + p * 0.05) < 1e-5


@pytest.mark.parametrize("failure", [KeyError, KeyboardInterrupt])
def test_what_a_function_raises_reaches_the_caller(failure):
    def pull(position):
        if position[2] > 5:
            raise failure
        return G

    with pytest.raises(failure):
        b.solve_speed(ORIGIN, (20, 0, 0), 20, pull)


@pytest.mark.parametrize("answer", [None, 9.8, (0, -9), "123", (0, 0, math.nan), (0, 0, 1j)])
def test_a_function_that_gives_no_vector_is_refused(answer):
    with pytest.raises(ValueError, match=r"^gravity must"):
        b.solve_time(ORIGIN, (20, 0, 0), 2, lambda _: answer)


def test_plane_and_space_do_not_mix():
    with pytest.raises(ValueError, match="gravity's centre must be 2 numbers"):
        b.solve_time((0, 50), (9, 50), 1, PLANET)


def test_batches_are_the_single_solves():
    targets, engine = [site(30), site(100), site(100, 900)], b.Engine("rapier", 0.02)
    for gravity, keywords in (POINT_MASS, {}), (G, {"engine": engine}):
        for name, value in ("solve_speed", 25), ("solve_time", 9):
            many = getattr(b.batch, name)(POLE, targets, value, gravity, **keywords)
            for target, count, row in zip(targets, many.count, many.velocity):
                shots = getattr(b, name)(POLE, target, value, gravity, **keywords)
                assert row[:count].tolist() == [shot.velocity.tolist() for shot in shots]
                assert np.isnan(row[count:]).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_slanting_edge_is_crossed_exactly_and_in_few_calls(seed):
    rng, calls = np.random.default_rng(seed), []
    velocity, beyond = np.array([15, 0, 12]) + rng.normal(size=3), rng.normal(size=3) * 3
    edge, crossing = velocity * 0.7 + G * 0.245, velocity + G * 0.7
    normal = crossing + rng.normal(size=3) * 3

    def pull(position):
        calls.append(position)
        return beyond if (position - edge) @ normal > 0 else G

    def end(gravity):
        calls.clear()
        return b.sample_arc(np.empty((2, 3)), ORIGIN, velocity, 1.5, gravity).points[-1]

    end(lambda position: (pull(position), G)[1])
    smooth = len(calls)
    assert end(pull) == approx(edge + crossing * 0.8 + beyond * 0.32, abs=1e-8)
    # Thirty halvings and a few steps. Shortening the step instead takes over 300 calls.
    assert len(calls) < 1.1 * smooth + 100


@pytest.mark.parametrize("width", [1e-1, 1e-3, 1e-5])
def test_a_steep_change_is_not_taken_for_an_edge(width):
    """It pulls only across x, so the level speed is steady, and far beyond it the path is a line."""

    def pull(position):
        return 0, 0, -5 * (1 - math.tanh((position[0] - 10) / width))

    end = b.sample_arc(np.empty((2, 3)), ORIGIN, (10, 0, 0), 2, pull).points[-1]
    assert end == approx([20, 0, -15 + 10 * (math.pi * width / 10) ** 2 / 24], abs=1e-8)


def test_drag_goes_on_across_an_edge():
    drag = b.Drag(0.1, 0.01, (0, 3, 0))

    def pull(position):
        return np.array([2, 5, 4]) if position[0] > 9 else G

    def edge(_, state):
        return state[0] - 9

    edge.terminal = True
    first = fly(ORIGIN, (15, 0, 12), 2, G, drag, events=edge)
    state, left = first(first.t_max), 2 - first.t_max
    expected = fly(state[:3], state[3:], left, (2, 5, 4), drag)(left)[:3]
    arc = b.sample_arc(np.empty((2, 3)), ORIGIN, (15, 0, 12), 2, pull, drag=drag)
    assert arc.points[-1] == approx(expected, abs=1e-6)
