"""The map's focus, its turning frame, Lagrange points and verdict."""

import math

import numpy as np
import pytest

from ballistics.kernels.vector import vec
from orbits import lab, load_world
from orbits.app.overlays import plane_of
from orbits.app.play import wording
from orbits.app.play.orbit_lines import free_lines, rail_lines
from orbits.app.play.session import Session
from orbits.app.play.trails import Trail
from orbits.app.play.turning import TurningFrame
from orbits.app.play.world_verdict import VerdictJob, judge
from orbits.app.view.frame_view import FrameView
from orbits.game.actions import Travel
from orbits.game.game import Game
from orbits.sim.simulation import Simulation
from orbits.world.frames import rotate
from tests.app.flights import HOME, ORBIT, RADIUS, SPEED, flying, orbit_of
from tests.app.playing import hold, run, said, tap
from tests.game.helpers import act

SUN = {"name": "Sun", "star": True, "radius": 300, "gm": 4e6}
PLANET = {
    "name": "Home",
    "parent": "Sun",
    "radius": 60,
    "gm": 3e4,
    "orbit": {"radius": 5000, "inclination": 20},
}
TROJAN = {"name": "Trojan", "radius": 5, "mass": 0, "orbit": {"at": "L4", "of": "Home"}}


def focus(session):
    return session.game.world.bodies[session.map_view.focus].name


def where(session, name):
    return next(np.array([one.x, one.y]) for one in session.sightings if one.name == name)


def test_the_map_opens_on_the_player_s_planet_with_its_moon_well_apart(smooth_lantern):
    session = Session(Game(smooth_lantern))
    for body, planet, moon in (("Meadow", "Meadow", "Pebble"), ("Frost", "Halo", "Frost")):
        act(session.game, Travel(body))
        tap(session, "map")
        run(session, 2)
        assert focus(session) == planet and 0.3 < np.linalg.norm(where(session, moon)) < 1
        tap(session, "map")


def test_the_map_remembers_a_chosen_focus_and_its_zoom(smooth_lantern):
    session = Session(Game(smooth_lantern))
    tap(session, "map", "focus", "focus", "less", "less")
    run(session, 3)
    left = focus(session), pytest.approx(session.map_view.distance, rel=1e-4)
    tap(session, "map", "map")
    run(session, 3)
    assert (focus(session), session.map_view.distance) == left and left[0] != "Meadow"


@pytest.mark.parametrize("released", [False, True])
def test_the_sun_and_a_trojan_stand_still_on_a_map_that_turns(make_world, released):
    world = make_world(SUN, PLANET, TROJAN)
    session = Session(Game(world.released() if released else world))
    tap(session, "map", "turning", *["less"] * 12)
    session.compose(10, wait=True)
    before = [where(session, name) for name in ("Sun", "Trojan")]
    session.game.step(60 * 100)
    session.compose(10, wait=True)
    assert np.array([where(session, name) for name in ("Sun", "Trojan")]) == pytest.approx(
        np.array(before), abs=1e-3
    )
    (line,) = session.trails
    origin, attitude = line.placement(session.view)
    trojan = session.view.centre(world.body("Trojan").index)
    assert max(math.dist(origin + rotate(attitude, vec(point)), trojan) for point in line.points) < 1


def test_a_lone_star_says_that_the_map_cannot_turn_with_it(make_world):
    session = Session(Game(make_world(SUN, PLANET)))
    tap(session, "map", "whole_system", "turning")
    run(session, 0.2)
    assert "Sun goes round nothing" in said(session)


def test_at_each_lagrange_point_gravity_gives_just_the_pull_to_turn_with_the_pair(make_world):
    world = make_world(SUN, PLANET | {"gm": 1e6}, rail_correction=False)
    view = FrameView(Simulation(world, 123))
    points = TurningFrame.of(world, world.body("Home"), view.centres).lagrange_points(view)
    centre = np.average(view.centres, 0, [4e6, 1e6])
    assert [name for name, _ in points] == ["L1", "L2", "L3", "L4", "L5"]
    for _, point in points:
        assert world.gravity(point, 123) == pytest.approx((centre - point) * 5e6 / 5000**3, abs=1e-9)
    assert np.subtract(points[3][1], view.centres[1]) @ world.velocity("Home", 123) > 0


