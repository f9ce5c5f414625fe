"""The front door: checks the input, then hands it to one integrator."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Array
from orbits.errors import InputError, suggest
from orbits.nbody.fixed_step import MARGIN, FixedRun, choose_step, fixed_steps
from orbits.nbody.system import System, finite
from orbits.nbody.taylor import Series, TaylorState, closest_pair, run, steps_per_call
from orbits.nbody.taylor_ensemble import run_ensemble, suits_lanes

METHODS = ("adaptive", "wisdom-holman", "leapfrog")
_HANDOVER_STEPS_PER_CALL = 16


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

    "adaptive" is accurate to rounding, through close encounters too, and has no use for `step`.
    "wisdom-holman" is for bodies that keep well apart around the first one. It and "leapfrog" take fixed
    steps: by default, a small part of the quickest pericentre passage in any of the systems. They hand each
    close encounter to the adaptive method.

    Bad input raises `ValueError`, as does a `SingularEncounter`.
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}: {suggest(str(method), METHODS)}")
    gm, positions, velocities = System.checked(gm, positions, velocities)
    if (times := finite("times", times)).ndim > 1:
        raise InputError(f"times must be one list, not of shape {times.shape}")
    times, single = times.reshape(-1), gm.ndim == 1
    if single:
        gm, positions, velocities = gm[None], positions[None], velocities[None]
    rising = times.take(order := times.argsort())
    past = int(rising.searchsorted(0.0))
    found = _ahead(System(gm, positions, velocities), rising[past:], method, step)
    if past:
        # Gravity is reversible: the past is the future of the same system with its velocities turned round.
        try:
            earlier = _ahead(System(gm, positions, -velocities), -rising[past - 1 :: -1], method, step)
        except SingularEncounter as met:
            raise SingularEncounter(-met.time, met.bodies) from None
        earlier[1] *= -1
        found = np.concatenate([earlier[:, :, ::-1], found], axis=2)
    found = (found[:, 0] if single else found).take(order.argsort(), axis=-3)
    return Trajectory(times, found[0], found[1])


def _ahead(systems: System, times: Array, method: str, step: float | None) -> Array:
    """Positions and velocities at rising times ≥ 0, as (2, systems, times, bodies, 3)."""
    if not len(times):
        return _room_for(systems, times)
    if method == "adaptive":
        return _adaptive(systems, times)
    return _fixed(systems, times, step, kepler=method == "wisdom-holman")


def _room_for(systems: System, times: Array) -> Array:
    return np.empty((2, len(systems.gm), len(times), *systems.positions.shape[1:]))


def _adaptive(systems: System, times: Array) -> Array:
    found = _room_for(systems, times)
    # One that gets stuck in its lane is run again alone, to name the pair.
    for index in run_ensemble(systems, times, found) if suits_lanes(systems) else range(len(systems.gm)):
        _adaptive_stretch(System(*(part[index] for part in systems)), 0.0, math.inf, times, found[:, index])
    return found


def _adaptive_stretch(
    system: System, time: float, until: float, times: Array, found: Array
) -> tuple[System, float, int]:
    """Go on to a step's end past `until`. Returns the system there, the time, and the outputs filled."""
    series, state, done = Series.of(system.gm), TaylorState.of(system.positions, system.velocities), 0
    steps = steps_per_call(series.pairs) if until == math.inf else _HANDOVER_STEPS_PER_CALL
    while done < len(times) and time <= until:
        time, filled, stuck = run(series, state, time, steps, times[done:], found[0, done:], found[1, done:])
        done += filled
        if stuck:
            raise SingularEncounter(time, closest_pair(series, state))
    return System(system.gm, *state.vectors(len(system.gm))), time, done


def _fixed(systems: System, times: Array, step: float | None, *, kepler: bool) -> Array:
    """The adaptive method takes over for each encounter. When it does so never depends on `times`."""
    end = times.item(-1)
    step = choose_step(systems, end, step, kepler=kepler)
    vectors, safe_until = fixed_steps(systems, systems, times, step, kepler=kepler)
    if not len(troubled := (safe_until <= end).nonzero()[0]):
        return vectors[:, :, 1:]
    found = _room_for(systems, times)
    found[:, :, : vectors.shape[2] - 1] = vectors[:, :, 1:]
    for index in troubled:
        start, leg = (
            System(*(part[[index]] for part in systems)),
            FixedRun(vectors[:, [index]], safe_until[[index]]),
        )
        _hand_over(start, leg, times, step, kepler, found[:, index])
    return found


def _hand_over(start: System, leg: FixedRun, times: Array, step: float, kepler: bool, found: Array) -> None:
    """Change method back and forth for an ensemble of one, after a first leg whose output is in `found`."""
    now, time, done, steps = System(*(part[0] for part in start)), 0.0, 0, MARGIN
    while (safe := leg.safe_until.item()) <= times[-1] - time:
        if safe > 0:
            done += int(np.searchsorted(times[done:] - time, safe))
            now, time, steps = System(now.gm, *leg.vectors[:, 0, 0]), time + safe, MARGIN
        steps *= 2  # so that a pair which stays close is not tried again and again
        now, time, filled = _adaptive_stretch(now, time, time + steps * step, times[done:], found[:, done:])
        if (done := done + filled) == len(times):
            break
        leg = fixed_steps(
            System(*(part[None] for part in now)), start, times[done:] - time, step, kepler=kepler
        )
        found[:, done : done + leg.vectors.shape[2] - 1] = leg.vectors[:, 0, 1:]
