"""A burn that is placed on the ship's path, and the path that follows it."""

from typing import Literal, NamedTuple

from ballistics.kernels.vector import Y_AXIS, ZERO, Vec, cross, dot, norm, unit
from orbits.app.play.trails import Forecaster
from orbits.flight.coasts import Coast
from orbits.world.frames import perpendicular
from orbits.world.primaries import Primary, primary_at
from orbits.world.world import World

BurnHandle = Literal["prograde", "normal", "radial", "time"]
HANDLES: tuple[BurnHandle, ...] = ("prograde", "normal", "radial", "time")


class Burn(NamedTuple):
    """Metres a second along the path, along the normal of its plane, and outward; at a time."""

    prograde: float
    normal: float
    radial: float
    time: float


class BurnPlan(NamedTuple):
    burn: Burn
    before: Coast
    after: Coast
    primary: Primary
    """At the place of the burn."""
    axes: tuple[Vec, Vec, Vec]
    speed: float
    """Past the primary, just before it."""
    delta_v: Vec


def plan_burn(forecaster: Forecaster, world: World, before: Coast, burn: Burn) -> BurnPlan:
    """It is taken as an impulse, at a time that the path covers."""
    position, velocity = before.state_at(burn.time)
    primary, axes, speed = _place(world, before, burn.time)
    delta_v = sum((axis * part for axis, part in zip(axes, burn)), ZERO)
    after = forecaster.orbit(primary, position, velocity + delta_v, burn.time)
    return BurnPlan(burn, before, after, primary, axes, speed, delta_v)


def burn_of(world: World, before: Coast, time: float, delta_v: Vec) -> Burn:
    """The one that makes a change of velocity that is given in world axes."""
    prograde, normal, radial = (dot(axis, delta_v) for axis in _place(world, before, time)[1])
    return Burn(prograde, normal, radial, time)


def speed_step(speed: float) -> float:
    """The least change worth making to a burn, on an orbit with this speed."""
    return min(max(speed / 400, 0.01), 2.0)


def _place(world: World, coast: Coast, t: float) -> tuple[Primary, tuple[Vec, Vec, Vec], float]:
    position, velocity = coast.state_at(t)
    primary = primary_at(world, position, t)
    offset, motion = primary.relative(position, velocity, t)
    prograde = unit(motion) if norm(motion) else Y_AXIS
    normal = cross(unit(offset), prograde)
    normal = unit(normal) if norm(normal) > 1e-6 else perpendicular(prograde)
    return primary, (prograde, normal, cross(prograde, normal)), norm(motion)
