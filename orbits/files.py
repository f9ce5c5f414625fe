"""Where the shipped data is, and how users' files are written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from orbits.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel carries models/ inside the package; a clone has it beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    if os.path.exists(target) and not os.path.isfile(target):  # noqa: PTH110, PTH113 - these never raise
        raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        file = draft.open("wb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def read_limited(path: Path, limit: int) -> bytes:
    """A file's bytes, refusing more than `limit` of them."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 2**20:g} MiB")
    return content
