"""Advice that fits the moment. It names actions in braces, and the app puts their keys in.

Each hint is one step, which works if it is taken at its word and a second late. The next then replaces it.
"""

import math
from collections.abc import Container

from ballistics.kernels.vector import Vec, across, dot, norm, unit, vec
from orbits.errors import plain
from orbits.game.guide import LONGEST_WALK, can_be_lapped, planet_of
from orbits.game.jetpack import ceiling
from orbits.game.orbit_shot import LEVEL_DEG, lowest_orbit, orbit_shot
from orbits.game.state import GameState
from orbits.sim.entities.player import Player
from orbits.sim.entities.ship import Ship
from orbits.sim.physics.clinging import FAINTEST_DOWN
from orbits.sim.physics.player_controls import JET_ACCELERATION
from orbits.world.bodies import Body

FIRST_STEPS = 3.0
NEAR_RUNNERS = 30.0
NEAR_HATCH = 9.0
NEAR_TARGETS = 200.0
LAP_BEGUN = 0.07
ORBIT_HEADROOM = 1.22
"""A shot into orbit is advised from this many times the lowest orbit, or else from the jetpack's ceiling."""
HOVERING, SOFT_LANDING = 1.0, 10.0
"""In m/s."""
REACTION_SECONDS = 2.0
ABOVE_THE_HILLS = math.sin(math.radians(15))


def hint_for(game: GameState, player: Player, done_before: Container[str] = ()) -> str:
    """`done_before` has the keys of the tasks that were done in other games."""
    left = [task.key for task in game.guide.tasks if not (task.done or task.key in done_before)]
    if ship := player.ship:
        return _in_the_seat(game, player, ship, left) if player.seated else _in_the_cabin(ship, left)
    lock = player.lock
    if isinstance(lock, str) and lock != player.body and not game.world.body(lock).star and _is_high(player):
        return _on_the_way(player, game.world.body(lock))
    if player.body is None:
        return "Adrift. Look at somewhere to go, and lock on with {lock}. Or {home} takes you to the start."
    return _on_a_body(game, player, game.world.body(player.body), left)


def _name(name: str | None) -> str:
    """A body's name, safe from the filling in of braces."""
    return plain(name or "").replace("{", "{{").replace("}", "}}")


def _is_high(player: Player) -> bool:
    if player.body is None:
        return True
    body = player.sim.world.body(player.body)
    height = min(0.25 * body.radius, 40.0) + max(player.sim.world.usual_grounds[body.index] - body.radius, 0)
    floating = body.surface_gravity < FAINTEST_DOWN
    return not player.grounded and (floating or norm(player.local_position) > body.radius + height)


def _relative_to(player: Player, body: Body) -> tuple[Vec, Vec]:
    """The player's position and velocity."""
    sim = player.sim
    return (
        vec(player.position - sim.body_positions[body.index]),
        vec(player.velocity - sim.body_velocities[body.index]),
    )


def _in_the_seat(game: GameState, player: Player, ship: Ship, left: list[str]) -> str:
    elsewhere = isinstance(ship.lock, str) and ship.body not in (None, ship.lock)
    if ship.wrecked:
        first = "lock on to where you land, and " * elsewhere
        return f"Next time, {first}hold {{match}} to slow down before you touch the ground."
    if ship.autopilot.hold:
        return "Follow the cues over the toolbar. {camera} shows the ground below, and {map} your orbit."
    if "cabin" in left and not ship.landed and (ship.autopilot.phase or ship.body is None):
        return "The ship will fly on by itself: stand up with {use} and walk about."
    if ship.autopilot.phase:
        return f"Flying to {_name(ship.autopilot.destination)}. " + "{faster} speeds up time."
    if "moon" in left:
        if ship.grounded and game.guide.counts_as_moon(ship.body):
            return "You are down. Let the ship settle."
        moon = next((moon for moon in game.guide.moons if moon.name == ship.lock != ship.landed), None)
        return f"{{autopilot}} flies you to {_name(moon.name)}." if moon else _lock_advice(game, player)
    if "cabin" in left:
        return "Hold {jump} to lift off, and keep climbing until you are in open space."
    if ship.landed:
        return "{use} leaves the seat. To fly on, hold {jump}, or lock on ({lock}) and press {autopilot}."
    stop = "keep pace with your lock" if elsewhere else "come to rest"
    flying = "Thrust with {forward} {left} {back} {right}, {jump} and {sink}. Hold {match} to " + f"{stop}."
    return flying + " {home} takes you to the start." * bool(left)


