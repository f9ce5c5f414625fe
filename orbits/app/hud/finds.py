"""The marks for exploring: the telescope's field, the signal finder, landmarks, pins and goals."""

import math

from orbits.app.hud.labels import OUTLINE, TAG, Labels
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import AMBER, GREEN, INK, NIGHT, Colour, faded
from orbits.app.play import wording
from orbits.app.play.exploring.finder import TUNED
from orbits.app.play.exploring.log_screen import Place, title_of
from orbits.app.play.exploring.places import Spot, in_plain_sight
from orbits.app.play.session import Session
from orbits.game.exploring.logbook import Pin
from orbits.world.frames import unrotate
from orbits.world.level import Landmark

VIOLET: Colour = (0.82, 0.68, 1.0, 1.0)
HEARD = faded(INK, 0.6)
FIELD = 0.94
"""The telescope's round field, in half-heights."""
METER_WIDTH, SHORTEST_TICK, LONGEST_TICK = 100, 8, 34
LEAST_DISC = 0.03
"""On the map, the places on a body that looks smaller than this would be lost in it."""
MOST_MARKED = 12
SAME_SPOT = 12.0
"""Places that look so near share one mark."""


def telescope(labels: Labels, session: Session) -> None:
    scope, sheet = session.rig.telescope, labels.sheet
    if not scope.raised or session.map_open:
        return
    x, y = sheet.surface.from_picture(0, 0)
    radius, surround = FIELD * y, math.hypot(x, y)
    sheet.ring(x, y, surround, faded(NIGHT, 0.94), surround - radius)
    sheet.ring(x, y, radius + 1, faded(INK, 0.5), 1.5)
    for across, down in ((1, 0), (-1, 0), (0, -1)):
        sheet.line(x + across * radius, y + down * radius, -across * 18, -down * 18, faded(INK, 0.5))
    labels.caption(x, y + 0.62 * y, f"{scope.power:.0f}×", INK)
    if not session.expedition.finder.on:
        _dwell(sheet, x, y + TUNED * y + 14, session.expedition.finder.dwelt)


def signals(labels: Labels, session: Session) -> None:
    """A tick on the ring for each signal, on the side where it lies, and a meter for the strongest."""
    finder, camera, sheet = session.expedition.finder, session.camera, labels.sheet
    if not finder.on or session.map_open or session.rig.riding:
        return
    x, y = sheet.surface.from_picture(0, 0)
    radius = TUNED * y
    sheet.ring(x, y, radius + 1.5, OUTLINE, 5)
    sheet.ring(x, y, radius, faded(VIOLET, 1.0 if finder.tuned else 0.8), 2)
    for signal in finder.signals:
        right, ahead, up = unrotate(camera.attitude, signal.way)
        if signal.off_axis * camera.zoom < TUNED:
            sheet.ring(x + right / ahead * camera.zoom * y, y - up / ahead * camera.zoom * y, 5, VIOLET, 2)
        else:
            # In whole degrees and units, a tick seldom has to be moved.
            angle, length = (
                math.radians(round(math.degrees(math.atan2(-up, right)))),
                round(SHORTEST_TICK + (LONGEST_TICK - SHORTEST_TICK) * signal.strength**2),
            )
            across, down = math.cos(angle), math.sin(angle)
            colour = VIOLET if signal.stage == "unknown" else HEARD
            tick = x + across * radius, y + down * radius, across * length, down * length
            if signal is finder.signals[0]:
                sheet.line(*tick, OUTLINE, 7)
            sheet.line(*tick, colour, 4)
    top, strength = y + radius + 44, finder.signals[0].strength if finder.signals else 0.0
    sheet.box(labels.reserve(Rect(x - METER_WIDTH / 2 - 3, top, METER_WIDTH + 6, 12)), TAG, 6)
    sheet.box(Rect(x - METER_WIDTH / 2, top + 3, 6 + (METER_WIDTH - 6) * strength, 6), VIOLET, 3)
    if tuned := finder.tuned:
        labels.caption(x, top + 27, _titled(session, tuned.landmark, tuned.distance), VIOLET)
    else:
        text = "Turn toward a tick; signals pass through the ground" if finder.signals else "No signal"
        labels.caption(x, top + 27, text, VIOLET)
    _dwell(sheet, x, top - 8, finder.dwelt)


