import csv
import json
import math
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import tomlkit
from distributed import Client, LocalCluster

from orbits import InputError, check_stability
from orbits.lab import sweep
from orbits.lab.stability.editing import Setting
from orbits.lab.stability.sweeps import map_plot, sweeping
from orbits.lab.stability.sweeps.journal import Cell
from orbits.units import WorldUnits
from tests.lab.stability.systems import LOOPBACK, SUN, data, riding, world

PAIR = SUN, riding("a", 1e-3, 1), riding("b", 1e-3, 2, phase=180)
GRID = {"b.orbit.radius": [1.1, 1.5, 2.5], "b.orbit.eccentricity": [0, 0.6]}


def test_each_cell_is_the_verdict_of_its_own_world():
    found = sweep(world(*PAIR), GRID, duration=300)
    assert {"stable", "unstable"} <= set(found.counts)
    for cell in found.cells:
        size, eccentricity = cell.values
        alone = world(*PAIR[:2], riding("b", 1e-3, size, phase=180, eccentricity=eccentricity))
        report = check_stability(alone, duration=300)
        assert cell.verdict == report.verdict
        assert cell.survival_time == next((e.time for e in report.events if e.kind != "encounter"), 300)
    assert sweep(world(*PAIR), GRID, duration=300, jobs=1) == found


def test_no_cell_of_a_violent_map_is_nan():
    bodies = SUN | {"radius": 1e-9}, riding("a", 0.3, 1, radius=1e-9), riding("b", 0.05, 2, radius=1e-9)
    vary = {
        "b.orbit.radius": [0.01, 0.1, 0.5, 1, 1.1, 1.5],
        "b.orbit.eccentricity": [0, 0.5, 0.99, 0.999999],
    }
    cells = sweep(world(*bodies), vary, duration=3).cells
    assert len(cells) == 24
    assert all(math.isfinite(cell.survival_time + cell.megno) for cell in cells if cell.verdict != "failed")
    assert [cell.reason for cell in cells if cell.verdict == "failed"] == []


def test_a_failing_cell_is_labelled_and_harms_no_other(command, tmp_path):
    bodies = SUN, riding("=1+1. b", 1e-3, 2)
    (tmp_path / "w.toml").write_text(tomlkit.dumps(data(*bodies)))
    vary = "--vary", "=1+1. B.orbit.eccentricity=0:1:3", "--vary", "sun.mass=1:100:3:log"
    status, output, _ = command("sweep", "w.toml", *vary, "--orbits", 5, "--out", "map.png", "--json")
    assert (status, json.loads(output)["counts"]) == (0, {"stable": 6, "failed": 3})
    heading, *rows = csv.reader((tmp_path / "map.csv").read_text(encoding="utf-8").splitlines())
    assert heading[:3] == ["'=1+1. b.orbit.eccentricity", "sun.mass", "verdict"]
    assert rows[-2][:4] == ["1.0", "10.0", "failed", ""] and "less than 1" in rows[-2][-1]
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_the_journal_serves_only_the_same_cells(tmp_path):
    journal = tmp_path / "cells"

    def resumed(bodies=PAIR, vary=GRID, duration=50):
        return sweep(world(*bodies), vary, duration=duration, journal=journal).resumed

    assert (resumed(), resumed()) == (0, 6)
    journal.write_bytes(journal.read_bytes()[:-20])
    assert (resumed(), resumed()) == (5, 6)
    assert resumed(vary=GRID | {"b.orbit.eccentricity": [0, 0.3]}) == 3
    assert resumed((SUN | {"look": {"colours": ["#ffffff"]}}, *PAIR[1:])) == 6
    assert resumed((SUN | {"mass": 2}, *PAIR[1:])) == resumed(duration=51) == 0
    assert resumed((SUN, PAIR[1] | {"terrain": {"hills": 1e-6}}, PAIR[2])) == 0


