import json
import math
import pickle
import tomllib

import jsonschema
import pytest

from orbits import InputError, load_world, parse_world
from orbits.errors import DoubtfulInput
from orbits.files import MODELS
from orbits.lab.stability.editing import Setting, edited_text, edited_world
from orbits.units import Dimension, parse_quantity
from orbits.world.schema import dimension_of_key, json_schema

AU, YEAR, G = 149597870700, 365.25 * 86400, 6.6743e-11
TEXT = """
[[body]]
name = "Sun"
star = true
mass = "1 Msun"
radius = "1 Rsun"

[[body]]
name = "Earth"
parent = "Sun"
gm = "398600.4 km^3/s^2"
radius = "6371 km"
day = "locked"
error = { gm = ["1 km^3/s^2", "2 km^3/s^2"] }
orbit.period = "365.25 days"  # a Julian year
orbit.true_anomaly = "0.5 rad"
orbit.error.period = "1 h"
orbit.error.true_anomaly = "unknown"

[[body]]
name = "Mars"
parent = "Sun"
surface_gravity = "0.38 g"
radius = "3390 km"
orbit = { radius = "1.524 AU", eccentricity = 0.09 }

[[body]]
name = "Trojan"
mass = 0
radius = 100
orbit = { at = "L5", of = "Mars" }

[[belt]]
name = "Rocks"
parent = "Sun"
radius = ["2 AU", "3.5 AU"]
inclination = 5
"""


@pytest.mark.parametrize(
    ("dimension", "value", "spellings"),
    [
        ("MASS", 3.986004e14 / G, "1 Mearth|1M⊕|1 M_Earth|1 earth masses|1 earthMass|1 Me"),
        ("MASS", 1.2668653e17 / G, "1 Mjup|1 MJ|1 M_jupiter|1 Jupiter mass"),
        ("MASS", 1.3271244e20 / G, "1 Msun|1 M☉|1 msol|1 solar mass"),
        ("MASS", 5.97e24, "5.97e24|5.97×10²⁴ kg|5.97 x 10^24 kg|5.97e27 g"),
        ("LENGTH", 71492e3, "1 Rjup|71492km|71.492 Mm|1 Jupiter radius"),
        ("LENGTH", 6378100, "1 Rearth|1 R⊕"),
        ("LENGTH", AU, "1 AU|1 au|1 astronomical unit|149.5978707 million km"),
        ("TIME", 1e6 * YEAR, "1Myr|1 myr|1e6 years|1000 kyr|0.001 Gyr|365.25e6 d"),
        ("TIME", -41 * 86400, "-41 days|−41 Day|-984 h"),
        ("SPEED", AU / 86400, "1 AU/day|1 au per day|1 AU d-1"),
        ("GM", 1e9, "1 km^3/s^2|1 km³ s⁻²|1 km3/s2|1 km**3/s**2"),
        ("ANGLE", 180, f"180°|180 degrees|{math.pi} rad|0.5 turn"),
    ],
)
def test_units_mean_what_astronomers_mean(dimension, value, spellings):
    for text in spellings.split("|"):
        assert parse_quantity("x", text, Dimension[dimension]) == pytest.approx(value, rel=1e-14), text


@pytest.mark.parametrize(
    "text",
    [
        "3 kg",
        "3 m",
        "3 Ms",
        "3 fortnights",
        "1,5 days",
        "days",
        "9**9**9 s",
        "1 s^999999",
        "3 nan",
        "1e999 s",
        "",
    ],
)
def test_what_is_no_time_is_refused_by_the_options_name(text):
    with pytest.raises(InputError, match=r"^--duration "):
        parse_quantity("--duration", text, Dimension.TIME)


def test_a_unit_gives_the_very_float_of_a_bare_number(make_world):
    typed = make_world({"name": "A", "radius": "1.1 km", "mass": "0.07 t", "position": ["0.29 cm", 0, "3"]})
    assert (
        typed.spec == make_world({"name": "A", "radius": 1100, "mass": 70, "position": [0.0029, 0, 3]}).spec
    )


