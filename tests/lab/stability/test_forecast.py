import math
from dataclasses import asdict

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orbits import InputError, load_world
from orbits.lab.stability.forecast import forecast, theory
from orbits.lab.stability.forecast.measures import Upsets, measure
from orbits.lab.stability.forecast.planets import RUN_ORBITS, SAMPLES, Planets
from orbits.lab.stability.forecast.probe import probe
from orbits.lab.stability.verdicts.release import Release
from orbits.nbody import SingularEncounter, integrate

EARTH, JUPITER = 3e-6, 1e-3


def system(masses, axes, e=0.0, tilts=0.0, angles=None):
    """Planets b, c, ... at periapsis, which are a golden angle apart unless `angles` are given."""
    count = len(masses)
    masses, axes, e, tilts = (np.broadcast_to(values, count) for values in (masses, axes, e, tilts))
    angles = 2.4 * np.arange(count) if angles is None else angles
    turns = Rotation.from_euler("ZX", np.column_stack([angles, tilts]))
    speeds = np.sqrt((1 + masses) / axes * (1 + e) / (1 - e))
    positions, velocities = np.zeros((2, count + 1, 3))
    positions[1:] = turns.apply(np.outer(axes * (1 - e), [1, 0, 0]))
    velocities[1:] = turns.apply(np.outer(speeds, [0, 1, 0]))
    names = ["Sun", *(chr(ord("b") + planet) for planet in range(count))]
    gm = np.array([1, *masses])
    return {"gm": gm, "positions": positions, "velocities": velocities, "radii": 0 * gm, "names": names}


def evenly(count, hill_radii, mass=EARTH):
    half = hill_radii * math.cbrt(2 * mass / 3) / 2
    return [mass] * count, ((1 + half) / (1 - half)) ** np.arange(count)


def with_body(bodies, name, gm, host, distance, speed=1.0, tilt=0.0):
    """On a circle round its host, at a `speed` of 1."""
    pace = speed * math.sqrt((bodies["gm"][host] + gm) / distance)
    position = bodies["positions"][host] + [distance, 0, 0]
    velocity = bodies["velocities"][host] + [0, pace * math.cos(tilt), pace * math.sin(tilt)]
    new = {"gm": gm, "positions": position, "velocities": velocity, "radii": 0, "names": name}
    return {key: np.array([*bodies[key], new[key]]) for key in bodies}


def shipped(name):
    world = load_world(name)
    release = Release.of(world)
    return forecast(*release.system, [world.body(name).radius for name in release.names], release.names)


def test_the_hill_limit_of_light_planets_on_circles_is_gladmans():
    for masses in ([1e-9, 1e-9], [1e-9, 1e-11], [1e-11, 1e-9]):
        axes = np.array([1, 1 + 2 * math.sqrt(3) * math.cbrt(sum(masses) / 3)])
        assert theory.hill_ratio(np.array(masses), axes, 0) == pytest.approx([1], rel=0.01)


def test_three_close_equal_planets_overlap_at_petits_spacing():
    # With η = 1/2 and the mass factor √(3/2) m, the generalised spacing is half of each gap.
    mass = 1e-12
    gap = 2 * (4 / 3 * math.sqrt(76 / math.pi) * math.sqrt(1.5) * mass / 8) ** 0.25
    overlap = theory.three_body_overlap(np.full(3, mass), (1 + gap) ** np.arange(3))
    assert overlap == pytest.approx([1], rel=0.005)


def test_secular_theory_foresees_the_swing_that_a_run_shows():
    bodies = system([1e-5, 3e-4], [1, 1.85], e=[0, 0.05])
    measures = measure(
        probe(Planets.about_star(*(bodies[key][1:] for key in ("gm", "positions", "velocities"))))
    )
    assert measures["eccentricity"] > 0.06
    assert measures["secular_eccentricity"] == pytest.approx(measures["eccentricity"], rel=0.03)
    assert measures["growth"] == pytest.approx(1, rel=0.2)


def test_a_steady_change_of_period_is_measured_as_it_is():
    """One planet slows evenly, so the two halves of the run differ by half of all its change."""
    change, alpha = 1e-5, 0.7
    times = np.arange(SAMPLES)[:, None] / SAMPLES
    rates = np.array([1, alpha**1.5])
    angles = math.tau * RUN_ORBITS * rates * (times - [0, change] * times**2 / 2)
    outward = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=-1)
    offsets, motions = outward * [[1], [1 / alpha]], np.cross([0, 0, 1], outward) * [[1], [alpha**0.5]]
    copies = 1 + 1e-12 * np.arange(4)[:, None, None, None]
    run = Planets(np.full(2, 1e-12), offsets * copies, motions * copies)
    # The measure is the standard deviation of the two halves, over the gap between the rates.
    assert measure(run)["pace_drift_slow"] == pytest.approx([change / 4 / (1 - alpha**1.5)], rel=0.01)


