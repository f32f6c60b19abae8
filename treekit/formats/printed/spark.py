"""What Spark's `toDebugString` gives for one tree."""

import re

import numpy as np

from treekit.errors import TreekitError
from treekit.formats.options import ReadOptions
from treekit.formats.printed.outline import (
    Printed,
    build,
    condition,
    nested,
    numbered_lines,
    numbers,
)
from treekit.formats.questions import Condition
from treekit.model.parts import Output
from treekit.model.tree import Tree

_TEST = re.compile(r"(\s*+)(?:If|Else) \((.*)\)")
_SET = re.compile(r"(.+?) (not in|in) \{(.*)\}")
_PREDICT = re.compile(r"(\s*+)Predict: (.*)")


def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in the text."""
    nodes = []
    for number, line in numbered_lines(text):
        if re.match(r"\s*Tree [1-9]", line):
            raise TreekitError(f"line {number}: the text has several trees. Give the lines of one.")
        if match := _TEST.fullmatch(line):
            nodes.append((len(match[1]), Printed(number, _condition(match[2], number))))
        elif match := _PREDICT.fullmatch(line):
            nodes.append((len(match[1]), Printed(number, answer=numbers(match[2])[:1] or None)))
    outputs = [Output()] if re.search("(?i)regress", text[:300]) else None
    if classes := re.search(r"numClasses=(\d{1,5})\b", text[:300]):
        outputs = [Output(tuple(map(float, range(int(classes[1])))))]
    tree = build(nested(Printed(1), nodes), outputs)
    if np.any(tree.shape.child_count == 1):
        raise TreekitError("an If lacks its Else. The printout is cut short: copy it whole.")
    return tree


def _condition(text: str, line: int) -> Condition:
    if match := _SET.fullmatch(text[:100_000]):
        return Condition(match[1], "==" if match[2] == "in" else "!=", tuple(numbers(match[3])))
    return condition(text, line)
