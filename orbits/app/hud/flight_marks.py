"""Marks in the picture for flying by hand: on the path, on the sky, and on the map."""

import math

from ballistics.kernels.vector import norm, unit, vec
from orbits.app.hud.flight_panels import HANDLE_COLOURS, MAGENTA
from orbits.app.hud.labels import Labels
from orbits.app.hud.style import CAPTION, CYAN, DIM, GREEN, INK, NIGHT, RED, Colour, faded
from orbits.app.play import burn_handles, wording
from orbits.app.play.flying.apsides import OrbitReading
from orbits.app.play.session import Session
from orbits.app.play.trails import Trail
from orbits.sim.physics.ship_manoeuvres import LEAST_SPEED
from orbits.world.frames import rotate

SAME_HEIGHT = 0.05
MOST_PAIRS = 4
LEAST_PAIR = 0.03
"""Of the camera's distance: a moon any nearer its planet would be lost in its own Lagrange points."""


def flight_marks(labels: Labels, session: Session) -> None:
    navigator, at = session.navigator, session.navigator.situation
    if not (at and at.orbit and session.course) or not (session.map_open or session.player.seated):
        return
    if not (session.map_open or session.rig.riding or at.ship.autopilot.phase or navigator.descending):
        _heading(labels, session)
    trail, orbit, colour = session.course.trail, at.orbit, CYAN
    if navigator.planned_course and navigator.planned_orbit:
        trail, orbit, colour = navigator.planned_course.trail, navigator.planned_orbit, MAGENTA
    _path_points(labels, session, trail, orbit, colour)


def _heading(labels: Labels, session: Session) -> None:
    """Where the ship is going, or coming from, on the sky."""
    at, sheet, camera = session.navigator.situation, labels.sheet, session.camera
    assert at
    if norm(at.motion) < LEAST_SPEED:
        return
    # Between readings the velocity turns, and the mark would move in jerks.
    fall = at.zenith * (at.weight * (at.now - session.view.time))
    way = unit(at.motion + fall) * max(norm(camera.position), 1.0)
    if place := labels.at(camera.position + way):
        for dx, dy in ((-1, 0), (1, 0), (0, -1)):
            sheet.line(place[0] + 9 * dx, place[1] + 9 * dy, 6 * dx, 6 * dy, GREEN, 2)
        sheet.ring(*place, 9, GREEN, 2)
        labels.put(*place, "forward (prograde)", GREEN, radius=15, tag=True)
        labels.keep_clear(*place, 15)
    elif place := labels.at(camera.position - way):
        for dy in (-1, 1):
            sheet.line(place[0] - 5, place[1] - 5 * dy, 10, 10 * dy, RED, 2)
        sheet.ring(*place, 9, RED, 2)
        labels.put(*place, "backward (retrograde)", INK, radius=10, tag=True)
        labels.keep_clear(*place, 10)


def _path_points(labels: Labels, session: Session, trail: Trail, orbit: OrbitReading, colour: Colour) -> None:
    """Of one path only, since those of two would crowd the picture."""
    now = session.view.time
    at = session.navigator.situation
    height = at.altitude if at and orbit is at.orbit else math.nan
    highest = None if orbit.apoapsis and orbit.apoapsis.height < height - SAME_HEIGHT else orbit.apoapsis
    lowest = None if orbit.periapsis and orbit.periapsis.height > height + SAME_HEIGHT else orbit.periapsis
    for title, point in (("Highest", highest), ("Lowest", lowest), ("Closest", orbit.approach)):
        if not point or point.time < now or (point is orbit.approach and orbit.approach.hits):
            continue
        if place := labels.at(burn_handles.on_trail(session, trail, point.time)):
            labels.sheet.ring(*place, 4, colour, 1.5, colour if title == "Highest" else NIGHT)
            labels.put(*place, f"{title} {wording.length(point.height)}", colour, radius=4, tag=True)
    gap = session.navigator.gap
    if session.map_open and gap and orbit.approach and orbit.approach.body.index != gap.frame_id:
        gap = session.map_view.shown(gap)
        origin, attitude = gap.placement(session.view)
        if place := labels.at(ghost := origin + rotate(attitude, vec(gap.points[1]))):
            size = (
                orbit.approach.body.radius / math.dist(ghost, session.camera.position) * session.camera.zoom
            )
            radius = max(size * labels.sheet.surface.height / 2, 4)
            labels.sheet.ring(*place, radius, faded(colour, 0.7), 1)
            labels.put(
                *place, f"{wording.name(orbit.approach.body.name)} then", faded(colour, 0.9), radius=radius
            )


def burn_marks(labels: Labels, session: Session) -> None:
    if not (session.map_open and (marks := burn_handles.handles(session))):
        return
    sheet, chosen = labels.sheet, session.navigator.handle
    x, y = sheet.surface.from_picture(marks[0].x, marks[0].y)
    for mark in marks[1:]:
        (at_x, at_y), colour = sheet.surface.from_picture(mark.x, mark.y), HANDLE_COLOURS[mark.handle]
        if mark.sign > 0:
            sheet.line(at_x, at_y, 2 * (x - at_x), 2 * (y - at_y), faded(colour, 0.45), 1)
        filled = mark.handle == chosen
        sheet.ring(at_x, at_y, 8, colour, 1.5, colour if filled else faded(NIGHT, 0.8))
        sheet.text(at_x, at_y, "+" if mark.sign > 0 else "−", CAPTION, NIGHT if filled else colour, "centre")
        labels.keep_clear(at_x, at_y, 8)
    sheet.ring(x, y, 7, MAGENTA, 2, MAGENTA if chosen == "time" else faded(NIGHT, 0.8))
    labels.keep_clear(x, y, 8)


def lagrange_marks(labels: Labels, session: Session) -> None:
    """Those of the focus, and of the heaviest bodies that circle it."""
    chart = session.map_view
    if not (session.map_open and "lagrange" in chart.overlays):
        return
    sim, view = session.game.sim, session.view
    focus, middle = sim.world.bodies[chart.focus], view.centre(chart.focus)
    moons = sorted((body for body in sim.world.bodies if body.parent is focus), key=lambda body: -body.gm)
    wide = [
        one
        for one in moons[:MOST_PAIRS]
        if math.dist(view.centre(one.index), middle) > LEAST_PAIR * chart.distance
    ]
    for body in (focus, *wide):
        pair = chart.pair(sim, body.index)
        if not pair or (body is focus and pair.hosts[0] in wide):
            continue
        for name, point in pair.lagrange_points(view):
            apart = math.dist(point, view.centre(body.index)) > 0.5 * LEAST_PAIR * chart.distance
            if apart and (place := labels.at(point)):
                colour = GREEN if name in ("L4", "L5") else DIM
                labels.sheet.ring(*place, 3, colour, 1.2)
                labels.put(*place, f"{wording.name(body.name)} {name}", colour, radius=3)
