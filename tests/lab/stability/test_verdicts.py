import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orbits import check_stability
from orbits.lab.stability import verdict
from orbits.nbody import integrate
from tests.lab.stability.systems import SUN, burrau, circumbinary, flying, moon_at, riding, world

CASES = {
    case["name"]: case
    for case in json.loads((Path(__file__).parents[2] / "cases/nbody.json").read_text(encoding="utf-8"))
}
PARENTS = {
    "secondary": "primary",
    "trojan": "primary",
    "inner": "star",
    "outer": "star",
    "planet": "star",
    "moon": "planet",
}


def published(name):
    return [flying(**body, parent=PARENTS.get(body["name"])) for body in CASES[name]["bodies"]]


def story(report):
    return report.verdict, [(event.kind, set(event.bodies)) for event in report.events]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "verdict" in case["expect"]])
def test_published_verdicts(name):
    expect = CASES[name]["expect"]
    report = check_stability(world(*published(name)), duration=CASES[name]["duration"])
    assert report.verdict == expect["verdict"]
    # A run may end with two bodies 2e-5 apart, a distance that their positions give to 1e-11 at best.
    assert report.energy_error < (1e-12 if report.holds else 1e-10)
    assert report.angular_momentum_error < 1e-12
    if report.events:
        assert expect["time"][0] <= report.events[0].time <= expect["time"][1]
        assert set(report.events[0].bodies) <= set(expect["pair"])


ESCAPE = "unstable", [("escape", {"planet"})]
SYSTEMS = {
    "prograde moon": (moon_at(0.3), 300, ("stable", [])),
    "lost moon": (moon_at(0.62), 300, ("unstable", [("escape", {"moon"})])),
    "retrograde moon as far out": (moon_at(0.62, 180), 300, ("stable", [])),
    "circumbinary": (circumbinary(3.5, parent="A"), 2000, ("stable", [])),
    "circumbinary, no parents": (circumbinary(3.5), 2000, ("stable", [])),
    "circumbinary too close": (circumbinary(1.2, parent="A"), 2000, ESCAPE),
    "circumbinary too close, no parents": (circumbinary(1.2), 2000, ESCAPE),
    "planet of one star of two": (
        (SUN, riding("B", 1, 1), riding("planet", 1e-6, 0.15)),
        100,
        ("stable", []),
    ),
    "planet between two stars": ((SUN, riding("B", 1, 1), riding("planet", 1e-6, 0.45)), 100, ESCAPE),
    "figure eight": (published("figure_eight"), 1000, ("stable", [])),
    "Burrau": (burrau(), 100, ("unstable", [("escape", {"m3"})])),
    "comet": ((SUN, riding("comet", 0, 50, eccentricity=0.995)), 9000, ("stable", [])),
    "chaotic survivor": (
        (SUN, riding("big", 1e-3, 1), riding("small", 1e-3, 1.39, phase=180, eccentricity=0.08)),
        3000,
        ("chaotic", []),
    ),
}


@pytest.mark.parametrize("name", SYSTEMS)
def test_awkward_systems(name):
    bodies, duration, expected = SYSTEMS[name]
    report = check_stability(world(*bodies), duration=duration)
    assert story(report) == expected
    # An expected event must not be luck, which another machine's rounding would change.
    assert not (report.events and any("magnified rounding" in note for note in report.notes))


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize(("metre", "second"), [(1.5e11, 5e6), (3e-3, 1e-4)])
def test_frame_units_and_order_change_no_verdict(name, metre, second):
    bodies, duration, expected = SYSTEMS[name]
    start, turn = world(*bodies), Rotation.from_rotvec([0.3, -1, 2]).apply
    moved = [
        flying(
            body["name"],
            body["mass"] * metre**3 / second**2,
            turn(start.position(body["name"], 0) + [700, -40, 9]) * metre,
            turn(start.velocity(body["name"], 0) + [30, 5, -11]) * metre / second,
            body["radius"] * metre,
            parent=body.get("parent"),
        )
        for body in reversed(bodies)
    ]
    assert story(check_stability(world(*moved), duration=duration * second)) == expected


def test_the_lyapunov_time_matches_two_nearby_runs():
    bodies, duration, _ = SYSTEMS["chaotic survivor"]
    start = world(*bodies)
    report = check_stability(start, duration=duration)
    assert report.holds and report
    gm, motions = [body.gm for body in start.bodies], start.motions(0)
    times = np.linspace(1, 12 * report.lyapunov_time, 200)
    runs = [
        integrate(gm, motions["position"] * scale, motions["velocity"], times) for scale in (1, 1 + 1e-14)
    ]
    gap = np.linalg.norm(runs[0].positions - runs[1].positions, axis=(1, 2))
    assert 0.5 < np.polyfit(times, np.log(gap), 1)[0] * report.lyapunov_time < 2


