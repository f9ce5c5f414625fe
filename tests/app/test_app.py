"""The whole app on an off-screen display."""

import random

import numpy as np
import pytest
from panda3d.core import TransformState

import orbits
from orbits.app.display import take_picture
from orbits.app.play.controls import CONTROLS, TOPICS, Control
from orbits.app.play.settings import SettingsFile
from orbits.game.actions import LockOn
from orbits.game.replay import Replay
from orbits.world.file import find_world
from tests.app.screen import assert_it_all_fits, texts, words
from tests.game.helpers import act

PLANET = {"radius": 40, "surface_gravity": 8}


def tap(app, *keys):
    for key in keys:
        app.key(key, True)
        app.key(key, False)
        app.frame(0.05)


def click(app, text):
    """On the first place where the text is written."""
    rect, scale = next(rect for said, rect in words(app) if said == text), app.hud.surface.scale
    app.mouse(((rect.x + rect.width / 2) * scale, (rect.y + rect.height / 2) * scale), (1, 0))
    tap(app, "mouse1")


def every_screen(app):
    game = app.session.game
    act(game, LockOn(game.world.bodies[1].name))
    tap(app, "4", "tab", "tab", "tab", "f5", "y", "p")
    yield "on foot"
    game.active_player.move_to(game.ship, (0, 1.2, 0))
    tap(app, "k", "p")
    yield "cabin"
    tap(app, "f", "g")
    yield "autopilot"
    tap(app, "m", "tab")
    yield "map"
    app.session.messages.shown.clear()
    tap(app, "h")
    yield "help"
    tap(app, "h", "m", "escape")
    yield "menu"


def test_the_hud_holds_at_any_window_size_with_the_longest_names(start, pair, pane):
    app = start(pair("W" * 100, "M" * 100))
    for screen in every_screen(app):
        for pane.size in [(640, 360), (960, 540), (1280, 720), (600, 1000), (3440, 700), (3840, 2160)]:
            app.frame(0.0)
            assert_it_all_fits(app, (screen, pane.size))


def test_names_stay_plain_text(start, pair):
    app = start(pair("\x01red\x01Ж²", "{jump}[b]"))
    app.session.player.move_to(app.session.game.ship, (0, 1.2, 0))
    tap(app, "f")
    assert "\\x01red\\x01Ж²" in texts(app)
    assert any("Lock on to {jump}[b]" in text for text in texts(app))
    assert all(text.isprintable() for text in texts(app))


def test_help_and_hints_show_the_real_keys(start, pair):
    file = SettingsFile()
    file.change(keys={"jump": ["page_up"]})
    app = start(pair())
    tap(app, "space")
    assert app.session.player.grounded and "PgUp" in texts(app) and "Space" not in texts(app)
    tap(app, "page_up", "h")
    assert not app.session.player.grounded
    assert "PgUp" in texts(app)


def test_the_help_shows_every_control_whole_with_room_for_forty_more(start, pair, pane, monkeypatch):
    extra = {f"new_{n}": Control("", f"new thing {n}") for n in range(40)}
    monkeypatch.setitem(TOPICS, "New", extra)
    for name, control in extra.items():
        monkeypatch.setitem(CONTROLS, name, control)
    app = start(pair())
    for pane.size in [(960, 540), (1280, 720)]:
        tap(app, "h")
        seen = set()
        for _ in range(3):
            assert_it_all_fits(app, pane.size)
            seen |= set(texts(app))
            tap(app, "right")
        assert {action.meaning for action in CONTROLS.values()} <= seen
        tap(app, "escape")
        assert not app.covered


def test_saving_the_settings_file_rebinds_at_once_and_a_broken_edit_changes_nothing(start, pair):
    app = start(pair())
    tap(app, "escape", "escape")
    for keys, said in (("['page_up']", "Settings reloaded"), ("['spcae']", "there is no key")):
        app.file.path.write_text(f"[keys]\njump = {keys}")
        for _ in range(3):
            app.frame(0.3)
        assert said in app.session.messages.shown[-1].text
        assert "PgUp" in texts(app)


