"""The adaptive method: each body's path as a Taylor series in time (Jorba & Zou 2005).

Gravity's derivatives follow from recurrences over each pair of bodies. The series is the solution throughout
its step, so output and events between steps are as accurate as the steps. Bodies and pairs are both kept in
lanes, so vectors are (block, 3, lane).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import inlined, jitable, kernel
from ballistics.kernels.vector import ZERO, Array, Vec, dot
from orbits.nbody.lanes import (
    WIDTH,
    Lanes,
    aligned_copy,
    aligned_zeros,
    blocks_for,
    filled,
    from_lanes,
    greatest,
    in_lanes,
    inverse_root,
    larger,
    load,
    load_lane,
    load_vec,
    reciprocal,
    store,
    store_rows,
    store_vec,
)
from orbits.nbody.sparse import SparseMatrix, product
from orbits.nbody.system import pairs_among

ORDER = 20
# The last term kept, as a share of a pair's separation. It is far below rounding because truncation
# errors add up in step with time, and rounding errors only with its square root.
TOLERANCE = 2.0**-60
LONGEST_STEP = 4.0  # in units of the quickest pair's time scale
SLOWEST_RATE = 2.0**-200
# A rounded reciprocal errs the same way at every step, so in these terms it would make the energy drift.
_LAST_DIVIDED = 5


class TaylorState(NamedTuple):
    """Positions and velocities, each with the remainder that rounding dropped from it."""

    position: Array
    velocity: Array
    position_rest: Array
    velocity_rest: Array

    @staticmethod
    def of(position: Array, velocity: Array) -> "TaylorState":
        """From plain (body, 3) arrays."""
        rests = aligned_zeros(2, blocks_for(len(position)), 3, WIDTH)
        return TaylorState(in_lanes(position), in_lanes(velocity), *rests)

    def first(self, count: int) -> "TaylorState":
        """A copy, for so many bodies."""
        return TaylorState(*(aligned_copy(part[: blocks_for(count)]) for part in self))

    def vectors(self, count: int) -> tuple[Array, Array]:
        """A plain copy of the positions and velocities."""
        return from_lanes(self.position, count).copy(), from_lanes(self.velocity, count).copy()


class PairTerms(NamedTuple):
    separation: Array
    """(block, order, 3, lane): from a pair's first body to its second."""
    square: Array
    """(block, order, lane): of the distance."""
    inverse_cube: Array
    """(block, order, lane): of the distance."""

    @staticmethod
    def zeros(blocks: int) -> "PairTerms":
        return PairTerms(aligned_zeros(blocks, ORDER + 1, 3, WIDTH), *aligned_zeros(2, blocks, ORDER, WIDTH))


