import gzip
import json
import math
import subprocess
import sys

import numpy as np
import pytest

from orbits import InputError, check_stability, import_world

AU, DAY, SUN_GM, EARTH_GM, JUPITER_GM = 149597870700, 86400, 1.3271244e20, 3.986004e14, 1.2668653e17


def test_a_hierarchy_keeps_its_shape_its_periods_and_its_masses(imported, sample):
    world, notes = imported(sample("triple.xml"))
    hosts = {
        body.name[-1]: "".join(world.bodies[host].name[-1] for host in body.hosts) for body in world.bodies
    }
    assert hosts == {"A": "", "B": "A", "b": "AB", "C": "AB", "c": "C"}
    planet = world.body("Trine b")
    assert planet.gm == pytest.approx(0.3 * JUPITER_GM) and world.body("Trine B").star
    assert planet.separation**3 == pytest.approx((1.3 * SUN_GM + planet.gm) * (250 * DAY / math.tau) ** 2)
    assert world.body("Trine C").separation == pytest.approx(900 * AU)  # 90" at 10 pc
    assert "missing: Trine d: no period or size" in notes and "missing: Trine C: no orbit" in notes
    assert "disagrees: Trine B" in notes and "0.25 AU" in notes and "disagrees: Trine b" not in notes


def test_a_binary_with_no_inclination_lies_in_its_planets_plane(imported, sample):
    world, _ = imported(sample("triple.xml"))
    assert world.body("Trine B").spec.orbit.inclination == world.body("Trine b").spec.orbit.inclination


def test_a_planet_is_a_quarter_turn_past_its_node_at_its_transit(imported, sample):
    world, _ = imported(sample("triple.xml"))
    centre = (0.9 * world.position("Trine A", 0) + 0.4 * world.position("Trine B", 0)) / 1.3
    offset = world.position("Trine b", 0) - centre
    assert offset / np.linalg.norm(offset) == pytest.approx([0, 1, 0], abs=1e-5)


def test_error_bars_limits_and_unknown_phases_are_kept(imported, sample):
    spec = imported(sample("triple.xml"))[0].body("Trine c").spec
    bar, bars = spec.error.mass, spec.orbit.error.bars()
    assert (bar.minus / spec.mass, bar.plus / spec.mass) == pytest.approx(
        (0.1, 0.2)
    ) and spec.error.minimum_mass
    ranges = {key: (bar.low, bar.high) for key, bar in bars.items()}
    assert ranges == {"eccentricity": (0, 0.3), "periapsis": (0, 360), "phase": (0, 360)}


def test_the_catalogues_angles_are_longitudes(imported):
    angles = "<ascendingnode>30</ascendingnode><periastron>100</periastron><longitude>150</longitude>"
    planet = f"<planet><period>9</period><eccentricity>0.1</eccentricity>{angles}</planet>"
    orbit = imported(f"<system><star><mass>1</mass>{planet}</star></system>")[0].bodies[1].spec.orbit
    assert (orbit.node, orbit.periapsis, orbit.phase) == (30, 70, 50)


def test_a_stars_missing_mass_comes_from_keplers_law(imported):
    planet = "<planet><period>365.2569</period><semimajoraxis>2</semimajoraxis></planet>"
    world, notes = imported(f"<system><star>{planet}</star></system>")
    assert world.bodies[0].gm == pytest.approx(8 * SUN_GM, rel=1e-5) and "disagrees" not in notes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<!DOCTYPE s [<!ENTITY a "aaaa">]><system><name>&a;</name></system>', "DOCTYPE"),
        ("<system><star>", "not valid XML.*line 1"),
        ("<html><body/></html>", "no <system>"),
        ("<system><star><name>X</name><mass>1,5</mass></star></system>", "body \"X\": <mass> has '1,5'"),
        ("<system><star><name>X</name><mass>-1</mass></star></system>", '"X".*negative'),
        ("<system><binary><star/></binary></system>", "needs two"),
        ("<system/>", "lists no bodies"),
        ("<system>" + "<binary>" * 5000 + "</binary>" * 5000 + "</system>", "limit of 200"),
        (
            "<systems><system><name>A</name></system><system><name>B</name></system></systems>",
            "--system.*A, B",
        ),
        (b"\xd0\xcf\x11\xe0\0\0\0\x81\x8d", "save it as"),
        (b"PK\3\4 broken", "workbook"),
        ("", "no header"),
    ],
    ids=lambda value: "",
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_written(imported, tmp_path, text, words):
    with pytest.raises(InputError, match=f"source.dat: .*{words}"):
        imported(text)
    assert not (tmp_path / "world.toml").exists()


