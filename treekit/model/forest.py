"""The `Forest`: trees, and how their answers combine."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias, overload

from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.header import Header
from treekit.model.tree import Tree

Combine: TypeAlias = Literal["mean", "sum"]
Link: TypeAlias = Literal["identity", "logistic", "softmax"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forest(Header, Sequence[Tree]):
    """A sequence of trees that answer together.

    With `combine="mean"`, the trees have the forest's outputs, and their numbers or class
    shares are averaged. With "sum", each tree predicts one number and adds it, times `scale`,
    to one of the scores that start at `base`; `link` turns the scores into the answer.
    """

    trees: tuple[Tree, ...]
    combine: Combine = "mean"
    base: tuple[float, ...] = ()
    scale: float = 1.0
    #: For each tree, the score that it adds to.
    groups: tuple[int, ...] = ()
    link: Link = "identity"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.trees:
            raise TreekitError("the forest has no trees. Add at least one.")
        for number, tree in enumerate(self.trees):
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
        classes = len(self.outputs[0].classes or ())
        scores, classes_needed = {
            "identity": (1, 0),
            "logistic": (1, 2),
            "softmax": (classes, classes or 2),
        }[self.link]
        if (
            (len(self.outputs), len(self.base), classes) != (1, scores, classes_needed)
            or len(self.groups) != len(self.trees)
            or not all(0 <= group < scores for group in self.groups)
        ):
            raise TreekitError(
                f"a forest with the {self.link} link needs one output with {classes_needed} "
                f"classes, {scores} base scores, and one of those as the group of each tree."
            )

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
        return max(tree.depth for tree in self.trees)

    @property
    def leaf_count(self) -> int:
        """The number of leaves in all trees."""
        return sum(tree.leaf_count for tree in self.trees)

    @property
    def node_count(self) -> int:
        """The number of nodes in all trees."""
        return sum(tree.node_count for tree in self.trees)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Forest):
            return NotImplemented
        return all(getattr(self, part.name) == getattr(other, part.name) for part in fields(self))

    def __hash__(self) -> int:
        return hash(self.trees)

    def __repr__(self) -> str:
        return f"<Forest: {self.task}, {len(self):,} trees, {self.leaf_count:,} leaves>"

    def predict(self, rows: Any) -> NDArray[Any]:
        """`treekit.predict` for this forest."""
        from treekit.walk.forest import predict

        return predict(self, rows)


Model: TypeAlias = Tree | Forest


def trees_of(model: Model) -> tuple[Tree, ...]:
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
