import re
import unicodedata

import numpy as np
import pytest

from orbits import InputError, load_world
from orbits.errors import suggest
from orbits.files import MODELS
from orbits.world.file import shipped_worlds

SUN = '[[body]]\nname = "Sun"\nstar = true\nradius = 500\nsurface_gravity = 100\n'
HOME = (
    '[[body]]\nname = "Дом 家"\nparent = "Sun"\nradius = 80\nsurface_gravity = 9\nday = 100\n'
    "orbit = { radius = 9000, eccentricity = 0.1, phase = -30 }\nterrain = { hills = 5 }\n"
    'look = { colours = ["#aabbcc"] }\n'
)
MOON = '[[body]]\nname = "Lune é"\nparent = "Дом 家"\nradius = 20\nmass = 1e13\norbit = { radius = 300 }\n'
CLEAN = SUN + HOME + MOON


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return load_world(tmp_path / "mine.toml")

    return load


def fingerprint(world):
    places = [world.position(name, 123.0) for name in ("Sun", "Дом 家", "Lune é")]
    return np.concatenate([*places, *world.locate(world.start, 123.0), world.gravity((8000, 1, 2), 5.0)])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        MOON + HOME + SUN,
        SUN + HOME.replace("[[body]]", "[[Body]]") + MOON,
        CLEAN.replace("radius", "Radius").replace("[[body]]", "[[Body]]").replace("orbit", "ORBIT"),
        CLEAN.replace("surface_gravity", '" Surface Gravity "'),
        CLEAN.replace('parent = "Sun"', 'parent = " sUN "').replace(
            'parent = "Дом 家"', 'parent = "дом\u00a0 家"'
        ),
        CLEAN.replace('name = "Sun"', 'name = "Sun  "'),
        CLEAN.replace("= 80", '= " 80 "').replace("1e13", '"1E13"').replace("-30", '"−30"'),
        CLEAN.replace("true", '"True"').replace("colours", "colors").replace("#aabbcc", "#AABBCC "),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace('parent = "Sun"', 'parent = "Ｓｕｎ"'),
        'format = "1"\nmotion = " Rails"\n' + CLEAN,
    ],
)
def test_a_file_as_people_save_it_loads_like_a_clean_one(load, text):
    assert np.array_equal(fingerprint(load(text)), fingerprint(load(CLEAN)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("day", "dya"), ['body "Дом 家"', "key dya", 'did you mean "day"']),
        (CLEAN.replace("eccentricity", "eccentrcity"), ["key orbit.eccentrcity", '"eccentricity"']),
        (CLEAN.replace('parent = "Sun"', 'parent = "Sunn"'), ["key parent", "Sunn", 'did you mean "Sun"']),
        (
            CLEAN.replace("star = true", 'parent = "Lune é"\norbit = { radius = 1 }'),
            ["cycle", "Sun -> Lune é -> Дом 家 -> Sun"],
        ),
        (CLEAN.replace('parent = "Sun"', 'parent = "Дом 家"'), ["cycle", "Дом 家 -> Дом 家"]),
        ('name = "Empty"', ["no bodies", "[[body]]"]),
        ("", ["no bodies"]),
        (CLEAN + MOON.replace("Lune", "LUNE"), ["duplicate", "LUNE é", "Lune é"]),
        (CLEAN.replace("= 80", "= nan"), ['body "Дом 家"', "key radius", "finite"]),
        (CLEAN.replace("= 80", '= "NaN"'), ["key radius", "NaN"]),
        (CLEAN.replace("= 80", "= -80"), ["key radius", "-80"]),
        (CLEAN.replace("= 80", "= true"), ["key radius", "number"]),
        (CLEAN.replace("= 80", '= "80,5"'), ["key radius", "a point for decimals"]),
        (CLEAN.replace("0.1", "1"), ["orbit.eccentricity", "less than 1"]),
        (CLEAN + "surface_gravity = 2", ['body "Lune é"', "both mass and surface_gravity"]),
        (CLEAN.replace("mass = 1e13", ""), ['body "Lune é"', "neither mass nor surface_gravity"]),
        (CLEAN.replace("300", "300, period = 9, speed = 2"), ["key orbit", "both period and speed"]),
        ("format = 2\nnovelty = 1\n" + CLEAN, ["format", "newer", "upgrade"]),
        (CLEAN.replace("= 80", "= 80 m"), ["line 9", "radius = 80 m"]),
        (CLEAN.replace("= 80", "=\u00a080"), ["line 9", r"radius =\xa080"]),
        (CLEAN + 'day = "unfinished', ["line 21"]),
        (CLEAN + 'motion = "free"', ["key motion", "top of the file"]),
        (CLEAN + "phase = 3", ["key phase", "inside orbit"]),
        (CLEAN + "Radius = 3", ['"radius" and "Radius"']),
        (SUN.replace("[[body]]", "[body]"), ["double brackets"]),
        (SUN + "[body.zone]", ["[[body.zone]], in double brackets"]),
        (SUN + "[[landmark]]", ["start it with [[body.landmark]]"]),
        (SUN + "[[opening]]", ["[opening], in single brackets"]),
        (SUN + "velocity = [1, 0, 0]", ["key velocity", 'motion = "free"']),
        (SUN + SUN.replace("Sun", "Twin"), ['body "Twin"', "key position", "Sun"]),
        (CLEAN.replace('name = "Sun"\n', ""), ["body number 1", "key name", "missing"]),
        (CLEAN + 'props = [{ kind = "pien" }]', ["props[1].kind", '"pine"']),
        ('start = { body = "Sun" }\n' + CLEAN, ["start.body"]),
        (CLEAN.replace("hills = 5", "detail = 5000"), ["terrain.detail", "at most 128"]),
        ("#" * 2**21, ["larger than the limit"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_fault_is_named_with_its_place_and_remedy(load, text, words):
    with pytest.raises(InputError) as refusal:
        load(text)
    for word in ["mine.toml", *words]:
        assert word in str(refusal.value)


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="UTF-8"):
        load(CLEAN, "utf-16")


def test_control_characters_in_a_name_are_spelled_out_in_messages(load):
    with pytest.raises(InputError) as refusal:
        load(CLEAN.replace("Lune é", r"\u001b[2J").replace("1e13", "-1"))
    assert "\x1b" not in str(refusal.value) and r"\x1b[2J" in str(refusal.value)


def test_an_unknown_world_or_body_suggests_the_nearest(lantern):
    with pytest.raises(InputError, match='did you mean "lantern"'):
        load_world("lanturn")
    with pytest.raises(InputError, match='did you mean "Meadow"'):
        lantern.position("Medow", 0)


def test_the_title_defaults_to_the_file_name(load):
    assert load(CLEAN).name == "mine"


@pytest.mark.parametrize("name", shipped_worlds())
def test_every_shipped_world_loads_by_name_in_any_case(name):
    assert load_world(name.upper()).bodies


def test_mutated_files_are_accepted_or_clearly_refused(load):
    random, accepted = np.random.default_rng(0), 0
    values = [
        "0",
        "-1",
        "1e300",
        "1e-300",
        "inf",
        "9" * 400,
        '""',
        '"x"',
        "[]",
        "{}",
        "[[1]]",
        "true",
        "2020-01-01",
    ]
    tokens = re.split(r'("[^"]*"|[\w.]+)', (MODELS / "starter.toml").read_text(encoding="utf-8"))
    spots = [i for i in range(1, len(tokens), 2) if "#" not in "".join(tokens[:i]).rsplit("\n", 1)[-1]]
    for _ in range(600):
        mutant = tokens.copy()
        for spot in random.choice(spots, random.integers(1, 3)):
            mutant[spot] = random.choice([*values, "", *(tokens[i] for i in random.choice(spots, 6))])
        try:
            world = load("".join(mutant))
        except InputError as refusal:
            assert "mine.toml" in str(refusal)
            continue
        accepted += 1
        assert all(np.isfinite(world.gravity(world.position(body.name, 9), 9)).all() for body in world.bodies)
        assert np.isfinite(world.locate(world.start, 9)).all()
    assert 10 < accepted < 300


@pytest.mark.parametrize(
    ("keys", "ours"),
    [
        ({"orbit": {"semi_major_axis": 9}}, "orbit.radius"),
        ({"semiMajorAxis": 9}, "orbit.radius"),
        ({"orbit": {"radius": 9, "Mean Anomaly": 1}}, "orbit.phase"),
        ({"rotation_period": 9}, "day"),
    ],
)
def test_a_catalogue_s_name_for_a_key_is_translated(make_world, keys, ours):
    with pytest.raises(InputError, match=f'did you mean "{ours}"'):
        make_world({"name": "A", "radius": 1, "mass": 1, **keys})


def test_only_a_slip_is_met_with_a_guess():
    choices = ["Lantern", "periapsis", "position", "surface_gravity", "solar-system", "twins.toml"]
    for word in ("Saturn", "apoapsis", "rotation", "surface_temperature", "mine.toml"):
        assert suggest(word, choices).startswith("choose from Lantern")
    for word, meant in {"latnern": "Lantern", "solar": "solar-system", "gravity": "surface_gravity"}.items():
        assert suggest(word, choices) == f'did you mean "{meant}"?'
