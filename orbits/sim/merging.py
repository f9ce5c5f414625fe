"""Carrying all that is in a simulation through a merger, into the world that it leaves."""

import math

import numpy as np

from ballistics.kernels.vector import Y_AXIS, Z_AXIS, ZERO, Vec, across, cross, dot, norm, unit, vec
from orbits.sim.entities.handles import Traveller, appear
from orbits.sim.entities.player import Player
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.registry import Registry
from orbits.sim.entities.ship import Ship, place_ship
from orbits.sim.ship_layout import ship_layout
from orbits.sim.state import OFF, saved_tables
from orbits.world.frames import (
    Frame,
    compose,
    facing,
    inverse,
    local_point,
    local_velocity,
    nested,
    perpendicular,
    put_frame,
    quat,
    rotate,
    world_point,
)
from orbits.world.remnants import BLAST_RADII, Merger, renumbering
from orbits.world.site import Site, compass_bearing, site_toward
from orbits.world.solids import Solid
from orbits.world.tables import NONE, Record

HEADROOM = 10.0
"""Metres above a body's highest ground, within which a traveller shares its fate."""
RIM_MARGIN = 12.0
"""Metres beyond a scar at which those who were in it are set down."""
REFUGE_RADII = 3.0
"""Of the orbit for those who have no solid ground left."""


def carry_through(sim: Registry, merger: Merger) -> list[Player | Ship]:
    """Merge two bodies. Returns the travellers who lost their ground, and have been put somewhere else."""
    return _Crossing(sim, merger).carry()


