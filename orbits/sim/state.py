"""All that changes from tick to tick, as arrays of records. Vectors are in the world frame unless named."""

from typing import NamedTuple

from ballistics.kernels import record_dtype
from ballistics.kernels.references import by_reference
from ballistics.kernels.vector import Array
from orbits.flight.arcs import FLIGHT
from orbits.flight.space import COLLIDER, CollisionSpace
from orbits.world.columns import (
    POSITIVE,
    RecordTable,
    counter,
    flag,
    index,
    nested_record,
    real,
    rotation,
    unsaved,
)
from orbits.world.frames import FRAME
from orbits.world.tables import MOTION, Records

DT = 1 / 60

OFF, CLIMBING, CRUISING, DESCENDING, ARRIVED, LOST = range(6)
"""The phases of the autopilot."""
NO_HOLD, PROGRADE, RETROGRADE, LEVEL = range(4)
"""Which way it keeps the nose."""
NO_BURN, BURN_SET, BURN_FLOWN = range(3)

CLOCK = RecordTable(
    start=real("start"),
    ticks=counter("ticks"),
    time=real("time"),  # at the start of the tick in hand
    next_time=real("next_time"),
    has_event=flag("news"),  # something happened that Python must attend to
)

# In a cabin the local state is the truth and the world state follows from it. Outside, a player's
# `local_position` is their last foothold, in the frame of that floor.
_OCCUPANT = RecordTable(
    mass=real("mass", low=0, high=1e9),
    position=real("position", 3),
    velocity=real("velocity", 3),
    last_position=real("last_position", 3),
    cabin=index("cabin", "ship"),
    local_position=real("local_position", 3),
    local_velocity=real("local_velocity", 3, high=1e6),
    last_local_position=real("last_local_position", 3),
    last_local_velocity=real("last_local_velocity", 3),
)

PLAYER_CONTROLS = RecordTable(
    move=real("move", 2),
    jet=real("jet", 3),
    turn=real("turn", 3),
    jump=flag("jump"),
    run=flag("run"),
    match=flag("match"),
)

PLAYER = RecordTable(
    **_OCCUPANT.columns,
    controls=nested_record("controls", PLAYER_CONTROLS),
    frame_id=index("carrier", "frame"),  # its own
    attitude=rotation("attitude"),
    last_attitude=rotation("last_attitude"),
    local_attitude=rotation("local_attitude"),
    pitch=real("pitch"),
    dominant=index("dominant", "body"),
    weightless=flag("weightless"),  # outside a cabin, nothing is down
    zoned=flag("zoned"),  # in a gravity zone
    pivoting=flag("pivoting"),  # turning about their middle, to the down of a zone or back from it
    floor=index("floor", "body or ship"),  # what it stands on
    floor_normal=real("floor_normal", 3),  # in the axes of that
    seated=flag("seated"),
    seat=real("seat", 3),
    lock=index("lock", "body or ship"),
    firing=real("firing", 3),  # the jets, in its own axes, -1…1
    walked=real("walked"),
    burnt_by=index("burnt_by", "body"),
)

SHIP_CONTROLS = RecordTable(
    thrust=real("thrust", 3), torque=real("torque", 3), match=flag("match"), damping=flag("damping")
)

SHIP = RecordTable(
    **FRAME.columns,
    last_position=real("last_position", 3),
    last_attitude=rotation("last_attitude"),
    controls=nested_record("controls", SHIP_CONTROLS),
    frame_id=index("carrier", "frame"),
    mass=real("mass", low=0, high=1e9),
    inertia=real("inertia", 3, low=POSITIVE, high=1e9),
    full_thrust=real("full_thrust", low=POSITIVE),
    full_torque=real("full_torque", 3, low=POSITIVE),
    reaction=flag("reaction"),
    dominant=index("dominant", "body"),
    lock=index("lock", "body or ship"),
    # The autopilot. Where it will land is in the destination's axes, and all zeros before its first trip.
    phase=counter("phase", high=LOST),
    destination=index("destination", "body"),
    landing_point=real("berth", 3),
    landing_attitude=real("berth_attitude", 4),
    deadline=real("deadline"),
    hold=counter("hold", high=LEVEL),
    burn_phase=counter("burn_phase", high=BURN_FLOWN),
    burn_time=real("burn_time"),  # its middle
    burn=real("burn", 3),  # the whole change of velocity
    burnt=real("burnt", low=0),  # how much of it has been made
    # What the thrusters are doing, in ship axes, -1…1.
    firing=real("firing", 3),
    twisting=real("twisting", 3),
    touching=index("touching", "body"),  # directly, or by way of a parked ship
    touching_ship=index("touching_ship", "ship"),  # the one that it leans on, or that wrecked it
    was_flying=unsaved("?"),  # at the start of the tick in hand
    ground_normal=real("ground_normal", 3),  # in the axes of the body that it touches
    touchdown_speed=real("touchdown_speed"),
    still_ticks=counter("still_ticks"),
    parked=flag("parked"),
    ramp_shut=flag("ramp_shut"),
    wreck_ticks=counter("wreck_ticks"),  # counts down from a crash to the return to the start
)

PROJECTILE = RecordTable(
    **_OCCUPANT.columns,
    heading=real("heading", 3),
    kind=index("kind", "listed"),
    launch_time=real("launch_time"),
    thrower=index("thrower", "frame"),
    pooled=flag("pooled"),
    has_event=flag("news"),
)

DRIVE = RecordTable(velocity=real("velocity", 3))

CONTACT = record_dtype(
    [
        ("point", "f8", 3),
        ("normal", "f8", 3),
        ("depth", "f8"),
        ("surface_velocity", "f8", 3),
        ("impulse", "f8", 3),
    ]
)


@by_reference
class State(NamedTuple):
    space: CollisionSpace
    clock: Records
    before: Records
    """Each body's MOTION at the start of the tick in hand."""
    after: Records
    """And at its end: between ticks, this is the present."""
    drive: Array
    """The velocity that drove each body through the tick."""
    players: Records
    ships: Records
    projectiles: Records
    flights: Records
    contact_spheres: Array
    hull_edges: Array
    contacts: Records
    """Scratch space."""


def saved_tables(state: State) -> dict[str, tuple[RecordTable, Records]]:
    """What goes in a save, under its names in the file."""
    return {
        "clock": (CLOCK, state.clock),
        "bodies_before": (MOTION, state.before),
        "bodies": (MOTION, state.after),
        "drive": (DRIVE, state.drive.view(DRIVE)[:, 0]),
        "hulls": (COLLIDER, state.space.colliders),
        "players": (PLAYER, state.players),
        "ships": (SHIP, state.ships),
        "projectiles": (PROJECTILE, state.projectiles),
        "flights": (FLIGHT, state.flights),
    }
