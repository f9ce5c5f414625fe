"""Go on from where a verdict's run stopped, merging what collides and dropping what leaves."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from orbits.lab.stability.verdicts.escape import leavers
from orbits.lab.stability.verdicts.events import EventDetector, StabilityEvent
from orbits.lab.stability.verdicts.release import Release
from orbits.lab.stability.verdicts.surfaces import BodySurface
from orbits.lab.stability.verdicts.verdict import Outcome
from orbits.nbody.hierarchy import Hierarchy
from orbits.nbody.system import NOBODY, System
from orbits.nbody.watched_run import History, centred
from orbits.nbody.watching import Halt
from orbits.world.merging import Globe, merged

_FEWEST_SAMPLES = 32


@dataclass(frozen=True)
class Survivor:
    """Its orbit is about the bodies in `around`, and None if it is on no ellipse."""

    name: str
    mass: float
    radius: float
    absorbed: tuple[str, ...]
    around: tuple[str, ...]
    semi_major_axis: float | None
    eccentricity: float | None


@dataclass(frozen=True)
class Loss:
    """A body that merged `into` another or, if into none, left the system."""

    time: float
    name: str
    mass: float
    into: str | None


class MergerStage(NamedTuple):
    """From one loss to the next. The history's times count from the first release."""

    release: Release
    history: History


class Era(NamedTuple):
    """The bodies with mass, from a time at which there came to be fewer."""

    start: float
    release: Release
    heirs: dict[str, str]
    """For each body that is still in the system, the one that it is, or is now part of."""


class _Remnant(NamedTuple):
    globe: Globe
    surface: BodySurface
    parent: str | None
    mass: float
    absorbed: tuple[str, ...] = ()


