"""What a simulation holds, drawn part of the way through its last tick."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from panda3d.core import LQuaternionf, NodePath

from ballistics.vector import X_AXIS, Z_AXIS, ZERO, Vec, norm
from orbits.app.scene.astronaut import Activity, Astronaut
from orbits.app.scene.bursts import SECONDS, Burst, Bursts
from orbits.app.scene.camera import Camera, place
from orbits.app.scene.camp import Barrel, Campfire
from orbits.app.scene.crowd import Crowd, Pose, offsets_between
from orbits.app.scene.gear import Held, Tool
from orbits.app.scene.mesh import lengths, paint
from orbits.app.scene.shading import MAIN_VIEW, SHADOW_VIEW, Uniforms
from orbits.app.scene.ship import ShipModel, cabin_from_scene
from orbits.app.scene.sky import Points
from orbits.app.scene.suit import own_hand
from orbits.app.scene.thrown import Thrown
from orbits.game.practice import PracticeRange
from orbits.sim.player import Player
from orbits.sim.simulation import Simulation
from orbits.world.frames import Frame, rotate
from orbits.world.tables import NONE
from orbits.world.world import World

BESIDE_SHIP = 25.0
CAMPFIRE_LIGHT, THRUSTER_LIGHT, JETPACK_LIGHT, WRECK_LIGHT = 7.0, 7.0, 4.0, 40.0
PLAYER_SIGHT, SHIP_SIGHT = 400.0, 8000.0
HAND_SCALE = 0.3
"""The tool in first person is this much smaller and nearer, so that it does not poke through walls."""


class Hero(NamedTuple):
    """The player whom the user controls, and what they hold."""

    player: Player
    first_person: bool = False
    tool: Tool | None = None
    draw: float = 0.0
    """From 0 to 1, as the shot gathers strength."""


class Things:
    def __init__(self, parent: NodePath, root: NodePath, world: World) -> None:
        self.node = parent.attach_new_node("simulation")
        self.cabin: Frame | None = None
        """The frame of the ship that the eye is in or beside."""
        self._uniforms = Uniforms(root, cabin_from_scene=16, fire=4)
        self._astronauts = Crowd(lambda index: Astronaut(self.node, index), PLAYER_SIGHT)
        self._ships = Crowd(lambda _: ShipModel(self.node), SHIP_SIGHT)
        self._thrown, self._bursts = Thrown(self.node), Bursts(self.node)
        self._ship_lights = Points(self.node, paint("#9fe8ff", 1.0))
        self._campfire, self._barrel = Campfire(self.node, world), Barrel(self.node)
        self._poses: dict[str, Pose] = {}
        self._hand = self.node.attach_new_node("hand")
        self._hand.set_scale(HAND_SCALE)
        self._hand.hide(SHADOW_VIEW)
        self._held = Held(self._hand, own_hand())
        self._time, self._fire = np.inf, (ZERO, 0.0)

    def hide(self) -> None:
        self.node.hide()
        self.cabin, self._uniforms["cabin_from_scene"], self._uniforms["fire"] = None, 0.0, 0.0

    def update(self, camera: Camera, sim: Simulation, fraction: float, t: float, hero: Hero | None) -> None:
        self.node.show()
        self._fire, self._poses = (ZERO, 0.0), {}
        self._draw_ships(camera.position, sim, fraction)
        self._draw_players(camera.position, sim, fraction, min(abs(t - self._time), 1.0), hero)
        self._draw_camp(camera.position, sim, fraction, t)
        self._draw_hand(camera, hero)
        self._thrown.update(sim.state, fraction, camera.position)
        self._bursts.show(self._find_bursts(camera.position, sim, t))
        self._uniforms["fire"], self._time = (*self._fire[0], self._fire[1]), t

    def _draw_ships(self, eye: Vec, sim: Simulation, fraction: float) -> None:
        self.cabin, self._uniforms["cabin_from_scene"], records = None, 0.0, sim.state.ships
        offsets = offsets_between(records, fraction, eye)
        for rank, (index, model, pose) in enumerate(self._ships.place(records, offsets, fraction)):
            self._poses[sim.ships[index].name], record = pose, records[index]
            middle, strength = model.fire(record["firing"], record["twisting"])
            if strength := WRECK_LIGHT if record["wreck_ticks"] else THRUSTER_LIGHT * strength:
                self._glow(pose.offset + rotate(pose.attitude, middle), strength)
            if rank == 0:
                self._uniforms["cabin_from_scene"] = cabin_from_scene(*pose).ravel()
                if norm(pose.offset) < BESIDE_SHIP:
                    self.cabin = Frame(eye + pose.offset, ZERO, ZERO, pose.attitude, ZERO)
        # From afar, a ship is its navigation light.
        self._ship_lights.show(offsets, 10.0, 6.0, np.minimum(lengths(offsets) / 600 - 0.3, 1))

    def _draw_players(
        self, eye: Vec, sim: Simulation, fraction: float, seconds: float, hero: Hero | None
    ) -> None:
        records, activities = sim.state.players, _activities(sim)
        offsets = offsets_between(records, fraction, eye)
        for index, model, pose in self._astronauts.place(records, offsets, fraction):
            self._poses[sim.players[index].name], activity, unseen = pose, activities(index), False
            if hero and hero.player.index == index:
                activity, unseen = activity._replace(tool=hero.tool, draw=hero.draw), hero.first_person
            model.animate(activity, seconds)
            # Seen from inside, an astronaut is only a shadow.
            (model.node.hide if unseen else model.node.show)(MAIN_VIEW)
            self._glow(pose.offset, JETPACK_LIGHT * norm(activity.jet))

    def _draw_camp(self, eye: Vec, sim: Simulation, fraction: float, t: float) -> None:
        if (body := self._campfire.body) and (pose := self._pose_of(body, eye, sim, t)):
            flicker = 1 + 0.08 * (math.sin(11 * t) + math.sin(17.3 * t))
            self._glow(self._campfire.ride(pose), CAMPFIRE_LIGHT * flicker)
        turret = next((agent.turret for agent in sim.agents if isinstance(agent, PracticeRange)), None)
        (self._barrel.node.show if turret else self._barrel.node.hide)()
        if turret and (pose := self._pose_of(turret.body.name, eye, sim, t)):
            self._barrel.ride(pose, turret, fraction)

    def _draw_hand(self, camera: Camera, hero: Hero | None) -> None:
        if not (hero and hero.first_person and not hero.player.seated):
            self._held.hold(None, 0.0)
            return
        place(self._hand, ZERO, camera.attitude)
        self._held.hold(hero.tool, hero.draw)
        self._held.present(hero.tool, hero.draw)

    def _glow(self, offset: Vec, strength: float) -> None:
        """Only one flame lights its surroundings: the one that is brightest at the eye."""
        if strength and strength / (10 + norm(offset)) > self._fire[1] / (10 + norm(self._fire[0])):
            self._fire = offset, strength

    def _find_bursts(self, eye: Vec, sim: Simulation, t: float) -> Iterator[Burst]:
        """They follow from the simulation's own events, so they pause, warp and replay with it."""
        for index in np.flatnonzero(sim.state.ships["wreck_ticks"]):
            if pose := self._poses.get(sim.ships[index].name):
                for k, axis in enumerate((Z_AXIS, X_AXIS, -X_AXIS)):
                    age = (t + k * SECONDS / 3) % SECONDS
                    yield Burst(pose.offset, rotate(pose.attitude, axis), "fire", 7.0, age)
        for event in reversed(sim.events):
            if t - event.time > SECONDS:
                return
            if (hit := event.hit) and event.time <= t and (pose := self._pose_of(hit.body, eye, sim, t)):
                offset = pose.offset + rotate(pose.attitude, Vec(*hit.local_position.tolist()))
                scale = math.sqrt(min(max(hit.speed / 30, 0.1), 4.0))
                yield Burst(offset, Vec(*hit.normal.tolist()), hit.material, scale, t - event.time)

    def _pose_of(self, name: str, eye: Vec, sim: Simulation, t: float) -> Pose | None:
        """Of a body, or of a ship or player that is drawn."""
        if name not in self._poses and any(body.name == name for body in sim.world.bodies):
            frame = sim.world.frame(name, t)
            self._poses[name] = Pose(frame.origin - eye, frame.attitude)
        return self._poses.get(name)


def _activities(sim: Simulation) -> Callable[[int], Activity]:
    """Reading whole columns is far quicker than reading each player's record."""
    records = sim.state.players
    hulls = sim.state.stage.hulls[records["carrier"] - len(sim.world.bodies)]
    attitudes, velocities = hulls["attitude"].tolist(), hulls["velocity"].tolist()
    floors, seated, jets, pitches = (
        records[field].tolist() for field in ("floor", "seated", "firing", "pitch")
    )

    def activity(index: int) -> Activity:
        x, y, z, w = attitudes[index]
        over_ground = Vec(*LQuaternionf(-w, x, y, z).xform(tuple(velocities[index])))
        return Activity(over_ground, floors[index] != NONE, seated[index], Vec(*jets[index]), pitches[index])

    return activity
