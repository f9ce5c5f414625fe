"""Motion under mutual gravity, integrated on demand.

Time is cut into equal segments from the moment of release. Each is integrated from the end of its
neighbour, so the answer for any time is the same whatever was asked before. Only the segments' starting
states are kept for good.
"""

import functools
import math
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ballistics.kernels.vector import Array
from orbits.errors import InputError, plain
from orbits.nbody.integration import SingularEncounter
from orbits.nbody.system import System
from orbits.world.bodies import Body
from orbits.world.limits import SHORTEST_TURN
from orbits.world.tables import Records
from orbits.world.tight_pairs import integrate_until_tight, overlap, tight_pairs

KNOTS_PER_SEGMENT = 64
KNOTS_PER_RADIAN = 12
"""Of the quickest pair's motion. Quintic interpolation is then good to about 1e-9 of their distance."""
FEWEST_KNOTS_PER_RADIAN = 8
MOST_KNOTS = 4096
LEAST_SHARE = 1e-10
"""Of a segment, between knots: any less would be lost in the rounding of a late time."""
SKIPPED_SHARE = 1e-4
"""Of a segment, on either side of a meeting of centres. It doubles with each, so that they cannot go on."""
MOST_SEGMENTS = 200_000
MOST_TURNS = 2000
"""Of any pair round each other, within one segment."""
MOST_TURNS_IN_PLAY = 20
"""The same at the release. Only centres deep inside each other's ground come near it."""


