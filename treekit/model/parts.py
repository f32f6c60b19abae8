"""The small value types that describe a tree's inputs, outputs and splits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from treekit.model.intervals import BOTTOM, Cut, Interval
from treekit.model.values import Category, Label, typed

#: Stands for "no node" and "no feature" in integer arrays.
NONE = -1

#: How far the list of features is the order of a row's values. With "partial" the positions
#: are right, but a row may have further values after the last one that the tree knows of.
ColumnOrder: TypeAlias = Literal["unknown", "partial", "complete"]
Goal: TypeAlias = Literal["max", "min"]
Rounding: TypeAlias = Literal["floor", "truncate"]
#: What integers are rounded to. "float32" holds for an array of them; in a data frame it is
#: float64, unless a Pipeline's step makes an array of a group that has integers alone.
Integers: TypeAlias = Literal["float32", "float64"]
#: How a Pipeline's step comes by its columns: as the user gave them, through other steps, through
#: a NumPy function, as 8-bit integers through one, or in a sparse matrix. "integers" marks the
#: group that `Integers` speaks of.
Intake: TypeAlias = Literal[
    "direct", "indirect", "function", "bytes", "sparse float32", "sparse float64", "integers"
]
#: The first and the last of some numbers, or None twice for a missing value; and a float64 that
#: takes the branches which they must take, or None if there is none.
Move: TypeAlias = tuple[float | None, float | None, float | None]


class Kind(IntEnum):
    """What a node does."""

    LEAF = 0
    NUMERIC = 1
    CATEGORICAL = 2
    DECISION = 3
    CHANCE = 4
    #: A split known only by its words. It can be measured and drawn, but not walked.
    DESCRIBED = 5


@dataclass(frozen=True)
class Feature:
    """One input. Without a name it is known by its position alone."""

    name: str | None = None
    #: The source shows that the training data had missing values here, or has a branch that may
    #: have taken those alone.
    gaps: bool = False
    #: The branches list every category met in training, so "any other" means a new one.
    exhaustive: bool = False
    #: What the source puts in place of a missing value. The routes already follow from it.
    imputed: Label | None = None
    #: The value for a mapping that lacks the feature's key. Without one, the key is needed.
    default: Label | None = None
    #: How far rounding in the source's preprocessing may have moved the cuts.
    noise: float | None = None
    #: The categories are whole numbers from 0, and this is how a value is made whole.
    codes: Rounding | None = None
    #: An entry that a sparse matrix does not store is missing rather than 0.
    sparse_missing: bool = False
    #: How the source rounds integers, if some cut is so large that it matters.
    integers: Integers | None = None
    #: The groups that it is in. A Pipeline's step gives all columns of a group one type.
    groups: tuple[int, ...] = ()
    #: The moves that apply if a group, and those listed before it, are computed in float32. Those
    #: for bytes and for a sparse matrix have no group.
    roundings: tuple[tuple[Intake, int | None, tuple[Move, ...]], ...] = field(
        default=(), hash=False, repr=False
    )

    @property
    def depends_on_type(self) -> bool:
        """Whether the type that a number comes in can change its branch."""
        return bool(self.roundings or self.integers)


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
    #: Lower cuts, in order, if the branch takes several separate stretches of numbers.
    also: tuple[Cut, ...] = ()

    @property
    def cuts(self) -> tuple[Cut, ...]:
        """The upper cut of each stretch of numbers that the branch takes."""
        return (*self.also, self.upper) if self.upper else ()


class Split(NamedTuple):
    """A question and its branches, in the source's order."""

    kind: Kind
    #: A name or a position; None for a decision or a chance node.
    feature: str | int | None
    branches: Sequence[Branch]

    def missing_route(self) -> int | None:
        """Return the position of the branch that takes missing values, if one does."""
        return next((at for at, branch in enumerate(self.branches) if branch.missing), None)

    def stretches(self) -> list[tuple[Cut, int]]:
        """Return each cut from low to high, with the position of the branch below it."""
        return sorted((cut, at) for at, branch in enumerate(self.branches) for cut in branch.cuts)

    def intervals(self) -> list[list[Interval]]:
        """Return the numbers that each branch takes."""
        intervals: list[list[Interval]] = [[] for _ in self.branches]
        lower = BOTTOM
        for cut, at in self.stretches():
            intervals[at].append(Interval(lower, cut))
            lower = cut
        return intervals


class Size(NamedTuple):
    """A tree's measures."""

    depth: int
    leaf_count: int


def with_gaps(features: Sequence[Feature], positions: Iterable[int]) -> tuple[Feature, ...]:
    """Return features, of which those at some positions had missing values."""
    marked = list(features)
    for at in set(positions).intersection(range(len(marked))):
        own: dict[str, Any] = {**vars(marked[at]), "gaps": True}
        marked[at] = Feature(**own)  # `replace` takes three times as long.
    return tuple(marked)


def feature_label(feature: str | int) -> str:
    """Return what people call a feature: its name, or "x" and its position."""
    return feature if isinstance(feature, str) else f"x{feature}"


@lru_cache(8)
def unnamed_features(count: int) -> tuple[str, ...]:
    """Return what people call so many features that have no names."""
    return tuple(map(feature_label, range(count)))
