"""What a player has found, won and pinned in one world, and the file that keeps it."""

import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, get_args

from filelock import FileLock
from pydantic import BaseModel, Field, FiniteFloat

from orbits.errors import InputError
from orbits.files import is_there, make_folder_for, replace_whole, reported, shown
from orbits.world.exploring_schema import Score
from orbits.world.level import Challenge, Landmark
from orbits.world.names import name_key
from orbits.world.site import Site

FORMAT = 1
MAX_LOG_BYTES = 2**23
MAX_PINS = 50
LOCK_SECONDS = 2.0

Stage = Literal["unknown", "heard", "sighted", "found"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Pin(BaseModel, frozen=True):
    number: Annotated[int, Field(ge=1, le=MAX_PINS)]
    body: str
    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-360, le=360)]
    height: Annotated[float, Field(ge=0, le=1e21)] = 0

    @property
    def site(self) -> Site:
        return Site(self.body, self.latitude, self.longitude, self.height)


class Entries(BaseModel):
    """By names, so that what an edit takes out of the world is still here if it comes back."""

    format: Literal[1]
    landmarks: dict[str, Stage] = {}
    records: dict[str, dict[Score, FiniteFloat]] = {}
    """The least of each score, among the attempts that counted."""
    pins: Annotated[list[Pin], Field(max_length=MAX_PINS)] = []
    tasks: list[str] = []
    """The keys of the guide's things to try that have been done, oldest first."""


Change = Callable[[Entries], None]


class Logbook:
    """With no `path`, it lasts as long as the process.

    A change is made to what the file holds at that moment, under a lock, so two running copies of the game
    keep each other's entries. One that cannot be written is tried again with the next.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self.entries = path, Entries(format=1)
        self.faults: list[str] = []
        """To tell the player."""
        self._written, self._unwritten = Entries(format=1), list[Change]()
        self._last_fault = ""
        self.sync()

    def stage(self, landmark: Landmark) -> Stage:
        return self.entries.landmarks.get(_key(landmark), "unknown")

    def best(self, challenge: Challenge) -> float | None:
        return self.entries.records.get(_key(challenge), {}).get(challenge.spec.score)

    def advance(self, landmark: Landmark, stage: Stage) -> bool:
        """Returns whether that is more than was known."""

        def change(entries: Entries) -> None:
            known = entries.landmarks.get(_key(landmark), "unknown")
            entries.landmarks[_key(landmark)] = max(known, stage, key=STAGES.index)

        if is_news := STAGES.index(stage) > STAGES.index(self.stage(landmark)):
            self._make(change)
        return is_news

    def note_win(self, challenge: Challenge, scores: Mapping[Score, float]) -> None:
        def change(entries: Entries) -> None:
            best = entries.records.setdefault(_key(challenge), {})
            best.update({score: min(value, best.get(score, value)) for score, value in scores.items()})

        self._make(change)

    def note_tasks(self, keys: Sequence[str]) -> None:
        def change(entries: Entries) -> None:
            entries.tasks = list(dict.fromkeys([*entries.tasks, *keys]))

        if not set(keys) <= set(self.entries.tasks):
            self._make(change)

    def add_pin(self, site: Site) -> Pin:
        if len(self.entries.pins) >= MAX_PINS:
            raise InputError(f"All {MAX_PINS} pins are in use; take one out first")

        def change(entries: Entries) -> None:
            for number in sorted(set(range(1, MAX_PINS + 1)) - {pin.number for pin in entries.pins})[:1]:
                place = {"latitude": site.latitude_deg, "longitude": site.longitude_deg % 360}
                entries.pins.append(Pin(number=number, body=site.body, height=site.height, **place))

        self._make(change)
        return self.entries.pins[-1]

    def remove_pin(self, pin: Pin) -> None:
        """However its body is spelt."""

        def change(entries: Entries) -> None:
            entries.pins = [one for one in entries.pins if one != pin.model_copy(update={"body": one.body})]

        self._make(change)

    def sync(self) -> None:
        """Take up what others have written, and write what is waiting."""
        if not (path := self.path):
            return
        try:
            if not (self._unwritten or is_there(path)):
                return
            make_folder_for(path)
            with reported("write", path), FileLock(path.with_suffix(".lock"), LOCK_SECONDS):
                entries = self._read(path)
                for change in self._unwritten:
                    change(entries)
                if self._unwritten or not is_there(path):
                    replace_whole(path, entries.model_dump_json(indent=1).encode())
            self.entries, self._written, self._unwritten = entries, entries.model_copy(deep=True), []
        except InputError as error:
            if self._last_fault != (fault := f"Your log is not being kept: {error}"):
                self._last_fault = fault
                self.faults.append(fault)

    def _make(self, change: Change) -> None:
        change(self.entries)
        self._unwritten.append(change)
        self.sync()

    def _read(self, path: Path) -> Entries:
        """A damaged file is moved aside. In its place, or a deleted one's, goes what was last known."""
        if is_there(path):
            if entries := _parsed(path):
                return entries
            names = (path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
            path.rename(aside := next(name for name in names if not is_there(name)))
            self.faults.append(f"Your log was damaged, and has been moved to {shown(aside)}")
        return self._written.model_copy(deep=True)


def _key(thing: Landmark | Challenge) -> str:
    return f"{name_key(thing.body)}: {name_key(thing.spec.name)}"


def _parsed(path: Path) -> Entries | None:
    """None if it is damaged. One from a newer version is not, and must not be written over."""
    with reported("read", path), path.open("rb") as file:
        content = file.read(MAX_LOG_BYTES)
    try:
        data = json.loads(content)
        if not (isinstance(version := data["format"], int) and version > FORMAT):
            return Entries.model_validate(data)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    raise InputError(f"{shown(path)} is from a newer version; upgrade Pocket Orbits")