def test_a_name_stays_text(imported):
    name = 'a"\\\n[[body]]\x7f\x85 #'
    world, _ = imported(f"<system><name>{name}</name><star><name>{name}</name></star></system>")
    assert [body.name for body in world.bodies] == [" ".join(name.split())]


def test_the_archives_default_solution_is_used_and_its_gaps_filled_from_others(imported, sample):
    world, notes = imported(sample("archive.csv").replace("Alba b,Alba,0", "ALBA B,Alba,0"), system="alba")
    planet = world.body("b")
    assert (planet.period / DAY, planet.gm / EARTH_GM, planet.radius) == pytest.approx(
        (10.5, 3.2, 1.5 * 6378100)
    )
    assert world.body("Alba").gm == pytest.approx(SUN_GM) and len(world.bodies) == 4
    bar = planet.spec.orbit.error.period
    assert (bar.minus, bar.plus) == pytest.approx((0.002 * DAY, 0.001 * DAY))
    assert "missing: Alba b: no radius in that solution" in notes and "disagrees: Alba c" in notes


def test_the_archives_limits_and_minimum_masses_are_not_taken_for_measurements(imported, sample):
    world, _ = imported(sample("archive.csv"), system="Alba")
    b, c, d = (world.body(name).spec for name in "bcd")
    assert (b.orbit.eccentricity, b.orbit.error.eccentricity.high) == (0, 0.12)
    assert c.error.minimum_mass and not b.error.minimum_mass
    assert d.mass < d.error.mass.high / 3 and d.error.mass.high * 6.6743e-11 == pytest.approx(30 * EARTH_GM)


def test_phases_follow_from_transits_at_different_times(imported, sample):
    world, _ = imported(sample("archive.csv"), system="Alba")
    for name, days in (("b", 0), ("d", 25)):
        assert world.position(name, days * DAY)[:2] / world.body(name).separation == pytest.approx(
            [0, 1], abs=1e-3
        )


def test_a_planet_circles_the_centre_of_its_star_and_the_planets_inside_it(imported):
    # They are listed outermost first, and one has a size where the others have periods.
    rows = ["S d,S,1,90,,2460000", "S c,S,1,,0.2,2460000", "S b,S,1,9,,2460002"]
    heading = "pl_name,hostname,st_mass,pl_orbper,pl_orbsmax,pl_tranmid,pl_bmassj"
    world, _ = imported("\n".join([heading, *(f"{row},3" for row in rows)]))
    inside = [world.body(name) for name in ("S", "b", "c")]
    centre = np.average([world.position(one.name, 0) for one in inside], 0, [one.gm for one in inside])
    size = math.cbrt((SUN_GM + 9 * JUPITER_GM) * (90 * DAY / math.tau) ** 2)
    assert (world.position("d", 0) - centre) / size == pytest.approx([0, 1, 0], abs=1e-7)


def test_the_published_fit_of_trappist_1_is_in_its_resonances(imported):
    """Table 2 of Agol et al. 2021, whose ω is half a turn from ours, and the angles that it marks."""
    fit = {
        "b": (1.3771, 1.510826, 7257.55044, -0.00215 + 0.00217j),
        "c": (1.3105, 2.421937, 7258.58728, 0.00055 + 0.00001j),
        "d": (0.3885, 4.049219, 7257.06768, -0.00496 + 0.00267j),
        "e": (0.6932, 6.101013, 7257.82771, 0.00433 - 0.00461j),
        "f": (1.0411, 9.207540, 7257.07426, -0.00840 - 0.00051j),
        "g": (1.3238, 12.352446, 7257.71462, 0.00380 + 0.00128j),
        "h": (0.3261, 18.772866, 7249.60676, -0.00365 - 0.00002j),
    }
    rows = [
        f"T {letter},0.09,{mass},{days},{2450000 + transit},{abs(apse)},{np.angle(-apse, deg=True)}"
        for letter, (mass, days, transit, apse) in fit.items()
    ]
    heading = "pl_name,st_mass,pl_bmasse,pl_orbper,pl_tranmid,pl_orbeccen,pl_orblper"
    report = check_stability(imported("\n".join([heading, *rows]))[0], duration=100 * 365 * DAY)
    librating = {"".join(name[-1] for name in one.bodies): one for one in report.resonances if one.librates}
    assert {"de", "ef", "fg", "gh"} <= set(librating)
    for trio, centre in {"bcd": 163.5, "cde": 51.2, "def": 219.7, "efg": 282.3, "fgh": 180.4}.items():
        assert librating[trio].centre_deg == pytest.approx(centre, abs=15)
        assert librating[trio].amplitude_deg < 45


