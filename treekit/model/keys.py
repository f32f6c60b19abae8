"""Branches as the keys of an ID3 dict or the labels of a graph's edges, and back."""

import math
from collections.abc import Sequence
from typing import Any

from treekit.errors import TreekitError, show
from treekit.model.intervals import Interval, intervals_below, parse_interval, tiles
from treekit.model.parts import Branch, Kind, Split
from treekit.model.values import as_label, plain

#: The key of the branch for categories that no other branch lists.
OTHER = "<other>"
OR_MISSING = " or missing"


def read_keys(keys: Sequence[Any]) -> tuple[Kind, list[Branch]]:
    """Read a node's keys: as conditions if they tile the number line, else as categories.

    >>> read_keys(["<=30", ">30"])[0].name, read_keys(["<=30", "31..40", ">40"])[0].name
    ('NUMERIC', 'CATEGORICAL')
    """
    if (branches := read_conditions(keys)) is not None:
        return Kind.NUMERIC, branches
    return Kind.CATEGORICAL, [_read_categories(key) for key in keys]


def read_conditions(keys: Sequence[Any]) -> list[Branch] | None:
    """Read keys as the branches of a numeric split, or return None if they are not."""
    branches, intervals = [], []
    for key in keys:
        if _is_missing_key(key):
            branches.append(Branch(missing=True))
            continue
        text = key.removesuffix(OR_MISSING) if isinstance(key, str) else ""
        interval = parse_interval(text)
        if interval is None:
            return None
        intervals.append(interval)
        label = None if text == str(interval) else text
        branches.append(Branch(interval.upper, missing=text != key, label=label))
    return branches if tiles(intervals) else None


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


def condition_text(branch: Branch, interval: Interval) -> str:
    """Write a numeric branch, in the source's own spelling if it had one."""
    if branch.label and parse_interval(branch.label) == interval:
        return branch.label
    return str(interval)


def write_keys(split: Split) -> list[Any]:
    """Return keys that `read_keys` reads back as the same branches."""
    if split.kind == Kind.CATEGORICAL:
        return [_category_key(branch) for branch in split.branches]
    intervals = intervals_below([branch.upper for branch in split.branches])
    return [
        interval and condition_text(branch, interval) + OR_MISSING * branch.missing
        for branch, interval in zip(split.branches, intervals, strict=True)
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
    intervals = intervals_below([branch.upper for branch in split.branches])
    texts = []
    for branch, interval in zip(split.branches, intervals, strict=True):
        parts = [str(interval)] if interval else [str(value) for value in branch.categories]
        parts += ["any other"] * branch.other + ["missing"] * branch.missing
        texts.append(" or ".join(parts) or branch.label or "")
    return texts
