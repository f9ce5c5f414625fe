"""Users' files on a disk that is full or will not be written, and under awkward names."""

import errno
import os
import sys

import pytest

from orbits import InputError
from orbits.files import replacing

WORLD = """
[[body]]
name = "Ball"
radius = 100
surface_gravity = 10
[[body]]
name = "Moon"
parent = "Ball"
radius = 10
mass = 0
orbit = { radius = 500 }
"""
AIM = "aim w.toml --from Ball:0,0,1 --to Ball:0,9 --max-speed 30"
# Each command, the earlier file that it would replace, and words from its result.
WRITERS = [
    ("new mine.toml", "other", ""),
    ("schema --out old.json", "old.json", ""),
    (f"{AIM} --plot old.svg", "old.svg", "clear shot"),
    ("trial w.toml --shots 1 --body Ball --target still --plot old.svg", "old.svg", "full-field"),
    ("stability w.toml --orbits 1 --plot old.svg", "old.svg", "is stable"),
    ("sweep w.toml --vary Moon.mass=0,1 --orbits 1 --out old.svg", "old.csv", "2 stable"),
    ("tune w.toml --orbits 1", "other", "holds as it is"),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "w.toml").write_text(WORLD)
    return lambda: {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.suffix != ".jsonl"}


def leave_room(monkeypatch, size):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > size:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("line", [*(writer[0] for writer in WRITERS), f"{AIM} --map a.png", "render"])
def test_a_full_disk_is_refused_before_the_work(command, folder, monkeypatch, line):
    before = folder()
    leave_room(monkeypatch, 0)
    monkeypatch.delattr("orbits.world.world.World")
    status, output, errors = command(*line.split())
    assert (status, output) == (2, "") and errors.startswith("cannot write") and "No space left" in errors
    assert folder() == before


@pytest.mark.parametrize(("line", "earlier", "words"), WRITERS)
def test_a_disk_that_fills_loses_neither_the_result_nor_the_earlier_file(
    command, folder, monkeypatch, tmp_path, line, earlier, words
):
    (tmp_path / earlier).write_text("earlier")
    before = folder()
    leave_room(monkeypatch, 10)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, format: file.write(bytes(99)))
    status, output, errors = command(*line.split())
    assert status == 2 and "No space left" in errors and words in output and "Wrote" not in output
    assert folder() == before


def test_the_schema_cannot_take_the_place_of_a_world(command, folder):
    before = folder()
    assert command("schema", "--out", "w.toml")[0] == 2 and folder() == before


def test_a_process_that_ends_while_drawing_leaves_nothing(tmp_path):
    with replacing(tmp_path / "a") as file:
        file.write(bytes(10**6))
        assert list(tmp_path.iterdir()) == []
    assert (tmp_path / "a").stat().st_size == 10**6


def test_a_read_only_file_is_kept(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("kept")
    monkeypatch.setattr(os, "access", lambda *_: False)  # a mode would not stop an administrator
    with pytest.raises(InputError, match="read-only"), replacing(tmp_path / "a"):
        pass
    assert (tmp_path / "a").read_text() == "kept"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes or names")
def test_a_private_file_with_the_longest_name_stays_private(tmp_path):
    path = tmp_path / ("x" * 255)
    path.touch(0o600)
    with replacing(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such names")
def test_a_file_name_stays_one_plain_line(command):
    name = "[red]$x^\x1b[2J\n=1.toml"
    assert command("new", name)[1].startswith(r"Wrote [red]$x^\x1b[2J\n=1.toml.")
    assert command("check", name)[1].startswith(r"[red]$x^\x1b[2J =1 is valid")
    assert command("new", name)[2].startswith(r"[red]$x^\x1b[2J\n=1.toml exists")
