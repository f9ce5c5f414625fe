import pytest

import orbits
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.game.game import Game
from orbits.game.replay import Replay
from tests.app.playing import hold, said, tap

WORLD = '[[body]]\nname = "Home"\nradius = {}\nsurface_gravity = 9\n'


@pytest.fixture
def files(home):
    (path := home / "mine.toml").write_text(WORLD.format(80))
    return SessionFiles(Session(Game(orbits.load_world(path))), path, home / "run.replay")


def edit(files, text):
    files.world_file.write_text(text)
    for _ in range(3):
        files.reload_if_edited(1)
    return files.session.game.world.bodies[0].radius


def test_saving_the_world_file_reloads_it_and_a_broken_edit_keeps_the_old_one(files):
    hold(files.session, "forward", 1)
    tap(files.session, "camera")
    assert edit(files, WORLD.format(100)) == 100
    assert files.session.game.sim.time == pytest.approx(1) and files.session.rig.third_person
    assert edit(files, WORLD.format(60).replace("radius", "radisu")) == 100
    assert 'did you mean "radius"' in said(files.session)
    assert edit(files, WORLD.format(70.5)) == 70.5
    assert said(files.session) == "Reloaded mine.toml"


def test_a_file_caught_half_written_is_not_read(files):
    files.world_file.unlink()
    files.reload_if_edited(1)
    assert not said(files.session)
    assert edit(files, WORLD.format(100)) == 100


def test_quick_load_goes_back_to_the_quick_save(files):
    with pytest.raises(orbits.InputError, match="no quick save"):
        files.load()
    hold(files.session, "jump", 1)
    files.save()
    saved = files.session.game.sim.fingerprint()
    hold(files.session, "forward", 1)
    files.load()
    assert files.session.game.sim.fingerprint() == saved


def test_keys_held_in_a_save_are_let_go_on_loading(files):
    hold(files.session, "forward", 1)
    files.save()
    files.load()
    hold(files.session, "", 0.1)
    assert not files.session.player.controls.move.any()


def test_a_damaged_save_is_refused_and_the_game_goes_on(files):
    files.save()
    files.save_file.write_bytes(files.save_file.read_bytes()[:100])
    session = files.session
    with pytest.raises(orbits.InputError, match=r"mine-\w+\.save"):
        files.load()
    assert files.session is session


def test_each_game_gets_a_recording_of_its_own_and_no_other_file_is_lost(files, home):
    (home / "run-2.replay").write_text("older")
    hold(files.session, "forward", 1)
    edit(files, WORLD.format(100))
    hold(files.session, "back", 0.5)
    files.write_recording()
    assert [(path.name, Replay.open(path).length) for path in files.recordings] == [
        ("run.replay", 60),
        ("run-3.replay", 30),
    ]
    assert (home / "run-2.replay").read_text() == "older"


def namesake(home, text):
    (path := home / "other" / "mine.toml").parent.mkdir()
    path.write_text(text)
    return SessionFiles(Session(Game(orbits.load_world(path))), path)


def test_two_worlds_with_one_file_name_each_have_a_quick_save(files, home):
    other = namesake(home, WORLD.format(50))
    files.save()
    with pytest.raises(orbits.InputError, match="no quick save"):
        other.load()
    other.save()
    for one, radius in ((files, 80), (other, 50)):
        one.load()
        assert one.session.game.world.bodies[0].radius == radius


def test_a_format_1_quick_save_opens_in_its_own_world_and_is_never_replaced(files, home):
    files.session.game.step(30)
    files.save()
    content = (old := files.save_file.rename(files.save_file.with_name("mine.save"))).read_bytes()
    files.session.game.step(30)
    files.load()
    files.save()
    assert files.session.game.sim.ticks == 30 and old.read_bytes() == content
    with pytest.raises(orbits.InputError, match="no quick save"):
        namesake(home, WORLD.format(50).replace("Home", "Away")).load()


def test_a_format_1_quick_save_opens_in_a_world_that_has_gained_a_body(files, home):
    files.session.game.step(30)
    files.save()
    files.save_file.rename(files.save_file.with_name("mine.save"))
    moon = '[[body]]\nname = "Station"\nparent = "Home"\nradius = 5\nmass = 0\norbit.radius = 900\n'
    grown = namesake(home, WORLD.format(80) + moon)
    grown.load()
    assert grown.session.game.sim.ticks == 30
