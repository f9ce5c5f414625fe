"""Find a small change to orbit sizes and periods after which a world holds."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from orbits.arguments import number
from orbits.errors import InputError
from orbits.files import FilePath, encoded_like, read_limited, write_output
from orbits.lab.stability.editing import Edits, Setting, edited_text, moved_text, typed_unit
from orbits.lab.stability.tuning.adjustments import Adjuster
from orbits.lab.stability.tuning.plan_search import LONGER, NEARBY_STARTS, PlanSearch
from orbits.lab.stability.verdicts.release import choose_span
from orbits.lab.stability.verdicts.runs import Progress
from orbits.lab.stability.verdicts.verdict import Verdict
from orbits.lab.stability.workers.local import local_workers
from orbits.units import Unit
from orbits.world.file import MAX_FILE_BYTES, find_world, parse_toml, read_text
from orbits.world.world import World, load_world

FORMAT = 1


@dataclass(frozen=True)
class Change:
    body: str
    key: str
    old: float
    new: float
    """Both are in the units of a bare number."""
    unit: Unit
    """That of the file."""


@dataclass(frozen=True)
class Tuning:
    """True if a world that holds was found; with no changes, it is the original."""

    world: str
    found: bool
    problem: str | None
    """Why the original does not pass."""
    verdict: Verdict | None
    """Of the tuned world, over the longer run."""
    changes: tuple[Change, ...]
    duration: float
    verified_duration: float
    nearby_starts: int
    tried: int
    text: str | None
    """The tuned file, with the original's comments and layout."""
    _original: bytes = field(default=b"", repr=False)
    _folder: Path = field(default=Path(), repr=False)

    def __bool__(self) -> bool:
        return self.found

    def as_dict(self) -> dict[str, Any]:
        """What `tune --json` prints."""
        shown = {key: value for key, value in asdict(self).items() if key != "text" and key[0] != "_"}
        changes = [
            {key: value for key, value in vars(change).items() if key != "unit"} for change in self.changes
        ]
        return {"format": FORMAT} | shown | {"changes": changes}

    def save(self, path: FilePath) -> None:
        """Paths in the file are changed to suit its new folder."""
        if self.text is None:
            raise InputError("no world that holds was found, so there is nothing to save")
        text = moved_text(self.text, self._folder, Path(path).parent)
        write_output(path, "world", encoded_like(self._original, text.removesuffix("\n") + "\n"))


def tune(
    world: FilePath,
    *,
    duration: float | str | None = None,
    orbits: float | None = None,
    of: str | None = None,
    max_change: float = 0.6,
    tries: int = 600,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Search near a world file for one that holds, for the time chosen as in `check_stability`.

    No orbit's size changes by more than the share `max_change`, and at most `tries` worlds are tried.
    The answer has also held for five times as long, and from six starts that are off by a thousandth.
    """
    path = find_world(world)
    original, text, stored = load_world(path), read_text(path), read_limited(path, MAX_FILE_BYTES)
    duration = choose_span(original, duration, orbits, of).duration
    unit_of = partial(typed_unit, parse_toml(text, path), original.spec)
    adjuster = Adjuster(original, number("max_change", max_change, 0, 100), unit_of)
    tries = int(number("tries", tries, 1, 1e6))
    with local_workers(jobs) as (pool, checkpoint):
        search = PlanSearch(adjuster, duration, pool, checkpoint)
        plan, result = search.run(tries, progress)
    edits = adjuster.edits(plan) if result else {}
    changes = tuple(_changes(original, edits, unit_of))
    return Tuning(
        world=original.name,
        found=result is not None,
        problem=search.problem,
        verdict=result.verdict if result else None,
        changes=changes,
        duration=duration,
        verified_duration=LONGER * duration,
        nearby_starts=NEARBY_STARTS,
        tried=search.tried,
        text=edited_text(text, original.spec, edits) if result else None,
        _original=stored,
        _folder=path.parent.absolute(),
    )


def _changes(world: World, edits: Edits, unit_of: Callable[[Setting], Unit]) -> Iterator[Change]:
    for setting, new in edits.items():
        body, key = setting
        assert body
        outer, inner = key.split(".")
        table = getattr(world.body(body).spec, outer)
        old = getattr(table, inner) if outer == "orbit" else (table or [0.0] * 3)["xyz".index(inner)]
        yield Change(body, key, old, new, unit_of(setting))
