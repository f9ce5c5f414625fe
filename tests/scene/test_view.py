"""The numbers behind a frame, against plain NumPy and closed forms."""

import numpy as np
import pytest

from ballistics.kernels.vector import Y_AXIS, ZERO, Vec, vec
from orbits import Simulation, parse_world
from orbits.app.scene.planets.body import describe_looks
from orbits.app.view.bodies import MOST_RESOLVED, BodiesInView, Frustum
from orbits.app.view.entities import MOST_COPIES, EntitiesInView, has_room_for_tool
from orbits.app.view.frame_view import FrameView
from orbits.app.view.points import CORNERS
from orbits.app.view.sightings import Lens, sight
from tests.scene.cameras import looking


def still(*bodies):
    keys = ("name", "radius", "position", "star")
    return parse_world({"body": [{"mass": 0, **dict(zip(keys, body))} for body in bodies]})


def seen_from_the_origin(world):
    in_view = BodiesInView(world)
    describe_looks(world, in_view.seen)
    in_view.update(FrameView(Simulation(world)), Frustum(ZERO, Y_AXIS, 0.7, 1e-3))
    return in_view


def test_only_the_nearest_shots_are_shapes_and_all_the_far_ones_glint():
    sim = Simulation(still(("Far", 1, [0, 0, 1e6])))
    in_view = EntitiesInView(sim.world)
    starts = np.random.default_rng(0).normal(0, 20, (3 * MOST_COPIES, 3))
    for number, start in enumerate(starts):
        sim.launch(start, (60, 0, 0), kind="arrow" if number >= 5 else "ball")
    sim.step()
    in_view.update(FrameView(sim, 0.25), Vec(0.0, 0.0, 3.0))
    distances = np.linalg.norm(starts + (0.25, 0, -3), axis=1)
    points, arrows, balls = in_view.copies()
    assert (points.number, arrows.number, balls.number) == (0, MOST_COPIES, 5)
    drawn = np.linalg.norm(arrows.places[:, :3], axis=1)
    assert sorted(drawn) == pytest.approx(sorted(distances[5:])[:MOST_COPIES], rel=1e-6)
    assert len(in_view.lights) == CORNERS * (distances > 15).sum()


def test_the_star_that_looks_larger_is_the_sun_and_a_moon_half_eclipses_it():
    big, near = ("Big", 300, [0, 0, 9000], True), ("Near", 100, [2000, 0, 0], True)
    # Its edge is 0.025 radians past the middle of a star whose radius is 0.05.
    moon = ("Moon", 50, [500 * np.cos(0.075), 500 * np.sin(0.075), 0])
    light = seen_from_the_origin(still(big, near, moon, ("Home", 5, [0, 0, -7]))).lights[-1]
    assert (*light["sun"], light["sun_size"]) == pytest.approx((1, 0, 0, 0.05))
    assert light["second_sun"][:3] == pytest.approx((0, 0, 1))
    assert light["second_colour"][:3] == pytest.approx(light["sun_colour"] * (300 / 9000) / 0.05)
    assert (light["eclipser_radius"], light["eclipsed"]) == pytest.approx((50, 0.5), abs=0.01)


def test_only_the_largest_bodies_in_view_are_more_than_points():
    row = [(f"P{k}", 10 + k, [100 * k - 1500, 5000, 0]) for k in range(30)]
    world = still(("Home", 5, [0, -20, 0]), ("Behind", 500, [0, -5000, 0]), *row)
    names = {world.bodies[index].name for index in seen_from_the_origin(world).resolved()}
    assert names == {"Home", *(f"P{k}" for k in range(31 - MOST_RESOLVED, 30))}


def test_sightings_are_where_the_camera_projects_them_unless_a_body_is_in_front():
    world = still(("Front", 10, [0, 100, 0]), ("Hidden", 5, [20, 400, 0]), ("Beside", 5, [60, 400, 0]))
    sim, camera = Simulation(world), looking(ZERO, (0.2, 1, 0.1), (0.3, 0, 1))
    ship = sim.add_ship((0, 50, 1), ZERO)
    lens = Lens(camera.position, camera.attitude, camera.zoom)
    found = sight(FrameView(sim), lens, np.array([body.radius for body in world.bodies]))
    assert [one.name for one in found if one.hidden] == ["Hidden"]
    for one, position in zip(found, [*world.motions(0)["position"], ship.position], strict=True):
        assert (one.x, one.y) == pytest.approx(camera.project(vec(position)))


def test_a_tool_seen_from_outside_has_room_only_clear_of_the_walls(void):
    sim = Simulation(void)
    player, room = sim.add_player(ship := sim.add_ship(ZERO, ZERO)), []
    for x, facing_deg in ((0, 90), (1.6, 90), (1.6, -90), (1.6, 180), (1.6, 0)):
        player.move_to(ship, (x, -1, 0))
        player.look(facing_deg, 0)
        room.append(has_room_for_tool(FrameView(sim), player))
    assert room == [True, False, True, False, True]
