"""Where a simulation's players, ships and projectiles are from the eye."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ballistics.kernels import jitable, kernel, record_dtype
from ballistics.kernels.vector import X_AXIS, Y_AXIS, ZERO, Array, Vec, norm, put, unit, vec
from orbits.app.view.camera_collision import clear_distance
from orbits.app.view.frame_view import FrameView, Interpolated
from orbits.app.view.points import CORNERS, POINT, add_point
from orbits.app.view.poses import Pose
from orbits.game.weapons import Tool
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.player import Player
from orbits.world.frames import Quat, quat, rotate, turn, unrotate, world_point
from orbits.world.tables import NONE, Record, Records
from orbits.world.world import World

MOST_MODELS = 24
"""Of players and of ships, the nearest."""
MOST_COPIES = 96
"""Of each kind of projectile, the nearest; as in instance.glsl. The rest are only glints."""
STILL_SPEED = 1e-3
CHEST, DRAWN_REACH = Vec(0.0, 0.0, 1.3), 1.1
CARRIED_REACHES = Vec(-0.25, 0.85, 0.0), Vec(-0.25, 0.0, 0.0)
"""From the chest to the ends of a bow in the left hand, less the room that a camera keeps."""
GLINT, NAVIGATION_LIGHT = Vec(1.0, 0.847, 0.565), Vec(0.624, 0.91, 1.0)

_COPIES = record_dtype(
    [
        ("places", "f4", (MOST_COPIES, 4)),  # with the distance last
        ("headings", "f4", (MOST_COPIES, 4)),
        ("count", "i8"),
        ("farthest", "i8"),
    ]
)


class Copies(NamedTuple):
    """The projectiles of one kind, as instance.glsl takes them."""

    number: int
    places: Array
    headings: Array


class Activity(NamedTuple):
    """What an astronaut is doing, in their own axes."""

    velocity: Sequence[float] = ZERO
    """Over the ground."""
    grounded: bool = True
    seated: bool = False
    jet: Sequence[float] = ZERO
    pitch: float = 0.0
    """Radians above level that they look."""
    tool: Tool | None = None
    draw: float = 0.0


class EntitiesInView:
    def __init__(self, world: World) -> None:
        self._copies = np.zeros(len(world.kinds), _COPIES)
        self.lights = self._points = np.zeros(0, POINT)
        """Ships and shots that are too far to see as shapes."""

    def update(self, view: FrameView, eye: Vec) -> None:
        state = view.sim.state
        if len(self._points) < (needed := CORNERS * (len(state.ships) + len(state.projectiles))):
            self._points = np.zeros(2 * needed, POINT)
        count = _look(view.entities, state.projectiles, state.flights, eye, self._copies, self._points)
        self.lights = self._points[:count]

    def copies(self) -> list[Copies]:
        """In the order of the world's kinds."""
        return list(
            map(Copies, self._copies["count"].tolist(), self._copies["places"], self._copies["headings"])
        )


def nearest_poses(frames: Records, eye: Vec, sight: float) -> dict[int, Pose]:
    """Of a view's players or ships within so many metres: by their indices, nearest first."""
    offsets, attitudes = (frames["position"] - eye).tolist(), frames["attitude"].tolist()
    near = sorted(
        (away, index) for index, offset in enumerate(offsets) if (away := math.hypot(*offset)) < sight
    )
    return {
        index: Pose(Vec(*offsets[index]), Quat(Vec(*attitudes[index][:3]), attitudes[index][3]))
        for _, index in near[:MOST_MODELS]
    }


def activities(view: FrameView, players: list[int]) -> Iterator[Activity]:
    # Reading whole columns is far quicker than reading each player's record.
    state = view.sim.state
    floors, seated, jets, pitches, frame_ids = (
        state.players[field].tolist() for field in ("floor", "seated", "firing", "pitch", "frame_id")
    )
    velocities = state.space.colliders["velocity"].tolist()
    for index in players:
        row, pace = frame_ids[index] - len(view.centres), ZERO
        if math.hypot(*velocities[row]) > STILL_SPEED:
            pace = unrotate(quat(state.space.colliders["attitude"][row]), Vec(*velocities[row]))
        yield Activity(pace, floors[index] != NONE, seated[index], jets[index], pitches[index])


def has_room_for_tool(view: FrameView, player: Player) -> bool:
    """Whether a tool in the hand, drawn or not, would stay out of the walls. If not, it is put away."""
    frame = view.frame_of(player)
    chest, gaze = world_point(frame, CHEST), rotate(turn(X_AXIS * math.radians(player.pitch_deg)), Y_AXIS)
    for reach in (gaze * DRAWN_REACH, *CARRIED_REACHES):
        if clear_distance(view, chest, rotate(frame.attitude, unit(reach)), norm(reach), NO_FRAME) < norm(
            reach
        ):
            return False
    return True


@jitable
def _add_copy(copies: Record, offset: Vec, heading: Vec) -> None:
    """Once there is no room, a nearer one takes the place of the farthest."""
    row = copies.count if copies.count < MOST_COPIES else copies.farthest
    if copies.count == MOST_COPIES and norm(offset) >= copies.places[row, 3]:
        return
    put(copies.places[row], offset)
    put(copies.headings[row], heading)
    copies.places[row, 3], copies.count = norm(offset), min(copies.count + 1, MOST_COPIES)
    if copies.count == MOST_COPIES:
        for other in range(MOST_COPIES):
            if copies.places[other, 3] > copies.places[copies.farthest, 3]:
                copies.farthest = other


@kernel
def _look(
    now: Interpolated, shots: Records, flights: Records, eye: Vec, copies: Records, points: Records
) -> int:
    """Returns how many vertices the points of light have."""
    count = 0
    for row in range(len(now.ships)):
        offset = vec(now.ships[row].position) - eye
        shine = min(norm(offset) / 600 - 0.3, 1.0)
        count = add_point(points, count, offset, 10.0, 6.0, NAVIGATION_LIGHT * shine, shine)
    for kind in range(len(copies)):
        copies[kind].count = 0
    for row in range(len(now.projectiles)):
        offset = vec(now.projectiles[row]) - eye
        _add_copy(copies[shots[row].kind], offset, vec(shots[row].heading))
        if not flights[row].stopped:
            shine = min(norm(offset) / 25 - 0.6, 1.0)
            count = add_point(points, count, offset, 1.0, 7.0, GLINT * shine, shine)
    return count
