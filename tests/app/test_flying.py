"""Flying by hand: the cues."""

import itertools
import math

import pytest

import orbits
from ballistics.kernels.vector import Y_AXIS, Z_AXIS, cross, dot, unit, vec
from orbits.app.hud.flight_panels import readings
from orbits.app.hud.style import CYAN, RED
from orbits.app.play.session import Session
from orbits.game.actions import LockOn
from orbits.game.game import Game
from orbits.sim.entities.ship import place_ship
from orbits.world.frames import facing
from tests.app.flights import HOME, ORBIT, RADIUS, SPEED, distance_to, flying, orbit_of
from tests.app.pilot import Bungler, Novice
from tests.app.playing import hold, press, release, run, take_the_seat, tap
from tests.game.helpers import act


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


def test_braces_in_a_name_are_no_keys(make_world):
    session = flying(make_world(HOME | {"name": "{jump}"}), (ORBIT, 0, 0), (0, SPEED, 0), "{jump}")
    tap(session, "hold_prograde")
    run(session, 0.2)
    assert session.navigator.cue.text.format().startswith("In orbit round {jump}.")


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
