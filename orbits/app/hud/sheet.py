"""A layer of boxes and text, which is drawn afresh by calls and touches only the nodes that have changed."""

from __future__ import annotations

import importlib.util
import math
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from panda3d.core import (
    DynamicTextFont,
    Filename,
    NodePath,
    SamplerState,
    TextNode,
    TransparencyAttrib,
)

from ballistics.kernels.vector import Vec
from orbits.app.hud.style import BODY, CLEAR, EDGE, GLASS, INK, Align, Colour, Type, pixels_per_unit
from orbits.app.scene.rendering.mesh import sheet
from orbits.app.scene.rendering.shading import Uniforms, program
from orbits.errors import plain

CAP_HEIGHT = 0.73
GLYPH_SLIP = 1.5
"""Panda3D draws a glyph this many pixels right of its place and below it, which also blurs it."""
_SHARE_LEFT = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Rect(NamedTuple):
    """In units, from the top left of the window."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.right and self.y <= y <= self.bottom

    def overlaps(self, other: Rect) -> bool:
        return -self.width < self.x - other.x < other.width and -self.height < self.y - other.y < other.height


class Surface:
    """The window as sheets see it."""

    def __init__(self, render2d: NodePath) -> None:
        self.root = render2d.attach_new_node("hud")
        self.root.set_transparency(TransparencyAttrib.M_alpha)
        self.root.set_pos(-1, 0, 1)
        self.pixels, self.scale, self.width, self.height = (0, 0), 1.0, 1.0, 1.0

    def fit(self, width: int, height: int) -> bool:
        """Follow the window's size in pixels, and say whether it has changed."""
        width, height = max(width, 1), max(height, 1)
        if (width, height) == self.pixels:
            return False
        self.pixels, self.scale = (width, height), pixels_per_unit(width, height)
        self.width, self.height = width / self.scale, height / self.scale
        self.root.set_scale(2 / width, 1, 2 / height)
        return True

    def from_picture(self, x: float, y: float) -> tuple[float, float]:
        """A point given in half-heights from the middle, as cameras give it."""
        return (self.width + x * self.height) / 2, (1 - y) * self.height / 2

    def to_picture(self, x: float, y: float) -> tuple[float, float]:
        return (2 * x - self.width) / self.height, 1 - 2 * y / self.height


class _Slot:
    __slots__ = ("look", "node", "place")

    def __init__(self, node: NodePath[Any]) -> None:
        self.node = node
        self.look: object = None
        self.place: object = None


class _Pool:
    def __init__(self, make: Callable[[int], NodePath[Any]]) -> None:
        self._make, self._slots, self._used, self._shown = make, list[_Slot](), 0, 0

    def take(self) -> _Slot:
        if self._used == len(self._slots):
            self._slots.append(_Slot(self._make(self._used)))
        self._used += 1
        return self._slots[self._used - 1]

    def finish(self) -> None:
        for slot in self._slots[self._used : self._shown]:
            slot.node.hide()
        for slot in self._slots[self._shown : self._used]:
            slot.node.show()
        self._shown, self._used = self._used, 0


