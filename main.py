"""Run Pocket Orbits from a clone; once installed, the same command is `orbits`."""

from orbits.cli import main

if __name__ == "__main__":
    main()
