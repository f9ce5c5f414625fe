import pytest

from orbits.app.app import App
from orbits.app.hud.hud import Hud
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.app.play.settings import SettingsFile
from orbits.game.game import Game
from tests.app.flights import HOME


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own settings or saves."""
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / "config" / name)
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)
    return tmp_path


@pytest.fixture
def session(lantern):
    return Session(Game(lantern))


@pytest.fixture(scope="module")
def planet(make_world):
    return make_world(HOME)


class Pane:
    """Stands for a window that can be given any size."""

    size = (1280, 720)

    def get_x_size(self):
        return self.size[0]

    def get_y_size(self):
        return self.size[1]


@pytest.fixture
def pane():
    return Pane()


@pytest.fixture
def start(display, pane):
    apps = []

    def start(world, file=None, window=pane):
        files = SessionFiles(Session(Game(world)), file)
        apps.append(App(display, Hud(window, display.render2d), files, SettingsFile()))
        return apps[-1]

    yield start
    for app in apps:
        app.close()


@pytest.fixture
def pair(make_world):
    return lambda home="Home", moon="Moon": make_world(
        {"name": home, "radius": 40, "surface_gravity": 8},
        {"name": moon, "parent": home, "radius": 9, "surface_gravity": 2, "orbit": {"radius": 300}},
    )