class FreeMotion:
    def __init__(self, bodies: Sequence[Body], start: Records, time: float) -> None:
        self._bodies, self._time = bodies, time
        self._gm, self._radii = np.array([[body.gm, body.radius] for body in bodies]).T.copy()
        self._falling = np.array([not body.centre_of for body in bodies])
        self._centres = np.diag(self._falling * 1.0)
        """Each body's place from those of the falling ones: a focus stays at their centre of mass."""
        for body in bodies:
            marked = list(body.centre_of)
            self._centres[body.index, marked] = self._gm[marked] / self._gm[marked].sum()
        self._starts = {0: start}
        self._lock = threading.Lock()
        self._segment = functools.lru_cache(maxsize=256)(self._integrate_segment)
        self._window = functools.lru_cache(maxsize=4)(self._join_segments)
        quickest = float(self._quickest_times(start[None])[0])
        self._quickest_turn = math.tau * quickest
        self.span = quickest * KNOTS_PER_SEGMENT / KNOTS_PER_RADIAN if math.isfinite(quickest) else 1000.0

    def __reduce__(self) -> tuple[Any, ...]:
        """For `pickle` and `copy`, which cannot take the lock and need not take the caches."""
        return FreeMotion, (self._bodies, self._starts[0], self._time), {"_starts": self._starts}

    def require_playable(self) -> None:
        if self._quickest_turn < SHORTEST_TURN:
            raise InputError(
                f"moving freely, two bodies would swing round each other in {self._quickest_turn:.3g} s, "
                f"and must take at least {SHORTEST_TURN:g} s; slow them, lighten them or move them apart"
            )
        self._refuse_tight_pairs(self._starts[0], max(SHORTEST_TURN, self.span / MOST_TURNS_IN_PLAY))

    def knots(self, start: float, end: float) -> tuple[Array, Records]:
        """Times, and every body's MOTION at each, covering a span."""
        numbers = self.segments(start, end)
        with self._lock:
            return self._window(numbers.start, numbers.stop - 1)

    def segments(self, start: float, end: float) -> range:
        """The numbers of those that cover a span."""
        first, last = self._number(start), self._number(end)
        if max(-first, last) > MOST_SEGMENTS:
            raise InputError(f"this free world can be followed for {MOST_SEGMENTS * self.span:.3g} s at most")
        return range(first, last + 1)

    def segment(self, number: int) -> tuple[Array, Records]:
        with self._lock:
            return self._segment(number)

    @property
    def start(self) -> Records:
        """Every body's MOTION at the release."""
        return self._starts[0]

    def waypoint(self, t: float) -> tuple[int, Records] | None:
        """The number of the segment that holds a time, and its starting state; None in the first."""
        self.knots(t, t)
        number = self._number(t)
        return (number, self._starts[number]) if number > 0 else None

    def pass_through(self, number: int, start: Records) -> None:
        """Take a segment's starting state as given, before anything from there on has been asked for."""
        self._starts[number] = start

    def remoteness(self, t: float) -> int:
        """How many segments lie between a time and the last known state on the way to it."""
        number = self._number(t)
        return min(abs(number - known) for known in self._starts if min(number, 0) <= known <= max(number, 0))

    def _number(self, t: float) -> int:
        return math.floor((t - self._time) / self.span)

    def _join_segments(self, first: int, last: int) -> tuple[Array, Records]:
        segments = [self._segment(number) for number in range(first, last + 1)]
        # Neighbours share the knot between them.
        parts = [segments[0]] + [(times[1:], knots[1:]) for times, knots in segments[1:]]
        return np.concatenate([times for times, _ in parts]), np.concatenate([knots for _, knots in parts])

    def _integrate_segment(self, number: int) -> tuple[Array, Records]:
        direction = 1 if number >= 0 else -1
        near = known = number if number >= 0 else number + 1
        while known not in self._starts:
            known -= direction
        for edge in range(known, near, direction):
            self._starts[edge + direction] = self._leap(self._starts[edge], direction)
        shares, knots = self._fly(self._starts[near], direction)
        self._starts.setdefault(near + direction, knots[-1].copy())
        knots["acceleration"] = self._centres @ self._pulls(knots["position"])
        return self._time + self.span * (near + direction * shares[::direction]), knots[::direction]

    def _leap(self, start: Records, direction: int) -> Records:
        """A segment's last knot alone. Which others are asked for does not change it."""
        self._refuse_tight_pairs(start, self.span / MOST_TURNS)
        try:
            return np.array(self._flown(start, np.array([direction * self.span]))[0])
        except SingularEncounter:
            return np.array(self._fly(start, direction)[1][-1])

    def _flown(self, start: Records, elapsed: Array) -> Records:
        """Knots at some times after one."""
        radii, centres = self._radii[self._falling], self._centres[:, self._falling]
        flown = integrate_until_tight(self._system(start), radii, elapsed, self.span / MOST_TURNS)
        knots = np.repeat(start[None], len(elapsed), axis=0)
        knots["position"], knots["velocity"] = centres @ flown
        return knots

    def _system(self, state: Records) -> System:
        falling = state[self._falling]
        return System.checked(self._gm[self._falling], falling["position"], falling["velocity"])

    def _fly(self, start: Records, direction: int) -> tuple[Array, Records]:
        """One segment's knots, and how far through it each is. They crowd together round an encounter."""
        self._refuse_tight_pairs(start, self.span / MOST_TURNS)
        shares = np.linspace(0, 1, KNOTS_PER_SEGMENT + 1)
        while True:
            knots = np.repeat(start[None], len(shares), axis=0)
            self._fill(knots, direction * self.span * shares)
            quickest = self._quickest_times(knots)
            radians = np.diff(shares) * self.span / np.minimum(quickest[:-1], quickest[1:])
            sparse = np.flatnonzero((radians * FEWEST_KNOTS_PER_RADIAN > 1) & (np.diff(shares) > LEAST_SHARE))
            if not len(sparse) or len(shares) > MOST_KNOTS:
                return shares, knots
            shares = np.insert(shares, sparse + 1, (shares[sparse] + shares[sparse + 1]) / 2)

    def _refuse_tight_pairs(self, start: Records, shortest_turn: float) -> None:
        """Any that form later within each other's ground are stepped over, like a meeting of centres."""
        system, rows = self._system(start), np.flatnonzero(self._falling)
        for pair in tight_pairs(system, shortest_turn):
            if start is self.start or not overlap(system, self._radii[rows], pair):
                first, second = (plain(self._bodies[rows[index]].name) for index in pair)
                distance = math.dist(*system.positions[list(pair)])
                raise InputError(
                    f"the centres of {first} and {second}, {distance:.3g} m apart, circle each other "
                    f"too fast to follow: a turn must take at least {shortest_turn:.3g} s"
                )

    def _fill(self, knots: Records, times: Array) -> None:
        """Integrate from the first knot through the rest, stepping over any head-on meeting of centres."""
        state, now, row, skip = knots[0], 0.0, 1, SKIPPED_SHARE * times[-1]
        while row < len(knots):
            try:
                knots[row:] = self._flown(state, times[row:] - now)
                return
            except SingularEncounter as met:
                edge = now + met.time - skip if abs(met.time) > abs(skip) else now
                reached = max(int(np.searchsorted(abs(times), abs(edge))), row)
                flown = self._flown(state, np.append(times[row:reached], edge) - now)
                knots[row:reached], state = flown[:-1], self._past(flown[-1], met.bodies, 2 * skip)
                now, skip = edge + 2 * skip, 2 * skip
                row = max(int(np.searchsorted(abs(times), abs(now), "right")), reached)
                knots[reached:row] = state

    def _past(self, state: Records, pair: tuple[int, int], seconds: float) -> Records:
        """From just before two centres meet to as long after: by symmetry, they have changed sides."""
        rows = np.flatnonzero(self._falling)[list(pair)]
        position, velocity, shares = (
            state["position"],
            state["velocity"],
            self._gm[rows] / self._gm[rows].sum(),
        )
        across = 2 * shares @ position[rows] - position[rows] + seconds * shares @ velocity[rows]
        position += velocity * seconds
        position[rows] = across
        return state

    def _pulls(self, positions: Array) -> Array:
        """Every body's acceleration, for (knots, bodies, 3) positions.

        It is softened only well past a touch, and alike for both, so that a merger has the true momenta.
        """
        pulls = np.zeros_like(positions)
        for body in np.flatnonzero(self._gm):
            offsets = positions[:, [body]] - positions
            least = (self._radii + self._radii[body])[:, None] / 2
            distances = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), least)
            pulls += offsets * (self._gm[body] / (distances * distances * distances))
        return pulls

    def _quickest_times(self, knots: Records) -> Array:
        """At each knot, the least time in which any pair that attracts swings through a radian."""
        position, velocity = knots["position"], knots["velocity"]
        quickest = np.full(len(knots), math.inf)
        for body in np.flatnonzero(self._gm):
            distance = np.linalg.norm(position - position[:, [body]], axis=2)
            distance = np.maximum(distance, self._radii + self._radii[body])
            speed = np.linalg.norm(velocity - velocity[:, [body]], axis=2)
            times = distance / np.maximum(speed, np.sqrt((self._gm + self._gm[body]) / distance))
            times[:, body] = times[:, ~self._falling] = math.inf
            quickest = np.minimum(quickest, times.min(axis=1))
        return quickest
