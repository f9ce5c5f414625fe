"""Array forms of the solvers, without air. Each argument is one value for all rows, or one for each row."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ballistics.checks import LARGEST, Vector, whole
from ballistics.compiled import kernel
from ballistics.conics import MOST_ARCS, fill_arcs
from ballistics.polynomials import MOST_ROOTS
from ballistics.transfers import orbit_axis
from ballistics.vacuum import Scene, chase_of, launch, times_at_speed
from ballistics.vector import Array, put, vec

__all__ = ["Shots", "Transfers", "lambert", "solve_speed", "solve_time"]

Counts = NDArray[np.int64]


class Shots(NamedTuple):
    """`time` is (N, shots) and `velocity` (N, shots, 2 or 3): quickest first, NaN past each row's `count`."""

    count: Counts  # type: ignore[assignment]
    time: Array
    velocity: Array


class Transfers(NamedTuple):
    """The velocities are (N, 2, 2 or 3), NaN past each row's `count`."""

    count: Counts  # type: ignore[assignment]
    velocity: Array
    arrival_velocity: Array


def solve_speed(
    origins: ArrayLike,
    targets: ArrayLike,
    speed: ArrayLike,
    gravity: ArrayLike,
    *,
    target_velocity: ArrayLike | None = None,
    target_acceleration: ArrayLike | None = None,
    shooter_velocity: ArrayLike | None = None,
) -> Shots:
    """Up to four shots a row."""
    motions = target_velocity, target_acceleration, shooter_velocity
    size, vectors, (speeds,) = _columns(_scenes(origins, targets, gravity, motions), {"speed": speed})
    rows = len(speeds)
    counts, times = np.empty(rows, np.int64), np.empty((rows, MOST_ROOTS))
    velocities = np.empty((rows, MOST_ROOTS, 3))
    _fill_shots(tuple(vectors), speeds, counts, times, velocities)
    return Shots(counts, times, velocities[..., :size])


def solve_time(
    origins: ArrayLike,
    targets: ArrayLike,
    time: ArrayLike,
    gravity: ArrayLike,
    *,
    target_velocity: ArrayLike | None = None,
    target_acceleration: ArrayLike | None = None,
    shooter_velocity: ArrayLike | None = None,
) -> Shots:
    """One shot a row, or none for a time of zero."""
    motions = target_velocity, target_acceleration, shooter_velocity
    size, vectors, (times,) = _columns(_scenes(origins, targets, gravity, motions), {"time": time})
    start, end, g, velocity, acceleration, shooter = (column[:, :size] for column in vectors)
    t = np.where(times > 0.0, times, np.nan)[:, None]
    launches = (end - start) / t + (velocity - shooter) + (acceleration - g) * (0.5 * t)
    return Shots((times > 0.0).astype(np.int64), t, launches[:, None])


def lambert(
    origins: ArrayLike,
    targets: ArrayLike,
    time: ArrayLike,
    gm: ArrayLike,
    *,
    revolutions: int = 0,
    prograde: bool = True,
    axis: Vector | None = None,
) -> Transfers:
    """One arc a row or, with revolutions, two or none."""
    size, ends, (times, gms) = _columns({"origins": origins, "targets": targets}, {"time": time, "gm": gm})
    if not gms.all():
        raise ValueError("gm must be above 0")
    counts = np.empty(len(times), np.int64)
    launches, arrivals = np.full((2, len(times), MOST_ARCS, 3), np.nan)
    problems, turns = (ends[0], ends[1], times, gms), float(whole("revolutions", revolutions))
    fill_arcs(problems, orbit_axis(axis, size), bool(prograde), turns, (counts, launches, arrivals))
    return Transfers(counts.clip(min=0), launches[..., :size], arrivals[..., :size])


@kernel
def _fill_shots(
    vectors: tuple[Array, ...], speeds: Array, counts: Counts, times: Array, velocities: Array
) -> None:
    origins, targets, gravity, velocity, acceleration, shooter = vectors
    for row in range(len(counts)):
        motions = vec(velocity[row]), vec(acceleration[row]), vec(shooter[row])
        chase = chase_of(Scene(vec(origins[row]), vec(targets[row]), vec(gravity[row]), *motions))
        counts[row] = times_at_speed(chase, speeds[row], times[row])
        for index in range(MOST_ROOTS):
            if index >= counts[row]:
                times[row, index] = np.nan
            put(velocities[row, index], launch(chase, times[row, index]))


def _scenes(origins: Any, targets: Any, gravity: Any, motions: tuple[Any, ...]) -> dict[str, Any]:
    return {"origins": origins, "targets": targets, "gravity": gravity} | dict(zip(_MOTIONS, motions))


_MOTIONS = ("target_velocity", "target_acceleration", "shooter_velocity")


def _floats(name: str, value: Any, least: float) -> Array:
    try:
        array = np.asarray(value).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of numbers") from None
    lowest, highest = array.min(initial=0.0), array.max(initial=0.0)
    if not -LARGEST <= lowest <= highest <= LARGEST:
        raise ValueError(f"{name} must be finite (at most {LARGEST:g})")
    if lowest < least:
        raise ValueError(f"{name} must be at least {least:g}, not {lowest}")
    return array


def _columns(vectors: dict[str, Any], scalars: dict[str, Any]) -> tuple[int, list[Array], list[Array]]:
    """The number of dimensions, then the vectors as (N, 3) arrays and the scalars as (N,) arrays."""
    size, columns = 0, {}
    for name, value in vectors.items():
        array = np.zeros(size) if value is None and name in _MOTIONS else _floats(name, value, -LARGEST)
        if array.ndim not in (1, 2) or array.shape[-1] not in ([size] if size else [2, 3]):
            width = size or "2 or 3"
            raise ValueError(f"{name} must have shape ({width},) or (N, {width}), not {array.shape}")
        size = array.shape[-1]
        columns[name] = np.atleast_2d(array if size == 3 else np.insert(array, 2, 0.0, axis=-1))
    for name, value in scalars.items():
        columns[name] = np.atleast_1d(_floats(name, value, 0.0))
        if columns[name].ndim != 1:
            raise ValueError(f"{name} must be a number or have shape (N,), not {columns[name].shape}")
    rows = next((len(column) for column in columns.values() if len(column) != 1), 1)
    for name, column in columns.items():
        if len(column) not in (1, rows):
            raise ValueError(f"{name} has {len(column)} rows where others have {rows}")
    full = [_uniform(column, rows) for column in columns.values()]
    return size, full[: len(vectors)], full[len(vectors) :]


def _uniform(column: Array, rows: int) -> Array:
    """Contiguous and writable: Numba would compile afresh for every other mix of layouts."""
    return np.require(
        column if len(column) == rows else column.repeat(rows, axis=0), requirements=["C", "A", "W"]
    )
