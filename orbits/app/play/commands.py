"""What the keys do to a session, apart from being held. `controls.py` lists them."""

from collections.abc import Callable

from orbits.app.play import wording
from orbits.app.play.messages import Cue
from orbits.app.play.session import Session
from orbits.app.view.sightings import Sighting, pointed_at
from orbits.game import actions
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.ship import Ship

TOSS_DRAW = 0.3
LEGENDS = {
    "field": "Arrows show which way things fall: blue where gravity is weak, orange where it is strong.",
    "dominance": "Inside a body's colour, that body is “down”. Outside them all you are in open space.",
    "fate": "Red lines show where each body would go if gravity alone steered it.",
    "turning": "The map now turns with the focus as it goes round, so what it circles stands still.",
    "lagrange": "At these points a small thing keeps pace with a body. It lasts only at the green ones.",
}


def lock_on(session: Session, target: Sighting | None) -> None:
    """Lock on to something, or let go if it is nothing or is locked already."""
    if target is None or target.frame_id == session.player.lock_id:
        session.apply(actions.LockOn(None))
    else:
        ship = session.game.sim.ship_with_frame(target.frame_id)
        session.apply(actions.LockOn(ship.index if ship else target.name))


def travel(session: Session) -> None:
    """Go to the locked body: by autopilot from aboard the ship, and otherwise, from the map, at once."""
    say, target = session.messages.say, session.player.lock
    ship = session.player.ship
    if ship and ship.autopilot.phase and not session.map_open:
        session.apply(actions.FlyTo(None))
        say("Autopilot off", topic="autopilot")
    elif not isinstance(target, str):
        say("Lock on to a planet or moon first", topic="autopilot")
    elif not (ship or session.map_open):
        say("The autopilot is in the ship. Board it, or travel from the map", topic="autopilot")
    elif reason := session.apply(actions.FlyTo(target) if ship else actions.Travel(target)):
        say(f"Cannot go there: {reason}", "bad", "autopilot")
    else:
        session.map_open = False
        say(f"{'Setting off for' if ship else 'Welcome to'} {wording.name(target)}", topic="autopilot")


def lock(session: Session) -> None:
    ship = session.player.ship
    lock_on(session, pointed_at(session.sightings, ship.frame_id if ship else NO_FRAME))


def use(session: Session) -> None:
    if session.player.seated:
        session.apply(actions.Stand(behind=True))
    elif not (session.apply(actions.Sit()) or session.apply(actions.WorkHatch())):
        session.messages.say("Walk up to the pilot's seat, at the front of the ship", topic="seat")
    if session.player.seated:
        session.messages.withdraw("seat")
    session.let_go()


def draw_weapon(session: Session) -> None:
    if session.rig.riding:
        session.rig.ride(None)
    elif not session.player.seated:
        session.weapons.lift(session.game)


def loose(session: Session) -> None:
    weapons, drawn = session.weapons, session.weapons.aiming
    if weapons.loose(session.game):
        session.messages.cues.append(Cue(weapons.weapon(session.game).sound))
    elif drawn:
        session.messages.say("No shot: aim assist has no way there just now", topic="shot")


def toss(session: Session) -> None:
    session.weapons.last_shot = session.apply(actions.Fire("ball", TOSS_DRAW))[0]


def take(weapon: str, session: Session) -> None:
    session.weapons.take(weapon)


def take_own(session: Session) -> None:
    if not session.weapons.take_own(session.game):
        session.messages.say("This world has no projectile of its own; add a [[projectile]] to its file")


def toggle_ghosts(session: Session) -> None:
    shown = session.weapons.ghosts_shown = not session.weapons.ghosts_shown
    text = "Ghost arcs show where flat-world formulas would send each shot" if shown else "Ghost arcs are off"
    session.messages.say(text, topic="ghosts")


def adjust(notches: int, session: Session) -> None:
    if session.map_open:
        session.map_view.zoom(notches)
    elif session.peering:
        session.rig.telescope.zoom(notches)
    else:
        session.weapons.adjust(session.game, notches)


def ride(session: Session) -> None:
    shot = session.weapons.last_shot
    if shot is None or shot.expired:
        shot = None
        session.messages.say("Shoot something first, then ride along with it")
    session.rig.ride(None if session.rig.riding else shot)


def switch(
    title: str,
    is_on: Callable[[Ship], bool],
    action: Callable[[bool], actions.Action[None]],
    session: Session,
) -> None:
    if ship := session.game.ship:
        session.apply(action(not is_on(ship)))
        session.messages.say(f"{title} {'on' if is_on(ship) else 'off'}", topic=title)


def add_crew(session: Session) -> None:
    added = session.apply(actions.AddCrew())
    session.messages.say(f"{added.name} joins the crew" if added else "The crew is complete", topic="crew")


def switch_crew(session: Session) -> None:
    session.let_go()
    session.apply(actions.SwitchPlayer())
    alone = len(session.game.sim.players) == 1
    session.messages.say("Add crew first" if alone else f"You are {session.player.name}", topic="crew")


def release_rails(session: Session) -> None:
    if session.game.world.released_at is None:
        session.apply(actions.ReleaseRails())
        session.messages.say("Rails released: only gravity steers the planets now", "good")
    else:
        session.messages.say("The bodies already move freely. The menu can start the world afresh")


def go_home(session: Session) -> None:
    session.apply(actions.ReturnToStart())
    session.rig.ride(None)
    session.pacer.warp, session.map_open = 1, False


def pause(session: Session) -> None:
    session.pacer.paused = not session.pacer.paused


def step(session: Session) -> None:
    session.pacer.single_step()


def real_time(session: Session) -> None:
    session.pacer.warp, session.pacer.paused = 1, False


def torch(session: Session) -> None:
    session.torch = not session.torch


def toggle_zones(session: Session) -> None:
    session.zones_shown = not session.zones_shown


def toggle_map(session: Session) -> None:
    session.let_go(hover=True)
    session.map_open = not session.map_open
    if session.map_open:
        session.map_view.open(session.game)


def toggle_overlay(name: str, session: Session) -> None:
    """One that is turned on says what it shows."""
    map_view = session.map_view
    map_view.toggle(name)
    session.messages.withdraw("map")
    if name in map_view.overlays and name in LEGENDS:
        session.messages.say(LEGENDS[name], topic="map")
    if name == "turning" and name in map_view.overlays and not map_view.pair(session.game.sim):
        body = wording.name(session.game.world.bodies[map_view.focus].name)
        session.messages.say(f"{body} goes round nothing: focus on a planet or a moon", topic="map")
