"""The HUD's sheets, and when each is drawn again."""

import math

from panda3d.core import GraphicsOutput, NodePath

from orbits.app.hud import flight_panels, log, panels
from orbits.app.hud.markers import markers
from orbits.app.hud.navball import navball
from orbits.app.hud.sheet import Sheet, Surface
from orbits.app.play.bindings import Bindings
from orbits.app.play.session import Session

PANELS = {
    panels.instruments: 0.12,
    panels.clock: 0.2,
    panels.messages: 0.15,
    panels.toolbar: 0.25,
    panels.key_hints: 0.3,
    panels.guide: 0.5,
    navball: 0.03,
    flight_panels.orbit_panel: 0.25,
    flight_panels.cue_panel: 0.1,
    flight_panels.burn_panel: 0.15,
    flight_panels.map_tools: 0.5,
    log.plaque: 0.2,
}
"""Seconds for which each stands, unless a key is pressed. Faster figures could not be read."""


class Hud:
    def __init__(self, window: GraphicsOutput, render2d: NodePath) -> None:
        self._window, self.surface = window, Surface(render2d)
        self.markers = Sheet(self.surface, 0)
        self.panels = [Sheet(self.surface, 3 if draw is panels.messages else 1) for draw in PANELS]
        self.cover = Sheet(self.surface, 2)
        """For whatever fills the window. Only messages show over it."""
        self._left = [0.0] * len(PANELS)
        self.fit()

    def fit(self) -> bool:
        """Follow the window's size, and say whether it has changed."""
        return self.surface.fit(self._window.get_x_size(), self._window.get_y_size())

    def draw(
        self, session: Session, bindings: Bindings, seconds: float = math.inf, shown: bool = True
    ) -> None:
        """Draw the markers, and whichever panels are due after so many seconds."""
        resized = self.fit()
        for number, (draw, interval) in enumerate(PANELS.items()):
            self._left[number] -= seconds
            if resized or self._left[number] <= 0:
                self._left[number] = interval
                with self.panels[number] as sheet:
                    if shown or draw is panels.messages:
                        draw(sheet, session, bindings)
        with self.markers as sheet:
            if shown:
                markers(sheet, session, bindings, [rect for other in self.panels for rect in other.panels])
