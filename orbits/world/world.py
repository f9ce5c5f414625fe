"""A world: everything about a solar system that is a function of time alone."""

import copy
import math
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Z_AXIS, ZERO, Array, Vec, norm, unit, vec
from orbits.arguments import number, require, vector
from orbits.errors import InputError, plain, suggest
from orbits.files import FilePath
from orbits.world.bodies import Body, resolve_bodies
from orbits.world.contacts import ContactSearch
from orbits.world.ephemeris import locate_bodies, track_body
from orbits.world.field import FIELD_SAMPLE, sample_field
from orbits.world.file import DEFAULT_WORLD, parse_spec, read_spec, with_models
from orbits.world.frames import FRAME, Frame, local_point, read_frame, unrotate, world_point, world_velocity
from orbits.world.free import FreeMotion
from orbits.world.ground import GROUND_SAMPLE, ground_under, sample_ground
from orbits.world.kinds import ProjectileKind, kinds_by_name
from orbits.world.level import Level, build_level
from orbits.world.limits import require_playable
from orbits.world.merging import Globe, merged
from orbits.world.names import NameIndex, name_key
from orbits.world.packing import pack_motion, pack_surfaces
from orbits.world.props import Prop, clear_of, scatter_props
from orbits.world.remnants import Merger, remaining_bodies, scarred_terrain, spared_props, spared_solid
from orbits.world.schema import WorldSpec
from orbits.world.site import Site, site_toward
from orbits.world.solids import Solid
from orbits.world.tables import MOTION, Records, Tables
from orbits.world.terrain import Terrain, build_terrain

EARTH_GRAVITY = 9.81
MORNING_DEG = 50.0
MOST_RECENT_FRAMES = 64


def load_world(path_or_shipped_name: FilePath = DEFAULT_WORLD) -> "World":
    """Read a world file. Anything wrong with it raises a ValueError that says what to change."""
    require("a world", path_or_shipped_name, str | os.PathLike, "a path or a shipped name")
    return World(read_spec(path_or_shipped_name))


def parse_world(data: dict[str, Any], source: str = "world") -> "World":
    """Build a world from a dictionary with the keys of a world file, and models in the working folder."""
    require("data", data, dict, "a dictionary")
    return World(with_models(parse_spec(data, source), Path(), source))


