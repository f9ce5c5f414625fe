"""How a tiny change to the start grows: the variational equations, and MEGNO (Cincotta & Simó 2000).

The change has a `TaylorState` and a `Series` like the motion's own, each entry holding the variation of its
namesake. MEGNO tends to 2 or less for regular motion, and grows as half the Lyapunov exponent × time.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import inlined, jitable, record_dtype
from ballistics.kernels.vector import ZERO, Array, Vec, dot
from orbits.nbody.hierarchy import Hierarchy, Orbits
from orbits.nbody.lanes import (
    WIDTH,
    aligned_zeros,
    blocks_for,
    filled,
    from_lanes,
    in_lanes,
    load,
    load_lane,
    load_vec,
    store,
    store_lane,
    store_vec,
)
from orbits.nbody.sparse import SparseMatrix, product
from orbits.nbody.system import Records, System
from orbits.nbody.taylor import (
    ORDER,
    PairTerms,
    Series,
    TaylorState,
    advance,
    apply_pulls,
    differences_of,
    scale_start,
    start_pairs,
)

GROWTH = record_dtype(
    [
        ("first", "i8"),  # the range of bodies that it is measured over
        ("stop", "i8"),
        ("megno", "f8"),
        ("size", "f8"),  # δ, as it stands in the state
        ("e_foldings", "f8"),  # ln δ, from the start
        ("weighted", "f8"),  # ∫ t d(ln δ)
        ("area", "f8"),  # ∫ Y dt, where Y = 2 × weighted / t
        ("peak", "f8"),  # of ln δ
        ("fall", "f8"),  # the furthest that ln δ has dropped from its peak
    ]
)
_TOO_LARGE = 2.0**100
_CALM_ORDER = 16  # good to about 1e-12 a step, which would take 10⁸ orbits to pass for chaos


class Tangent(NamedTuple):
    series: Series
    state: TaylorState
    from_hosts: SparseMatrix
    """From bodies to their offsets from their hosts."""
    scales: Array
    """(block, 2, lane): 1 / each body's own length and speed, which free a change's size of units."""
    squares: Array
    """(block, lane): each body's part of δ²."""
    growth: Records
    """One GROWTH record for all the bodies, or one for each tracer."""
    leaders: int = 0
    """The change of so many bodies, at the start of the list, is hidden from the rest."""

    @staticmethod
    def of(system: System, series: Series, hierarchy: Hierarchy, orbits: Orbits, tracers: bool) -> "Tangent":
        """With `tracers`, only the massless bodies are nudged. None pulls on another, so each grows alone."""
        counted = np.isfinite(orbits.period) & ~(tracers & (system.gm > 0))
        length = np.where(counted, np.where(orbits.eccentricity >= 0, orbits.distance, orbits.size), math.inf)
        speed = np.where(counted, np.sqrt(hierarchy.gm / length), math.inf)
        # Any direction will do, short of a special one.
        nudges = np.random.default_rng(0).normal(size=(2, len(length), 3))
        nudges *= np.where(counted, [length, speed], 0)[..., None]
        state = TaylorState.of(*(nudges if tracers else hierarchy.absolute(nudges)))
        first = np.flatnonzero(system.gm == 0) if tracers else np.zeros(1, int)
        growth = np.zeros(len(first), GROWTH)
        growth["first"], growth["stop"] = first, first + 1 if tracers else len(length)
        from_hosts = SparseMatrix.from_dense(np.eye(len(length)) - hierarchy.weights)
        scales, squares = (
            in_lanes(1 / np.array([length, speed]).T),
            aligned_zeros(blocks_for(len(length)), WIDTH),
        )
        return Tangent(series.blank(), state, from_hosts, scales, squares, growth)

    def behind(self, front: "Tangent", leaders: int, hierarchy: Hierarchy) -> "Tangent":
        """The tracers' changes and that of the bodies with mass, side by side. Neither may have started."""
        count = len(hierarchy.gm)
        nudges, scales = np.array(self.state.vectors(count)), from_lanes(self.scales, count).copy()
        nudges[:, :leaders], scales[:leaders] = (
            front.state.vectors(leaders),
            from_lanes(front.scales, leaders),
        )
        return Tangent(
            self.series._replace(differences=differences_of(self.series.pairs, count, leaders)),
            TaylorState.of(*nudges),
            SparseMatrix.from_dense((np.eye(count) - hierarchy.weights) * same_side(count, leaders)),
            in_lanes(scales),
            self.squares,
            np.concatenate([front.growth, self.growth]),
            leaders,
        )

    def clear_first(self, count: int) -> None:
        for vectors in self.state:
            vectors *= in_lanes(np.where(np.arange(len(vectors) * WIDTH) < count, 0.0, 1.0))[:, None]


