"""Saves and replays across mergers."""

import math

import pytest

from ballistics.kernels.vector import ZERO, Vec
from orbits import InputError, Simulation, Site
from orbits.game import actions
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.sim.entities.ship import place_ship
from tests.game.helpers import bits, read_lines, write_lines

HOME = {
    "name": "Home",
    "radius": 60,
    "surface_gravity": 9,
    "day": 500,
    "terrain": {"hills": 4, "detail": 12, "sea": 0.2},
    "props": [{"kind": "rock", "count": 30}],
    "target": [{"name": "Bell", "site": [0, 0, 2]}, {"name": "Gong", "site": [0, 150, 2]}],
}
FIRST = {"name": "First", "radius": 10, "surface_gravity": 3, "position": [-100, 0, 0]}
SECOND = {"name": "Second", "radius": 55, "surface_gravity": 9, "position": [0, 170, 0]}


@pytest.fixture(scope="module")
def world(make_world):
    return make_world(FIRST, HOME, SECOND, start={"body": "Home", "latitude": 0, "longitude": -40})


def play(game, seconds):
    for _ in range(seconds):
        game.apply(game.active_player, actions.Hold(move=(0.2, 1)))
        game.apply(game.active_player, actions.Fire("bow", 0.1))
        game.step(60)


def released(world):
    game = Game(world)
    game.apply(game.active_player, actions.ReleaseRails())
    return game


@pytest.mark.parametrize(("seconds", "mergers"), [(2, 0), (4, 1), (8, 2)])
def test_a_save_goes_on_bit_for_bit_before_between_and_after_mergers(world, tmp_path, seconds, mergers):
    game = released(world)
    play(game, seconds)
    assert len(game.world.mergers) == mergers
    game.save(tmp_path / "a")
    loaded = Game.load(tmp_path / "a", like=game.world if mergers == 2 else None)
    for each in (game, loaded):
        play(each, 9 - seconds)
    assert len(game.world.bodies) == 1
    assert bits(loaded.sim) == bits(game.sim) and loaded.snapshot() == game.snapshot()


def test_a_replay_matches_across_mergers(world, tmp_path):
    game = released(world)
    play(game, 8)
    game.apply(game.active_player, actions.Travel("Second"))
    game.recording.save(tmp_path / "a")
    replay = Replay.open(tmp_path / "a")
    replay.step(10_000)
    assert replay.finished and not replay.divergence and bits(replay.game.sim) == bits(game.sim)


def test_the_range_and_the_guide_move_to_the_new_world(world):
    game = released(world)
    before = game.range.turret.place
    play(game, 4)
    home = game.world.body("Home")
    assert game.guide.home is game.range.turret.body is home
    assert game.range.turret.place == pytest.approx(before * home.scars[0].growth, abs=0.02)
    assert game.guide.targets.count == 1
    play(game, 4)
    assert game.range.turret is None and game.guide.targets.count == 0


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"absorbed": "Nobody"}, "names a body that is not there"),
        ({"absorbed": "Home"}, "names a body that is not there"),
        ({"offset": [0, 0, 0]}, "a merger is out of range"),
        ({"time": 1e300}, "a merger is out of range"),
    ],
)
def test_an_impossible_merger_is_refused(world, tmp_path, change, fault):
    game = released(world)
    game.step(240)
    game.save(tmp_path / "a")
    heading, body = read_lines(tmp_path / "a")
    body["simulation"]["world"]["mergers"][0].update(change)
    write_lines(tmp_path / "a", [heading, body])
    with pytest.raises(InputError, match=fault):
        Simulation.load(tmp_path / "a")


@pytest.mark.parametrize(("name", "bodies"), [("touching", 1), ("passed-through", 2)])
def test_a_save_of_format_1_opens_at_a_head_on_collision_and_after_it(cases, tmp_path, name, bodies):
    path = cases / f"{name}.save"
    sim = Simulation.load(path)
    assert sim.body_positions.tolist() == read_lines(path)[1]["simulation"]["tables"]["bodies"]["position"]
    sim.step(10)
    sim.save(tmp_path / "a")
    again = Simulation.load(tmp_path / "a")
    for each in (sim, again):
        each.step(60)
    assert len(sim.world.bodies) == bodies and bits(again) == bits(sim)


def test_an_edit_of_a_free_world_keeps_its_mergers(make_world):
    game = Game(make_world(FIRST, HOME, motion="free"))
    game.step(240)
    edited = game.reloaded(make_world(FIRST, HOME | {"look": {"colours": ["#ff0000"]}}, motion="free"))
    assert edited.world.mergers == game.world.mergers != ()
    assert edited.active_player.position == pytest.approx(game.active_player.position, abs=0.01)


def test_an_edit_that_brings_a_collision_into_the_past_merges_the_pair(make_world):
    game = Game(make_world(FIRST | {"position": [0, 0, 5000]}, HOME, motion="free"))
    game.step(240)
    edited = game.reloaded(make_world(FIRST, HOME, motion="free"))
    assert not game.world.mergers and [body.name for body in edited.world.bodies] == ["Home"]


def test_an_edit_that_puts_a_body_where_someone_is_flying_lifts_them_out(make_world):
    home = {"name": "Home", "radius": 50, "surface_gravity": 5}
    game = Game(make_world(home))
    place_ship(game.ship, Vec(0, 0, 190), ZERO)
    game.active_player.move_to(Site("Home", 89, 0, 160))
    game.step(1)
    edited = game.reloaded(make_world(home, home | {"name": "New", "position": [0, 0, 200]}))
    assert [event.kind for event in edited.step(30)] == []
    for traveller in (edited.ship, edited.active_player):
        assert 49.9 < math.dist(traveller.position, (0, 0, 200)) < 57
