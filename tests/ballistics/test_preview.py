import numpy as np
import pytest
from pytest import approx

from ballistics import Drag, first_clear, sample_arc, solve_speed
from tests.ballistics.reference import ORIGIN, G, fly

DRAGS = [None, Drag(0.1, 0.01, (2, 1, 0))]


def ground(start, end):
    return start[-1] / (start[-1] - end[-1]) if end[-1] <= 0 else None


def wall(height):
    def hit_test(start, end):
        share = (10 - start[0]) / (end[0] - start[0])
        return (
            share
            if 0 <= share <= 1 and start[2] + (end[2] - start[2]) * share < height
            else ground(start, end)
        )

    return hit_test


@pytest.mark.parametrize("drag", DRAGS)
def test_by_time(drag):
    buffer = np.empty((9, 3))
    arc = sample_arc(buffer, (1, 2, 3), (9, 0, 9), 4, G, shooter_velocity=(0, 1, 0), drag=drag)
    assert (arc.time, arc.hit) == (4, False)
    assert buffer == approx(fly((1, 2, 3), (9, 1, 9), 4, G, drag)(np.linspace(0, 4, 9))[:3].T, abs=1e-6)


@pytest.mark.parametrize("drag", DRAGS)
@pytest.mark.parametrize("duration", [5, 1e6])
def test_by_distance_until_the_buffer_is_full(drag, duration):
    arc = sample_arc(np.empty((100, 3)), ORIGIN, (9, 0, 9), duration, G, spacing=0.2, drag=drag)
    assert np.linalg.norm(np.diff(arc.points, axis=0), axis=1) == approx([0.2] * 99, rel=2e-3)


def test_by_distance_up_and_back_until_time_runs_out():
    arc = sample_arc(np.empty((99, 2), np.float32), (0, 0), (0, 10), 2, (0, -10), spacing=1.5)
    assert arc.points[:, 1] == approx([0, 1.5, 3, 4.5, 4, 2.5, 1, 0], abs=1e-4)


def test_the_arc_ends_at_the_first_hit_and_leaves_the_rest_of_the_buffer():
    buffer = np.full((200, 3), 7.0)
    arc = sample_arc(buffer, (0, 0, 10), (5, 0, 0), 3, G, hit_test=ground)
    assert (arc.hit, arc.time) == (True, approx(1.42784, abs=1e-4))
    assert arc.points[-1] == approx([7.1392, 0, 0], abs=1e-3)
    assert np.shares_memory(arc.points, buffer)
    assert (buffer[len(arc.points) :] == 7).all()
    yes_or_no = sample_arc(buffer, (0, 0, 10), (5, 0, 0), 3, G, hit_test=lambda _, end: end[2] < 0)
    assert len(yes_or_no.points) == len(arc.points)


@pytest.mark.parametrize("drag", DRAGS)
def test_the_first_clear_shot(drag):
    found = solve_speed(ORIGIN, (20, 0, 0), 22, G, drag=drag)
    assert list(first_clear(found, ORIGIN, G, wall(0.1), drag=drag)) == [found.low]
    assert list(first_clear(found, ORIGIN, G, wall(6), drag=drag)) == [found.high]
    assert "blocked" in first_clear(found, ORIGIN, G, wall(99), drag=drag).reason
    assert first_clear(found, ORIGIN, G, wall(99), target_radius=11, drag=drag).low is found.low
    assert first_clear(solve_speed(ORIGIN, (20, 0, 0), 2, G), ORIGIN, G, ground).needed_speed > 2
