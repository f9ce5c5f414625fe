"""A ship put in flight, with a pilot in its seat."""

import math

from ballistics.kernels.vector import vec
from orbits.app.play.session import Session
from orbits.game.game import Game
from orbits.sim.entities.ship import place_ship
from tests.app.playing import run, take_the_seat

GM, RADIUS, ORBIT = 80_000.0, 90.0, 160.0
SPEED = math.sqrt(GM / ORBIT)
HOME = {"name": "Home", "radius": RADIUS, "gm": GM}


def flying(world, offset, velocity, about="Home"):
    session = Session(Game(world))
    take_the_seat(session)
    frame = world.frame(about, session.game.sim.time)
    place_ship(session.game.ship, frame.origin + vec(offset), frame.velocity + vec(velocity))
    run(session, 0.2)
    return session


def orbit_of(session):
    return session.navigator.situation.orbit


def distance_to(session, name):
    game = session.game
    return math.dist(game.ship.position, game.world.position(name, game.sim.time))
