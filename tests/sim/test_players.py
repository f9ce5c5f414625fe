import numpy as np
import pytest

from ballistics.kernels.vector import Vec, vec
from orbits import InputError, Simulation, Site, World, parse_world
from orbits.sim.physics.player_controls import JUMP_SPEED, RUN_SPEED, UP_RATE, WALK_SPEED
from orbits.world.frames import local_point
from orbits.world.ground import grid_directions
from orbits.world.site import site_toward
from orbits.world.solids import Solid

BALL = {"name": "Ball", "radius": 60, "surface_gravity": 9.8}


def in_body(sim, player, name):
    return np.array(local_point(sim.world.frame(name, sim.time), vec(player.position)))


def steepest_site(world, name):
    directions = grid_directions(31)
    flatness = np.einsum("ij,ij->i", world.ground(name, directions)["normal"], directions)
    return site_toward(name, directions[flatness.argmin()])


def variant(world, kind):
    data = world.spec.model_dump(exclude_none=True)
    data["body"] = [body for body in data["body"] if body["name"] != "Moth"]
    for body, speed in zip(data["body"], [0, 9, -2, 25, 0.01, 4, -12]):
        body |= {key: [] for key in ("props", "structure", "zone")}
        if kind == "designer's speeds" and "orbit" in body:
            body["orbit"]["speed"] = speed
    return parse_world({**data, "motion": "free" if kind == "free" else "rails"})


@pytest.mark.parametrize("kind", ["rails", "designer's speeds", "free"])
def test_standing_for_ten_minutes_drifts_under_a_centimetre(lantern, kind):
    sim = Simulation(variant(lantern, kind))
    names = [body.name for body in sim.world.bodies if not body.star]
    sites = [Site(name, latitude, 77) for name in names for latitude in (90, 0, -90)]
    sites += [steepest_site(sim.world, name) for name in names]
    players = [sim.add_player(site) for site in sites]
    sim.step(10 * 60 * 60)
    for site, player in zip(sites, players):
        assert np.linalg.norm(player.position - sim.world.locate(site, sim.time)[0]) < 0.01, site
        assert player.grounded and player.body == site.body
        assert np.allclose(player.velocity, sim.world.locate(site, sim.time)[1], atol=1e-6)


@pytest.mark.parametrize("spin", [{}, {"day": 90, "axial_tilt": 30}, {"day": -200}])
def test_a_lap_over_both_poles_comes_back(make_world, spin):
    sim = Simulation(make_world({**BALL, **spin}))
    player = sim.add_player(Site("Ball", 0, 25))
    start, path = in_body(sim, player, "Ball"), []
    player.controls.move = (0, 1)
    while sim.time < 2 * np.pi * 60 / WALK_SPEED + 1:
        sim.step(3)
        path.append(in_body(sim, player, "Ball"))
        assert player.grounded
    for landmark in ((0, 0, 60), (0, 0, -60), start):
        assert np.linalg.norm(path[200:] - np.array(landmark), axis=1).min() < 0.5


def test_pace_and_jump_height(make_world):
    sim = Simulation(make_world({**BALL, "radius": 1e5}))
    player = sim.add_player(Site("Ball", 0, 0))
    player.controls.move = (5, 5)
    sim.step(30)
    assert np.allclose(player.velocity, np.array([0, 1, 1]) * WALK_SPEED / np.sqrt(2), atol=1e-3)
    player.controls.run, player.controls.move = True, (0, -1)
    sim.step(40)
    assert np.allclose(player.velocity, (0, 0, -RUN_SPEED), atol=1e-3)
    player.controls.jump, heights = True, []
    for _ in range(50):
        sim.step()
        heights.append(np.linalg.norm(player.position) - 1e5)
        assert not player.grounded
    assert max(heights) == pytest.approx(JUMP_SPEED**2 / (2 * 9.8), abs=2e-3)


def test_a_fall_is_a_free_fall_to_the_last_millimetre(make_world):
    sim = Simulation(make_world({**BALL, "radius": 1e6}))
    player = sim.add_player(Site("Ball", 0, 0, 0.3))
    while not player.grounded:
        assert player.position[0] - 1e6 == pytest.approx(0.3 - 4.9 * sim.time**2, abs=1e-6)
        sim.step()
    assert sim.ticks == np.ceil(60 * np.sqrt(0.3 / 4.9))


def test_up_turns_no_faster_than_its_limit_even_to_the_opposite(make_world):
    weak = {"radius": 10, "surface_gravity": 0.01, "gravity_radius": 150}
    sim = Simulation(make_world({"name": "A", **weak}, {"name": "B", **weak, "position": [0, 0, 200]}))
    player = sim.add_player(Site("A", 90, 0, 60))
    player.push((0, 0, 15))
    forward, turns = player.forward, []
    for _ in range(6 * 60):
        before = player.up
        sim.step()
        turns.append(np.arctan2(np.linalg.norm(np.cross(before, player.up)), before @ player.up))
    assert max(turns) == pytest.approx(UP_RATE / 60) and sum(turns) == pytest.approx(np.pi)
    assert player.body == "B" and np.allclose([player.up, player.forward], [(0, 0, -1), forward])


@pytest.mark.parametrize("other", [[], [{"name": "B", "position": [0, 0, 200]}]], ids=["edge", "between"])
def test_hovering_at_a_boundary_does_not_flicker(make_world, other):
    weak = {"radius": 10, "surface_gravity": 1e-6, "gravity_radius": 150 if other else 100}
    sim = Simulation(make_world(*({**weak, **body} for body in [{"name": "A"}, *other])))
    player, sides, bodies = sim.add_player(Site("A", 90, 0, 89.7)), set(), set()
    for _ in range(600):
        player.controls.jet = (0, 0, 100 - player.position[2])
        sim.step()
        sides.add(player.position[2] > 100)
        bodies.add(player.body)
    assert sides == {True, False} and bodies == {"A"}


