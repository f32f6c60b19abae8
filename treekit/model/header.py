"""What a tree or a forest takes in and gives out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from treekit.errors import TreekitError, show
from treekit.model.parts import ColumnOrder, Feature, Goal, Output, unnamed_features
from treekit.model.values import typed
from treekit.threads import cached_property


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Header:
    """The inputs and outputs of a model."""

    features: tuple[Feature, ...] = ()
    order: ColumnOrder = "unknown"
    outputs: tuple[Output, ...] = (Output(),)
    #: In decision analysis: whether the highest or the lowest payoff is best.
    goal: Goal | None = None

    def __post_init__(self) -> None:
        names = [feature.name for feature in self.features if feature.name is not None]
        _check_distinct(names, "features")
        if len({output.classes is None for output in self.outputs}) != 1:
            raise TreekitError(
                "the outputs must be all classes or all numbers. Use one tree for each."
            )
        for output in self.outputs:
            _check_distinct(output.classes or (), "classes")
        if len(names) < len(self.features) and (names or self.order == "unknown"):
            raise TreekitError(
                "features are given partly by name and partly by position, or by position in an "
                "unknown order. Name all of them, or pass feature_names."
            )

    @cached_property
    def feature_keys(self) -> tuple[str | int, ...]:
        """Each feature's name or, if it has none, its position."""
        return tuple(
            at if part.name is None else part.name for at, part in enumerate(self.features)
        )

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """The features' names. Features that have none are "x0", "x1" and so on."""
        if self.is_named:
            return tuple(map(str, self.feature_keys))
        return unnamed_features(len(self.features))

    @property
    def is_named(self) -> bool:
        """Whether the source named the features."""
        return bool(self.features) and self.features[0].name is not None

    @property
    def classes(self) -> Any:
        """The class labels; one tuple of them for each of several outputs; None for numbers."""
        if self.task != "classification":
            return None
        each = tuple(output.classes for output in self.outputs)
        return each[0] if len(each) == 1 else each

    @property
    def most_classes(self) -> int:
        """The most classes that an output has; 1 for numbers."""
        return max(len(output.classes or (0,)) for output in self.outputs)

    @property
    def task(self) -> str:
        """One of "classification", "regression" and "decision analysis"."""
        if self.goal:
            return "decision analysis"
        return "regression" if self.outputs[0].classes is None else "classification"

    def decode(self, answer: list[float]) -> Any:
        """Turn a row of `Tree.answer` into a label or a number; a tuple for several outputs."""
        if answer[0] != answer[0]:
            return None
        values = [
            number if output.classes is None else output.classes[int(number)]
            for output, number in zip(self.outputs, answer, strict=True)
        ]
        return values[0] if len(values) == 1 else tuple(values)


def _check_distinct(names: Sequence[Any], what: str) -> None:
    if len(set(names)) == len(names):
        return
    seen = set()
    for name in names:
        if typed(name) in seen:
            raise TreekitError(f"two {what} are called {show(name)}. Give each its own name.")
        seen.add(typed(name))
