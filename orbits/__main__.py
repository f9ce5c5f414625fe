"""The `orbits` command, which is also `python -m orbits`."""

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


if __name__ == "__main__":
    main()
