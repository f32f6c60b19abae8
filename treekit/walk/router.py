"""Which branch of one split a value takes. Every walker follows these rules."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import listing, show
from treekit.model.float32 import exact_bounds
from treekit.model.keys import OR_MISSING, describe_branches, parse_intervals
from treekit.model.parts import Kind, Split
from treekit.model.values import Category, is_missing, is_span, plain, spelled_number
from treekit.threads import cached_property

_POINT_ZERO = re.compile(r"\.0(?=[,)\]])")


def as_number(value: Any) -> int | float | None:
    """Return the number that a value is or spells; NaN if it is missing; None otherwise."""
    value = plain(value)
    if isinstance(value, int | float):
        return value
    if is_missing(value):
        return float("nan")
    if isinstance(value, str):
        return spelled_number(value)
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64)
    return float(value) if is_number else None


def as_floats(values: NDArray[Any]) -> NDArray[np.float64]:
    """Return a column as float64, with NaN for each value that is no number."""
    return np.array(values if values.dtype.kind in "fiub" else list(map(as_number, values)), float)


class Matcher:
    """Finds a value among categories: an equal one, or else the only one spelled like it."""

    def __init__(self, targets: Iterable[tuple[Category, int]]) -> None:
        self.exact = dict(targets)
        self._spelled: dict[Any, int | None] = {}
        for category, target in self.exact.items():
            number = spelled_number(category) if isinstance(category, str) else None
            if number is not None:
                self._spelled[number] = (
                    target if self._spelled.get(number, target) == target else None
                )

    @property
    def has_lookalikes(self) -> bool:
        """Whether two categories stand for one number, as "1" and 1 do."""
        return any(
            target is None or number in self.exact for number, target in self._spelled.items()
        )

    def find(self, value: Any) -> int | None:
        """Return the target of the category that a value matches."""
        value = plain(value)
        if isinstance(value, Decimal) and value.is_finite() and value != value.to_integral():
            value = float(value)  # A tree holds floats, and Decimal("0.1") != 0.1.
        try:
            if value in self.exact:
                return self.exact[value]
        except TypeError:
            return None
        if not isinstance(value, str):
            return self._find_span(str(value)) if is_span(value) else self._spelled.get(value)
        number = spelled_number(value)
        return None if number is None else self.exact.get(number)

    def _find_span(self, text: str) -> int | None:
        """Match an interval or a period. Beside a missing value, pandas makes (0, 5] (0.0, 5.0]."""
        found = self.find(text)
        return self._whole_ends.get(_POINT_ZERO.sub("", text)) if found is None else found

    @cached_property
    def _whole_ends(self) -> dict[str, int]:
        return {_POINT_ZERO.sub("", str(label)): target for label, target in self.exact.items()}


class Router:
    """Routes values at one split."""

    def __init__(self, split: Split, *, float32: bool = False) -> None:
        self.split = split
        numbered = list(enumerate(split.branches))
        self.missing = split.missing_route()
        self.other = next((at for at, branch in numbered if branch.other), None)
        self.matcher = Matcher(
            (value, at) for at, branch in numbered for value in branch.categories
        )
        self._keys = {branch.label: at for at, branch in numbered if branch.label}
        stretches = split.stretches()
        #: The branch of each stretch of numbers from low to high, and the last float64 in it.
        self.ascending = [at for _, at in stretches]
        self.bounds: list[float] = []
        if stretches:
            numbers, closed = zip(*(cut for cut, _ in stretches), strict=True)
            self.bounds = exact_bounds(numbers, closed, float32=float32).tolist()

    def route(self, value: Any) -> int | None:
        """Return the position of the branch that takes a value, or None if none does."""
        if self.split.kind == Kind.CATEGORICAL:
            if (found := self.matcher.find(value)) is not None:
                return found
            if is_missing(value):
                return self.missing
            if isinstance(value, str):
                return self._keys.get(value, self.other)
            return None if isinstance(value, Collection) else self.other
        number = as_number(value)
        if number is None:
            return self._spelled_condition(str(value) if is_span(value) else value)
        return (
            self.ascending[bisect_left(self.bounds, number)] if number == number else self.missing
        )

    def could_take(self, value: Any) -> bool:
        """Tell a value that merely has no branch from one of the wrong kind."""
        if self.split.kind == Kind.NUMERIC:
            return as_number(value) is not None
        return isinstance(value, str) or not isinstance(value, Collection)

    def _spelled_condition(self, value: Any) -> int | None:
        spelled = parse_intervals(value.removesuffix(OR_MISSING)) if isinstance(value, str) else []
        intervals = self.split.intervals()
        return intervals.index(spelled) if spelled and spelled in intervals else None

    def why_not(self, name: str, value: Any) -> str:
        """Say why a value of the named feature has no branch."""
        feature = show(name)
        if is_missing(value):
            cause = (
                f"{feature} is missing ({show(plain(value))}), and no branch takes missing values"
            )
        elif self.split.kind == Kind.NUMERIC:
            cause = f"{feature} is {show(plain(value))}, which is not a number"
        else:
            cause = f"{feature} is {show(plain(value))}, which has no branch"
        known = self.matcher.exact or describe_branches(self.split)
        return f"{cause}. The branches are {listing(known)}"
