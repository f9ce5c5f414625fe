"""The kernel of a watched run: adaptive steps, checked for contact and measured as they go."""

import math
from enum import IntEnum
from typing import NamedTuple

from ballistics.kernels import inlined, kernel, record_dtype
from ballistics.kernels.vector import Array, cross, dot, norm
from orbits.nbody.approach import Step, apsis, first_within, greatest_accelerations
from orbits.nbody.lanes import WIDTH, filled, greatest, larger, load, load_lane, load_vec, pick, store_vec
from orbits.nbody.sparse import SparseMatrix, product
from orbits.nbody.system import NOBODY, Records
from orbits.nbody.tangent import Tangent, advance_tangent, measure_growth
from orbits.nbody.taylor import (
    ORDER,
    TOLERANCE,
    Series,
    TaylorState,
    advance,
    between,
    change,
    expand,
    sample,
    term_size,
)

# Between close passes, a step's last term may be as large as rounding. Only `integrate` must never drift.
_CALM_STRETCH = (2.0**-52 / TOLERANCE) ** (1 / ORDER)


class Halt(IntEnum):
    """Why the kernel came back."""

    PAUSED = 0
    FINISHED = 1
    CONTACT = 2
    ENCOUNTER = 3
    STRAYED = 4
    STUCK = 5
    FULL = 6
    PARTED = 7


BODY = record_dtype(
    [
        ("parent", "i8"),
        ("dropped", "?"),
        ("stray_distance", "f8"),  # halt beyond this, from the parent or with none from the origin
        ("nearest", "f8"),  # these four are about the hosts, over the run so far
        ("furthest", "f8"),
        ("least_eccentricity", "f8"),
        ("greatest_eccentricity", "f8"),
        ("acceleration", "f8"),  # scratch: a bound over the present step
        ("distance", "f8"),  # scratch: from the parent, or with none from the origin
    ]
)
RANGES = ("nearest", "furthest", "least_eccentricity", "greatest_eccentricity")
PAIR = record_dtype(
    [
        ("first", "i8"),
        ("second", "i8"),
        ("contact", "f8"),  # the distance at which they touch
        ("hill", "f8"),  # an encounter's distance, as a share of their mean distance from their parent
    ]
)
CLOCK = record_dtype(
    [("time", "f8"), ("steps", "i8"), ("culprit", "i8"), ("samples", "i8"), ("interval", "f8")]
)


class Watchlist(NamedTuple):
    bodies: Records
    pairs: Records
    clock: Records
    """One CLOCK record. Its culprit is the pair or body behind the last halt."""
    from_hosts: SparseMatrix
    host_gm: Array
    """(block, lane): of each body's group and its hosts."""
    relative: Array
    """Scratch: the step's series, as seen from each body's hosts."""
    close_pass: float
    """A step whose unit of time is shorter than this is in one, and takes no short cuts."""
    followers: Array
    """In a convoy, 1 in the lanes of the series' pairs that hold a tracer; otherwise empty."""
    leading_pairs: int
    """Those after so many may not halt a step."""


class Samples(NamedTuple):
    """Evenly spaced in time. The kernel halts before a step that would overfill them."""

    positions: Array
    velocities: Array
    megno: Array
    """(sample, GROWTH record)"""


def thin(samples: Samples, clocks: Records) -> None:
    """Drop every other sample."""
    clock = clocks[0]
    kept = (clock["samples"] + 1) // 2
    for column in samples:
        column[:kept] = column[: 2 * kept : 2]
    clock["samples"], clock["interval"] = kept, 2 * clock["interval"]


@inlined
def _note_distances(bodies: Records, positions: Array) -> None:
    for body in range(len(bodies)):
        parent = bodies[body]["parent"]
        offset = load_lane(positions, body) if parent == NOBODY else between(positions, parent, body)
        bodies[body]["distance"] = norm(offset)


@inlined
def _first_event(watch: Watchlist, step: Step) -> tuple[Halt, float]:
    bodies = watch.bodies
    for block in range(len(watch.host_gm)):
        bounds = greatest_accelerations(step, block)
        for lane in range(min(WIDTH, len(bodies) - block * WIDTH)):
            bodies[block * WIDTH + lane]["acceleration"] = pick(bounds, lane)
    halt, soonest = Halt.PAUSED, step.length
    for index in range(len(watch.pairs)):
        pair = watch.pairs[index]
        first, second, hill = pair["first"], pair["second"], pair["hill"]
        if bodies[first]["dropped"] or bodies[second]["dropped"]:
            continue
        hill *= 0.5 * (bodies[first]["distance"] + bodies[second]["distance"])
        acceleration = bodies[first]["acceleration"] + bodies[second]["acceleration"]
        elapsed = first_within(step, first, second, max(pair["contact"], hill), acceleration)
        if elapsed < soonest:
            halt, soonest = Halt.ENCOUNTER if hill > pair["contact"] else Halt.CONTACT, elapsed
            watch.clock[0]["culprit"] = index
    return halt, soonest