def test_planets_with_no_names_are_numbered_outward_unless_two_rows_may_be_one(imported):
    text = "pl_hostname,pl_orbper,pl_bmassj,st_mass\nS,40,1,1\nS,4,0.1,1\n"
    world, notes = imported(text)
    assert [world.body(name).period / DAY for name in ("S 1", "S 2")] == pytest.approx([4, 40])
    assert "numbered outward" in notes
    with pytest.raises(InputError, match="rows 2 and 4 may be one planet"):
        imported(f"{text}S,40.1,1,1")


def test_a_system_is_found_in_the_packed_catalogue_by_any_name_of_its_star(imported, monkeypatch):
    systems = (
        f"<system><name>{title}</name><star><name>{title} A</name><name>{alias}</name><mass>1</mass>"
        f"<planet><name>b</name><period>{days}</period></planet></star></system>"
        for title, alias, days in (("Alba", "HD 1", 10), ("Bruna", "HD 2", 20))
    )
    packed = gzip.compress(f"<systems>{''.join(systems)}</systems>".encode())
    for name in ("Bruna", "bruna", "HD 2"):
        assert imported(packed, system=name)[0].body("b").spec.orbit.period == 20 * DAY
    with pytest.raises(InputError, match="damaged"):
        imported(packed[:-20], system="Bruna")
    monkeypatch.setattr("orbits.importing.sheets.MAX_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more"):
        imported(packed, system="Bruna")


def test_a_mass_too_great_for_its_radius_is_doubted(imported):
    _, notes = imported("pl_name,pl_orbper,pl_masse,pl_rade\nS b,1,969,0.8\nS c,9,8,1.5\nS d,90,9000,10")
    assert "disagrees: S b: its mass and radius make it denser than any planet" in notes


def test_of_several_hosts_one_must_be_chosen(imported, sample):
    with pytest.raises(InputError, match=r"holds 2 systems.*--system.*Alba, Bruna"):
        imported(sample("archive.csv"))
    assert "companion stars" in imported(sample("archive.csv"), system="Bruna")[1]
    with pytest.raises(InputError, match="row 8, column pl_orbper"):
        imported(sample("archive.csv").replace("10.5000", "ten"), system="Alba")


def test_the_command_reports_and_spares_its_input_and_an_edited_world(command, cases, tmp_path):
    source = cases / "importing" / "triple.xml"
    status, output, _ = command("import", source)
    assert status == 0 and all(
        word in output for word in ("trine.toml", "Missing:", "Disagrees:", "Assumed:")
    )
    report = json.loads(command("import", source, "--json")[1])
    assert report["disagrees"][0]["bodies"] == ["Trine B"] and len(report["bodies"]) == 5
    assert "days" in command("check", "trine.toml")[1]
    before = (world := tmp_path / "trine.toml").read_bytes()
    assert command("import", world, "--toy", "--out", world)[0] == 2 and world.read_bytes() == before
    world.write_bytes(b"# mine\n" + before)
    assert command("import", source)[0] == 2 and world.read_bytes().startswith(b"# mine")
    with pytest.raises(InputError, match="a world already"):
        import_world(world)


def test_the_command_loads_no_numba(cases, tmp_path):
    arguments = ["import", cases / "importing" / "triple.xml", "--toy", "--out", tmp_path / "toy.toml"]
    command = [sys.executable, "-X", "importtime", cases.parents[1] / "main.py", *arguments]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in timings.splitlines()}
    assert "pint" in loaded and "numba" not in loaded and "openpyxl" not in loaded
