import gzip
import os

import numpy as np
import pytest

from orbits import InputError, Simulation, Site, load_world
from orbits.game.actions import AddCrew, Fire, FlyTo, Hold, Look, ReleaseRails, SetDamping, Stand
from orbits.game.game import Game
from orbits.sim.storage import archive
from orbits.world import free
from orbits.world.file import shipped_worlds
from tests.game.helpers import (
    act,
    bits,
    eventful_game,
    read_lines,
    small_world,
    stand_at,
    take_seat,
    write_lines,
)


def landed(game):
    act(game, Hold(move=(0.3, -1)))
    game.step(41)
    assert game.active_player.grounded and game.ship.landed


def mid_jump(game):
    act(game, Hold(jump=True, move=(0, 1)))
    game.step(17)
    assert not game.active_player.grounded


def in_a_tumbling_cabin(game):
    take_seat(game)
    act(game, SetDamping(False))
    act(game, Hold(thrust=(0, 0, 1)))
    game.step(120)
    act(game, Hold(thrust=(0, 0, 1), torque=(0.3, 0.2, 0.1)))
    game.step(60)
    act(game, Stand())
    act(game, AddCrew())
    act(game, Fire("ball", 0.2))
    act(game, Hold(move=(1, 0)))
    game.step(13)
    assert game.active_player.ship and not game.ship.landed and not game.sim.projectiles[0].stopped


def arrows_in_flight(game):
    act(game, Look(7, 0))
    act(game, Fire("bow", 1))
    game.step(60)
    act(game, Look(20, 50))
    shots = [*act(game, Fire("volley", 0.3)), *act(game, Fire("ball", 1)), *act(game, Fire("launcher", 1))]
    game.step(31)
    assert game.sim.projectiles[0].stopped and not any(shot.stopped for shot in shots)


def rails_released_long_ago(game):
    game.step(7)
    act(game, ReleaseRails())
    game.step(int(2.5 * game.world.look_ahead * 60))
    arrows_in_flight(game)


def autopilot_engaged(game):
    take_seat(game)
    assert act(game, FlyTo("Pebble")) is None
    game.step(301)
    assert game.ship.autopilot.phase == "cruising"


def under_fire(game):
    stand_at(game, np.add(game.range.turret.place, (3, 3, 3)))
    game.step(151)
    assert game.range.turret.state.reload


@pytest.fixture(scope="module")
def lantern():
    return load_world()


@pytest.mark.parametrize(
    "situation",
    [
        landed,
        mid_jump,
        in_a_tumbling_cabin,
        arrows_in_flight,
        rails_released_long_ago,
        autopilot_engaged,
        under_fire,
    ],
)
def test_a_loaded_game_goes_on_bit_for_bit(situation, lantern, tmp_path):
    game = Game(lantern, time=12.5)
    situation(game)
    game.save(tmp_path / "a")
    loaded = Game.load(tmp_path / "a", like=lantern)
    assert loaded.world.terrains is lantern.terrains and bits(loaded.sim) == bits(game.sim)
    game.step(0)
    messages = [event.message for event in game.step(1500)]
    assert [event.message for _ in range(1500) for event in loaded.step()] == messages
    assert bits(loaded.sim) == bits(game.sim)
    game.save(tmp_path / "a")
    loaded.save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def scripted(world):
    sim = Simulation(world, time=-3)
    walker = sim.add_player(Site("Home", 10, 20))
    ship = sim.add_ship(*world.locate(Site("Home", 0, 0, 400), -3))
    sim.add_player(ship, offset=(1, 1, 0)).controls.move = (0, -0.2)
    sim.add_ship((0, 0, 9000), (1, 2, 3)).lock = ship
    ship.controls.torque, walker.controls.jump = (0.2, 0, 0), True
    sim.launch(*world.locate(Site("Moon", 0, 0, 10), -3))
    sim.step(33)
    return sim


def test_a_script_can_save_and_load_a_simulation(tmp_path):
    sim = scripted(small_world())
    sim.save(str(tmp_path / "run"))
    loaded = Simulation.load(str(tmp_path / "run"))
    assert loaded.players[1].ship is loaded.ships[0] is loaded.ships[1].lock
    for each in (sim, loaded):
        each.step(600)
    assert bits(loaded) == bits(sim)
    assert loaded.projectiles[0].hit.body == "Moon"


def test_games_and_simulations_open_each_others_saves(tmp_path):
    Simulation(small_world(), time=5).save(tmp_path / "empty")
    game = Game.load(tmp_path / "empty")
    assert (game.active_player.body, game.sim.time) == ("Home", 5)
    game.save(tmp_path / "game")
    assert bits(Simulation.load(tmp_path / "game")) == bits(game.sim)


