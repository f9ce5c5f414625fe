"""All the bodies of a world, each drawn as closely as its size on the screen deserves."""

from panda3d.core import NodePath

from ballistics.kernels.vector import ZERO, Vec, dot, norm, unit, vec
from orbits.app.scene.planets.body import BodyView, describe_looks
from orbits.app.scene.planets.impact import Impact
from orbits.app.scene.planets.views_ahead import ViewsAhead
from orbits.app.scene.rendering.camera import Camera
from orbits.app.scene.rendering.canvas import Canvas
from orbits.app.scene.rendering.quality import Quality
from orbits.app.scene.rendering.shading import Uniforms
from orbits.app.scene.rendering.shadows import DEPTH, WIDE
from orbits.app.scene.rendering.surroundings import Surroundings
from orbits.app.scene.sky import Points
from orbits.app.view.bodies import BodiesInView, Frustum
from orbits.app.view.frame_view import FrameView
from orbits.app.view.poses import Pose
from orbits.world.frames import UNTURNED, Quat
from orbits.world.remnants import Merger
from orbits.world.world import World

PREPARED_BODIES, PREPARED_TRIANGLES = 8, 220_000
"""So many are built at the start, to spare a stutter on arriving; the rest wait until they are neared."""
MOST_IMPACTS = 4
"""Of the latest mergers, so many are shown at once."""


