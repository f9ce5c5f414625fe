"""Runs the splitting methods: chooses the step, lays systems out in lanes, and takes output."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels.vector import Array
from orbits.errors import InputError
from orbits.nbody.corrector import to_mapped, to_real
from orbits.nbody.encounters import Proximity, quickest_turns, set_watch
from orbits.nbody.jacobi import JacobiStart
from orbits.nbody.lanes import WIDTH, aligned_copy, aligned_zeros, in_lanes
from orbits.nbody.lone_system import chain_of, orbit_in_blocks, orbit_in_one_block
from orbits.nbody.splitting import Gravity, Jacobi, leap_alone, leap_together, orbit_together
from orbits.nbody.system import System, finite, pairs_among

MAX_STEPS = 1e12
MARGIN = 32
"""The steps before an encounter that are not trusted either. A run looks this far past its last output."""

_KEPLER_STEPS_PER_TURN = 30
_LEAPFROG_STEPS_PER_TURN = 300
_PAIR_STEPS_PER_CALL = 4_000_000  # some hundredths of a second, because Ctrl-C waits for the kernel


class FixedRun(NamedTuple):
    vectors: Array
    """Positions and velocities, as (2, systems, times, bodies, 3). Those of the first time are at
    `safe_until`, and the outputs follow. Outputs may be missing from the end where no system is safe."""
    safe_until: Array
    """For each system: only output from before this time can be trusted. Infinite without an encounter."""


class _Stepper(NamedTuple):
    """A kernel, and the systems that it moves at once, laid out as it wants them."""

    take: Callable[[Proximity, Array, Array, tuple[int, int]], bool]
    start: Array
    watch: Array
    """The volumes and limits of `Proximity`."""
    corrected: bool


def choose_step(systems: System, duration: float, step: float | None, *, kepler: bool) -> float:
    """By default, a share of the quickest turn: an orbiting pair's at pericentre, another's at the start."""
    if kepler and np.count_nonzero(systems.gm[:, 0]) < len(systems.gm):
        raise InputError("wisdom-holman takes the first body as the central one, so it must have mass")
    if step is None:
        turn = quickest_turns(systems)[0]
        step = turn / (_KEPLER_STEPS_PER_TURN if kepler else _LEAPFROG_STEPS_PER_TURN)
    return checked_step(step, duration)


def checked_step(step: float, duration: float) -> float:
    if (given := finite("step", step)).ndim or not given.item() > 0:
        raise InputError(f"step must be a positive number, not {step}")
    if not duration <= step * MAX_STEPS:
        raise InputError(
            f"a step of {step:.3g} needs over {MAX_STEPS:g} steps: give a longer one, or go adaptive"
        )
    return float(step)


@np.errstate(all="ignore")
def fixed_steps(systems: System, start: System, times: Array, step: float, *, kepler: bool) -> FixedRun:
    """An ensemble at rising times ≥ 0. `start` is the same at t = 0: it shows which closeness is usual."""
    method = _wisdom_holman if kepler and systems.gm.shape[1] > 1 else _leapfrog
    run = method(systems, start, times, step)
    # Two bodies at one point, or one at the very centre of its Kepler drift, give NaN and no alarm.
    if np.count_nonzero(sound := np.isfinite(run.vectors[1])) < sound.size:
        run.safe_until[np.isinf(run.safe_until) & ~sound.all(axis=(1, 2, 3))] = 0.0
    return run


def blind_leapfrog(system: System, times: Array, step: float) -> tuple[Array, Array]:
    """One system at rising times ≥ 0, walking through encounters as a game engine does."""
    pairs = pairs_among(system.gm > 0)
    run = _run(
        system.gm[None], np.array(system[1:])[:, None], pairs, np.zeros((2, 1, len(pairs))), times, step
    )
    return run.vectors[0, 0, 1:], run.vectors[1, 0, 1:]


def _leapfrog(systems: System, start: System, times: Array, step: float) -> FixedRun:
    pairs = _attracting(systems.gm)
    watch = np.empty((2, len(systems.gm), len(pairs)))
    set_watch(systems, start, np.empty((2, len(systems.gm), 0, 3)), pairs, step, watch)
    return _run(systems.gm, np.array(systems[1:]), pairs, watch, times, step)


def _wisdom_holman(systems: System, start: System, times: Array, step: float) -> FixedRun:
    jacobi = JacobiStart.of(systems)
    (count, bodies), pairs = jacobi.gm.shape, _attracting(jacobi.gm)
    usual = ordered = System(jacobi.gm, jacobi.vectors[0], jacobi.vectors[1])
    if start is not systems:
        usual = System(*(part[np.arange(count)[:, None], jacobi.order] for part in start))
    watch = np.zeros((2, count, len(pairs) + bodies))  # the last column stays zero, for rows with no pair
    set_watch(ordered, usual, jacobi.orbits, pairs, step, watch)
    orbits, safe_until = _run(jacobi.gm, jacobi.orbits, pairs, watch, times, step)
    if np.count_nonzero(radial := np.isnan(watch[1])):
        safe_until[radial.any(axis=1)] = 0.0
    return FixedRun(jacobi.to_bodies(orbits, np.minimum(safe_until, times[-1]), times), safe_until)


def _attracting(gm: Array) -> NDArray[np.int64]:
    """The pairs that do so in any of the systems."""
    return pairs_among((gm[0] if len(gm) == 1 else gm.max(axis=0)) > 0)


def _run(
    gm: Array, vectors: Array, pairs: NDArray[np.int64], watch: Array, times: Array, step: float
) -> FixedRun:
    """Given Jacobi vectors, which are one fewer than the bodies, the method is Wisdom-Holman."""
    count, slots = vectors.shape[1:3]
    found, safe_until, filled = np.zeros((2, count, 1 + len(times), slots, 3)), np.empty(count), 0
    per_call = 1 + _PAIR_STEPS_PER_CALL // (len(pairs) + 10 * slots)
    for first in range(0, count, WIDTH):
        group, size = slice(first, first + WIDTH), min(WIDTH, count - first)
        if count == 1:
            stepper = _alone(gm[0], vectors[:, 0], pairs, watch[:, 0])
        else:
            stepper = _together(gm[group], vectors[:, group], pairs, watch[:, group])
        outputs, alarms = _march(stepper, times, step, per_call)
        found[:, group, 1 : 1 + len(outputs)] = _unpacked(outputs, count > 1)[:, :size, :, :slots]
        filled = max(filled, len(outputs))
        safe_until[group] = safe = [max(alarm - MARGIN, 0) * step for alarm in alarms[:size].tolist()]
        if moments := sorted({moment for moment in safe if 0 < moment <= times[-1]}):
            # The alarm came later, so the same steps are taken again, to the bit, to find the states then.
            blind = stepper._replace(watch=np.zeros_like(stepper.watch))
            again = _unpacked(_march(blind, np.array(moments), step, per_call)[0], count > 1)
            rows = np.searchsorted(moments, safe).clip(max=len(moments) - 1)
            found[:, group, 0] = again[:, np.arange(size), rows, :slots]
    return FixedRun(found[:, :, : 1 + filled], safe_until)


def _alone(gm: Array, phase: Array, pairs: NDArray[np.int64], watch: Array) -> _Stepper:
    if len(gm) == phase.shape[1]:
        gravity = Gravity(gm.copy(), pairs, np.zeros(phase.shape[1:]))
        return _Stepper(partial(leap_alone, gravity), phase, watch, False)
    chain, watched = chain_of(gm)
    take = orbit_in_one_block if len(chain.masses) == 1 else orbit_in_blocks
    start = in_lanes(phase.swapaxes(0, 1)).swapaxes(0, 1)
    return _Stepper(partial(take, chain), start, watch.take(watched, axis=1), _perturbed(gm))


def _together(gm: Array, vectors: Array, pairs: NDArray[np.int64], watch: Array) -> _Stepper:
    gm, phase = in_lanes(gm)[0], in_lanes(vectors.swapaxes(0, 1))[0]
    watch = watch.take(range(WIDTH), axis=1, mode="clip").swapaxes(1, 2)
    acceleration, place = aligned_zeros(2, len(gm), 3, WIDTH)
    if len(gm) == phase.shape[1]:
        return _Stepper(partial(leap_together, Gravity(gm, pairs, acceleration)), phase, watch, False)
    inner = aligned_copy(gm.cumsum(axis=0)[1:])
    jacobi = Jacobi(Gravity(gm, pairs[1:], acceleration), aligned_copy(gm[1:] / inner), inner, place)
    return _Stepper(partial(orbit_together, jacobi), phase, watch[:, 1:], _perturbed(gm))


def _perturbed(gm: Array) -> bool:
    """Otherwise the drifts are exact, and a corrector could only add rounding."""
    return len(gm) > 2 and bool(np.count_nonzero(gm[1:]))


def _unpacked(outputs: Array, together: bool) -> Array:
    """As (2, systems, times, slots, 3), with any spare lanes."""
    if together:
        return outputs.transpose(1, 4, 0, 2, 3)
    if outputs.ndim == 5:
        outputs = outputs.swapaxes(3, 4).reshape(len(outputs), 2, outputs.shape[2] * WIDTH, 3)
    return outputs.swapaxes(0, 1)[:, None]


def _march(stepper: _Stepper, times: Array, step: float, per_call: int) -> tuple[Array, Array]:
    """Steps run drift-kick-drift on a fixed grid, with neighbouring drifts merged. Output branches off on
    a copy, so that it never disturbs the run. Returns it, and each lane's alarm."""
    watch, alarms = aligned_zeros(4, *stepper.watch.shape[1:]), np.array([math.inf] * WIDTH)
    watch[:2] = stepper.watch
    watching, blind = Proximity(watch[0], watch[1], alarms), Proximity(watch[2], watch[3], alarms)
    states = aligned_zeros(1 + len(times), *stepper.start.shape)
    live, found = states[0], states[1:]
    live[:] = stepper.start
    if stepper.corrected and not stepper.take(watching, live, to_mapped(step), (0, 1)):
        return found[:0], alarms
    taken, owed = 0, 0.0
    for output in range(len(times) + 1):
        whole, rest = divmod(times.item(output), step) if output < len(times) else (taken + MARGIN + 1, 0.0)
        while taken < whole:
            count = min(int(whole) - taken, per_call) if taken else 1
            if not stepper.take(watching, live, np.array([[owed + step / 2, step]]), (taken, taken + count)):
                return found[:output], alarms
            taken, owed = taken + count, step / 2
        if output < len(times):
            found[output] = live
            last = (
                to_real(step, owed, rest) if stepper.corrected else [[owed + rest / 2, rest], [rest / 2, 0]]
            )
            stepper.take(blind, found[output], np.asarray(last), (0, 1))
    return found, alarms