class Series(NamedTuple):
    """Taylor coefficients, in a unit of time that keeps them near 1 whatever the user's units are."""

    pairs: NDArray[np.int64]
    """(pairs, 2)"""
    pair_gm: Array
    rates: Array
    """The `rate_squared` of each pair, at the step's start."""
    differences: SparseMatrix
    """From bodies to their pairs' separations."""
    attractions: SparseMatrix
    """From the pairs' pulls to the bodies' accelerations."""
    path: Array
    """(order, block, 3, lane)"""
    terms: PairTerms
    pull: Array
    """For each pair, separation / distance³, at the order being worked out."""

    @staticmethod
    def of(gm: Array, pairs: NDArray[np.int64] | None = None) -> "Series":
        """By default, for every two bodies of which one or both have mass."""
        pairs = pairs_among(gm > 0) if pairs is None else pairs
        blocks = blocks_for(len(pairs))
        pulls = (gm[pairs[:, ::-1]] * (1.0, -1.0)).ravel()
        felt = pulls.nonzero()[0]
        return Series(
            pairs,
            in_lanes(gm[pairs].sum(axis=1)),
            aligned_zeros(blocks, WIDTH),
            differences_of(pairs, len(gm)),
            SparseMatrix.of((len(gm), len(pairs)), pairs.take(felt), felt // 2, pulls[felt]),
            aligned_zeros(ORDER + 1, blocks_for(len(gm)), 3, WIDTH),
            PairTerms.zeros(blocks),
            aligned_zeros(blocks, 3, WIDTH),
        )

    def blank(self) -> "Series":
        """Another for the same bodies."""
        path, pull = aligned_zeros(*self.path.shape), aligned_zeros(*self.pull.shape)
        return self._replace(path=path, terms=PairTerms.zeros(len(pull)), pull=pull)


def differences_of(pairs: NDArray[np.int64], count: int, leaders: int = 0) -> SparseMatrix:
    """The first `leaders` of the bodies count as zero in their pairs with the rest."""
    # Spare lanes repeat the last pair, so that they divide by something. They pull on nothing.
    ends = pairs.take(np.arange(blocks_for(len(pairs)) * WIDTH), axis=0, mode="clip")
    signs = np.where((ends < leaders) & (ends[:, ::-1] >= leaders), 0.0, (-1.0, 1.0))
    return SparseMatrix.of((len(pairs), count), np.arange(ends.size) // 2, ends.ravel(), signs.ravel())


@inlined
def between(vectors: Array, first: int, second: int) -> Vec:
    return load_lane(vectors, second) - load_lane(vectors, first)


@inlined
def unit_for(rate_squared: float) -> float:
    """A power of two, so that scaling by it is exact, near the time in which the quickest pair changes."""
    return math.ldexp(1.0, -math.frexp(rate_squared)[1] // 2)


@inlined
def start_pairs(series: Series, state: TaylorState) -> None:
    """Separations and their rates. The remainders keep a close pair's exact far from the origin."""
    matrix = series.differences
    for block in range(len(series.pull)):
        offset = product(matrix, state.position, block) + product(matrix, state.position_rest, block)
        motion = product(matrix, state.velocity, block) + product(matrix, state.velocity_rest, block)
        store_vec(series.terms.separation, (block, 0), offset)
        store_vec(series.terms.separation, (block, 1), motion)


@inlined
def rate_squared(terms: PairTerms, block: int, gm: Lanes) -> Lanes:
    """How quickly pairs change, before their rates are scaled by a unit of time."""
    offset, motion = load_vec(terms.separation, (block, 0)), load_vec(terms.separation, (block, 1))
    inverse = inverse_root(dot(offset, offset))
    return (dot(motion, motion) + gm * inverse) * inverse * inverse


@inlined
def scale_start(path: Array, terms: PairTerms, state: TaylorState, unit: float) -> None:
    """Finish orders 0 and 1."""
    for block in range(len(terms.separation)):
        store_vec(terms.separation, (block, 1), load_vec(terms.separation, (block, 1)) * unit)
    for block in range(len(state.position)):
        store_vec(path, (0, block), load_vec(state.position, (block,)))
        store_vec(path, (1, block), load_vec(state.velocity, (block,)) * unit)


@inlined
def first_pull(terms: PairTerms, block: int) -> Vec:
    offset = load_vec(terms.separation, (block, 0))
    square = dot(offset, offset)
    inverse_cube = 1.0 / (square * math.sqrt(square))
    store(terms.square, (block, 0), square)
    store(terms.inverse_cube, (block, 0), inverse_cube)
    return offset * inverse_cube


@inlined
def higher_pull(terms: PairTerms, block: int, order: int) -> Vec:
    """Products of series are convolutions, and w = s^(-3/2) obeys s w′ = −1.5 w s′."""
    offset, newest = load_vec(terms.separation, (block, 0)), load_vec(terms.separation, (block, order))
    leading = load(terms.inverse_cube, (block, 0))
    half_square, pull = dot(offset, newest), newest * leading
    power = other_power = filled(0.0)
    early_weight, late_weight = filled(-1.5 * order), filled(-1.0 * order)
    low, high = 1, order - 1
    while low < high:  # a term and its partner at once, which halves the loads
        early, late = load_vec(terms.separation, (block, low)), load_vec(terms.separation, (block, high))
        early_cube, late_cube = (
            load(terms.inverse_cube, (block, low)),
            load(terms.inverse_cube, (block, high)),
        )
        early_weight, late_weight = early_weight + 0.5, late_weight - 0.5
        half_square += dot(early, late)
        power += early_weight * early_cube * load(terms.square, (block, high))
        other_power += late_weight * late_cube * load(terms.square, (block, low))
        pull = pull + late * early_cube + early * late_cube
        low, high = low + 1, high - 1
    square, power = 2.0 * half_square, power + other_power
    if low == high:
        middle, middle_cube = load_vec(terms.separation, (block, low)), load(terms.inverse_cube, (block, low))
        square += dot(middle, middle)
        power += (early_weight + 0.5) * middle_cube * load(terms.square, (block, low))
        pull += middle * middle_cube
    inverse_cube = (power - 1.5 * order * square * leading) / (float(order) * load(terms.square, (block, 0)))
    store(terms.square, (block, order), square)
    store(terms.inverse_cube, (block, order), inverse_cube)
    return pull + offset * inverse_cube


@inlined
def integrated_twice(acceleration: Vec, order: int, unit: float) -> Vec:
    """The term of the path at `order`, from that of the acceleration two orders down."""
    square, divisor = unit * unit, float(order * (order - 1))
    if order <= _LAST_DIVIDED:
        return acceleration * square / divisor
    return acceleration * (square * (1.0 / divisor))


@inlined
def apply_pulls(series: Series, order: int, unit: float) -> None:
    """Pulls of one order are accelerations, which give the paths two orders up."""
    new = order + 2
    for block in range(series.path.shape[1]):
        acceleration = product(series.attractions, series.pull, block)
        store_vec(series.path, (new, block), integrated_twice(acceleration, new, unit))
    for block in range(len(series.pull)):
        store_vec(series.terms.separation, (block, new), product(series.differences, series.path[new], block))


@inlined
def term_size(terms: PairTerms, block: int, order: int) -> Lanes:
    """The square of a term, as a share of that of its separation."""
    term = load_vec(terms.separation, (block, order))
    return dot(term, term) * reciprocal(load(terms.square, (block, 0)))


@inlined
def last_sizes(terms: PairTerms) -> tuple[Lanes, Lanes]:
    """The greatest `term_size` at each of the last two orders. NaN is kept, in the first.

    Symmetry can cancel all odd or all even terms, so one would not do.
    """
    last = before = lost = filled(0.0)
    for block in range(len(terms.square)):
        last = larger(last, term_size(terms, block, ORDER))
        before = larger(before, term_size(terms, block, ORDER - 1))
        lost += load(terms.separation, (block, ORDER, 0)) * 0.0
    return last + lost, before


@inlined
def reach_of(last: float, before: float) -> float:
    """The time, in units, at which a term reaches the tolerance. It is 0 for a series that is lost."""
    if math.isnan(last):
        return 0.0
    limit = TOLERANCE * TOLERANCE
    return min(LONGEST_STEP, math.pow(limit / last, 0.5 / ORDER), math.pow(limit / before, 0.5 / (ORDER - 1)))


@jitable
def expand(series: Series, state: TaylorState, time: float) -> tuple[float, float]:
    """Work out the series from `state`. Returns its unit of time, and the time up to which it holds:
    `time` itself where two bodies are too close for the clock to advance."""
    terms, quickest = series.terms, filled(SLOWEST_RATE)
    start_pairs(series, state)
    for block in range(len(series.pull)):
        store(series.rates, (block,), rate_squared(terms, block, load(series.pair_gm, (block,))))
        quickest = larger(quickest, load(series.rates, (block,)))
    unit = unit_for(greatest(quickest))
    scale_start(series.path, terms, state, unit)
    for order in range(ORDER - 1):
        for block in range(len(series.pull)):
            pull = higher_pull(terms, block, order) if order else first_pull(terms, block)
            store_vec(series.pull, (block,), pull)
        apply_pulls(series, order, unit)
    last, before = last_sizes(terms)
    return unit, time + unit * reach_of(greatest(last), greatest(before))


@inlined
def change(path: Array, block: int, elapsed: float, unit: float) -> tuple[Vec, Vec]:
    """How far a block's positions and velocities have moved, some time into the step."""
    x = elapsed / unit
    shift = boost = ZERO * filled(0.0)
    for order in range(ORDER, 1, -1):
        term = load_vec(path, (order, block))
        shift = (shift + term) * x
        boost = (boost + term * float(order)) * x
    return (shift + load_vec(path, (1, block))) * x, boost / unit


@inlined
def _accumulate(total: Array, rest: Array, block: int, increment: Vec) -> None:
    """Knuth's two-sum: `rest` takes exactly what rounding drops from `total`."""
    old, increment = load_vec(total, (block,)), increment + load_vec(rest, (block,))
    new = old + increment
    taken = new - old
    store_vec(total, (block,), new)
    store_vec(rest, (block,), (old - (new - taken)) + (increment - taken))


@jitable
def advance(path: Array, state: TaylorState, elapsed: float, unit: float) -> None:
    for block in range(len(state.position)):
        shift, boost = change(path, block, elapsed, unit)
        shift += load_vec(state.velocity_rest, (block,)) * elapsed
        _accumulate(state.position, state.position_rest, block, shift)
        _accumulate(state.velocity, state.velocity_rest, block, boost)


@jitable
def sample(
    path: Array, state: TaylorState, elapsed: float, unit: float, position: Array, velocity: Array
) -> None:
    for block in range(len(state.position)):
        shift, boost = change(path, block, elapsed, unit)
        shift += load_vec(state.position_rest, (block,))
        boost += load_vec(state.velocity_rest, (block,))
        store_rows(position, block, load_vec(state.position, (block,)) + shift)
        store_rows(velocity, block, load_vec(state.velocity, (block,)) + boost)


@kernel
def run(
    series: Series,
    state: TaylorState,
    time: float,
    steps: int,
    times: Array,
    positions: Array,
    velocities: Array,
) -> tuple[float, int, bool]:
    """Take at most `steps` steps. Returns the time reached, the outputs filled, and whether it is stuck."""
    done = 0
    for _ in range(steps):
        unit, end = expand(series, state, time)
        if not end > time:
            return time, done, True
        while times[done] <= end:
            sample(series.path, state, times[done] - time, unit, positions[done], velocities[done])
            done += 1
            if done == len(times):
                return time, done, False
        advance(series.path, state, end - time, unit)
        time = end
    return time, done, False


def steps_per_call(pairs: NDArray[np.int64]) -> int:
    """About a twentieth of a second's worth, because Ctrl-C waits for the kernel."""
    return 1 + 100_000 // (len(pairs) + WIDTH)


def closest_pair(series: Series, state: TaylorState) -> tuple[int, int]:
    first, second = series.pairs.T
    positions = from_lanes(state.position, len(state.position) * WIDTH)
    distances = np.linalg.norm(positions[second] - positions[first], axis=1)
    low, high = sorted(series.pairs[distances.argmin()].tolist())
    return low, high
