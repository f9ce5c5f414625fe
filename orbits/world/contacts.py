"""When the grounds of two free bodies next touch.

The search goes from knot to knot of the ephemeris, so its answer does not depend on when it is asked.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, Array, unit
from orbits.world.bodies import Body
from orbits.world.frames import Frame, local_point, unrotate
from orbits.world.free import FreeMotion
from orbits.world.tables import Records
from orbits.world.terrain import Terrain

LEAST_GRAZE = 1e-3
"""Of the smaller radius: a shallower graze may be missed."""
MOST_LOOKS = 10_000
"""Between two knots. The least stride grows with their number, so that a long skim comes to an end."""
HALVINGS = 30
BATCH = 10_000
"""Pairs times knots."""
MOST_REMEMBERED = 1024
"""Segments."""


class Contact(NamedTuple):
    time: float
    first: int
    second: int


class Surfaces(Protocol):
    """A world, as the search sees one."""

    bodies: tuple[Body, ...]

    @property
    def terrains(self) -> tuple[Terrain, ...]: ...

    @property
    def summits(self) -> list[float]: ...

    def frame(self, name: str, t: float) -> Frame: ...

    def ground(self, name: str, directions: Array) -> Records: ...


class _Passage(NamedTuple):
    """From one knot to the next, in which a pair may touch."""

    start: float
    end: float
    first: int
    second: int
    speed: float
    """Their centres close no faster."""


class ContactSearch:
    def __init__(self, world: Surfaces, motion: FreeMotion, solid: Sequence[int]) -> None:
        """Only the bodies listed as `solid` can touch."""
        self._world, self._motion = world, motion
        self._pairs = np.array(solid, np.int64)[np.array(np.triu_indices(len(solid), 1))]
        self._tops = np.array(world.summits)
        self._passages: dict[int, list[_Passage]] = {}
        self._touches: dict[_Passage, float] = {}

    def first(self, start: float, end: float) -> Contact | None:
        """The first between two times. A pair that already touches does so at `start`."""
        found = None
        for segment in self._motion.segments(start, end):
            for passage in self._passages_in(segment):
                if passage.start > (found.time if found else end):
                    break
                if passage.end >= start and (time := self._touch(passage)) <= end:
                    contact = Contact(max(time, start), passage.first, passage.second)
                    found = min(contact, found or contact)
            if found:
                break
        return found

    def _passages_in(self, segment: int) -> list[_Passage]:
        if segment not in self._passages:
            if len(self._passages) >= MOST_REMEMBERED:
                self._passages, self._touches = {}, {}
            self._passages[segment] = sorted(self._near(*self._motion.segment(segment)))
        return self._passages[segment]

    def _near(self, times: Array, knots: Records) -> list[_Passage]:
        """Where a pair's chord, with room for its path's bend, comes within reach of their peaks."""
        found, steps, batch = [], np.diff(times)[:, None], max(BATCH // len(times), 1)
        motions = np.stack([knots[field] for field in ("position", "velocity", "acceleration")])
        for row in range(0, self._pairs.shape[1], batch):
            firsts, seconds = self._pairs[:, row : row + batch]
            relative = motions.take(seconds, axis=2) - motions.take(firsts, axis=2)
            offsets, sizes = relative[0], np.sqrt(np.vecdot(relative[1:], relative[1:]))
            speeds, pulls = np.maximum(sizes[:, :-1], sizes[:, 1:])
            starts, chords = offsets[:-1], np.diff(offsets, axis=0)
            along = np.clip(-np.vecdot(starts, chords) / np.maximum(np.vecdot(chords, chords), 1e-300), 0, 1)
            nearest = np.linalg.norm(starts + along[..., None] * chords, axis=2)
            near = nearest - pulls * steps**2 / 4 <= self._tops[firsts] + self._tops[seconds]
            for knot, pair in np.argwhere(near).tolist():
                start, end = times[knot : knot + 2].tolist()
                speed = float(speeds[knot, pair] + pulls[knot, pair] * (end - start))
                found.append(_Passage(start, end, int(firsts[pair]), int(seconds[pair]), speed))
        return found

    def _touch(self, passage: _Passage) -> float:
        if passage not in self._touches:
            self._touches[passage] = self._advance(passage)
        return self._touches[passage]

    def _advance(self, passage: _Passage) -> float:
        """Skip ahead by the time that the gap would take to close. Infinity if it never does."""
        pair = self._world.bodies[passage.first], self._world.bodies[passage.second]
        hills = sum(abs(body.spin_rate) * self._tops[body.index] for body in pair if body.detail)
        speed, graze = max(passage.speed + hills, 1e-300), LEAST_GRAZE * min(body.radius for body in pair)
        clear, time, looks = passage.start, passage.start, 0
        while (gap := self._gap(*pair, time)) > 0:
            if time >= passage.end:
                return math.inf
            looks += 1
            least = max((passage.end - passage.start) * (looks / MOST_LOOKS) ** 4, math.ulp(time))
            clear, time = time, min(time + max(max(gap, graze) / speed, least), passage.end)
        return _first_true(lambda t: self._gap(*pair, t) <= 0, float(clear), float(time))

    def _gap(self, first: Body, second: Body, t: float) -> float:
        """At most the distance between two grounds, and not above 0 if they touch."""
        here, there = (self._world.frame(body.name, t) for body in (first, second))
        distance, peaks = math.dist(here.origin, there.origin), self._tops[[first.index, second.index]].sum()
        relief, overlap = peaks - first.radius - second.radius, first.radius + second.radius - distance
        if overlap >= 0:
            return -overlap
        if distance - peaks >= 0.25 * relief:
            return float(distance - peaks)
        return min(
            self._clearance(first, here, second, there, 0.25 * relief),
            self._clearance(second, there, first, here, 0.25 * relief),
        )

    def _clearance(self, body: Body, frame: Frame, other: Body, other_frame: Frame, most: float) -> float:
        """From a body's corners, and its ground that faces the other, to the other's ground."""
        world, centre = self._world, local_point(frame, other_frame.origin)
        toward, corners = np.array([unit(centre)]), world.terrains[body.index].vertices
        offsets = np.concatenate([corners, toward * world.ground(body.name, toward)["radius"]]) - centre
        distances = np.sqrt(np.vecdot(offsets, offsets))
        near = distances < self._tops[other.index] + most
        turned = _axes(frame).T @ _axes(other_frame)
        ground = world.ground(other.name, offsets[near] / distances[near, None] @ turned)["radius"]
        return float((distances[near] - ground).min(initial=most) * world.terrains[other.index].flatness)


def _axes(frame: Frame) -> Array:
    """A row in world axes, times this, is in the frame's."""
    return np.array([unrotate(frame.attitude, axis) for axis in (X_AXIS, Y_AXIS, Z_AXIS)])


def _first_true(holds: Callable[[float], bool], before: float, after: float) -> float:
    for _ in range(HALVINGS if before < after else 0):
        middle = (before + after) / 2
        before, after = (before, middle) if holds(middle) else (middle, after)
    return after
