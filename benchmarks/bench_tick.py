"""A busy tick beside one plain NumPy evaluation of the field, and how a tick grows with what is in it."""

from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Comparison, side_by_side
from orbits import Simulation, Site, load_world, parse_world


def numpy_field(world):
    """Gravity at a point and time, as one would first write it."""
    bodies = world.tables(0, 0).bodies
    gm, radius, e, rate = (bodies[key] for key in ("gm", "radius", "eccentricity", "rail_rate"))
    lineage = np.eye(len(bodies))
    for body in world.bodies:
        lineage[body.index] += lineage[body.parent.index] if body.parent else 0

    def newton(centres, point):
        offsets = centres - point
        return gm / np.maximum(np.linalg.norm(offsets, axis=1), radius) ** 3 @ offsets

    def gravity(point, t):
        anomaly = mean = bodies["phase"] + rate * t
        for _ in range(4):
            anomaly = anomaly - (anomaly - e * np.sin(anomaly) - mean) / (1 - e * np.cos(anomaly))
        cos, sin = np.cos(anomaly)[:, None], np.sin(anomaly)[:, None]
        offsets = bodies["centre"] + bodies["major_axis"] * cos + bodies["minor_axis"] * sin
        centres = lineage @ offsets
        accelerations = lineage @ (-(rate**2)[:, None] * offsets / (1 - e[:, None] * cos) ** 3)
        u = np.clip(2 - np.linalg.norm(centres - point, axis=1) / bodies["gravity_radius"], 0, 1)
        correction = np.zeros(3)
        for i in np.flatnonzero(u * bodies["corrected"]):
            weight = u[i] ** 2 * (3 - 2 * u[i])
            correction = (1 - weight) * correction + weight * (accelerations[i] - newton(centres, centres[i]))
        return newton(centres, point) + correction

    return gravity


def busy(world, players=4, projectiles=20):
    """Half the players run on the ground and half ride a rolling ship; the arrows orbit above the air."""
    sim, random = Simulation(world), np.random.default_rng(0)
    centre, velocity = world.position("Meadow", 0), world.velocity("Meadow", 0)
    ship = sim.add_ship(centre + [0, 0, 190], velocity + [20, 0, 0])
    ship.controls.torque, ship.controls.damping = (0, 0.5, 0), True
    for number in range(players):
        player = sim.add_player(ship if number % 2 else Site("Meadow", 0, 360 * number / players))
        player.controls.move, player.controls.turn = (0, 0.4), (1 if number % 2 else 0.05, 0, 0)
    for _ in range(projectiles):
        out, along = np.linalg.qr(random.normal(size=(3, 2)))[0].T
        sim.launch(centre + 160 * out, velocity + 22.3 * along, kind="arrow")
    return sim


def with_more_bodies(world, count):
    data = world.spec.model_dump(exclude_none=True)
    for number in range(count - len(world.bodies)):
        orbit = {"radius": 30_000 + 500 * number, "eccentricity": 0.02, "phase": 97 * number}
        data["body"].append(
            {"name": f"R{number}", "parent": "Lantern", "radius": 20, "mass": 1e12, "orbit": orbit}
        )
    return parse_world(data)


def comparisons() -> Iterator[Comparison]:
    world = load_world("lantern")
    field, point = numpy_field(world), world.position("Meadow", 9) + [0, 0, 100]
    assert np.allclose(field(point, 9), world.gravity(point, 9))
    sim = busy(world)
    single, second, peer = side_by_side(sim.step, lambda: sim.step(60), lambda: field(point, 9))
    job = "4 players, a ship, 20 arrows"
    yield Comparison(f"Tick: {job}", single, "one NumPy field", peer, 2, f"{1 / 60 / single:.0f}× real time")
    yield Comparison(
        "The same, 60 ticks a call", second / 60, "one NumPy field", peer, 2, f"{1 / second:.0f}× real time"
    )
    for name, larger in {
        "bodies": busy(with_more_bodies(world, 70)),
        "players": busy(world, players=40),
        "projectiles": busy(world, projectiles=200),
    }.items():
        plain = busy(world)
        small, large = side_by_side(lambda s=plain: s.step(60), lambda s=larger: s.step(60))
        yield Comparison(f"Tick with ten times the {name}", large / 60, "ten plain ticks", 10 * small / 60, 1)
