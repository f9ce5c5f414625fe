"""Small worlds, and ways to look inside states and files."""

import gzip
import json

import numpy as np

from ballistics.kernels.vector import unit, vec
from docs.scripted_player import ScriptedPlayer
from orbits import parse_world
from orbits.game.actions import (
    AddCrew,
    Fire,
    FireSolved,
    FlyBurn,
    FlyTo,
    Hold,
    HoldHeading,
    LockOn,
    Look,
    ReleaseRails,
    ReturnToStart,
    SetCabinGravity,
    SetDamping,
    SetReaction,
    Sit,
    Stand,
    SwitchPlayer,
    Travel,
    WorkHatch,
)
from orbits.game.game import Game
from orbits.sim.state import saved_tables
from orbits.world.frames import local_point
from orbits.world.site import site_toward


def body(name, parent, radius, gravity, **keys):
    return {"name": name, "parent": parent, "radius": radius, "surface_gravity": gravity, **keys}


SUN = body("Sun", None, 1000, 150, star=True)
HOME = body("Home", "Sun", 90, 9.8, gravity_radius=220, day=300, orbit={"radius": 14000}, air={"wind": 3})
MOON = body("Moon", "Home", 25, 3, gravity_radius=60, orbit={"radius": 310, "inclination": 172})
FAR = body("Far", "Sun", 60, 6, orbit={"radius": 8600, "phase": 170})


def small_world(*bodies, **keys):
    """Without terrain or props, which makes it quick to build."""
    return parse_world({"body": list(bodies or (SUN, HOME, MOON, FAR)), **keys})


def lone_planet(radius, gravity=9.8, **keys):
    return small_world(body("Home", None, radius, gravity), **keys)


def act(game, action):
    return game.apply(game.active_player, action)


def bits(sim):
    """Every saved field of every record that lasts from tick to tick."""
    return {
        f"{title}.{name}": values.tobytes()
        for title, (table, records) in saved_tables(sim.state).items()
        for name, _, values in table.saved(records)
    }


def read_lines(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def write_lines(path, lines):
    path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode(), 1))


def run(script):
    return list(script)


def done(game):
    return {task.key for task in game.guide.tasks if task.done}


def on_ground(game, position=None):
    """A world position, by default the player's, in the axes of the start's body."""
    frame = game.world.frame(game.world.start.body, game.sim.time)
    return np.array(local_point(frame, vec(game.active_player.position if position is None else position)))


def stand_at(game, point):
    game.active_player.move_to(site_toward(game.world.start.body, unit(vec(point))))


def take_seat(game):
    """By walking, so that it is in the recording."""
    scripted, ship = ScriptedPlayer(game), game.ship
    for y in (-8.5, 1.1):
        run(scripted.walk_to(lambda: ship.frame, vec((0, y, 0)), within=0.25))
    assert act(game, Sit())


def eventful_game():
    """A game in which every action has been taken, left with much going on."""
    game = Game(small_world())
    act(game, Look(12.3456789, 4))
    act(game, Fire("volley", 0.4))
    act(game, FireSolved("ball", game.active_player.up * 5 + game.active_player.forward * 5))
    act(game, Hold(move=(0.5, 1), run=True, jump=True, turn=(0.2, 0, 0)))
    game.step(150)
    act(game, Travel("Moon"))
    game.step(20)
    act(game, ReturnToStart())
    act(game, AddCrew())
    take_seat(game)
    act(game, SetDamping(False))
    act(game, Hold(thrust=(0, 0.1, 1), torque=(0, 0, 0.1)))
    game.step(60)
    act(game, Hold())
    act(game, HoldHeading("prograde"))
    assert act(game, FlyBurn(game.sim.time + 30, (1, 0, 0))) is None
    game.step(5)
    act(game, LockOn("Moon"))
    act(game, FlyTo("Moon"))
    act(game, ReleaseRails())
    act(game, Stand())
    act(game, WorkHatch())
    act(game, SetReaction(False))
    act(game, SetCabinGravity(False))
    game.step(30)
    act(game, SetCabinGravity(True))
    act(game, Fire("ball", 0.1))
    act(game, SwitchPlayer())
    act(game, Look(0, 50))
    act(game, Fire("bow", 0.7))
    act(game, Hold(jet=(0, 0, 1)))
    game.step(25)
    return game
