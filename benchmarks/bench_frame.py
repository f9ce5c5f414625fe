"""Python's share of a frame in the busiest scenes, beside its budget and the time that drawing takes."""

import statistics
import tempfile
import time
from pathlib import Path

import orbits
from benchmarks.timing import Comparison, report
from orbits.app.display import open_display
from orbits.app.hud.hud import Hud
from orbits.app.play.desk import Desk
from orbits.app.play.session import Session
from orbits.app.play.settings import SettingsFile
from orbits.app.play.warmup import use_extras
from orbits.app.shell import Shell
from orbits.game.game import MAX_CREW, Game
from orbits.sim.simulation import POOL_SIZE

SIZE = (1280, 720)
BUDGET = 4e-3
FRAMES = 120


def tap(shell, *keys):
    for key in keys:
        shell.key(key, True)
        shell.key(key, False)


def crowded(world):
    """A full crew, a full pool of arrows in the air, and a lock on the moon."""
    game = Game(world)
    for _ in range(MAX_CREW):
        game.add_crew()
    game.look(0, 60)
    while len(game.sim.projectiles) < POOL_SIZE:
        game.fire("volley", 0.6)
        game.look(25, 0)
    game.look(10, -66)
    game.lock_on("Pebble")
    return Session(game)


def aiming(shell):
    """Walking in third person, with assist solving and previewing a shot in every frame."""
    tap(shell, "v", "tab")
    shell.key("d", True)


def flying(shell):
    game = shell.session.game
    game.player.move_to(game.ship, (0, 1.2, 0))
    tap(shell, "f", "v", "g")


def on_the_map(shell):
    flying(shell)
    tap(shell, "m", "tab", "tab", "1", "2", "3")


def warping(shell):
    tap(shell, *"......")


def timed_frames(base, shell):
    """Python's seconds of CPU for each frame at 60 a second, and the renderer's seconds by the clock."""
    for _ in range(FRAMES):
        start = time.thread_time()
        shell.frame(1 / 60)
        python, start = time.thread_time() - start, time.perf_counter()
        base.graphicsEngine.render_frame()
        yield python, time.perf_counter() - start


def comparisons():
    world, base = orbits.load_world(), open_display(SIZE, offscreen=True)
    renderer = base.win.get_gsg().get_driver_renderer().split()[0]
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(crowded(world))
        shell = Shell(base, Hud(base.win, base.render2d), desk, SettingsFile(Path(folder, "settings.toml")))
        use_extras(desk.session.game)
        for scene in (aiming, flying, on_the_map, warping):
            desk.session = crowded(world)
            shell.frame(1 / 60)
            scene(shell)
            for _ in range(30):
                shell.frame(1 / 60)
            python, drawing = zip(*timed_frames(base, shell))
            slow, drawn = 1e3 * statistics.quantiles(python, n=20)[-1], 1e3 * statistics.median(drawing)
            note = f"95th percentile {slow:.1f} ms; {renderer} draws it in {drawn:.0f} ms"
            job = f"Python's share of a frame, {scene.__name__.replace('_', ' ')}"
            yield Comparison(job, statistics.mean(python), "its budget", BUDGET, 1, note)
        shell.close()
    base.destroy()


if __name__ == "__main__":
    report(comparisons())
