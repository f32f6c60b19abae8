"""Conditions as people and programs write them, such as "age <= 30" or "sex = male"."""

import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from treekit.errors import TreekitError, listing, show
from treekit.model.intervals import TOP, Cut, parse_interval, tiles
from treekit.model.parts import Branch, Kind, Split
from treekit.model.values import Label, spelled_number

COMPARISONS = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}
OPPOSITE = {"<=": ">", "<": ">=", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_SIGNS = {"≤": "<=", "≥": ">=", "=": "=="}
# A one-hot column's name may hold "=" or "<NA>", so a number's comparison is sought from the end.
_NUMERIC = re.compile(
    r"(.*(?:[^<>=!\s]|\w>(?= )))\s*(<=|>=|<|>|≤|≥)\s*([^<>=\s]+?)\s*\??", re.DOTALL
)
_EQUAL = re.compile(r"([^=!]*[^<>=!\s])\s*(==|!=|=)\s*(.+?)\s*\??", re.DOTALL)
_NUMBERED = re.compile(r"(?:feature[ _]|[xX]\[)(\d{1,6})\]?")
_LONGEST = 2000


class Condition(NamedTuple):
    """A test of one feature: a comparison with one number, or "==" or "!=" with some values."""

    feature: str | int
    sign: str
    values: tuple[Label, ...]

    def negated(self) -> "Condition":
        """Return the test that holds where this one does not."""
        return self._replace(sign=OPPOSITE[self.sign])


def parse_condition(text: str) -> Condition | None:
    """Read a condition, or return None if the text is something else.

    >>> parse_condition("age=old <= 0.5")
    Condition(feature='age=old', sign='<=', values=(0.5,))
    """
    text = text.strip()
    if len(text) > _LONGEST:
        return None
    if (match := _NUMERIC.fullmatch(text)) and type(number := spelled_number(match[3])) in (
        int,
        float,
    ):
        return Condition(match[1], _SIGNS.get(match[2], match[2]), (number or 0,))
    if match := _EQUAL.fullmatch(text):
        return Condition(match[1], _SIGNS.get(match[2], match[2]), (match[3],))
    return None


def numbered(condition: Condition) -> Condition:
    """Turn a program's name for an unnamed column, such as "X[2]", into its position."""
    match = _NUMBERED.fullmatch(str(condition.feature))
    return condition._replace(feature=int(match[1])) if match else condition


def threshold(value: object) -> float:
    """Return a threshold as a float, if one holds it exactly."""
    if isinstance(value, float) and not math.isnan(value):
        return value
    if isinstance(value, int) and value.bit_length() < 1000 and float(value) == value:
        return float(value)
    raise TreekitError(
        f"the threshold {show(value)} is not a number that a float holds exactly. Write "
        'one such as 2.5 or, if equal values go left, pass left="==".'
    )


def split_of(conditions: Sequence[Condition]) -> Split:
    """Return the split whose branches these are."""
    features = dict.fromkeys(condition.feature for condition in conditions)
    signs = {condition.sign for condition in conditions}
    if len(features) == 1 and signs <= {"==", "!="}:
        taken = {value for _, sign, values in conditions if sign == "==" for value in values}
        if all(set(values) == taken for _, sign, values in conditions if sign == "!="):
            branches = [
                Branch(categories=values) if sign == "==" else Branch(other=True)
                for _, sign, values in conditions
            ]
            return Split(Kind.CATEGORICAL, conditions[0].feature, branches)
    elif len(features) == 1 and signs <= set(COMPARISONS):
        intervals = [
            parse_interval(f"{sign}{threshold(values[0])!r}") for _, sign, values in conditions
        ]
        # Nothing is above infinity, so that branch is the one for missing values.
        taking = [part if part and part.lower != TOP else None for part in intervals]
        if tiles(list(filter(None, taking))):
            branches = [Branch(part.upper) if part else Branch(missing=True) for part in taking]
            return Split(Kind.NUMERIC, conditions[0].feature, branches)
    written = (
        f"{feature} {sign} {', '.join(map(str, values))}" for feature, sign, values in conditions
    )
    raise TreekitError(
        f"the conditions {listing(written)} do not take each value of one feature exactly once. "
        "Check that the tree is whole."
    )


def two_way(condition: Condition) -> Split:
    """Return the split whose first branch is the condition, and whose second is all else."""
    if condition.sign in COMPARISONS and math.isfinite(number := threshold(condition.values[0])):
        cut = Branch(Cut(number, condition.sign in ("<=", ">")))
        branches = [cut, Branch(TOP)] if condition.sign[0] == "<" else [Branch(TOP), cut]
        return Split(Kind.NUMERIC, condition.feature, branches)
    return split_of([condition, condition.negated()])
