"""Seeded shots in the simulation, to compare ways of aiming."""
