"""Arguments as callers give them, turned into floats or refused by name."""

import operator
from collections.abc import Iterable
from math import hypot
from typing import Any

from numpy import ndarray

# Anything that yields two or three numbers: a tuple, an array, an engine's own vector.
Vector = Iterable[float]
# Kernels take plain tuples several times faster than named ones. Plane problems have z = 0.
Triple = tuple[float, float, float]

# The square of any accepted number is finite.
LARGEST = 1e150
NOTHING = (0.0, 0.0, 0.0)


def leading_vector(name: str, value: Any) -> tuple[Triple, int]:
    """A call's first vector, and the number of components that the others must share with it."""
    try:
        components = tuple(value.tolist() if type(value) is ndarray else value)
    except TypeError:
        components = ()
    if len(components) not in (2, 3) or isinstance(value, (str, bytes)):
        raise ValueError(f"{name} must be 2 or 3 numbers, not {value!r}")
    return vector(name, components, len(components)), len(components)


def vector(name: str, value: Any, dimensions: int) -> Triple:
    try:
        components = value.tolist() if type(value) is ndarray else value
        x, y, z = components if dimensions == 3 else (*components, 0.0)
        if hypot(x, y, z) <= LARGEST:
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be {dimensions} numbers, not {value!r}") from None
    raise ValueError(f"{name} must be finite (at most {LARGEST:g}), not {value!r}")


def padded(values: Any) -> Triple:
    """An array of ours, which needs no checks, in 3D."""
    x, y, z = (*values.tolist(), 0.0)[:3]
    return x, y, z


def optional_vector(name: str, value: Any, dimensions: int) -> Triple:
    return NOTHING if value is None else vector(name, value, dimensions)


def direction(name: str, value: Any, dimensions: int) -> Triple:
    """A vector of any length but zero, as a unit vector."""
    x, y, z = vector(name, value, dimensions)
    length = hypot(x, y, z)
    if length == 0.0:
        raise ValueError(f"{name} must not be zero")
    return x / length, y / length, z / length


def number(name: str, value: Any, least: float = -LARGEST, most: float = LARGEST) -> float:
    try:
        # Unlike float(), hypot() refuses text.
        hypot(value)
    except (TypeError, OverflowError):
        raise ValueError(f"{name} must be a number, not {value!r}") from None
    result = float(value)
    if least <= result <= most:
        return result
    if not abs(result) <= LARGEST:
        raise ValueError(f"{name} must be finite (at most {LARGEST:g}), not {value}")
    allowed = f"at least {least:g}" if most == LARGEST else f"from {least:g} to {most:g}"
    raise ValueError(f"{name} must be {allowed}, not {value}")


def positive(name: str, value: Any) -> float:
    result = number(name, value)
    if result <= 0.0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return result


def whole(name: str, value: Any, least: int = 0) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}") from None
    number(name, result, least, 2**53)
    return result
