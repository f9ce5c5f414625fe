"""Drawing a session: the scene from its camera, with its paths and landing marks."""

from typing import Any

from orbits.app.collision_marks import CollisionMarks
from orbits.app.overlays import MapOverlays
from orbits.app.play.ghosts import GHOST_COLOURS
from orbits.app.play.session import Session
from orbits.app.play.trails import Style, Trail
from orbits.app.scene import LocalPlayer, Ribbon, Scene

LINES: dict[Style, dict[str, Any]] = {
    "aim": {"colour": "#ffd98a", "width": 3.0, "dashed": True, "fade": 0.55},
    "course": {"colour": "#80e0ff", "width": 2.0, "fade": 0.7},
    "plan": {"colour": "#ed9eff", "width": 2.0, "dashed": True, "fade": 0.6},
    "gap": {"colour": "#f5f2e8", "width": 1.0, "opacity": 0.6},
    "shot": {"colour": "#ffbf57", "width": 1.5, "fade": 0.7},
    "orbit": {"colour": "#b3bfd4", "width": 1.3, "opacity": 0.5},
    "fate": {"colour": "#ff8070", "width": 1.6, "fade": 0.5},
    **{style: {"colour": colour, "width": 2.5, "on_top": True} for style, colour in GHOST_COLOURS.items()},
}
MAP_STARFIELD = 0.4
"""Dim enough for planets to stand out from the stars."""
MARK_RADII: dict[Style, float] = {"aim": 0.45, "course": 2.0}


class Painter:
    def __init__(self, scene: Scene) -> None:
        self.scene, self._overlays = scene, MapOverlays(scene)
        self._collision = CollisionMarks(scene)
        self._ribbons: dict[Trail, Ribbon] = {}
        self._spare: dict[Style, list[Ribbon]] = {style: [] for style in LINES}
        self._marks = {
            style: scene.marker(LINES[style]["colour"], width=2.5, on_top=True) for style in MARK_RADII
        }

    def draw(self, session: Session) -> None:
        self._draw_trails(session)
        landings = {forecast.trail.style: forecast.landing for forecast in session.forecasts}
        for style, mark in self._marks.items():
            if landing := landings.get(style):
                position, normal = landing.placed(session.view)
                mark.show(position, MARK_RADII[style], normal)
            else:
                mark.hide()
        self._overlays.draw(session)
        self._collision.draw(session)
        self.scene.starfield = MAP_STARFIELD if session.map_open else 1.0
        self.scene.torch = session.torch and not session.map_open
        self.scene.zones = session.zones_shown
        # A cabin has a gravity of its own.
        self.scene.field_arrows = session.zones_shown and not (session.map_open or session.player.ship)
        self.scene.draw(session.camera, session.view, _local_player(session))
        if merger := session.collisions.imminent:
            self.scene.expect(merger)

    def _draw_trails(self, session: Session) -> None:
        for trail in self._ribbons.keys() - set(session.trails):
            self._spare[trail.style].append(ribbon := self._ribbons.pop(trail))
            ribbon.hide()
        for trail in session.trails:
            if trail not in self._ribbons:
                spare = self._spare[trail.style]
                self._ribbons[trail] = spare.pop() if spare else self.scene.ribbon(**LINES[trail.style])
                self._ribbons[trail].show(trail.points)
            self._ribbons[trail].move(*trail.placement(session.view))


def _local_player(session: Session) -> LocalPlayer:
    player, weapons = session.player, session.weapons
    tool = None if player.seated or session.replay or session.peering else weapons.weapon(session.game).tool
    return LocalPlayer(
        player, session.rig.in_helmet and not session.map_open, tool, weapons.draw(session.game)
    )
