"""The HUD's sheets, and when each is drawn again."""

import math

from panda3d.core import GraphicsOutput, NodePath

from orbits.app.hud import panels
from orbits.app.hud.markers import markers
from orbits.app.hud.sheet import Sheet, Surface
from orbits.app.play.bindings import Bindings
from orbits.app.play.session import Session

PANELS = (panels.instruments, panels.clock, panels.key_hints, panels.toolbar, panels.guide, panels.messages)
PANEL_SECONDS = 0.1
"""Figures that changed any faster could not be read."""


class Hud:
    def __init__(self, window: GraphicsOutput, render2d: NodePath) -> None:
        self._window, self.surface = window, Surface(render2d)
        self.markers = Sheet(self.surface, 0)
        self.panels = [Sheet(self.surface, 3 if draw is panels.messages else 1) for draw in PANELS]
        self.cover = Sheet(self.surface, 2)
        """For whatever fills the window. Only messages show over it."""
        self._turns = 0.0
        self.fit()

    def fit(self) -> bool:
        """Follow the window's size, and say whether it has changed."""
        return self.surface.fit(self._window.get_x_size(), self._window.get_y_size())

    def draw(
        self, session: Session, bindings: Bindings, seconds: float = math.inf, shown: bool = True
    ) -> None:
        """The panels take turns, so that no frame pays for all of them."""
        first = int(self._turns)
        self._turns += len(PANELS) * (1 if self.fit() else min(seconds / PANEL_SECONDS, 1))
        for turn in range(first, int(self._turns)):
            draw = PANELS[turn % len(PANELS)]
            with self.panels[turn % len(PANELS)] as sheet:
                if shown or draw is panels.messages:
                    draw(sheet, session, bindings)
        with self.markers as sheet:
            if shown:
                markers(sheet, session, bindings, [rect for other in self.panels for rect in other.panels])
