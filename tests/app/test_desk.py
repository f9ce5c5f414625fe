import pytest

import orbits
from orbits.app.play.desk import Desk
from orbits.app.play.session import Session
from orbits.game.game import Game
from orbits.game.recording import fingerprint
from orbits.game.replay import Replay
from tests.app.playing import hold, said, tap

WORLD = '[[body]]\nname = "Home"\nradius = {}\nsurface_gravity = 9\n'


@pytest.fixture
def desk(home):
    (path := home / "mine.toml").write_text(WORLD.format(80))
    return Desk(Session(Game(orbits.load_world(path))), path, home / "run.replay")


def edit(desk, text):
    desk.world_file.write_text(text)
    for _ in range(3):
        desk.reload_if_edited(1)
    return desk.session.game.world.bodies[0].radius


def test_saving_the_world_file_reloads_it_and_a_broken_edit_keeps_the_old_one(desk):
    hold(desk.session, "forward", 1)
    tap(desk.session, "camera")
    assert edit(desk, WORLD.format(100)) == 100
    assert desk.session.game.sim.time == pytest.approx(1) and desk.session.rig.third_person
    assert edit(desk, WORLD.format(60).replace("radius", "radisu")) == 100
    assert 'did you mean "radius"' in said(desk.session)
    assert edit(desk, WORLD.format(70.5)) == 70.5
    assert said(desk.session) == "Reloaded mine.toml"


def test_a_file_caught_half_written_is_not_read(desk):
    desk.world_file.unlink()
    desk.reload_if_edited(1)
    assert not said(desk.session)
    assert edit(desk, WORLD.format(100)) == 100


def test_quick_load_goes_back_to_the_quick_save(desk):
    with pytest.raises(orbits.InputError, match="no quick save"):
        desk.load()
    hold(desk.session, "jump", 1)
    desk.save()
    saved = fingerprint(desk.session.game.sim)
    hold(desk.session, "forward", 1)
    desk.load()
    assert fingerprint(desk.session.game.sim) == saved


def test_keys_held_in_a_save_are_let_go_on_loading(desk):
    hold(desk.session, "forward", 1)
    desk.save()
    desk.load()
    hold(desk.session, "", 0.1)
    assert not desk.session.game.player.controls.move.any()


def test_a_damaged_save_is_refused_and_the_game_goes_on(desk):
    desk.save()
    desk.save_file.write_bytes(desk.save_file.read_bytes()[:100])
    session = desk.session
    with pytest.raises(orbits.InputError, match=r"mine\.save"):
        desk.load()
    assert desk.session is session


def test_each_game_gets_a_recording_of_its_own_and_no_other_file_is_lost(desk, home):
    (home / "run-2.replay").write_text("older")
    hold(desk.session, "forward", 1)
    edit(desk, WORLD.format(100))
    hold(desk.session, "back", 0.5)
    desk.write_recording()
    assert [(path.name, Replay.open(path).length) for path in desk.recordings] == [
        ("run.replay", 60),
        ("run-3.replay", 30),
    ]
    assert (home / "run-2.replay").read_text() == "older"
