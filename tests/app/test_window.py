"""The real window on an X server of its own, with real key presses and mouse moves."""

import os
import shutil
import signal

import numpy as np
import pytest

from orbits.app.play.bindings import KEYS
from orbits.app.play.settings import SettingsFile
from orbits.app.play.warmup import use_extras
from orbits.game.game import Game
from orbits.game.replay import Replay
from tests.app.desktop import desktop

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

WORLD = '[[body]]\nname = "Home"\nradius = {}\nsurface_gravity = 9\n'
X_NAMES = {
    **dict(zip("`-=[]", ("grave", "minus", "equal", "bracketleft", "bracketright"))),
    **dict(zip("\\;',./", ("backslash", "semicolon", "apostrophe", "comma", "period", "slash"))),
    "space": "space",
    "enter": "Return",
    "backspace": "BackSpace",
    # Key codes, since by name xdotool presses the left one too.
    "lshift": 50,
    "rshift": 62,
    "lcontrol": 37,
    "rcontrol": 105,
    "lalt": 64,
    "ralt": 108,
}


@pytest.fixture(scope="module", autouse=True)
def compiled(smooth_lantern):
    """Otherwise the window would begin without its map and previews."""
    game = Game(smooth_lantern)
    use_extras(game)
    game.step()


def test_a_game_played_with_real_keys_and_then_watched(home):
    (world := home / "mine.toml").write_text(WORLD.format(80))
    with desktop(home, "play", world, "--record", home / "run.replay") as app:
        app.until("game.sim.ticks > 20")
        walk_turn_and_jump(app)
        press_every_key(app)
        plug_in_a_gamepad(app)
        use_the_map(app)
        warp_save_and_load(app)
        world.write_text(WORLD.format(95))
        app.until("game.world.bodies[0].radius == 95")
        use_the_menu(app)
        assert app.app.wait() == 0
        assert app.app.stdout.read().count("Recorded") == 3
    assert SettingsFile().settings.invert_mouse

    with desktop(home, "replay", home / "run.replay", "--window") as app:
        app.until("session.replay")
        turn_away_and_back(app)
        app.tap(*["period"] * 6)
        app.until("session.replay.finished")
        assert app.ask("session.replay.ticks") == Replay.open(home / "run.replay").length
        app.tap("Escape", "Up", "Return")
        assert app.app.wait() == 0
        assert "bit for bit" in app.app.stdout.read()


def test_ctrl_c_keeps_the_recording_however_slow_the_machine(home):
    (world := home / "mine.toml").write_text(WORLD.format(80))
    with desktop(home, "play", world, "--record", home / "run.replay") as app:
        app.until("game.sim.ticks > 5")
        slowly = "lambda write=app.files.write_recording: __import__('time').sleep(1) or write()"
        app.ask(f"setattr(app.files, 'write_recording', {slowly})")
        app.app.send_signal(signal.SIGINT)
        assert app.app.wait() == 130
    assert Replay.open(home / "run.replay").length > 5


def test_the_first_launch_shows_its_progress_and_closing_it_ends_the_compilers(home):
    recording = "play", "--record", home / "run.replay"
    with desktop(home, *recording, NUMBA_CACHE_DIR=str(home / "cache"), PROBE_LOADING="yes") as app:
        app.until("any(text.endswith('%') and ' 0%' not in text for text, _ in window._hud.cover.words)")
        children = app.ask("[compiler._child.pid for compiler in window._warmup._compilers.values()]")
        app.ask("window._window.request_properties(type(window._window.properties)(open=False))")
        assert app.app.wait() == 0 and len(children) == 2
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)


def test_on_the_first_launch_one_walks_before_anything_is_compiled(home):
    with desktop(home, "play", NUMBA_CACHE_DIR=str(home / "cache")) as app:
        app.until("game.sim.ticks")
        app.ask("setattr(window._warmup, 'finish_loading', lambda session: None)")
        app.ask("[compiler.close() for compiler in window._warmup._compilers.values()]")
        with app.holding("w"):
            app.until("player.record['walked'] > 0.5")
        assert not app.ask("session.kernels_ready")
        app.tap("Escape", "Up", "Return")
        assert app.app.wait() == 0


