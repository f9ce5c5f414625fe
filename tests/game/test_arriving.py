import math

import numpy as np
import pytest

from orbits import predict
from orbits.game.actions import Travel
from orbits.game.game import Game
from tests.game.helpers import FAR, HOME, SUN, act, small_world


@pytest.mark.parametrize("time", [0, 77, 400])
def test_travel_leaves_one_facing_open_ground_with_the_ship_behind(lantern, time):
    game = Game(lantern, time)
    player = game.active_player
    for body in (body for body in lantern.bodies if body.gm and not body.star):
        act(game, Travel(body.name))
        toward_ship = game.ship.position - player.position
        assert toward_ship @ player.forward < 0.5 * np.linalg.norm(toward_ship) < 10, body
        hit = game.sim.preview(player, 1e5 * player.forward, kind="point", duration=1e-3).hit
        assert hit is None or math.dist(hit.position, player.eye) > 8, (body, hit.part)


def test_travel_leaves_one_facing_a_target_unless_a_wall_is_in_the_way():
    def arrive(**level):
        game = Game(small_world(SUN, HOME, FAR | level))
        act(game, Travel("Far"))
        return game, game.active_player

    game, player = arrive()
    side = np.cross(player.forward, player.up)
    near, far = (game.world.site_at("Far", player.eye + side * metres, 0) for metres in (9, 30))
    target = [{"name": "Bell", "site": [far.latitude_deg, far.longitude_deg, 1]}]
    assert arrive(target=target)[1].forward @ side == pytest.approx(1, abs=1e-3)
    wall = [{"site": [near.latitude_deg, near.longitude_deg, 1.5], "size": [1, 1, 4]}]
    game, player = arrive(target=target, structure=wall)
    assert predict(game.world, player.eye, 1e5 * player.forward, duration=1e-3).hit is None
    assert 0.5 < player.forward @ side < 0.99
