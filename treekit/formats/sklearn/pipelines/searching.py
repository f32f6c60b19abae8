"""Find where a step's output passes a limit.

Inverting the step would miss it by rounding, so the floats themselves are searched, as the ordered
integers that their bits form.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Curve: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]

#: Searches, and the values passed between steps, stay within this.
LARGEST = 1e100
_NEIGHBOURS = np.arange(-6, 7)
#: A call of a step costs as much as this many further values in it.
_VALUES_A_CALL = 8192


def identity(values: NDArray[Any]) -> NDArray[Any]:
    """The curve of a column that no step has changed."""
    return values


def largest(kind: Any) -> float:
    """Return where searches end in a type of floats."""
    return min(LARGEST, float(np.finfo(kind).max))


def last_at_most(curve: Curve, limits: Any, kind: Any = np.float64) -> NDArray[np.float64]:
    """Return, for each limit, the last float of a type at which a curve is not above it.

    >>> last_at_most(lambda x: x / 3, [1.0, 1e200]).tolist()
    [3.0, inf]
    """
    limits = np.asarray(limits, np.float64)
    if curve is identity or not len(limits):
        return limits
    limits, places = np.unique(limits, return_inverse=True)
    ends = np.array([-largest(kind), largest(kind)], kind)
    first, last = curve(ends)
    low, high = np.repeat(_keys(ends)[:, None], len(limits), axis=1)
    ways = min(max(_VALUES_A_CALL // len(limits), 4), 256)
    steps, rows = np.arange(1, ways), np.arange(len(limits))
    while np.any(high - 1 > low):
        # The keys' difference may not fit in their type, but what it is added to does.
        strides = ((high - low).view(np.uint64) // ways).astype(np.int64).clip(1)
        probes = np.column_stack([low, low[:, None] + strides[:, None] * steps, high])
        probes = np.minimum(probes, high[:, None])
        within = _are_within(curve, limits, probes, kind) & (probes != high[:, None])
        within[:, 0] = True
        beyond = within.argmin(axis=1)
        low, high = probes[rows, beyond - 1], probes[rows, beyond]
    found = _floats(low, kind).astype(np.float64)
    return np.select([last <= limits, first > limits], [np.inf, -np.inf], found)[places]


def crossings(curve: Curve, limits: Any, guesses: Any, kind: Any) -> NDArray[np.float64]:
    """Return two rows: the floats before a curve first and last rises above each limit.

    They differ where rounding makes it waver. The search is skipped for a good guess.
    """
    found, is_near = _nearby(curve, limits, guesses, kind)
    if not is_near.all():
        cuts = last_at_most(curve, limits := limits[~is_near], kind)
        again, is_found = _nearby(curve, limits, cuts, kind)
        found[:, ~is_near] = np.where(is_found, again, cuts)
    return found


def _nearby(curve: Curve, limits: Any, guesses: Any, kind: Any) -> tuple[Any, Any]:
    room = largest(kind) / 2
    probes = _keys(guesses.clip(-room, room).astype(kind))[:, None] + _NEIGHBOURS
    within = _are_within(curve, limits, probes, kind)
    places = [within.argmin(axis=1) - 1, -1 - within[:, ::-1].argmax(axis=1)]
    found = _floats(probes[np.arange(len(probes)), places], kind)
    return found.astype(np.float64), within[:, 0] & ~within[:, -1]


def _are_within(curve: Curve, limits: Any, probes: Any, kind: Any) -> NDArray[np.bool_]:
    return curve(_floats(probes, kind).ravel()).reshape(probes.shape) <= limits[:, None]


def _keys(floats: NDArray[Any]) -> NDArray[np.int64]:
    sizes = abs(floats).view(f"i{floats.itemsize}").astype(np.int64)
    return np.where(floats < 0, -sizes, sizes)


def _floats(keys: NDArray[np.int64], kind: Any) -> NDArray[Any]:
    sizes = abs(keys).astype(f"i{np.dtype(kind).itemsize}", copy=False).view(kind)
    return np.negative(sizes, out=sizes, where=keys < 0)
