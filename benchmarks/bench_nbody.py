"""The integrators beside the fastest modes of REBOUND and heyoka, and beside their plain ones."""

from collections.abc import Iterator
from functools import partial
from unittest import mock

import heyoka
import numpy as np
import rebound

from benchmarks.timing import Comparison, side_by_side
from orbits import load_world
from orbits.lab.stability.verdicts.release import Release
from orbits.lab.stability.verdicts.verdict import judge
from orbits.nbody import energy, integrate, watched_run
from orbits.nbody.particles import follow_particles

# Solar masses and astronomical units, with G = 1, so that a year lasts 2π.
YEAR = 2 * np.pi
AU = 1.495978707e11
CORRECTED = {"safe_mode": 0, "corrector": 17}
GIANTS = [
    {"m": 9.548e-4, "a": 5.203, "e": 0.0484, "inc": 0.0228, "Omega": 1.754, "pomega": 0.257, "l": 0.600},
    {"m": 2.859e-4, "a": 9.537, "e": 0.0539, "inc": 0.0434, "Omega": 1.984, "pomega": 1.616, "l": 0.872},
    {"m": 4.366e-5, "a": 19.19, "e": 0.0473, "inc": 0.0135, "Omega": 1.292, "pomega": 2.984, "l": 5.467},
    {"m": 5.151e-5, "a": 30.07, "e": 0.0086, "inc": 0.0309, "Omega": 2.300, "pomega": 0.785, "l": 5.321},
]
STEP = 11.86 * YEAR / 30


def outer_system():
    simulation = rebound.Simulation()
    simulation.add(m=1)
    for planet in GIANTS:
        simulation.add(**planet)
    simulation.move_to_com()
    return np.array([body.m for body in simulation.particles]), *state_of(simulation)


def state_of(simulation):
    return np.array(
        [[body.xyz for body in simulation.particles], [body.vxyz for body in simulation.particles]]
    )


def eight_planets():
    """The shipped solar system, from the inside out, in the same units."""
    gm, positions, velocities = Release.of(load_world("solar-system")).system
    order = np.linalg.norm(positions, axis=1).argsort()
    return gm[order] / gm[0], positions[order] / AU, velocities[order] / np.sqrt(gm[0] / AU)


def with_rebound(gm, positions, velocities, times, integrator, step=STEP, **settings):
    simulation = rebound.Simulation()
    for mass, (x, y, z), (vx, vy, vz) in zip(gm, positions, velocities):
        simulation.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.integrator = integrator
    simulation.dt = step
    for name, value in settings.items():
        setattr(simulation.integrator, name, value)
    states = []
    for time in times:
        if integrator == "ias15":
            simulation.integrate(time)
        else:
            simulation.integrate(time - step / 2, exact_finish_time=0)
        states.append(state_of(simulation))
    return np.array(states).swapaxes(0, 1)


def with_ours(gm, positions, velocities, times, method, step=STEP):
    run = integrate(gm, positions, velocities, times, method=method, step=step)
    return run.positions, run.velocities


def race(job, ours, peer, theirs, system, target=None):
    """Time both, and note the energy error of each: a ratio means something only at equal error."""
    before = np.asarray(energy(*system))[..., None]
    errors = [np.abs(energy(system[0], *run()) / before - 1).max() for run in (ours, theirs)]
    seconds, peer_seconds = side_by_side(ours, theirs)
    return Comparison(
        job, seconds, peer, peer_seconds, target, "energy error {:.1e} | {:.1e}".format(*errors)
    )


def wisdom_holman(system):
    times = np.arange(1, 21) * 10_000 * STEP
    return race(
        "Wisdom-Holman, 200,000 steps",
        lambda: with_ours(*system, times, "wisdom-holman"),
        "WHFast, corrector 17",
        lambda: with_rebound(*system, times, "whfast", **CORRECTED),
        system,
        target=1.7,
    )


def whfast512():
    system, step, steps = eight_planets(), 6 / 365.25 * YEAR, 20_000
    times, settings = np.arange(1, 11) * steps * step, {"corrector": 17, "concatenate_steps": steps}

    def ours():
        return with_ours(*system, times, "wisdom-holman", step)

    def theirs():
        return with_rebound(*system, times, "whfast512", step, **settings)

    job = "Wisdom-Holman, 8 planets, 200,000 steps"
    scalar = partial(with_rebound, *system, times, "whfast", step, **CORRECTED)
    yield race(job, ours, "WHFast, corrector 17", scalar, system)
    try:
        theirs()
    except (AttributeError, RuntimeError, ValueError) as error:
        print(f"WHFast512 is NOT RACED: it needs REBOUND 5.2 and a processor with AVX-512 ({error})")
        return
    yield race(job, ours, "WHFast512, corrector 17", theirs, system, target=1)


def short_call(system):
    """What a call costs before it has moved anything."""
    return race(
        "Wisdom-Holman, 10 steps",
        lambda: with_ours(*system, [10 * STEP], "wisdom-holman"),
        "WHFast, corrector 17",
        lambda: with_rebound(*system, [10 * STEP], "whfast", **CORRECTED),
        system,
        target=1,
    )


def copies(system, count):
    gm, positions, velocities = system
    starts = positions * (1 + 1e-9 * np.arange(count))[:, None, None]
    return np.tile(gm, (count, 1)), starts, np.tile(velocities, (count, 1, 1))


