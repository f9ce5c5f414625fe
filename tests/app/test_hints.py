"""The guide's hints, each taken at its word."""

import pytest

from orbits import Site, load_world
from orbits.app.play.session import Session
from orbits.game.actions import LockOn, Travel
from orbits.game.game import Game
from orbits.game.hints import hint_for
from tests.app.following import Follower
from tests.game.helpers import HOME, MOON, SUN, act, small_world


def follower(world, only=None, by_ship=True):
    """A level's targets are left out: a hint says only where they are."""
    game = Game(world)
    keys = [task.key for task in game.guide.tasks]
    game.guide.progress.done += [key for key in keys if key == "targets" or (only and key not in only)]
    game.guide.take_over(game.guide, {})
    return Follower(Session(game), by_ship)


@pytest.mark.parametrize(
    ("name", "by_ship"),
    [
        ("lantern", True),
        ("lantern", False),
        ("binary-star", False),
        ("clockwork", True),
        ("figure-eight", True),
    ],
)
def test_the_hints_alone_complete_the_list(name, by_ship):
    newcomer = follower(load_world(name), by_ship=by_ship)
    newcomer.follow(2000)
    assert not newcomer.left, newcomer.diary[-12:]
    assert "whole list" in hint_for(newcomer.game, newcomer.player) or newcomer.player.ship


def test_they_do_so_on_an_imported_toy(command, cases, tmp_path):
    assert command("import", cases / "importing" / "bodies.csv", "--toy", "--out", "toy.toml")[0] == 0
    newcomer = follower(load_world(tmp_path / "toy.toml"))
    newcomer.follow(2000)
    assert not newcomer.left, newcomer.diary[-12:]


@pytest.mark.parametrize("height", [45, 67, 125])
@pytest.mark.parametrize("lock", [None, "Lantern"])
def test_the_orbit_is_reached_from_any_height_and_whatever_is_locked(lantern, height, lock):
    newcomer = follower(lantern, ["orbit"])
    newcomer.player.move_to(Site("Meadow", 0, 70 * height, height))
    act(newcomer.game, LockOn(lock))
    newcomer.follow(200)
    assert not newcomer.left and len(newcomer.game.sim.projectiles) == 1, newcomer.diary


def test_on_a_small_moon_the_ball_is_advised(lantern):
    newcomer = follower(lantern, ["orbit"])
    act(newcomer.game, Travel("Frost"))
    newcomer.follow(300)
    assert not newcomer.left, newcomer.diary
    assert [shot.kind for shot in newcomer.game.sim.projectiles] == ["ball"]


@pytest.mark.parametrize("goal", ["Home", "Mote"])
def test_one_who_is_adrift_is_brought_down_even_on_a_weightless_body(goal):
    mote = {"name": "Mote", "parent": "Home", "radius": 15, "mass": 0, "orbit": {"radius": 700}}
    newcomer = follower(small_world(SUN, HOME, MOON, mote), ["moon"])
    player = newcomer.player
    player.move_to(Site("Home", 80, 0, 600))
    player.push((30, -20, 25))
    act(newcomer.game, LockOn(goal if goal == "Mote" else None))
    newcomer.follow(600, until=lambda: player.grounded)
    newcomer.session.let_go()
    newcomer.game.step(1200)
    assert player.grounded and player.body == goal, newcomer.diary


@pytest.mark.parametrize("task", ["lap", "orbit"])
def test_from_a_body_that_does_not_suit_a_task_one_is_sent_home(lantern, task):
    newcomer = follower(lantern, [task])
    act(newcomer.game, Travel("Moth"))
    newcomer.follow(40)
    assert newcomer.player.body == "Meadow", newcomer.diary


def test_planets_that_are_days_apart_are_not_offered_as_targets():
    assert [task.key for task in Game(load_world("solar-system")).guide.tasks] == ["orbit"]
