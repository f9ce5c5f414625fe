"""What a lock, and `match`, do as the player moves on."""

import numpy as np
import pytest

from orbits import Site
from orbits.app.play.hints import hints
from orbits.game.actions import LockOn, Travel
from orbits.game.hints import hint_for
from orbits.game.replay import Replay
from tests.app.playing import hold, press, run, take_the_seat, tap


def speed_past(session, name):
    game = session.game
    return np.linalg.norm(session.traveller.velocity - game.world.velocity(name, game.sim.time))


def visit(session, name):
    session.apply(LockOn(name))
    run(session, 0.1)
    session.apply(Travel(name))
    run(session, 1)


def test_match_brakes_at_home_after_a_visit_to_a_far_planet(session):
    visit(session, "Halo")
    assert session.player.lock == "Halo"
    tap(session, "home")
    take_the_seat(session)
    hold(session, "jump", 3)
    hold(session, "match", 3)
    assert session.game.ship.lock is None and speed_past(session, "Meadow") < 4


def test_the_end_of_a_lock_is_in_the_recording(session, tmp_path):
    visit(session, "Pebble")
    tap(session, "home")
    run(session, 1)
    hold(session, "jump", 2)
    hold(session, "match", 2)
    session.game.recording.save(tmp_path / "trip.replay")
    replay = Replay.open(tmp_path / "trip.replay")
    replay.step(replay.length)
    assert replay.game.active_player.lock is None and not replay.divergence


@pytest.mark.parametrize("name", ["Meadow", "Halo"], ids=["made there", "not yet reached"])
def test_other_locks_stay_and_the_screen_says_what_match_will_do(session, name):
    session.apply(LockOn(name))
    take_the_seat(session)
    hold(session, "jump", 9)
    assert session.traveller.body is None and session.player.lock == name
    assert f"keep pace with {name}" in [hint.text for hint in hints(session)]


def test_no_hint_calls_it_stopping_to_keep_pace_with_a_far_lock(session):
    game = session.game
    game.guide.progress.done += [task.key for task in game.guide.tasks]
    game.guide.take_over(game.guide, {})
    take_the_seat(session)
    hold(session, "jump", 2)
    assert "come to rest" in hint_for(game, session.player)
    session.apply(LockOn("Halo"))
    assert "keep pace with your lock" in hint_for(game, session.player)


@pytest.mark.parametrize("view", ["telescope", "map"])
def test_a_hover_goes_on_while_one_looks_elsewhere(session, view):
    session.player.move_to(Site("Meadow", 0, 0, 90))
    press(session, "match")
    for _ in range(2):
        run(session, 1)
        tap(session, view)
        run(session, 2)
        assert speed_past(session, "Meadow") < 0.1
