"""Holding a heading and flying a burn, against closed forms."""

import math

import numpy as np
import pytest

import orbits
from ballistics.kernels.vector import vec
from orbits import Simulation, Site
from orbits.sim.state import DT
from orbits.world.primaries import primary_at

GM, RADIUS = 80_000.0, 200.0
SPEED = math.sqrt(GM / RADIUS)


@pytest.fixture(scope="module")
def planet(make_world):
    return make_world({"name": "Home", "radius": 50, "gm": GM})


@pytest.fixture
def ship(planet):
    return Simulation(planet).add_ship((RADIUS, 0, 0), (0, SPEED, 0))


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(("heading", "sign"), [("prograde", 1), ("retrograde", -1), ("level", 1)])
def test_a_held_heading_follows_an_ellipse_with_the_roof_outward(planet, heading, sign):
    ship = Simulation(planet).add_ship((RADIUS, 0, 0), (8, 0.8 * SPEED, 5))
    ship.autopilot.hold = heading
    ship.sim.step(9 * 60)
    up, motion = unit(ship.position), ship.velocity
    wanted = unit(motion - up * (motion @ up) * (heading == "level")) * sign
    _, nose, roof = ship.rotation.as_matrix().T
    assert nose @ wanted > math.cos(math.radians(3))
    assert roof @ unit(up - wanted * (up @ wanted)) > math.cos(math.radians(3))


def test_the_pilot_s_own_turn_overrides_a_hold(ship):
    ship.autopilot.hold, ship.controls.damping, ship.controls.torque = "prograde", True, (0, 0, 1)
    ship.sim.step(120)
    assert ship.angular_velocity == pytest.approx([0, 0, 0.9], abs=0.01)


@pytest.mark.parametrize("delta_v", [(0.01, 0, 0), (-30, 11, 4)])
def test_a_burn_does_what_an_impulse_at_its_time_would(void, delta_v):
    """The first is within a tick, and the second begins while the ship still turns to it."""
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    assert ship.autopilot.fly_burn(1.504, delta_v) is None
    (event,) = sim.step(300)
    assert event.kind == "autopilot" and ship.autopilot.burn is None
    assert ship.velocity == pytest.approx(delta_v, abs=5e-3 * min(np.linalg.norm(delta_v), 1))
    assert ship.position == pytest.approx(
        np.multiply(delta_v, 5 - 1.504), abs=np.linalg.norm(delta_v) * DT / 2
    )


def test_two_burns_fly_a_hohmann_transfer_and_a_save_goes_on_with_one(ship, tmp_path):
    sim, outer = ship.sim, 2 * RADIUS
    axis, quarter = (RADIUS + outer) / 2, math.pi / 2 * RADIUS / SPEED
    ship.autopilot.fly_burn(quarter, (-SPEED * (math.sqrt(outer / axis) - 1), 0, 0))
    sim.step(round(60 * quarter))
    assert 0 < ship.autopilot.burn.left < 3
    sim.save(tmp_path / "burning.save")
    loaded = Simulation.load(tmp_path / "burning.save")
    sim.step(60), loaded.step(60)
    assert loaded.fingerprint() == sim.fingerprint()
    arrival = quarter + math.pi * math.sqrt(axis**3 / GM)
    ship.autopilot.fly_burn(arrival, (math.sqrt(GM / outer) * (1 - math.sqrt(RADIUS / axis)), 0, 0))
    sim.step(60 * 60)
    for _ in range(6):
        sim.step(30 * 60)
        assert np.linalg.norm(ship.position) == pytest.approx(outer, abs=0.1)


def test_what_cannot_be_flown_is_refused_with_its_reason(ship):
    assert ship.autopilot.fly_burn(-1, (1, 0, 0)) == "its time has passed"
    assert ship.autopilot.fly_burn(1, (0, 0, 0)) == "it has no Δv"
    assert "lifted off" in ship.sim.park_ship(Site("Home", 0, 0)).autopilot.fly_burn(1, (1, 0, 0))
    with pytest.raises(ValueError, match="delta_v must be 3 finite numbers"):
        ship.autopilot.fly_burn(1, (math.nan, 0, 0))
    with pytest.raises(ValueError, match="prograde"):
        ship.autopilot.hold = "prograd"


def test_a_crash_ends_the_hold_and_the_burn(planet):
    ship = Simulation(planet).add_ship((70, 0, 0), (-40, 0, 0))
    ship.autopilot.hold = "level"
    ship.autopilot.fly_burn(100, (1, 0, 0))
    assert "crash" in [event.kind for event in ship.sim.step(60)]
    assert ship.autopilot.hold is None and ship.autopilot.burn is None


def test_the_primary_is_the_lightest_body_whose_hill_sphere_holds_the_point(smooth_lantern):
    world = smooth_lantern
    for name in ("Pebble", "Meadow"):
        body, centre = world.body(name), world.position(name, 0)
        hill = math.dist(centre, world.position(body.parent.name, 0)) * (body.gm / body.parent.gm / 3) ** (
            1 / 3
        )
        inside, outside = (primary_at(world, vec(centre + (0, 0, k * hill)), 0) for k in (0.99, 1.01))
        assert (inside.members, outside.members) == ((body,), (body.parent,))


def test_from_outside_twin_stars_the_primary_is_both():
    world = orbits.load_world("binary-star")
    primary = primary_at(world, vec(world.position("Harbour", 0) * 1.2), 0)
    assert [member.name for member in primary.members] == ["Amber", "Azure"]
    speeds = np.linalg.norm(primary.track(np.linspace(0, 100, 9))[1], axis=1)
    assert speeds.max() < 0.01 * np.linalg.norm(world.velocity("Amber", 0))


def test_a_level_hold_outlasts_a_bounce_and_ends_at_rest(make_world):
    ship = Simulation(make_world({"name": "Home", "radius": 50, "surface_gravity": 5})).add_ship(
        (0, 0, 60), (0, 0, -5)
    )
    ship.autopilot.hold = "level"
    while not ship.grounded:
        ship.sim.step(1)
    ship.sim.step(20)
    assert not ship.grounded and ship.autopilot.hold == "level"
    ship.sim.step(600)
    assert ship.landed and ship.autopilot.hold is None
