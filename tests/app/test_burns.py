"""Placing a burn, sizing it and flying it."""

import math

import numpy as np
import pytest

from orbits.app.play import burn_handles
from orbits.app.play.map_mouse import MapMouse
from orbits.app.play.session import Session
from orbits.game.game import Game
from orbits.game.replay import Replay
from tests.app.flights import GM, ORBIT, RADIUS, SPEED, flying, orbit_of
from tests.app.pilot import Novice
from tests.app.playing import hold, run, said, tap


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
