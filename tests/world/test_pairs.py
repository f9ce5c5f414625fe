"""Orbits round heavy pairs. G is 1, and released worlds are followed by SciPy."""

import json
import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from orbits import InputError, parse_world
from orbits.app.play.orbit_lines import rail_lines
from orbits.lab.stability.reports.rails import check_rails
from orbits.nbody.elements import osculating_elements
from orbits.world.summary import rail_mismatches


def body(name, mass, parent=None, size=None, **orbit):
    keys = {"name": name, "mass": mass, "radius": 1e-4, "parent": parent}
    return keys | ({"orbit": {"radius": size, **orbit}} if size else {})


def build(*bodies, **keys):
    return parse_world({"gravitational_constant": 1, "body": list(bodies), **keys})


def centre(world, names, t, field="position"):
    bodies = [world.body(name) for name in names.split()]
    vectors = world.motions(t)[field][[one.index for one in bodies]]
    return np.average(vectors, axis=0, weights=[one.gm + 1e-300 for one in bodies])


def orbit_of(world, outer, inner, t):
    state = (
        centre(world, outer, t, part) - centre(world, inner, t, part) for part in ("position", "velocity")
    )
    return osculating_elements(*state, sum(world.body(name).gm for name in f"{outer} {inner}".split()))


def released_gap(world, duration):
    """How far mutual gravity takes any body from its rail."""
    gm, start = np.array([one.gm for one in world.bodies]), world.motions(0)

    def derivative(_, state):
        position, velocity = state.reshape(2, -1, 3)
        offsets = position - position[:, None]
        cubes = np.linalg.norm(offsets, axis=2) ** 3 + 1e-9
        return np.append(velocity, np.einsum("ij,ijk->ik", gm / cubes, offsets))

    state = np.append(start["position"], start["velocity"])
    end = solve_ivp(derivative, (0, duration), state, "DOP853", rtol=1e-10, atol=1e-12).y[:, -1]
    gaps = np.linalg.norm(end.reshape(2, -1, 3)[0] - world.motions(duration)["position"], axis=1)
    return gaps[gm > 1e-6].max()  # a focus itself is not held anywhere


A, B = body("A", 3), body("B", 1, "A", 1, eccentricity=0.2, periapsis=70, phase=20)
TILTED = {"eccentricity": 0.1, "inclination": 20, "node": 50, "phase": 111}
SUN, FOCUS = body("Sun", 1000), body("Focus", 0, "Sun", 200)
PAIR = ("B", "A", 1, 0.2)

