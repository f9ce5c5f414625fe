import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "ballistics"
CALLER = """from ballistics.compiled import kernel
from ballistics.constant import ANSWER
@kernel
def answer():
    return ANSWER
"""


@pytest.mark.parametrize("writable", [True, False])
def test_a_change_in_another_file_is_never_served_stale(tmp_path, writable):
    package = tmp_path / "ballistics"
    package.mkdir()
    for name in ("compiled.py", "linking.py"):
        shutil.copy(PACKAGE / name, package)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    if not writable:
        (tmp_path / "cache").touch()
    script = "from ballistics.caller import answer; print(answer(), len(answer.stats.cache_hits))"

    def run(value):
        (package / "constant.py").write_text(f"ANSWER = {value}")
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-Bc", script], cwd=tmp_path, env=environment, text=True
        ).split()

    assert [run(1), run(22), run(22)] == [["1", "0"], ["22", "0"], ["22", str(int(writable))]]
