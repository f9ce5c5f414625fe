import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orbits import InputError

AU_KM = 149597870.7
EARTH = np.array([[-2.6e7, 1.447e8, -600.0], [-29.79, -5.47, 0.0002]])
MOON = np.array([[-2.9e5, -2.75e5, 3.6e4], [0.64, -0.73, -0.0115]])
"""About the Sun and about Earth, in km and km/s, in ecliptic axes."""


def table(
    target, centre, state, *, form="labelled", units="KM-S", frame="Ecliptic of J2000.0", facts="", day=0
):
    if frame == "ICRF":
        state = Rotation.from_euler("x", 84381.448 / 3600, degrees=True).apply(state)
    state = state / (AU_KM if units[0] == "A" else 1) * [[1], [86400 if units[-1] == "D" else 1]]
    rows = []
    for step in range(2):
        stamp, numbers = (
            f"{2451545 + day + step}.000000000",
            [f"{x * (1 + step): .15E}" for x in state.ravel()],
        )
        if form == "csv":
            rows.append(f"{stamp}, A.D. 2000-Jan-01 12:00:00.0000, {', '.join(numbers)}, 1.0E+00,")
        else:
            labels = ("X =", "Y =", "Z =", "VX=", "VY=", "VZ=") if form == "labelled" else [""] * 6
            cells = [f" {label}{number}" for label, number in zip(labels, numbers)]
            rows += [f"{stamp} = A.D. 2000-Jan-01 12:00:00.0000 TDB ", "".join(cells[:3]), "".join(cells[3:])]
    heading = (
        "  JDTDB, Calendar Date (TDB), X, Y, Z, VX, VY, VZ, LT,"
        if form == "csv"
        else "JDTDB\n X Y Z\n VX VY VZ"
    )
    return "\n".join(
        [
            facts,
            f"Target body name: {target}     {{source: DE441}}",
            f"Center body name: {centre}     {{source: DE441}}",
            "Center-site name: BODY CENTER",
            f"Output units    : {units}",
            "Output type     : GEOMETRIC cartesian states",
            f"Reference frame : {frame}",
            *("*" * 79, heading, "*" * 79, "$$SOE", *rows, "$$EOE", ""),
        ]
    )


def state_of(world, name, centre):
    return np.array([read(name, 0) - read(centre, 0) for read in (world.position, world.velocity)]) / 1000


@pytest.mark.parametrize(
    "options", [{}, {"form": "csv", "units": "AU-D"}, {"form": "bare", "units": "KM-D"}, {"frame": "ICRF"}]
)
def test_tables_in_any_form_and_about_different_centres_make_one_world(imported, options):
    earth = table(
        "Earth (399)", "Sun (10)", EARTH, facts="GM, km^3/s^2 = 398600.435436\nGM 1-sigma, km^3/s^2 = 0.0014"
    )
    moon = table("Moon (301)", "Earth (399)", MOON, **options).replace("BODY CENTER", "BODYCENTRIC")
    for files in ((moon, earth), (earth + moon,), (json.dumps({"result": moon}), earth)):
        world, notes = imported(*files)
        assert state_of(world, "Earth", "Sun") == pytest.approx(EARTH, rel=1e-9)
        assert state_of(world, "Moon", "Earth") == pytest.approx(MOON, rel=1e-9)
        assert world.body("Earth").gm == 398600.435436e9 and world.body("Moon").parent.name == "Earth"
        assert world.body("Sun").star and "missing: Sun, Moon: no GM" in notes


def test_a_barycentre_is_balanced_by_its_main_body(imported):
    world, _ = imported(
        table("Earth-Moon Barycenter (3)", "Solar System Barycenter (0)", EARTH),
        table("Moon (301)", "Earth-Moon Barycenter (3)", MOON),
    )
    for names, expected in ((("Earth", "Moon"), EARTH[0] * 1000), (("Sun", "Earth", "Moon"), np.zeros(3))):
        gms = [world.body(name).gm for name in names]
        centre = np.average([world.position(name, 0) for name in names], axis=0, weights=gms)
        assert centre == pytest.approx(expected, abs=0.1)


def test_a_barycentre_alone_has_its_moons_mass(imported):
    world, _ = imported(table("Earth-Moon Barycenter (3)", "Sun (10)", EARTH))
    assert world.body("Earth").gm == pytest.approx((398600.4355 + 4902.8001) * 1e9)


@pytest.mark.parametrize(
    ("target", "facts", "name", "gm", "radius"),
    [
        ("1 Ceres (A801 AA)", "GM= 62.6284     RAD= 469.7", "Ceres", 62.6284e9, 469.7e3),
        ("Phobos (401)", "Radius (km) = 16 x8 x4\nMass (10^20 kg ) =  1.08 (10^-4)", "Phobos", 720824.4, 8e3),
        (
            "Titan (606)",
            "Mean Radius (km) = 2575.5 +- 2.0\nMass (10^22 g) = 13455.3",
            "Titan",
            8.980471e12,
            2575.5e3,
        ),
        ("(2020 CD3)", "GM= n.a.    RAD= n.a.", "2020 CD3", 0, 1e3),
    ],
)
def test_a_bodys_figures_are_read_from_its_header(imported, target, facts, name, gm, radius):
    body = imported(table(target, "Sun (10)", EARTH, facts=facts))[0].body(name)
    assert (body.gm, body.radius) == pytest.approx((gm, radius))


def test_an_asteroids_day_is_read_whatever_ends_the_lines(imported):
    text = table("1 Ceres (A801 AA)", "Sun (10)", EARTH, facts="GM= 62.6   RAD= 470   ROTPER= 9.5")
    for ending in ("\n", "\r\n", "\r"):
        assert imported(text.replace("\n", ending))[0].body("Ceres").spec.day == 9.5 * 3600


def test_the_first_shared_instant_is_used(imported):
    world, notes = imported(
        table("Earth (399)", "Sun (10)", EARTH), table("Moon (301)", "Earth (399)", MOON, day=1)
    )
    assert state_of(world, "Earth", "Sun") == pytest.approx(2 * EARTH) and "JD 2451546.0 TDB" in notes


GOOD = table("Earth (399)", "Sun (10)", EARTH)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (table("Mars (499)", "Sun (10)", EARTH, day=9), "share no instant"),
        (table("Io (501)", "Jupiter (599)", MOON), "Io is given about Jupiter"),
        (GOOD.replace("Ecliptic of J2000.0", "FK4/B1950"), "one reference plane"),
        (GOOD.replace("JDTDB", "JDUT"), "one time scale"),
        (GOOD.replace("BODY CENTER", "Greenwich"), "place on the ground"),
        (GOOD.replace("cartesian states", "osculating elements"), "Vector Table"),
        (GOOD.replace("GEOMETRIC", "ASTROMETRIC"), "light time"),
        (GOOD.replace(" VX VY VZ\n", ""), "lacks positions or velocities"),
        (GOOD.replace("VZ= 4.0", "VZ= n.a.\n#").replace("#00000000000000E-04", ""), "row 2"),
        (GOOD[:-30], "save all of the result"),
        ("Name,Mass\n", "only those can be imported together"),
    ],
    ids=lambda value: value[:30] if "\n" not in value else "",
)
def test_tables_that_cannot_be_used_are_refused(imported, other, words):
    with pytest.raises(InputError, match=words):
        imported(GOOD, other)
