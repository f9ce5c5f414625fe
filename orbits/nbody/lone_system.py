"""Wisdom-Holman for one system, with its bodies in the lanes, as in WHFast512 (Javaheri, Rein & Tamayo 2023).

Slot i is body i + 1, and vectors are (block, 3, lane). A block's own pairs come from rotating a copy of it
past itself. Bodies with mass in other blocks are taken one at a time.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import inlined, kernel
from ballistics.kernels.vector import Array, Vec
from orbits.nbody.encounters import Proximity, excess
from orbits.nbody.kepler import drift
from orbits.nbody.lanes import (
    WIDTH,
    Lanes,
    aligned_copy,
    aligned_zeros,
    all_within,
    blocks_for,
    inverse_root_cubed,
    larger,
    load,
    load_lane,
    load_vec,
    pick_vec,
    rotated,
    rotated_back,
    store_vec,
    sums_from,
    sums_up_to,
)
from orbits.nbody.system import pairs_among

_ROUNDS = WIDTH // 2
# A block's rows of `Proximity`: the first body, the Kepler centre, each rotation, and then each source.
_FIRST, _CENTRE, _ROTATIONS, _SOURCES = 0, 1, 2, 2 + _ROUNDS
# Rows of `JacobiChain.masses`.
_OWN, _SHARE, _INNER, _RECOIL, _PRESENT = range(5)
_FAR_APART = 1e100


class JacobiChain(NamedTuple):
    """Bodies in Jacobi's order."""

    central_gm: float
    masses: Array
    """(block, 5, lane): a slot's GM, its share of that up to and including it, that GM, the reciprocal of
    the GM before it, and 1 unless the lane is spare."""
    sources: NDArray[np.int64]
    """The slots with mass, if there are several blocks."""
    voids: Array
    """Added to each row's squared distances: vast for two that are no pair, and may be in one place."""
    place: Array
    """Scratch: positions relative to the first body."""


def chain_of(gm: Array) -> tuple[JacobiChain, NDArray[np.int64]]:
    """Also what each row watches, as (row, lane): an index into the pairs followed by the slots, or -1."""
    blocks, (sources, voids, watched) = blocks_for(len(gm) - 1), _rows_for((gm > 0).tobytes())
    masses = aligned_zeros(blocks, 5, WIDTH)
    _fill_masses(gm, masses)
    return JacobiChain(gm.item(0), masses, sources, voids, aligned_zeros(blocks, 3, WIDTH)), watched


