import math
import string

import pytest

from ballistics.kernels.vector import vec
from docs.scripted_player import ScriptedPlayer
from docs.tour import tour
from orbits import Site, load_world
from orbits.app.play.controls import CONTROLS
from orbits.game.actions import Fire, FireSolved, Hold, LockOn, Look, Travel
from orbits.game.game import Game
from orbits.game.hints import hint_for
from orbits.game.replay import Replay
from orbits.sim.entities.ship import place_ship
from tests.game.helpers import FAR, HOME, MOON, SUN, act, bits, done, lone_planet, small_world, take_seat

ALL = ["lap", "runner", "orbit", "moon", "cabin", "planet", "rails"]
BARE = {"ship": False, "range": False}


def test_the_tour_completes_the_list_with_a_persons_actions(tmp_path):
    game, hints, moments = Game(load_world()), set(), []
    for moment in tour(game):
        hints.add(hint_for(game, game.active_player))
        moments += [moment.name] if moment else []
    assert [(task.key, task.done) for task in game.guide.tasks] == [(key, True) for key in ALL]
    assert {"aiming", "jump pad", "arrow in orbit", "cabin", "on the moon", "planet hit"} < set(moments)
    fields = {field for hint in hints for _, field, _, _ in string.Formatter().parse(hint) if field}
    assert {"forward", "fire", "use", "jump", "launcher", "release"} < fields <= {*CONTROLS, "MOUSE"}
    # Only recorded actions can have been used, if the recording alone gives the same end.
    game.recording.save(tmp_path / "tour")
    replay = Replay.open(tmp_path / "tour")
    notices = [event.message for event in replay.step(replay.length) if event.kind == "notice"]
    assert bits(replay.game.sim) == bits(game.sim)
    assert sorted(notices) == sorted(f"Done: {task.title}" for task in game.guide.tasks)


@pytest.mark.parametrize(
    ("world", "missing"),
    [
        (small_world, []),
        (lambda: small_world(start=BARE), ["runner", "cabin"]),
        (lambda: small_world(motion="free"), ["rails"]),
        (lambda: small_world(SUN, HOME, MOON), ["planet"]),
        (lambda: small_world(SUN, HOME, FAR), ["moon"]),
        (lambda: small_world(start={"body": "Moon"}), ["moon"]),
        (lambda: lone_planet(6e6), ["lap", "moon", "planet", "rails"]),
        (lambda: lone_planet(10, gravity=0), ["lap", "runner", "orbit", "moon", "planet", "rails"]),
        (lambda: small_world(SUN), [key for key in ALL if key != "cabin"]),
    ],
)
def test_the_list_leaves_out_what_a_world_cannot_offer(world, missing):
    game = Game(world())
    assert [task.key for task in game.guide.tasks] == [key for key in ALL if key not in missing]
    game.step(120)
    assert not done(game) and hint_for(game, game.active_player)


def walk(game, metres, **controls):
    act(game, Hold(move=(0, math.copysign(1, metres)), **controls))
    game.step(int(abs(metres) / 4 * 60))


def test_a_lap_is_all_the_way_round():
    game, lap = Game(lone_planet(30, start=BARE)), math.tau * 30
    walk(game, 0.6 * lap)
    assert game.guide.lap_share(game.active_player) == pytest.approx(0.6 / 0.95, abs=0.03)
    walk(game, -0.6 * lap)
    walk(game, 2 * lap, turn=(0.5, 0, 0))
    assert game.guide.lap_share(game.active_player) < 0.6 and not done(game)
    game = Game(lone_planet(30, start=BARE))
    walk(game, lap)
    assert done(game) == {"lap"}


