import itertools

import numpy as np
import pytest

from ballistics.kernels.vector import vec
from orbits import Site
from orbits.app.hud.labels import Labels
from orbits.app.hud.markers import markers
from orbits.app.hud.sheet import Rect, Sheet, Surface
from orbits.app.hud.style import INK
from orbits.app.play.bindings import Bindings
from orbits.app.play.session import Session
from orbits.app.play.trails import Forecaster
from orbits.flight.prediction import Prediction
from orbits.game.actions import LockOn
from orbits.game.game import Game
from orbits.sim.entities.handles import NO_FRAME
from tests.app.playing import face, run, tap

HOME = {"name": "Home", "radius": 100, "surface_gravity": 9}


@pytest.fixture
def sheet(display):
    surface = Surface(display.render2d)
    surface.fit(960, 540)
    yield Sheet(surface, 0)
    surface.root.remove_node()


@pytest.fixture
def under(make_world):
    """A session at the north pole of a still world, under bodies given by name, radius and position."""

    def under(*bodies, star=False, ship=False, **home):
        sky = [
            {"name": name, "radius": radius, "mass": 0, "position": list(at), "star": star}
            for name, radius, at in bodies
        ]
        start = {"body": "Home", "latitude": 90, "ship": ship, "range": False}
        return Session(Game(make_world(HOME | home, *sky, start=start)))

    return under


def shown(sheet, session, looking_at):
    """Each name on show, without its distance, and where it is."""
    face(session, np.array(looking_at, float))
    with sheet:
        markers(sheet, session, Bindings(), [])
    return {text.split("  ")[0]: rect for text, rect in sheet.words}


def test_labels_never_cover_one_another_a_panel_or_an_earlier_mark(sheet, session):
    panel, random, marks = Rect(400, 200, 120, 60), np.random.default_rng(0), [Rect(401, 201, 118, 58)]
    with sheet:
        labels = Labels(sheet, session.camera, [panel])
        for x, y, radius in random.uniform((0, 0, 2), (960, 540, 20), (300, 3)).tolist():
            if labels.put(
                x, y, "W" * random.integers(1, 12), INK, radius=radius, tag=x > y, leftward=y > 300
            ):
                # Less half a pixel, to which text is rounded.
                marks.append(Rect(x - radius + 0.5, y - radius + 0.5, 2 * radius - 1, 2 * radius - 1))
                assert not any(map(sheet.words[-1][1].overlaps, marks))
    rects = [rect for _, rect in sheet.words]
    assert 100 < len(rects) < 300
    assert not any(a.overlaps(b) for a, b in itertools.combinations(rects, 2))
    assert all(min(r.x, r.y) >= -0.5 and r.right <= 960.5 and r.bottom <= 540 for r in rects)


def test_a_point_is_placed_where_the_camera_projects_it(sheet, session):
    labels, camera, placed = Labels(sheet, session.camera), session.camera, 0
    for point in map(vec, np.random.default_rng(0).normal(camera.position, 9, (100, 3))):
        x, y = sheet.surface.from_picture(*camera.project(point) or (9, 9))
        assert labels.at(point) == (pytest.approx((x, y)) if Rect(0, 0, 960, 540).holds(x, y) else None)
        placed += labels.at(point) is not None
    assert placed > 5


def test_a_moon_in_the_speck_of_the_locked_planet_is_not_named(sheet, under):
    session = under(("Moon", 5, (40, 0, 9000)), ("Far", 30, (0, 0, 9200)), ("Other", 30, (2000, 0, 9000)))
    session.apply(LockOn("Far"))
    assert {"Moon", "Far", "Other"} & set(shown(sheet, session, (0, 0, 9200))) == {"Far", "Other"}


def test_two_stars_are_named_on_their_outer_sides_or_else_together(sheet, under):
    for way in (1, -1):
        session = under(("A", 200, (0, 500 * way, 9000)), ("B", 200, (0, -500 * way, 9000)), star=True)
        seen = shown(sheet, session, (600, 0, 9000))
        left, right = sorted(session.sightings[1:3], key=lambda star: star.x)
        x = [sheet.surface.from_picture(star.x, star.y)[0] for star in (left, right)]
        assert seen[left.name].right < x[0] < x[1] < seen[right.name].x
    session = under(("A", 400, (0, 50, 9000)), ("B", 200, (0, 0, 8000)), star=True)
    assert list(shown(sheet, session, (600, 0, 9000))) in (["A and B"], ["B and A"])


