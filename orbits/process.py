"""Settings for a process that is ours alone, such as a command's. The library never applies them."""

import gc
import io
import os
import signal
import socket
import sys
import threading
import time

GRACE_SECONDS = 0.4
INTERRUPTED = 130


def tune_process() -> None:
    # Our matrices are tiny, and starting a pool of threads for them costs a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and compiling make millions of lasting objects, which the default would scan again and again.
    gc.set_threshold(50_000)
    # Windows gives a redirected stream a code page that may lack the letters of a body's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def stop_promptly_on_interrupt() -> None:
    """End the process if it is still running shortly after a Ctrl-C.

    Python raises KeyboardInterrupt only between its own instructions, and the compiler can be busy for
    seconds. Files are only ever replaced whole, so an abrupt end harms none.
    """
    # A socket is the one kind of wake-up file that Windows allows.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        while reader.recv(1)[0] != signal.SIGINT:
            pass
        time.sleep(GRACE_SECONDS)
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()


def finish_on_interrupt() -> None:
    """Take that back, once there is something to lose and nothing left to compile."""
    signal.set_wakeup_fd(-1)
