"""Users' files on a disk that is full or will not be written, and under awkward names."""

import errno
import json
import os
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

from orbits import InputError, files
from orbits.app.play.settings import SettingsFile
from orbits.cli import output
from orbits.files import replace_whole, require_writable, write_output
from orbits.lab.plots import new_figure, save_figure
from orbits.sim.storage.archive import write_archive

CASES = Path(__file__).parents[1] / "cases"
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
EARLIER = {
    "other": (None, b"earlier"),
    "old.json": ("schema", b'{\n  "a": 1\n}'),
    "old.svg": ("svg", b"<svg></svg>"),
    "old.csv": (None, (CASES / "format-1.csv").read_bytes()),
}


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
    status, printed, errors = command(*line.split())
    assert (status, printed) == (2, "") and errors.startswith("cannot write") and "No space left" in errors
    assert folder() == before


@pytest.mark.parametrize(("line", "earlier", "words"), WRITERS)
def test_a_disk_that_fills_loses_neither_the_result_nor_the_earlier_file(
    command, folder, monkeypatch, tmp_path, line, earlier, words
):
    write_output(tmp_path / earlier, *EARLIER[earlier])
    before = folder()
    leave_room(monkeypatch, 10)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, format: file.write(bytes(99)))
    status, printed, errors = command(*line.split())
    assert status == 2 and "No space left" in errors and words in printed and "Wrote" not in printed
    assert folder() == before


def test_the_schema_cannot_take_the_place_of_a_world(command, folder):
    before = folder()
    assert command("schema", "--out", "w.toml")[0] == 2 and folder() == before


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("new mine.toml", "mine.toml"),
        ("schema --out package.json", "package.json"),
        ("schema", "world.schema.json"),
        (f"{AIM} --plot a.svg", "a.svg"),
        (f"{AIM} --map a.pdf", "a.pdf"),
        ("trial w.toml --plot a.png", "a.png"),
        ("stability w.toml --plot a.png", "a.png"),
        ("sweep w.toml --vary Moon.mass=0,1", "sweep.png"),
        ("sweep w.toml --vary Moon.mass=0,1 --out a.png", "a.csv"),
        ("sweep a.csv --vary Moon.mass=0,1 --out a.png", "a.csv"),
        ("sweep w.toml --vary Moon.mass=0,1", "sweep.cells.jsonl"),
        ("tune w.toml", "w-tuned.toml"),
        ("render", "surface.png"),
        ("play --record notes", "notes"),
    ],
)
def test_a_users_file_is_refused_before_the_work(command, folder, tmp_path, line, name):
    (tmp_path / name).write_text(WORLD)
    before = folder()
    status, printed, errors = command(*line.split())
    assert (status, printed) == (2, "") and f"{name} exists already" in errors and "another name" in errors
    assert folder() == before and (tmp_path / name).read_text() == WORLD


@pytest.mark.parametrize(
    ("line", "name", "edit"),
    [
        ("new mine.toml", "mine.toml", (b"radius", b"Radius")),
        ("schema", "world.schema.json", (b"Semi-major", b"Semi major")),
        ("tune w.toml --orbits 1", "w-tuned.toml", (b"500", b"501")),
        ("sweep w.toml --vary Moon.mass=0,1 --orbits 1 --out a.svg", "a.csv", (b"\r\n", b",mine\r\n")),
        ("stability w.toml --orbits 1 --csv a.csv", "a.csv", (b"Moon", b"Luna")),
    ],
)
def test_a_command_runs_again_until_its_file_is_edited(command, folder, tmp_path, line, name, edit):
    assert command(*line.split())[0] == command(*line.split())[0] == 0
    (tmp_path / name).write_bytes(folder()[name].replace(*edit))
    before = folder()
    assert command(*line.split())[0] == 2 and folder() == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: b"".join(b"1.5," + row for row in table.splitlines(keepends=True)),
        lambda table: table + b"checked on Monday\r\n",
        lambda table: table.replace(b"0.0,", b"0,"),  # as a spreadsheet saves it
    ],
)
def test_an_edited_table_is_the_users(tmp_path, edit):
    (tmp_path / "a").write_bytes(edit((CASES / "format-1.csv").read_bytes()))
    with pytest.raises(InputError, match="exists already"):
        require_writable(tmp_path / "a", "table")


