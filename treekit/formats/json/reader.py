"""Read treekit JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from treekit.collector import collection_paused
from treekit.errors import TreekitError, located
from treekit.formats.json.decoding import decoded
from treekit.formats.json.nodes import node_columns
from treekit.formats.options import ReadOptions
from treekit.model.forest import Forest, Model
from treekit.model.header import Header
from treekit.model.parts import Feature, Move, Output, with_gaps
from treekit.model.tree import Tree
from treekit.model.values import as_label

_PLAIN = Feature()
_COMBINING = ("combine", "scale", "link", "ties", "float32_sums")


@collection_paused()
def from_object(source: Any, options: ReadOptions) -> Model:
    """Return the tree or forest in JSON, whether it is text or has been parsed."""
    document = decoded(source)
    if "trees" in document:
        return _forest(document, document["trees"])
    return _tree(read_header(document), document, document["nodes"])


read = from_object


def read_header(document: Mapping[str, Any]) -> Header:
    """Return the features and outputs of a checked document."""
    for at, feature in enumerate(document["features"]):
        if feature and not all(_ascend(entry[2]) for entry in feature.get("roundings", ())):
            raise TreekitError(
                f"features[{at}].roundings: the moves are not ranges of numbers in ascending "
                "order. Save the model again."
            )
    each = [output.get("classes") for output in document["outputs"]]
    return Header(
        features=tuple(Feature(**own) if own else _PLAIN for own in document["features"]),
        order=document["order"],
        outputs=tuple(
            Output(labels and tuple(as_label(label, "a class") for label in labels))
            for labels in each
        ),
        goal=document.get("goal"),
    )


def _ascend(moves: Sequence[Move]) -> bool:
    ends: list[Any] = [end for move in moves if move[:2] != (None, None) for end in move[:2]]
    return None not in ends and ends == sorted(ends)


def _tree(header: Header, document: Mapping[str, Any], nodes: list[Any]) -> Tree:
    return Tree(
        features=header.features,
        order=header.order,
        outputs=header.outputs,
        goal=header.goal,
        float32=document.get("float32", False),
        rounded=document.get("rounded", False),
        recounted=document.get("recounted", False),
        criterion=document.get("criterion"),
        **node_columns(header, nodes),
    )


def _forest(document: Mapping[str, Any], members: list[Any]) -> Forest:
    header, trees = read_header(document), []
    outputs = header.outputs if document["combine"] == "mean" else (Output(),)
    for number, member in enumerate(members):
        features = with_gaps(header.features, member.get("gaps", ()))
        with located(f"tree {number}"):
            own = replace(header, features=features, outputs=outputs)
            trees.append(_tree(own, document, member["nodes"]))
    return Forest(
        features=header.features,
        order=header.order,
        outputs=header.outputs,
        goal=header.goal,
        trees=tuple(trees),
        base=tuple(document.get("base", ())),
        groups=tuple(member["group"] for member in members if "group" in member),
        **{key: document[key] for key in _COMBINING if key in document},
    )
