"""A simulation as plain data, and back.

Records are stored as columns, under the names that their tables declare.
A simulation is rebuilt through its own methods and then overwritten: a field that an older file lacks
keeps the value that a new player, ship or projectile has, and one that is no longer known is ignored.
"""

from base64 import b64encode
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Base64Bytes, BaseModel, Field

from ballistics.kernels.vector import ZERO
from orbits.arguments import LARGEST
from orbits.errors import InputError
from orbits.files import FilePath
from orbits.sim.entities.registry import MAX_PLAYERS, MAX_PROJECTILES, MAX_SHIPS, Registry
from orbits.sim.state import DT, saved_tables
from orbits.sim.storage.archive import Archive, CorruptData, write_archive
from orbits.sim.storage.validation import (
    check_fixture,
    check_mergers,
    check_reach,
    check_state,
    forget_lost_solids,
    has_bodies_at,
)
from orbits.world.columns import RecordTable
from orbits.world.file import parse_spec
from orbits.world.model_file import GltfModel, restore_model
from orbits.world.remnants import Merger
from orbits.world.schema import MAX_BODIES
from orbits.world.site import Site
from orbits.world.solids import Solid
from orbits.world.tables import MATERIALS, MOTION, Records
from orbits.world.world import World

MAX_FIXTURES = 10_000


Time = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Columns = dict[str, list[Any]]
Sim = TypeVar("Sim", bound=Registry)


class StoredWorld(BaseModel):
    file: dict[str, Any]
    pinned: list[str]
    models: dict[str, dict[str, Base64Bytes]] = {}
    """The files of each model."""
    fixtures: Annotated[list[tuple[str, Solid]], Field(max_length=MAX_FIXTURES)]
    released_at: Time | None
    waypoint: tuple[Annotated[int, Field(ge=1)], Columns] | None
    mergers: Annotated[list[Merger], Field(max_length=MAX_BODIES)] = []
    resumed_from: Columns = {}
    """The bodies' motions at `released_at`, where they do not follow from the file."""
    may_have_strayed: bool = False
    """Its bodies may be where this version would not have taken them. They then go on from there."""


class StoredSimulation(BaseModel):
    world: StoredWorld
    time: Time
    kinds: list[str]
    materials: list[str]
    """What the numbers in the fields `kind` and `material` stand for."""
    tables: dict[str, Columns]


class _Save(BaseModel):
    simulation: StoredSimulation


def save_simulation(sim: Registry, path: FilePath) -> None:
    write_save(sim, path, {"simulation": snapshot(sim)})


def write_save(sim: Registry, path: FilePath, contents: dict[str, Any]) -> None:
    """A good save is never replaced by one that would be refused."""
    try:
        check_state(sim)
    except CorruptData as error:
        raise InputError(f"this simulation could not be loaded again, so it is not saved: {error}") from None
    write_archive(path, "save", contents)


def load_simulation(kind: type[Sim], path: FilePath) -> Sim:
    archive = Archive(path, "save")
    with archive.reading():
        return restore(kind, _Save.model_validate(archive.snapshot).simulation)


def snapshot(sim: Registry) -> dict[str, Any]:
    """The data of a `StoredSimulation`, sharing nothing that changes."""
    world, waypoint = sim.world, sim.world.waypoint(sim.time - DT)
    stored_world = StoredWorld(
        file=world.spec.model_dump(mode="json", exclude_none=True),
        pinned=list(world.spec.pinned),
        models={
            name: {uri: b64encode(content) for uri, content in model.files.items()}
            for name, model in world.spec.models.items()
        },
        fixtures=list(world.fixtures),
        released_at=world.released_at,
        waypoint=(waypoint[0], _columns(MOTION, waypoint[1])) if waypoint else None,
        mergers=list(world.mergers),
        resumed_from={} if world.resumed_from is None else _columns(MOTION, world.resumed_from),
    )
    return {
        "world": stored_world.model_dump(mode="json"),
        "time": sim.time,
        "kinds": list(world.kinds),
        "materials": MATERIALS,
        "tables": {title: _columns(*parts) for title, parts in saved_tables(sim.state).items()},
    }


