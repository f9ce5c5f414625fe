"""Rough legs, tens of times as quick as real ones, for choosing among guesses.

A launch and its three nudged neighbours fly in SIMD lanes, through the field of `world/field.py` with the
bodies read from a timetable. A leg that nears a zone, or has a gravity scale, is left to the real integrator.
"""

import math
from typing import NamedTuple

import numpy as np

from ballistics.kernels import inlined, jitable
from ballistics.kernels.vector import ZERO, Array, Vec, cross, dot, norm, put, vec
from orbits.aiming.timetable import (
    MISMATCH,
    POSITION,
    VELOCITY,
    Timetable,
    entry,
    look_up,
    new_timetable,
    turn_to,
)
from orbits.flight.space import CollisionSpace
from orbits.nbody.lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    inverse_root_cubed,
    larger,
    load_vec,
    pick,
    pick_vec,
    smaller,
    store_vec,
)
from orbits.world.ephemeris import spinning_frame
from orbits.world.frames import local_point
from orbits.world.ground import ground_under
from orbits.world.tables import NONE, Record, Records
from orbits.world.zones import zone_distance

MOST_STEPS = 400
SOUNDINGS = 4
"""Of the ground, in a step that could reach it."""
FIRST_SHARE = 0.15
"""Of the longest step, to try first."""

_TO_VELOCITY = np.array(
    [
        [0, 0, 0, 0, 0, 0, 0],
        [1 / 5, 0, 0, 0, 0, 0, 0],
        [3 / 40, 9 / 40, 0, 0, 0, 0, 0],
        [44 / 45, -56 / 15, 32 / 9, 0, 0, 0, 0],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729, 0, 0, 0],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0, 0],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84, 0],
    ]
)
_TO_POSITION = np.einsum("ij,jk", _TO_VELOCITY, _TO_VELOCITY)
_TO_ERROR = np.array([71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40])
_FRACTIONS = np.array([0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1])
_NUDGES = len(_FRACTIONS)

_Ends = tuple[Vec, Vec, Vec, Vec]
"""A step's start, its velocity there times the step, and the same at its end."""


class Sketchpad(NamedTuple):
    """Scratch space for one problem's sketches."""

    table: Timetable
    stages: Array
    """The accelerations of a step, in lanes; and then each lane's nudge."""
    relative: Records
    """The MOTION of the last step's end, relative to each body."""

    @staticmethod
    def of(space: CollisionSpace, start: float, seconds: float) -> "Sketchpad":
        stages = aligned_zeros(_NUDGES + 1, 3, WIDTH)
        stages[_NUDGES] = np.eye(3, WIDTH, 1)
        return Sketchpad(new_timetable(space.world, start, seconds), stages, np.zeros_like(space.motions[0]))


class _State(NamedTuple):
    """Each vector is in lanes."""

    time: float
    position: Vec
    velocity: Vec
    acceleration: Vec


@inlined
def _smoothstep(u: Lanes) -> Lanes:
    u = smaller(1.0, larger(0.0, u))
    return u * u * (3.0 - 2.0 * u)


@inlined
def _acceleration(
    space: CollisionSpace, table: Timetable, drag: float, t: float, sense: float, point: Vec, velocity: Vec
) -> Vec:
    page = turn_to(space, table, sense * t)
    look_up(table, page, POSITION)
    total = correction = point * 0.0
    for index in range(len(space.world.bodies)):
        body = space.world.bodies[index]
        offset = point - entry(table, POSITION, index)
        squared = dot(offset, offset)
        total -= offset * (body.gm * inverse_root_cubed(larger(body.radius**2, squared)))
        if body.corrected and pick(squared, 0) < (2.0 * body.gravity_radius) ** 2:
            weight = _smoothstep(2.0 - math.sqrt(squared) * (1.0 / body.gravity_radius))
            look_up(table, page, MISMATCH)
            correction += (entry(table, MISMATCH, index) - correction) * weight
        if body.air_drag * drag != 0.0 and pick(squared, 0) < (body.radius + body.air_height) ** 2:
            thickness = _smoothstep(1.0 - (math.sqrt(squared) - body.radius) * (1.0 / body.air_height))
            look_up(table, page, VELOCITY)
            wind = entry(table, VELOCITY, index) + cross(vec(body.air_spin), offset)
            airflow = velocity - wind * sense
            total -= airflow * (body.air_drag * drag * thickness * norm(airflow))
    return total + correction


@inlined
def _step(
    space: CollisionSpace, pad: Sketchpad, drag: float, sense: float, here: _State, step: float
) -> tuple[_State, float]:
    """By Dormand and Prince's pair of orders 5 and 4, with the error in velocity of the first lane."""
    store_vec(pad.stages, (0,), here.acceleration)
    there = here
    for stage in range(1, len(_FRACTIONS)):
        bend = gain = here.acceleration * 0.0
        for earlier in range(stage):
            kick = load_vec(pad.stages, (earlier,))
            bend += kick * _TO_POSITION[stage, earlier]
            gain += kick * _TO_VELOCITY[stage, earlier]
        t, velocity = here.time + step * _FRACTIONS[stage], here.velocity + gain * step
        position = here.position + (here.velocity * _FRACTIONS[stage] + bend * step) * step
        pull = _acceleration(space, pad.table, drag, t, sense, position, velocity)
        there = _State(t, position, velocity, pull)
        store_vec(pad.stages, (stage,), there.acceleration)
    error = here.acceleration * 0.0
    for stage in range(len(_FRACTIONS)):
        error += load_vec(pad.stages, (stage,)) * _TO_ERROR[stage]
    return there, step * norm(pick_vec(error, 0))


