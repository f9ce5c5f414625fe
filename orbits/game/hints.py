"""Advice that fits the moment. It names actions in braces, and the app puts their keys in."""

import math

from ballistics.kernels.vector import dot, norm, unit, vec
from orbits.errors import plain
from orbits.game.state import GameState
from orbits.sim.entities.player import Player
from orbits.sim.entities.ship import Ship
from orbits.world.bodies import Body

FIRST_STEPS = 3.0
NEAR_RUNNERS = 30.0
NEAR_HATCH = 9.0
NEAR_TARGETS = 200.0
LAP_BEGUN = 0.07


def hint_for(game: GameState, player: Player) -> str:
    left = [task.key for task in game.guide.tasks if not task.done]
    if ship := player.ship:
        return _in_the_seat(game, ship, left) if player.seated else _in_the_cabin(ship, left)
    lock = player.lock
    if isinstance(lock, str) and lock != player.body and not game.world.body(lock).star and _is_high(player):
        how = "face it and jet with {forward}. Hold {match} to stop your drift, and to brake."
        return f"To reach {_name(lock)}, " + how
    if player.body is None:
        return "Adrift. Hold {match} to stop beside the nearest body. {lock} picks another; {home} goes home."
    return _on_a_body(game, player, game.world.body(player.body), left)


def _name(name: str | None) -> str:
    """A body's name, safe from the filling in of braces."""
    return plain(name or "").replace("{", "{{").replace("}", "}}")


def _is_high(player: Player) -> bool:
    if player.body is None:
        return True
    radius = player.sim.world.body(player.body).radius
    return not player.grounded and norm(player.local_position) > 1.25 * radius


def _in_the_seat(game: GameState, ship: Ship, left: list[str]) -> str:
    if ship.wrecked:
        return "Next time, hold {match} to slow down before you touch the ground."
    if "cabin" in left and not ship.landed and (ship.autopilot.phase or ship.body is None):
        return "The ship will fly on by itself: stand up with {use} and walk about."
    if ship.autopilot.phase:
        return f"Flying to {_name(ship.autopilot.destination)}. " + "{faster} speeds up time."
    if "moon" in left:
        return _lock_advice(game) + " Then {autopilot} flies you there."
    if ship.landed:
        return "Hold {jump} to lift off, or lock on ({lock}) and press {autopilot}. {use} leaves the seat."
    return "Thrust with {forward} {left} {back} {right}, {jump} and {sink}. Hold {match} to come to rest."


def _in_the_cabin(ship: Ship, left: list[str]) -> str:
    if not ship.landed and "cabin" in left:
        return "Walk about: the floor is down, whatever the ship does. Mind the open hatch."
    return "The pilot's seat is at the front: {use} sits down."


def _on_a_body(game: GameState, player: Player, body: Body, left: list[str]) -> str:
    sim, guide, turret = game.sim, game.guide, game.range.turret
    here, lapping = player.local_position, "lap" in left and guide.lap_share(player) > LAP_BEGUN
    if not (sim.projectiles or _is_high(player)) and max(each.walked for each in sim.players) < FIRST_STEPS:
        return "Walk with {forward} {left} {back} {right} and look with {MOUSE}. {help} lists the rest."
    if "targets" in left and (target := guide.targets.nearest_left(vec(player.position), NEAR_TARGETS)):
        zones = " {zones} shows the gravity on the way." * bool(game.world.level.zones)
        return f"The nearest target left is {_name(target.name)}, {target.distance:.0f} m away." + zones
    if turret and turret.state.reload:
        return "The turret aims where you are going. Change course, or get out of its reach."
    if "orbit" in left and guide.orbit_share > 0.25:
        return f"That shot is {guide.orbit_share:.0%} of the way round. {{ride}} rides with it."
    if "orbit" in left and _is_high(player):
        return _orbit_advice(player, body)
    if "moon" in left and _is_high(player):
        return (
            "Hold {match} to brake, and let go to come down." if body in guide.moons else _lock_advice(game)
        )
    ship = game.ship if {"cabin", "moon"} & set(left) else None
    if ship and math.dist(ship.position, player.position) < NEAR_HATCH:
        return "Walk up the ramp at the back of the ship to go aboard."
    if lapping and player.controls.move.any():
        faster = "" if player.controls.run else " {run} runs."
        return f"You are {guide.lap_share(player):.0%} of the way round {_name(body.name)}." + faster
    start = game.world.start if "runner" in left and body is guide.home else None
    if start and math.dist(unit(here), start.up) * body.radius < NEAR_RUNNERS:
        return "Hold {fire} to draw the bow, and let go ahead of a running target. {assist} helps you aim."
    return _what_next(game, left)


def _what_next(game: GameState, left: list[str]) -> str:
    """The list goes on from what was done last, so that a task which is skipped does not hide the rest."""
    order, done = list(_NEXT), game.guide.progress.done
    later = order[order.index(done[-1]) :] if done and done[-1] in order else []
    finished = "That is the whole list. Open the map with {map} and see where else you can go."
    return next((_NEXT[key] for key in later + order if key in left), finished)


def _lock_advice(game: GameState) -> str:
    how = "{lock} while you look at it, or click it in the map ({map})."
    return f"Lock on to {_name(game.guide.moons[0].name)}: " + how


def _orbit_advice(player: Player, body: Body) -> str:
    centre = player.sim.frame(player.dominant_id)
    arm = vec(player.position) - centre.origin
    if norm(arm) < body.radius + 0.8 * body.air_height:
        return "Keep holding {jump}: an orbit must be above the air."
    climb = dot(vec(player.velocity) - centre.velocity, unit(arm))
    steady = "Hold {match} to hover. " if abs(climb) > 2 else ""
    return steady + f"A level shot at {math.sqrt(body.gm / norm(arm)):.0f} m/s goes into orbit from here."


_NEXT = {
    "targets": "There are targets left, far from here. The map ({map}) takes you to other bodies.",
    "lap": "Pick a direction and keep going: it is a small world. {run} runs.",
    "runner": "The running targets are at the start, and {home} takes you there.",
    "orbit": "Hold {jump} to jet high above the ground, then shoot level, at just the right speed.",
    "moon": "Fly to a moon: take the ship, or hold {jump} to go by jetpack.",
    "cabin": "Take the ship up, leave the seat with {use}, and walk about. {home} takes you back to it.",
    "planet": "With the launcher ({launcher}) and aim assist ({assist}), point at a planet in the sky.",
    "rails": "{release} hands the planets over to their own gravity. Watch them in the map ({map}).",
}
