"""Turn a draft into a `Tree`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit.spans import spans
from treekit.learn.dataset import Column
from treekit.learn.draft import Draft
from treekit.learn.scores import SLACK, entropy
from treekit.model.checks import check_node_count
from treekit.model.parts import NONE, Kind, Output
from treekit.model.tree import Tree
from treekit.tables.memory import as_array

#: More categories than this are not listed where no row has them, but go as "any other".
MOST_LISTED = 20


def assemble(draft: Draft) -> Tree:
    """Return the tree, with a leaf for each branch that no row takes."""
    data = draft.data
    node, parent, branch = _in_preorder(draft)
    empty = node == NONE
    source = np.where(empty, node[parent], node)
    counts = draft.counts[source]
    weight = counts.sum(axis=1)
    column = np.where(empty, NONE, draft.column[source])
    # Each list ends in the entry for a leaf, whose column is NONE.
    kinds = [Kind.NUMERIC if each.numeric else Kind.CATEGORICAL for each in data.columns]
    features = [each.feature for each in data.columns]
    shares = np.where(empty[:, None], np.nan, counts / weight[:, None])
    answer = (counts >= counts.max(axis=1, keepdims=True) - SLACK).argmax(axis=1)
    weight[empty] = 0
    whole = np.all(weight % 1 == 0)
    return Tree(
        features=data.features,
        order=data.order,
        float32=data.float32,
        outputs=(Output(tuple(data.target.values.tolist())),),
        criterion="entropy",
        parent=parent,
        kind=np.array([*kinds, Kind.LEAF])[column],
        feature=np.array([*features, NONE])[column],
        answer=answer[:, None],
        shares=shares[:, None],
        rows=weight if whole else np.full(len(node), NONE),
        weight=weight,
        impurity=np.where(empty, 0, entropy(counts)),
        **_branches(draft, source[parent], parent, branch, weight),
    )


def _in_preorder(draft: Draft) -> tuple[Any, Any, Any]:
    """Return each node's number in the draft (NONE if it is empty), its parent and its branch."""
    levels = draft.levels()
    nodes, branches, fans = [levels[0]], [np.zeros(1, np.intp)], []
    count, owners = 1, np.zeros(1, np.intp)
    # For each split, the columns whose missing values have not yet gone down a branch of their own.
    gaps = np.array([[each.gaps and not draft.shares_missing for each in draft.data.columns]])
    for _ in levels[1:]:
        is_split = (nodes[-1] != NONE) & (draft.column[nodes[-1]] != NONE)
        splits, gaps = nodes[-1][is_split], gaps[owners[is_split]]
        asked = np.arange(len(splits)), draft.column[splits]
        children, codes, owners = _all_children(draft, splits, gaps[asked])
        gaps[asked] = False
        fans.append((np.flatnonzero(is_split), np.bincount(owners)))
        nodes.append(children)
        branches.append(codes)
        check_node_count(count := count + len(children))
    sizes = [np.ones(len(level), np.intp) for level in nodes]
    for depth, (splits, fan) in reversed(list(enumerate(fans))):
        sizes[depth][splits] += np.add.reduceat(sizes[depth + 1], np.cumsum(fan) - fan)
    places, parents = [np.zeros(1, np.intp)], [np.array([NONE])]
    for (splits, fan), size in zip(fans, sizes[1:], strict=True):
        before = np.cumsum(size) - size
        parents.append(np.repeat(places[-1][splits], fan))
        places.append(parents[-1] + 1 + before - np.repeat(before[np.cumsum(fan) - fan], fan))
    order = np.empty(sizes[0][0], np.intp)
    order[np.concatenate(places)] = np.arange(len(order))
    node, parent, branch = (np.concatenate(part)[order] for part in (nodes, parents, branches))
    return node, parent, branch


def _all_children(draft: Draft, splits: NDArray[np.intp], gaps: Any) -> tuple[Any, Any, Any]:
    """Return all children, even empty ones, their branches, and their splits' positions."""
    columns, width = draft.data.columns, draft.missing + 2
    asked = draft.column[splits]
    values = np.array([2 if each.numeric else len(each.values) for each in columns])[asked]
    children, owners = draft.children(splits)
    keys = owners * width + draft.branch[children]
    pooled = values + gaps - draft.fan[splits] > MOST_LISTED
    codes, listers = spans(np.zeros(len(splits), np.intp), values * ~pooled)
    wanted = [
        keys[pooled[owners] & (draft.branch[children] != draft.missing)],
        listers * width + codes,
        np.flatnonzero(gaps) * width + draft.missing,
        np.flatnonzero(pooled) * width + draft.missing + 1,
    ]
    every = np.sort(np.concatenate(wanted), kind="stable")
    nodes = np.full(len(every), NONE)
    nodes[np.searchsorted(every, keys)] = children
    return nodes, every % width, every // width


def _branches(draft: Draft, above: Any, parent: Any, branch: Any, weight: Any) -> dict[str, Any]:
    """Return the arrays that say what leads to each node. `above` is its parent in the draft."""
    columns = draft.data.columns
    asked = np.where(parent == NONE, NONE, draft.column[above])
    is_cut = np.array([*(each.numeric for each in columns), False])[asked] & (branch < 2)
    upper = np.where(is_cut, np.where(branch == 0, draft.threshold[above], np.inf), np.nan)
    listed = [_singletons(each) for each in columns]
    starts = np.cumsum([0, *map(len, listed)])
    is_category = (parent != NONE) & ~is_cut & (branch < draft.missing)
    lookup = as_array([*(value for values in listed for value in values), None])
    missing = branch == draft.missing
    if draft.shares_missing:
        # A tree has one route for a value, so it is the branch that got the largest share.
        open_to = np.flatnonzero(np.array([*(each.gaps for each in columns), False])[asked])
        ranked = open_to[np.lexsort((-weight[open_to].round(6), parent[open_to]))]
        missing[ranked[np.diff(parent[ranked], prepend=NONE) != 0]] = True
    return {
        "upper": upper,
        "closed": is_cut,
        "categories": lookup[np.where(is_category, starts[asked] + branch, -1)],
        "missing": missing,
        "other": branch > draft.missing,
    }


def _singletons(column: Column) -> list[tuple[Any]]:
    return [] if column.numeric else [(value,) for value in column.values.tolist()]
