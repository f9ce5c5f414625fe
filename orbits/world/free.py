"""Motion under mutual gravity, integrated on demand.

Time is cut into equal segments from the moment of release. Each is integrated from the end of its
neighbour, so the answer for any time is the same whatever was asked before. Only the segments' starting
states are kept for good.
"""

import functools
import math
import threading

import numpy as np

from ballistics.vector import Array
from orbits.errors import InputError
from orbits.nbody.integration import SingularEncounter, integrate
from orbits.world.tables import MOTION, Records

KNOTS_PER_SEGMENT = 64
KNOTS_PER_RADIAN = 12
"""Of the quickest pair's motion. Quintic interpolation is then good to 1e-11 of their distance."""
MOST_REFINEMENT = 64
MOST_SEGMENTS = 200_000


class FreeMotion:
    def __init__(self, gm: Array, radii: Array, start: Records, time: float) -> None:
        self._gm, self._radii, self._time = gm, radii, time
        self._pairs = np.nonzero(np.triu(np.add.outer(gm, gm) > 0, k=1))
        self._starts = {0: start}
        self._lock = threading.Lock()
        self._segment = functools.lru_cache(maxsize=256)(self._integrate_segment)
        self._window = functools.lru_cache(maxsize=4)(self._join_segments)
        quickest = self._quickest_time(start)
        self.span = quickest * KNOTS_PER_SEGMENT / KNOTS_PER_RADIAN if math.isfinite(quickest) else 1000.0

    def knots(self, start: float, end: float) -> tuple[Array, Records]:
        """Times, and every body's MOTION at each, covering a span."""
        first, last = (math.floor((t - self._time) / self.span) for t in (start, end))
        if max(-first, last) > MOST_SEGMENTS:
            raise InputError(f"this free world can be followed for {MOST_SEGMENTS * self.span:.3g} s at most")
        with self._lock:
            return self._window(first, last)

    def waypoint(self, t: float) -> tuple[int, Records] | None:
        """The number of the segment that holds a time, and its starting state; None in the first."""
        self.knots(t, t)
        number = math.floor((t - self._time) / self.span)
        return (number, self._starts[number]) if number > 0 else None

    def pass_through(self, number: int, start: Records) -> None:
        """Take a segment's starting state as given, before anything from there on has been asked for."""
        self._starts[number] = start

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
        for edge in range(known, near + direction, direction):
            knots = self._fly(self._starts[edge], direction)
            self._starts.setdefault(edge + direction, knots[-1].copy())
        return self._time + self.span * np.linspace(number, number + 1, len(knots)), knots[::direction]

    def _fly(self, start: Records, direction: int) -> Records:
        """One segment's knots, closer together if an encounter needs it. Backwards is forwards in reverse."""
        start = start.copy()
        start["velocity"] *= direction
        knots = self._knots_from(start, KNOTS_PER_SEGMENT)
        crowding = self.span / KNOTS_PER_SEGMENT * KNOTS_PER_RADIAN / self._quickest_time(knots)
        if crowding > 2:
            knots = self._knots_from(start, KNOTS_PER_SEGMENT * min(math.ceil(crowding), MOST_REFINEMENT))
        knots["velocity"] *= direction
        return knots

    def _knots_from(self, start: Records, count: int) -> Records:
        knots = np.zeros((count + 1, len(start)), MOTION)
        knots[0] = start
        self._fill(knots, self.span / count)
        knots["acceleration"] = [self._pull(positions) for positions in knots["position"]]
        return knots

    def _fill(self, knots: Records, step: float) -> None:
        """Integrate from the first knot through the rest, stepping over any head-on meeting of centres."""
        position, velocity = knots[0]["position"], knots[0]["velocity"]
        try:
            flown = integrate(self._gm, position, velocity, step * np.arange(1, len(knots)))
        except SingularEncounter:
            if len(knots) == 2:
                knots[1]["position"], knots[1]["velocity"] = position + velocity * step, velocity
            else:
                self._fill(knots[: len(knots) // 2 + 1], step)
                self._fill(knots[len(knots) // 2 :], step)
        else:
            knots["position"][1:], knots["velocity"][1:] = flown.positions, flown.velocities

    def _pull(self, positions: Array) -> Array:
        offsets = positions - positions[:, None]
        distances = np.maximum(np.linalg.norm(offsets, axis=2), self._radii)
        return np.asarray(np.einsum("ij,ijk->ik", self._gm / distances**3, offsets))

    def _quickest_time(self, motions: Records) -> float:
        """The least time in which any pair that attracts swings through a radian."""
        i, j = self._pairs
        position, velocity = motions["position"], motions["velocity"]
        distance = np.linalg.norm(position[..., i, :] - position[..., j, :], axis=-1)
        distance = np.maximum(distance, self._radii[i] + self._radii[j])
        speed = np.linalg.norm(velocity[..., i, :] - velocity[..., j, :], axis=-1)
        speed = np.maximum(speed, np.sqrt((self._gm[i] + self._gm[j]) / distance))
        return float((distance / speed).min(initial=math.inf))
