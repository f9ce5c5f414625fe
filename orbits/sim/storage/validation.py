"""What must be true of a state before kernels run on it: they check no index, and trust every loop to end."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import norm
from orbits.arguments import LARGEST
from orbits.sim.entities.registry import Registry
from orbits.sim.state import DT, saved_tables
from orbits.sim.storage.archive import CorruptData
from orbits.world.columns import Column, Referent
from orbits.world.remnants import Merger
from orbits.world.solids import Solid
from orbits.world.tables import MATERIALS, NONE, Records
from orbits.world.world import World

FASTEST_RUNNER = 1e4
MOST_REMOTE = 200
"""Segments of a free world: a moment's integrating."""


def check_state(sim: Registry) -> None:
    state, referents = sim.state, _referents(sim)
    for title, (table, records) in saved_tables(state).items():
        for name, column, values in table.saved(records):
            _require(_is_allowed(column, values, referents), f"{title}.{name} is out of range")
    _require(has_bodies_at(sim.world, sim.time, state.after), "a body is not where its world has it")
    _check_colliders(sim)
    _check_flights(sim)
    clock = state.clock[0]
    on_time = math.isclose(clock["start"] + clock["ticks"] * DT, clock["time"], rel_tol=1e-15, abs_tol=1e-9)
    _require(on_time, "its clocks disagree")
    # Only the time after a release has waypoints, from which a save goes on at once.
    if (released_at := sim.world.released_at) is not None:
        early = (released_at - sim.time) / sim.world.look_ahead
        _require(early <= MOST_REMOTE, "its time is too long before its world was released")


def check_reach(world: World, time: float) -> None:
    """Whether the bodies can be placed at a time without minutes of integrating."""
    world.require_playable()
    _require(
        world.remoteness(time) <= MOST_REMOTE, "its time is too far from when its bodies were last placed"
    )


def has_bodies_at(world: World, time: float, motions: Records) -> bool:
    expected, radii = world.motions(time)["position"], [body.radius for body in world.bodies]
    slack = 1e-3 * np.array(radii)[:, None] + 1e-9 * abs(expected)
    return bool(np.all(abs(motions["position"] - expected) <= slack))


def check_mergers(world: World, mergers: Sequence[Merger]) -> None:
    left = {body.name for body in world.bodies}
    for merger in mergers:
        _require(
            len({merger.survivor, merger.absorbed} & left) == 2, "a merger names a body that is not there"
        )
        numbers = [merger.time, *merger.offset, *merger.velocity]
        _require(np.all(np.abs(numbers) <= LARGEST) and norm(merger.offset) > 0, "a merger is out of range")
        left.remove(merger.absorbed)


def check_fixture(solid: Solid) -> None:
    run = solid.run
    sizes = [*solid.half_size, solid.rounding]
    numbers = [*solid.centre, *sizes, *((*run.axis, run.rate, run.swing, run.pace) if run else ())]
    _require(np.abs(numbers) <= LARGEST, "a fixture is out of range")
    _require(min(sizes) >= 0 and solid.material in MATERIALS, "a fixture has an impossible size or material")
    _require(
        _is_unit(np.array([*solid.attitude.axis, solid.attitude.w])), "a fixture's attitude is no rotation"
    )
    if run:
        speed = (abs(run.rate) + abs(run.swing * run.pace)) * (norm(solid.centre) + solid.bound)
        _require(speed <= FASTEST_RUNNER and _is_unit(np.array(run.axis)), "a fixture's run is out of range")


def forget_lost_solids(sim: Registry) -> None:
    """Another release may have fewer props or parts of a ship. What hit one of those stays where it is."""
    flights, frame_ids = sim.state.flights, len(sim.world.bodies) + len(sim.state.space.colliders)
    counts = np.array([len(sim.scenery.name_and_solids(frame_id)[1]) for frame_id in range(frame_ids)] + [0])
    struck = flights["impact_count"] > 0
    for table, field in (
        (flights, "stuck_in"),
        (flights["first_impact"], "solid"),
        (flights["last_impact"], "solid"),
    ):
        lost = (table[field] < 0) | (table[field] >= counts[np.clip(table["frame_id"], NONE, frame_ids)])
        table[field][lost & (struck | (field == "stuck_in"))] = NONE


def _require(sound: ArrayLike, otherwise: str) -> None:
    if not np.all(sound):
        raise CorruptData(otherwise)


def _referents(sim: Registry) -> dict[Referent | None, list[int]]:
    bodies, ships = list(range(len(sim.world.bodies))), [int(ship.frame_id) for ship in sim.ships]
    frames = list(range(len(bodies) + len(sim.state.space.colliders)))
    return {"frame": frames, "body or ship": bodies + ships, "body": bodies, "ship": ships}


def _is_allowed(column: Column, values: Records, referents: dict[Referent | None, list[int]]) -> ArrayLike:
    if column.refers_to in referents:
        return np.isin(values, [NONE, *referents[column.refers_to]])
    return _is_unit(values) if column.is_rotation else (values >= column.low) & (values <= column.high)


def _is_unit(vectors: Records) -> Records:
    return np.asarray(abs(np.linalg.norm(np.clip(vectors, -2, 2), axis=-1) - 1) < 1e-6)


def _check_colliders(sim: Registry) -> None:
    state, bodies = sim.state, len(sim.world.bodies)
    colliders, ships, players = state.space.colliders, state.ships, state.players
    _require(colliders["parent"][ships["frame_id"] - bodies] < bodies, "a ship rides on a ship")
    _require(abs(colliders["time"] - sim.time) < DT, "a ship or player keeps another time")
    _require(np.append(players["mass"], ships["mass"]) > 0, "a ship or player has no mass")
    for occupants in (players, state.projectiles):
        aboard = occupants[occupants["cabin"] != NONE]
        reach = 2 * colliders["top"][aboard["cabin"] - bodies, None]
        _require(abs(aboard["local_position"]) < reach, "something is aboard a ship but far from it")
    _require(ships["destination"] != NONE, "ships.destination is out of range")
    landing = ships["landing_attitude"]
    _require(_is_unit(landing) | ~landing.any(axis=-1), "ships.berth_attitude is out of range")
    _require(~ships["parked"] | (ships["touching"] != NONE), "a ship is parked on nothing")
    _require(~players["seated"] | (players["cabin"] != NONE), "a player is seated outside any ship")


def _check_flights(sim: Registry) -> None:
    flights = sim.state.flights
    flying, struck = flights[~flights["stopped"]], flights[flights["impact_count"] > 0]
    frames = [NONE, *(ship.frame_id for ship in sim.ships)]
    _require(np.isin(flying["frame_id"], frames), "a projectile flies in a cabin that is not there")
    indoors = flying["start_position"][flying["frame_id"] != NONE]
    _require(
        abs(indoors) < 2 * sim.state.space.colliders["top"].max(initial=0),
        "a projectile is far from its cabin",
    )
    _require(flying["end"] <= flying["start"] + flying["step"], "a projectile's arc is longer than its step")
    _require(flying["start"] <= sim.time, "a projectile's arc starts in the future")
    _require(flying["end"] >= flying["start"], "a projectile's arc ends before it starts")
    _require(
        [struck[which]["frame_id"] != NONE for which in ("first_impact", "last_impact")],
        "a hit is on nothing",
    )
