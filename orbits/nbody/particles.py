"""Many massless particles among a few bodies, on every core, and what becomes of each."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ballistics.kernels.vector import Array
from orbits.arguments import number
from orbits.errors import InputError
from orbits.nbody.elements import osculating_elements
from orbits.nbody.encounters import quickest_turns
from orbits.nbody.fixed_step import checked_step
from orbits.nbody.integration import SingularEncounter
from orbits.nbody.lanes import WIDTH, from_lanes, in_lanes
from orbits.nbody.particle_steps import FATE, PERTURBER, BodyPaths, Flock, move_flock
from orbits.nbody.system import NOBODY, Records, System, finite
from orbits.nbody.taylor import Series, TaylorState, closest_pair, run, steps_per_call

_STEPS_PER_TURN, _STEPS_PER_BODY_TURN = 16, 10
_QUICKER_SHARE = 0.02  # of the particles may be too quick for the default step, and are followed closely
_STEPS_PER_LEG, _FLOCK = 256, 512  # a few milliseconds' work, which stays in the processor's cache
# The mutual fall, √(GM / r³), in radians a step, that is too much. A host's is mostly in the drift.
_FALL, _HOST_FALL = 0.1, 0.7
_BERTH = 1.1  # times a body's radius


@dataclass(frozen=True)
class Fates:
    """Each array has a row for every particle."""

    hit: NDArray[np.int64]
    """The body that it hit, or −1."""
    left: NDArray[np.bool_]
    time: Array
    """When it hit, the end of the step in which it left, or else the whole duration."""
    positions: Array
    """At that time."""
    velocities: Array
    bodies: System
    """At the end of the duration."""

    @property
    def survived(self) -> NDArray[np.bool_]:
        return np.asarray((self.hit == NOBODY) & ~self.left)


def follow_particles(
    gm: ArrayLike,
    positions: ArrayLike,
    velocities: ArrayLike,
    particle_positions: ArrayLike,
    particle_velocities: ArrayLike,
    duration: float,
    *,
    hosts: Sequence[int] = (0,),
    radii: ArrayLike | None = None,
    reach: float = math.inf,
    step: float | None = None,
    jobs: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Fates:
    """Follow particles that go round the centre of mass of the bodies in `hosts`, until each comes within
    a body's radius, is `reach` from that centre, or has lasted for `duration`.

    The bodies move by the adaptive method, as points. `progress` is called with the fraction done.
    """
    bodies = System.checked(gm, positions, velocities)
    shares, sizes = _host_shares(bodies.gm, hosts), finite("radii", 0 * bodies.gm if radii is None else radii)
    if sizes.shape != bodies.gm.shape or (sizes < 0).any():
        raise InputError("radii must have one size for each body, and none negative")
    given = (
        finite("particle_positions", particle_positions),
        finite("particle_velocities", particle_velocities),
    )
    if given[0].shape[1:] != (3,) or given[0].shape != given[1].shape:
        raise InputError("the particles' positions and velocities must both be of shape (particles, 3)")
    duration = float(number("duration", duration, 0))
    reach = reach if reach == math.inf else float(number("reach", reach, 0))
    fates = np.zeros(len(given[0]), FATE)
    fates["hit"], fates["time"] = NOBODY, duration
    fates["position"], fates["velocity"] = (ours - shares @ theirs for ours, theirs in zip(given, bodies[1:]))
    host_gm = float(bodies.gm[shares > 0].sum())
    step = checked_step(_default_step(bodies, host_gm, fates) if step is None else step, duration)
    steps = max(math.ceil(duration / step), 1)
    step = duration / steps

    perturbers, end = _perturbers(bodies.gm, shares, sizes, step), bodies
    with ThreadPoolExecutor(usable_cores() if jobs is None else int(number("jobs", jobs, 1, 1024))) as pool:
        for first, times, states, centre in _legs(bodies, shares, step, steps if duration else 0):
            about = np.concatenate([states - centre[:2, :, None], 0 * centre[:2, :, None]], axis=2)
            paths = BodyPaths(
                len(bodies.gm),
                times[0],
                step,
                np.full(WIDTH, host_gm),
                reach,
                perturbers,
                about[0],
                about[1],
                centre[2],
            )
            move, living = partial(_move, paths, bodies.gm, fates), np.flatnonzero(~fates["over"])
            if first == 0:
                move(living[:0])  # compile in this thread, the only one that Ctrl-C reaches
            list(pool.map(move, np.array_split(living, len(living) // _FLOCK + 1)))
            _to_inertial(fates, living[fates["over"][living]], times, centre)
            end = System(bodies.gm, *states[:, -1])
            if progress:
                progress(min((first + _STEPS_PER_LEG) / steps, 1.0))
    for name, vectors in zip(("position", "velocity"), end[1:]):
        fates[name][~fates["over"]] += shares @ vectors
    left = fates["over"] & (fates["hit"] == NOBODY)
    return Fates(fates["hit"], left, fates["time"], fates["position"], fates["velocity"], end)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _host_shares(gm: Array, hosts: Sequence[int]) -> Array:
    if gm.ndim > 1:
        raise InputError("follow_particles takes one system, not an ensemble")
    masses = np.where(np.isin(np.arange(len(gm)), hosts), gm, 0.0)
    if not (masses.any() and np.isin(hosts, range(len(gm))).all()):
        raise InputError(f"hosts must be bodies from 0 to {len(gm) - 1}, with some mass, not {hosts}")
    return np.asarray(masses / masses.sum())


def _default_step(bodies: System, host_gm: float, fates: Records) -> float:
    orbits = osculating_elements(fates["position"], fates["velocity"], host_gm)
    with np.errstate(all="ignore"):
        # One that falls nearly straight is followed closely near the centre, whatever the step.
        nearest = np.fmax(orbits.periapsis, 0.2 * np.linalg.norm(fates["position"], axis=1))
        turns = math.tau * np.sqrt(nearest**3 / (host_gm * (1 + orbits.eccentricity)))
    turn = np.quantile(turns[turns > 0], _QUICKER_SHARE) if (turns > 0).any() else math.inf
    return min(float(turn) / _STEPS_PER_TURN, quickest_turns(bodies)[0] / _STEPS_PER_BODY_TURN)


def _perturbers(gm: Array, shares: Array, radii: Array, step: float) -> Records:
    """A lone host's pull is all in the drift. Several kick in full, less their centre's pull."""
    perturbers = np.zeros(len(gm) + 1, PERTURBER)
    bodies, hosts = perturbers[:-1], shares > 0
    bodies["pull"], bodies["radius"], bodies["share"] = gm, radii, shares
    falling = np.cbrt(gm * (step / np.where(hosts, _HOST_FALL, _FALL)) ** 2)
    bodies["near"] = np.maximum(_BERTH * radii, falling) ** 2
    if np.count_nonzero(hosts) == 1:
        bodies["pull"][hosts] = 0.0
        return bodies
    perturbers["pull"][-1], perturbers["near"][-1] = -gm[hosts].sum(), bodies["near"][hosts].max()
    return perturbers


def _legs(
    bodies: System, shares: Array, step: float, steps: int
) -> Iterator[tuple[int, Array, Array, Array]]:
    """For each stretch: its first step, the times of its half steps, the bodies' positions and velocities
    then, and those of the hosts' centre with its accelerations."""
    series, state, time = Series.of(bodies.gm), TaylorState.of(*bodies[1:]), 0.0
    hosts, others = shares > 0, (shares == 0) & (bodies.gm > 0)
    for first in range(0, steps, _STEPS_PER_LEG):
        times = np.arange(2 * first, 2 * min(first + _STEPS_PER_LEG, steps) + 1, dtype=np.float64) * (
            step / 2
        )
        states, done = np.empty((2, len(times), len(shares), 3)), 0
        while done < len(times):
            found = states[0, done:], states[1, done:]
            time, filled, stuck = run(series, state, time, steps_per_call(series.pairs), times[done:], *found)
            done += filled
            if stuck:
                raise SingularEncounter(time, closest_pair(series, state))
        offsets = states[0][:, None, others] - states[0][:, hosts, None]
        pulls = offsets * (bodies.gm[others] / np.linalg.norm(offsets, axis=-1) ** 3)[..., None]
        yield first, times, states, np.array([*shares @ states, shares[hosts] @ pulls.sum(axis=2)])


