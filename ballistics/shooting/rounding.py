"""A flight as an engine that works in float32 takes it.

Each tick adds nearly the same amounts, so their rounding errors do not cancel: over a long lob they come to
millimetres. They depend on the order of the operations, and on where the world's own origin is.
"""

import numpy as np

from ballistics.checks import Triple
from ballistics.engines import under_cap
from ballistics.kernels import inlined, kernel
from ballistics.kernels.vector import ZERO, Vec, vec
from ballistics.shooting.motion import PackedMotion, gravity_at, motion_of, slowing


@inlined
def _rounded(value: float) -> float:
    """Rounding each float64 operation gives just what float32's own would."""
    return float(np.float64(np.float32(value)))


@inlined
def _single(v: Vec) -> Vec:
    return Vec(_rounded(v.x), _rounded(v.y), _rounded(v.z))


@kernel
def rounded_end(packed: PackedMotion, origin: Triple, launch: Triple, time: float) -> Triple:
    """Where a launch is at a time, from the origin."""
    forces, stepping, _ = motion_of(packed)
    start, steady, step = (
        vec(origin),
        vec(forces.uniform),
        _rounded(_rounded(stepping.dt) / stepping.substeps),
    )
    damps_last, kept = stepping.kept_at_end < 1.0, stepping.single_kept
    damps_after = stepping.kick < stepping.dt / stepping.substeps
    position, velocity = _single(start), _single(vec(launch))
    before, ticks = position, int(time / stepping.dt)
    for _ in range(ticks + 1):
        force = gravity_at(forces, position - start) - steady - slowing(forces, velocity)
        kick = _single(_single(_single(steady) + _single(force)) * step)
        before, moved = position, ZERO if stepping.moves_once else position
        for _ in range(stepping.substeps):
            velocity = _single((velocity if damps_after or damps_last else _single(velocity * kept)) + kick)
            velocity = _single(under_cap(stepping, _single(velocity * kept) if damps_after else velocity))
            moved = _single(moved + _single(velocity * step))
        position = _single(position + moved) if stepping.moves_once else moved
        velocity = _single(velocity * kept) if damps_last else velocity
    x, y, z = before + (position - before) * (time / stepping.dt - ticks) - start
    return x, y, z
