"""Run Pocket Orbits from a clone; once installed, the same command is `orbits`."""

from orbits.__main__ import main

if __name__ == "__main__":
    main()
