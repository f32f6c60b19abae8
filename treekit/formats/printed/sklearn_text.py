"""What scikit-learn's `export_text` prints."""

import re

from treekit.errors import TreekitError
from treekit.formats.options import ReadOptions
from treekit.formats.printed.outline import (
    Printed,
    build,
    class_order,
    classes_of,
    condition,
    label,
    nested,
    numbered_lines,
    numbers,
)
from treekit.model.parts import Output
from treekit.model.tree import Tree

_LINE = re.compile(r"([| ]*)\|-+ (.*)")
_CLASS = re.compile(r"(?:weights: \[([^\]]*)\] )?class: (.*)")
_VALUE = re.compile(r"value: \[([^\]]*)\]")

TRUNCATED = (
    "the export was cut off by max_depth, so part of the tree is not there. Export it again with "
    "a larger max_depth."
)


def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in the text."""
    nodes = []
    for number, line in numbered_lines(text):
        if match := _LINE.fullmatch(line):
            nodes.append((len(match[1]), _node(match[2], number)))
    leaves = [node for _, node in nodes if not node.condition]
    root = nested(Printed(1), nodes)
    if leaves and isinstance(leaves[0].answer, list):
        return build(root, [Output()] * len(leaves[0].answer))
    counted = class_order([node for _, node in nodes if node.condition] or [root])
    return build(root, counted or classes_of(leaves))


def _node(text: str, line: int) -> Printed:
    if text.startswith("truncated branch"):
        raise TreekitError(f"line {line}: {TRUNCATED}")
    if match := _VALUE.fullmatch(text):
        return Printed(line, answer=numbers(match[1]))
    if match := _CLASS.fullmatch(text):
        counts = numbers(match[1] or "")
        return Printed(
            line, None, label(match[2]), counts or None, {"weight": sum(counts)} if counts else {}
        )
    return Printed(line, condition(text, line))
