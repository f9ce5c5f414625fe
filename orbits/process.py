"""Settings for a process that is ours alone, such as a command's. The library never applies them."""

import gc
import io
import os
import sys


def tune_process() -> None:
    # Our matrices are tiny, and starting a pool of threads for them costs a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and compiling make millions of lasting objects, which the default would scan again and again.
    gc.set_threshold(50_000)
    # Windows gives a redirected stream a code page that may lack the letters of a body's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
