"""What `aim` says is so: its reasons, the speed that it asks for, and where its shots land."""

import math

import numpy as np
import pytest

from orbits import Simulation, Site, aim, load_world, predict
from orbits.aiming.fan import Fan
from orbits.aiming.goals import FixedSpeed
from orbits.aiming.search import RouteSearch
from orbits.lab import trial
from orbits.lab.aim_plots import flight_figure
from orbits.sim.assist.aim_assist import AimAssist
from orbits.sim.assist.targets import site_target
from orbits.world.kinds import BUILT_IN_KINDS
from tests.level.levels import level, piece, site

HOME, NEAR_SIDE = Site("Home", 0, 0, 2), Site("Moon", 0, 180)


@pytest.fixture(scope="module")
def far_moon(cases):
    return load_world(cases / "far-moon.toml")


def first_touch(world, throws, shot, kind="point"):
    sim = Simulation(world)
    position, velocity = world.locate(throws.origin, 0)
    projectile = sim.launch(position, velocity + shot.velocity, kind=kind)
    sim.step(int(60 * shot.time) + 30)
    return projectile.hit


def test_the_default_flight_limit_is_one_orbit_of_a_far_moon(far_moon):
    throws = aim(far_moon, HOME, NEAR_SIDE, max_speed=320)
    assert throws.max_flight_time == pytest.approx(far_moon.body("Moon").period, rel=0.05)
    assert throws.low.time > 600 and throws.high.speed == pytest.approx(305, abs=1)
    assert aim(far_moon, HOME, Site("Moon", 0, 0), max_speed=320)


def test_a_trial_and_aim_assist_have_the_same_default(far_moon):
    (shot,) = trial(far_moon, shots=1, bodies="Moon", targets="other-planet", max_speed=90).shots
    assert shot.flight_time > 600 and shot.misses["full-field"] < 0.01
    sim = Simulation(far_moon)
    assist = AimAssist(sim, sim.add_player(Site("Home", 0, 0)), speeds=(0, 320), background=False)
    assist.target = site_target(sim, NEAR_SIDE)
    assert assist.update().time > 600


@pytest.mark.parametrize("target", [Site("Home", 0, 150), Site("Home", 40, 100)], ids=str)
def test_a_flight_limit_that_is_the_cause_is_named(far_moon, target):
    refused = aim(far_moon, HOME, target, max_speed=230, max_flight_time=30)
    assert refused.reason.startswith("out of time") and "limit of 30 s" in refused.reason
    assert refused.blocked_by is None and aim(far_moon, HOME, target, max_speed=230)


@pytest.mark.parametrize("seed", range(6))
def test_the_speed_needed_is_the_least_and_each_shot_first_touches_at_the_target(make_world, seed):
    rng, kind = np.random.default_rng(seed), BUILT_IN_KINDS[seed % 3].name
    radius = 10 ** rng.uniform(1.5, 3)
    ground = {"terrain": {"hills": 0.03 * radius, "detail": 8}, "air": {"drag": 0.05 / radius, "wind": 2}}
    world = make_world({"name": "A", "radius": radius, "surface_gravity": 9, "day": 10 * radius} | ground)
    ends = [Site("A", rng.uniform(-60, 60), rng.uniform(-70, 70)) for _ in range(2)]
    needed = aim(world, *ends, max_speed=0.1, kind=kind).needed_speed
    for share in (0.9, 0.9999):
        assert aim(world, *ends, max_speed=share * needed, kind=kind).needed_speed == needed
    for share in (1, 1.5):
        throws = aim(world, *ends, max_speed=share * needed, kind=kind)
        assert throws, throws.reason
        for shot in throws:
            assert math.dist(first_touch(world, throws, shot, kind).position, shot.impact) < 0.01


@pytest.mark.parametrize("kind", [kind.name for kind in BUILT_IN_KINDS])
def test_the_first_shot_bears_a_shaky_hand(cases, kind):
    world, target = load_world(cases / "home-and-moon.toml"), Site("Home", 0, 40)
    throws = aim(world, Site("Home", 0, 0, 1.5), target, max_speed=25, kind=kind)
    assert math.dist(first_touch(world, throws, throws[0], kind).position, throws[0].impact) < 0.01
    for error in 0.005 * throws[0].speed * np.vstack([np.eye(3), -np.eye(3)]):
        launch = world.locate(throws.origin, 0)[0], throws[0].velocity + error
        assert math.dist(predict(world, *launch, duration=10, kind=kind).hit.position, throws[0].impact) < 1.5


def test_aim_assist_offers_no_shot_that_skims_the_target_and_flies_on(make_world):
    world = make_world({"name": "Home", "radius": 60, "surface_gravity": 9.81})
    sim = Simulation(world)
    assist = AimAssist(sim, sim.add_player(Site("Home", 0, 0)), "ball", (1, 45))
    assist.target, offered = site_target(sim, Site("Home", 0, 40)), []
    for speed in np.arange(22, 24.5, 0.01):
        assist.goal = FixedSpeed(speed)
        offered.append(bool(shot := assist.update()))
        if shot:
            hit = sim.preview(assist.player, shot.velocity, kind="ball", duration=5).hit
            assert hit and math.dist(hit.position, shot.impact) < 0.01
    assert any(offered) and not all(offered)


def test_no_two_bodies_share_a_colour_in_a_plot(smooth_lantern):
    throws = aim(smooth_lantern, Site("Meadow", 15, 125, 1.5), Site("Frost", 20, 40), max_speed=120)
    lines = flight_figure(throws.request, throws).axes[0].lines
    colours = [tuple(line.get_color()) for line in lines if line.get_linestyle() == ":"]
    assert len(set(colours)) == len(colours) == 5


def test_a_refusal_ends_where_a_mere_drop_would_hit():
    world, above = level([piece((0, 0, 5), 10, gravity=[0, 0, -5])], gravity=0), site((0, 0, 3))
    assert aim(world, above, site((0, 0, 1)), max_speed=0).needed_speed <= 1e-3


def test_the_speed_needed_in_a_level_owes_nothing_to_the_request(monkeypatch):
    world, volleys = level([], [piece((0, 10, 2), 4, shape="cylinder", bore=3)]), []
    monkeypatch.setattr(Fan, "volley", lambda fan, number: volleys.append((fan.limit, number)) or iter(()))
    monkeypatch.setattr(RouteSearch, "find", lambda *_: None)
    for limit in (2, 20, 200):
        aim(world, site((0, 0, 2)), site((0, 10, 2)), max_speed=limit)
    assert [number for limit, number in volleys if limit == math.inf] == [0, 1] * 3


@pytest.mark.parametrize(("home", "other"), [("Meadow", "Pebble"), ("Frost", "Halo")])
def test_a_throw_that_is_taken_to_be_confined_stays_by_its_body(smooth_lantern, home, other):
    world, origin, rng = smooth_lantern, Site(home, 0, 0, 2), np.random.default_rng(0)
    problem = aim(world, origin, Site(other, 0, 0), max_speed=200).request.problem(0)
    escape = world.body(home).escape_speed
    speed = max(filter(problem.is_confined, np.linspace(0, escape, 50)))
    assert speed > 0.3 * escape
    position, velocity = world.locate(origin, 0)
    for way in rng.normal(size=(100, 3)):
        assert (
            predict(world, position, velocity + way * speed / math.hypot(*way), duration=600).hit.body == home
        )
