"""Writing beside things in the picture, so that no label covers a panel, a mark or another label."""

import math
from collections.abc import Iterable
from functools import cached_property

from ballistics.kernels.vector import Vec
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import GLASS, NIGHT, SMALL, STRONG, Colour, faded
from orbits.app.scene.rendering.camera import Camera, axes_of
from orbits.world.frames import unrotate

TAG, OUTLINE = faded(GLASS, 0.8), faded(NIGHT, 0.55)
LINE_HEIGHT, TAG_PADDING = 16.0, 4.0
RETREATS = 24
EDGE_RING = 0.62
"""What is out of the picture is pointed at from this many half-heights out."""
GAPS = (4.0, 14.0)
"""From the edge of a mark to its label: close, or else just beyond whatever is drawn round that mark."""


class Labels:
    """One frame's. Room goes to whoever asks first, so ask for what matters most first."""

    def __init__(self, sheet: Sheet, camera: Camera, panels: Iterable[Rect] = ()) -> None:
        self.sheet, self._camera = sheet, camera
        self._width, self._height = sheet.surface.width, sheet.surface.height
        self._taken = [(x, y, x + width, y + height) for x, y, width, height in panels]
        self._panels = self._taken.copy()

    @cached_property
    def _lens(self) -> tuple[list[list[float]], float]:
        """The camera's axes, and units of the sheet to a radian."""
        return axes_of(self._camera.attitude).tolist(), self._camera.zoom * self._height / 2

    def at(self, point: Vec) -> tuple[float, float] | None:
        """Where a world point is on the sheet; None if it is out of the picture."""
        ((right, ahead, up), zoom), eye = self._lens, self._camera.position
        dx, dy, dz = point[0] - eye[0], point[1] - eye[1], point[2] - eye[2]
        if (depth := ahead[0] * dx + ahead[1] * dy + ahead[2] * dz) <= 0:
            return None
        scale = zoom / depth
        x = self._width / 2 + (right[0] * dx + right[1] * dy + right[2] * dz) * scale
        y = self._height / 2 - (up[0] * dx + up[1] * dy + up[2] * dz) * scale
        return (x, y) if 0 < x < self._width and 0 < y < self._height else None

    def clear_of_panels(self, x: float, y: float, radius: float) -> tuple[float, float]:
        """The place for a round mark, moved toward the middle of the window until no panel covers it."""
        dx, dy = (self._width / 2 - x) / RETREATS, (self._height / 2 - y) / RETREATS
        for _ in range(RETREATS):
            if not any(
                left - radius < x < right + radius and top - radius < y < bottom + radius
                for left, top, right, bottom in self._panels
            ):
                break
            x, y = x + dx, y + dy
        return x, y

    def point_to(self, point: Vec, colour: Colour) -> tuple[float, float]:
        """Draw an arrowhead toward a world point, which may be behind the camera, and say where it is."""
        right, _, up = unrotate(self._camera.attitude, point - self._camera.position)
        angle = math.atan2(-up, right)
        across, down = math.cos(angle), math.sin(angle)
        x, y = self.clear_of_panels(
            *self.sheet.surface.from_picture(across * EDGE_RING, -down * EDGE_RING), 9
        )
        self.sheet.ring(x, y, 9, OUTLINE, 1, OUTLINE)
        for side in (-1, 1):
            wing = (-across + side * down) * 6, (-down - side * across) * 6
            self.sheet.line(x + across * 4, y + down * 4, *wing, colour, 2)
        return x, y

    def put(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour,
        *,
        radius: float = 5.0,
        tag: bool = False,
        leftward: bool = False,
    ) -> bool:
        """Write beside a mark of some radius, and keep later labels off both. False if there is no room.

        A `tag` has a dark ground. The right of the mark is tried first, unless it is `leftward`.
        """
        padding = TAG_PADDING * tag
        width = self.sheet.width(text, SMALL) + 2 * padding
        for gap in GAPS:
            if rect := self.beside(x, y, radius + gap, width, LINE_HEIGHT, leftward):
                if tag:
                    self.sheet.box(rect, TAG, 5)
                self.sheet.text(rect.x + padding, rect.y + LINE_HEIGHT / 2, text, SMALL, colour, shadow=True)
                self.keep_clear(x, y, radius)
                return True
        return False

    def caption(self, x: float, y: float, text: str, colour: Colour) -> None:
        """Centred on a point and on a dark ground, whether or not there is room."""
        width = self.sheet.width(text, STRONG) + 16
        self.sheet.box(self.reserve(Rect(x - width / 2, y - 11, width, 22)), TAG, 6)
        self.sheet.text(x, y, text, STRONG, colour, "centre")

    def beside(
        self, x: float, y: float, gap: float, width: float, height: float, leftward: bool = False
    ) -> Rect | None:
        """Claim room for something of a size, a gap from a point: to one side, or else under or over it."""
        right, left = (x + gap, y - height / 2), (x - gap - width, y - height / 2)
        under, over = (x - width / 2, y + gap), (x - width / 2, y - gap - height)
        for corner in (left, under, over, right) if leftward else (right, left, under, over):
            if rect := self.claim(*corner, width, height):
                return rect
        return None

    def claim(self, x: float, y: float, width: float, height: float) -> Rect | None:
        """Take a rectangle, if it is within the window and free."""
        right, bottom = x + width, y + height
        if x < 0 or y < 0 or right > self._width or bottom > self._height:
            return None
        for other_x, other_y, other_right, other_bottom in self._taken:
            if x < other_right and other_x < right and y < other_bottom and other_y < bottom:
                return None
        self._taken.append((x, y, right, bottom))
        return Rect(x, y, width, height)

    def reserve(self, rect: Rect) -> Rect:
        """Keep later labels off something that is drawn whether or not there is room."""
        self._taken.append((rect.x, rect.y, rect.right, rect.bottom))
        return rect

    def keep_clear(self, x: float, y: float, radius: float) -> None:
        """The same, for a round mark."""
        self._taken.append((x - radius, y - radius, x + radius, y + radius))