def test_it_foresees_a_fall_that_a_longer_run_confirms():
    """Of 60 starts within a ten-millionth of this one, all fell between 2 × 10⁴ and 10⁶ orbits.

    The true chance is therefore under 0.05, and the forecast must be low however chaos and rounding turn out.
    """
    for nudge in (2e-9, 1e-9, 0):
        found = forecast(**(bodies := system(*evenly(3, 5.6 * (1 + nudge)))))
        assert 0 < found.survival < 0.1 and found.expects_fall
    assert "three-body resonances of b, c and d overlap" in found.reason and "is chaotic" in found.reason
    gm, positions, velocities = (bodies[key] for key in ("gm", "positions", "velocities"))
    for _ in range(3000):  # in legs, since all that follows a fall is slow
        run = integrate(
            gm, positions, velocities, [1000 * math.tau], method="wisdom-holman", step=math.tau / 20
        )
        positions, velocities = run.positions[0], run.velocities[0]
        if (np.diff(np.linalg.norm(positions[1:] - positions[0], axis=-1)) < 0).any():
            return
    pytest.fail("the planets kept their order for 3,000,000 orbits")


@pytest.mark.parametrize(("hill_radii", "lasts"), [(6.5, 0), (7.5, 0), (16, 0.9)])
def test_five_earths_need_room(hill_radii, lasts):
    """The runs of Obertas et al. 2017 last about 10⁵ orbits at 6.5 Hill radii, 10⁶ at 7.5, and 10⁹ by 12."""
    assert forecast(**system(*evenly(5, hill_radii))).survival == pytest.approx(lasts, abs=0.05)


@pytest.mark.parametrize("e", [0.06, 0.08])
def test_eccentricity_brings_down_planets_that_are_safe_on_circles(e):
    """At 0.08, six of eight nearby starts fell within 2 × 10⁶ orbits, with 500 times that to go."""
    assert forecast(**system(*evenly(3, 14, 1e-5))).survival > 0.9
    found = forecast(**system(*evenly(3, 14, 1e-5), e=e))
    assert found.survival < 0.2


@pytest.mark.parametrize("hill_radii", [3.5, 6])
def test_a_quick_inner_planet_does_not_hide_the_fate_of_slow_ones(hill_radii):
    """The first run covers only five of their orbits."""
    masses, axes = evenly(3, hill_radii)
    alone = forecast(**system(masses, axes))
    found = forecast(**system([1e-8, *masses], [0.006, *axes], angles=2.4 * np.arange(-1, 3)))
    assert found.survival < 0.2 and (found.survival == 0) == (alone.survival == 0)
    assert ("orbits of c" if hill_radii < 4 else "Their motion is chaotic") in found.reason


def test_a_head_on_meeting_in_the_short_run_is_a_fall(monkeypatch):
    """Point masses in one plane now and then meet so, but which start does depends on rounding."""

    def meeting_in_a_later_leg(gm, positions, velocities, times, **options):
        if len(times) == 16:  # from sample 16, at 312 orbits, to sample 32
            raise SingularEncounter(times[7], (1, 3))
        return integrate(gm, positions, velocities, times, **options)

    monkeypatch.setattr("orbits.lab.stability.forecast.probe.integrate", meeting_in_a_later_leg)
    found = forecast(**system(*evenly(3, 14)))
    assert found.expects_fall and "b and d collide within 500 orbits" in found.reason


def test_the_short_run_ends_once_planets_change_places():
    """All that follows is close encounters, which take fifty times as long to follow."""
    bodies = system(*evenly(5, 2.6))
    run = probe(Planets.about_star(*(bodies[key][1:] for key in ("gm", "positions", "velocities"))))
    assert Upsets.of(run).swapped.any() and run.offsets.shape[1] <= 9


def test_planets_beyond_others_keep_their_orbits():
    bodies = system([JUPITER, JUPITER, EARTH], [0.1, 1, 2], e=[0, 0.1, 0.2])
    planets = Planets.about_star(*(bodies[key][1:] for key in ("gm", "positions", "velocities")))
    for element in ("semi_major_axis", "eccentricity"):
        assert getattr(planets.beyond(1).elements, element) == pytest.approx(
            getattr(planets.elements, element)[1:], rel=1e-12
        )


def test_neptune_and_pluto_are_not_expected_to_fall():
    """Their orbits cross, but they meet only at Pluto's aphelion, by the 3:2 resonance."""
    bodies = system([5e-5, 7e-9], [1, 1.5 ** (2 / 3)], e=[0, 0.25], angles=[math.pi / 2, 0])
    found = forecast(**bodies)
    assert not found.expects_fall, found.reason


