"""The panels round the edge of the window."""

from dataclasses import replace

from orbits.app.hud.prose import LINE, Paragraph, TextRun, caps_width, draw_caps, with_keys
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import (
    AMBER,
    CAPTION,
    CYAN,
    DIM,
    FIGURE,
    GREEN,
    INK,
    MARGIN,
    PAD,
    RED,
    SMALL,
    STRONG,
    TITLE,
    TONES,
    faded,
)
from orbits.app.play import readouts, wording
from orbits.app.play.bindings import Bindings
from orbits.app.play.hints import hints, status
from orbits.app.play.pacing import EASING_SECONDS, WARPS
from orbits.app.play.session import Session
from orbits.game.hints import hint_for
from orbits.game.weapons import WEAPONS

CARD_WIDTH, CARD_HEIGHT = 296, 80
GUIDE_WIDTH = 270
CLOCK_WIDTH = 168
BAR_WIDTH, BAR_HEIGHT = 364, 56
HINTS_WIDTH = 236
OVERLAYS = {"field": "Gravity", "dominance": "Down", "fate": "If released"}


def instruments(sheet: Sheet, session: Session, _: Bindings) -> None:
    if session.rig.riding and not session.map_open:
        return
    top = sheet.surface.height - MARGIN - CARD_HEIGHT
    _card(sheet, top, readouts.surroundings(session.traveller, status(session), session.navigator.ground))
    player, ship = session.player, session.player.ship
    # A pilot needs the window more than the figures, unless a switch is off.
    if ship and not session.map_open and not (player.seated and ship.reaction and ship.cabin_gravity):
        _card(sheet, top - CARD_HEIGHT - 8, readouts.cabin(ship))


def _card(sheet: Sheet, top: float, card: readouts.Card) -> None:
    rect, inner = Rect(MARGIN, top, CARD_WIDTH, CARD_HEIGHT), CARD_WIDTH - 2 * PAD
    sheet.panel(rect)
    used = sheet.text(rect.x + PAD, top + 19, sheet.clipped(card.title, TITLE, 0.62 * inner), TITLE, AMBER)
    sheet.text(
        rect.right - PAD, top + 20, sheet.clipped(card.status, SMALL, inner - used - 10), SMALL, DIM, "right"
    )
    for column, (caption, value) in enumerate(card.figures):
        x, room = rect.x + PAD + column * inner / 3, inner / 3
        sheet.text(x, top + 44, caption.upper(), CAPTION, DIM)
        sheet.text(
            x, top + 62, value, next((k for k in (FIGURE, STRONG) if sheet.width(value, k) < room), CAPTION)
        )


def clock(sheet: Sheet, session: Session, _: Bindings) -> None:
    pacer, notes = session.pacer, []
    if pacer.paused:
        notes.append(("PAUSED", AMBER))
    elif pacer.easing:
        cued = session.navigator.needed_in(session.game.sim.time) < EASING_SECONDS * pacer.rate + 1
        notes.append(("EASING FOR THE CUE" if cued else "EASING FOR IMPACT", AMBER))
    if session.replay:
        notes.append((f"REPLAY {session.replay.progress:.0%}", CYAN))
    if session.game.world.released_at is not None:
        born_free = session.game.world.spec.motion == "free"
        notes.append(("FREE MOTION", DIM) if born_free else ("RAILS RELEASED", RED))
    if not session.kernels_ready:
        notes.append(("STILL COMPILING", DIM))
    rect = Rect(sheet.surface.width - MARGIN - CLOCK_WIDTH, MARGIN, CLOCK_WIDTH, 44 + 16 * len(notes))
    sheet.panel(rect)
    sheet.text(
        rect.x + PAD, rect.y + 17, sheet.clipped(wording.clock(session.game.sim.time), STRONG, 96), STRONG
    )
    colour = AMBER if pacer.warp > 1 else DIM
    sheet.text(rect.right - PAD, rect.y + 17, f"{pacer.rate:.0f}×", STRONG, colour, "right")
    step = (CLOCK_WIDTH - 2 * PAD + 3) / len(WARPS)
    for notch, warp in enumerate(WARPS):
        opacity = 1.0 if warp <= pacer.rate else 0.5 if warp <= pacer.warp else 0.18
        sheet.box(Rect(rect.x + PAD + notch * step, rect.y + 30, step - 3, 4), faded(colour, opacity), 2)
    for row, (note, tone) in enumerate(notes):
        sheet.text(rect.x + PAD, rect.y + 47 + 16 * row, note, CAPTION, tone)