def walk_turn_and_jump(app):
    start, north, up = np.array(app.ask("[player.position, player.forward, player.up]"))
    with app.holding("shift", "s"):
        app.until("player.record['walked'] > 2 and player.controls.run")
    app.until("not player.controls.move.any()")
    assert (app.ask("player.position") - start) @ north < -1.9

    app.xdotool("mousemove_relative", "--", 200, -100)
    app.until("player.pitch_deg")
    assert app.ask("player.pitch_deg") == pytest.approx(11)
    assert np.cross(north, up) @ app.ask("player.forward") == pytest.approx(np.sin(np.radians(22)), abs=0.01)
    with app.holding("Down"):
        app.until("player.pitch_deg < 5")

    app.tap("space")
    app.until("not player.grounded")
    app.until("player.grounded")
    app.xdotool("click", 1)
    app.until("game.sim.projectiles")


def press_every_key(app):
    """Each arrives under the name that the settings file uses for it."""
    app.ask("setattr(app, 'seen', []) or setattr(app, '_press', app.seen.append)")
    keys = [key for key in KEYS if not key.startswith(("mouse", "wheel"))]
    app.tap("--delay", 2, *(X_NAMES.get(key, key if len(key) == 1 else key.title()) for key in keys))
    app.until(f"{keys[-1]!r} in app.seen")
    assert set(app.ask("app.seen")) == set(keys)
    app.tap("Caps_Lock")
    app.until("app.seen.count('caps_lock') == 2")
    app.ask("delattr(app, '_press')")


def plug_in_a_gamepad(app):
    """A stand-in, in the window's own loop. Panda3D's real keyboard shows that a device reads as assumed."""
    keyboard = "window._window.get_input_device(0)"
    assert app.ask(f"[Gamepad({keyboard}).read().axes, {keyboard} in {{{keyboard}: 0}}]") == [{}, True]
    app.ask("pads.plugged.append(StandInDevice())")
    app.until("app.pad.state")
    app.ask("pads.plugged[0].set_button('back', True)")
    app.until("session.map_open and app.bindings.cap('map') == 'B'")
    assert not app.ask("app.wants_pointer")
    app.ask("pads.unplug(pads.plugged[0])")
    app.until("app.menu")
    app.tap("Escape", "m")
    app.until("not session.map_open")


def use_the_map(app):
    app.tap("m")
    app.until("session.map_open")
    opening = app.ask("session.map_view._wanted_distance")
    app.until(f"session.map_view.distance > {0.95 * opening}")
    app.xdotool("mousemove", app.size[0] // 2, app.size[1] // 2, "click", 1)
    app.until("player.lock == 'Home'")
    app.xdotool("click", 4)
    app.until(f"session.map_view.distance < {0.85 * opening}")
    app.tap("m")
    app.until("not session.map_open")


def warp_save_and_load(app):
    app.tap("p", "F5")
    app.until("app.files.save_file.exists()")
    saved = app.ask("game.sim.time")
    app.tap("p", *["period"] * 6)
    app.until(f"session.pacer.rate == 100 and game.sim.time > {saved + 100}")
    app.tap("F9")
    app.until(f"{saved} <= game.sim.time < {saved + 50}")


def turn_away_and_back(app):
    """The pointer is held only while the window has the focus."""
    ours = app.ask("window._window.get_window_handle().get_int_handle()")
    app.xdotool("windowfocus", ours)
    app.until("window._window.properties.foreground and window._window.properties.cursor_hidden")
    app.xdotool("search", "--maxdepth", 0, "--name", "", "windowfocus")
    app.until("not window._window.properties.cursor_hidden")
    app.xdotool("windowfocus", ours)
    app.until("window._window.properties.cursor_hidden")


def use_the_menu(app):
    app.tap("Escape", "Down", "Down", "Down", "Right")
    app.until("app.file.settings.invert_mouse")
    app.tap("Up", "Up", "Up", "Up", "Return")
