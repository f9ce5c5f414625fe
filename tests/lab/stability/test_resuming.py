import os
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import pytest

from orbits import check_stability, parse_world
from orbits.errors import DoubtfulInput
from orbits.lab.stability import checkpoints
from orbits.lab.stability.verdicts.events import EventDetector
from tests.lab.stability.systems import SUN, data, riding, world

CROWDED = [
    SUN,
    *(riding(f"p{n}", 2e-4, 1.2**n, radius=0.01, phase=100 * n) for n in range(3)),
    riding("dust", 0, 9),
]
ASKED = {"duration": 600, "merge": True, "copies": 3, "jobs": 1}
# It stops for good, as if the rest took hours, once it has saved part of its second copy.
VICTIM = f"""
import pathlib, sys, threading
from orbits import check_stability
from orbits.lab.stability import checkpoints
from tests.lab.stability.systems import world

def write(path, content, replace_whole=checkpoints.replace_whole):
    replace_whole(path, content)
    if path.name == "copy-1":
        print(flush=True)
        threading.Event().wait()

checkpoints.SECONDS_BETWEEN_SAVES, checkpoints.replace_whole = 0, write
checkpoints.runs_folder = lambda: pathlib.Path(sys.argv[1])
check_stability(world(*{CROWDED}), **{ASKED})
"""


class Interrupted(Exception):
    pass


@pytest.fixture(autouse=True)
def runs(monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints, "runs_folder", lambda: tmp_path / "runs")
    return tmp_path / "runs"


def interrupt(monkeypatch, start=None, after=0.0, **asked):
    def stop(share):
        if share > after:
            raise Interrupted

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
        check_stability(start or world(*CROWDED), progress=stop, **ASKED | asked)


def test_a_killed_run_resumes_to_the_same_answer_and_leaves_nothing(monkeypatch, runs):
    calls, advance = Counter(), EventDetector.advance

    def counted(detector, until):
        calls[detector._release.system.velocities[0].tobytes()] += 1
        return advance(detector, until)

    monkeypatch.setattr(EventDetector, "advance", counted)
    whole, unbroken = check_stability(world(*CROWDED), **ASKED), calls.copy()
    with subprocess.Popen([sys.executable, "-c", VICTIM, runs], stdout=subprocess.PIPE) as victim:
        assert victim.stdout.readline()
        victim.kill()
    resumed = check_stability(world(*CROWDED), **ASKED)
    assert resumed.resumed and not whole.resumed and whole.losses and not runs.exists()
    assert replace(resumed, resumed=False).as_dict() == whole.as_dict()
    (*finished, second, third), again = unbroken, calls - unbroken
    # A part is saved before each call but its first, so only its last is made again.
    assert max(again[start] for start in finished) <= 1 < unbroken[finished[0]]
    assert 0 < again[second] < unbroken[second] and again[third] == unbroken[third]


@pytest.mark.parametrize("after", [0.0, 0.11, 0.25])
def test_it_resumes_from_any_part_of_the_work(monkeypatch, after):
    whole = check_stability(world(*CROWDED), **ASKED)
    interrupt(monkeypatch, after=after)
    assert check_stability(world(*CROWDED), **ASKED).as_dict() == whole.as_dict() | {"resumed": True}


def test_a_belt_resumes_between_its_legs(monkeypatch):
    start = parse_world(
        data(*CROWDED) | {"belt": [{"name": "b", "parent": "sun", "count": 40, "radius": [1, 3]}]}
    )
    interrupt(monkeypatch, start, after=0.5, duration=30, copies=None, merge=False)
    resumed = check_stability(start, duration=30)
    assert resumed.resumed and resumed.belts == check_stability(start, duration=30).belts


def test_a_changed_world_starts_afresh_and_clears_what_the_old_one_left(monkeypatch, runs):
    interrupt(monkeypatch)
    assert not check_stability(world(*CROWDED), duration=1).resumed and runs.exists()  # another question
    assert not check_stability(world(SUN | {"mass": 1 + 1e-15}, *CROWDED[1:]), **ASKED).resumed
    assert not runs.exists()


def test_what_was_abandoned_long_ago_is_cleared(monkeypatch, runs):
    interrupt(monkeypatch)
    os.utime(next(runs.iterdir()), (0, time.time() - 31 * 86400))
    check_stability(world(*CROWDED), duration=1)
    assert not runs.exists()


def test_a_damaged_file_is_ignored_and_an_unwritable_folder_loses_no_run(monkeypatch, runs):
    whole = check_stability(world(*CROWDED), **ASKED)
    interrupt(monkeypatch)
    for file in runs.glob("*/*"):
        file.write_bytes(file.read_bytes()[:-99] + bytes(99))
    assert check_stability(world(*CROWDED), **ASKED).survivors == whole.survivors
    runs.write_text("in the way")
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.warns(DoubtfulInput, match="could not resume"):
        assert check_stability(world(*CROWDED), **ASKED).survivors == whole.survivors
