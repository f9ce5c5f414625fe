"""Every landmark of Lantern is visited, and every challenge played with the keys, as its words say."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from ballistics.kernels.vector import Z_AXIS, ZERO, across, cross, dot, norm, unit, vec
from orbits import Site
from orbits.aiming.goals import FixedSpeed
from orbits.app.play.session import Session
from orbits.game.actions import Fire, FireSolved, FlyTo, Hold, LockOn, Travel
from orbits.game.game import Game
from orbits.sim.assist.aim_assist import AimAssist
from orbits.sim.assist.targets import site_target
from orbits.world.frames import rotate, unrotate, world_point
from tests.app.playing import face, height, press, release, run, said, take_the_seat, tap


def wait(session, seconds, until=lambda: False):
    """Without the picture, which takes far longer than the play."""
    for _ in range(round(seconds * 10)):
        session.advance(0.1)
        if until():
            return True
    return False


def challenge(session, name):
    return next(each for each in session.game.world.level.challenges if each.spec.name == name)


def record(session, name):
    return session.expedition.logbook.best(challenge(session, name))


def wins(session, name, seconds):
    return wait(session, seconds, lambda: record(session, name) is not None)


def point(session, body, local):
    return np.array(world_point(session.game.world.frame(body, session.game.sim.time), local))


def goal(session, name):
    played = challenge(session, name)
    return point(session, played.goal, played.target.point)


def on_mark(world, name, time=0.0, east=0.0, north=0.0):
    session = Session(Game(world, time))
    mark = challenge(session, name)
    place = point(session, mark.body, mark.point + rotate(mark.attitude, vec((east, north, 0.1))))
    session.player.move_to(world.site_at(mark.body, place, time))
    wait(session, 1)
    assert session.player.grounded
    return session


def face_level(session, direction):
    face(session, session.player.eye + across(vec(direction), vec(session.player.up)))


def shoot(session, name, speed):
    weapon = session.game.weapon(name)
    return session.apply(Fire(name, (speed - weapon.slowest) / (weapon.fastest - weapon.slowest)))[0]


def test_every_body_with_ground_has_a_landmark_that_is_found_from_its_first_mark(lantern):
    level = lantern.level
    assert {each.body for each in level.landmarks} == {body.name for body in lantern.bodies if not body.star}
    for landmark in level.landmarks:
        session = on_mark(
            lantern, next(each for each in level.challenges if each.body == landmark.body).spec.name
        )
        found = [each for each in level.landmarks if session.expedition.logbook.stage(each) == "found"]
        assert found == [landmark]


def test_walker_and_runner_fall_from_the_plank_in_the_same_time_and_through_their_own_hoops(lantern):
    falls = []
    for keys, won, other in (
        (["forward"], "Walk the plank", "Run the plank"),
        (["forward", "run"], "Run the plank", "Walk the plank"),
    ):
        session = on_mark(lantern, won, east=-4)
        face_level(session, goal(session, won) - session.player.position)
        for key in keys:
            press(session, key)
        assert wait(session, 3, lambda s=session: not s.player.grounded)
        heights = []
        wait(session, 1.5, lambda s=session, h=heights: h.append(s.player.local_position))
        up = rotate(challenge(session, won).attitude, vec((0, 0, 1)))
        falls.append(np.polyfit(np.arange(15) / 10, np.array(heights) @ up, 2)[0])
        wait(session, 3)
        session.compose(0.0)
        assert record(session, won) and record(session, other) is None
        assert won in said(session) and other not in said(session)
    assert falls[0] == pytest.approx(falls[1], rel=0.03)


def meadow_from_springboard(world, time):
    """Degrees above the eastern horizon."""
    x, y, _ = unrotate(
        world.frame("Pebble", time).attitude,
        vec(world.position("Meadow", time) - world.position("Pebble", time)),
    )
    return math.degrees(math.atan2(-x, -y))


@pytest.mark.parametrize(("elevation", "arrives"), [(-5, True), (15, True), (35, True), (90, False)])
def test_a_dive_from_pebble_reaches_meadow_as_it_rises_but_not_when_it_is_overhead(
    lantern, elevation, arrives
):
    time = min(range(200, 321), key=lambda t: abs(meadow_from_springboard(lantern, t) - elevation))
    session = on_mark(lantern, "Moon dive", time - 1)
    tap(session, "jump")
    assert wins(session, "Moon dive", 61) == arrives
    assert (session.player.body == "Meadow" and session.player.grounded) == arrives


def test_in_the_hollow_a_jump_and_the_gentlest_toss_go_straight_to_the_heart(lantern):
    session = on_mark(lantern, "Dead straight", north=-2)
    face_level(session, goal(session, "Dead straight") - session.player.position)
    press(session, "forward")
    wait(session, 0.6)
    tap(session, "jump")
    wait(session, 0.3)
    release(session, "forward")
    wait(session, 0.1)
    setting_out = session.player.local_velocity
    assert wins(session, "Dead straight", 4)
    assert norm(session.player.local_velocity - setting_out) < 0.1 * norm(setting_out)

    session = on_mark(lantern, "Slow ball")
    face(session, goal(session, "Slow ball"))
    shoot(session, "ball", 4)
    assert wins(session, "Slow ball", 4) and record(session, "Slow ball") == pytest.approx(4)


def test_the_stepping_stones_are_climbed_by_walking_and_jumping(lantern):
    session = on_mark(lantern, "Stairway")
    player = session.player
    stones = [zone.shape.centre for zone in lantern.level.zones if zone.shape.name.startswith("Stone")]
    for stone in [*stones, challenge(session, "Stairway").target.point]:
        for _ in range(60):
            way = unit(vec(point(session, "Halo", stone) - player.position))
            if record(session, "Stairway") or way @ player.up > math.cos(math.radians(15)):
                break
            face_level(session, way)
            press(session, "forward")
            wait(session, 0.1)
        release(session, "forward")
        wait(session, 0.5)
        if not record(session, "Stairway"):
            tap(session, "jump")
            wait(session, 3)
            assert player.grounded and math.dist(player.local_position, stone) < 3
    assert record(session, "Stairway")


def test_at_8_metres_a_second_a_ball_falls_short_and_at_10_it_comes_round_from_most_headings(lantern):
    session = on_mark(lantern, "Full circle")
    short = shoot(session, "ball", 8)
    for _ in range(12):
        session.look(30, 0)
        shoot(session, "ball", 10)
    wait(session, 50)
    wins = [each for each in session.expedition.explorer.results if getattr(each, "scores", None)]
    assert short.hit.body == "Frost" and short.hit.time < 25
    assert sum(each.challenge.spec.name == "Full circle" for each in wins) > 6
    # Kepler's third law, for the slightly eccentric orbit of that throw.
    frost, radius = lantern.body("Frost"), norm(challenge(session, "Full circle").point) + 1.45
    period = math.tau * math.sqrt((2 / radius - 100 / frost.gm) ** -3 / frost.gm)
    assert np.median([each.scores["time"] for each in wins]) == pytest.approx(period, rel=0.1)


def throw_a_fan_and_step_into_its_way(session):
    player, balls = session.player, []
    for _ in range(8):
        session.look(47, 0)
        balls.append(shoot(session, "ball", 10))
    session.expedition.explorer.step(25 * 60)
    for _ in range(200):
        centre = session.game.world.frame("Frost", session.game.sim.time)
        here, steps = vec(player.position) - centre.origin, []
        for ball in balls:
            arm, motion = vec(ball.position) - centre.origin, vec(ball.velocity) - centre.velocity
            if ball.hit_count == 0 and norm(arm - here) < 25 and dot(here - arm, motion) > 0:
                steps.append(across(here, unit(cross(arm, motion))) - here)  # into the plane of its orbit
        step = min(steps, key=norm, default=ZERO)
        on_summit = norm(across(here + step, rotate(centre.attitude, Z_AXIS))) < 2.8
        session.apply(Hold(move=np.multiply(unrotate(player.attitude, step)[:2], on_summit)))
        session.expedition.explorer.step(6)
    return any(ball.hit and ball.hit.body == player.name for ball in balls)


@pytest.mark.parametrize("time", [0, 100])
def test_within_three_tries_a_ball_in_orbit_hits_one_who_steps_into_its_way(lantern, time):
    session = on_mark(lantern, "In the back", time)
    assert any(throw_a_fan_and_step_into_its_way(session) for _ in range(3))
    assert record(session, "In the back")


@pytest.mark.parametrize("time", [0, 70, 130, 2500])
def test_from_the_sundial_a_slow_shot_backward_hits_the_sun_and_the_fastest_straight_one_misses(
    lantern, time
):
    session = on_mark(lantern, "Feed the sun", time)
    face(session, lantern.position("Lantern", time))
    straight = shoot(session, "launcher", session.game.weapon("launcher").fastest)
    face_level(session, session.player.gaze)
    session.look(-90, 0)
    backward = shoot(session, "launcher", 95)
    assert wins(session, "Feed the sun", 70)
    assert backward.hit.body == "Lantern" and straight.hit is None


def test_lantern_and_meadow_never_leave_the_hoops_of_moth_station(lantern):
    session = on_mark(lantern, "Letter home")
    hoops = {each.name: each for each in lantern.level.structures[lantern.body("Moth").index]}
    for _ in range(5):
        session.game.step(60 * 170)
        eye = vec(session.player.eye)
        for name in ("Lantern", "Meadow"):
            middle = vec(point(session, "Moth", hoops[f"{name} hoop"].centre)) - eye
            assert norm(across(middle, unit(vec(lantern.position(name, session.game.sim.time)) - eye))) < 0.5


def test_a_letter_home_misses_if_shot_straight_and_arrives_if_aimed(lantern):
    session = on_mark(lantern, "Letter home")
    sim, player = session.game.sim, session.player
    face(session, lantern.position("Meadow", sim.time) + player.up * 2000)
    assist = AimAssist(sim, player, "arrow", (45, 100), background=False)
    assist.goal, assist.target = FixedSpeed(100), site_target(sim, Site("Meadow", 0, 0), anywhere=True)
    aimed = assist.update()
    straight = sim.preview(player, unit(vec(lantern.position("Meadow", sim.time) - player.eye)) * 100)
    assert not (straight.hit and straight.hit.body == "Meadow")
    session.apply(FireSolved("launcher", aimed.velocity))
    session.expedition.explorer.step(round(60 * aimed.time) + 60)
    assert record(session, "Letter home") == pytest.approx(aimed.speed, rel=1e-4)


def in_the_ship_on_pebble(world):
    session = Session(Game(world))
    session.apply(Travel("Pebble"))
    take_the_seat(session)
    return session


def test_the_autopilot_spends_too_much_to_get_home_on_fumes(lantern):
    session = in_the_ship_on_pebble(lantern)
    session.apply(FlyTo("Meadow"))
    assert wait(session, 90, lambda: session.game.ship.landed == "Meadow")
    session.compose(0)
    assert record(session, "Home on fumes") is None and "over the limit of 110 m/s" in said(session)


def test_a_pilot_who_thrusts_backward_coasts_and_brakes_late_gets_home_on_fumes(lantern):
    session = in_the_ship_on_pebble(lantern)
    explorer, sim, ship = session.expedition.explorer, session.game.sim, session.game.ship

    def fly(until, thrust=lambda: ZERO, match=False):
        for _ in range(1300):
            if until():
                return
            session.apply(Hold(thrust=unrotate(ship.attitude, vec(thrust())), match=match))
            explorer.step(6)
        pytest.fail(f"the flight took too long, and ended by {ship.body}")

    def motion(body):
        return vec(ship.velocity - lantern.velocity(body, sim.time))

    def height(body):
        return lantern.site_at(body, ship.position, sim.time).height

    def above(body):
        return unit(vec(ship.position - lantern.position(body, sim.time)))

    fly(lambda: dot(above("Pebble"), unit(motion("Meadow"))) < -0.9)
    fly(lambda: norm(motion("Pebble")) > 16, lambda: above("Pebble"))
    fly(lambda: height("Meadow") < 4 + norm(motion("Meadow")) ** 2 / (2 * 14))
    fly(lambda: norm(motion("Meadow")) < 5, match=True)
    fly(lambda: ship.grounded, lambda: above("Meadow") * (dot(motion("Meadow"), above("Meadow")) < -4))
    fly(lambda: ship.landed)
    explorer.step(6)
    assert 40 < record(session, "Home on fumes") < 110


@pytest.mark.parametrize("bearing", [0, 55, 180, 235, 325])
@pytest.mark.parametrize("name", ["Moon dive", "Stairway"])
def test_a_mark_on_the_ground_can_be_walked_to(lantern, name, bearing):
    """The bearings pass between the masts and the hoop."""
    session = Session(Game(lantern))
    mark, angle = challenge(session, name), math.radians(bearing)
    aside = rotate(mark.attitude, vec((math.sin(angle), math.cos(angle), 0)) * 8)
    site = lantern.site_at(mark.body, point(session, mark.body, mark.point + aside), 0)
    session.player.move_to(replace(site, height=0))
    face_level(session, point(session, mark.body, mark.point) - session.player.position)
    press(session, "forward")
    assert wait(session, 4, lambda: mark in session.expedition.explorer.marks)


def test_a_jump_from_the_foot_of_a_ledge_mounts_it(make_world):
    ledge = {"name": "ledge", "site": [0, 0], "offset": [0, 4, -0.3], "size": [6, 6, 2]}
    session = Session(
        Game(make_world({"name": "Home", "radius": 200, "surface_gravity": 9.8, "structure": [ledge]}))
    )
    session.player.move_to(Site("Home", 0, 0))
    press(session, "forward")
    wait(session, 1)
    assert height(session.player) < 0.1
    tap(session, "jump")
    wait(session, 1.1)
    assert session.player.grounded and height(session.player) == pytest.approx(0.7, abs=0.1)


def test_home_on_fumes_is_won_with_the_keys_by_what_the_screen_says(lantern):
    session = Session(Game(lantern))
    session.apply(LockOn("Pebble"))
    run(session, 0)
    session.apply(Travel("Pebble"))
    take_the_seat(session)
    ship, navigator = session.game.ship, session.navigator

    def until(ready, *keys, seconds=0.1):
        for key in keys:
            press(session, key)
        for _ in range(2000):
            if ready():
                break
            run(session, seconds, round(1 / seconds))
        session.let_go()

    def speed(body):
        return norm(vec(ship.velocity - lantern.velocity(body, ship.sim.time)))

    session.expedition.age(60)
    until(lambda: re.search(r"is \d° up and rising", session.expedition.plaque.figures), seconds=1)
    until(lambda: speed("Pebble") > 16, "jump")
    assert "challenge" in session.expedition.advice
    until(lambda: ship.body == "Meadow")
    assert ship.lock is None
    until(lambda: re.search("within 1 s|now", navigator.warning))
    while not ship.grounded:
        until(lambda: ship.grounded or speed("Meadow") < 4, "match")
        until(lambda: ship.grounded or speed("Meadow") > 9)
    until(lambda: ship.landed)
    run(session, 0.5)
    assert record(session, "Home on fumes") < 110


@pytest.mark.parametrize("bearing", [0, 60, 120, 180, 240, 300])
def test_the_hollow_can_be_walked_into_between_its_ribs(lantern, bearing):
    session = Session(Game(lantern))
    hollow = next(each for each in lantern.level.landmarks if each.body == "Dune")
    attitude, angle = challenge(session, "Dead straight").attitude, math.radians(bearing)
    aside = rotate(attitude, vec((22 * math.sin(angle), 22 * math.cos(angle), -10)))
    site = lantern.site_at("Dune", point(session, "Dune", hollow.point + aside), 0)
    session.player.move_to(replace(site, height=0))
    face_level(session, point(session, "Dune", hollow.point) - session.player.position)
    press(session, "forward")
    assert wait(session, 7, lambda: session.player.zoned)
