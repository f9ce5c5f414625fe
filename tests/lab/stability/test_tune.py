import json

import pytest
import tomlkit
import trimesh

from orbits import check_stability, load_world
from orbits.files import MODELS
from orbits.lab import tune
from tests.lab.stability.systems import SUN, circumbinary, data, moon_at, riding


@pytest.fixture
def saved(tmp_path):
    def save(*bodies):
        (tmp_path / "w.toml").write_text(tomlkit.dumps(data(*bodies)))
        return tmp_path / "w.toml"

    return save


def test_two_faults_are_mended_and_only_their_lines_change(command, tmp_path):
    status, output, _ = command("tune", "clockwork", "--orbits", 60, "--json")
    changes = json.loads(output)["changes"]
    tuned = tmp_path / "clockwork-tuned.toml"
    assert status == 0 and check_stability(tuned, orbits=300)
    assert {change["body"] for change in changes} <= {"Tick", "Brass", "Verdigris"}
    assert all(abs(c["new"] / c["old"] - 1) < 0.3 for c in changes if c["key"] == "orbit.radius")
    lines = zip(
        (MODELS / "worlds/clockwork.toml").read_text(encoding="utf-8").splitlines(),
        tuned.read_text(encoding="utf-8").splitlines()[:-1],  # the last is its seal
        strict=True,
    )
    changed = [new for old, new in lines if old != new]
    assert len(changed) == len(changes) and changed[0].endswith("# a stately pace, chosen by eye")


def test_a_file_as_typed_on_windows_keeps_its_form(tmp_path):
    text = (
        "Gravitational-Constant = 1\n[[body]]\nname = 'sun'\nmass = 1\nradius = 0.01\n"
        "[[Body]]\nname = 'a'\nparent = 'SUN'\nmass = 0\nradius = 0.01\n"
        "[Body.Orbit]\nRadius = 1\nSpeed = '-200' # zoom\n"
    ).replace("\n", "\r\n")
    (tmp_path / "w.toml").write_bytes(text.encode("utf-8-sig"))
    assert tune(tmp_path / "w.toml", orbits=20).text == text.replace("'-200'", "-57.296")


def test_a_crowded_family_is_spread_in_its_own_order(saved, tmp_path):
    planets = [riding(f"p{n}", 1e-4, 1.1**n, phase=137 * n) for n in range(4)]
    tune(saved(SUN, *planets), orbits=60).save(tmp_path / "new.toml")
    sizes = [body.spec.orbit.radius for body in load_world(tmp_path / "new.toml").bodies[1:]]
    assert sizes == sorted(sizes) and check_stability(tmp_path / "new.toml", orbits=100)


def test_a_body_given_by_position_and_velocity_is_moved(saved, tmp_path):
    tuning = tune(saved(*circumbinary(1.7, parent="A")), orbits=100)
    tuning.save(tmp_path / "new.toml")
    assert "escapes" in tuning.problem and check_stability(tmp_path / "new.toml", orbits=300)


def test_a_world_that_holds_is_left_alone(saved):
    path = saved(*moon_at(0.3))
    tuning = tune(path, orbits=10)
    assert (tuning.found, tuning.changes, tuning.text) == (True, (), path.read_text(encoding="utf-8"))


def test_a_world_that_holds_only_briefly_does_not_pass(saved):
    path = saved(SUN, riding("a", 1e-5, 1), riding("b", 1e-5, 1.038, phase=180))
    assert check_stability(path, duration=30)
    assert tune(path, duration=30).changes


@pytest.mark.parametrize("name", ["trojan", "fly-by", "two-suns", "twins", "twins-round-a-focus"])
def test_worlds_that_only_look_risky_are_left_alone(cases, name):
    tuning = tune(cases / f"{name}.toml", orbits=10, jobs=1)
    assert tuning.found and not tuning.changes


def test_a_narrow_horseshoe_is_not_nudged_out_of_step(saved):
    pair = riding("Janus", 3e-9, 1, radius=6e-4), riding("Epimetheus", 1e-9, 1.0003, radius=4e-4, phase=3)
    tuning = tune(saved(SUN, *pair), orbits=60, jobs=1)
    assert tuning.found and not tuning.changes


@pytest.mark.parametrize(
    "partner", [{"size": 1, "phase": 60}, {"size": 1.5 ** (2 / 3), "eccentricity": 0.25, "periapsis": 60}]
)
def test_bodies_that_keep_step_are_moved_together(saved, partner):
    bodies = (
        riding("home", 1e-4, 1),
        riding("partner", 1e-9, **partner),
        riding("giant", 2e-3, 0.8, phase=200),
    )
    path = saved(SUN, *bodies)
    tuning = tune(path, orbits=30, jobs=1)
    factors = {"home": 1, "partner": 1} | {change.body: change.new / change.old for change in tuning.changes}
    assert tuning.found and tuning.changes and factors["home"] == pytest.approx(factors["partner"], rel=1e-4)


def test_it_says_when_it_finds_none(command, saved, tmp_path):
    status, output, _ = command(
        "tune", saved(*moon_at(1.2)), "--max-change", 25, "--orbits", 20, "--tries", 10
    )
    assert status == 1 and "Found no world that holds among 10 tried" in output
    assert [path.name for path in tmp_path.iterdir()] == ["w.toml"]


def test_a_world_tuned_into_another_folder_still_finds_its_model(command, tmp_path):
    for folder in ("level/parts", "out/deep"):
        (tmp_path / folder).mkdir(parents=True)
    trimesh.creation.box().export(tmp_path / "level/parts/hut.glb")
    huts = [{"name": "Hut", "site": [0, 0], "Model": "parts\\hut.glb"}]
    planet = {"name": "home", "radius": 50, "surface_gravity": 9, "structure": huts}
    moon = {"name": "moon", "parent": "home", "radius": 5, "mass": 0, "orbit": {"radius": 200}}
    text = "#:schema ./world.schema.json\n" + tomlkit.dumps({"body": [planet, moon]})
    (tmp_path / "level/w.toml").write_text(text)
    for out in ("out/deep/w.toml", "level/beside.toml"):
        assert command("tune", "level/w.toml", "--orbits", 1, "--out", out)[0] == 0
    assert (tmp_path / "level/beside.toml").read_text().startswith(text)
    assert (tmp_path / "out/deep/w.toml").read_text().startswith("#:schema ../../level/world.schema.json\n")
    assert list(load_world(tmp_path / "out/deep/w.toml").spec.models) == ["../../level/parts/hut.glb"]
