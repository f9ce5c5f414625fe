"""Time and memory at ten times the usual bodies, projectiles, run length, cells and triangles.

A job's peer is the usual size, times what the work itself grows by: ten, a hundred where every pair counts,
or one where nothing should. Memory is the peak that Python and NumPy allocate, which is all but the code.
"""

import itertools
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import tomlkit
import trimesh

from benchmarks.bench_tick import busy
from benchmarks.timing import Comparison, side_by_side
from orbits import Simulation, Site, aim, check_stability, load_world
from orbits.game.actions import Fire, Look
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.lab import sweep

Job = Callable[[], object]
HERE, THERE = Site("Meadow", 15, 125, height=2), Site("Dune", 40, 0)
_LEEWAY = 0.8  # for the noise of timing
_NEEDS = {1: "the usual size", 10: "ten times the usual", 100: "a hundred times the usual"}


def peak_megabytes(job: Job) -> float:
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def tenfold(name: str, job_of: Callable[[int], Job], usual: int, need: int = 10) -> Comparison:
    jobs = job_of(usual), job_of(10 * usual)
    small, large = side_by_side(*jobs, rounds=2)
    note = "grew {:.1f}×; {:.3g} MB to {:.3g} MB".format(large / small, *map(peak_megabytes, jobs))
    return Comparison(name.format(10 * usual), large, _NEEDS[need], need * small, _LEEWAY, note)


def loading(path: Path) -> Job:
    return lambda: Simulation(load_world(path))


def bodies(folder: Path) -> Iterator[Comparison]:
    def file(count: int) -> Path:
        """Lantern's own bodies, and small hilly planets beyond them."""
        data = load_world("lantern").spec.model_dump(exclude_unset=True, exclude_none=True)
        for number in range(count - len(data["body"])):
            planet = {"name": f"R{number}", "parent": "Lantern", "radius": 20, "surface_gravity": 0.01}
            orbit = {"radius": 45_000 * 1.03**number, "phase": 97 * number}
            data["body"].append(planet | {"orbit": orbit, "terrain": {"hills": 2}})
        (path := folder / f"{count}-bodies.toml").write_text(tomlkit.dumps(data), encoding="utf-8")
        return path

    def world(count: int):
        return load_world(file(count))

    yield tenfold("Load {} bodies", lambda count: loading(file(count)), 10)
    yield tenfold("60 ticks among {} bodies", lambda count: partial(busy(world(count)).step, 60), 10)
    yield tenfold(
        "Aim among {} bodies", lambda count: partial(aim, world(count), HERE, THERE, max_speed=200), 10
    )
    yield tenfold(
        "Stability of {} bodies", lambda count: partial(check_stability, world(count), orbits=30), 10, 100
    )


def projectiles(folder: Path) -> Iterator[Comparison]:
    world = load_world("lantern")

    def saving(count: int) -> Job:
        sim, path = busy(world, projectiles=count), folder / "projectiles.save"
        return lambda: (sim.save(path), Simulation.load(path))

    yield tenfold("Launch {:,} projectiles", lambda count: partial(busy, world, projectiles=count), 200)
    yield tenfold("60 ticks of {:,} projectiles", lambda n: partial(busy(world, projectiles=n).step, 60), 200)
    yield tenfold("Save and load {:,} projectiles", saving, 200)


def run_length(folder: Path) -> Iterator[Comparison]:
    world = load_world("lantern")

    def play(seconds: int) -> Game:
        game = Game(world)
        for _ in range(seconds):
            game.apply(game.active_player, Look(25, 0))
            game.apply(game.active_player, Fire("bow", 0.5))
            game.step(60)
        return game

    def replaying(seconds: int) -> Job:
        play(seconds).recording.save(path := folder / f"{seconds}.replay")
        return lambda: Replay.open(path).step(60 * seconds)

    def released(seconds: int) -> Job:
        return lambda: world.released().position("Meadow", seconds)

    yield tenfold("Play and shoot for {:,} s", lambda seconds: partial(play, seconds), 120)
    yield tenfold("Replay {:,} s", replaying, 120)
    yield tenfold("Free bodies for {:,} s", released, 10_000)
    yield tenfold("Stability for {:,} orbits", lambda n: partial(check_stability, world, orbits=n), 1000)


def cells(folder: Path) -> Iterator[Comparison]:
    world, fresh = load_world("lantern"), (folder / f"{number}.jsonl" for number in itertools.count())

    def run(count: int, journal: Path | None = None):
        vary = {"Pebble.orbit.radius": np.linspace(290, 330, count // 5), "Pebble.orbit.phase": range(5)}
        return sweep(world, vary, orbits=2, jobs=1, journal=journal or next(fresh))

    def resuming(count: int) -> Job:
        run(count, journal := next(fresh))

        def resume_and_write() -> None:
            found = run(count, journal)
            found.save_csv(folder / "map.csv")
            found.plot(folder / "map.png")

        return resume_and_write

    yield tenfold("Sweep {} cells", lambda count: partial(run, count), 30)
    yield tenfold("Resume, tabulate and draw {} cells", resuming, 30)
    yield tenfold("{} copies", lambda n: partial(check_stability, world, orbits=2, copies=n, jobs=1), 30)


def triangles(folder: Path) -> Iterator[Comparison]:
    def file(count: int) -> Path:
        """Rolling ground, 60 m across, a little above a planet's."""
        side = round((count / 2) ** 0.5) + 1
        x, z = np.meshgrid(*[np.linspace(-30, 30, side)] * 2)
        vertices = np.stack([x, 0.5 * np.sin(x / 3) * np.cos(z / 4), z], axis=-1).reshape(-1, 3)
        corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
        faces = (corners + [0, side, 1, 1, side, side + 1]).reshape(-1, 3)
        trimesh.Trimesh(vertices, faces, process=False).export(folder / f"{count}.glb")
        field = {"name": "Field", "site": [0, 0, 3], "model": f"{count}.glb"}
        planet = {"name": "Home", "radius": 200, "surface_gravity": 9.8, "structure": [field]}
        (path := folder / f"{count}.toml").write_text(tomlkit.dumps({"body": [planet]}), encoding="utf-8")
        return path

    def on_the_mesh(pace: float, count: int) -> Job:
        sim = Simulation(load_world(file(count)))
        player = sim.add_player(Site("Home", 1, 1, height=5))
        sim.step(120)
        assert player.grounded and np.linalg.norm(player.position) > 202
        player.controls.move, player.controls.turn = (0, pace), (pace, 0, 0)
        return partial(sim.step, 60)

    def aiming(count: int) -> Job:
        ends = Site("Home", -5, -5, height=6), Site("Home", 5, 5, height=6)
        return partial(aim, load_world(file(count)), *ends, max_speed=30)

    yield tenfold("Load {:,} triangles", lambda count: loading(file(count)), 20_000)
    # A foot covers ten times as many triangles when they are a tenth of the size.
    yield tenfold("60 ticks standing on {:,} triangles", partial(on_the_mesh, 0.0), 20_000)
    yield tenfold("60 ticks walking on {:,} triangles", partial(on_the_mesh, 1.0), 20_000)
    yield tenfold("Aim over {:,} triangles", aiming, 20_000)


def comparisons() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        for kind in (bodies, projectiles, run_length, cells, triangles):
            yield from kind(Path(folder))
