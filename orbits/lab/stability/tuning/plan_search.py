"""A best-first search for a plan of adjustments under which a world holds.

The failure of each plan names the bodies whose orbits are changed next. Plans are preferred for being
cheap, and for growing from one that survived long.
"""

import heapq
import math
from concurrent.futures import Executor, Future, wait
from typing import NamedTuple

from orbits.lab.stability.tuning.adjustments import Adjuster, Adjustment, Plan
from orbits.lab.stability.verdicts.criteria import nearby_start
from orbits.lab.stability.verdicts.runs import Progress
from orbits.lab.stability.verdicts.verdict import Judgement, judge

LONGER = 5
NEARBY_STARTS = 6
_BATCH = 4  # fixed, so that the answer does not depend on the number of cores
_COST_OF_AN_E_FOLD = 0.25  # of survival time
_MENDED_CREDIT = 0.5  # for a step after which other bodies fail, and no sooner
_IDLE_COST = 1.0  # for a step that gained nothing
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


class PlanSearch:
    def __init__(self, adjuster: Adjuster, duration: float, pool: Executor, checkpoint: Progress) -> None:
        self._adjuster, self._duration = adjuster, duration
        self._pool, self._checkpoint = pool, checkpoint
        self._queue: list[tuple[float, int, Plan, _Origin]] = []
        self._seen: set[tuple[tuple[str, Adjustment], ...]] = {()}
        self.tried = 0
        self.problem: str | None = None

    def run(self, tries: int, progress: Progress | None) -> tuple[Plan, Judgement | None]:
        """A plan that is already chaotic within the duration is the answer only if no other passes."""
        first = self._try({})
        if first.holds and (first := self._verify({})).holds:
            return {}, first
        self.problem = first.reason
        self._extend({}, _Origin(first, 0.0))
        chaotic: list[Plan] = []
        while self._queue and self.tried < tries:
            count = min(_BATCH, len(self._queue), tries - self.tried)
            batch = [heapq.heappop(self._queue)[2:] for _ in range(count)]
            results = list(map(_awaited, [self._pool.submit(self._try, plan) for plan, _ in batch]))
            self.tried += len(batch)
            for (plan, origin), result in zip(batch, results):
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
                heapq.heappush(
                    self._queue, (self._adjuster.cost(child) + handicap, len(self._seen), child, origin)
                )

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
                    and self._try(leaner).verdict == "stable"
                ):
                    lean = leaner
                    break
        if lean != plan and (result := self._verify(lean)).holds:
            return lean, result
        return plan, self._verify(plan)

    def _verify(self, plan: Plan) -> Judgement:
        """The first failure, or else the longer run."""
        runs = [self._pool.submit(self._try, plan, LONGER)]
        runs += [self._pool.submit(self._try, plan, 1, seed) for seed in range(NEARBY_STARTS)]
        failure = next((result for result in map(_awaited, runs) if not result.holds), None)
        for run in runs:
            run.cancel()
        return failure or runs[0].result()

    def _try(self, plan: Plan, stretch: float = 1, seed: int | None = None) -> Judgement:
        release = self._adjuster.released(plan)
        if seed is None:
            return judge(release, stretch * self._duration, self._checkpoint, every_body=False).world
        found = judge(nearby_start(release, seed), self._duration, self._checkpoint, every_body=False).world
        return found._replace(reason=f"from a nearby start, {found.reason}")


def _awaited(run: Future[Judgement]) -> Judgement:
    while not run.done():
        wait([run], 0.2)  # without a timeout, Windows would not let Ctrl-C through
    return run.result()
