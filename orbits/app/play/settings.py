"""The settings file in the user's config folder."""

from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
import tomlkit
from pydantic import Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from orbits.app.play.bindings import Bindings
from orbits.app.play.controls import CONTROLS
from orbits.app.play.gamepad.layout import USUAL, Context, PadLayout, meanings
from orbits.errors import InputError, plain, suggest
from orbits.files import encoded_like, is_there, make_folder_for, read_limited, replace_whole, shown
from orbits.world.file import MAX_FILE_BYTES, parse_toml, read_text
from orbits.world.keys import AS_TYPED, AS_WORD, Flag, Table, tidy_key, tidy_keys
from orbits.world.problems import message_for, value_of

FORMAT = 1
MOST_FAULTS_SHOWN = 5
MOUSE_SPEEDS = (0.1, 5.0)
STICK_SPEEDS = (0.1, 3.0)
FIELDS_OF_VIEW = (40.0, 110.0)
HEADING = """\
# Pocket Orbits settings. The pause menu changes the values at the top and keeps the rest as it is.
"""
KEYS_HEADING = """
# To rebind an action, remove its # and list its keys. Keys are named for their place on a US keyboard.
[keys]
"""
PAD_HEADING = """
# A gamepad's buttons are named for their place on an Xbox pad: a b x y lb rb lt rt back start, ls and rs
# pressed in, up down left right on the D-pad, and ls_up to rs_right. Any action above can be given one.
"""
_PAD_TABLES = {f"pad_{context}": context for context in USUAL}
_TABLES = ("keys", *_PAD_TABLES)


class Settings(Table):
    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    mouse_speed: Annotated[float, Field(ge=MOUSE_SPEEDS[0], le=MOUSE_SPEEDS[1]), AS_TYPED] = 1.0
    invert_mouse: Flag = False
    field_of_view: Annotated[float, Field(ge=FIELDS_OF_VIEW[0], le=FIELDS_OF_VIEW[1]), AS_TYPED] = 65.0
    quality: Annotated[Literal["auto", "low", "medium", "high"], AS_WORD] = "auto"
    sound: Flag = True
    stick_speed: Annotated[float, Field(ge=STICK_SPEEDS[0], le=STICK_SPEEDS[1]), AS_TYPED] = 1.0
    invert_stick: Flag = False
    stick_dead_zone: Annotated[float, Field(ge=0, le=0.6), AS_TYPED] = 0.2
    stick_curve: Annotated[float, Field(ge=1, le=4), AS_TYPED] = 1.7
    swap_sticks: Flag = False
    rumble: Flag = True
    button_labels: Annotated[Literal["auto", "xbox", "playstation", "nintendo"], AS_WORD] = "auto"
    keys: dict[str, list[str]] = Field(default_factory=dict)
    pad_on_foot: dict[str, list[str]] = Field(default_factory=dict)
    pad_in_the_seat: dict[str, list[str]] = Field(default_factory=dict)
    pad_on_the_map: dict[str, list[str]] = Field(default_factory=dict)

    @field_validator(*_TABLES, mode="before")
    @classmethod
    def _one_key_or_many(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        listed = {name: keys if isinstance(keys, list) else [keys] for name, keys in tidy_keys(table).items()}
        return {name: list(map(str, keys)) for name, keys in listed.items()}

    @field_validator("keys")
    @classmethod
    def _bindable(cls, keys: dict[str, list[str]]) -> dict[str, list[str]]:
        Bindings(keys)
        return keys

    @field_validator(*_PAD_TABLES)
    @classmethod
    def _playable(cls, buttons: dict[str, list[str]], info: ValidationInfo) -> dict[str, list[str]]:
        PadLayout(_PAD_TABLES[str(info.field_name)], buttons, info.data.get("swap_sticks", False))
        return buttons

    def pad_layouts(self) -> dict[Context, PadLayout]:
        return {c: PadLayout(c, getattr(self, table), self.swap_sticks) for table, c in _PAD_TABLES.items()}


class SettingsFile:
    """If the file cannot be used, `fault` says why, the defaults apply, and it is never written to."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_config_path("pocket-orbits") / "settings.toml"
        self.settings, self.fault = Settings(), ""
        self.layouts = self.settings.pad_layouts()
        try:
            self.read()
        except InputError as error:
            self.fault = f"{error}\nUsing the default settings until it is mended."

    def read(self) -> None:
        """If it raises an InputError, the settings stay as they were."""
        self.settings, self.fault = _parse(self._text(), self.path), ""
        self.layouts = self.settings.pad_layouts()

    def create(self) -> None:
        """Write the commented defaults if there is no file yet, so that there is one to edit."""
        if not self.fault and not is_there(self.path):
            self._write(_template())

    def change(self, **values: Any) -> None:
        """The change takes effect even if storing it raises an InputError."""
        self.settings = self.settings.model_copy(update=values)
        # Read again, so as to keep whatever the user has typed into it since.
        text = self._text()
        _parse(text, self.path)
        document = tomlkit.parse(text)
        spelled = {tidy_key(key): key for key in document}
        for key, value in values.items():
            document[spelled.get(key, key)] = value
        self._write(tomlkit.dumps(document))

    def _text(self) -> str:
        return read_text(self.path) if is_there(self.path) else _template()

    def _write(self, text: str) -> None:
        make_folder_for(self.path)
        original = read_limited(self.path, MAX_FILE_BYTES) if is_there(self.path) else b""
        replace_whole(self.path, encoded_like(original, text))


def _template() -> str:
    def row(name: str, keys: str, meaning: str) -> str:
        return f"# {name} = {tomlkit.item(keys.split()).as_string()}  # {meaning}\n"

    text = HEADING + tomlkit.dumps(Settings().model_dump(exclude=set(_TABLES))) + KEYS_HEADING
    text += "".join(row(name, control.keys, control.meaning) for name, control in CONTROLS.items())
    text += PAD_HEADING
    for table, context in _PAD_TABLES.items():
        meaning = meanings(context)
        text += f"\n[{table}]\n" + "".join(row(*usual, meaning[usual[0]]) for usual in USUAL[context].items())
    return text


def _parse(text: str, path: Path) -> Settings:
    data = parse_toml(text, path)
    version = str(value_of(data, "format") or FORMAT).strip()
    if version != str(FORMAT):
        raise InputError(
            f"{shown(path)}: format is {plain(version)}, and this version reads only format {FORMAT}"
        )
    try:
        return Settings.model_validate(data)
    except ValidationError as error:
        faults = (f"{shown(path)}: {plain(_describe(fault))}" for fault in error.errors()[:MOST_FAULTS_SHOWN])
        raise InputError("\n".join(faults)) from None


def _describe(fault: ErrorDetails) -> str:
    keys = [str(key) for key in fault["loc"][:1]]
    if fault["type"] == "extra_forbidden":
        return f'there is no setting called "{keys[0]}"; {suggest(keys[0], Settings.model_fields)}'
    return ": ".join([*keys, message_for(fault)])
