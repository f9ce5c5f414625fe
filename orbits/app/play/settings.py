"""The settings file in the user's config folder."""

import contextlib
import tomllib
from pathlib import Path
from typing import Any, Literal

import platformdirs
import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from orbits.app.play.bindings import ACTIONS, Bindings
from orbits.errors import InputError, plain, suggest
from orbits.files import replacing
from orbits.world.file import read_text
from orbits.world.schema import tidy_key

FORMAT = 1
MOUSE_SPEEDS = (0.1, 5.0)
FIELDS_OF_VIEW = (40.0, 110.0)
HEADING = """\
# Pocket Orbits settings. The pause menu changes the values at the top and keeps the rest as it is.
"""
KEYS_HEADING = """
# To rebind an action, remove its # and list its keys. Keys are named for their place on a US keyboard.
[keys]
"""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    mouse_speed: float = Field(default=1.0, ge=MOUSE_SPEEDS[0], le=MOUSE_SPEEDS[1])
    invert_mouse: bool = False
    field_of_view: float = Field(default=65.0, ge=FIELDS_OF_VIEW[0], le=FIELDS_OF_VIEW[1])
    quality: Literal["auto", "low", "medium", "high"] = "auto"
    sound: bool = True
    keys: dict[str, list[str]] = {}

    @field_validator("quality", mode="before")
    @classmethod
    def _any_case(cls, quality: object) -> object:
        return quality.strip().casefold() if isinstance(quality, str) else quality

    @field_validator("keys", mode="before")
    @classmethod
    def _one_key_or_many(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        listed = {name: keys if isinstance(keys, list) else [keys] for name, keys in _tidied(table).items()}
        return {name: list(map(str, keys)) for name, keys in listed.items()}

    @field_validator("keys")
    @classmethod
    def _bindable(cls, keys: dict[str, list[str]]) -> dict[str, list[str]]:
        Bindings(keys)
        return keys


class SettingsFile:
    """If the file cannot be used, `fault` says why, the defaults apply, and it is never written to."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_config_path("pocket-orbits") / "settings.toml"
        self.settings, self.fault = Settings(), ""
        try:
            self.read()
        except InputError as error:
            self.fault = f"{error}\nUsing the default settings until it is mended."

    def read(self) -> None:
        """If it raises an InputError, the settings stay as they were."""
        self.settings, self.fault = _parse(self._text(), self.path), ""

    def create(self) -> None:
        """Write the commented defaults if there is no file yet, so that there is one to edit."""
        if not self.fault and not self.path.exists():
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
        return read_text(self.path) if self.path.exists() else _template()

    def _write(self, text: str) -> None:
        # If the folder cannot be made, the write that follows says why.
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(text.encode())


def _template() -> str:
    rows = (
        f"# {name} = {tomlkit.item(list(action.keys)).as_string()}  # {action.meaning}\n"
        for name, action in ACTIONS.items()
    )
    return HEADING + tomlkit.dumps(Settings().model_dump(exclude={"keys"})) + KEYS_HEADING + "".join(rows)


def _tidied(table: dict[str, Any]) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, value in table.items():
        if tidy_key(key) in tidy:
            raise InputError(f'"{plain(key)}" is given twice; remove one')
        tidy[tidy_key(key)] = value
    return tidy


def _parse(text: str, path: Path) -> Settings:
    try:
        data = _tidied(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    version = str(data.pop("format", FORMAT)).strip()
    if version != str(FORMAT):
        raise InputError(f"{path}: format is {plain(version)}, and this version reads only format {FORMAT}")
    try:
        return Settings.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {_describe(fault)}" for fault in error.errors()[:5])) from None


def _describe(fault: Any) -> str:
    key = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        return f'there is no setting called "{plain(key)}"; {suggest(key, Settings.model_fields)}'
    return f"{key}: {fault['msg'].removeprefix('Value error, ').replace('Input should', 'must')}"
