import numpy as np
import pytest

from orbits import Site, predict
from orbits.app.view.surfaces import surface_of
from orbits.world.ground import grid_directions
from orbits.world.site import site_toward


def dropped_on(world, site):
    position, velocity = world.locate(Site(site.body, site.latitude_deg, site.longitude_deg, 0.05), 0)
    return predict(world, position, velocity, duration=2).hit


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        ("Meadow", {"grass", "sand", "snow", "water"}),
        ("Cinder", {"rock", "lava"}),
        ("Dune", {"sand"}),
    ],
)
def test_ground_is_called_what_it_looks_like(lantern, body, seen):
    hits = [dropped_on(lantern, site_toward(body, tuple(way))) for way in grid_directions(5)]
    ground = [(surface_of(lantern, hit).name, hit.local_position) for hit in hits if hit.part == "ground"]
    assert {name for name, _ in ground} == seen
    sea_level = lantern.terrains[lantern.body(body).index].sea_level
    for name, point in ground:
        assert (name in ("water", "lava")) == (np.linalg.norm(point) < sea_level)
        assert name != "snow" or abs(point[2]) > 0.9 * np.linalg.norm(point)


def test_a_cliff_on_a_grassy_world_is_rock(make_world):
    terrain = {"hills": 30, "hill_size": 40, "material": "grass"}
    world = make_world(
        {"name": "A", "radius": 80, "surface_gravity": 9, "terrain": terrain, "look": {"cliff": "#777777"}}
    )
    ways = grid_directions(5) + 0.01
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    by_slope = ways[np.vecdot(world.ground("A", ways)["normal"], ways).argsort()]
    hits = [dropped_on(world, site_toward("A", tuple(way))) for way in by_slope[[0, -1]]]
    assert [surface_of(world, hit).name for hit in hits] == ["rock", "grass"]