def ensemble(system, count=64):
    (gm, _, velocities), (gms, starts, motions), times = system, copies(system, count), [10_000 * STEP]
    return race(
        f"Wisdom-Holman, {count} systems × 10,000 steps",
        lambda: with_ours(gms, starts, motions, times, "wisdom-holman"),
        "a loop of WHFast, corrector 17",
        lambda: np.stack(
            [with_rebound(gm, start, velocities, times, "whfast", **CORRECTED) for start in starts], axis=1
        ),
        (gm, starts, motions),
        target=5,
    )


def adaptive(system):
    gm, positions, velocities = system
    times = np.linspace(0, 5000 * YEAR, 6)
    start = np.hstack([positions, velocities]).ravel()
    taylor = heyoka.taylor_adaptive(heyoka.model.nbody(len(gm), masses=gm), start)

    def with_heyoka():
        taylor.time, taylor.state[:] = 0.0, start
        states = taylor.propagate_grid(times)[-1].reshape(len(times), len(gm), 6)
        return states[..., :3], states[..., 3:]

    job, ours = "adaptive, 5,000 years", lambda: with_ours(*system, times, "adaptive")
    yield race(job, ours, "IAS15", lambda: with_rebound(*system, times, "ias15"), system, target=1)
    yield race(job, ours, "heyoka", with_heyoka, system)


def adaptive_ensemble(system, years, count=32):
    """heyoka runs at the width that it recommends and at twice that, and the quicker counts."""
    (gms, starts, motions), end = copies(system, count), years * YEAR
    states = np.concatenate([starts, motions], axis=2).reshape(count, -1)

    def batches_of(width):
        model = heyoka.model.nbody(len(system[0]), masses=system[0])
        taylor = heyoka.taylor_adaptive_batch(model, states[:width].T.copy())

        def run():
            ends = []
            for batch in states.reshape(-1, width, states.shape[1]):
                taylor.set_time(0.0)
                taylor.state[:] = batch.T
                taylor.propagate_until(end)
                ends.append(taylor.state.T.copy())
            return np.split(np.reshape(ends, (count, 1, -1, 6)), 2, axis=-1)

        job = f"adaptive, {count} systems of {len(system[0])} bodies"
        ours, all_starts = (
            lambda: with_ours(gms, starts, motions, [end], "adaptive"),
            (system[0], starts, motions),
        )
        return race(job, ours, f"heyoka, batches of {width}", run, all_starts, target=1)

    width = heyoka.recommended_simd_size()
    return min(batches_of(width), batches_of(2 * width), key=lambda row: row.ratio)


def belt(system, count=10_000, sample=500):
    """REBOUND is given a sample, and its time scaled up. It looks for no contact."""
    random, (gm, positions, velocities) = np.random.default_rng(0), system
    radius, angle = random.uniform(2, 3.5, (count, 1)), random.uniform(0, 2 * np.pi, count)
    outward = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    places = outward * radius
    speeds = (np.cross([0, 0, 1], outward) + random.normal(0, 0.03, (count, 3))) / radius**0.5
    step, steps = 1.0, 200

    def theirs(integrator, **settings):
        simulation = rebound.Simulation()
        rows = zip([*gm, *np.zeros(sample)], [*positions, *places], [*velocities, *speeds])
        for mass, (x, y, z), (vx, vy, vz) in rows:
            simulation.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
        simulation.N_active, simulation.integrator, simulation.dt = len(gm), integrator, step
        for name, value in settings.items():
            setattr(simulation.integrator, name, value)
        return lambda: simulation.steps(steps)

    ours, plain, hybrid = side_by_side(
        lambda: follow_particles(
            *system, places, speeds, steps * step, radii=gm * 0 + 1e-3, step=step, jobs=1
        ),
        theirs("whfast", safe_mode=0),
        theirs("trace"),
        rounds=3,
    )
    job = f"{count:,} particles × {steps} steps"
    yield Comparison(job, ours, "WHFast, blind to encounters", plain * count / sample)
    yield Comparison(job, ours, "TRACE", hybrid * count / sample)


def unscouted(job):
    """The same job by the adaptive method alone."""
    return mock.patch.object(watched_run, "MOST_BODIES", 0)(job)


def verdict(name, orbits=2000):
    release = Release.of(load_world(name)).with_mass()
    duration = orbits * release.orbits.period.min()

    def run():
        return judge(release, duration)

    ours, adaptive, bare = side_by_side(
        run, unscouted(run), lambda: integrate(*release.system, duration, method="wisdom-holman"), rounds=3
    )
    job = f"a verdict on {name}, {orbits:,} quickest orbits"
    yield Comparison(job, ours, "the adaptive method alone", adaptive)
    yield Comparison(job, ours, "bare Wisdom-Holman", bare)


def comparisons() -> Iterator[Comparison]:
    system = outer_system()
    yield from whfast512()
    yield wisdom_holman(system)
    yield short_call(system)
    yield ensemble(system)
    yield from adaptive(system)
    yield adaptive_ensemble(system, 500)
    yield adaptive_ensemble([part[:3] for part in system], 500)
    yield from belt(system)
    yield from verdict("solar-system")
    yield from verdict("lantern")
