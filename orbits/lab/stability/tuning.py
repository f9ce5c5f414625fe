"""Find a small change to orbit sizes and periods after which a world holds.

A best-first search: the failure of each plan names the bodies whose orbits are changed next. Plans are
preferred for being cheap, and for growing from one that survived long.
"""

import heapq
import math
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from orbits.arguments import number
from orbits.errors import InputError
from orbits.files import replacing
from orbits.lab.stability.adjustments import Adjuster, Adjustment, Plan
from orbits.lab.stability.editing import Edits, edited_data, edited_text
from orbits.lab.stability.release import Release, choose_span
from orbits.lab.stability.verdict import Progress, Verdict, judge
from orbits.lab.stability.workers import local_workers
from orbits.world.file import find_world, read_text
from orbits.world.world import World, load_world, parse_world

FORMAT = 1
LONGER = 5
NEARBY_STARTS = 6
NUDGE = 1e-3
_BATCH = 4  # fixed, so that the answer does not depend on the number of cores
_COST_OF_AN_E_FOLD = 0.25  # of survival time
_MENDED_CREDIT = 0.5  # for a step after which other bodies fail, and no sooner
_IDLE_COST = 1.0  # for a step that gained nothing
_LONGER_LIFE = 1.5


@dataclass(frozen=True)
class Change:
    body: str
    key: str
    old: float
    new: float


@dataclass(frozen=True)
class Tuning:
    """True if a world that holds was found; with no changes, it is the original."""

    world: str
    found: bool
    problem: str | None
    """Why the original does not pass."""
    verdict: Verdict | None
    """Of the tuned world, over the longer run."""
    changes: tuple[Change, ...]
    duration: float
    verified_duration: float
    nearby_starts: int
    tried: int
    text: str | None
    """The tuned file, with the original's comments and layout."""

    def __bool__(self) -> bool:
        return self.found

    def as_dict(self) -> dict[str, Any]:
        """What `tune --json` prints."""
        return {"format": FORMAT} | {key: value for key, value in asdict(self).items() if key != "text"}

    def save(self, path: str | os.PathLike[str]) -> None:
        if self.text is None:
            raise InputError("no world that holds was found, so there is nothing to save")
        with replacing(path) as file:
            file.write(self.text.encode())


class Result(NamedTuple):
    verdict: Verdict
    reason: str
    survival_time: float
    culprits: tuple[str, ...]

    @property
    def holds(self) -> bool:
        return self.verdict in ("stable", "chaotic")


