"""The adaptive method with a system in each lane. Each keeps its own clock, and when one is done the next
takes its lane. The recurrences are those of `taylor`, where a block is now one pair of `WIDTH` systems."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import inlined, jitable, kernel
from ballistics.kernels.vector import ZERO, Array, Vec
from orbits.nbody.lanes import (
    WIDTH,
    aligned_zeros,
    filled,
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
from orbits.nbody.system import NOBODY, System, pairs_among
from orbits.nbody.taylor import (
    ORDER,
    SLOWEST_RATE,
    PairTerms,
    TaylorState,
    advance,
    change,
    first_pull,
    higher_pull,
    integrated_twice,
    last_sizes,
    rate_squared,
    reach_of,
    scale_start,
    steps_per_call,
    unit_for,
)

_MOST_PAIRS = 200  # beyond which the series no longer fit in the processor's cache


class _LaneSeries(NamedTuple):
    gm: Array
    pairs: NDArray[np.int64]
    path: Array
    """(order, body, 3, lane)"""
    terms: PairTerms


class _Batch(NamedTuple):
    """Each has a value for every lane."""

    system: NDArray[np.int64]
    filled: NDArray[np.int64]
    time: Array
    end: Array
    unit: Array


def suits_lanes(systems: System) -> bool:
    massive = systems.gm > 0
    few_pairs = 0 < np.count_nonzero(massive[0]) * (massive.shape[1] - 1) <= 2 * _MOST_PAIRS
    return bool(len(massive) >= WIDTH // 2 and few_pairs and (massive == massive[0]).all())


def run_ensemble(systems: System, times: Array, found: Array) -> NDArray[np.intp]:
    """Fill `found`, which is (2, systems, times, bodies, 3). Returns the systems that got stuck."""
    (count, bodies), pairs = systems.gm.shape, pairs_among(systems.gm[0] > 0)
    path = aligned_zeros(ORDER + 1, bodies, 3, WIDTH)
    series = _LaneSeries(aligned_zeros(bodies, WIDTH), pairs, path, PairTerms.zeros(len(pairs)))
    state, stuck = TaylorState(*aligned_zeros(4, bodies, 3, WIDTH)), np.zeros(count, bool)
    batch = _Batch(np.full(WIDTH, NOBODY), np.zeros(WIDTH, np.int64), *aligned_zeros(3, WIDTH))
    started, steps = 0, steps_per_call(pairs)
    while started < count or (batch.system != NOBODY).any():
        started = _run(series, state, batch, systems, started, steps, times, found, stuck)
    return np.flatnonzero(stuck)


@inlined
def _between(vectors: Array, first: int, second: int) -> Vec:
    return load_vec(vectors, (second,)) - load_vec(vectors, (first,))


@inlined
def _start(series: _LaneSeries, state: TaylorState, batch: _Batch) -> None:
    """Choose each lane's unit of time, and fill orders 0 and 1."""
    terms, quickest = series.terms, filled(SLOWEST_RATE)
    for pair in range(len(series.pairs)):
        first, second = series.pairs[pair, 0], series.pairs[pair, 1]
        offset = _between(state.position, first, second) + _between(state.position_rest, first, second)
        motion = _between(state.velocity, first, second) + _between(state.velocity_rest, first, second)
        store_vec(terms.separation, (pair, 0), offset)
        store_vec(terms.separation, (pair, 1), motion)
        gm = load(series.gm, (first,)) + load(series.gm, (second,))
        quickest = larger(quickest, rate_squared(terms, pair, gm))
    for lane in range(WIDTH):
        batch.unit[lane] = unit_for(pick(quickest, lane))
    scale_start(series.path, terms, state, load(batch.unit, ()))