SYSTEMS = {
    "circumbinary": ([A, B, body("P", 1e-4, "A", 5, **TILTED)], [PAIR, ("P", "A B", 5, 0.1)]),
    "the lighter star as parent": ([A, B, body("P", 1e-4, "B", 5, **TILTED)], [PAIR, ("P", "A B", 5, 0.1)]),
    "the heavier star on the orbit": (
        [body("B", 1), body("A", 3, "B", 1, eccentricity=0.2), body("P", 0, "A", 5)],
        [PAIR, ("P", "A B", 5, 0)],
    ),
    "several planets": (
        [body("Q", 1e-4, "B", 9), A, B, body("P", 1e-4, "A", 5)],
        [("P", "A B", 5, 0), ("Q", "A B", 9, 0)],
    ),
    "a planet of each star": (
        [A, B, body("P", 1e-4, "A", 0.1), body("Q", 1e-4, "B", 0.1, **TILTED)],
        [PAIR, ("P", "A", 0.1, 0), ("Q", "B", 0.1, 0.1)],
    ),
    "a triple with a planet": (
        [A, B, body("C", 2, "B", 10, **TILTED), body("P", 0, "A", 60)],
        [PAIR, ("C", "A B", 10, 0.1), ("P", "A B C", 60, 0)],
    ),
    "two binaries": (
        [A, B, body("C", 2, "A", 20, **TILTED), body("D", 1, "C", 2)],
        [PAIR, ("D", "C", 2, 0), ("C D", "A B", 20, 0.1)],
    ),
    "twins with moons": (
        [SUN, body("A", 3, "Sun", 200), B, body("M", 1e-5, "B", 0.1), body("N", 1e-5, "B", 4)],
        [PAIR, ("A B", "Sun", 200, 0), ("M", "B", 0.1, 0), ("N", "A B", 4, 0)],
    ),
    "Pluto, Charon and Nix": (
        [
            body("Sun", 1.5e8),
            body("Pluto", 1, "Sun", 3e5, eccentricity=0.25),
            body("Charon", 0.122, "Pluto", 1),
            body("Nix", 3e-6, "Pluto", 2.49),
        ],
        [("Pluto Charon", "Sun", 3e5, 0.25), ("Charon", "Pluto", 1, 0), ("Nix", "Pluto Charon", 2.49, 0)],
    ),
    "an unequal pair round a focus": (
        [
            SUN,
            FOCUS,
            body("A", 3, "Focus", 0.25, eccentricity=0.2),
            body("B", 1, "Focus", 0.75, eccentricity=0.2, periapsis=180),
            body("M", 0, "Focus", 5),
            body("N", 0, "A", 7),
            body("O", 0, "A", 0.3),
        ],
        [PAIR, ("A B", "Sun", 200, 0), ("M", "A B", 5, 0), ("N", "A B", 7, 0), ("O", "A", 0.3, 0)],
    ),
    "radii that do not match the masses": (
        [SUN, FOCUS, body("A", 3, "Focus", 0.5), body("B", 1, "Focus", 0.5, phase=180)],
        [("B", "A", 1, 0), ("A B", "Sun", 200, 0)],
    ),
    "a third body round a focus": (
        [body("F", 0), body("A", 1, "F", 0.5), body("B", 1, "F", 0.5, phase=180), body("C", 5, "F", 9)],
        [("B", "A", 1, 0), ("C", "A B", 9, 0)],
    ),
    "foci round a focus": (
        [
            body("F", 0),
            body("G", 0, "F", 1),
            body("C", 0.2, "F", 20, phase=180),
            body("A", 2, "G", 1.5),
            body("B", 2, "G", 1.5, phase=180),
        ],
        [("B", "A", 3, 0), ("C", "A B", 21, 0)],
    ),
    "said outright": (
        [
            A,
            body("B", 0.003, "A", 1),
            body("P", 0, None, 5, about=["b", "A"]),
            body("Q", 0, "B", 7, about=["A"]),
        ],
        [("P", "A B", 5, 0), ("Q", "A", 7, 0)],
    ),
    "about a body further out": (
        [body("F", 0), body("A", 1, "F", 3, period=9), body("B", 5, "F", 1, about=["F", "A"])],
        [("B", "A", 1, 0)],
    ),
    "a triple said outright": (
        [A, B | {"orbit": B["orbit"] | {"about": ["A"]}}, body("C", 2, "B", 10, about=["A", "B"])],
        [PAIR, ("C", "A B", 10, 0)],
    ),
}


@pytest.mark.parametrize("name", SYSTEMS)
def test_elements_are_those_of_a_catalogue(name):
    bodies, expected = SYSTEMS[name]
    rails, free = build(*bodies), build(*bodies, motion="free")
    for outer, inner, size, eccentricity in expected:
        for t in (0, 7.7, -300):
            assert orbit_of(rails, outer, inner, t)[:2] == pytest.approx((size, eccentricity), abs=1e-7)
    for field in ("position", "velocity"):
        assert free.motions(0)[field] == pytest.approx(rails.motions(0)[field])
    for one in rails.bodies:  # two kernels, one for all bodies and one for each
        assert rails.position(one.name, 7.7) == pytest.approx(rails.motions(7.7)["position"][one.index])


def triangle(*masses):
    """Lagrange's: an equilateral triangle turns rigidly about its centre of mass, whatever the masses."""
    corners = np.exp(2j * np.pi * np.arange(3) / 3)
    arms = corners - np.average(corners, weights=masses)
    members = zip("ABC", masses, arms)
    return [body("F", 0)] + [body(n, m, "F", abs(z), phase=np.angle(z, deg=True)) for n, m, z in members]


