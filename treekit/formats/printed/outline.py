"""What printed trees share: nodes under conditions, found by their indentation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treekit.errors import TreekitError, located, show
from treekit.formats.questions import Condition, numbered, parse_condition, split_of
from treekit.model.builder import Builder, Step, as_answer, as_feature
from treekit.model.checks import check_node_count
from treekit.model.parts import NONE, Branch, Output
from treekit.model.tree import Tree
from treekit.model.values import NUMBER_PATTERN, Label, distinct, spelled_number


@dataclass(eq=False, repr=False)
class Printed:
    """One node, and the condition that leads to it."""

    line: int
    condition: Condition | None = None
    answer: Any = None
    #: The weight of each class, output after output.
    counts: list[float] | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    children: list["Printed"] = field(default_factory=list)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not empty, with its number."""
    lines = enumerate(text.replace("\xa0", " ").splitlines(), 1)
    return ((number, line.rstrip()) for number, line in lines if line.strip())


def condition(text: str, line: int) -> Condition:
    """Read a line's condition."""
    found = parse_condition(text)
    if found is None:
        raise TreekitError(
            f"line {line}: {show(text)} is not a condition. Check that the printout is whole."
        )
    return found


def label(text: str) -> Label:
    """Return a printed label as the number or truth value that prints so, or else as text."""
    number = spelled_number(text)
    return number if number is not None and str(number) == text and abs(number) < 1e300 else text


def numbers(text: str) -> list[float]:
    """Return all the numbers in a text."""
    return [float(number) for number in NUMBER_PATTERN.findall(text)]


def nested(root: Printed, nodes: Iterable[tuple[int, Printed]]) -> Printed:
    """Hang each node under the last one that is indented less."""
    path = [(-1, root)]
    for indent, node in nodes:
        while path[-1][0] >= indent:
            path.pop()
        if node.condition:
            path[-1][1].children.append(node)
            path.append((indent, node))
        elif path[-1][1].answer is None:  # A line that is only the answer of the one above.
            path[-1][1].answer, path[-1][1].counts = node.answer, node.counts
            path[-1][1].facts |= node.facts
        else:
            raise TreekitError(
                f"line {node.line}: a leaf has two answers. Give one tree, with its indentation."
            )
    return root


def build(root: Printed, outputs: Sequence[Output] | None = None, **more: Any) -> Tree:
    """Return the tree. `outputs` has its classes in the order of the counts, if they are known."""
    _number_features(root)
    builder, counts, pending = Builder(), [], [(NONE, Branch(), root)]
    while pending:
        parent, branch, node = pending.pop()
        with located(f"line {node.line}"):
            if not node.children and node.answer is None and not node.counts:
                raise TreekitError(
                    "the branch has neither an answer nor branches. The printout is cut short."
                )
            split = (
                split_of([child.condition for child in node.children if child.condition])
                if node.children
                else None
            )
            split = split and split._replace(feature=as_feature(split.feature))
            at = builder.add(parent, branch, Step(split, (), as_answer(node.answer), node.facts))
        check_node_count(at)
        counts.append(node.counts)
        if split:
            pending += reversed(
                [(at, *pair) for pair in zip(split.branches, node.children, strict=True)]
            )
    if outputs and outputs[0].classes and any(counts):
        more["shares"] = _shares(counts, len(outputs), len(outputs[0].classes))
    return builder.finish(outputs=outputs, rounded=True, **more)


def _number_features(root: Printed) -> None:
    """Take names such as "feature_2" for positions, if all are of that kind."""
    nodes = [*root.children]
    for node in nodes:
        nodes += node.children
    tests = [numbered(node.condition) for node in nodes if node.condition]
    if all(isinstance(test.feature, int) for test in tests):
        for node, test in zip(nodes, tests, strict=True):
            node.condition = test


def _shares(counts: list[list[float] | None], outputs: int, classes: int) -> Any:
    if (
        any(own and len(own) != outputs * classes for own in counts)
        or len(counts) * outputs * classes > 10**8
    ):
        raise TreekitError(
            "the nodes list different numbers of classes. Check that the printout is whole."
        )
    array = np.array([own or [np.nan] * (outputs * classes) for own in counts]).reshape(
        -1, outputs, classes
    )
    with np.errstate(all="ignore"):
        return array / array.sum(axis=2, keepdims=True)


def class_order(nodes: Iterable[Printed]) -> list[Output] | None:
    """Name each position of the counts after the answer that wins there, or else by its number."""
    counted = [node for node in nodes if node.counts]
    if not counted:
        return None
    names: dict[int, Any] = {}
    for node in counted:
        own = node.counts or []
        if node.answer is not None and own.count(max(own)) == 1:
            names.setdefault(own.index(max(own)), node.answer)
    for node in counted:  # A class that only ever ties is the first of those it ties with.
        if node.answer is not None and node.counts and node.answer not in names.values():
            tied = [
                at
                for at, count in enumerate(node.counts)
                if count == max(node.counts) and at not in names
            ]
            names |= dict.fromkeys(tied[:1], node.answer)
    answers = {node.answer for node in counted} - {None}
    unnamed = (lambda at: f"class {at}") if answers else (lambda at: at)
    classes: Any = tuple(names.get(at, unnamed(at)) for at in range(len(counted[0].counts or ())))
    if len(set(classes)) < len(classes) or not answers <= set(classes):
        # Priors or losses decided the answers, so the counts cannot be matched to them.
        for node in counted:
            node.counts = None
        return None
    return [Output(classes)]


def classes_of(nodes: Iterable[Printed]) -> list[Output]:
    """Return the one output of a tree whose answers are classes, whatever they look like."""
    answers = [node.answer for node in nodes if node.answer is not None]
    return [Output(distinct(as_answer(answer) for answer in answers) or None)]
