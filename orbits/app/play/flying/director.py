"""The flight director: which step comes next, on the way to an orbit and then to the locked body."""

import math
from functools import lru_cache

from ballistics.kernels.vector import ZERO, Vec, norm, vec
from orbits.app.play import wording
from orbits.app.play.flying import orbit_cues
from orbits.app.play.flying.burns import BurnPlan
from orbits.app.play.flying.landing_cues import is_arriving, land, settle
from orbits.app.play.flying.situation import FlightCue, ShipSituation, named
from orbits.app.play.flying.transfers import Intercept, find_intercept, is_foreseen
from orbits.app.play.trails import Forecaster
from orbits.flight.coasts import Coast
from orbits.sim.entities.autopilot import landing_obstacle
from orbits.world.bodies import Body

NOTICE_SECONDS = 8.0
"""No transfer is planned to start sooner."""
RETRY_SHARE = 0.05
"""After a search has failed, this much more of the path must come into view."""
REVIEW_SHARE = 0.4
"""A path that still misses is corrected after this much of the time that is left."""
LINGER_SECONDS = 4.0
REMINDER_SECONDS = 12.0
"""For so long after lift-off, or after a heading is let go, the way to the cues is shown."""
LEAST_TOLERANCE = 0.05
OVERSPEND = 0.4
"""A transfer is given up once it needs this share of the circular speed more than was planned."""
OUT_OF_ROUND = 3 * orbit_cues.ROUND
"""An orbit that has been rounded may be pulled this far out of shape before the pilot is troubled again."""


