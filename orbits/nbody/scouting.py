"""The scout's kernel: Wisdom-Holman on an `OrbitTree`, with its tangent map and the orbits in the lanes.

The kicks follow Simpson's rule (SBAB₂ of Laskar & Robutel 2001). That is as good as a corrector at every
step's end, where the state can so be read as it stands. Vectors are (block, 3, lane), and a matrix is
(column, block, lane).
"""

from typing import NamedTuple

from ballistics.kernels import inlined, jitable, kernel
from ballistics.kernels.vector import ZERO, Array, Vec, cross, dot
from orbits.nbody.kepler import conic_through, moved, quick_arc, varied
from orbits.nbody.lanes import (
    WIDTH,
    Lanes,
    inverse_root,
    larger,
    load,
    load_lane,
    load_vec,
    rough_reciprocal,
    smaller,
    store,
    store_rows,
    store_vec,
)
from orbits.nbody.system import Records
from orbits.nbody.tangent import Tangent, measure_growth
from orbits.nbody.watching import Samples

POSITION, VELOCITY, SHIFT, BOOST, _PULL, _VARIED_PULL = STATE_ROWS = range(6)
# A pair's inverse cube at its greatest and least, its greatest rise, and what is needed to find those.
PEAK, TROUGH, JUMP, LATEST, _MIDWAY, _AT_END = PAIR_ROWS = range(6)
# Squares, about each body's hosts.
NEAREST, FURTHEST, ROUNDEST, FLATTEST, _SQUARE, _RISING = RANGE_ROWS = range(6)
DOUBT, STRAIN = ORBIT_ROWS = range(2)
_STEPS_PER_MEASURE = 5


class TreeLanes(NamedTuple):
    body_gm: Array
    orbit_gm: Array
    placing: Array
    """From orbits to each later body's position, relative to the first."""
    mixing: Array
    """From those bodies' accelerations to the orbits'."""
    to_bodies: Array
    varied_placing: Array
    """These four are for the tangent, which may hide the leaders' change from the rest."""
    varied_mixing: Array
    varied_to_bodies: Array
    sees_leaders: Array
    from_hosts: Array
    """From orbits to each body's offset from its hosts."""
    inverse_host_gm: Array
    voids: Array
    """(body, block, lane): added to squared distances, and vast between a body and itself."""
    places: Array
    """Scratch: positions and then their changes, each after a block of zeros for the first body."""
    pulls: Array


class ScoutNotes(NamedTuple):
    pairs: Array
    """(PAIR_ROWS, body, block, lane), where the lanes hold the bodies after the first."""
    ranges: Array
    """(RANGE_ROWS, block, lane)"""
    orbits: Array
    """(ORBIT_ROWS, block, lane): the drift's greatest doubt, and the square of kick over Kepler pull."""


class StepGrid(NamedTuple):
    start: float
    step: float
    clock: Records


@inlined
def _product(matrix: Array, vectors: Array, block: int) -> Vec:
    total = load_lane(vectors, 0) * load(matrix, (0, block))
    for column in range(1, len(matrix)):
        total += load_lane(vectors, column) * load(matrix, (column, block))
    return total


@inlined
def _attraction(offset: Vec, change: Vec, gm: float, void: Lanes) -> tuple[Vec, Vec, Lanes]:
    """The pull toward `offset`, what a change of that does to it, and the inverse cube."""
    inverse = inverse_root(dot(offset, offset) + void)
    square = inverse * inverse
    strength = square * (inverse * gm)
    tide = change - offset * (3.0 * square * dot(offset, change))
    return offset * strength, tide * strength, square * inverse


@inlined
def _drift(tree: TreeLanes, found: ScoutNotes, state: Array, time: float) -> None:
    for block in range(len(tree.orbit_gm)):
        start = load_vec(state, (POSITION, block)), load_vec(state, (VELOCITY, block))
        change = load_vec(state, (SHIFT, block)), load_vec(state, (BOOST, block))
        conic = conic_through(start[0], start[1], load(tree.orbit_gm, (block,)))
        arc = quick_arc(conic, time)
        after = moved(start[0], start[1], conic, arc.g1, arc.g2) + varied(start, change, conic, arc)
        for row in range(4):
            store_vec(state, (row, block), after[row])
        store(found.orbits, (DOUBT, block), larger(load(found.orbits, (DOUBT, block)), arc.doubt))


@inlined
def _find_pulls(tree: TreeLanes, state: Array, inverse_cubes: Array) -> None:
    """All that the Kepler orbits leave out."""
    blocks, places, changes = len(tree.orbit_gm), tree.places[0], tree.places[1]
    for block in range(blocks):
        store_vec(places, (block + 1,), _product(tree.placing, state[POSITION], block))
        store_vec(changes, (block + 1,), _product(tree.varied_placing, state[SHIFT], block))
    for block in range(blocks):
        place, change = load_vec(places, (block + 1,)), load_vec(changes, (block + 1,))
        sees = load(tree.sees_leaders, (block,))
        pull = tide = ZERO * sees
        for body in range(len(tree.body_gm)):
            offset, shift = load_lane(places, body + WIDTH - 1), load_lane(changes, body + WIDTH - 1)
            one = _attraction(
                offset - place, shift * sees - change, tree.body_gm[body], load(tree.voids, (body, block))
            )
            pull, tide = pull + one[0], tide + one[1]
            store(inverse_cubes, (body, block), one[2])
        store_vec(tree.pulls, (0, block), pull)
        store_vec(tree.pulls, (1, block), tide)
    for block in range(blocks):
        offset, change = load_vec(state, (POSITION, block)), load_vec(state, (SHIFT, block))
        kepler = _attraction(offset, change, load(tree.orbit_gm, (block,)), 0.0)
        store_vec(state, (_PULL, block), _product(tree.mixing, tree.pulls[0], block) + kepler[0])
        store_vec(
            state, (_VARIED_PULL, block), _product(tree.varied_mixing, tree.pulls[1], block) + kepler[1]
        )


