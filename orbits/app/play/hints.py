"""The keys that are worth showing at this moment."""

from typing import NamedTuple

from ballistics.kernels.vector import Vec, dot, unit, vec
from orbits.app.play import readouts, wording
from orbits.app.play.session import Session, in_flight
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.player import Player

MOVE = "forward left back right"
DUSK = -0.2
"""The sine of a star's elevation, below which it is dark."""


class Hint(NamedTuple):
    actions: str
    """Separated by spaces. A word in capitals is a gesture of the mouse, or a gamepad's stand-in."""
    text: str


ON_A_PAD = {
    Hint("DRAG", "turn"): [Hint("MOUSE", "turn")],
    Hint("help", "all keys"): [Hint("quick_menu", "all controls")],
    Hint("finder telescope log", "find, spy, log"): [
        Hint("finder telescope", "find, spy"),
        Hint("log", "log"),
    ],
}


def hints(session: Session, pad: bool = False) -> list[Hint]:
    return [row for hint in _usual(session) for row in (ON_A_PAD.get(hint, [hint]) if pad else [hint])]


def _usual(session: Session) -> list[Hint]:
    if session.map_open:
        return _on_the_map(session)
    if session.replay:
        return [
            Hint("slower faster", "speed"),
            Hint("pause", "pause"),
            Hint("camera", "camera"),
            Hint("map", "map"),
        ]
    if session.peering:
        rows = [
            Hint("WHEEL", "zoom"),
            Hint("finder", "signal finder"),
            Hint("lock", "lock on"),
            Hint("pin", "pin"),
        ]
        return [*rows, Hint("telescope", "lower the telescope")]
    if session.rig.riding:
        return [Hint("slower faster", "time warp"), Hint("ride", "back to you")]
    rows = _flying(session) if session.player.seated else _in_the_suit(session)
    if session.game.world.level.landmarks and len(rows) < 7:
        rows.append(Hint("finder telescope log", "find, spy, log"))
    return [*rows, Hint("map", "map"), Hint("help", "all keys")]


def status(session: Session) -> str:
    """What the player is doing, in a word or two."""
    player = session.player
    if ship := player.ship:
        return "wrecked" if ship.wrecked else "landed" if ship.grounded else "in flight"
    return "on foot" if player.grounded else "jetpack" if session.jetting else "in the air"


def _on_the_map(session: Session) -> list[Hint]:
    rows = [Hint("DRAG", "turn"), Hint("WHEEL", "zoom"), Hint("focus RIGHT-CLICK", "focus")]
    if not session.replay:
        rows.append(Hint("lock_focus CLICK", "lock on"))
        rows.append(Hint("autopilot DOUBLE-CLICK", "fly there" if session.player.ship else "travel"))
        if session.player.ship and session.course:
            rows.append(Hint("place_burn", "place a burn"))
        rows += [Hint("rewind", "before the collision")] * bool(session.collisions.checkpoints)
    return [*rows, Hint("pin", "pin"), Hint("whole_system", "whole system"), Hint("map", "close")]


def _flying(session: Session) -> list[Hint]:
    ship, locked = session.player.flown_ship, session.player.lock is not None
    if ship and ship.wrecked:
        rows = []
    elif ship and ship.autopilot.phase:
        rows = [Hint("slower faster", "time warp"), Hint("autopilot", "autopilot off")]
    else:
        rows = (
            [Hint("jump", "lift off")]
            if ship and ship.landed
            else [
                Hint(MOVE, "thrust"),
                Hint("jump sink", "up, down"),
                Hint("roll_left roll_right", "roll"),
                _match(session),
                Hint("hold_prograde hold_retrograde", "pro-, retrograde"),
                Hint("hold_level", "level; orbit cues"),
            ]
        )
        rows.append(Hint("autopilot", "autopilot") if locked else Hint("lock", "lock on"))
    return [*rows, Hint("camera", "camera"), Hint("use", "stand up")]


def _match(session: Session) -> Hint:
    return Hint("match", f"keep pace with {wording.name(readouts.matched(session.traveller))}")


def _in_the_suit(session: Session) -> list[Hint]:
    player, shot = session.player, session.weapons.last_shot
    if session.weapons.aiming:
        return [Hint("fire", "let go to fire"), Hint("WHEEL", "power"), Hint("assist", "aim assist")]
    if player.ship:
        rows = [
            Hint("cabin_gravity", "cabin gravity"),
            Hint("reaction", "reaction"),
            Hint("add_crew switch_crew", "add, switch crew"),
            Hint("toss", "toss a ball"),
        ]
    elif session.jetting:
        rows = [
            Hint(MOVE, "jets"),
            Hint("jump sink", "up, down"),
            Hint("run", "full jets"),
            Hint("lock", "lock on, or off" if player.lock else "lock on"),
            _match(session),
            Hint("home", "back to the start"),
        ]
    else:
        rows = [
            Hint(MOVE, "walk"),
            Hint("run", "run"),
            Hint("jump", "jump; hold to fly"),
            Hint("fire", "hold to aim"),
            Hint("camera", "camera"),
            *[Hint("zones", "show gravity")]
            * bool(player.body and player.sim.world.body(player.body).spec.zone),
            *[Hint("lock", "lock off")] * (session.shown_lock != NO_FRAME),
            *[Hint("torch", "torch")] * (session.torch or _is_night(player)),
        ]
    return [Hint("ride", "ride the shot")] * bool(in_flight(shot)) + rows


def _is_night(player: Player) -> bool:
    centres, here = player.sim.body_positions.tolist(), vec(player.position)
    # In a zone, the player's own up says nothing of the sky.
    up = unit(here - Vec(*centres[player.dominant_id])) if player.body else vec(player.up)
    stars = (Vec(*centres[body.index]) for body in player.sim.world.bodies if body.star)
    return all(dot(unit(star - here), up) < DUSK for star in stars)
