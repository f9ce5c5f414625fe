"""The picture of a world."""

import numpy as np
from panda3d.core import AntialiasAttrib, GraphicsOutput, NodePath

from ballistics.kernels.vector import vec
from orbits.app.scene.entities.entities import EntityModels, LocalPlayer
from orbits.app.scene.level.zones import FieldArrows
from orbits.app.scene.planets.system import BodyModels
from orbits.app.scene.rendering.camera import Camera
from orbits.app.scene.rendering.canvas import Canvas
from orbits.app.scene.rendering.lines import Marker, Overlay, Ribbon
from orbits.app.scene.rendering.quality import QUALITIES
from orbits.app.scene.rendering.shading import Uniforms, program
from orbits.app.scene.rendering.shadows import DEPTH, Shadows
from orbits.app.scene.sky import add_starfield
from orbits.app.view.frame_view import FrameView
from orbits.errors import InputError, plain, suggest
from orbits.world.remnants import Merger
from orbits.world.tables import NONE
from orbits.world.world import World

CLOCK_PERIOD = 3600.0
"""Shaders get the time modulo this, since float32 could not count the seconds of a long run."""


class Scene:
    """Fills a window, under whatever else is drawn in it. Call `draw` before each frame is rendered."""

    def __init__(self, window: GraphicsOutput, world: World, quality: str = "high") -> None:
        self.torch = False
        """Whether a beam shines from the eye."""
        self.starfield = 1.0
        """How bright the background stars are; a map reads better with about 0.4."""
        self.zones = False
        """Whether gravity zones are shown."""
        self.field_arrows = False
        """Whether the pull of gravity round the eye is."""
        self.root = NodePath("scene")
        self.root.set_shader(program("lit"))
        self.root.set_antialias(AntialiasAttrib.M_multisample)
        self._window = window
        self._uniforms = Uniforms(self.root, clock=1, starfield=1, torch=4, cover_reach=1)
        self._around = self.root.attach_new_node("around")
        self._entities = EntityModels(self._around, self.root, world)
        self._overlays: list[Overlay] = []
        self._arrows = FieldArrows(self.root)
        self._open(quality)
        add_starfield(self.root)
        self._system = BodyModels(self.root, self._around, world)

    @property
    def world(self) -> World:
        """Setting it is instant for the same world released, with fixtures or merged; another is built."""
        return self._system.world

    @world.setter
    def world(self, world: World) -> None:
        if world.original.bodies is self.world.original.bodies:
            if world.bodies is not self.world.bodies:
                self._entities.move_camp(world)
            self._system.follow(world)
        else:
            self._entities.node.remove_node()
            self._system.node.remove_node()
            self._entities = EntityModels(self._around, self.root, world)
            self._system = BodyModels(self.root, self._around, world)

    def expect(self, merger: Merger) -> None:
        """Prepare for one that is coming in `world`."""
        self._system.expect(merger)

    @property
    def quality(self) -> str:
        """A key of QUALITIES, which may be changed at any time."""
        return self._quality

    @quality.setter
    def quality(self, quality: str) -> None:
        if quality != self._quality:
            old = self.canvas, self._shadows, self._wide_shadows
            self._open(quality)
            for each in old:
                each.close()

    def draw(self, camera: Camera, view: FrameView, local: LocalPlayer | None = None) -> None:
        self.world = view.sim.world
        self.canvas.aim(camera)
        self._uniforms["clock"], self._uniforms["starfield"] = view.time % CLOCK_PERIOD, self.starfield
        self._uniforms["torch"], system = (*camera.forward, self.torch), self._system
        system.update(camera, view, self.canvas, QUALITIES[self._quality], self.zones)
        self._entities.update(camera, view, system.in_view, local)
        level, structures = system.level_in_reach or (None, self.root)
        anchor = self._entities.cabin or (system.host_pose if system.height < DEPTH else level)
        self._shadows.aim(camera, system.toward_star, anchor, self.root)
        self._wide_shadows.aim(camera, system.toward_star, level, structures)
        self._draw_arrows(camera, view)
        for overlay in self._overlays:
            if overlay.shown:
                overlay.update(camera)

    def ribbon(
        self,
        colour: str,
        *,
        width: float = 2.0,
        opacity: float = 1.0,
        dashed: bool = False,
        fade: float = 0.0,
        on_top: bool = False,
    ) -> Ribbon:
        """A new line, hidden until it is shown."""
        ribbon = Ribbon(self.root, colour, opacity, on_top, width=width, dashed=dashed, fade=fade)
        self._overlays.append(ribbon)
        return ribbon

    def marker(
        self,
        colour: str,
        *,
        width: float = 2.0,
        opacity: float = 1.0,
        least_pixels: float = 9.0,
        dot: bool = True,
        on_top: bool = False,
    ) -> Marker:
        """A new ring, hidden until it is shown."""
        marker = Marker(self.root, colour, opacity, on_top, width=width, least_pixels=least_pixels, dot=dot)
        self._overlays.append(marker)
        return marker

    def close(self) -> None:
        self.canvas.close()
        self._shadows.close()
        self._wide_shadows.close()
        self.root.node().remove_all_children()

    def _draw_arrows(self, camera: Camera, view: FrameView) -> None:
        if not self.field_arrows:
            self._arrows.hide()
            return
        world, in_view = self.world, self._system.in_view
        dominant = int(world.field(np.array([camera.position]), view.time)["dominant"][0])
        index = in_view.host if dominant == NONE else dominant
        eye_in_body = vec(in_view.seen[index]["eye_in_body"])
        self._arrows.show(world, world.bodies[index], in_view.pose(index), eye_in_body, view.time)

    def _open(self, quality: str) -> None:
        if quality not in QUALITIES:
            raise InputError(f'there is no quality "{plain(quality)}"; {suggest(quality, QUALITIES)}')
        self._quality, settings = quality, QUALITIES[quality]
        self.canvas = Canvas(self._window, self.root, settings)
        self._shadows = Shadows(self._window, self.root, settings)
        self._wide_shadows = Shadows(self._window, self.root, settings, wide=True)
        self._uniforms["cover_reach"] = settings.cover_reach