def _move(paths: BodyPaths, gm: Array, fates: Records, rows: NDArray[np.intp]) -> None:
    ours = fates[rows]
    positions, velocities = in_lanes(ours["position"]), in_lanes(ours["velocity"])
    flock = Flock(positions, velocities, 0 * positions, np.full((len(positions), WIDTH), math.nan), ours)
    scratch = np.zeros((len(gm) + 1, 3))
    move_flock(paths, flock, Series.of(np.append(gm, 0.0)), TaylorState.of(scratch, scratch))
    for name, vectors in (("position", positions), ("velocity", velocities)):
        ours[name] = np.where(ours["over"][:, None], ours[name], from_lanes(vectors, len(rows)))
    fates[rows] = ours


def _to_inertial(fates: Records, rows: NDArray[np.intp], times: Array, centre: Array) -> None:
    """Add the hosts' centre as it was when each ended, from the cubic through the half steps either side."""
    spacing = times[1] - times[0]
    exact = (fates["time"][rows] - times[0]) / spacing
    node = exact.astype(int).clip(0, len(times) - 2)
    at = (exact - node)[:, None]
    for name, values, slopes in zip(("position", "velocity"), centre, centre[1:]):
        rise = values[node + 1] - values[node]
        bulge = (slopes[node] * spacing - rise) * (1 - at) - (slopes[node + 1] * spacing - rise) * at
        fates[name][rows] += values[node] + at * (rise + (1 - at) * bulge)
