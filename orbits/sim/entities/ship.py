"""A ship, as scripts and the app see one."""

from typing import TYPE_CHECKING

import numpy as np

from ballistics.kernels.vector import Z_AXIS, ZERO, Array, Vec, vec
from orbits.arguments import number
from orbits.sim.entities.autopilot import Autopilot
from orbits.sim.entities.handles import Axes, Controls, Switch, Traveller, appear
from orbits.sim.physics.ship_step import WRECK_TICKS
from orbits.sim.placement import parking_room
from orbits.sim.ramp import carry_with_ramp
from orbits.sim.ship_layout import ship_layout
from orbits.sim.state import DT
from orbits.world.frames import (
    UNTURNED,
    Frame,
    Quat,
    nested,
    put_frame,
    read_frame,
    rotate,
)
from orbits.world.site import Site
from orbits.world.tables import NONE

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

    from orbits.sim.entities.player import Player

CABIN_MARGIN = 0.1
"""Cabin gravity reaches this far into the walls, so that nothing leaves it but by the hatch."""


class ShipControls(Controls):
    __slots__ = ()
    thrust = Axes()
    """(right, forward, up)."""
    torque = Axes()
    """About (right, forward, up)."""
    match = Switch()
    """Thrust so as to come to rest beside `lock`."""
    damping = Switch()
    """Take `torque` as a rate of turn, so that the ship stops turning when it is let go."""


class Ship(Traveller):
    """A rigid body with a cabin. `position` is its own centre of mass, without its occupants."""

    __slots__ = ()
    table = "ships"

    @property
    def controls(self) -> ShipControls:
        return ShipControls(self)

    @property
    def autopilot(self) -> Autopilot:
        return Autopilot(self)

    @property
    def frame(self) -> Frame:
        return read_frame(self.record)

    @property
    def rotation(self) -> "Rotation":
        """From ship axes to world axes."""
        from scipy.spatial.transform import Rotation  # slow to import, and the app never needs it

        return Rotation.from_quat(self.record["attitude"])

    @property
    def angular_velocity(self) -> Array:
        """Radians a second, in world axes."""
        return np.array(self.record["spin"])

    @property
    def inertia(self) -> Array:
        """Moments about the ship's own axes."""
        return np.array(self.record["inertia"])

    @property
    def cabin_gravity(self) -> float:
        """In m/s², toward the floor. Set it to 0 to switch it off."""
        return float(self.collider["cabin_gravity"])

    @cabin_gravity.setter
    def cabin_gravity(self, value: float) -> None:
        self.collider["cabin_gravity"] = number("cabin_gravity", value, 0, 100)

    @property
    def reaction(self) -> bool:
        """Whether cabin gravity pulls back on the ship. Without that, a standing crew pushes it along."""
        return bool(self.record["reaction"])

    @reaction.setter
    def reaction(self, value: bool) -> None:
        self.record["reaction"] = bool(value)

    @property
    def ramp_shut(self) -> bool:
        """Whether the ramp is raised, to close the hatch. In a bare simulation, only a script moves it."""
        return bool(self.record["ramp_shut"])

    @ramp_shut.setter
    def ramp_shut(self, value: bool) -> None:
        if bool(value) != self.ramp_shut:
            self.record["ramp_shut"] = bool(value)
            carry_with_ramp(self.sim.state.flights, self.frame_id, bool(value))
            self.sim.rebuild_space(self.sim.world)

    @property
    def cabin_weight(self) -> float:
        """The force in newtons with which cabin gravity pulls on everything in the cabin."""
        state = self.sim.state
        aboard = (
            table["mass"][table["cabin"] == self.frame_id].sum()
            for table in (state.players, state.projectiles)
        )
        return float(sum(aboard)) * self.cabin_gravity

    @property
    def crew(self) -> "list[Player]":
        return [player for player in self.sim.players if player.record["cabin"] == self.frame_id]

    @property
    def pilot(self) -> "Player | None":
        return next((player for player in self.crew if player.seated), None)

    @property
    def landed(self) -> str | None:
        """The name of the body on which it is at rest."""
        return self.sim.world.bodies[self.record["touching"]].name if self.record["parked"] else None

    @property
    def grounded(self) -> bool:
        """Whether it touches the ground, at rest or not."""
        return bool(self.record["touching"] != NONE)

    @property
    def twisting(self) -> Vec:
        """The thrusters' torque about (right, forward, up), from -1 to 1."""
        return vec(self.record["twisting"])

    @property
    def touchdown_speed(self) -> float:
        """Its speed over the ground when it last came into contact."""
        return float(self.record["touchdown_speed"])

    @property
    def wrecked(self) -> bool:
        return bool(self.record["wreck_ticks"])

    @property
    def wrecked_at(self) -> float:
        """The time of the crash, while it is `wrecked`."""
        return self.sim.time - (WRECK_TICKS - int(self.record["wreck_ticks"])) * DT

    def park_at(self, site: Site, heading_deg: float = 0.0) -> None:
        """Appear on its legs at the clear place nearest a site, facing a compass heading."""
        world, heading = self.sim.world, number("heading_deg", heading_deg)
        site, in_body = parking_room(world, self.sim.state, self.frame_id, site, heading)
        _settle(self, nested(world.frame(site.body, self.sim.time), in_body), world.body(site.body).index)
        put_frame(self.collider, in_body)
        self.record["ground_normal"] = rotate(in_body.attitude, Z_AXIS)
        # From higher than its legs reach, it drops.
        self.record["parked"] = site.height <= -ship_layout().feet[0, 2]


def initialise_ship(ship: Ship) -> None:
    """Fill a new ship's records from the layout file."""
    record, collider, layout = ship.record, ship.collider, ship_layout()
    record["mass"], record["inertia"], record["full_thrust"] = layout.mass, layout.inertia, layout.thrust
    record["full_torque"] = np.multiply(layout.inertia, layout.angular_acceleration)
    record["reaction"], collider["has_cabin"], collider["cabin_gravity"] = True, True, layout.cabin.gravity
    collider["cabin_centre"] = layout.cabin.centre
    collider["cabin_half_size"] = np.divide(layout.cabin.size, 2) + CABIN_MARGIN


def place_ship(ship: Ship, position: Vec, velocity: Vec, attitude: Quat = UNTURNED) -> None:
    """Make it appear in flight."""
    frame = Frame(position, velocity, ZERO, attitude, ZERO)
    _settle(ship, frame, NONE)
    put_frame(ship.collider, frame)


def _settle(ship: Ship, frame: Frame, body: int) -> None:
    record = ship.record
    put_frame(record, frame)
    appear(ship, frame)
    ship.collider["parent"] = record["touching"] = body
    record["parked"], record["wreck_ticks"] = body != NONE, 0
    ships, record["touching_ship"] = ship.sim.state.ships, NONE
    ships["parked"][(ships["touching_ship"] == ship.frame_id) & (ships["wreck_ticks"] == 0)] = False
