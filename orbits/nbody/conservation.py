"""What gravity conserves, and how well a run has kept it. Every quantity is times G."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels import kernel, record_dtype
from ballistics.kernels.vector import ZERO, Array, cross, dot, norm, put
from orbits.errors import InputError
from orbits.nbody.lanes import load_vec
from orbits.nbody.system import Records, squares

_TOTALS = record_dtype(
    [
        ("kinetic", "f8"),
        ("binding", "f8"),  # the depth of the potential energy
        ("spin", "f8", 3),
        ("spin_parts", "f8"),  # what the spin would be if no part of it cancelled
    ]
)


class ConservationErrors(NamedTuple):
    """Relative changes, at each time of a history."""

    energy: Array
    angular_momentum: Array


def energy(gm: ArrayLike, positions: ArrayLike, velocities: ArrayLike) -> Array:
    """G × the total energy of one system. The vectors may have leading axes, such as time."""
    totals = _totals(gm, positions, velocities)
    difference: Array = totals["kinetic"] - totals["binding"]
    return difference


def angular_momentum(gm: ArrayLike, positions: ArrayLike, velocities: ArrayLike) -> Array:
    """G × the total angular momentum about the origin. The vectors may have leading axes."""
    return _totals(gm, positions, velocities)["spin"].copy()


def conservation_errors(gm: Array, positions: Array, velocities: Array) -> ConservationErrors:
    """A total may be zero, so each is measured against a tenth of its parts where that is more."""
    if len(positions) == 1:
        return ConservationErrors(np.zeros(1), np.zeros(1))
    totals = _totals(gm, positions, velocities)
    total, spin = totals["kinetic"] - totals["binding"], totals["spin"]
    return ConservationErrors(
        _relative(abs(total - total[0]), abs(total[0]), totals["kinetic"] + totals["binding"]),
        _relative(np.sqrt(squares(spin - spin[0])), math.hypot(*spin[0]), totals["spin_parts"]),
    )


def _relative(changes: Array, first: float, parts: Array) -> Array:
    scale = np.maximum(max(first, 0.1 * parts[0]), 0.1 * parts)
    return np.asarray(changes / np.where(scale > 0, scale, 1))


def _totals(gm: ArrayLike, positions: ArrayLike, velocities: ArrayLike) -> Records:
    gm, positions, velocities = (np.asarray(part, float) for part in (gm, positions, velocities))
    if gm.ndim != 1 or not positions.shape[-2:] == velocities.shape[-2:] == (len(gm), 3):
        raise InputError("give a gm for each body of one system, and vectors of shape (..., bodies, 3)")
    vectors = np.broadcast_arrays(positions, velocities)
    totals = np.empty(vectors[0].shape[:-2], _TOTALS)
    # A kernel is compiled anew for an array that is strided or read-only.
    shape = totals.size, len(gm), 3
    positions, velocities = (np.require(part, requirements=["C", "W"]).reshape(shape) for part in vectors)
    _add_up(gm.copy(), positions, velocities, totals.reshape(-1))
    return totals


@kernel
def _add_up(gm: Array, positions: Array, velocities: Array, totals: Records) -> None:
    for row in range(len(totals)):
        kinetic, binding, spin, parts = 0.0, 0.0, ZERO, 0.0
        for body in range(len(gm)):
            if gm[body] == 0.0:
                continue
            position, velocity = load_vec(positions, (row, body)), load_vec(velocities, (row, body))
            kinetic += 0.5 * gm[body] * dot(velocity, velocity)
            spin += cross(position, velocity) * gm[body]
            parts += gm[body] * norm(position) * norm(velocity)
            for other in range(body):
                if gm[other] != 0.0:
                    binding += gm[body] * (gm[other] / norm(load_vec(positions, (row, other)) - position))
        total = totals[row]
        total["kinetic"], total["binding"], total["spin_parts"] = kinetic, binding, parts
        put(total["spin"], spin)
