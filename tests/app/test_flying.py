"""Flying by hand: the cues, the readings, and burns."""

import itertools
import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import orbits
from ballistics.kernels.vector import Y_AXIS, Z_AXIS, cross, dot, unit, vec
from orbits import lab
from orbits.app.hud.flight_panels import HIGHEST, LOWEST, readings
from orbits.app.hud.style import CYAN, RED
from orbits.app.play import burn_handles, readouts, wording
from orbits.app.play.map_mouse import MapMouse
from orbits.app.play.session import Session
from orbits.app.play.world_verdict import judge
from orbits.game.actions import LockOn
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.sim.entities.ship import place_ship
from orbits.world.frames import facing
from tests.app.pilot import Bungler, Novice
from tests.app.playing import hold, press, release, run, said, take_the_seat, tap
from tests.game.helpers import act

GM, RADIUS, ORBIT = 80_000.0, 90.0, 160.0
SPEED = math.sqrt(GM / ORBIT)
HOME = {"name": "Home", "radius": RADIUS, "gm": GM}


@pytest.fixture(scope="module")
def planet(make_world):
    return make_world(HOME)


def flying(world, offset, velocity, about="Home"):
    session = Session(Game(world))
    take_the_seat(session)
    frame = world.frame(about, session.game.sim.time)
    place_ship(session.game.ship, frame.origin + vec(offset), frame.velocity + vec(velocity))
    run(session, 0.2)
    return session


def orbit_of(session):
    return session.navigator.situation.orbit


def distance_to(session, name):
    game = session.game
    return math.dist(game.ship.position, game.world.position(name, game.sim.time))


@pytest.mark.parametrize(
    ("name", "moon", "delay"), [("lantern", "Pebble", 0.4), ("binary-star", "Buoy", 1.0)]
)
def test_a_novice_reaches_a_circular_orbit_and_then_a_moon_by_the_cues_alone(name, moon, delay):
    session = Session(Game(orbits.load_world(name)))
    game, novice = session.game, Novice(session, delay, impatient=True)
    home = game.world.body(game.world.start.body)
    take_the_seat(session)
    assert novice.fly_until("In orbit", 30)
    distances = []
    for _ in range(25):
        game.step(120)
        distances.append(distance_to(session, home.name))
    assert home.radius + home.air_height < min(distances) and max(distances) < 1.1 * min(distances)
    centre = game.world.frame(home.name, game.sim.time)
    own, moons = (
        unit(cross(vec(position) - centre.origin, vec(velocity) - centre.velocity))
        for position, velocity in [
            (game.ship.position, game.ship.velocity),
            game.world.frame(moon, game.sim.time)[:2],
        ]
    )
    assert dot(own, moons) > math.cos(math.radians(60))
    novice.lock_on(moon)
    assert novice.fly_until("Landed", 120)
    run(session, 2)
    assert game.ship.landed == moon and game.ship.touchdown_speed < 3
    burns = [text for _, text in novice.read if text.startswith("Hold")]
    assert len(burns) == 4 and all(text.count("{") == 1 for text in burns)
    for (_, before), (_, text) in itertools.pairwise(novice.read):
        if before.startswith(("Coasting", "Waiting", "On course")) and text in burns:
            assert f"hold {text.split()[1]}" in before


@pytest.mark.parametrize("seed", range(2))
def test_so_does_a_bungler(smooth_lantern, seed):
    session = Session(Game(smooth_lantern))
    ship, bungler = session.game.ship, Bungler(session, seed, impatient=True)
    take_the_seat(session)
    assert bungler.fly_until("In orbit", 60)
    bungler.lock_on("Pebble")
    assert bungler.fly_until("Landed", 300) and ship.landed == "Pebble" and ship.touchdown_speed < 5


def near_pebble(world, offset, velocity):
    """Upside down, with the cues on."""
    session = flying(world, offset, velocity, "Pebble")
    ship = session.game.ship
    place_ship(
        ship, vec(ship.position), vec(ship.velocity), facing(Y_AXIS, -vec(offset) / math.hypot(*offset))
    )
    act(session.game, LockOn("Pebble"))
    tap(session, "hold_level")
    run(session, 0.1)
    return session


