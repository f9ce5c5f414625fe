import numpy as np
import pytest
from pytest import approx

import ballistics as b
from tests.ballistics.reference import MOTIONS, ORIGIN, G, times


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("decades", [0.3, 4])
def test_batches_agree_with_single_calls(size, decades):
    rng, rows = np.random.default_rng(6), 3000

    def vectors(scale):
        return rng.normal(size=(rows, size)) * scale * 10 ** rng.uniform(-decades, decades, (rows, 1))

    origins, targets, gravity = vectors(5), vectors(30), vectors(5) * (rng.random((rows, 1)) < 0.9)
    motions = {
        name: vectors(scale) * (rng.random((rows, 1)) < 0.6) for name, scale in zip(MOTIONS, (30, 1, 3))
    }
    values = abs(vectors(20)[:, 0])
    at_speed = b.batch.solve_speed(origins, targets, values, gravity, **motions)
    in_time = b.batch.solve_time(origins, targets, values, gravity, **motions)
    assert set(at_speed.count) == {0, 1, 2, 4}
    for many, solve, step in [(at_speed, b.solve_speed, 1), (in_time, b.solve_time, 30)]:
        expected_times, velocities = np.full_like(many.time, np.nan), np.full_like(many.velocity, np.nan)
        for row in range(0, rows, step):
            motion = {name: column[row] for name, column in motions.items()}
            for index, shot in enumerate(
                solve(origins[row], targets[row], values[row], gravity[row], **motion)
            ):
                expected_times[row, index], velocities[row, index] = shot.time, shot.velocity
        np.testing.assert_allclose(many.time[::step], expected_times[::step], rtol=1e-11)
        np.testing.assert_allclose(many.velocity[::step], velocities[::step], rtol=1e-6, atol=1e-8)
        assert (many.count == np.isfinite(many.time).sum(axis=1)).all()


def test_the_speed_it_would_take_gives_one_shot_in_a_batch_too():
    targets, velocities = np.random.default_rng(7).normal(size=(2, 500, 3)) * 30
    speeds = [
        b.solve_speed(ORIGIN, t, 0, G, target_velocity=v).needed_speed for t, v in zip(targets, velocities)
    ]
    assert (b.batch.solve_speed(ORIGIN, targets, speeds, G, target_velocity=velocities).count == 1).all()


def test_any_layout_and_any_number_of_rows():
    targets = np.asfortranarray([[20, 0, 5], [900, 0, 0]], dtype=np.float32)
    found = b.batch.solve_speed(np.broadcast_to(ORIGIN, (2, 3)), targets, 20, G)
    assert (found.count.tolist(), found.time.shape, found.velocity.shape) == ([2, 0], (2, 4), (2, 4, 3))
    assert found.time[0, :2] == approx(times(b.solve_speed(ORIGIN, (20, 0, 5), 20, G)))
    assert b.batch.solve_speed(ORIGIN, np.empty((0, 3)), 20, G).velocity.shape == (0, 4, 3)
    assert b.batch.solve_time(ORIGIN, (9, 0, 0), [0, 1], G).count.tolist() == [0, 1]
