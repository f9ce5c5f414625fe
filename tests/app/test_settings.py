import re

import pytest

from orbits import InputError
from orbits.app.play.bindings import Bindings
from orbits.app.play.controls import CONTROLS
from orbits.app.play.gamepad.layout import USUAL
from orbits.app.play.settings import Settings, SettingsFile


def written(home, content):
    path = home / "settings.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return SettingsFile(path)


def test_one_key_may_do_different_things_on_the_map():
    assert [Bindings().action("1", screen) for screen in ("world", "map")] == ["bow", "field"]


def test_a_rebound_action_gives_up_its_old_key():
    bindings = Bindings({"jump": ["U", "Page Up"], "torch": []})
    assert [bindings.action(key, "world") for key in ("u", "page_up", "space")] == ["jump", "jump", None]
    assert (bindings.caps("jump"), bindings.cap("torch")) == (["U", "PgUp"], "no key")


def test_any_usual_key_gives_way_to_the_users_own_but_only_on_that_screen():
    for name, control in CONTROLS.items():
        for key in control.keys.split():
            mine = "hud" if name == "save" else "save"
            bindings = Bindings({mine: [key]})
            assert key not in bindings.keys[name]
            assert {bindings.action(key, screen) for screen in control.screens} == {mine}
    for changes in ({"focus": ["up"]}, {"focus": ["up"], "look_up": ["up"]}):
        assert [Bindings(changes).action("up", screen) for screen in ("world", "map")] == ["look_up", "focus"]


def test_the_new_file_holds_the_defaults_even_with_every_key_uncommented(home):
    file = SettingsFile()
    file.create()
    assert file.path.is_relative_to(home) and SettingsFile().settings == Settings()
    edited = written(home, re.sub(r"^# (\w+ = \[)", r"\1", file.path.read_text(), flags=re.MULTILINE))
    assert set(edited.settings.keys) == set(CONTROLS)
    assert Bindings(edited.settings.keys).keys == Bindings().keys
    for context, layout in edited.layouts.items():
        assert getattr(edited.settings, f"pad_{context}").keys() == USUAL[context].keys()
        assert {action: " ".join(layout.inputs(action)) for action in layout.bound} == USUAL[context]


def test_a_file_from_notepad_reads_like_a_clean_one(home):
    text = '\ufeffMouse_Speed = "2"\r\nquality = " Low"\r\n[Keys]\r\nJump = "U"\r\nbow = 7\r\n'
    file = written(home, text)
    assert (file.fault, file.settings.mouse_speed, file.settings.quality) == ("", 2, "low")
    assert [Bindings(file.settings.keys).cap(action) for action in ("jump", "bow")] == ["U", "7"]


def test_a_change_keeps_what_the_user_wrote_even_since_the_start(home):
    file = written(home, "Mouse_Speed = 2\n")
    file.path.write_text('Mouse_Speed = 2  # mine\n[keys]\njump = "u"\n')
    file.change(mouse_speed=3.0, invert_mouse=True)
    assert "# mine" in file.path.read_text()
    assert SettingsFile(file.path).settings == Settings(
        mouse_speed=3, invert_mouse=True, keys={"jump": ["u"]}
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("mouse_speed = ", "not valid TOML"),
        (b"\xff\xfe", "not UTF-8"),
        ("format = 2", "format is 2"),
        ("mouse_sped = 1", 'did you mean "mouse_speed"'),
        ("field_of_view = 500", "field_of_view: must be at most 110"),
        ("mouse_speed = nan", "mouse_speed: must"),
        ("sound = true\nSound = false", "the same key"),
        ("mouse_speed = true", "mouse_speed: must be a number"),
        ('quality = "hihg"', 'did you mean "high"'),
        ("sound =\u00a0true", r"sound =\xa0true"),
        ("stick_dead_zone = 1", "stick_dead_zone: must be at most 0.6"),
        ('button_labels = "xbx"', 'did you mean "xbox"'),
        (
            '[pad_on_foot]\njump = "strat"',
            'pad_on_foot: there is no button called "strat"; did you mean "start"',
        ),
        ('[pad_on_foot]\nfocus = "a"', 'there is no action called "focus" on foot'),
        ('[pad_on_the_map]\nfocus = "a"\nclick = "a"', '"a" is the button of both focus and click'),
        ('[pad_in_the_seat]\njump = "y"', "quick_menu is left with no button"),
        ('[pad_in_the_seat]\nshift = "shift+a"', "shift needs a button that works without shift"),
        ("keys = 3", "keys: must"),
        ('[keys]\njmup = "u"', 'did you mean "jump"'),
        ('[keys]\njump = "spcae"', 'did you mean "space"'),
        ('[keys]\njump = "w"\nforward = "w"', '"w" is the key of both forward and jump'),
    ],
)
def test_a_bad_file_is_explained_and_never_overwritten(home, content, words):
    file = written(home, content)
    before = file.path.read_bytes()
    assert words in file.fault and str(file.path) in file.fault
    assert file.settings == Settings()
    file.create()
    with pytest.raises(InputError, match=re.escape(words)):
        file.change(invert_mouse=True)
    assert file.settings.invert_mouse and file.path.read_bytes() == before


def test_a_folder_that_cannot_be_made_gives_a_message(home):
    (home / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        SettingsFile(home / "file" / "settings.toml").change(sound=False)
