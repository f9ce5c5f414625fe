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
        ("Meadow", {"grass", "sand", "snow", "rock", "water"}),
        ("Cinder", {"rock", "lava"}),
        ("Dune", {"sand"}),
    ],
)
def test_ground_is_called_what_it_looks_like(lantern, body, seen):
    ways = grid_directions(20)
    slopes = np.vecdot(lantern.ground(body, ways)["normal"], ways)
    ways = np.concatenate([grid_directions(4), ways[slopes.argsort()[:10]]])
    hits = [dropped_on(lantern, site_toward(body, tuple(way))) for way in ways]
    ground = [(surface_of(lantern, hit).name, hit.local_position) for hit in hits if hit.part == "ground"]
    assert {name for name, _ in ground} == seen
    sea_level = lantern.terrains[lantern.body(body).index].sea_level
    for name, point in ground:
        assert (name in ("water", "lava")) == (np.linalg.norm(point) < sea_level)
        assert name != "snow" or abs(point[2]) > 0.9 * np.linalg.norm(point)
