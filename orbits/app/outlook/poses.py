"""Where something is from the eye, part of the way through the last tick."""

import math
from typing import NamedTuple

from ballistics.compiled import jitable
from ballistics.vector import Vec, dot, vec
from orbits.world.frames import UNTURNED, Quat, compose, quat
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


@jitable
def attitude_between(thing: Record, fraction: float) -> Quat:
    """In one tick nothing turns far, so a straight blend of quaternions serves."""
    start, end, rest = quat(thing.last_attitude), quat(thing.attitude), 1.0 - fraction
    share = math.copysign(fraction, dot(start.axis, end.axis) + start.w * end.w)
    # Composing restores its length.
    return compose(UNTURNED, Quat(start.axis * rest + end.axis * share, start.w * rest + end.w * share))
