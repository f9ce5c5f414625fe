import itertools

import numpy as np
import pytest

from ballistics.kernels.vector import unit, vec
from orbits import Simulation, Site
from orbits.sim.parking import level_sites
from orbits.sim.ship_layout import ship_layout
from orbits.sim.start import SHIP_BEARING_DEG, ship_parking
from orbits.world.frames import local_point
from orbits.world.site import site_toward

GROUNDS = ["Cinder", "Meadow", "Pebble", "Dune", "Halo", "Frost"]
SUN = {"name": "Sun", "star": True, "radius": 1000, "surface_gravity": 150}


def in_body(ship, name):
    return np.array(local_point(ship.sim.world.frame(name, ship.sim.time), vec(ship.position)))


def clear_site(world, name, direction):
    return site_toward(name, level_sites(world, world.body(name), unit(vec(direction)), np.zeros((0, 3)))[0])


def trip(ship, destination):
    """Fly by autopilot, let the ship settle, and return the events."""
    assert ship.autopilot.engage(destination) is None
    events = []
    while ship.autopilot.phase:
        events += ship.sim.step(300)
    return events + ship.sim.step(300)


@pytest.mark.parametrize("name", GROUNDS)
def test_a_dropped_ship_rests_for_a_whole_orbit_and_takes_off(lantern, name):
    sim = Simulation(lantern)
    site = clear_site(
        lantern, name, local_point(lantern.frame(name, 0), vec(lantern.position(name, 0) + [0, 0, 1]))
    )
    ship = sim.add_ship(*lantern.locate(Site(name, site.latitude_deg, site.longitude_deg, 4), 0))
    assert sim.step(15 * 60) == [] and ship.landed == name
    start = in_body(ship, name)
    assert lantern.site_at(name, ship.position, sim.time).height == pytest.approx(2.3, abs=0.5)
    sim.step(round(60 * lantern.body(name).period))
    assert np.linalg.norm(in_body(ship, name) - start) < 0.01
    ship.controls.thrust = (0, 0, 1)
    sim.step(180)
    assert ship.landed is None and lantern.site_at(name, ship.position, sim.time).height > 50


def test_thrust_too_weak_to_lift_it_does_not_slide_the_ship(lantern):
    sim = Simulation(lantern)
    ship = sim.park_ship(*ship_parking(lantern, lantern.start))
    start, ship.controls.thrust = in_body(ship, "Meadow"), (0.05, 0.05, 0.1)
    sim.step(600)
    assert np.linalg.norm(in_body(ship, "Meadow") - start) < 0.05


def test_a_tree_stops_a_ship(make_world):
    world = make_world(
        {"name": "A", "radius": 500, "mass": 0, "props": [{"kind": "spire", "count": 1, "size": 3}]}
    )
    spire, sim = world.props[0][0], Simulation(world)
    up = np.array(unit(spire.position))
    ship = sim.add_ship(up * 30 + spire.position, -3 * up)
    assert sim.step(360) == [] and ship.velocity @ up > -2 and ship.touchdown_speed == pytest.approx(3)


@pytest.mark.parametrize("speed", [30, 900, 20_000])
def test_a_crash_at_any_speed_stops_on_the_near_side_then_returns_the_crew(lantern, speed):
    sim = Simulation(lantern)
    above = np.array([0, 0, 1])
    ship = sim.add_ship(
        lantern.position("Pebble", 0) + 55 * above, lantern.velocity("Pebble", 0) - speed * above
    )
    pilot = sim.add_player(ship)
    (crash,) = sim.step(90)
    assert crash.kind == "crash" and "Pebble" in crash.message and ship.wrecked
    assert in_body(ship, "Pebble")[2] > 25
    assert [event.kind for event in sim.step(150)] == ["return"]
    assert ship.landed == "Meadow" and not ship.wrecked and pilot.ship is None
    assert np.allclose(pilot.position, lantern.locate(lantern.start, sim.time)[0])


def test_flying_into_the_star_is_an_event(lantern):
    sim = Simulation(lantern)
    sim.add_ship((0, 1500, 0), (0, 0, 0))
    assert [event.kind for event in sim.step(600)] == ["burn", "return"]


