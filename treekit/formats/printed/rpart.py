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
_SHARES = re.compile(r"(.*) \(([-+.\de ]+)\)")
#: Where n, the loss and the class may start.
_COUNTS = re.compile(rf"(?= (\d{{1,15}}) ({NUMBER}) (.+))")
#: A level that `cut` has made has a comma of its own.
_LEVEL = re.compile(r"[(\[][^,()\[\]]++,[^,()\[\]]++[)\]](?![^,])|[^,]+")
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
    if classified := _classified(text):
        test, rows, answer, shares = classified
        node = Printed(line, None, answer, shares)
    elif match := _MEASURED.fullmatch(text):
        test, rows, node = match[1], int(match[2]), Printed(line, None, float(match[4]))
    else:
        raise TreekitError(
            f"line {line}: it lacks the split, n, loss and yval of an rpart node. Copy it whole."
        )
    node.facts |= {"ids": key, "rows": rows}
    if key != 1:
        # A level may look like a comparison, as in age=<30,30-40.
        name, sign, levels = test.partition("=")
        if sign and not name.endswith((">", "<")) and "< " not in name:
            node.condition = Condition(name, "==", tuple(_LEVEL.findall(levels)))
        else:
            node.condition = condition(test, line)
    return node


def _classified(text: str) -> tuple[str, int, str, list[float]] | None:
    """Return a classifier's split, n, class and shares.

    A level may end in a number and a class start with one, so take the loss that suits the shares.
    """
    if not (whole := _SHARES.fullmatch(text)) or not (shares := numbers(whole[2])):
        return None

    def misfit(found: re.Match[str]) -> float:
        return min(abs(float(found[2]) / (int(found[1]) or 1) - 1 + share) for share in shares)

    readings = [m for m in _COUNTS.finditer(whole[1]) if re.fullmatch(_SPLIT, text[: m.start()])]
    best = min(readings, key=misfit, default=None)
    return best and (text[: best.start()], int(best[1]), best[3], shares)