@jitable
def _sound(space: CollisionSpace, leg: Record, index: int, span: tuple[float, float], hermite: _Ends) -> bool:
    """Note how deep a step goes under one body's ground. False if it may have met one of its zones."""
    body, (start, first, end, last) = space.world.bodies[index], hermite
    bend, twist = (end - start) * 3.0 - first * 2.0 - last, first + last - (end - start) * 2.0
    spun = body.top * abs(body.spin_rate * (span[1] - span[0]))
    spacing = (max(norm(first), norm(last)) + spun) / SOUNDINGS if body.zone_count else 0.0
    for sounding in range(1, SOUNDINGS + 1):
        u = sounding / SOUNDINGS
        offset = start + (first + (bend + twist * u) * u) * u
        if norm(offset) < body.top + spacing:
            frame = spinning_frame(body, (ZERO, ZERO, ZERO), span[0] + (span[1] - span[0]) * u)
            point = local_point(frame, offset)
            depth = -ground_under(space.world.vertices, body, point)[0] / body.radius
            if depth > leg.depth:
                leg.depth, leg.under = depth, index
            for row in range(body.first_zone, body.first_zone + body.zone_count):
                zone = space.world.zones[row]
                reach = zone.blend + spacing
                if norm(point - vec(zone.centre)) < zone.bound + reach and zone_distance(zone, point) < reach:
                    return False
    return True


@inlined
def _survey(
    space: CollisionSpace, pad: Sketchpad, leg: Record, sense: float, here: _State, step: float
) -> float:
    """Sound the step that led here. Returns the longest next one in which no fly-by could hide.

    That is zero if the step may have met a zone.
    """
    page = turn_to(space, pad.table, sense * here.time)
    look_up(pad.table, page, POSITION)
    look_up(pad.table, page, VELOCITY)
    position, velocity, squared = pick_vec(here.position, 0), pick_vec(here.velocity, 0), math.inf
    for index in range(len(space.world.bodies)):
        body, before = space.world.bodies[index], pad.relative[index]
        offset = position - entry(pad.table, POSITION, index)
        motion = velocity - entry(pad.table, VELOCITY, index) * sense
        distance, speed = dot(offset, offset), dot(motion, motion)
        if step > 0.0 and distance < 2.0 * (body.top**2 + speed * step * step):
            ends = vec(before.position), vec(before.velocity) * step, offset, motion * step
            if not _sound(space, leg, index, (sense * (here.time - step), sense * here.time), ends):
                return 0.0
        put(before.position, offset)
        put(before.velocity, motion)
        squared = min(squared, max(distance, body.radius**2) / speed)
    return math.sqrt(squared)


@jitable
def sketch_leg(
    space: CollisionSpace, pad: Sketchpad, leg: Record, sense: float, speed: float, tolerance: float
) -> bool:
    """Fly a LEG that is launched at about `speed`, of which a step may err by the share `tolerance`.

    With `sense` −1 it is one made for the mirrored space. False, with its launch left as it was, if it needs
    the real integrator.
    """
    if leg.gravity_scale != 1.0 or not len(pad.table.fitted):
        return False
    nudge = max(1e-5 * speed, 1e-12 * norm(vec(leg.position[0])))
    nudges = load_vec(pad.stages, (_NUDGES,))
    position, velocity = nudges * 0.0 + vec(leg.position[0]), nudges * nudge + vec(leg.velocity[0])
    pull = _acceleration(space, pad.table, leg.drag, leg.start, sense, position, velocity)
    here = _State(leg.start, position, velocity, pull)
    leg.depth, leg.under = 0.0, NONE
    step, steps = FIRST_SHARE * _survey(space, pad, leg, sense, here, 0.0), 0
    finish = leg.end - 1e-15 * abs(leg.end)
    while here.time < finish and steps < MOST_STEPS and step > 0.0:
        step, steps = min(step, leg.end - here.time), steps + 1
        there, error = _step(space, pad, leg.drag, sense, here, step)
        growth = min(max(0.8 * (tolerance * speed / error) ** 0.2, 0.2), 4.0)
        if error <= tolerance * speed:
            here, longest = there, _survey(space, pad, leg, sense, there, step)
            if longest == 0.0:
                return False
            growth = min(growth, longest / step)
        step *= growth
    end, arrival = pick_vec(here.position, 0), pick_vec(here.velocity, 0)
    put(leg.position[0], end if here.time >= finish else ZERO * math.nan)
    put(leg.velocity[0], arrival)
    for row in range(1, 4):
        put(leg.position[row], (pick_vec(here.position, row) - end) / nudge)
        put(leg.velocity[row], (pick_vec(here.velocity, row) - arrival) / nudge)
    return True
