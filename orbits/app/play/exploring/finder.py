"""The signal finder, and recognising a landmark through the telescope."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ballistics.kernels.vector import Vec, dot, norm, unit
from orbits.app.play.exploring.places import Spot, in_plain_sight
from orbits.app.scene.rendering.camera import Camera
from orbits.app.view.frame_view import FrameView
from orbits.game.exploring.logbook import Logbook, Stage
from orbits.world.level import Landmark

MOST_SIGNALS = 8
SURVEY_SECONDS = 0.2
"""The ways to the landmarks are worked out again this often; only the camera turns faster."""
IN_FIELD = math.cos(0.05)
"""Magnified, those this near the line of sight move too fast to wait for that."""
TUNED = 0.16
"""Half-heights of the picture from its middle, so the telescope tells close signals apart."""
RECOGNISABLE = 0.05
"""A landmark's radius, in half-heights."""
DWELL_SECONDS = 1.0


class Signal(NamedTuple):
    landmark: Landmark
    stage: Stage
    way: Vec
    """A unit vector from the eye."""
    distance: float
    off_axis: float = 0.0

    @property
    def strength(self) -> float:
        """1 dead ahead, a half at 30°, and little behind."""
        return 1 / (1 + self.off_axis / math.radians(30))

    @property
    def carries(self) -> bool:
        return (reach := self.landmark.spec.signal) is None or self.distance < reach


class Finding(NamedTuple):
    landmark: Landmark
    stage: Stage


class Finder:
    def __init__(self) -> None:
        self.on = False
        self.signals: list[Signal] = []
        """Of landmarks not yet found, the strongest first."""
        self.tuned: Signal | None = None
        self.dwelt = 0.0
        """The share of the time for which it must stay tuned."""
        self._surveyed, self._since_survey = list[Signal](), math.inf
        self._studied: Finding | None = None

    def toggle(self) -> None:
        self.on = not self.on
        self.forget()

    def forget(self) -> None:
        """Survey again, since what is left to find has changed."""
        self.signals, self.tuned, self.dwelt, self._since_survey = [], None, 0.0, math.inf

    def study(
        self, view: FrameView, camera: Camera, logbook: Logbook, seconds: float, through_telescope: bool
    ) -> Finding | None:
        """Listen and look for a frame. Returns what has been made out, once it has been dwelt on."""
        self._since_survey += seconds
        if self._since_survey > SURVEY_SECONDS:
            self._surveyed, self._since_survey = _survey(view, camera, logbook), 0.0
        seen = sorted(self._bearings(view, camera, through_telescope), key=lambda signal: signal.off_axis)
        self.signals = [signal for signal in seen if signal.carries] if self.on else []
        tuned = [signal for signal in self.signals if signal.off_axis * camera.zoom < TUNED]
        self.tuned = tuned[0] if tuned else None
        findings = [Finding(each.landmark, "heard") for each in tuned if each.stage == "unknown"]
        if through_telescope:
            shown = (each for each in seen if each.stage != "sighted" and _shows(each, view, camera))
            findings = [Finding(each.landmark, "sighted") for each in shown] + findings
        if self._studied not in findings:
            self._studied, self.dwelt = findings[0] if findings else None, 0.0
        elif self.dwelt < 1:
            self.dwelt += seconds / DWELL_SECONDS
        return self._studied if self.dwelt >= 1 else None

    def _bearings(self, view: FrameView, camera: Camera, magnified: bool) -> Iterator[Signal]:
        """The surveyed signals, from where the camera points now."""
        forward = camera.forward
        for landmark, stage, way, distance, _ in self._surveyed:
            if magnified and dot(way, forward) > IN_FIELD:
                _, _, way, distance, _ = _signal(landmark, stage, view, camera)
            yield Signal(landmark, stage, way, distance, math.acos(min(max(dot(way, forward), -1), 1)))


def _survey(view: FrameView, camera: Camera, logbook: Logbook) -> list[Signal]:
    """Those left to find or, if there are too many, those most nearly ahead."""
    stages = ((each, logbook.stage(each)) for each in view.sim.world.level.landmarks)
    signals = [_signal(each, stage, view, camera) for each, stage in stages if stage != "found"]
    signals.sort(key=lambda signal: -dot(signal.way, camera.forward))
    return signals[:MOST_SIGNALS] + [each for each in signals[MOST_SIGNALS:] if each.carries][:MOST_SIGNALS]


def _signal(landmark: Landmark, stage: Stage, view: FrameView, camera: Camera) -> Signal:
    offset = Spot(landmark.body, landmark.point).position(view) - camera.position
    return Signal(landmark, stage, unit(offset), norm(offset))


def _shows(signal: Signal, view: FrameView, camera: Camera) -> bool:
    size, eye = signal.landmark.spec.radius / max(signal.distance, 1e-9) * camera.zoom, camera.position
    centred = signal.off_axis * camera.zoom < 3 * TUNED + size
    return size > RECOGNISABLE and centred and in_plain_sight(view, eye, eye + signal.way * signal.distance)