class Aftermath:
    def __init__(self, release: Release, outcome: Outcome, duration: float) -> None:
        run = outcome.runs[0]
        self.time, self._duration, self._first = run.watched.time, duration, release
        self.losses: list[Loss] = []
        self.stages: list[MergerStage] = []
        self.eras: list[Era] = []
        self.stuck: tuple[str, str] | None = None
        """A pair that passed too close to follow, which ended the run at `time`."""
        self._bodies = {
            name: _Remnant(
                Globe(gm, surface.body.radius, position, velocity),
                surface,
                None if parent == NOBODY else release.names[parent],
                _mass(surface),
            )
            for name, surface, parent, gm, position, velocity in zip(
                release.names, release.surfaces, release.parents, *outcome.system_at(run, self.time)
            )
        }
        # Lost massless bodies were not followed to this time, so there is nothing to work out for them.
        for name in (release.names[body] for body in outcome.runs[-1].dropped):
            found = outcome.bodies[name]
            hit = found.cause.bodies[0] if found.cause and found.cause.kind == "collision" else name
            self._remove(name, None if hit == name else hit, found.survival_time)
        self._begin([event for event in run.events if event.time == self.time and not run.massless])

    def advance(self) -> bool:
        """Go on for a moment. False once the run is over."""
        if self._detector is None:
            return False
        run, names, left = self._detector.run, self._release.names, self._duration - self._began
        halt, events = self._detector.advance(left)
        self.time = self._duration if run.time >= left else self._began + run.time
        events = [event for event in events if event.kind != "encounter"]
        if halt == Halt.STUCK and not events:
            self.stuck = names[run.closest_pair[0]], names[run.closest_pair[1]]
        if events or self.stuck or self.time >= self._duration:
            self._keep_stage(run.history())
            for name, position, velocity in zip(names, *run.system[1:]):
                body = self._bodies[name]
                self._bodies[name] = body._replace(
                    globe=body.globe._replace(position=position, velocity=velocity)
                )
            self._begin(events)
        return True

    @property
    def reached(self) -> float:
        """For a progress bar."""
        return self._began + self._detector.run.reached if self._detector else self.time

    @property
    def survivors(self) -> tuple[Survivor, ...]:
        """Heaviest first."""
        found, release = [], self._release
        for row, name in enumerate(release.names if self._bodies else ()):
            body, orbits = self._bodies[name], release.orbits
            hosts = tuple(release.names[host] for host in np.flatnonzero(release.hierarchy.hosts[row]))
            bound = orbits.eccentricity[row] < 1
            size, shape = (
                float(values[row]) if bound else None for values in (orbits.size, orbits.eccentricity)
            )
            found.append(Survivor(name, body.mass, body.globe.radius, body.absorbed, hosts, size, shape))
        return tuple(found)

    def _begin(self, events: list[StabilityEvent]) -> None:
        for event in events:
            if event.kind == "collision" and set(event.bodies) <= set(self._bodies):
                self._merge(*event.bodies)
            elif event.kind == "escape":
                self._let_go(*event.bodies)
        if over := self.stuck or self.time >= self._duration:
            for visitor in np.flatnonzero(self._first.visitors):
                self._let_go(self._first.names[visitor])
        self._detector: EventDetector | None = None
        if self._bodies:
            self._release, self._began = self._released(), self.time
            self._note_era()
            if len(self._bodies) > 1 and not over:
                self._detector = EventDetector(self._release, 0, self._duration - self.time)
        if len(self._bodies) < 2:
            self.time = self._duration

    def _note_era(self) -> None:
        before = self.eras[-1].release if self.eras else self._first
        if 0 < np.count_nonzero(self._release.system.gm) < np.count_nonzero(before.system.gm):
            heirs = {part: name for name, body in self._bodies.items() for part in (name, *body.absorbed)}
            self.eras.append(Era(self.time, self._release.with_mass(), heirs))

    def _merge(self, heavier: str, lighter: str) -> None:
        """The heavier keeps its name, and takes the place of whichever was higher in the family."""
        first, second = self._bodies[heavier], self._bodies[lighter]
        globe, ancestor = merged(first.globe, second.globe), first.parent
        while ancestor not in (None, lighter):
            ancestor = self._bodies[ancestor or ""].parent
        self._bodies[heavier] = first._replace(
            globe=globe,
            surface=first.surface if globe is first.globe else first.surface.melted(globe.radius),
            parent=second.parent if ancestor else first.parent,
            mass=first.mass + second.mass,
        )
        self._remove(lighter, heavier, self.time)

    def _let_go(self, name: str) -> None:
        """A moon that has only left its planet is still part of the system."""
        if name in self._bodies:
            release = self._released()
            for body in leavers(release, release.system, release.names.index(name)):
                self._remove(release.names[body], None, self.time)
        if name in self._bodies:
            self._bodies[name] = self._bodies[name]._replace(parent=None)

    def _remove(self, name: str, into: str | None, time: float) -> None:
        gone, heir = self._bodies.pop(name), into if into in self._bodies else None
        self.losses.append(Loss(time, name, gone.mass, into))
        for other, body in self._bodies.items():
            absorbed = (*body.absorbed, name, *gone.absorbed) if other == heir else body.absorbed
            parent = body.parent if body.parent != name else None if other == heir else heir
            self._bodies[other] = body._replace(parent=parent, absorbed=absorbed)

    def _released(self) -> Release:
        order = self._first.names.index
        names = sorted(self._bodies, key=lambda name: (-self._bodies[name].globe.gm, order(name)))
        bodies = [self._bodies[name] for name in names]
        gm, _, positions, velocities = map(np.array, zip(*(body.globe for body in bodies)))
        system = centred(System(gm, positions, velocities))
        parents = np.array([names.index(body.parent) if body.parent else NOBODY for body in bodies])
        return replace(
            self._first,
            names=tuple(names),
            system=system,
            surfaces=tuple(body.surface for body in bodies),
            parents=parents,
            hierarchy=Hierarchy.of(system, parents, {}),
            rails=tuple(body.surface.body for body in bodies),
            epoch=self._first.epoch + self.time,
        )

    def _keep_stage(self, history: History) -> None:
        """Each stage keeps its share of one run's samples, so that memory does not grow with the mergers."""
        count = len(history.times)
        wanted = max(math.ceil(count * history.times[-1] / self._duration), _FEWEST_SAMPLES)
        rows = np.unique(np.linspace(0, count - 1, wanted).round().astype(int))
        kept = History(*(column[rows] for column in history))
        self.stages.append(MergerStage(self._release, kept._replace(times=kept.times + self._began)))


def _mass(surface: BodySurface) -> float:
    """That by which it pulls, which is also its inertia."""
    constant = surface.world.spec.gravitational_constant
    stated = (surface.body.spec.mass or 0.0) * surface.body.spec.gravity_scale
    return stated or (surface.body.gm / constant if constant else 0.0)