def _in_the_cabin(ship: Ship, left: list[str]) -> str:
    if not ship.landed and "cabin" in left:
        return "Walk about: the floor is down, whatever the ship does."
    if not ship.landed:
        return "The pilot's seat is at the front, and the hatch at the back. {use} works either."
    if {"cabin", "moon"} & set(left):
        return "The pilot's seat is at the front: {use} sits down."
    return "Walk down the ramp at the back to go outside. The pilot's seat is at the front."


def _on_the_way(player: Player, goal: Body) -> str:
    """By jetpack, to the locked body."""
    name, (arm, motion) = _name(goal.name), _relative_to(player, goal)
    way, gap = -unit(arm), norm(arm) - goal.radius
    closing, drift = dot(motion, way), norm(across(motion, way))
    if player.body:
        here = player.sim.world.body(player.body)
        centre = -_relative_to(player, here)[0]
        if 0 < dot(centre, way) < gap and norm(across(centre, way)) < 1.3 * here.radius:
            return f"{_name(here.name)} hides {name}. Hold {{jump}}, and go round with {{forward}}."
    if closing * REACTION_SECONDS + closing * abs(closing) / JET_ACCELERATION > gap:
        return f"{name} is coming up fast. Hold {{match}} to brake."
    if drift > 6 + 0.5 * closing:
        return f"You are drifting wide of {name}. Hold {{match}} to stop."
    return f"To reach {name}, face it and hold {{forward}}."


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
    share = guide.orbit_share if "orbit" in left else None
    if share is not None and (share > 0.25 or _is_high(player) or _has_shot_aloft(game, player, body)):
        return (
            f"That shot is {share:.0%} of the way round."
            + " {ride} rides with it, and {faster} speeds up time."
        )
    if _is_high(player) and not player.zoned:
        return _aloft(game, player, body, left)
    ship = game.ship if {"cabin", "moon"} & set(left) else None
    if ship and ship.landed and math.dist(ship.position, player.position) < NEAR_HATCH:
        return "Walk up the ramp at the back of the ship to go aboard."
    if lapping and player.controls.move.any():
        faster = "" if player.controls.run else " {run} runs."
        return f"You are {guide.lap_share(player):.0%} of the way round {_name(body.name)}." + faster
    start = game.world.start if "runner" in left and body is guide.home else None
    if start and math.dist(unit(here), start.up) * body.radius < NEAR_RUNNERS:
        return "Turn on aim assist ({assist}) and point at a running target. Hold {fire} to draw, and let go."
    return _what_next(game, player, left)


def _has_shot_aloft(game: GameState, player: Player, body: Body) -> bool:
    """One that is high enough to be in orbit."""
    sim, shots, lowest = game.sim, game.guide.progress.shots, lowest_orbit(player, body)
    places = (sim.projectiles[index].position for index, shot in shots.items() if shot.circuit)
    return any(math.dist(at, sim.body_positions[body.index]) > lowest for at in places)


def _aloft(game: GameState, player: Player, body: Body, left: list[str]) -> str:
    (arm, motion), weightless = _relative_to(player, body), body.surface_gravity < FAINTEST_DOWN
    if not (weightless or ("moon" in left and game.guide.counts_as_moon(body.name))):
        if "orbit" in left:
            return _orbit_advice(game, player, body)
        if "moon" in left and (player.lock != body.name or player.controls.jump):
            return _lock_advice(game, player)
    wide = dot(unit(motion), unit(arm)) > -0.9
    if player.lock == body.name and norm(motion) > SOFT_LANDING and wide:
        return f"Hold {{match}} to brake, or you will miss {_name(body.name)}."
    if weightless:
        return f"{_name(body.name)} has no pull. Hold {{sink}} to come down, and your boots will cling to it."
    return "Let go of the jets to come down. {sink} is quicker."


