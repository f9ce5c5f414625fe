"""Cues for the last of a trip: stop over the body, fall, and touch down. And the warning before an impact."""

import math

from ballistics.kernels.vector import Z_AXIS, across, cross, dot, norm, unit
from orbits.app.play import readouts, wording
from orbits.app.play.flying.situation import FlightCue, ShipSituation, named
from orbits.app.play.flying.thrust_cues import TAPER_SECONDS
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.physics.ship_step import CRASH_SPEED
from orbits.world.bodies import Body
from orbits.world.frames import rotate

TOUCHDOWN_SPEED, FLARE_HEIGHT = 1.0, 2.0
BRAKING = 0.2
"""The share of spare thrust that a descent counts on."""
SPARE_SECONDS = 3.0
"""A cue to stop comes this long before it would be too late."""
MOST_DRIFT, STILL_SPEED = 1.5, 0.6
UPRIGHT = math.cos(math.radians(20))
HARD_SHARE = 0.75
"""Of the speed that wrecks a ship: a warning is given above it."""
WARNING_SECONDS = 5.0


def stopping_seconds(at: ShipSituation, body: Body, speed: float) -> float:
    """How long before an impact full thrust must begin."""
    return 0.5 * speed / max(at.full - body.surface_gravity, 0.1 * at.full)


def impact_warning(at: ShipSituation) -> str:
    """Empty unless the path ends soon, in a crash."""
    if not (at.orbit and (hit := at.orbit.impact)):
        return ""
    body, lock = at.primary.world.body(hit.body), at.ship.lock_id
    if hit.speed < HARD_SHARE * CRASH_SPEED and not body.star:
        return ""
    if hit.time - at.now > WARNING_SECONDS + 2 * stopping_seconds(at, body, hit.speed):
        return ""
    matched = (at.primary.body.index if lock == NO_FRAME else lock) == body.index
    remedy = "{match} brakes" if matched else "Thrust away from it"
    return f"Impact in {at.until(hit.time)}, at {wording.speed(hit.speed)}. {remedy}"


def land(at: ShipSituation, body: Body, last: FlightCue | None) -> FlightCue:
    """On the locked body, which the path hits or which is the primary."""
    assert at.orbit
    frame, name, step = at.primary.world.frame(body.name, at.now), named(body), last.step if last else ""
    arm, motion = at.position - frame.origin, at.velocity - frame.velocity
    if norm(arm) < readouts.NEAR_GROUND * at.top(body):
        motion -= cross(frame.spin, arm)
    up, weight, near = unit(arm), body.gm / dot(arm, arm), at.primary.body is body
    drift, fall = norm(across(motion, up)), -dot(motion, up)
    hit = at.orbit.impact if at.orbit.impact and at.orbit.impact.body == body.name else None
    if near and at.ship.autopilot.hold != "level":
        return FlightCue(f"Press {{hold_level}} to stand upright over {name}", due=at.now)
    upright = dot(rotate(at.ship.attitude, Z_AXIS), up) > UPRIGHT
    height = readouts.height(at.ship, body)
    lift = {"jump": _lift(at, body, height, fall, weight)}
    text = f"Hold {{match}} to stop over {name}: {wording.speed(norm(motion))}"
    # A pilot who is slow to change keys still has the lift of the descent.
    stop = FlightCue(text, step="stop", thrusts=lift if near and upright else {}, due=at.now)
    if step == "stop" and (norm(motion) > STILL_SPEED or (near and not upright)):
        return stop
    if not hit:
        closing = 0.5 * math.sqrt(weight * norm(arm))
        if drift > max(closing, MOST_DRIFT) and step != "close":
            return stop
        gain = -up * max(closing, fall) - motion
        cue = at.thrust("close", f"to head for {name}", gain, 0.1 * closing, last)
        return cue or FlightCue(f"Falling to {name}")
    if not upright or drift > max(MOST_DRIFT, 0.15 * fall, 0.05 * height):
        due = hit.time - SPARE_SECONDS - stopping_seconds(at, body, hit.speed)
        if at.now >= due and norm(motion) > MOST_DRIFT:
            return stop
        return at.waiting(f"On course for {name}. Be ready on {{match}} in {at.until(due)}", due)
    # It may come early, since the key gives no lift until that is needed.
    due = hit.time - WARNING_SECONDS - stopping_seconds(at, body, hit.speed) / BRAKING
    if step == "descend" or at.now >= due:
        text = f"Hold {{jump}} to land gently: {wording.length(height)} up, {wording.speed(fall)}"
        return FlightCue(text, step="descend", thrusts=lift, due=at.now)
    return FlightCue(f"Let it fall: {wording.length(height)} to {name}", due=due)


def _lift(at: ShipSituation, body: Body, height: float, fall: float, weight: float) -> float:
    """The acceleration that keeps a fall to a speed from which the ship can still stop."""
    braking = BRAKING * max(at.full - body.surface_gravity, 0.0)
    safe = TOUCHDOWN_SPEED + math.sqrt(2 * braking * max(height - FLARE_HEIGHT, 0.0))
    return min(max(weight + (fall - safe) / (0.5 * TAPER_SECONDS), 0.0), at.full)
