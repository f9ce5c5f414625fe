"""Models for the players or ships nearest the eye, placed between two ticks."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Array, Vec
from orbits.app.scene.camera import place
from orbits.app.scene.mesh import lengths, units
from orbits.world.frames import Quat
from orbits.world.tables import Records

MOST_MODELS = 24


class HasNode(Protocol):
    node: NodePath


Model = TypeVar("Model", bound=HasNode)


class Pose(NamedTuple):
    offset: Vec
    """From the eye."""
    attitude: Quat


def offsets_between(records: Records, fraction: float, eye: Vec) -> Array:
    """Where things are from the eye, a fraction of the way through the last tick."""
    start = records["last_position"]
    return np.asarray(start - eye + (records["position"] - start) * fraction)


class Crowd(Generic[Model]):
    """Each model is made when its owner first comes within `sight` metres."""

    def __init__(self, make: Callable[[int], Model], sight: float) -> None:
        self._make, self._sight = make, sight
        self._models: dict[int, Model] = {}
        self._shown: set[int] = set()

    def place(self, records: Records, offsets: Array, fraction: float) -> list[tuple[int, Model, Pose]]:
        """Returns the index, model and pose of each that is drawn, nearest first."""
        distances = lengths(offsets).tolist()
        in_sight = (index for index, distance in enumerate(distances) if distance < self._sight)
        nearest = sorted(in_sight, key=distances.__getitem__)[:MOST_MODELS]
        self._show(set(nearest))
        # In one tick nothing turns far, so a straight blend of quaternions serves.
        start, end = records["last_attitude"], records["attitude"]
        same_sign = np.copysign(fraction, np.einsum("ij,ij->i", start, end))[:, None]
        attitudes, points = units(start * (1 - fraction) + end * same_sign).tolist(), offsets.tolist()
        placed = []
        for index in nearest:
            x, y, z, w = attitudes[index]
            model, pose = self._models[index], Pose(Vec(*points[index]), Quat(Vec(x, y, z), w))
            place(model.node, *pose)
            placed.append((index, model, pose))
        return placed

    def _show(self, wanted: set[int]) -> None:
        for index in self._shown - wanted:
            self._models[index].node.stash()
        for index in wanted - self._shown:
            if index not in self._models:
                self._models[index] = self._make(index)
            self._models[index].node.unstash()
        self._shown = wanted