@pytest.mark.parametrize(
    "bodies",
    [
        [A, B],
        triangle(1, 1, 1),
        triangle(5, 2, 1),
        [body("F", 0)] + [body(f"R{phase}", 1, "F", 1, phase=phase) for phase in (0, 180, 90, 270)],
        [A, body("B", 1, "A", 1), body("C", 1, "A", 1, phase=180)],
        [body("F", 1e-9), body("A", 3, "F", 0.25), body("B", 1, "F", 0.75, phase=180)],
    ],
)
def test_rails_that_are_exact_solutions_are_kept_on_release(bodies):
    assert released_gap(build(*bodies), 3) < 1e-6


@pytest.mark.parametrize("ratio", [1e-4, 1e-3, 0.003, 0.01, 0.019, 0.05, 0.099, 0.101, 1])
@pytest.mark.parametrize("size", [4, 30, 1000])
def test_no_mass_ratio_spoils_an_orbit_round_the_pair_or_of_the_pair(ratio, size):
    companion = body("B", ratio, "A", 1)
    outside = build(body("A", 1), companion, body("P", 0, "A", size))
    assert orbit_of(outside, "P", "A B", 0).eccentricity < 0.055
    circling = build(body("Sun", 30), body("A", 1, "Sun", 30 * size), companion)
    assert orbit_of(circling, "A B", "Sun", 0).eccentricity < 0.055


def test_a_massless_body_moves_no_other():
    bodies = body("A", 1), body("B", 0.03, "A", 1)
    alone, watched = build(*bodies), build(*bodies, body("P", 0, "A", 50))
    assert watched.motions(3)[:2].tobytes() == alone.motions(3).tobytes()


def test_a_stated_period_sets_the_pace_and_leaves_the_centre():
    world = build(A, body("B", 1, "A", 1, period=8), body("P", 0, "A", 5, period=4))
    assert world.motions(2)["position"] == pytest.approx(np.array([[0, -0.25, 0], [0, 0.75, 0], [-5, 0, 0]]))


def test_planets_of_a_massless_sun_keep_their_rails():
    world = build(
        body("Sun", 0), body("A", 1, "Sun", 2, period=4), body("B", 1, "Sun", 5, period=4, phase=180)
    )
    assert world.motions(1)["position"] == pytest.approx(np.array([[0, 0, 0], [0, 2, 0], [0, -5, 0]]))


@pytest.mark.parametrize(("parent", "about"), [("A", None), ("B", None), ("A", ["A", "B"])])
def test_a_planet_circles_stars_that_are_placed_by_position(parent, about):
    first = A | {"position": [1, 0, 0], "velocity": [0, -0.5, 3]}
    second = body("B", 1) | {"position": [2, 0, 0], "velocity": [0, 1.5, 3]}
    world = build(first, second, body("P", 1, parent, 6, about=about, **TILTED), motion="free")
    assert orbit_of(world, "P", "A B", 0)[:2] == pytest.approx((6, 0.1))
    assert world.position("A", 0) == pytest.approx([1, 0, 0])


def test_a_position_and_velocity_place_the_centre_of_a_pair():
    world = build(A | {"position": [1, 2, 3], "velocity": [0, 0, 2]}, B, motion="free")
    assert centre(world, "A B", 5) == pytest.approx([1, 2, 13])


def test_rail_conflicts_allow_for_the_swing_of_a_pair():
    twin = body("B", 3, "A", 2) | {"radius": 0.3, "gravity_radius": 0}
    planet = body("P", 0, "A", 2.1) | {"radius": 0.9, "gravity_radius": 0}
    conflicts = check_rails(build(A | {"gravity_radius": 0}, twin, planet)).conflicts
    assert [(one.bodies, one.closest) for one in conflicts] == [(("B", "P"), pytest.approx(1.1))]


