"""The files behind a session: its world, its quick save, its log and its recording."""

import hashlib
import itertools
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import platformdirs

from orbits.app.play.file_watcher import FileWatcher
from orbits.app.play.opening import open_world, welcome_back
from orbits.app.play.session import Session
from orbits.errors import InputError
from orbits.files import is_there, make_folder_for
from orbits.game.exploring.logbook import Logbook
from orbits.game.game import Game
from orbits.world.file import (
    model_path,
    parse_spec,
    parse_toml,
    read_playable_spec,
    read_text,
    shipped_worlds,
)
from orbits.world.model_file import MAIN_FILE
from orbits.world.world import World


class SessionFiles:
    """Loading, reloading and visiting put a new `session` in place; if they raise, the old one goes on."""

    def __init__(
        self, session: Session, world_file: Path | None = None, recording: Path | None = None
    ) -> None:
        self.session = session
        self.recordings: list[Path] = []
        """The files written so far."""
        self._watch = FileWatcher(world_file) if world_file else None
        self._watch_models()
        self._first_recording = self._recording = recording
        if world_file:
            self._arrive()

    @property
    def world_file(self) -> Path | None:
        return self._watch.path if self._watch else None

    @property
    def save_file(self) -> Path:
        """One for each world file. A shipped world keeps its own wherever the package is installed."""
        file = self.world_file
        if file is None:
            identity = repr(self.session.game.world.spec)
        else:
            identity = file.name if file in shipped_worlds().values() else os.path.normcase(file.resolve())
        return self._saves(f"-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]}")

    def save(self) -> None:
        make_folder_for(self.save_file)
        self.session.game.save(self.save_file)
        self.session.messages.say("Saved", "good", "file")

    def load(self) -> None:
        world, own = self.session.game.world, is_there(self.save_file)
        # Format 1 named a quick save for its world's file alone, so it may be another world's.
        # This one may have gained bodies since.
        path = self.save_file if own else self._saves("")
        game = Game.load(path, like=world) if is_there(path) else None
        if not (game and (own or _names(game.world) <= _names(world))):
            raise InputError("There is no quick save for this world yet")
        self._take_up(game, "Loaded")

    def rewind(self) -> None:
        watch = self.session.collisions
        self._take_up(watch.rewound(self.session.game), "Rewound to before the collision", same_view=True)
        self.session.collisions.checkpoints = watch.checkpoints[:-1]

    def visit(self, world_file: Path) -> None:
        watch, game = FileWatcher(world_file), Game(_played(world_file))
        self._take_up(game, f"Welcome to {game.world.name}")
        self._watch = watch
        self._watch_models()
        self._arrive()

    def reload_if_edited(self, seconds: float) -> None:
        if not (self._watch and self._watch.changed(seconds)):
            return
        try:
            game = self.session.game.reloaded(_played(self._watch.path))
        except InputError as error:
            self.session.messages.say(f"Keeping the old world. {error}", "bad", "world", seconds=3600)
            self._watch_models(broken=True)
        else:
            self._take_up(game, f"Reloaded {self._watch.path.name}", same_view=True)
            self._watch_models()

    def write_recording(self) -> None:
        if self._recording:
            self.session.game.recording.save(self._recording)
            self.recordings += [self._recording] * (self._recording not in self.recordings)

    def close(self) -> None:
        """Try once more to write whatever of the log could not be."""
        self.session.expedition.logbook.sync()
        self.write_recording()

    def _arrive(self) -> None:
        """Only a world that has a file keeps a log, so nothing is gained by watching a replay."""
        self.session.expedition.begin(Logbook(self.save_file.with_suffix(".log")))
        open_world(self.session)
        welcome_back(self.session, has_save=is_there(self.save_file))

    def _watch_models(self, broken: bool = False) -> None:
        """After a `broken` edit, also those that it names and their folders, for a missing file."""
        if not self._watch:
            return
        file, paths = self._watch.path, list[Path]()
        for name, model in self.session.game.world.spec.models.items():
            path = model_path(file.parent, name)
            paths += [path, *(path.parent / unquote(uri) for uri in model.files if uri != MAIN_FILE)]
        if broken:
            with suppress(InputError):
                spec = parse_spec(parse_toml(read_text(file), file), str(file))
                names = {each.model for body in spec.body for each in body.structure if each.model}
                named = [model_path(file.parent, name) for name in names]
                paths += [*named, *(path.parent for path in named)]
        self._watch.include(paths)

    def _saves(self, tag: str) -> Path:
        stem = self.world_file.stem[:100] if self.world_file else "replay"
        return platformdirs.user_data_path("pocket-orbits") / f"{stem}{tag}.save"

    def _take_up(self, game: Game, message: str, same_view: bool = False) -> None:
        self.write_recording()
        if first := self._first_recording:
            # A recording follows one game, so the next goes in a file of its own.
            numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
            self._recording = next(path for path in numbered if not is_there(path))
        earlier, self.session = self.session, self.session.successor(game, same_view)
        self.session.expedition.take_over(earlier.expedition)
        self.session.messages.say(message, "good", "file")


def _played(world_file: Path) -> World:
    return World(read_playable_spec(world_file, for_app=True))


def _names(world: World) -> set[str]:
    return {world.name, *(body.name for body in world.bodies)}
