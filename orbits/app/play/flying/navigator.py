"""The instruments of the ship that the player is aboard, renewed whenever its course is."""

import math
from dataclasses import replace

import numpy as np

from ballistics.kernels.vector import ZERO, Vec, norm, vec
from orbits.app.play.flying import orbit_cues
from orbits.app.play.flying.apsides import OrbitReading, read_orbit
from orbits.app.play.flying.burns import HANDLES, Burn, BurnHandle, BurnPlan, burn_of, plan_burn, speed_step
from orbits.app.play.flying.director import Director
from orbits.app.play.flying.landing_cues import impact_warning
from orbits.app.play.flying.situation import FlightCue, ShipSituation
from orbits.app.play.flying.thrust_cues import KEYS, part_of
from orbits.app.play.steering import GENTLE_THRUST, Held
from orbits.app.play.trails import Forecast, Forecaster, Trail
from orbits.flight.coasts import Coast
from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.sim.entities.ship import Ship
from orbits.world.bodies import Body
from orbits.world.primaries import Primary, primary_at
from orbits.world.world import World

RENEWAL_SECONDS = 0.1
NOTICE_SECONDS = 2.0
"""Warp is down to real time this long before the pilot is needed."""
SOONEST_SECONDS = 1.0
OVERDUE_SECONDS = 15.0
"""A burn that nobody flies is forgotten after this long."""
FINE_SECONDS = 12.0
"""While a heading is held, gentle thrust takes this long to add the circular speed."""
GRACE_SECONDS = 2.5
"""A pilot who is late may press a key for this long after its cue has ended."""
EARLIEST_SECONDS = 15.0
"""A key that is pressed no sooner than this before its cue waits for it."""
TIME_STEP = 0.015
"""In radians of the orbit."""
REPEAT_DELAY, REPEAT_RATE, DOUBLING_SECONDS, MOST_REPEATS = 0.3, 12.0, 0.7, 1000.0
"""A key that stays down takes so many steps a second, and ever more."""