@pytest.mark.parametrize(
    ("about", "message"),
    [
        (["A", "Bee"], 'no body is called "Bee"'),
        (["A", "p"], "names the body itself"),
        (["A", "a"], 'names "A" twice'),
        (["A", "Moon"], "makes a cycle"),
        ([], "needs at least 1"),
        ("A", "must be a list"),
    ],
)
def test_a_bad_about_is_named(about, message):
    with pytest.raises(InputError, match=f'body "P", key orbit.about: {message}'):
        build(A, B, body("P", 0, "A", 5, about=about), body("Moon", 0, "P", 0.1, period=1))


def test_twins_move_alike_however_they_are_typed():
    sun, twin = {"name": "Sun", "radius": 1000, "surface_gravity": 100}, {"radius": 100, "surface_gravity": 8}
    chained = build(
        sun,
        twin | {"name": "Ash", "parent": "Sun", "orbit": {"radius": 22000}},
        twin | {"name": "Oak", "parent": "Ash", "orbit": {"radius": 400}},
    )
    focused = build(
        sun,
        body("Focus", 0, "Sun", 22000),
        twin | {"name": "Ash", "parent": "Focus", "orbit": {"radius": 200, "phase": 180}},
        twin | {"name": "Oak", "parent": "Focus", "orbit": {"radius": 200}},
    )
    assert chained.body("Oak").period == pytest.approx(40 * math.pi) == focused.body("Ash").period
    released, refocused = chained.released(), focused.released()
    for t in np.linspace(0, 2000, 41):
        assert refocused.position("Focus", t) == pytest.approx(centre(released, "Ash Oak", t), abs=1e-4)
        for name in ("Ash", "Oak"):
            assert focused.position(name, t) == pytest.approx(chained.position(name, t), abs=1e-6)
            assert 21_780 < math.dist(released.position(name, t), released.position("Sun", t)) < 22_220


def test_the_reported_mismatch_is_the_correction_in_the_field():
    comet = body("Comet", 0.5, "B", 40, eccentricity=0.3, inclination=30, period=9) | {"radius": 0.1}
    bodies = A | {"radius": 0.01}, body("B", 1, "A", 1) | {"radius": 0.01}, comet
    corrected, plain = build(*bodies), build(*bodies, rail_correction=False)
    for one, mismatch in zip(corrected.bodies, rail_mismatches(corrected.bodies)):
        points = {t: corrected.position(one.name, t) for t in np.linspace(0, 18, 200)}
        felt = max(
            math.dist(corrected.gravity(point, t), plain.gravity(point, t)) for t, point in points.items()
        )
        assert mismatch == pytest.approx(felt, rel=0.01)


def test_check_shows_the_pull_that_a_parent_ignores(command, tmp_path):
    (tmp_path / "w.toml").write_text(
        '[[body]]\nname = "Home"\nradius = 60\nsurface_gravity = 9.81\n'
        '[[body]]\nname = "Moon"\nparent = "Home"\nradius = 15\nsurface_gravity = 3\norbit.radius = 300'
    )
    home = json.loads(command("check", "w.toml", "--json")[1])["bodies"][0]
    assert (home["rail_mismatch"], home["shot_shift"]) == pytest.approx((3 * 15**2 / 300**2, 3.375))
    assert "m near Home" in command("check", "w.toml")[1]


@pytest.mark.parametrize("name", ["circumbinary", "two binaries", "radii that do not match the masses"])
def test_the_map_draws_the_rails_that_pairs_ride(name):
    world = build(*SYSTEMS[name][0])
    riders = [one for one in world.bodies if one.spec.orbit]
    for line, rider in zip(rail_lines(world), riders, strict=True):
        centres = world.motions(7)["position"]
        origin = centres[line.frame_id] if line.frame_id >= 0 else 0
        origin = origin if line.weights is None else line.weights @ centres
        place = centre(world, " ".join(world.bodies[index].name for index in rider.group), 7)
        assert np.linalg.norm(line.points + origin - place, axis=1).min() < 0.025 * rider.separation
