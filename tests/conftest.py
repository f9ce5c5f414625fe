import os
from pathlib import Path

import pytest

import orbits
from orbits import cli


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there hides a fault."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"tests may not skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """What the tests write must not crowd the developer's own data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="module")
def display():
    """Panda3D with a 320 × 200 off-screen window. Only one can be open, so it lasts for one module."""
    from orbits.app.display import open_display
    from orbits.errors import InputError

    try:
        base = open_display((320, 200), offscreen=True)
    except InputError as error:
        pytest.skip(str(error))
    yield base
    base.destroy()


@pytest.fixture(scope="session")
def lantern():
    """The shipped world, with terrain, air and props."""
    return orbits.load_world("lantern")


@pytest.fixture(scope="session")
def smooth_lantern(cases):
    return orbits.load_world(cases / "lantern.toml")


@pytest.fixture(scope="session")
def make_world():
    """Builds a world from bodies given as dictionaries, and top-level keys."""
    return lambda *bodies, **keys: orbits.parse_world({"body": list(bodies), **keys})


@pytest.fixture(scope="session")
def void(make_world):
    """A world in which nothing pulls, and there is nothing near the origin to hit."""
    return make_world({"name": "Speck", "radius": 1, "mass": 0, "position": [0, 0, -1e6]})


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs the command line in an empty folder, and returns its status, output and errors."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        with pytest.raises(SystemExit) as ended:
            cli.run(list(map(str, arguments)))
        return ended.value.code, *capsys.readouterr()

    return run
