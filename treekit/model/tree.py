"""The `Tree`: immutable arrays in preorder."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import InitVar, dataclass, field, fields
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from treekit.model.checks import check_links, check_outcomes, check_splits
from treekit.model.columns import COLUMNS, as_column, blank_column, present, same_column
from treekit.model.float32 import exact_bounds
from treekit.model.header import Header
from treekit.model.intervals import Cut
from treekit.model.node import Node
from treekit.model.parts import NONE, Branch, Kind, Split
from treekit.model.shape import Shape
from treekit.threads import cached_property

_T = TypeVar("_T")
_ABSENT: Any = None


class Cuts(NamedTuple):
    """One entry for each stretch of numbers: its branch's node, and its upper cut and bound."""

    node: NDArray[np.intp]
    number: NDArray[np.float64]
    closed: NDArray[np.bool_]
    bound: NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tree(Header):
    """A decision tree, as `treekit.load` returns it.

    Each array has one entry for each node, in preorder. An entry that the source lacked is NaN,
    -1 or None. `root` gives the same facts node by node.
    """

    #: Values are rounded to float32 before they meet a cut.
    float32: bool = False
    #: The source was printed, so its cuts and numbers may have been rounded.
    rounded: bool = False
    #: The counts are of other rows than the training data.
    recounted: bool = False
    #: What `impurity` measures, such as "gini".
    criterion: str | None = None

    parent: NDArray[np.intp]
    kind: NDArray[np.uint8]
    #: The position in `features` of what a split asks about.
    feature: NDArray[np.intp] = _ABSENT
    #: The words of a node that has no feature or answer to go by.
    text: NDArray[np.object_] = _ABSENT
    #: What a split asks next about a sample that it has no branch for; see `Surrogate`.
    surrogates: NDArray[np.object_] = _ABSENT

    # The branch that leads into each node; see `Branch`.
    upper: NDArray[np.float64] = _ABSENT
    closed: NDArray[np.bool_] = _ABSENT
    also: NDArray[np.object_] = _ABSENT
    categories: NDArray[np.object_] = _ABSENT
    missing: NDArray[np.bool_] = _ABSENT
    other: NDArray[np.bool_] = _ABSENT
    label: NDArray[np.object_] = _ABSENT
    probability: NDArray[np.float64] = _ABSENT
    payoff: NDArray[np.float64] = _ABSENT

    #: (nodes, outputs): the number predicted, or the position of the class predicted.
    answer: NDArray[np.float64] = _ABSENT
    #: (nodes, outputs, most classes): each class's share of the weight, padded with zeros.
    #: The last axis is empty if no node has shares.
    shares: NDArray[np.float64] = _ABSENT
    rows: NDArray[np.int64] = _ABSENT
    weight: NDArray[np.float64] = _ABSENT
    impurity: NDArray[np.float64] = _ABSENT
    #: The source's own node ids, or else the preorder numbers.
    ids: NDArray[Any] = _ABSENT

    #: The caller has checked the links and the branches already.
    sound_splits: InitVar[bool] = False
    #: The shape of `parent`, if the caller has worked it out already.
    links: InitVar[Shape | None] = None

    _derived: dict[Any, Any] = field(default_factory=dict, init=False)

    def __post_init__(self, sound_splits: bool, links: Shape | None) -> None:
        size, outputs = len(self.parent), len(self.outputs)
        own = vars(self)
        if self.ids is None:
            own["ids"] = np.arange(size)
        for name in COLUMNS:
            if own[name] is None:
                own[name] = blank_column(name, size, outputs)
            else:
                own[name] = as_column(name, own[name])
                own[name].setflags(write=False)
        if np.count_nonzero(counted := self.has("shares")):
            unanswered = np.isnan(self.answer) & counted[:, None]
            own["answer"] = np.where(unanswered, self.shares.argmax(axis=2), self.answer)
            self.answer.setflags(write=False)
        else:
            own["shares"] = blank_column("shares", size, outputs)
        if links:
            own["shape"] = links
        super().__post_init__()
        if not sound_splits:
            check_links(self)
            check_splits(self)
        check_outcomes(self)

    @cached_property
    def shape(self) -> Shape:
        """The links between the nodes."""
        return Shape(self.parent)

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        """Which nodes are leaves."""
        is_leaf = self.kind == Kind.LEAF.value
        is_leaf.flags.writeable = False
        return is_leaf

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """For each numeric branch, the last float64 that it takes."""
        bounds, cut = self.upper.copy(), np.isfinite(self.upper).nonzero()[0]
        bounds[cut] = exact_bounds(bounds[cut], self.closed[cut], float32=self.float32)
        bounds.flags.writeable = False
        return bounds

    @cached_property
    def cuts(self) -> Cuts:
        """Every numeric branch's cuts, from low to high within each split."""
        nodes = self.has("upper").nonzero()[0]
        cuts: Any = Cuts(nodes, self.upper[nodes], self.closed[nodes], self.bounds[nodes])
        several = self.has("also").nonzero()[0].tolist()
        if more := [(node, *cut) for node in several for cut in self.also[node]]:
            owners, numbers, closed = zip(*more, strict=True)
            bounds = exact_bounds(numbers, closed, float32=self.float32)
            cuts = Cuts._make(map(np.append, cuts, (owners, numbers, closed, bounds)))
        order = np.lexsort((cuts.closed, cuts.number, self.parent[cuts.node]))
        return Cuts(*(part[order] for part in cuts))

    @property
    def node_count(self) -> int:
        """The number of splits and leaves."""
        return len(self.parent)

    @property
    def depth(self) -> int:
        """The number of edges on the longest path. A lone leaf has depth 0."""
        return int(self.shape.level.max())

    @property
    def leaf_count(self) -> int:
        """The number of leaves."""
        return int(np.count_nonzero(self.is_leaf))

    @property
    def root(self) -> Node:
        """A read-only view of the first node."""
        return Node(self, 0)

    @cached_property
    def used_features(self) -> tuple[int, ...]:
        """The positions of the features that some split asks about."""
        return tuple(np.bincount(self.feature + 1)[1:].nonzero()[0].tolist())

    @cached_property
    def surrogate_features(self) -> tuple[int, ...]:
        """The positions of the features that some surrogate asks about."""
        each = self.surrogates[self.has("surrogates")]
        return tuple(sorted({surrogate.feature for own in each for surrogate in own}))

    def has(self, column: str) -> NDArray[np.bool_]:
        """Tell for each node whether it has an entry in the named array."""
        return present(column, getattr(self, column))

    def decoded(self, nodes: Any) -> list[Any]:
        """Return the answers of many nodes, as `decode` gives them."""
        answers = self.answer[nodes]
        if len(self.outputs) > 1:
            return list(map(self.decode, answers.tolist()))
        if not (classes := self.classes):
            return [number if number == number else None for number in answers[:, 0].tolist()]
        labels = np.fromiter([*classes, None], object, len(classes) + 1)
        return labels[np.fmin(answers[:, 0], len(classes)).astype(np.intp)].tolist()

    def branch(self, node: int) -> Branch:
        """Return the branch that leads into a node."""
        upper = self.upper.item(node)
        return Branch(
            Cut(upper, self.closed.item(node)) if upper == upper else None,
            self.categories[node] or (),
            self.missing.item(node),
            self.other.item(node),
            self.label[node],
            self.also[node] or (),
        )

    def split(self, node: int) -> Split:
        """Return a node's question and branches."""
        feature = self.feature.item(node)
        return Split(
            Kind(self.kind.item(node)),
            None if feature == NONE else self.feature_keys[feature],
            [self.branch(child) for child in self.shape.children(node)],
        )

    def derived(self, make: Callable[[Tree], _T]) -> _T:
        """Return `make(self)`, computed once: the tree never changes."""
        try:
            return self._derived[make]
        except KeyError:
            return self._derived.setdefault(make, make(self))

    def _arguments(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self) if part.init}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        theirs = other._arguments()
        return all(
            same_column(mine, theirs[name]) if name in COLUMNS else mine == theirs[name]
            for name, mine in self._arguments().items()
        )

    def __hash__(self) -> int:
        return hash((self.features, self.outputs, self.parent.tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Tree, **self._arguments()), ()

    def __repr__(self) -> str:
        return f"<Tree: {self.task}, depth {self.depth}, {self.leaf_count:,} leaves>"

    def __str__(self) -> str:
        from treekit.formats.text import write

        return write(self)

    def _repr_svg_(self) -> str | None:
        from treekit.reports.notebook import tree_svg

        return tree_svg(self)

    @cached_property
    def classify(self) -> Callable[..., Any]:
        """`treekit.classify` for this tree: `tree.classify(sample, unknown="raise")`."""
        from treekit.walk.plain import PlainWalker

        return self.derived(PlainWalker).classify

    def predict(self, rows: Any, *, unknown: str | None = "raise") -> NDArray[Any]:
        """`treekit.predict` for this tree."""
        from treekit.api.answers import predict

        return predict(self, rows, unknown=unknown)
