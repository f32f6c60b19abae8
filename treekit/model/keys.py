"""Branches as the keys of an ID3 dict or the labels of a graph's edges, and back."""

import math
import re
from collections.abc import Sequence
from typing import Any

from treekit.errors import TreekitError, show
from treekit.model.intervals import Interval, parse_interval, tiles
from treekit.model.parts import Branch, Kind, Split
from treekit.model.values import as_label, plain

#: The key of the branch for categories that no other branch lists.
OTHER = "<other>"
OR_MISSING = " or missing"
_EQUALITY = re.compile(r"(==?|!=) *([^=\s].*)")


def read_keys(keys: Sequence[Any]) -> tuple[Kind, list[Branch]]:
    """Read a node's keys: as conditions if they tile the number line, else as categories.

    >>> read_keys(["<=30", ">30"])[0].name, read_keys(["<=30", "31..40", ">40"])[0].name
    ('NUMERIC', 'CATEGORICAL')
    """
    if (branches := read_conditions(keys)) is not None:
        return Kind.NUMERIC, branches
    return Kind.CATEGORICAL, _read_equalities(keys) or [_read_categories(key) for key in keys]


def _read_equalities(keys: Sequence[Any]) -> list[Branch]:
    """Read keys that are all tests, as "=red" and "!=red" are. The list is empty if one is not."""
    tests = [_EQUALITY.fullmatch(key) if isinstance(key, str) else None for key in keys]
    equal = [test[2] for test in tests if test and test[1] != "!="]
    unequal = [test[2] for test in tests if test and test[1] == "!="]
    if (
        None in tests
        or len(set(equal)) < len(equal)
        or unequal not in ([], equal[:1] * (len(keys) == 2))
    ):
        return []
    return [
        Branch(other=True, label=test[0])
        if test[1] == "!="
        else Branch(categories=(test[2],), label=test[0])
        for test in filter(None, tests)
    ]


def read_conditions(keys: Sequence[Any]) -> list[Branch] | None:
    """Read keys as the branches of a numeric split, or return None if they are not."""
    branches, intervals = [], []
    for key in keys:
        if _is_missing_key(key):
            branches.append(Branch(missing=True))
            continue
        text = key.removesuffix(OR_MISSING) if isinstance(key, str) else ""
        own = parse_intervals(text)
        if not own:
            return None
        intervals += own
        label = None if text == _joined(own) else text
        *also, upper = (interval.upper for interval in own)
        branches.append(Branch(upper, missing=text != key, label=label, also=tuple(also)))
    return branches if tiles(intervals) else None


def parse_intervals(text: str) -> list[Interval]:
    """Read one condition, or several joined by "or". The list is empty if the text is neither."""
    parts = [parse_interval(part) for part in text.split(" or ")]
    return [] if None in parts else sorted(filter(None, parts))


def _joined(intervals: list[Interval]) -> str:
    return " or ".join(map(str, intervals))


def _is_missing_key(key: object) -> bool:
    key = plain(key)
    return key is None or (isinstance(key, float) and math.isnan(key))


def _read_categories(key: Any) -> Branch:
    members = key if isinstance(key, tuple) else (key,)
    if isinstance(key, frozenset):
        members = tuple(sorted(key, key=repr))
    values = [as_label(value, "a branch") for value in members if not _is_missing_key(value)]
    return Branch(
        categories=tuple(value for value in values if value != OTHER),
        missing=len(values) < len(members),
        other=OTHER in values,
    )


def condition_text(branch: Branch, intervals: list[Interval]) -> str:
    """Write a numeric branch, in the source's own spelling if it had one."""
    return (
        branch.label
        if branch.label and parse_intervals(branch.label) == intervals
        else _joined(intervals)
    )


def write_keys(split: Split) -> list[Any]:
    """Return keys that `read_keys` reads back as the same branches."""
    if split.kind == Kind.CATEGORICAL:
        keys = [_category_key(branch) for branch in split.branches]
        labels = [branch.label for branch in split.branches]
        return labels if _read_equalities(labels) == list(split.branches) else keys
    return [
        condition_text(branch, intervals) + OR_MISSING * branch.missing if intervals else None
        for branch, intervals in zip(split.branches, split.intervals(), strict=True)
    ]


def _category_key(branch: Branch) -> Any:
    for category in branch.categories:
        if category == OTHER or (category is None and not branch.missing):
            raise TreekitError(
                f"the category {show(category)} has another meaning as a dict key. "
                "Save the tree as JSON instead."
            )
    members: list[Any] = [category for category in branch.categories if category is not None]
    members += [OTHER] * branch.other + [None] * branch.missing
    return members[0] if len(members) == 1 else tuple(members)


def describe_branches(split: Split) -> list[str]:
    """Describe each branch exactly, for messages and plain text."""
    texts = []
    for branch, intervals in zip(split.branches, split.intervals(), strict=True):
        parts = [str(part) for part in intervals or branch.categories]
        parts += ["any other"] * branch.other + ["missing"] * branch.missing
        texts.append(" or ".join(parts) or branch.label or "")
    return texts
