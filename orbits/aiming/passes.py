"""Where launches pass the aim point, flown by the thousand inside one kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels import jitable, kernel, record_dtype
from ballistics.kernels.vector import ZERO, Vec, dot, norm, put, unit, vec
from orbits.aiming.aim_point import AimPoint, aim_point_state
from orbits.aiming.problem import MOST_STEPS, AimProblem
from orbits.flight.arcs import FLIGHT, arc_state, begin_arc, start_flight
from orbits.flight.flying import sweep_colliders
from orbits.flight.integrator import FIRST_STEP, Point, fit_step, keep_powers, node_time, point_at_node
from orbits.flight.space import NODES, CollisionSpace, frame_at, is_collider, touch_solids
from orbits.flight.sweep import sweep
from orbits.world.frames import local_point
from orbits.world.solids import Touch
from orbits.world.tables import NONE, Record, Records
from orbits.world.zones import OUTSIDE

SAMPLES = 6
"""Looks at the distance in each step, which may be a whole parabola."""
HIDDEN = 6.0
"""How much worse a pass is for having a wall between it and the aim point."""
DEEPEST = 0.8
"""Of a body's radius: where even a flight that ignores surfaces ends."""
FLIGHTS_PER_CALL = 200
"""After which Python may see a Ctrl-C."""

PASS = record_dtype(
    [
        # What goes in: the launch, relative to the shooter, and the flight times at which a pass counts.
        ("velocity", "f8", 3),
        ("after", "f8"),
        ("until", "f8"),
        # Its best pass. The vectors are relative to the aim point.
        ("time", "f8"),
        ("miss", "f8"),
        ("score", "f8"),  # the miss, or more if the aim point is hidden from there
        ("offset", "f8", 3),
        ("arrival", "f8", 3),
        ("zones", "i8"),  # a bit for each zone that it had been in
        ("landing", "f8", 3),  # where it first touched something; NaN if it never did
    ]
)


class Battery(NamedTuple):
    """What all of a problem's flights share."""

    target: AimPoint
    start: Point
    time: float
    thrower: int
    flights: Records
    """One FLIGHT, as scratch space."""
    tolerance: float
    most_steps: int
    sees_walls: bool
    """Whether to tell hidden passes from open ones."""

    @staticmethod
    def of(problem: AimProblem, tolerance: float, most_steps: int = MOST_STEPS) -> "Battery":
        shooter, flights = problem.shooter, np.zeros(1, FLIGHT)
        start_flight(flights[0], shooter.kind, np.zeros(3), np.zeros(3), shooter.time)
        start, thrower = shooter.point, int(shooter.thrower)
        return Battery(problem.aim_point, start, shooter.time, thrower, flights, tolerance, most_steps, False)


def closest_passes(
    space: CollisionSpace, battery: Battery, velocities: ArrayLike, after: ArrayLike, until: ArrayLike
) -> Records:
    """A PASS for each launch, which stops at the first thing that it touches."""
    passes = np.zeros(len(np.asarray(velocities)), PASS)
    passes["velocity"], passes["after"], passes["until"] = velocities, after, until
    for first in range(0, len(passes), FLIGHTS_PER_CALL):
        _fly_volley(space, battery, passes[first : first + FLIGHTS_PER_CALL])
    return passes


@kernel
def _fly_volley(space: CollisionSpace, battery: Battery, passes: Records) -> None:
    for row in range(len(passes)):
        shot, flight = passes[row], battery.flights[0]
        point, step, zones = _begin_pass(battery, shot), FIRST_STEP, 0
        for _ in range(battery.most_steps):
            step = _next_arc(space, battery, shot, point, step)
            for zone in range(len(space.pieces)):
                zones |= int(space.pieces[zone] != OUTSIDE) << zone % 62
            _stop_at_surfaces(space, flight, point)
            stopped, score = flight.meets != NONE, shot.score
            last = stopped or flight.end >= battery.time + shot.until
            _note_passes(space, battery, shot, last)
            shot.zones = zones if shot.score < score else shot.zones
            if stopped:
                put(shot.landing, _relative_state(space, battery, flight.end)[0])
                if flight.meets == battery.target.frame_id and is_collider(space, flight.meets):
                    shot.miss = shot.score = 0.0
            if last:
                break
            point = _end_of_arc(flight, point)


@jitable
def fly_through(space: CollisionSpace, battery: Battery, shot: Record) -> None:
    """Fill in a PASS for a flight that ignores surfaces."""
    flight = battery.flights[0]
    point, step = _begin_pass(battery, shot), FIRST_STEP
    for _ in range(battery.most_steps):
        step = _next_arc(space, battery, shot, point, step)
        deep = _stop_deep_down(space, flight, point)
        last = deep or flight.end >= battery.time + shot.until
        _note_passes(space, battery, shot, last)
        if last:
            break
        point = _end_of_arc(flight, point)


@jitable
def _begin_pass(battery: Battery, shot: Record) -> Point:
    flight, start = battery.flights[0], battery.start
    flight.end, flight.thrower = battery.time, battery.thrower
    shot.miss = shot.score = math.inf
    put(shot.landing, ZERO * math.nan)
    return Point(start.position, start.velocity + vec(shot.velocity), start.drag, start.gravity_scale)


