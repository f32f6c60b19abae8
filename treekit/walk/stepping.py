"""Run packed slots over a block of numbers, compiled once enough rows have come to repay it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.walk.packed import Slots

#: Loading numba takes about as long as NumPy needs for a few million rows; a process that has
#: had this many is taken to have more to come.
ROWS_BEFORE_COMPILING = 250_000
_rows_seen = 0


def choose_stepper(rows: int) -> Any:
    """Return the function that is to walk this many rows."""
    global _rows_seen
    # A small batch costs NumPy as much as a few thousand rows do.
    _rows_seen += max(rows, 2_000)
    if _rows_seen < ROWS_BEFORE_COMPILING:
        return step_with_numpy
    return step_compiled


def step_compiled(rows: NDArray[Any], slots: Slots) -> NDArray[np.intp]:
    """Return each row's end, from the compiled kernel."""
    from treekit.walk.kernel import walk

    ends = np.empty(len(rows), np.intp)
    frozen = rows.view()
    frozen.flags.writeable = False  # Else numba compiles once more for read-only input.
    walk(frozen, *slots, ends)
    return ends


def step_with_numpy(rows: NDArray[Any], slots: Slots) -> NDArray[np.intp]:
    """Return each row's end, taking all rows down one level at a time."""
    ends = np.empty(len(rows), np.intp)
    active, slot = np.arange(len(rows)), np.zeros(len(rows), np.intp)
    while len(active):
        values = rows[active, slots.column[slot]]
        slot = np.where(
            values == values, slots.low[slot] + (values > slots.bound[slot]), slots.missing[slot]
        )
        ends[active] = slot
        going = slots.low[slot] != slot
        active, slot = active[going], slot[going]
    return slots.end[ends]
