"""A best-first search for a plan of adjustments under which a world holds.

The failure of each plan names the bodies whose orbits are changed next. Plans are preferred for being
cheap, and for growing from one that survived long. Most close encounters end badly, and seeing one out
takes far longer than reaching it. So a trial stops at the first, and its plan waits for a fuller one.
"""

import heapq
import math
from concurrent.futures import Executor, Future, wait
from typing import NamedTuple, TypeVar

from orbits.lab.stability.tuning.adjustments import Adjuster, Adjustment, Plan
from orbits.lab.stability.verdicts.criteria import nearby_start
from orbits.lab.stability.verdicts.events import StabilityEvent
from orbits.lab.stability.verdicts.runs import Progress, Run
from orbits.lab.stability.verdicts.verdict import Judgement, judge

Result = TypeVar("Result")

LONGER = 5
NEARBY_STARTS = 6
_BATCH = 4  # fixed, so that the answer does not depend on the number of cores
_COST_OF_AN_E_FOLD = 0.25  # of survival time
_MENDED_CREDIT = 0.5  # for a step after which other bodies fail, and no sooner
_IDLE_COST = 1.0  # for a step that gained nothing
_ENCOUNTER_COST = 0.5
_LONGER_LIFE = 1.5


class _Origin(NamedTuple):
    """The failure that a plan tries to mend, and how well the steps that led there did: less is better."""

    failure: Judgement
    record: float

    def after(self, result: Judgement) -> "_Origin":
        gain = result.survival_time - self.failure.survival_time
        if gain >= 0 and not set(result.culprits) & set(self.failure.culprits):
            return _Origin(result, self.record - _MENDED_CREDIT)
        idle = result.survival_time <= _LONGER_LIFE * self.failure.survival_time
        return _Origin(result, self.record + _IDLE_COST * idle)


class _Candidate(NamedTuple):
    rank: float
    number: int
    plan: Plan
    origin: _Origin
    patient: bool = False
    """Its trial goes on through encounters."""


class _Attempt(NamedTuple):
    result: Judgement
    harmless: frozenset[tuple[str, ...]] = frozenset()
    """The pairs that met, and had no part in any failure."""

    @property
    def cut_short(self) -> bool:
        return bool(self.result.cause and self.result.cause.kind == "encounter")


class _Encounter(Exception):
    pass


class PlanSearch:
    def __init__(self, adjuster: Adjuster, duration: float, pool: Executor, checkpoint: Progress) -> None:
        self._adjuster, self._duration = adjuster, duration
        self._pool, self._checkpoint = pool, checkpoint
        self._queue: list[_Candidate] = []
        self._harmless: set[tuple[str, ...]] = set()
        self._seen: set[tuple[tuple[str, Adjustment], ...]] = {()}
        self.tried = 0
        self.problem: str | None = None

    def run(self, tries: int, progress: Progress | None) -> tuple[Plan, Judgement | None]:
        """A plan that is already chaotic within the duration is the answer only if no other passes."""
        first, harmless = self._try({}, patient=True)
        self._harmless |= harmless
        if first.holds and (first := self._verify({})).holds:
            return {}, first
        self.problem = first.reason
        self._extend({}, _Origin(first, 0.0))
        chaotic: list[Plan] = []
        while self._queue and self.tried < tries:
            count = min(_BATCH, len(self._queue), tries - self.tried)
            batch = [heapq.heappop(self._queue) for _ in range(count)]
            trials = [self._pool.submit(self._try, one.plan, patient=one.patient) for one in batch]
            self.tried += len(batch)
            for candidate, trial in zip(batch, list(map(_awaited, trials))):
                plan, origin, result = candidate.plan, candidate.origin, trial.result
                self._harmless |= trial.harmless
                if trial.cut_short:
                    heapq.heappush(
                        self._queue, candidate._replace(rank=candidate.rank + _ENCOUNTER_COST, patient=True)
                    )
                if result.verdict == "stable":
                    plan, result = self._finish(plan)
                    if result.holds:
                        return plan, result
                elif result.holds:
                    chaotic.append(plan)
                self._extend(plan, origin.after(result))
            if progress:
                progress(self.tried / tries)
        for plan in sorted(chaotic, key=self._adjuster.cost)[:_BATCH]:
            if (result := self._verify(plan)).holds:
                return plan, result
        return {}, None

    def _extend(self, plan: Plan, origin: _Origin) -> None:
        survived = min(max(origin.failure.survival_time / self._duration, 1e-6), 1)
        handicap = origin.record - _COST_OF_AN_E_FOLD * math.log(survived)
        for child in self._adjuster.next_plans(plan, origin.failure.culprits):
            if (key := tuple(child.items())) not in self._seen:
                self._seen.add(key)
                rank = self._adjuster.cost(child) + handicap
                heapq.heappush(self._queue, _Candidate(rank, len(self._seen), child, origin))

    def _finish(self, plan: Plan) -> tuple[Plan, Judgement]:
        """Drop the changes that turn out not to be needed, then verify."""
        lean = plan
        for name in plan if len(plan) > 1 else ():
            for undone in (Adjustment(), lean[name]._replace(size=0.0)):
                leaner = {**lean, name: undone}
                leaner = {name: adjustment for name, adjustment in leaner.items() if any(adjustment)}
                if (
                    self._adjuster.cost(leaner) < self._adjuster.cost(lean)
                    and self._adjuster.allows(leaner)
                    and self._try(leaner, patient=False).result.verdict == "stable"
                ):
                    lean = leaner
                    break
        if lean != plan and (result := self._verify(lean)).holds:
            return lean, result
        return plan, self._verify(plan)

    def _verify(self, plan: Plan) -> Judgement:
        """The first failure, or else the longer run."""
        runs = [self._pool.submit(self._check, plan, None)]
        runs += [self._pool.submit(self._check, plan, seed) for seed in range(NEARBY_STARTS)]
        failure = next((result for result in map(_awaited, runs) if not result.holds), None)
        for run in runs:
            run.cancel()
        return failure or runs[0].result()

    def _try(self, plan: Plan, *, patient: bool) -> _Attempt:
        release, runs = self._adjuster.released(plan), list[Run]()

        def encounters() -> list[StabilityEvent]:
            met = (event for run in runs for event in run.events if event.kind == "encounter")
            return [event for event in met if event.bodies not in self._harmless]

        def look_in(share: float) -> None:
            self._checkpoint(share)
            if not patient and encounters():
                raise _Encounter

        try:
            result = judge(release, self._duration, look_in, runs, every_body=False).world
        except _Encounter:
            met = encounters()[0]
            return _Attempt(Judgement("unstable", met.told_in(release.units), met.bodies, met.time, met))
        blamed = set() if result.holds else set(result.culprits)
        return _Attempt(
            result, frozenset(met.bodies for met in encounters() if blamed.isdisjoint(met.bodies))
        )

    def _check(self, plan: Plan, seed: int | None) -> Judgement:
        """From a nearby start or, with no seed, for longer."""
        release = self._adjuster.released(plan)
        if seed is None:
            return judge(release, LONGER * self._duration, self._checkpoint, every_body=False).world
        found = judge(nearby_start(release, seed), self._duration, self._checkpoint, every_body=False).world
        return found._replace(reason=f"from a nearby start, {found.reason}")


def _awaited(run: Future[Result]) -> Result:
    while not run.done():
        wait([run], 0.2)  # without a timeout, Windows would not let Ctrl-C through
    return run.result()
