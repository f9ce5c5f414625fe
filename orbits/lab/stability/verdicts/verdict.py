"""Judge what happened to a released world: each body, and then the whole."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from orbits.errors import plain
from orbits.lab.stability.verdicts.changes import OrbitChange
from orbits.lab.stability.verdicts.events import StabilityEvent, when
from orbits.lab.stability.verdicts.release import Release
from orbits.lab.stability.verdicts.runs import CHAOTIC_MEGNO, Progress, Run, follow_all
from orbits.nbody.conservation import ConservationErrors, conservation_errors
from orbits.nbody.system import System

Verdict = Literal["stable", "chaotic", "unstable", "unreliable"]
HOLDING = ("stable", "chaotic")

TRUSTED_ERROR = 1e-7
_SEVERITY = {"stable": 0, "chaotic": 1, "unreliable": 2, "unstable": 2}
_WIDE_SWING = 0.2  # in eccentricity
_CONIC = 0.999  # a body that passes in among its hosts has no eccentricity to speak of


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str
    culprits: tuple[str, ...]
    survival_time: float
    cause: StabilityEvent | None = None

    @property
    def holds(self) -> bool:
        return self.verdict in HOLDING


@dataclass(frozen=True)
class Outcome:
    world: Judgement
    """The worst of the bodies'."""
    bodies: dict[str, Judgement]
    """Bodies with mass all pull on each other, so they share one. Each massless body has its own."""
    errors: ConservationErrors
    runs: list[Run]

    @property
    def events(self) -> tuple[StabilityEvent, ...]:
        return tuple(
            sorted((event for run in self.runs for event in run.events), key=lambda event: event.time)
        )

    @property
    def changes(self) -> tuple[OrbitChange, ...]:
        return tuple(change for run in self.runs for change in run.changes)

    def run_of(self, body: int) -> Run:
        return next(run for run in self.runs if body in run.bodies)

    def system_at(self, run: Run, time: float) -> System:
        """All the bodies, as one of the runs had them. Chaos may part the runs, so a massless body that is
        not in that one is put where it was in its own, as seen from its primary."""
        system, last = run.system_at(time), self.runs[-1]
        if run is last:
            return system
        others, primary = last.system_at(time), last.release.hierarchy.primary[last.bodies]
        carriers = np.where(primary < last.bodies.start, np.maximum(primary, 0), 0)
        positions, velocities = (
            np.vstack([ours, ours[carriers] + theirs[last.bodies] - theirs[carriers]])
            for ours, theirs in zip(system[1:], others[1:])
        )
        return System(others.gm, positions, velocities)

    @property
    def main_run(self) -> Run:
        """That of the bodies with mass, unless there is only one."""
        return self.runs[0 if len(self.runs[0].bodies) > 1 else -1]


def judge(
    release: Release,
    duration: float,
    progress: Progress | None = None,
    runs: list[Run] | None = None,
    *,
    every_body: bool = True,
) -> Outcome:
    """The runs go in the list given. A copy of it, made at any report of progress, resumes them.

    Without `every_body`, only the world's own judgement is wanted, which is quicker if some are massless.
    """
    follow_all(release, duration, progress, runs := [] if runs is None else runs, every_body=every_body)
    history = runs[0].watched.history()
    gm = runs[0].release.system.gm
    errors = conservation_errors(gm, history.positions, history.velocities)
    worst_errors = np.maximum.accumulate(np.maximum(*errors))
    bodies: dict[str, Judgement] = {}
    for run in runs:
        for group in [[body] for body in run.bodies] if run.massless else [list(run.bodies)]:
            found = _judge_group(run, group)
            error = worst_errors[history.times.searchsorted(found.survival_time, "right") - 1]
            if not error <= TRUSTED_ERROR:
                reason = f"energy or angular momentum changed by {error:.1e}, which is too much to trust"
                found = found._replace(verdict="unreliable", reason=reason)
            bodies |= {release.names[body]: found for body in group}
    heavy = bodies[release.names[0]]
    worst = min(bodies.values(), key=lambda found: (-_SEVERITY[found.verdict], found.survival_time))
    if len(runs) > 1 and _SEVERITY[worst.verdict] == _SEVERITY[heavy.verdict]:
        worst = heavy if runs[0].bodies.stop > 1 else worst
    elif len(runs) > 1 and runs[0].bodies.stop > 1:
        worst = worst._replace(reason=f"{worst.reason}; the bodies with mass are {heavy.verdict}")
    return Outcome(worst, bodies, errors, runs)


