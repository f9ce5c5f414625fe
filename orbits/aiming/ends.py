"""The two ends of a throw, from whatever a user names as one."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Z_AXIS, ZERO, Array, Vec, norm, vec
from orbits.aiming.aim_point import AimPoint, site_point, structure_point
from orbits.aiming.parent_chain import parent_chain
from orbits.aiming.problem import frozen
from orbits.arguments import require, vector
from orbits.errors import InputError, plain
from orbits.flight.prediction import Predictor
from orbits.flight.scenery import Scenery
from orbits.flight.space import bounding_radius, solid_of
from orbits.world.frames import local_point, local_velocity
from orbits.world.kinds import POINT
from orbits.world.site import Site, Triple, site_toward
from orbits.world.tables import NONE
from orbits.world.world import World

HEADROOM = 0.2
"""Metres between a ship's bounds and a shot that leaves it."""
PATH_POINTS = 2**15


@dataclass(frozen=True)
class MovingPoint:
    """A position at the launch, and a velocity that it keeps: in a body's axes, or else the world's."""

    position: ArrayLike
    velocity: ArrayLike = (0.0, 0.0, 0.0)
    body: str | None = None

    def __post_init__(self) -> None:
        for name in ("position", "velocity"):
            object.__setattr__(self, name, tuple(vector(name, getattr(self, name)).tolist()))


class Stage(Protocol):
    """As much of a simulation as aiming needs."""

    @property
    def time(self) -> float: ...
    @property
    def scenery(self) -> Scenery: ...


@runtime_checkable
class Rider(Protocol):
    """A ship or a player. A player also has a `muzzle`, and the `ship` that it is in."""

    @property
    def sim(self) -> Stage: ...
    @property
    def frame_id(self) -> int: ...
    @property
    def parent_id(self) -> int: ...
    @property
    def grounded(self) -> bool: ...
    @property
    def firing(self) -> Vec: ...


Place = Site | MovingPoint | Rider


class End(NamedTuple):
    name: str
    point: AimPoint
    site: Site
    """Where it is at the launch, over the body that rules there."""
    rider: int = NONE
    """The frame id of the ship or player that it is."""

    @property
    def is_fixed(self) -> bool:
        """To a body."""
        return self.rider == NONE and self.point.frame_id != NONE and self.point.drift == ZERO


def stage_of(world: World, places: dict[str, Place], time: float | None) -> tuple[Scenery, float]:
    """What a shot can touch, and when it leaves. A ship or player brings those of its simulation."""
    for name, place in places.items():
        require(
            name, place, Place, "a Site(body, latitude_deg, longitude_deg), a MovingPoint, a ship or a player"
        )
    sims = {id(place.sim): place.sim for place in places.values() if isinstance(place, Rider)}
    if not sims:
        return Scenery(world), time or 0.0
    sim, *others = sims.values()
    if others or sim.scenery.world.spec != world.spec:
        raise InputError(
            "a ship or player must be in a simulation of this world, and both ends in the same one"
        )
    if time not in (None, sim.time):
        raise InputError(
            f"a throw at or from a ship or player leaves now, at {sim.time:g} s: leave `time` out"
        )
    return frozen(sim.scenery), sim.time


def launch_end(scenery: Scenery, place: Place, time: float, radius: float) -> End:
    world = scenery.world
    if isinstance(place, Site):
        site = _resting(world, place, radius)
        return End(
            _site_name(world, place), AimPoint(world.body(site.body).index, world.point_in_body(site)), site
        )
    if isinstance(place, MovingPoint):
        return _moving_end(scenery, place, time)
    if getattr(place, "ship", None):
        raise InputError("a player in a cabin cannot throw out of it: throw from the ship")
    space = scenery.space(time, time)
    overhead = AimPoint(place.frame_id, Z_AXIS * (bounding_radius(space, place.frame_id) + radius + HEADROOM))
    position, velocity = map(vec, getattr(place, "muzzle", None) or overhead.at(space, time))
    point = AimPoint(NONE, position, since=time, drift=velocity)
    if NONE < place.parent_id < len(world.bodies):
        frame = world.frame(world.bodies[place.parent_id].name, time)
        drift = local_velocity(frame, position, velocity)
        point = AimPoint(place.parent_id, local_point(frame, position), since=time, drift=drift)
    return _located(scenery, scenery.name_and_solids(place.frame_id)[0], point, time, place.frame_id)


def target_end(scenery: Scenery, place: Place, time: float, radius: float) -> End:
    world = scenery.world
    if isinstance(place, Site):
        site = replace(place, body=world.body(place.body).name)
        return End(_site_name(world, site), site_point(world, site, radius), site)
    if isinstance(place, MovingPoint):
        return _moving_end(scenery, place, time)
    middle = (
        solid_of(scenery.space(time, time), place.frame_id, 0)["centre"] if hasattr(place, "muzzle") else ZERO
    )
    name = scenery.name_and_solids(place.frame_id)[0]
    return _located(scenery, name, AimPoint(place.frame_id, vec(middle), 0), time, place.frame_id)


def is_falling(place: Place) -> bool:
    return isinstance(place, Rider) and not (
        place.grounded or any(place.firing) or getattr(place, "ship", None)
    )


def in_free_fall(scenery: Scenery, end: End, time: float, seconds: float) -> End:
    """An end that follows the field from now on, and does not merely keep its acceleration."""
    predictor, state = Predictor(PATH_POINTS), np.array(end.point.at(scenery.space(time, time), time))
    predictor.start(POINT.but(drag=0.0), state[0], state[1], time)
    fall = predictor.run(Scenery(scenery.world), seconds)
    rows = np.unique(fall.times, return_index=True)[1]
    path: Array = np.column_stack([fall.points, fall.times])[rows]
    return end._replace(point=end.point._replace(path=path)) if len(path) >= 4 else end


def _moving_end(scenery: Scenery, place: MovingPoint, time: float) -> End:
    frame_id = NONE if place.body is None else scenery.world.body(place.body).index
    point = AimPoint(frame_id, vec(place.position), since=time, drift=vec(place.velocity))
    end = _located(scenery, _figures(point.point), point, time, NONE)
    if place.body is None:
        return end
    return end._replace(name=_site_name(scenery.world, end.site) + " on the move" * (point.drift != ZERO))


def _located(scenery: Scenery, name: str, point: AimPoint, time: float, rider: int) -> End:
    world, position = scenery.world, point.at(scenery.space(time, time), time)[0]
    body = parent_chain(world, point.frame_id, position, time)[0]
    return End(name, point, world.site_at(body.name, position, time), int(rider))


def _figures(values: Triple) -> str:
    return "({:g}, {:g}, {:g})".format(*values)


def _site_name(world: World, site: Site) -> str:
    body = world.body(site.body)
    named = (
        f"{body.name}:{target.name}" for target in world.level.targets[body.index] if target.site == site
    )
    return plain(
        next(
            named,
            f"{body.name} ({round(site.latitude_deg, 9) + 0:g}°, {round(site.longitude_deg, 9) + 0:g}°)",
        )
    )


def _resting(world: World, site: Site, radius: float) -> Site:
    """Moved, if need be, so that a projectile of some size there rests on a surface and not in it."""
    name = world.body(site.body).name
    if surface := structure_point(world, site, radius):
        point = surface.point + surface.normal * (1.001 * radius + 1e-6)
        ground = world.ground_radius(name, point)
        site = site_toward(name, point, max(norm(point) - ground, 0.0))
    normal = world.ground(name, np.array([site.up]))["normal"][0]
    return replace(site, body=name, height=max(site.height, 1.001 * radius / float(normal @ site.up)))
