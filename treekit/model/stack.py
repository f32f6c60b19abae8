"""Many two-way trees in one set of arrays, from which each `Tree` is built when it is asked for.

A forest loads and predicts from the arrays alone, however many trees it has.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, located
from treekit.model.builder import branch_columns
from treekit.model.checks import check_node_count
from treekit.model.columns import as_column, renumbered
from treekit.model.header import Header
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import NONE, Branch, Kind, Split
from treekit.model.shape import Nodes, followed, two_way_preorder
from treekit.model.tree import Tree
from treekit.threads import cached_property

NO_NODES: Nodes = np.zeros(0, np.intp)
_NUMERIC = np.uint8(Kind.NUMERIC)


def threshold_split(feature: int, cut: Cut, missing_left: bool) -> Split:
    """Return the split that sends numbers up to a cut left. An infinite cut parts off the gaps."""
    left, right = {np.inf: (TOP, None), -np.inf: (None, TOP)}.get(cut.number, (cut, TOP))
    branches = [Branch(left, missing=missing_left), Branch(right, missing=not missing_left)]
    return Split(Kind.NUMERIC, feature, branches)


def linked(children: Any, counts: Any) -> Nodes:
    """Turn each tree's own numbers for its children into places among the nodes of all trees."""
    children, counts = np.asarray(children, np.intp), np.asarray(counts, np.intp)
    if len(counts) == 1:
        return children
    shifts = (counts.cumsum() - counts).repeat(counts)
    shifts *= children >= 0
    return np.add(shifts, children, out=shifts)