@inlined
def _step(tree: TreeLanes, found: ScoutNotes, state: Array, length: float) -> None:
    """The pulls at its start are those that the last step left."""
    for node in range(3):
        if node:
            _drift(tree, found, state, 0.5 * length)
            _find_pulls(tree, state, found.pairs[LATEST + node])
        kick = length * (2 / 3 if node == 1 else 1 / 6)
        for block in range(len(tree.orbit_gm)):
            for row, rate in ((VELOCITY, _PULL), (BOOST, _VARIED_PULL)):
                store_vec(
                    state, (row, block), load_vec(state, (row, block)) + load_vec(state, (rate, block)) * kick
                )


@inlined
def _note_pairs(tree: TreeLanes, found: ScoutNotes, state: Array) -> None:
    notes = found.pairs
    for block in range(len(tree.orbit_gm)):
        for body in range(len(tree.body_gm)):
            midway, end = load(notes, (_MIDWAY, body, block)), load(notes, (_AT_END, body, block))
            before = load(notes, (LATEST, body, block))
            jump = larger(midway * rough_reciprocal(before), end * rough_reciprocal(midway))
            store(notes, (PEAK, body, block), larger(load(notes, (PEAK, body, block)), larger(midway, end)))
            store(notes, (TROUGH, body, block), smaller(load(notes, (TROUGH, body, block)), end))
            store(notes, (JUMP, body, block), larger(load(notes, (JUMP, body, block)), jump))
            store(notes, (LATEST, body, block), end)
        offset = load_vec(state, (POSITION, block))
        share = load_vec(state, (_PULL, block)) * (
            dot(offset, offset) * rough_reciprocal(load(tree.orbit_gm, (block,)))
        )
        store(found.orbits, (STRAIN, block), larger(load(found.orbits, (STRAIN, block)), dot(share, share)))


@inlined
def _widen(ranges: Array, row: int, block: int, value: Lanes) -> None:
    store(ranges, (row, block), smaller(load(ranges, (row, block)), value))
    store(ranges, (row + 1, block), larger(load(ranges, (row + 1, block)), value))


@inlined
def _note_ranges(tree: TreeLanes, ranges: Array, state: Array, length: float, at_start: bool) -> None:
    for block in range(len(tree.inverse_host_gm)):
        offset = _product(tree.from_hosts, state[POSITION], block)
        motion = _product(tree.from_hosts, state[VELOCITY], block)
        square, rising = dot(offset, offset), 2.0 * length * dot(offset, motion)
        # An apsis is on the cubic through both ends, where their slopes put it. Without one this is an end.
        first, slope = load(ranges, (_SQUARE, block)), load(ranges, (_RISING, block))
        at = smaller(1.0, larger(0.0, slope * rough_reciprocal(slope - rising)))
        bulge = (slope - (square - first)) * (1.0 - at) - (rising - (square - first)) * at
        if not at_start:
            _widen(ranges, NEAREST, block, first + at * (square - first + (1.0 - at) * bulge))
        _widen(ranges, NEAREST, block, square)
        apse = cross(motion, cross(offset, motion)) * load(tree.inverse_host_gm, (block,))
        apse -= offset * inverse_root(square)
        _widen(ranges, ROUNDEST, block, dot(apse, apse))
        store(ranges, (_SQUARE, block), square)
        store(ranges, (_RISING, block), rising)


@jitable
def _export(matrix: Array, orbits: Array, bodies: Array) -> None:
    for block in range(matrix.shape[1]):
        store_rows(bodies, block, _product(matrix, orbits, block))


@kernel
def scout_ahead(
    tree: TreeLanes,
    found: ScoutNotes,
    states: Array,
    tangent: Tangent,
    samples: Samples,
    grid: StepGrid,
    span: tuple[int, int],
) -> None:
    """Take the steps numbered in `span`. Step −1 has no length, and finds the first pulls.

    `states` is the live one, and a spare on which samples branch off.
    """
    clock, live = grid.clock[0], states[0]
    number = span[0]
    while number < span[1]:
        length, row = grid.step if number >= 0 else 0.0, clock["samples"]
        due = row * clock["interval"] - (grid.start + number * grid.step)
        sampling = number >= 0 and due <= length and row < len(samples.megno)
        state = states[1] if sampling else live
        for part in range(len(live) if sampling else 0):
            for block in range(len(tree.orbit_gm)):
                store_vec(state, (part, block), load_vec(live, (part, block)))
        _step(tree, found, state, due if sampling else length)
        if sampling:
            _export(tree.to_bodies, state[POSITION], samples.positions[row])
            _export(tree.to_bodies, state[VELOCITY], samples.velocities[row])
            for index in range(len(tangent.growth)):
                samples.megno[row, index] = tangent.growth[index]["megno"]
            clock["samples"] += 1
            continue
        _note_pairs(tree, found, live)
        _note_ranges(tree, found.ranges, live, grid.step, number < 0)
        number += 1
        if number % _STEPS_PER_MEASURE == 0 or number == span[1]:
            for block in range(len(tangent.squares)):
                store_vec(
                    tangent.state.position, (block,), _product(tree.varied_to_bodies, live[SHIFT], block)
                )
                store_vec(
                    tangent.state.velocity, (block,), _product(tree.varied_to_bodies, live[BOOST], block)
                )
            end = grid.start + number * grid.step
            if end > clock["time"] or clock["steps"] == 0:
                measure_growth(tangent, clock["time"], end)
            clock["time"] = end
