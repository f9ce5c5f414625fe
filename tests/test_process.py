import subprocess
import sys
from pathlib import Path

INTERRUPTED_WHILE_LOADING = """
import runpy, sys
from signal import SIGINT, default_int_handler, raise_signal, signal
signal(SIGINT, default_int_handler)
sys.addaudithook(lambda event, of: event == "import" and of[0] == "typer" and raise_signal(SIGINT))
runpy.run_path("main.py", run_name="__main__")
"""


def test_ctrl_c_is_quiet_while_the_command_line_loads():
    command = [sys.executable, "-c", INTERRUPTED_WHILE_LOADING, "check"]
    run = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=False)
    assert (run.returncode, run.stdout, run.stderr) == (130, b"", b"")
