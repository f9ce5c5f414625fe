"""Wrapped text with key caps in it."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import AMBER, BODY, CAPTION, CYAN, GREEN, INK, RED, STRONG, Colour, Type, faded
from orbits.app.play.bindings import Bindings
from orbits.app.play.gamepad.buttons import PadCap, merged

LINE = 20
CAP_GAP = 3
SPECKS = frozenset(".,;'")
"""Keys whose signs need larger type to be told apart."""
TINTS: dict[str, Colour] = {
    "green": GREEN,
    "red": RED,
    "blue": CYAN,
    "yellow": AMBER,
    "pink": (1.0, 0.62, 0.9, 1.0),
}
WORDS = re.compile(r"\n| +|[^ \n]{4,24}?[/\\]|[^ \n]{1,24}")
"""A path may be broken after a slash, and anything else that is too long, anywhere."""


class TextRun(NamedTuple):
    text: str
    is_cap: bool = False


def cap_width(sheet: Sheet, text: str) -> float:
    if isinstance(text, PadCap) and len(text) == 1:
        return 17
    return max(sheet.width(text, CAPTION) + 10, 17)


def draw_caps(sheet: Sheet, x: float, y: float, caps: Sequence[str], colour: Colour = INK) -> float:
    """Key caps in a row from `x`. Returns where the row ends."""
    for text in caps:
        width = cap_width(sheet, text)
        radius, ink = (8.5, TINTS.get(text.tint, colour)) if isinstance(text, PadCap) else (4, colour)
        sheet.box(Rect(x, y - 8.5, width, 17), faded(ink, 0.13), radius, faded(ink, 0.5))
        sheet.text(x + width / 2, y, text, STRONG if text in SPECKS else CAPTION, ink, "centre")
        x += width + CAP_GAP
    return x - CAP_GAP


def caps_width(sheet: Sheet, caps: Sequence[str]) -> float:
    return sum(cap_width(sheet, text) + CAP_GAP for text in caps) - CAP_GAP


def with_keys(text: str, bindings: Bindings) -> list[TextRun]:
    """Each {action} in the text becomes its key; doubled braces are braces."""
    pieces: list[tuple[str, list[str]]] = []
    for words, action, _, _ in string.Formatter().parse(text):
        caps = bindings.prompt(action or "")
        if words == " " and caps and pieces and pieces[-1][1]:
            pieces[-1] = pieces[-1][0], merged(pieces[-1][1] + caps)
        else:
            pieces.append((words, caps))
    runs = []
    for words, caps in pieces:
        for number, cap in enumerate(caps):
            runs += [TextRun(" " if number else words), TextRun(cap, True)]
        runs += [] if caps else [TextRun(words)]
    return runs


class Paragraph:
    def __init__(
        self, sheet: Sheet, runs: Sequence[TextRun], width: float, kind: Type = BODY, most_lines: int = 8
    ) -> None:
        self._sheet, self._kind, self._room = sheet, kind, width
        self._lines: list[list[TextRun]] = [[]]
        for run in runs:
            for word in [run.text] if run.is_cap else WORDS.findall(run.text):
                self._add(TextRun(word, run.is_cap))
        if len(self._lines) > most_lines:
            self._lines[most_lines - 1 :] = [[TextRun("…")]]
        self.width, self.height = max(map(self._width, self._lines)), LINE * len(self._lines)

    def draw(self, x: float, y: float, colour: Colour = INK) -> None:
        """From its top left corner."""
        for number, line in enumerate(self._lines):
            left, middle = x, y + LINE * (number + 0.5)
            for run in line:
                if run.is_cap:
                    draw_caps(self._sheet, left + 1, middle, [run.text])
                else:
                    self._sheet.text(left, middle, run.text, self._kind, colour)
                left += self._width([run])

    def _add(self, word: TextRun) -> None:
        line = self._lines[-1]
        joins = bool(line) and not word.is_cap and not line[-1].is_cap
        longer = [*line[:-1], TextRun(line[-1].text + word.text)] if joins else [*line, word]
        if word.text == "\n":
            self._lines.append([])
        elif not line or self._width(longer) <= self._room:
            self._lines[-1] = longer
        elif word.is_cap and line[-1].text.endswith(" ("):
            line[-1] = TextRun(line[-1].text.removesuffix("("))
            self._lines.append([TextRun("("), word])
        elif line[-1].is_cap and word.text[0] in ").,;:" and word.text.strip(string.punctuation) == "":
            self._lines[-1] = longer  # it hangs in the margin, rather than begin a line
        else:
            self._lines.append([word] if word.text.strip() else [])

    def _width(self, line: list[TextRun]) -> float:
        sheet = self._sheet
        return sum(
            cap_width(sheet, r.text) + 2 if r.is_cap else sheet.width(r.text, self._kind) for r in line
        )
