"""Jacobi coordinates: from the inside out, each body's offset from the centre of mass of those before it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import kernel
from ballistics.kernels.vector import ZERO, Array
from orbits.nbody.lanes import load_vec, store_vec
from orbits.nbody.system import System


class JacobiStart(NamedTuple):
    """An ensemble. Vectors come in pairs, of positions and velocities."""

    order: NDArray[np.int64]
    """(system, place): which body is at each place."""
    gm: Array
    """These three are by place."""
    shares: Array
    """Each body's part of the mass up to and including it."""
    vectors: Array
    orbits: Array
    """(2, system, slot, 3), where slot i is place i + 1."""
    centre: Array
    """(2, system, 3): of mass."""

    @staticmethod
    def of(systems: System) -> "JacobiStart":
        (count, bodies), offsets = systems.gm.shape, systems.positions - systems.positions[:, :1]
        start = JacobiStart(
            np.add.reduce(offsets * offsets, axis=2).argsort(kind="stable"),
            np.empty((count, bodies)),
            np.empty((count, bodies)),
            np.empty((2, count, bodies, 3)),
            np.empty((2, count, bodies - 1, 3)),
            np.empty((2, count, 3)),
        )
        _to_jacobi(systems, start)
        return start

    def to_bodies(self, orbits: Array, first_times: Array, times: Array) -> Array:
        """From (2, system, time, slot, 3), where each system's first time is its own and `times` follow."""
        found = np.empty((*orbits.shape[:3], self.gm.shape[1], 3))
        _from_jacobi(self, np.ascontiguousarray(orbits), first_times, times, found)
        return found


@kernel
def _to_jacobi(systems: System, start: JacobiStart) -> None:
    for system in range(len(start.gm)):
        for part, given in enumerate((systems.positions, systems.velocities)):
            # Sums are taken about the first body, which keeps a distant system's digits.
            first, moment, inner = load_vec(given, (system, start.order[system, 0])), ZERO, 0.0
            for place, body in enumerate(start.order[system]):
                vector, gm = load_vec(given, (system, body)), systems.gm[system, body]
                start.gm[system, place], start.shares[system, place] = gm, gm / (inner + gm)
                store_vec(start.vectors, (part, system, place), vector)
                if place:
                    store_vec(start.orbits, (part, system, place - 1), (vector - first) - moment / inner)
                moment, inner = moment + (vector - first) * gm, inner + gm
            store_vec(start.centre, (part, system), first + moment / inner)


@kernel
def _from_jacobi(start: JacobiStart, orbits: Array, first_times: Array, times: Array, found: Array) -> None:
    for system in range(len(start.gm)):
        for row in range(found.shape[2]):
            drift = load_vec(start.centre, (1, system)) * (times[row - 1] if row else first_times[system])
            for part in range(2):
                centre = load_vec(start.centre, (part, system)) + (ZERO if part else drift)
                behind = ZERO
                for place in range(start.gm.shape[1] - 1, 0, -1):
                    offset = load_vec(orbits, (part, system, row, place - 1))
                    behind += offset * start.shares[system, place]
                    store_vec(
                        found, (part, system, row, start.order[system, place]), (offset - behind) + centre
                    )
                store_vec(found, (part, system, row, start.order[system, 0]), centre - behind)