@inlined
def _add_order(series: _LaneSeries, order: int, unit: float) -> None:
    path, terms, new = series.path, series.terms, order + 2
    for body in range(len(series.gm)):
        store_vec(path, (new, body), ZERO)
    for pair in range(len(series.pairs)):
        first, second = series.pairs[pair, 0], series.pairs[pair, 1]
        pull = higher_pull(terms, pair, order) if order else first_pull(terms, pair)
        store_vec(path, (new, first), load_vec(path, (new, first)) + pull * load(series.gm, (second,)))
        store_vec(path, (new, second), load_vec(path, (new, second)) - pull * load(series.gm, (first,)))
    for body in range(len(series.gm)):
        store_vec(path, (new, body), integrated_twice(load_vec(path, (new, body)), new, unit))
    for pair in range(len(series.pairs)):
        first, second = series.pairs[pair, 0], series.pairs[pair, 1]
        store_vec(terms.separation, (pair, new), load_vec(path, (new, second)) - load_vec(path, (new, first)))


@inlined
def _expand(series: _LaneSeries, state: TaylorState, batch: _Batch) -> None:
    """Work out the series, and the time up to which each lane's holds."""
    _start(series, state, batch)
    for order in range(ORDER - 1):
        _add_order(series, order, load(batch.unit, ()))
    last, before = last_sizes(series.terms)
    for lane in range(WIDTH):
        reach = reach_of(pick(last, lane), pick(before, lane))
        batch.end[lane] = batch.time[lane] + batch.unit[lane] * reach


@jitable
def _seat(series: _LaneSeries, state: TaylorState, systems: System, system: int, lane: int) -> None:
    for body in range(len(series.gm)):
        series.gm[body, lane], slot = systems.gm[system, body], body * WIDTH + lane
        store_lane(state.position, slot, load_vec(systems.positions, (system, body)))
        store_lane(state.velocity, slot, load_vec(systems.velocities, (system, body)))
        store_lane(state.position_rest, slot, ZERO)
        store_lane(state.velocity_rest, slot, ZERO)


@jitable
def _sample(
    series: _LaneSeries, state: TaylorState, batch: _Batch, lane: int, time: float, found: Array
) -> None:
    system, row = batch.system[lane], batch.filled[lane]
    for body in range(len(series.gm)):
        shift, boost = change(series.path, body, time - load(batch.time, ()), load(batch.unit, ()))
        slot = body * WIDTH + lane
        shift = pick_vec(shift, lane) + load_lane(state.position_rest, slot)
        boost = pick_vec(boost, lane) + load_lane(state.velocity_rest, slot)
        store_vec(found, (0, system, row, body), load_lane(state.position, slot) + shift)
        store_vec(found, (1, system, row, body), load_lane(state.velocity, slot) + boost)


@kernel
def _run(
    series: _LaneSeries,
    state: TaylorState,
    batch: _Batch,
    systems: System,
    started: int,
    steps: int,
    times: Array,
    found: Array,
    stuck: NDArray[np.bool_],
) -> int:
    """Take at most `steps` steps. Returns how many systems have been started."""
    for _ in range(steps):
        busy = False
        for lane in range(WIDTH):
            if batch.system[lane] == NOBODY and started < len(stuck):
                _seat(series, state, systems, started, lane)
                batch.system[lane], batch.filled[lane], batch.time[lane] = started, 0, 0.0
                started += 1
            busy |= batch.system[lane] != NOBODY
        if not busy:
            break
        _expand(series, state, batch)
        for lane in range(WIDTH):
            if batch.system[lane] != NOBODY and not batch.time[lane] < batch.end[lane] < math.inf:
                stuck[batch.system[lane]], batch.system[lane] = True, NOBODY
            while batch.system[lane] != NOBODY and times[batch.filled[lane]] <= batch.end[lane]:
                _sample(series, state, batch, lane, times[batch.filled[lane]], found)
                batch.filled[lane] += 1
                if batch.filled[lane] == len(times):
                    batch.system[lane] = NOBODY
            if batch.system[lane] == NOBODY:
                batch.end[lane] = batch.time[lane]
        advance(series.path, state, load(batch.end, ()) - load(batch.time, ()), load(batch.unit, ()))
        store(batch.time, (), load(batch.end, ()))
    return started
