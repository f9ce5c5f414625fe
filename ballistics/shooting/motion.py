"""One flight from zero through any gravity: smooth, or tick by tick as an engine takes it."""

import math
from typing import Any, NamedTuple

from ballistics.checks import Triple
from ballistics.engines import Stepping, tick
from ballistics.kernels import inlined, jitable
from ballistics.kernels.vector import ZERO, Array, Vec, dot, norm, put, unit, vec
from ballistics.shooting.callback import call_back

# The columns of a recorded flight, which has a row for each step.
TIME, POSITION, VELOCITY, GRAVITY, COLUMNS = 0, 1, 4, 7, 10
# The columns of a `Radial`, after the three of its centre.
STRENGTH, FALLOFF, RADIUS, CORE = 3, 4, 5, 6

# Across a hard edge the error estimate is above this share of the change in acceleration, and it can
# fall short of the true error a hundredfold.
_EDGE_SHARE, _EDGE_CAUTION = 1e-3, 1e3
# Smaller changes of acceleration are taken for a function's rounding, which may be float32's.
_FUNCTION_NOISE = 1e-6
# A step that errs by more than the first is searched for an edge, down to the second share of itself. One
# that is too far to coast to is approached by the third share of the way.
_EDGE_ERROR, _EDGE_GLANCE, _EDGE_SHORT = 30.0, 1 / 100, 0.99


class Forces(NamedTuple):
    uniform: Triple
    radials: Array
    callback: int
    """An address, or 0 where gravity has no Python function."""
    exchange: Array
    linear: float
    quadratic: float
    wind: Triple
    lag: float
    """Smooth flight stands in for an engine's if it feels the gravity of where it was this long ago."""


class Accuracy(NamedTuple):
    tolerance: float
    length: float
    """A distance typical of the problem."""
    stride: float
    """The longest step, as a share of that length plus the distance from the origin."""
    most_steps: int
    crushing: float
    """Gravity this strong marks the core of a point mass that a function hides."""
    lead: float
    """Smooth flight stands in for an engine's if the launch first gains this much time's acceleration."""


class Motion(NamedTuple):
    forces: Forces
    stepping: Stepping
    accuracy: Accuracy


class Moment(NamedTuple):
    time: float
    position: Vec
    velocity: Vec
    gravity: Vec
    turn: float
    """The angle through which gravity has turned: for a `Radial`, the way round it."""
    plunge: float
    """The greatest that it has been so far. Above 1, the flight is deep in a planet or its core."""


# A `Motion` as plain tuples, which kernels take several times faster.
PackedMotion = tuple[tuple[Any, ...], tuple[Any, ...], tuple[Any, ...]]


@jitable
def motion_of(packed: PackedMotion) -> Motion:
    return Motion(Forces(*packed[0]), Stepping(*packed[1]), Accuracy(*packed[2]))


@jitable
def gravity_at(forces: Forces, position: Vec) -> Vec:
    total, radials = vec(forces.uniform), forces.radials
    for row in range(len(radials)):
        inward = Vec(radials[row, 0], radials[row, 1], radials[row, 2]) - position
        square, falloff, radius = dot(inward, inward), radials[row, FALLOFF], radials[row, RADIUS]
        if falloff == 0.0:
            scale = 1.0 / math.sqrt(square)
        elif falloff == 1.0:
            scale = radius / square
        elif falloff == 2.0:
            scale = radius * radius / (square * math.sqrt(square))
        else:
            scale = (radius / math.sqrt(square)) ** (falloff + 1.0) / radius
        if square > 0.0:
            total += inward * (radials[row, STRENGTH] * scale)
    if forces.callback != 0:
        put(forces.exchange, position)
        call_back(forces.callback)
        total += vec(forces.exchange)
    return total


@inlined
def slowing(forces: Forces, velocity: Vec) -> Vec:
    airflow = velocity - vec(forces.wind)
    return airflow * (forces.linear + (forces.quadratic * norm(airflow) if forces.quadratic > 0.0 else 0.0))


class _Rate(NamedTuple):
    velocity: Vec
    acceleration: Vec


@inlined
def _blend(total: _Rate, rate: _Rate, weight: float) -> _Rate:
    return _Rate(total.velocity + rate.velocity * weight, total.acceleration + rate.acceleration * weight)


@inlined
def _stage(forces: Forces, here: Moment, mean: _Rate, step: float) -> _Rate:
    velocity = here.velocity + mean.acceleration * step
    gravity = gravity_at(forces, here.position + mean.velocity * step - velocity * forces.lag)
    return _Rate(velocity, gravity - slowing(forces, velocity))


_AT_REST = _Rate(ZERO, ZERO)


