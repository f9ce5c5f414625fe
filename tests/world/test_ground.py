import numpy as np
import pytest

from ballistics.kernels.vector import vec
from orbits import load_world
from orbits.flight.scenery import Scenery
from orbits.world.ground import grid_directions, grid_triangles
from orbits.world.solids import solid_distance

GROUNDS = ["Cinder", "Meadow", "Pebble", "Dune", "Halo", "Frost"]


@pytest.mark.parametrize("name", GROUNDS)
def test_the_ground_is_the_mesh_and_never_below_the_radius(lantern, name):
    body, random = lantern.body(name), np.random.default_rng(0)
    terrain = lantern.terrains[body.index]
    corners = terrain.vertices[grid_triangles(terrain.detail)]
    inside = np.einsum("ij,ijk->ik", random.dirichlet([0.5] * 3, len(corners)), corners)
    points = np.concatenate([inside, terrain.vertices, corners.mean(axis=1)])
    distances = np.linalg.norm(points, axis=1)
    assert np.abs(lantern.ground(name, points / distances[:, None])["radius"] - distances).max() < 1e-9
    assert body.radius - 1e-9 <= distances.min() < body.radius + 0.1 < body.radius + 1 < distances.max()


@pytest.mark.parametrize(("detail", "cells"), [(4, None), (13, None), (40, 10), (36, 5)])
def test_the_mesh_covers_the_sphere_once_facing_out(detail, cells):
    a, b, c = grid_directions(detail)[grid_triangles(detail, cells)].transpose(1, 0, 2)
    triple = np.einsum("ij,ij->i", a, np.cross(b, c))
    solid_angles = 2 * np.arctan2(triple, 1 + (a * b + b * c + c * a).sum(axis=1))
    assert (solid_angles > 0).all() and solid_angles.sum() == pytest.approx(4 * np.pi)


def test_terrain_and_props_come_from_the_seed(lantern, make_world):
    again = load_world("lantern")
    assert all(np.array_equal(a.vertices, b.vertices) for a, b in zip(lantern.terrains, again.terrains))
    assert lantern.props == again.props
    first, second = (
        make_world({"name": "A", "radius": 30, "mass": 1, "terrain": {"hills": 4, "seed": seed}})
        for seed in (1, 2)
    )
    assert np.abs(first.terrains[0].vertices - second.terrains[0].vertices).max() > 1


def test_props_stand_on_dry_ground_away_from_the_start(lantern):
    meadow = lantern.body("Meadow")
    places = np.array([prop.position for prop in lantern.props[meadow.index]])
    distances = np.linalg.norm(places, axis=1)
    assert len(places) == sum(spec.count for spec in meadow.spec.props) - 1  # one gives way to the tower
    assert np.allclose(lantern.ground("Meadow", places / distances[:, None])["radius"], distances)
    assert distances.min() > lantern.terrains[meadow.index].sea_level
    assert np.linalg.norm(places - lantern.point_in_body(lantern.start), axis=1).min() > 27


def test_skipping_far_props_never_skips_the_nearest(lantern):
    from orbits.flight.space import nearest_surface, touch_ground

    tables = Scenery(lantern).space(0, 0)
    records = tables.world._replace(
        bodies=tables.world.bodies.view(np.recarray), solids=tables.world.solids.view(np.recarray)
    )
    space, meadow, random = (
        tables._replace(world=records),
        lantern.body("Meadow").index,
        np.random.default_rng(3),
    )
    own = records.solids[records.bodies[meadow].first_solid :][: records.bodies[meadow].solid_count]
    for solid in own[::20]:
        point = vec(solid.centre + random.normal(size=3) * 2)
        nearest = min(
            solid_distance(records.vertices, other, point, 0.0, np.inf)[0]
            for other in own
            if np.abs(other.centre - point).max() < 20
        )
        assert nearest_surface(space, meadow, point, 0.0).distance == min(
            nearest, touch_ground(space, meadow, point).distance
        )
