"""The quick stand-ins that a search uses, beside the real flights that they stand for."""

import math

import numpy as np
import pytest

from orbits import Site, aim, load_world, predict
from orbits.aiming import matching
from orbits.aiming.fan import Fan
from orbits.aiming.matching import CLOSE, match
from orbits.flight.prediction import Predictor
from orbits.flight.scenery import Scenery
from tests.aiming.known import variant
from tests.level.levels import level, piece, site

ENDS = Site("Meadow", 15, 125, 1.5), Site("Frost", 20, 40, 1)


def rejoined(throws, shot, error=0.003):
    """The rough launch that is found from a little way off an exact one."""
    guess = np.array([[*shot.velocity, *shot.hand.launch.arrival]]) * (1 + error)
    return match(throws.request.problem(throws.launch_time), np.array([shot.time]), guess, CLOSE).ends[0, :3]


@pytest.mark.parametrize("motion", ["rails", "free", "air"])
def test_sketches_alone_come_within_a_ten_thousandth_of_the_real_launch(motion, monkeypatch):
    if motion == "air":
        moonlet = {"name": "Mote", "parent": "Dune", "radius": 20, "surface_gravity": 2, "day": 90}
        moonlet |= {"orbit": {"radius": 300, "eccentricity": 0.3}, "air": {"drag": 0.01, "wind": 2}}
        world, ends = variant(moonlet), (ENDS[0], Site("Mote", 10, 0, 1))
    else:
        world, ends = variant(motion=motion), ENDS
    throws = aim(world, *ends, time=77, max_speed=150, kind="arrow")
    monkeypatch.delattr(matching, "fly_legs")
    assert throws, throws.reason
    for shot in throws:
        assert math.dist(rejoined(throws, shot), shot.velocity) < 1e-4 * shot.speed


def test_a_leg_through_a_zone_is_flown_in_earnest():
    ends, gust = (site((0, 0, 2)), site((0, 20, 2))), piece((0, 10, 10), [30, 6, 30], gravity=[9, 0, -9])
    throws = aim(level([gust]), *ends, max_speed=30)
    assert math.dist(rejoined(throws, throws.low), throws.low.velocity) < 1e-3
    assert math.dist(rejoined(aim(level([]), *ends, max_speed=30), throws.low), throws.low.velocity) > 0.3


@pytest.mark.parametrize(("aside", "near"), [(15, True), (60, False)])
@pytest.mark.parametrize("is_zone", [True, False])
def test_only_a_level_near_the_way_is_searched_as_one(aside, near, is_zone, monkeypatch):
    thing = piece((aside, 30, 8), 4, **{"gravity": [0, 0, 9]} if is_zone else {})
    world, volleys = level([thing] * is_zone, [thing] * (not is_zone)), []
    monkeypatch.setattr(Fan, "volley", lambda fan, number: volleys.append(number) or iter(()))
    ends = site((0, 0, 2)), site((0, 60, 2))
    refused = aim(world, *ends, max_speed=5)
    assert bool(volleys) == near
    assert refused.needed_speed == pytest.approx(aim(level([]), *ends, max_speed=5).needed_speed)


def test_a_moon_that_covers_the_target_only_at_the_launch_is_no_refusal(make_world):
    home = {"name": "Home", "radius": 100, "surface_gravity": 10}
    moon = {"name": "Moon", "parent": "Home", "radius": 10, "mass": 0, "orbit": {"radius": 200}}
    world, target = make_world(home, moon), Site("Home", 0, 0, 100)
    assert math.dist(world.locate(target, 0)[0], world.position("Moon", 0)) < 1
    assert aim(world, Site("Home", 0, -20, 1), target, max_speed=60)


def test_a_flight_that_runs_out_of_steps_says_so():
    world, predictor = load_world("lantern"), Predictor()
    launch = world.position("Meadow", 0) + (0, 0, 3000), world.velocity("Meadow", 0)
    predictor.start(world.kind("point"), *launch, 0.0)
    flight = predictor.run(Scenery(world), 5000.0, most_arcs=5)
    assert flight.cut_short and flight.times[-1] < 5000
    assert not predict(world, *launch, duration=5000).cut_short


@pytest.mark.parametrize(("aside", "searched"), [(0, True), (12, False)])
def test_a_throw_that_passes_a_structure_by_needs_no_volley(aside, searched, monkeypatch):
    volleys = []
    monkeypatch.setattr(Fan, "volley", lambda fan, number: volleys.append(number) or iter(()))
    aim(level([], [piece((aside, 15, 6), [4, 1, 12])]), site((0, 0, 2)), site((0, 30, 2)), max_speed=30)
    assert bool(volleys) == searched
