"""Build a `Tree` from a source that is read one node at a time."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from treekit.errors import TreekitError, show
from treekit.model.checks import MAX_FEATURES, check_node_count, check_value_count
from treekit.model.columns import COLUMNS, as_column
from treekit.model.header import Header
from treekit.model.parts import (
    NONE,
    Branch,
    ColumnOrder,
    Feature,
    Kind,
    Output,
    Split,
    feature_label,
)
from treekit.model.shares import widened
from treekit.model.tree import Tree
from treekit.model.values import as_label, distinct, plain, typed

# Looking a member up takes longer than the rest of adding a node.
_LEAF = Kind.LEAF


class Step(NamedTuple):
    """One node of a source: a split and its children, or a leaf and its answer."""

    split: Split | None
    children: Sequence[Any] = ()
    answer: Any = None
    #: Entries for further arrays of the tree, such as its "text" or "rows".
    facts: Mapping[str, Any] = MappingProxyType({})
    #: In a nested source: the keys that lead to each child, for messages.
    keys: Sequence[Sequence[Any]] = ()
    #: At a chance node: the probability of each child.
    chances: Sequence[float] = ()


class Cursor(NamedTuple):
    """A source that can be read node by node, without loading all of it."""

    root: Any
    read: Callable[[Any], Step]
    #: The features in column order, or just their number, if the source knows.
    names: Sequence[str] | None = None
    width: int | None = None
    float32: bool = False
    #: The classes in the source's order, if it has one output and knows them.
    classes: Sequence[Any] | None = None
    #: A quicker way from a node to the child that a sample takes; it gives None if unsure.
    jump: Callable[[Any, Callable[[Any], Any]], Any] | None = None


def as_answer(value: Any) -> Any:
    """Return a leaf's value as a label, a tuple of labels for several outputs, or None."""
    if isinstance(value, np.ndarray) and value.ndim < 2:
        value = value.tolist()
    if not isinstance(value, list | tuple) or not value:
        return None if value is None else as_label(value, "a leaf's answer")
    labels = tuple(as_label(part, "a leaf's answer") for part in value)
    return labels if len(labels) > 1 else labels[0]


def is_position(key: Any) -> bool:
    """Tell whether a key can be a feature's position."""
    return type(key) is int and 0 <= key < MAX_FEATURES


def as_feature(key: Any) -> str | int:
    """Return a key as a feature's name or position."""
    if type(key) is str and key.isascii():
        return key
    key = plain(key)
    if isinstance(key, str):
        return str(as_label(key, "a feature's name"))
    if is_position(key):
        return int(key)
    raise TreekitError(
        f"{show(key)} cannot be a feature. Use its name, or its column number "
        f"(from 0, below {MAX_FEATURES:,})."
    )


def branch_columns(branches: Sequence[Branch]) -> dict[str, Any]:
    """Return the arrays of a `Tree` that hold these branches."""
    uppers, categories, missing, other, labels, also = (
        list(map(itemgetter(at), branches)) for at in range(len(Branch._fields))
    )
    return {
        "upper": [np.nan if cut is None else cut.number for cut in uppers],
        "closed": [cut is not None and cut.closed for cut in uppers],
        "categories": [values or None for values in categories],
        "missing": missing,
        "other": other,
        "label": labels,
        "also": [cuts or None for cuts in also],
    }


def _is_used(name: str, values: list[Any]) -> bool:
    return values.count(COLUMNS[name].blank) < len(values)


