"""An exact speed, ends that move, a swing past a body, and how much error a shot bears."""

import csv
import math
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orbits import InputError, Simulation, Site, aim, predict
from orbits.aiming import range_table
from orbits.aiming.ends import MovingPoint
from orbits.lab.aim_plots import flight_figure
from tests.aiming.known import scipy_miss
from tests.level.levels import at, level, piece, site

BALL = {"name": "Ball", "radius": 100, "surface_gravity": 10}
HERE, FROST = Site("Meadow", 15, 125, 1.5), Site("Frost", 20, 40)


def elevations(speed, arc_deg):
    """Of the two arcs over an airless, still sphere, from the equation of the orbit."""
    half = math.radians(arc_deg) / 2
    both = math.asin((2 * 10 * 100 / speed**2 - 1) * math.sin(half))
    return [math.degrees(angle - half) / 2 for angle in (both, math.pi - both)]


def test_an_exact_speed_gives_both_arcs(make_world):
    world, ends = make_world(BALL), (Site("Ball", 0, 0), Site("Ball", 0, 30))
    shots = aim(world, *ends, speed=25)
    assert [shot.elevation_deg for shot in shots] == pytest.approx(elevations(25, 30), abs=1e-3)
    assert [shot.speed for shot in shots] == pytest.approx([25, 25], rel=1e-12)
    needed = aim(world, *ends, speed=15).needed_speed
    assert aim(world, *ends, speed=needed)[0].speed == pytest.approx(needed, rel=1e-12)
    assert aim(world, *ends, speed=60).reason.startswith("too fast")


def test_a_muzzle_speed_is_the_default(make_world):
    world = make_world(BALL, projectile=[{"name": "bolt", "muzzle_speed": 25}])
    assert aim(world, Site("Ball", 0, 0), Site("Ball", 0, 30), kind="bolt")[0].speed == pytest.approx(25)


def test_an_exact_speed_between_planets(smooth_lantern):
    shots = aim(smooth_lantern, HERE, FROST, speed=90)
    assert shots and all(shot.speed == pytest.approx(90, rel=1e-12) for shot in shots)
    assert scipy_miss(smooth_lantern, HERE, FROST, shots.low) < 0.01


def test_moving_points_in_empty_space(void):
    shot = aim(void, MovingPoint((0, 0, 0), (0, 0, 5)), MovingPoint((40, 0, 0), (0, 3, 5)), speed=5).low
    assert (*shot.velocity, shot.time) == pytest.approx((4, 3, 0, 10), abs=1e-4)


def test_a_moving_point_on_a_body_is_named_by_its_site(make_world):
    runner = MovingPoint((101 * math.cos(0.1), 101 * math.sin(0.1), 0), (0, 0, 2), "Ball")
    throws = aim(make_world(BALL), Site("Ball", 0, 0, 1), runner, max_speed=20)
    assert throws.request.title == "Ball (0°, 0°) to Ball (0°, 5.72958°) on the move"


def test_a_player_hits_a_parked_ship_and_a_ship_hits_a_player(smooth_lantern):
    sim = Simulation(smooth_lantern, 50)
    player, ship = sim.add_player(Site("Meadow", 0, 0)), sim.park_ship(Site("Meadow", 20, 0), 90)
    sim.step(30)
    there, back = (
        aim(smooth_lantern, *ends, max_speed=30, kind="arrow") for ends in ((player, ship), (ship, player))
    )
    first = sim.throw(player, there.low.velocity, kind="arrow")
    second = sim.launch(back.origin.position, back.origin.velocity + back.high.velocity, kind="arrow")
    sim.step(int(60 * max(there.low.time, back.high.time)) + 5)
    assert (first.hit.body, second.hit.body) == (ship.name, player.name)
    with pytest.raises(InputError, match="leaves now"):
        aim(smooth_lantern, player, ship, max_speed=30, time=0)


def test_a_ship_is_led_round_its_orbit(make_world):
    sim = Simulation(world := make_world(BALL))
    ship, origin = sim.add_ship((0, -250, 0), (20, 0, 0)), Site("Ball", 0, 60, 1)
    shot = aim(world, origin, ship, max_speed=42).high
    projectile = sim.launch(world.locate(origin, 0)[0], shot.velocity)
    sim.step(int(60 * shot.time) + 5)
    assert shot.time > 10 and projectile.hit.body == ship.name


