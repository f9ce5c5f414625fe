"""A scout runs ahead of a watched run on Wisdom-Holman, at a small part of the adaptive method's cost.

It can only vouch that nothing happens. Its path is a little off the true one, which would decide a graze and
which chaos would magnify. So it gives up on coming near any limit, or on a sign of chaos, and the adaptive
method goes on from its own last state. Every event is then found on the true path.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array
from orbits.nbody import scouting
from orbits.nbody.conservation import energy
from orbits.nbody.encounters import quickest_turns
from orbits.nbody.hierarchy import Hierarchy
from orbits.nbody.lanes import WIDTH, aligned_copy, aligned_zeros, blocks_for, from_lanes, in_lanes
from orbits.nbody.orbit_tree import OrbitTree
from orbits.nbody.scouting import ScoutNotes, StepGrid, TreeLanes, scout_ahead
from orbits.nbody.system import NOBODY, System
from orbits.nbody.tangent import Tangent, same_side
from orbits.nbody.taylor import TaylorState
from orbits.nbody.watching import RANGES, Samples, Watchlist, thin

MOST_BODIES = 200
LEAST_ORBITS = 20
"""Of the quickest body. For fewer, the adaptive method is done by the time that a scout is ready."""

_STEPS_PER_TURN = 6.5 * math.pi  # irrational, so as not to strobe an orbit
_MOST_STEPS_PER_ORBIT = 400
_FIRST_STEPS, _PAIR_STEPS_PER_CALL = 500, 5_000_000
# An inverse cube that never rises faster than this from kick to kick peaks within 4% of a kick's.
_JUMP = 1.6
_BERTH = 1.05  # times each distance that is watched for
_STRAIN = 0.25  # of an orbit's Kepler pull: the most that the kicks may carry
_STRAINED_TURN = 0.025  # that share × the quickest orbit's radians a step: the error goes as its square
_ENERGY_ERROR = 1e-8
_CHAOTIC_MEGNO, REGULAR_MEGNO = 4.0, 2.5  # the most on the way, and once a quarter of the way is gone
_SHEAR = 300.0  # the most that a regular orbit's change may grow, for each radian of the quickest one
_FAR_APART = 1e100


class ScoutReport(Enum):
    CLEAR = auto()
    """So far."""
    ARRIVED = auto()
    NEAR_A_LIMIT = auto()
    TOO_COARSE = auto()
    """A shorter step might do."""
    IRREGULAR = auto()


class ScoutPlan(NamedTuple):
    tree: OrbitTree
    period: float
    """The quickest orbit's."""
    step: float

    @staticmethod
    def of(system: System) -> "ScoutPlan":
        tree = OrbitTree.of(system)
        period, turn = tree.quickest_turns(system)
        return ScoutPlan(tree, period, min(turn, quickest_turns(system)[1]) / _STEPS_PER_TURN)

    def pays(self, time_left: float) -> bool:
        return self.period <= min(time_left / LEAST_ORBITS, self.step * _MOST_STEPS_PER_ORBIT)