def without_orphans(counts: Nodes, left: Nodes, right: Nodes) -> tuple[Any, ...]:
    """Drop the nodes that pruning has left behind.

    Return which are kept, the new counts and children, and each node's old place in its tree.
    """
    places, starts = np.arange(len(left)), counts.cumsum() - counts
    splits = (left != NONE).nonzero()[0]
    children, parent = np.array([left[splits], right[splits]]), places.copy()
    kept = np.ones(len(left), bool)
    if counts.all() and np.all((children > 0) & (children < len(left))):  # Or a Stack says why not.
        parent[children] = splits
        parent[starts] = starts
        kept = np.isin(followed(parent), starts)
        moved = np.append(kept.cumsum() - 1, NONE)
        left, right = moved[left], moved[np.where(left == NONE, NONE, right)]
    ids = places - starts.repeat(counts)
    counts = np.diff(np.append(0, kept.cumsum())[np.append(starts, len(kept))])
    return kept, counts, left[kept], right[kept], ids[kept]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Stack(Sequence[Tree]):
    """Trees laid end to end, each with its root first. The arrays have an entry for each node."""

    #: What each of the trees takes in and gives out.
    header: Header
    #: For each tree, its number of nodes.
    counts: Nodes
    #: The children's places in the arrays. A leaf has NONE as its left child.
    left: Nodes
    right: Nodes
    feature: Nodes
    threshold: NDArray[np.float64]
    #: Whether a value on the threshold goes left.
    closed: bool
    float32: bool
    missing_left: NDArray[np.bool_]
    #: (nodes, outputs) of numbers, or (nodes, outputs, most classes) of shares.
    values: NDArray[np.float64]
    #: The source's own ids, where they are not the places within each tree.
    ids: NDArray[np.int64] | None = None
    #: How many training rows came to each node, or any measure like it. It only guides speed.
    sizes: NDArray[Any] | None = None
    #: The splits that are more than a threshold, and the function that gives one's two branches.
    unusual: Nodes = field(default_factory=NO_NODES.copy)
    unusual_split: Callable[[int], Split] | None = None
    #: Gives further arguments of `Tree`, for a tree's number and its nodes.
    details: Callable[[int, slice], Mapping[str, Any]]
    _built: dict[int, Tree] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not len(self.counts) or self.counts.min() < 1:
            raise TreekitError("there are no trees, or one has no nodes. Train the model first.")
        check_node_count(int(self.counts.max()))
        self._check_links()
        feature = self.feature[self.splits]
        known = len(self.header.features)
        self._refuse(
            self.splits[(feature < 0) | (feature >= known)],
            f"it asks about none of the {known} features",
        )
        if len(odd := self.splits[~np.isfinite(self.threshold[self.splits])]):
            is_usual = np.ones(len(self.left), bool)
            is_usual[self.unusual] = False
            odd = odd[is_usual[odd]]
            # An infinite threshold leaves one side to missing values.
            needed = np.where(self.missing_left[odd], -np.inf, np.inf)
            self._refuse(odd[self.threshold[odd] != needed], "its threshold is not a number")
        if not (finite := np.isfinite(self.values)).all():
            faulty = ~finite.reshape(len(finite), -1).all(axis=1) & (self.left == NONE)
            self._refuse(faulty.nonzero()[0], "its answer is not a finite number")

    def _check_links(self) -> None:
        splits, broken = self.splits, "the links do not form a tree"
        left, right = self.left[splits], self.right[splits]
        before = splits.searchsorted(self.starts)
        each = before[1:] - before[:-1]
        first, end = self.starts[:-1].repeat(each), self.starts[1:].repeat(each)
        lowest = np.minimum(left, right)
        self._refuse(splits[(lowest <= first) | (np.maximum(left, right) >= end)], broken)
        reached = np.zeros(len(self.left), bool)
        reached[left] = reached[right] = reached[self.starts[:-1]] = True
        self._refuse((~reached).nonzero()[0], broken)
        self._refuse(self.starts[:-1][2 * each + 1 != self.counts], broken)
        if np.count_nonzero(lowest <= splits):  # Only then can there be a cycle.
            self._refuse((self._levels < 0).nonzero()[0], broken)

    def _refuse(self, nodes: Nodes, cause: str) -> None:
        if len(nodes):
            number = int(np.searchsorted(self.starts, nodes[0], "right")) - 1
            tree = f"tree {number}, " * (len(self) > 1)
            raise TreekitError(
                f"{tree}node {self.node_ids[nodes[0]]}: {cause}. Train or save the model again."
            )

    @cached_property
    def starts(self) -> Nodes:
        """Where each tree starts, and where the last one ends."""
        return np.concatenate([[0], self.counts.cumsum()])

    @cached_property
    def splits(self) -> Nodes:
        """The nodes that are not leaves."""
        return (self.left != NONE).nonzero()[0]

    @cached_property
    def node_ids(self) -> NDArray[np.int64]:
        """What `Tree.ids` has for each node."""
        if self.ids is not None:
            return self.ids
        return np.arange(len(self.left)) - self.starts[:-1].repeat(self.counts)

    @cached_property
    def _levels(self) -> Nodes:
        """Each node's distance from its root, or -1 if no root leads to it."""
        ancestor = np.arange(len(self.left))
        ancestor[self.left[self.splits]] = ancestor[self.right[self.splits]] = self.splits
        levels = np.ones(len(ancestor), np.intp)
        levels[self.starts[:-1]] = 0
        is_root = levels == 0
        for _ in range(int(self.counts.max()).bit_length()):
            if is_root[ancestor].all():
                break
            levels += levels[ancestor]
            ancestor = ancestor[ancestor]
        return np.where(is_root[ancestor], levels, -1)

    @property
    def depth(self) -> int:
        """The depth of the deepest tree."""
        return int(self._levels.max())

    def unusual_splits(self, nodes: slice) -> dict[int, Split]:
        """Return those of some nodes' splits that a threshold does not describe."""
        splits = self.splits[slice(*np.searchsorted(self.splits, [nodes.start, nodes.stop]))]
        found = {
            node: threshold_split(
                self.feature.item(node), Cut(-np.inf, False), self.missing_left.item(node)
            )
            for node in splits[self.threshold[splits] == -np.inf].tolist()
        }
        if self.unusual_split:
            own = self.unusual[slice(*np.searchsorted(self.unusual, [nodes.start, nodes.stop]))]
            found |= {node: self.unusual_split(node) for node in own.tolist()}
        return found

    def __len__(self) -> int:
        return len(self.counts)

    @overload
    def __getitem__(self, index: int) -> Tree: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Tree]: ...
    def __getitem__(self, index: int | slice) -> Tree | Sequence[Tree]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return tuple(self[number] for number in chosen)
        if chosen not in self._built:
            with located(f"tree {chosen}"):
                self._built[chosen] = self.build(chosen)
        return self._built[chosen]

    def places(self, number: int) -> Nodes:
        """Return where each node of a tree, in the tree's own order, is in the arrays."""
        start, stop = self.starts[number : number + 2]
        order = np.argsort(ids := self.node_ids[start:stop])
        return start + order[np.searchsorted(ids[order], self[number].ids)]

    def build(self, number: int) -> Tree:
        """Make one of the trees."""
        nodes = slice(*self.starts[number : number + 2].tolist())
        splits = (self.left[nodes] != NONE).nonzero()[0]
        left, right = (
            self.left[nodes][splits] - nodes.start,
            self.right[nodes][splits] - nodes.start,
        )
        parts = self._split_columns(nodes, splits, left, right)
        is_usual = not self._add_unusual(parts, nodes)
        parts["shares" if self.values.ndim == 3 else "answer"] = self.values[nodes]
        parts |= {"ids": self.node_ids[nodes], **self.details(number, nodes)}
        if (order := two_way_preorder(splits, left, right)) is not None:
            parts |= renumbered({k: v for k, v in parts.items() if type(v) is np.ndarray}, order)
        for name in ("features", "order", "outputs"):
            parts.setdefault(name, getattr(self.header, name))
        return Tree(float32=self.float32, sound_splits=is_usual, **parts)

    def _split_columns(
        self, nodes: slice, splits: Nodes, left: Nodes, right: Nodes
    ) -> dict[str, Any]:
        size = nodes.stop - nodes.start
        parent, feature = np.full(size, NONE), np.full(size, NONE)
        parent[left] = parent[right] = splits
        feature[splits] = self.feature[nodes][splits]
        upper, missing = np.full(size, np.nan), np.zeros(size, bool)
        upper[left] = self.threshold[nodes][splits]
        # An infinite threshold parts missing values from all numbers.
        upper[right] = np.where(upper[left] == np.inf, np.nan, np.inf)
        missing[left] = self.missing_left[nodes][splits]
        missing[right] = ~missing[left]
        return {
            "parent": parent,
            "kind": (feature != NONE) * _NUMERIC,
            "feature": feature,
            "upper": upper,
            "closed": upper == (upper if self.closed else np.inf),
            "missing": missing,
        }

    def _add_unusual(self, columns: dict[str, Any], nodes: slice) -> bool:
        """Put in the splits that are more than a threshold, and tell whether there are any."""
        is_usual = not len(self.unusual) and -np.inf not in self.threshold[nodes]
        if is_usual or not (splits := self.unusual_splits(nodes)):
            return False
        size, places = nodes.stop - nodes.start, np.array(list(splits))
        columns["kind"][places - nodes.start] = [split.kind for split in splits.values()]
        children = np.column_stack([self.left[places], self.right[places]]).ravel() - nodes.start
        columns |= {name: np.full(size, None) for name in ("categories", "also", "label")}
        columns["other"] = np.zeros(size, bool)
        branches = [branch for split in splits.values() for branch in split.branches]
        for name, values in branch_columns(branches).items():
            columns[name][children] = as_column(name, values)
        return True
