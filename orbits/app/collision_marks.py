"""Where a coming collision will be: the lighter body's path to the heavier, and the ground that will melt."""

import math

import numpy as np

from ballistics.kernels.vector import unit
from orbits.app.play.session import Session
from orbits.app.scene import Scene
from orbits.world.frames import rotate
from orbits.world.remnants import Merger, scar_of

COLOUR = "#ff5a48"
POINTS = 240


class CollisionMarks:
    def __init__(self, scene: Scene) -> None:
        self._path = scene.ribbon(COLOUR, width=2.5, dashed=True)
        self._ring = scene.marker(COLOUR, width=2.5, least_pixels=14, on_top=True)
        self._drawn: Merger | None = None
        self._times, self._points, self._passed = np.zeros(0), np.zeros((0, 3)), -1

    def draw(self, session: Session) -> None:
        merger = session.collisions.coming if session.map_open else None
        if merger is None:
            if self._drawn:
                self._drawn = None
                self._path.hide()
                self._ring.hide()
            return
        world, t = session.game.world, session.view.time
        if merger is not self._drawn or t < self._times[0]:
            self._drawn, self._times, self._passed = merger, np.linspace(t, merger.time, POINTS), -1
            own, other = (world.track(name, self._times) for name in (merger.survivor, merger.absorbed))
            self._points = other["position"] - own["position"]
        if (passed := min(int(np.searchsorted(self._times, t)), POINTS - 2)) != self._passed:
            self._passed = passed
            self._path.show(self._points[passed:])
        survivor, frame = world.body(merger.survivor), world.frame(merger.survivor, t)
        self._path.move(frame.origin)
        scar = scar_of(merger, survivor, world.body(merger.absorbed))
        angle, ground = scar.angle if scar else 0.0, world.usual_grounds[survivor.index]
        if scar and scar.whole:
            self._ring.show(frame.origin, 1.15 * world.summits[survivor.index])
            return
        up = rotate(frame.attitude, unit(merger.offset))
        self._ring.show(frame.origin + up * (ground * math.cos(angle)), ground * math.sin(angle), up)
