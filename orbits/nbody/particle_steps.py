"""The kernel for massless particles, a lane to each: Kepler drifts about their hosts' centre of mass, and
kicks by Simpson's rule from bodies whose paths are already known.

A step is tried for a whole block. A particle that was too near a body for it to be trusted takes that step
again, alone, by the adaptive method, which also finds any contact.
"""

import math
from typing import NamedTuple

from ballistics.kernels import inlined, jitable, kernel, record_dtype
from ballistics.kernels.vector import ZERO, Array, Vec, dot, norm, put
from orbits.nbody.approach import Step, first_within, greatest_accelerations
from orbits.nbody.kepler import drift
from orbits.nbody.lanes import (
    WIDTH,
    Lanes,
    all_within,
    inverse_root_cubed,
    larger,
    load,
    load_lane,
    load_vec,
    pick,
    pick_vec,
    store,
    store_lane,
    store_vec,
)
from orbits.nbody.system import NOBODY, Records
from orbits.nbody.taylor import Series, TaylorState, advance, between, expand

FATE = record_dtype(
    [("over", "?"), ("hit", "i8"), ("time", "f8"), ("position", "f8", 3), ("velocity", "f8", 3)]
)
"""Vectors are about the hosts' centre."""
PERTURBER = record_dtype(
    [
        ("pull", "f8"),  # the GM that it kicks with
        ("near", "f8"),  # the square of the distance within which no step is trusted
        ("radius", "f8"),
        ("share", "f8"),  # of the hosts' mass
    ]
)
_PASSING = 0.6  # the most that a step may carry a particle past a body, as a share of their distance


class BodyPaths(NamedTuple):
    """The bodies at every half step, about the hosts' centre. A last perturber may stand for that centre."""

    bodies: int
    start: float
    step: float
    host_gm: Array
    """In every lane."""
    reach: float
    perturbers: Records
    positions: Array
    velocities: Array
    centre_accelerations: Array


class Flock(NamedTuple):
    """Vectors are (block, 3, lane)."""

    positions: Array
    velocities: Array
    pulls: Array
    closeness: Array
    """Positive where the last step ended too near a body, and NaN where that and the pull are not known."""
    fates: Records


@inlined
def _perturb(paths: BodyPaths, node: int, position: Vec, velocity: Vec) -> tuple[Vec, Lanes]:
    """The pull that the drift leaves out, and the closeness."""
    pull = ZERO * position.x - load_vec(paths.centre_accelerations, (node,))
    closeness, stride = position.x * 0.0, (paths.step / _PASSING) ** 2
    for body in range(len(paths.perturbers)):
        offset = load_vec(paths.positions, (node, body)) - position
        motion = load_vec(paths.velocities, (node, body)) - velocity
        square, perturber = dot(offset, offset), paths.perturbers[body]
        closeness = larger(closeness, larger(perturber["near"], dot(motion, motion) * stride) - square)
        if perturber["pull"] != 0.0:
            pull += offset * (inverse_root_cubed(square) * perturber["pull"])
    return pull, closeness


@inlined
def _greatest_acceleration(step: Step, body: int) -> float:
    return pick(greatest_accelerations(step, body // WIDTH), body % WIDTH)


@inlined
def _first_contact(paths: BodyPaths, step: Step, particle: int) -> tuple[int, float]:
    hit, soonest, own = NOBODY, step.length, _greatest_acceleration(step, particle)
    for body in range(particle):
        radius = paths.perturbers[body]["radius"]
        if radius > 0.0:
            elapsed = first_within(step, body, particle, radius, own + _greatest_acceleration(step, body))
            if elapsed < soonest:
                hit, soonest = body, elapsed
    return hit, soonest


@jitable
def _step_closely(
    paths: BodyPaths, series: Series, state: TaylorState, node: int, position: Vec, velocity: Vec
) -> tuple[Vec, Vec, int, float]:
    """The particle at the step's end or where it hits, the body that it hits, and the time taken."""
    particle = paths.bodies
    for body in range(particle + 1):
        store_lane(
            state.position, body, load_vec(paths.positions, (node, body)) if body < particle else position
        )
        store_lane(
            state.velocity, body, load_vec(paths.velocities, (node, body)) if body < particle else velocity
        )
        store_lane(state.position_rest, body, ZERO)
        store_lane(state.velocity_rest, body, ZERO)
    time, hit = 0.0, NOBODY
    while hit == NOBODY and time < paths.step:
        unit, end = expand(series, state, time)
        if end > time:
            end = min(end, paths.step)
            hit, elapsed = _first_contact(paths, Step(series.path, unit, end - time), particle)
            advance(series.path, state, elapsed, unit)
            time = end if hit == NOBODY else time + elapsed
        else:  # it has met a point mass
            hit = 0
            for body in range(particle):
                if norm(between(state.position, body, particle)) < norm(
                    between(state.position, hit, particle)
                ):
                    hit = body
    position, velocity = ZERO, ZERO
    for body in range(particle):
        position += between(state.position, body, particle) * paths.perturbers[body]["share"]
        velocity += between(state.velocity, body, particle) * paths.perturbers[body]["share"]
    return position, velocity, hit, time


@inlined
def _try_step(paths: BodyPaths, flock: Flock, block: int, first_node: int) -> Lanes:
    """Returns the worst closeness on the way."""
    pull, worst = load_vec(flock.pulls, (block,)), load(flock.closeness, (block,))
    known, closeness = all_within(worst, math.inf), worst
    for node in range(3):
        if node:
            drift(flock.positions, flock.velocities, block, load(paths.host_gm, ()), 0.5 * paths.step)
        velocity = load_vec(flock.velocities, (block,))
        if node or not known:
            pull, closeness = _perturb(
                paths, first_node + node, load_vec(flock.positions, (block,)), velocity
            )
            worst = larger(closeness, worst)
        store_vec(
            flock.velocities, (block,), velocity + pull * (paths.step * (2 / 3 if node == 1 else 1 / 6))
        )
    store_vec(flock.pulls, (block,), pull)
    store(flock.closeness, (block,), closeness)
    return worst


@kernel
def move_flock(paths: BodyPaths, flock: Flock, series: Series, state: TaylorState) -> None:
    """Through every step of `paths`. `series` and `state` are scratch, for the bodies and one particle."""
    for number in range(len(paths.positions) // 2):
        for block in range(len(flock.positions)):
            start = load_vec(flock.positions, (block,)), load_vec(flock.velocities, (block,))
            closeness = _try_step(paths, flock, block, 2 * number)
            end = load_vec(flock.positions, (block,))
            if all_within(closeness, 0.0) and all_within(dot(end, end), paths.reach * paths.reach):
                continue
            for lane in range(min(WIDTH, len(flock.fates) - block * WIDTH)):
                slot, hit, elapsed = block * WIDTH + lane, NOBODY, paths.step
                fate = flock.fates[slot]
                if fate["over"]:
                    continue
                position, velocity = load_lane(flock.positions, slot), load_lane(flock.velocities, slot)
                if not pick(closeness, lane) <= 0.0:
                    position, velocity, hit, elapsed = _step_closely(
                        paths, series, state, 2 * number, pick_vec(start[0], lane), pick_vec(start[1], lane)
                    )
                    store_lane(flock.positions, slot, position)
                    store_lane(flock.velocities, slot, velocity)
                    flock.closeness[block, lane] = math.nan
                if hit != NOBODY or norm(position) > paths.reach:
                    fate["over"], fate["hit"] = True, hit
                    fate["time"] = paths.start + number * paths.step + elapsed
                    put(fate["position"], position)
                    put(fate["velocity"], velocity)
