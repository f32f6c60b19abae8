"""A tree or a forest as one table of slots, which is all that the batch walker runs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.forest import Model, trees_of
from treekit.model.parts import Kind
from treekit.model.shape import Nodes
from treekit.model.tree import Tree
from treekit.threads import cached_property
from treekit.walk.casting import Casting
from treekit.walk.comparisons import Comparisons, Restatement, numbered_categories
from treekit.walk.nodes import splits_of
from treekit.walk.router import Matcher

#: Asking a whole block of rows one question costs as much as one step for this share of them.
_BUSY_SHARE = 0.05
#: With no more comparisons than this, a tree's slots can be numbered in one byte.
MOST_BUSY = 127
FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


class Slots(NamedTuple):
    """One entry for each slot. A final slot leads to itself."""

    #: A position in `Packed.inputs`.
    input: NDArray[np.uint32]
    bound: NDArray[np.float64]
    #: The next slot for a value up to `bound`. A higher value goes to the slot after that.
    low: NDArray[np.uint32]
    missing_high: NDArray[np.bool_]
    #: In a final slot: the node that answers, or `~node` for a split with no branch for the value.
    end: Nodes


def feature_categories(tree: Tree) -> dict[int, Matcher]:
    """Number the categories of each feature that has a categorical split."""
    nodes = np.flatnonzero(tree.kind[tree.parent[1:]] == Kind.CATEGORICAL) + 1
    listed = (categories or () for categories in tree.categories[nodes])
    return numbered_categories(zip(tree.feature[tree.parent[nodes]].tolist(), listed, strict=True))


class Packed:
    """The slots of a model. Get it with `model.derived(Packed)`."""

    def __init__(self, model: Model) -> None:
        splits = splits_of(trees_of(model))
        restated = Restatement(splits)
        comparisons = restated.comparisons
        #: Where each tree's nodes start in the numbering of `Slots.end`.
        self.starts = splits.starts
        self.float32 = splits.float32
        self.categories = restated.categories
        #: The source's own words for branches, which a value may be instead of a category.
        self.keys = {
            branch.label
            for asked in splits.questions.values()
            for question in asked
            for branch in question.router.split.branches
            if branch.label
        }
        asked = np.bincount(comparisons.subject) > 0
        #: Each column of the walker's input: a feature, and whether it holds category codes.
        self.inputs = [(code // 2, bool(code % 2)) for code in np.flatnonzero(asked).tolist()]
        self.features = sorted({feature for feature, _ in self.inputs})

        is_direct = self.inputs and not self.categories and model.order != "unknown"
        #: The shape of a row of floats that can be walked as it is.
        self.row_shape = (len(model.features),) if is_direct else None
        #: The types that such a row may have.
        self.row_types = FLOATS[1:] if model.derived(Casting).features else FLOATS

        firsts = np.searchsorted(comparisons.owner, np.searchsorted(splits.nodes, splits.starts))
        counts = np.diff(firsts)
        trees = np.repeat(np.arange(len(counts)), counts)
        #: Each tree's first slot, where a row starts, and then the number of slots.
        self.roots = 2 * firsts + np.arange(len(firsts))
        busy = (counts <= MOST_BUSY)[trees] | (splits.share > _BUSY_SHARE)[comparisons.owner]
        #: For each tree: how many comparisons many rows will pass. Their slots come first.
        self.busy = np.minimum(np.bincount(trees[busy], minlength=len(counts)), MOST_BUSY)
        places = np.arange(len(trees))
        if not busy.all():
            places[np.argsort(2 * trees + ~busy, kind="stable")] = places.copy()
        inputs = (np.cumsum(asked) - 1)[comparisons.subject]
        self.slots = self._lay_out(comparisons, inputs, 2 * places + trees + 1, restated.ends)
        #: What the compiled walker has worked out from the slots.
        self.tables: dict[Any, Any] = {}

    def _lay_out(self, comparisons: Comparisons, inputs: Nodes, pairs: Nodes, ends: Nodes) -> Slots:
        """Give each comparison's two targets neighbouring slots. A target may get several."""
        targets = np.empty(self.roots[-1], np.intp)
        targets[self.roots[:-1]] = self.starts[:-1]
        targets[pairs], targets[pairs + 1] = comparisons.low, comparisons.high
        which = np.full(len(ends), len(pairs))
        which[comparisons.target] = np.arange(len(pairs))
        which = which[targets]

        def spread(column: NDArray[Any], final: Any, kind: Any) -> NDArray[Any]:
            return np.append(column, final).astype(kind, copy=False)[which]

        low = spread(pairs, 0, np.uint32)
        return Slots(
            spread(inputs, 0, np.uint32),
            spread(comparisons.bound, np.inf, np.float64),
            np.where(low, low, np.arange(len(low), dtype=np.uint32)),
            spread(comparisons.missing_high, False, np.bool_),
            ends[targets],
        )

    @cached_property
    def is_exact(self) -> bool:
        """Whether one code for each value is enough to route it as the plain walker does."""
        return not any(matcher.has_lookalikes for matcher in self.categories.values())
