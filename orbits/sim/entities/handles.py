"""What players, ships and projectiles share: each is a view of one record in a simulation's state."""

import math
from typing import TYPE_CHECKING, Any, NewType

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import ZERO, Array, Vec, vec
from orbits.arguments import vector
from orbits.world.frames import Frame, Quat, put_quat, quat
from orbits.world.tables import NONE, Record

if TYPE_CHECKING:
    from orbits.sim.entities.registry import Registry
    from orbits.sim.entities.ship import Ship

FrameId = NewType("FrameId", int)
"""Names the frame of a body, ship or player. A body's is its index."""
NO_FRAME = FrameId(NONE)
"""Nothing, or the world's own frame."""

LOCK_CONE = math.radians(20)
"""Looking this near something is looking at it, for the purposes of a lock."""


class Handle:
    __slots__ = ("index", "sim")
    table: str

    def __init__(self, sim: "Registry", index: int) -> None:
        self.sim, self.index = sim, index

    @property
    def record(self) -> Record:
        return getattr(self.sim.state, self.table)[self.index]

    @property
    def position(self) -> Array:
        return np.array(self.record["position"])

    @property
    def velocity(self) -> Array:
        return np.array(self.record["velocity"])

    @property
    def mass(self) -> float:
        return float(self.record["mass"])


class Traveller(Handle):
    """A player or a ship."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return f"{type(self).__name__} {self.index + 1}"

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def frame_id(self) -> FrameId:
        return FrameId(int(self.record["frame_id"]))

    @property
    def attitude(self) -> Quat:
        return quat(self.record["attitude"])

    @property
    def frame(self) -> Frame:
        return Frame(vec(self.record["position"]), vec(self.record["velocity"]), ZERO, self.attitude, ZERO)

    @property
    def firing(self) -> Vec:
        """What its jets or thrusters are doing: (right, forward, up), from -1 to 1."""
        return vec(self.record["firing"])

    @property
    def parent_id(self) -> FrameId:
        """The body or ship that it is on, in or near."""
        return FrameId(int(self.collider["parent"]))

    @property
    def local_position(self) -> Vec:
        """In the frame `parent_id`."""
        return vec(self.collider["position"])

    @property
    def local_velocity(self) -> Vec:
        return vec(self.collider["velocity"])

    @property
    def dominant_id(self) -> FrameId:
        return FrameId(int(self.record["dominant"]))

    @property
    def nearest_id(self) -> FrameId:
        """The body whose highest ground is nearest. The kernels' `nearest_body` is slow from Python."""
        distances = np.linalg.norm(self.sim.body_positions - self.position, axis=1)
        return FrameId(int(np.argmin(distances - self.sim.state.space.world.bodies["top"])))

    @property
    def lock_id(self) -> FrameId:
        return FrameId(int(self.record["lock"]))

    @property
    def collider(self) -> Record:
        return self.sim.state.space.colliders[self.frame_id - len(self.sim.world.bodies)]

    @property
    def body(self) -> str | None:
        """The dominant body's name."""
        return None if (index := self.dominant_id) == NONE else self.sim.world.bodies[index].name

    @property
    def lock(self) -> "str | Ship | None":
        """The body (by name) or ship whose velocity `controls.match` matches; None is the nearest body."""
        frame_id, bodies = self.lock_id, self.sim.world.bodies
        return bodies[frame_id].name if NONE < frame_id < len(bodies) else self.sim.ship_with_frame(frame_id)

    @lock.setter
    def lock(self, target: "str | Ship | None") -> None:
        if isinstance(target, Traveller):
            self.record["lock"] = target.frame_id
        else:
            self.record["lock"] = NONE if target is None else self.sim.world.body(target).index


def appear(thing: Traveller, frame: Frame) -> None:
    """Put a player or ship somewhere at once, with no motion to draw between ticks."""
    record, collider, sim = thing.record, thing.collider, thing.sim
    record["position"] = record["last_position"] = collider["world_position"] = frame.origin
    record["velocity"] = collider["world_velocity"] = frame.velocity
    put_quat(record["attitude"], frame.attitude)
    put_quat(record["last_attitude"], frame.attitude)
    record["dominant"] = sim.world.field(np.array([frame.origin]), sim.time)["dominant"][0]
    collider["time"] = sim.time


class Controls:
    """Inputs, each held until it is changed."""

    __slots__ = ("owner",)

    def __init__(self, owner: Handle) -> None:
        self.owner = owner

    def change(self, **values: Any) -> bool:
        """Set some of them by name. Returns whether any changed."""
        held = self.owner.record["controls"]
        before = held.tobytes()
        for name, value in values.items():
            setattr(self, name, np.add(value, 0.0))  # which makes -0.0 the 0.0 that a replay gives
        return bool(before != held.tobytes())

    def release(self) -> None:
        """Let go of everything."""
        self.owner.record["controls"] = np.zeros((), self.owner.record["controls"].dtype)


class Axes:
    """A control of several numbers, each limited to -1…1."""

    def __set_name__(self, owner: Any, name: str) -> None:
        self.name = name

    def __get__(self, controls: Controls, owner: Any) -> Array:
        held: Array = self if controls is None else controls.owner.record["controls"][self.name]
        return held

    def __set__(self, controls: Controls, value: ArrayLike) -> None:
        held = controls.owner.record["controls"][self.name]
        held[:] = [min(max(part, -1.0), 1.0) for part in vector(self.name, value, len(held)).tolist()]


class Switch:
    def __set_name__(self, owner: Any, name: str) -> None:
        self.name = name

    def __get__(self, controls: Controls, owner: Any) -> bool:
        return self if controls is None else bool(controls.owner.record["controls"][self.name])

    def __set__(self, controls: Controls, value: bool) -> None:
        controls.owner.record["controls"][self.name] = bool(value)
