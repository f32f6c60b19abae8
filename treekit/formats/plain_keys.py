"""The commonest branches as keys, in bulk: one threshold, or one category each.

`treekit.model.keys` has the rules for all branches; a test holds these shortcuts equal to them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.intervals import TOP, Cut
from treekit.model.keys import OTHER, read_keys
from treekit.model.parts import Branch, Kind
from treekit.model.tree import Tree
from treekit.model.values import number_text, number_texts

_OPPOSITES = {"<=": ">", "<": ">=", ">": "<=", ">=": "<"}
#: The signs for a cut that is open, and for one that is closed.
_BELOW, _ABOVE = np.array([["< ", "<= "], [">= ", "> "]], object)
_REST = Branch(TOP)
#: Keys of these types are equal only if they are read alike.
_HASHED = {str, int, bool}


class Thresholds(NamedTuple):
    """Splits at one threshold whose branches have no words of their own, and their children."""

    split: NDArray[np.intp]
    low: NDArray[np.intp]
    high: NDArray[np.intp]


def thresholds(tree: Tree) -> Thresholds:
    """Return all such splits, in preorder."""
    shape = tree.shape
    splits = ((tree.kind == Kind.NUMERIC) & (shape.child_count == 2)).nonzero()[0]
    first, second = splits + 1, shape.end[splits + 1]
    is_plain = tree.has("upper") & ~tree.has("label") & ~tree.has("also")
    in_order = tree.upper[second] == np.inf
    low, high = np.where(in_order, first, second), np.where(in_order, second, first)
    kept = is_plain[low] & is_plain[high] & np.isfinite(tree.bounds[low])
    return Thresholds(splits[kept], low[kept], high[kept])


def plain_keys(tree: Tree, *, as_float64: bool) -> tuple[NDArray[Any], list[int]]:
    """Return the key of each branch, without its route for missing values.

    Also returns the splits whose branches are not so simple, and have no keys here.
    """
    keys, done = np.full(tree.node_count, None), tree.is_leaf.copy()
    splits, low, high = thresholds(tree)
    closed = (tree.closed[low] | as_float64).view(np.uint8)
    texts = np.array(number_texts((tree.bounds if as_float64 else tree.upper)[low]), object)
    keys[low], keys[high] = _BELOW[closed] + texts, _ABOVE[closed] + texts
    done[splits] = True
    if (by_category := tree.kind == Kind.CATEGORICAL).any():
        listed = (
            tree.has("categories") & ~(tree.missing | tree.other | tree.has("label"))
        ).nonzero()[0]
        keys[listed] = [own[0] if len(own) == 1 else OTHER for own in tree.categories[listed]]
        simple = listed[(keys[listed] != OTHER) & (keys[listed] != None)]  # noqa: E711
        counts = np.bincount(tree.parent[simple], minlength=tree.node_count)
        done |= by_category & (counts == tree.shape.child_count)
    return keys, (~done).nonzero()[0].tolist()


def quick_keys(keys: Sequence[Any]) -> tuple[Kind, Sequence[Branch]]:
    """Return what `read_keys` does. The branches may be shared, and must not be changed."""
    if len(keys) == 2 and (branches := threshold_keys(*keys)):
        return Kind.NUMERIC, branches
    return (
        _remembered(*keys) if len(keys) <= 32 and {*map(type, keys)} <= _HASHED else read_keys(keys)
    )


def threshold_keys(first: Any, second: Any) -> tuple[Branch, Branch] | None:
    """Read two keys such as `plain_keys` writes, or return None for any others."""
    if type(first) is not str or type(second) is not str:
        return None
    sign, _, text = first.partition(" ")
    if sign not in _OPPOSITES or second != f"{_OPPOSITES[sign]} {text}":
        return None
    try:
        number = float(text)
    except ValueError:
        return None
    if not math.isfinite(number) or number_text(number) != text:
        return None
    below = Branch(Cut(number, sign in ("<=", ">")))
    return (below, _REST) if sign[0] == "<" else (_REST, below)


@lru_cache(maxsize=1024, typed=True)
def _remembered(*keys: Any) -> tuple[Kind, Sequence[Branch]]:
    kind, branches = read_keys(keys)
    return kind, tuple(branches)
