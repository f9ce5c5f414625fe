import numpy as np
import pytest

import ballistics as b
from ballistics.shooting import aim_off
from tests.ballistics.real_engines import ENGINES, flown
from tests.ballistics.reference import pull_toward

DT = 1 / 60
every_engine = pytest.mark.parametrize("name", ENGINES)


def in_its_space(name, *vectors):
    return [np.array(vector[:2] if ENGINES[name][1] == 2 else vector, float) for vector in vectors]


def misses(shots, engine, origin, gravity, drag=None):
    assert shots, shots.reason
    ends = [flown(engine, origin, shot.velocity, shot.time, gravity, drag) for shot in shots]
    return [np.linalg.norm(end - shot.impact) for end, shot in zip(ends, shots)]


@every_engine
@pytest.mark.parametrize("damped", [False, True])
def test_every_solver_hits_within_a_millimetre(name, damped):
    origin, target, g, wall = in_its_space(name, (1, 2, 0), (16, 3, 4), (1, -10, 0), (8, 7, 2))
    engine = b.Engine(name, DT, damping=(0.8 if name == "pymunk" else 0.06) if damped else None)
    values = {b.solve_speed: [26], b.solve_time: [1.71], b.solve_apex: [3], b.solve_angle: [50]}
    values |= {b.solve_ground_speed: [20], b.solve_wall: [wall], b.solve_min_speed: []}
    for solve, value in values.items():
        shots = solve(origin, target, *value, g, target_velocity=origin / 4, engine=engine)
        assert max(misses(shots, engine, origin, g)) < 1e-3, solve.__name__
    assert min(misses(b.solve_time(origin, target, 1.71, g), engine, origin, g)) > 0.03


@every_engine
def test_a_fixed_muzzle_speed_with_drag_at_each_tick(name):
    origin, target, g, wind = in_its_space(name, (0, 0, 0), (25, 2, 5), (0, -10, 0), (3, 0, -2))
    engine, drag = b.Engine(name, DT), b.Drag(0.05, 0.004, wind)
    shots = b.solve_speed(origin, target, 45, g, drag=drag, engine=engine)
    assert [shot.speed for shot in shots] == pytest.approx([45, 45], rel=1e-10)
    assert max(misses(shots, engine, origin, g, drag)) < 1e-3


@every_engine
@pytest.mark.parametrize("falloff", [0, 1, 2])
def test_radial_gravity_at_each_tick(name, falloff):
    origin, target, centre = in_its_space(name, (1, 11, 0), (11, 4, 2), (1, 1, 0))
    engine, planet = b.Engine(name, DT), b.Radial(centre, 10, falloff=falloff, radius=10, surface=8)
    shots = b.solve_speed(origin, target, 16 if name == "pybullet" else 11.5, planet, engine=engine)
    assert max(misses(shots, engine, origin, pull_toward(centre, 10, falloff, 10))) < 1e-3


@every_engine
def test_a_gravity_volume_at_each_tick(name):
    origin, target, down, sideways = in_its_space(name, (0, 0, 0), (22, 0, 1), (0, -10, 0), (6, 2, 0))

    def volume(position):
        return sideways if 6 < position[0] < 12 else down

    engine = b.Engine(name, DT)
    assert (
        max(misses(b.solve_time(origin, target, 1.5, volume, engine=engine), engine, origin, volume)) < 1e-3
    )


@every_engine
@pytest.mark.parametrize("radial", [False, True])
def test_compensate_takes_the_engines_defaults(name, radial):
    origin, target, g, centre = in_its_space(name, (0, 0, 0), (20, 3, 5), (3, -9, 2), (0, -40, 0))
    gravity, engine = b.Radial(centre, 10) if radial else g, b.Engine(name, DT)
    shot = b.solve_time(origin, target, 2.01, gravity).low
    launch = b.compensate(shot.velocity, gravity, DT, time=shot.time, engine=name, origin=origin)
    assert np.linalg.norm(flown(engine, origin, launch, shot.time, gravity) - target) < 1e-3
    assert (
        b.compensate(shot.velocity, gravity, time=shot.time, engine=engine, origin=origin) == launch
    ).all()


