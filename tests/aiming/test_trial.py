import math

import pytest

from orbits import InputError
from orbits.lab import trial
from orbits.lab.trials import firing


def rates(report):
    return {(score.target, score.method): score.hit_rate for score in report.scores()}


@pytest.fixture(scope="module")
def report(lantern):
    return trial(
        lantern, shots=2, seed=1, bodies=["Meadow", "frost"], targets=["still", "moving", "other-planet"]
    )


def test_only_the_full_field_hits_everything(report):
    assert report.passed and report.bodies == ["Meadow", "Frost"] and len(report.shots) == 12
    for score in report.scores():
        assert score.fired + score.unreachable == 4 and score.fired
        assert score.worst_miss < 0.01 if score.method == "full-field" else score.median_miss > 0.1
    assert all(
        (shot.target_body != shot.site.body) == (shot.target == "other-planet") for shot in report.shots
    )


def test_a_shot_depends_on_the_seed_and_not_on_the_other_shots(lantern, report):
    alone = trial(lantern, shots=1, seed=1, bodies="Frost", targets="moving").shots
    assert alone[0] in report.shots
    assert trial(lantern, shots=1, seed=2, bodies="Frost", targets="moving").shots[0] not in report.shots


def test_on_a_nearly_flat_planet_local_gravity_hits_and_world_down_misses_more_as_it_tilts(make_world):
    report = trial(make_world({"name": "Big", "radius": 1e5, "surface_gravity": 10}), shots=12)
    assert report.targets == ["still", "moving"]
    assert rates(report)["still", "local-gravity"] == rates(report)["moving", "local-gravity"] == 1
    for shot in report.shots:
        # Gravity that is wrong by the chord between the two ups puts a free shot this far off at the end.
        error = 2 * 10 * math.sin(math.radians(shot.tilt_deg) / 2)
        assert shot.misses["world-down"] > 0.1
        assert shot.tilt_deg > 60 or shot.misses["world-down"] < 0.5 * error * shot.flight_time**2 + 2
    assert (
        max(shot.site.latitude_deg for shot in report.shots)
        > 45
        > -45
        > min(shot.site.latitude_deg for shot in report.shots)
    )


def test_a_solver_that_aims_badly_fails_the_trial(smooth_lantern, monkeypatch):
    solve = firing.solve

    def off(*arguments):
        (launch,) = (answer := solve(*arguments)).launches
        return answer._replace(launches=(launch._replace(velocity=launch.velocity * 1.1),))

    monkeypatch.setattr(firing, "solve", off)
    assert not trial(smooth_lantern, shots=2, bodies="Dune", targets="still").passed


def test_targets_out_of_reach_are_counted_and_not_fired_at(smooth_lantern):
    report = trial(smooth_lantern, shots=2, bodies="Dune", targets="other-planet", max_speed=5)
    assert not report.passed
    assert {(s.fired, s.unreachable, s.hit_rate) for s in report.scores()} == {(0, 2, None)}


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ({"shots": 0}, "shots"),
        ({"shots": 10**9}, "shots"),
        ({"seed": -1}, "seed"),
        ({"bodies": ["Lantern"]}, "stars"),
        ({"targets": ["stil"]}, '"still"'),
        ({"hit_radius": math.nan}, "hit_radius"),
    ],
)
def test_bad_arguments_are_named(smooth_lantern, arguments, word):
    with pytest.raises(InputError, match=word):
        trial(smooth_lantern, **arguments)


def test_a_world_may_be_given_by_name(lantern):
    plan = {"shots": 1, "bodies": ["Pebble"], "targets": ["still"]}
    assert trial("lantern", **plan) == trial(lantern, **plan)