def test_matching_velocity_holds_a_ship_beside_its_lock(lantern):
    sim = Simulation(lantern)
    ship = sim.add_ship((0, 20_000, 0), (50, 0, 90))
    ship.lock, ship.controls.match = "Cinder", True
    sim.step(30 * 60)
    assert np.linalg.norm(ship.velocity - lantern.velocity("Cinder", sim.time)) < 0.05


@pytest.mark.parametrize("time", [0, 411, 905])
def test_the_autopilot_lands_between_every_pair(lantern, time):
    for origin, destination in itertools.permutations(GROUNDS, 2):
        ship = Simulation(lantern, time).park_ship(
            clear_site(lantern, origin, (np.cos(time), 0.4, np.sin(time)))
        )
        assert [event.kind for event in trip(ship, destination)] == ["autopilot"], (origin, destination)
        assert ship.landed == destination and 0 < ship.touchdown_speed < 2


def test_the_autopilot_goes_round_a_star_that_is_squarely_in_the_way(make_world):
    planet = {"parent": "Sun", "radius": 60, "surface_gravity": 8}
    near, far = (
        {"name": n, **planet, "orbit": {"radius": 9000, "speed": 0, "phase": p}}
        for n, p in (("A", 0), ("B", 180))
    )
    sim = Simulation(make_world(SUN, near, far))
    ship, distances = sim.park_ship(Site("A", 0, 180)), []
    assert ship.autopilot.engage(Site("B", 0, 180)) is None
    while ship.autopilot.phase:
        sim.step(30)
        distances.append(np.linalg.norm(ship.position))
    sim.step(300)
    assert min(distances) > 3000 and ship.touchdown_speed < 2
    assert np.allclose(ship.position, (-9062.3, 0, 0), atol=0.3)


def test_the_autopilot_lands_in_a_free_world(lantern):
    ship = Simulation(lantern.released()).park_ship(*ship_parking(lantern, lantern.start))
    trip(ship, "Frost")
    assert ship.landed == "Frost"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"star": True}, "is a star"),
        ({"surface_gravity": 40}, "pulls at 40"),
        ({"radius": 2}, "too small"),
        ({"day": 10}, "spins too fast"),
        ({"orbit": {"radius": 2000}}, "too close to Sun"),
        ({"orbit": {"radius": 9000, "speed": 5}}, "too hard for the ship to follow"),
    ],
)
def test_the_autopilot_says_why_it_cannot(make_world, change, words):
    goal = {"name": "Goal", "parent": "Sun", "radius": 60, "surface_gravity": 8, "orbit": {"radius": 9000}}
    ship = Simulation(make_world(SUN, {**goal, **change})).add_ship((0, 20_000, 0), (0, 0, 0))
    assert words in ship.autopilot.engage("Goal") and ship.autopilot.phase is None


@pytest.mark.parametrize("start", [0, 700])
def test_the_autopilot_stops_beside_a_weightless_body(lantern, start):
    sim = Simulation(lantern, start)
    ship = sim.park_ship(*ship_parking(lantern, lantern.start))
    assert ship.autopilot.engage("Moth") is None
    while not (events := sim.step(6)):
        pass
    assert [event.message[:37] for event in events] == ["The autopilot has stopped beside Moth"]
    arm = lantern.position("Moth", sim.time) - ship.position
    assert 50 < np.linalg.norm(arm) < 80 and ship.rotation.apply((0, 1, 0)) @ arm > 0.99 * np.linalg.norm(arm)
    assert np.linalg.norm(lantern.velocity("Moth", sim.time) - ship.velocity) < 0.02