@jitable
def _smooth_step(motion: Motion, here: Moment, step: float) -> tuple[Moment, float]:
    """By Dormand and Prince's pair of orders 5 and 4, with its error as a share of the one allowed."""
    forces = motion.forces
    k1 = _Rate(here.velocity, here.gravity - slowing(forces, here.velocity))
    k2 = _stage(forces, here, k1, step / 5)
    k3 = _stage(forces, here, _blend(k1, k2, 3.0), step * 3 / 40)
    k4 = _stage(forces, here, _blend(_blend(k1, k2, -42 / 11), k3, 40 / 11), step * 44 / 45)
    mean = _blend(_blend(_blend(k1, k2, -19020 / 4843), k3, 16112 / 4843), k4, -477 / 4843)
    k5 = _stage(forces, here, mean, step * 19372 / 6561)
    mean = _blend(_blend(_blend(_AT_REST, k1, 9017 / 3168), k2, -355 / 33), k3, 46732 / 5247)
    k6 = _stage(forces, here, _blend(_blend(mean, k4, 49 / 176), k5, -5103 / 18656), step)
    mean = _blend(_blend(_blend(_AT_REST, k1, 35 / 384), k3, 500 / 1113), k4, 125 / 192)
    mean = _blend(_blend(mean, k5, -2187 / 6784), k6, 11 / 84)
    position, velocity = here.position + mean.velocity * step, here.velocity + mean.acceleration * step
    gravity = gravity_at(forces, position - velocity * forces.lag)
    k7 = _Rate(velocity, gravity - slowing(forces, velocity))
    error = _blend(_blend(_blend(_AT_REST, k1, 71 / 57600), k3, -71 / 16695), k4, 71 / 1920)
    error = _blend(_blend(_blend(error, k5, -17253 / 339200), k6, 22 / 525), k7, -1 / 40)
    jolt = norm(error.acceleration)
    if forces.callback != 0:
        change = norm(k7.acceleration - k1.acceleration)
        if jolt > _EDGE_SHARE * change and jolt > _FUNCTION_NOISE * norm(gravity):
            jolt *= _EDGE_CAUTION
    length = motion.accuracy.length + norm(position)
    pace = norm(velocity) + math.sqrt(norm(gravity) * motion.accuracy.length) + 1e-100
    share = step * (jolt / pace + norm(error.velocity) / length) / motion.accuracy.tolerance
    return Moment(here.time + step, position, velocity, gravity, here.turn, here.plunge), share


class _Bracket(NamedTuple):
    """Two times from now, and the gravity at each along the parabola that the flight is on."""

    early: float
    late: float
    before: Vec
    after: Vec


@inlined
def _coasted(forces: Forces, here: Moment, time: float) -> tuple[Vec, Vec]:
    """Position and velocity, if the acceleration stayed as it is."""
    gain = (here.gravity - slowing(forces, here.velocity)) * time
    return here.position + (here.velocity + gain * 0.5) * time, here.velocity + gain


@jitable
def _ahead(forces: Forces, here: Moment, time: float) -> Vec:
    position, velocity = _coasted(forces, here, time)
    return gravity_at(forces, position - velocity * forces.lag)


@jitable
def _halved(forces: Forces, here: Moment, bracket: _Bracket, width: float) -> _Bracket:
    """Narrowed to a width, round the greatest change of gravity."""
    early, late, before, after = bracket
    while late - early > width:
        middle = 0.5 * (early + late)
        gravity = _ahead(forces, here, middle)
        if norm(gravity - before) > norm(after - gravity):
            late, after = middle, gravity
        else:
            early, before = middle, gravity
    return _Bracket(early, late, before, after)


@jitable
def _edge_within(motion: Motion, here: Moment, step: float) -> tuple[_Bracket, bool]:
    """Where a function's gravity jumps in a step that failed, and whether the flight can coast to there.

    Halving costs one call where shortening the step costs six. The bracket is NaN if there is no jump.
    """
    forces, accuracy = motion.forces, motion.accuracy
    whole = _Bracket(0.0, step, here.gravity, _ahead(forces, here, step))
    edge = _halved(forces, here, whole, _EDGE_GLANCE * step)
    jump = norm(edge.after - edge.before)
    if not jump > max(0.25 * norm(whole.after - whole.before), _FUNCTION_NOISE * norm(edge.before)):
        return _Bracket(math.nan, math.nan, ZERO, ZERO), False
    dragged = slowing(forces, _coasted(forces, here, edge.late)[1]) - slowing(forces, here.velocity)
    pace = norm(here.velocity) + math.sqrt(jump * accuracy.length)
    drift = (norm(edge.before - here.gravity) + norm(dragged)) * edge.late
    if drift > accuracy.tolerance * pace:
        return edge, False
    width = max(0.1 * accuracy.tolerance * pace / jump, 1e-14 * (here.time + step))
    edge = _halved(forces, here, edge, width)
    # What looked like a jump may have been only steep.
    sharp = norm(edge.before - here.gravity) * edge.late <= accuracy.tolerance * pace
    return edge, sharp


