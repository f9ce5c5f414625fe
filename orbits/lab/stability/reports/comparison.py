"""Three ways to move the same system: rails, a game engine's Euler step, and accurate gravity."""

import math
from dataclasses import dataclass

import numpy as np

from ballistics.kernels.vector import Array
from orbits.lab.stability.verdicts.release import Release
from orbits.nbody.conservation import conservation_errors
from orbits.nbody.fixed_step import blind_leapfrog
from orbits.nbody.integration import integrate
from orbits.nbody.system import System
from orbits.world.world import World

ENGINE_STEP = 1 / 60
COMPARED_ORBITS = 10
_MOST_PAIR_STEPS = 40_000_000
_SAMPLES = 300


@dataclass(frozen=True)
class Comparison:
    """Gaps are (times, bodies): how far each body is from where accurate gravity has it, about its hosts."""

    times: Array
    euler_step: float
    """A sixtieth of a second, or longer where the system is too slow to follow without a time warp."""
    euler_gaps: Array
    rail_gaps: Array | None
    euler_energy_error: float
    accurate_energy_error: float


def compare(world: World, release: Release, duration: float) -> Comparison | None:
    """None if the time is too short for one step."""
    gm = release.system.gm
    step = max(ENGINE_STEP, duration * (len(gm) ** 2 / 2 + 10) / _MOST_PAIR_STEPS)
    if duration < step:
        return None
    times = step * np.unique(np.linspace(0, math.floor(duration / step), _SAMPLES).round())
    accurate = integrate(*release.system, times)
    euler = semi_implicit_euler(release.system, times, step)

    def gaps(positions: Array) -> Array:
        return np.asarray(np.linalg.norm(release.hierarchy.relative(positions - accurate.positions), axis=2))

    def energy_error(positions: Array, velocities: Array) -> float:
        return float(conservation_errors(gm, positions, velocities).energy.max())

    rail_gaps = None
    if world.released_at is None:
        rail_gaps = gaps(np.stack([world.track(name, times)["position"] for name in release.names], axis=1))
    errors = energy_error(*euler), energy_error(accurate.positions, accurate.velocities)
    return Comparison(times, step, gaps(euler[0]), rail_gaps, *errors)


def semi_implicit_euler(system: System, times: Array, step: float) -> tuple[Array, Array]:
    """`v += a dt; x += v dt`, which is leapfrog with its positions read half a step late."""
    gm, positions, velocities = system
    path, motion = blind_leapfrog(System(gm, positions - velocities * step / 2, velocities), times, step)
    return path + motion * step / 2, motion