@jitable
def _end_of_arc(flight: Record, start: Point) -> Point:
    position, velocity = arc_state(flight, flight.end)
    return Point(position, velocity, start.drag, start.gravity_scale)


@jitable
def _next_arc(space: CollisionSpace, battery: Battery, shot: Record, point: Point, step: float) -> float:
    """Returns the step to try after this one."""
    flight, end = battery.flights[0], battery.time + shot.until
    t = flight.end
    begin_arc(flight, NONE, t, point.position, point.velocity)
    flight.step, next_step = fit_step(space, point, t, min(step, end - t), battery.tolerance)
    flight.end = end if flight.step == end - t else t + flight.step
    keep_powers(space, flight.powers)
    return next_step


@jitable
def _stop_at_surfaces(space: CollisionSpace, flight: Record, start: Point) -> None:
    end = point_at_node(space, start, flight.step, -1)
    for body in range(len(space.world.bodies)):
        first, last = space.motions[0, body], space.motions[NODES - 1, body]
        apart = norm(start.position - vec(first.position)) + norm(end.position - vec(last.position))
        speed = max(norm(start.velocity - vec(first.velocity)), norm(end.velocity - vec(last.velocity)))
        # To touch it, the step would have to go there and come away again.
        if apart - 2.0 * (space.world.bodies[body].top + flight.radius) < 1.5 * speed * flight.step:
            searched = sweep(space, flight, body, flight.start, flight.end)
            if searched < flight.end:
                flight.end, flight.meets = searched, NONE
    sweep_colliders(space, flight, flight.start, flight.end)


@jitable
def _stop_deep_down(space: CollisionSpace, flight: Record, start: Point) -> bool:
    for node in range(1, NODES):
        position = point_at_node(space, start, flight.step, node).position
        for body in range(len(space.world.bodies)):
            offset = position - vec(space.motions[node, body].position)
            if dot(offset, offset) < (DEEPEST * space.world.bodies[body].radius) ** 2:
                flight.end = node_time(flight.start, flight.step, node)
                return True
    return False


@jitable
def _relative_state(space: CollisionSpace, battery: Battery, t: float) -> tuple[Vec, Vec]:
    position, velocity = arc_state(battery.flights[0], t)
    aim_point, drift = aim_point_state(space, battery.target, t)
    return position - aim_point, velocity - drift


@jitable
def _note_passes(space: CollisionSpace, battery: Battery, shot: Record, last: bool) -> None:
    """Look at each least distance on the arc, and at its end if the flight was still closing there."""
    flight = battery.flights[0]
    start = max(flight.start, battery.time + shot.after)
    if not start <= flight.end:
        return
    offset, motion = _relative_state(space, battery, start)
    if norm(offset) - 3.0 * norm(motion) * (flight.end - start) > shot.score and not len(space.pieces):
        return
    then, closing = start, -dot(offset, motion)
    for sample in range(1, SAMPLES + 1):
        now = start + (flight.end - start) * sample / SAMPLES
        offset, motion = _relative_state(space, battery, now)
        opening = dot(offset, motion)
        if closing > 0.0 and opening >= 0.0:
            _note(space, battery, shot, _turning_point(space, battery, then, closing, now, opening))
        then, closing = now, -opening
    if last and closing > 0.0:
        _note(space, battery, shot, flight.end)


@jitable
def _turning_point(
    space: CollisionSpace, battery: Battery, early: float, closing: float, late: float, opening: float
) -> float:
    """When the distance stops falling, by Newton's method within a bracket."""
    t = following = early + (late - early) * closing / (closing + opening)
    for _ in range(10):
        t = following if early <= following <= late else 0.5 * (early + late)
        offset, motion = _relative_state(space, battery, t)
        rate = dot(offset, motion)
        if abs(rate) <= (1e-3 * norm(offset) + 1e-8) * norm(motion):
            break
        early, late = (t, late) if rate < 0.0 else (early, t)
        following = t - rate / dot(motion, motion)
    return t


@jitable
def _note(space: CollisionSpace, battery: Battery, shot: Record, t: float) -> None:
    offset, motion = _relative_state(space, battery, t)
    miss = score = norm(offset)
    if battery.sees_walls and miss < shot.score and _is_hidden(space, battery, t, offset):
        score *= HIDDEN
    if score < shot.score:
        shot.time, shot.miss, shot.score = t - battery.time, miss, score
        put(shot.offset, offset)
        put(shot.arrival, motion)


@jitable
def _is_hidden(space: CollisionSpace, battery: Battery, t: float, offset: Vec) -> bool:
    """Whether a solid lies on the line from the aim point, by sphere tracing."""
    frame_id, position = battery.target.frame_id, aim_point_state(space, battery.target, t)[0]
    frame = frame_at(space, frame_id, t)
    point, length = local_point(frame, position), norm(offset)
    way, gone = unit(local_point(frame, position + offset) - point), 0.03 * length
    while gone < length:
        room = touch_solids(space, frame_id, point + way * gone, t, Touch(length - gone, ZERO, NONE)).distance
        if room < 0.0:
            return True
        gone += max(room, 0.03 * length)
    return False
