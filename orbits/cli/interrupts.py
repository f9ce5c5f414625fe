"""Making Ctrl-C prompt even while Python cannot see it."""

import os
import signal
import socket
import threading
import time

GRACE_SECONDS = 0.6
INTERRUPTED = 130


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
