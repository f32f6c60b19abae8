"""Stretches of the number line, as the branches of a numeric split, and their text."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from treekit.model.values import NUMBER, number_text

_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "＜": "<", "＞": ">", "＝": "=", "−": "-"})
_ONE_SIDED = re.compile(rf"(<=|>=|<|>|==?)\s*({NUMBER})")
_TWO_SIDED = re.compile(rf"([(\[])\s*({NUMBER})\s*,\s*({NUMBER})\s*([)\]])")


class Cut(NamedTuple):
    """A place on the number line. It is closed if the number itself is on the lower side."""

    number: float
    closed: bool


BOTTOM = Cut(-math.inf, False)
TOP = Cut(math.inf, True)


class Interval(NamedTuple):
    """The numbers between two cuts."""

    lower: Cut
    upper: Cut

    def __str__(self) -> str:
        return self.written(number_text(self.lower.number), number_text(self.upper.number))

    def written(self, low: str, high: str) -> str:
        """Write the interval as a condition, with these texts for its two numbers."""
        if self.lower == BOTTOM:
            return f"{'<=' if self.upper.closed else '<'} {high}"
        if self.upper == TOP:
            return f"{'>' if self.lower.closed else '>='} {low}"
        return (
            f"{'(' if self.lower.closed else '['}{low}, {high}{']' if self.upper.closed else ')'}"
        )


def parse_interval(text: str) -> Interval | None:
    """Read a condition, or return None if the text is something else.

    >>> [str(parse_interval(text)) for text in ("≤2.45", ">= 3.0", "(1,2]", "31..40")]
    ['<= 2.45', '>= 3', '(1, 2]', 'None']
    """
    text = (text if text.isascii() else text.translate(_SIGNS)).strip()
    if match := _ONE_SIDED.fullmatch(text):
        sign, number = match[1], float(match[2])
        if sign[0] == "<":
            return Interval(BOTTOM, Cut(number, sign == "<="))
        if sign[0] == ">":
            return Interval(Cut(number, sign == ">"), TOP)
        return Interval(Cut(number, False), Cut(number, True))
    if match := _TWO_SIDED.fullmatch(text):
        lower = Cut(float(match[2]), match[1] == "(")
        upper = Cut(float(match[3]), match[4] == "]")
        return Interval(
            BOTTOM if lower.number == -math.inf else lower,
            TOP if upper.number == math.inf else upper,
        )
    return None


def tiles(intervals: Sequence[Interval]) -> bool:
    """Tell whether every number is in exactly one of the intervals."""
    ordered = sorted(intervals)
    return (
        bool(ordered)
        and ordered[0].lower == BOTTOM
        and ordered[-1].upper == TOP
        and all(interval.lower < interval.upper for interval in ordered)
        and all(one.upper == following.lower for one, following in pairwise(ordered))
    )
