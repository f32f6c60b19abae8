"""The one definition of treekit JSON. `schemas/` is generated from it.

They are typed dicts for pydantic, which a sound file never has to import.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

from treekit.model.checks import MAX_FEATURES, MAX_NODES
from treekit.model.forest import Link, Ties
from treekit.model.parts import Intake, Integers

VERSION = 1

_T = TypeVar("_T")


class Rules:
    """Stands for `pydantic.Field(**rules)`, until pydantic asks."""

    __is_annotated_types_grouped_metadata__ = True

    def __init__(self, **rules: Any) -> None:
        self.rules = rules

    def __iter__(self) -> Iterator[Any]:
        from pydantic import Field

        return iter(Field(**self.rules).metadata)


def _strict(model: _T) -> _T:
    config = {"strict": True, "extra": "forbid", "allow_inf_nan": False}
    model.__pydantic_config__ = config | {"use_attribute_docstrings": True}  # type: ignore[attr-defined]
    return model


Label = Annotated[bool | int | float | str, Rules(union_mode="left_to_right")]
NodeId = Annotated[int | str, Rules(union_mode="left_to_right")]
FurtherCut = Annotated[tuple[float, bool], Rules(strict=False)]
Share = Annotated[float, Rules(ge=0)]
Move = Annotated[tuple[float | None, float | None, float | None], Rules(strict=False)]
Rounding = Annotated[tuple[Intake, int | None, list[Move]], Rules(strict=False)]


@_strict
class FeatureModel(TypedDict, total=False):
    """One input of the model."""

    name: str
    """What the feature is called. Either every feature has a name or none has."""
    gaps: bool
    """True if training met missing values here, or a branch may have taken those alone."""
    exhaustive: bool
    """True if the branches list every category that was met in training."""
    imputed: Label
    """What the source puts in place of a missing value. The branches already follow from it."""
    default: Label
    """The value for a record that lacks this feature. If absent, a record must have it."""
    noise: Share
    """How far rounding in the source's preprocessing may have moved this feature's cuts."""
    codes: Literal["floor", "truncate"]
    """Present if the categories are whole numbers from 0: how a value is made whole."""
    sparse_missing: bool
    """True if an entry that a sparse matrix does not store is missing rather than 0."""
    integers: Integers
    """What the source rounds integers to; in a data frame, float32 means float64, unless an entry
    of roundings for integers names a group whose columns are all integers."""
    groups: list[int]
    """The groups that it is in. A Pipeline's step gives all columns of a group one type."""
    roundings: list[Rounding]
    """For numbers that come in a narrow type or a sparse matrix. An entry has how a step comes
    by the column, the step's group, and the moves that apply if it and those before it are
    float32. A move has the first and the last of some numbers (null for a missing value), and the
    number that takes their place (null to refuse them). Moves are in ascending order."""


@_strict
class OutputModel(TypedDict, total=False):
    """One thing that the model predicts."""

    classes: Annotated[list[Label], Rules(min_length=1)]
    """The class labels. Absent if the output is a number."""


@_strict
class ConditionModel(TypedDict):
    """The values that a branch takes."""

    at_most: NotRequired[float]
    """Under a numeric split: takes the numbers above the next lower cut, up to this one."""
    below: NotRequired[float]
    """Like at_most, without the number itself. The branch with neither takes the highest."""
    also: NotRequired[Annotated[list[FurtherCut], Rules(min_length=1)]]
    """Further, lower cuts of this branch, ascending: each a number, and true for at_most."""
    values: NotRequired[Annotated[list[Label | None], Rules(min_length=1)]]
    """Under a categorical split: the categories that this branch takes."""
    other: NotRequired[bool]
    """Under a categorical split: true if this branch takes the categories that no branch lists."""
    missing: NotRequired[Annotated[bool | Literal["only"], Rules(union_mode="left_to_right")]]
    """True if it takes missing values; "only" if, under a numeric split, no number too."""


@_strict
class RouteModel(ConditionModel):
    """One branch of a surrogate."""

    to: Annotated[
        Annotated[int, Rules(ge=0)] | Literal["stay", "none"], Rules(union_mode="left_to_right")
    ]
    """A position among the node's children; "stay" for the node's own answer; "none" for none."""


@_strict
class SurrogateModel(TypedDict):
    """A further question at a split."""

    split: Literal["numeric", "categorical"]
    """How it tests the value."""
    feature: Annotated[int, Rules(ge=0, lt=MAX_FEATURES)]
    """The position in features of what it asks about. The first may add to the split's own."""
    branches: Annotated[list[RouteModel], Rules(min_length=1)]
    """The values that it decides on, and where each leads."""


