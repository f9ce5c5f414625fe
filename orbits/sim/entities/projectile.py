"""A projectile, as scripts and the app see one."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ballistics.kernels.vector import Array, Vec, unit, vec
from orbits.errors import InputError
from orbits.flight.arcs import start_flight
from orbits.flight.hits import Hit, describe_impact
from orbits.flight.space import cabin_distance
from orbits.sim.entities.handles import FrameId, Handle
from orbits.world.frames import local_point, local_velocity
from orbits.world.kinds import ProjectileKind
from orbits.world.tables import NONE, Record

if TYPE_CHECKING:
    from orbits.sim.entities.registry import Registry


class Projectile(Handle):
    """Something thrown. Once it has stopped it rides whatever it is in or on."""

    __slots__ = ()
    table = "projectiles"

    def __repr__(self) -> str:
        return "<expired projectile>" if self.expired else f"<{self.kind} {self.index + 1}>"

    @property
    def expired(self) -> bool:
        """Whether a newer throw has taken its place in the pool. Reading anything else then raises."""
        return self.sim.projectiles[self.index] is not self

    @property
    def record(self) -> Record:
        return self.sim.state.projectiles[self._row]

    @property
    def flight(self) -> Record:
        return self.sim.state.flights[self._row]

    @property
    def kind(self) -> str:
        return list(self.sim.world.kinds)[int(self.record["kind"])]

    @property
    def heading(self) -> Array:
        """The way an arrow points."""
        return np.array(self.record["heading"])

    @property
    def launch_time(self) -> float:
        return float(self.record["launch_time"])

    @property
    def stopped(self) -> bool:
        return bool(self.flight["stopped"])

    @property
    def hit(self) -> Hit | None:
        """The first thing that it touched."""
        return self._impact("first_impact")

    @property
    def last_hit(self) -> Hit | None:
        """The latest: for a ball that has stopped, where it lies."""
        return self._impact("last_impact")

    @property
    def hit_count(self) -> int:
        return int(self.flight["impact_count"])

    @property
    def thrower_id(self) -> FrameId:
        """The player who threw it, if one did."""
        return FrameId(int(self.record["thrower"]))

    @property
    def cabin_id(self) -> FrameId:
        """The ship that it is in, if any."""
        return FrameId(int(self.record["cabin"]))

    @property
    def _row(self) -> int:
        if self.expired:
            remedy = "read it sooner, or use `launch`, whose projectiles never expire"
            raise InputError(
                f"this projectile has expired: a newer throw took its place in the pool; {remedy}"
            )
        return self.index

    def _impact(self, which: str) -> Hit | None:
        return describe_impact(self.flight[which], self.sim.scenery) if self.flight["impact_count"] else None


class ProjectileState(NamedTuple):
    position: Vec
    velocity: Vec
    thrower_id: FrameId
    stopped: bool


def projectile_states(sim: "Registry", indices: list[int]) -> list[ProjectileState]:
    """Of many at once, which is much quicker than through their handles."""
    records = sim.state.projectiles
    positions, velocities = (
        map(Vec._make, records[key][indices].tolist()) for key in ("position", "velocity")
    )
    throwers, stopped = records["thrower"][indices].tolist(), sim.state.flights["stopped"][indices].tolist()
    return list(map(ProjectileState, positions, velocities, throwers, stopped))


def start_projectile(projectile: Projectile, kind: ProjectileKind, position: Array, velocity: Array) -> None:
    """Begin a flight in its record, forgetting any earlier one."""
    sim, rows = projectile.sim, slice(projectile.index, projectile.index + 1)
    for table in (sim.state.projectiles, sim.state.flights):
        table[rows].view(np.uint8).fill(0)
    record, flight = projectile.record, projectile.flight
    start_flight(flight, kind, position, velocity, sim.time)
    record["thrower"] = record["cabin"] = NONE
    record["kind"] = list(sim.world.kinds).index(kind.name)
    record["mass"], record["launch_time"] = kind.mass, sim.time
    record["position"] = record["last_position"] = position
    record["velocity"], record["heading"] = velocity, unit(vec(velocity))
    for ship in sim.ships:
        point = local_point(ship.frame, vec(position))
        if cabin_distance(ship.collider, point) < 0:
            motion = local_velocity(ship.frame, vec(position), vec(velocity))
            record["cabin"] = flight["frame_id"] = ship.frame_id
            record["local_position"] = flight["start_position"] = point
            record["local_velocity"] = flight["start_velocity"] = motion
