"""Point masses as plain arrays."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ballistics.kernels.vector import Array
from orbits.errors import InputError

Records = NDArray[Any]

MAX_PAIRS = 500_000
NOBODY = -1
"""In an array of bodies' indices."""


class System(NamedTuple):
    """`gm` is (..., bodies) and the vectors are (..., bodies, 3)."""

    gm: Array
    positions: Array
    velocities: Array

    @staticmethod
    def checked(gm: ArrayLike, positions: ArrayLike, velocities: ArrayLike) -> "System":
        system = System(finite("gm", gm), finite("positions", positions), finite("velocities", velocities))
        shape = system.gm.shape
        if len(shape) not in (1, 2) or 0 in shape:
            raise InputError(f"gm must be of shape (bodies,) or (systems, bodies) and not empty, not {shape}")
        if np.count_nonzero(system.gm < 0):
            raise InputError("gm must not be negative")
        for name, vectors in (("positions", system.positions), ("velocities", system.velocities)):
            if vectors.shape != (*shape, 3):
                raise InputError(f"{name} must be of shape {(*shape, 3)} to go with gm, not {vectors.shape}")
        return system


def finite(name: str, values: ArrayLike) -> Array:
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be made of numbers: {error}") from error
    if np.count_nonzero(np.isfinite(array)) < array.size:
        raise InputError(f"{name} must be finite")
    return array


def pairs_among(active: NDArray[np.bool_]) -> NDArray[np.int64]:
    """(pairs, 2): every two bodies of which one or both are active. Those with mass attract, say.

    The array is shared between callers, and must not be changed.
    """
    return _pairs_among(active.tobytes())


@lru_cache(maxsize=4)
def _pairs_among(flags: bytes) -> NDArray[np.int64]:
    active = np.frombuffer(flags, bool)
    leaders = np.flatnonzero(active)
    count = len(leaders) * (2 * len(active) - len(leaders) - 1) // 2
    if count > MAX_PAIRS:
        raise InputError(f"{count:,} pairs of bodies act on each other; the limit is {MAX_PAIRS:,}")
    row, second = np.nonzero((np.arange(len(active)) > leaders[:, None]) | ~active)
    return np.column_stack([leaders[row], second])


def squares(vectors: Array) -> Array:
    """Of lengths, along the last axis. NumPy's own sums are several times slower over so short an axis."""
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    return np.asarray(x * x + y * y + z * z, float)


def crosses(a: Array, b: Array) -> Array:
    """`np.cross`, without its checks, which cost more than a few bodies' products."""
    x, y, z, u, v, w = (vectors[..., axis] for vectors in (a, b) for axis in range(3))
    return np.stack([y * w - z * v, z * u - x * w, x * v - y * u], axis=-1)