@pytest.mark.parametrize(
    ("offset", "velocity", "braking"),
    [((0, 0, 190), (0, 0, -30), 3), ((90, 0, 0), (0, 0, 25), 0), ((0, 0, 40), (3, 0, 9), 0)],
    ids=["stopped short", "flying past", "low and rising"],
)
def test_one_steady_cue_lands_a_ship_on_its_feet_however_it_arrives(
    smooth_lantern, offset, velocity, braking
):
    session = near_pebble(smooth_lantern, offset, velocity)
    if braking:
        hold(session, "match", braking)
        assert session.navigator.cue.text.startswith("Let go of {match}. Hold {jump}")
    ship, novice = session.game.ship, Novice(session, 1.0)
    assert novice.fly_until("Touchdown", 60) and ship.touchdown_speed < 1.5
    assert ship.rotation.apply(Z_AXIS) @ (
        ship.position - smooth_lantern.position("Pebble", ship.sim.time)
    ) > (0.99 * distance_to(session, "Pebble"))
    (order,) = {text.split(":")[0].split(". ")[-1] for _, text in novice.read if "Hold" in text}
    assert order == "Hold {jump} to land gently on Pebble"


def test_a_fatal_meeting_is_red_and_its_warning_names_the_cue_s_key(smooth_lantern):
    for speed, verb, colour in ((0, "Meets", CYAN), (30, "Hits", RED)):
        session = near_pebble(smooth_lantern, (0, 0, 80), (0, 0, -speed))
        caption, _, _, shown = readings(orbit_of(session), 0)[-1]
        assert (caption, shown) == (f"{verb} Pebble", colour)
    assert session.navigator.warning.endswith("Hold {jump}")


def test_a_transfer_that_is_left_too_late_is_given_up_before_its_cost_runs_away(smooth_lantern):
    session = flying(smooth_lantern, (170, 0, 0), (0, -21.6, 0), "Meadow")
    act(session.game, LockOn("Pebble"))
    tap(session, "hold_level")
    run(session, 0)
    assert Novice(session, 0, impatient=True).fly_until("to head for Pebble:", 100)
    while (cue := session.navigator.cue).step == "transfer":
        assert float(cue.text.split()[-4]) < 20
        run(session, 0.2, 5)
    assert cue.text.startswith("Waiting for Pebble") or cue.step == "descend"


def test_an_orbit_that_a_moon_keeps_out_of_round_is_not_rounded_over_and_over(smooth_lantern):
    session = flying(smooth_lantern, (210, 0, 0), (0, -19.44, 0), "Meadow")
    tap(session, "hold_level")
    run(session, 0.2)
    novice = Novice(session, 0.4, impatient=2)
    while session.game.sim.time < 80:
        novice.fly_until("never", 1)
    assert 1 <= sum(text.startswith("Hold") for _, text in novice.read) <= 2


def test_a_search_for_a_transfer_integrates_a_free_world_a_little_at_a_time(smooth_lantern):
    world = smooth_lantern.released()
    session = flying(world, (2000, 0, 0), (0, -7, 0), "Meadow")
    act(session.game, LockOn("Halo"))
    tap(session, "hold_level")
    while not (cue := session.navigator.cue) or cue.text.startswith(("Press", "Looking")):
        before = world.remoteness(1e5)
        run(session, 0)
        assert before - world.remoteness(1e5) <= 4
    assert "head for" in cue.text


def test_holding_the_key_long_after_its_cue_flings_nobody_adrift(planet):
    session = Session(Game(planet))
    take_the_seat(session)
    tap(session, "hold_level")
    hold(session, "jump", 5)
    promised = session.navigator.situation.parking.radius - RADIUS
    assert orbit_of(session).apoapsis.height == pytest.approx(promised, abs=1)


def test_a_key_that_comes_before_or_just_after_its_cue_adds_nothing(make_world):
    session = Session(Game(make_world(HOME | {"air": {"height": 70, "drag": 0}})))
    take_the_seat(session)
    assert Novice(session, 0.05).fly_until("Coasting", 9)
    before = orbit_of(session).apoapsis.height
    assert "hold {forward}" in session.navigator.cue.text
    hold(session, "jump forward", 0.8)
    assert orbit_of(session).apoapsis.height == pytest.approx(before, abs=0.01)
    press(session, "forward")
    run(session, 12)
    assert session.navigator.cue.text.startswith("In orbit")


def test_the_altitude_is_never_outside_the_highest_and_lowest(planet):
    orbit = orbit_of(flying(planet, (ORBIT, 0, 0), (0, 1.1 * SPEED, 0)))
    for height in (50, 100, 400):
        high, now, low = (float(row[1].split()[0]) for row in readings(orbit, 0, height))
        assert low <= now == height <= high


