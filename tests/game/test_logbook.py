import json
import multiprocessing

import pytest
from filelock import FileLock

from orbits import Site
from orbits.errors import InputError
from orbits.game.exploring import logbook as logbooks
from orbits.game.exploring.logbook import MAX_PINS, Logbook


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "world.log"


@pytest.fixture
def tower(lantern):
    return next(each for each in lantern.level.landmarks if each.body == "Meadow")


@pytest.fixture
def plank(lantern):
    return next(each for each in lantern.level.challenges if each.body == "Meadow")


def test_nothing_is_written_until_there_is_something_to_keep(path):
    Logbook(path).sync()
    assert not path.parent.exists()


def test_knowledge_only_grows_and_each_score_keeps_its_least(path, tower, plank):
    log = Logbook(path)
    assert log.advance(tower, "sighted") and not log.advance(tower, "heard")
    log.note_win(plank, {"time": 3.0, "delta_v": 0.0})
    log.note_win(plank, {"time": 2.0, "delta_v": 1.0})
    log.note_win(plank, {"time": 2.5, "delta_v": 1.0})
    again = Logbook(path)
    assert again.stage(tower) == "sighted" and again.best(plank) == 2.0
    assert list(again.entries.records.values()) == [{"time": 2.0, "delta_v": 0.0}]


def test_two_copies_keep_each_others_entries_and_a_pin_taken_out_stays_out(path, tower, plank):
    first, second = Logbook(path), Logbook(path)
    gone = first.add_pin(Site("Meadow", 1, 2))
    first.advance(tower, "found")
    assert second.add_pin(Site("Dune", 3, -4)).number == 2
    first.remove_pin(gone)
    second.advance(tower, "heard")
    second.note_win(plank, {"time": 2.0})
    log = Logbook(path)
    assert [pin.site for pin in log.entries.pins] == [Site("Dune", 3, 356)]
    assert log.stage(tower) == "found" and log.best(plank) == 2.0


def pin_twelve(path, latitude):
    log = Logbook(path)
    for longitude in range(12):
        log.add_pin(Site("Meadow", latitude, longitude))


def test_processes_that_write_at_once_lose_nothing(path, monkeypatch):
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("a new interpreter would take too long to start")
    monkeypatch.setattr(logbooks, "LOCK_SECONDS", 600)
    writers = [
        multiprocessing.get_context("fork").Process(target=pin_twelve, args=(path, n)) for n in range(4)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    pins = Logbook(path).entries.pins
    assert len({pin.site for pin in pins}) == len({pin.number for pin in pins}) == 48


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\xff\x00",
        b'{"format": 1, "landm',
        b"[]",
        b"[" * 10**5,
        b'{"format": 1, "records": {"a": {"time": NaN}}}',
    ],
    ids=["empty", "binary", "cut short", "a list", "deep", "not a number"],
)
def test_a_damaged_file_is_kept_aside_and_a_running_game_writes_it_again(path, tower, damage):
    running = Logbook(path)
    running.advance(tower, "found")
    path.write_bytes(damage)
    running.sync()
    assert Logbook(path).stage(tower) == "found"
    path.write_bytes(damage)
    for number, log in enumerate((running, Logbook(path)), 1):
        aside = path.with_suffix(f".damaged-{number}")
        assert aside.read_bytes() == damage and aside.name in log.faults[0]
    assert not Logbook(path).faults


def test_deleting_the_file_starts_afresh(path, tower):
    Logbook(path).advance(tower, "found")
    path.unlink()
    assert Logbook(path).stage(tower) == "unknown"


def test_a_newer_versions_file_is_left_alone(path, tower):
    path.parent.mkdir()
    path.write_text(text := json.dumps({"format": 2, "landmarks": 7}))
    log = Logbook(path)
    log.advance(tower, "found")
    assert log.stage(tower) == "found" and path.read_text() == text
    assert len(log.faults) == 1 and "newer version" in log.faults[0]


def test_what_could_not_be_written_is_written_later(path, tower, monkeypatch):
    monkeypatch.setattr(logbooks, "LOCK_SECONDS", 0)
    path.parent.mkdir()
    log = Logbook(path)
    with FileLock(path.with_suffix(".lock")):
        log.advance(tower, "found")
    assert "not being kept" in log.faults[0] and not path.exists()
    log.sync()
    assert Logbook(path).stage(tower) == "found"


def test_pins_are_limited():
    log = Logbook()
    for longitude in range(MAX_PINS):
        log.add_pin(Site("Meadow", 0, longitude))
    with pytest.raises(InputError, match="All 50 pins"):
        log.add_pin(Site("Meadow", 1, 1))
