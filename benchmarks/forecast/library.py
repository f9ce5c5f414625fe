"""Short and long runs through wisdom_holman.cpp, built as a shared library."""

import ctypes

import numpy as np

from orbits.lab.stability.forecast.planets import NUDGES, SAMPLES, Planets

HEADER = ("time", "since", "until", "step", "stride", "halvings", "fallen", "weight")
AVERAGED = ("over_axis", "eccentricity", "relative")
CHECKS_PER_CALL = 400


def row_dtype(count):
    planets = [(name, float, count) for name in ("mass", "first_axis", *AVERAGED, "relative_most")]
    vectors = [(name, float, (count, 3)) for name in ("offset", "motion")]
    return np.dtype([(name, float) for name in HEADER] + planets + vectors)


def rows_of(planets):
    """One for each copy. The first is the system itself."""
    copies, rows = planets.copies(), np.zeros(len(NUDGES), row_dtype(len(planets.masses)))
    rows["step"], rows["stride"] = planets.schedule()
    rows["mass"], rows["first_axis"] = planets.masses, planets.elements.semi_major_axis
    rows["offset"], rows["motion"] = copies.offsets, copies.motions
    return rows


def periods(rows):
    return 2 * np.pi * np.sqrt(rows["first_axis"][:, 0] ** 3 / (1 + rows["mass"][:, 0]))


class Library:
    def __init__(self, path):
        self._advance = ctypes.CDLL(str(path.resolve())).advance
        self._advance.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_void_p]

    def _call(self, rows, count, samples=None):
        if self._advance(rows["mass"].shape[-1], rows.ctypes.data, rows.size, count, samples):
            raise ValueError("the library takes 2 to 8 planets")

    def probe(self, rows):
        """What `forecast.probe.probe` gives, for each of (system, copy)."""
        samples = np.empty((*rows.shape, SAMPLES, 2, rows["mass"].shape[-1], 3))
        self._call(rows.copy(), SAMPLES, samples.ctypes.data)
        return [Planets(mass, run[:, :, 0], run[:, :, 1]) for mass, run in zip(rows["mass"][:, 0], samples)]

    def follow(self, rows):
        """In place, until each has fallen or reached its end."""
        while True:
            live = np.flatnonzero((rows["fallen"] == 0) & (rows["time"] < rows["until"]))
            if not len(live):
                return
            packed = rows[live]
            self._call(packed, CHECKS_PER_CALL)
            rows[live] = packed
