"""From Panda3D's devices to a state, and from a state to amounts and prompts."""

import math

import numpy as np
import pytest

from orbits.app.gamepads import Gamepads
from orbits.app.play.bindings import Bindings
from orbits.app.play.gamepad.layout import USUAL, PadLayout, meanings
from orbits.app.play.gamepad.prompts import PadPrompts
from orbits.app.play.gamepad.reading import Strokes, amounts, shaped
from tests.app.stand_in_pad import StandInDevice, StandInManager

SONY, NINTENDO, MICROSOFT = 0x054C, 0x057E, 0x045E


def plugged(*devices):
    gamepads = Gamepads(StandInManager(*devices))
    gamepads.read()
    return gamepads


@pytest.mark.parametrize(
    ("system", "vendor", "make", "west"),
    [
        ("linux", MICROSOFT, "xbox", "face_x"),
        ("linux", SONY, "playstation", "face_y"),
        ("linux", NINTENDO, "nintendo", "face_y"),
        ("win32", SONY, "playstation", "face_x"),
    ],
)
def test_buttons_are_named_by_place_and_a_tap_within_a_frame_counts(monkeypatch, system, vendor, make, west):
    monkeypatch.setattr("sys.platform", system)
    gamepads = plugged(device := StandInDevice(vendor))
    for name, is_down in ((west, True), (west, False), ("hat_up", True), ("guide", True)):
        device.set_button(name, is_down)
    assert gamepads.read()[1:3] == (make, {"x", "up"})
    assert gamepads.read().buttons == {"up"}


def test_a_trigger_may_be_an_axis_a_button_or_both():
    for axes, pulled in ((["right_trigger"], 0.5), (["accelerator"], 0.5), ([], 1.0)):
        gamepads = plugged(device := StandInDevice(axes=axes))
        device.values = dict.fromkeys(axes, (0.12 + 0.95) / 2)
        device.set_button("rtrigger", True)
        assert amounts(gamepads.read(), 0.2, 2) == {"rt": pytest.approx(pulled)}


def test_a_bluetooth_xbox_pad_on_linux_plays_though_it_has_no_class_and_a_keyboard_does_not():
    device = StandInDevice(axes=["x", "y", "throttle", "yaw", "accelerator", "brake"], kind="unknown")
    device.values["throttle"] = 0.5
    gamepads = plugged(StandInDevice(axes=[], kind="keyboard"), device)
    assert amounts(gamepads.read(), 0.2, 2) == {}
    device.values |= {"y": -1.0, "throttle": 0.0, "brake": 1.0}
    assert amounts(gamepads.read(), 0.2, 2) == {"ls_up": 1, "rs_left": 1, "lt": 1}


def test_axes_that_never_rest_do_not_steer_and_nor_does_a_pad_without_the_focus():
    device = StandInDevice()
    device.values |= {"right_x": -1.0, "right_y": 1.0, "left_trigger": 0.5, "right_trigger": -1.0}
    gamepads = plugged(device)
    assert amounts(gamepads.read(), 0.2, 2) == {}
    device.values |= {"left_y": 1.0, "right_trigger": 1.0}
    assert amounts(gamepads.read(), 0.2, 2) == {"ls_up": 1, "rt": 1}
    assert amounts(gamepads.read(focused=False), 0.2, 2) == {}


def test_the_pad_that_is_picked_up_plays_and_its_going_is_seen_beside_another():
    first, second = StandInDevice(name="first"), StandInDevice(name="second")
    gamepads = Gamepads(manager := StandInManager())
    assert gamepads.read() is None
    manager.plugged += [first, second]
    assert gamepads.read().name == "first"
    gamepads.shake(1.0)
    second.set_button("face_a", True)
    assert gamepads.read().name == "second" and first.shakes == [(1, 1), (0, 0)]
    gamepads.shake(1.0)
    manager.unplug(second)
    assert gamepads.read() is None
    gamepads.close()
    assert gamepads.read().name == "first"


@pytest.mark.parametrize("degrees", range(0, 360, 25))
def test_a_sticks_response_is_round_and_has_no_jump(degrees):
    x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    tilts = np.linspace(0, 1.4, 141)
    reach = [math.hypot(*shaped(tilt * x, tilt * y, 0.2, 2)) for tilt in tilts]
    assert reach == pytest.approx(np.clip((tilts - 0.2) / 0.75, 0, 1) ** 2)
    assert np.dot(shaped(x, y, 0.2, 2), (x, y)) > math.cos(math.radians(7))
    assert shaped(0.1, 0.99, 0.2, 2) == (0, 1)


@pytest.mark.parametrize("fps", [20, 60, 240])
def test_a_stick_held_askew_strikes_one_way_and_repeats_alike_at_any_frame_rate(fps):
    strokes, seen = Strokes(), []
    for _ in range(fps + 1):
        strokes.follow({"ls_left": 0.6, "ls_down": 0.7}, 1 / fps)
        seen += strokes.struck + strokes.repeated
    assert seen == ["ls_down"] * 7


def test_the_usual_layout_names_real_actions_and_gives_no_input_two():
    for context, usual in USUAL.items():
        assert usual.keys() <= meanings(context).keys()
        assert PadLayout(context).bound == list(usual)


@pytest.mark.parametrize(
    ("make", "caps"),
    [
        ("xbox", ["LS", "A", "RT", "LB+RS↔", "Y▸Time"]),
        ("playstation", ["LS", "✕", "R2", "L1+RS↔", "△▸Time"]),
        ("nintendo", ["LS", "B", "ZR", "L+RS↔", "X▸Time"]),
    ],
)
def test_prompts_are_those_printed_on_the_pad(make, caps):
    bindings = Bindings()
    bindings.pad = PadPrompts(PadLayout("on_foot"), make)
    assert bindings.prompt("forward left back right jump fire roll_left roll_right step release") == caps
    assert bindings.prompt("less more")[0].endswith("+⬇⬆")


def test_a_usual_button_gives_way_and_swapped_sticks_swap_their_prompts():
    layout = PadLayout("on_foot", {"torch": ["A", "Shift + LS Up"], "shift": ["rb"]}, swap_sticks=True)
    assert [layout.action(name) for name in ("a", "lb", "rs_up", "ls_up")] == [
        "torch",
        None,
        "forward",
        "look_up",
    ]
    prompts = PadPrompts(layout, "xbox")
    assert (prompts.caps("torch"), prompts.caps("jump")) == (["A", "RB+LS↑"], ["Y▸Moving"])
    assert prompts.gesture("MOUSE") == ["LS"]
