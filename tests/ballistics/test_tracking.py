import numpy as np
from pytest import approx

from ballistics import Tracker


def test_steady_acceleration_is_followed_without_lag_on_a_late_uneven_clock():
    tracker, velocity, acceleration = Tracker(accelerating=True), np.array([3, -1]), np.array([0, -9.81])
    for t in np.random.default_rng(0).integers(1, 9, 50).cumsum() / 64:
        tracker.update(velocity * t + acceleration * t * t / 2, 1.7e9 + t)
    assert tracker.velocity == approx(velocity + acceleration * t)
    assert tracker.acceleration == approx(acceleration, abs=1e-8)


def test_jitter_is_smoothed_and_a_turn_is_followed():
    tracker, rng = Tracker(window=0.5), np.random.default_rng(0)
    for t in np.arange(120) / 60:
        tracker.update(np.array([4 * min(t, 1), 4 * max(t - 1, 0), 0]) + rng.normal(0, 0.05, 3), t)
    # Differencing two sightings would err by 4 m/s; the fit's standard error is 0.06 m/s.
    assert tracker.velocity == approx([0, 4, 0], abs=0.25)
    assert tracker.position == approx([4, 4 * (t - 1), 0], abs=0.075)


def test_few_sightings():
    tracker = Tracker()
    tracker.update((9, 9), 0)
    tracker.update((1, 1), 0)
    assert (tracker.position.tolist(), tracker.velocity.tolist()) == ([1, 1], [0, 0])
    tracker.update((21, 1), 10)
    assert tracker.velocity == approx([2, 0])
    tracker.reset()
    tracker.update((0, 0, 5), 0)
    assert tracker.velocity.tolist() == [0, 0, 0]