@pytest.mark.parametrize("name", shipped_worlds())
def test_a_save_carries_its_world(name, lantern, tmp_path):
    game = Game(load_world(name))
    game.step(30)
    game.save(tmp_path / "a")
    loaded = Game.load(tmp_path / "a", like=None if name == "lantern" else lantern)
    assert (loaded.world.spec, loaded.world.fixtures) == (game.world.spec, game.world.fixtures)
    game.step(30)
    loaded.step(30)
    assert bits(loaded.sim) == bits(game.sim)


def test_a_free_world_is_not_flown_again_from_its_release(tmp_path, monkeypatch):
    world = small_world().released()
    sim = Simulation(world, time=30 * world.look_ahead)
    sim.save(tmp_path / "a")
    flown, fly = [], free.FreeMotion._fly
    monkeypatch.setattr(free.FreeMotion, "_fly", lambda *arguments: flown.append(1) or fly(*arguments))
    later = sim.time + world.look_ahead
    assert np.array_equal(Simulation.load(tmp_path / "a").world.motions(later), world.motions(later))
    assert len(flown) < 8


@pytest.fixture(scope="module")
def busy():
    return eventful_game()


@pytest.fixture
def saved(busy, tmp_path):
    busy.save(tmp_path / "busy.save")
    return tmp_path / "busy.save"


def test_a_file_from_a_release_with_other_records_opens(busy, saved):
    heading, body = read_lines(saved)
    stored = body["simulation"]
    tables = stored["tables"]
    tables["players"] = {"fuel": [1, 2], **dict(reversed(tables["players"].items()))}
    del tables["ships"]["reaction"]
    stored["kinds"].insert(0, "spear")
    tables["projectiles"]["kind"] = [kind + 1 for kind in tables["projectiles"]["kind"]]
    tables["flights"]["first_impact.solid"][7] = 9999
    write_lines(saved, [heading, body])
    sim = Simulation.load(saved)
    assert [shot.kind for shot in sim.projectiles] == [shot.kind for shot in busy.sim.projectiles]
    assert np.array_equal(sim.players[1].position, busy.sim.players[1].position)
    assert sim.ships[0].reaction and sim.projectiles[7].hit.part == "ground"


def test_every_column_of_format_1_keeps_its_name(busy, saved, cases):
    old, new = (read_lines(path)[1]["simulation"]["tables"] for path in (cases / "format-1.save", saved))
    gone = {
        f"{title}.{name}" for title, columns in old.items() for name in columns.keys() - new[title].keys()
    }
    assert gone == {"clock.contacts"}  # counted bodies inside each other, which now merge


def with_heading(**heading):
    return lambda content: gzip.compress(
        archive.as_line({"pocket_orbits": "save", **heading}) + gzip.decompress(content).split(b"\n", 1)[1]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: b"", "is not a Pocket Orbits save"),
        (gzip.decompress, "packed with gzip"),
        (lambda content: gzip.compress(b"[1]\n"), "is not a Pocket Orbits save"),
        (lambda content: gzip.compress(b"[" * 100_000), "line 1 is not JSON"),
        (lambda content: content[:-30], "is damaged: it is cut short"),
        (
            lambda content: content[:-6] + bytes([content[-6] ^ 1]) + content[-5:],
            "do not match their checksum",
        ),
        (with_heading(format=3), "has format 3, newer than the 2 that this version reads; upgrade"),
        (with_heading(), "no format number"),
        (
            with_heading(format=1, pocket_orbits="recording"),
            "is a recording, not a save; run it with the replay",
        ),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(change, message, saved):
    saved.write_bytes(content := change(saved.read_bytes()))
    for load in (Game.load, Simulation.load):
        with pytest.raises(InputError, match=f"busy.save .*{message}"):
            load(saved)
    assert saved.read_bytes() == content
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_LINE_BYTES", "MAX_TEXT_BYTES"])
def test_sizes_are_limited(limit, saved, monkeypatch):
    monkeypatch.setattr(archive, limit, 2000)
    with pytest.raises(InputError, match="limit of"):
        Game.load(saved)


def test_a_failed_save_leaves_the_earlier_one(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    earlier = saved.read_bytes()
    sim = scripted(small_world())
    sim.players[0].record["position"] = np.nan
    with pytest.raises(InputError, match=r"not saved: players.position"):
        sim.save(saved)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        Game(small_world()).save(saved)
    assert saved.read_bytes() == earlier
    assert list(saved.parent.iterdir()) == [saved]
