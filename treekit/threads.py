"""Do part of a job on another core, and stay safe if the process forks meanwhile."""

import _thread
import functools
import os
from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

_MAX_THREADS = 8
_T = TypeVar("_T")

#: A fork waits for whoever holds this. Else the child would inherit their locks, held for good.
no_fork = _thread.allocate_lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_fork.acquire, after_in_parent=no_fork.release, after_in_child=no_fork.release
    )


class cached_property(functools.cached_property[_T], Generic[_T]):  # noqa: N801, TID251
    """As from Python 3.12 on: without a lock, which a forked child might find held."""

    def __get__(self, instance: Any, owner: Any = None) -> _T:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.attrname, self.func(instance))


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
