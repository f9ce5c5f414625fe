import math

import numpy as np
import pytest

import orbits
from ballistics.kernels.vector import Z_AXIS, cross, unit, vec
from orbits import Site
from orbits.app.overlays import sample_plane
from orbits.app.play import readouts
from orbits.app.play.orbit_lines import free_lines, rail_lines
from orbits.app.play.ride import body_flown_past
from orbits.app.play.session import Session
from orbits.flight.space import cabin_distance
from orbits.game.actions import LockOn
from orbits.game.game import Game
from orbits.world.frames import local_point
from tests.app.flights import distance_to, flying
from tests.app.playing import hold, press, release, run, said, take_the_seat, tap
from tests.game.helpers import act


def seen_from(session, frame_id):
    return np.array(local_point(session.view.frame(frame_id), session.camera.position))


def distance_from(trail, offset):
    starts, steps = trail.points[:-1], np.diff(trail.points, axis=0)
    shares = np.clip(np.sum((offset - starts) * steps, axis=1) / np.sum(steps**2, axis=1), 0, 1)
    return np.linalg.norm(starts + steps * shares[:, None] - offset, axis=1).min()


def over_the_ground(session):
    point = seen_from(session, session.game.world.body("Meadow").index)
    radius = np.linalg.norm(point)
    return radius - session.game.world.ground("Meadow", point[None] / radius)["radius"][0]


@pytest.mark.parametrize("distance", [0, 1e7])
def test_the_view_is_steady_between_ticks_however_far_from_the_origin(make_world, distance):
    star = {"name": "Sun", "star": True, "radius": 100, "surface_gravity": 1, "position": [distance, 0, 0]}
    orbit = {"radius": 9000, "speed": 2}
    world = make_world(
        star, {"name": "P", "parent": "Sun", "radius": 90, "surface_gravity": 9.8, "orbit": orbit}
    )
    session, places = Session(Game(world)), []
    run(session, 0.5)
    for _ in range(100):
        run(session, 0, fps=144)
        places.append(seen_from(session, 1))
    # The chord of a tick strays a × dt² / 8 = 0.4 mm from this rail, along which the planet moves 5 m.
    assert np.ptp(places, axis=0).max() < 5e-4


def test_the_third_person_camera_stays_out_of_the_ground(session):
    tap(session, "camera")
    press(session, "back")
    random, distances = np.random.default_rng(0), []
    for _ in range(200):
        session.look(random.uniform(-20, 20), random.uniform(-50, 50))
        run(session, 0.1, fps=10)
        assert over_the_ground(session) > 0.1
        distances.append(math.dist(session.camera.position, session.player.eye))
    assert min(distances) < 2 and max(distances) > 4


def test_the_third_person_camera_stays_within_the_cabin_s_walls(session):
    ship = session.game.ship
    session.player.move_to(ship, (1.3, 1.5, 0))
    tap(session, "camera")
    for pitch in (-80, 40, 40, 40, 40):
        session.look(0, pitch)
        for _ in range(12):
            session.look(30, 0)
            run(session, 0.5, fps=4)
            assert cabin_distance(ship.collider, vec(seen_from(session, ship.frame_id))) < -0.2


def test_the_chase_camera_looks_round_a_parked_ship_without_going_underground(session):
    take_the_seat(session)
    tap(session, "camera")
    for _ in range(40):
        session.look(37, 4)
        run(session, 0.25, fps=4)
        assert over_the_ground(session) > 0.1
    assert session.game.ship.landed


def test_the_camera_rides_a_shot_and_comes_back(session):
    session.look(180, 30)
    hold(session, "fire", 0.1)
    tap(session, "ride")
    shot = session.weapons.last_shot
    while not shot.stopped:
        run(session, 0)
        assert math.dist(session.camera.position, shot.position) < 8
    assert math.dist(session.camera.position, session.player.eye) > 15
    run(session, 2.2)
    assert math.dist(session.camera.position, session.player.eye) < 2


def hover_above_the_air(session):
    """At the pole, where hovering is not carried round by the spin."""
    session.player.move_to(Site("Meadow", 90, 0, 70))
    press(session, "match")
    run(session, 2)


def test_a_shot_that_is_said_to_go_into_orbit_does_and_its_rider_sees_the_planet(session):
    hover_above_the_air(session)
    game, reports = session.game, {}
    press(session, "fire")
    run(session, 1)
    for _ in range(31):
        run(session, 0)
        reports[round(game.weapon("bow").speed(session.weapons.draw(game)))] = session.weapons.report(game)[0]
        tap(session, "less")
    home = game.world.body("Meadow")
    ends = (home.radius + home.air_height, home.gravity_radius)
    start = math.dist(game.active_player.muzzle[0], game.world.position("Meadow", game.sim.time))
    least, most = (math.sqrt(2 * home.gm * end / (start * (start + end))) for end in ends)
    orbiting = sorted(speed for speed, text in reports.items() if "into orbit" in text)
    assert orbiting == list(range(math.ceil(least), math.floor(most) + 1))
    tap(session, *["more"] * (orbiting[1] - 15))
    tap(session, "match")
    release(session, "fire")
    tap(session, "ride", *["faster"] * 4)
    run(session, 1)
    while game.sim.time < 150:
        run(session, 0.3)
        planet = next(one for one in session.sightings if one.name == "Meadow")
        assert planet.off_axis < math.radians(25)
    assert "orbit" in game.guide.progress.done and not session.weapons.last_shot.stopped


