"""The signal finder, the telescope, pins, the log and openings, worked as a person would."""

import math
import re

import pytest

import orbits
from ballistics.kernels.vector import unit, vec
from orbits import Site
from orbits.app.play.controls import CONTROLS
from orbits.app.play.exploring.places import Spot
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.world.file import find_world, read_playable_spec, shipped_worlds
from orbits.world.world import World
from tests.app.playing import face, hold, run, said, tap
from tests.app.screen import assert_it_all_fits, texts

TEXT = """
start = { body = "Home", latitude = 90, ship = false, range = false }
opening = { words = "Press {map}, not {nothing} or {0.x} or {" }
[[body]]
name = "Home"
radius = 60
surface_gravity = 9
landmark = [
    { name = "Gate", site = [80, 0], words = "Hello." },
    { name = "Cave", site = [-90, 0], signal = 50 },
]
[[body]]
name = "Far"
radius = 50
mass = 0
position = [9000, 0, 9000]
landmark = [{ name = "Face", site = [-45, 180, 2] }, { name = "Back", site = [45, 0], signal = 0 }]
"""


@pytest.fixture
def file(home):
    (home / "mine.toml").write_text(TEXT)
    return home / "mine.toml"


def opened(file, recording=None):
    return SessionFiles(Session(Game(World(read_playable_spec(file, for_app=True)))), file, recording)


def off_axis(camera, position):
    return math.atan(math.hypot(*camera.project(position)) / camera.zoom)


def stages(session):
    return {
        each.spec.name: session.expedition.logbook.stage(each) for each in session.game.world.level.landmarks
    }


def test_the_finder_grows_stronger_toward_a_signal_and_logs_it_when_held_there(file):
    session = opened(file).session
    finder, far = session.expedition.finder, session.game.world.position("Far", 0)
    tap(session, "finder")
    face(session, far)
    session.look(60, 0)
    run(session, 2)
    assert [signal.landmark.spec.name for signal in finder.signals] == ["Face"]
    weak = finder.signals[0].strength
    assert not finder.tuned and stages(session)["Face"] == "unknown"
    face(session, far)
    run(session, 0.5)
    assert finder.tuned.strength > 2 * weak and stages(session)["Face"] == "unknown"
    run(session, 0.7)
    assert stages(session) == {"Gate": "found", "Cave": "unknown", "Face": "heard", "Back": "unknown"}
    assert session.expedition.plaque.title == "Signal from Far"
    session.player.move_to(Site("Home", -60, 0))
    run(session, 0.1)
    assert "Cave" in [signal.landmark.spec.name for signal in finder.signals]


def test_the_telescope_sights_what_is_large_enough_and_on_the_near_side(file):
    session = opened(file).session
    face(session, session.game.world.position("Far", 0))
    tap(session, "telescope", "more")
    run(session, 2)
    assert stages(session)["Face"] == "unknown"
    assert session.camera.zoom == pytest.approx(8 / math.tan(math.radians(session.fov_deg / 2)))
    tap(session, "more", "more", "more")
    run(session, 3)
    assert (stages(session)["Face"], stages(session)["Back"]) == ("sighted", "unknown")


def test_the_telescope_follows_a_planet_through_the_turning_sky_and_leaves_you_facing_it(session):
    def halo():
        return session.view.centre(session.game.world.body("Halo").index)

    run(session, 0.1)
    face(session, session.game.world.position("Halo", 0.1))
    session.look(2, 1)
    tap(session, "telescope")
    run(session, 0.1)
    tap(session, *["more"] * 5)
    hold(session, "forward fire", 8, fps=5)
    assert off_axis(session.camera, halo()) < 1e-3
    assert session.player.walked == 0 and not session.game.sim.projectiles
    tap(session, "telescope")
    session.compose(0)
    assert off_axis(session.camera, halo()) < 0.01 and session.camera.fov_deg == session.fov_deg


def test_a_pin_goes_under_the_maps_pointer_or_underfoot_and_the_same_key_takes_it_out(file):
    session = opened(file).session
    expedition, world = session.expedition, session.game.world
    tap(session, "map")
    session.map_view.focus_on(session.game, world.body("Far").index)
    run(session, 2)
    expedition.pointer = (0.05, -0.08)
    tap(session, "pin")
    run(session, 0.1)
    (pin,) = expedition.pins
    assert pin.body == "Far"
    assert session.camera.project(expedition.pins[pin].position(session.view)) == pytest.approx(
        (0.05, -0.08), abs=1e-3
    )
    tap(session, "pin")
    expedition.pointer = (0.9, 0.9)
    tap(session, "pin")
    assert not expedition.logbook.entries.pins and "needs a planet" in said(session)
    tap(session, "map", "pin")
    run(session, 0.1)
    assert [(pin.body, round(pin.latitude)) for pin in expedition.pins] == [("Home", 90)]