class Scout:
    """Has its own copy of all that a run keeps, for the run to take over if it arrives."""

    def __init__(
        self,
        system: System,
        hierarchy: Hierarchy,
        plan: ScoutPlan,
        watch: Watchlist,
        tangent: Tangent,
        samples: Samples,
        until: float,
    ) -> None:
        self.plan, self._start, self._watch, self.until = plan, system, watch, until
        nudges = tangent.state.vectors(len(system.gm))
        self.tangent = tangent._replace(
            state=TaylorState.of(*nudges),
            squares=tangent.squares.copy(),
            growth=tangent.growth.copy(),
        )
        self.clock = watch.clock.copy()
        clock = self.clock[0]
        self.samples = Samples(*(np.zeros(column.shape) for column in samples))
        for ours, theirs in zip(self.samples, samples):
            ours[: clock["samples"]] = theirs[: clock["samples"]]
        while until >= len(samples.megno) * clock["interval"]:
            thin(self.samples, self.clock)
        self._first_sample, self._taken = int(clock["samples"]), -1
        start = float(clock["time"])
        self._steps = math.ceil((until - start) / plan.step)
        self._grid = StepGrid(start, (until - start) / self._steps, self.clock)
        self._lanes, self._found = (
            _tree_lanes(system.gm, plan.tree, hierarchy, tangent.leaders),
            _no_findings(len(system.gm)),
        )
        to_orbits, linked = plan.tree.to_orbits, same_side(len(system.gm), tangent.leaders)[1:]
        orbits = np.concatenate([to_orbits @ np.array(system[1:]), (to_orbits * linked) @ np.array(nudges)])
        self._states = aligned_zeros(2, len(scouting.STATE_ROWS), *self._lanes.pulls.shape[1:])
        self._states[0, :4] = in_lanes(orbits.swapaxes(0, 1)).swapaxes(0, 1)

    @property
    def time(self) -> float:
        return float(self.clock[0]["time"])

    def advance(self) -> ScoutReport:
        """Go on for a moment: at first a short one, since most trouble comes early."""
        most = _PAIR_STEPS_PER_CALL // self._lanes.voids.size
        span = self._taken, min(self._taken + min(max(_FIRST_STEPS, 3 * self._taken), most), self._steps)
        scout_ahead(self._lanes, self._found, self._states, self.tangent, self.samples, self._grid, span)
        self._taken = span[1]
        with np.errstate(all="ignore"):
            return self._review()

    def finish(self) -> System:
        """Once it has arrived: note its ranges in the watchlist, and give the system at the end."""
        bodies, clock = self._watch.bodies, self.clock[0]
        ranges = np.sqrt(self._found.ranges[:4].reshape(4, -1)[:, : len(bodies)].clip(min=0))
        for name, found, widest in zip(RANGES, ranges, (np.fmin, np.fmax) * 2):
            bodies[name] = widest(bodies[name], found)
        gm, rows = self._start.gm, slice(self._first_sample, clock["samples"])
        centre, drift = gm @ np.array(self._start[1:]) / gm.sum()
        elapsed = np.arange(rows.start, rows.stop) * clock["interval"] - self._grid.start
        self.samples.positions[rows] += (centre + drift * elapsed[:, None])[:, None]
        self.samples.velocities[rows] += drift
        clock["time"], clock["steps"] = self.until, clock["steps"] + self._steps
        positions, velocities = self._about_centre()
        return System(gm, positions + centre + drift * (self.until - self._grid.start), velocities + drift)

    def _about_centre(self) -> Array:
        orbits = from_lanes(self._states[0, :2].swapaxes(0, 1), len(self._start.gm) - 1)
        return np.asarray(self.plan.tree.to_bodies @ orbits.swapaxes(0, 1))

    def _review(self) -> ScoutReport:
        count, growth, arrived = len(self._start.gm), self.tangent.growth, self._taken == self._steps
        pairs = self._found.pairs[:3].reshape(3, count, -1)[..., : count - 1]
        doubt, strain = self._found.orbits.max(axis=(1, 2))
        if not (np.isfinite(self._states[0]).all() and strain < _STRAIN**2) or self._near_a_limit(pairs):
            return ScoutReport.NEAR_A_LIMIT
        sheared = math.log(_SHEAR * (1 + math.tau * self.time / self.plan.period))
        most = REGULAR_MEGNO if arrived else _CHAOTIC_MEGNO
        # Chaos can bring MEGNO down again for a while, so its last value is not enough.
        rows = self.clock[0]["samples"]
        megno = np.vstack([self.samples.megno[rows // 4 : rows if arrived else 0], growth["megno"]])
        if not ((megno <= most) & (growth["peak"] <= sheared)).all():
            return ScoutReport.IRREGULAR
        strained = math.sqrt(strain) * math.tau * self._grid.step / self.plan.period > _STRAINED_TURN
        hurried = doubt > 1 or pairs[scouting.JUMP].max() > _JUMP
        if strained or hurried or not self._energy_error() < _ENERGY_ERROR:
            return ScoutReport.TOO_COARSE
        return ScoutReport.ARRIVED if arrived else ScoutReport.CLEAR

    def _near_a_limit(self, inverse_cubes: Array) -> bool:
        gm, bodies, pairs = self._start.gm, self._watch.bodies, self._watch.pairs
        nearest, furthest = distances = np.zeros((2, len(gm), len(gm)))
        distances[:, :, 1:] = 1 / np.cbrt(inverse_cubes[:2])
        distances[:, :, 0] = distances[:, 0]
        np.fill_diagonal(furthest, 0.0)
        # No body is further from the centre of mass than its mean distance from all the mass.
        centre, drift = np.linalg.norm(gm @ np.array(self._start[1:]), axis=1)
        from_origin = (furthest @ gm + centre + drift * (self.time - self._grid.start)) / gm.sum()
        parents = bodies["parent"]
        reach = _BERTH * np.where(parents == NOBODY, from_origin, furthest[parents, np.arange(len(gm))])
        first, second = pairs["first"], pairs["second"]
        limits = np.maximum(pairs["contact"], pairs["hill"] * (reach[first] + reach[second]) / 2)
        return bool(
            (reach > bodies["stray_distance"]).any() or (nearest[first, second] < _BERTH * limits).any()
        )

    def _energy_error(self) -> float:
        """The worst of the present state and a few of the samples, about the centre of mass."""
        gm, last = self._start.gm, int(self.clock[0]["samples"])
        rows = slice(self._first_sample, last, max(1, (last - self._first_sample) // 32))
        start = np.array(self._start[1:])
        start -= (gm @ start / gm.sum())[:, None]
        states = zip(start, self._about_centre(), self.samples)
        total = energy(gm, *(np.concatenate([[first, now], column[rows]]) for first, now, column in states))
        return float(np.ptp(total) / abs(total[0])) if np.count_nonzero(gm) > 1 else 0.0


def _tree_lanes(gm: Array, tree: OrbitTree, hierarchy: Hierarchy, leaders: int) -> TreeLanes:
    def columns(matrix: Array) -> Array:
        return aligned_copy(in_lanes(matrix).swapaxes(0, 1))

    # The first body's acceleration is whatever conserves momentum.
    mixing = tree.to_orbits[:, 1:] - tree.to_orbits[:, :1] * gm[1:] / gm[0]
    blocks, placing = blocks_for(len(gm) - 1), tree.to_bodies[1:] - tree.to_bodies[0]
    linked = same_side(len(gm), leaders)[:, 1:]
    return TreeLanes(
        gm.copy(),
        in_lanes(tree.gm),
        columns(placing),
        columns(mixing),
        columns(tree.to_bodies),
        columns(placing * linked[1:]),
        columns(mixing * linked[1:]),
        columns(tree.to_bodies * linked),
        in_lanes(linked[0]),
        columns(hierarchy.relative(tree.to_bodies)),
        in_lanes(1 / np.where(hierarchy.gm > 0, hierarchy.gm, math.nan)),
        columns(_FAR_APART * np.eye(len(gm))[1:]),
        aligned_zeros(2, blocks + 1, 3, WIDTH),
        aligned_zeros(2, blocks, 3, WIDTH),
    )


def _no_findings(count: int) -> ScoutNotes:
    found = ScoutNotes(
        aligned_zeros(len(scouting.PAIR_ROWS), count, blocks_for(count - 1), WIDTH),
        aligned_zeros(len(scouting.RANGE_ROWS), blocks_for(count), WIDTH),
        aligned_zeros(len(scouting.ORBIT_ROWS), blocks_for(count - 1), WIDTH),
    )
    found.pairs[[scouting.TROUGH, scouting.LATEST]] = math.inf
    found.ranges[[scouting.NEAREST, scouting.ROUNDEST]] = math.inf
    return found