def test_a_world_reads_back_from_every_dump_and_pickle():
    spec = parse_world(tomllib.loads(TEXT)).spec
    for options in ({}, {"exclude_unset": True}, {"mode": "json", "exclude_none": True}):
        assert parse_world(spec.model_dump(**options)).spec == spec
    assert pickle.loads(pickle.dumps(spec)).units.show(AU, "distance") == "1 AU"


def test_newer_keys_stay_out_of_an_older_worlds_dump(cases):
    dump = json.dumps(load_world(cases / "format-1.toml").spec.model_dump())
    newer = ("gm", "error", "about", "at", "of", "true_anomaly", "mean_longitude", "toy", "belt")
    assert [key for key in newer if f'"{key}"' in dump] == []


def test_figures_are_shown_in_the_worlds_own_units(lantern):
    units = parse_world(tomllib.loads(TEXT)).units
    shown = [
        (0.7048 * AU, "distance"),
        (7e8, "size"),
        (5e4, "size"),
        (86400 * 41, "time"),
        (2e6 * YEAR, "time"),
    ]
    assert [units.show(*figure) for figure in shown] == [
        "0.7048 AU",
        "1.006 Rsun",
        "50 km",
        "41 days",
        "2 Myr",
    ]
    assert lantern.units.show(14000, "distance") == "14000 m"


def test_an_edit_keeps_the_unit_and_drops_what_it_replaces():
    spec = parse_world(tomllib.loads(TEXT)).spec
    edits = {Setting("Mars", "orbit.radius"): 2.0 * AU, Setting("Earth", "orbit.phase"): 9.0}
    edits |= {Setting("Earth", "orbit.radius"): 0.25 * AU, Setting("Earth", "mass"): 0.0}
    text = edited_text(TEXT, spec, edits)
    assert (
        'radius = "2 AU"' in text and parse_world(tomllib.loads(text)).spec == edited_world(spec, edits).spec
    )
    world = parse_world(tomllib.loads(text))
    assert (world.body("Earth").period, world.body("Trojan").separation) == pytest.approx(
        (YEAR / 8, 2 * AU), rel=1e-4
    )
    keys = ("orbit.radius", "velocity.x", "gm", "orbit.eccentricity")
    assert list(map(dimension_of_key, keys)) == [Dimension.LENGTH, Dimension.SPEED, Dimension.GM, None]


def test_the_json_schema_takes_units_and_still_finds_faults():
    validator = jsonschema.Draft202012Validator(json_schema())
    for text in (TEXT, *(path.read_text("utf-8") for path in (MODELS / "worlds").iterdir())):
        validator.validate(tomllib.loads(text))
    for good, bad in (('"1 Rsun"', '"large"'), ('"1 Rsun"', "-1"), ('"locked"', '"lockd"'), ('"L5"', '"L6"')):
        assert not validator.is_valid(tomllib.loads(TEXT.replace(good, bad)))


@pytest.mark.parametrize(("radii", "distance"), [((696000, 6371), 149.6e6), ((6.96e8, 6.371e6), 149.6e6)])
def test_a_world_typed_in_kilometres_gets_a_message_and_keeps_its_meaning(command, tmp_path, radii, distance):
    (path := tmp_path / "km.toml").write_text(
        f'[[body]]\nname = "Sun"\nmass = 2e30\nradius = {radii[0]}\n'
        f'[[body]]\nname = "Earth"\nparent = "Sun"\nmass = 6e24\nradius = {radii[1]}\n'
        f"orbit.radius = {distance}"
    )
    with pytest.warns(DoubtfulInput, match="kilometres"):
        assert load_world(path).body("Earth").separation == distance
    _, output, errors = command("check", path)
    assert (output + errors).count("kilometres") == 1
    assert command("import", path, "--toy")[2].count("Note: ") == 1
