"""Shorten thresholds without moving any of some rows."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from treekit.edit.spans import spans
from treekit.model.intervals import Cut
from treekit.model.parts import NONE
from treekit.model.tree import Tree
from treekit.model.values import round_all
from treekit.tables.memory import Table
from treekit.walk.batch import Batch
from treekit.walk.results import end_nodes
from treekit.walk.router import as_floats

_DIGITS = np.arange(1, 16)
#: Where the rows lie on one side only, nothing says how far a cut may move.
_DIGITS_WITHOUT_EVIDENCE = 3
_VALUES_AT_ONCE = 1 << 16


def round_thresholds(tree: Tree, table: Table) -> Tree:
    """Give each cut the fewest digits that leave it between the same two rows at its split.

    The new tree compares in float64, so that each number means exactly what it says.
    """
    nodes, numbers, closed, bounds = tree.cuts
    if not len(nodes):
        return tree
    low, high = _gaps(tree, table)
    # Nor may a cut pass half-way to its neighbour, which may be moving towards it.
    halfway = np.where(numbers[:-1] == np.inf, np.nan, bounds[:-1] / 2 + bounds[1:] / 2)
    with np.errstate(all="ignore"):
        shorter = round_all(np.where(np.isinf(numbers), 0, numbers), _DIGITS)
        single = shorter.astype(np.float32)
        fits = (low < shorter) & (shorter < high) & np.isfinite(numbers)
        # So that the same rows go the same way as float32 too.
        fits &= (low.astype(np.float32) < single) & (single < high.astype(np.float32))
    fits[:, 1:] &= ~(shorter[:, 1:] <= np.where(halfway == np.inf, np.nan, halfway))
    fits[:, :-1] &= ~(shorter[:, :-1] >= halfway)
    fits[: _DIGITS_WITHOUT_EVIDENCE - 1, np.isinf(low) | np.isinf(high)] = False
    found = fits.any(axis=0)
    exact = (bounds, True) if tree.float32 != _stays_float32(tree) else (numbers, closed)
    chosen = shorter[fits.argmax(axis=0), np.arange(len(nodes))]
    return _with_cuts(tree, np.where(found, chosen, exact[0]), np.where(found, closed, exact[1]))


def _stays_float32(tree: Tree) -> bool:
    """Surrogates keep their cuts, and so their precision."""
    return tree.float32 and bool(tree.has("surrogates").any())


def _gaps(tree: Tree, table: Table) -> Any:
    """Return each cut's nearest values, among the rows at its split or else among all rows."""
    ends = end_nodes(tree, table, may_stop=True)
    order, batch = np.argsort(ends), Batch(tree, table)
    nodes, numbers, _, bounds = tree.cuts
    first, last = np.searchsorted(ends[order], [nodes, tree.shape.end[nodes]])
    gaps = np.empty((2, len(nodes)))
    for feature, cuts in _groups(np.arange(len(nodes)), tree.feature[tree.parent[nodes]]):
        column, own = as_floats(batch.column(feature))[order], bounds[cuts]
        gaps[:, cuts] = _at_splits(column, first[cuts], last[cuts], own, tree.parent[nodes[cuts]])
        if len(cuts := cuts[np.isinf(gaps[:, cuts]).any(axis=0) & np.isfinite(numbers[cuts])]):
            values = np.sort(np.append(column[column == column], [-np.inf, np.inf]))
            at = values.searchsorted(bounds[cuts], "right").clip(max=len(values) - 1)
            gaps[:, cuts] = values[at - 1], values[at]
    return gaps


def _groups(items: Any, keys: Any) -> Any:
    """Return each distinct key with its items."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(items[order], starts)[1:], strict=True)


def _at_splits(column: Any, first: Any, last: Any, bounds: Any, splits: Any) -> Any:
    """Return each cut's nearest values at its split. `first` and `last` are its branch's rows."""
    places = np.arange(len(bounds))
    starts = np.diff(splits, prepend=NONE) != 0
    floors = np.where(starts, -np.inf, np.roll(bounds, 1))
    highest, lowest = np.full((2, len(bounds)), [[-np.inf], [np.inf]])
    for _, part in _groups(places, np.cumsum(last - first) // _VALUES_AT_ONCE):
        rows, owners = spans(first[part], (last - first)[part])
        values, owners = column.take(rows), owners + part[0]
        inside = (floors.take(owners) < values) & (values <= bounds.take(owners))
        np.maximum.at(highest, owners, np.where(inside, values, -np.inf))
        np.minimum.at(lowest, owners, np.where(inside, values, np.inf))
    # Look past stretches without rows, but not past the ends of the split.
    has_rows, is_last = highest >= lowest, np.roll(starts, -1)
    below = np.maximum.accumulate(np.where(has_rows | starts, places, 0))
    above = np.minimum.accumulate(np.where(has_rows | is_last, places, places[-1])[::-1])[::-1]
    return highest[below], np.where(is_last, np.inf, lowest[np.roll(above, -1)])


def _with_cuts(tree: Tree, numbers: Any, closed: Any) -> Tree:
    columns = {name: getattr(tree, name).copy() for name in ("upper", "closed", "also", "label")}
    nodes = tree.cuts.node
    columns["upper"][nodes], columns["closed"][nodes], columns["label"][nodes] = (
        numbers,
        closed,
        None,
    )
    several = tree.has("also")[nodes]
    cuts = zip(*(part[several].tolist() for part in (nodes, numbers, closed)), strict=True)
    for node, own in groupby(sorted(cuts), key=lambda cut: cut[0]):
        *also, upper = (Cut(*cut[1:]) for cut in own)
        (columns["upper"][node], columns["closed"][node]), columns["also"][node] = (
            upper,
            tuple(also),
        )
    features = tuple(replace(feature, noise=None) for feature in tree.features)
    return replace(tree, features=features, float32=_stays_float32(tree), **columns)
