"""The compiled walker. Importing this module imports numba."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

_BLOCK = 128
_STEPS_BETWEEN_CHECKS = 2


def _compiled(function: Callable[..., None]) -> Any:
    # Threads come from the caller's pool: numba's own break after a fork or in two threads.
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # No folder can hold the cache.
        return numba.njit(nogil=True)(function)


@_compiled
def walk(rows: Any, column: Any, bound: Any, low: Any, missing: Any, end: Any, ends: Any) -> None:
    """Write each row's end into `ends`.

    A block of rows goes down together without branching, so the processor overlaps their steps.
    Indices are unsigned, which spares numba's test for negative ones.
    """
    active = np.empty(_BLOCK, np.uint64)
    slots = np.empty(_BLOCK, np.uint32)
    for start in range(0, len(rows), _BLOCK):
        count = np.uint64(min(_BLOCK, len(rows) - start))
        for at in range(count):
            active[at] = start + at
            slots[at] = 0
        while count:
            for _ in range(_STEPS_BETWEEN_CHECKS):
                for at in range(count):
                    slot = slots[at]
                    value = rows[active[at], column[slot]]
                    slots[at] = (
                        low[slot] + (value > bound[slot]) if value == value else missing[slot]
                    )
            kept = np.uint64(0)
            for at in range(count):
                row, slot = active[at], slots[at]
                ends[row] = end[slot]
                active[kept], slots[kept] = row, slot
                kept += np.uint64(low[slot] != slot)
            count = kept
