"""Point masses far inside one another's ground, which can circle so fast that a run would never end."""

import math

import numpy as np

from ballistics.kernels.vector import Array
from orbits.nbody.integration import SingularEncounter
from orbits.nbody.system import System
from orbits.nbody.taylor import Series, TaylorState, closest_pair, run, steps_per_call

MOST_STEPS_UNWATCHED = 1000


def tight_pairs(system: System, shortest_turn: float) -> list[tuple[int, int]]:
    """Those that circle each other in less than a time."""
    distance, speed = (np.linalg.norm(vectors - vectors[:, None], axis=2) for vectors in system[1:])
    gm = np.triu(system.gm + system.gm[:, None], 1)
    # Kepler's third law gives the least size of an orbit, and vis-viva the real one, here undivided.
    least = np.cbrt(gm * (shortest_turn / math.tau) ** 2)
    firsts, seconds = np.nonzero(gm * distance < least * (2 * gm - distance * speed**2))
    return list(zip(firsts.tolist(), seconds.tolist()))


def overlap(system: System, radii: Array, pair: tuple[int, int]) -> bool:
    first, second = pair
    return bool(math.dist(system.positions[first], system.positions[second]) < radii[first] + radii[second])


def integrate_until_tight(system: System, radii: Array, times: Array, shortest_turn: float) -> Array:
    """Positions and velocities as (2, times, bodies, 3), at times that lead away from 0 to one side.

    Two centres that meet raise a `SingularEncounter`. So do two that become a tight pair within each other's
    ground, as when three bodies fall together and one is thrown out.
    """
    sign = math.copysign(1.0, times[-1])
    series, state = Series.of(system.gm), TaylorState.of(system.positions, sign * system.velocities)
    found, time, done = np.empty((2, len(times), *system.positions.shape)), 0.0, 0
    steps, ahead = min(steps_per_call(series.pairs), MOST_STEPS_UNWATCHED), sign * times
    while True:
        time, filled, stuck = run(series, state, time, steps, ahead[done:], found[0, done:], found[1, done:])
        if stuck:
            raise SingularEncounter(sign * time, closest_pair(series, state))
        if (done := done + filled) == len(times):
            found[1] *= sign
            return found
        now = System(system.gm, *state.vectors(len(radii)))
        for pair in tight_pairs(now, shortest_turn):
            if overlap(now, radii, pair):
                raise SingularEncounter(sign * time, pair)
