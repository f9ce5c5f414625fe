import numpy as np
import pytest

from orbits.game.actions import AddCrew, Hold, Look, ReturnToStart, Stand, WorkHatch
from orbits.game.game import Game
from orbits.game.replay import Replay
from tests.game.helpers import SUN, act, bits, small_world, take_seat


def in_ship(game, point):
    return game.ship.rotation.inv().apply(point - game.ship.position)


def hold(game, seconds, **controls):
    act(game, Hold(**controls))
    game.step(round(60 * seconds))
    act(game, Hold())


@pytest.fixture
def aloft():
    """A game that begins in the cabin, in orbit."""
    game = Game(small_world(SUN))
    game.step(6)
    return game


def test_the_ramp_shuts_on_lift_off_and_comes_down_on_the_ground():
    game = Game(small_world())
    take_seat(game)
    assert not game.ship.ramp_shut
    hold(game, 1, thrust=(0, 0, 0.7))
    assert game.ship.ramp_shut
    act(game, Stand())
    act(game, ReturnToStart())
    game.step(6)
    assert not game.ship.ramp_shut


def test_a_shut_hatch_stops_feet_and_shots_and_leaves_nothing_astern(aloft):
    sim, ship, player = aloft.sim, aloft.ship, aloft.active_player
    arrow = sim.throw(player, ship.rotation.apply((0, -40, 0)))
    astern = ship.position + ship.rotation.apply((0, -5.4, 6))
    passing = sim.launch(astern, ship.velocity + ship.rotation.apply((0, 0, -30)))
    hold(aloft, 3, move=(0, -1), run=True)
    assert player.ship is ship and in_ship(aloft, player.position)[1] == pytest.approx(-3.5 + 0.35, abs=1e-3)
    assert (arrow.hit.part, arrow.hit.material, passing.hit) == ("ramp", "wood", None)


def test_one_can_open_it_go_out_and_come_back_and_that_replays(aloft, tmp_path):
    ship, player = aloft.ship, aloft.active_player
    assert not act(aloft, WorkHatch())
    hold(aloft, 1.5, move=(0, -1))
    assert act(aloft, WorkHatch()) and not ship.ramp_shut
    aloft.step(120)
    hold(aloft, 0.4, move=(0, -1))
    assert player.ship is None
    aloft.step(6 * 60)
    assert ship.ramp_shut and in_ship(aloft, player.position)[1] < -15
    while not player.ship and aloft.sim.time < 60:
        wanted = ship.position + ship.rotation.apply((0, -2, -1.0)) - player.position
        wanted[[0, 2]] *= 4
        change = ship.velocity + 3 * wanted / np.linalg.norm(wanted) - player.velocity
        axes = np.array([np.cross(player.forward, player.up), player.forward, player.up])
        hold(aloft, 0.1, jet=axes @ change / 4)
    hold(aloft, 1, move=(0, 1))
    assert player.ship is ship and ship.ramp_shut
    aloft.recording.save(tmp_path / "out")
    replay = Replay.open(tmp_path / "out")
    replay.step(replay.length)
    assert bits(replay.game.sim) == bits(aloft.sim)


def test_it_never_shuts_on_anyone_and_is_saved_as_it_is(aloft, tmp_path):
    aloft.save(tmp_path / "shut")
    loaded = Game.load(tmp_path / "shut")
    hold(loaded, 2, move=(0, -1))
    assert loaded.active_player.ship
    hold(aloft, 1.5, move=(0, -1))
    act(aloft, WorkHatch())
    act(aloft, AddCrew()).move_to(aloft.ship, (0.3, -3.5, 0))
    act(aloft, Look(180, 0))
    assert not act(aloft, WorkHatch())
    aloft.step(60)
    assert not aloft.ship.ramp_shut


def test_an_arrow_in_the_ramp_goes_with_it(aloft):
    ship = aloft.ship
    arrow = aloft.sim.throw(aloft.active_player, ship.rotation.apply((0, -40, 0)))
    hold(aloft, 1.5, move=(0, -1))
    shut = in_ship(aloft, arrow.position)
    act(aloft, WorkHatch())
    aloft.step()
    _, y, z = in_ship(aloft, arrow.position)
    assert y < -4 and z == pytest.approx(-1.28 + (y + 3.67) * np.tan(np.radians(21.5)) + 0.11, abs=0.05)
    hold(aloft, 1, move=(0, 1))
    assert in_ship(aloft, arrow.position) == pytest.approx(shut, abs=1e-6)
