"""What each body goes round: its hosts, from whose centre of mass its orbit is measured."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.vector import Array
from orbits.nbody.system import NOBODY, System

_COMPANION_SHARE = 0.05  # of the primary's mass: anything heavier inside an orbit makes it circumbinary
_INSIDE = 0.7  # of the orbit's radius
_SATELLITE_SHARE = 0.1
_CLEAR_LEAD = 20  # how far one neighbour's tide must exceed all others for two equals to count as a pair


class Hierarchy(NamedTuple):
    weights: Array
    """(body, host): each host's share of their mass. All zero for a body that goes round nothing."""
    gm: Array
    """Of the body and its hosts."""

    @staticmethod
    def of(system: System, parents: NDArray[np.int64]) -> "Hierarchy":
        weights = np.zeros((len(parents), len(parents)))
        total = system.gm.copy()
        for body, parent in enumerate(parents):
            hosts = _hosts(system, body, parent)
            mass = system.gm[hosts].sum()
            weights[body, hosts] = system.gm[hosts] / mass if mass else 1 / max(len(hosts), 1)
            total[body] += mass
        return Hierarchy(weights, total)

    @property
    def orbiting(self) -> NDArray[np.bool_]:
        return np.asarray(self.weights.any(axis=1))

    def relative(self, vectors: Array) -> Array:
        """Positions or velocities, with any leading axes, as seen from each body's hosts."""
        return vectors - self.weights @ vectors


def _hosts(system: System, body: int, parent: int) -> NDArray[np.intp]:
    gm, positions = system.gm, system.positions
    others = (np.arange(len(gm)) != body) & (gm > 0)
    if parent == NOBODY:
        if gm[body] > gm[others].sum() or not others.any():
            return np.array([], dtype=np.intp)
        parent = _likely_parent(system, body, np.flatnonzero(others))
        if parent == NOBODY:
            return np.flatnonzero(others)
    reach = np.linalg.norm(positions - positions[parent], axis=1)
    hosts = others & (reach < _INSIDE * reach[body]) & (gm >= _COMPANION_SHARE * gm[parent])
    hosts[parent] = True
    return np.flatnonzero(hosts)


def _likely_parent(system: System, body: int, others: NDArray[np.intp]) -> int:
    gm = system.gm[others]
    with np.errstate(divide="ignore"):
        tides = gm / np.linalg.norm(system.positions[others] - system.positions[body], axis=1) ** 3
    tides[gm < _SATELLITE_SHARE * system.gm[body]] = 0  # its own moons
    strongest = tides.argmax()
    much_heavier = _SATELLITE_SHARE * gm[strongest] >= system.gm[body]
    paired = tides[strongest] > _CLEAR_LEAD * np.delete(tides, strongest).sum()
    return int(others[strongest]) if much_heavier or paired else NOBODY


def periods(system: System, hierarchy: Hierarchy) -> Array:
    """Each body's period about its hosts. One that is not bound counts as on a circle of its present
    radius, and one that feels no pull gets infinity."""
    distance = np.linalg.norm(hierarchy.relative(system.positions), axis=1)
    speed = np.linalg.norm(hierarchy.relative(system.velocities), axis=1)
    with np.errstate(all="ignore"):
        inverse_axis = 2 / distance - speed**2 / hierarchy.gm
        axis = np.where(inverse_axis * distance > 1e-9, 1 / inverse_axis, distance)
        period = math.tau * np.sqrt(axis**3 / hierarchy.gm)
    return np.where(hierarchy.orbiting & (period > 0), period, math.inf)
