"""The front door: checks the input, then hands it to one integrator."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ballistics.vector import Array
from orbits.errors import InputError, suggest
from orbits.nbody.taylor import Series, State, run, steps_per_call

METHODS = ("adaptive",)


@dataclass(frozen=True)
class Trajectory:
    """Positions and velocities are (times, bodies, 3), or (systems, times, bodies, 3) for an ensemble."""

    times: Array
    positions: Array
    velocities: Array


class SingularEncounter(InputError):
    """Two point masses met, and Newton's law says nothing of what follows."""

    def __init__(self, time: float, bodies: tuple[int, int]) -> None:
        super().__init__(time, bodies)
        self.time = time
        self.bodies = bodies

    def __str__(self) -> str:
        first, second = self.bodies
        return f"bodies {first} and {second} meet at t = {self.time:.9g}: gravity is infinite there"


def integrate(
    gm: ArrayLike,
    positions: ArrayLike,
    velocities: ArrayLike,
    times: ArrayLike,
    *,
    method: str = "adaptive",
    step: float | None = None,
) -> Trajectory:
    """Move point masses under their mutual gravity from t = 0, and report them at `times`.

    `gm` is G × mass for each body, and may be zero. A leading axis on the first three arguments runs an
    ensemble. Times may be negative and in any order; which are asked for never changes the motion.
    Bad input raises `ValueError`, as does a `SingularEncounter`.
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}: {suggest(str(method), METHODS)}")
    gm, positions, velocities = checked_system(gm, positions, velocities)
    times = np.atleast_1d(_finite("times", times))
    if times.ndim != 1:
        raise InputError(f"times must be one list, not of shape {times.shape}")
    single = gm.ndim == 1
    if single:
        gm, positions, velocities = gm[None], positions[None], velocities[None]
    path = np.empty((len(gm), len(times), gm.shape[1], 3))
    motion = np.empty_like(path)
    # Gravity is reversible: the past is the future of the same system with its velocities turned round.
    for sign, chosen in ((1.0, np.flatnonzero(times >= 0)), (-1.0, np.flatnonzero(times < 0))):
        if len(chosen):
            chosen = chosen[np.argsort(sign * times[chosen])]
            for system in range(len(gm)):
                found = _adaptive(gm[system], positions[system], velocities[system], times[chosen], sign)
                path[system, chosen], motion[system, chosen] = found
    return Trajectory(times, path[0], motion[0]) if single else Trajectory(times, path, motion)


def _finite(name: str, values: ArrayLike) -> Array:
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite")
    return array


def checked_system(gm: ArrayLike, positions: ArrayLike, velocities: ArrayLike) -> tuple[Array, Array, Array]:
    gm = _finite("gm", gm)
    positions, velocities = _finite("positions", positions), _finite("velocities", velocities)
    if gm.ndim not in (1, 2) or gm.size == 0:
        raise InputError(f"gm must be of shape (bodies,) or (systems, bodies) and not empty, not {gm.shape}")
    if (gm < 0).any():
        raise InputError("gm must not be negative")
    for name, vectors in (("positions", positions), ("velocities", velocities)):
        if vectors.shape != (*gm.shape, 3):
            raise InputError(f"{name} must be of shape {(*gm.shape, 3)} to go with gm, not {vectors.shape}")
    return gm, positions, velocities


def _adaptive(gm: Array, position: Array, velocity: Array, times: Array, sign: float) -> tuple[Array, Array]:
    series, state, times = Series.of(gm), State.of(position, sign * velocity), sign * times
    positions, velocities = np.empty((2, len(times), len(gm), 3))
    time, done = 0.0, 0
    while done < len(times):
        time, filled, stuck = run(
            series, state, time, steps_per_call(series), times[done:], positions[done:], velocities[done:]
        )
        done += filled
        if stuck:
            raise SingularEncounter(sign * time, closest_pair(series, state))
    return positions, sign * velocities


def closest_pair(series: Series, state: State) -> tuple[int, int]:
    first, second = series.pairs.T
    distances = np.linalg.norm(state.position[second] - state.position[first], axis=1)
    low, high = sorted(series.pairs[distances.argmin()].tolist())
    return low, high
