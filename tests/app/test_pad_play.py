"""The whole app, played with a stand-in gamepad."""

import math
import random
import re

import numpy as np
import pytest

from orbits.app.play import controls
from orbits.app.play.controls import CONTROLS
from orbits.app.play.gamepad.buttons import INPUTS
from orbits.app.play.gamepad.layout import USUAL, screen_of
from orbits.app.play.gamepad.looking import PITCH_RATE
from orbits.app.play.settings import SettingsFile
from orbits.app.play.steering import GENTLE_LIFT, GENTLE_THRUST
from orbits.game.replay import Replay
from orbits.sim.physics.player_controls import RUN_SPEED, WALK_SPEED
from tests.app.screen import assert_it_all_fits, texts
from tests.app.stand_in_pad import Hands

HALF = 0.2 + 0.75 * 0.5 ** (1 / 1.7)
"""The tilt that the usual dead zone and curve make a half."""


@pytest.fixture
def hands(start, pair):
    return Hands(start(pair()))


def enter(hands, context):
    session = hands.app.session
    if context != "on_foot":
        session.player.move_to(session.game.ship, (0, 1.2, 0))
        hands.tap("x")
        hands.run(0.5)
    hands.tap("back" if context == "on_the_map" else "rs_left")
    assert hands.app.bindings.pad.layout.context == context


def choose(hands, name):
    """Through the quick menu, by the stick and the D-pad."""
    hands.tap("y")
    menu = hands.app.pad.quick_menu
    place, names = next((n, names) for n, names in enumerate(menu.topics.values()) if name in names)
    angle = math.tau * place / len(menu.topics)
    hands.stick("ls", math.sin(angle), math.cos(angle))
    hands.run()
    hands.stick("ls", 0, 0)
    hands.tap(*["down"] * ((names.index(name) - names.index(menu.choice)) % len(names)))
    assert CONTROLS[name].meaning in texts(hands.app)
    hands.tap("a")


@pytest.mark.parametrize("context", USUAL)
def test_every_control_can_be_reached(hands, context, monkeypatch):
    enter(hands, context)
    app, pressed = hands.app, []
    monkeypatch.setattr(controls, "press", lambda _, name: pressed.append(name))
    monkeypatch.setattr(app.session.steering, "tilt", pressed.extend)
    monkeypatch.setattr(app.session, "look", lambda right, up: pressed.append(_look_named(right, up)))
    monkeypatch.setattr(app, "frame", lambda _: app._draw_cover())
    for name in (name for name, control in CONTROLS.items() if screen_of(context) in control.screens):
        pressed.clear()
        if inputs := app.pad.layout.inputs(name):
            hands.tap(inputs[0])
        else:
            choose(hands, name)
        assert set(pressed) == {name}


def _look_named(right, up):
    return "look_" + (("right" if right > 0 else "left") if right else "up" if up > 0 else "down")


def test_a_stick_sets_the_pace_and_running_lasts_until_it_is_let_go(hands):
    player = hands.app.session.player

    def pace():
        hands.run(0.4)
        before = float(player.record["walked"])
        hands.run(0.5)
        return 2 * (float(player.record["walked"]) - before)

    hands.stick("ls", 0.12, -0.12)
    assert pace() == 0 and not hands.app.pad.in_use
    hands.stick("ls", 0.03, -HALF)
    assert pace() == pytest.approx(WALK_SPEED / 2, rel=0.02)
    hands.tap("ls")
    assert pace() == pytest.approx(RUN_SPEED / 2, rel=0.02)
    hands.stick("ls", 0, 0)
    hands.run()
    assert not player.controls.run and not player.controls.move.any()


def test_a_runner_who_takes_off_has_gentle_jets_until_the_stick_is_pressed_again(hands):
    suit = hands.app.session.player.controls
    hands.set("ls_down", 1)
    hands.tap("ls")
    hands.set("a", 1)
    hands.run(0.5)
    assert hands.app.session.jetting and not suit.run
    hands.tap("ls")
    assert suit.run