@pytest.mark.parametrize(("share", "orbits"), [(1, True), (1.08, True), (0.7, False), (1.45, False)])
def test_an_orbit_is_one_whole_turn_without_touching(share, orbits):
    game = Game(lone_planet(90, start=BARE))
    game.active_player.move_to(Site("Home", 0, 0, 30))
    velocity, period = ScriptedPlayer(game).level_orbit()
    act(game, FireSolved("bow", velocity * share))
    game.step(int(0.95 * period * 60))
    assert not done(game)
    game.step(int(period * 60))
    assert done(game) == ({"orbit"} if orbits else set())


def test_a_still_target_is_not_a_running_one():
    game = Game(small_world())
    act(game, Look(6, -1))
    (arrow,) = act(game, Fire("bow", 1))
    game.step(60)
    assert arrow.hit.part == "still target" and not done(game)


@pytest.mark.parametrize(
    ("body", "counts"), [("Home", False), ("Moon", False), ("Sun", False), ("Far", True)]
)
def test_another_planet_is_not_your_own_nor_its_moon(body, counts):
    game = Game(small_world())
    (arrow,) = act(game, Fire("launcher", 1))
    arrow.flight["start_position"], arrow.flight["start_velocity"] = game.world.locate(
        Site(body, -30, 0, 2), 0
    )
    game.step(120)
    assert arrow.hit.body == body and done(game) == ({"planet"} if counts else set())


def test_a_jetpack_landing_counts_and_a_crash_does_not():
    game = Game(small_world())
    take_seat(game)
    above, velocity = game.world.locate(Site("Moon", 0, 0, 20), game.sim.time)
    place_ship(
        game.ship, vec(above), vec(velocity + 2 * (game.world.position("Moon", game.sim.time) - above))
    )
    assert "crash" in [event.kind for event in game.step(400)] and not done(game)
    game.active_player.move_to(Site("Moon", 0, 0, 5))
    game.step(180)
    assert done(game) == {"moon"}


def test_walking_in_a_parked_ship_does_not_count():
    game = Game(small_world())
    take_seat(game)
    assert not done(game)


def test_hints_go_on_from_the_last_thing_done():
    game = Game(small_world())
    assert "{forward}" in hint_for(game, game.active_player)
    walk(game, -4)
    assert "running target" in hint_for(game, game.active_player)
    act(game, Travel("Far"))
    walk(game, 15)
    assert "keep going" in hint_for(game, game.active_player)
    game.active_player.move_to(Site("Moon", 0, 0, 1))
    game.step(120)
    assert done(game) == {"moon"} and "walk about in a flying ship" in hint_for(game, game.active_player)


def test_a_name_stays_text_in_a_hint():
    game = Game(small_world(SUN, HOME, MOON | {"name": "{fire}\x1b"}))
    take_seat(game)
    assert "Lock on to {fire}\\x1b: KEY" in hint_for(game, game.active_player).format_map(
        dict.fromkeys(CONTROLS, "KEY")
    )


def test_hints_lead_a_jetpack_to_the_moon():
    game = Game(small_world())
    game.guide.progress.done.append("orbit")
    game.guide.take_over(game.guide, {})
    hints = []
    for site, lock in (
        (Site("Home", 0, 0, 60), None),
        (Site("Home", 90, 0, 400), "Moon"),
        (Site("Moon", 0, 0, 20), "Moon"),
    ):
        game.active_player.move_to(site)
        act(game, LockOn(lock))
        game.step()
        hints.append(hint_for(game, game.active_player))
    assert [hint[:15] for hint in hints] == ["Lock on to Moon", "You are driftin", "Let go of the j"]
    act(game, LockOn("Sun"))
    assert "Sun" not in hint_for(game, game.active_player)


def test_an_orbit_that_ends_in_the_back_of_its_hovering_thrower_counts():
    game = Game(lone_planet(90, start=BARE))
    game.active_player.move_to(Site("Home", 0, 0, 30))
    act(game, Hold(match=True))
    velocity, period = ScriptedPlayer(game).level_orbit()
    (shot,) = act(game, FireSolved("bow", velocity))
    game.step(int(1.1 * period * 60))
    assert shot.hit.body == game.active_player.name and done(game) == {"orbit"}
