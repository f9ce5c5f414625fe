"""Turning guesses into rough flights, by flying from both ends until the halves join.

A flight that ends in a planet's well depends wildly on its launch, and Newton's method needs a guess that
is already within that planet's radius. Each half of a flight only climbs out of a well, which is smooth.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.vector import Array
from orbits.aiming.throws import Throw
from orbits.flight.shooting import LEG, fly_legs
from orbits.world.tables import NONE, Records

ROUGH_TOLERANCE = 3e-2
MOST_STEPS = 150
MOST_ITERATIONS = 9
BOLDEST_CHANGE = 0.5
"""Of an end's speed, in one iteration."""


class Matches(NamedTuple):
    ends: Array
    """Launch and arrival velocities, as in `Guesses`; NaN where the halves never joined."""
    depth: Array
    under: NDArray[np.int64]
    """The body in which the flight is deepest."""


def match(throw: Throw, times: Array, guesses: Array, precision: float, share: float) -> Matches:
    """Improve each guess until it changes by under `precision` of itself.

    The halves meet after `share` of the flight time.
    """
    result = Matches(np.full_like(guesses, np.nan), np.zeros(len(times)), np.full(len(times), NONE))
    launched = _legs(throw, times, share)
    rows, ends = np.arange(len(times)), guesses
    for _ in range(MOST_ITERATIONS):
        out, back = launched[0][rows], launched[1][rows]
        out["velocity"][:, 0] += ends[:, :3]
        back["velocity"][:, 0] -= ends[:, 3:]
        fly_legs(throw.stage, out, ROUGH_TOLERANCE, MOST_STEPS)
        fly_legs(throw.mirror, back, ROUGH_TOLERANCE, MOST_STEPS)
        change = _newton_step(out, back)
        size = np.sqrt((_squared_speeds(change) / (_squared_speeds(ends) + 1e-2)).max(axis=1))
        ends = ends + change * (BOLDEST_CHANGE / np.maximum(size, BOLDEST_CHANGE))[:, None]
        if (joined := size < precision).any():
            deeper = np.where(out["depth"] > back["depth"], out["under"], back["under"])
            for column, values in zip(result, (ends, np.maximum(out["depth"], back["depth"]), deeper)):
                column[rows[joined]] = values[joined]
        going = size >= precision
        rows, ends = rows[going], ends[going]
        if not len(rows):
            break
    return result


def _legs(throw: Throw, times: Array, share: float) -> tuple[Records, Records]:
    """Both halves of each flight, at rest relative to their ends. The second is for the mirrored stage."""
    muzzle, (out, back) = throw.muzzle, np.zeros((2, len(times)), LEG)
    out["start"], out["end"], out["drag"] = muzzle.time, muzzle.time + share * times, muzzle.kind.drag
    out["position"][:, 0], out["velocity"][:, 0] = muzzle.position, muzzle.velocity
    back["start"], back["end"], back["drag"] = -(muzzle.time + times), -out["end"], -muzzle.kind.drag
    position, velocity = throw.mark.track(throw.stage, muzzle.time + times)
    back["position"][:, 0], back["velocity"][:, 0] = position, -velocity
    return out, back


def _newton_step(out: Records, back: Records) -> Array:
    """The change of both end velocities that closes the gaps in position and velocity between halves."""
    duration = (out["end"] - out["start"])[:, None, None]
    first = np.concatenate([out["position"] / duration, out["velocity"]], axis=2)
    second = np.concatenate([back["position"] / duration, -back["velocity"]], axis=2)
    slopes = np.concatenate([first[:, 1:], second[:, 1:]], axis=1)
    gap = (second - first)[:, 0, :, None]
    # Least squares, lightly damped: between opposite points every plane does, and the slopes are singular.
    with np.errstate(all="ignore"):
        normal = slopes @ slopes.transpose(0, 2, 1) * (1.0 + 1e-9 * np.eye(6)) + 1e-7 * np.eye(6)
        return np.asarray(np.linalg.solve(normal, slopes @ gap)[..., 0], np.float64)


def _squared_speeds(ends: Array) -> Array:
    return np.asarray(np.square(ends).reshape(-1, 2, 3).sum(axis=2))
