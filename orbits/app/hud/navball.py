"""The navball: the horizon, prograde or retrograde, the lock and the burn, as the ship's nose sees them."""

from ballistics.kernels.vector import X_AXIS, Z_AXIS, ZERO, across, dot, norm, unit
from orbits.app.hud.log import PLAQUE_WIDTH
from orbits.app.hud.sheet import Rect, Sheet
from orbits.app.hud.style import CAPTION, INK, MARGIN
from orbits.app.play import wording
from orbits.app.play.bindings import Bindings
from orbits.app.play.session import Session
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.physics.ship_manoeuvres import LEAST_SPEED
from orbits.world.frames import unrotate

RADIUS, WIDTH = 46, 136
FROM_RIGHT, FROM_TOP = MARGIN + 84, 172


def navball(sheet: Sheet, session: Session, _: Bindings) -> None:
    navigator, at = session.navigator, session.navigator.situation
    if not (at and at.orbit and session.player.seated) or session.map_open or session.rig.riding:
        return
    own, lock, plan = session.view.frame_of(at.ship), session.shown_lock, navigator.plan
    # These two turn slowly, so the last reading serves; it is the ship that swings.
    zenith, motion = at.zenith, at.motion
    if navigator.descending and lock != NO_FRAME:
        ground = session.view.frame(lock)
        zenith, motion = unit(own.origin - ground.origin), own.velocity - ground.velocity
    north = across(Z_AXIS if abs(zenith.z) < 0.999 else X_AXIS, zenith)
    ways = {
        "zenith": zenith,
        "north": north,
        "prograde": motion if norm(motion) > LEAST_SPEED else ZERO,
        "target": ZERO if lock == NO_FRAME else session.view.placement(lock, False)[0] - own.origin,
        "burn": plan.delta_v if plan else ZERO,
    }
    aside = MARGIN + PLAQUE_WIDTH + WIDTH / 2 + 4
    x, y = sheet.surface.width - (aside if session.expedition.plaque else FROM_RIGHT), FROM_TOP
    seen = {name: unrotate(own.attitude, unit(way)) if any(way) else way for name, way in ways.items()}
    sheet.dial("navball", x, y, RADIUS, seen)
    sheet.panels.append(Rect(x - WIDTH / 2, y - RADIUS - 8, WIDTH, 2 * RADIUS + 50))
    rate = dot(motion, zenith)
    climb = f"{'rising' if rate >= 0 else 'falling'} {wording.speed(abs(rate))}"
    sheet.text(x, y + RADIUS + 17, "sky and ground ahead", CAPTION, INK, "centre", shadow=True)
    sheet.text(x, y + RADIUS + 32, climb, CAPTION, INK, "centre", shadow=True)
