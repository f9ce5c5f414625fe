"""The instruments, as they are drawn."""

import itertools
import math

import pytest

from ballistics.kernels.vector import X_AXIS, Y_AXIS, Vec
from orbits.app.hud import navball
from orbits.app.hud.flight_panels import cue_panel
from orbits.app.pictures import Studio
from orbits.app.play import burn_handles
from orbits.app.play.bindings import Bindings
from orbits.app.play.flying.burns import Burn
from orbits.game.actions import LockOn
from orbits.sim.entities.ship import place_ship
from orbits.world.frames import facing
from tests.app.playing import run, tap
from tests.app.test_flying import HOME, ORBIT, SPEED, flying
from tests.game.helpers import act

MOON = {
    "name": "A moon with a long name",
    "parent": "Home",
    "radius": 20,
    "gm": 900,
    "orbit": {"radius": 330},
}


@pytest.fixture(scope="module")
def world(make_world):
    return make_world(HOME, MOON)


@pytest.fixture(scope="module")
def studio(display, world):
    studio = Studio(display, world, "low")
    yield studio
    studio.close()


@pytest.mark.parametrize("upright", [True, False])
def test_the_navball_has_its_sky_on_the_side_away_from_the_planet(studio, world, upright):
    session = flying(world, (ORBIT, 0, 0), (0, SPEED, 0))
    place_ship(
        session.game.ship, X_AXIS * ORBIT, Vec(0, SPEED, 0), facing(Y_AXIS, X_AXIS if upright else -X_AXIS)
    )
    run(session, 0.2)
    picture, surface = studio.picture(session).astype(int), studio.hud.surface
    column = round((surface.width - navball.FROM_RIGHT + 0.25 * navball.RADIUS) * surface.scale)
    above, below = (
        picture[round((navball.FROM_TOP + side * navball.RADIUS) * surface.scale), column]
        for side in (-0.5, 0.5)
    )
    sky, ground = (above, below) if upright else (below, above)
    assert sky[2] > sky[0] + 40 and ground[0] > ground[2] + 40


@pytest.mark.parametrize("keys", [(), ("map", "place_burn", "lagrange")])
def test_the_readings_are_on_screen_and_no_panel_covers_another(studio, world, keys):
    session = flying(world, (ORBIT, 0, 0), (0, 1.1 * SPEED, 0))
    act(session.game, LockOn(MOON["name"]))
    tap(session, "hold_prograde")
    run(session, 0.2)
    tap(session, *keys)
    studio.picture(session)
    words = [text for sheet in studio.hud.panels for text, _ in sheet.words]
    apoapsis = session.navigator.situation.orbit.apoapsis
    assert {f"{apoapsis.height:.0f} m", f"in {math.ceil(apoapsis.time - session.game.sim.time)} s"} <= set(
        words
    )
    assert any("Δv" in text for text in words) == bool(keys)
    assert any(text.startswith("Drag") for text in words) == bool(keys)
    rects = [rect for sheet in studio.hud.panels for rect in sheet.panels]
    assert [pair for pair in itertools.combinations(rects, 2) if pair[0].overlaps(pair[1])] == []


def test_the_cue_gives_way_to_a_burn_s_handles(studio, world):
    session = flying(world, (ORBIT, 0, 0), (0, SPEED, 0))
    tap(session, "hold_prograde", "map")
    session.map_view.zoom(5)
    run(session, 1.5)
    surface, lowest = studio.hud.surface, 0
    for seconds in range(4, 44, 4):
        session.navigator.place(Burn(1, 0, 0, session.game.sim.time + seconds))
        run(session, 0.1)
        with (sheet := studio.hud.cover):
            cue_panel(sheet, session, Bindings())
        points = [surface.from_picture(mark.x, mark.y) for mark in burn_handles.handles(session)]
        assert not any(sheet.panels[0].holds(*point) for point in points)
        lowest = max(lowest, *(y for _, y in points))
    assert lowest > surface.height - 120
