import numpy as np
import pytest

from ballistics.kernels.vector import Vec
from orbits import Simulation, Site
from orbits.world.ground import grid_directions
from orbits.world.site import site_toward


def in_ship(ship, thing):
    return ship.rotation.inv().apply(thing.position - ship.position)


def momenta(ship, things):
    """Linear and angular, about the origin, from the public state alone."""
    turning = ship.rotation.apply(ship.inertia * ship.rotation.inv().apply(ship.angular_velocity))
    linear = [thing.mass * thing.velocity for thing in [ship, *things]]
    return np.sum(linear, axis=0), turning + np.cross([t.position for t in [ship, *things]], linear).sum(
        axis=0
    )


def test_a_restless_crew_changes_neither_momentum(void):
    sim, random = Simulation(void), np.random.default_rng(5)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    crew = [sim.add_player(ship, offset=(*random.uniform(-1, 1, 2), 0)) for _ in range(8)]
    balls = [sim.throw(player, random.normal(size=3) * 2 + (0, 3, 0), kind="ball") for player in crew[:2]]
    drift, exchanged = np.zeros(2), np.zeros(2)
    for _ in range(120):
        for player in crew:
            retreat = in_ship(ship, player)[1] < -1
            player.controls.move = (0, 1) if retreat else random.uniform(-1, 1, 2)
            player.controls.jump = not retreat and in_ship(ship, player)[1] > 1 and random.random() < 0.5
        sim.step(10)
        drift = np.maximum(drift, np.linalg.norm(momenta(ship, crew + balls), axis=1))
        exchanged = np.maximum(exchanged, np.linalg.norm(momenta(ship, []), axis=1))
    assert all(player.ship is ship for player in crew)
    assert (exchanged > 300).all() and (drift < 1e-9 * exchanged).all()


def test_a_crew_that_spills_out_and_kicks_off_the_hull_keeps_momentum_too(void):
    sim, random = Simulation(void), np.random.default_rng(1)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    crew = [sim.add_player(ship, offset=(random.uniform(-1, 1), -3, 0)) for _ in range(8)]
    drift, exchanged, kicks = np.zeros(2), np.zeros(2), 0
    for _ in range(400):
        for player in crew:
            player.controls.move, player.controls.jump = random.uniform(-1, (1, 0)), random.random() < 0.3
            kicks += player.ship is None and player.grounded and player.controls.jump
        sim.step()
        drift = np.maximum(drift, np.linalg.norm(momenta(ship, crew), axis=1))
        exchanged = np.maximum(exchanged, np.linalg.norm(momenta(ship, []), axis=1))
    assert kicks and (drift < 1e-9 * exchanged).all()


def test_without_the_reaction_a_standing_crew_drives_the_ship(void):
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    crew = sum(sim.add_player(ship, offset=(x, 1, 0)).mass for x in (-1, 0, 1.5))
    ship.reaction = False
    sim.step(300)
    assert ship.cabin_weight == pytest.approx(crew * 9.8)
    assert np.allclose(ship.velocity, (0, 0, -5 * crew * 9.8 / (ship.mass + crew)), rtol=0, atol=1e-12)


@pytest.mark.parametrize("thrust", [(0, 0, 0), (1, -1, 1)])
def test_someone_in_the_nose_does_not_turn_the_ship(void, thrust):
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    sim.add_player(ship, offset=(1, 3, 0))
    ship.controls.thrust = thrust
    sim.step(3600)
    assert ship.rotation.magnitude() < 1e-12


def test_a_torque_turns_the_ship_by_its_inertia(void):
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    ship.controls.torque = (0, 0.5, 0)
    sim.step(60)
    assert np.allclose(ship.angular_velocity, (0, 0.8, 0)) and np.allclose(
        ship.rotation.as_rotvec(), (0, 0.4, 0), atol=0.01
    )
    ship.controls.torque, ship.controls.damping = (0, 0, 0), True
    sim.step(180)
    assert np.linalg.norm(ship.angular_velocity) < 1e-6


