"""Do part of a job on another core."""

import _thread
import os
from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any

_MAX_THREADS = 8


def thread_count() -> int:
    """Use every core, unless the variable that other libraries obey says otherwise."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores or 1, int(limit) or 1 if limit.isdecimal() else _MAX_THREADS)


def side_by_side(jobs: Sequence[Callable[[], Any]], threads: int) -> list[Any]:
    """Share jobs among up to so many threads. Return their results, or raise the first one's error.

    This thread sets to work at once: `threading` would wait up to a millisecond for each other.
    """
    threads = min(threads, len(jobs), thread_count()) if threads > 1 else 1
    if threads < 2:
        return [job() for job in jobs]
    waiting, results = deque(enumerate(jobs)), [None] * len(jobs)
    errors: dict[int, BaseException] = {}
    done: SimpleQueue[None] = SimpleQueue()

    def work() -> None:
        number = -1
        try:
            while not errors:
                try:
                    number, job = waiting.popleft()
                except IndexError:
                    break
                results[number] = job()
        except BaseException as error:
            errors[number] = error
        done.put(None)

    for _ in range(threads - 1):
        _thread.start_new_thread(work, ())
    work()
    for _ in range(threads):
        done.get()
    if errors:
        raise errors[min(errors)]
    return results
