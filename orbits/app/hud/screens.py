"""What covers the whole window: the first launch's progress, and the menu."""

from orbits.app.hud.prose import Paragraph, TextRun, caps_width, draw_caps
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import (
    AMBER,
    BANNER,
    BODY,
    DIM,
    EDGE,
    INK,
    NIGHT,
    SMALL,
    STRONG,
    TITLE,
    faded,
)
from orbits.app.play.bindings import Bindings
from orbits.app.play.gamepad.buttons import Make, label, merged
from orbits.app.play.menu import Menu, Row

MENU_WIDTH, MENU_ROW = 400, 32
VALUE_WIDTH = 190


def loading(sheet: Sheet, progress: float | None) -> None:
    """With a bar if kernels are being compiled."""
    x, y = sheet.surface.width / 2, sheet.surface.height / 2
    sheet.box(Rect(0, 0, 2 * x, 2 * y), NIGHT)
    sheet.ring(x, y - 90, 14, AMBER, 1, AMBER)
    for radius in (34, 56):
        sheet.ring(x, y - 90, radius, faded(INK, 0.25), 1)
    sheet.ring(x + 24, y - 114, 4, INK, 1, INK)
    sheet.ring(x - 48.5, y - 62, 6, DIM, 1, DIM)
    sheet.text(x, y, "Pocket Orbits", BANNER, INK, "centre")
    if progress is not None:
        sheet.box(Rect(x - 150, y + 40, 300, 6), EDGE, 3)
        sheet.box(Rect(x - 150, y + 40, 6 + 294 * progress, 6), AMBER, 3)
        sheet.text(x, y + 68, f"Compiling the physics for this computer: {progress:.0%}", BODY, DIM, "centre")
        sheet.text(x, y + 88, "This happens only once.", BODY, DIM, "centre")


def dialogue(sheet: Sheet, width: float, height: float, title: str) -> Rect:
    surface = sheet.surface
    rect = Rect((surface.width - width) / 2, (surface.height - height) / 2, width, height)
    sheet.box(Rect(0, 0, surface.width, surface.height), faded(NIGHT, 0.45))
    sheet.panel(rect, faded(NIGHT, 0.93))
    sheet.text(rect.x + 24, rect.y + 28, title, TITLE, AMBER)
    return rect


def legend(sheet: Sheet, rect: Rect, make: Make, uses: dict[str, str]) -> None:
    """Beside a dialogue's title, what a gamepad's inputs do in it."""
    x, y = rect.right - 24, rect.y + 28
    for names, text in reversed(uses.items()):
        caps = merged(label(name, make) for name in names.split())
        x -= sheet.text(x, y, text, SMALL, DIM, "right") + 6 + caps_width(sheet, caps)
        draw_caps(sheet, x, y, caps)
        x -= 14


def pause_menu(sheet: Sheet, menu: Menu, bindings: Bindings) -> list[Rect]:
    """Returns where its rows are."""
    rows = menu.rows
    note = Paragraph(
        sheet,
        [TextRun(f"{'Buttons' if bindings.pad else 'Keys'} can be changed in {menu.file.path}")],
        MENU_WIDTH - 48,
        SMALL,
        most_lines=3,
    )
    step = min(MENU_ROW, (sheet.surface.height - 84 - note.height) // len(rows))
    rect = dialogue(sheet, MENU_WIDTH, 72 + step * len(rows) + note.height, "Paused")
    places = [Rect(rect.x + 12, rect.y + 52 + step * n, rect.width - 24, step) for n in range(len(rows))]
    if bindings.pad:
        legend(sheet, rect, bindings.pad.make, {"a": "choose", "b": "resume"})
    sheet.box(places[menu.selected], faded(AMBER, 0.16), 6, faded(AMBER, 0.5))
    for row, place in zip(rows, places):
        y, colour = place.y + step / 2, AMBER if place is places[menu.selected] else INK
        sheet.text(place.x + 12, y, row.title, STRONG, colour)
        if row.shift:
            value = sheet.clipped(row.value, BODY, VALUE_WIDTH - 60)
            sheet.text(place.right - VALUE_WIDTH + 15, y, "◀", SMALL, DIM, "centre")
            sheet.text(place.right - VALUE_WIDTH / 2, y, value, BODY, colour, "centre")
            sheet.text(place.right - 15, y, "▶", SMALL, DIM, "centre")
    note.draw(rect.x + 24, places[-1].bottom + 8, faded(DIM, 0.8))
    return places


def key_clicked(row: Row, place: Rect, x: float) -> str:
    """The key that a click on a row stands for."""
    if row.shift and x > place.right - 36:
        return "right"
    return "left" if row.shift and abs(place.right - VALUE_WIDTH + 15 - x) < 21 else "enter"
