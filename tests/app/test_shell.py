"""The whole app on an off-screen display."""

import itertools
import random

import numpy as np
import pytest
from panda3d.core import TransformState

import orbits
from orbits.app.display import take_picture
from orbits.app.hud.hud import Hud
from orbits.app.hud.sheet import Rect
from orbits.app.play.bindings import ACTIONS
from orbits.app.play.desk import Desk
from orbits.app.play.session import Session
from orbits.app.play.settings import SettingsFile
from orbits.app.shell import Shell
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.world.file import find_world

PLANET = {"radius": 40, "surface_gravity": 8}


class Pane:
    """Stands for a window that can be given any size."""

    size = (1280, 720)

    def get_x_size(self):
        return self.size[0]

    def get_y_size(self):
        return self.size[1]


@pytest.fixture
def pane():
    return Pane()


@pytest.fixture
def start(display, pane):
    shells = []

    def start(world, file=None, window=pane):
        desk = Desk(Session(Game(world)), file)
        shells.append(Shell(display, Hud(window, display.render2d), desk, SettingsFile()))
        return shells[-1]

    yield start
    for shell in shells:
        shell.close()


@pytest.fixture
def pair(make_world):
    return lambda home="Home", moon="Moon": make_world(
        {"name": home, **PLANET},
        {"name": moon, "parent": home, "radius": 9, "surface_gravity": 2, "orbit": {"radius": 300}},
    )


def tap(shell, *keys):
    for key in keys:
        shell.key(key, True)
        shell.key(key, False)
        shell.frame(0.05)


def words(shell):
    return [word for sheet in (*shell.hud.panels, shell.hud.markers, shell.hud.cover) for word in sheet.words]


def texts(shell):
    return [text for text, _ in words(shell)]


def click(shell, text):
    """On the first place where the text is written."""
    rect, scale = next(rect for said, rect in words(shell) if said == text), shell.hud.surface.scale
    shell.mouse(((rect.x + rect.width / 2) * scale, (rect.y + rect.height / 2) * scale), (1, 0))
    tap(shell, "mouse1")


def every_screen(shell):
    game = shell.session.game
    game.lock_on(game.world.bodies[1].name)
    tap(shell, "4", "tab", "tab", "tab", "f5", "y", "p")
    yield "on foot"
    game.player.move_to(game.ship, (0, 1.2, 0))
    tap(shell, "k", "p")
    yield "cabin"
    tap(shell, "f", "g")
    yield "autopilot"
    tap(shell, "m", "tab")
    yield "map"
    shell.session.messages.shown.clear()
    tap(shell, "h")
    yield "help"
    tap(shell, "h", "m", "escape")
    yield "menu"


def test_the_hud_holds_at_any_window_size_with_the_longest_names(start, pair, pane):
    shell = start(pair("W" * 100, "M" * 100))
    for screen in every_screen(shell):
        for pane.size in [(640, 360), (960, 540), (1280, 720), (600, 1000), (3440, 700), (3840, 2160)]:
            shell.frame(0.0)
            surface, where = shell.hud.surface, (screen, pane.size)
            panels = [rect for sheet in (*shell.hud.panels, shell.hud.cover) for rect in sheet.panels]
            for rects in (panels, [rect for text, rect in words(shell) if text.strip()]):
                assert all(_within(rect, Rect(0, 0, surface.width, surface.height)) for rect in rects), where
                assert not [(a, b) for a, b in itertools.combinations(rects, 2) if _shrunk(a).overlaps(b)], (
                    where
                )
            for sheet in (*shell.hud.panels, shell.hud.cover):
                for text, rect in sheet.words:
                    assert any(_within(rect, panel) for panel in sheet.panels), (*where, text)


def _shrunk(rect):
    return Rect(rect.x + 1.5, rect.y, rect.width - 3, rect.height)


def _within(inner, outer):
    return outer.holds(inner.x, inner.y) and outer.holds(inner.right, inner.bottom)


def test_names_stay_plain_text(start, pair):
    shell = start(pair("\x01red\x01Ж²", "{jump}[b]"))
    shell.session.game.player.move_to(shell.session.game.ship, (0, 1.2, 0))
    tap(shell, "f")
    assert "\\x01red\\x01Ж²" in texts(shell)
    assert any("Lock on to {jump}[b]" in text for text in texts(shell))
    assert all(text.isprintable() for text in texts(shell))


def test_help_and_hints_show_the_real_keys(start, pair):
    file = SettingsFile()
    file.change(keys={"jump": ["page_up"]})
    shell = start(pair())
    tap(shell, "space")
    assert shell.session.game.player.grounded and "PgUp" in texts(shell) and "Space" not in texts(shell)
    tap(shell, "page_up", "h")
    assert not shell.session.game.player.grounded
    assert {action.meaning for action in ACTIONS.values()} <= set(texts(shell)) and "PgUp" in texts(shell)


