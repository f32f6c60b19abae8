"""The small value types that describe a tree's inputs, outputs and splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

from treekit.model.intervals import Cut
from treekit.model.values import Category, Label, typed

#: Stands for "no node" and "no feature" in integer arrays.
NONE = -1

#: How far the list of features is the order of a row's values. With "partial" the positions
#: are right, but a row may have further values after the last one that the tree knows of.
ColumnOrder: TypeAlias = Literal["unknown", "partial", "complete"]
Goal: TypeAlias = Literal["max", "min"]


class Kind(IntEnum):
    """What a node does."""

    LEAF = 0
    NUMERIC = 1
    CATEGORICAL = 2
    DECISION = 3
    CHANCE = 4


@dataclass(frozen=True)
class Feature:
    """One input. Without a name it is known by its position alone."""

    name: str | None = None
    #: The source shows that the training data had missing values here.
    gaps: bool = False
    #: The branches list every category met in training, so "any other" means a new one.
    exhaustive: bool = False


@dataclass(frozen=True, eq=False)
class Output:
    """One thing predicted: a class from `classes`, or a number if there are none."""

    classes: tuple[Label, ...] | None = None

    def _key(self) -> object:
        return self.classes and tuple(map(typed, self.classes))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Output) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


class Branch(NamedTuple):
    """The values that one branch of a split takes."""

    #: In a numeric split: the numbers up to this cut that no lower branch takes.
    upper: Cut | None = None
    categories: tuple[Category, ...] = ()
    #: Takes None, NaN and empty cells.
    missing: bool = False
    #: Takes categories that no branch lists.
    other: bool = False
    #: The source's own words for the branch.
    label: str | None = None


class Split(NamedTuple):
    """A question and its branches, in the source's order."""

    kind: Kind
    #: A name or a position; None for a decision or a chance node.
    feature: str | int | None
    branches: Sequence[Branch]


def feature_label(feature: str | int) -> str:
    """Return what people call a feature: its name, or "x" and its position."""
    return feature if isinstance(feature, str) else f"x{feature}"