def same_side(count: int, leaders: int) -> NDArray[np.bool_]:
    """(body, body): whether both are leaders, or neither is."""
    leading = np.arange(count) < leaders
    return np.asarray(leading == leading[:, None])


@inlined
def _varied_pull(terms: PairTerms, varied: PairTerms, block: int, order: int) -> Vec:
    """For separation d, s = d·d and w = s^(-3/2): δs = 2 d·δd, s δw = −1.5 w δs, δ(wd) = w δd + d δw."""
    offset, leading = load_vec(terms.separation, (block, 0)), load(terms.inverse_cube, (block, 0))
    newest = load_vec(varied.separation, (block, order))
    half_square, pull = dot(offset, newest), newest * leading
    driving = known = filled(0.0)
    stretch = ZERO * known
    for j in range(1, order + 1):
        term, inverse_cube = load_vec(terms.separation, (block, j)), load(terms.inverse_cube, (block, j))
        partner = load_vec(varied.separation, (block, order - j))
        varied_cube = load(varied.inverse_cube, (block, order - j))
        half_square += dot(term, partner)
        driving += inverse_cube * load(varied.square, (block, order - j))
        known += load(terms.square, (block, j)) * varied_cube
        pull += partner * inverse_cube
        stretch += term * varied_cube
    varied_cube = (-1.5 * driving - 3.0 * leading * half_square - known) / load(terms.square, (block, 0))
    store(varied.square, (block, order), 2.0 * half_square)
    store(varied.inverse_cube, (block, order), varied_cube)
    return pull + stretch + offset * varied_cube


@jitable
def advance_tangent(series: Series, tangent: Tangent, elapsed: float, unit: float, calm: bool) -> None:
    """Carry the change along a step that `series` describes. It swells in a close pass, and then needs all
    its digits; a `calm` step does with fewer terms."""
    varied = tangent.series
    start_pairs(varied, tangent.state)
    scale_start(varied.path, varied.terms, tangent.state, unit)
    orders = _CALM_ORDER if calm else ORDER
    for order in range(orders - 1):
        for block in range(len(series.pull)):
            store_vec(varied.pull, (block,), _varied_pull(series.terms, varied.terms, block, order))
        apply_pulls(varied, order, unit)
    for order in range(orders + 1, ORDER + 1):
        for block in range(len(tangent.squares)):
            store_vec(varied.path, (order, block), ZERO)
    advance(varied.path, tangent.state, elapsed, unit)


@jitable
def measure_growth(tangent: Tangent, time: float, end: float) -> None:
    """Add the step from `time` to `end` to MEGNO's integrals. With `end` = 0, only note the first sizes."""
    for block in range(len(tangent.squares)):
        offset = product(tangent.from_hosts, tangent.state.position, block) * load(tangent.scales, (block, 0))
        motion = product(tangent.from_hosts, tangent.state.velocity, block) * load(tangent.scales, (block, 1))
        store(tangent.squares, (block,), dot(offset, offset) + dot(motion, motion))
    for index in range(len(tangent.growth)):
        _note_growth(tangent, index, time, end)


@inlined
def _note_growth(tangent: Tangent, index: int, time: float, end: float) -> None:
    state, growth = tangent.state, tangent.growth[index]
    total = 0.0
    for body in range(growth["first"], growth["stop"]):
        total += tangent.squares[body // WIDTH, body % WIDTH]
    size = math.sqrt(total)
    if end > 0.0 and size > 0.0:
        grown, middle = math.log(size / growth["size"]), 0.5 * (time + end)
        growth["e_foldings"] += grown
        growth["area"] += (2.0 * growth["weighted"] / middle + grown) * (end - time)
        growth["megno"] = growth["area"] / end
        growth["weighted"] += middle * grown
        growth["peak"] = max(growth["peak"], growth["e_foldings"])
        growth["fall"] = max(growth["fall"], growth["peak"] - growth["e_foldings"])
    if size > _TOO_LARGE:
        size /= _TOO_LARGE
        for vectors in state:
            for body in range(growth["first"], growth["stop"]):
                store_lane(vectors, body, load_lane(vectors, body) / _TOO_LARGE)
    growth["size"] = size
