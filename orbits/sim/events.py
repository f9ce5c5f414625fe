"""Things that happen in a simulation, read from the flags that a tick raised."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ballistics.kernels.vector import norm
from orbits.flight.hits import Hit
from orbits.sim.entities.handles import Handle, Traveller
from orbits.sim.entities.registry import Registry
from orbits.sim.physics.ship_step import WRECK_TICKS
from orbits.world.remnants import Merger
from orbits.world.tables import NONE


@dataclass(frozen=True)
class Event:
    kind: Literal["hit", "crash", "burn", "return", "collision", "autopilot", "notice"]
    """A "burn" is a fall into a star, a "collision" merges two bodies, and "autopilot" ends a trip."""
    time: float
    message: str
    subject: Handle | None = None
    hit: Hit | None = None
    merger: Merger | None = None
    stranded: tuple[Traveller, ...] = ()
    """The ships and players who lost their ground in a merger, and were moved."""


def raised_events(sim: Registry) -> Iterator[Event]:
    return itertools.chain(_hits(sim), _burns(sim), _ships(sim))


def _hits(sim: Registry) -> Iterator[Event]:
    for index in np.flatnonzero(sim.state.projectiles["has_event"]):
        projectile = sim.projectiles[index]
        projectile.record["has_event"] = False
        if hit := projectile.last_hit:
            what = f"{hit.material} on {hit.body} at {hit.speed:.0f} m/s, {hit.angle_deg:.0f}°"
            yield Event("hit", hit.time, f"The {projectile.kind} hit {what}", projectile, hit)


def _burns(sim: Registry) -> Iterator[Event]:
    for index in np.flatnonzero(sim.state.players["burnt_by"] != NONE) if sim.world.start else ():
        player = sim.players[index]
        star = sim.world.bodies[player.record["burnt_by"]]
        yield Event("burn", sim.time, f"{player.name} fell into {star.name}", player)


def _ships(sim: Registry) -> Iterator[Event]:
    for ship in sim.ships:
        if ship.record["wreck_ticks"] == WRECK_TICKS:
            body, speed = sim.world.bodies[ship.record["touching"]], f"at {ship.touchdown_speed:.0f} m/s"
            if other := sim.ship_with_frame(ship.record["touching_ship"]):
                yield Event("crash", sim.time, f"{ship.name} collided with {other.name} {speed}", ship)
            elif body.star:
                yield Event("burn", sim.time, f"{ship.name} flew into {body.name}", ship)
            else:
                yield Event("crash", sim.time, f"{ship.name} crashed {speed} on {body.name}", ship)
        elif report := ship.autopilot.report():
            yield Event("autopilot", sim.time, report, ship)


def collision_event(sim: Registry, merger: Merger, stranded: Iterable[Traveller]) -> Event:
    what = f"{merger.survivor} and {merger.absorbed} collided at {norm(merger.velocity):.0f} m/s"
    return Event("collision", sim.time, f"{what} and merged", merger=merger, stranded=tuple(stranded))
