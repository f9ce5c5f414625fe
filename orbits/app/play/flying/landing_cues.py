"""Cues for the last of a trip: stop over the body, fall, and touch down. And the warning before an impact."""

import math

from ballistics.kernels.vector import Z_AXIS, Vec, across, capped, cross, dot, norm, unit, vec
from orbits.app.play import readouts, wording
from orbits.app.play.flying.orbit_cues import REACTION_SECONDS
from orbits.app.play.flying.situation import FlightCue, ShipSituation, named
from orbits.app.play.flying.thrust_cues import TAPER_SECONDS, key_for
from orbits.app.play.steering import GENTLE_THRUST
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.physics.ship_guidance import HEADROOM
from orbits.sim.physics.ship_manoeuvres import APPROACH_REACH
from orbits.sim.physics.ship_step import CRASH_SPEED
from orbits.world.bodies import Body
from orbits.world.frames import rotate, unrotate
from orbits.world.primaries import primary_at

TOUCHDOWN_SPEED, FLARE_HEIGHT = 1.0, 2.0
BRAKING = 0.2
"""The share of spare thrust that a descent counts on."""
SETTLING_SECONDS = 3.0
"""A descent keeps the ground this far off, so that a pilot may let go for a moment."""
LONGEST_FALL = 8.0
"""A ship that would take longer to cover its height is pushed down."""
STILL_SPEED = 1.5
UPRIGHT = math.cos(math.radians(20))
HARD_SPEED = 0.75 * CRASH_SPEED
"""An impact above it is warned of, and shown in red."""
WARNING_SECONDS = 5.0
READING_SECONDS = 3.0
"""The cue to land comes this long before a warning would."""
STRAY = 2.5
"""A landing that has begun goes on out to so many times the distance at which one begins."""
LANDING_STEPS = ("stop", "descend")


def stopping_seconds(at: ShipSituation, body: Body, speed: float) -> float:
    """How long before an impact full thrust must begin."""
    return 0.5 * speed / max(at.full - body.surface_gravity, 0.1 * at.full)


def impact_warning(at: ShipSituation, cue: FlightCue | None) -> str:
    """Empty unless the path ends soon, in a crash. It never names another key than the cue does."""
    if not (at.orbit and (hit := at.orbit.impact)):
        return ""
    body, lock = at.primary.world.body(hit.body), at.ship.lock_id
    if hit.speed < HARD_SPEED and not body.star:
        return ""
    if hit.time - at.now > WARNING_SECONDS + 2 * stopping_seconds(at, body, hit.speed):
        return ""
    if cue and cue.step and cue.key:
        remedy = f"Hold {{{cue.key}}}"
    elif (at.primary.body.index if lock == NO_FRAME else lock) == body.index:
        last_moment = hit.time - stopping_seconds(at, body, hit.speed) - REACTION_SECONDS
        remedy = "{match} brakes: " + (
            f"begin within {at.until(last_moment)}" if at.now < last_moment else "now"
        )
    else:
        remedy = f"Hold {{run}} and {{{key_for(unrotate(at.ship.attitude, vec(hit.normal)))}}}"
    return f"Impact in {at.until(hit.time)}, at {wording.speed(hit.speed)}. {remedy}"


def is_arriving(at: ShipSituation, body: Body, last: FlightCue | None, astray: bool = False) -> bool:
    """Whether the ship is to come down on a body from here, rather than wait for a transfer to it.

    One that is `astray` from its transfer, or has stopped short, goes straight there if the way is clear.
    """
    assert at.orbit
    step = last.step if last else ""
    burning = step == "transfer" and at.ship.controls.thrust.any()
    if at.primary.body is body or (not burning and at.orbit.approach and at.orbit.approach.hits):
        return True
    if body.gm >= at.primary.body.gm:
        return False
    centre = at.primary.world.frame(body.name, at.now).origin
    way, begun = centre - at.position, astray or at.ship.controls.match or step in LANDING_STEPS
    if not begun and norm(way) > at.distance:
        return False
    near = APPROACH_REACH * primary_at(at.primary.world, centre, at.now).reach
    if not begun:
        return norm(way) < near
    skirts = norm(at.offset + way * min(max(-dot(at.offset, way) / dot(way, way), 0.0), 1.0))
    return norm(way) < STRAY * near and skirts > at.top(at.primary.body) + HEADROOM


