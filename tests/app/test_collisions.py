"""A collision as a player meets it: the countdown, the warp, the rewind, and the picture."""

import math
import threading

import numpy as np
import pytest

from ballistics.kernels.vector import Vec, vec
from orbits import InputError, Site, predict
from orbits.app.display import take_picture
from orbits.app.painter import Painter
from orbits.app.play.session import Session
from orbits.app.play.session_files import SessionFiles
from orbits.app.play.trails import Forecaster
from orbits.app.scene import Scene
from orbits.app.scene.planets.body import BodyView
from orbits.game.game import Game
from orbits.sim.entities.ship import place_ship
from tests.app.playing import run, tap
from tests.game.helpers import bits

GREEN = {"look": {"colours": ["#30a040"]}}
PLANET = {"name": "Home", "radius": 50, "surface_gravity": 5, **GREEN}
FALL = math.sqrt(900**3 / 50_000) * (math.sqrt(1 / 9 * 8 / 9) + math.acos(1 / 3))
"""Seconds for two such planets, at rest 900 m apart, to touch."""


def told(session):
    return "\n".join(map(" ".join, session.collisions.bulletins(session.player, can_rewind=True)))


@pytest.fixture
def twins(make_world):
    far = {"name": "Far", "radius": 5, "mass": 0, "position": [0, 1e5, 0]}
    world = make_world(
        PLANET, PLANET | {"name": "Twin", "position": [0, 0, -900]}, far, start={"range": False}
    )
    return Session(Game(world))


def test_a_collision_is_counted_down_and_comes_at_real_time(twins):
    run(twins, 0.2)
    assert told(twins) == ""
    tap(twins, "release")
    run(twins, 0.5)
    left = math.ceil(FALL - 0.5)
    assert f"Twin will hit Home in {left // 60}:{left % 60:02}. The ground here will melt." in told(twins)
    tap(twins, *["faster"] * 6)
    rates = []
    while not twins.game.world.mergers:
        rates.append(twins.pacer.rate)
        run(twins, 0, fps=5)
    assert max(rates) == 100 and rates[-20:] == [1] * 20 and len(rates) < 80
    assert twins.pacer.warp == 1 and not twins.pacer.paused
    assert "and merged. The ground melted, and you were carried clear. {rewind}" in told(twins)


def test_the_map_keeps_its_focus_through_a_merger(twins):
    tap(twins, "release", "map", *["faster"] * 6)
    twins.map_view.focus_on(twins.game, 2)
    run(twins, 15, fps=5)
    assert twins.game.world.mergers and twins.game.world.bodies[twins.map_view.focus].name == "Far"


def test_rewinding_goes_back_through_one_collision_after_another(make_world):
    stones = [
        {"name": name, "radius": 5, "surface_gravity": 1, "position": [0, 0, height]}
        for name, height in (("First", 300), ("Second", -500))
    ]
    files = SessionFiles(Session(Game(make_world(PLANET, *stones, motion="free"))))
    with pytest.raises(InputError, match="no collision to rewind to"):
        files.rewind()
    run(files.session, 115, fps=4)
    ended = files.session.game
    first, second = ended.world.mergers
    files.rewind()
    game = files.session.game
    assert game.world.mergers == (first,) and game.sim.time == pytest.approx(second.time - 20, abs=0.3)
    game.step(ended.sim.ticks - game.sim.ticks)
    assert bits(game.sim) == bits(ended.sim)
    files.rewind()
    assert not files.session.game.world.mergers
    assert files.session.game.sim.time == pytest.approx(first.time - 20, abs=0.3)


def test_one_rewind_goes_back_past_collisions_that_came_together(make_world):
    stones = [
        {"name": name, "radius": 5, "surface_gravity": 1, "position": [0, 0, height]}
        for name, height in (("First", 70), ("Second", -75))
    ]
    files = SessionFiles(Session(Game(make_world(PLANET, *stones, motion="free"))))
    run(files.session, 5, fps=10)
    first, second = files.session.game.world.mergers
    assert 0.2 < second.time - first.time < 1
    files.rewind()
    assert not files.session.game.world.mergers


def pictures(display, session):
    painter = Painter(Scene(display.win, session.game.world, "low"))

    def picture():
        session.compose(0.0)
        painter.draw(session)
        return take_picture(display).astype(int)

    return painter.scene, picture


