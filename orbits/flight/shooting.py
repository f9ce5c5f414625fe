"""Whole flights for solvers: where a launch ends up, and how that changes with its velocity."""

import numpy as np

from ballistics.compiled import kernel
from ballistics.vector import put, vec
from orbits.flight.integrator import FIRST_STEP, Point, fit_step, point_at_node, refit
from orbits.flight.stage import Stage
from orbits.world.tables import Records

BUNDLE = np.dtype([("position", "f8", 3), ("velocity", "f8", 3), ("drag", "f8")], align=True)
MOST_STEPS = 5000


@kernel
def fly_bundle(stage: Stage, bundle: Records, start: float, end: float, tolerance: float) -> bool:
    """Carry BUNDLE records through the field, ignoring all surfaces. False if that takes too many steps.

    The first chooses the steps and the others share them, so differences between them are smooth.
    """
    t, next_step = start, FIRST_STEP
    for _ in range(MOST_STEPS):
        if t >= end:
            return True
        step = 0.0
        for row in range(len(bundle)):
            member = bundle[row]
            point = Point(vec(member.position), vec(member.velocity), member.drag)
            if row == 0:
                step, next_step = fit_step(stage, point, t, min(next_step, end - t), tolerance)
            else:
                refit(stage, point, step, tolerance)
            point = point_at_node(stage, point, step, -1)
            put(member.position, point.position)
            put(member.velocity, point.velocity)
        t = end if step == end - t else t + step
    return False