def key_hints(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    rows = [(bindings.prompt(hint.actions), hint.text) for hint in hints(session, bool(bindings.pad))]
    wanted = max(caps_width(sheet, caps) + sheet.width(text, SMALL) for caps, text in rows) + 2 * PAD + 12
    width, height = min(wanted, HINTS_WIDTH), 21 * len(rows) + 14
    rect = Rect(sheet.surface.width - MARGIN - width, sheet.surface.height - MARGIN - height, width, height)
    sheet.panel(rect)
    for number, (caps, text) in enumerate(rows):
        y, start = rect.y + 17.5 + 21 * number, rect.right - PAD - caps_width(sheet, caps)
        sheet.text(rect.x + PAD, y, sheet.clipped(text, SMALL, start - rect.x - PAD - 4), SMALL, DIM)
        draw_caps(sheet, start, y, caps)


def toolbar(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """The map's overlays, the ship's assists or the weapons, with a line about them."""
    game, weapons = session.game, session.weapons
    if session.map_open:
        choices = [(name, title, name in session.map_view.overlays) for name, title in OVERLAYS.items()]
        line = [TextRun(f"Paths as seen from {wording.name(game.world.bodies[session.map_view.focus].name)}")]
    elif session.replay or session.rig.riding or session.peering:
        return
    elif ship := game.active_player.flown_ship:
        phase, destination = ship.autopilot.phase, wording.name(ship.autopilot.destination or "")
        choices = [
            ("damping", "Damping", ship.controls.damping),
            ("match", "Match", ship.controls.match),
            ("autopilot", "Autopilot", bool(phase)),
        ]
        line = (
            [TextRun(f"To {destination}: {phase}")]
            if phase
            else with_keys("Hold {run} for full thrust", bindings)
        )
    else:
        choices = _weapons(sheet, session)
        line = [
            TextRun(f"{weapons.setting(game)}    "),
            *with_keys("{assist} ", bindings),
            TextRun(f"aim assist: {weapons.mode}"),
        ]
    surface = sheet.surface
    left = max((surface.width - BAR_WIDTH) / 2, MARGIN + CARD_WIDTH + 10)
    rect = Rect(left, surface.height - MARGIN - BAR_HEIGHT, BAR_WIDTH, BAR_HEIGHT)
    sheet.panel(rect)
    _choices(sheet, rect, [(bindings.cap(action), title, on) for action, title, on in choices])
    line[0] = TextRun(sheet.clipped(line[0].text, SMALL, BAR_WIDTH - 2 * PAD))
    words = Paragraph(sheet, line, 2 * BAR_WIDTH, SMALL, most_lines=1)
    words.draw(rect.x + (rect.width - words.width) / 2, rect.y + 32, DIM)


def _weapons(sheet: Sheet, session: Session) -> list[tuple[str, str, bool]]:
    """Beside a world's own, there is room only for the keys of those that are not in hand."""
    selected, own = session.weapons.selected, session.weapons.own_weapon(session.game)
    usual = [(each.name, each.name.title(), each.name == selected) for each in WEAPONS]
    if not own:
        return usual
    title = sheet.clipped(wording.name(own.name), STRONG, 0.35 * BAR_WIDTH)
    return [*((name, text * on, on) for name, text, on in usual), ("own_weapon", title, own.name == selected)]


def _choices(sheet: Sheet, rect: Rect, choices: list[tuple[str, str, bool]]) -> None:
    widths = [caps_width(sheet, [cap]) + 5 + sheet.width(title, STRONG) for cap, title, _ in choices]
    gap = (rect.width - sum(widths)) / (len(choices) + 1)
    x = rect.x + gap
    for (cap, title, on), width in zip(choices, widths):
        colour = AMBER if on else faded(DIM, 0.85)
        sheet.text(draw_caps(sheet, x, rect.y + 18, [cap], colour) + 5, rect.y + 18, title, STRONG, colour)
        x += width + gap


def guide(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """The things to try: as a list or only as a row of dots, and a hint."""
    if (
        session.checklist.shown == "nothing"
        or session.map_open
        or session.peering
        or session.replay
        or not session.game.guide.tasks
    ):
        return
    expedition, inner = session.expedition, GUIDE_WIDTH - 2 * PAD
    logged = expedition.logbook.entries.tasks
    tasks = [replace(task, done=task.done or task.key in logged) for task in session.game.guide.tasks]
    listed = tasks if session.checklist.shown == "list" else []
    advice = session.weapons.advice(session.game) or expedition.advice
    advice = advice or hint_for(session.game, session.player, logged)
    hint = Paragraph(sheet, with_keys(advice, bindings), inner, most_lines=6)
    rect = Rect(MARGIN, MARGIN, GUIDE_WIDTH, 38 + (18 * len(listed) + 6) * bool(listed) + hint.height)
    sheet.panel(rect)
    end = draw_caps(sheet, rect.x + PAD, rect.y + 17, [bindings.cap("guide")], DIM)
    sheet.text(end + 6, rect.y + 17, "THINGS TO TRY", CAPTION, AMBER)
    for place, task in enumerate(reversed(tasks)):
        fill = faded(GREEN, task.done)
        sheet.ring(rect.right - PAD - 4 - 12 * place, rect.y + 17, 4, GREEN if task.done else DIM, 1, fill)
    for row, task in enumerate(listed):
        y, colour = rect.y + 40 + 18 * row, GREEN if task.done else DIM
        sheet.text(rect.x + PAD, y, "✓" if task.done else "○", SMALL, colour)
        sheet.text(rect.x + PAD + 18, y, sheet.clipped(task.title, SMALL, inner - 18), SMALL, colour)
    hint.draw(rect.x + PAD, rect.bottom - 8 - hint.height, INK)


def messages(sheet: Sheet, session: Session, bindings: Bindings) -> None:
    """Between the guide and the clock, newest last."""
    surface, top = sheet.surface, float(MARGIN)
    first, last = MARGIN + GUIDE_WIDTH + 10, surface.width - MARGIN - CLOCK_WIDTH - 10
    notes = [([TextRun(message.text)], TONES[message.tone]) for message in session.messages.shown]
    notes += [
        ([TextRun(headline), *with_keys(advice and "\n" + advice, bindings)], AMBER)
        for headline, advice in session.collisions.bulletins(
            session.player, can_rewind=not session.replay, on_map=session.map_open
        )
    ]
    for runs, colour in notes:
        words = Paragraph(sheet, runs, min(last - first, 620) - 2 * PAD, most_lines=6)
        width = words.width + 2 * PAD
        left = min(max((surface.width - width) / 2, first), last - width)
        rect = Rect(left, top, width, words.height + LINE / 2)
        sheet.panel(rect, outline=faded(colour, 0.45))
        words.draw(left + PAD, top + LINE / 4, colour)
        top = rect.bottom + 6
