"""Where the shipped data is, and how users' files are read and written."""

import io
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from orbits.errors import InputError, plain

FilePath = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
# A wheel carries models/ inside the package; a clone has it beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def shown(path: FilePath) -> str:
    """A path for a message."""
    return plain(os.fspath(path))


@contextmanager
def reported(attempt: str, path: FilePath) -> Iterator[None]:
    """Within this, the system's refusal becomes a message that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {attempt} {shown(path)}: {error.strerror or error}") from error


def is_there(path: Path) -> bool:
    with reported("look for", path):
        return path.exists()


def read_limited(path: Path, limit: int) -> bytes:
    """A file's bytes, refusing more than `limit` of them."""
    with reported("read", path), path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{shown(path)} is larger than the limit of {limit / 2**20:g} MiB")
    return content


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole.

    It is held in memory until then, so that a process which is ended meanwhile leaves nothing behind.
    """
    content = io.BytesIO()
    yield content
    with _drafted(path, content.getvalue()) as (draft, target):
        with suppress(OSError):  # there may be no earlier file, or no modes on this disk
            shutil.copymode(target, draft)
        draft.replace(target)


def require_writable(path: FilePath, suffixes: Sequence[str] = ()) -> None:
    """Refuse, before long work, a destination that could not take its result. Nothing is changed."""
    if suffixes and Path(path).suffix.casefold() not in suffixes:
        raise InputError(f"cannot write {shown(path)}: its name must end in {' or '.join(suffixes)}")
    with _drafted(path, b"\n"):
        pass


def make_folder_for(path: Path) -> None:
    with reported("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def _drafted(path: FilePath, content: bytes) -> Iterator[tuple[Path, Path]]:
    """A passing file with this content, and beside it the real file that `path` stands for."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:40]}.{os.getpid()}.part"
    with reported("write", path):
        if not Path(path).parent.is_dir():
            raise OSError(f"there is no folder {shown(Path(path).parent)}")
        if target.exists() and not target.is_file():
            raise OSError("it is a folder or a device, not a file")
        # Renaming over a file needs no leave to write it.
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError("it is read-only")
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            yield draft, target
        finally:
            with suppress(OSError):
                draft.unlink()
