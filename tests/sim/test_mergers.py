"""Free bodies that touch become one, as in the lab, and all that is on them goes somewhere sensible."""

import math

import numpy as np
import pytest

from orbits import Simulation, Site, lab, load_world

BALL = {"radius": 30, "surface_gravity": 5}
SUN = {"name": "Sun", "star": True, "radius": 100, "surface_gravity": 20}
HOME = {
    "name": "Home",
    "radius": 60,
    "surface_gravity": 9,
    "day": 2000,
    "terrain": {"hills": 4, "detail": 12},
    "props": [{"kind": "rock", "count": 40}],
}
STONE = {"name": "Stone", "radius": 12, "surface_gravity": 3, "position": [150, 0, 0]}
CROWD = (
    {"name": "A", **BALL, "velocity": [0, 1, 0]},
    {"name": "B", "radius": 20, "surface_gravity": 6, "position": [150, 20, 0], "velocity": [-2, 0, 1]},
    {"name": "C", "radius": 25, "surface_gravity": 4, "position": [-60, 260, 30], "velocity": [0, -1, 0]},
    {"name": "D", "radius": 10, "surface_gravity": 1, "position": [900, 0, 0], "velocity": [0, 3.5, 0]},
)


def collisions(sim, seconds):
    return [event for event in sim.step(round(60 * seconds)) if event.kind == "collision"]


def until_merged(sim):
    sim.step(math.ceil((sim.next_collision(100).time - sim.time) * 60))
    assert sim.world.mergers


def site_of(thing, body):
    return thing.sim.world.site_at(body, thing.position, thing.sim.time)


def totals(sim):
    gm = np.array([body.gm for body in sim.world.bodies])
    drift = gm @ sim.body_velocities
    volume = sum(body.radius**3 for body in sim.world.bodies)
    return [gm.sum(), volume, *drift, *(gm @ sim.body_positions - drift * sim.time)]


def test_several_mergers_keep_mass_volume_momentum_and_the_centre_of_mass(make_world):
    sim = Simulation(make_world(*CROWD, motion="free"))
    before = totals(sim)
    assert [event.merger.absorbed for event in collisions(sim, 90)] == ["B", "C"]
    assert totals(sim) == pytest.approx(before, rel=1e-7)
    assert [body.name for body in sim.world.bodies] == ["A", "D"]
    assert np.array_equal(sim.world.position("C", sim.time), sim.world.position("A", sim.time))


def test_the_game_and_the_lab_merge_alike(make_world):
    world = make_world(*CROWD, motion="free")
    sim, report = Simulation(world), lab.check_stability(world, duration=90, merge=True)
    sim.step(90 * 60)
    assert [(each.absorbed, each.survivor, each.time) for each in sim.world.mergers] == [
        (loss.name, loss.into, pytest.approx(loss.time, abs=1e-6)) for loss in report.losses
    ]
    constant = world.spec.gravitational_constant
    assert [(body.name, body.gm / constant, body.radius) for body in sim.world.bodies] == [
        (each.name, pytest.approx(each.mass), pytest.approx(each.radius)) for each in report.survivors
    ]
    (a, d), outer = sim.world.bodies, report.survivors[1]
    distance, speed = math.dist(*sim.body_positions), math.dist(*sim.body_velocities)
    assert 1 / (2 / distance - speed**2 / (a.gm + d.gm)) == pytest.approx(outer.semi_major_axis, rel=1e-6)


def test_hills_touch_when_the_lab_says_that_they_do():
    world = load_world("clockwork")
    merger, event = world.released().next_merger(0, 60), lab.check_stability(world, duration=60).events[0]
    assert (merger.survivor, merger.absorbed) == event.bodies
    assert merger.time == pytest.approx(event.time, abs=0.005)


@pytest.mark.parametrize(("miss", "merges"), [(1.99, True), (2.01, False)])
def test_no_speed_takes_one_body_through_another(make_world, miss, merges):
    speck = {"radius": 1, "mass": 0}
    shot = {"name": "B", **speck, "position": [-5000, miss, 0], "velocity": [7000, 0, 0]}
    sim = Simulation(make_world({"name": "A", **speck}, shot, motion="free"))
    times = [event.merger.time for event in collisions(sim, 1)]
    assert times == ([pytest.approx((5000 - math.sqrt(4 - miss**2)) / 7000)] if merges else [])


def test_the_forecast_is_the_merger_however_the_ticks_are_run(make_world):
    world = make_world(HOME, STONE, motion="free")
    whole, singly = Simulation(world), Simulation(world)
    coming = whole.next_collision(60)
    assert whole.next_collision(coming.time - 0.01) is None
    (event,) = collisions(whole, 12)
    assert [each for _ in range(720) for each in singly.step()] == [event]
    assert event.merger == coming and 0 <= event.time - coming.time < 1 / 60


