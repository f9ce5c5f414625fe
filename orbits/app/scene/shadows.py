"""Cast shadows near the eye: one depth picture taken from the star."""

import math

import numpy as np
from panda3d.core import Camera as CameraNode
from panda3d.core import (
    FrameBufferProperties,
    GraphicsOutput,
    NodePath,
    OrthographicLens,
    SamplerState,
    Texture,
)

from ballistics.vector import Vec
from orbits.app.scene.camera import Camera, axes_of
from orbits.app.scene.canvas import make_buffer, remove_buffer
from orbits.app.scene.quality import Quality
from orbits.app.scene.shading import SHADOW_VIEW, Uniforms, program
from orbits.world.frames import Frame

DEPTH = 120.0


class Shadows:
    def __init__(self, window: GraphicsOutput, root: NodePath, quality: Quality) -> None:
        texels, self._reach = quality.shadow_texels, quality.shadow_reach
        self._texel = 2 * self._reach / texels
        self._anchor = np.zeros(3)
        self._uniforms = Uniforms(root, shadow_from_scene=16, shadow_texel=2)
        depths = Texture("shadows")
        depths.setup_2d_texture(1, 1, Texture.T_float, Texture.F_depth_component)
        depths.minfilter = depths.magfilter = SamplerState.FT_shadow
        depths.wrap_u = depths.wrap_v = SamplerState.WM_clamp
        root.set_shader_input("shadow_map", depths)
        wanted = FrameBufferProperties()
        wanted.set_depth_bits(24)
        self._buffer = make_buffer(window, (texels, texels), wanted, sort=-20)
        self._buffer.add_render_texture(depths, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth)
        self._buffer.set_clear_depth_active(True)
        self._buffer.set_active(False)
        self._viewer = root.attach_new_node(_star_camera(self._reach))
        self._buffer.make_display_region().set_camera(self._viewer)

    def aim(self, camera: Camera, toward_star: Vec, carrier: Frame | None) -> None:
        """Cover what is before the eye, with texels fixed to `carrier`; without one, cast no shadows."""
        active = carrier is not None
        self._buffer.set_active(active)
        self._uniforms["shadow_texel"] = (self._texel * active, self._texel / (2 * self._reach))
        if carrier is None:
            return
        carried = axes_of(carrier.attitude)
        self._viewer.set_pos(0, 0, 0)
        self._viewer.look_at(-toward_star, tuple(carried[2].tolist()))
        axes, wanted = np.array(self._viewer.get_mat())[:3, :3], camera.axes[1] * (self._reach / 3)
        # Moving by whole texels keeps the shadows' edges from crawling.
        origin = carrier.origin - camera.position
        offset = self._anchor @ carried + origin
        offset = wanted if math.dist(wanted, offset) > self._reach else offset
        offset += np.rint(axes @ (wanted - offset) / self._texel) @ axes * self._texel
        self._anchor = carried @ (offset - origin)
        self._viewer.set_pos(*offset.tolist())
        to_map = np.eye(4)
        to_map[:3, :3] = axes[[0, 2, 1]].T / (2 * self._reach, 2 * self._reach, 2 * DEPTH)
        to_map[3, :3] = 0.5 - offset @ to_map[:3, :3]
        self._uniforms["shadow_from_scene"] = to_map.ravel()

    def close(self) -> None:
        self._viewer.remove_node()
        remove_buffer(self._buffer)


def _star_camera(reach: float) -> CameraNode:
    lens = OrthographicLens()
    lens.set_film_size(2 * reach, 2 * reach)
    lens.set_near_far(-DEPTH, DEPTH)
    plain = NodePath("depth only")
    plain.set_shader(program("caster"), 1)
    camera = CameraNode("star", lens)
    camera.set_camera_mask(SHADOW_VIEW)
    camera.set_initial_state(plain.get_state())
    return camera
