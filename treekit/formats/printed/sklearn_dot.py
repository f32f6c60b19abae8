"""What scikit-learn's `export_graphviz` writes, in any version."""

import html
import re

from treekit.errors import TreekitError
from treekit.formats.options import ReadOptions
from treekit.formats.printed.outline import (
    Printed,
    build,
    class_order,
    condition,
    label,
    numbered_lines,
    numbers,
)
from treekit.formats.printed.sklearn_text import TRUNCATED
from treekit.formats.questions import Condition
from treekit.model.parts import Output
from treekit.model.tree import Tree

_NODE = re.compile(r'\s*(\d{1,9}) \[label=(?:"((?:[^"\\]|\\.)*+)"|<(.*)>)[,\] ].*')
_EDGE = re.compile(r"\s*(\d{1,9}) -> (\d{1,9})\b.*")
_FIELD = re.compile(r"([a-z_]+) = (.*)")
_CLASSIFYING = ("gini", "entropy", "log_loss")
_RENAMED = {"mse": "squared_error", "mae": "absolute_error"}


def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in the DOT source."""
    fields: dict[int, tuple[int, dict[str, str]]] = {}
    edges: list[tuple[int, int]] = []
    for number, line in numbered_lines(text):
        if match := _NODE.fullmatch(line):
            fields[int(match[1])] = number, _fields(match[2], match[3], number)
        elif match := _EDGE.fullmatch(line):
            edges.append((int(match[1]), int(match[2])))
    if not any("value" in own for _, own in fields.values()):
        raise TreekitError(
            'this DOT is not from export_graphviz with label="all", the only kind that is read.'
        )
    names = {name for _, own in fields.values() for name in own}
    criterion = next(iter(sorted(names - {"test", "samples", "value", "class"})), None)
    values = [own["value"] for _, own in fields.values() if "value" in own]
    # A classifier lists counts; a regressor has one number, or a column of them.
    widths = {len(numbers(row)) for value in values for row in value.split("]") if numbers(row)}
    classifies = criterion in _CLASSIFYING or "class" in names or widths != {1}
    nodes = {key: _node(key, *entry, criterion, classifies) for key, entry in fields.items()}
    root = _linked(nodes, edges, {key: own.get("test") for key, (_, own) in fields.items()})
    count = max(1, values[0].count("[") - 1)
    if not classifies:
        outputs = [Output()] * count
    elif count > 1:
        outputs = [Output(tuple(range(max(widths))))] * count
    else:
        outputs = class_order(nodes.values()) or []
    return build(root, outputs or None, criterion=_RENAMED.get(criterion or "", criterion))


def _fields(quoted: str | None, markup: str, line: int) -> dict[str, str]:
    if quoted is None:
        markup = re.sub(r"(?i)<sub>(\d+)</sub>", r"[\1]", markup)
        quoted = html.unescape(markup.replace("<br/>", "\\n"))
    parts = quoted.replace('\\"', '"').split("\\n")
    if parts == ["(...)"]:
        raise TreekitError(f"line {line}: {TRUNCATED}")
    fields: dict[str, str] = {}
    name = "test"
    for part in parts:
        is_test = name == "test" and re.search("<=|≤", part)  # A class may be "<=50K".
        if (match := _FIELD.fullmatch(part)) and not is_test:
            name, part = match[1], match[2]
        if name != "test" or not re.fullmatch(r"(node )?#\d+", part):
            fields[name] = f"{fields[name]} {part}" if name in fields else part
    return fields


def _node(
    key: int, line: int, fields: dict[str, str], criterion: str | None, classifies: bool
) -> Printed:
    node, values = Printed(line, facts={"ids": key}), numbers(fields.get("value", ""))
    samples = fields.get("samples", "")
    if samples.isdecimal() and len(samples) < 15:
        node.facts["rows"] = int(samples)
    if impurity := numbers(fields.get(criterion or "", "")):
        node.facts["impurity"] = impurity[0]
    if not classifies:
        node.answer = values or None
        return node
    node.counts = values or None
    if "class" in fields:
        unnamed = re.fullmatch(r"y\[(\d+)\]", fields["class"])
        node.answer = label(unnamed[1] if unnamed else fields["class"])
    return node


def _linked(
    nodes: dict[int, Printed], edges: list[tuple[int, int]], tests: dict[int, str | None]
) -> Printed:
    """Link the nodes. The first edge from a split is the one for a true test."""
    parentless = dict.fromkeys(nodes)
    for parent, child in edges:
        if parent not in nodes or child not in parentless or child <= parent or not tests[parent]:
            raise TreekitError(
                f"the edge {parent} -> {child} does not belong in a tree. Export it again."
            )
        del parentless[child]
        test: Condition = condition(tests[parent] or "", nodes[parent].line)
        nodes[child].condition = test.negated() if nodes[parent].children else test
        nodes[parent].children.append(nodes[child])
    for key, node in nodes.items():
        if tests[key] and len(node.children) != 2:
            raise TreekitError(
                f"line {node.line}: the split lacks its two branches. The export is cut short."
            )
    if len(parentless) != 1:
        raise TreekitError("the nodes are not one tree. Export it again.")
    return nodes[next(iter(parentless))]
