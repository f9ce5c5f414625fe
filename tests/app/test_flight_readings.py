"""The apsides, and the warning before an impact."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from orbits.app.hud.flight_panels import HIGHEST, LOWEST, readings
from orbits.game.actions import LockOn
from tests.app.flights import GM, ORBIT, RADIUS, SPEED, distance_to, flying, orbit_of
from tests.app.playing import hold, run, tap
from tests.game.helpers import act


def test_the_altitude_is_never_outside_the_highest_and_lowest(planet):
    orbit = orbit_of(flying(planet, (ORBIT, 0, 0), (0, 1.1 * SPEED, 0)))
    for height in (50, 100, 400):
        high, now, low = (float(row[1].split()[0]) for row in readings(orbit, 0, height))
        assert low <= now == height <= high


def test_the_apsides_of_an_ellipse_and_the_times_to_them(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, 1.2 * SPEED, 0))
    axis = ORBIT / (2 - 1.2**2)
    period, orbit = math.tau * math.sqrt(axis**3 / GM), orbit_of(session)
    assert orbit.apoapsis == pytest.approx((1 + period / 2, 2 * axis - ORBIT - RADIUS), abs=0.05)
    assert orbit.periapsis == pytest.approx((1 + period, ORBIT - RADIUS), abs=0.05)
    tap(session, *["faster"] * 4)
    while session.game.sim.time < 5 + period / 2:
        run(session, 0)
    run(session, 0.2)
    assert orbit_of(session).apoapsis.time == pytest.approx(1 + 1.5 * period, abs=0.1)


def test_an_orbit_of_hours_is_read_too(make_world):
    earth = make_world({"name": "Home", "radius": 6.371e6, "gm": 3.986e14})
    session = flying(earth, (6.771e6, 0, 0), (0, 9000, 0))
    axis = 1 / (2 / 6.771e6 - 9000**2 / 3.986e14)
    assert orbit_of(session).apoapsis.height == pytest.approx(2 * axis - 6.771e6 - 6.371e6, rel=1e-4)
    assert orbit_of(session).apoapsis.time == pytest.approx(math.pi * math.sqrt(axis**3 / 3.986e14), rel=1e-3)


@pytest.mark.parametrize("released", [False, True])
def test_the_readings_are_those_of_the_summed_field_where_an_ellipse_is_far_out(smooth_lantern, released):
    world = smooth_lantern.released() if released else smooth_lantern
    gm, pebble = world.body("Meadow").gm, world.body("Pebble")
    session = flying(world, (0, 200, 0), (math.sqrt(gm / 200), 0, 0), "Meadow")
    act(session.game, LockOn("Pebble"))
    run(session, 0.2)
    ship, now, orbit = session.game.ship, session.game.sim.time, orbit_of(session)
    times = now + np.arange(0, 160, 0.1)
    path = (
        solve_ivp(
            lambda t, state: [*state[3:], *world.gravity(state[:3], t)],
            (now, times[-1]),
            [*ship.position, *ship.velocity],
            "DOP853",
            times,
            rtol=1e-10,
        )
        .y[:3]
        .T
    )
    heights, misses = (
        np.linalg.norm(path - world.track(name, times)["position"], axis=1) - world.body(name).radius
        for name in ("Meadow", "Pebble")
    )
    assert orbit.apoapsis.height - orbit.periapsis.height > 5  # on the ellipse, they are equal
    for point, series, best in ((orbit.apoapsis, heights, max), (orbit.periapsis, heights, min)):
        assert point.height == pytest.approx(best(series[abs(times - point.time) < 5]), abs=0.05)
    assert orbit.approach.body is pebble
    assert orbit.approach.height == pytest.approx(misses.min(), abs=0.1)
    assert orbit.approach.time == pytest.approx(times[misses.argmin()], abs=0.15)


def test_an_escape_has_no_apoapsis(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, 1.5 * SPEED, 0))
    assert [row[:2] for row in readings(orbit_of(session), 0)] == [
        (HIGHEST, "escape"),
        (LOWEST, "none"),
    ]


def test_the_warning_comes_in_time_for_its_remedy(planet):
    session = flying(planet, (900, 0, 0), (-60, 0, 0))
    assert not session.navigator.warning and readings(orbit_of(session), 0)[1][0] == "Impact"
    while not session.navigator.warning:
        run(session, 0)
    assert session.navigator.warning.partition(". ")[2].startswith("{match} brakes: begin within")
    run(session, 2)
    hold(session, "match", 6)
    assert not session.game.ship.wrecked and distance_to(session, "Home") > RADIUS + 20


def test_a_pilot_who_ignores_a_cue_is_still_warned(planet):
    session = flying(planet, (ORBIT, 0, 0), (0, 1, 0))
    tap(session, "hold_level")
    run(session, 2)
    assert session.navigator.cue.text.startswith("Hold") and session.navigator.warning.startswith("Impact in")
