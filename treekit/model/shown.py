"""How each threshold is written: short, but never with a known value on the wrong side.

The number shown is itself on the side that the label says. scikit-learn's 2.449999988 sends
2.45 right, so its branches read "under 2.45" and "2.45 or more".
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.float32 import exact_bounds, floor32
from treekit.model.intervals import Cut
from treekit.model.tree import Cuts, Tree
from treekit.model.values import rounded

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

    def around(self, bound: float) -> tuple[float, float]:
        """Return the nearest value on each side of a bound, as its owner would write it."""
        at = int(
            np.searchsorted(
                self.values, floor32(bound) if self.values.dtype == np.float32 else bound, "right"
            )
        )
        below = [float(str(value)) for value in self.values[max(at - 1, 0) : at]]
        above = [float(str(value)) for value in self.values[at : at + 1]]
        for value in self.highlighted:
            (below if value <= bound else above).append(value)
        return max(below, default=-math.inf), min(above, default=math.inf)


def shown_cuts(tree: Tree, known: Mapping[int, Known]) -> dict[int, dict[float, Cut]]:
    """Return, for each feature, the cut to show for each bound."""
    finite = np.isfinite(tree.cuts.number)
    nodes, upper, sides, bounds = Cuts._make(part[finite] for part in tree.cuts)
    below = floor32(bounds)
    # A dict written from a float32 tree has such bounds as its cuts.
    single = tree.float32 | (
        (exact_bounds(below, True, float32=True) == bounds) & (abs(bounds) < 2**22)
    )
    with np.errstate(over="ignore"):
        ends = [
            part.astype(str).tolist() for part in (below, np.nextafter(below, np.float32(np.inf)))
        ]
    options: dict[int, dict[float, list[Cut]]] = {}
    columns = (tree.feature[tree.parent[nodes]], bounds, upper, sides, single)
    for feature, bound, number, closed, is_single, *pair in zip(
        *(c.tolist() for c in columns), *ends, strict=True
    ):
        exact = Cut(bound, True) if tree.float32 else Cut(number, closed)
        numbers = _near_float32(number, pair) if is_single else [rounded(number, 14)]
        if noise := tree.features[feature].noise:
            numbers.insert(0, _without_noise(number, noise))
        if feature in known and len(known[feature].values):
            numbers[:0] = [rounded(numbers[0], digits) for digits in range(_FEWEST_DIGITS, 9)]
        cuts = [Cut(short, short <= bound) for short in numbers if math.isfinite(short)]
        if feature in known:
            low, high = known[feature].around(bound)
            cuts = [cut for cut in cuts if (low, False) < cut < (high, True)]
        options.setdefault(feature, {})[bound] = [*cuts, exact]
    return {feature: dict(_told_apart(choices)) for feature, choices in options.items()}


def _without_noise(number: float, noise: float) -> float:
    tolerance = noise + _FLOAT32_NOISE * abs(number)
    shorter = (0.0, *(rounded(number, digits) for digits in range(1, 10)))
    return next(short for short in shorter if abs(short - number) <= tolerance)


def _near_float32(number: float, pair: list[str]) -> list[float]:
    """Return a cut without its noise, then the shorter of the float32 values on its two sides."""
    nearest = float(pair[len(pair[1]) < len(pair[0])])
    short = float(f"{number:.5g}")
    is_noise = abs(short - number) <= _FLOAT32_NOISE * abs(number) < 0.1
    return [short, nearest] if is_noise else [nearest]


def _told_apart(choices: dict[float, list[Cut]]) -> Iterator[tuple[float, Cut]]:
    """Give neighbouring cuts more digits until each is visibly above the one before."""
    bounds = sorted(choices)
    lists = [choices[bound] for bound in bounds]
    alike = True
    while alike:
        alike = False
        for low, high in pairwise(lists):
            if low[0].number >= high[0].number and len(low) + len(high) > 2:
                alike = True
                del low[: len(low) > 1], high[: len(high) > 1]
    return ((bound, cuts[0]) for bound, cuts in zip(bounds, lists, strict=True))
