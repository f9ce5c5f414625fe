"""What only a gamepad shows: its quick menu, and its pointer on the map."""

import math

from orbits.app.hud.prose import caps_width, draw_caps
from orbits.app.hud.screens import dialogue, legend
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import AMBER, BODY, DIM, EDGE, GREEN, INK, NIGHT, STRONG, faded
from orbits.app.play.controls import CONTROLS
from orbits.app.play.gamepad.prompts import PadPrompts
from orbits.app.play.gamepad.quick_menu import QuickMenu, is_held
from orbits.app.play.steering import Held

WIDTH, HEIGHT = 780, 440
WHEEL_RADIUS, SPOT_RADIUS = 138, 40
LIST_WIDTH, LIST_ROW = 340, 30
USES = {"ls_up ls_down ls_left ls_right": "topic", "up down": "row", "a": "do it", "b": "close"}


def quick_menu(sheet: Sheet, menu: QuickMenu, pad: PadPrompts, held: Held) -> None:
    rect = dialogue(sheet, WIDTH, HEIGHT, "Quick menu")
    legend(sheet, rect, pad.make, USES)
    middle = rect.y + (HEIGHT + 40) / 2
    _wheel(sheet, menu, rect.x + 24 + WHEEL_RADIUS + SPOT_RADIUS, middle)
    names, left = menu.topics[menu.topic], rect.right - 24 - LIST_WIDTH
    step = min(LIST_ROW, (HEIGHT - 72) // len(names))
    for number, name in enumerate(names):
        y, chosen = middle + step * (number - (len(names) - 1) / 2), name == menu.choice
        if chosen:
            sheet.box(Rect(left, y - step / 2, LIST_WIDTH, step), faded(AMBER, 0.16), 6, faded(AMBER, 0.5))
        # Its button, if it has one, is shown so that it can be learnt.
        caps = pad.caps(name)[:1] if pad.layout.inputs(name) else []
        start = left + LIST_WIDTH - 10 - caps_width(sheet, caps)
        text = sheet.clipped(CONTROLS[name].meaning, BODY, start - left - 30)
        sheet.text(left + 12, y, text, BODY, AMBER if chosen else INK)
        draw_caps(sheet, start, y, caps)
        if is_held(name):
            sheet.ring(start - 8, y, 5, GREEN if name in held else DIM, 1, faded(GREEN, name in held))


def _wheel(sheet: Sheet, menu: QuickMenu, x: float, y: float) -> None:
    radius = min(SPOT_RADIUS, WHEEL_RADIUS * math.sin(math.pi / max(len(menu.topics), 2)) - 2)
    sheet.ring(x, y, 5, AMBER, 1, AMBER)
    for number, title in enumerate(menu.topics):
        angle, chosen = math.tau * number / len(menu.topics), title == menu.topic
        right, down = math.sin(angle), -math.cos(angle)
        spot = x + WHEEL_RADIUS * right, y + WHEEL_RADIUS * down
        sheet.ring(
            *spot, radius, AMBER if chosen else EDGE, 1.5, faded(AMBER, 0.16) if chosen else faded(EDGE, 0.4)
        )
        kind = STRONG._replace(
            size=min(STRONG.size, STRONG.size * (2 * radius - 8) / sheet.width(title, STRONG))
        )
        sheet.text(*spot, title, kind, AMBER if chosen else INK, "centre")
        if chosen:
            reach = WHEEL_RADIUS - radius - 2
            sheet.line(x, y, reach * right, reach * down, AMBER, 2)


def pointer(sheet: Sheet, x: float, y: float) -> None:
    sheet.ring(x, y, 11.5, faded(NIGHT, 0.7), 4)
    sheet.ring(x, y, 10.5, INK, 2)
    sheet.ring(x, y, 1.5, INK, 1, INK)