def test_units_frame_order_and_massless_bodies_change_nothing():
    bodies = system(*evenly(3, 11, 1e-5), e=0.01, tilts=0.02)
    plain = forecast(**bodies)
    turn, crowd = Rotation.from_euler("xyz", [2.5, 1, 0.3]), with_body(bodies, "Dust", 0, 0, 1.1)
    other = forecast(
        crowd["gm"][::-1] * 1e20,
        turn.apply(crowd["positions"][::-1] + 3) * 1e12,
        turn.apply(crowd["velocities"][::-1] - 2) * 1e4,
        names=crowd["names"][::-1],
    )
    assert other.survival == pytest.approx(plain.survival, abs=1e-3)
    assert other.reason == f"{plain.reason} Bodies with next to no mass are left out."


def test_two_planets_either_side_of_the_hill_limit():
    safe, doomed = (forecast(**system(*evenly(2, hill_radii))) for hill_radii in (5, 2.5))
    assert safe.survival > 0.95 and "Hill stable, so they can never meet" in safe.reason
    assert doomed.survival == 0 and doomed.reason.startswith("b and c ")


@pytest.mark.parametrize("mass", [EARTH, 1.0])
def test_two_bodies_last_for_ever(mass):
    assert asdict(forecast(**system([mass], 1, e=0.9))) == {
        "survival": 1,
        "orbits": 1e9,
        "reason": "No other planet can disturb the orbit of b.",
    }


def test_a_safe_moon_counts_as_part_of_its_planet():
    found = forecast(**with_body(system([JUPITER, EARTH], [1, 3]), "Io", 1e-7, 1, 0.01))
    assert found.survival == 0.9 and "b and c" in found.reason and "Moons count" in found.reason


def test_a_second_star_matters_unless_it_is_very_far():
    near, far = (
        forecast(**with_body(system(*evenly(2, 20)), "B", 0.5, 0, distance)) for distance in (30, 1e4)
    )
    assert near.survival is None and "B has 50% of the mass of Sun" in near.reason
    assert far.survival > 0.95 and "B is too far off to matter" in far.reason


LONE = system([JUPITER], 1)


@pytest.mark.parametrize(
    ("bodies", "survival", "words"),
    [
        (system([0.0], 1), None, "needs a star, and a planet"),
        (system([JUPITER, EARTH], 1, angles=[0, math.pi / 3]), None, "share an orbit"),
        (system([EARTH] * 2, [1, 3], tilts=[0, 3]), None, "orbits of b and c are 17"),
        (system([EARTH] * 2, [1, 30], e=[0, 0.8]), None, "c has an eccentricity of 0.80"),
        (system([JUPITER] * 3, [1, 600, 1200]), None, "times as long"),
        (system(*evenly(21, 20)), None, "21 planets"),
        (with_body(LONE, "Io", 1e-7, 1, 0.04), None, "Io goes out to 0.58 of the Hill radius of b"),
        (with_body(LONE, "Io", 1e-7, 1, 0.01, tilt=1.5), None, "Io is 86°"),
        (
            with_body(with_body(LONE, "Io", 1e-6, 1, 0.01), "Leda", 1e-6, 1, 0.012),
            None,
            "Io and Leda could meet",
        ),
        (system(*evenly(2, 6)) | {"radii": [0, 0.04, 0.04]}, None, "b and c may come to graze"),
        (system([EARTH], 1, e=0.9) | {"radii": [0.2, 0]}, 0, "b meets the surface of Sun"),
        (with_body(LONE, "Rogue", EARTH, 0, 5, speed=1.5), 0, "Rogue is not bound to Sun"),
        (system([EARTH] * 2, 1, angles=[0, 0]), 0, "same point"),
    ],
)
def test_what_the_model_is_not_asked(bodies, survival, words):
    found = forecast(**bodies)
    assert found.survival == survival and words in found.reason
    assert found.expects_fall == (survival == 0)


def test_more_planets_than_were_checked_get_no_confident_chance():
    found = forecast(**system(*evenly(6, 25)))
    assert 0.8 < found.survival <= 0.9 and "rough" in found.reason


def test_a_fall_that_the_caller_saw_settles_it():
    found = forecast(**LONE, fall="b escapes.")
    assert (found.survival, found.reason) == (0, "b escapes.")


@pytest.mark.parametrize(
    "change", [{"names": ["Sun"]}, {"radii": [1]}, {"radii": [0, -1]}, {"gm": [1, math.nan]}]
)
def test_bad_arrays_are_refused(change):
    with pytest.raises(InputError):
        forecast(**LONE | change)


def test_the_shipped_worlds():
    assert shipped("solar-system").survival > 0.5
    assert shipped("lantern").survival > 0.5
    assert shipped("clockwork").survival == 0
    assert shipped("binary-star").survival is shipped("figure-eight").survival is None