def restore(kind: type[Sim], stored: StoredSimulation, like: World | None = None) -> Sim:
    """Raises `CorruptData` before any kernel sees a value that it could not bear."""
    if stored.tables.get("clock", {}).get("time") != [stored.time]:
        raise CorruptData("its clocks disagree")
    try:
        world = _restore_world(stored.world, like)
        check_reach(world, stored.time - DT)
        if stored.world.may_have_strayed and world.released_at is not None:
            motions = _motions(len(world.bodies), "bodies", stored.tables.get("bodies", {}))
            if not has_bodies_at(world, stored.time, motions):
                world = world.resumed(stored.time, motions)
        sim = kind(world, stored.time)
    except InputError as error:
        raise CorruptData(str(error)) from None
    _populate(sim, stored.tables)
    for title, parts in saved_tables(sim.state).items():
        _fill(*parts, title, stored.tables.get(title, {}))
    _renumber(sim.state.projectiles["kind"], stored.kinds, list(world.kinds))
    for impact in ("first_impact", "last_impact"):
        _renumber(sim.state.flights[impact]["material"], stored.materials, MATERIALS)
    forget_lost_solids(sim)
    check_state(sim)
    sim.rebuild_space(sim.world)
    return sim


def _columns(table: RecordTable, records: Records) -> Columns:
    return {name: values.tolist() for name, _, values in table.saved(records)}


def _fill(table: RecordTable, records: Records, title: str, columns: Columns) -> None:
    if not columns:
        raise CorruptData(f"it has no {title}")
    for name, _, values in table.saved(records):
        if name in columns and len(records):
            try:
                values[...] = (
                    np.array(columns[name]).astype(values.dtype, casting="safe").reshape(values.shape)
                )
            except (TypeError, ValueError):
                raise CorruptData(f"{title}.{name} has the wrong size or kind of value") from None


def _restore_world(stored: StoredWorld, like: World | None) -> World:
    for _, solid in stored.fixtures:
        check_fixture(solid)

    def model(name: str) -> GltfModel:
        known, files = like.spec.models.get(name) if like else None, stored.models.get(name, {})
        return known if known and known.files == files else restore_model(name, files)

    spec = parse_spec(stored.file, "its world").pinning(stored.pinned).with_models(model)
    world = World(spec, like)
    if stored.mergers or stored.resumed_from:
        check_mergers(world, stored.mergers)
        motions = _motions(len(world.bodies) - len(stored.mergers), "resumed_from", stored.resumed_from)
        world = world.resumed(stored.released_at or 0.0, motions, stored.mergers)
    elif stored.released_at is not None:
        world = world.released(at=stored.released_at)
    if stored.waypoint:
        world.pass_through(stored.waypoint[0], _motions(len(world.bodies), "waypoint", stored.waypoint[1]))
    return world.with_fixtures(stored.fixtures)


def _motions(count: int, title: str, columns: Columns) -> Records:
    motions = np.zeros(count, MOTION)
    _fill(MOTION, motions, title, columns)
    if not all((abs(values) <= LARGEST).all() for *_, values in MOTION.saved(motions)):
        raise CorruptData(f"its {title} is out of range")
    return motions


def _populate(sim: Registry, tables: dict[str, Columns]) -> None:
    """Add as many of everything as were stored, with ships and players in their first order."""
    ships, players, projectiles = (
        tables.get(table, {}).get(field, [])
        for table, field in (("ships", "carrier"), ("players", "carrier"), ("projectiles", "kind"))
    )
    if len(ships) > MAX_SHIPS or len(players) > MAX_PLAYERS or len(projectiles) > MAX_PROJECTILES:
        raise CorruptData("it holds more ships, players or projectiles than a simulation can")
    first = len(sim.world.bodies)
    for frame_id in range(first, first + len(ships) + len(players)):
        if ships[len(sim.ships) :][:1] == [frame_id]:
            sim.add_ship(ZERO, ZERO)
        elif players[len(sim.players) :][:1] == [frame_id]:
            sim.add_player(Site(sim.world.bodies[0].name, 0, 0))
        else:
            raise CorruptData("its ships and players are misnumbered")
    for _ in projectiles:
        sim.launch(ZERO, ZERO)


def _renumber(column: Records, stored_names: list[str], names: Sequence[str]) -> None:
    numbers = {old: names.index(name) for old, name in enumerate(stored_names) if name in names}
    if not numbers.keys() >= set(column.tolist()):
        raise CorruptData("it has an unknown material or kind of projectile")
    column[...] = [numbers[old] for old in column.tolist()]
