"""The forecast in a report, resonant angles, the turning frame, the run's table and its reenactment."""

import csv
import json
import math

import numpy as np
import pytest
import tomlkit

from orbits import check_stability, parse_world
from orbits.lab.stability.reports import report_plot
from tests.lab.stability.systems import SUN, data, moon_at, riding, world

TROJAN = SUN, riding("giant", 1e-3, 1, inclination=80), riding("trojan", 0, 1, inclination=80, phase=65)
COLLIDING = {
    "body": [
        {"name": "Star", "star": True, "mass": "1 Msun", "radius": "1 Rsun"},
        *(
            {"name": name, "parent": "Star", "mass": "1 Mearth", "radius": "1 Rearth", "orbit": orbit}
            for name, orbit in [
                ("=b", {"radius": "1 AU", "phase": -100}),
                ("c", {"radius": "1 AU", "phase": -100, "inclination": 180}),
            ]
        ),
    ]
}


def test_the_first_line_calls_nothing_stable_that_is_expected_to_fall(command, tmp_path):
    def ask(spacing, *options):
        planets = [riding(f"p{n}", 1e-5, spacing**n, phase=100 * n) for n in range(3)]
        (tmp_path / "w.toml").write_text(tomlkit.dumps(data(SUN, *planets)))
        return command("stability", "w.toml", "--orbits", 5, *options)[1]

    found, first = json.loads(ask(1.1, "--json")), ask(1.1).splitlines()[0]
    assert (
        found["verdict"] == "stable"
        and found["forecast"]["survival"] < 0.5
        and found["forecast"]["orbits"] == 1e9
    )
    assert "stable" not in first and "expected to fall" in first
    assert (wide := ask(1.8)).startswith("w is stable") and "% to last 1,000,000,000 orbits" in wide


def test_only_a_fall_of_bodies_with_mass_settles_the_forecast():
    assert check_stability(parse_world(COLLIDING), duration="1 yr").forecast.survival == 0
    report = check_stability(world(*moon_at(0.8)), orbits=5)
    assert not report and report.forecast.survival > 0.9


def test_a_trojan_librates_about_l4_and_stands_there_in_the_turning_frame(monkeypatch):
    report, figures = check_stability(world(*TROJAN), orbits=60), []
    (found,) = report.resonances
    assert found.librates and found.ratio == (1, 1) and found.amplitude_deg == pytest.approx(5, abs=1)
    assert min(found.centre_deg, 360 - found.centre_deg) == pytest.approx(60, abs=1)
    monkeypatch.setattr(report_plot, "save_figure", lambda figure, _: figures.append(figure))
    report.plot("unused.png")
    panels = {axes.get_title(): axes for axes in figures[0].axes}
    x, y = panels["Turning with giant"].lines[0].get_data()
    assert np.hypot(x - 0.5, y - math.sqrt(0.75)).max() < 0.11
    assert np.ptp(panels["Orbits, from above"].lines[0].get_ydata()) > 1.95  # though its plane is steep


def test_a_pluto_librates_about_180_degrees_and_a_near_miss_does_not():
    def angle(size, orbits=1500, mass=5e-5):
        pluto = riding("pluto", 0, size, eccentricity=0.25, periapsis=90, phase=-90 + 120 + 5)
        return check_stability(world(SUN, riding("neptune", mass, 1), pluto), orbits=orbits).resonances[0]

    found = angle(1.5 ** (2 / 3))
    assert found.angle == "3λ(pluto) − 2λ(neptune) − ϖ(pluto)" and found.centre_deg == pytest.approx(
        180, abs=3
    )
    assert not angle(1.53 ** (2 / 3), 100, 1e-6).librates
    early = angle(1.5 ** (2 / 3), 20)
    assert not early.librates  # it has not yet turned back
    assert early.angle == found.angle  # Neptune's circle has no periapsis


def test_three_moons_have_laplaces_angle():
    periods = 1, 2.01, 1 / (1.5 / 2.01 - 0.5)
    moons = [
        riding(name, 3e-5, period ** (2 / 3), phase=phase)
        for name, period, phase in zip("abc", periods, (0, 180, 0))
    ]
    angles = [one.angle for one in check_stability(world(SUN, *moons), orbits=50).resonances]
    assert "λ(a) − 3λ(b) + 2λ(c)" in angles


def test_the_table_is_in_the_worlds_units_and_goes_on_through_mergers(tmp_path):
    report = check_stability(parse_world(COLLIDING), duration="0.3 yr", merge=True)
    check_stability(parse_world(COLLIDING), duration="0.01 yr").save_csv(tmp_path / "run.csv")  # is replaced
    report.save_csv(tmp_path / "run.csv")
    with (tmp_path / "run.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    ours = [row for row in rows if row["body"] == "'=b"]
    times, x, y = (np.array([float(row[key]) for row in ours]) for key in ("time (days)", "x (AU)", "y (AU)"))
    early = times < 50
    assert x[early] + 1j * y[early] == pytest.approx(
        np.exp(1j * (math.tau * times[early] / 365.25 - math.radians(100))), abs=1e-3
    )
    assert float(ours[0]["vx (km/s)"]) == pytest.approx(29.78 * math.sin(math.radians(100)), 1e-3)
    assert times[-1] == pytest.approx(0.3 * 365.25) and rows[0]["eccentricity"] == ""
    assert max(float(row["time (days)"]) for row in rows if row["body"] == "c") == pytest.approx(
        101.4, abs=0.2
    )


def test_the_reenactment_meets_the_same_event_after_chaos():
    planets = [riding(f"p{n}", 2e-4, 1.2**n, radius=0.01, phase=100 * n) for n in range(3)]
    slow = [body | {"mass": body["mass"] / 100} for body in (SUN, *planets)]
    report = check_stability(world(*slow), orbits=2000)
    shown, event = report.reenactment(), report.events[0]
    assert (shown.start, shown.event_time) == pytest.approx(
        (event.time - 10, event.time)
    ) and shown.start > 100
    one, other = (
        shown.world.position(name, event.time) - shown.world.position("sun", event.time)
        for name in event.bodies
    )
    hill = math.cbrt(4e-4 / 3) * (np.linalg.norm(one) + np.linalg.norm(other)) / 2
    assert event.kind == "encounter" and math.dist(one, other) == pytest.approx(hill, 0.02)


def test_a_real_system_is_reenacted_as_its_toy():
    shown = check_stability(parse_world(COLLIDING), duration="1 yr").reenactment()
    gaps = [
        math.dist(*(shown.world.position(name, t) for name in ("=b", "c")))
        for t in (shown.start, shown.event_time)
    ]
    hill = shown.world.body("c").separation * math.cbrt(2 / 332_946 / 3)
    assert shown.width > gaps[0] > gaps[1] == pytest.approx(hill, 0.02) and shown.event_time < 1000


def test_a_massless_moons_escape_is_reenacted():
    report = check_stability(world(*moon_at(0.8)), orbits=5)
    assert report.reenactment().body == "moon"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--frame", "Meadow"], "add --plot"),
        (["--frame", "Medow", "--plot", "a.png"], 'did you mean "Meadow"'),
        (["--frame", "Lantern", "--plot", "a.png"], "goes round nothing"),
        (["--csv", "missing/run.csv"], "no folder missing"),
        (["--duration", "1 AU"], "needs a unit of time"),
        (["--scheduler", "unused"], "only copies"),
    ],
)
def test_bad_options_are_refused_before_the_run(command, tmp_path, options, message):
    status, output, errors = command("stability", *options)
    assert status == 2 and message in errors and not output and not list(tmp_path.iterdir())
