"""Timing for ratios. Each benchmark module has a `comparisons()` that yields `Comparison`s."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    job: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None
    """The least ratio of the peer's time to ours that we aim for."""
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def side_by_side(*jobs: Callable[[], object], rounds: int = 7, batch_seconds: float = 0.05) -> list[float]:
    """Least CPU seconds per call of each job. They take turns, so that a busy machine slows all alike."""

    def batch(job: Callable[[], object], calls: int) -> float:
        start = time.process_time()
        for _ in range(calls):
            job()
        return (time.process_time() - start) / calls

    for job in jobs:
        job()
    calls = [max(1, int(batch_seconds / max(batch(job, 1), 1e-6))) for job in jobs]
    timings = [[batch(job, count) for job, count in zip(jobs, calls)] for _ in range(rounds)]
    return [min(column) for column in zip(*timings)]


def _readable(seconds: float) -> str:
    scale, unit = next(((s, u) for s, u in [(1, "s"), (1e-3, "ms")] if seconds >= s), (1e-6, "µs"))
    return f"{seconds / scale:.3g} {unit}"


def report(comparisons: Iterable[Comparison]) -> None:
    for row in comparisons:
        verdict = (
            ""
            if row.target is None
            else f"{'meets' if row.ratio >= row.target else 'MISSES'} {row.target:g}×"
        )
        print(
            f"{row.job:48} {_readable(row.seconds):>9} | {row.peer:30} {_readable(row.peer_seconds):>9}"
            f" | {row.ratio:7.2f}× {verdict} {row.note}".rstrip(),
            flush=True,
        )