class BodyModels:
    """`around` is the node whose contents are lit as things near the eye are."""

    def __init__(self, parent: NodePath, around: NodePath, world: World) -> None:
        self.world, self.node = world, parent.attach_new_node("system")
        self.host_pose = Pose(ZERO, UNTURNED)
        self.height = 0.0
        """Of the eye above the host's usual ground."""
        self.toward_star = Vec(0.0, 0.0, 1.0)
        self.level_in_reach: tuple[Pose, NodePath] | None = None
        """Of the nearest body whose structures may cast shadows round the eye: its pose, and their node."""
        self._beacons = Points(self.node)
        self._uniforms = Uniforms(parent, daylight=1, dusk=1)
        self._around = Surroundings(around)
        self._look_at(world)
        self._impacts: list[Impact] = []
        self._views: dict[int, BodyView] = {}
        self._shown: list[int] = []
        self._ahead: ViewsAhead | None = None
        self._prepare()
        self._begin_impacts({})

    def follow(self, world: World) -> None:
        """Take up the same world: released, with fixtures, or before or after mergers."""
        before, self.world = self.world, world
        if world.bodies is not before.bodies:
            self._regroup()
        if world.fixtures is not before.fixtures:
            for view in self._views.values():
                view.furnish(world)

    def expect(self, merger: Merger) -> None:
        """Begin to build the survivor, and whatever else is in view that the merger will outdate."""
        world = self.world.merged(merger)
        if not (self._ahead and self._ahead.world is world):
            outdated = (view.body.name for view in map(self._view, self._shown) if not view.fits(world))
            self._ahead = ViewsAhead(world, [merger.survivor, *outdated])

    def update(self, camera: Camera, view: FrameView, canvas: Canvas, quality: Quality, zones: bool) -> None:
        in_view, t = self.in_view, view.time
        in_view.update(
            view, Frustum(camera.position, camera.forward, canvas.corner_cosine, canvas.pixel_angle)
        )
        self._beacons.show(in_view.beacons)
        self._show(in_view.resolved())
        self.level_in_reach, nearest = None, WIDE * DEPTH
        swellings = self._update_impacts(t, canvas, quality) if self._impacts else {}
        for index in self._shown:
            pose, eye_in_body = in_view.pose(index), vec(in_view.seen[index]["eye_in_body"])
            self._views[index].surroundings.light(pose.offset, in_view.lights[index : index + 1])
            self._views[index].update(pose, eye_in_body, t, canvas, quality, swellings.get(index, 1.0))
            if level := self._views[index].level:
                level.show_zones(zones, self.world, t)
                level.update(pose, eye_in_body)
                if (gap := norm(pose.offset) - self._views[index].reach) < nearest:
                    self.level_in_reach, nearest = (pose, level.node), gap
        self._surround_eye()

    def _look_at(self, world: World) -> None:
        self.in_view, self._grounds = BodiesInView(world), world.usual_grounds
        describe_looks(world, self.in_view.seen)
        self.host = world.bodies[0]
        """The body whose ground is nearest the eye."""
        self._around.settle(self.host, self._grounds[0])

    def _regroup(self) -> None:
        """Keep the views of the bodies that are as they were, and take up any that were built ahead."""
        self._show([])
        while self._impacts:
            self._impacts.pop().remove()
        world, views, self._views = self.world, self._views, {}
        ahead, self._ahead, outdated = self._ahead, None, {}
        for view in ahead.views() if ahead and ahead.world is world else ():
            self._views[view.body.index] = view
            view.node.stash_to(self.node)
        for index, view in views.items():
            if view.fits(world) and (now := world.body(view.body.name).index) not in self._views:
                self._views[now] = view
            else:
                outdated[view] = self.in_view.pose(index).attitude
        self._look_at(world)
        self._begin_impacts(outdated)

    def _begin_impacts(self, outdated: dict[BodyView, Quat]) -> None:
        """Those that are already over end at their first update."""
        world = self.world
        for merger in world.mergers[-MOST_IMPACTS:]:
            if merger.survivor not in world.absorbed:
                self._impacts.append(
                    Impact(self.node, world, merger, self._view(world.body(merger.survivor).index))
                )
        for view, attitude in outdated.items():
            if not any(impact.dissolve(view, attitude) for impact in reversed(self._impacts)):
                view.node.remove_node()

    def _update_impacts(self, t: float, canvas: Canvas, quality: Quality) -> dict[int, float]:
        """Returns the scale at which to draw each survivor."""
        swellings = {}
        for impact in list(self._impacts):
            index = self.world.body(impact.merger.survivor).index
            if impact.is_over(t):
                self._impacts.remove(impact)
                impact.remove()
            else:
                pose = self.in_view.pose(index)
                impact.update(pose, self.in_view.lights[index : index + 1], t, canvas, quality)
                swellings[index] = impact.swelling(t, norm(pose.offset))
        return swellings

    def _view(self, index: int) -> BodyView:
        if index not in self._views:
            self._views[index] = BodyView(self.node, self.world, self.world.bodies[index])
            self._views[index].node.stash()
        return self._views[index]

    def _show(self, wanted: list[int]) -> None:
        if wanted != self._shown:
            for index in {*self._shown} - {*wanted}:
                self._views[index].node.stash()
            for index in {*wanted} - {*self._shown}:
                self._view(index).node.unstash()
            self._shown = wanted

    def _surround_eye(self) -> None:
        host, light = self.in_view.host, self.in_view.lights[-1:]
        if host != self.host.index:
            self.host = self.world.bodies[host]
            self._around.settle(self.host, self._grounds[host])
        self.host_pose = self.in_view.pose(host)
        self._around.light(self.host_pose.offset, light)
        self.height = norm(self.host_pose.offset) - self._grounds[host]
        self.toward_star = vec(light[0]["sun"])
        self._uniforms["daylight"], self._uniforms["dusk"] = self._sky(float(light[0]["eclipsed"]))

    def _sky(self, eclipsed: float) -> tuple[float, float]:
        """How far the sky over the eye hides the starfield, and how far it reddens the star."""
        if self.host.star or max(self.height, 0) >= self.host.air_height:
            return 0.0, 0.0
        thickness = min(2.2 * (1 - self.height / self.host.air_height), 1.0)
        elevation = -dot(unit(self.host_pose.offset), self.toward_star)
        day, dusk = min(max(elevation / 0.45 + 0.9, 0.0), 1.0), min(max(1 - elevation / 0.45, 0.0), 1.0)
        return thickness * day * (1 - 0.8 * eclipsed), thickness * dusk

    def _prepare(self) -> None:
        world, triangles = self.world, 0
        for body in world.bodies[:PREPARED_BODIES]:
            triangles += 20 * world.terrains[body.index].detail ** 2 + 150 * len(world.props[body.index])
            if triangles < PREPARED_TRIANGLES:
                self._view(body.index).ground.prepare()
