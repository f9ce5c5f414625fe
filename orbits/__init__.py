"""Pocket Orbits: a toy solar system to walk, fly, throw across and test for stability."""
