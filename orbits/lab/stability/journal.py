"""A sweep's finished cells on disk: one line each, written as it finishes, so that a kill loses none."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orbits.errors import InputError

FORMAT = 1

Entries = dict[str, dict[str, Any]]


@contextmanager
def open_journal(path: Path | None) -> Iterator[tuple[Entries, Callable[[str, dict[str, Any]], None]]]:
    """Yields the entries so far by key, and a function that adds one. Nothing is ever overwritten."""
    if path is None:
        yield {}, lambda key, entry: None
        return
    with _reported(path):
        file = path.open("a+b", buffering=0)
    with file:
        with _reported(path):
            entries = dict(filter(None, map(_parse, path.read_bytes().splitlines())))

        def add(key: str, entry: dict[str, Any]) -> None:
            # The line break comes first, to close any line that a kill or a full disk cut short.
            with _reported(path):
                file.write(b"\n" + json.dumps({"format": FORMAT, "key": key, "cell": entry}).encode())

        yield entries, add


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot keep finished cells in {path}: {error.strerror or error}") from error


def _parse(line: bytes) -> tuple[str, dict[str, Any]] | None:
    try:
        record = json.loads(line)
        return (str(record["key"]), dict(record["cell"])) if record["format"] == FORMAT else None
    except (ValueError, TypeError, KeyError):
        return None
