"""Opening a window, or a stand-in for one where there is no display, and taking pictures of it."""

import os
import sys
from typing import Literal

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d.core import GraphicsPipe, GraphicsPipeSelection, WindowProperties, load_prc_file_data

from orbits.errors import InputError

SETTINGS = """
window-type none
gl-version 3 2
textures-power-2 none
model-cache-dir

# Be quiet, unless the driver refuses something: a shader that fails would otherwise just draw nothing.
notify-level fatal
notify-level-glgsg error
default-directnotify-level error
print-pipe-types false

# Nothing here runs ShowBase's task that sweeps out old render states, so free them as they fall unused.
garbage-collect-states false
transform-cache false

# On Windows, the font would not be found if Python had been started by a path typed in another case.
vfs-case-sensitive false
"""
WITHOUT_OPENGL = "check, aim, trial, stability, sweep, tune and replay"
NO_WINDOW = (
    "cannot open a window: there is no display, or it lacks OpenGL 3.2. "
    f"These commands work without one: render, {WITHOUT_OPENGL}"
)
NO_OPENGL = (
    "cannot draw: OpenGL 3.2 is missing (on Debian, install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri). "
    f"These commands work without it: {WITHOUT_OPENGL}"
)


class _Base(ShowBase):
    def createBaseAudioManagers(self) -> None:
        """The sound device is left for `Sounds` to open."""


def open_display(size: tuple[int, int], *, offscreen: bool = False) -> ShowBase:
    """Start Panda3D with a window of this many pixels. Only one can be open: `destroy()` it first."""
    load_prc_file_data("pocket-orbits", SETTINGS)
    base = _Base(windowType="none")
    kind: Literal["offscreen", "onscreen"] = "offscreen" if offscreen else "onscreen"
    for module in _modules(offscreen):
        pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
        if pipe and pipe.is_valid():
            base.pipe, base.windowType = pipe, kind
            pixels = size if offscreen else _zoomed(size, pipe)
            properties = WindowProperties(size=pixels, title="Pocket Orbits")
            base.open_main_window(props=properties, type=kind, size=pixels, pipe=pipe, requireWindow=False)
            if base.win and _speaks_glsl_150(base):
                base.disable_mouse()
                return base
    base.destroy()
    raise InputError(NO_OPENGL if offscreen else NO_WINDOW)


def take_picture(base: ShowBase) -> NDArray[np.uint8]:
    """Render a frame and return it as (rows, columns, RGB), top row first."""
    base.graphicsEngine.render_frame()
    texture = base.win.get_screenshot()
    pixels = np.frombuffer(texture.get_ram_image_as("RGB").get_data(), np.uint8)
    return np.array(pixels.reshape(texture.get_y_size(), texture.get_x_size(), 3)[::-1])


def _modules(offscreen: bool) -> list[str]:
    """Panda3D's display modules worth trying, best first."""
    if sys.platform != "linux":
        return ["pandagl"]
    # Without DISPLAY, Panda3D would guess at ":0", which may be somebody else's screen.
    return ["p3headlessgl"] * offscreen + ["pandagl"] * bool(os.environ.get("DISPLAY"))


def _zoomed(size: tuple[int, int], pipe: GraphicsPipe) -> tuple[int, int]:
    """Enlarged as the desktop enlarges other windows on a dense screen, so far as there is room."""
    room = 0.9 * min(pipe.display_width / size[0], pipe.display_height / size[1])
    zoom = max(min(pipe.display_zoom, room), 1.0)
    return round(zoom * size[0]), round(zoom * size[1])


def _speaks_glsl_150(base: ShowBase) -> bool:
    driver = base.win.get_gsg()
    return (driver.get_driver_shader_version_major(), driver.get_driver_shader_version_minor()) >= (1, 50)