def test_a_killed_sweep_resumes(command, tmp_path, monkeypatch):
    arguments = ["sweep", "--vary", "Pebble.orbit.radius=250:350:24", "--orbits", "25", "--jobs", "1"]
    main, journal = Path(__file__).parents[3] / "main.py", tmp_path / "sweep.cells.jsonl"
    with subprocess.Popen([sys.executable, main, *arguments], cwd=tmp_path) as process:
        while process.poll() is None and not (
            journal.exists() and journal.read_text(encoding="utf-8").count("}}") >= 3
        ):
            time.sleep(0.02)
        process.kill()
    finished, run, run_cell = journal.read_text(encoding="utf-8").count("}}"), [], sweeping.run_cell
    monkeypatch.setattr(sweeping, "run_cell", lambda job, values: run.append(values) or run_cell(job, values))
    status, output, _ = command(*arguments, "--json")
    assert 3 <= finished < 24 and len(run) == 24 - finished
    assert (status, json.loads(output)["counts"]) == (0, {"stable": 24})


def test_a_dask_cluster_gives_the_same_map_and_its_loss_is_reported():
    vary = GRID | {"b.orbit.eccentricity": [0, 0.6, 1]}
    here = sweep(world(*PAIR), vary, duration=300)
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        there = sweep(world(*PAIR), vary, duration=300, scheduler=cluster.scheduler_address)
        copies = [
            check_stability(world(*PAIR), duration=50, copies=6, scheduler=address).copies
            for address in (None, cluster.scheduler_address)
        ]
        assert copies[0] == copies[1]
        assert cluster.scheduler.n_tasks == len(here.cells) + copies[1].count
        with pytest.raises(InputError, match="went away"):
            many, address = {"b.orbit.radius": range(2, 2000)}, cluster.scheduler_address
            sweep(world(*PAIR), many, duration=3000, scheduler=address, progress=lambda _: cluster.close())
    assert there == here


