"""The HUD's colours and type. Lengths are in units, of which the window is at least 960 × 540."""

from typing import Literal, NamedTuple

Colour = tuple[float, float, float, float]
Align = Literal["left", "centre", "right"]

INK: Colour = (0.96, 0.95, 0.91, 1.0)
DIM: Colour = (0.7, 0.75, 0.83, 1.0)
AMBER: Colour = (1.0, 0.75, 0.34, 1.0)
CYAN: Colour = (0.5, 0.88, 1.0, 1.0)
GREEN: Colour = (0.56, 0.92, 0.58, 1.0)
RED: Colour = (1.0, 0.5, 0.44, 1.0)
NIGHT: Colour = (0.035, 0.05, 0.1, 1.0)
GLASS: Colour = (0.035, 0.05, 0.1, 0.78)
EDGE: Colour = (1.0, 1.0, 1.0, 0.14)
CLEAR: Colour = (0.0, 0.0, 0.0, 0.0)
TONES = {"plain": INK, "good": GREEN, "bad": RED}

MARGIN = 14
PAD = 12
LEAST_SIZE = (960, 540)
USUAL_SIZE = (1280, 720)


class Type(NamedTuple):
    size: float
    bold: bool = False


CAPTION = Type(10, bold=True)
SMALL = Type(12)
BODY = Type(13)
STRONG = Type(13, bold=True)
FIGURE = Type(15, bold=True)
TITLE = Type(18, bold=True)
BANNER = Type(30, bold=True)


def faded(colour: Colour, opacity: float) -> Colour:
    return *colour[:3], colour[3] * opacity


def pixels_per_unit(width: int, height: int) -> float:
    """One, for as long as all of the HUD fits and does not look lost."""
    least, usual = (min(width / size[0], height / size[1]) for size in (LEAST_SIZE, USUAL_SIZE))
    return max(min(least, max(usual, 1.0)), 1e-3)