def test_the_apsides_of_an_ellipse_and_the_times_to_them(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, 1.2 * SPEED, 0))
    axis = ORBIT / (2 - 1.2**2)
    period, orbit = math.tau * math.sqrt(axis**3 / GM), orbit_of(session)
    assert orbit.apoapsis == pytest.approx((1 + period / 2, 2 * axis - ORBIT - RADIUS), abs=0.05)
    assert orbit.periapsis == pytest.approx((1 + period, ORBIT - RADIUS), abs=0.05)
    tap(session, *["faster"] * 4)
    while session.game.sim.time < 5 + period / 2:
        run(session, 0)
    run(session, 0.2)
    assert orbit_of(session).apoapsis.time == pytest.approx(1 + 1.5 * period, abs=0.1)


def test_an_orbit_of_hours_is_read_too(make_world):
    earth = make_world({"name": "Home", "radius": 6.371e6, "gm": 3.986e14})
    session = flying(earth, (6.771e6, 0, 0), (0, 9000, 0))
    axis = 1 / (2 / 6.771e6 - 9000**2 / 3.986e14)
    assert orbit_of(session).apoapsis.height == pytest.approx(2 * axis - 6.771e6 - 6.371e6, rel=1e-4)
    assert orbit_of(session).apoapsis.time == pytest.approx(math.pi * math.sqrt(axis**3 / 3.986e14), rel=1e-3)


@pytest.mark.parametrize("released", [False, True])
def test_the_readings_are_those_of_the_summed_field_where_an_ellipse_is_far_out(smooth_lantern, released):
    world = smooth_lantern.released() if released else smooth_lantern
    gm, pebble = world.body("Meadow").gm, world.body("Pebble")
    session = flying(world, (0, 200, 0), (math.sqrt(gm / 200), 0, 0), "Meadow")
    act(session.game, LockOn("Pebble"))
    run(session, 0.2)
    ship, now, orbit = session.game.ship, session.game.sim.time, orbit_of(session)
    times = now + np.arange(0, 160, 0.1)
    path = (
        solve_ivp(
            lambda t, state: [*state[3:], *world.gravity(state[:3], t)],
            (now, times[-1]),
            [*ship.position, *ship.velocity],
            "DOP853",
            times,
            rtol=1e-10,
        )
        .y[:3]
        .T
    )
    heights, misses = (
        np.linalg.norm(path - world.track(name, times)["position"], axis=1) - world.body(name).radius
        for name in ("Meadow", "Pebble")
    )
    assert orbit.apoapsis.height - orbit.periapsis.height > 5  # on the ellipse, they are equal
    for point, series, best in ((orbit.apoapsis, heights, max), (orbit.periapsis, heights, min)):
        assert point.height == pytest.approx(best(series[abs(times - point.time) < 5]), abs=0.05)
    assert orbit.approach.body is pebble
    assert orbit.approach.height == pytest.approx(misses.min(), abs=0.1)
    assert orbit.approach.time == pytest.approx(times[misses.argmin()], abs=0.15)


def test_an_escape_has_no_apoapsis(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, 1.5 * SPEED, 0))
    assert [row[:2] for row in readings(orbit_of(session), 0)] == [
        (HIGHEST, "escape"),
        (LOWEST, "none"),
    ]


def test_the_warning_comes_in_time_for_its_remedy(planet):
    session = flying(planet, (900, 0, 0), (-60, 0, 0))
    assert not session.navigator.warning and readings(orbit_of(session), 0)[1][0] == "Impact"
    while not session.navigator.warning:
        run(session, 0)
    assert session.navigator.warning.partition(". ")[2].startswith("{match} brakes: begin within")
    run(session, 2)
    hold(session, "match", 6)
    assert not session.game.ship.wrecked and distance_to(session, "Home") > RADIUS + 20


def test_a_pilot_who_ignores_a_cue_is_still_warned(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, 1, 0))
    tap(session, "hold_level")
    run(session, 2)
    assert session.navigator.cue.text.startswith("Hold") and session.navigator.warning.startswith("Impact in")