def test_in_empty_space_the_jets_push_six_ways_and_the_body_turns_freely(make_world):
    sim = Simulation(make_world({**BALL, "surface_gravity": 0, "gravity_radius": 0}))
    player = sim.add_player(Site("Ball", 0, 0, 1000))
    for _ in range(3):
        player.look(0, 60)
        sim.step(30)
    assert player.body is None and np.allclose(player.up, (-1, 0, 0))
    axes = np.array([np.cross(player.forward, player.up), player.forward, player.up])
    for jet in np.concatenate([np.eye(3), -np.eye(3)]):
        before, player.controls.jet = player.velocity, jet
        sim.step(60)
        assert np.allclose(player.velocity - before, 17 * jet @ axes)


@pytest.mark.parametrize(("lock", "matched"), [("Pebble", "Pebble"), (None, "Meadow")])
def test_matching_velocity_brings_a_player_to_rest_beside_a_body(lantern, lock, matched):
    sim = Simulation(lantern)
    player = sim.add_player(Site("Meadow", 80, 0, 300))
    player.lock, player.controls.match = lock, True
    sim.step(5 * 60)
    assert np.linalg.norm(player.velocity - lantern.velocity(matched, sim.time)) < 0.01


def test_props_are_solid(lantern):
    tree = next(prop for prop in lantern.props[lantern.body("Dune").index] if prop.kind == "cactus")
    site, sim = site_toward("Dune", tree.position), Simulation(lantern)
    player = sim.add_player(Site("Dune", site.latitude_deg - 2, site.longitude_deg))
    player.controls.move, player.controls.run, gaps = (0, 1), True, []
    for _ in range(90):
        sim.step()
        offset = in_body(sim, player, "Dune") - tree.position
        gaps.append(np.linalg.norm(np.cross(offset, site.up)))
    assert min(gaps) == pytest.approx(0.35 * tree.size + 0.35, abs=0.01)


@pytest.mark.parametrize(("degrees", "holds"), [(45, True), (60, False)])
def test_a_slope_is_climbed_or_slid_down_by_its_steepness(make_world, degrees, holds):
    from orbits.world.frames import turn

    slab = Solid(Vec(0.0, 0.0, 1e4), Vec(30.0, 30.0, 0.1), attitude=turn(Vec(0.0, np.radians(degrees), 0.0)))
    world: World = make_world({**BALL, "radius": 1e4}).with_fixtures([("Ball", slab)])
    sim = Simulation(world)
    player = sim.add_player(Site("Ball", 90 - np.degrees(2 / 1e4), 180, 4.5))
    player.look(180, 0)
    player.controls.move = (0, 1)
    sim.step(240)
    assert (player.position[2] > 1e4 + 6) == holds and player.grounded


@pytest.mark.parametrize("speed", [50, 2000, 20_000])
def test_no_speed_takes_a_player_through_a_moon(lantern, speed):
    sim = Simulation(lantern)
    player = sim.add_player(Site("Pebble", 70, 0, 41))
    up = player.up
    player.push(-speed * up)
    for _ in range(70):
        sim.step()
        offset = player.position - lantern.position("Pebble", sim.time)
        assert np.linalg.norm(offset) >= 25
        if np.linalg.norm(offset) < 30:
            assert offset @ up > 0
            return
    pytest.fail("the player never reached the moon")


def test_falling_into_the_star_returns_a_player_to_the_start(lantern):
    sim = Simulation(lantern)
    player = sim.add_player(Site("Lantern", 0, 0, 100))
    assert [event.kind for event in sim.step(120)] == ["burn", "return"]
    assert np.allclose(player.position, lantern.locate(lantern.start, sim.time)[0])


def test_the_state_does_not_depend_on_how_ticks_are_grouped(lantern):
    def play(group):
        sim = Simulation(lantern)
        player = sim.add_player(lantern.start)
        player.controls.move, player.controls.turn, player.controls.jump = (0.3, 1), (0.1, 0, 0), True
        ball = sim.throw(player, 12 * player.up + 5 * player.forward, kind="ball")
        for _ in range(1200 // group):
            sim.step(group)
        return np.concatenate([player.position, player.velocity, ball.position])

    assert np.array_equal(play(1), play(1200)) and np.array_equal(play(1), play(24))


def test_bad_arguments_are_refused_and_change_nothing(lantern):
    sim = Simulation(lantern)
    ship, player = sim.add_ship((0, 5000, 0), (0, 0, 0)), sim.add_player(lantern.start)
    for attempt in (
        lambda: sim.add_player(Site("Nowhere", 0, 0)),
        lambda: sim.add_player(Site("Meadow", 91, 0)),
        lambda: sim.add_player(ship, offset=(0, 40, 0)),
        lambda: sim.add_player((0, 0, 0)),
        lambda: sim.add_ship((0, 0), (0, 0, 0)),
        lambda: sim.step(-1),
        lambda: sim.step(0.5),
        lambda: setattr(player.controls, "move", (np.nan, 0)),
    ):
        with pytest.raises(InputError):
            attempt()
    with pytest.raises(AttributeError):
        player.controls.mvoe = (0, 1)
    assert (len(sim.state.players), len(sim.state.ships), sim.ticks) == (1, 1, 0)