def fiery(picture):
    """The share of it that is red, orange or yellow."""
    return np.mean((picture[..., 0] > 170) & (picture[..., 0] > picture[..., 2] + 70))


def test_the_survivor_glows_and_then_cools(display, twins):
    scene, picture = pictures(display, twins)
    tap(twins, "release")
    shares = []
    for time in (FALL - 3, FALL + 5, FALL + 300):
        while twins.game.sim.time < time:
            twins.pacer.warp = 100 if time - twins.game.sim.time > 30 else 5
            twins.advance(0.25)
        shares.append(fiery(picture()[:150, 100:170]))
    scene.close()
    assert shares[0] < 0.02 and shares[1] > 0.2 and shares[2] < 0.02


def test_a_wreck_lies_in_pieces_after_the_crew_has_a_new_ship(display, make_world):
    session = Session(Game(make_world(PLANET, start={"range": False})))
    scene, picture = pictures(display, session)
    ship, world = session.game.ship, session.game.world
    session.player.move_to(ship)
    above = vec(world.locate(Site("Home", 60, 180, 20), 0)[0])
    place_ship(ship, above, -above / 2)
    run(session, 1)
    picture()
    assert ship.wrecked and "there is a new one at the start" in told(session)
    assert math.dist(session.camera.position, ship.position) > 2
    assert scene.root.find("**/ship").is_empty()
    run(session, 3)
    picture()
    pieces = np.array([piece.get_pos() for piece in scene.root.find_all_matches("**/wreck/mesh")])
    assert not ship.wrecked and not scene.root.find("**/ship").is_empty()
    assert np.ptp(pieces[:, :2], axis=0).min() > 10
    scene.close()


def test_the_map_ends_the_paths_of_two_bodies_where_they_touch(twins):
    tap(twins, "release", "map")
    twins.compose(1.0, wait=True)
    home, twin = (trail.points for trail in twins.trails[:2])
    assert math.dist(home[-1], twin[-1]) == pytest.approx(100)


def test_the_frame_of_an_impact_builds_no_ground(display, twins, monkeypatch):
    scene, picture = pictures(display, twins)
    tap(twins, "release", *["faster"] * 6)
    while not twins.collisions.imminent:
        twins.advance(0.1)
    picture()
    built, build = [], BodyView.__init__

    def noted(view, parent, world, body):
        built.extend([body.name] * (threading.current_thread() is threading.main_thread()))
        build(view, parent, world, body)

    monkeypatch.setattr(BodyView, "__init__", noted)
    while not twins.game.world.mergers:
        twins.advance(0.25)
    picture()
    scene.close()
    assert "Home" not in built


def test_a_rewind_keeps_the_maps_focus_and_a_merger_the_tracked_place(make_world):
    far = {"name": "Far", "radius": 5, "mass": 0, "position": [0, 1e5, 0]}
    twin, cairn = PLANET | {"name": "Twin", "position": [0, 0, -130]}, [{"name": "Cairn", "site": [0, 0]}]
    files = SessionFiles(Session(Game(make_world(PLANET, twin, far | {"landmark": cairn}, motion="free"))))
    session = files.session
    (session.expedition.tracked,) = session.game.world.level.landmarks
    session.map_view.focus_on(session.game, 2)
    run(session, 8, fps=4)
    assert session.expedition.tracked in session.game.world.level.landmarks and session.game.world.mergers
    files.rewind()
    assert files.session.game.world.bodies[files.session.map_view.focus].name == "Far"


def test_a_path_does_not_end_on_a_body_that_will_have_merged(make_world):
    """The stone would come out at the far side, where the ship is bound."""
    heavy = {"name": "Home", "radius": 50, "surface_gravity": 1e-3}
    stone = {"name": "Stone", "radius": 20, "mass": 0, "position": [0, 0, 270], "velocity": [0, 0, -20]}
    game = Game(world := make_world(heavy, stone, motion="free", start={"range": False}))

    def course(speed, height):
        place_ship(game.ship, Vec(speed * 30, 0.0, height), Vec(-speed, 0.0, 0.0))
        return Forecaster().coast(game.ship, 0)

    beyond = course(20.0, -330.0)
    assert predict(world, game.ship.position, game.ship.velocity, duration=60).hit.body == "Stone"
    assert beyond.landing is None and 10 < beyond.coast.end < 30
    assert course(20.0, 3000.0).coast.end >= 180