def test_thrust_works_with_the_map_open_where_the_arrows_turn_only_the_map(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, SPEED, 0))
    tap(session, "map")
    hold(session, "forward look_left", 0.5)
    run(session, 0.2)
    assert orbit_of(session).apoapsis.height > 2 * (ORBIT - RADIUS)
    assert np.linalg.norm(session.game.ship.angular_velocity) < 1e-3


def with_a_burn(planet):
    """One that is placed and sized by keys."""
    session = flying(planet, (ORBIT, 0, 0), (0, 1.05 * SPEED, 0))
    tap(session, "map", "place_burn")
    hold(session, "burn_more", 1.5)
    tap(session, "next_handle", *["burn_less"] * 20)
    run(session, 0.2)
    return session


def test_a_burn_by_keys_promises_what_vis_viva_gives_and_the_ship_flies_it_under_warp(planet):
    session = with_a_burn(planet)
    navigator, before = session.navigator, orbit_of(session).apoapsis
    burn, distance = navigator.burn, before.height + RADIUS
    assert burn.time == before.time and burn.prograde > 1 and burn.normal < -0.5 and burn.radial == 0
    speed = math.hypot(1.05 * SPEED * ORBIT / distance + burn.prograde, burn.normal)
    other = 2 / (2 / distance - speed**2 / GM) - distance - RADIUS
    promised = sorted(point.height for point in navigator.planned_orbit[1:3])
    assert promised == pytest.approx(sorted([before.height, other]), abs=0.1)
    tap(session, "fly_burn", *["faster"] * 6)
    while session.game.ship.autopilot.burn:
        assert session.game.sim.time < burn.time - 2 or session.pacer.warp == 1
        run(session, 0)
    run(session, 0.3)
    assert navigator.burn is None and "flew a burn" in said(session)
    assert sorted(point.height for point in orbit_of(session)[1:3]) == pytest.approx(promised, abs=0.2)


def test_the_same_burn_is_flown_by_hand_from_its_cues(planet):
    session = with_a_burn(planet)
    promised = sorted(point.height for point in session.navigator.planned_orbit[1:3])
    tap(session, "hold_prograde")
    assert Novice(session, impatient=True).fly_until("Your burn is done", 60)
    assert session.navigator.burn is None
    assert sorted(point.height for point in orbit_of(session)[1:3]) == pytest.approx(promised, abs=5)


def test_a_burn_comes_back_from_a_save_and_a_replay_flies_it_alike(planet, tmp_path):
    session = with_a_burn(planet)
    burn = session.navigator.burn
    tap(session, "fly_burn")
    session.game.save(tmp_path / "a.save")
    session = Session(Game.load(tmp_path / "a.save"))
    run(session, 0.2)
    assert session.navigator.burn == pytest.approx(burn, abs=1e-3)
    tap(session, "burn_more")
    assert not session.game.ship.autopilot.burn and "no longer" in said(session)
    tap(session, "fly_burn", "hold_retrograde")
    session.game.step(round(60 * burn.time) + 60)
    session.game.recording.save(tmp_path / "a.replay")
    replay = Replay.open(tmp_path / "a.replay")
    assert [event.kind for event in replay.step(replay.length)] == ["autopilot"]
    assert replay.game.sim.fingerprint() == session.game.sim.fingerprint()


@pytest.mark.parametrize("turning", [False, True])
def test_the_mouse_places_a_burn_on_the_path_slides_it_and_pulls_a_handle(smooth_lantern, turning):
    session = flying(smooth_lantern, (170, 0, 0), (0, 21.6, 0), "Meadow")
    tap(session, "map", *["turning"] * turning)
    run(session, 1.5)
    tap(session, "pause")
    mouse, navigator, now = MapMouse(), session.navigator, session.game.sim.time

    def seen(seconds):
        return session.camera.project(burn_handles.on_trail(session, session.course.trail, now + seconds))

    def drag(start, end):
        mouse.point_at(*start)
        mouse.press("mouse1")
        if end != start:
            mouse.point_at(*end)
            mouse.move(session, 20, 20)
        mouse.release(session, *end)
        run(session, 0.2)

    mouse.point_at(*seen(9))
    mouse.move(session, 20, 20)
    tap(session, "place_burn")
    assert navigator.burn == pytest.approx((0, 0, 0, now + 9), abs=0.2)
    tap(session, "remove_burn")
    drag(seen(15), seen(15))
    assert navigator.burn == pytest.approx((0, 0, 0, now + 15), abs=0.2)
    drag(seen(15), seen(22))
    assert navigator.burn.time == pytest.approx(now + 22, abs=0.2)
    middle, *marks = burn_handles.handles(session)
    ahead = np.subtract(seen(22.5), seen(21.5))
    for mark in marks:
        arm, before = np.subtract(mark[2:], middle[2:]), navigator.burn
        drag(mark[2:], tuple(mark[2:] + arm))
        changes = dict(zip(before._fields, np.sign(np.subtract(navigator.burn, before))))
        assert changes == dict.fromkeys(before._fields, 0) | {mark.handle: mark.sign}
        if mark[:2] == ("prograde", 1):
            assert arm @ ahead > 0.98 * np.linalg.norm(arm) * np.linalg.norm(ahead)
    assert session.player.lock is None