@pytest.mark.parametrize("spin_up_ticks", [60, 360])
def test_a_tumbling_ship_keeps_its_energy(void, spin_up_ticks):
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (0, 0, 0))
    ship.controls.torque = (1, 0.3, 0.6)
    sim.step(spin_up_ticks)
    ship.controls.release()

    def energy():
        return ship.inertia @ ship.rotation.inv().apply(ship.angular_velocity) ** 2 / 2

    start = energy()
    sim.step(600 * 60)
    assert energy() == pytest.approx(start, rel=1e-3)


def hurtling(world):
    sim = Simulation(world)
    ship = sim.add_ship(world.position("Meadow", 0) + [0, 0, 400], (0, 300, 400))
    ship.controls.thrust, ship.controls.torque = (1, 1, 1), (0, 1, 0)
    return sim, ship


def on_a_slope(world):
    directions = grid_directions(25)
    slopes = np.degrees(
        np.arccos(np.einsum("ij,ij->i", world.ground("Meadow", directions)["normal"], directions))
    )
    for direction in directions[np.argsort(np.abs(slopes - 21))]:
        sim = Simulation(world)
        ship = sim.park_ship(site_toward("Meadow", direction))
        zenith = (ship.position - world.position("Meadow", 0)) / np.linalg.norm(
            ship.position - world.position("Meadow", 0)
        )
        if ship.rotation.apply([0, 0, 1]) @ zenith < np.cos(np.radians(20)):
            return sim, ship
    raise AssertionError("Meadow has no slope of 20°")


@pytest.mark.parametrize("scene", [hurtling, on_a_slope])
def test_standing_or_jumping_in_the_cabin_does_not_drift(lantern, scene):
    sim, ship = scene(lantern)
    stander, jumper = sim.add_player(ship, offset=(1, 1, 0)), sim.add_player(ship, offset=(-1, -1, 0))
    jumper.controls.jump = True
    starts, heights = np.array([in_ship(ship, stander), in_ship(ship, jumper)]), []
    for _ in range(200):
        sim.step(3)
        moved = [in_ship(ship, stander), in_ship(ship, jumper)] - starts
        assert np.linalg.norm(moved[0]) < 0.01 and np.linalg.norm(moved[1, :2]) < 0.01
        heights.append(moved[1, 2])
    assert max(heights) == pytest.approx(4.5**2 / (2 * 9.8), abs=0.01)
    assert np.allclose(stander.up, ship.rotation.apply([0, 0, 1]))
    assert (ship.landed == "Meadow") == (scene is on_a_slope)


def test_with_cabin_gravity_off_occupants_float_even_under_thrust(lantern):
    sim, ship = hurtling(lantern)
    ship.cabin_gravity = 0
    player = sim.add_player(ship, offset=(0, 0, 0.5))
    start = in_ship(ship, player)
    sim.step(120)
    assert np.allclose(in_ship(ship, player), start) and not player.grounded


def test_crossing_the_hatch_at_speed_changes_no_world_velocity(void):
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (300, 0, 400))
    player = sim.add_player(ship, offset=(0, -2, 0))
    player.controls.move = (0, -0.5)
    sim.step(20)

    def cross_over(inside, greatest_force):
        for _ in range(600):
            before = player.velocity
            sim.step()
            assert np.linalg.norm(player.velocity - before) <= greatest_force / 60 + 1e-9
            if (player.ship is ship) == inside:
                return
        pytest.fail("the player never crossed")

    # At a steady walk the only forces come from the slow turn that the walk gives the ship.
    cross_over(False, 0.1)
    coasting = player.velocity
    sim.step(60)
    assert np.allclose(player.velocity, coasting) and not player.grounded
    player.controls.move, player.controls.jet = (0, 0), (0, 0.2, 0.003)
    cross_over(True, np.hypot(0.2 * 17, 9.8))
    assert np.linalg.norm(player.velocity) == pytest.approx(500, abs=0.1)