class Director:
    """It only advises. It speaks while a heading is held, so that other flying is left in peace."""

    def __init__(self, forecaster: Forecaster) -> None:
        self.cue: FlightCue | None = None
        self._forecaster = forecaster
        self._home: Body | None = None
        """The locked body if the ship lifted off from it, when the lock is no wish to land."""
        self._rounded = False
        self._made: tuple[BurnPlan | None, Coast | None, Vec] = None, None, ZERO
        self._intercept: Intercept | None = None
        self._search_at = self._review_at = self._done_at = self._cued_at = -math.inf

    def advise(self, at: ShipSituation, lock: Body | None, plan: BurnPlan | None) -> None:
        ship, autopilot, here = at.ship, at.ship.autopilot, at.primary.body
        if lock is not self._home or (ship.landed and lock is here):
            self._home = lock if ship.landed and lock is here else None
        if here is not self._home:
            self._home = None
        target = None if lock is self._home else lock
        if self._intercept and (self._intercept.target is not target or ship.grounded or autopilot.phase):
            self._intercept = None
        if ship.wrecked or autopilot.phase:
            self.cue = None
        elif burn := autopilot.burn:
            text = f"The ship burns {wording.speed(burn.left)}"
            waits = at.now < burn.start
            self.cue = (
                at.biding(f"{text} in {at.until(burn.start)}", burn.start)
                if waits
                else FlightCue(f"{text} now")
            )
        elif plan and norm(plan.delta_v):
            self.cue = self._planned(at, plan)
        elif self.cue and self.cue.step == "done" and at.now < self._done_at + LINGER_SECONDS:
            pass
        elif target is here and (settling := settle(at, self.cue)):
            self.cue = settling
        elif autopilot.hold:
            self.cue, self._cued_at = self._next_step(at, target), at.now
        elif ship.landed and lock is here:
            again = ". {hold_level} gives cues back to orbit" * self._has_room(at)
            self.cue = FlightCue(f"Landed on {named(here)}{again}", "good")
        elif ship.landed and (target or self._has_room(at)):
            goal, self._cued_at = named(target) if target else "orbit", at.now
            self.cue = FlightCue(f"Press {{hold_level}} for cues to fly to {goal} by hand")
        elif at.orbit and at.orbit.escape_time and self._has_room(at) and not _is_beyond(at, target):
            self.cue = FlightCue(f"This path leaves {named(here)}. Press {{hold_level}} for cues to an orbit")
        elif not ship.grounded and at.now < self._cued_at + REMINDER_SECONDS:
            self.cue = FlightCue("Press {hold_level} for cues")
        else:
            self.cue = None

    def _next_step(self, at: ShipSituation, target: Body | None) -> FlightCue:
        orbit, last, here = at.orbit, self.cue, at.primary.body
        step = last.step if last else ""
        if orbit and target and is_arriving(at, target, last):
            if not (reason := landing_obstacle(target, at.full)):
                if (landing := land(at, target, last)).step:
                    self._intercept = None
                return landing
            if target is here:
                target = None
            elif orbit.approach and orbit.approach.hits:
                return FlightCue(f"Turn aside: {wording.literal(reason)}", "bad")
        if plan := self._intercept:
            if cue := self._transfer(at, plan):
                return cue
            if orbit and at.now >= plan.departure and is_arriving(at, plan.target, last, astray=True):
                return land(at, plan.target, last)
        beyond = target if _is_beyond(at, target) else None
        if beyond and (step == "escape" or (orbit and orbit.escape_time) or not self._has_room(at)):
            return orbit_cues.escape(at, beyond, last)
        if not self._has_room(at):
            news = f"Landed on {named(here)}, which" if at.ship.landed else named(here)
            return FlightCue(f"{news} has no room for an orbit. Lock on to where you would go")
        safe = orbit_cues.is_safe(at)
        if step == "circle" or not safe or (not target and self._is_lopsided(at)):
            cue = None if step == "circle" else orbit_cues.climb(at, last)
            if cue := cue or (orbit and orbit_cues.circularise(at, last, self._rounded)):
                self._rounded = cue.step == "circle"
                return cue
        if beyond:
            return orbit_cues.escape(at, beyond, last)
        return self._set_out(at, target) if target else self._in_orbit(at)

    def _is_lopsided(self, at: ShipSituation) -> bool:
        return orbit_cues.eccentricity(at) > (OUT_OF_ROUND if self._rounded else orbit_cues.ROUND)

    def _has_room(self, at: ShipSituation) -> bool:
        return at.primary.gm > 0 and at.parking.radius < at.parking.ceiling

    def _in_orbit(self, at: ShipSituation) -> FlightCue:
        here = at.primary.body
        moons = (body for body in at.primary.world.bodies if body.parent is here and not body.star)
        onward = (
            f"To fly to {named(moon)}, click it on the map ({{map}})"
            if (moon := next(moons, None))
            else "Lock on to it to land"
        )
        return FlightCue(f"In orbit round {named(here)}. {onward}", "good")

    def _set_out(self, at: ShipSituation, target: Body) -> FlightCue:
        if reason := landing_obstacle(target, at.full):
            return FlightCue(f"Cannot land there: {wording.literal(reason)}")
        if at.coast and at.now >= self._search_at:
            if not is_foreseen(at.coast, at.primary, at.distance, target):
                return FlightCue(f"Looking for a way to {named(target)}", due=at.now)
            earliest, self._review_at = at.now + NOTICE_SECONDS, -math.inf
            self._intercept = find_intercept(
                self._forecaster, at.coast, at.primary, target, earliest, at.parking.floor
            )
            if not self._intercept:
                self._search_at = earliest + RETRY_SHARE * (at.coast.end - at.now)
        cue = self._transfer(at, self._intercept) if self._intercept else None
        return cue or FlightCue(f"No easy way to {named(target)} yet. {{faster}} speeds up time")

    def _transfer(self, at: ShipSituation, plan: Intercept) -> FlightCue | None:
        """None once the plan has failed, which forgets it."""
        self._intercept, name = plan, named(plan.target)
        if not (self.cue and self.cue.step == "transfer"):
            impact = at.orbit.impact if at.orbit else None
            if at.now < self._review_at < plan.arrival and not (impact and impact.time < plan.arrival):
                text = f"Bound for {name}. A correction in {at.until(self._review_at)}"
                return at.biding(text, self._review_at)
            if at.now < plan.departure:
                burn = _departure(plan, at.coast) if at.coast else None
                if burn is None or not _affordable(at, plan, burn):
                    self._intercept = None
                    return None
                if at.now < (start := orbit_cues.start_of(plan.departure, norm(burn), at.full)):
                    key, news = at.key_at(plan.departure, burn), f"Waiting for {name} to line up."
                    return at.waiting(news, "to head for it", key, start, (plan.departure, burn))
            self._intercept = plan.corrected(self._forecaster, at.position, at.velocity, at.now)
        return self._transfer_burn(at, self._intercept) if self._intercept else None

    def _transfer_burn(self, at: ShipSituation, plan: Intercept) -> FlightCue | None:
        name, left = named(plan.target), plan.arrival - at.now
        gain = plan.velocity_to_gain(at.position, at.velocity, at.now)
        if gain is None or not _affordable(at, plan, gain):
            self._intercept = None
            return None
        tolerance = max(0.15 * plan.target.radius / left, LEAST_TOLERANCE)
        if cue := at.thrust("transfer", f"to head for {name}", gain, tolerance, self.cue):
            return cue
        # From afar, the finest touch of a key moves the path by more than the target's width.
        self._intercept, self._review_at = plan._replace(departure=at.now), at.now + REVIEW_SHARE * left
        return FlightCue(f"Bound for {name}")

    def _planned(self, at: ShipSituation, plan: BurnPlan) -> FlightCue:
        """The pilot's own burn, flown by hand."""
        size = norm(plan.delta_v)
        if at.now < (start := orbit_cues.start_of(plan.burn.time, size, at.full)):
            text = f"Your burn in {at.until(start)}: {wording.speed(size)}. {{fly_burn}} flies it for you"
            if at.coast and at.coast.covers(plan.burn.time):
                text += f", or hold {{{at.key_at(plan.burn.time, plan.delta_v)}}} at that time"
            return FlightCue(text, due=start)
        # Whatever the ship has gained on its last predicted path came from its thrusters.
        known, coast, made = self._made
        if known is not plan:
            coast, made = plan.before, ZERO
        if coast and coast is not at.coast and coast.covers(at.now):
            made += at.velocity - coast.state_at(at.now)[1]
        self._made = plan, at.coast, made
        cue = at.thrust(
            "plan", "for your burn", plan.delta_v - made, max(0.02 * size, 2 * LEAST_TOLERANCE), self.cue
        )
        self._done_at = at.now
        return cue or FlightCue("Your burn is done", "good", "done")


def _is_beyond(at: ShipSituation, body: Body | None) -> bool:
    """Whether the ship must leave its primary to get there."""
    if body is None:
        return False
    distance = norm(vec(at.primary.world.position(body.name, at.now)) - (at.position - at.offset))
    return body.gm >= at.primary.gm or distance >= at.primary.reach


def _affordable(at: ShipSituation, plan: Intercept, gain: Vec) -> bool:
    """The later a transfer is left, the more it takes, without limit."""
    return norm(gain) < plan.cost + OVERSPEND * at.circular_speed


@lru_cache(maxsize=1)
def _departure(plan: Intercept, coast: Coast) -> Vec | None:
    """The burn that it will take from a path."""
    time = plan.departure
    return plan.velocity_to_gain(*coast.state_at(time), time) if coast.covers(time) else None
