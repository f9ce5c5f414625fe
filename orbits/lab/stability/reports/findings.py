"""All the runs behind one report, made in turn, and resumed if an earlier attempt was killed."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from orbits.lab.stability.belts import BeltRun
from orbits.lab.stability.checkpoints import Checkpoint
from orbits.lab.stability.copies.ensemble import CopyCount, judge_copies
from orbits.lab.stability.mergers.aftermath import Aftermath
from orbits.lab.stability.reports.comparison import COMPARED_ORBITS, Comparison, compare
from orbits.lab.stability.reports.paths import BodyPath, body_paths
from orbits.lab.stability.reports.resonances import ResonantAngle, resonant_angles
from orbits.lab.stability.verdicts.release import Release, Span
from orbits.lab.stability.verdicts.runs import Progress, Run
from orbits.lab.stability.verdicts.verdict import Judgement, Outcome, judge
from orbits.lab.stability.workers.pool import Workers
from orbits.world.world import World

State = TypeVar("State")

_PARTICLES_PER_RUN = 10  # that cost about as much as the verdict


class Questions(NamedTuple):
    """What is asked beyond a verdict."""

    copies: int
    seed: int
    merge: bool


@dataclass(frozen=True)
class Findings:
    world: World
    release: Release
    span: Span
    outcome: Outcome
    comparison: Comparison | None
    belts: list[BeltRun]
    copies: CopyCount | None
    aftermath: Aftermath | None
    resumed: bool

    @cached_property
    def angles(self) -> list[ResonantAngle]:
        return resonant_angles(self.release, self.outcome)

    def paths(self) -> list[BodyPath]:
        return list(body_paths(self.outcome, self.aftermath.stages if self.aftermath else []))


class _Agenda:
    """The parts of the work: their checkpoints, and their shares of the progress, in runs of the world."""

    def __init__(self, costs: dict[str, float], folder: Path | None, progress: Progress | None) -> None:
        self._costs, self._folder, self._progress = costs, folder, progress
        self._done: dict[str, float] = {}
        self.resumed = bool(folder and folder.is_dir())

    def begin(self, name: str, fresh: State) -> tuple[Checkpoint[State], Progress]:
        """The function notes the share of this part that is done."""
        self._done = {part: self._costs[part] for part in self._done}

        def note(share: float) -> None:
            self._done[name] = share * self._costs[name]
            if self._progress:
                self._progress(sum(self._done.values()) / sum(self._costs.values()))

        self._done[name] = 0.0
        return Checkpoint(self._folder, name, fresh), note


def investigate(
    world: World,
    span: Span,
    asked: Questions,
    workers: Workers | None,
    jobs: int | None,
    folder: Path | None,
    progress: Progress | None,
) -> Findings:
    release, duration = Release.of(world), span.duration
    belts = [BeltRun(belt, world, release, duration) for belt in world.spec.belt]
    costs = {f"belt-{number}": len(belt.radius) / _PARTICLES_PER_RUN for number, belt in enumerate(belts)}
    agenda = _Agenda(costs | {"verdict": 1, "mergers": asked.merge, "copies": asked.copies}, folder, progress)

    runs, note = agenda.begin("verdict", list[Run]())
    outcome = judge(release, duration, runs.keeping(note), runs.state)

    aftermath = None
    if asked.merge:
        merging, note = agenda.begin("mergers", Aftermath(release, outcome, duration))
        aftermath = merging.state
        while aftermath.advance():
            note(aftermath.reached / duration)
            merging.keep()

    end, eras = (aftermath.time, aftermath.eras) if aftermath else (outcome.runs[0].watched.time, [])
    for number, fresh in enumerate(belts):
        belt, note = agenda.begin(f"belt-{number}", fresh)
        belts[number] = belt.state
        while belt.state.advance(end, eras, jobs, note):
            belt.keep()

    copies = None
    if workers:
        finished, note = agenda.begin("copies", dict[int, Judgement]())
        copies = judge_copies(world, asked.copies, asked.seed, duration, workers, finished, folder, note)

    # Compared only while the system is whole, and before any pass too close to follow.
    whole = min(found.survival_time * (1 if found.holds else 0.99) for found in outcome.bodies.values())
    comparison = compare(world, release, min(COMPARED_ORBITS * (span.period or math.inf), whole))
    return Findings(world, release, span, outcome, comparison, belts, copies, aftermath, agenda.resumed)
