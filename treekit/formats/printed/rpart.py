"""What R prints for an rpart tree. Node k has the children 2k and 2k + 1."""

import re

from treekit.errors import TreekitError
from treekit.formats.options import ReadOptions
from treekit.formats.printed.outline import (
    Printed,
    build,
    class_order,
    classes_of,
    condition,
    numbered_lines,
    numbers,
)
from treekit.formats.questions import Condition
from treekit.model.parts import Output
from treekit.model.tree import Tree
from treekit.model.values import NUMBER

_LINE = re.compile(r"(?:#+>?)?\s*(\d{1,18})\) (.*)")
_SPLIT = rf"(root|[^=<>]+?[<>]=? ?{NUMBER}|.+?=.+?)"
_CLASSIFIED = re.compile(rf"{_SPLIT} +(\d{{1,15}}) +{NUMBER} +(.+?) +\(([-+.\de ]+)\)")
_MEASURED = re.compile(rf"{_SPLIT} +(\d{{1,15}}) +({NUMBER}) +({NUMBER})")


def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in the text."""
    nodes: dict[int, Printed] = {}
    terminal = set()
    for number, line in numbered_lines(text):
        if match := _LINE.fullmatch(line[:2000]):
            key = int(match[1])
            if key in nodes or (key != 1 and key // 2 not in nodes):
                raise TreekitError(
                    f"line {number}: node {key} is repeated or has no parent. Give one whole tree."
                )
            nodes[key] = _node(key, " ".join(match[2].removesuffix("*").split()), number)
            terminal |= {key} if line.endswith("*") else set()
            if key != 1:
                nodes[key // 2].children.append(nodes[key])
    for key, node in nodes.items():
        if len(node.children) != (0 if key in terminal else 2):
            raise TreekitError(
                f"line {node.line}: node {key} lacks its branches or its *. The printout "
                "is cut short."
            )
    if not nodes:
        raise TreekitError('there is no line "1) root". Give what print() shows for an rpart tree.')
    if nodes[1].counts:
        return build(nodes[1], class_order(nodes.values()) or classes_of(nodes.values()))
    return build(nodes[1], [Output()])


def _node(key: int, text: str, line: int) -> Printed:
    if match := _CLASSIFIED.fullmatch(text):
        node = Printed(line, None, match[3], numbers(match[4]) or None)
    elif match := _MEASURED.fullmatch(text):
        node = Printed(line, None, float(match[4]))
    else:
        raise TreekitError(
            f"line {line}: it lacks the split, n, loss and yval of an rpart node. Copy it whole."
        )
    node.facts |= {"ids": key, "rows": int(match[2])}
    if key != 1:
        # A level may look like a comparison, as in age=<30,30-40.
        name, sign, levels = match[1].partition("=")
        if sign and not name.endswith((">", "<")) and "< " not in name:
            node.condition = Condition(name, "==", tuple(levels.split(",")))
        else:
            node.condition = condition(match[1], line)
    return node