@pytest.mark.parametrize("speed", [8, 300, 20_000])
@pytest.mark.parametrize("direction", [(1, 0, 0), (-1, 0.3, 0.1), (0, 1, 0), (0, 0, 1), (0.1, 0, -1)])
def test_the_hull_is_solid_from_inside_and_out(void, speed, direction):
    sim = Simulation(void)
    ship = sim.add_ship((0, 0, 0), (0, 500, 0))
    inner, outer = (sim.add_player(ship, offset=(0, 0.5, 0.3)) for _ in range(2))
    outer.record["cabin"], outer.record["position"] = -1, outer.position + 9 * np.array(direction)
    inner.push(np.multiply(direction, min(speed, 300)))
    outer.push(np.multiply(direction, -speed))
    shots = [
        sim.launch(
            np.multiply(direction, 10) + (0.5, -1.2, -0.3), ship.velocity - np.multiply(direction, speed)
        ),
        sim.launch((0.9, -1, 1.2), ship.velocity + np.multiply(direction, speed)),
    ]
    for _ in range(90):
        sim.step()
        assert outer.ship is None and (inner.ship is ship or abs(in_ship(ship, inner)[0]) < 1)
    assert [shot.hit.body for shot in shots] == ["Ship 1", "Ship 1"]


def test_a_ball_tossed_in_a_rolling_cabin_follows_a_plain_parabola(lantern):
    sim, ship = hurtling(lantern)
    player = sim.add_player(ship)
    sim.step(90)
    ball = sim.throw(player, ship.rotation.apply([0.5, 1, 4]), kind="ball")
    start = in_ship(ship, ball)
    sim.step(42)
    assert np.allclose(
        in_ship(ship, ball) - start, np.array([0.5, 1, 4]) * 0.7 - [0, 0, 4.9 * 0.7**2], atol=1e-9
    )


def test_a_shot_out_of_the_hatch_is_let_go_by_cabin_gravity(void):
    sim = Simulation(void)
    sim.add_ship((0, 0, 0), (0, 0, 0))
    shot = sim.launch(Vec(0.0, 0.0, 0.5), (0, -20, 0))
    sim.step(120)
    assert shot.hit is None and np.allclose(shot.velocity, (0, -20, -9.8 * 3.6 / 20), atol=1e-5)


def test_a_shot_hits_another_player_but_not_its_thrower(lantern):
    sim, start = Simulation(lantern), lantern.start
    archer = sim.add_player(start)
    sim.add_player(Site("Meadow", start.latitude_deg + 3, start.longitude_deg))
    arrow, lob = sim.throw(archer, 40 * archer.forward), sim.throw(archer, 4 * archer.up, kind="ball")
    sim.step(60)
    assert (arrow.hit.body, arrow.hit.material) == ("Player 2", "suit")
    assert lob.hit.body == "Player 1" and lob.hit.time > 0.5


@pytest.mark.parametrize(
    ("start", "way", "part", "material"),
    [
        ((1, 0, 0), (0, 0, -1), "floor", "wood"),
        ((1, 0, -4), (0, 0, 1), "belly", "metal"),
        ((0, 0, 0.5), (1, 0, 0), "window", "glass"),
        ((0, 0, 1), (0, 1, 0), "windscreen", "glass"),
        ((0, 0, 1), (0, 0, 1), "roof", "metal"),
    ],
)
def test_a_hit_on_a_ship_reports_what_that_side_is_made_of(void, start, way, part, material):
    sim = Simulation(void)
    sim.add_ship((0, 0, 0), (0, 0, 0))
    shot = sim.launch(start, np.multiply(way, 50))
    sim.step(30)
    assert (shot.hit.part, shot.hit.material) == (part, material)
