"""Cues from the ground to a circular orbit, and out of it."""

import math

from ballistics.kernels.vector import Y_AXIS, Vec, across, dot, norm, unit
from orbits.app.play import wording
from orbits.app.play.flying.situation import FlightCue, ShipSituation, named
from orbits.app.play.flying.thrust_cues import burn_seconds
from orbits.nbody.elements import osculating_elements
from orbits.sim.physics.ship_manoeuvres import HOP_SPEED
from orbits.world.bodies import Body
from orbits.world.frames import rotate

TOLERANCE = 0.012
"""Of the circular speed."""
TIDAL = 8
"""Within so many tolerances, an orbit is not rounded a second time: a moon's tide would only undo it."""
ROUND = 0.05
"""The eccentricity of an orbit that counts as circular."""
LEAD = 0.7
"""This share of a burn comes before its time: more than half, since its thrust tapers."""
REACTION_SECONDS = 0.4


def start_of(time: float, delta_v: float, full: float) -> float:
    """When to cue a burn that is meant for a time."""
    return time - LEAD * burn_seconds(delta_v, full) - REACTION_SECONDS


def is_safe(at: ShipSituation) -> bool:
    """Whether the next turn stays clear of the ground and the air, and comes round again."""
    orbit = at.orbit
    if orbit and orbit.periapsis and orbit.apoapsis:
        return orbit.periapsis.height + at.primary.radius > at.parking.floor
    if not orbit or orbit.escape_time or (orbit.impact and orbit.impact.body == at.primary.body.name):
        return False
    # The path ends too soon to tell.
    return bool(osculating_elements(at.offset, at.motion, at.primary.gm).periapsis > at.parking.floor)


def eccentricity(at: ShipSituation) -> float:
    if not (at.orbit and at.orbit.apoapsis and at.orbit.periapsis):
        return float(osculating_elements(at.offset, at.motion, at.primary.gm).eccentricity)
    high, low = at.orbit.apoapsis.height, at.orbit.periapsis.height
    return (high - low) / (high + low + 2 * at.primary.radius)


def climb(at: ShipSituation, last: FlightCue | None) -> FlightCue | None:
    """None once the path rises high enough for an orbit."""
    floor, goal, _ = at.parking
    top, rising = at.distance, max(at.climb, 0.0) * bool(at.orbit)
    if at.orbit and (apoapsis := at.orbit.apoapsis):
        top = apoapsis.height + at.primary.radius
    elif at.orbit and rising:
        return None
    if top > (goal if last and last.step == "climb" else (floor + goal) / 2):
        return None
    # Aimed at the goal itself, the taper would use up the time that the ship takes to get there.
    aim = goal + 0.12 * (goal - at.primary.radius)
    needed = math.sqrt(rising**2 + 2 * at.primary.gm * (1 / top - 1 / aim))
    purpose = f"to climb to {wording.length(goal - at.primary.radius)}"
    return at.thrust("climb", purpose, at.zenith * (needed - at.climb), 0.002 * at.circular_speed, last)


def circularise(at: ShipSituation, last: FlightCue | None, again: bool) -> FlightCue | None:
    """At apoapsis, or at once if the ship would not live to reach one. None if there is nothing to gain."""
    assert at.orbit and at.coast
    apoapsis, periapsis = at.orbit.apoapsis, at.orbit.periapsis
    # An error of one part in the speed moves the far side of the orbit by four.
    tolerance = min(TOLERANCE, 0.1 * (1 - at.parking.floor / at.parking.radius)) * at.circular_speed
    if not (last and last.step == "circle"):
        if again and not at.orbit.impact and norm(_to_circle(at, at.offset, at.motion)) < TIDAL * tolerance:
            return None
        if apoapsis and apoapsis.height + at.primary.radius < at.parking.ceiling:
            gain = _to_circle(at, *at.primary.relative(*at.coast.state_at(apoapsis.time), apoapsis.time))
            start = start_of(apoapsis.time, norm(gain), at.full)
            if at.now < start and (is_safe(at) or not (periapsis and periapsis.time < apoapsis.time)):
                key = "back" if at.ship.autopilot.hold == "retrograde" else "forward"
                news = "Coasting to your highest point."
                return at.waiting(news, "to round the orbit", key, start, (apoapsis.time, gain))
        elif at.climb > 0 and at.distance < at.parking.floor:
            return FlightCue("Coast up, clear of the ground and the air", due=at.now)
    return at.thrust("circle", "to round the orbit", _to_circle(at, at.offset, at.motion), tolerance, last)


def escape(at: ShipSituation, target: Body, last: FlightCue | None) -> FlightCue:
    """Along the orbit or, where there is no room for one, straight up."""
    home, leaving = named(at.primary.body), at.orbit and at.orbit.escape_time
    way = unit(at.motion) if at.orbit and at.parking.radius < at.parking.ceiling else at.zenith
    gain = way * max(math.sqrt(2) * at.circular_speed - dot(at.motion, way), 0.0)
    cue = at.thrust("escape", f"to leave {home}", gain, TOLERANCE * at.circular_speed, last)
    if cue and (not leaving or (last and last.step == "escape")):
        return cue
    when = f" in {at.until(leaving)}" if leaving and math.isfinite(leaving) else ""
    return at.biding(f"Leaving {home}{when}, for {named(target)}", leaving or math.inf)


def _to_circle(at: ShipSituation, offset: Vec, motion: Vec) -> Vec:
    """A ship that hardly moves sideways yet goes the moon's way, or else the way that it faces."""
    speed, up = math.sqrt(at.primary.gm / norm(offset)), unit(offset)
    along = across(motion, up)
    if norm(along) < HOP_SPEED * speed and at.ship.autopilot.hold == "level":
        along = at.ship.autopilot.launch_heading(at.primary.body, up)
        along = along if any(along) else across(rotate(at.ship.attitude, Y_AXIS), up)
    return unit(along) * speed - motion