def test_progress_outlasts_a_restart_an_earlier_save_and_an_edit_that_takes_it_away(file):
    files = opened(file)
    files.save()
    files.session.player.move_to(Site("Far", 45, 0))
    run(files.session, 0.2)
    tap(files.session, "pin")
    files.load()
    assert stages(files.session)["Back"] == "found"
    file.write_text(TEXT.replace("Far", "Elsewhere"))
    for _ in range(3):
        files.reload_if_edited(1)
    run(files.session, 0.2)
    assert stages(files.session)["Back"] == "unknown" and not files.session.expedition.pins
    file.write_text(TEXT.replace("Back", "BACK").replace("[45, 0]", "[40, 3]"))
    session = opened(file).session
    session.compose(0)
    assert stages(session) == {"Gate": "found", "Cave": "unknown", "Face": "unknown", "BACK": "found"}
    assert [pin.body for pin in session.expedition.pins] == ["Far"]
    assert "2 of 4 landmarks found" in session.expedition.plaque.words


def test_the_guides_ticks_outlast_a_load_and_a_restart_which_says_what_was_kept(start, home):
    file, world = find_world("lantern"), orbits.load_world("lantern")
    app = start(world, file)
    assert app.session.expedition.plaque.caption == "Welcome to"
    keys(app, "f5", "y", *["f3"] * 6, "f9")
    assert texts(app).count("✓") == 1 and not app.session.game.guide.progress.done
    app = start(world, file)
    app.frame(0.0)
    assert texts(app).count("✓") == 1 and "{load}" in app.session.expedition.plaque.words


def test_each_world_has_its_own_log_and_a_replay_has_none(file, home):
    files = opened(file, home / "run.replay")
    run(files.session, 0.5)
    files.write_recording()
    (other := home / "other.toml").write_text(TEXT)
    files.visit(other)
    assert stages(files.session)["Gate"] == "unknown"
    before = {path: path.read_bytes() for path in (home / "data").rglob("*.*")}
    replay = Replay.open(home / "run.replay")
    watched = SessionFiles(Session(replay.game, replay))
    run(watched.session, 1)
    tap(watched.session, "pin")
    watched.close()
    assert replay.finished and not replay.divergence and stages(watched.session)["Gate"] == "unknown"
    assert before and before == {path: path.read_bytes() for path in (home / "data").rglob("*.*")}


@pytest.mark.parametrize("name", shipped_worlds())
def test_each_shipped_world_opens_on_what_it_names_with_words_whose_keys_exist(name):
    session = opened(find_world(name)).session
    world, opening = session.game.world, session.game.world.spec.opening
    assert session.map_open == (opening.view == "map")
    assert session.expedition.plaque.words == opening.words
    assert set() < set(re.findall(r"\{(.*?)\}", opening.words)) <= CONTROLS.keys()
    session.compose(3.0)
    if session.map_open:
        shown = {each.name for each in session.sightings if each.ahead and math.hypot(each.x, each.y) < 1}
        assert {body.name for body in world.bodies if f"{body.name}," in opening.words} <= shown
    if opening.facing:
        body, _, target = opening.facing.partition(":")
        point = world.locate(world.target(body, target), 0)[0] if target else world.position(body, 0)
        assert math.hypot(*session.camera.project(vec(point))) < 0.5


def keys(app, *names):
    for name in names:
        app.key(name, True)
        app.key(name, False)
        app.frame(0.1)


def test_a_pin_outlasts_a_change_of_case_in_its_bodys_name(file):
    tap(opened(file).session, "pin")
    file.write_text(TEXT.replace("Home", "HOME"))
    session = opened(file).session
    run(session, 0.1)
    assert [pin.body for pin in session.expedition.pins] == ["HOME"]
    tap(session, "pin")
    assert not session.expedition.logbook.entries.pins


def test_the_log_stops_time_keeps_secrets_tracks_a_place_and_removes_a_pin(start, file):
    app = start(orbits.load_world(file), file)
    app.frame(0.0)
    assert any("not {nothing} or {0.x} or {" in text for text in texts(app))
    keys(app, "f3", "f3", "f6", "f4")
    time, shown = app.session.game.sim.time, texts(app)
    assert {"Gate", "Hello.", "1 of 4 landmarks found", "Pin 1"} <= set(shown) and "Face" not in shown
    keys(app, "down", "enter")
    assert app.session.expedition.log and app.session.game.sim.time == time
    keys(app, "up", "up", "delete")
    assert "Pin 1" not in texts(app)
    keys(app, "down", "enter")
    assert not app.session.expedition.log and any(text.startswith("Gate  ") for text in texts(app))