def test_the_menu_stops_time_changes_settings_and_starts_another_world(start, pair):
    app = start(pair())
    tap(app, "escape")
    for row in ("Invert mouse", "Field of view", "Quality", "Quality", "Mouse speed"):
        click(app, row)
    stored = SettingsFile().settings
    assert (stored.invert_mouse, stored.field_of_view, stored.mouse_speed) == (True, 70, 1.25)
    assert (app.session.camera.fov_deg, app.painter.scene.quality) == (70, "medium")
    assert app.session.game.sim.ticks == 0
    click(app, "Resume")
    app.mouse((0, 0), (0, 80))
    assert app.session.player.pitch_deg == pytest.approx(80 * 0.11 * 1.25)
    tap(app, "escape")
    click(app, "▶")
    click(app, "Start a world")
    assert app.menu is None and app.files.world_file == find_world("clockwork")
    assert app.painter.scene.world.name == "Clockwork"


def test_a_file_that_cannot_be_written_is_only_a_message(start, pair, home):
    (home / "data").touch()
    app = start(pair())
    tap(app, "f5")
    assert app.running and any(text.startswith("cannot write") for text in texts(app))


def test_a_free_world_that_cannot_be_followed_further_pauses_the_game(start, pair, monkeypatch):
    app = start(pair().released())
    app.session.player.move_to(orbits.Site("Home", 0, 0, 5000))
    monkeypatch.setattr("orbits.world.free.MOST_SEGMENTS", 0)
    app.frame(0.0)
    assert app.session.pacer.paused and "can be followed for" in app.session.messages.shown[-1].text


def test_losing_the_keyboard_lets_go_without_firing(start, pair):
    app = start(pair())
    for key in ("w", "mouse1"):
        app.key(key, True)
    app.frame(0.2)
    app.lose_focus()
    tap(app, "escape")
    assert not app.session.player.controls.move.any() and not app.session.game.sim.projectiles


@pytest.mark.parametrize("key", ["1", "2", "3"])
def test_each_overlay_changes_the_map(start, pair, display, key):
    app = start(pair(), window=display.win)
    tap(app, "f3", "p", "m")
    app.frame(9)
    before = take_picture(display).astype(int)
    tap(app, key)
    app.session.compose(1, wait=True)
    app.frame(0)
    assert (np.abs(take_picture(display) - before).max(axis=2) > 25).sum() > 100


def test_frames_leave_nothing_behind_in_panda3d(start, pair):
    app = start(pair())
    tap(app, "v", "tab")
    app.key("w", True)
    counts = []
    for _ in range(200):
        app.frame(0.01)
        counts.append(TransformState.get_num_states())
    assert counts[-1] <= counts[50] + 100


@pytest.mark.parametrize("name", ["lantern", "figure-eight", "solar-system", "stars alone"])
def test_random_keys_break_nothing_and_replay_exactly(start, make_world, home, name):
    alone = {"name": "Sun", "star": True, **PLANET}
    app = start(make_world(alone) if name == "stars alone" else orbits.load_world(name))
    keys = sorted({action.keys.split()[0] for action in CONTROLS.values()} - {"escape"})
    chance, down = random.Random(name), set()
    for _ in range(300):
        key = chance.choice([*keys, *(sorted(down) * 15)])
        down ^= {key}
        app.key(key, key in down)
        app.mouse(
            (chance.uniform(0, 1280), chance.uniform(0, 720)), (chance.gauss(0, 90), chance.gauss(0, 90))
        )
        app.frame(0.03)
        assert np.isfinite([*app.session.camera.position, *app.session.camera.attitude.axis]).all()
    app.session.game.recording.save(home / "random.replay")
    replay = Replay.open(home / "random.replay")
    replay.step(replay.length)
    assert replay.finished and replay.divergence is None