def test_the_journey_to_the_moon_by_controls_alone(lantern):
    sim = Simulation(lantern)
    player, ship = sim.add_player(lantern.start), sim.park_ship(*ship_parking(lantern, lantern.start))

    def place():
        return ship.rotation.inv().apply(player.position - ship.position)

    def until(is_done, control=lambda: None):
        for _ in range(60 * 60):
            if is_done():
                return
            control()
            position, velocity = player.position, player.velocity
            assert all(event.kind == "autopilot" for event in sim.step())
            assert np.linalg.norm(player.position - position - velocity / 60) < 0.15, "a cut or teleport"
        pytest.fail("the step was never completed")

    def wait(seconds):
        end = sim.time + seconds
        until(lambda: sim.time >= end)

    def jet_to(point):
        def control():
            carried = ship.velocity + np.cross(ship.angular_velocity, player.position - ship.position)
            wish = 2 * ship.rotation.apply(point - place()) - 3 * (player.velocity - carried)
            player.controls.jet = [np.cross(player.forward, player.up), player.forward, player.up] @ wish / 17

        return control

    player.look(SHIP_BEARING_DEG, 0)
    player.controls.move = (0, 1)
    until(lambda: player.can_sit)
    player.controls.release()
    assert player.sit()
    ship.controls.thrust, ship.controls.damping = (0, 0, 1), True
    until(lambda: ship.body is None)

    ship.controls.thrust, ship.controls.torque = (0, 0, 0), (0, 1, 0)
    away = ship.rotation.apply([0, 0, 1])
    until(lambda: ship.rotation.apply([0, 0, 1]) @ away < -0.99)
    ship.controls.thrust, ship.controls.torque = (0, 0.3, 0), (0, 0, 0)
    player.stand()
    player.controls.move = (1, 0)
    wait(1.5)
    assert player.grounded and player.up @ away < -0.9 and place()[0] == pytest.approx(1.65), "at the window"
    player.controls.move = (0, -1)
    until(lambda: place()[1] < -1)
    player.controls.move = (-0.5, 0)
    until(lambda: place()[0] < 0.1)

    ship.controls.thrust, player.controls.move = (0, 0, 0), (0, -0.5)
    until(lambda: place()[1] < -9)
    assert player.ship is None and not player.grounded
    player.controls.release()
    player.lock, player.controls.match = ship, True
    until(lambda: np.linalg.norm(player.velocity - ship.velocity) < 0.01)
    player.controls.release()
    until(lambda: player.ship is ship, jet_to(np.array([0, -2.5, -0.9])))
    player.controls.release()
    player.controls.move = (0, 1)
    until(lambda: player.can_sit)
    assert player.sit() and ship.autopilot.engage("Pebble") is None
    until(lambda: ship.landed)
    assert ship.landed == "Pebble" and ship.touchdown_speed < 2

    player.stand()
    player.controls.move = (0.3, -1)
    until(lambda: place()[1] < 1)
    player.controls.move = (-0.3, -1)
    until(lambda: place()[0] < 0.1)
    player.controls.move = (0, -1)
    until(lambda: place()[1] < -9 and player.grounded)
    assert player.body == "Pebble" and lantern.site_at("Pebble", player.position, sim.time).height < 1e-6


@pytest.mark.parametrize("radius", [1, 3, 4.5])
def test_a_ship_parked_on_a_world_that_fits_between_its_feet_rests_on_its_belly(make_world, radius):
    sim = Simulation(make_world({"name": "Speck", "radius": radius, "surface_gravity": 2}))
    ship = sim.park_ship(Site("Speck", 20, 30))
    belly = 0.25 - ship_layout().cabin.floor[2]
    assert np.linalg.norm(ship.position) == pytest.approx(radius + belly, abs=0.05)
    assert sim.step(120) == [] and ship.landed == "Speck"


@pytest.mark.parametrize(("speed", "rebound"), [(4, 0), (10, 3), (15, 6)])
def test_a_hard_landing_gives_back_a_share_of_what_the_legs_do_not_soak_up(make_world, speed, rebound):
    sim = Simulation(make_world({"name": "Slab", "radius": 5000, "mass": 0}))
    ship = sim.add_ship((0, 0, 5006), (0, 0, -speed))
    assert sim.step(90) == []
    assert ship.velocity[2] == pytest.approx(rebound, abs=0.3)


def test_a_ship_stays_on_a_weightless_body_until_it_thrusts(make_world):
    sim = Simulation(make_world({"name": "Mote", "radius": 20, "mass": 0, "day": 60}))
    ship = sim.park_ship(Site("Mote", 10, 40))
    before = np.linalg.norm(ship.position)
    sim.step(1200)
    assert ship.landed == "Mote" and np.linalg.norm(ship.position) == pytest.approx(before)
    ship.controls.thrust = (0, 0, 0.1)
    sim.step(120)
    assert np.linalg.norm(ship.position) > before + 4
