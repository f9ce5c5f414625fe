import math

import numpy as np
import pytest

import orbits
from orbits.app.play import readouts, wording
from orbits.app.play.map_mouse import MapMouse
from orbits.app.play.session import Session
from orbits.app.play.weapon_controller import MODES
from orbits.game.actions import Hold, LockOn
from orbits.game.game import Game
from orbits.sim.physics.player_controls import JUMP_SPEED
from orbits.world.frames import world_point
from orbits.world.tables import NONE
from tests.app.playing import face, height, hold, press, release, run, said, take_the_seat, tap
from tests.game.helpers import act


def highest(session, seconds):
    heights = []
    for _ in range(round(seconds * 20)):
        run(session, 0)
        heights.append(height(session.player))
    return max(heights)


def target(session, name="still target"):
    world, time = session.game.world, session.game.sim.time
    body, solid = next((body, solid) for body, solid in world.fixtures if solid.name == name)
    return np.array(world_point(world.frame(body, time), solid.centre))


def test_a_tap_between_two_ticks_jumps_and_fires_no_jets(smooth_lantern):
    session = Session(Game(smooth_lantern))
    press(session, "back")
    run(session, 0.3)
    tap(session, "jump")
    run(session, 0.3)
    assert not session.player.grounded and not session.player.record["firing"].any()
    assert highest(session, 1) == pytest.approx(JUMP_SPEED**2 / (2 * 9.8), rel=0.1)


def test_holding_jump_flies_and_matching_stops(session):
    hold(session, "jump", 3)
    assert session.jetting and height(session.player) > 25 and session.forecasts
    hold(session, "match", 4)
    assert dict(readouts.surroundings(session.traveller, "").figures)["Speed"] == "0.0 m/s"


def test_the_jetpack_reaches_the_moon(session):
    game = session.game
    hold(session, "jump", 5)
    act(game, LockOn("Pebble"))
    for _ in range(600):
        face(session, game.world.position("Pebble", game.sim.time))
        bearing = readouts.bearing(game.active_player, session.reference, session.view)
        astray = math.hypot(*bearing.drift) > 4 or bearing.closing > 4 + bearing.distance / 6
        hold(session, "match" if astray else "forward run", 0.1)
        if game.active_player.grounded:
            break
    assert game.active_player.grounded and game.active_player.body == "Pebble"


def test_the_mouse_turns_a_flying_ship_which_then_stops_turning(session):
    take_the_seat(session)
    ship = session.game.ship
    hold(session, "jump", 3)
    before = ship.rotation
    session.look(2, 0)
    run(session, 2, fps=60)
    pitch, roll, yaw = (before.inv() * ship.rotation).as_rotvec(degrees=True)
    assert yaw == pytest.approx(-2, rel=0.1) and math.hypot(pitch, roll) < 0.1
    assert np.linalg.norm(ship.angular_velocity) < 1e-3


def test_clicking_twice_on_the_map_flies_there_and_warp_ends_on_landing(session):
    take_the_seat(session)
    tap(session, "map", "whole_system")
    run(session, 2)
    mouse, dune = MapMouse(), next(s for s in session.sightings if s.name == "Dune")
    for _ in range(2):
        mouse.press("mouse1")
        mouse.release(session, dune.x + 0.01, dune.y)
    assert session.game.ship.autopilot.destination == "Dune" and not session.map_open
    tap(session, *["faster"] * 6)
    for _ in range(2000):
        run(session, 0, fps=10)
        if not session.game.ship.autopilot.phase:
            break
    run(session, 3)
    assert (session.game.ship.landed, session.pacer.warp) == ("Dune", 1)


def test_dragging_the_map_is_no_click_and_a_planet_is_chosen_before_its_moon(session):
    tap(session, "map", "whole_system")
    run(session, 2)
    mouse, pebble = MapMouse(), next(s for s in session.sightings if s.name == "Pebble")
    for drag, lock in ((30, None), (0, "Meadow")):
        mouse.press("mouse1")
        mouse.move(session, drag, 0)
        mouse.release(session, pebble.x, pebble.y)
        assert session.player.lock == lock


def test_travel_on_foot_or_the_reason_why_not(session):
    tap(session, "map")
    for body in ("Lantern", "Frost"):
        act(session.game, LockOn(body))
        tap(session, "autopilot")
        assert ("Cannot go there" in said(session)) == (body == "Lantern")
    assert session.player.body == "Frost"


def test_lock_takes_what_is_looked_at_but_nothing_behind_the_ground(session):
    game = session.game
    face(session, game.ship.position)
    tap(session, "lock")
    assert game.active_player.lock is game.ship
    hidden = [s.name for s in session.sightings if s.hidden]
    below = [b.name for b in game.world.bodies if b.name != "Meadow" and _elevation(game, b.name) < -0.5]
    assert below and set(below) <= set(hidden)
    face(session, game.world.position(below[0], 0))
    tap(session, "lock")
    assert game.active_player.lock == "Meadow"


def _elevation(game, name):
    offset = game.world.position(name, game.sim.time) - game.active_player.position
    return offset @ game.active_player.up / np.linalg.norm(offset)


@pytest.mark.parametrize(("seconds", "speed"), [(0.45, 30), (0.9, 45), (3, 45)])
def test_the_bow_draws_linearly(session, seconds, speed):
    press(session, "fire")
    run(session, seconds)
    carried = session.player.muzzle[1]
    release(session, "fire")
    assert math.dist(session.weapons.last_shot.velocity, carried) == pytest.approx(speed)


