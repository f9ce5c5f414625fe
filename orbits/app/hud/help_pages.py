"""The help: every action with the keys or buttons that it really has, on as many pages as it takes."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from orbits.app.hud.prose import caps_width, draw_caps
from orbits.app.hud.screens import dialogue, legend
from orbits.app.hud.sheet import Sheet
from orbits.app.hud.style import AMBER, CAPTION, DIM, SMALL
from orbits.app.play.bindings import Bindings
from orbits.app.play.controls import TOPICS
from orbits.app.play.gamepad.buttons import Make, merged
from orbits.app.play.gamepad.layout import Context, PadLayout
from orbits.app.play.gamepad.prompts import PadPrompts

COLUMN_WIDTH, MOST_COLUMNS = 300, 4
ROW = 19
TOP, BOTTOM = 62, 24
SETS = {"forward": "move", "look_up": "look", "point_up": "pointer", "roll_left": "roll"}
"""What to call the actions that share a stick, by the first of them."""


class HelpRow(NamedTuple):
    text: str
    caps: list[str] | None = None
    """None in a heading."""


def key_help(sheet: Sheet, bindings: Bindings, page: int, layouts: Mapping[Context, PadLayout]) -> int:
    """Returns how many pages there are."""
    surface, pad = sheet.surface, bindings.pad
    sections = _pad_sections(layouts, pad.make) if pad else _key_sections(bindings)
    across = min(int((surface.width - 36) // COLUMN_WIDTH), MOST_COLUMNS)
    columns = _flowed(sections, int((surface.height - 12 - TOP - BOTTOM) // ROW) + 1, across)
    pages = [columns[first : first + across] for first in range(0, len(columns), across)]
    page, height = page % len(pages), TOP + BOTTOM + ROW * (max(map(len, columns)) - 1)
    title = ("Buttons" if pad else "Keys") + f", {page + 1} of {len(pages)}" * (len(pages) > 1)
    rect = dialogue(sheet, 24 + COLUMN_WIDTH * len(pages[0]), height, title)
    if pad:
        legend(
            sheet, rect, pad.make, {**({"left right": "turn the page"} if pages[1:] else {}), "b": "close"}
        )
    else:
        keys = "← and → turn the page; any other key" if pages[1:] else "Any key"
        sheet.text(
            rect.right - 24,
            rect.y + 28,
            f"The mouse looks and steers. {keys} closes this.",
            SMALL,
            DIM,
            "right",
        )
    for number, column in enumerate(pages[page]):
        x = rect.x + 24 + number * COLUMN_WIDTH
        for line, (text, caps) in enumerate(column):
            y = rect.y + TOP + ROW * line
            if caps is None:
                sheet.text(x, y, text.upper(), CAPTION, AMBER)
            else:
                start = x + COLUMN_WIDTH - 24 - caps_width(sheet, caps)
                sheet.text(x, y, sheet.clipped(text, SMALL, start - x - 4), SMALL, DIM)
                draw_caps(sheet, start, y, caps)
    return len(pages)


def _key_sections(bindings: Bindings) -> list[list[HelpRow]]:
    return [
        [
            HelpRow(title),
            *(HelpRow(control.meaning, bindings.caps(name)[:2]) for name, control in topic.items()),
        ]
        for title, topic in TOPICS.items()
    ]


def _pad_sections(layouts: Mapping[Context, PadLayout], make: Make) -> list[list[HelpRow]]:
    """Each row is given once, under all the contexts that have it."""
    rows = {context: _pad_rows(PadPrompts(layout, make)) for context, layout in layouts.items()}
    sections: dict[tuple[Context, ...], list[HelpRow]] = {tuple(rows): [HelpRow("everywhere")]}
    for row in (row for some in rows.values() for row in some):
        where = tuple(context for context in rows if row in rows[context])
        section = sections.setdefault(where, [HelpRow(" and ".join(where).replace("_", " "))])
        section += [] if row in section else [row]
    return list(sections.values())


def _pad_rows(pad: PadPrompts) -> list[HelpRow]:
    def stick(action: str) -> str:
        start, found, _ = pad.layout.inputs(action)[0].partition("s_")
        return start if found else action

    rows, meanings = list[HelpRow](), pad.layout.meanings
    for _, run in groupby(pad.layout.bound, stick):
        actions = list(run)
        together = merged(pad.caps(action)[0] for action in actions)
        if len(actions) > 1 and len(together) == 1 and actions[0] in SETS:
            rows.append(HelpRow(SETS[actions[0]], together))
        else:
            rows += [HelpRow(meanings[action], pad.caps(action)[:2]) for action in actions]
    return rows


def _flowed(sections: list[list[HelpRow]], most_rows: int, across: int) -> list[list[HelpRow]]:
    """Into columns, as short as they can be without needing another page."""
    pages = -(-len(_columns(sections, most_rows)) // across)
    heights = range(min(max(map(len, sections)), most_rows), most_rows + 1)
    return next(columns for rows in heights if len(columns := _columns(sections, rows)) <= pages * across)


def _columns(sections: list[list[HelpRow]], rows: int) -> list[list[HelpRow]]:
    columns: list[list[HelpRow]] = []
    for part in (part for section in sections for part in _parts(section, rows)):
        if columns and len(columns[-1]) + 1 + len(part) <= rows:
            columns[-1] += [HelpRow(""), *part]
        else:
            columns.append(part)
    return columns


def _parts(section: list[HelpRow], rows: int) -> Iterator[list[HelpRow]]:
    """A section is split only if it is longer than a column, and then repeats its heading."""
    for first in range(1, len(section), rows - 1):
        yield [section[0], *section[first : first + rows - 1]]
