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
    NIGHT,
    PAD,
    RED,
    SMALL,
    STRONG,
    TONES,
    Colour,
    faded,
)
from orbits.app.play import burn_handles, wording
from orbits.app.play.bindings import Bindings
from orbits.app.play.flying.apsides import Apsis, OrbitReading
from orbits.app.play.flying.burns import HANDLES
from orbits.app.play.flying.landing_cues import HARD_SPEED
from orbits.app.play.session import Session

MAGENTA: Colour = (0.93, 0.62, 1.0, 1.0)
HANDLE_COLOURS = {"prograde": GREEN, "normal": MAGENTA, "radial": CYAN, "time": INK}
HIGHEST, LOWEST = "Highest (apoapsis)", "Lowest (periapsis)"
HOLDS = {"prograde": "FORWARD", "retrograde": "BACKWARD", "level": "LEVEL"}
PARTS = {
    "prograde": "Forward (prograde)",
    "normal": "Sideways (normal)",
    "radial": "Outward (radial)",
    "time": "Time",
}
ALARM: Colour = (0.42, 0.03, 0.04, 0.97)
"""A warning's ground. Red words on glass are lost against the hull."""
WIDTH, ROW = 296, 18
ABOVE_CARD, ABOVE_BAR = 88, 64
"""The room that the panels along the bottom take."""
CUE_WIDTH, UNDER_MESSAGES = 364, 72
TOOLS_WIDTH, TOOLS_TOP = 168, 104
VERDICT_WIDTH = 260
BURN_KEYS = "{next_handle} next  {fly_burn} fly  {remove_burn} remove"
TOOLS = {"turning": "Turn with it", "lagrange": "Lagrange", "verdict": "Will it last?"}

Reading = tuple[str, str, str, Colour]
"""A caption, a figure, and when."""


def readings(orbit: OrbitReading, now: float, height: float | None = None) -> list[Reading]:
    """The ship's present `height` has a row, and stands in for an apsis that it is beyond."""

    def soon(time: float) -> str:
        return f"in {wording.countdown(time - now)}" if math.isfinite(time) else ""

    def apsis(caption: str, point: Apsis | None, sign: int) -> Reading:
        if not point:
            return caption, "none", "", DIM
        if height is not None and sign * (height - point.height) > 0:
            return caption, wording.length(height), "now", INK
        return caption, wording.length(point.height), soon(point.time), INK

    rows = [apsis(HIGHEST, orbit.apoapsis, 1), apsis(LOWEST, orbit.periapsis, -1)]
    if orbit.escape_time is not None and not orbit.apoapsis:
        rows[0] = (HIGHEST, "escape", soon(orbit.escape_time), AMBER)
    elif (
        not orbit.apoapsis
        and orbit.impact
        and height is not None
        and orbit.impact.body == orbit.primary.body.name
    ):
        rows[0] = (HIGHEST, wording.length(height), "now", INK)
    near = orbit.approach
    if (hit := orbit.impact) and not (near and near.hits):
        own = hit.body == orbit.primary.body.name and not orbit.periapsis
        impact = (
            "Impact" if own and not near else f"Hits {wording.name(hit.body)}",
            wording.speed(hit.speed),
            soon(hit.time),
            RED if hit.speed > HARD_SPEED else INK,
        )
        rows[1 if own else 2 :] = [impact]
    if near and near.hits:
        verb, colour = ("Hits", RED) if near.speed > HARD_SPEED or near.body.star else ("Meets", CYAN)
        rows.append(
            (f"{verb} {wording.name(near.body.name)}", wording.speed(near.speed), soon(near.time), colour)
        )
    elif near:
        rows.append(
            (f"Will pass {wording.name(near.body.name)}", wording.length(near.height), soon(near.time), CYAN)
        )
    if height is not None:
        rows.insert(1, ("Altitude", wording.length(height), "now", DIM))
    return rows


def _rows(sheet: Sheet, rect: Rect, top: float, rows: list[Reading]) -> None:
    for number, (caption, figure, when, colour) in enumerate(rows):
        y, right = top + ROW * (number + 0.5), rect.right - PAD - 66
        room = right - rect.x - PAD - sheet.text(right, y, figure, STRONG, colour, "right") - 6
        sheet.text(rect.x + PAD, y, sheet.clipped(caption, SMALL, room), SMALL, DIM)
        sheet.text(rect.right - PAD, y, sheet.clipped(when, SMALL, 62), SMALL, DIM, "right")


