"""The world file, and everything that is a function of time alone."""
