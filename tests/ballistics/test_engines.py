import numpy as np
import pytest
from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from pytest import approx

from ballistics import compensate, solve_time

TILTED, TARGET, DT = np.array([3.0, -4.0, -8.0]), np.array([20.0, 5.0, 3.0]), 1 / 60


def bullet_miss(velocity, damping):
    world, body = BulletWorld(), BulletRigidBodyNode()
    world.set_gravity(*TILTED)
    body.add_shape(BulletSphereShape(0.1))
    body.mass, body.linear_damping, body.linear_velocity = 1, damping, tuple(velocity)
    world.attach(body)
    for _ in range(120):
        world.do_physics(DT, 0)
    return np.linalg.norm(np.array(body.transform.pos) - TARGET)


@pytest.mark.parametrize("damping", [0, 0.05, 0.6])
def test_a_body_in_bullet_lands_within_a_millimetre(damping):
    (shot,) = solve_time((0, 0, 0), TARGET, 2, TILTED)
    damped = {"time": shot.time, "damping": damping, "engine": "bullet"} if damping else {}
    assert bullet_miss(compensate(shot.velocity, TILTED, DT, **damped), damping) < 1e-3
    assert bullet_miss(shot.velocity, damping) > 0.1


STEPS = {
    "bullet": lambda v, d: v * (1 - d) ** DT + TILTED * DT,
    "godot": lambda v, d: v * (1 - d * DT) + TILTED * DT,
    "physx": lambda v, d: (v + TILTED * DT) * (1 - d * DT),
    "box2d": lambda v, d: (v + TILTED * DT) / (1 + d * DT),
}


@pytest.mark.parametrize("engine", STEPS)
@pytest.mark.parametrize("damping", [0, 1e-12, 4e-5, 6e-5, 0.1, 0.9])
@pytest.mark.parametrize("time", [0.01, 2.01])
def test_each_damping_rule_is_cancelled_even_between_steps(engine, damping, time):
    (shot,) = solve_time((0, 0, 0), TARGET, time, TILTED)
    velocity, position = compensate(shot.velocity, TILTED, DT, time=time, damping=damping, engine=engine), 0
    for start in np.arange(0, time, DT):
        velocity = STEPS[engine](velocity, damping)
        position += velocity * min(DT, time - start)
    assert position == approx(TARGET, abs=1e-9)
