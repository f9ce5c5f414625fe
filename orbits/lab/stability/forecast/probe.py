"""The short run."""

import numpy as np

from orbits.lab.stability.forecast.measures import Upsets
from orbits.lab.stability.forecast.planets import RUN_ORBITS, SAMPLES, Planets
from orbits.nbody import SingularEncounter, integrate

# The samples at which to look for an upset. Close encounters are slow to follow, and one is enough.
_CHECKS = (2, 4, 8, 16, *range(32, SAMPLES + 1, 32))


def probe(planets: Planets, *, may_swap: bool = False) -> Planets:
    """Follow the planets and their nudged copies for `RUN_ORBITS` of the innermost, or until an upset.

    Planets in one plane can meet head on, which raises `SingularEncounter` with its time in orbits.
    """
    copies, masses = planets.copies(), planets.masses
    step, stride = planets.schedule()
    gm = np.tile([1, *masses], (len(copies.offsets), 1))
    run = Planets(masses, copies.offsets[:, None], copies.motions[:, None])
    for samples in _CHECKS:
        now = Planets(masses, run.offsets[:, -1], run.motions[:, -1])
        start = (np.pad(vectors, ((0, 0), (1, 0), (0, 0))) for vectors in (now.positions, now.velocities))
        times = np.arange(1, samples - run.offsets.shape[1] + 1) * stride * step
        try:
            path = integrate(gm, next(start), next(start), times, method="wisdom-holman", step=step)
        except SingularEncounter as meeting:
            sample = run.offsets.shape[1] - 1 + meeting.time / (stride * step)
            raise SingularEncounter(sample * RUN_ORBITS / SAMPLES, meeting.bodies) from None
        from_star = (vectors[:, :, 1:] - vectors[:, :, :1] for vectors in (path.positions, path.velocities))
        leg = Planets.about_star(masses, *from_star)
        run = Planets(masses, np.hstack([run.offsets, leg.offsets]), np.hstack([run.motions, leg.motions]))
        latest = Planets(masses, *(vectors[:, [0, *range(-len(times), 0)]] for vectors in run[1:]))
        met, swapped, thrown = Upsets.of(latest, may_swap=may_swap)
        # A copy that only changes places leaves the run to go on, and show whether the system itself does.
        if met.any() or swapped[0].any() or thrown.any():
            break
    return run
