"""All the bodies of a world, each drawn as closely as its size on the screen deserves."""

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import Array, Vec, vec
from orbits.app.scene.bodies import BodyView, extent
from orbits.app.scene.camera import Camera
from orbits.app.scene.canvas import Canvas
from orbits.app.scene.fixtures import Fixtures
from orbits.app.scene.lighting import Lighting, Surroundings, usual_ground
from orbits.app.scene.mesh import lengths
from orbits.app.scene.quality import Quality
from orbits.app.scene.shading import Uniforms
from orbits.app.scene.sky import Beacons
from orbits.world.frames import WORLD_FRAME
from orbits.world.world import World

LEAST_PIXELS = 2.5
"""A body whose extent has a smaller radius is only a point of light."""
MOST_RESOLVED = 20
"""So are all but this many, the largest on the screen."""
PREPARED_BODIES, PREPARED_TRIANGLES = 8, 220_000
"""So many are built at the start, to spare a stutter on arriving; the rest wait until they are neared."""


class System:
    """`around` is the node whose contents are lit as things near the eye are."""

    def __init__(self, parent: NodePath, around: NodePath, world: World) -> None:
        self.world, self.node = world, parent.attach_new_node("system")
        self.host = world.bodies[0]
        """The body whose ground is nearest the eye."""
        self.host_frame = WORLD_FRAME
        self.height = 0.0
        """Of the eye above the host's usual ground."""
        self.toward_star = Vec(0.0, 0.0, 1.0)
        self._radii = np.array([body.radius for body in world.bodies])
        self._extents = np.array([extent(body) for body in world.bodies])
        self._grounds = [usual_ground(body, world.terrains[body.index]) for body in world.bodies]
        self._lighting, self._beacons = Lighting(world.bodies), Beacons(self.node, world.bodies)
        self._uniforms = Uniforms(parent, daylight=1, dusk=1)
        self._around = Surroundings(around)
        self._around.settle(self.host, self._grounds[0])
        self._views: dict[int, BodyView] = {}
        self._shown: set[int] = set()
        self._fixtures: dict[int, Fixtures] = {}
        self._furnish(world)
        self._prepare()

    def follow(self, world: World) -> None:
        """Take up a released or furnished form of the same world."""
        if world.fixtures is not self.world.fixtures:
            self._furnish(world)
        self.world = world

    def _view(self, index: int) -> BodyView:
        if index not in self._views:
            self._views[index] = BodyView(self.node, self.world, self.world.bodies[index])
            self._views[index].node.stash()
        return self._views[index]

    def update(self, camera: Camera, t: float, canvas: Canvas, quality: Quality) -> None:
        offsets = self.world.motions(t)["position"] - camera.position
        distances = np.maximum(lengths(offsets), 1e-30)
        host = int((distances - self._radii).argmin())
        shown = self._choose(offsets @ camera.axes[1], distances, host, canvas)
        discs = np.zeros(len(offsets))
        discs[shown] = (self._radii / distances)[shown] / canvas.pixel_angle
        self._beacons.update(offsets, discs)
        places = np.concatenate([offsets[shown], np.zeros((1, 3))])
        *lights, light_at_eye = self._lighting.at(places, [*shown, host], offsets)
        for index, light in zip(shown, lights):
            frame = self.world.frame(self.world.bodies[index].name, t)
            self._views[index].update(frame, t, camera, light, canvas.pixel_angle, quality)
            if fixtures := self._fixtures.get(index):
                fixtures.update(frame.origin - camera.position, frame, t, self._grounds[index])
            if index == host:
                self.host_frame = frame
        self._surround_eye(host, offsets[host], float(distances[host]), light_at_eye)

    def _choose(self, ahead: Array, distances: Array, host: int, canvas: Canvas) -> list[int]:
        """Show the bodies that are in a cone round the picture and large enough, and return them."""
        in_view = ahead > canvas.corner_cosine * distances - 2 * self._extents
        # The host stays, for the shadows that it casts.
        in_view[host] = True
        pixels = in_view * self._extents / (distances * canvas.pixel_angle)
        largest = np.argsort(-pixels)[:MOST_RESOLVED]
        wanted = set(largest[pixels[largest] > LEAST_PIXELS].tolist())
        for index in self._shown - wanted:
            self._views[index].node.stash()
        for index in wanted - self._shown:
            self._view(index).node.unstash()
        self._shown = wanted
        return sorted(wanted)

    def _surround_eye(self, host: int, centre: Array, distance: float, light: Array) -> None:
        if host != self.host.index:
            self.host = self.world.bodies[host]
            self._around.settle(self.host, self._grounds[host])
        self._around.light(centre, light)
        self.height, self.toward_star = distance - self._grounds[host], vec(light[0])
        self._uniforms["daylight"], self._uniforms["dusk"] = self._sky_at(-centre / distance, light)

    def _sky_at(self, up: Array, light: Array) -> tuple[float, float]:
        """How far the sky over the eye hides the starfield, and how far it reddens the star."""
        if self.host.star or max(self.height, 0) >= self.host.air_height:
            return 0.0, 0.0
        thickness = min(2.2 * (1 - self.height / self.host.air_height), 1.0)
        elevation, eclipsed = float(up @ light[0, :3]), float(light[1, 3])
        day, dusk = min(max(elevation / 0.45 + 0.9, 0.0), 1.0), min(max(1 - elevation / 0.45, 0.0), 1.0)
        return thickness * day * (1 - 0.8 * eclipsed), thickness * dusk

    def _furnish(self, world: World) -> None:
        for fixtures in self._fixtures.values():
            fixtures.node.remove_node()
        self._fixtures = {}
        for body in world.bodies:
            if solids := [solid for name, solid in world.fixtures if name == body.name]:
                view = self._view(body.index)
                self._fixtures[body.index] = Fixtures(view.node, solids)
                view.ground.keep_bare(solids)

    def _prepare(self) -> None:
        world, triangles = self.world, 0
        for body in world.bodies[:PREPARED_BODIES]:
            triangles += 20 * world.terrains[body.index].detail ** 2 + 150 * len(world.props[body.index])
            if triangles < PREPARED_TRIANGLES:
                self._view(body.index).ground.prepare()
