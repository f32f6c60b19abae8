"""The `Forest`: trees, and how their answers combine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.header import Header
from treekit.model.intervals import Cut
from treekit.model.stack import Stack
from treekit.model.tree import Tree
from treekit.threads import cached_property

_T = TypeVar("_T")

Combine: TypeAlias = Literal["mean", "sum"]
#: What a score s becomes: s, exp(s), log(1 + exp(s)), s * abs(s), 1 / (1 + exp(-s)), 0 or 1 by
#: its sign, or its share of the sum of exp(s) over all scores.
Link: TypeAlias = Literal[
    "identity", "exp", "softplus", "signed_square", "logistic", "step", "softmax"
]
#: Which class wins a tie. "first": the first. "second": the same, but a lone score of 0 is the
#: second class. "rounded": the first, among probabilities rounded as the sums are.
Ties: TypeAlias = Literal["second", "first", "rounded"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forest(Header, Sequence[Tree]):
    """A sequence of trees that answer together.

    With `combine="mean"`, the trees have the forest's outputs, and their numbers or class
    shares are averaged. With "sum", each tree in turn adds its one number, times `scale`, to
    one of the scores that start at `base`. There is a score for each output, or else for each
    class of the one output, and `link` turns the scores into numbers or probabilities.
    """

    trees: Sequence[Tree]
    combine: Combine = "mean"
    #: Empty in a sum whose source did not tell. Such a forest cannot predict.
    base: tuple[float, ...] = ()
    scale: float = 1.0
    #: For each tree, the score that it adds to.
    groups: tuple[int, ...] = ()
    link: Link = "identity"
    ties: Ties = "second"
    #: Each score is rounded to float32 after each tree.
    float32_sums: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.trees:
            raise TreekitError("the forest has no trees. Add at least one.")
        if not isinstance(self.trees, Stack):
            object.__setattr__(self, "trees", tuple(self.trees))
        headers = [self.trees.header] if isinstance(self.trees, Stack) else self.trees
        for number, tree in enumerate(headers):
            if self.combine == "mean":
                fits = tree.outputs == self.outputs
            else:
                fits = tree.task == "regression" and len(tree.outputs) == 1
            if not fits or (tree.feature_keys, tree.order) != (self.feature_keys, self.order):
                raise TreekitError(
                    f"tree {number}: its features or outputs do not suit the forest."
                )
        if self.combine == "sum":
            self._check_scores()

    def _check_scores(self) -> None:
        sizes = {len(output.classes or ()) for output in self.outputs}
        scores = len(self.base) or 1
        if self.scores_classes:
            fits = self.link in ("softmax", "logistic") and sizes == {scores}
        else:
            allowed = {"logistic": ({0}, {2}), "step": ({2},), "softmax": ()}.get(self.link, ({0},))
            fits = sizes in allowed and scores == len(self.outputs)
        if (
            not fits
            or len(self.groups) != len(self.trees)
            or not 0 <= min(self.groups) <= max(self.groups) < scores
        ):
            raise TreekitError(
                f"the forest's outputs, its {self.link} link and its {len(self.base)} base scores "
                "do not suit each other. Give a score for each output or each class, and one of "
                "those as the group of each tree."
            )
        if not np.isfinite([*self.base, self.scale]).all():
            raise TreekitError("the forest's base scores and scale must be finite.")

    @property
    def scores_classes(self) -> bool:
        """Whether a sum has a score for each class, of which the highest wins."""
        return len(self.outputs) == 1 and len(self.base) > 1

    @property
    def class_cut(self) -> Cut:
        """Where an output's lone score passes from the first class to the second."""
        if self.ties != "rounded":
            return Cut(0.0, self.ties == "first")
        # Up to here, 1 + exp(-score) rounds to 2.
        return Cut(1.5 * 2.0 ** (-24 if self.float32_sums else -53), True)

    def check_base(self) -> None:
        """Refuse to work out answers without a base score."""
        if self.combine == "sum" and not self.base:
            raise TreekitError(
                "the forest came from a dump, which lacks the base score. Load it with base_score "
                "(--base-score) and objective, or load the file that save_model writes."
            )

    @cached_property
    def _derived(self) -> dict[Any, Any]:
        return {}

    def derived(self, make: Callable[[Any], _T]) -> _T:
        """Return `make(self)`, computed once: the forest never changes."""
        try:
            return self._derived[make]
        except KeyError:
            return self._derived.setdefault(make, make(self))

    @cached_property
    def used_features(self) -> tuple[int, ...]:
        """The positions of the features that some split asks about."""
        if isinstance(stack := self.trees, Stack):
            return tuple(np.flatnonzero(np.bincount(stack.feature[stack.splits])).tolist())
        return tuple(sorted({at for tree in self.trees for at in tree.used_features}))

    @overload
    def __getitem__(self, index: int) -> Tree: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Tree]: ...
    def __getitem__(self, index: int | slice) -> Tree | Sequence[Tree]:
        return self.trees[index]

    def __len__(self) -> int:
        return len(self.trees)

    @property
    def depth(self) -> int:
        """The depth of the deepest tree."""
        if isinstance(self.trees, Stack):
            return self.trees.depth
        return max(tree.depth for tree in self.trees)

    @property
    def leaf_count(self) -> int:
        """The number of leaves in all trees."""
        if isinstance(self.trees, Stack):
            return self.node_count - len(self.trees.splits)
        return sum(tree.leaf_count for tree in self.trees)

    @property
    def node_count(self) -> int:
        """The number of nodes in all trees."""
        if isinstance(self.trees, Stack):
            return len(self.trees.left)
        return sum(tree.node_count for tree in self.trees)

    def _arguments(self) -> dict[str, Any]:
        given = {part.name: getattr(self, part.name) for part in fields(self)}
        return given | {"trees": tuple(self.trees)}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Forest):
            return NotImplemented
        return self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return hash((self.features, self.outputs, len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Forest, **self._arguments()), ()

    def __repr__(self) -> str:
        return f"<Forest: {self.task}, {len(self):,} trees, {self.leaf_count:,} leaves>"

    def predict(self, rows: Any) -> NDArray[Any]:
        """`treekit.predict` for this forest."""
        from treekit.api.answers import predict

        return predict(self, rows)


Model: TypeAlias = Tree | Forest


def trees_of(model: Model) -> Sequence[Tree]:
    """Return a forest's trees, or the one tree."""
    return model.trees if isinstance(model, Forest) else (model,)


def one_tree(model: Model, work: str) -> Tree:
    """Return the tree, or ask which tree of a forest is meant."""
    if isinstance(model, Forest):
        raise TreekitError(
            f"{work} takes one tree, but this is a forest of {len(model):,}. Pick one: "
            "treekit.load(source)[0], or --tree 0 on the command line."
        )
    return model
