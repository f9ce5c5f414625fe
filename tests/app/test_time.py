import pytest

import orbits
from orbits.app.play.controls import CONTROLS
from orbits.app.play.pacing import MOST_TICKS, Pacer
from orbits.app.play.session import Session
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.sim.state import DT
from tests.app.playing import hold, press, release, run, said, take_the_seat, tap


@pytest.mark.parametrize("fps", [7, 30, 59.94, 60, 144, 1000])
def test_what_is_drawn_advances_evenly_at_any_frame_rate(fps):
    pacer, ticks = Pacer(), 0
    for frame in range(1, 2000):
        ticks += pacer.ticks(1 / fps)
        assert (ticks - 1 + pacer.fraction) * DT == pytest.approx(frame / fps, abs=1e-9)
        assert 0 < pacer.fraction < 1.00001


def test_a_stall_is_not_caught_up_with():
    pacer = Pacer()
    assert pacer.ticks(30) == 15
    pacer.shift(99)
    assert (pacer.warp, pacer.ticks(1 / 60), pacer.ticks(30)) == (100, 100, MOST_TICKS)


def test_the_same_keys_give_the_same_state_at_30_60_and_144_frames_a_second(lantern):
    def played(fps):
        session = Session(Game(lantern))
        for actions, sixths in [
            ("forward run", 5),
            ("forward look_right", 2),
            ("jump left", 7),
            ("match", 2),
        ]:
            hold(session, actions, sixths / 6, fps)
        tap(session, "volley", "toss", "jump")
        hold(session, "fire look_up", 0.5, fps)
        run(session, 1, fps)
        assert len(session.game.sim.projectiles) >= 8
        return session.game.sim.ticks, session.game.sim.fingerprint()

    assert played(30) == played(60) == played(144)


def test_warp_changes_no_outcome(lantern):
    slow, fast = Session(Game(lantern)), Session(Game(lantern))
    tap(fast, *["faster"] * 6)
    for session, seconds in ((slow, 20), (fast, 0.2)):
        hold(session, "back toss", seconds, fps=10)
    assert (fast.game.sim.ticks, fast.game.sim.fingerprint()) == (1200, slow.game.sim.fingerprint())


def test_pause_and_single_step(session):
    tap(session, "pause")
    run(session, 1)
    tap(session, "step", "step")
    run(session, 1)
    assert session.game.sim.ticks == 2
    tap(session, "pause")
    run(session, 1)
    assert session.game.sim.ticks == 62


def test_warp_eases_off_before_an_impact_and_stays_off(session):
    player = session.player
    player.move_to(orbits.Site("Pebble", 0, 0, height=30))
    session.compose(0.0)
    tap(session, *["faster"] * 6)
    rates = []
    while not player.grounded:
        run(session, 0, fps=30)
        rates.append(session.pacer.rate)
    assert rates[0] > 4 and rates[-30:] == [1.0] * 30 and session.pacer.warp == 1


def test_warp_eases_for_a_ridden_shot_all_the_way_to_its_impact(session):
    session.look(180, 85)
    hold(session, "fire", 0.5)
    tap(session, "ride", *["faster"] * 6)
    while not session.weapons.last_shot.stopped:
        assert session.pacer.warp == 100
        run(session, 0)
    assert (session.pacer.rate, session.pacer.warp) == (1, 1)


def test_what_was_played_replays_exactly_whatever_the_watcher_presses(session, home):
    hold(session, "forward", 0.5)
    session.look(20, -15)
    tap(session, "assist", "add_crew", "lock")
    hold(session, "fire", 0.3)
    tap(session, "switch_crew", "release")
    hold(session, "jump", 1)
    session.game.recording.save(home / "game.replay")

    replay = Replay.open(home / "game.replay")
    watching = Session(replay.game, replay)
    for action in (
        *(name for name, control in CONTROLS.items() if not control.in_replay),
        "forward",
        "camera",
    ):
        watching.look(5, 5)
        hold(watching, action, 0.1, fps=50)
    run(watching, 1)
    assert replay.finished and replay.divergence is None and "has ended" in said(watching)
    assert replay.game.sim.fingerprint() == session.game.sim.fingerprint()


@pytest.mark.parametrize("height", [8, 30, 120])
@pytest.mark.parametrize("aboard", [False, True])
def test_warp_holds_while_one_hovers_and_eases_once_one_lets_go(session, height, aboard):
    site = orbits.Site("Meadow", 15, 125, height)
    if aboard:
        take_the_seat(session)
        session.game.ship.park_at(site)
    else:
        session.player.move_to(site)
    press(session, "match")
    run(session, 2)
    tap(session, *["faster"] * 5)
    for _ in range(5):
        run(session, 0, fps=60)
        assert session.pacer.rate == 50
    release(session, "match")
    run(session, 0, fps=60)
    assert session.pacer.rate < 12


def test_warp_still_eases_for_a_fall_that_the_jets_do_not_stop(session):
    session.player.move_to(orbits.Site("Meadow", 15, 125, 30))
    press(session, "sink")
    run(session, 0.2)
    tap(session, *["faster"] * 6)
    run(session, 0, fps=60)
    assert session.pacer.rate < 2


def test_a_ridden_shot_shows_its_path_and_counts_down_to_its_hit(session):
    session.look(180, 75)
    hold(session, "fire", 0.4)
    tap(session, "ride")
    run(session, 0.5)
    shot, sim, (forecast,) = session.weapons.last_shot, session.game.sim, session.forecasts
    due, said_then = sim.time + forecast.seconds_left(sim.time), session.ride.countdown(sim.time)
    assert forecast.trail in session.trails and len(forecast.trail.points) > 10
    assert said_then.startswith(f"Hits Meadow in {due - sim.time:.1f} s")
    while not shot.stopped:
        run(session, 0.1)
    assert shot.hit.time == pytest.approx(due, abs=1e-3)
    assert not session.forecasts and not session.ride.countdown(sim.time)
