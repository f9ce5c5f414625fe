"""What the map adds to the scene: gravity radii, the field, and who is "down" where."""

import math
from functools import cache
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LQuaternion, SamplerState, Texture

from ballistics.kernels.vector import X_AXIS, Z_AXIS, Array, cross, unit, vec
from orbits.app.play.session import Session
from orbits.app.scene import Marker, Scene
from orbits.app.scene.level.zones import distinct_colour
from orbits.app.scene.rendering.camera import axes_of
from orbits.app.scene.rendering.mesh import lengths, sheet
from orbits.app.scene.rendering.shading import Layer, blended
from orbits.world.frames import UNTURNED, Quat, shortest_turn, turn
from orbits.world.world import World

SAMPLES = 96
"""Along each side of the square."""
ROWS_AT_ONCE, RENEWAL_FRAMES = 16, 4
"""The samples are renewed so many rows at a time, once in so many frames, and shown once all are."""
ARROWS = 32
MOST_RADII = 32


@cache
def _colour_name(index: int) -> str:
    return "#" + bytes(round(255 * part) for part in distinct_colour(index)).hex()


def sample_plane(world: World, t: float, focus: int, offsets: Array) -> tuple[Array, NDArray[np.int64]]:
    """The pull at offsets from a body, as that body's passengers feel it, and the dominant body's index."""
    motion = world.motions(t)[focus]
    samples = world.field(motion["position"] + offsets, t)
    return samples["gravity"] - motion["acceleration"], samples["dominant"]


def plane_of(world: World, t: float, focus: int) -> Quat:
    """Its Z is the normal of the orbit of the focus's heaviest satellite, or else of its own."""
    body = world.bodies[focus]
    circling = max((each for each in world.bodies if each.parent is body), key=attrgetter("gm"), default=body)
    if not circling.parent:
        return UNTURNED
    motion, host = world.motions(t)[[circling.index, circling.parent.index]]
    normal = unit(cross(*(vec(motion[part] - host[part]) for part in ("position", "velocity"))))
    return turn(shortest_turn(Z_AXIS, -normal if normal.z < 0 else normal, X_AXIS))


class MapOverlays:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._radii = scene, list[Marker]()
        self._plane = blended(sheet(scene.root, 1, 1), "field", Layer.EFFECTS)
        self._plane.set_depth_test(False)
        self._pulls, self._owners = np.zeros((2, SAMPLES * SAMPLES, 4), np.float32)
        self._textures = _texture(), _texture()
        self._plane.set_shader_inputs(pulls=self._textures[0], owners=self._textures[1], cells=float(ARROWS))
        self._plane.hide()
        steps = (np.arange(SAMPLES) + 0.5) * 2 / SAMPLES - 1
        x, y = np.meshgrid(steps, steps)
        self._grid = np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])
        self._frames, self._covers, self._axes = 0, (-1, 0.0), np.eye(3)

    def draw(self, session: Session) -> None:
        self._draw_radii(session)
        map_view = session.map_view
        shown = [name in map_view.overlays and session.map_open for name in ("field", "dominance")]
        if not any(shown):
            self._plane.hide()
            self._covers = (-1, 0.0)
            return
        # The square grows in steps, so that zooming does not sample all of it in every frame.
        reach = 2 ** (round(2 * math.log2(0.75 * map_view.distance)) / 2)
        self._frames += 1
        if self._covers != (map_view.focus, reach):
            self._covers, self._frames = (map_view.focus, reach), 0
            attitude = plane_of(session.game.world, session.view.time, map_view.focus)
            self._axes = axes_of(attitude)
            self._plane.set_quat(LQuaternion(attitude.w, *attitude.axis))
            self._sample(session, slice(0, len(self._grid)), reach)
        elif self._frames % RENEWAL_FRAMES == 0:
            row = (self._frames // RENEWAL_FRAMES - 1) * ROWS_AT_ONCE % SAMPLES
            self._sample(session, slice(row * SAMPLES, (row + ROWS_AT_ONCE) * SAMPLES), reach)
        self._plane.set_pos(session.view.centre(map_view.focus) - session.camera.position)
        self._plane.set_scale(reach)
        self._plane.set_shader_input("shown", (float(shown[0]), float(shown[1])))
        self._plane.show()

    def _sample(self, session: Session, part: slice, reach: float) -> None:
        world = session.game.world
        offsets = self._grid[part] @ (self._axes * reach)
        pull, owner = sample_plane(world, session.view.time, session.map_view.focus, offsets)
        pull = pull @ self._axes.T
        strength = np.maximum(lengths(pull), 1e-30)
        # Panda3D keeps texels as blue, green, red and alpha.
        self._pulls[part, 0], self._pulls[part, 1:3] = np.log2(strength), pull[:, 1::-1] / strength[:, None]
        self._owners[part] = _texels(len(world.bodies)).take(owner, axis=0)
        if part.stop == len(self._grid):
            for texture, texels in zip(self._textures, (self._pulls, self._owners)):
                texture.set_ram_image(texels.data)

    def _draw_radii(self, session: Session) -> None:
        bodies = session.game.world.bodies if session.map_open else ()
        least = 0.008 * session.map_view.distance
        large = [body for body in bodies if not body.star and body.gravity_radius > least][:MOST_RADII]
        while len(self._radii) < len(large):
            self._radii.append(
                self._scene.marker("#ffffff", width=1.2, least_pixels=0, dot=False, on_top=True)
            )
        normal = (0, 0, 1) if self._plane.is_hidden() else tuple(self._axes[2])
        for marker, body in zip(self._radii, large):
            marker.tint(_colour_name(body.index), 0.6)
            marker.show(session.view.centre(body.index), body.gravity_radius, normal)
        for marker in self._radii[len(large) :]:
            marker.hide()


@cache
def _texels(count: int) -> Array:
    """Each body's colour, and last of all none."""
    return np.array([*((*distinct_colour(index)[::-1], 1.0) for index in range(count)), (0, 0, 0, 0)])


def _texture() -> Texture:
    texture = Texture("field")
    texture.setup_2d_texture(SAMPLES, SAMPLES, Texture.T_float, Texture.F_rgba32)
    texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
    texture.minfilter = texture.magfilter = SamplerState.FT_linear
    return texture
