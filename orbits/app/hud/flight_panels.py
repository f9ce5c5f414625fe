"""The panels for flying by hand: the orbit, the cue, the burn, and the map's tools."""

import math

from ballistics.kernels.vector import norm
from orbits.app.hud.prose import LINE, Paragraph, TextRun, caps_width, draw_caps, with_keys
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import (
    AMBER,
    CAPTION,
    CYAN,
    DIM,
    GREEN,
    INK,
    MARGIN,
    PAD,
    RED,
    SMALL,
    STRONG,
    TONES,
    Colour,
    faded,
)
from orbits.app.play import wording
from orbits.app.play.bindings import Bindings
from orbits.app.play.flying.apsides import Apsis, OrbitReading
from orbits.app.play.flying.burns import HANDLES
from orbits.app.play.flying.landing_cues import HARD_SHARE
from orbits.app.play.session import Session
from orbits.sim.physics.ship_step import CRASH_SPEED

MAGENTA: Colour = (0.93, 0.62, 1.0, 1.0)
HANDLE_COLOURS = {"prograde": GREEN, "normal": MAGENTA, "radial": CYAN, "time": INK}
WIDTH, ROW = 296, 18
ABOVE_CARD, ABOVE_BAR = 88, 64
"""The room that the panels along the bottom take."""
CUE_WIDTH = 364
TOOLS_WIDTH, TOOLS_TOP = 168, 104
VERDICT_WIDTH = 260
TOOLS = {"turning": "Turn with it", "lagrange": "Lagrange", "verdict": "Will it last?"}

Reading = tuple[str, str, str, Colour]
"""A caption, a figure, and when."""


def readings(orbit: OrbitReading, now: float) -> list[Reading]:
    def soon(time: float) -> str:
        return f"in {wording.countdown(time - now)}" if math.isfinite(time) else ""

    def apsis(caption: str, point: Apsis | None) -> Reading:
        return (
            (caption, wording.length(point.height), soon(point.time), INK)
            if point
            else (caption, "none", "", DIM)
        )

    rows = [apsis("Apoapsis", orbit.apoapsis), apsis("Periapsis", orbit.periapsis)]
    if orbit.escape_time is not None and not orbit.apoapsis:
        rows[0] = ("Apoapsis", "escape", soon(orbit.escape_time), AMBER)
    near = orbit.approach
    if (hit := orbit.impact) and not (near and near.hits):
        own = hit.body == orbit.primary.body.name and not orbit.periapsis
        impact = (
            "Impact" if own else f"Hits {wording.name(hit.body)}",
            wording.speed(hit.speed),
            soon(hit.time),
            RED if hit.speed > HARD_SHARE * CRASH_SPEED else INK,
        )
        rows[1 if own else 2 :] = [impact]
    if near and near.hits:
        rows.append(
            (f"Meets {wording.name(near.body.name)}", wording.speed(near.speed), soon(near.time), CYAN)
        )
    elif near:
        rows.append(
            (f"Closest to {wording.name(near.body.name)}", wording.length(near.height), soon(near.time), CYAN)
        )
    return rows


def _rows(sheet: Sheet, rect: Rect, top: float, rows: list[Reading]) -> None:
    for number, (caption, figure, when, colour) in enumerate(rows):
        y, right = top + ROW * (number + 0.5), rect.right - PAD - 80
        room = right - rect.x - PAD - sheet.text(right, y, figure, STRONG, colour, "right") - 6
        sheet.text(rect.x + PAD, y, sheet.clipped(caption, SMALL, room), SMALL, DIM)
        sheet.text(rect.right - PAD, y, sheet.clipped(when, SMALL, 76), SMALL, DIM, "right")


