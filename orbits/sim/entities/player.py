"""A player, as scripts and the app see one."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Array, Vec, vec
from orbits.arguments import number, vector
from orbits.errors import InputError
from orbits.flight.space import cabin_distance
from orbits.sim.entities.handles import Axes, Controls, FrameId, Switch, Traveller, appear
from orbits.sim.physics.player_collision import HEIGHT, RADIUS
from orbits.sim.physics.player_controls import looked
from orbits.sim.placement import standing_room
from orbits.sim.ship_layout import ship_layout
from orbits.world.frames import (
    UNTURNED,
    Frame,
    compose,
    facing,
    inverse,
    nested,
    put_frame,
    put_quat,
    quat,
    rotate,
    turn,
    unrotate,
    world_velocity,
)
from orbits.world.site import Site
from orbits.world.solids import Solid
from orbits.world.tables import NONE

if TYPE_CHECKING:
    from orbits.sim.entities.registry import Registry
    from orbits.sim.entities.ship import Ship

MASS = 80.0
EYE = Z_AXIS * 1.6
SHOULDER = Vec(0.17, 0.12, 1.45)
"""Where shots start. It is inside the suit, so never behind a wall or under a slope."""
SUIT = Solid(Z_AXIS * (HEIGHT / 2), Z_AXIS * (HEIGHT / 2 - RADIUS), RADIUS, material="suit", name="suit")
SEAT_REACH = 1.8
TOUCHING = 0.01
"""Metres from a suit, within which a launch counts as that player's."""


class PlayerControls(Controls):
    __slots__ = ()
    move = Axes()
    """(right, forward), on foot."""
    jet = Axes()
    """(right, forward, up)."""
    turn = Axes()
    """(right, up, clockwise), at up to 120° a second."""
    jump = Switch()
    run = Switch()
    match = Switch()
    """Jet so as to come to rest beside `lock`."""


class Player(Traveller):
    """A person in a suit. `position` is at the feet, and all vectors are in the world frame."""

    __slots__ = ()
    table = "players"

    @property
    def controls(self) -> PlayerControls:
        return PlayerControls(self)

    @property
    def up(self) -> Array:
        return np.array(rotate(self.attitude, Z_AXIS))

    @property
    def forward(self) -> Array:
        return np.array(rotate(self.attitude, Y_AXIS))

    @property
    def pitch_deg(self) -> float:
        return math.degrees(self.record["pitch"])

    @property
    def gaze(self) -> Array:
        """The direction of view."""
        return np.array(rotate(compose(self.attitude, turn(X_AXIS * self.record["pitch"])), Y_AXIS))

    @property
    def eye(self) -> Array:
        return self.position + rotate(self.attitude, EYE)

    @property
    def muzzle(self) -> tuple[Array, Array]:
        """The position from which a shot leaves, and the velocity that it has before it is thrown."""
        arm, ship = rotate(self.attitude, SHOULDER), self.ship
        frame = ship.frame if ship else None
        if frame is None and NONE < (floor := self.record["floor"]) < len(self.sim.world.bodies):
            frame = self.sim.world.frame(self.sim.world.bodies[floor].name, self.sim.time)
        carried = Frame(ZERO, vec(self.velocity), ZERO, UNTURNED, frame.spin if frame else ZERO)
        return self.position + arm, np.array(world_velocity(carried, arm, ZERO))

    @property
    def grounded(self) -> bool:
        return bool(self.record["floor"] != NONE)

    @property
    def floor_id(self) -> FrameId:
        """The body or ship underfoot."""
        return FrameId(int(self.record["floor"]))

    @property
    def weightless(self) -> bool:
        """Whether nothing is down, so that the player turns freely."""
        if ship := self.ship:
            return ship.cabin_gravity == 0
        return self.body is None or bool(self.record["weightless"])

    @property
    def zoned(self) -> bool:
        """Whether the player is in a gravity zone."""
        return bool(self.record["zoned"])

    @property
    def walked(self) -> float:
        """Metres, in all."""
        return float(self.record["walked"])

    @property
    def burnt(self) -> bool:
        """Whether the player has fallen into a star, and not yet been moved."""
        return bool(self.record["burnt_by"] != NONE)

    @property
    def ship(self) -> "Ship | None":
        """The ship in whose cabin the player is."""
        return self.sim.ship_with_frame(self.record["cabin"])

    @property
    def seated(self) -> bool:
        return bool(self.record["seated"])

    @property
    def flown_ship(self) -> "Ship | None":
        """The ship, if the player is in its seat."""
        return self.ship if self.seated else None

    @property
    def can_sit(self) -> bool:
        record, ship = self.record, self.ship
        if ship is None or math.dist(record["local_position"], ship_layout().seat) >= SEAT_REACH:
            return False
        return (
            not self.seated and rotate(quat(record["local_attitude"]), Z_AXIS).z > 0.9 and ship.pilot is None
        )

    def sit(self) -> bool:
        """Take the pilot's seat, if it is free and the player is near it and upright."""
        if self.can_sit:
            record = self.record
            record["seated"], record["seat"] = True, ship_layout().seat
            record["floor"], record["floor_normal"] = record["cabin"], Z_AXIS
        return self.seated

    def stand(self) -> None:
        self.record["seated"] = False

    def look(self, right_deg: float, up_deg: float) -> None:
        """Turn at once, as a mouse does. With nothing to stand upright on, the body then follows the head."""
        record, before = self.record, self.attitude
        right, up = math.radians(number("right_deg", right_deg)), math.radians(number("up_deg", up_deg))
        attitude, record["pitch"] = looked(before, float(record["pitch"]), right, up)
        own_turn = compose(inverse(before), attitude)
        for field in ("attitude", "last_attitude", "local_attitude"):
            put_quat(record[field], compose(quat(record[field]), own_turn))

    def turn_toward(self, direction: Vec) -> tuple[float, float]:
        """What `look` takes to gaze along a direction in the world."""
        right, ahead, up = unrotate(self.attitude, direction)
        pitch_deg = math.degrees(math.atan2(up, math.hypot(right, ahead)))
        return math.degrees(math.atan2(right, ahead)), pitch_deg - self.pitch_deg

    def move_to(self, place: "Site | Ship", offset: ArrayLike = (0, 0, 0)) -> None:
        """Appear at rest at a site, facing north, or in a ship's cabin at an offset from mid-floor."""
        check_place(self.sim, place, offset)
        sim, record = self.sim, self.record
        if isinstance(place, Site):
            place = standing_room(sim.world, sim.state, place)
            frame_id, outer = sim.world.body(place.body).index, sim.world.frame(place.body, sim.time)
            point, attitude = sim.world.point_in_body(place), facing(vec(place.north), vec(place.up))
            normal, standing = (
                sim.world.ground(place.body, np.array([place.up]))["normal"][0],
                place.height == 0,
            )
        else:
            frame_id, outer, attitude = place.frame_id, place.frame, UNTURNED
            point = vec(ship_layout().cabin.floor + vector("offset", offset))
            normal, standing = Z_AXIS, point.z == ship_layout().cabin.floor[2]
        inner = Frame(point, ZERO, ZERO, attitude, ZERO)
        appear(self, nested(outer, inner))
        put_frame(self.collider, inner)
        self.collider["parent"] = frame_id
        record["cabin"] = NONE if isinstance(place, Site) else frame_id
        record["local_position"], record["local_velocity"] = point, ZERO
        put_quat(record["local_attitude"], attitude)
        record["floor"], record["floor_normal"] = frame_id if standing else NONE, normal
        record["pitch"], record["seated"], record["burnt_by"], record["weightless"] = 0.0, False, NONE, False

    def push(self, velocity_change: ArrayLike) -> None:
        """Add to the velocity at once, as a jump pad does, leaving the ground."""
        recoil(self, vec(vector("velocity_change", velocity_change)))
        self.record["floor"] = NONE