class World:
    """A solar system, which never changes once made. Vectors are in the world frame unless named."""

    def __init__(self, spec: WorldSpec, like: "World | None" = None) -> None:
        """If the world `like` has the same file, its ground is shared and not built again."""
        self.spec = spec
        self.name = spec.name or ""
        self.units = spec.units
        self.bodies: tuple[Body, ...] = resolve_bodies(spec)
        if like and like.spec == spec:
            like = like.original
            self.bodies, self.terrains, self.props = like.bodies, like.terrains, like.props
            self.level = like.level
        self.released_at: float | None = None
        """When mutual gravity took over, or the latest merger was; None while the bodies ride rails."""
        self.mergers: tuple[Merger, ...] = ()
        """Those that made this world from its file's, oldest first."""
        self.absorbed: dict[str, Body] = {}
        """The bodies that are gone, by name, as they last were."""
        self._original: World | None = None
        self.fixtures: tuple[tuple[str, Solid], ...] = ()
        self.kinds = kinds_by_name(spec.projectile)
        """Of projectile: the built-in ones, and then the file's own."""
        self._has_zones = any(body.zone for body in spec.body)
        self._named = {body.name: body for body in self.bodies}
        self._names = NameIndex(self._named)
        self._rails = self._bare = pack_motion(self.bodies, corrected=spec.rail_correction)
        self._free: FreeMotion | None = None
        self._recent_frames: dict[tuple[int, float], Frame] = {}
        if spec.motion == "free":
            start = self.motions(0.0)
            given = [body.spec.velocity or ZERO for body in self.bodies]
            # Moons and companions share the velocity that was given to a body, which no rail knows of.
            start["velocity"] += np.array([body.weights for body in self.bodies]) @ given
            self._release(start, 0.0)

    def __repr__(self) -> str:
        return f"World({self.name!r}, {len(self.bodies)} bodies)"

    def body(self, name: str) -> Body:
        """A body by name, in any letter case that leaves no doubt. An absorbed one's finds its survivor."""
        if body := self._named.get(str(name)) or self._named.get(self._names.find(str(name)) or ""):
            return body
        remedy = self._names.remedy(str(name))
        raise InputError(f'{plain(self.name)} has no body called "{plain(str(name))}"; {remedy}')

    def kind(self, name: str) -> ProjectileKind:
        """A kind of projectile by name, in any letter case."""
        for kind in self.kinds.values():
            if name_key(kind.name) == name_key(str(name)):
                return kind
        raise InputError(f"kind cannot be {name!r}; {suggest(str(name), self.kinds)}")

    def position(self, name: str, t: float) -> Array:
        return np.array(self.frame(name, t).origin)

    def velocity(self, name: str, t: float) -> Array:
        """The exact velocity, not the chord by which a simulation drives the body through a tick."""
        return np.array(self.frame(name, t).velocity)

    def gravity(self, point: ArrayLike, t: float) -> Array:
        """The summed pull of every body, with the rail correction, under any gravity zones."""
        return np.array(self.field(vector("point", point)[None], t)["gravity"][0])

    def drag(self, point: ArrayLike, velocity: ArrayLike, t: float) -> Array:
        """What the air adds to the acceleration of an arrow or a plain projectile."""
        return np.array(self.field(vector("point", point)[None], t, vector("velocity", velocity))["drag"][0])

    def locate(self, site: Site, t: float) -> tuple[Array, Array]:
        """A site's position and velocity."""
        require("site", site, Site, "a Site")
        frame, point = self.frame(site.body, t), self.point_in_body(site)
        return np.array(world_point(frame, point)), np.array(world_velocity(frame, point, ZERO))

    def site_at(self, name: str, point: ArrayLike, t: float) -> Site:
        """The site on a body that is at a world point; at height 0 if the point is under the ground."""
        local = local_point(self.frame(name, t), vec(vector("point", point)))
        height = max(norm(local) - self.ground_radius(name, local), 0.0)
        return site_toward(self.body(name).name, local, height)

    def released(self, at: float = 0.0) -> Self:
        """A free world that goes on from the positions and velocities at a time, on the same clock."""
        if self._free:
            return self
        world = copy.copy(self)
        for stale in ("_whole", "_contacts"):
            world.__dict__.pop(stale, None)
        world._release(self.motions(at), float(at))
        return world

    def next_merger(self, start: float, end: float) -> Merger | None:
        """The first time between two at which the grounds of free bodies touch, if they do."""
        if not (self._free and (contact := self._contacts.first(start, end))):
            return None
        pair = self.bodies[contact.first], self.bodies[contact.second]
        survivor, absorbed = sorted(pair, key=lambda body: (-body.gm, name_key(body.name)))
        own, other = (self.frame(body.name, contact.time) for body in (survivor, absorbed))
        offset = local_point(own, other.origin)
        velocity = unrotate(own.attitude, other.velocity - own.velocity)
        return Merger(contact.time, survivor.name, absorbed.name, offset if any(offset) else Z_AXIS, velocity)

    def merged(self, merger: Merger) -> "World":
        """The free world that goes on from a merger, with one body fewer."""
        return _merged(self, merger)

    def merged_until(self, t: float) -> "World":
        """The world that is left by every merger from its release to a time."""
        world, t = self, number("t", t)
        while merger := world.next_merger(world.released_at or 0.0, t):
            world = world.merged(merger)
        return world

    def resumed(self, t: float, motions: Records, mergers: Sequence[Merger] = ()) -> Self:
        """The free world that goes on from the MOTION at a time of each body that some mergers leave."""
        world = copy.copy(self)
        for name in world.__dict__.keys() & vars(World).keys():
            del world.__dict__[name]  # what is cached
        world._original = self.original
        for merger in mergers:
            world._absorb(merger)
        world._release(motions, t)
        return world

    @property
    def original(self) -> "World":
        """This world before any merger."""
        return self._original or self

    @property
    def resumed_from(self) -> Records | None:
        """For a save: the motions that `resumed` was given, if it made this world."""
        return self._free.start if self._free and self._original else None

    def waypoint(self, t: float) -> tuple[int, Records] | None:
        """For a save: from this, a free world goes on at once, and alike on any machine however chaotic."""
        return self._free.waypoint(t) if self._free else None

    def pass_through(self, number: int, motions: Records) -> None:
        """Give a newly made free world a `waypoint`."""
        if self._free:
            self._free.pass_through(number, motions)

    def require_playable(self) -> None:
        """Raise an InputError if this world is past a limit for standing or flying in it."""
        require_playable(self.name, self.bodies)
        if self._free:
            self._free.require_playable()

    def remoteness(self, t: float) -> int:
        """How many times `look_ahead` a free world must still be integrated to reach a time."""
        return self._free.remoteness(t) if self._free else 0

    def with_fixtures(self, fixtures: Iterable[tuple[str, Solid]]) -> Self:
        """This world with more solids, each named with the body in whose axes it is given."""
        world = copy.copy(self)
        world.fixtures += tuple((self.body(name).name, solid) for name, solid in fixtures)
        for stale in ("_whole", "solids"):
            world.__dict__.pop(stale, None)
        return world

    @cached_property
    def start(self) -> Site | None:
        """Where the app puts you; None if there are only stars."""
        spec, ground = self.spec.start, [body for body in self.bodies if not body.star]
        if not ground:
            return None
        first = self._original and self._original.start
        if first and not (heir := self.body(first.body)).star:
            # If its body is gone, it is on the level floor of a scar.
            moved = heir.name != first.body and heir.scars
            return (
                site_toward(heir.name, heir.scars[-1].direction) if moved else replace(first, body=heir.name)
            )
        homely = min(
            ground, key=lambda body: (abs(body.surface_gravity - EARTH_GRAVITY), name_key(body.name))
        )
        if self._original:
            return Site(homely.name, 0, 0)
        home = self.body(spec.body) if spec.body else homely
        longitude = self._morning_longitude(home) if spec.longitude is None else spec.longitude
        return Site(home.name, spec.latitude, longitude)

    @cached_property
    def terrains(self) -> tuple[Terrain, ...]:
        self.require_playable()
        if first := self._original:
            return tuple(scarred_terrain(first.terrains[first.body(b.name).index], b) for b in self.bodies)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return tuple(pool.map(build_terrain, self.bodies, map(self._clearing, self.bodies)))

    @cached_property
    def summits(self) -> list[float]:
        """For each body, the radius of its highest ground."""
        return [
            float(np.linalg.norm(terrain.vertices, axis=1).max(initial=body.radius))
            for body, terrain in zip(self.bodies, self.terrains)
        ]

    @cached_property
    def usual_grounds(self) -> list[float]:
        """For each body, the radius that its horizon is reckoned at."""
        return [
            float(np.quantile(np.linalg.norm(terrain.vertices, axis=1), 0.35))
            if terrain.detail
            else body.radius
            for body, terrain in zip(self.bodies, self.terrains)
        ]

    @cached_property
    def props(self) -> tuple[tuple[Prop, ...], ...]:
        """None is left standing in a structure."""
        if first := self._original:
            return tuple(spared_props(first.props[first.body(b.name).index], b) for b in self.bodies)
        scattered = (
            scatter_props(body, self.terrains[body.index], self._clearing(body)) for body in self.bodies
        )
        return tuple(map(clear_of, scattered, self.level.structures))

    @cached_property
    def level(self) -> Level:
        @cache
        def terrain() -> Tables:
            return pack_surfaces(
                self._bare, self.terrains, [()] * len(self.bodies), [0] * len(self.bodies), []
            )

        def ground(body: Body, direction: Vec) -> float:
            return 1.0 - ground_under(terrain().vertices, terrain().bodies[body.index], direction)[0]

        file_order = [self.body(body.name) for body in self.spec.body if body.name not in self.absorbed]
        return build_level(self.bodies, file_order, self.spec.models, ground)

    def target(self, body: str, name: str) -> Site:
        """The site of one of a body's `[[body.target]]`s, by its name in any letter case."""
        targets = self.level.targets[self.body(body).index]
        if found := next((each for each in targets if name_key(each.name) == name_key(str(name))), None):
            return found.site
        remedy = suggest(str(name), [each.name for each in targets]) if targets else "it has no targets"
        raise InputError(f'{plain(body)} has no target called "{plain(str(name))}"; {remedy}')

    @cached_property
    def solids(self) -> tuple[tuple[Solid, ...], ...]:
        """Each body's props, structures and fixtures, in the order of the kernels' table."""
        return tuple(
            props
            + tuple(self.level.structures[body.index])
            + tuple(solid for name, solid in self.fixtures if name == body.name)
            for body, props in zip(self.bodies, self._prop_solids)
        )

    @property
    def look_ahead(self) -> float:
        """How far past a time it is cheap to ask for the bodies' motion."""
        return self._free.span if self._free else 1e9

    @property
    def body_table(self) -> Records:
        """Each body's BODY record, which holds at any time."""
        return self._whole.bodies

    def tables(self, start: float, end: float) -> Tables:
        """The world for kernels, valid between two times."""
        return self._covering(self._whole, start, end)

    def frame(self, name: str, t: float) -> Frame:
        # A picture asks for the same few frames many times over.
        key = self.body(name).index, number("t", t)
        if (frame := self._recent_frames.get(key)) is None:
            if len(self._recent_frames) >= MOST_RECENT_FRAMES:
                self._recent_frames.clear()
            frame = self._recent_frames[key] = read_frame(self.track(name, np.array([key[1]]))[0])
        return frame

    def track(self, name: str, times: Array) -> Records:
        """A body's FRAME record at each time."""
        frames = np.empty(len(times), FRAME)
        if len(times):
            tables = self._covering(self._bare, times.min(), times.max()) if self._free else self._bare
            track_body(tables, self.body(name).index, np.ascontiguousarray(times, np.float64), frames)
        return frames

    def motions(self, t: float) -> Records:
        """Every body's MOTION record at a time."""
        t, motions = number("t", t), np.empty(len(self.bodies), MOTION)
        locate_bodies(self._covering(self._bare, t, t), t, motions)
        return motions

    def field(self, points: Array, t: float, velocity: ArrayLike = ZERO) -> Records:
        """Gravity, drag at a velocity, and the dominant body's index, at each of (N, 3) points."""
        samples = np.empty(len(points), FIELD_SAMPLE)
        points, velocity = np.ascontiguousarray(points, np.float64), np.array(velocity, np.float64)
        # Only zones need the terrain, on which they are placed.
        tables = self._whole if self._has_zones else self._bare
        sample_field(
            tables, self.motions(t), float(t), points, velocity, np.zeros(len(tables.zones), np.int8), samples
        )
        return samples

    def ground(self, name: str, directions: Array) -> Records:
        """The ground's radius and normal in each of (N, 3) unit directions, in the body's axes."""
        samples = np.empty(len(directions), GROUND_SAMPLE)
        sample_ground(
            self._whole, self.body(name).index, np.ascontiguousarray(directions, np.float64), samples
        )
        return samples

    def ground_radius(self, name: str, point: Vec) -> float:
        """Under or over a point in the body's axes."""
        return float(self.ground(name, np.array([unit(point)]))["radius"][0])

    def point_in_body(self, site: Site) -> Vec:
        return vec(site.up) * (float(self.ground(site.body, np.array([site.up]))["radius"][0]) + site.height)

    @cached_property
    def _whole(self) -> Tables:
        self.require_playable()
        return pack_surfaces(
            self._bare, self.terrains, self.solids, list(map(len, self._prop_solids)), self.level.zones
        )

    @cached_property
    def _prop_solids(self) -> list[tuple[Solid, ...]]:
        unsorted = ([solid for prop in props for solid in prop.solids()] for props in self.props)
        return [tuple(sorted(solids, key=lambda solid: solid.centre.z)) for solids in unsorted]

    @cached_property
    def _contacts(self) -> ContactSearch:
        assert self._free
        solid = [body.index for body in self.bodies if not self.original.body(body.name).is_focus]
        return ContactSearch(self, self._free, solid)

    def _absorb(self, merger: Merger) -> None:
        survivor, absorbed = self.body(merger.survivor), self.body(merger.absorbed)
        self.bodies, self.mergers = remaining_bodies(self.bodies, merger), (*self.mergers, merger)
        self.absorbed = self.absorbed | {absorbed.name: absorbed}
        kept = {body.name: body for body in self.bodies}
        self._named = {name: kept.get(was.name, kept[survivor.name]) for name, was in self._named.items()}
        scar = next(iter(kept[survivor.name].scars[len(survivor.scars) :]), None)
        self.fixtures = tuple(
            (name, spared)
            for name, solid in self.fixtures
            if name in kept and (spared := spared_solid(solid, scar if name == survivor.name else None))
        )

    def _covering(self, tables: Tables, start: float, end: float) -> Tables:
        if self._free is None:
            return tables
        knot_times, knots = self._free.knots(start, end)
        return Tables(tables.bodies, knot_times, knots, *tables[3:])

    def _release(self, start: Records, time: float) -> None:
        # Free bodies are in free fall, so there is nothing to correct.
        self._bare = pack_motion(self.bodies, corrected=False)
        self._free = FreeMotion(self.bodies, start, time)
        self.released_at, self._recent_frames = time, {}

    def _clearing(self, body: Body) -> Array | None:
        return np.array(self.start.up) if self.start and self.start.body == body.name else None

    def _morning_longitude(self, home: Body) -> float:
        stars = [body for body in self.bodies if body.star]
        if not stars:
            return 0.0
        sun, frames = max(stars, key=lambda body: (body.gm, name_key(body.name))), np.empty(2, FRAME)
        for row, body in enumerate((home, sun)):
            track_body(self._rails, body.index, np.zeros(1), frames[row:])
        noon = site_toward(home.name, local_point(read_frame(frames[0]), vec(frames[1]["position"])))
        return round(noon.longitude_deg - math.copysign(MORNING_DEG, home.spin_rate))


@lru_cache(maxsize=1)
def _merged(world: World, merger: Merger) -> World:
    """Remembered, so that the app can build the ground of the very world that a simulation will go on in."""
    pair, motions = (world.body(merger.survivor), world.body(merger.absorbed)), world.motions(merger.time)
    positions, velocities = motions["position"], motions["velocity"]
    globe = merged(*(Globe(b.gm, b.radius, positions[b.index], velocities[b.index]) for b in pair))
    positions[pair[0].index], velocities[pair[0].index] = globe.position, globe.velocity
    return world.resumed(merger.time, np.delete(motions, pair[1].index), [merger])
