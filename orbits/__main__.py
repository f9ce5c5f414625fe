"""The `orbits` command, which is also `python -m orbits`."""

import gc
import sys

from orbits.process import INTERRUPTED, stop_promptly_on_interrupt, tune_process


def main() -> None:
    try:
        stop_promptly_on_interrupt()
        tune_process()
        # Imported here, so that a Ctrl-C while it loads is as quiet as any other.
        from orbits.cli import run

        run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # spares the exit a walk of all that Numba and Matplotlib have built


if __name__ == "__main__":
    main()
