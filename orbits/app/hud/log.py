"""The log, which fills the window, and the plaque that tells of the place in hand."""

import re

from orbits.app.hud.finds import VIOLET
from orbits.app.hud.panels import GUIDE_WIDTH
from orbits.app.hud.prose import LINE, Paragraph, TextRun, draw_caps
from orbits.app.hud.screens import dialogue
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import (
    AMBER,
    BODY,
    CAPTION,
    CYAN,
    DIM,
    EDGE,
    FIGURE,
    GREEN,
    INK,
    MARGIN,
    PAD,
    SMALL,
    STRONG,
    TITLE,
    faded,
)
from orbits.app.play import wording
from orbits.app.play.bindings import Bindings
from orbits.app.play.exploring.log_screen import LogRow, LogScreen, tally
from orbits.app.play.gamepad.buttons import label, merged
from orbits.app.play.session import Session
from orbits.game.exploring.logbook import Pin
from orbits.world.level import Challenge

LOG_SIZE, LIST_WIDTH, ROW_HEIGHT = (860, 500), 330, 23
PLAQUE_WIDTH, PLAQUE_TOP = 330, 98
ROOM_BELOW = 242
"""For the key hints, or the instruments."""
EMPTY = "This world has no landmarks or challenges. {pin} puts in a pin, and the log lists those too."


def with_any_keys(text: str, bindings: Bindings) -> list[TextRun]:
    """For a world file's words: an action in braces becomes its key, and any other braces are braces."""
    parts = re.split(r"(\{\w+\})", text)
    return [
        TextRun(bindings.cap(part[1:-1]), True) if odd % 2 and part[1:-1] in bindings.keys else TextRun(part)
        for odd, part in enumerate(parts)
    ]


def plaque(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """Under the clock; on the map, in the corner that a burn's figures take while there is one."""
    if not (shown := session.expedition.plaque) or (session.map_open and session.navigator.plan):
        return
    corner = Rect(sheet.surface.width - MARGIN - PLAQUE_WIDTH, PLAQUE_TOP, PLAQUE_WIDTH, 0)
    corner = Rect(MARGIN, MARGIN, GUIDE_WIDTH, 0) if session.map_open else corner
    inner = corner.width - 2 * PAD
    figures = Paragraph(sheet, [TextRun(shown.figures)], inner, STRONG, most_lines=2)
    frame = 52 + figures.height * bool(shown.figures)
    lines = int((sheet.surface.height - ROOM_BELOW - corner.y - frame) // LINE)
    words = Paragraph(sheet, with_any_keys(shown.words, bindings), inner, SMALL, most_lines=lines)
    rect = corner._replace(height=frame + words.height * bool(shown.words))
    sheet.panel(rect, outline=faded(VIOLET, 0.5))
    sheet.text(rect.x + PAD, rect.y + 15, shown.caption.upper(), CAPTION, VIOLET)
    sheet.text(rect.x + PAD, rect.y + 33, sheet.clipped(shown.title, FIGURE, inner), FIGURE)
    words.draw(rect.x + PAD, rect.y + 45)
    if shown.figures:
        figures.draw(rect.x + PAD, rect.bottom - 7 - figures.height, AMBER)


def log(sheet: Sheet, screen: LogScreen, session: Session, bindings: Bindings) -> dict[int, Rect]:
    """Returns the place of each row that is in view."""
    rect, places = dialogue(sheet, *LOG_SIZE, f"Log of {wording.name(session.game.world.name)}"), {}
    sheet.text(
        rect.right - 24,
        rect.y + 28,
        tally(session.game.world, session.expedition.logbook),
        SMALL,
        DIM,
        "right",
    )
    listing = Rect(rect.x + 12, rect.y + 52, LIST_WIDTH, rect.height - 90)
    if row := screen.row:
        places = _rows(sheet, listing, screen, session)
        sheet.box(Rect(listing.right + 10, listing.y, 1, listing.height), EDGE)
        _entry(sheet, Rect(listing.right + 32, listing.y, rect.right - listing.right - 56, 0), row, bindings)
    else:
        Paragraph(sheet, with_any_keys(EMPTY, bindings), rect.width - 48).draw(rect.x + 24, listing.y)
    _keys(sheet, rect, row, bool(row and session.expedition.tracked == row.place), bindings)
    return places


def _rows(sheet: Sheet, rect: Rect, screen: LogScreen, session: Session) -> dict[int, Rect]:
    room, places = int(rect.height // ROW_HEIGHT), {}
    first = screen.scrolled(room)
    for line, row in enumerate(screen.rows[first : first + room]):
        places[first + line] = place = Rect(rect.x, rect.y + ROW_HEIGHT * line, rect.width, ROW_HEIGHT)
        x, y = place.x + 10 + 20 * isinstance(row.place, Challenge), place.y + ROW_HEIGHT / 2
        if first + line == screen.selected:
            sheet.box(place, faded(AMBER, 0.16), 6, faded(AMBER, 0.5))
        colour = GREEN if row.done else INK if row.body else faded(DIM, 0.7)
        sign = "✓" if row.done else "●" if isinstance(row.place, Pin) else "◇" if row.body else "?"
        sheet.text(x + 5, y, sign, SMALL, colour, "centre")
        tracked = session.expedition.tracked == row.place
        note = sheet.clipped("tracked" if tracked else row.body, SMALL, 80)
        used = sheet.text(place.right - 10, y, note, SMALL, CYAN if tracked else DIM, "right")
        kind = BODY if isinstance(row.place, Challenge) else STRONG
        sheet.text(x + 20, y, sheet.clipped(row.title, kind, place.right - used - x - 38), kind, colour)
    return places


def _entry(sheet: Sheet, rect: Rect, row: LogRow, bindings: Bindings) -> None:
    sheet.text(rect.x, rect.y + 14, sheet.clipped(row.title, TITLE, rect.width), TITLE)
    status = " · ".join(filter(None, [wording.name(row.body), row.status]))
    sheet.text(rect.x, rect.y + 40, status, STRONG, GREEN if row.done else VIOLET)
    Paragraph(sheet, with_any_keys(row.words, bindings), rect.width, most_lines=16).draw(rect.x, rect.y + 60)


def _keys(sheet: Sheet, rect: Rect, row: LogRow | None, tracked: bool, bindings: Bindings) -> None:
    """Each offer has its keys, and a gamepad's inputs."""
    offers = [("↑ ↓", "up down", "choose")] * bool(row)
    offers += [("Enter", "a", "stop tracking" if tracked else "track")] * bool(row and row.body)
    offers += [("Delete", "x", "take the pin out")] * bool(row and isinstance(row.place, Pin))
    x, y = rect.x + 24, rect.bottom - 21
    for keys, inputs, text in [*offers, ("Esc", "b", "close")]:
        caps = (
            merged(label(name, bindings.pad.make) for name in inputs.split())
            if bindings.pad
            else keys.split()
        )
        x = draw_caps(sheet, x, y, caps) + 6
        x += sheet.text(x, y, text, SMALL, DIM) + 18