@pytest.mark.parametrize("mass", [0, 1e-12])
@pytest.mark.parametrize(("miss", "expected"), [(0.999, "unstable"), (1.001, "stable")])
def test_a_graze_between_steps(mass, miss, expected):
    """Head on along neighbouring circles: they overlap for a hundred-thousandth of a step."""
    size = 1 + miss * 2e-4
    bodies = (
        riding("a", mass, 1, radius=1e-4),
        riding("b", mass, size, radius=1e-4, inclination=180, phase=-100),
    )
    report = check_stability(world(SUN, *bodies), duration=2)
    assert report.verdict == expected
    if report.events:
        assert story(report)[1] == [("collision", {"a", "b"})]
        assert report.events[0].time == pytest.approx(math.radians(100) / (1 + size**-1.5), abs=1e-5)


@pytest.mark.parametrize("mass", [0, 1e-3])
def test_a_plunge_is_a_collision_at_the_right_time(mass):
    report = check_stability(world(SUN, riding("diver", mass, 1, eccentricity=0.999, phase=180)), orbits=50)
    anomaly = math.acos((1 - 0.00501) / 0.999)
    assert story(report) == ("unstable", [("collision", {"sun", "diver"})])
    fall = math.pi - anomaly + 0.999 * math.sin(anomaly)
    assert report.events[0].time == pytest.approx(fall / math.sqrt(1 + mass), rel=1e-9)


@pytest.mark.parametrize(
    ("closeness", "expected"),
    [(1e-3, "stable"), (1e-5, "stable"), (1e-7, "unreliable"), (1e-13, "unreliable")],
)
def test_a_plunge_past_a_point_is_never_an_escape(closeness, expected):
    diver = riding("diver", 0, 1, radius=1e-17, eccentricity=1 - closeness, phase=180)
    report = check_stability(world(SUN | {"radius": 1e-17}, diver), orbits=20)
    assert story(report) == (expected, [])


def test_a_large_error_makes_the_verdict_unreliable(monkeypatch):
    monkeypatch.setattr(verdict, "TRUSTED_ERROR", 1e-17)
    report = check_stability(world(*burrau()), duration=100)
    assert report.verdict == "unreliable" and "energy" in report.reason and not report


def test_a_planet_leaves_with_its_moon():
    planet = flying("planet", 1e-3, [1, 0, 0], [0, 1.6, 0], parent="sun")
    report = check_stability(world(SUN, planet, riding("moon", 1e-5, 0.005, "planet")), duration=100)
    assert story(report) == ESCAPE
    assert ("speed", ("planet", "sun")) in [(rule.kind, rule.bodies) for rule in report.criteria]


def test_of_two_parting_pairs_the_lighter_escapes():
    heavy = flying("A", 2, [0, 0.5, 0], [1, 0, 0]), flying("B", 2, [0, -0.5, 0], [-1, 0, 0])
    light = flying("c", 0.5, [9, 0.5, 0], [2.5, 0, 0]), flying("d", 0.5, [9, -0.5, 0], [1.5, 0, 0])
    (event,) = check_stability(world(*heavy, *light), duration=200).events
    assert event.kind == "escape" and event.bodies[0] in "cd"


def test_a_moon_with_no_parent_that_is_lost_is_not_called_stable():
    bodies = [body | {"parent": None} for body in published("moon_prograde_unstable")]
    report = check_stability(world(*bodies), duration=12)
    assert story(report) == ("chaotic", [])
    assert any("no parent" in note for note in report.notes)


def test_bodies_that_start_in_one_place_collide_at_once():
    report = check_stability(world(SUN, riding("a", 1e-3, 1), riding("b", 1e-3, 1)), orbits=5)
    assert story(report) == ("unstable", [("collision", {"a", "b"})])
    assert report.events[0].time == 0
    json.dumps(report.as_dict(), allow_nan=False)


@pytest.mark.parametrize("name", ["lantern", "binary-star", "figure-eight"])
def test_shipped_worlds_hold_for_a_thousand_orbits(name):
    report = check_stability(name, orbits=1000)
    assert report.verdict == "stable" and report.simulated == report.duration
    assert name != "lantern" or (report.orbits_of, report.rails.conflicts) == ("Meadow", ())


def test_clockwork_is_sound_on_rails_only():
    report = check_stability("clockwork")
    assert report.rails.conflicts == ()
    assert story(report) == ("unstable", [("collision", {"Orchard", "Tick"})])
    assert [rule.kind for rule in report.criteria if not rule.passes] == ["periapsis", "hill_spacing"]
