"""A simulation's state and the handles on it, at one instant."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Array, norm, vec
from orbits.arguments import number, require, vector
from orbits.errors import InputError
from orbits.flight.arcs import FLIGHT
from orbits.flight.scenery import Scenery
from orbits.flight.space import COLLIDER
from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.sim.entities.player import MASS, SUIT, Player, check_place, wearer_at
from orbits.sim.entities.projectile import Projectile, start_projectile
from orbits.sim.entities.ship import Ship, initialise_ship, place_ship
from orbits.sim.ship_layout import ship_layout
from orbits.sim.state import CLOCK, CONTACT, DT, PLAYER, PROJECTILE, SHIP, State
from orbits.world.frames import WORLD_FRAME, Frame
from orbits.world.remnants import Merger
from orbits.world.site import Site
from orbits.world.solids import Solid, solid_table
from orbits.world.tables import NONE, Records
from orbits.world.world import World

MAX_PLAYERS = 1000
MAX_SHIPS = 100
MAX_PROJECTILES = 20_000
POOL_SIZE = 96
"""Beyond this many thrown things, each new throw takes the place of an old one."""
WORK_PER_CALL = 50_000
"""Ticks times things: a tenth of a second or so, after which Python may see a Ctrl-C."""


class Registry:
    """The players, ships and projectiles in a world. `Simulation` adds the passing of time."""

    def __init__(self, world: World, time: float = 0) -> None:
        require("world", world, World, "a World from load_world")
        world.require_playable()
        self.players: list[Player] = []
        self.ships: list[Ship] = []
        self.projectiles: list[Projectile] = []
        time = number("time", time)
        clock = np.array([(time, 0, time, time, False)], CLOCK)
        motions, layout = world.motions(time), ship_layout()
        self.scenery = Scenery(world, np.zeros(0, COLLIDER))
        self.state = State(
            self.scenery.space(time, time),
            clock,
            motions.copy(),
            motions,
            motions["velocity"].copy(),
            np.zeros(0, PLAYER),
            np.zeros(0, SHIP),
            np.zeros(0, PROJECTILE),
            np.zeros(0, FLIGHT),
            layout.contact_spheres,
            layout.edges,
            np.zeros(len(layout.edges), CONTACT),
        )
        self._prepared_ticks = 0
        self._merger: Merger | None = None
        """The one that comes in the prepared ticks, or just after them."""
        self.rebuild_space(world)

    @property
    def world(self) -> World:
        return self.scenery.world

    @property
    def time(self) -> float:
        return float(self.state.clock[0]["time"])

    @property
    def ticks(self) -> int:
        return int(self.state.clock[0]["ticks"])

    @property
    def body_positions(self) -> Array:
        """(N, 3), by each body's index. The next tick overwrites it."""
        return self.state.after["position"]

    @property
    def body_velocities(self) -> Array:
        return self.state.after["velocity"]

    def frame(self, frame_id: FrameId) -> Frame:
        """The present frame of a body, ship or player; or the world's."""
        if frame_id == NO_FRAME:
            return WORLD_FRAME
        if traveller := self.traveller_with_frame(frame_id):
            return traveller.frame
        return self.world.frame(self.world.bodies[frame_id].name, self.time)

    def fingerprint(self) -> str:
        """A hash of where everything is and how it moves, which no change of the records' layout alters."""
        state, digest = self.state, hashlib.blake2b(digest_size=6)
        for table in (state.players, state.ships, state.projectiles):
            digest.update(table["position"].tobytes() + table["velocity"].tobytes())
        digest.update(state.players["attitude"].tobytes() + state.ships["attitude"].tobytes())
        return digest.hexdigest()

    def frame_named(self, name: str) -> FrameId:
        """Of a body, ship or player, as a `Hit` names it."""
        found = (frame_id for frame_id, traveller in self._travellers.items() if traveller.name == name)
        return FrameId(next(found, 0) or self.world.body(name).index)

    def bounding_radius(self, frame_id: FrameId) -> float:
        """Of a sphere round all the surfaces of a body, ship or player."""
        traveller = self.traveller_with_frame(frame_id)
        return float((traveller.collider if traveller else self.world.body_table[frame_id])["top"])

    def newest_in_flight(self, most: int) -> list[Projectile]:
        """Of those outside any cabin; the newest last."""
        records = self.state.projectiles
        flying = np.flatnonzero(~self.state.flights["stopped"] & (records["cabin"] == NONE))
        return [
            self.projectiles[index] for index in flying[np.argsort(records["launch_time"][flying])][-most:]
        ]

    def traveller_with_frame(self, frame_id: int) -> Player | Ship | None:
        return self._travellers.get(FrameId(frame_id))

    def ship_with_frame(self, frame_id: int) -> Ship | None:
        return found if isinstance(found := self.traveller_with_frame(frame_id), Ship) else None

    def add_player(self, place: Site | Ship, offset: ArrayLike = (0, 0, 0)) -> Player:
        """A player at rest at a site, clear of ships; or in a cabin, at an offset from mid-floor."""
        check_place(self, place, offset)
        player = Player(self, len(self.players))
        self._add_collider(player, MAX_PLAYERS)
        self.players.append(player)
        player.record["mass"] = MASS
        self.rebuild_space(self.world)
        player.move_to(place, offset)
        return player

    def add_ship(self, position: ArrayLike, velocity: ArrayLike) -> Ship:
        """A ship with its axes along the world's, and every assist off."""
        start = vec(vector("position", position)), vec(vector("velocity", velocity))
        ship = Ship(self, len(self.ships))
        self._add_collider(ship, MAX_SHIPS)
        self.ships.append(ship)
        initialise_ship(ship)
        self.rebuild_space(self.world)
        place_ship(ship, *start)
        return ship

    def park_ship(self, site: Site, heading_deg: float = 0.0) -> Ship:
        """A ship on its legs at the clear place nearest a site, facing a compass heading."""
        ship = self.add_ship(*self.world.locate(site, self.time))
        ship.park_at(site, heading_deg)
        return ship

    def launch(
        self, position: ArrayLike, velocity: ArrayLike, *, kind: str = "point", pooled: bool = False
    ) -> Projectile:
        """Start one of the world's `kinds` with a world velocity. Unless `pooled`, it never expires.

        One that starts within a player's suit ignores that player until it is clear of them.
        """
        start = self.world.kind(kind), vector("position", position), vector("velocity", velocity)
        projectile = self._free_projectile(pooled)
        start_projectile(projectile, *start)
        projectile.flight["thrower"] = wearer_at(self, projectile.position, projectile.flight["radius"])
        projectile.record["pooled"] = pooled
        return projectile

    def take_up(self, world: World) -> None:
        """Go on in the same world, released or merged. Every frame id must already be the new world's."""
        state = self.state
        if len(world.bodies) != len(state.after):
            motions = world.motions(self.time)
            self.state = state._replace(
                before=motions.copy(), after=motions, drive=motions["velocity"].copy()
            )
        self.rebuild_space(world)
        # The arcs in hand were worked out for the old world.
        flying = ~state.flights["stopped"] & (state.flights["end"] > self.time)
        state.flights["end"][flying], state.flights["meets"][flying] = self.time, NONE

    def rebuild_space(self, world: World) -> None:
        """Rebuild what kernels see of the world and the colliders, after either has changed."""
        own, layout, colliders = (
            world.tables(self.time, self.time).solids,
            ship_layout(),
            self.state.space.colliders,
        )
        names: dict[int, tuple[str, list[Solid]]] = {}
        for owners, solids, first in (
            ([ship for ship in self.ships if not ship.ramp_shut], layout.solids, len(own) + 1),
            (
                [ship for ship in self.ships if ship.ramp_shut],
                layout.shut_solids,
                len(own) + 1 + len(layout.solids),
            ),
            (self.players, [SUIT], len(own)),
        ):
            rows = [owner.frame_id - len(world.bodies) for owner in owners]
            colliders["first_solid"][rows], colliders["solid_count"][rows] = first, len(solids)
            colliders["top"][rows] = max(norm(solid.centre) + solid.bound for solid in solids)
            names.update({row: (owner.name, solids) for row, owner in zip(rows, owners)})
        solids_table = np.concatenate([own, solid_table([SUIT]), layout.both_hulls], dtype=own.dtype)
        self.scenery = Scenery(world, colliders, solids_table, [names[row] for row in range(len(colliders))])
        travellers: list[Player | Ship] = [*self.ships, *self.players]
        self._travellers = {traveller.frame_id: traveller for traveller in travellers}
        self._prepare_ticks()

    def _prepare_ticks(self) -> None:
        things = len(self.world.bodies) + 5 * len(self.state.space.colliders) + len(self.projectiles)
        self._prepared_ticks = int(min(WORK_PER_CALL / things, self.world.look_ahead / DT)) + 1
        self._merger = self.world.next_merger(self.time, self.time + self._prepared_ticks * DT)
        if self._merger:
            # Rounded down, so that the last few run singly and none is run after the one in which it comes.
            self._prepared_ticks = max(int((self._merger.time - self.time) / DT), 1)
        space = self.scenery.space(self.time - DT, self.time + (self._prepared_ticks + 1) * DT)
        self.state = self.state._replace(space=space._replace(colliders=self.state.space.colliders))

    def _add_collider(self, owner: Player | Ship, limit: int) -> None:
        if owner.index >= limit:
            raise InputError(f"a simulation holds at most {limit:,} {owner.table}")
        space = self.state.space._replace(colliders=_grown(self.state.space.colliders))
        self.state = self.state._replace(
            space=space, **{owner.table: _grown(getattr(self.state, owner.table))}
        )
        owner.record["frame_id"], owner.record["lock"] = (
            len(self.world.bodies) + len(space.colliders) - 1,
            NONE,
        )

    def _free_projectile(self, pooled: bool) -> Projectile:
        records, flights = self.state.projectiles, self.state.flights
        if pooled and len(pool := np.flatnonzero(records["pooled"])) >= POOL_SIZE:
            oldest_stopped_first = np.lexsort((records["launch_time"][pool], ~flights["stopped"][pool]))
            # A new handle, so that the old one knows that it has expired.
            index = int(pool[oldest_stopped_first[0]])
            self.projectiles[index] = Projectile(self, index)
            return self.projectiles[index]
        if len(records) >= MAX_PROJECTILES:
            raise InputError(f"a simulation holds at most {MAX_PROJECTILES:,} projectiles")
        self.state = self.state._replace(projectiles=_grown(records), flights=_grown(flights))
        self.projectiles.append(Projectile(self, len(records)))
        self._prepared_ticks = min(self._prepared_ticks, WORK_PER_CALL // len(self.projectiles))
        return self.projectiles[-1]


def _grown(table: Records) -> Records:
    """The table with one more record, zeroed. Its spare room doubles, so adding many takes linear time."""
    store = table.base
    if not isinstance(store, np.ndarray) or len(store) == len(table):
        store = np.zeros(2 * len(table) + 4, table.dtype)
        store[: len(table)] = table
    return store[: len(table) + 1]