def test_lanterns_words_fit_the_smallest_window_whole(start, lantern, pane):
    app, pane.size = start(lantern), (960, 540)
    expedition, level = app.session.expedition, app.session.game.world.level
    for place in level.landmarks + level.challenges:
        expedition.explorer.marks = [place] * (place in level.challenges)
        expedition.explorer.results = [place] * (place in level.landmarks)
        expedition.update(app.session.view, None, 0.0, False)
        if place in level.challenges:
            expedition.logbook.note_win(place, {place.spec.score: 1.0})
            expedition.age(100.0)
        app.hud.draw(app.session, app.bindings)
        assert place.spec.name in texts(app)
        assert not any("{" in text or text == "…" for text in texts(app)), place.spec.name
        assert_it_all_fits(app, place.spec.name)


def test_exploring_goes_on_when_a_collision_takes_a_landmark_and_a_goal_away(start, make_world):
    def body(name, x, gravity, **keys):
        marked = {"landmark": [{"name": name, "site": [0, 180 * (x < 1)], "radius": 1}]}
        return {
            "name": name,
            "radius": gravity * 4,
            "surface_gravity": gravity,
            "position": [x, 0, 0],
            **marked,
            **keys,
        }

    dive = [{"name": "Dive", "site": [80, 0], "reach": "Light"}]
    begin = {"body": "Heavy", "latitude": 80, "longitude": 0, "ship": False, "range": False}
    app = start(
        make_world(body("Heavy", 0, 9, challenge=dive), body("Light", 55, 2), motion="free", start=begin)
    )
    expedition = app.session.expedition
    expedition.tracked = app.session.game.world.level.landmarks[1]
    keys(app, "`", "\\", "f6")
    assert expedition.explorer.journeys
    for _ in range(50):
        app.frame(0.1)
    assert "Light" in app.session.game.world.absorbed and not expedition.explorer.journeys
    assert app.session.peering
    assert [signal.landmark.body for signal in expedition.finder.signals] == ["Heavy"]
    keys(app, "f4")
    assert "0 of 1 landmarks found" in texts(app)


def test_a_click_in_the_log_tracks_the_row_under_the_pointer_and_no_other(start, file):
    app = start(orbits.load_world(file), file)
    keys(app, "f6", "f4")
    expedition, scale = app.session.expedition, app.hud.surface.scale
    expedition.log.selected = len(expedition.log.rows) - 1
    app.mouse((5, 5), (1, 1))
    keys(app, "mouse1")
    assert expedition.log and expedition.tracked.number == 1
    row = next(rect for text, rect in app.hud.cover.words if text == "Gate")
    app.mouse(((row.x + 3) * scale, (row.y + 3) * scale), (1, 1))
    keys(app, "mouse1")
    assert not expedition.log and expedition.tracked.spec.name == "Gate"


def test_a_plaque_waits_behind_the_help(start, file):
    app = start(orbits.load_world(file), file)
    plaque = app.session.expedition.plaque
    keys(app, "h")
    app.frame(60.0)
    assert plaque and app.session.expedition.plaque == plaque


def test_a_place_beyond_the_horizon_is_marked_on_it_the_shortest_way(file):
    session = opened(file).session
    spot, eye = Spot("Home", vec((0, 30, -52))), vec((0, 0, 62))
    x, y, z = unit(spot.over_the_horizon(session.view, eye) - eye)
    assert (x, y, z) == pytest.approx((0, 60 / 62, -math.sqrt(1 - (60 / 62) ** 2)))
    assert Spot("Home", vec((0, 3, 60))).over_the_horizon(session.view, eye) == pytest.approx((0, 3, 60))


def test_the_telescope_pins_a_tower_that_stands_against_the_sky(session):
    world = session.game.world
    face(session, world.locate(Site("Meadow", 40, 150, 11), 0)[0])
    tap(session, "telescope")
    run(session, 0)
    tap(session, "pin")
    (pin,) = session.expedition.logbook.entries.pins
    assert (pin.body, pin.latitude, pin.longitude) == (
        "Meadow",
        pytest.approx(40, abs=3),
        pytest.approx(150, abs=3),
    )


@pytest.mark.parametrize("name", shipped_worlds())
def test_no_world_opens_looking_at_one_s_feet(name):
    assert opened(find_world(name)).session.player.pitch_deg > -30