def land(at: ShipSituation, body: Body, last: FlightCue | None) -> FlightCue:
    """From any place and speed. Once the descent has begun, its cue stands until the ship is down."""
    assert at.orbit
    frame, name, step = at.primary.world.frame(body.name, at.now), named(body), last.step if last else ""
    arm, motion = at.position - frame.origin, at.velocity - frame.velocity
    if norm(arm) < readouts.NEAR_GROUND * at.top(body):
        motion -= cross(frame.spin, arm)
    hit = at.orbit.impact if at.orbit.impact and at.orbit.impact.body == body.name else None
    due = hit.time - _notice_seconds(at, body, hit.speed) if hit else math.inf
    if at.ship.autopilot.hold != "level":
        return FlightCue(f"Press {{hold_level}} to turn your feet to {name}", step=step, due=at.now)
    if step != "descend" and at.now < due:
        braking = step == "stop" and at.ship.controls.match
        if (braking or not at.orbit.impact) and norm(motion) > STILL_SPEED and at.primary.body is body:
            text = f"Hold {{match}} to stop over {name}: {wording.speed(norm(motion))}"
            return FlightCue(text, step="stop", key="match", due=at.now)
        if hit and due - at.now > READING_SECONDS * (not last or last.key != "jump"):
            return at.waiting(f"On course for {name}.", "to land", "jump", due)
    pull = vec(at.primary.world.gravity(at.ship.position, at.now)) - frame.acceleration
    push = unrotate(at.ship.attitude, _descent(at, body, unit(arm), motion, pull))
    text = f"Hold {{jump}} to land gently on {name}: {wording.speed(norm(motion))}"
    return FlightCue(text, step="descend", key="jump", push=push, due=at.now)


def settle(at: ShipSituation, last: FlightCue | None) -> FlightCue | None:
    """From the first touch, and through any small bounce."""
    bouncing = last and last.step == "settle" and readouts.height(at.ship, at.primary.body) < FLARE_HEIGHT
    if not (at.ship.grounded or (bouncing and at.orbit and at.orbit.impact)):
        return None
    return FlightCue("Touchdown. Let the ship settle", "good", "settle", due=at.now)


def _notice_seconds(at: ShipSituation, body: Body, speed: float) -> float:
    return READING_SECONDS + WARNING_SECONDS + stopping_seconds(at, body, speed) / BRAKING


def _descent(at: ShipSituation, body: Body, up: Vec, motion: Vec, pull: Vec) -> Vec:
    """The thrust that takes out drift, and keeps a fall to a speed from which the ship can still stop."""
    drift, fall = across(motion, up), -dot(motion, up)
    room = max(readouts.height(at.ship, body) - FLARE_HEIGHT, 0.0)
    braking = BRAKING * max(at.full - body.surface_gravity, 0.0)
    safe = TOUCHDOWN_SPEED + min(math.sqrt(2 * braking * room), room / SETTLING_SECONDS)
    if dot(rotate(at.ship.attitude, Z_AXIS), up) < UPRIGHT or norm(drift) > STILL_SPEED + room:
        safe = min(safe, (room - HEADROOM / 2) / SETTLING_SECONDS)
    weight, least = -dot(pull, up), min(safe, TOUCHDOWN_SPEED + room / LONGEST_FALL)
    lift = weight + (fall - safe) / (0.5 * TAPER_SECONDS)
    if lift < 0:
        lift = max(min(weight + (fall - least) / TAPER_SECONDS, 0.0), -GENTLE_THRUST * at.full)
    return up * min(lift, at.full) - capped(drift / TAPER_SECONDS + across(pull, up), at.full)