def places(labels: Labels, session: Session) -> None:
    """The tracked place, through anything; and those that are known, on the map or the body underfoot."""
    expedition, camera, view = session.expedition, session.camera, session.view
    if session.rig.riding and not session.map_open:
        return
    if (tracked := expedition.tracked) and not (isinstance(tracked, Pin) and tracked not in expedition.pins):
        _tracked(labels, session, tracked)
    known: list[Place] = [*expedition.pins]
    if session.map_open:
        stage, landmarks = expedition.logbook.stage, session.game.world.level.landmarks
        large = {each.name for each in session.sightings if each.ahead and each.radius > LEAST_DISC}
        known += [each for each in landmarks if each.body in large and stage(each) in ("sighted", "found")]
    elif known:
        large = {session.player.body or ""}
    else:
        return
    marked: list[tuple[float, float]] = []
    for place in [each for each in known if each.body in large and each != tracked][:MOST_MARKED]:
        position = expedition.spot_of(place).position(view)
        if at := labels.at(position):
            colour = faded(
                _colour(session, place), 1 if in_plain_sight(view, camera.position, position) else 0.5
            )
            if all(math.dist(at, other) > SAME_SPOT for other in marked):
                _mark(labels.sheet, *at, place, colour)
                marked.append(at)
            if isinstance(place, Pin):
                labels.keep_clear(at[0], at[1] - 13, 5)
            labels.put(*at, wording.name(title_of(place, expedition.logbook)), colour, radius=7, tag=True)


def goals(labels: Labels, session: Session) -> None:
    """The targets of the challenges in hand."""
    explorer = session.expedition.explorer
    if session.map_open or not (explorer.marks or explorer.journeys):
        return
    for challenge in dict.fromkeys([*explorer.marks, *explorer.journeys]):
        if (target := challenge.target) and challenge.goal:
            position = Spot(challenge.goal, target.point).position(session.view)
            distance = math.dist(position, session.camera.position)
            if distance > target.radius and (at := labels.at(position)):
                radius = target.radius / distance * session.camera.zoom * labels.sheet.surface.height / 2
                labels.put(*at, wording.name(target.name), AMBER, radius=radius + 2, tag=True)


def _tracked(labels: Labels, session: Session, place: Place) -> None:
    view, spot, colour = session.view, session.expedition.spot_of(place), _colour(session, place)
    position = spot.position(view)
    distance = math.dist(position, view.frame_of(session.player).origin)
    if spot.body == session.traveller.body and not session.map_open:
        position = spot.over_the_horizon(view, session.camera.position)
    if (at := labels.at(position)) and labels.clear_of_panels(*at, 7) == at:
        labels.sheet.ring(*at, 9, OUTLINE, 1, OUTLINE)
        _mark(labels.sheet, *at, place, colour)
    else:
        at = labels.point_to(position, colour)
    if not (session.expedition.finder.tuned and session.expedition.finder.tuned.landmark is place):
        labels.put(*at, _titled(session, place, distance), colour, radius=7, tag=True)


def _titled(session: Session, place: Place, distance: float) -> str:
    return f"{wording.name(title_of(place, session.expedition.logbook))}  {wording.length(distance)}"


def _colour(session: Session, place: Place) -> Colour:
    if isinstance(place, Landmark):
        return GREEN if session.expedition.logbook.stage(place) == "found" else VIOLET
    return AMBER


def _mark(sheet: Sheet, x: float, y: float, place: Place, colour: Colour) -> None:
    """A pin stands on its place; anything else is a diamond round it."""
    if isinstance(place, Pin):
        sheet.line(x, y, 0, -10, colour, 1.5)
        sheet.ring(x, y - 13, 4.5, OUTLINE, 1, colour)
    else:
        for across, down in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            sheet.line(x + 6 * across, y, -6 * across, 6 * down, colour, 2)


def _dwell(sheet: Sheet, x: float, y: float, share: float) -> None:
    if 0 < share < 1:
        sheet.box(Rect(x - 41, y - 3, 82, 7), TAG, 3.5)
        sheet.box(Rect(x - 39, y - 1, 3 + 75 * share, 3), VIOLET, 1.5)