def test_a_small_impact_scars_one_side_and_lifts_the_other(make_world):
    near, far = ({"name": name, "site": [0, east, 3]} for name, east in (("near", 0), ("far", 150)))
    home = HOME | {
        "structure": [each | {"shape": "box", "size": 2} for each in (near, far)],
        "zone": [each | {"shape": "sphere", "size": 4, "gravity": 0} for each in (near, far)],
        "target": [near, far],
    }
    world = make_world(home, STONE | {"target": [near]}, motion="free")
    sim = Simulation(world)
    safe, doomed, rider = map(
        sim.add_player, (Site("Home", 20, 170), Site("Home", 8, 0), Site("Stone", 0, 0))
    )
    ship = sim.park_ship(Site("Home", -30, -140))
    rider.lock = safe.lock = "Stone"
    box = world.locate(Site("Home", 0, 150, 6), 0)[0]
    arrow = sim.launch(box, -0.5 * box, kind="arrow")
    lost = sim.launch((165, 3, 0), (-30, 0, 0), kind="arrow")
    sim.step(60)
    assert (arrow.hit.part, lost.hit.body) == ("far", "Stone")
    places = [site_of(each, "Home") for each in (safe, ship, arrow)]
    (event,) = collisions(sim, 12)
    body, level = sim.world.body("Home"), sim.world.level
    assert event.stranded == (doomed, rider) and rider.lock == safe.lock == "Home"
    assert [each.name for each in (*level.structures[0], *level.targets[0], level.zones[0].shape)] == [
        "far"
    ] * 3
    assert 0 < len(sim.world.props[0]) < 40 and ship.landed == "Home" and arrow.hit.part == "far"
    for thing, was in zip((safe, ship, arrow), places):
        now = site_of(thing, "Home")
        assert np.allclose([*now.up, now.height / 60], [*was.up, was.height / 60], atol=1e-3)
    for player in (doomed, rider):
        assert player.grounded and not body.scarred(player.local_position)
    assert lost.stopped and site_of(lost, "Home").height < 1e-6
    assert math.dist(lost.position, sim.body_positions[0]) > body.radius


def test_twins_melt_whole_and_leave_everyone_in_orbit(make_world):
    sim = Simulation(make_world({"name": "A", **BALL}, {"name": "B", **BALL, "position": [0, 0, 150]}))
    walker, ship = sim.add_player(Site("A", -10, 0)), sim.park_ship(Site("B", 10, 180))
    pilot = sim.add_player(ship)
    sim.step(30)
    sim.release_rails()
    until_merged(sim)
    assert pilot.ship is ship and math.dist(pilot.position, ship.position) < 3
    radii = [math.dist(each.position, (0, 0, 75)) for each in (walker, ship)]
    assert min(radii) > 2 * sim.world.body("A").radius
    assert sim.step(40 * 60) == [] and pilot.ship is ship
    assert [math.dist(each.position, (0, 0, 75)) for each in (walker, ship)] == pytest.approx(radii, rel=0.02)


def test_a_planet_that_falls_into_its_star_leaves_its_moon_and_a_new_start(make_world):
    falling = {"name": "Icarus", "parent": "Sun", **BALL, "orbit": {"radius": 400, "period": 1e5}}
    moon = {
        "name": "Moon",
        "parent": "Icarus",
        "radius": 8,
        "mass": 1,
        "orbit": {"radius": 1500, "period": 900},
    }
    sim = Simulation(make_world(SUN, falling, moon, start={"body": "Icarus"}).released())
    player = sim.add_player(sim.world.start)
    assert [event.kind for event in sim.step(25 * 60)] == ["collision", "return"]
    assert sim.world.body("Moon").parent is sim.world.body("Sun")
    assert player.body == sim.world.start.body == "Moon"


def test_an_autopilot_bound_for_a_merging_body_lets_go(make_world):
    other = {"name": "Other", **BALL, "position": [0, 5000, 0]}
    sim = Simulation(make_world(STONE, HOME, other))
    bound, passing = sim.add_ship((0, -4000, 0), (0, 0, 0)), sim.add_ship((900, -4000, 0), (0, 0, 0))
    assert bound.autopilot.engage("Home") is None and passing.autopilot.engage("Other") is None
    passing.lock = bound
    sim.release_rails()
    until_merged(sim)
    assert (bound.autopilot.destination, passing.autopilot.destination) == (None, "Other")
    assert passing.lock is bound


def test_the_lab_takes_up_a_merged_world_where_the_game_has_it(make_world):
    world = make_world(*CROWD, motion="free")
    midway = world.merged(world.next_merger(0, 90))
    reports = (
        lab.check_stability(each, duration=90 - each.released_at, merge=True) for each in (world, midway)
    )
    whole, rest = (
        [(one.mass, one.radius, one.semi_major_axis) for one in each.survivors] for each in reports
    )
    assert rest[1] == pytest.approx(whole[1], rel=1e-6) and rest[0][:2] == pytest.approx(whole[0][:2])


def test_a_ring_that_falls_together_touches_on_time(make_world):
    """Past the first touch, its point masses meet in the middle and pair off, far too tightly to follow."""
    angles = np.arange(6) * math.tau / 6
    ring = [
        {"name": f"B{row}", "radius": 40, "gm": 14_400, "position": [x, y, 0.01 * (row == 2)]}
        for row, (x, y) in enumerate(zip(200 * np.cos(angles), 200 * np.sin(angles)))
    ]
    gm, share = 14_400 * sum(0.25 / np.sin(angles[1:] / 2)), 80 / 200
    fall = math.sqrt(200**3 / (2 * gm)) * (math.sqrt(share * (1 - share)) + math.acos(math.sqrt(share)))
    assert Simulation(make_world(*ring, motion="free")).next_collision(60).time == pytest.approx(fall)


@pytest.mark.parametrize("height", [900, 930, 960])
def test_a_speck_meets_a_giant_at_the_speed_of_its_fall_and_keeps_its_momentum(make_world, height):
    """At the ephemeris's next knot, it is already under the giant's ground."""
    speck = {"name": "Speck", "radius": 1, "gm": 1000, "position": [height, 0, 0], "velocity": [0, 0.1, 0]}
    world = make_world(SUN, speck, motion="free")
    merger, gm = world.next_merger(0, 200), 201_000
    speed = math.sqrt(0.1**2 + 2 * gm * (1 / 101 - 1 / height))
    assert math.hypot(*merger.velocity) == pytest.approx(speed, rel=1e-6)
    assert world.merged(merger).velocity("Sun", 200) * gm == pytest.approx([0, 100, 0], abs=1e-6)