def _orbit_advice(game: GameState, player: Player, body: Body) -> str:
    (arm, motion), lowest = _relative_to(player, body), lowest_orbit(player, body)
    if norm(arm) < min(ORBIT_HEADROOM * lowest, 0.97 * ceiling(body)):
        what, far = "air" if body.air_height else "hills", body.radius > LONGEST_WALK
        return f"Keep holding {{jump}}: an orbit must clear the {what}." + " {faster} speeds up time." * far
    if norm(arm) > 1.08 * ceiling(body):
        return "That is too high for an orbit. Let go of the jets to come down a little."
    if player.lock not in (None, body.name):
        return f"Look at {_name(body.name)} and lock on ({{lock}}), so that you can hover over it."
    if abs(dot(motion, unit(arm))) > HOVERING or not any(player.firing):
        return "That is high enough. Let go of {jump}, and hold {match} to hover."
    if abs(pitch := player.pitch_deg) > LEVEL_DEG:
        return f"Keep hovering, and look {abs(pitch):.0f}° {'down' if pitch > 0 else 'up'} to aim level."
    if not (shot := orbit_shot(player, body, game.weapons.values())):
        return "No weapon has the right speed for an orbit from here. Try another height, or another body."
    return (
        f"Keep hovering. Take the {shot.weapon.name} ({{{shot.weapon.name}}}) with assist off ({{assist}}), "
        f"and set {shot.speed:.1f} m/s ({{less}} {{more}}). Hold {{fire}}, and let go at “into orbit”."
    )


def _what_next(game: GameState, player: Player, left: list[str]) -> str:
    """The list goes on from what was done last, so that a task which is skipped does not hide the rest."""
    order, done = list(_NEXT), game.guide.progress.done
    later = order[order.index(done[-1]) :] if done and done[-1] in order else []
    key = next((key for key in later + order if key in left), None)
    if key == "planet" and (planet := _planet_overhead(game, player)):
        how = "Take the launcher ({launcher}), turn on aim assist ({assist}), and point at "
        return how + f"{_name(planet.name)} in the sky. When it finds a way, press {{fire}}."
    body = game.world.body(player.body or "")
    if key == "planet" and planet_of(body) is not body:
        return f"{_NEXT[key]} {_name(planet_of(body).name)} is too near to count."
    if key in ("lap", "orbit") and body is not game.guide.home and not _suits(key, body):
        task = "walk round" if key == "lap" else "shoot into orbit from"
        return f"{_name(body.name)} is no place to {task}. {{home}} takes you to the start."
    if key == "cabin" and game.ship and not (game.ship.landed and game.ship.landed == player.body):
        return "To walk about in a flying ship, first get back to it: {home} takes you both to the start."
    if key == "moon" and not game.ship:
        return "Fly to a moon: hold {jump} to go by jetpack."
    if not key and game.world.level.landmarks:
        return "That is the whole list. Now listen for landmarks with {finder}; {log} opens your log."
    return _NEXT.get(key or "", "That is the whole list. The map ({map}) shows where else you can go.")


def _suits(key: str, body: Body) -> bool:
    return (
        can_be_lapped(body)
        if key == "lap"
        else FAINTEST_DOWN <= body.surface_gravity < 0.9 * JET_ACCELERATION
    )


def _planet_overhead(game: GameState, player: Player) -> Body | None:
    """The nearest other planet that is well above the horizon."""
    here = game.world.body(player.body or "")
    up = unit(_relative_to(player, here)[0])
    planets = (body for body in game.world.bodies if planet_of(body) is body is not planet_of(here))
    ways = {body.name: -_relative_to(player, body)[0] for body in planets if not body.star}
    risen = [name for name, way in ways.items() if dot(unit(way), up) > ABOVE_THE_HILLS]
    return game.world.body(min(risen, key=lambda name: norm(ways[name]))) if risen else None


def _lock_advice(game: GameState, player: Player) -> str:
    how = "{lock} while you look at it, or click it in the map ({map})."
    moon = min(
        game.guide.moons,
        key=lambda moon: (not game.guide.counts_as_moon(moon.name), norm(_relative_to(player, moon)[0])),
    )
    if not game.guide.counts_as_moon(moon.name):
        return "Travel from the map is no landing. Fly well clear of this moon, and come down on it again."
    return f"Lock on to {_name(moon.name)}: " + how


_NEXT = {
    "targets": "There are targets left, far from here. The map ({map}) takes you to other bodies.",
    "lap": "Pick a direction and keep going: it is a small world. {run} runs.",
    "runner": "The running targets are at the start, and {home} takes you there.",
    "orbit": "To put an arrow in orbit, first hold {jump} to jet high above the ground.",
    "moon": "Fly to a moon: take the ship, or hold {jump} to go by jetpack.",
    "cabin": "Take the ship up, stand up ({use}), and walk about. {home} returns it and you to the start.",
    "planet": "No other planet is high in the sky. Walk on until one rises, or speed up time with {faster}.",
    "rails": "{release} hands the planets over to their own gravity. Watch them in the map ({map}).",
}
