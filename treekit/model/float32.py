"""Exact translation between cuts compared in float32 and cuts compared in float64."""

from array import array

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treekit.model.intervals import Cut
from treekit.model.values import rounded

TYPED_DIGITS = 7
_DOWN, _UP = np.float32(-np.inf), np.float32(np.inf)


def floor32(numbers: ArrayLike) -> NDArray[np.float32]:
    """Return the largest float32 that is not above each number."""
    wide = np.asarray(numbers, np.float64)
    with np.errstate(over="ignore", under="ignore"):
        nearest = wide.astype(np.float32)
        return np.where(nearest > wide, np.nextafter(nearest, _DOWN), nearest)


def exact_bounds(cuts: ArrayLike, closed: ArrayLike, *, float32: bool) -> NDArray[np.float64]:
    """Return, for each cut, the last float64 that is on its lower side.

    >>> exact_bounds([0.5], [True], float32=True).tolist()
    [0.5000000298023224]
    """
    wide = np.asarray(cuts, np.float64)
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        last = np.nextafter(wide, -np.inf, out=wide.copy(), where=np.logical_not(closed))
        if not float32:
            return last
        below = floor32(last)
        # Rounding treats infinity as if it were the next power of two.
        ends = np.array([below, np.nextafter(below, _UP)], np.float64)
        ends = np.minimum(np.maximum(ends, -(2.0**128)), 2.0**128)
        middle = (ends[0] + ends[1]) / 2
        bound = np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))
        return np.where(last == np.inf, last, bound)


def float32_threshold(cut: float, closed: bool) -> float:
    """Return a threshold for `float32(x) <= threshold` that keeps `cut` itself on its side.

    >>> float32_threshold(2.45, closed=True), float32_threshold(2.45, closed=False)
    (2.450000047683716, 2.4499998092651367)
    """
    with np.errstate(over="ignore", under="ignore"):
        nearest = np.float32(cut)
        return float(nearest if closed else np.nextafter(nearest, _DOWN))


def as_typed(cut: Cut) -> Cut:
    """Return a cut for a float32 tree that keeps a short number, as people type, on its own side.

    >>> as_typed(Cut(0.2, True)).number, as_typed(Cut(0.2, False)).number
    (0.20000000298023224, 0.2)
    """
    if not abs(cut.number) < 1e38 or rounded(cut.number, TYPED_DIGITS) != cut.number:
        return cut
    nearest = array("f", [cut.number])[0]
    return Cut((max if cut.closed else min)(nearest, cut.number), cut.closed)
