"""A sweep's finished cells on disk: one line each, written as it finishes, so that a kill loses none."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orbits.files import reported, require_writable

FORMAT = 1

Entries = dict[str, dict[str, Any]]


@contextmanager
def open_journal(path: Path | None) -> Iterator[tuple[Entries, Callable[[str, dict[str, Any]], None]]]:
    """Yields the entries so far by key, and a function that adds one. Nothing is ever overwritten."""
    if path is None:
        yield {}, lambda key, entry: None
        return
    require_writable(path)
    with reported("open", path):
        file = path.open("ab", buffering=0)
    with file:
        with reported("read", path), path.open("rb") as lines:
            entries = dict(filter(None, map(_parse, lines)))

        def add(key: str, entry: dict[str, Any]) -> None:
            # The line break comes first, to close any line that a kill or a full disk cut short.
            with reported("keep more finished cells in", path):
                file.write(b"\n" + json.dumps({"format": FORMAT, "key": key, "cell": entry}).encode())

        yield entries, add


def _parse(line: bytes) -> tuple[str, dict[str, Any]] | None:
    try:
        record = json.loads(line)
        return (str(record["key"]), dict(record["cell"])) if record["format"] == FORMAT else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
