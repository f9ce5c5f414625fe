"""Python's share of a frame in the busiest scenes, beside its budget and the time that drawing takes."""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles

import orbits
from benchmarks.timing import Comparison, report
from orbits.app.app import App
from orbits.app.display import open_display
from orbits.app.hud.hud import Hud
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.app.play.settings import SettingsFile
from orbits.app.play.warmup import use_extras
from orbits.game.actions import AddCrew, Fire, Hold, LockOn, Look
from orbits.game.game import Game
from orbits.game.spawning import MAX_CREW
from orbits.sim.entities.registry import POOL_SIZE

SIZE = (1280, 720)
BUDGET = 4e-3
ROUNDS, FRAMES, SETTLING_FRAMES, DRAWN_FRAMES = 5, 180, 30, 20


def tap(app, *keys):
    for key in keys:
        app.key(key, True)
        app.key(key, False)


def crowded(world):
    """A full crew, a full pool of arrows in the air, and a lock on the moon."""
    game = Game(world)
    for _ in range(MAX_CREW):
        game.apply(game.active_player, AddCrew())
    game.apply(game.active_player, Look(0, 60))
    while len(game.sim.projectiles) < POOL_SIZE:
        game.apply(game.active_player, Fire("volley", 0.6))
        game.apply(game.active_player, Look(25, 0))
    game.apply(game.active_player, Look(10, -66))
    moon = next((body for body in world.bodies if body.gm and body.parent and body.parent.parent), None)
    game.apply(game.active_player, LockOn(moon and moon.name))
    return Session(game)


def aiming(app):
    """Walking in third person, with assist solving and previewing a shot in every frame."""
    tap(app, "v", "tab")
    app.key("d", True)


def in_a_level(app):
    """The same in `playground`, with its zones and the arrows of their gravity shown."""
    app.files.session = crowded(orbits.load_world("playground"))
    app.frame(1 / 60)
    aiming(app)
    tap(app, "u")


def searching(app):
    """With the signal finder and the telescope."""
    tap(app, "`", "\\")
    app.key("right", True)


def flying(app):
    game = app.session.game
    game.active_player.move_to(game.ship, (0, 1.2, 0))
    tap(app, "f", "v", "g")


def on_the_map(app):
    flying(app)
    tap(app, "m", "tab", "tab", "1", "2", "3")


def planning(app):
    """Coasting, on a map that turns and shows Lagrange points, with a burn being changed."""
    game = app.session.game
    game.active_player.move_to(game.ship, (0, 1.2, 0))
    tap(app, "f")
    for thrust, seconds in (((0, 0, 1), 4), ((0, 1, 0), 1.5)):
        game.apply(game.active_player, Hold(thrust=thrust))
        game.step(round(60 * seconds))
    tap(app, "7", "m", "4", "5")
    app.frame(1 / 60)
    tap(app, "b")
    app.key("]", True)


def warping(app):
    """At 100×, where nearly all of the time goes on a hundred ticks."""
    tap(app, *"......")


SCENES = aiming, in_a_level, searching, flying, on_the_map, planning, warping


def cpu_seconds(job):
    start = time.thread_time()
    job()
    return time.thread_time() - start


def measured(base, app, world, scene):
    """The median round. A software renderer empties the CPU's caches, so frames are timed both ways."""
    frame, rounds = partial(app.frame, 1 / 60), []
    for _ in range(1 if scene is warping else ROUNDS):
        app.files.session = crowded(world)
        frame()
        scene(app)
        rounds.append([cpu_seconds(frame) for _ in range(FRAMES)][SETTLING_FRAMES:])
    alone, between, whole = sorted(rounds, key=mean)[len(rounds) // 2], [], []
    for _ in range(DRAWN_FRAMES):
        start = time.perf_counter()
        between.append(cpu_seconds(frame))
        base.graphicsEngine.render_frame()
        whole.append(time.perf_counter() - start)
    renderer = base.win.get_gsg().get_driver_renderer().split()[0]
    note = (
        f"slowest round {1e3 * max(map(mean, rounds)):.1f} ms; "
        f"95th percentile {1e3 * quantiles(alone, n=20)[-1]:.1f} ms; drawn by {renderer}, "
        f"{1e3 * median(between):.1f} ms of a {1e3 * median(whole):.0f} ms frame"
    )
    job = f"Python's share of a frame, {scene.__name__.replace('_', ' ')}"
    return Comparison(job, mean(alone), "its budget", BUDGET, None if scene is warping else 1, note)


def comparisons():
    world, base = orbits.load_world(), open_display(SIZE, offscreen=True)
    with tempfile.TemporaryDirectory() as folder:
        files = SessionFiles(crowded(world))
        app = App(base, Hud(base.win, base.render2d), files, SettingsFile(Path(folder, "settings.toml")))
        use_extras(files.session.game)
        for scene in SCENES:
            yield measured(base, app, world, scene)
        app.close()
    base.destroy()


if __name__ == "__main__":
    report(comparisons())
