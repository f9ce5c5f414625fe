import numpy as np
import pytest

from orbits import Simulation, Site
from orbits.sim.assist.targets import pick_target

EYE = np.array([0, 0, 51.6])


@pytest.fixture
def pick(make_world):
    """What is picked along a ray from Home's north pole, with Planet overhead and Moon between."""

    def pick(lock, moon_at, looking_at, planet_at=3000):
        bodies = [("Home", 50, (0, 0, 0)), ("Planet", 90, (0, 0, planet_at)), ("Moon", 25, moon_at)]
        sim = Simulation(
            make_world(*({"name": n, "radius": r, "mass": 0, "position": list(at)} for n, r, at in bodies))
        )
        player = sim.add_player(Site("Home", 90, 0))
        player.lock = lock
        return pick_target(sim, player, EYE, looking_at - EYE)

    return pick


@pytest.mark.parametrize("planet_at", [1000, 3000, 60_000])
@pytest.mark.parametrize("moon_at", [(0, 0, 200), (0, 0, 800), (12, 0, 800)])
def test_the_lock_is_aimed_at_through_a_body_in_front_of_it(pick, planet_at, moon_at):
    assert pick("Planet", moon_at, (0, 0, 900), planet_at).name == "Planet"
    assert pick(None, moon_at, (0, 0, 900), planet_at).name == "Moon"
    assert pick("Moon", moon_at, (0, 0, 900), planet_at).name == "Moon"


def test_a_speck_beside_the_ray_does_not_draw_it_off_the_lock(pick):
    spot = pick("Planet", (78, 0, 900), (50, 0, 910), planet_at=1000)
    assert (spot.name, spot.anywhere) == ("Planet", False)
    assert pick(None, (78, 0, 900), (50, 0, 910), planet_at=1000).name == "Moon"


def test_what_is_plainly_pointed_at_beats_the_lock(pick):
    assert pick("Planet", (200, 0, 900), (200, 0, 900)).name == "Moon"
    assert pick("Planet", (200, 0, 900), (0, 0, -900), planet_at=-3000).name == "Home"