def tune(
    world: str | os.PathLike[str],
    *,
    duration: float | None = None,
    orbits: float | None = None,
    of: str | None = None,
    max_change: float = 0.6,
    tries: int = 600,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Search near a world file for one that holds, for the time chosen as in `check_stability`.

    No orbit's size changes by more than the share `max_change`, and about `tries` worlds are tried at most.
    The answer has also held for five times as long, and from six starts that are off by a thousandth.
    """
    original, text = load_world(world), read_text(find_world(world))
    duration = choose_span(original, duration, orbits, of).duration
    adjuster = Adjuster(original, number("max_change", max_change, 0, 100))
    tries = int(number("tries", tries, 1, 1e6))
    with local_workers(jobs) as (pool, checkpoint):
        search = _Search(original, adjuster, duration, pool, checkpoint)
        plan, result = search.run(tries, progress)
    edits = adjuster.edits(plan) if result else {}
    changes = tuple(_changes(original, edits))
    return Tuning(
        world=original.name,
        found=result is not None,
        problem=search.problem,
        verdict=result.verdict if result else None,
        changes=changes,
        duration=duration,
        verified_duration=LONGER * duration,
        nearby_starts=NEARBY_STARTS,
        tried=search.tried,
        text=edited_text(text, original.spec, edits) if result else None,
    )


def _changes(world: World, edits: Edits) -> Iterator[Change]:
    for (body, key), new in edits.items():
        assert body
        outer, inner = key.split(".")
        table = getattr(world.body(body).spec, outer)
        old = getattr(table, inner) if outer == "orbit" else (table or [0.0] * 3)["xyz".index(inner)]
        yield Change(body, key, old, new)


class _Origin(NamedTuple):
    """The failure that a plan tries to mend, and how well the steps that led there did: less is better."""

    failure: Result
    record: float

    def after(self, result: Result) -> "_Origin":
        gain = result.survival_time - self.failure.survival_time
        if gain >= 0 and not set(result.culprits) & set(self.failure.culprits):
            return _Origin(result, self.record - _MENDED_CREDIT)
        idle = result.survival_time <= _LONGER_LIFE * self.failure.survival_time
        return _Origin(result, self.record + _IDLE_COST * idle)


class _Search:
    def __init__(
        self, world: World, adjuster: Adjuster, duration: float, pool: Executor, checkpoint: Progress
    ) -> None:
        self._world, self._adjuster, self._duration = world, adjuster, duration
        self._pool, self._checkpoint = pool, checkpoint
        self._queue: list[tuple[float, int, Plan, _Origin]] = []
        self._seen: set[tuple[tuple[str, Adjustment], ...]] = {()}
        self.tried = 0
        self.problem: str | None = None

    def run(self, tries: int, progress: Progress | None) -> tuple[Plan, Result | None]:
        """Regular motion is preferred; a chaotic world that passes is the answer only if no other does."""
        first = self._try({})
        if first.holds and (first := self._verify({})).holds:
            return {}, first
        self.problem = first.reason
        self._extend({}, _Origin(first, 0.0))
        chaotic: list[Plan] = []
        while self._queue and self.tried < tries:
            batch = [heapq.heappop(self._queue)[2:] for _ in range(min(_BATCH, len(self._queue)))]
            results = list(self._pool.map(self._try, [plan for plan, _ in batch]))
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
                progress(min(self.tried / tries, 1))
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

    def _finish(self, plan: Plan) -> tuple[Plan, Result]:
        """Drop the changes that turn out not to be needed, then verify."""
        lean = plan
        for name in plan if len(plan) > 1 else ():
            for undone in (Adjustment(), lean[name]._replace(size=0.0)):
                leaner = {**lean, name: undone}
                leaner = {name: adjustment for name, adjustment in leaner.items() if any(adjustment)}
                if (
                    leaner != lean
                    and self._adjuster.keeps_apart(leaner)
                    and self._try(leaner).verdict == "stable"
                ):
                    lean = leaner
                    break
        if lean != plan and (result := self._verify(lean)).holds:
            return lean, result
        return plan, self._verify(plan)

    def _verify(self, plan: Plan) -> Result:
        """The first failure, or else the longer run."""
        runs = [self._pool.submit(self._try, plan, LONGER)]
        runs += [self._pool.submit(self._try, plan, 1, seed) for seed in range(NEARBY_STARTS)]
        failure = next((result for run in runs if not (result := run.result()).holds), None)
        for run in runs:
            run.cancel()
        return failure or runs[0].result()

    def _try(self, plan: Plan, stretch: float = 1, seed: int | None = None) -> Result:
        release = Release.of(parse_world(edited_data(self._world.spec, self._adjuster.edits(plan))))
        if seed is not None:
            release = release.nudged(NUDGE, seed)
        outcome = judge(release, stretch * self._duration, self._checkpoint)
        blamed = (
            outcome.survey.closest_pair
            if outcome.verdict == "unreliable"
            else [outcome.survey.most_sensitive]
        )
        culprits = (
            outcome.events[0].bodies if outcome.events else tuple(release.names[body] for body in blamed)
        )
        reason = outcome.reason if seed is None else f"from a nearby start, {outcome.reason}"
        return Result(outcome.verdict, reason, outcome.survival_time, culprits)