@inlined
def _turn(forces: Forces, before: Vec, after: Vec) -> float:
    if len(forces.radials) == 0 and forces.callback == 0:
        return 0.0
    chord = norm(unit(after) - unit(before))
    if chord < 0.3:
        return chord * (1.0 + chord * chord / 24.0)
    # A function's sudden turn is the edge of a volume, which leads round nothing.
    return 0.0 if forces.callback != 0 and chord > 0.7 else 2.0 * math.asin(min(1.0, 0.5 * chord))


@inlined
def _plunge(motion: Motion, position: Vec, gravity: Vec) -> float:
    radials, square = motion.forces.radials, 0.0
    for row in range(len(radials)):
        inward = Vec(radials[row, 0], radials[row, 1], radials[row, 2]) - position
        square = max(square, radials[row, CORE] * radials[row, CORE] / dot(inward, inward))
    if motion.forces.callback != 0:
        square = max(square, norm(gravity) / motion.accuracy.crushing)
    return math.sqrt(square)


@inlined
def _moved_on(
    motion: Motion, here: Moment, time: float, position: Vec, velocity: Vec, gravity: Vec
) -> Moment:
    turn = here.turn + _turn(motion.forces, here.gravity, gravity)
    return Moment(
        time, position, velocity, gravity, turn, max(here.plunge, _plunge(motion, position, gravity))
    )


@inlined
def _write(record: Array, row: int, moment: Moment) -> None:
    if row < len(record):
        record[row, TIME] = moment.time
        for axis in range(3):
            record[row, POSITION + axis] = moment.position[axis]
            record[row, VELOCITY + axis] = moment.velocity[axis]
            record[row, GRAVITY + axis] = moment.gravity[axis]


@jitable
def fly(
    motion: Motion, velocity: Vec, time: float, most_turn: float, most_plunge: float, record: Array
) -> tuple[Moment, int]:
    """The last moment and the count of moments, of which `record` gets as many as it has room for.

    A flight ends early past either limit, or where it cannot be followed. An engine's moments have the
    velocity of the straight line that led to them.
    """
    forces, stepping, accuracy = motion
    gravity = gravity_at(forces, velocity * -forces.lag)
    velocity += (gravity - slowing(forces, velocity)) * accuracy.lead
    here, count = Moment(0.0, ZERO, velocity, gravity, 0.0, 0.0), 1
    _write(record, 0, here)
    step = 0.3 * accuracy.length / (norm(velocity) + math.sqrt(norm(gravity) * accuracy.length))
    # Near an edge: the step to take up again past it, and the one that will cross it.
    cruise = approach = 0.0
    for _ in range(accuracy.most_steps):
        if here.time >= time or here.turn > most_turn or here.plunge > most_plunge:
            break
        if stepping.dt > 0.0:
            mean, velocity = tick(stepping, velocity, here.gravity - slowing(forces, velocity))
            now = min(time, count * stepping.dt)
            position = here.position + mean * (now - here.time)
            gravity = gravity_at(forces, position)
            if not math.isfinite(dot(position, gravity)):
                break
        else:
            longest = accuracy.stride * (accuracy.length + norm(here.position))
            step = min(step, longest / (norm(here.velocity) + math.sqrt(norm(here.gravity) * longest)))
            last = not step < time - here.time
            step = time - here.time if last else step
            after, error = _smooth_step(motion, here, step)
            if forces.callback != 0 and error > _EDGE_ERROR:
                edge, coasts = _edge_within(motion, here, step)
                cruise = max(cruise, step)
                if coasts:
                    start = here
                    for time_on, gravity in ((edge.early, edge.before), (edge.late, edge.after)):
                        if start.time + time_on > here.time:
                            position, mean = _coasted(forces, start, time_on)
                            here = _moved_on(
                                motion, here, min(start.time + time_on, time), position, mean, gravity
                            )
                            _write(record, count, here)
                            count += 1
                    step, cruise = cruise, 0.0
                    continue
                if edge.early > 0.0:
                    step, approach = _EDGE_SHORT * edge.early, 2.0 * (edge.late - _EDGE_SHORT * edge.early)
                    continue
            # A step within the clock's rounding is as close to an edge as a flight can come.
            smallest = step < 1e-14 * here.time
            step *= min(5.0, max(0.2, 0.85 * error**-0.2)) if error >= 0.0 else 0.2
            if error <= 1.0:
                step, cruise, approach = approach or step, cruise if approach else 0.0, 0.0
            else:
                if not smallest:
                    continue
                if forces.callback == 0 or not error < 1e6:
                    break
                step *= 10.0
            now = time if last else after.time
            position, mean, gravity = after.position, after.velocity, after.gravity
        here = _moved_on(motion, here, now, position, mean, gravity)
        _write(record, count, here)
        count += 1
    return here, count