class _Crossing:
    """The two worlds, at the end of the tick in which the bodies touched."""

    def __init__(self, sim: Registry, merger: Merger) -> None:
        self.sim, self.old, self.new = sim, sim.world, sim.world.merged(merger)
        self.pair = self.old.body(merger.survivor), self.old.body(merger.absorbed)
        self.body = self.new.body(merger.survivor)
        self.scar = self.body.scars[-1] if len(self.body.scars) > len(self.pair[0].scars) else None
        self.before = [self.old.frame(body.name, sim.time) for body in self.pair]
        self.after = self.new.frame(self.body.name, sim.time)

    def carry(self) -> list[Player | Ship]:
        sim, (survivor, absorbed) = self.sim, (body.index for body in self.pair)
        outside: list[Player | Ship] = [*sim.ships, *(player for player in sim.players if not player.ship)]
        stranded = [each for each in outside if self._is_stranded(each)]
        reach = self.old.body_table[survivor]["top"] + HEADROOM
        riding = [
            each
            for each in outside
            if each not in stranded and math.dist(each.position, self.before[0].origin) < reach
        ]
        aloft = [each for each in outside if each.parent_id in (survivor, absorbed)]
        stuck = [shot for shot in sim.projectiles if shot.flight["frame_id"] in (survivor, absorbed)]
        ships = sim.state.ships
        ships["phase"][np.isin(ships["destination"], (survivor, absorbed))] = OFF
        self._renumber_solids()
        self._renumber_frames()
        sim.take_up(self.new)
        for traveller in aloft:
            put_frame(traveller.collider, _within(self.after, traveller.frame))
        for traveller in riding:
            self._lift(traveller)
        for traveller in stranded:
            self._rescue(traveller)
        for shot in stuck:
            self._lay(shot)
        self._dig_out_shots()
        for ship in sim.ships:
            if ship in riding or ship in stranded:
                _bring_occupants(ship)
        return stranded

    def _is_over(self, traveller: Traveller, which: int) -> bool:
        """Whether it is low over one of the pair, or stands on a part of it that may be destroyed."""
        body, distance = self.pair[which], math.dist(traveller.position, self.before[which].origin)
        footing = traveller.record["touching" if isinstance(traveller, Ship) else "floor"]
        exposed = footing == body.index and (which == 1 or distance < BLAST_RADII * body.radius)
        return bool(exposed or distance < self.old.summits[body.index] + HEADROOM)

    def _is_stranded(self, traveller: Traveller) -> bool:
        position = vec(traveller.position)
        if self._is_over(traveller, 1):
            return True
        if self._is_over(traveller, 0):
            margin = ship_layout().reach if isinstance(traveller, Ship) else 0.0
            point = local_point(self.before[0], position)
            return bool(
                self.scar and _angle(point, self.scar.direction) - margin / norm(point) < self.scar.angle
            )
        buried = self.new.summits[self.body.index] + ship_layout().reach
        return bool(math.dist(position, self.after.origin) < buried)

    def _renumber_frames(self) -> None:
        state = self.sim.state
        count = len(self.old.bodies) + len(state.space.colliders)
        places = np.array([*renumbering(count, *(body.index for body in self.pair)), NONE])
        for table, records in saved_tables(state).values():
            for _, column, values in table.saved(records):
                if column.refers_to not in (None, "listed"):
                    values[...] = places[values]

    def _renumber_solids(self) -> None:
        """A shot in a solid that is spared rises with it. Other hits on the pair are now on the ground."""
        flights, (survivor, absorbed) = self.sim.state.flights, (body.index for body in self.pair)
        for flight in flights:
            for impact in (flight["first_impact"], flight["last_impact"]):
                if flight["impact_count"] and impact["frame_id"] in (survivor, absorbed):
                    impact["solid"] = self._heir(impact["frame_id"], impact["solid"])
            if flight["frame_id"] in (survivor, absorbed):
                self._restick(flight)

    def _restick(self, flight: Record) -> None:
        point, was = vec(flight["start_position"]), int(flight["stuck_in"])
        heir = flight["stuck_in"] = self._heir(flight["frame_id"], was)
        if heir != NONE:
            rise = self._solids[heir].centre - self.old.solids[self.pair[0].index][was].centre
            flight["start_position"] = point + rise
            return
        height = 0.0
        if flight["frame_id"] == self.pair[1].index:
            point = local_point(self.after, world_point(self.before[1], point))
        elif was == NONE:
            height = norm(point) - self.old.ground_radius(self.body.name, point)
        flight["start_position"] = unit(point) * (self.new.ground_radius(self.body.name, point) + height)

    @property
    def _solids(self) -> tuple[Solid, ...]:
        return self.new.solids[self.body.index]

    def _heir(self, frame_id: int, solid: int) -> int:
        """The new number of one of the pair's solids; NONE if it is destroyed."""
        if solid == NONE or frame_id != self.pair[0].index:
            return NONE
        was = self.old.solids[frame_id][solid]
        shape = was.name, was.half_size, was.rounding, was.attitude
        alike = [
            index
            for index, each in enumerate(self._solids)
            if (each.name, each.half_size, each.rounding, each.attitude) == shape
        ]
        return min(alike, key=lambda index: math.dist(self._solids[index].centre, was.centre), default=NONE)

    def _lay(self, shot: Projectile) -> None:
        position = world_point(self.after, vec(shot.flight["start_position"]))
        shot.record["position"] = shot.record["last_position"] = position

    def _dig_out_shots(self) -> None:
        """Those in flight where the survivor now is go on from just above its ground."""
        sim, state = self.sim, self.sim.state
        distances = np.linalg.norm(state.projectiles["position"] - self.after.origin, axis=1)
        flying = (state.flights["frame_id"] == NONE) & (distances < self.new.summits[self.body.index])
        for shot in (sim.projectiles[index] for index in np.flatnonzero(flying)):
            point, flight = local_point(self.after, vec(shot.position)), shot.flight
            clear = self.new.ground_radius(self.body.name, point) + 2 * flight["radius"] + 0.1
            if norm(point) < clear:
                shot.record["position"] = world_point(self.after, unit(point) * clear)
                flight["start"], flight["start_velocity"], flight["powers"] = sim.time, shot.velocity, 0.0
                flight["start_position"] = shot.record["last_position"] = shot.position

    def _lift(self, traveller: Traveller) -> None:
        """To the same height over the same place, moving over the ground as before."""
        local, name = _within(self.before[0], traveller.frame), self.body.name
        rise = self.new.ground_radius(name, local.origin) - self.old.ground_radius(name, local.origin)
        local = local._replace(origin=local.origin + unit(local.origin) * rise)
        appear(traveller, frame := nested(self.after, local))
        if isinstance(traveller, Ship):
            put_frame(traveller.record, frame)
        elif traveller.record["floor"] == self.body.index:
            traveller.record["local_position"] += unit(local.origin) * rise
        if traveller.parent_id == self.body.index:
            put_frame(traveller.collider, local)
        elif traveller.parent_id == NONE:
            put_frame(traveller.collider, frame)

    def _rescue(self, traveller: Traveller) -> None:
        """To solid ground facing the scar, or into orbit if there is none."""
        wreck_ticks = traveller.record["wreck_ticks"] if isinstance(traveller, Ship) else 0
        up = unit(local_point(self.after, vec(traveller.position)))
        up = up if norm(up) else Z_AXIS
        if self.body.star or (self.scar and self.scar.angle + RIM_MARGIN / self.body.radius > math.pi):
            self._put_in_orbit(traveller, rotate(self.after.attitude, up))
        else:
            self._set_down(traveller, up)
        if wreck_ticks:
            traveller.record["wreck_ticks"] = wreck_ticks

    def _set_down(self, traveller: Traveller, up: Vec) -> None:
        toward = self.scar.direction if self.scar else up
        if self.scar:
            angle, aside = self.scar.angle + RIM_MARGIN / self.body.radius, across(up, toward)
            aside = unit(aside) if norm(aside) > 1e-9 else perpendicular(toward)
            up = toward * math.cos(angle) + aside * math.sin(angle)
        site = site_toward(self.body.name, up)
        if isinstance(traveller, Ship):
            traveller.autopilot.disengage()
            traveller.park_at(site, compass_bearing(site, toward))
        elif isinstance(traveller, Player):
            traveller.move_to(site)
            traveller.look(compass_bearing(site, toward), 0.0)

    def _put_in_orbit(self, traveller: Traveller, up: Vec) -> None:
        """On a circle clear of the air, looking down at the body."""
        body, east = self.body, cross(Z_AXIS, up)
        east = unit(east) if norm(east) > 1e-9 else Y_AXIS
        # Within its gravity radius, a player stays upright, and so goes on looking at it.
        radius = min(REFUGE_RADII * body.radius, math.inf if body.star else 0.85 * body.gravity_radius)
        radius = max(radius, self.new.summits[body.index] + 1.2 * body.air_height + 2 * HEADROOM)
        position = self.after.origin + up * radius
        velocity = self.after.velocity + east * math.sqrt(body.gm / radius)
        if isinstance(traveller, Ship):
            traveller.autopilot.disengage()
            place_ship(traveller, position, velocity, facing(-up, east))
        elif isinstance(traveller, Player):
            traveller.move_to(Site(body.name, 0, 0, radius))
            appear(traveller, frame := Frame(position, velocity, ZERO, facing(east, up), ZERO))
            put_frame(traveller.collider, _within(self.after, frame))
            traveller.look(0.0, -80.0)


def _bring_occupants(ship: Ship) -> None:
    """Their places in the cabin are the truth, from which their places in the world follow."""
    for player in ship.crew:
        record = player.record
        position, velocity = vec(record["local_position"]), vec(record["local_velocity"])
        appear(
            player, nested(ship.frame, Frame(position, velocity, ZERO, quat(record["local_attitude"]), ZERO))
        )
    shots = ship.sim.state.projectiles
    for row in np.flatnonzero(shots["cabin"] == ship.frame_id):
        position = world_point(ship.frame, vec(shots["local_position"][row]))
        shots["position"][row] = shots["last_position"][row] = position


def _within(outer: Frame, frame: Frame) -> Frame:
    """A frame as seen from another: the inverse of `nested`, but for acceleration."""
    return Frame(
        local_point(outer, frame.origin),
        local_velocity(outer, frame.origin, frame.velocity),
        ZERO,
        compose(inverse(outer.attitude), frame.attitude),
        rotate(inverse(outer.attitude), frame.spin - outer.spin) if any(frame.spin) else ZERO,
    )


def _angle(point: Vec, direction: Vec) -> float:
    return math.atan2(norm(cross(point, direction)), dot(point, direction))