def test_names_show_through_the_glass_of_a_cabin_and_nothing_else_of_it(sheet, under):
    parked = under(ship=True).game.ship
    ways = {"Overhead": (0, 0, 1), "Window": (1, 0, 0.1), "Wall": (1, -1.4, 0.1), "Ahead": (0, 1, 0.1)}
    places = {name: parked.position + 9000 * parked.rotation.apply(way) for name, way in ways.items()}
    session = under(*((name, 30, at.tolist()) for name, at in places.items()), ship=True)
    session.player.move_to(session.game.ship)
    assert [name for name, at in places.items() if name in shown(sheet, session, at)] == ["Window", "Ahead"]


def test_a_roof_hides_a_name_and_the_lock_prefers_what_is_in_sight(sheet, under):
    roof = {"site": [90, 0, 12], "size": [2, 2, 0.2]}
    sky = ("Hidden", 30, (0, 0, 9000)), ("Beside", 30, (1800, 0, 9000))
    assert set(shown(sheet, under(*sky), (0, 0, 9000))) == {"Hidden", "Beside"}
    session = under(*sky, structure=[roof])
    assert set(shown(sheet, session, (0, 0, 9000))) == {"Beside"}
    tap(session, "lock")
    assert session.player.lock == "Beside"


def test_hills_hide_names_just_where_they_stop_a_ray(under):
    turns = np.radians(np.arange(0, 360, 15))
    sky = [(f"B{k}", 5, (9000 * np.cos(a), 9000 * np.sin(a), 300.0)) for k, a in enumerate(turns)]
    session = under(*sky, terrain={"hills": 30, "hill_size": 40})
    world, outcomes = session.game.world, set()
    sites = [Site("Home", 75, longitude) for longitude in range(0, 360, 20)]
    session.player.move_to(min(sites, key=lambda site: np.linalg.norm(world.locate(site, 0)[0])))
    eye = session.player.eye
    for index, (_, _, centre) in enumerate(sky, 1):
        face(session, np.array(centre))
        way = (centre - eye) / np.linalg.norm(centre - eye)
        radii = np.linalg.norm(points := eye + np.outer(range(90), way), axis=1)
        lowest = min(radii - world.ground("Home", points / radii[:, None])["radius"])
        if abs(lowest) > 0.3:
            sighting = session.sightings[index]
            outcomes.add((sighting.covered, sighting.hidden))
            assert (sighting.covered or sighting.hidden) == (lowest < 0)
    assert outcomes >= {(True, False), (False, False)}


def test_the_pointer_to_a_lock_keeps_out_from_under_panels_and_its_label_follows_it(
    sheet, under, monkeypatch
):
    session, panel, arrows = under(("Far", 30, (0, 0, 9000))), Rect(0, 150, 310, 390), []
    session.apply(LockOn("Far"))
    session.compose(0)
    monkeypatch.setattr("orbits.app.hud.markers.arrow", lambda _, x, y, *rest: arrows.append((x, y)))
    session.sightings = [one._replace(x=-9.0, y=-4.0, ahead=True) for one in session.sightings]
    with sheet:
        markers(sheet, session, Bindings(), [panel])
    ((x, y),), label = arrows, next(rect for text, rect in sheet.words if text.startswith("Far"))
    assert panel.right + 9 < x < panel.right + 30 and x < label.x < x + 40 and abs(label.y - y) < 40


def test_on_the_map_the_lock_s_label_gives_way_to_the_player(sheet, under):
    session = under(("Near", 5, (0, 0, 130)))
    session.apply(LockOn("Near"))
    tap(session, "map")
    run(session, 1.5)
    lock = next(one for one in session.sightings if one.name == "Near")
    x, y = session.camera.project(vec(session.player.position))
    session.sightings = [lock._replace(x=x - 0.2, y=y + 0.05)]
    with sheet:
        markers(sheet, session, Bindings(), [])
    assert {"You", "Near"} <= {text.split("  ")[0] for text, _ in sheet.words}


@pytest.mark.parametrize("cut_short", [False, True])
def test_a_path_whose_prediction_ran_out_of_steps_says_that_it_goes_on(sheet, under, cut_short):
    session, points = under(), np.array([(0.0, 0, 102), (0, 0, 300)])
    flight = Prediction(points, np.array([0.0, 5]), None, None, cut_short)
    face(session, points[1] + (20, 0, 0))
    session.weapons.forecast = Forecaster().shot(session.game.sim, flight, 0, NO_FRAME)
    with sheet:
        markers(sheet, session, Bindings(), [])
    assert ("the path goes on" in dict(sheet.words)) == cut_short
