"""Read one node of a networkx graph, from its label and those of its edges."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from treekit.errors import TreekitError, check_choice, listing, show
from treekit.formats.chances import whole_chance
from treekit.formats.json.decoding import decoded_header
from treekit.formats.json.reader import read_header
from treekit.formats.plain_keys import quick_keys, threshold_keys
from treekit.model.builder import Step, as_answer, as_feature
from treekit.model.float32 import as_typed
from treekit.model.header import Header
from treekit.model.keys import read_conditions
from treekit.model.parts import Branch, Kind, Split
from treekit.model.values import Label, as_category, as_label, spelled_number
from treekit.threads import cached_property

_SPLITS: dict[str, Kind] = {kind.name.lower(): kind for kind in Kind if kind != Kind.LEAF}
_ANALYSIS = (Kind.DECISION, Kind.CHANCE)
_WORDED = (*_ANALYSIS, Kind.DESCRIBED)

Attributes = Mapping[str, Any]


class NodeReader:
    """Reads the nodes of one graph."""

    def __init__(self, graph: Any) -> None:
        if not graph.is_directed():
            raise TreekitError(
                "the graph has no direction. Use a DiGraph, with edges from parent to child."
            )
        if not len(graph):
            raise TreekitError("the graph is empty. Add at least one node, with a label.")
        self._graph = graph
        #: What `to_networkx` noted of the features and classes; a graph built by hand has none.
        self.noted = decoded_header(graph.graph["treekit"]) if "treekit" in graph.graph else {}
        self.header = read_header(self.noted) if self.noted else None
        self._moves_cuts = self.noted.get("float32") and not graph.graph.get("exact_cuts")

    def start_at(self, root: Any) -> None:
        """Tell from the root whether the graph is one of decisions and chances."""
        noted = self.header and self.header.goal
        if noted or _is_analysis(self._graph.nodes[root].get("kind")):
            goal = self._graph.graph.get("goal", noted or "max")
            check_choice("the graph's goal", goal, ("max", "min"))
            self.header = replace(self.header or Header(), goal=goal)

    def edges(self, node: Any) -> list[tuple[Any, Attributes]]:
        """Return a node's children and the edges to them, in their stated order."""
        edges = list(self._graph.succ[node].items())
        if self._graph.is_multigraph():
            edges = [(child, edge) for child, parallel in edges for edge in parallel.values()]
        if len(edges) < 2:
            return edges
        return sorted(edges, key=lambda pair: number(pair[1], "order", len(edges)))

    def read(self, node: Any, edges: list[tuple[Any, Attributes]]) -> Step:
        """Return a node's split and children, and its answer."""
        attributes = self._graph.nodes[node]
        if self.header and self.header.goal:
            return _analysis_step(attributes, edges)
        if "label" not in attributes:
            raise _unlabelled("the node")
        label, answer = attributes["label"], self._answer(attributes.get("answer"))
        kind = _SPLITS.get(str(attributes.get("kind")))
        children = [child for child, _ in edges]
        # The label of such a node is neither a feature nor an answer.
        worded = kind in _WORDED or (attributes.get("kind") == "empty" and not edges)
        text = words(attributes, None if not worded or label == "" else label)
        facts = {} if text is None else {"text": text}
        if not edges:
            return Step(None, (), answer if worded else self._leaf(attributes, kind, answer), facts)
        if kind in _WORDED:
            branches = [Branch(label=_name(edge)) for _, edge in edges]
            return Step(Split(kind, None, branches), children, answer, facts)
        kind, branches = _branches(kind, edges)
        if self._moves_cuts and kind == Kind.NUMERIC:
            branches = list(map(_with_typed_cuts, branches))
        return Step(Split(kind, as_feature(label), branches), children, answer, facts)

    def _leaf(self, attributes: Attributes, kind: Kind | None, answer: Any) -> Any:
        label = attributes["label"]
        if kind and self.header and isinstance(label, str) and label in self.header.feature_names:
            # Its branches were cut off, so it answers as it would have for its own rows.
            if answer is None and "shares" not in attributes:
                raise TreekitError("the split has lost its branches. Set its label to an answer.")
            return answer
        return self._answer(label)

    def _answer(self, value: Any) -> Any:
        if value is None:
            return None
        if self.header and len(self.header.outputs) > 1:
            return as_answer(listed(value))
        if self.header and type(value) is str:  # Editors and some writers turn all labels to text.
            if self.header.classes:
                return as_answer(self._classes.get(value, value))
            if type(amount := spelled_number(value)) in (int, float):
                return as_answer(amount)
        return as_answer(value)

    @cached_property
    def _classes(self) -> dict[str, Label]:
        """The class that each text spells. One that is text itself comes first."""
        classes = self.header.classes if self.header else ()
        return {str(own): own for own in sorted(classes, key=lambda own: isinstance(own, str))}


