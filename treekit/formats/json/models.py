"""The one definition of treekit JSON. `schemas/` is generated from it.

They are typed dicts, so that a checked document is still plain dicts and lists.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, with_config
from typing_extensions import TypedDict

from treekit.model.checks import MAX_FEATURES, MAX_NODES

VERSION = 1

_strict = with_config(ConfigDict(strict=True, extra="forbid", allow_inf_nan=False))

Label = Annotated[bool | int | float | str, Field(union_mode="left_to_right")]
NodeId = Annotated[int | str, Field(union_mode="left_to_right")]
Share = Annotated[float, Field(ge=0)]


@_strict
class FeatureModel(TypedDict, total=False):
    """One input of the model."""

    name: Annotated[
        str,
        Field(
            description="What the feature is called. Either every feature has a name or none has."
        ),
    ]
    gaps: Annotated[
        bool,
        Field(description="True if the training data is known to have had missing values here."),
    ]
    exhaustive: Annotated[
        bool,
        Field(description="True if the branches list every category that was met in training."),
    ]


@_strict
class OutputModel(TypedDict, total=False):
    """One thing that the model predicts."""

    classes: Annotated[
        list[Label],
        Field(min_length=1),
        Field(description="The class labels. Absent if the output is a number."),
    ]


@_strict
class NodeModel(TypedDict):
    """One node, with the branch that leads into it. Siblings are in the order of the list."""

    id: Annotated[NodeId, Field(description="The node's id, which no other node of the tree has.")]
    parent: NotRequired[
        Annotated[NodeId, Field(description="The id of the node above. Absent for the root alone.")]
    ]
    at_most: NotRequired[
        Annotated[
            float,
            Field(
                description="Under a numeric split: takes the numbers up to and including this one that "
                "no lower branch takes."
            ),
        ]
    ]
    below: NotRequired[
        Annotated[
            float,
            Field(
                description="Like at_most, without the number itself. The branch with neither takes the "
                "highest numbers."
            ),
        ]
    ]
    values: NotRequired[
        Annotated[
            list[Label | None],
            Field(min_length=1),
            Field(description="Under a categorical split: the categories that this branch takes."),
        ]
    ]
    other: NotRequired[
        Annotated[
            bool,
            Field(
                description="Under a categorical split: true if this branch takes the categories that no "
                "branch lists."
            ),
        ]
    ]
    missing: NotRequired[
        Annotated[
            bool | Literal["only"],
            Field(union_mode="left_to_right"),
            Field(
                description="True if this branch takes missing values; 'only' if, under a numeric split, "
                "it takes no number."
            ),
        ]
    ]
    label: NotRequired[Annotated[str, Field(description="The source's own words for the branch.")]]
    probability: NotRequired[
        Annotated[
            float,
            Field(ge=0, le=1),
            Field(description="Under a chance node: the probability of this branch."),
        ]
    ]
    payoff: NotRequired[
        Annotated[float, Field(description="In decision analysis: what is gained on this branch.")]
    ]
    split: NotRequired[
        Annotated[
            Literal["numeric", "categorical", "decision", "chance"],
            Field(description="What the node does. Absent for a leaf."),
        ]
    ]
    feature: NotRequired[
        Annotated[
            int,
            Field(ge=0, lt=MAX_FEATURES),
            Field(
                description="The position in features of what a numeric or categorical split asks about."
            ),
        ]
    ]
    text: NotRequired[Annotated[str, Field(description="In decision analysis: the node's name.")]]
    answer: NotRequired[
        Annotated[
            Label | list[Label],
            Field(union_mode="left_to_right"),
            Field(
                description="The label or number predicted; a list for several outputs. If absent, the "
                "class with the largest share."
            ),
        ]
    ]
    shares: NotRequired[
        Annotated[
            list[Share],
            Field(
                description="Each class's share of the node's weight, in the order of classes, output "
                "after output."
            ),
        ]
    ]
    rows: NotRequired[
        Annotated[
            int,
            Field(ge=0, le=2**53),
            Field(description="The number of training rows that came here."),
        ]
    ]
    weight: NotRequired[Annotated[Share, Field(description="The total weight of those rows.")]]
    impurity: NotRequired[
        Annotated[float, Field(description="The node's impurity, by the tree's criterion.")]
    ]


@_strict
class HeaderModel(TypedDict):
    """What the model takes in and gives out."""

    format: Annotated[Literal["treekit"], Field(description="Marks the file as treekit JSON.")]
    version: Annotated[Literal[1], Field(description="The version of this format.")]
    features: Annotated[
        list[FeatureModel], Field(max_length=MAX_FEATURES), Field(description="The inputs.")
    ]
    order: Annotated[
        Literal["unknown", "partial", "complete"],
        Field(
            description="Whether features lists a row's values in order: complete, partial (more may "
            "follow) or unknown."
        ),
    ]
    outputs: Annotated[
        list[OutputModel],
        Field(min_length=1),
        Field(description="The things predicted: all classes or all numbers."),
    ]
    goal: NotRequired[
        Annotated[
            Literal["max", "min"],
            Field(
                description="Present in decision analysis alone: whether the highest or the lowest payoff "
                "is best."
            ),
        ]
    ]
    float32: NotRequired[
        Annotated[
            bool, Field(description="True if a value is rounded to float32 before it is compared.")
        ]
    ]
    criterion: NotRequired[
        Annotated[str, Field(description="What impurity measures, such as gini.")]
    ]


Nodes = Annotated[list[NodeModel], Field(min_length=1, max_length=MAX_NODES, fail_fast=True)]


@_strict
class TreeModel(HeaderModel):
    """A file that holds one tree."""

    nodes: Annotated[Nodes, Field(description="Every node of the tree.")]


@_strict
class MemberModel(TypedDict):
    """One tree of a forest."""

    group: NotRequired[
        Annotated[
            int,
            Field(ge=0),
            Field(
                description="In a sum: the position in base of the score that this tree adds to."
            ),
        ]
    ]
    gaps: NotRequired[
        Annotated[
            list[int],
            Field(
                description="The positions of the features for which this tree is known to have met "
                "missing values."
            ),
        ]
    ]
    nodes: Annotated[Nodes, Field(description="Every node of the tree.")]


@_strict
class ForestModel(HeaderModel):
    """A file that holds trees which answer together."""

    combine: Annotated[
        Literal["mean", "sum"],
        Field(
            description="Mean: the trees' numbers or shares are averaged. Sum: each tree adds a "
            "number to a score."
        ),
    ]
    base: NotRequired[
        Annotated[list[float], Field(description="In a sum: what each score starts from.")]
    ]
    scale: NotRequired[
        Annotated[
            float, Field(description="In a sum: the factor for each tree's number. If absent, 1.")
        ]
    ]
    link: NotRequired[
        Annotated[
            Literal["identity", "logistic", "softmax"],
            Field(
                description="In a sum: how scores become the answer. A logistic score of 0 gives the "
                "second class."
            ),
        ]
    ]
    trees: Annotated[
        list[MemberModel], Field(min_length=1, fail_fast=True), Field(description="The trees.")
    ]


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema of a file."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "treekit JSON",
        "description": "A decision tree, or a forest of them, as a header and a flat list of nodes.",
        **TypeAdapter(TreeModel | ForestModel).json_schema(),
    }


if __name__ == "__main__":
    import json

    print(json.dumps(json_schema(), indent=2))
