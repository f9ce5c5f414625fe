"""Follow a released world, and keep what happened to it. No verdict is given here."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from orbits.lab.stability.verdicts.changes import (
    AFTER_A_PASS,
    IN_RESONANCE,
    UNDISTURBED,
    OrbitChange,
    ends_away,
    measure_change,
)
from orbits.lab.stability.verdicts.criteria import locked_pairs
from orbits.lab.stability.verdicts.events import EventDetector, StabilityEvent
from orbits.lab.stability.verdicts.release import Release
from orbits.nbody.scout import REGULAR_MEGNO
from orbits.nbody.system import System
from orbits.nbody.watched_run import ChaosMeasure
from orbits.nbody.watching import Halt

Progress = Callable[[float], None]

CHAOTIC_MEGNO = 4.0
"""Regular motion tends to 2, but can overshoot on the way."""
AFTERMATH_ORBITS = 20
_FELT_SHARE = 0.01  # of a body's mass: nothing lighter can scatter it


def follow_all(
    release: Release, duration: float, progress: Progress | None, runs: list["Run"], *, every_body: bool
) -> None:
    """A run of the bodies with mass, and then one as long for the massless ones, as far as there are any.

    In one run the massless would set the steps of the rest, and so their rounding, which chaos magnifies.
    They are added to `runs`, and any that are there already go on from where they are.

    Without `every_body`, the two share what steps they can, and the second is dropped if the first fails.
    """
    heavy = int(np.count_nonzero(release.system.gm))
    parts = [(release.with_mass(), 0)] * (heavy > 0) + [(release, heavy)] * (heavy < len(release.names))
    brief = not every_body and heavy > 1
    if not runs:
        runs += [Run(part, first, duration) for part, first in parts[: 1 + brief]]
        if len(runs) > 1:
            runs[0].lead(runs[1])
    for number, (part, first) in enumerate(parts):
        if number == len(runs):
            runs.append(Run(part, first, duration))
        run = runs[number]
        if number and not max(runs[0].watched.divergences).megno <= REGULAR_MEGNO:
            run.watched.forgo_scouts()  # theirs would not see that it has lost the bodies with mass
        while not run.over and run.advance():
            if progress:
                progress((number + run.reached / duration) / len(parts))
        duration = run.watched.time
        if run.failed and brief:
            del runs[number + 1 :]
            return


class Run:
    """What happens to the bodies from `first` on, which either all have mass or all have none.

    The loss of a body with mass ends the run, as does a scattering once its aftermath has been seen.
    """

    def __init__(self, release: Release, first: int, duration: float) -> None:
        self.release, self.bodies = release, range(first, len(release.names))
        self.massless = not release.system.gm[first]
        self._detector, self._duration = EventDetector(release, first, duration or 1.0), duration
        self.watched = self._detector.run
        self.events: list[StabilityEvent] = []
        self.changes: list[OrbitChange] = []
        """Those that are for good."""
        self.harmless: list[OrbitChange] = []
        """What became of the other orbits that something passed."""
        self.stuck: dict[int, tuple[float, tuple[int, int]]] = {}
        """For a body that could not be followed: from when, and which pair was too close."""
        self.over = False
        self._lost: set[int] = set()
        self._at_first_event: dict[float, System] = {}
        self._passed: dict[int, float] = {}
        for visitor in np.flatnonzero(release.visitors).tolist():
            for body in self.bodies:
                self._note_pass(body, visitor)
        self._review, self._divergences = math.inf, list[ChaosMeasure]()

    def advance(self) -> bool:
        """Go on for a moment. False once the run is over."""
        watched = self.watched
        halt, events = self._detector.advance(min(self._duration, self._review))
        for event in events:
            self._record(event)
        over = watched.time >= self._duration
        if halt == Halt.STUCK and not events:
            pair = watched.closest_pair
            # With no tracer in the pair, none can be followed any further.
            for body in set(pair).intersection(self.bodies) or set(self.bodies) - self._lost:
                self.stuck[body] = watched.time, pair
                self._lose(body)
        over |= len(self._lost) >= (len(self.bodies) if self.massless else 1)
        if over or watched.time >= self._review:
            self._measure_changes()
            self._review = 2 * watched.time
        if over := over or bool(self.changes):
            self.events += [
                StabilityEvent("scattering", change.time, (change.body,)) for change in self.changes
            ]
            self.events.sort(key=lambda event: event.time)
        if over and self._detector.convoy and not self.failed:
            self._detector.convoy.part()
        self.over = over
        return not over

    def lead(self, tracers: "Run") -> None:
        self._detector.lead(tracers._detector)

    @property
    def reached(self) -> float:
        return (self._detector.convoy or self.watched).reached

    @property
    def failed(self) -> bool:
        return bool(self._lost or self.changes)

    @property
    def dropped(self) -> list[int]:
        """The massless bodies that were not followed to the end."""
        return sorted(self._lost) if self.massless else []

    def system_at(self, time: float) -> System:
        """Exact at the first event and at the end, and otherwise the nearest sample."""
        history = self.watched.history()
        row = abs(history.times - time).argmin()
        sampled = System(
            self.release.system.gm, history.positions[row].copy(), history.velocities[row].copy()
        )
        return self._at_first_event.get(time, sampled)

    def divergence(self, body: int) -> ChaosMeasure:
        return self._divergences[body - self.bodies.start if self.massless else 0]

    def _record(self, event: StabilityEvent) -> None:
        bodies = [self.release.names.index(name) for name in event.bodies]
        ours = [body for body in bodies if body in self.bodies]
        if event.kind == "encounter":
            self._note_pass(*bodies)
            self._note_pass(*reversed(bodies))
            if not self.massless:
                aftermath = max(event.time, AFTERMATH_ORBITS * self.release.orbits.period[bodies].max())
                self._review = min(self._review, event.time + aftermath)
        elif self._lost and not self.massless:
            return
        else:
            for body in ours or set(self.bodies) - self._lost:
                self._lose(body)
        if ours and not self.events:
            self._at_first_event[event.time] = System(*(part.copy() for part in self.watched.system))
        self.events += [event] if ours else []

    def _note_pass(self, body: int, other: int) -> None:
        gm = self.release.system.gm
        if gm[other] > _FELT_SHARE * gm[body]:
            self._passed.setdefault(body, self.watched.time)

    def _lose(self, body: int) -> None:
        self._lost.add(body)
        if self.massless:
            self.watched.drop(body)

    def _measure_changes(self) -> None:
        """In a run that is cut short, an orbit that nothing has passed has had no fair trial."""
        release, history = self.release, self.watched.history()
        self._divergences = self.watched.divergences
        suspect = ends_away(release, self.watched.system) & (self.watched.time >= self._duration)
        self.changes, self.harmless = [], []
        for body in self.bodies:
            passed = body in self._passed
            if not (passed or suspect[body]) or self.watched.bodies["dropped"][body]:
                continue
            if not release.orbits.eccentricity[body] < 1 - 1e-9:
                continue
            regular = self.divergence(body).megno <= CHAOTIC_MEGNO
            tolerance = AFTER_A_PASS if passed else UNDISTURBED
            change, lasts = measure_change(release, history, body, tolerance, regular=regular)
            if lasts and not passed and any(change.body in pair.bodies for pair in locked_pairs(release)):
                change, lasts = measure_change(release, history, body, IN_RESONANCE, regular=regular)
            if lasts:
                self.changes.append(replace(change, time=max(change.time, self._passed.get(body, 0.0))))
            elif passed:
                self.harmless.append(change)
