"""Checks on the arguments of public functions. Each failure names the argument."""

import math
from types import UnionType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from orbits.errors import InputError

LARGEST = 1e24
"""Far beyond any real distance, speed or time, and small enough that its cube is still a float."""


def number(name: str, value: float, low: float = -LARGEST, high: float = LARGEST) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not low <= result <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return result


def whole_number(name: str, value: int) -> int:
    """Floats count if they are whole, as `2.5 * 60` is."""
    if not (isinstance(value, int | float | np.integer | np.floating) and value >= 0 and value % 1 == 0):
        raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return int(value)


def require(name: str, value: object, kind: type | UnionType, what: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {what}, not {value!r:.80}")


def vector(name: str, value: ArrayLike, size: int = 3) -> NDArray[np.float64]:
    try:
        result = np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        result = np.empty(0)
    if result.shape != (size,) or not all(abs(part) <= LARGEST for part in result.tolist()):
        raise InputError(f"{name} must be {size} finite numbers, not {value!r}")
    return result