@pytest.mark.parametrize("fps", [20, 60, 500])
def test_looking_is_as_fast_at_any_frame_rate_and_while_paused(hands, fps):
    hands.app.session.pacer.paused = True
    hands.app.file.change(invert_stick=True, stick_speed=2.0)
    before = hands.app.session.player.pitch_deg
    hands.stick("rs", 0, -HALF)
    for _ in range(fps * 2 // 5):
        hands.app.gamepad(hands.gamepads.read(), 1 / fps)
    assert hands.app.session.player.pitch_deg - before == pytest.approx(0.4 * PITCH_RATE, abs=0.02)


def test_a_trembling_hand_adds_little_to_a_recording_at_500_frames_a_second(hands, monkeypatch):
    session, entries, chance = hands.app.session, [], random.Random(0)
    monkeypatch.setattr(session.game.recording, "add", lambda name, *_, **__: entries.append(name))
    for _ in range(1000):
        for stick in ("ls", "rs"):
            hands.stick(stick, chance.gauss(0.5, 0.02), chance.gauss(-0.5, 0.02))
        hands.app.gamepad(hands.gamepads.read(), 0.002)
        session.advance(0.002)
    assert 0 < entries.count("hold") <= 2 * 10 + 1 and 0 < entries.count("look") <= 2 * 125


def test_triggers_and_sticks_fly_the_ship_by_degrees(hands):
    hands.stick("ls", 0, 1)
    enter(hands, "in_the_seat")
    ship = hands.app.session.game.ship
    assert not ship.controls.thrust.any(), "the stick that walked to the seat is not heard"
    hands.stick("ls", 0, 0)
    hands.hold("rt", 2)
    assert not ship.grounded
    hands.set("rt", (0.12 + 0.95) / 2)
    hands.stick("ls", -HALF, 0)
    hands.stick("rs", HALF, 0)
    hands.run(0.2)
    assert ship.controls.thrust == pytest.approx([-GENTLE_THRUST / 2, 0, GENTLE_LIFT / 2])
    assert ship.controls.torque == pytest.approx([0, 0, -0.5])
    hands.set("lb", 1)
    hands.run()
    assert ship.controls.torque == pytest.approx([0, 0.5, 0])


def test_the_trigger_shoots_and_shakes_but_the_quick_menu_puts_the_bow_away(hands):
    shots = hands.app.session.game.sim
    hands.set("rt", 1)
    hands.run(0.3)
    hands.tap("y")
    ticks = shots.ticks
    hands.set("rt", 0)
    hands.run(0.2)
    assert shots.ticks == ticks
    hands.tap("b")
    assert not shots.projectiles and not hands.device.shakes
    hands.hold("rt", 0.6)
    hands.run(0.4)
    assert len(shots.projectiles) == 1
    assert hands.device.shakes[0] > (0.1, 0) and hands.device.shakes[-1] == (0, 0)


def test_the_quick_menu_switches_a_held_control_on_and_off(hands):
    choose(hands, "glance")
    ahead = hands.app.session.player.forward.copy()
    hands.hold("rs_right", 0.3)
    assert hands.app.session.player.forward @ ahead > 0.999
    hands.tap("y", "a")
    hands.hold("rs_right", 0.3)
    assert hands.app.session.player.forward @ ahead < 0.8


def test_the_pointer_drags_clicks_and_double_clicks_on_the_map(hands):
    app, session = hands.app, hands.app.session
    hands.tap("back")
    hands.run(1.5)
    attitude = session.camera.attitude
    hands.hold("a+ls_right", 0.2)
    assert session.camera.attitude != attitude and session.player.lock is None
    for _ in range(60):
        moon = next(each for each in session.sightings if each.name == "Moon")
        x, y = np.subtract(app.hud.surface.from_picture(moon.x, moon.y), app._pointer)
        hands.stick("ls", *(min(0.25 + math.hypot(x, y) / 100, 1) / math.hypot(x, y) * np.array([x, -y])))
        app.mouse((5, 5), (0, 0))
        hands.run()
    hands.stick("ls", 0, 0)
    hands.tap("a")
    assert session.player.lock == "Moon"
    hands.tap("a")
    assert session.player.body == "Moon" and not session.map_open


def test_a_pin_is_put_in_and_only_a_button_takes_it_out_of_the_log(hands):
    expedition = hands.app.session.expedition
    hands.tap("shift+rs", "shift+back", "ls_right", "right")
    assert expedition.log and len(expedition.pins) == 1
    hands.tap("x", "b")
    assert not expedition.log and not expedition.pins


def test_prompts_follow_whatever_was_touched_last(hands):
    app = hands.app
    assert "Space" in texts(app) and "Gamepad connected: Test Pad" in texts(app)
    hands.tap("rb")
    assert {"LS", "RT"} <= set(texts(app)) and not {"Space", "W", "LMB"} & set(texts(app))
    app.mouse((0, 0), (1, 1))
    app.file.change(button_labels="playstation")
    hands.run()
    assert "R2" in texts(app)
    app.mouse((0, 0), (9, 0))
    hands.run()
    assert "Space" in texts(app) and "R2" not in texts(app)


def every_screen(hands):
    for buttons in (
        "rs_left",
        "y",
        "b start",
        "b shift+start",
        "right",
        "b shift+rb",
        "shift+rb shift+rs shift+back",
        "b back",
    ):
        hands.tap(*buttons.split())
        yield buttons
    hands.tap("b")
    enter(hands, "in_the_seat")
    hands.hold("rt", 3)
    for buttons in ("up", "back shift+x", "shift+right"):
        hands.tap(*buttons.split())
        yield buttons
    assert hands.app.session.navigator.plan


def test_no_key_is_named_and_all_fits_in_the_smallest_window(start, lantern, pane):
    hands, pane.size = Hands(app := start(lantern)), (960, 540)
    for buttons in every_screen(hands):
        app.session.messages.shown.clear()
        for labels in ("xbox", "playstation", "nintendo"):
            app.file.change(button_labels=labels)
            hands.run()
            assert_it_all_fits(app, (buttons, labels), markers=False)
            amiss = re.compile(r"\b([Mm]ouse|[Kk]eys?|no button|Esc|Enter|Space|Click|Drag|Wheel)\b|…")
            assert not list(filter(amiss.search, texts(app))), (buttons, labels)


def test_unplugging_lets_go_and_pauses_and_plugging_in_again_plays_on(hands):
    app = hands.app
    for name in ("ls_down", "rt"):
        hands.set(name, 1)
    hands.run(0.3)
    hands.manager.unplug(hands.device)
    hands.run()
    assert app.menu and "Gamepad disconnected" in texts(app) and app.bindings.pad is None
    hands = Hands(app)
    hands.tap("a")
    assert not app.menu and app.session.player.grounded
    assert not app.session.player.controls.move.any() and not app.session.game.sim.projectiles
    app.key("w", True)
    hands.manager.unplug(hands.device)
    hands.run()
    assert not app.menu and app.session.player.controls.move.any(), "the keyboard was in use"


def test_the_menu_sets_the_pads_own_settings_and_the_file_rebinds_it(hands):
    hands.tap("start", "down", "ls_down", "right", "down", "a", "down", "a", "b")
    stored = SettingsFile().settings
    assert (stored.stick_speed, stored.invert_stick, stored.rumble) == (1.25, True, False)
    hands.app.file.path.write_text('rumble = false\n[pad_on_foot]\ntoss = "a"\nfire = "rb"')
    hands.run(1.2)
    hands.tap("a", "rb")
    assert len(hands.app.session.game.sim.projectiles) == 2 and not hands.device.shakes


def test_a_mauled_pad_breaks_nothing_and_replays_exactly(hands, home):
    chance, app = random.Random(1), hands.app
    for _ in range(300):
        for name in chance.choices([name for name in INPUTS if name != "start"], k=3):
            hands.set(name, chance.choice([0, 0, 0, 1, chance.random()]))
        hands.run()
        assert np.isfinite([*app.session.camera.position, *app.session.camera.attitude.axis]).all()
    app.session.game.recording.save(home / "pad.replay")
    replay = Replay.open(home / "pad.replay")
    replay.step(replay.length)
    assert replay.length > 100 and replay.finished and replay.divergence is None
