"""Runs jobs on a few threads, and stops them all when one is interrupted."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_parallel(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: int,
    cancel: threading.Event,
    on_done: Callable[[], None],
) -> list[Result]:
    """Returns the jobs' results in order. No job is left running, even after an error."""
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
