"""How each threshold is written: short, but never with a known value on the wrong side.

The number shown is itself on the side that the label says. scikit-learn's 2.449999988 sends
2.45 right, so its branches read "under 2.45" and "2.45 or more".
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.float32 import exact_bounds, floor32
from treekit.model.intervals import Cut
from treekit.model.tree import Tree
from treekit.model.values import round_all

Floats = NDArray[np.float64]

_DIGITS = np.arange(1, 15)
_FEWEST_DIGITS = 3
#: Averaging two float32 values can leave an error of this much, relatively.
_FLOAT32_NOISE = 2.4e-7
_ROWS_TO_TRUST_WHOLE = 20
_MOST_CODES = 3


class Known(NamedTuple):
    """The values of one feature that a reader may check a label against."""

    #: Distinct and ascending, in their own precision.
    values: NDArray[Any]
    highlighted: Sequence[float] = ()
    #: Whether there are enough of them to judge the feature by.
    plenty: bool = False
    #: Whether a cut may lose digits that these values do not need.
    shortens: bool = True

    @classmethod
    def of(cls, numbers: NDArray[Any], highlighted: Sequence[float]) -> "Known":
        """Collect a column's values."""
        plenty = numbers.dtype.kind != "f" or len(numbers) >= _ROWS_TO_TRUST_WHOLE
        numbers = numbers if numbers.dtype == np.float32 else numbers.astype(np.float64)
        return cls(np.unique(numbers[np.isfinite(numbers)]), highlighted, plenty)

    @property
    def whole(self) -> bool:
        """Whether the feature takes whole numbers only."""
        fractions = np.any(self.values % 1) or any(value % 1 for value in self.highlighted)
        return self.plenty and len(self.values) > 0 and not fractions

    @property
    def ends_if_few(self) -> tuple[float, ...]:
        """The lowest and highest value of a feature that is a code, such as 0 and 1."""
        values = {*self.values[: _MOST_CODES + 1].tolist(), *self.highlighted}
        return (min(values), max(values)) if len(values) <= _MOST_CODES else ()

    def around(self, bounds: Floats) -> tuple[Floats, Floats]:
        """Return the nearest value on each side of each bound, as its owner would write it."""
        single = self.values.dtype == np.float32
        at = np.searchsorted(self.values, floor32(bounds) if single else bounds, "right")
        padded = np.pad(self.values, 1, constant_values=(-np.inf, np.inf))
        pairs = padded[np.array([at, at + 1])]
        low, high = pairs.astype(str).astype(np.float64) if single else pairs
        for value in self.highlighted:
            low = np.where(value <= bounds, np.maximum(low, value), low)
            high = np.where(value > bounds, np.minimum(high, value), high)
        return low, high


class Shown(NamedTuple):
    """For each entry of `Tree.cuts`, the cut that a reader is to see."""

    number: Floats
    closed: NDArray[np.bool_]


def shown_cuts(tree: Tree, known: Mapping[int, Known]) -> dict[int, dict[float, Cut]]:
    """Return, for each feature, the cut to show for each bound."""
    finite = np.isfinite(tree.cuts.number)
    columns = (_features(tree), tree.cuts.bound, *shown_arrays(tree, known))
    cuts: dict[int, dict[float, Cut]] = defaultdict(dict)
    for feature, bound, number, closed in zip(*(c[finite].tolist() for c in columns), strict=True):
        cuts[feature][bound] = Cut(number, closed)
    return dict(cuts)


def shown_arrays(tree: Tree, known: Mapping[int, Known]) -> Shown:
    """Return the cuts to show. Equal cuts look equal, and others are in a visible order."""
    features, (_, numbers, closed, bounds) = _features(tree), tree.cuts
    finite = np.isfinite(numbers).nonzero()[0]
    finite = finite[np.lexsort((bounds[finite], features[finite]))]
    is_new = np.ones(len(finite), bool)
    is_new[1:] = (bounds[finite[1:]] != bounds[finite[:-1]]) | (
        features[finite[1:]] != features[finite[:-1]]
    )
    distinct, which = finite[is_new], is_new.cumsum() - 1
    with np.errstate(all="ignore"):
        choices = _choices(tree, distinct, features[distinct], known)
    choice = _told_apart(choices, features[distinct])[which]
    shown = Shown(numbers.copy(), closed.copy())
    shown.number[finite] = choices[choice, which]
    shown.closed[finite] = shown.number[finite] <= bounds[finite]
    return shown


