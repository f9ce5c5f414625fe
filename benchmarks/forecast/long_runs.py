"""Follows each system, and a nudged shadow of it, through windows of time that grow in step with the run."""

import numpy as np

from benchmarks.forecast.library import AVERAGED, periods
from orbits.lab.stability.forecast.planets import NUDGES

WINDOWS_PER_DOUBLING = 4
RECENT = 2 * WINDOWS_PER_DOUBLING
ENDS = 1e4 * 2 ** (np.arange(-8, 37) / WINDOWS_PER_DOUBLING)
"""Of the windows, in orbits of the innermost planet."""
SHORT, COMMON = 8, 20
"""The windows that end at 10⁴ orbits, and at the 8 × 10⁴ for which every system is followed."""
PARTED = 0.03
"""Of an orbit's size. A shadow that is this far off has shown chaos, and is followed no further."""


def empty_history(rows):
    """(system, window) of records with a value for each planet, which stay NaN if it did not come through.

    They hold the library's averages, and `apart`: how far off the shadow is, as a share of the orbit's size.
    """
    fields = [(name, float, rows["mass"].shape[-1]) for name in (*AVERAGED, "relative_most", "apart")]
    return np.full((len(rows), len(ENDS)), np.nan, fields)


def windows_passed(history):
    return np.isfinite(history["apart"][..., 0]).sum(axis=1)


def has_parted(history):
    return history["apart"].max(axis=-1) >= PARTED


def gaps(history):
    """(system, window, pair), as a share of the outer orbit's size."""
    return np.abs(1 - history["over_axis"][..., 1:] / history["over_axis"][..., :-1])


def wandering(history):
    """(system, pair): how much the gap has varied in the last two doublings, as a share of itself."""
    return np.log(gaps(history)[:, -RECENT:]).std(axis=1)


def growth(history, window):
    """(system, planet): how far off the shadow is, over how far the nudge would put a lone planet."""
    return history["apart"][:, window] / (3 * NUDGES[1] * 2 * np.pi * ENDS[window])


def follow_window(library, rows, history, window, chosen):
    """In place. `rows` are (system, 2): itself, and its shadow."""
    live = chosen & (rows["fallen"][:, 0] == 0) & (windows_passed(history) == window)
    moving = np.column_stack([live, live & ~has_parted(history[:, window - 1])])
    some = rows[moving]
    some["since"], some["until"] = some["time"], periods(some) * ENDS[window]
    for name in (*AVERAGED, "relative_most", "weight"):
        some[name] = 0
    library.follow(some)
    rows[moving] = some

    live &= rows["fallen"][:, 0] == 0
    own, shadow = rows[live].T
    for name in AVERAGED:
        history[name][live, window] = own[name] / own["weight"][:, None]
    history["relative_most"][live, window] = own["relative_most"]
    apart = np.linalg.norm(own["offset"] - shadow["offset"], axis=-1) / own["first_axis"]
    history["apart"][live, window] = np.where(moving[live, 1:], apart, history["apart"][live, window - 1])


def is_followed(numbers, history, window, judged_at):
    """Through this window. Past the common run, the share that is halves as time doubles."""
    chaotic = growth(history, judged_at).max(axis=1) > 30
    share = np.where(chaotic, 1.6e5, 2e4) / ENDS[window] if window > COMMON else 1
    ticket = (numbers * (5**0.5 - 1) / 2 + 0.5) % 1  # spread evenly from 0 to 1
    # The rarer sizes are too few to fill the library's lanes for long.
    longest = {3: ENDS[-1], 4: 1.3e6, 5: 1.3e6}.get(history["apart"].shape[-1], 3.3e5)
    return (ticket < share) & (ENDS[window] <= longest)
