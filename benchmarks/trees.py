"""The trees that are timed, and rows for them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import make_classification, make_hastie_10_2
from sklearn.tree import DecisionTreeClassifier

ROWS = 1_000_000


class Case(NamedTuple):
    """A fitted estimator, and a million float32 rows that it was not fitted on."""

    name: str
    estimator: Any
    rows: Any


@cache
def _data(family: str) -> tuple[Any, Any, Any]:
    if family == "hastie":
        x, y = make_hastie_10_2(ROWS + 120_000, random_state=0)
    else:
        options = {"n_informative": 12, "n_classes": 3, "flip_y": 0.15, "random_state": 0}
        x, y = make_classification(ROWS + 120_000, 20, **options)
    return x[ROWS:], y[ROWS:].astype(np.int64), np.ascontiguousarray(x[:ROWS], np.float32)


@cache
def case(family: str, leaves: int | None) -> Case:
    """Return a tree of the "mixed" or the "hastie" family; fully grown if `leaves` is None."""
    x, y, rows = _data(family)
    estimator = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(x, y)
    return Case(f"{family}, {estimator.get_n_leaves():,} leaves", estimator, rows)


def all_cases() -> list[Case]:
    """Return both families at every size."""
    mixed = [case("mixed", leaves) for leaves in (16, 256, 2048, None)]
    return [*mixed, case("hastie", 40), case("hastie", None)]
