import numba
import numpy as np

from ballistics.kernels import cache, kernel
from ballistics.kernels.uncompiled import standing_in
from orbits.app.play import warmup
from orbits.app.play.warmup import Warmup, if_cached
from orbits.game.actions import Fire, Hold
from orbits.game.game import Game
from orbits.sim import simulation


def test_a_job_that_would_compile_is_refused_and_can_be_run_later():
    double = numba.njit(lambda x: 2 * x)
    assert if_cached(lambda: double(4)) is None and not double.signatures
    assert double(4) == if_cached(lambda: double(4)) == 8


def test_without_a_cache_the_window_compiles_for_itself_and_says_so(session, home, monkeypatch):
    first, extra = numba.njit(lambda: 1), numba.njit(lambda: True)
    (home / "file").touch()
    monkeypatch.setattr(cache, "FOLDER", home / "file" / "kernels")
    monkeypatch.setattr(warmup, "use_first", lambda session: first() and session)
    monkeypatch.setattr(warmup, "use_extras", lambda game: extra())
    monkeypatch.delattr(warmup, "Compiler")
    shown = []
    assert Warmup(shown.append).session(lambda: session) is session and session.kernels_ready
    assert first.signatures and extra.signatures and shown
    assert str(cache.FOLDER) in session.messages.shown[-1].text


def test_python_stands_in_for_the_tick_and_then_hands_over(lantern, monkeypatch):
    def play(game):
        game.apply(game.active_player, Hold(move=(0, 1), jump=True))
        (arrow,) = game.apply(game.active_player, Fire("bow", 0.5))
        game.step(40)
        return np.array([game.active_player.position, arrow.position, game.ship.position])

    compiled, fresh = play(Game(lantern)), kernel(simulation.run_ticks.py_func)
    monkeypatch.setattr(simulation, "run_ticks", fresh)
    with standing_in("orbits.sim."):
        stood_in = play(game := Game(lantern))
    assert not fresh.signatures and np.abs(stood_in - compiled).max() < 1e-9
    game.step()
    assert fresh.signatures
