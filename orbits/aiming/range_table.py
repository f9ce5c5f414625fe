"""A range table: the settings for a row of throws like one, as CSV."""

import csv
import io
import math
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace

import numpy as np

from ballistics.kernels.vector import across, cross, dot, norm, unit, vec
from orbits.aiming.ends import target_end
from orbits.aiming.request import AimRequest
from orbits.aiming.sites import Throws
from orbits.aiming.windows import natural_span
from orbits.world.site import site_toward

ROWS = 20
COLUMNS = (
    *("range_m", "launch_time_s", "shot", "azimuth_deg", "elevation_deg", "speed_m_s", "flight_time_s"),
    *("angle_error_deg", "speed_error_m_s", "delay_s", "hit_radius_m", "needed_speed_m_s"),
)


def range_table(throws: Throws, progress: Callable[[float], None] = lambda done: None) -> bytes:
    """A line for each shot. A throw with none has one too, with the speed that would do if that is known."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for row, (distance, request, time) in enumerate(_throws_like(throws.request, throws.launch_time)):
        shots = Throws(request, time, throws.prefer)
        for number, shot in enumerate(shots, 1):
            aimed = shot.azimuth_deg, shot.elevation_deg, float(f"{shot.speed:.14g}"), shot.time
            errors = ("" if math.isinf(error) else f"{error:.4g}" for error in astuple(shot.forgiveness))
            table.writerow([f"{distance:.6g}", time, number, *aimed, *errors, ""])
        if not shots:
            table.writerow([f"{distance:.6g}", time, *[""] * (len(COLUMNS) - 3), shots.needed_speed])
        progress((row + 1) / ROWS)
    return text.getvalue().encode()


def _throws_like(request: AimRequest, time: float) -> Iterator[tuple[float, AimRequest, float]]:
    """On one body, at even ranges out to the target. Otherwise at the target, at later times."""
    here, there = request.origin.site, request.target.site
    if not (here.body == there.body and request.target.is_fixed):
        for later in (time + np.arange(ROWS) * natural_span(request, time) / ROWS).tolist():
            problem = request.problem(later := float(f"{later:.9g}") if later > time else time)
            yield norm(problem.target(0.0)[0] - problem.shooter.position), request, later
        return
    up, beyond = vec(here.up), vec(there.up)
    whole = math.atan2(norm(cross(up, beyond)), dot(up, beyond))
    ahead = unit(across(beyond, up)) if math.sin(whole) > 1e-9 else vec(here.north)
    for row in range(1, ROWS + 1):
        arc = whole * row / ROWS
        site = site_toward(here.body, up * math.cos(arc) + ahead * math.sin(arc), there.height)
        target = (
            target_end(request.scenery, site, time, request.kind.radius) if row < ROWS else request.target
        )
        yield arc * request.world.body(here.body).radius, replace(request, target=target), time
