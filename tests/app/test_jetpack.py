import numpy as np
import pytest

from orbits import Site
from orbits.game.jetpack import ceiling
from tests.app.playing import hold, press, run


@pytest.mark.parametrize("name", ["Meadow", "Pebble", "Cinder", "Halo"])
def test_holding_jump_climbs_to_a_hover_and_letting_go_comes_down_again(session, name):
    player, body = session.player, session.game.world.body(name)
    player.move_to(Site(name, -60, 10))
    session.kernels_ready = False  # no paths are needed
    press(session, "jump")
    for _ in range(30):
        run(session, 1, fps=4)
        assert player.body == name
    assert np.linalg.norm(player.local_position) == pytest.approx(ceiling(body), abs=1)
    session.let_go()
    run(session, 25, fps=4)
    assert player.grounded and player.body == name


def test_full_jets_leave_a_planet(session):
    hold(session, "jump run", 7, fps=4)
    assert session.player.body is None
