import numpy as np
import pytest

from orbits import InputError, Simulation, Site, load_world, parse_world, predict

MISUSES = {
    "world must be a World": lambda world: Simulation("lantern"),
    "world must be a World from": lambda world: predict("lantern", (0, 0, 0), (0, 0, 0), duration=1),
    "path or a shipped name": lambda world: load_world(None),
    "data must be a dictionary": lambda world: parse_world("lantern"),
    "site must be a Site": lambda world: world.locate(("Meadow", 0, 0), 0),
    "body must be a name": lambda world: Site(world.body("Meadow"), 0, 0),
    "offset is for a cabin": lambda world: Simulation(world).add_player(Site("Meadow", 0, 0), (0, 0, 5)),
    "ticks must be a whole number": lambda world: Simulation(world).step(0.5),
    "not inf": lambda world: Simulation(world).step(float("inf")),
}


@pytest.mark.parametrize("message", MISUSES)
def test_a_wrong_argument_is_refused_by_name(smooth_lantern, message):
    with pytest.raises(InputError, match=message):
        MISUSES[message](smooth_lantern)


@pytest.mark.parametrize("ticks", [30, 0.5 * 60, np.int32(30), np.float32(30)])
def test_a_whole_number_of_ticks_may_be_of_any_type(void, ticks):
    sim = Simulation(void)
    sim.step(ticks)
    assert sim.time == 0.5
