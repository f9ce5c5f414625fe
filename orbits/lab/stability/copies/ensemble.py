"""Judge many copies of a world, and count those that hold."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array
from orbits.lab.stability.checkpoints import Checkpoint
from orbits.lab.stability.copies.drawing import DrawnValue, Unknown, drawn_world, unknowns_of
from orbits.lab.stability.editing import stripped
from orbits.lab.stability.verdicts.criteria import nearby_start
from orbits.lab.stability.verdicts.release import Release, require_finishable
from orbits.lab.stability.verdicts.runs import Progress, Run
from orbits.lab.stability.verdicts.verdict import Judgement, judge
from orbits.lab.stability.workers.pool import Workers, as_finished
from orbits.world.schema import WorldSpec
from orbits.world.world import World

MAX_COPIES = 100_000
_SIGMAS = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class CopyCount:
    count: int
    held: int
    interval: tuple[float, float]
    """Wilson's, at 95%, for the share that holds."""
    seed: int
    drawn: tuple[DrawnValue, ...]
    """If nothing is unknown, the copies are nearby starts."""
    outcomes: dict[str, int]
    """How many had each verdict or, of the unstable, each kind of event."""
    culprits: dict[str, int]
    """In how many failures each body had a part."""
    survival: tuple[tuple[float, float], ...]
    """The start, each failure and the end: the time, and the share that is left."""


class CopyJob(NamedTuple):
    spec: WorldSpec
    released_at: float | None
    unknowns: tuple[Unknown, ...]
    seed: int
    duration: float
    folder: Path | None
    """For the copies that are under way. A cluster's workers have none."""
    cancel_point: Progress | None


def judge_copies(
    world: World,
    count: int,
    seed: int,
    duration: float,
    workers: Workers,
    finished: Checkpoint[dict[int, Judgement]],
    folder: Path | None,
    progress: Progress,
) -> CopyCount:
    (pool, cancel_point), unknowns, found = workers, unknowns_of(world), finished.state
    folder = folder if cancel_point else None
    job = CopyJob(stripped(world.spec), world.released_at, unknowns, seed, duration, folder, cancel_point)
    waiting = [number for number in range(count) if number not in found]
    for number, future in as_finished(pool, judge_copy, job, waiting, finished.keep):
        found[number] = future.result()
        if folder and (under_way := folder / _part(number)).exists():
            finished.keep(now=True)
            under_way.unlink(missing_ok=True)
        progress(len(found) / count)
    return _summary([found[number] for number in range(count)], job)


def judge_copy(job: CopyJob, number: int) -> Judgement:
    """Each has its own stream of random numbers, so more copies only add to the first."""
    random = np.random.default_rng([job.seed, number])
    world = drawn_world(job.spec, job.unknowns, random)
    release = Release.of(world if job.released_at is None else world.released(job.released_at))
    require_finishable(release, job.duration)
    if not job.unknowns:
        release = nearby_start(release, int(random.integers(2**63)))
    runs = Checkpoint(job.folder, _part(number), list[Run]())
    return judge(release, job.duration, runs.keeping(job.cancel_point), runs.state, every_body=False).world


def share_interval(held: Array, count: int) -> tuple[Array, Array]:
    """Wilson's, at 95%. Unlike the usual one, it does not shrink to nothing when all hold, or none."""
    middle, total = held + _SIGMAS**2 / 2, count + _SIGMAS**2
    width = _SIGMAS * np.sqrt(held * (count - held) / count + _SIGMAS**2 / 4)
    return np.where(held > 0, (middle - width) / total, 0.0), np.where(
        held < count, (middle + width) / total, 1.0
    )


def _part(number: int) -> str:
    return f"copy-{number}"


def _summary(found: list[Judgement], job: CopyJob) -> CopyCount:
    fallen = sorted((one for one in found if not one.holds), key=lambda one: one.survival_time)
    count, held = len(found), len(found) - len(fallen)
    low, high = share_interval(np.array(held), count)
    falls = [(one.survival_time, (count - lost) / count) for lost, one in enumerate(fallen, 1)]
    return CopyCount(
        count=count,
        held=held,
        interval=(float(low), float(high)),
        seed=job.seed,
        drawn=tuple(unknown.described for unknown in job.unknowns),
        outcomes=dict(Counter(one.cause.kind if one.cause else one.verdict for one in found).most_common()),
        culprits=dict(Counter(name for one in fallen for name in one.culprits).most_common()),
        survival=((0.0, 1.0), *falls, (job.duration, held / count)),
    )