def test_burn_keys_say_why_when_there_is_nothing_to_work_on(session):
    tap(session, "map", "place_burn")
    assert "lift off first" in said(session)
    for key in ("burn_more", "fly_burn"):
        tap(session, key)
        assert "Place a burn" in said(session)
    tap(session, "hold_prograde", "remove_burn", "next_handle")
    assert "Board the ship" in said(session)


def test_braces_in_a_name_are_no_keys(make_world):
    session = flying(make_world(HOME | {"name": "{jump}"}), (ORBIT, 0, 0), (0, SPEED, 0), "{jump}")
    tap(session, "hold_prograde")
    run(session, 0.2)
    assert session.navigator.cue.text.format().startswith("In orbit round {jump}.")


def test_the_verdict_s_times_are_on_the_game_s_clock(make_world):
    rock = {"name": "Rock", "radius": 5, "gm": 10, "position": [400, 0, 0]}
    world = make_world(HOME, rock)
    fall = next(iter(lab.check_stability(world).events)).time
    assert f"{math.ceil(fall)} s after release" in judge(world).text
    assert f"at {wording.clock(100 + fall)} on the clock" in judge(world.released(100)).text


def test_a_pilot_who_is_leaving_without_meaning_to_is_told(smooth_lantern):
    session = Session(Game(smooth_lantern))
    take_the_seat(session)
    hold(session, "jump", 4.5)
    assert session.navigator.cue.text.startswith("This path leaves Meadow")
    session.apply(LockOn("Halo"))
    run(session, 0.3)
    assert "leaves" not in session.navigator.cue.text


def test_a_transfer_left_a_little_short_gives_way_to_the_landing(smooth_lantern):
    session = Session(Game(smooth_lantern))
    take_the_seat(session)
    novice = Novice(session, 0.05, impatient=3)
    assert novice.fly_until("In orbit", 120)
    novice.lock_on("Pebble")
    assert novice.fly_until("} to head for Pebble:", 400)
    key = session.navigator.cue.key
    press(session, key)
    while not ((near := orbit_of(session).approach) and near.hits):
        assert session.navigator.cue.step == "transfer"
        run(session, 0.05)
    release(session, key)
    run(session, 1)
    assert "head for" not in session.navigator.cue.text and novice.fly_until("Touchdown", 200)


def test_the_chase_camera_of_a_level_ship_shows_the_planet_and_the_card_keeps_to_it(smooth_lantern):
    pebble = smooth_lantern.position("Pebble", 0) - smooth_lantern.position("Meadow", 0)
    offset = vec(pebble) * 0.75
    session = flying(smooth_lantern, offset, unit(cross(Z_AXIS, offset)) * 18, "Meadow")
    assert readouts.surroundings(session.traveller, "", session.navigator.ground).status == "near Meadow"
    tap(session, "hold_level", "camera")
    run(session, 6)
    meadow = next(one for one in session.sightings if one.name == "Meadow")
    assert meadow.off_axis < math.asin(90 / distance_to(session, "Meadow")) + math.radians(10)


def test_the_first_map_after_taking_up_the_cues_shows_the_orbit(smooth_lantern):
    session = flying(smooth_lantern, (0, 0, 420), (13, 0, 0), "Meadow")
    tap(session, "map", "whole_system", "map", "hold_level", "map")
    run(session, 2)
    assert smooth_lantern.bodies[session.map_view.focus].name == "Meadow"
    assert 0.3 < math.hypot(*session.camera.project(vec(session.game.ship.position))) < 0.8
    tap(session, "whole_system", "map", "map")
    assert smooth_lantern.bodies[session.map_view.focus].name == "Lantern"
