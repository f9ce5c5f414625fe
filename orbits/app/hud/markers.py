"""What follows things in the picture: the crosshair, the lock, landing times, targets and names."""

import math
from collections.abc import Callable

from ballistics.kernels.vector import norm
from orbits.app.hud import finds
from orbits.app.hud.collision_label import collision_label
from orbits.app.hud.flight_marks import burn_marks, flight_marks, lagrange_marks
from orbits.app.hud.labels import OUTLINE, TAG, Labels
from orbits.app.hud.names import names
from orbits.app.hud.prose import caps_width, draw_caps
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import (
    AMBER,
    CYAN,
    GLASS,
    GREEN,
    INK,
    NIGHT,
    RED,
    SMALL,
    STRONG,
    TONES,
    Colour,
)
from orbits.app.play import readouts, wording
from orbits.app.play.bindings import Bindings
from orbits.app.play.burn_handles import on_trail
from orbits.app.play.exploring.finder import TUNED
from orbits.app.play.flying.landing_cues import HARD_SPEED
from orbits.app.play.ghosts import GHOST_COLOURS
from orbits.app.play.session import Session
from orbits.game.hatch import workable_hatch
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.player import Player
from orbits.world.frames import unrotate

MOST_TARGET_LABELS, TARGET_SIGHT = 8, 40.0
LANDING_RADIUS, POINTER_RADIUS = 11.0, 12.0
LOCK_INSET = (130, 120)
"""The lock's pointer stays this far inside the window when its target is out of sight."""


def markers(sheet: Sheet, session: Session, bindings: Bindings, panels: list[Rect]) -> None:
    """Labels give way to the `panels` and to one another."""
    labels = Labels(sheet, session.camera, panels)
    if not session.map_open and not session.rig.riding:
        _crosshair(labels, session, bindings)
    for draw in MARKERS:
        draw(labels, session)


def _crosshair(labels: Labels, session: Session, bindings: Bindings) -> None:
    game, sheet = session.game, labels.sheet
    x, y = sheet.surface.width / 2, sheet.surface.height / 2
    if not (game.active_player.flown_ship and session.rig.chase):
        sheet.ring(x, y, 3, OUTLINE, 1, INK)
        labels.keep_clear(x, y, 4)
    if session.weapons.aiming:
        sheet.box(labels.reserve(Rect(x - 41, y - 26, 82, 7)), GLASS, 3.5)
        sheet.box(Rect(x - 39, y - 24, 3 + 75 * session.weapons.draw(game), 3), AMBER, 1.5)
    if report := session.weapons.report(game):
        above = TUNED * y + finds.LONGEST_TICK + 14 if session.expedition.finder.on else 43
        labels.caption(x, y - above, sheet.clipped(report[0], STRONG, x + 60), TONES[report[1]])
    elif not session.replay and (text := _within_reach(game.active_player)):
        cap = [bindings.cap("use")]
        width = caps_width(sheet, cap) + sheet.width(text, STRONG) + 28
        sheet.panel(labels.reserve(Rect(x - width / 2, y + 34, width, 30)))
        sheet.text(draw_caps(sheet, x - width / 2 + 10, y + 49, cap, AMBER) + 8, y + 49, text, STRONG)


def _within_reach(player: Player) -> str:
    """What the key to use things would do."""
    if not player.ship or player.seated:
        return ""
    if ship := workable_hatch(player):
        return "Open the hatch" if ship.ramp_shut else "Shut the hatch"
    return "Take the pilot's seat" if player.can_sit else ""