def _features(tree: Tree) -> NDArray[np.intp]:
    return tree.feature[tree.parent[tree.cuts.node]]


def _choices(tree: Tree, at: Any, features: Any, known: Mapping[int, Known]) -> Floats:
    """Return rows of numbers for these cuts, the shortest first and the exact last; NaN is none."""
    numbers, bounds = tree.cuts.number[at], tree.cuts.bound[at]
    rows = _without_rounding_error(numbers, bounds, float32=tree.float32)
    if noise := {at: own.noise for at, own in enumerate(tree.features) if own.noise}:
        allowed = np.array([noise.get(feature, np.nan) for feature in features.tolist()])
        shorter = np.vstack([np.zeros(len(at)), round_all(numbers, _DIGITS[:9])])
        close = abs(shorter - numbers) <= allowed + _FLOAT32_NOISE * abs(numbers)
        rows.insert(0, _first(shorter, close))
    choices = np.array(rows)
    if known:
        shorter = round_all(_first(choices, choices == choices), _DIGITS[_FEWEST_DIGITS - 1 : 8])
        choices = np.vstack([shorter, choices])
        low, high, has_values = np.full((3, len(at)), [[-np.inf], [np.inf], [0]])
        for feature, values in known.items():
            own = slice(*np.searchsorted(features, [feature, feature + 1]))
            low[own], high[own] = values.around(bounds[own])
            has_values[own] = len(values.values) * values.shortens
        choices[: len(shorter), has_values == 0] = np.nan
        fits = np.where(choices <= bounds, low <= choices, choices <= high)
        choices[~fits] = np.nan
    choices[np.isinf(choices)] = np.nan
    return np.concatenate([choices, (bounds if tree.float32 else numbers)[None]])


def _without_rounding_error(numbers: Floats, bounds: Floats, *, float32: bool) -> list[Floats]:
    """Return each cut without its noise, then the shortest float32 on either side of it."""
    below = floor32(bounds)
    # A dict written from a float32 tree has such bounds as its cuts.
    single = float32 or (exact_bounds(below, True, float32=True) == bounds) & (abs(bounds) < 2**22)
    shorter = round_all(bounds, _DIGITS[4:9])
    as_single = shorter.astype(np.float32)
    is_end = (as_single == below) | (as_single == np.nextafter(below, np.float32(np.inf)))
    error = _FLOAT32_NOISE * abs(numbers)
    is_noise = single & (abs(shorter[0] - numbers) <= error) & (error < 0.1)
    nearest = _first(shorter, is_end)
    if not float32:
        # Only a run of zeros or nines is noise. Other digits may be those of a row's own value.
        short, longer = round_all(numbers, _DIGITS[11::2])
        nearest = np.where(single, nearest, np.where(short == longer, short, np.nan))
    return [np.where(is_noise, shorter[0], np.nan), nearest]


def _first(rows: Floats, allowed: NDArray[np.bool_]) -> Floats:
    """Return the first allowed number of each column, or NaN."""
    at = allowed.argmax(axis=0), np.arange(rows.shape[1])
    return np.where(allowed[at], rows[at], np.nan)


def _told_apart(choices: Floats, features: Any) -> NDArray[np.intp]:
    """Choose each cut's row, giving neighbours more digits until each is above the one before."""
    left, columns = choices == choices, np.arange(len(features))
    neighbours = features[1:] == features[:-1]
    while True:
        choice = left.argmax(axis=0)
        numbers = choices[choice, columns]
        alike = (neighbours & (numbers[:-1] >= numbers[1:])).nonzero()[0]
        if not len(alike):
            return choice
        moving = np.concatenate([alike, alike + 1])
        moving = moving[choice[moving] < len(choices) - 1]
        if not len(moving):
            return choice
        left[choice[moving], moving] = False
