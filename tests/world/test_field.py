import numpy as np
import pytest

from orbits import Simulation, Site, predict
from orbits.world.site import site_toward

DIRECTIONS = {"forwards": (0, 1, 0), "backwards": (0, -1, 0), "away": (1, 0, 0), "toward": (-1, 0, 0)}


def reference_gravity(world, point, t):
    """The field, written out from its definition."""
    centres = {body: world.position(body.name, t) for body in world.bodies}

    def newton(x):
        return sum(b.gm * (p - x) / max(np.linalg.norm(p - x), b.radius) ** 3 for b, p in centres.items())

    correction = np.zeros(3)
    for body, centre in centres.items():
        acceleration = (world.velocity(body.name, t + 1e-4) - world.velocity(body.name, t - 1e-4)) / 2e-4
        u = np.clip(2 - np.linalg.norm(point - centre) / body.gravity_radius, 0, 1)
        weight = 0 if body.star else u * u * (3 - 2 * u)
        correction = (1 - weight) * correction + weight * (acceleration - newton(centre))
    return newton(point) + correction


@pytest.fixture(scope="module")
def hurried(make_world):
    """A planet driven round its star at 2° a second, which is over twice what gravity would give."""

    def build(corrected):
        planet = {
            "radius": 90,
            "surface_gravity": 9.8,
            "gravity_radius": 300,
            "orbit": {"radius": 9000, "speed": 2},
        }
        star = {"name": "Star", "star": True, "radius": 1000, "surface_gravity": 150}
        return make_world(star, {"name": "Planet", "parent": "Star", **planet}, rail_correction=corrected)

    return build


def test_the_field_matches_its_definition(smooth_lantern):
    random = np.random.default_rng(1)
    for body in smooth_lantern.bodies * 6:
        t = random.uniform(0, 3000)
        point = (
            smooth_lantern.position(body.name, t)
            + random.normal(size=3) * body.gravity_radius * random.random()
        )
        assert np.allclose(
            smooth_lantern.gravity(point, t), reference_gravity(smooth_lantern, point, t), atol=1e-7
        )


@pytest.mark.parametrize(
    ("corrected", "seconds"), [(False, [5.722, 6.153, 4.183, None]), (True, [8.104, 8.106, 7.929, 7.922])]
)
def test_time_to_leave_the_gravity_radius(hurried, corrected, seconds):
    world = hurried(corrected)
    for direction, expected in zip(DIRECTIONS.values(), seconds):
        position, velocity = world.locate(site_toward("Planet", direction, 1), 0)
        flight = predict(world, position, velocity + 40 * np.array(direction), duration=9)
        distances = np.linalg.norm(flight.points - world.track("Planet", flight.times)["position"], axis=1)
        if expected is None:
            assert distances.max() < 300 and flight.hit.body == "Planet"
        else:
            assert np.interp(300, distances, flight.times) == pytest.approx(expected, abs=1e-3)


def seconds_until(world, direction, press, is_done):
    sim = Simulation(world)
    player = sim.add_player(site_toward("Planet", direction))
    press(player.controls)
    sim.step()
    player.controls.jump = False
    while not is_done(player, np.linalg.norm(player.position - world.position("Planet", sim.time))):
        sim.step()
        assert sim.time < 30
    return sim.time


@pytest.mark.parametrize(
    ("press", "is_done"),
    [
        (lambda controls: setattr(controls, "jump", True), lambda player, _: player.grounded),
        (lambda controls: setattr(controls, "jet", (0, 0, 1)), lambda _, distance: distance > 300),
    ],
    ids=["jump", "jetpack"],
)
def test_players_take_as_long_forwards_as_backwards(hurried, press, is_done):
    forwards, backwards = (seconds_until(hurried(True), (0, y, 0), press, is_done) for y in (1, -1))
    assert forwards > 0.8 and forwards == pytest.approx(backwards, rel=0.01)


def test_drag_is_against_the_wind_and_fades_with_height(lantern):
    position, velocity = lantern.locate(Site("Dune", 0, 40, 0), 12)
    frame = lantern.frame("Dune", 12)
    up = (position - frame.origin) / np.linalg.norm(position - frame.origin)
    east = np.cross(frame.spin, up) / np.linalg.norm(frame.spin)
    at_radius = up * 60 + frame.origin
    still = np.cross(frame.spin, up * 60) + frame.velocity
    assert np.allclose(lantern.drag(at_radius, still, 12), east * 0.001 * 9**2)
    assert np.allclose(lantern.drag(at_radius, still + east * 9, 12), 0)
    pulls = [
        np.linalg.norm(lantern.drag(at_radius + up * h, velocity + up * 90, 12)) for h in (0, 10, 20, 31, 33)
    ]
    assert pulls == sorted(pulls, reverse=True) and pulls[-2] > pulls[-1] == 0
