"""Figures as the HUD writes them."""

import math
from functools import lru_cache

from orbits.errors import plain

ASTRONOMICAL_UNIT = 149_597_870_700.0
LONGEST_NAME = 24


def figure(value: float) -> str:
    """About three digits, and never a minus zero."""
    size = abs(value)
    if size >= 1e6:
        return f"{value:.2e}"
    return f"{value:,.0f}" if size >= 99.95 else f"{round(value, 1) + 0.0:.1f}"


def length(metres: float) -> str:
    if abs(metres) >= 0.1 * ASTRONOMICAL_UNIT:
        return f"{figure(metres / ASTRONOMICAL_UNIT)} au"
    if abs(metres) >= 999_999_500:
        return f"{figure(metres / 1e9)} Gm"
    return f"{figure(metres / 1000)} km" if abs(metres) >= 999.5 else f"{figure(metres)} m"


def speed(metres_per_second: float) -> str:
    fast = abs(metres_per_second) >= 9999.5
    return f"{figure(metres_per_second / 1000)} km/s" if fast else f"{figure(metres_per_second)} m/s"


def acceleration(value: float) -> str:
    return f"{value:.2f} m/s²" if abs(value) < 0.995 else f"{figure(value)} m/s²"


def force(newtons: float) -> str:
    return f"{figure(newtons / 1000)} kN" if abs(newtons) >= 9999.5 else f"{round(newtons):,} N"


def clock(seconds: float) -> str:
    minutes, second = divmod(math.floor(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return "-" * (seconds < 0) + (f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 59.95 else clock(round(seconds))


def countdown(seconds: float) -> str:
    """In whole seconds, so that it stands still to be read; a long one in days."""
    if seconds > 2 * 86_400:
        return f"{figure(seconds / 86_400)} days"
    return f"{math.ceil(max(seconds, 0.0))} s" if seconds <= 59 else clock(math.ceil(seconds))


def literal(text: str) -> str:
    """Fit for a line in which {action} stands for a key."""
    return text.replace("{", "{{").replace("}", "}}")


@lru_cache(maxsize=512)
def name(text: str) -> str:
    """A user's name for something, plain and short enough for a label."""
    text = plain(text)
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"