def test_a_very_quick_free_world_is_foreseen_for_only_a_hundred_turns(make_world):
    moon = {"name": "Moon", "parent": "Home", "radius": 1, "mass": 0, "orbit": {"radius": 12}}
    world = make_world({"name": "Home", "radius": 8, "surface_gravity": 2000}, moon).released()
    session = Session(Game(world))
    session.player.move_to(Site("Home", 90, 0, 1e6))
    run(session, 0)
    fallen = np.ptp(session.course.trail.points[:, 2])
    assert fallen == pytest.approx(2000 * 8**2 / 1e12 * (100 * world.look_ahead) ** 2 / 2, rel=0.01)


def test_the_course_is_the_path_that_is_then_flown_past_the_locked_body(session):
    game = session.game
    take_the_seat(session)
    hold(session, "jump run", 2.5)
    act(game, LockOn("Pebble"))
    run(session, 0.2)
    trail = session.course.trail
    assert trail in session.trails and game.world.bodies[trail.frame_id].name == "Pebble"
    run(session, 10, fps=4)
    offset = game.ship.position - game.world.position("Pebble", game.sim.time)
    assert distance_from(trail, offset) < 0.5


def test_the_map_shows_where_shots_and_an_empty_ship_will_go(session):
    game = session.game
    take_the_seat(session)
    hold(session, "jump run", 3)
    game.active_player.move_to(game.world.start)
    tap(session, "toss", "map")
    run(session, 0.3)
    centre = game.world.position("Meadow", game.sim.time)
    for style, thing in (("course", game.ship), ("shot", session.weapons.last_shot)):
        (trail,) = (trail for trail in session.trails if trail.style == style)
        assert game.world.bodies[trail.frame_id].name == "Meadow"
        assert distance_from(trail, thing.position - centre) < 0.05


def test_the_map_s_rails_pass_through_their_bodies(lantern):
    lines, movers = rail_lines(lantern), [body for body in lantern.bodies if body.parent]
    assert len(lines) == len(movers) == 7
    for line, body in zip(lines, movers):
        offset = lantern.position(body.name, 777) - lantern.position(body.parent.name, 777)
        assert line.frame_id == body.parent.index
        assert np.linalg.norm(line.points - offset, axis=1).min() < 0.021 * body.spec.orbit.radius


def test_the_paths_if_released_are_those_of_the_released_world(make_world):
    star = {"name": "Sun", "star": True, "radius": 100, "surface_gravity": 100}
    orbit = {"radius": 1000, "period": 150}
    world = make_world(star, {"name": "P", "parent": "Sun", "radius": 10, "mass": 0, "orbit": orbit})
    (line,) = free_lines(world, world.motions(5)["position"], world.motions(5)["velocity"], 3, "fate")
    later, free = 5 + 3 * math.tau * math.sqrt(1000**3 / 1e6), world.released(at=5)
    assert line.points[-1] == pytest.approx(free.position("P", later) - free.position("Sun", later), abs=1e-3)


def test_a_planet_of_two_stars_is_drawn_round_both():
    world = orbits.load_world("binary-star")
    line = free_lines(world, world.motions(0)["position"], world.motions(0)["velocity"], 1, "orbit")[
        world.body("Harbour").index - 1
    ]
    origin = line.weights @ world.motions(0)["position"]
    assert line.points[0] + origin == pytest.approx(world.position("Harbour", 0))
    steps = np.linalg.norm(np.diff(line.points, axis=0), axis=1)
    # Seen from either star alone, its pace would more than double and halve with every turn of the pair.
    assert steps.max() < 1.3 * steps.min()


def test_the_field_overlay_shows_a_planet_s_own_pull_and_who_is_down():
    world = orbits.load_world()
    pull, owner = sample_plane(world, 0, world.body("Meadow").index, np.array([[100.0, 0, 0], [-900, 0, 0]]))
    assert pull[0] == pytest.approx([-9.8 * 0.9**2, 0, 0], abs=0.05)
    assert owner.tolist() == [world.body("Meadow").index, -1]


def test_the_map_goes_from_each_planet_to_its_moons(session):
    tap(session, "map", "whole_system")
    names = []
    for _ in session.game.world.bodies:
        tap(session, "focus")
        names.append(session.game.world.bodies[session.map_view.focus].name)
    assert names == ["Cinder", "Meadow", "Pebble", "Dune", "Halo", "Frost", "Moth", "Lantern"]


def test_a_ride_ends_when_its_shot_is_recycled(session):
    tap(session, "toss", "ride")
    run(session, 0.2)
    for _ in range(96):
        session.game.sim.throw(session.player, (0, 0, 5))
    tap(session, "faster")
    run(session, 0.2)
    tap(session, "ride")
    assert session.rig.riding is None and "Shoot something first" in said(session)


def test_a_passing_moon_does_not_take_over_the_ride_of_an_orbit(lantern):
    centres = np.array([lantern.position(body.name, 0) for body in lantern.bodies])
    meadow, pebble = (lantern.position(name, 0) for name in ("Meadow", "Pebble"))
    between = (vec(meadow + share * (pebble - meadow)) for share in (0.6, 0.85))
    assert [body_flown_past(lantern, centres, at).name for at in between] == ["Meadow", "Pebble"]


def test_the_chase_camera_of_a_level_ship_shows_the_planet_and_the_card_keeps_to_it(smooth_lantern):
    pebble = smooth_lantern.position("Pebble", 0) - smooth_lantern.position("Meadow", 0)
    offset = vec(pebble) * 0.75
    session = flying(smooth_lantern, offset, unit(cross(Z_AXIS, offset)) * 18, "Meadow")
    assert readouts.surroundings(session.traveller, "", session.navigator.ground).status == "near Meadow"
    tap(session, "hold_level", "camera")
    run(session, 6)
    meadow = next(one for one in session.sightings if one.name == "Meadow")
    assert meadow.off_axis < math.asin(90 / distance_to(session, "Meadow")) + math.radians(10)
