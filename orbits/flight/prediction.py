"""A flight run ahead of time, into buffers that can be used again."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels import jitable, kernel, record_dtype
from ballistics.kernels.vector import Array, put, vec
from orbits.arguments import number, require, vector
from orbits.flight.arcs import FLIGHT, start_flight, world_state
from orbits.flight.flying import fly
from orbits.flight.hits import Hit, describe_impact
from orbits.flight.scenery import Scenery
from orbits.flight.space import CollisionSpace, frame_at
from orbits.world.frames import local_point, world_point
from orbits.world.kinds import ProjectileKind
from orbits.world.tables import NONE, Records
from orbits.world.world import World

SAMPLES_PER_STEP = 16
SAMPLE_SECONDS = 0.03
ARCS_PER_CALL = 5000
"""A few hundredths of a second of work, after which Python may see a Ctrl-C."""
MOST_ARCS = 20_000
"""Enough for a ball to roll for ten minutes. A preview or a solver's trial flight ends after these."""

_PROGRESS = record_dtype(
    [("time", "f8"), ("until", "f8"), ("arcs", "i8"), ("count", "i8"), ("seen", "i8"), ("stride", "i8")]
)


@dataclass(frozen=True, eq=False)
class Prediction:
    points: Array
    """(N, 3) positions in the world frame, from the launch to the end of the flight."""
    times: Array
    hit: Hit | None
    """The first thing touched."""
    landing: Hit | None
    """Where it came to rest: the hit, unless it bounces. None if it was still moving at the end."""
    cut_short: bool = False
    """Whether it ran out of steps while still moving, before its time was up."""


@jitable
def _record(
    space: CollisionSpace, flights: Records, progress: Records, t: float, times: Array, points: Array
) -> None:
    """Keep one sample in `stride`; when the buffers fill, drop every other one and double the stride."""
    state = progress[0]
    if state.count == len(times) - 1:
        state.count, state.stride = (state.count + 1) // 2, state.stride * 2
        for row in range(state.count):
            times[row] = times[2 * row]
            put(points[row], vec(points[2 * row]))
    # The row after the last kept one always holds the latest sample.
    times[state.count] = t
    put(points[state.count], world_state(space, flights[0], t)[0])
    state.seen += 1
    if (state.seen - 1) % state.stride == 0:
        state.count += 1


@kernel
def _trace(
    space: CollisionSpace, flights: Records, progress: Records, arcs: int, times: Array, points: Array
) -> None:
    flight, state = flights[0], progress[0]
    while arcs > 0:
        start = state.time
        reached, work = fly(space, flight, start, state.until)
        state.arcs, arcs = state.arcs + work, arcs - work
        if flight.stopped:
            return
        samples = min(int((reached - start) / SAMPLE_SECONDS) + 1, SAMPLES_PER_STEP)
        for sample in range(0 if state.seen == 0 else 1, samples + 1):
            _record(space, flights, progress, start + (reached - start) * sample / samples, times, points)
        state.time = reached
        if reached >= state.until:
            return


@kernel
def _rebase(
    space: CollisionSpace, frame_id: int, spins: bool, now: float, times: Array, points: Array, out: Array
) -> None:
    present = frame_at(space, frame_id, now)
    for row in range(len(times)):
        point, then = vec(points[row]), frame_at(space, frame_id, times[row])
        moved = (
            world_point(present, local_point(then, point)) if spins else point + present.origin - then.origin
        )
        put(out[row], moved)


class Predictor:
    """Predicts flights into its own buffers: each result's arrays are overwritten by the next."""

    def __init__(self, capacity: int = 2048) -> None:
        self._times, self._points = np.zeros(capacity), np.zeros((capacity, 3))
        self._rebased = np.zeros((capacity, 3))
        self._flights, self._progress = np.zeros(1, FLIGHT), np.zeros(1, _PROGRESS)

    def start(
        self, kind: ProjectileKind, position: Array, velocity: Array, time: float, thrower: int = NONE
    ) -> None:
        self._flights.view(np.uint8).fill(0)
        start_flight(self._flights[0], kind, position, velocity, time)
        self._flights[0]["thrower"] = thrower
        self._progress[0] = (time, time, 0, 0, 0, 1)

    def run(self, scenery: Scenery, duration: float, most_arcs: float = MOST_ARCS) -> Prediction:
        """Fly the launch given to `start`."""
        flight, state = self._flights[0], self._progress[0]
        end = state["time"] + duration
        if flight["thrower"] != NONE:
            # A flight of no length first finds any cabin that it starts in. Else the arc that the cabin
            # cuts short could already have cleared the thrower, whose suit would then be hit at once.
            space = scenery.space(state["time"], state["time"])
            _trace(space, self._flights, self._progress, 1, self._times, self._points)
            state["count"] = state["seen"] = 1
        while (
            not flight["stopped"] and state["arcs"] < most_arcs and (state["time"] < end or not state["seen"])
        ):
            state["until"] = min(end, state["time"] + 8 * scenery.world.look_ahead)
            space = scenery.space(state["time"], state["until"])
            arcs = int(min(most_arcs - state["arcs"], ARCS_PER_CALL))
            _trace(space, self._flights, self._progress, arcs, self._times, self._points)
        count = int(state["count"] + ((state["seen"] - 1) % state["stride"] != 0))
        hit = describe_impact(flight["first_impact"], scenery) if flight["impact_count"] else None
        landing = None
        if flight["stopped"]:
            bounced = flight["impact_count"] > 1
            landing = describe_impact(flight["last_impact"], scenery) if bounced else hit
        cut_short = bool(state["time"] < end and not flight["stopped"])
        return Prediction(self._points[:count], self._times[:count], hit, landing, cut_short)

    @property
    def touched(self) -> tuple[int, int]:
        """The frame id and the solid of the last flight's `hit`."""
        impact = self._flights[0]["first_impact"]
        return int(impact["frame_id"]), int(impact["solid"])

    def rebased(
        self, prediction: Prediction, scenery: Scenery, frame_id: int, now: float, spins: bool
    ) -> Array:
        """The path as seen from a frame, placed where that frame is `now`."""
        if len(prediction.times) > len(self._rebased):
            self._rebased = np.zeros((2 * len(prediction.times), 3))
        times, out = prediction.times, self._rebased[: len(prediction.times)]
        space = scenery.space(min(now, times[0]), max(now, times[-1]))
        _rebase(space, frame_id, spins, now, times, prediction.points, out)
        return out


def predict(
    world: World,
    position: ArrayLike,
    velocity: ArrayLike,
    *,
    time: float = 0,
    duration: float,
    kind: str = "point",
) -> Prediction:
    """Fly one of the world's `kinds` from a world position and velocity, until it stops or time is up."""
    require("world", world, World, "a World from load_world")
    predictor = Predictor()
    launch = vector("position", position), vector("velocity", velocity)
    predictor.start(world.kind(kind), *launch, number("time", time))
    return predictor.run(Scenery(world), number("duration", duration, low=0), most_arcs=math.inf)