@pytest.mark.parametrize(
    ("name", "cap", "damping"), [("pybox2d", 120, None), ("box2d3", 400, None), ("pybullet", 100, 0)]
)
def test_speed_caps(name, cap, damping):
    origin, below, g = in_its_space(name, (0, 0, 0), (0.1 * cap, -0.3 * cap, 0), (0, -cap, 0))
    engine = b.Engine(name, DT, damping=damping)
    shot = b.solve_speed(origin, below, 0.95 * cap, g, engine=engine).low
    unlimited = b.Engine(name, DT, damping=damping, max_speed=1e9)
    spoilt = b.solve_speed(origin, below, 0.95 * cap, g, engine=unlimited).low
    assert misses([shot], engine, origin, g)[0] < 1e-3 < 0.1 < misses([spoilt], engine, origin, g)[0]
    assert f"caps speed at {cap}" in b.solve_speed(origin, below, 2 * cap, g, engine=engine).reason
    assert f"caps speed at {cap}" in b.solve_time(origin, below, 0.1, g, engine=engine).reason
    with pytest.raises(ValueError, match=f"caps speed at {cap}"):
        b.compensate(below * 10, g, engine=engine)


@pytest.mark.parametrize("name", ["pymunk", "pybox2d", "box2d3", "bullet"])
def test_an_undamped_body_needs_no_flight_time(name):
    origin, target, g = in_its_space(name, (0, 0, 0), (20, 3, 5), (3, -9, 2))
    launch = b.compensate(b.solve_time(origin, target, 2, g).low.velocity, g, DT, engine=name)
    assert np.linalg.norm(flown(b.Engine(name, DT), origin, launch, 2, g) - target) < 1e-3


def test_a_cannon_with_one_muzzle_speed():
    """Twenty ticks a second, each of which takes 1% of the velocity."""
    target, g = np.array([300.0, 10.0]), np.array([0.0, -20.0])
    engine = b.Engine("pymunk", 1 / 20, damping=0.99**20)
    shots = b.solve_speed((0, 0), target, 120, g, engine=engine)
    assert [shot.speed for shot in shots] == pytest.approx([120, 120], rel=1e-10)
    assert max(misses(shots, engine, (0, 0), g)) < 1e-6


@pytest.mark.parametrize("name", ["pybox2d", "box2d3", "bullet"])
def test_a_long_lob_allows_for_float32(name, monkeypatch):
    origin, target, g = in_its_space(name, (90, 70, -80), (210, 75, -150), (0, -9.81, 0))
    engine = b.Engine(name, DT, damping=0.07)

    def worst():
        lobs = [b.solve_speed(origin, target, speed, g, engine=engine) for speed in (60, 70, 80)]
        ideal = b.solve_time(origin, target, 12.3, g).low
        launch = b.compensate(ideal.velocity, g, time=ideal.time, engine=engine, origin=origin)
        compensated = np.linalg.norm(flown(engine, origin, launch, ideal.time, g) - target)
        return max(compensated, *(max(misses(shots, engine, origin, g)) for shots in lobs))

    assert worst() < 5e-4
    monkeypatch.setattr(aim_off.AimOff, "best", lambda _, point: point)
    assert worst() > 1e-3


def test_a_goal_gives_way_where_float32_skips_the_target(monkeypatch):
    """With no damping the level speed is steady, and the landing place moves in jumps of millimetres."""
    engine, g, origin = b.Engine("bullet", DT), np.array([0, -9.81, 0]), np.array([100.0, 0, -140])
    targets = origin + np.random.default_rng(0).uniform(60, 110, (8, 3)) * (1, 0, -1)

    def worst():
        lobs = [b.solve_speed(origin, target, 65, g, engine=engine).high for target in targets]
        assert [lob.speed for lob in lobs] == pytest.approx([65] * 8, rel=1e-3)
        timed = [b.solve_time(origin, target, 12, g, engine=engine).low for target in targets]
        assert [lob.time for lob in timed] == pytest.approx([12] * 8, rel=1e-3)
        return max(misses(lobs + timed, engine, origin, g))

    assert worst() < 1e-3
    monkeypatch.setattr(aim_off, "WIDEST_MISS", 1.0)
    assert worst() > 2e-3