def test_the_line_of_a_moon_round_twins_keeps_still_as_they_circle(make_world):
    twin = PLANET | {"name": "Twin", "parent": "Home", "orbit": {"radius": 150}}
    moon = {"name": "Moon", "parent": "Home", "radius": 5, "mass": 0, "orbit": {"radius": 900}}
    world = make_world(SUN, PLANET | {"orbit": {"radius": 40_000}}, twin, moon)
    start = world.motions(0)
    for line in (
        rail_lines(world)[-1],
        free_lines(world, start["position"], start["velocity"], 1, "orbit")[-1],
    ):
        for t in (0, 11, 23):
            view = FrameView(Simulation(world, t))
            centre = (world.position("Home", t) + world.position("Twin", t)) / 2
            assert line.placement(view)[0] == pytest.approx(centre)
        assert np.linalg.norm(line.points, axis=1) == pytest.approx(900, rel=0.05)


def test_the_verdict_comes_from_the_lab_in_another_process(make_world):
    rival = PLANET | {"name": "Rival", "orbit": {"radius": 5100, "inclination": 20, "phase": -4}}
    job = VerdictJob(make_world(SUN, PLANET, rival, name="Tight"))
    job.wait()
    assert job.verdict.holds is False and job.verdict.text.startswith("Tight is unstable: ")


def test_the_field_is_shown_in_the_plane_that_holds_the_moon(smooth_lantern):
    world = smooth_lantern
    for focus in ("Meadow", "Pebble"):
        normal = rotate(plane_of(world, 7.0, world.body(focus).index), vec((0, 0, 1)))
        heights = [(world.position("Pebble", t) - world.position("Meadow", t)) @ normal for t in (0, 20, 40)]
        assert heights == pytest.approx([0, 0, 0], abs=1e-6) and 0.9 < normal.z < 1


def test_on_rails_the_fate_of_a_falling_moon_ends_on_its_planet():
    world = load_world("clockwork")
    start, tick, orchard = world.motions(0), world.body("Tick"), world.body("Orchard")
    lines = free_lines(world, start["position"], start["velocity"], 3, "fate", 0.0)
    (fall,) = (line.points for line in lines if line.frame_id == orchard.index)
    gaps = np.linalg.norm(fall, axis=1) - tick.radius - orchard.radius
    assert (gaps[:-1] > 0).all() and gaps[-1] < 0


def test_an_overlay_says_what_it_shows_while_it_is_on(smooth_lantern):
    session = Session(Game(smooth_lantern))
    tap(session, "map", "dominance")
    assert "down" in said(session)
    tap(session, "dominance")
    assert not said(session)


def test_a_later_turn_that_passes_the_ship_is_drawn_round():
    times = np.arange(0, 9, 0.1)
    circle = 100 * np.stack([np.cos(times), np.sin(times), 0 * times], axis=1)
    trail = Trail("course", circle, 0, times=times).rounded_near_start()
    assert np.diff(trail.times)[abs(trail.times[1:] - math.tau) < 0.4].max() < 0.02
    assert np.linalg.norm(trail.points, axis=1) == pytest.approx(100, abs=0.005)
    assert len(trail.times) < 2 * len(times)


def test_the_verdict_s_times_are_on_the_game_s_clock(make_world):
    rock = {"name": "Rock", "radius": 5, "gm": 10, "position": [400, 0, 0]}
    world = make_world(HOME, rock)
    fall = next(iter(lab.check_stability(world).events)).time
    assert f"{math.ceil(fall)} s after release" in judge(world).text
    assert f"at {wording.clock(100 + fall)} on the clock" in judge(world.released(100)).text


def test_the_first_map_after_taking_up_the_cues_shows_the_orbit(smooth_lantern):
    session = flying(smooth_lantern, (0, 0, 420), (13, 0, 0), "Meadow")
    tap(session, "map", "whole_system", "map", "hold_level", "map")
    run(session, 2)
    assert smooth_lantern.bodies[session.map_view.focus].name == "Meadow"
    assert 0.3 < math.hypot(*session.camera.project(vec(session.game.ship.position))) < 0.8
    tap(session, "whole_system", "map", "map")
    assert smooth_lantern.bodies[session.map_view.focus].name == "Lantern"


def test_thrust_works_with_the_map_open_where_the_arrows_turn_only_the_map(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, SPEED, 0))
    tap(session, "map")
    hold(session, "forward look_left", 0.5)
    run(session, 0.2)
    assert orbit_of(session).apoapsis.height > 2 * (ORBIT - RADIUS)
    assert np.linalg.norm(session.game.ship.angular_velocity) < 1e-3
