"""The compiled walker. Importing this module imports numba.

Rows go down a block at a time without branching, so that the processor overlaps their steps.
Indices are unsigned, which spares numba's test for negative ones.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy import uint32, uint64

from treekit.walk.intrinsics import TILE, prefetch, transpose_tile
from treekit.walk.packed import BLOCK, PITCH

#: With more columns than this, transposing a block costs more than it saves.
_WIDEST_TRANSPOSED = 64
_ABREAST = 8
_STEPS_BETWEEN_CHECKS = 6
_CACHE_LINE = 64

#: For functions that only the kernel calls. Without wrappers for Python they compile sooner.
_WITHOUT_WRAPPERS: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_part: Callable[[Any], Any] = numba.njit(**_WITHOUT_WRAPPERS)


def _compiled(function: Callable[..., Any]) -> Any:
    # Threads come from the caller's pool: numba's own break after a fork or in two threads.
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # No folder can hold the cache.
        return numba.njit(nogil=True)(function)


@_compiled
def walk(
    rows: Any,
    column: Any,
    bound: Any,
    low: Any,
    missing: Any,
    end: Any,
    offset: Any,
    busy: Any,
    ends: Any,
) -> None:
    """Write each row's end into `ends`. The other arguments are the fields of `Slots`."""
    transposes = rows.shape[1] <= _WIDEST_TRANSPOSED and len(rows) >= BLOCK
    block = np.zeros((rows.shape[1] * transposes, PITCH), rows.dtype)
    values = block.reshape(-1)
    # The rows still under way: each one's place in the block, and its slot.
    places, slots, spare = np.zeros(PITCH, uint32), np.zeros(PITCH, uint32), np.zeros(PITCH, uint32)
    for start in range(0, len(rows), BLOCK):
        part, results = rows[start : start + BLOCK], ends[start:]
        count = uint64(len(part))
        for at in range(count):
            places[at], slots[at] = at, 0
        transposed = transposes and len(part) == BLOCK and _transposed_without_gaps(part, block)
        if transposed:
            _sweep(part, values, busy, offset, bound, low, slots, spare)
            count = _retire(count, places, slots, low, end, results)
        while count:
            if transposed:
                _step_abreast(count, places, slots, values, offset, bound, low)
            else:
                _step_in_place(count, places, slots, part, column, bound, low, missing)
            count = _retire(count, places, slots, low, end, results)


@_part
def _transposed_without_gaps(rows: Any, block: Any) -> bool:
    """Copy rows into `block`, a column to a line, and tell whether no value is missing."""
    width = rows.shape[1]
    if width >= TILE and rows.strides[1] == rows.itemsize:
        for row in range(0, BLOCK, TILE):
            for column in range(0, width, TILE):
                transpose_tile(rows, row, min(column, width - TILE), block, row)
    else:
        for line in range(uint64(width)):
            for place in range(uint64(BLOCK)):
                block[line, place] = rows[place, line]
    values, gaps = block.reshape(-1), False
    for at in range(uint64(len(values))):
        gaps |= values[at] != values[at]
    return not gaps


@_part
def _sweep(
    rows: Any, values: Any, busy: Any, offset: Any, bound: Any, low: Any, slots: Any, spare: Any
) -> None:
    """Put each busy slot's question to the whole block, and meanwhile fetch the next block."""
    ahead = np.intp(rows.ctypes.data) + BLOCK * rows.strides[0]
    lines = BLOCK * abs(rows.strides[0]) // _CACHE_LINE // max(len(busy), 1) + 1
    for slot in busy:
        for _ in range(min(lines, 32)):
            prefetch(ahead)
            ahead += _CACHE_LINE
        first, limit, below = uint64(offset[slot]), bound[slot], low[slot]
        above = uint32(below + 1)
        # Writing into a second array keeps LLVM from using masked stores, which are slow.
        for at in range(uint64(BLOCK)):
            own, following = slots[at], above if values[first + at] > limit else below
            spare[at] = following if own == slot else own
        slots, spare = spare, slots
    if len(busy) % 2:
        for at in range(uint64(BLOCK)):
            spare[at] = slots[at]


@_part
def _retire(count: Any, places: Any, slots: Any, low: Any, end: Any, results: Any) -> Any:
    """Note where each row is, drop those that have arrived, and count the rest."""
    kept = uint64(0)
    for at in range(count):
        place, slot = places[at], slots[at]
        results[place] = end[slot]
        places[kept], slots[kept] = place, slot
        kept += uint64(low[slot] != slot)
    return kept


@_part
def _step_abreast(
    count: Any, places: Any, slots: Any, values: Any, offset: Any, bound: Any, low: Any
) -> None:
    """Take rows a few steps down a transposed block, eight at a time, in registers."""

    def step(slot: Any, place: Any) -> Any:
        return uint64(low[slot]) + uint64(values[uint64(offset[slot]) + place] > bound[slot])

    for first in range(0, np.intp(count), _ABREAST):
        at, now = places[first:], slots[first:]
        a, b, c, d = uint64(now[0]), uint64(now[1]), uint64(now[2]), uint64(now[3])
        e, f, g, h = uint64(now[4]), uint64(now[5]), uint64(now[6]), uint64(now[7])
        for _ in range(_STEPS_BETWEEN_CHECKS):
            a = step(a, at[0])
            b = step(b, at[1])
            c = step(c, at[2])
            d = step(d, at[3])
            e = step(e, at[4])
            f = step(f, at[5])
            g = step(g, at[6])
            h = step(h, at[7])
        now[0], now[1], now[2], now[3], now[4], now[5], now[6], now[7] = a, b, c, d, e, f, g, h


@_part
def _step_in_place(
    count: Any, places: Any, slots: Any, rows: Any, column: Any, bound: Any, low: Any, missing: Any
) -> None:
    """Take rows a few steps down, reading them where they lie. They may have missing values."""
    for _ in range(_STEPS_BETWEEN_CHECKS):
        for at in range(count):
            slot = slots[at]
            value = rows[places[at], column[slot]]
            slots[at] = low[slot] + (value > bound[slot]) if value == value else missing[slot]