@kernel
def _fill_masses(gm: Array, masses: Array) -> None:
    inner = gm[0]
    for slot in range(len(masses) * WIDTH):
        present, column = slot + 1 < len(gm), masses[slot // WIDTH, :, slot % WIDTH]
        own = gm[slot + 1] if present else 0.0
        column[_OWN], column[_RECOIL], column[_PRESENT] = own, 1 / inner, present
        inner += own
        column[_SHARE], column[_INNER] = own / inner, inner


@lru_cache(maxsize=4)
def _rows_for(flags: bytes) -> tuple[NDArray[np.int64], Array, NDArray[np.int64]]:
    """The sources, the voids and what is watched depend only on which bodies have mass."""
    massive = np.frombuffer(flags, bool)
    blocks = blocks_for(len(massive) - 1)
    sources = np.flatnonzero(massive[1:] & (blocks > 1))
    watched = np.full((blocks, _SOURCES + len(sources), WIDTH), -1)
    _assign_rows(pairs_among(massive), len(massive) - 1, massive[1:].cumsum() - 1, watched)
    rows = watched.reshape(-1, WIDTH)
    return sources, aligned_copy(np.where(rows < 0, _FAR_APART, 0.0)), rows


@kernel
def _assign_rows(
    pairs: NDArray[np.int64], slots: int, source_of: NDArray[np.int64], watched: NDArray[np.int64]
) -> None:
    for slot in range(slots):
        watched[slot // WIDTH, _CENTRE, slot % WIDTH] = len(pairs) + slot
    for pair in range(len(pairs)):
        for end in range(2):
            slot, other = pairs[pair, end] - 1, pairs[pair, 1 - end] - 1
            block, lane, ahead = slot // WIDTH, slot % WIDTH, (other - slot) % WIDTH
            if slot < 0:
                continue
            if other < 0:
                watched[block, _FIRST, lane] = pair
            elif other // WIDTH == block:
                if ahead <= _ROUNDS:
                    watched[block, _ROTATIONS + ahead - 1, lane] = pair
            elif source_of[other] > (source_of[other - 1] if other else -1):
                watched[block, _SOURCES + source_of[other], lane] = pair


@inlined
def _rotated(v: Vec) -> Vec:
    return Vec(rotated(v.x), rotated(v.y), rotated(v.z))


@inlined
def _inverse_cube(chain: JacobiChain, row: int, offset: Vec) -> Lanes:
    square = load(chain.voids, (row,)) + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z
    return inverse_root_cubed(square)


@inlined
def _placed(offset: Vec, share: Lanes) -> tuple[Vec, Vec]:
    """From the centre of the blocks before: each body, and the centre of mass up to and including it."""
    shift = offset * share
    centre = Vec(sums_up_to(shift.x), sums_up_to(shift.y), sums_up_to(shift.z))
    return (offset - shift) + centre, centre


@inlined
def _block_pull(
    chain: JacobiChain, proximity: Proximity, row: int, place: Vec, gm: Lanes
) -> tuple[Vec, Lanes]:
    """From the first body and the block's own, with the worst excess."""
    inverse_cube = _inverse_cube(chain, row + _FIRST, place)
    pull, worst = place * (inverse_cube * -chain.central_gm), excess(proximity, row + _FIRST, inverse_cube)
    other, other_gm, reaction = place, gm, place
    for turn in range(_ROUNDS):
        other, other_gm = _rotated(other), rotated(other_gm)
        offset = other - place
        inverse_cube = _inverse_cube(chain, row + _ROTATIONS + turn, offset)
        worst = larger(worst, excess(proximity, row + _ROTATIONS + turn, inverse_cube))
        pull += offset * (inverse_cube * other_gm)
        if turn == 0:
            reaction = offset * (inverse_cube * gm)
        elif turn < _ROUNDS - 1:  # the last rotation meets each pair from both ends
            reaction = _rotated(reaction) + offset * (inverse_cube * gm)
    return pull - Vec(rotated_back(reaction.x), rotated_back(reaction.y), rotated_back(reaction.z)), worst


@inlined
def _beyond_kepler(
    chain: JacobiChain, proximity: Proximity, row: int, block: int, offset: Vec, pull: Vec
) -> tuple[Vec, Vec, Lanes]:
    """Jacobi accelerations less the drift's, the forces on each lane and those after it, and the excess.

    Momentum is conserved, so the bodies before a slot recoil from the forces on the rest."""
    inverse_cube = _inverse_cube(chain, row + _CENTRE, offset)
    force = pull * load(chain.masses, (block, _OWN))
    force = Vec(sums_from(force.x), sums_from(force.y), sums_from(force.z))
    pull += offset * (inverse_cube * load(chain.masses, (block, _INNER)))
    pull += force * load(chain.masses, (block, _RECOIL))
    return pull, force, excess(proximity, row + _CENTRE, inverse_cube)


@inlined
def _kick_one_block(chain: JacobiChain, proximity: Proximity, phase: Array, time: float) -> Lanes:
    offset = load_vec(phase, (0, 0))
    place = _placed(offset, load(chain.masses, (0, _SHARE)))[0]
    pull, worst = _block_pull(chain, proximity, 0, place, load(chain.masses, (0, _OWN)))
    pull, _, central = _beyond_kepler(chain, proximity, 0, 0, offset, pull)
    store_vec(phase, (1, 0), load_vec(phase, (1, 0)) + pull * (time * load(chain.masses, (0, _PRESENT))))
    return larger(larger(0.0, worst), central)


@inlined
def _kick_blocks(chain: JacobiChain, proximity: Proximity, phase: Array, time: float) -> Lanes:
    blocks, rows = len(chain.masses), _SOURCES + len(chain.sources)
    before = after = Vec(0.0, 0.0, 0.0)
    worst = load(chain.masses, (0, _OWN)) * 0.0
    for block in range(blocks):
        place, centre = _placed(load_vec(phase, (0, block)), load(chain.masses, (block, _SHARE)))
        store_vec(chain.place, (block,), place + before)
        before += pick_vec(centre, WIDTH - 1)
    for block in range(blocks - 1, -1, -1):
        row, place = block * rows, load_vec(chain.place, (block,))
        pull, own = _block_pull(chain, proximity, row, place, load(chain.masses, (block, _OWN)))
        for source in range(len(chain.sources)):
            slot = chain.sources[source]
            if slot // WIDTH != block:
                offset = load_lane(chain.place, slot) - place
                inverse_cube = _inverse_cube(chain, row + _SOURCES + source, offset)
                worst = larger(worst, excess(proximity, row + _SOURCES + source, inverse_cube))
                pull += offset * (inverse_cube * load(chain.masses, (slot // WIDTH, _OWN, slot % WIDTH)))
        pull, force, central = _beyond_kepler(chain, proximity, row, block, load_vec(phase, (0, block)), pull)
        pull += after * load(chain.masses, (block, _RECOIL))
        after += pick_vec(force, 0)
        boost = pull * (time * load(chain.masses, (block, _PRESENT)))
        store_vec(phase, (1, block), load_vec(phase, (1, block)) + boost)
        worst = larger(larger(worst, own), central)
    return worst


@kernel
def orbit_in_one_block(
    chain: JacobiChain, proximity: Proximity, phase: Array, stages: Array, span: tuple[int, int]
) -> bool:
    """Like the kernels of `splitting`."""
    positions, velocities = phase[0], phase[1]
    for number in range(span[0], span[1]):
        for stage in range(len(stages)):
            drift(positions, velocities, 0, load(chain.masses, (0, _INNER)), stages[stage, 0])
            if not all_within(_kick_one_block(chain, proximity, phase, stages[stage, 1]), 0.0):
                proximity.alarm_steps[0] = number
                return False
    return True


@kernel
def orbit_in_blocks(
    chain: JacobiChain, proximity: Proximity, phase: Array, stages: Array, span: tuple[int, int]
) -> bool:
    positions, velocities = phase[0], phase[1]
    for number in range(span[0], span[1]):
        for stage in range(len(stages)):
            for block in range(len(chain.masses)):
                drift(positions, velocities, block, load(chain.masses, (block, _INNER)), stages[stage, 0])
            if not all_within(_kick_blocks(chain, proximity, phase, stages[stage, 1]), 0.0):
                proximity.alarm_steps[0] = number
                return False
    return True