def test_a_worker_without_this_source_is_named_and_the_scheduler_needs_none(tmp_path, monkeypatch):
    (tmp_path / "orbits.py").write_text("raise ModuleNotFoundError('No module named orbits')")
    with ExitStack() as stack:

        def start_bare(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
            process = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
            stack.enter_context(process)
            stack.callback(process.kill)

        def refusal(**options):
            with pytest.raises(InputError, match=r"worker at tcp://127.0.0.1:\d+ .* install") as raised:
                sweep(world(*PAIR), GRID, duration=1, scheduler=client.scheduler.address, **options)
            return str(raised.value)

        def join_late(*arguments):
            start_bare("worker", "--no-nanny", "--nthreads", "1")
            return run_cells(*arguments)

        start_bare("scheduler", "--port", "0")
        client = stack.enter_context(Client(scheduler_file=tmp_path / "scheduler.json", set_as_default=False))
        run_cells = sweeping._run_cells
        monkeypatch.setattr(sweeping, "_run_cells", join_late)
        assert "No module named orbits" in refusal()
        monkeypatch.setattr(sweeping, "_run_cells", None)
        assert "No module named orbits" in refusal()
        client.run(exec, f"import sys; sys.path.insert(0, {str(Path(__file__).parents[3])!r})", {})
        monkeypatch.setattr("orbits.lab.stability.workers.cluster.source_checksum", lambda: 0)
        assert "another version" in refusal()


@pytest.mark.parametrize("varied", [{"a.mass": (1, 2, 4)}, {"a.mass": (1, 2, 4), "b.mass": (1,)}])
def test_an_event_at_the_start_is_drawn_at_zero(monkeypatch, varied):
    figures = []
    monkeypatch.setattr(map_plot, "save_figure", lambda figure, _: figures.append(figure))
    cells = [Cell((), "unstable", "", time, 0, "collision") for time in (0, 30, 500)]
    settings = {Setting(*name.split(".")): values for name, values in varied.items()}
    map_plot.plot_map("w", 1000, settings, cells, WorldUnits(), "a.png")
    axes = figures[0].axes[0]
    (drawn,) = axes.collections
    if len(varied) == 1:
        assert drawn.get_offsets()[:, 1].tolist() == [0, 30, 500] and axes.get_ylim()[0] < 0
    else:
        assert drawn.get_array().tolist() == [[0, 30, 500]] and drawn.norm(0) == 0 < drawn.norm(30)


def test_excel_is_told_the_encoding_of_names_that_need_it(tmp_path):
    for name, start in [("Ø", "\ufeffØ.mass,"), ('a, "b"', '"a, ""b"".mass",'), ("a", "a.mass,")]:
        found = sweep(world(SUN, riding(name, 1e-3, 1)), {f"{name}.mass": [0, 1e-7, -1]}, duration=1)
        found.save_csv(tmp_path / "a.csv")
        assert (tmp_path / "a.csv").read_text(encoding="utf-8").startswith(start)


def test_an_absent_scheduler_is_reported(monkeypatch):
    monkeypatch.setattr("orbits.lab.stability.workers.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf, pytest.raises(InputError, match="cannot reach"):
        deaf.bind(("127.0.0.1", 0))
        sweep(world(*PAIR), GRID, duration=1, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (["Peble.mass=1,2"], 'did you mean "Pebble"'),
        (["Pebble.orbit.radus=1,2"], 'did you mean "orbit.radius"'),
        (["Pebble.position.x=1,2"], "starts on an orbit"),
        (["Pebble.mass=0,5:1,5:3"], "points for decimals"),
        (["Pebble.mass=1:2"], "cannot read"),
        (["Pebble.mass=1,nan"], "cannot read"),
        (["Pebble.mass=1,1e999"], "finite"),
        (["Pebble.mass=1AU,2AU"], "needs a unit of mass"),
        (["Pebble.orbit.radius=0.2:0.6km:3"], "every value its unit"),
        (["Pebble.orbit.eccentricity=0m,1m"], "no unit"),
        (["Pebble.mass=0:2:3:log"], "above 0"),
        (["Pebble.mass=1:2:9999999999"], "limit"),
        (["Pebble.mass=1:2:1000", "Halo.mass=1:2:1000"], "limit"),
        (["Pebble.mass=1", "pebble.Mass=2"], "two different"),
        (["Pebble.mass=1", "Halo.mass=1", "Dune.mass=1"], "two different"),
    ],
)
def test_bad_grids(command, tmp_path, vary, message):
    status, _, errors = command("sweep", *(f"--vary={axis}" for axis in vary))
    assert status == 2 and message in errors
    assert list(tmp_path.iterdir()) == []


def test_a_value_beyond_any_key_is_refused_before_it_can_overflow_the_plot():
    with pytest.raises(InputError, match=r"at most 1e\+45"):
        sweep(world(*PAIR), {"b.orbit.radius": [1e308, -1e308]}, duration=1)


def test_a_station_is_judged_only_in_the_cells_whose_planets_hold():
    station = {"name": "station", "mass": 0, "radius": 1e-5, "orbit": {"at": "L4", "of": "a"}}
    vary = {"b.orbit.radius": [1.1, 1.3, 2.5]}
    bare, crewed = (sweep(world(*PAIR, *more), vary, duration=600).cells for more in ((), (station,)))
    assert bare[0].verdict == "unstable" and crewed[0] == bare[0]
    for cell in crewed:
        planets = *PAIR[:2], riding("b", 1e-3, *cell.values, phase=180)
        report = check_stability(world(*planets, station), duration=600)
        assert (cell.verdict, cell.reason) == (report.verdict, report.reason)
    assert [run.watched.method for run in report._found.outcome.runs] == ["wisdom-holman"] * 2


def test_a_first_journal_of_lantern_outlives_its_new_station(cases, tmp_path):
    journal = shutil.copy(cases / "format-1-lantern.cells.jsonl", tmp_path)
    vary = {
        "Pebble.orbit.radius": [200, 366.66666666667, 533.33333333333, 700],
        "Pebble.orbit.inclination": [0, 60, 180],
    }
    resumed, fresh = (sweep("lantern", vary, orbits=5, journal=path, jobs=1) for path in (journal, None))
    # Six were lost, and two were stable with room to spare.
    assert resumed.resumed == 8
    assert [cell.verdict for cell in resumed.cells] == [cell.verdict for cell in fresh.cells]