def test_saving_the_settings_file_rebinds_at_once_and_a_broken_edit_changes_nothing(start, pair):
    shell = start(pair())
    tap(shell, "escape", "escape")
    for keys, said in (("['page_up']", "Settings reloaded"), ("['w']", "is the key of both")):
        shell.file.path.write_text(f"[keys]\njump = {keys}")
        for _ in range(3):
            shell.frame(0.3)
        assert said in shell.session.messages.shown[-1].text
        assert "PgUp" in texts(shell)


def test_the_menu_stops_time_changes_settings_and_starts_another_world(start, pair):
    shell = start(pair())
    tap(shell, "escape")
    for row in ("Invert mouse", "Field of view", "Quality", "Quality", "Mouse speed"):
        click(shell, row)
    stored = SettingsFile().settings
    assert (stored.invert_mouse, stored.field_of_view, stored.mouse_speed) == (True, 70, 1.25)
    assert (shell.session.camera.fov_deg, shell.painter.scene.quality) == (70, "medium")
    assert shell.session.game.sim.ticks == 0
    click(shell, "Resume")
    shell.mouse((0, 0), (0, 80))
    assert shell.session.game.player.pitch_deg == pytest.approx(80 * 0.11 * 1.25)
    tap(shell, "escape")
    click(shell, "▶")
    click(shell, "Start a world")
    assert shell.menu is None and shell.desk.world_file == find_world("clockwork")
    assert shell.painter.scene.world.name == "Clockwork"


def test_a_file_that_cannot_be_written_is_only_a_message(start, pair, home):
    (home / "data").touch()
    shell = start(pair())
    tap(shell, "f5")
    assert shell.running and any(text.startswith("cannot write") for text in texts(shell))


def test_a_free_world_that_cannot_be_followed_further_pauses_the_game(start, pair, monkeypatch):
    shell = start(pair().released())
    shell.session.game.player.move_to(orbits.Site("Home", 0, 0, 5000))
    monkeypatch.setattr("orbits.world.free.MOST_SEGMENTS", 0)
    shell.frame(0.0)
    assert shell.session.pacer.paused and "can be followed for" in shell.session.messages.shown[-1].text


def test_losing_the_keyboard_lets_go_without_firing(start, pair):
    shell = start(pair())
    for key in ("w", "mouse1"):
        shell.key(key, True)
    shell.frame(0.2)
    shell.lose_focus()
    tap(shell, "escape")
    assert not shell.session.game.player.controls.move.any() and not shell.session.game.sim.projectiles


@pytest.mark.parametrize("key", ["1", "2", "3"])
def test_each_overlay_changes_the_map(start, pair, display, key):
    shell = start(pair(), window=display.win)
    tap(shell, "f3", "p", "m")
    shell.frame(9)
    before = take_picture(display).astype(int)
    tap(shell, key)
    shell.session.compose(1, wait=True)
    shell.frame(0)
    assert (np.abs(take_picture(display) - before).max(axis=2) > 25).sum() > 100


def test_frames_leave_nothing_behind_in_panda3d(start, pair):
    shell = start(pair())
    tap(shell, "v", "tab")
    shell.key("w", True)
    counts = []
    for _ in range(200):
        shell.frame(0.01)
        counts.append(TransformState.get_num_states())
    assert counts[-1] <= counts[50] + 100


@pytest.mark.parametrize("name", ["lantern", "figure-eight", "solar-system", "stars alone"])
def test_random_keys_break_nothing_and_replay_exactly(start, make_world, home, name):
    alone = {"name": "Sun", "star": True, **PLANET}
    shell = start(make_world(alone) if name == "stars alone" else orbits.load_world(name))
    keys = sorted({action.keys[0] for action in ACTIONS.values()} - {"escape"})
    chance, down = random.Random(name), set()
    for _ in range(300):
        key = chance.choice([*keys, *(sorted(down) * 15)])
        down ^= {key}
        shell.key(key, key in down)
        shell.mouse(
            (chance.uniform(0, 1280), chance.uniform(0, 720)), (chance.gauss(0, 90), chance.gauss(0, 90))
        )
        shell.frame(0.03)
        assert np.isfinite([*shell.session.camera.position, *shell.session.camera.attitude.axis]).all()
    shell.session.game.save_recording(home / "random.replay")
    replay = Replay.open(home / "random.replay")
    replay.step(replay.length)
    assert replay.finished and replay.divergence is None
