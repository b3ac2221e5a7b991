"""Runs jobs on a few threads or processes, and stops them all when one is interrupted."""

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
# In a forked process, the function and the jobs that it inherited, which so need no pickling.
_inherited: tuple[Callable[..., Any], Sequence[tuple[Any, ...]]]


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

    try:
        pool = ProcessPoolExecutor(count, get_context("fork"), _inherit, (work, jobs))
    except OSError:
        # Its semaphores are files, which a read-only sandbox refuses.
        yield from starmap(work, jobs)
        return
    try:
        yield from pool.map(_do_inherited, range(len(jobs)), chunksize=8)
    finally:
        pool.shutdown(cancel_futures=True)


def _inherit(work: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> None:
    global _inherited
    _inherited = work, jobs
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Keeps the pool of a killed process from waiting for jobs for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do_inherited(position: int) -> Any:
    work, jobs = _inherited
    return work(*jobs[position])