@pytest.mark.parametrize(
    "edit",
    [lambda rows: rows[:-1], lambda rows: [rows[0], *(b"1" + row for row in rows[1:])]],
    ids=["a row deleted", "values retyped"],
)
def test_an_edit_that_keeps_a_tables_form_is_seen_too(tmp_path, edit):
    path, table = tmp_path / "a.csv", (CASES / "format-1.csv").read_bytes()
    edited = b"".join(edit(table.splitlines(keepends=True)))
    for content in (edited, table):  # each is a result in its own right
        write_output(path, "table", content)
    path.write_bytes(edited)
    with pytest.raises(InputError, match="exists already"):
        write_output(path, "table", table)
    assert path.read_bytes() == edited


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_plot_replaces_only_a_plot_of_ours(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    path.touch()  # as a temporary file is
    save_figure(new_figure("first", 1, 1), path)
    save_figure(new_figure("second", 1, 1), path)
    assert {"png": lambda: Image.open(path).text, "svg": lambda: len(ElementTree.parse(path).getroot())}.get(
        kind, lambda: path.read_bytes().endswith(b"%%EOF\n")
    )()
    path.write_bytes(path.read_bytes().replace(b"Matplotlib", b"matplotlib"))
    with pytest.raises(InputError, match="exists already"):
        save_figure(new_figure("third", 1, 1), path)
    Figure((12, 6), dpi=120).savefig(path)
    with pytest.raises(InputError, match="exists already"):
        require_writable(path, kind)
    for size in [(11, 5.2), (2.5 + 3.4 * 3, 7.5)]:  # as plots were before they had seals
        Figure(size, dpi=120).savefig(path)
        require_writable(path, kind)


def test_stored_files_are_known_each_as_its_own_kind():
    kinds = {"csv": "table", "cells.jsonl": "journal", "save": "save", "replay": "recording"}
    for suffix, kind in kinds.items():
        content = (CASES / f"format-1.{suffix}").read_bytes()
        assert [other for other in kinds.values() if files._is_ours(content, other)] == [kind]


def test_a_save_does_not_replace_a_recording(tmp_path):
    write_archive(tmp_path / "a", "recording", {})
    write_archive(tmp_path / "a", "recording", {"again": 1})
    with pytest.raises(InputError, match="exists already"):
        write_archive(tmp_path / "a", "save", {})


def test_a_sealed_schema_is_json(command, tmp_path):
    command("schema")
    assert "Pocket Orbits" in json.loads((tmp_path / "world.schema.json").read_text())["$comment"]


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs an administrator on Windows")
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_tuned_world_is_never_tuned_in_place(command, folder, tmp_path, link):
    command("tune", "w.toml", "--orbits", 1, "--out", "ours.toml")
    link(tmp_path / "link.toml", tmp_path / "ours.toml")
    assert "is the world file" in command("tune", "ours.toml", "--out", "link.toml")[2]
    command("tune", "ours.toml", "--orbits", 1, "--out", "again.toml")
    assert folder()["again.toml"] == folder()["ours.toml"]


def test_a_world_from_notepad_keeps_its_form(command, tmp_path):
    text = WORLD.replace("radius = 500", "radius = 500, speed = 9").replace("\n", "\r\n")
    (tmp_path / "w.toml").write_bytes(text.encode("utf-8-sig"))
    for _ in range(2):
        assert command("tune", "w.toml", "--orbits", 3)[0] == 0
    tuned = (tmp_path / "w-tuned.toml").read_bytes()
    assert tuned.startswith(text[:60].encode("utf-8-sig")) and tuned.count(b"\n") == tuned.count(b"\r\n")


def test_settings_from_notepad_keep_their_form(tmp_path):
    (path := tmp_path / "settings.toml").write_bytes("# mine\r\nsound = true\r\n".encode("utf-8-sig"))
    SettingsFile(path).change(quality="low")
    assert path.read_bytes() == '# mine\r\nsound = true\r\nquality = "low"\r\n'.encode("utf-8-sig")


def test_progress_reaches_a_pipe_in_plain_lines(monkeypatch):
    lines, heard = [], threading.Event()
    monkeypatch.setattr(output, "SECONDS_BETWEEN_REPORTS", (0.001,))
    monkeypatch.setattr(output, "complain", lambda line: (lines.append(line), "%" in line and heard.set()))
    with output.progress_bar("Sweeping") as progress:
        progress(0.25)
        assert heard.wait(60)
    assert "Sweeping: 25%" in lines


def test_a_read_only_file_is_kept(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("kept")
    monkeypatch.setattr(os, "access", lambda *_: False)  # a mode would not stop an administrator
    with pytest.raises(InputError, match="read-only"):
        replace_whole(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_text() == "kept"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes or names")
def test_a_private_file_with_the_longest_name_stays_private(tmp_path):
    path = tmp_path / ("x" * 255)
    path.touch(0o600)
    replace_whole(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such names")
def test_a_file_name_stays_one_plain_line(command):
    name = "[red]$x^\x1b[2J\n=1.toml"
    assert command("new", name)[1].startswith(r"Wrote [red]$x^\x1b[2J\n=1.toml.")
    assert command("check", name)[1].startswith(r"[red]$x^\x1b[2J =1 is valid")
    Path(name).write_text("mine")
    assert command("new", name)[2].startswith(r"[red]$x^\x1b[2J\n=1.toml exists")
