"""Where something is from the eye, part of the way through the last tick."""

from typing import NamedTuple

from ballistics.compiled import jitable
from ballistics.vector import Vec, vec
from orbits.world.frames import Quat
from orbits.world.tables import Record


class Pose(NamedTuple):
    offset: Vec
    attitude: Quat


def pose_of(record: Record) -> Pose:
    x, y, z, w = record["attitude"].tolist()
    return Pose(Vec(*record["offset"].tolist()), Quat(Vec(x, y, z), w))


@jitable
def offset_between(thing: Record, fraction: float, eye: Vec) -> Vec:
    start = vec(thing.last_position)
    return start - eye + (vec(thing.position) - start) * fraction
