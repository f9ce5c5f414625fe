import pytest

from orbits.app.play.session import Session
from orbits.game.game import Game


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own settings or saves."""
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / "config" / name)
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)
    return tmp_path


@pytest.fixture
def session(lantern):
    return Session(Game(lantern))