def orbit_panel(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """For the pilot, over the card of height and speed; and over the cabin's, if a switch is off."""
    at = session.navigator.situation
    if not (at and at.orbit and (session.map_open or session.player.seated)) or session.rig.riding:
        return
    rows, ship = readings(at.orbit, session.game.sim.time, at.altitude), at.ship
    cards = 1 + (not session.map_open and not (ship.reaction and ship.cabin_gravity))
    height = 34 + ROW * len(rows)
    rect = Rect(MARGIN, sheet.surface.height - MARGIN - cards * ABOVE_CARD - height, WIDTH, height)
    sheet.panel(rect)
    title = " AND ".join(wording.name(body.name).upper() for body in at.primary.members[:2])
    hold = ship.autopilot.hold
    helm = "ON AUTOPILOT" if ship.autopilot.phase else f"NOSE {HOLDS[hold]}" if hold else ""
    used = sheet.text(rect.right - PAD, rect.y + 16, helm, CAPTION, GREEN, "right") if helm else 0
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
    handles = burn_handles.handles(session) if notes and session.map_open else []
    aloft = bool(handles) and surface.from_picture(handles[0].x, handles[0].y)[1] > 0.55 * surface.height
    if aloft:
        # Out of the way of the burn's handles, and under any messages.
        bottom = MARGIN + UNDER_MESSAGES
    for text, colour in notes:
        words = Paragraph(sheet, with_keys(text, bindings), CUE_WIDTH - 2 * PAD, STRONG, most_lines=3)
        height = words.height + LINE / 2
        rect = Rect(middle - CUE_WIDTH / 2, bottom if aloft else bottom - height, CUE_WIDTH, height)
        sheet.panel(rect, ALARM if colour is RED else faded(NIGHT, 0.9), faded(colour, 0.6))
        left = middle - words.width / 2 if words.height == LINE else rect.x + PAD
        words.draw(left, rect.y + LINE / 4, INK if colour is RED else colour)
        bottom = rect.bottom + 6 if aloft else rect.y - 6


def burn_panel(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """On the map: the burn's parts, and the orbit that follows it."""
    navigator, now = session.navigator, session.game.sim.time
    if not (session.map_open and (plan := navigator.plan) and navigator.planned_orbit):
        return
    after = readings(navigator.planned_orbit, now)
    rect = Rect(MARGIN, MARGIN, WIDTH - 26, 30 + ROW * (len(HANDLES) + 3 + len(after)) + 12)
    sheet.panel(rect)
    sheet.text(rect.x + PAD, rect.y + 17, "BURN", CAPTION, MAGENTA)
    used = sheet.text(
        rect.right - PAD, rect.y + 17, wording.speed(norm(plan.delta_v)), STRONG, MAGENTA, "right"
    )
    sheet.text(rect.right - PAD - used - 8, rect.y + 17, "speed change (Δv)", SMALL, DIM, "right")
    for number, (handle, value) in enumerate(zip(HANDLES, plan.burn)):
        y, colour = rect.y + 38 + ROW * number, HANDLE_COLOURS[handle]
        if handle == navigator.handle:
            sheet.box(Rect(rect.x + 5, y - ROW / 2, rect.width - 10, ROW), faded(colour, 0.16), 4)
        figure = f"{value:+,.2f} m/s"
        if handle == "time":
            figure = f"in {wording.duration(value - now)}" if value > now else "now"
        sheet.text(rect.x + PAD, y, PARTS[handle], SMALL, colour)
        sheet.text(rect.right - PAD, y, figure, STRONG, INK, "right")
    y = rect.y + 41 + ROW * len(HANDLES)
    sizing = "To size it," if bindings.pad else "Drag a + or − handle, or"
    for keys in (sizing + " hold {burn_less} {burn_more}", BURN_KEYS):
        words = Paragraph(sheet, with_keys(keys, bindings), 2 * rect.width, SMALL, most_lines=1)
        words.draw(rect.x + PAD, y - LINE / 2, DIM)
        y += ROW + 1
    title = sheet.clipped(
        f"THEN, ROUND {wording.name(plan.primary.body.name).upper()}", CAPTION, rect.width - 2 * PAD
    )
    sheet.text(rect.x + PAD, y + 2, title, CAPTION, MAGENTA)
    _rows(sheet, rect, y + 0.5 * ROW + 2, after)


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
        text, holds = job.verdict or (job.news, None)
        words = Paragraph(sheet, [TextRun(text)], VERDICT_WIDTH - 2 * PAD, SMALL, most_lines=6)
        rect = Rect(rect.right - VERDICT_WIDTH, rect.bottom + 6, VERDICT_WIDTH, words.height + LINE / 2)
        colour = DIM if holds is None else GREEN if holds else RED
        sheet.panel(rect, faded(NIGHT, 0.9), faded(colour, 0.45))
        words.draw(rect.x + PAD, rect.y + LINE / 4, colour)
