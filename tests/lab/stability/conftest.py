
import pytest

from orbits import cli


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs the command line in an empty folder, and returns its status, output and errors."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        with pytest.raises(SystemExit) as ended:
            cli.run(list(map(str, arguments)))
        return ended.value.code, *capsys.readouterr()

    return run
