"""Runs jobs on a few threads, and stops them all when one is interrupted."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_JOBS_BEFORE_FORKING = 20
_JOBS_WORTH_A_PROCESS = 20
_MOST_PROCESSES = 8


def run_parallel(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: int,
    cancel: threading.Event,
    on_done: Callable[[], None],
) -> list[Result]:
    """Returns the jobs' results in order. No job is left running, even after an error."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    pool = ThreadPoolExecutor(workers)
    try:
        futures = [pool.submit(work, job) for job in jobs]
        for future in as_completed(futures):
            future.result()
            on_done()
    except BaseException:
        cancel.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def map_in_processes(
    work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]
) -> Iterator[Result]:
    """Calls `work` with each job's arguments, and spreads many jobs over the cores by forking."""
    # The first jobs load modules, compile patterns and ask git, which each process would repeat.
    yield from starmap(work, jobs[:_JOBS_BEFORE_FORKING])
    jobs = jobs[_JOBS_BEFORE_FORKING:]
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, len(jobs) // _JOBS_WORTH_A_PROCESS)
    if count < 2:
        yield from starmap(work, jobs)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    ignore_interrupt = (signal.SIGINT, signal.SIG_IGN)
    try:
        pool = ProcessPoolExecutor(count, get_context("fork"), signal.signal, ignore_interrupt)
    except OSError:
        # Its semaphores are files, which a read-only sandbox refuses.
        yield from starmap(work, jobs)
        return
    try:
        yield from pool.map(work, *zip(*jobs, strict=True), chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)