class Builder:
    """Collects nodes in preorder, and works out the features and classes from them."""

    def __init__(self) -> None:
        self.parents = array("q")
        #: For each node, its place in the lists below. A copied node shares its original's.
        self._entries = array("q")
        self._branches: list[Branch] = []
        self._kinds: list[Kind] = []
        self._features: list[str | int | None] = []
        self._answers: list[Any] = []
        self._facts: dict[str, dict[int, Any]] = defaultdict(dict)
        self._gaps: set[str | int | None] = set()

    def __len__(self) -> int:
        return len(self.parents)

    def add(self, parent: int, branch: Branch, step: Step, chance: float | None = None) -> int:
        """Add a node under its parent, and return its number."""
        split, entry = step.split, len(self._kinds)
        self.parents.append(parent)
        self._entries.append(entry)
        self._branches.append(branch)
        self._kinds.append(split.kind if split else _LEAF)
        self._features.append(split.feature if split else None)
        self._answers.append(step.answer)
        if step.facts:
            for name, value in step.facts.items():
                self._facts[name][entry] = value
        if chance is not None:
            self._facts["probability"][entry] = chance
        if branch.missing:
            self._gaps.add(self._features[self._entries[parent]])
        return len(self.parents) - 1

    def copy_below(self, start: int, end: int) -> None:
        """Give the last node the same descendants as node `start`, whose subtree ends at `end`."""
        check_node_count(len(self) + end - start - 1)
        moved = np.frombuffer(self.parents[start + 1 : end], np.int64) + (len(self) - 1 - start)
        self.parents.frombytes(moved.tobytes())
        self._entries += self._entries[start + 1 : end]

    def finish(
        self, header: Header | None = None, outputs: Sequence[Output] | None = None, **more: Any
    ) -> Tree:
        """Return the tree, with `more` as further arguments of `Tree`.

        A `header` has the features and classes known beforehand; the nodes may add to them.
        `outputs` says the same of the classes alone.
        """
        used = list(dict.fromkeys(key for key in self._features if key is not None))
        features, order = self._extended(header, used) if header else self._found(used)
        position: dict[Any, int] = {None: NONE}
        for at, feature in enumerate(features):
            position[at] = position[feature_label(at) if feature.name is None else feature.name] = (
                at
            )
        position |= {key: position[feature_label(key)] for key in used if key not in position}
        outputs, answer = encode_answers(self._answers, header.outputs if header else outputs)
        if "shares" in more:
            more["shares"] = widened(more["shares"], outputs)
        columns = {
            "kind": self._kinds,
            "feature": list(map(position.__getitem__, self._features)),
            "answer": answer,
            # A column that is left out takes no memory, and no time to check.
            **{
                name: own
                for name, own in branch_columns(self._branches).items()
                if _is_used(name, own)
            },
        }
        for name, known in self._facts.items():
            blank = COLUMNS[name].blank
            columns[name] = [
                known.get(entry, entry if name == "ids" else blank)
                for entry in range(len(self._kinds))
            ]
        if len(self._kinds) < len(self):
            entries = np.asarray(self._entries)
            held = np.array([len(own.categories) for own in self._branches]) + len(outputs)
            check_value_count(int(np.bincount(entries) @ held))
            columns = {name: as_column(name, values)[entries] for name, values in columns.items()}
        return Tree(
            features=features,
            order=order,
            outputs=outputs,
            goal=header.goal if header else None,
            parent=np.asarray(self.parents),
            **(more | columns),
        )

    def _found(self, used: list[str | int]) -> tuple[tuple[Feature, ...], ColumnOrder]:
        numbers = [key for key in used if isinstance(key, int)]
        if not numbers:
            features = tuple(Feature(str(name), name in self._gaps) for name in used)
            return features, "unknown" if used else "partial"
        if len(numbers) < len(used):
            raise TreekitError(
                f"some splits name their feature and others give a column number ({numbers[0]}). "
                "Use names throughout, or numbers throughout."
            )
        plain_one, with_gaps = Feature(), Feature(gaps=True)
        positions = range(max(numbers) + 1)
        return tuple(with_gaps if at in self._gaps else plain_one for at in positions), "partial"

    def _extended(
        self, header: Header, used: list[str | int]
    ) -> tuple[tuple[Feature, ...], ColumnOrder]:
        known = {*header.feature_names, *range(len(header.features))}
        added = [feature_label(key) for key in used if key not in known]
        if not added:
            return header.features, header.order
        named = zip(header.features, header.feature_names, strict=True)
        return (
            *(replace(part, name=name) for part, name in named),
            *map(Feature, added),
        ), "unknown"


def encode_answers(
    answers: Sequence[Any], known: Sequence[Output] | None = None
) -> tuple[tuple[Output, ...], Any]:
    """Return the outputs and the `answer` array for each node's answer.

    Unless `known` says which, answers are measurements rather than classes if all are numbers and
    one at least has a fraction.
    """
    # A large tree of classes has few distinct answers, and each is encoded once.
    if {*map(type, answers)} <= {str, int, type(None)}:
        position = {answer: at for at, answer in enumerate(dict.fromkeys(answers))}
        outputs, codes = _encoded(list(position), known)
        return outputs, codes[list(map(position.__getitem__, answers))]
    return _encoded(answers, known)


def _encoded(
    answers: Sequence[Any], known: Sequence[Output] | None
) -> tuple[tuple[Output, ...], Any]:
    nodes = [node for node, answer in enumerate(answers) if answer is not None]
    given = [
        answers[node] if isinstance(answers[node], tuple) else (answers[node],) for node in nodes
    ]
    widths = sorted({*map(len, given), *([len(known)] if known else [])}) or [1]
    if len(widths) > 1:
        raise TreekitError(
            f"one answer has {widths[0]} outputs and another {widths[-1]}. Give each the "
            "same number."
        )
    labels = [label for answer in given for label in answer]
    others = [label for label in labels if type(label) not in (int, float) or float(label) != label]
    array = np.full((len(answers), widths[0]), np.nan)
    if (
        known[0].classes is None
        if known
        else not others and (not labels or any(n % 1 for n in labels))
    ):
        if others:
            raise TreekitError(
                f"a node answers {show(others[0])} in a tree of numbers. Give a number."
            )
        array[nodes] = np.reshape(given, (-1, widths[0]))
        return (Output(),) * widths[0], array
    outputs = []
    for at in range(widths[0]):
        column = [answer[at] for answer in given]
        listed = (known[at].classes or ()) if known else ()
        classes = {typed(label): label for label in listed}
        classes |= {
            typed(label): label for label in distinct(column) if typed(label) not in classes
        }
        position = {key: number for number, key in enumerate(classes)}
        array[nodes, at] = [position[typed(label)] for label in column]
        outputs.append(Output(tuple(classes.values())))
    return tuple(outputs), array
