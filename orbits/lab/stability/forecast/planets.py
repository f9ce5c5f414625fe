"""A star and its planets in the forecast's own terms, and the plan of the short run that probes them."""

import math
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array
from orbits.nbody.elements import OsculatingElements, osculating_elements

RUN_ORBITS = 10_000
SAMPLES = 512
NUDGES = np.array([0, 1e-11, 1e-8, 1e-6])
"""Of their speeds, for the four copies that Wisdom-Holman advances at once."""
_STEPS_PER_TURN = 20


class Planets(NamedTuple):
    """From the inside out, in Jacobi coordinates. The star's GM is 1, and z is along the angular momentum.

    The vectors are (planet, 3) for a start, and (copy, sample, planet, 3) for a run.
    """

    masses: Array
    offsets: Array
    motions: Array

    @property
    def gm(self) -> Array:
        """Of each planet and all that is inside its orbit."""
        return np.asarray(1 + self.masses.cumsum())

    @property
    def elements(self) -> OsculatingElements:
        return osculating_elements(self.offsets, self.motions, self.gm)

    @property
    def positions(self) -> Array:
        """As seen from the star."""
        return self._from_star(self.offsets)

    @property
    def velocities(self) -> Array:
        return self._from_star(self.motions)

    def _from_star(self, vectors: Array) -> Array:
        shifts = vectors * (self.masses / self.gm)[:, None]
        return np.asarray(vectors + shifts.cumsum(axis=-2) - shifts)

    @staticmethod
    def about_star(masses: Array, positions: Array, velocities: Array) -> "Planets":
        """From vectors as seen from the star."""
        inner_centres = np.tril(masses / (1 + masses.cumsum() - masses)[:, None], -1)
        return Planets(masses, positions - inner_centres @ positions, velocities - inner_centres @ velocities)

    def levelled(self) -> "Planets":
        pole = self.masses @ np.cross(self.offsets, self.motions)
        axes = np.linalg.svd(pole[None])[2][[1, 2, 0]]
        axes[2] *= math.copysign(1, axes[2] @ pole)
        axes[0] = np.cross(axes[1], axes[2])
        return Planets(self.masses, self.offsets @ axes.T, self.motions @ axes.T)

    def beyond(self, count: int) -> "Planets":
        """With so many of the inner planets counted as part of the star."""
        gm = self.gm[count - 1]
        return Planets(self.masses[count:] / gm, self.offsets[count:], self.motions[count:] / math.sqrt(gm))

    def copies(self) -> "Planets":
        """Neighbours are nudged opposite ways, so that every ratio of periods changes."""
        signs = (-1.0) ** np.arange(len(self.masses))
        motions = self.motions * (1 + NUDGES[:, None] * signs)[..., None]
        return Planets(self.masses, np.broadcast_to(self.offsets, motions.shape), motions)

    def schedule(self) -> tuple[float, int]:
        """The step, which resolves the quickest pericentre passage, and the steps between samples."""
        orbits = self.elements
        turns = math.tau * orbits.periapsis**2 / np.linalg.norm(orbits.normal, axis=-1)
        step = float(turns.min()) / _STEPS_PER_TURN
        return step, round(RUN_ORBITS * float(orbits.period[0]) / step / SAMPLES)