def _lock(labels: Labels, session: Session) -> None:
    """Unlike a name, it shows through walls and from behind, since a pilot steers by it."""
    if (lock := session.shown_lock) == NO_FRAME:
        return
    if not (target := next((one for one in session.sightings if one.frame_id == lock), None)):
        return
    sheet = labels.sheet
    middle_x, middle_y = sheet.surface.width / 2, sheet.surface.height / 2
    dx, dy = target.x * middle_y, -target.y * middle_y
    beyond = max(abs(dx) / (middle_x - LOCK_INSET[0]), abs(dy) / (middle_y - LOCK_INSET[1]), 1e-9)
    in_sight = target.ahead and abs(dx) < middle_x and abs(dy) < middle_y
    x, y = middle_x + dx, middle_y + dy
    if not in_sight:
        x, y = labels.clear_of_panels(middle_x + dx / beyond, middle_y + dy / beyond, POINTER_RADIUS)
    radius = min(max(target.radius * middle_y + 6, 14), 90) if in_sight else POINTER_RADIUS
    bearing = readouts.bearing(session.traveller, lock, session.view)
    if not in_sight:
        arrow(sheet, x, y, math.atan2(dy, dx), -9, 9, CYAN)
    else:
        for across, down in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
            sheet.line(x + across * radius, y + down * radius, -across * 7, 0, CYAN, 2)
            sheet.line(x + across * radius, y + down * radius, 0, -down * 7, CYAN, 2)
        right, _, up = unrotate(session.camera.attitude, bearing.drift)
        if (drift := math.hypot(right, up)) > 0.3 and not session.map_open:
            length = 12 + 9 * math.log1p(drift)
            arrow(sheet, x, y, math.atan2(-up, right), 5, length, AMBER)
            labels.keep_clear(x + (length - 4) * right / drift, y - (length - 4) * up / drift, 5)
    # Over a body, the card has the height above its ground; a second figure would seem to differ.
    over = lock == session.traveller.dominant_id or session.navigator.descending
    distance = "" if over else f"  {wording.length(bearing.distance)}"
    _lock_figures(labels, x, y, radius, wording.name(target.name) + distance, bearing, not in_sight)
    labels.keep_clear(x, y, radius)


def _lock_figures(
    labels: Labels, x: float, y: float, radius: float, title: str, bearing: readouts.Bearing, pointer: bool
) -> None:
    """Beside the mark, or behind a `pointer`; where there is no room, nearer the middle of the window."""
    sheet = labels.sheet
    closing = f"{'closing' if bearing.closing >= 0 else 'receding'} {wording.speed(abs(bearing.closing))}"
    size = max(sheet.width(title, STRONG), 124) + 16, 60
    middle_x, middle_y = sheet.surface.width / 2, sheet.surface.height / 2
    leftward = pointer and x > middle_x
    places = ((x + (middle_x - x) * share, y + (middle_y - y) * share) for share in (0, 0.15, 0.3, 0.5))
    rect = next(filter(None, (labels.beside(*at, radius + 10, *size, leftward) for at in places)), None)
    if rect := rect or labels.beside(middle_x, middle_y, 70, *size):
        sheet.box(rect, TAG, 6)
        sheet.text(rect.x + 8, rect.y + 14, title, STRONG, CYAN)
        sheet.text(rect.x + 8, rect.y + 31, closing, SMALL)
        sheet.text(rect.x + 8, rect.y + 47, f"drift {wording.speed(norm(bearing.drift))}", SMALL, AMBER)


def arrow(sheet: Sheet, x: float, y: float, angle: float, start: float, end: float, colour: Colour) -> None:
    """Along an angle from a point, between two distances."""
    tip_x, tip_y = x + end * math.cos(angle), y + end * math.sin(angle)
    for turn, length in ((0.0, end - start), (0.6, 7.0), (-0.6, 7.0)):
        sheet.line(
            tip_x, tip_y, -length * math.cos(angle + turn), -length * math.sin(angle + turn), colour, 2
        )


