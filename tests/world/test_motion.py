import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from orbits import Simulation, Site

SUN = {"name": "Sun", "star": True, "radius": 100, "surface_gravity": 150}
PLANET_ORBIT = {"radius": 9000, "inclination": 35, "node": 70, "periapsis": 200, "phase": 40, "period": 50}
MOON_ORBIT = {
    "radius": 400,
    "eccentricity": 0.3,
    "inclination": 120,
    "node": 10,
    "periapsis": 5,
    "phase": 300,
}


def kepler_offset(orbit, period, t):
    a, e = orbit["radius"], orbit["eccentricity"]
    mean = (np.radians(orbit["phase"]) + 2 * np.pi * t / period) % (2 * np.pi)
    anomaly = brentq(lambda x: x - e * np.sin(x) - mean, -0.1, 6.4, xtol=1e-15)
    flat = [a * (np.cos(anomaly) - e), a * np.sqrt(1 - e * e) * np.sin(anomaly), 0]
    angles = [orbit["node"], orbit["inclination"], orbit["periapsis"]]
    return Rotation.from_euler("ZXZ", angles, degrees=True).apply(flat)


@pytest.fixture
def nested(make_world):
    def build(eccentricity):
        planet = {**PLANET_ORBIT, "eccentricity": eccentricity}
        world = make_world(
            {"name": "Moon", "parent": "Planet", "radius": 10, "surface_gravity": 2, "orbit": MOON_ORBIT},
            SUN,
            {
                "name": "Planet",
                "parent": "Sun",
                "radius": 90,
                "surface_gravity": 5,
                "gravity_scale": 2,
                "orbit": planet,
            },
        )
        moon_period = 2 * np.pi * np.sqrt(400**3 / (2 * 5 * 90**2 + 2 * 10**2))
        return world, lambda t: kepler_offset(planet, 50, t) + kepler_offset(MOON_ORBIT, moon_period, t)

    return build


@pytest.mark.parametrize("eccentricity", [0, 0.19, 0.6, 0.97, 0.999999])
def test_nested_rails_follow_kepler(nested, eccentricity):
    world, moon_at = nested(eccentricity)
    near_periapsis = 50 * (320 / 360) + np.geomspace(1e-6, 1, 30)
    for t in np.concatenate([np.linspace(-60, 60, 150), near_periapsis]):
        assert np.linalg.norm(world.position("Moon", t) - moon_at(t)) < 1e-5


def test_velocity_and_acceleration_are_the_exact_derivatives(nested):
    world, h = nested(0.6)[0], 1e-4
    for t in np.linspace(0, 50, 17):
        before, now, after = world.track("Moon", np.array([t - h, t, t + h]))
        assert np.allclose(
            world.velocity("Moon", t), (after["position"] - before["position"]) / (2 * h), atol=1e-4
        )
        assert np.allclose(now["acceleration"], (after["velocity"] - before["velocity"]) / (2 * h), atol=1e-4)


def test_a_body_driven_by_velocity_keeps_to_kepler_a_thousand_periods_in(nested):
    world, moon_at = nested(0.6)
    sim, moon = Simulation(world, time=1000 * 50), world.body("Moon").index
    driven = moon_at(sim.time)
    for _ in range(50 * 60):
        sim.step()
        driven = driven + sim.state.drive[moon] / 60
        assert np.linalg.norm(driven - moon_at(sim.time)) < 1e-3
    assert np.linalg.norm(sim.state.after["position"][moon] - driven) < 1e-3


def test_a_site_turns_with_its_tilted_spinning_body(make_world):
    world = make_world(
        {"name": "Top", "radius": 50, "mass": 0, "day": -40, "axial_tilt": 25, "position": [1, 2, 3]}
    )
    attitude = Rotation.from_euler("XZ", [25, 360 * 7 / -40], degrees=True)
    arm = attitude.apply(Rotation.from_euler("ZY", [130, -20], degrees=True).apply([52, 0, 0]))
    position, velocity = world.locate(Site("top", 20, 130, 2), 7)
    assert np.allclose(position, arm + [1, 2, 3])
    assert np.allclose(velocity, np.cross(attitude.apply([0, 0, 2 * np.pi / -40]), arm))
    back = world.site_at("Top", position, 7)
    assert (back.latitude_deg, back.longitude_deg, back.height) == pytest.approx((20, 130, 2))