class Navigator:
    def __init__(self) -> None:
        self.situation: ShipSituation | None = None
        """None unless the player is aboard a ship. Its `orbit` is the reading of the ship's own path."""
        self.warning = ""
        self.throttle: dict[str, float] = {}
        """The share of full thrust for each key that is not to have its usual one."""
        self.trim = ZERO
        """The share of full thrust, in the ship's axes, that keeps a cued key's push on its line."""
        self.pointer: tuple[float, float] | None = None
        """Where the mouse last was in the picture of the map."""
        self.burn: Burn | None = None
        self.handle: BurnHandle = HANDLES[0]
        """The one that the keys work."""
        self.plan: BurnPlan | None = None
        self.planned_course: Forecast | None = None
        self.planned_orbit: OrbitReading | None = None
        self.gap: Trail | None = None
        """From the closest approach, after the burn if there is one, to where the locked body is then."""
        self._forecaster = Forecaster()
        self._director = Director(self._forecaster)
        self._world: World | None = None
        self._cued: dict[str, float] = {}
        """The keys that are cued or lately were, and when each is the pilot's own again."""
        self._obeyed = self._braking = False
        self._held: Held = {}
        self._scheduled, self._piloted, self._nudging = False, False, 0.0
        self._inputs: tuple[object, ...] = ()
        self._since = math.inf

    @property
    def cue(self) -> FlightCue | None:
        cue = self._director.cue if self.situation else None
        if cue and self._braking and cue.key != "match" and math.isfinite(cue.due):
            return replace(cue, text="Let go of {match}. " + cue.text)
        return cue

    @property
    def descending(self) -> bool:
        """To the locked body, whose ground is then what matters, even if it is not yet the primary."""
        return bool(self.situation and (cue := self._director.cue) and cue.step == "descend")

    @property
    def ground(self) -> Body | None:
        """The planet or moon that the ship circles, or is coming down on."""
        if not (at := self.situation):
            return None
        body = (_locked_body(at.ship) if self.descending else None) or at.primary.body
        return None if body.star else body

    @property
    def primary_id(self) -> FrameId:
        """What the ship orbits. Round a pair, the world's own frame is stiller than either."""
        members = self.situation.primary.members if self.situation else ()
        return FrameId(members[0].index) if len(members) == 1 else NO_FRAME

    def trails(self, on_map: bool) -> list[Trail]:
        planned = [self.planned_course.trail] if self.planned_course else []
        return [*planned, self.gap] if on_map and self.gap else planned

    def needed_in(self, now: float) -> float:
        """Seconds until warp must have eased off."""
        if not (self.cue and (self._scheduled or self._piloted)):
            return math.inf
        return self.cue.due - NOTICE_SECONDS - now

    def place(self, burn: Burn | None) -> None:
        """Its time is kept to the part of the path that is still ahead."""
        at, self._since = self.situation, math.inf
        if burn and at and at.coast:
            self.burn = burn._replace(time=min(max(burn.time, at.now + SOONEST_SECONDS), at.coast.end))
        else:
            self.burn = None

    def nudged(self, steps: float) -> Burn | None:
        """The burn, with its chosen handle moved by so many fine steps."""
        if not (self.burn and (at := self.situation)):
            return None
        speed = self.plan.speed if self.plan else at.circular_speed
        step = TIME_STEP * at.distance / max(speed, 1.0) if self.handle == "time" else speed_step(speed)
        return self.burn._replace(**{self.handle: getattr(self.burn, self.handle) + steps * step})

    def settle(self) -> None:
        """Bring the plan up to date with the burn, without waiting for the next frame."""
        if (at := self.situation) and self._renew_plan(at):
            self._inputs = ()

    def refresh(self) -> None:
        """Something has changed that should not wait for the next renewal."""
        self._since = math.inf

    def update(
        self,
        ship: Ship | None,
        course: Forecast | None,
        seen_from: FrameId,
        held: Held,
        seconds: float,
    ) -> None:
        self._since += seconds
        if ship is None or ship.sim.world is not self._world:
            if self.situation:
                self._forget()
            self._world = ship.sim.world if ship else None
        if self.burn:
            self._repeat_nudge(("burn_more" in held) - ("burn_less" in held), seconds)
        coast = course.coast if course else None
        if ship and (
            self._since >= RENEWAL_SECONDS or coast is not (self.situation and self.situation.coast)
        ):
            self._since = 0.0
            self._renew(ship, coast, seen_from)
        if self.situation and (not self._since or held != self._held):
            self._held = held
            self._set_throttle(self.situation, held)

    def _repeat_nudge(self, sign: int, seconds: float) -> None:
        self._nudging = (self._nudging + seconds) * abs(sign)
        if self._nudging > REPEAT_DELAY and not self._scheduled:
            rate = min(REPEAT_RATE * 2 ** ((self._nudging - REPEAT_DELAY) / DOUBLING_SECONDS), MOST_REPEATS)
            since = self._since
            self.place(self.nudged(sign * rate * seconds))
            self._since = since + seconds  # so the plan follows at twice its usual pace

    def _forget(self) -> None:
        """A burn that the ship is to fly comes back from its autopilot."""
        self.situation = self.burn = self.plan = self.planned_course = self.planned_orbit = None
        self.warning, self.throttle, self.gap, self._inputs = "", {}, None, ()
        self.trim, self._cued = ZERO, {}
        self._director, self._scheduled, self._since = Director(self._forecaster), False, math.inf

    def _renew(self, ship: Ship, coast: Coast | None, seen_from: FrameId) -> None:
        world, now, before = ship.sim.world, ship.sim.time, self.situation
        primary = primary_at(world, vec(ship.position), now, ship.dominant_id)
        lock = _locked_body(ship)
        orbit, inputs = before.orbit if before else None, (coast, primary.members, lock, seen_from)
        if stale := inputs != self._inputs or bool(orbit and now > orbit.expires):
            self._inputs = inputs
            orbit = read_orbit(coast, primary, _other(lock, primary), now) if coast else None
        self.situation = at = ShipSituation(ship, primary, coast, orbit)
        if self._renew_plan(at) or stale:
            self._draw_plan(at, lock, seen_from)
        self._piloted = ship.pilot is not None
        self._director.advise(at, lock, self.plan)
        guided = ship.autopilot.phase or (self.cue and self.cue.key and (self._obeyed or ship.controls.match))
        self.warning = "" if guided else impact_warning(at, self.cue)

    def _renew_plan(self, at: ShipSituation) -> bool:
        """Returns whether it has changed."""
        world, plan, coast, cue = at.primary.world, self.plan, at.coast, self._director.cue
        scheduled = at.ship.autopilot.burn
        flown = self._scheduled and not scheduled and plan and at.now >= plan.burn.time
        self._scheduled = scheduled is not None
        if (
            scheduled
            and not self.burn
            and coast
            and coast.covers(scheduled.time)
            and at.now < scheduled.start
        ):
            self.burn = burn_of(world, coast, scheduled.time, scheduled.delta_v)
        if plan and plan.burn == self.burn and coast:
            size = norm(plan.delta_v)
            start = orbit_cues.start_of(plan.burn.time, size, at.full)
            overdue = at.now > 2 * plan.burn.time - start + OVERDUE_SECONDS * bool(size) and not scheduled
            if flown or overdue or (cue and cue.step == "done"):
                self.burn = None
            elif (plan.before is coast and not plan.after.partial) or at.now >= start:
                # Once it is under way, the plan stands.
                return False
        if self.burn and coast and coast.covers(self.burn.time):
            self.plan = plan_burn(self._forecaster, world, coast, self.burn)
        else:
            self.burn = self.plan = None
        return self.plan is not plan

    def _draw_plan(self, at: ShipSituation, lock: Body | None, seen_from: FrameId) -> None:
        self.planned_course = self.planned_orbit = None
        if plan := self.plan:
            forecast = self._forecaster.forecast("plan", at.ship, plan.after, seen_from)
            self.planned_course = replace(forecast, trail=forecast.trail.onward(at.now))
            self.planned_orbit = read_orbit(
                plan.after, plan.primary, _other(lock, plan.primary), plan.burn.time
            )
        coast, orbit = (plan.after, self.planned_orbit) if plan else (at.coast, at.orbit)
        world, self.gap = at.primary.world, None
        if coast and orbit and (near := orbit.approach) and seen_from < len(world.bodies):
            ends = np.array(
                [coast.state_at(min(near.time, coast.end))[0], world.position(near.body.name, near.time)]
            )
            if seen_from != NO_FRAME:
                ends -= world.position(world.bodies[seen_from].name, near.time)
            self.gap = Trail("gap", ends, seen_from, times=np.full(2, near.time))

    def _set_throttle(self, at: ShipSituation, held: Held) -> None:
        """Before and after its cue, a key does nothing until it is let go. Full thrust overrides all."""
        cue, key = self._director.cue, ""
        if cue and cue.key in KEYS and (cue.step or cue.due - at.now < EARLIEST_SECONDS):
            key = cue.key
        self._cued = {one: end for one, end in self._cued.items() if one in held or at.now < end}
        self._obeyed, self._braking = key in held, "match" in held
        self.throttle, self.trim = {}, ZERO
        if key:
            self._cued[key] = at.now + GRACE_SECONDS
        if "run" in held:
            return
        if cue and at.orbit and at.ship.autopilot.hold:
            fine = round(min(max(at.circular_speed / FINE_SECONDS, 1.0) / at.full, GENTLE_THRUST), 2)
            led = cue.key or cue.tone == "good" or math.isfinite(cue.due)
            self.throttle = {one: fine for one in KEYS if led or one != "jump"}
        self.throttle |= dict.fromkeys(self._cued, 0.0)
        if cue and key:
            share = Vec(*(round(part / at.full, 4) for part in cue.push))
            self.throttle[key] = part_of(key, share)
            aside = Vec(*(part * (axis != KEYS[key][0]) for axis, part in enumerate(share)))
            self.trim = aside * held.get(key, 0.0)


def _locked_body(ship: Ship) -> Body | None:
    bodies = ship.sim.world.bodies
    return bodies[ship.lock_id] if NO_FRAME < ship.lock_id < len(bodies) else None


def _other(lock: Body | None, primary: Primary) -> Body | None:
    """The closest approach to the primary is the periapsis."""
    return None if primary.members == (lock,) else lock