def test_a_swing_past_a_moon(smooth_lantern):
    ends = Site("Meadow", 10, 20, 2), Site("Meadow", -30, 150, 2)
    (shot,) = throws = aim(smooth_lantern, *ends, max_speed=60, via="Pebble")
    position, velocity = smooth_lantern.locate(ends[0], 0)
    flight = predict(smooth_lantern, position, velocity + shot.velocity, duration=shot.time)
    gaps = np.linalg.norm(flight.points - smooth_lantern.track("Pebble", flight.times)["position"], axis=1)
    assert flight.hit is None and gaps.min() < smooth_lantern.body("Pebble").gravity_radius
    assert scipy_miss(smooth_lantern, *ends, shot) < 0.01
    title = flight_figure(throws.request, throws).axes[1].get_title()
    assert title.startswith(f"Passing Pebble at {gaps.min():.1f} m")
    assert aim(smooth_lantern, *ends, max_speed=10, via="Frost").reason.startswith("no swing")


def test_forgiveness_in_empty_space_matches_the_geometry(void):
    shot = aim(void, MovingPoint((0, 0, 0)), MovingPoint((40, 0, 0), (0, 3, 0)), speed=5, hit_radius=0.4).low
    bears = pickle.loads(pickle.dumps(shot)).forgiveness
    # Seen from the target, the shot comes straight on for 10 s, so 0.04 m/s across that line misses.
    assert bears.angle_deg == pytest.approx(math.degrees(0.04 / 5), rel=0.02)
    assert (bears.speed, bears.delay) == pytest.approx((0.04 / 0.6, 0.4 / 3), rel=0.02)


def test_forgiveness_stops_at_an_obstacle_and_the_most_forgiving_shot_bears_more():
    world, ends = (
        level([], [piece((0, 10, 2), [30, 0.2, 4], name="fence")]),
        (site((0, 0, 1)), site((0, 14, 1))),
    )
    start, centre = at((0, 0, 1)), at((0, 14, 1))

    def hits(velocity):
        points = predict(world, start, velocity, duration=9).points
        return np.linalg.norm(points - centre, axis=1).min() < 2.5

    shots = aim(world, *ends, max_speed=16, hit_radius=2.5)
    shot, turns = shots.high, np.linspace(0, math.tau, 40)
    ahead = shot.velocity / shot.speed
    axes = Rotation.from_rotvec(np.outer(turns, ahead)).apply(np.cross(ahead, (0, 1, 0)))
    axes *= math.radians(shot.forgiveness.angle_deg) / np.linalg.norm(axes[0])
    assert all(map(hits, Rotation.from_rotvec(axes).apply(shot.velocity)))
    assert not all(map(hits, Rotation.from_rotvec(1.05 * axes).apply(shot.velocity)))
    assert all(hits(shot.velocity + ahead * sign * 0.97 * shot.forgiveness.speed) for sign in (1, -1))
    assert not all(hits(shot.velocity + ahead * sign * 1.05 * shot.forgiveness.speed) for sign in (1, -1))
    assert shot.forgiveness.delay == math.inf
    (best,) = aim(world, *ends, max_speed=16, hit_radius=2.5, prefer="forgiving")
    assert best.forgiveness.angle_deg > max(each.forgiveness.angle_deg for each in shots)


def test_the_range_table_and_the_footprint(command, tmp_path, monkeypatch):
    monkeypatch.setattr(range_table, "ROWS", 3)
    (tmp_path / "ball.toml").write_text(
        '[[body]]\nname = "Ball"\nradius = 100\nsurface_gravity = 10', "utf-8"
    )
    ends = ("--from", "Ball:0,0", "--to", "Ball:0,60")
    assert command("aim", "ball.toml", *ends, "--speed", "90 km/h", "--table", "ranges.csv")[0] == 1
    assert command("aim", "ball.toml", *ends, "--speed", 25, "--table", "ranges.csv")[0] == 1
    *reached, beyond = csv.DictReader((tmp_path / "ranges.csv").read_text("utf-8").splitlines())
    angles = [float(row["elevation_deg"]) for row in reached]
    assert angles == pytest.approx(elevations(25, 20) + elevations(25, 40), abs=1e-3)
    assert float(beyond["range_m"]) == pytest.approx(100 * math.pi / 3, abs=1e-3) and beyond["shot"] == ""
    assert float(beyond["needed_speed_m_s"]) == pytest.approx(math.sqrt(2000 / 3), rel=0.003)
    assert command("aim", "ball.toml", *ends, "--speed", 28, "--footprint", "hand.svg")[0] == 0
    assert "beyond it" in (tmp_path / "hand.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either"),
        ({"speed": 9, "max_speed": 9}, "either"),
        ({"speed": 0}, "speed"),
        ({"speed": 9, "prefer": "quick"}, "forgiving"),
        ({"speed": 9, "via": "Peble"}, "Pebble"),
        ({"speed": 9, "hit_radius": -1}, "hit_radius"),
    ],
)
def test_bad_options_are_named(smooth_lantern, options, words):
    with pytest.raises(InputError, match=words):
        aim(smooth_lantern, HERE, FROST, **options)