def _is_analysis(kind: Any) -> bool:
    return _SPLITS.get(str(kind).lower()) in _ANALYSIS


def _analysis_step(attributes: Attributes, edges: list[tuple[Any, Attributes]]) -> Step:
    """Read a decision, a chance or an end. Here a label is only a name, and may be left out."""
    label, kind = attributes.get("label"), attributes.get("kind")
    text, answer = _name(attributes), number(attributes, "answer", None)
    facts = {} if text is None else {"text": text}
    if not edges and not isinstance(label, str | None):
        raise TreekitError(f"its label is {show(label)}. Give an amount as its payoff attribute.")
    if not edges:
        return Step(None, (), answer, facts)
    if not _is_analysis(kind):
        raise TreekitError(f'its kind is {show(kind)}. Set it to "decision" or "chance".')
    split = Split(
        _SPLITS[str(kind).lower()], None, [Branch(label=_name(edge)) for _, edge in edges]
    )
    if split.kind == Kind.CHANCE:
        if bare := [child for child, edge in edges if "probability" not in edge]:
            raise TreekitError(f"the edge to {show(bare[0])} has no probability. Give it one.")
        whole_chance(text, [number(edge, "probability", None) for _, edge in edges])
    return Step(split, [child for child, _ in edges], answer, facts)


def _name(attributes: Attributes) -> str | None:
    return words(attributes, None if (label := attributes.get("label")) == "" else label)


def _unlabelled(owner: str) -> TreekitError:
    return TreekitError(
        f"{owner} has no label. Label splits with their feature, edges with their value or "
        "condition, and leaves with their answer."
    )


def _branches(kind: Kind | None, edges: list[tuple[Any, Attributes]]) -> tuple[Kind, list[Branch]]:
    keys = []
    for child, edge in edges:
        if "label" not in edge:
            raise _unlabelled(f"the edge to {show(child)}")
        label, form = edge["label"], edge.get("form")
        keys.append(
            tuple(listed(label)) if form == "list" else None if form == "caption" else label
        )
    branches: Sequence[Branch]
    if kind == Kind.CATEGORICAL:
        branches = [Branch(categories=_categories(key)) for key in keys]
    elif kind == Kind.NUMERIC:
        branches = (len(keys) == 2 and threshold_keys(*keys)) or read_conditions(keys) or []
        if not branches:
            raise TreekitError(
                f"the conditions on its edges ({listing(keys)}) do not take each number exactly "
                "once. To move a threshold, change the labels on both sides of it."
            )
    else:
        kind, branches = quick_keys(keys)
    return kind, [
        branch._replace(
            missing=branch.missing or bool(edge.get("missing")),
            other=branch.other or bool(edge.get("other")),
            label=words(edge, branch.label),
        )
        if "missing" in edge or "other" in edge or "text" in edge
        else branch
        for branch, (_, edge) in zip(branches, edges, strict=True)
    ]


def _with_typed_cuts(branch: Branch) -> Branch:
    if not branch.upper or (not branch.also and as_typed(branch.upper) is branch.upper):
        return branch
    return branch._replace(upper=as_typed(branch.upper), also=tuple(map(as_typed, branch.also)))


def _categories(key: Any) -> tuple[Any, ...]:
    values = key if isinstance(key, tuple) else () if key is None else (key,)
    return tuple(map(as_category, values))


def words(attributes: Attributes, default: Any) -> str | None:
    """Return the source's own words for a node or an edge."""
    text = attributes.get("text", default)
    return None if text is None else str(as_label(text, "a text"))


def listed(value: Any) -> list[Any]:
    """Return a list, or the list in a JSON text."""
    try:
        values = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, list | tuple):
        raise TreekitError(f'{show(value)} is not a list. Write one such as "[1, 2]".')
    return list(values)


def number(attributes: Attributes, name: str, default: Any) -> Any:
    """Return a numeric attribute."""
    if name not in attributes:
        return default
    if type(value := attributes[name]) in (int, float) and 0 <= value <= 2**53:
        return value
    value = as_label(attributes[name], f"the {name}")
    if isinstance(value, str) or (name == "rows" and not 0 <= value <= 2**53):
        raise TreekitError(f"the {name} is {show(value)}. Give a number, or remove the attribute.")
    return value