@pytest.mark.parametrize("weapon", ["bow", "ball"])
def test_the_shot_lands_on_the_preview_s_mark_at_its_time(session, weapon):
    session.look(170, 10)
    tap(session, weapon, *["less"] * 25)
    hold(session, "fire", 1)
    forecast, shot = session.weapons.forecast, session.weapons.last_shot
    run(session, 12, fps=5)
    assert shot.last_hit.time == pytest.approx(forecast.landing.hit.time, abs=1e-3)
    assert shot.last_hit.local_position == pytest.approx(forecast.trail.points[-1], abs=0.01)


@pytest.mark.parametrize("mode", MODES[1:])
def test_each_mode_of_assist_hits_what_was_pointed_at(session, mode):
    tap(session, *["assist"] * MODES.index(mode))
    if mode == "high arc":
        tap(session, *["less"] * 28)
    run(session, 0.11, fps=144)
    face(session, target(session))
    press(session, "fire")
    session.look(60, 0)
    run(session, 0.1)
    assert session.weapons.report(session.game)[1] == "good", session.weapons.aim.reason
    release(session, "fire")
    run(session, 6, fps=5)
    assert session.weapons.last_shot.hit.part == "still target"


def test_aiming_at_things_does_not_push_them(lantern):
    def after(action):
        session = Session(Game(lantern))
        tap(session, "add_crew", "launcher")
        press(session, action)
        for thing in (session.game.sim.players[1], session.game.ship):
            face(session, thing.position + session.player.up)
            run(session, 0.5)
        return session

    aimed, idle = after("fire"), after("torch")
    assert aimed.weapons.forecast.landing.hit.body == "Ship 1"
    assert aimed.game.sim.fingerprint() == idle.game.sim.fingerprint()


def test_a_very_long_preview_is_drawn_whole(session):
    tap(session, "launcher")
    session.look(0, 80)
    hold(session, "fire", 0.1)
    points = session.weapons.forecast.trail.points
    assert len(points) > 512 and np.isfinite(points).all()


def test_out_of_range_is_shown_and_nothing_fires(session):
    tap(session, "ball", "assist", *["less"] * 30)
    face(session, target(session))
    hold(session, "fire", 0.2)
    assert session.weapons.report(session.game)[0].startswith("Out of range")
    assert not session.game.sim.projectiles


def test_a_hit_is_reported_and_heard(session):
    face(session, target(session))
    tap(session, "assist")
    hold(session, "fire", 0.1)
    run(session, 1)
    hit = session.weapons.last_shot.hit
    assert f"still target on Meadow: straw, {hit.speed:.1f} m/s, {hit.angle_deg:.0f}°" in said(session)
    assert [cue.sound for cue in session.messages.cues] == ["bow", "straw"]


def test_the_instruments_read_the_planet_s_own_figures(smooth_lantern):
    session = Session(Game(smooth_lantern))
    session.player.move_to(orbits.Site("Meadow", 90, 0, height=10))
    card = readouts.surroundings(session.traveller, "")
    assert card.title == "Meadow"
    assert [value for _, value in card.figures] == ["10.0 m", "0.0 m/s", f"{9.8 * 0.9**2:.1f} m/s²"]


def test_the_cabin_s_forces_follow_its_switches(session):
    take_the_seat(session)
    tap(session, "add_crew")
    for switch, forces in [
        ("torch", ["1,568 N", "1,568 N", "0 N"]),
        ("reaction", ["1,568 N", "0 N", "1,568 N"]),
        ("cabin_gravity", ["0 N", "0 N", "0 N"]),
    ]:
        tap(session, switch)
        assert [value for _, value in readouts.cabin(session.game.ship).figures] == forces


def test_nothing_that_would_stall_is_started_while_kernels_compile(session):
    session.kernels_ready = False
    tap(session, "camera", "map", "release")
    hold(session, "fire jump", 1)
    assert not (session.rig.third_person or session.map_open or session.trails)
    assert session.game.world.released_at is None and "being compiled" in said(session)


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (wording.length, -0.01, "0.0 m"),
        (wording.length, 99.96, "100 m"),
        (wording.length, 999.7, "1.0 km"),
        (wording.length, 3.844e8, "384,400 km"),
        (wording.length, 2.244e11, "1.5 au"),
        (wording.speed, 29_780, "29.8 km/s"),
        (wording.acceleration, 0.25, "0.25 m/s²"),
        (wording.duration, 59.97, "1:00"),
        (wording.clock, 3725.9, "1:02:05"),
        (wording.name, "a\x01b" + "c" * 30, "a\\x01b" + "c" * 17 + "…"),
    ],
)
def test_wording(write, value, text):
    assert write(value) == text


def test_no_bearing_is_shown_to_the_ground_under_ones_feet(session):
    game = session.game
    act(game, LockOn("Meadow"))
    assert session.shown_lock == NONE
    act(game, Hold(jump=True))
    game.step(5)
    assert session.shown_lock == game.world.body("Meadow").index


def test_a_long_shot_is_counted_down_and_a_click_with_no_shot_says_so(session):
    tap(session, "assist", "assist")
    session.look(0, 80)
    run(session, 0.1)
    tap(session, "fire")
    assert "No shot" in said(session) and not session.weapons.last_shot
    tap(session, "assist", *["more"] * 6)
    session.look(0, -100)
    tap(session, "launcher", "more")
    run(session, 0.1)
    tap(session, "fire")
    assert "Your shot reaches" in session.weapons.advice(session.game)
    session.game.step(60 * 21)
    assert not session.weapons.advice(session.game)


def test_from_the_seat_one_can_stand_turn_and_walk_straight_out(session):
    take_the_seat(session)
    tap(session, "use")
    session.look(180, 0)
    hold(session, "forward", 3)
    assert session.player.ship is None and session.player.body == "Meadow"