@_strict
class NodeModel(ConditionModel):
    """One node, with the branch that leads into it. Siblings are in the order of the list."""

    id: NodeId
    """The node's id, which no other node of the tree has."""
    parent: NotRequired[NodeId]
    """The id of the node above. Absent for the root alone."""
    label: NotRequired[str]
    """The source's own words for the branch."""
    probability: NotRequired[Annotated[float, Rules(ge=0, le=1)]]
    """Under a chance node: the probability of this branch."""
    payoff: NotRequired[float]
    """In decision analysis: what is gained on this branch."""
    split: NotRequired[Literal["numeric", "categorical", "decision", "chance", "described"]]
    """What the node does. A described split has words only. Absent for a leaf."""
    feature: NotRequired[Annotated[int, Rules(ge=0, lt=MAX_FEATURES)]]
    """The position in features of what a numeric or categorical split asks about."""
    surrogates: NotRequired[Annotated[list[SurrogateModel], Rules(min_length=1)]]
    """Asked in turn for a missing or unlisted value without a branch, until one has a branch."""
    text: NotRequired[str]
    """The words of a node that has no feature or answer to go by."""
    answer: NotRequired[Annotated[Label | list[Label], Rules(union_mode="left_to_right")]]
    """The label or number predicted; a list for several outputs. If absent, the largest class."""
    shares: NotRequired[list[Share]]
    """Each class's share of the node's weight, in the order of classes, output after output."""
    rows: NotRequired[Annotated[int, Rules(ge=0, le=2**53)]]
    """The number of training rows that came here."""
    weight: NotRequired[Share]
    """The total weight of those rows."""
    impurity: NotRequired[float]
    """The node's impurity, by the tree's criterion."""


@_strict
class HeaderModel(TypedDict):
    """What the model takes in and gives out."""

    format: Literal["treekit"]
    """Marks the file as treekit JSON."""
    version: Literal[1]
    """The version of this format."""
    features: Annotated[list[FeatureModel], Rules(max_length=MAX_FEATURES)]
    """The inputs."""
    order: Literal["unknown", "partial", "complete"]
    """Whether features lists a row's values in order. If partial, more values may follow."""
    outputs: Annotated[list[OutputModel], Rules(min_length=1)]
    """The things predicted: all classes or all numbers."""
    goal: NotRequired[Literal["max", "min"]]
    """Present in decision analysis alone: whether the highest or the lowest payoff is best."""
    float32: NotRequired[bool]
    """True if a value is rounded to float32 before it is compared."""
    rounded: NotRequired[bool]
    """True if the source was printed, so that its numbers may have been rounded."""
    recounted: NotRequired[bool]
    """True if the counts are of other rows than the training data."""
    criterion: NotRequired[str]
    """What impurity measures, such as gini."""


Nodes = Annotated[list[NodeModel], Rules(min_length=1, max_length=MAX_NODES, fail_fast=True)]


@_strict
class TreeModel(HeaderModel):
    """A file that holds one tree."""

    nodes: Nodes
    """Every node of the tree."""


@_strict
class MemberModel(TypedDict):
    """One tree of a forest."""

    group: NotRequired[Annotated[int, Rules(ge=0)]]
    """In a sum: the position in base of the score that this tree adds to."""
    gaps: NotRequired[list[int]]
    """The positions of the features for which this tree is known to have met missing values."""
    nodes: Nodes
    """Every node of the tree."""


@_strict
class ForestModel(HeaderModel):
    """A file that holds trees which answer together."""

    combine: Literal["mean", "sum"]
    """Mean: the trees' numbers or shares are averaged. Sum: each tree adds a number to a score."""
    base: NotRequired[list[float]]
    """In a sum: what each score starts from. If empty, it is unknown, and nothing is predicted."""
    scale: NotRequired[float]
    """In a sum: the factor for each tree's number. If absent, 1."""
    link: NotRequired[Link]
    """In a sum: how scores become numbers or probabilities. If absent, identity."""
    ties: NotRequired[Ties]
    """In a sum: who wins a tie. The first class; the second (if absent), for a lone score of 0;
    or the first by rounded probability."""
    float32_sums: NotRequired[bool]
    """In a sum: true if each score is rounded to float32 after each tree."""
    trees: Annotated[list[MemberModel], Rules(min_length=1, fail_fast=True)]
    """The trees."""


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema of a file."""
    from pydantic import TypeAdapter

    schema = TypeAdapter(TreeModel | ForestModel).json_schema()
    # pydantic does not pass the descriptions of fields on to a subclass.
    heirs = {HeaderModel: (TreeModel, ForestModel), ConditionModel: (NodeModel, RouteModel)}
    for base, models in heirs.items():
        inherited = TypeAdapter(base).json_schema()["properties"]
        for model in models:
            schema["$defs"][model.__name__]["properties"] |= inherited
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "treekit JSON",
        "description": "A decision tree or a forest, as a header and a flat list of nodes.",
        **schema,
    }


if __name__ == "__main__":
    import json

    print(json.dumps(json_schema(), indent=2))
