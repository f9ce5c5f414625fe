"""What happens in a run: the limits that it is watched for, and what it means when one is reached."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from orbits.errors import plain
from orbits.lab.stability.verdicts.escape import distances_from_parents, has_escaped, stray_distances
from orbits.lab.stability.verdicts.grazing import follow_passage
from orbits.lab.stability.verdicts.release import SMALL_SHARE, Release
from orbits.lab.stability.verdicts.surfaces import passage_ahead
from orbits.nbody.convoy import Convoy
from orbits.nbody.system import NOBODY, Records
from orbits.nbody.watched_run import WatchedRun
from orbits.nbody.watching import PAIR, Halt
from orbits.units import WorldUnits

EventKind = Literal["collision", "encounter", "escape", "scattering"]

_ASK_AGAIN = 1.1  # times the distance at which a stray had not yet escaped
_MOST_TURNS = 16
_VERBS = {
    "collision": "collide",
    "encounter": "come within a mutual Hill radius",
    "escape": "escapes",
    "scattering": "is scattered",
}


@dataclass(frozen=True)
class StabilityEvent:
    kind: EventKind
    time: float
    bodies: tuple[str, ...]

    def __str__(self) -> str:
        return self.told_in(WorldUnits())

    def told_in(self, units: WorldUnits) -> str:
        return f"{' and '.join(map(plain, self.bodies))} {_VERBS[self.kind]} at {when(self.time, units)}"


def when(time: float, units: WorldUnits) -> str:
    return units.show(time, "time", 6)


class EventDetector:
    """Watches the bodies from `first` on, and every pair that holds one of them."""

    def __init__(self, release: Release, first: int, duration: float) -> None:
        self._release, self._duration = release, duration
        tracers = not release.system.gm[first]
        self.run = WatchedRun(
            release.system, release.hierarchy, _pairs(release, first), duration, tracers=tracers
        )
        self.run.bodies["parent"] = release.parents
        self.run.bodies["stray_distance"][first:] = stray_distances(release)[first:]
        self.convoy: Convoy | None = None
        self._skimming: dict[int, float] = {}
        """The pairs that are among each other's hills, and when to look at each again."""
        self._turns: dict[int, int] = {}
        """How far ahead the last look at each of those went."""

    def lead(self, tracers: "EventDetector") -> None:
        """Take a run of tracers along, as far as that changes nothing here."""
        self.convoy = Convoy(self.run, tracers.run)

    def advance(self, until: float) -> tuple[Halt, list[StabilityEvent]]:
        """Go on for a while. The limit behind a halt is lifted, so that the run can go on from it."""
        run, events = self.run, []
        halt = (self.convoy or run).advance(min([until, *self._skimming.values()]))
        if halt == Halt.ENCOUNTER:
            run.pairs["hill"][run.culprit] = 0
            events.append(self._event("encounter", *self._members(run.culprit)))
        elif halt == Halt.CONTACT:
            self._skimming[run.culprit] = run.time
        elif halt == Halt.STUCK:
            first, second = run.closest_pair
            contact = self._release.surfaces[first].body.radius + self._release.surfaces[second].body.radius
            if math.dist(run.system.positions[first], run.system.positions[second]) <= contact:
                events.append(self._event("collision", first, second))
        elif halt == Halt.STRAYED:
            events += self._escapes()
        for pair in [pair for pair, due in self._skimming.items() if due <= run.time]:
            del self._skimming[pair]
            if not run.bodies["dropped"][self._members(pair)].any() and self._touches(pair):
                events.append(self._event("collision", *self._members(pair)))
        return halt, events

    def _touches(self, pair: int) -> bool:
        """If not, the pair is looked at again: soon, or when it is next within reach of the peaks."""
        run, members = self.run, self._members(pair)
        first, second = (self._release.surfaces[body] for body in members)
        if not (first.shape or second.shape):
            return True
        run.pairs["contact"][pair] = peaks = first.top + second.top
        if math.dist(*run.system.positions[members]) > peaks * (1 + 1e-6):
            self._turns.pop(pair, None)
            return False
        run.pairs["contact"][pair] = 0
        # A moon may never leave the hills, and each look has its cost.
        self._turns[pair] = turns = min(2 * self._turns.get(pair, 0), _MOST_TURNS) or 1
        passage = passage_ahead(run.system, members, run.time, turns, self._duration)
        self._skimming[pair], _ = follow_passage(first.ground, second.ground, passage, self._release.epoch)
        return self._skimming[pair] == run.time

    def _escapes(self) -> Iterator[StabilityEvent]:
        limits = self.run.bodies["stray_distance"]
        distances = distances_from_parents(self._release, self.run.system.positions)
        for body in sorted({self.run.culprit, *np.flatnonzero(distances > limits).tolist()}):
            limits[body] = _ASK_AGAIN * distances[body]
            if has_escaped(self._release, self.run.system, body):
                yield self._event("escape", body)

    def _members(self, pair: int) -> list[int]:
        return [int(self.run.pairs[end][pair]) for end in ("first", "second")]

    def _event(self, kind: EventKind, *bodies: int) -> StabilityEvent:
        return StabilityEvent(kind, self.run.time, tuple(self._release.names[body] for body in bodies))


def _pairs(release: Release, least_second: int) -> Records:
    gm, parents = release.system.gm, release.parents
    first, second = np.triu_indices(len(gm), 1)
    pairs = np.zeros(len(first), PAIR)
    pairs["first"], pairs["second"] = first, second
    bounds = np.array([surface.bound for surface in release.surfaces])
    pairs["contact"] = bounds[first] + bounds[second]
    small = (parents != NOBODY) & (gm < SMALL_SHARE * gm[parents])
    siblings = small[first] & small[second] & (parents[first] == parents[second])
    pairs["hill"][siblings] = np.cbrt((gm[first] + gm[second])[siblings] / (3 * gm[parents[first[siblings]]]))
    return pairs[second >= least_second]
