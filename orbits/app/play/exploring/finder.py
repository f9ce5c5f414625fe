"""The signal finder, and recognising a landmark through the telescope."""

import math
from typing import NamedTuple

from ballistics.kernels.vector import Vec
from orbits.app.play.exploring.places import Spot, in_plain_sight, off_axis
from orbits.app.scene.rendering.camera import Camera
from orbits.app.view.frame_view import FrameView
from orbits.game.exploring.logbook import Logbook, Stage
from orbits.world.level import Landmark

MOST_SIGNALS = 12
RANKING_SECONDS = 0.5
"""The nearest signals are picked again this often."""
TUNED = 0.16
"""Half-heights of the picture from its middle, so the telescope tells close signals apart."""
RECOGNISABLE = 0.05
"""A landmark's radius, in half-heights."""
DWELL_SECONDS = 1.0


class Signal(NamedTuple):
    landmark: Landmark
    position: Vec
    distance: float
    off_axis: float

    @property
    def strength(self) -> float:
        """1 dead ahead, a half at 30°, and little behind."""
        return 1 / (1 + self.off_axis / math.radians(30))


class Finder:
    def __init__(self) -> None:
        self.on = False
        self.signals: list[Signal] = []
        """Of landmarks not yet found, the strongest first."""
        self.tuned: Signal | None = None
        self.dwelt = 0.0
        """The share of the time for which it must stay tuned."""
        self._nearest, self._since_ranking = list[Landmark](), math.inf
        self._studied: tuple[Landmark, Stage] | None = None

    def toggle(self) -> None:
        self.on = not self.on
        self.forget()

    def forget(self) -> None:
        """Pick its landmarks again, since those left to find have changed."""
        self.signals, self.tuned, self.dwelt, self._since_ranking = [], None, 0.0, math.inf

    def study(
        self, view: FrameView, camera: Camera, logbook: Logbook, seconds: float, through_telescope: bool
    ) -> tuple[Landmark, Stage] | None:
        """Listen and look for a frame. Returns what has been made out, once it has been dwelt on."""
        seen = self._bearings(view, camera, logbook, seconds) if self.on or through_telescope else []
        self.signals = [signal for signal in seen if self.on and _carries(signal)]
        self.tuned = next((each for each in self.signals if each.off_axis * camera.zoom < TUNED), None)
        studies: list[tuple[Landmark, Stage]] = [
            (each.landmark, "sighted")
            for each in seen
            if through_telescope and logbook.stage(each.landmark) != "sighted" and _shows(each, view, camera)
        ]
        studies += [
            (each.landmark, "heard")
            for each in self.signals
            if each.off_axis * camera.zoom < TUNED and logbook.stage(each.landmark) == "unknown"
        ]
        if self._studied not in studies:
            self._studied, self.dwelt = studies[0] if studies else None, 0.0
        elif self.dwelt < 1:
            self.dwelt += seconds / DWELL_SECONDS
        return self._studied if self.dwelt >= 1 else None

    def _bearings(self, view: FrameView, camera: Camera, logbook: Logbook, seconds: float) -> list[Signal]:
        world, eye = view.sim.world, camera.position
        self._since_ranking += seconds
        if self._since_ranking > RANKING_SECONDS:
            ranges = {body.name: math.dist(eye, at) for body, at in zip(world.bodies, view.centres.tolist())}
            left = [each for each in world.level.landmarks if logbook.stage(each) != "found"]
            # Those on the body in view come first, or a far one could never be made out among many.
            ahead = min(world.bodies, key=lambda body: off_axis(camera, view.centre(body.index))).name
            left.sort(key=lambda each: (each.spec.signal == 0, each.body != ahead, ranges[each.body]))
            self._nearest, self._since_ranking = left[:MOST_SIGNALS], 0.0
        positions = ((each, Spot(each.body, each.point).position(view)) for each in self._nearest)
        signals = (Signal(each, at, math.dist(at, eye), off_axis(camera, at)) for each, at in positions)
        return sorted(signals, key=lambda signal: signal.off_axis)


def _carries(signal: Signal) -> bool:
    return (reach := signal.landmark.spec.signal) is None or signal.distance < reach


def _shows(signal: Signal, view: FrameView, camera: Camera) -> bool:
    size = signal.landmark.spec.radius / max(signal.distance, 1e-9) * camera.zoom
    centred = signal.off_axis * camera.zoom < 3 * TUNED + size
    return size > RECOGNISABLE and centred and in_plain_sight(view, camera.position, signal.position)