class Sheet:
    """Draw inside `with sheet:`. Text lies over boxes, and sheets of a higher `order` over the others."""

    def __init__(self, surface: Surface, order: int) -> None:
        self.surface, self._order = surface, 1000 * order
        self.panels: list[Rect] = []
        self.words: list[tuple[str, Rect]] = []
        """What it shows now."""
        self._node = surface.root.attach_new_node("sheet")
        self._boxes, self._texts = _Pool(self._new_box), _Pool(self._new_text)
        self._dials: dict[str, tuple[NodePath[Any], Uniforms]] = {}

    def __enter__(self) -> Self:
        self.panels, self.words = [], []
        for node, _ in self._dials.values():
            node.hide()
        return self

    def __exit__(self, *_: object) -> None:
        self._boxes.finish()
        self._texts.finish()

    def panel(self, rect: Rect, fill: Colour = GLASS, outline: Colour = EDGE) -> None:
        self.panels.append(rect)
        self.box(rect, fill, 8, outline)

    def box(self, rect: Rect, fill: Colour, radius: float = 0, outline: Colour = CLEAR) -> None:
        scale = self.surface.scale
        left, top = round(rect.x * scale), round(rect.y * scale)
        width, height = max(round(rect.width * scale), 1), max(round(rect.height * scale), 1)
        shape = (width, height, min(radius * scale, width / 2, height / 2), max(scale, 1) * (outline[3] > 0))
        self._shape((left + width / 2, top + height / 2, 0.0), shape, fill, outline)

    def ring(
        self, x: float, y: float, radius: float, colour: Colour, width: float = 1.5, fill: Colour = CLEAR
    ) -> None:
        scale = self.surface.scale
        size = round(4 * radius * scale) / 2
        self._shape((x * scale, y * scale, 0.0), (size, size, size / 2, width * scale), fill, colour)

    def line(self, x: float, y: float, dx: float, dy: float, colour: Colour, width: float = 1.5) -> None:
        scale = self.surface.scale
        place = ((x + dx / 2) * scale, (y + dy / 2) * scale, math.degrees(math.atan2(dy, dx)))
        shape = (round((math.hypot(dx, dy) + width) * scale), width * scale, width * scale / 2, 0.0)
        self._shape(place, shape, colour, CLEAR)

    def dial(self, name: str, x: float, y: float, radius: float, readings: Mapping[str, Vec]) -> None:
        """An instrument that a program of its own draws from some vectors. A sheet has one of each."""
        if name not in self._dials:
            node = self._new_box(0, name)
            self._dials[name] = node, Uniforms(node, radius=1, **dict.fromkeys(readings, 3))
        (node, uniforms), scale = self._dials[name], self.surface.scale
        uniforms["radius"] = radius * scale
        for key, reading in readings.items():
            uniforms[key] = reading
        node.set_pos(x * scale, 0, -y * scale)
        node.show()

    def width(self, text: str, kind: Type = BODY) -> float:
        return _measured(text, kind.bold, self._pixels(kind))[1] / self.surface.scale

    def clipped(self, text: str, kind: Type, width: float) -> str:
        """The text, cut short if it is wider."""
        while len(text) > 1 and self.width(text, kind) > width:
            text = text[: min(len(text) - 2, int(width))] + "…"
        return text

    def text(
        self,
        x: float,
        y: float,
        text: str,
        kind: Type = BODY,
        colour: Colour = INK,
        align: Align = "left",
        shadow: bool = False,
    ) -> float:
        """One line, centred on `y` and always plain text. Returns its width."""
        scale, pixels, slot = self.surface.scale, self._pixels(kind), self._texts.take()
        text, wide = _measured(text, kind.bold, pixels)
        if slot.look != (look := (text, kind.bold, pixels, colour, shadow)):
            slot.look = look
            _set_text(slot.node, *look)
        left = round(x * scale - wide * _SHARE_LEFT[align])
        if slot.place != (
            place := (left - GLYPH_SLIP, 0, GLYPH_SLIP - round(y * scale + pixels * CAP_HEIGHT / 2))
        ):
            slot.place = place
            slot.node.set_pos(place)
        self.words.append((text, Rect(left / scale, y - kind.size / 2, wide / scale, kind.size)))
        return wide / scale

    def _pixels(self, kind: Type) -> int:
        return max(int(kind.size * self.surface.scale + 0.25), 1)

    def _shape(self, place: tuple[float, float, float], shape: object, fill: Colour, outline: Colour) -> None:
        slot = self._boxes.take()
        if slot.look != (look := (shape, fill, outline)):
            slot.look = look
            slot.node.set_shader_inputs(shape=shape, fill=fill, outline=outline)
        if slot.place != place:
            slot.place = place
            slot.node.set_pos_hpr(place[0], 0, -place[1], 0, 0, place[2])

    def _new_box(self, number: int, name: str = "box") -> NodePath[Any]:
        node = sheet(self._node, 1, 1)
        node.set_shader(program(name))
        node.set_bin("fixed", self._order + number)
        return node

    def _new_text(self, _: int) -> NodePath[Any]:
        node = self._node.attach_new_node(TextNode("text"))
        node.set_bin("fixed", self._order + 999, 1)
        return node


def _set_text(
    node: NodePath[TextNode], text: str, bold: bool, pixels: int, colour: Colour, shadow: bool
) -> None:
    words = node.node()
    words.set_font(_font(bold, pixels))
    words.set_text_scale(pixels)
    words.set_text_color(colour)
    if shadow:
        words.set_shadow(1.0, 1.0)
        words.set_shadow_color(0, 0, 0.03, 0.85 * colour[3])
    else:
        words.clear_shadow()
    words.set_wtext(text)


@lru_cache(maxsize=2048)
def _measured(text: str, bold: bool, pixels: int) -> tuple[str, float]:
    """The text made plain, since control characters are markup to Panda3D, and its width in pixels."""
    ruler = TextNode("ruler")
    ruler.set_font(_font(bold, pixels))
    return plain(text), ruler.calc_width(plain(text)) * pixels


@lru_cache(maxsize=32)
def _font(bold: bool, pixels: int) -> DynamicTextFont:
    """Glyphs are rendered at the size at which they are shown, which keeps them sharp."""
    path = _font_folder() / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    font = DynamicTextFont(Filename.from_os_specific(str(path)))
    font.set_scale_factor(1)
    font.set_pixels_per_unit(pixels)
    # With its whole margin, a glyph at the edge of a texture page would show the border as a line.
    font.set_poly_margin(-1)
    font.set_minfilter(SamplerState.FT_linear)
    return font


@cache
def _font_folder() -> Path:
    """Matplotlib's, found without the half second that importing it takes."""
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