def states(world, t):
    return np.array([[world.position(b.name, t), world.velocity(b.name, t)] for b in world.bodies])


@pytest.mark.parametrize("span", [400, -150])
def test_a_released_world_follows_mutual_gravity(smooth_lantern, span):
    gm, free = np.array([body.gm for body in smooth_lantern.bodies]), smooth_lantern.released(at=77)

    def derivative(_, y):
        position, velocity = y.reshape(-1, 2, 3).transpose(1, 0, 2)
        offsets = position - position[:, None]
        cubes = np.linalg.norm(offsets, axis=2) ** 3 + np.eye(len(gm))
        return np.stack([velocity, np.einsum("ij,ijk->ik", gm / cubes, offsets)], axis=1).ravel()

    times = 77 + np.linspace(0, span, 23)
    start = states(smooth_lantern, 77).ravel()
    truth = solve_ivp(derivative, times[[0, -1]], start, "DOP853", times, rtol=1e-13, atol=1e-11)
    for t, expected in zip(times, truth.y.T):
        assert np.abs(states(free, t).ravel() - expected).max() < 1e-5


@pytest.mark.parametrize("turn", [0.5, -0.5])
def test_a_free_comet_released_far_out_keeps_to_its_ellipse_at_periapsis(make_world, turn):
    orbit = {"radius": 2e5, "eccentricity": 0.999, "phase": 180}
    rails = make_world(SUN, {"name": "Comet", "parent": "Sun", "radius": 1, "mass": 0, "orbit": orbit})
    free = rails.released()
    for t in turn * rails.body("Comet").period + np.linspace(-30, 30, 41):
        assert np.abs(states(free, t) - states(rails, t)).max() < 1e-5


def test_free_motion_is_the_same_whatever_order_it_is_asked_in(smooth_lantern):
    times, forwards, backwards = (
        [-300.0, 5.0, 640.0, 2500.0],
        smooth_lantern.released(),
        smooth_lantern.released(),
    )
    first = [states(forwards, t) for t in times]
    assert np.array_equal(first, [states(backwards, t) for t in reversed(times)][::-1])


def test_a_free_world_can_be_sent_to_another_process(smooth_lantern):
    free = smooth_lantern.released(at=5)
    expected = states(free, 400)
    assert np.array_equal(states(pickle.loads(pickle.dumps(free)), 400), expected)


def test_a_moon_of_a_free_body_shares_its_velocity(make_world):
    host = {"name": "Host", "radius": 10, "surface_gravity": 10, "velocity": [5, 0, 0]}
    moon = {"name": "Moon", "parent": "Host", "radius": 1, "mass": 0, "orbit": {"radius": 40}}
    world = make_world(host, moon, motion="free")
    assert np.allclose(world.velocity("Moon", 0), [5, 5, 0])
    assert np.linalg.norm(world.position("Moon", 300) - [1500, 0, 0]) == pytest.approx(40, abs=1e-6)


def test_bodies_that_fall_straight_together_collide_once_and_stay_finite(make_world):
    ball = {"radius": 10, "surface_gravity": 10}
    world = make_world({"name": "A", **ball}, {"name": "B", **ball, "position": [100, 0, 0]}, motion="free")
    sim = Simulation(world)
    first = sim.step(60 * 30)[0]
    ratio = 20 / 100
    fall = np.sqrt(100**3 / (2 * 2000)) * (np.sqrt(ratio * (1 - ratio)) + np.arccos(np.sqrt(ratio)))
    assert (first.kind, first.time) == ("collision", pytest.approx(fall, abs=1 / 60))
    assert np.isfinite(states(world, sim.time)).all()


def test_point_masses_that_meet_head_on_swing_out_as_far_on_the_other_side(make_world):
    ball = {"radius": 10, "surface_gravity": 10}
    world = make_world({"name": "A", **ball}, {"name": "B", **ball, "position": [100, 0, 0]}, motion="free")
    there_and_back = np.pi * np.sqrt(100**3 / (2 * 2000))
    for sign in (1, -1):
        assert world.position("A", sign * there_and_back) == pytest.approx([100, 0, 0], abs=1e-4)
