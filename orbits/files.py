"""Where the shipped data is, and how users' files are read and written."""

import codecs
import hashlib
import os
import re
import shutil
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import platformdirs

from orbits.errors import InputError, plain

FilePath = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
# A wheel carries models/ inside the package; a clone has it beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"

FileKind = Literal[
    "png", "svg", "pdf", "schema", "world", "table", "run", "ranges", "journal", "save", "recording"
]

_LARGEST_OUTPUT = 2**29
_SEAL = b"Written by Pocket Orbits, checksum "
# Where a format has room for a comment, a seal goes there: before what, and in what form.
_SEAL_PLACES = {
    "png": (b"\0\0\0\0IEND", b"tEXtComment\0%s"),
    "svg": (b"</svg>", b"<!-- %s -->\n"),
    "pdf": (b"startxref", b"%% %s\n"),
    "schema": (b"\n}", b',\n  "$comment": "%s"'),
    "world": (b"", b"# %s\n"),
}
# A table has no such room, so its checksum is kept in the user's data folder, on a receipt.
_WITH_RECEIPTS = ("table", "run", "ranges")
_MOST_RECEIPTS = 1000
# Plots from before seals are Matplotlib's, in these unusual sizes: inches, at 120 pixels or 72 points each.
_UNSEALED_SIZES = (12, 6.4), (11, 6.4), (14, 8.6), (15, 5.2), (11, 5.2), (5.9, 7.5), (9.3, 7.5), (12.7, 7.5)
_PIXELS = b"|".join(re.escape(struct.pack(">2I", round(w * 120), round(h * 120))) for w, h in _UNSEALED_SIZES)
_POINTS = b"|".join(b"%g %g" % (w * 72, h * 72) for w, h in _UNSEALED_SIZES)
_FLOAT = rb"-?\d+[.e][\d.e+-]+"
# A file with no seal or receipt is known by its form.
_FORMS = {
    "png": rb"\x89PNG.{12}(%s).{17}Software\0Matplotlib.{,60}pHYs\0\0\x12\x74" % _PIXELS,
    "svg": rb'<\?xml.{,300}viewBox="0 0 (%s)".{,600}<dc:title>Matplotlib' % _POINTS,
    "pdf": rb"%%PDF.{,999}/MediaBox\s\[\s0\s0\s(%s)\s.*/Creator \(Matplotlib" % _POINTS,
    "schema": rb'\{\n  "\$schema".*\n  "title": "WorldSpec",\n  "type": "object"\n\}\Z',
    "table": rb'(\xef\xbb\xbf)?(("[^\r]+?"|[^,\r]+\.[a-z_]+|gravitational_constant),){1,2}'
    rb"verdict,survival_time,megno,event,reason\r\n"
    rb'(?:(?:%s,){1,2}[a-z]+,(?:%s,%s,|,,)[a-z]*,(?:(?:"[^"]*")++|[^,\r\n]*)\r\n)++\Z' % ((_FLOAT,) * 3),
    "run": rb"(\xef\xbb\xbf)?time \([^\r]+\),eccentricity,inclination \(deg\)\r\n"
    rb'(?:%s,(?:(?:"[^"]*")++|[^,\r\n]*)(?:,%s){6}(?:,(?:%s)?){3}\r\n)++\Z' % ((_FLOAT,) * 3),
    "ranges": rb"range_m,launch_time_s,shot,[a-z_,]+\r\n(?:[-+\d.e,]+\r\n)++\Z",
    "journal": rb'\s*\{"format": \d+, "key": "',
    "save": rb'\{"pocket_orbits":"save"',
    "recording": rb'\{"pocket_orbits":"recording"',
}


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


def encoded_like(original: bytes, text: str) -> bytes:
    """A user's file after an edit, with the byte-order mark and the line endings that it had."""
    encoding = "utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"
    return re.sub(b"\r?\n", _line_ending(original), text.encode(encoding))


