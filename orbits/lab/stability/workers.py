"""Where many runs happen at once: this machine's cores, or a Dask cluster."""

import logging
import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager

from orbits.arguments import number
from orbits.errors import InputError, plain
from orbits.lab.stability.verdict import Progress
from orbits.nbody.survey import megno

CONNECT_SECONDS = 10.0


@contextmanager
def local_workers(jobs: int | None) -> Iterator[tuple[Executor, Progress]]:
    """Threads, since the kernels release the GIL: they share one compilation, and die with the process.

    Runs must report to the function that comes with the pool, which ends them once the block is left.
    """
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(usable if jobs is None else int(number("jobs", jobs, 1, 1024)))
    megno([1], [[0, 0, 0]], [[0, 0, 0]], 1)  # compile in this thread, the only one that Ctrl-C reaches
    leaving = threading.Event()

    def checkpoint(_: float) -> None:
        if leaving.is_set():
            raise CancelledError

    try:
        yield pool, checkpoint
    finally:
        leaving.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[tuple[Executor, None]]:
    """The workers of a Dask scheduler, which must have this package installed."""
    try:
        from distributed import Client
        from distributed.client import ClosedClientError
    except ImportError as error:
        raise InputError('a scheduler needs a recent Dask: pip install -U "dask[distributed]"') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {plain(address)}: {error}") from error
    try:
        yield client.get_executor(pure=False), None
    except (CancelledError, ClosedClientError) as error:
        raise InputError("the scheduler went away; run the same command again to resume") from error
    finally:
        # Closing cancels the cells that are still waiting. It also logs a traceback if the scheduler is gone.
        log = logging.getLogger("distributed.client")
        log.disabled = True
        try:
            client.close()
        finally:
            log.disabled = False
