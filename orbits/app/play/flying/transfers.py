"""The way from an orbit to another body that circles the same primary.

Lambert's problem gives the velocity that would reach a point on time if only the primary pulled. The point
is then moved by however much the predicted path misses, until that path meets the body.
"""

import math
from typing import NamedTuple

import numpy as np

from ballistics import batch
from ballistics.kernels.vector import Array, Vec, cross, norm, vec
from orbits.app.play.trails import Forecaster
from orbits.flight.coasts import Coast
from orbits.nbody.elements import osculating_elements
from orbits.sim.assist.aim_assist import foresight
from orbits.world.bodies import Body
from orbits.world.primaries import Primary

DEPARTURES = 100
FLIGHT_TIMES = np.linspace(0.3, 1.0, 12)
"""As shares of a Hohmann transfer's."""
WIDEST_ARC = math.radians(155)
"""Toward a half turn, the plane of a transfer swings wildly with the least error."""
IMPATIENCE = 0.25
"""Waiting for a whole turn counts as this share of the orbital speed."""
ARRIVAL_WEIGHT = 0.5
"""One key takes out the speed at arrival, so it counts for less than a burn that must be aimed."""
MOST_TRIES, MOST_CORRECTIONS = 4, 5


class Intercept(NamedTuple):
    primary: Primary
    target: Body
    departure: float
    arrival: float
    aim: Vec
    """From the primary."""
    cost: float
    """The Δv that it was chosen for."""

    def velocity_to_gain(self, position: Vec, velocity: Vec, t: float) -> Vec | None:
        """None if no arc leads there in the time that is left."""
        if t >= self.arrival:
            return None
        offset, motion = self.primary.relative(position, velocity, t)
        short_way = cross(offset, self.aim)
        if not norm(short_way):
            return None
        arcs = batch.lambert(
            [offset], [self.aim], self.arrival - t, self.primary.gm, axis=np.array(short_way)
        )
        return vec(arcs.velocity[0, 0]) - motion if arcs.count[0] else None

    def corrected(self, forecaster: Forecaster, position: Vec, velocity: Vec, t: float) -> "Intercept | None":
        """One that meets the target when it is flown from here; None if that cannot be found."""
        world, trial = self.primary.world, self
        for _ in range(MOST_CORRECTIONS):
            if (gain := trial.velocity_to_gain(position, velocity, t)) is None:
                break
            coast = forecaster.ship_coast(world, position, velocity + gain, t, self.arrival - t)
            if coast.hit:
                return trial if coast.hit.body == self.target.name else None
            miss = vec(coast.points[-1] - world.position(self.target.name, coast.end))
            trial = trial._replace(aim=trial.aim - miss)
        return None


def find_intercept(
    forecaster: Forecaster, coast: Coast, primary: Primary, target: Body, earliest: float, floor: float
) -> Intercept | None:
    """The cheapest that leaves the path after a time, and keeps farther than `floor` from the primary."""
    world, rows = primary.world, np.flatnonzero(coast.times[1:-1] > earliest) + 1
    if not (len(rows) and primary.gm):
        return None
    rows = rows[:: len(rows) // DEPARTURES + 1]
    offsets = coast.points - primary.track(coast.times)[0]
    starts, motions = offsets[rows], np.gradient(offsets, coast.times, axis=0)[rows]
    near = norm(vec(starts[0]))
    flights = FLIGHT_TIMES * _hohmann_seconds(primary, near, target, earliest)
    departures = np.repeat(coast.times[rows], len(flights))
    starts, motions = (np.repeat(each, len(flights), axis=0) for each in (starts, motions))
    arrivals = departures + np.tile(flights, len(rows))
    track, (centres, drifts) = world.track(target.name, arrivals), primary.track(arrivals)
    ends, axis = track["position"] - centres, np.cross(starts[0], motions[0])
    if not axis.any():
        return None
    arcs = batch.lambert(starts, ends, arrivals - departures, primary.gm, axis=axis)
    launches, speed = arcs.velocity[:, 0], math.sqrt(primary.gm / near)
    gains, meeting = launches - motions, arcs.arrival_velocity[:, 0] + drifts - track["velocity"]
    costs = _lengths(gains) + _lengths(np.cross(gains, motions)) / _lengths(motions)  # best along the path
    costs += ARRIVAL_WEIGHT * _lengths(meeting)
    costs += IMPATIENCE * speed * (departures - earliest) / (math.tau * near / speed)
    orbits = osculating_elements(starts, launches, primary.gm)
    short = np.sum(np.cross(starts, ends) * orbits.normal, axis=1) > 0
    short &= np.sum(starts * ends, axis=1) > math.cos(WIDEST_ARC) * _lengths(starts) * _lengths(ends)
    clear = (orbits.periapsis > floor) | (np.sum(starts * launches, axis=1) > 0)
    costs[~(short & clear & np.isfinite(costs))] = math.inf
    for _ in range(MOST_TRIES):
        if not math.isfinite(costs[best := int(costs.argmin())]):
            break
        times = float(departures[best]), float(arrivals[best])
        guess = Intercept(primary, target, *times, vec(ends[best]), norm(vec(gains[best])))
        if found := guess.corrected(forecaster, *coast.state_at(guess.departure), guess.departure):
            return found
        costs[abs(departures - guess.departure) < 0.3 * near / speed] = math.inf
    return None


def is_foreseen(coast: Coast, primary: Primary, distance: float, target: Body) -> bool:
    """Whether a free world is integrated as far as a search from a distance would look.

    If not, this takes it one segment farther: all at once would stall a frame.
    """
    world, now = primary.world, float(coast.times[0])
    end = coast.end + _hohmann_seconds(primary, distance, target, now)
    if missing := world.remoteness(end):
        world.next_merger(now, max(end - missing * world.look_ahead, now))
    return not (missing or coast.partial)


def _hohmann_seconds(primary: Primary, near: float, target: Body, t: float) -> float:
    world = primary.world
    far = math.dist(world.position(target.name, t), primary.track(np.array([t]))[0][0])
    return foresight(world, math.pi * math.sqrt(((near + far) / 2) ** 3 / (primary.gm or 1.0)))


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=1))
