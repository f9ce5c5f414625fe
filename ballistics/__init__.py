"""Exact aiming under gravity in any direction."""

from ballistics.newton import Arrival, Correction, Flight, correct_speed, correct_time
from ballistics.solutions import Shot, Solutions
from ballistics.transfers import Transfer, lambert

__all__ = [
    "Arrival",
    "Correction",
    "Flight",
    "Shot",
    "Solutions",
    "Transfer",
    "correct_speed",
    "correct_time",
    "lambert",
]
