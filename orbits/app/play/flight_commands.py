"""What the keys for flying by hand do, and those that the map adds. `controls.py` lists them."""

from orbits.app.play import burn_handles, commands
from orbits.app.play.flying.burns import HANDLES, Burn, burn_of
from orbits.app.play.session import Session
from orbits.game import actions
from orbits.sim.entities.autopilot import Heading

POINTING_RADIUS = 2 * burn_handles.GRIP_RADIUS
TIME_TO_SIZE = 20.0
"""A new burn goes to the second apsis if the first is fewer seconds away, since the clock runs on."""


def hold(heading: Heading, session: Session) -> None:
    say, ship = session.messages.say, session.player.ship
    if not ship:
        say("Board the ship first", topic="hold")
    elif ship.autopilot.hold == heading:
        session.apply(actions.HoldHeading(None))
        say("The heading is yours", topic="hold")
    elif ship.landed and heading != "level":
        say(f"Lift off before you hold {heading}", topic="hold")
    else:
        if ship.autopilot.phase:
            session.apply(actions.FlyTo(None))
        session.apply(actions.HoldHeading(heading))
        session.messages.withdraw("hold")
    session.navigator.refresh()


def place_burn(session: Session) -> None:
    """Under the pointer, if that is on the path. Else it is the cue's burn, or goes to the next apsis."""
    navigator = session.navigator
    at, burn, cue = navigator.situation, navigator.burn, navigator.cue
    if not (at and at.coast and at.orbit):
        session.messages.say("A burn goes on the ship's path: board it and lift off first", topic="burn")
    elif (time := _pointed_time(session)) is not None:
        move_burn(session, time)
    elif not burn and cue and cue.burn:
        change_burn(session, burn_of(at.primary.world, at.coast, *cue.burn))
    else:
        points = (at.orbit.apoapsis, at.orbit.periapsis)
        times = sorted(one.time for one in points if one) or [(at.now + at.coast.end) / 2]
        after = burn.time + 0.5 if burn else min(at.now + TIME_TO_SIZE, times[-1])
        later = next((time for time in times if time >= after), times[0])
        move_burn(session, later)


def _pointed_time(session: Session) -> float | None:
    """A pointer counts once, so that one which is left lying on the path does not hold the burn there."""
    pointer, session.navigator.pointer = session.navigator.pointer, None
    nearest = burn_handles.nearest_on_course(session, *pointer) if pointer else None
    return nearest[0] if nearest and nearest[1] < POINTING_RADIUS else None


def move_burn(session: Session, time: float) -> None:
    """If there is none, an empty one is placed."""
    change_burn(session, (session.navigator.burn or Burn(0.0, 0.0, 0.0, time))._replace(time=time))


def change_burn(session: Session, burn: Burn | None) -> None:
    """The ship must be told again to fly one that has changed."""
    if (ship := session.player.ship) and ship.autopilot.burn:
        session.apply(actions.FlyTo(None))
        session.messages.say("The ship will no longer fly that burn", topic="burn")
    session.navigator.place(burn)


def next_handle(session: Session) -> None:
    navigator = session.navigator
    navigator.handle = HANDLES[(HANDLES.index(navigator.handle) + 1) % len(HANDLES)]


def nudge_burn(sign: int, session: Session) -> None:
    """One fine step. While the key stays down, the navigator takes ever larger ones."""
    if burn := session.navigator.nudged(sign):
        change_burn(session, burn)
    else:
        session.messages.say("Place a burn on the map first", topic="burn")


def fly_burn(session: Session) -> None:
    navigator, ship, say = session.navigator, session.player.ship, session.messages.say
    if not (navigator.burn or (ship and ship.autopilot.burn)) and navigator.cue and navigator.cue.burn:
        navigator.pointer = None
        place_burn(session)
    navigator.settle()
    if ship and ship.autopilot.burn:
        session.apply(actions.FlyTo(None))
        say("The burn is yours to fly", topic="burn")
    elif not (plan := navigator.plan):
        say("Place a burn on the map first", topic="burn")
    elif reason := session.apply(actions.FlyBurn(plan.burn.time, plan.delta_v)):
        say(f"Cannot fly that burn: {reason}", "bad", "burn")
    else:
        session.messages.withdraw("burn")
    navigator.refresh()


def lock_focus(session: Session) -> None:
    commands.lock_on(
        session, next(one for one in session.sightings if one.frame_id == session.map_view.focus)
    )