def require_writable(path: FilePath, kind: FileKind) -> None:
    """Refuse, before long work, a destination that could not take its result. Nothing is changed."""
    with _drafted(path, b"\n"):
        _require_ours(path, kind)


def write_output(path: FilePath, kind: FileKind | None, content: bytes) -> None:
    """Write a result, over nothing but the same content or an unedited result of the same kind."""
    _require_ours(path, kind, content)
    replace_whole(path, _sealed(content, kind) if kind in _SEAL_PLACES else content)
    if kind in _WITH_RECEIPTS:
        _keep_receipt(path, content)


def replace_whole(path: FilePath, content: bytes) -> None:
    """Whatever is there stays until the new content is all on the disk."""
    with _drafted(path, content) as (draft, target):
        with suppress(OSError):  # there may be no earlier file, or no modes on this disk
            shutil.copymode(target, draft)
        draft.replace(target)


def picture_kind(path: FilePath, kinds: tuple[FileKind, ...] = ("png", "svg", "pdf")) -> FileKind:
    for kind in kinds:
        if Path(path).suffix.casefold() == f".{kind}":
            return kind
    raise InputError(f"cannot write {shown(path)}: its name must end in .{' or .'.join(kinds)}")


def make_folder_for(path: Path) -> None:
    with reported("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)


def _require_ours(path: FilePath, kind: FileKind | None, same: bytes = b"") -> None:
    file = Path(path)
    with reported("write", path):
        if not file.is_file():
            return
        if file.stat().st_size <= _LARGEST_OUTPUT:
            content = file.read_bytes()
            if content in (b"", same) or (
                kind and _is_ours(content, kind) and _fits_receipt(path, content, kind)
            ):
                return
    raise InputError(
        f"{shown(path)} exists already, and is not an unedited earlier result of this kind; "
        "choose another name, or move or delete it first"
    )


def _is_ours(content: bytes, kind: FileKind) -> bool:
    if kind in _SEAL_PLACES and _SEAL in content:
        end = content.rfind(_SEAL_PLACES[kind][0])
        return content == _sealed(content[: end - len(_seal(content, kind))] + content[end:], kind)
    if kind in ("save", "recording"):
        with suppress(zlib.error):
            content = zlib.decompressobj(wbits=31).decompress(content, 100)  # 31 is gzip
    return kind in _FORMS and re.match(_FORMS[kind], content, re.DOTALL) is not None


def _receipt_for(path: FilePath) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]
    return platformdirs.user_data_path("pocket-orbits") / "receipts" / name


def _keep_receipt(path: FilePath, content: bytes) -> None:
    """The oldest give way. Where none can be kept, the table is no worse off than one that was moved."""
    with suppress(OSError):
        (receipt := _receipt_for(path)).parent.mkdir(parents=True, exist_ok=True)
        receipt.unlink(missing_ok=True)
        receipt.write_bytes(hashlib.sha256(content).digest())
        for old in sorted(receipt.parent.iterdir(), key=os.path.getmtime)[:-_MOST_RECEIPTS]:
            old.unlink()


def _fits_receipt(path: FilePath, content: bytes, kind: FileKind) -> bool:
    with suppress(OSError):
        if kind in _WITH_RECEIPTS and (checksum := _receipt_for(path).read_bytes()):
            return checksum == hashlib.sha256(content).digest()
    return True


def _sealed(content: bytes, kind: str) -> bytes:
    content = re.sub(rb"(?m)^# %s.*\n" % _SEAL, b"", content)  # a tuned world may be tuned again
    place = content.rfind(_SEAL_PLACES[kind][0])
    return content[:place] + _seal(content, kind) + content[place:]


def _seal(content: bytes, kind: str) -> bytes:
    seal = _SEAL_PLACES[kind][1] % (_SEAL + b"%08x" % zlib.crc32(content))
    if kind == "png":
        return (len(seal) - 4).to_bytes(4) + seal + zlib.crc32(seal).to_bytes(4)
    return seal.replace(b"\n", _line_ending(content)) if kind == "world" else seal


def _line_ending(content: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in content else b"\n"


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