class Whereabouts(NamedTuple):
    """Of every player, by index. Reading whole columns is far quicker than asking each player."""

    local_positions: list[list[float]]
    dominant_ids: list[int]
    walked: list[float]


def whereabouts(sim: "Registry") -> Whereabouts:
    players, colliders = sim.state.players, sim.state.space.colliders
    return Whereabouts(
        colliders["position"].take(players["frame_id"] - len(sim.state.after), axis=0).tolist(),
        players["dominant"].tolist(),
        players["walked"].tolist(),
    )


def check_place(sim: "Registry", place: "Site | Ship", offset: ArrayLike) -> None:
    cabin = ship_layout().cabin
    if isinstance(place, Site):
        sim.world.body(place.body)
        if vector("offset", offset).any():
            raise InputError("offset is for a cabin; at a site, change its latitude, longitude or height")
    elif not any(place is ship for ship in sim.ships):
        raise InputError(f"a player's place must be a Site or one of this simulation's ships, not {place!r}")
    elif cabin_distance(place.collider, vec(cabin.floor + vector("offset", offset))) > 0:
        raise InputError(f"offset {offset!r} is outside the cabin, whose size is {cabin.size}")


def recoil(player: Player, velocity_change: Vec) -> None:
    player.record["velocity"] += velocity_change
    if ship := player.ship:
        player.record["local_velocity"] += rotate(inverse(ship.frame.attitude), velocity_change)


def wearer_at(sim: "Registry", point: Array, radius: float) -> int:
    """The frame id of a player whose suit touches a sphere, or NONE."""
    offsets, reach = point - sim.state.players["position"], radius + TOUCHING
    for index in np.flatnonzero(np.linalg.norm(offsets, axis=1) < 2 * SUIT.bound + reach):
        player, offset = sim.players[index], offsets[index]
        spine = player.up * np.clip(offset @ player.up, RADIUS, HEIGHT - RADIUS)
        if np.linalg.norm(offset - spine) - RADIUS < reach:
            return player.frame_id
    return NONE