@inlined
def _note_ranges(watch: Watchlist, step: Step) -> None:
    relative = Step(watch.relative, step.unit, step.length)
    for block in range(len(watch.host_gm)):
        for order in range(ORDER + 1):
            store_vec(relative.path, (order, block), product(watch.from_hosts, step.path[order], block))
        start, rate = load_vec(relative.path, (0, block)), load_vec(relative.path, (1, block)) / step.unit
        shift, boost = change(relative.path, block, step.length, step.unit)
        offset, motion = start + shift, rate + boost
        distances, rising_before, rising_after = norm(offset), dot(start, rate), dot(offset, motion)
        eccentricities = norm(
            cross(motion, cross(offset, motion)) / load(watch.host_gm, (block,)) - offset / distances
        )
        for lane in range(min(WIDTH, len(watch.bodies) - block * WIDTH)):
            record = watch.bodies[block * WIDTH + lane]
            if record["dropped"]:
                continue
            distance = turning = pick(distances, lane)
            before, after = pick(rising_before, lane), pick(rising_after, lane)
            if before * after < 0.0:
                turning = apsis(relative, block * WIDTH + lane, before, after)
            record["nearest"] = min(record["nearest"], turning, distance)
            record["furthest"] = max(record["furthest"], turning, distance)
            eccentricity = pick(eccentricities, lane)
            if eccentricity < math.inf:
                record["least_eccentricity"] = min(record["least_eccentricity"], eccentricity)
                record["greatest_eccentricity"] = max(record["greatest_eccentricity"], eccentricity)


@inlined
def _led_by_a_follower(watch: Watchlist, series: Series, halt: Halt) -> bool:
    """Whether a tracer of a convoy has halted the step, or is the worst by any measure that set it."""
    if halt != Halt.PAUSED and watch.clock[0]["culprit"] >= watch.leading_pairs:
        return True
    for order in (1, ORDER - 1, ORDER):
        theirs = anyones = filled(0.0)
        for block in range(len(watch.followers)):
            size = term_size(series.terms, block, order) if order > 1 else load(series.rates, (block,))
            theirs, anyones = larger(theirs, size * load(watch.followers, (block,))), larger(anyones, size)
        if not greatest(theirs) < greatest(anyones):
            return True
    return False


@kernel
def run_watched(
    series: Series,
    state: TaylorState,
    tangent: Tangent,
    watch: Watchlist,
    samples: Samples,
    until: float,
    steps: int,
) -> Halt:
    clock = watch.clock[0]
    if clock["steps"] == 0:
        measure_growth(tangent, 0.0, 0.0)
    _note_distances(watch.bodies, state.position)
    for _ in range(steps):
        time = clock["time"]
        unit, end = expand(series, state, time)
        if not end > time:
            return Halt.STUCK
        calm = unit >= watch.close_pass
        end = min(time + (end - time) * _CALM_STRETCH if calm else end, until)
        if end >= len(samples.megno) * clock["interval"]:
            return Halt.FULL
        halt, elapsed = _first_event(watch, Step(series.path, unit, end - time))
        if len(watch.followers) and _led_by_a_follower(watch, series, halt):
            return Halt.PARTED
        if halt != Halt.PAUSED:
            end = time + elapsed
        _note_ranges(watch, Step(series.path, unit, elapsed))
        advance_tangent(series, tangent, elapsed, unit, calm)
        measure_growth(tangent, time, end)
        while clock["samples"] * clock["interval"] <= end:
            row = clock["samples"]
            offset = row * clock["interval"] - time
            sample(series.path, state, offset, unit, samples.positions[row], samples.velocities[row])
            for index in range(len(tangent.growth)):
                samples.megno[row, index] = tangent.growth[index]["megno"]
            clock["samples"] += 1
        advance(series.path, state, elapsed, unit)
        clock["time"] = end
        clock["steps"] += 1
        if halt != Halt.PAUSED:
            return halt
        _note_distances(watch.bodies, state.position)
        for body in range(len(watch.bodies)):
            if watch.bodies[body]["distance"] > watch.bodies[body]["stray_distance"]:
                clock["culprit"] = body
                return Halt.STRAYED
        if end == until:
            return Halt.FINISHED
    return Halt.PAUSED
