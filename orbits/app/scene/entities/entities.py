"""What a simulation holds, as a view of one frame has it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from panda3d.core import NodePath

from ballistics.kernels.vector import X_AXIS, Z_AXIS, ZERO, Vec, norm, vec
from orbits.app.scene.entities.bursts import SECONDS, Burst, Bursts
from orbits.app.scene.entities.crowd import Crowd
from orbits.app.scene.entities.projectiles import ProjectileModels
from orbits.app.scene.entities.wrecks import Wrecks
from orbits.app.scene.models.astronaut import Astronaut
from orbits.app.scene.models.camp import Barrel, Campfire
from orbits.app.scene.models.gear import Held, projectile_mesh
from orbits.app.scene.models.ship import ShipModel
from orbits.app.scene.models.suit import own_hand
from orbits.app.scene.rendering.camera import Camera, place
from orbits.app.scene.rendering.shading import SHADOW_VIEW, Uniforms, program
from orbits.app.scene.sky import Points
from orbits.app.view.bodies import BodiesInView
from orbits.app.view.entities import EntitiesInView, activities, has_room_for_tool, nearest_poses
from orbits.app.view.frame_view import FrameView
from orbits.app.view.poses import Pose
from orbits.app.view.surfaces import surface_of
from orbits.game.practice_range import PracticeRange
from orbits.game.weapons import Tool
from orbits.sim.entities.player import Player
from orbits.world.bodies import Body
from orbits.world.frames import rotate
from orbits.world.world import World

BESIDE_SHIP = 25.0
CAMPFIRE_LIGHT, THRUSTER_LIGHT, JETPACK_LIGHT, WRECK_LIGHT = 7.0, 7.0, 4.0, 40.0
PLAYER_SIGHT, CAMP_SIGHT, SHIP_SIGHT = 400.0, 600.0, 8000.0
HAND_SCALE = 0.3
"""The tool in first person is this much smaller and nearer, so that it is lit as its owner is."""


class LocalPlayer(NamedTuple):
    """The player whom the user controls, and what they hold."""

    player: Player
    first_person: bool = False
    tool: Tool | None = None
    draw: float = 0.0
    """From 0 to 1, as the shot gathers strength."""


class EntityModels:
    def __init__(self, parent: NodePath, root: NodePath, world: World) -> None:
        self.node, self._root = parent.attach_new_node("simulation"), root
        self.cabin: Pose | None = None
        """Of the ship that the eye is in or beside."""
        self._uniforms = Uniforms(root, cabin_from_scene=16, fire=4)
        self._in_view = EntitiesInView(world)
        self._astronauts = Crowd(lambda index: Astronaut(self.node, index))
        self._ships = Crowd(lambda _: ShipModel(self.node))
        self._wrecks = Wrecks(self.node)
        self._projectiles = [
            ProjectileModels(self.node, projectile_mesh(kind)) for kind in world.kinds.values()
        ]
        self._lights, self._bursts = Points(self.node), Bursts(self.node)
        self._campfire, self._barrel = Campfire(self.node, world), Barrel(self.node)
        self._hand = self.node.attach_new_node("hand")
        self._hand.set_scale(HAND_SCALE)
        self._hand.hide(SHADOW_VIEW)
        self._hand.set_shader(program("held"))
        self._held = Held(self._hand, own_hand())
        self._time, self._fire = math.inf, (ZERO, 0.0)

    def move_camp(self, world: World) -> None:
        """To the start of the same world, before or after a merger."""
        self._campfire.node.remove_node()
        self._campfire = Campfire(self.node, world)

    def update(
        self, camera: Camera, view: FrameView, bodies: BodiesInView, local: LocalPlayer | None
    ) -> None:
        eye, self._fire = camera.position, (ZERO, 0.0)
        self._in_view.update(view, eye)
        self._draw_ships(view, eye)
        self._draw_players(view, eye, local)
        self._draw_camp(view, bodies)
        self._draw_hand(camera, local)
        for models, copies in zip(self._projectiles, self._in_view.copies()):
            models.show(copies)
        self._lights.show(self._in_view.lights)
        self._bursts.show(_find_bursts(view, eye))
        self._uniforms["fire"], self._time = (*self._fire[0], self._fire[1]), view.time

    def _draw_ships(self, view: FrameView, eye: Vec) -> None:
        for fire in self._wrecks.update(view, eye):
            self._glow(fire, WRECK_LIGHT)
        near = nearest_poses(view.entities.ships, eye, SHIP_SIGHT)
        self._ships.show(poses := {index: near[index] for index in near if not view.sim.ships[index].wrecked})
        models, self.cabin = [self._ships.models[index] for index in poses], None
        self._uniforms["cabin_from_scene"] = self._root.get_mat(models[0].cabin) if models else 0.0
        for (index, pose), model in zip(poses.items(), models):
            ship = view.sim.ships[index]
            model.swing_ramp(ship.ramp_shut, abs(view.time - self._time))
            middle, strength = model.fire(ship.firing, ship.twisting)
            if strength := THRUSTER_LIGHT * strength:
                self._glow(pose.offset + rotate(pose.attitude, middle), strength)
            if not self.cabin and norm(pose.offset) < BESIDE_SHIP:
                self.cabin = pose

    def _draw_players(self, view: FrameView, eye: Vec, local: LocalPlayer | None) -> None:
        self._astronauts.show(poses := nearest_poses(view.entities.players, eye, PLAYER_SIGHT))
        seconds = min(abs(view.time - self._time), 1.0)
        for (index, pose), doing in zip(poses.items(), activities(view, list(poses))):
            own = local if local and local.player.index == index else None
            armed = own and own.tool and (own.first_person or has_room_for_tool(view, own.player))
            activity = doing._replace(tool=own.tool, draw=own.draw) if own and armed else doing
            self._astronauts.models[index].animate(
                activity, seconds, only_shadow=bool(own and own.first_person)
            )
            if any(activity.jet):
                self._glow(pose.offset, JETPACK_LIGHT * math.hypot(*activity.jet))

    def _draw_camp(self, view: FrameView, bodies: BodiesInView) -> None:
        if (body := self._campfire.body) and (pose := _if_near(self._campfire.node, body, bodies)):
            flicker = 1 + 0.08 * (math.sin(11 * view.time) + math.sin(17.3 * view.time))
            self._glow(self._campfire.ride(pose), CAMPFIRE_LIGHT * flicker)
        turret = next((agent.turret for agent in view.sim.agents if isinstance(agent, PracticeRange)), None)
        if turret is None:
            self._barrel.node.hide()
        elif pose := _if_near(self._barrel.node, turret.body, bodies):
            self._barrel.ride(pose, turret, view.fraction)

    def _draw_hand(self, camera: Camera, local: LocalPlayer | None) -> None:
        if not (local and local.first_person and not local.player.seated):
            self._held.hold(None, 0.0)
            return
        place(self._hand, ZERO, camera.attitude)
        self._held.hold(local.tool, local.draw)
        self._held.present(local.tool, local.draw)

    def _glow(self, offset: Vec, strength: float) -> None:
        """Only one flame lights its surroundings: the one that is brightest at the eye."""
        if strength / (10 + norm(offset)) > self._fire[1] / (10 + norm(self._fire[0])):
            self._fire = offset, strength


def _find_bursts(view: FrameView, eye: Vec) -> Iterator[Burst]:
    """They follow from the simulation's own events, so they pause, warp and replay with it."""
    sim, t = view.sim, view.time
    for frame in (view.frame_of(ship) for ship in sim.ships if ship.wrecked):
        for k, axis in enumerate((Z_AXIS, X_AXIS, -X_AXIS)):
            age = (t + k * SECONDS / 3) % SECONDS
            yield Burst(frame.origin - eye, rotate(frame.attitude, axis), "fire", 7.0, age)
    for event in reversed(sim.events):
        if t - event.time > SECONDS:
            return
        if (hit := event.hit) and event.time <= t:
            frame = view.frame(sim.frame_named(hit.body))
            offset = frame.origin - eye + rotate(frame.attitude, vec(hit.local_position))
            scale = math.sqrt(min(max(hit.speed / 30, 0.1), 4.0))
            yield Burst(offset, vec(hit.normal), surface_of(sim.world, hit).material, scale, t - event.time)


def _if_near(node: NodePath, body: Body, bodies: BodiesInView) -> Pose | None:
    """The pose of the body that a small thing stands on. From too far to see that, its node is hidden."""
    pose = bodies.pose(body.index)
    near = norm(pose.offset) < 1.5 * body.radius + CAMP_SIGHT
    (node.show if near else node.hide)()
    return pose if near else None
