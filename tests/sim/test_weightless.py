import math

import pytest

from orbits import Simulation, Site
from orbits.sim.physics.player_controls import JUMP_SPEED, RUN_SPEED
from tests.game.helpers import HOME, SUN, small_world

PLACES = {
    "alone": {"parent": "Sun", "orbit": {"radius": 9000}},
    "spinning": {"parent": "Sun", "orbit": {"radius": 9000}, "day": 60},
    "in a planet's pull": {"parent": "Home", "orbit": {"radius": 180}},
}


def on_mote(place):
    return Simulation(small_world(SUN, HOME, {"name": "Mote", "radius": 20, "mass": 0, **PLACES[place]}))


def away(sim, thing):
    return math.dist(thing.position, sim.world.position("Mote", sim.time))


@pytest.mark.parametrize("place", PLACES)
def test_boots_hold_one_to_a_weightless_body_standing_or_running_round_it(place):
    sim = on_mote(place)
    player = sim.add_player(site := Site("Mote", 10, 40))
    sim.step(3600)
    assert math.dist(player.position, sim.world.locate(site, sim.time)[0]) < 0.01
    player.controls.move, player.controls.run = (0, 1), True
    for _ in range(25):
        sim.step(60)
        assert player.grounded and player.body == "Mote" and away(sim, player) == pytest.approx(20, abs=1e-3)
    assert player.walked == pytest.approx(25 * RUN_SPEED, rel=0.03)


def test_one_who_bumps_into_it_stays_and_one_who_jumps_goes_at_full_speed():
    sim = on_mote("alone")
    player = sim.add_player(Site("Mote", 90, 0, 10))
    player.push((1, 0, -5))
    sim.step(600)
    assert player.grounded and away(sim, player) == pytest.approx(20, abs=1e-3)
    player.controls.jump = True
    sim.step(120)
    assert away(sim, player) == pytest.approx(20 + 2 * JUMP_SPEED, abs=0.05)