def _travellers(labels: Labels, session: Session) -> None:
    """On the map: the shots in flight, and the player."""
    if not session.map_open:
        return
    for shot in session.map_view.shots:
        if at := labels.at(session.view.position_of(shot)):
            labels.sheet.ring(*at, 2.5, AMBER, 1, AMBER)
    if at := labels.at(session.view.frame_of(session.traveller).origin):
        (x, y), width = at, labels.sheet.width("You", SMALL)
        arrow(labels.sheet, x, y, math.pi / 2, -20, -6, AMBER)
        if labels.claim(x - width / 2, y - 39, width, 16):
            labels.sheet.text(x, y - 31, "You", SMALL, AMBER, "centre", shadow=True)
        labels.keep_clear(x, y - 16, 5)
        labels.keep_clear(x, y, 8)
    else:
        at = labels.point_to(session.view.frame_of(session.traveller).origin, AMBER)
        labels.put(*at, "You", AMBER, radius=7, tag=True)


def _landings(labels: Labels, session: Session) -> None:
    for forecast in session.forecasts:
        landing = forecast.landing
        if forecast.cut_short and not landing:
            end = on_trail(session, forecast.trail, math.inf)
            if at := labels.at(end):
                labels.put(*at, "the path goes on", AMBER, tag=True)
        if not (landing and (at := labels.at(landing.placed(session.view)[0]))):
            continue
        text, colour = wording.duration(forecast.seconds_left(session.game.sim.time)), AMBER
        if forecast.trail.style == "course":
            text += f", {wording.speed(landing.hit.speed)}"
            colour = RED if landing.hit.speed > HARD_SPEED else CYAN
        labels.put(*at, text, colour, radius=LANDING_RADIUS, tag=True)


def _ride(labels: Labels, session: Session) -> None:
    """The countdown, which must show even when the place of the hit is behind."""
    if text := session.ride.countdown(session.game.sim.time):
        sheet = labels.sheet
        x, y, width = sheet.surface.width / 2, sheet.surface.height - 110, sheet.width(text, STRONG) + 24
        sheet.box(labels.reserve(Rect(x - width / 2, y, width, 26)), TAG, 6)
        sheet.text(x, y + 13, text, STRONG, AMBER, "centre")


def _ghosts(labels: Labels, session: Session) -> None:
    for ghost in session.ghosts:
        red, green, blue = (part / 255 for part in bytes.fromhex(GHOST_COLOURS[ghost.trail.style][1:]))
        colour = (red, green, blue, 1.0)
        for rank, point in enumerate(ghost.marks(session.view)):
            if at := labels.at(point):
                if rank == 0:
                    labels.sheet.ring(*at, 4, NIGHT, 1, colour)
                if labels.put(*at, ghost.title, colour, tag=True):
                    break


def _targets(labels: Labels, session: Session) -> None:
    """They are named through a level's walls, since a shot may have to go round one; not through a ship's."""
    watch, camera, sheet = session.game.guide.targets, session.camera, labels.sheet
    if not watch.count or session.map_open or session.player.ship:
        return
    middle, zoom = (sheet.surface.width / 2, sheet.surface.height / 2), camera.zoom * sheet.surface.height / 2
    nearest = watch.near(camera.position, session.view.time, MOST_TARGET_LABELS)
    for name, position, size, distance, reached in nearest:
        if size < distance < TARGET_SIGHT + 40 * size and (at := labels.at(position)):
            text, colour = "✓ " * reached + wording.name(name), GREEN if reached else AMBER
            if math.dist(at, middle) < 0.1 * zoom:
                text += f"  {wording.length(distance)}"
            sheet.ring(*at, 3, OUTLINE, 1, colour)
            labels.put(*at, text, colour, radius=float(size / distance) * zoom + 2, tag=True)


MARKERS: tuple[Callable[[Labels, Session], None], ...] = (
    finds.telescope,
    finds.signals,
    burn_marks,
    _ride,
    _travellers,
    _lock,
    _landings,
    collision_label,
    flight_marks,
    _ghosts,
    _targets,
    finds.goals,
    finds.places,
    names,
    lagrange_marks,
)
"""Where room is short, the earlier has it."""