def orbit_panel(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """For the pilot, over the card of height and speed; and over the cabin's, if a switch is off."""
    at = session.navigator.situation
    if not (at and at.orbit and (session.map_open or session.player.seated)) or session.rig.riding:
        return
    rows, ship = readings(at.orbit, session.game.sim.time), at.ship
    cards = 1 + (not session.map_open and not (ship.reaction and ship.cabin_gravity))
    height = 34 + ROW * len(rows)
    rect = Rect(MARGIN, sheet.surface.height - MARGIN - cards * ABOVE_CARD - height, WIDTH, height)
    sheet.panel(rect)
    title = " AND ".join(wording.name(body.name).upper() for body in at.primary.members[:2])
    hold = ship.autopilot.hold
    used = (
        sheet.text(rect.right - PAD, rect.y + 16, f"HOLDING {hold.upper()}", CAPTION, GREEN, "right")
        if hold
        else 0
    )
    sheet.text(
        rect.x + PAD,
        rect.y + 16,
        sheet.clipped(f"ROUND {title}", CAPTION, WIDTH - 2 * PAD - used - 6),
        CAPTION,
        AMBER,
    )
    _rows(sheet, rect, rect.y + 27, rows)


def cue_panel(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """Over the toolbar: the next step, and over that any warning."""
    navigator, surface = session.navigator, sheet.surface
    notes = []
    if (
        (at := navigator.situation)
        and (cue := navigator.cue)
        and session.player.seated
        and not session.replay
    ):
        unasked = at.ship.grounded and not at.ship.autopilot.hold
        if not (unasked and session.checklist.shown == "nothing"):
            notes.append((cue.text, AMBER if cue.step else TONES[cue.tone]))
    if navigator.warning:
        notes.append((navigator.warning, RED))
    middle = max(surface.width / 2, MARGIN + WIDTH + 10 + CUE_WIDTH / 2)
    bottom = surface.height - MARGIN - ABOVE_BAR
    for text, colour in notes:
        words = Paragraph(sheet, with_keys(text, bindings), CUE_WIDTH - 2 * PAD, STRONG, most_lines=3)
        height = words.height + LINE / 2
        rect = Rect(middle - CUE_WIDTH / 2, bottom - height, CUE_WIDTH, height)
        sheet.panel(rect, outline=faded(colour, 0.6))
        words.draw(
            middle - words.width / 2 if words.height == LINE else rect.x + PAD, rect.y + LINE / 4, colour
        )
        bottom = rect.y - 6


def burn_panel(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """On the map: the burn's parts, and the orbit that follows it."""
    navigator, now = session.navigator, session.game.sim.time
    if not (session.map_open and (plan := navigator.plan) and navigator.planned_orbit):
        return
    after = readings(navigator.planned_orbit, now)
    rect = Rect(MARGIN, MARGIN, WIDTH - 26, 30 + ROW * (len(HANDLES) + 2 + len(after)) + 12)
    sheet.panel(rect)
    sheet.text(rect.x + PAD, rect.y + 17, "BURN", CAPTION, MAGENTA)
    sheet.text(
        rect.right - PAD, rect.y + 17, f"Δv {wording.speed(norm(plan.delta_v))}", STRONG, MAGENTA, "right"
    )
    for number, (handle, value) in enumerate(zip(HANDLES, plan.burn)):
        y, colour = rect.y + 38 + ROW * number, HANDLE_COLOURS[handle]
        if handle == navigator.handle:
            sheet.box(Rect(rect.x + 5, y - ROW / 2, rect.width - 10, ROW), faded(colour, 0.16), 4)
            draw_caps(sheet, rect.x + 92, y, bindings.prompt("burn_less burn_more"), colour)
        figure = f"in {wording.duration(max(value - now, 0))}" if handle == "time" else f"{value:+,.2f} m/s"
        sheet.text(rect.x + PAD, y, handle.title(), SMALL, colour)
        sheet.text(rect.right - PAD, y, figure, STRONG, INK, "right")
    y = rect.y + 41 + ROW * len(HANDLES)
    keys = with_keys("{next_handle} next  {fly_burn} fly  {remove_burn} remove", bindings)
    Paragraph(sheet, keys, 2 * rect.width, SMALL, most_lines=1).draw(rect.x + PAD, y - LINE / 2, DIM)
    title = sheet.clipped(
        f"THEN, ROUND {wording.name(plan.primary.body.name).upper()}", CAPTION, rect.width - 2 * PAD
    )
    sheet.text(rect.x + PAD, y + ROW + 3, title, CAPTION, MAGENTA)
    _rows(sheet, rect, y + 1.5 * ROW + 3, after)


def map_tools(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """Under the clock, with the verdict beside them."""
    if not session.map_open:
        return
    overlays = session.map_view.overlays
    rect = Rect(sheet.surface.width - MARGIN - TOOLS_WIDTH, TOOLS_TOP, TOOLS_WIDTH, 21 * len(TOOLS) + 12)
    sheet.panel(rect)
    for number, (name, title) in enumerate(TOOLS.items()):
        y, colour, caps = (
            rect.y + 16.5 + 21 * number,
            AMBER if name in overlays else DIM,
            [bindings.cap(name)],
        )
        sheet.text(rect.x + PAD, y, title, SMALL, colour)
        draw_caps(sheet, rect.right - PAD - caps_width(sheet, caps), y, caps, colour)
    if "verdict" in overlays:
        job = session.map_view.verdict(session.game)
        text, holds = job.verdict or (f"Letting gravity run free in the lab: {job.progress:.0%}", None)
        words = Paragraph(sheet, [TextRun(text)], VERDICT_WIDTH - 2 * PAD, SMALL, most_lines=6)
        rect = Rect(rect.right - VERDICT_WIDTH, rect.bottom + 6, VERDICT_WIDTH, words.height + LINE / 2)
        colour = DIM if holds is None else GREEN if holds else RED
        sheet.panel(rect, outline=faded(colour, 0.45))
        words.draw(rect.x + PAD, rect.y + LINE / 4, colour)