def _judge_group(run: Run, group: list[int]) -> Judgement:
    names, end = run.release.names, run.watched.time
    ours = {names[body] for body in group}
    events = [event for event in run.events if ours.intersection(event.bodies)]
    if cause := next((event for event in events if event.kind != "encounter"), None):
        reason, culprits = _explain(run, cause, events)
        return Judgement("unstable", reason, culprits, cause.time, cause)
    if stuck := next((run.stuck[body] for body in group if body in run.stuck), None):
        time, pair = stuck[0], tuple(names[body] for body in stuck[1])
        both = " and ".join(map(plain, pair))
        reason = f"{both} pass too close to follow at {when(time, run.release.units)}, without touching"
        return Judgement("unreliable", reason, pair, time)
    divergence, calm = run.divergence(group[0]), _describe_calm(run, group, events)
    name = names[divergence.most_sensitive]
    if divergence.megno <= CHAOTIC_MEGNO:
        return Judgement("stable", f"{calm}, and the motion is regular", (name,), end)
    if not divergence.sound:
        reason = f"{calm}, but {plain(name)} passes too close to a point mass to measure chaos"
        return Judgement("unreliable", reason, (name,), end)
    reason = f"{calm}, but nearby starts diverge exponentially, most of all for {plain(name)}"
    return Judgement("chaotic", reason, (name,), end)


def _explain(run: Run, cause: StabilityEvent, events: list[StabilityEvent]) -> tuple[str, tuple[str, ...]]:
    """The reason for a failure, and the bodies that have to do with it."""
    if cause.kind != "scattering":
        return cause.told_in(run.release.units), cause.bodies
    (name,) = cause.bodies
    names, hierarchy = run.release.names, run.release.hierarchy
    # Of two stars that pass each other, the visitor may be the body's own.
    hosts = hierarchy.hosts[names.index(name)]
    passers = [
        names[hierarchy.primary[body] if hosts[body] else body]
        for body in np.flatnonzero(run.release.visitors)
    ]
    passers += [
        other for event in events[: events.index(cause)] for other in event.bodies if name in event.bodies
    ]
    others = [other for other in passers if other != name][-1:]
    change = next(change for change in run.changes if change.body == name)
    by = "".join(f" by {plain(other)}" for other in others)
    time = when(cause.time, run.release.units)
    return f"{plain(name)} is scattered{by} at {time}: its orbit {change}", (name, *others)


def _describe_calm(run: Run, group: list[int], encounters: list[StabilityEvent]) -> str:
    """What the orbits did, where none changed for good."""
    names, ranges = run.release.names, run.watched.bodies
    shifts = {
        change.body: abs((change.size[1] or np.inf) / change.size[0] - 1)
        for change in run.harmless
        if names.index(change.body) in group
    }
    text = f"{encounters[0].told_in(run.release.units)} with no lasting effect" if encounters else "no event"
    if shifts:
        name = max(shifts, key=shifts.__getitem__)
        text += f" (the orbit of {plain(name)} changes size by {100 * shifts[name]:.2g}%)"
    swings = np.where(ranges["greatest_eccentricity"] < _CONIC, ranges["greatest_eccentricity"], 0)
    swings -= np.minimum(ranges["least_eccentricity"], 1)
    if swings[body := max(group, key=swings.__getitem__)] > _WIDE_SWING:
        least, greatest = ranges[["least_eccentricity", "greatest_eccentricity"]][body]
        text += f", the eccentricity of {plain(names[body])} swings between {least:.2f} and {greatest:.2f}"
    return text
