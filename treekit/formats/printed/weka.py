"""What Weka prints for J48, alone or inside a run's report."""

import re
from itertools import dropwhile, takewhile

from treekit.errors import TreekitError
from treekit.formats.options import ReadOptions
from treekit.formats.printed.outline import (
    Printed,
    build,
    classes_of,
    condition,
    nested,
    numbered_lines,
    numbers,
)
from treekit.formats.questions import Condition
from treekit.model.tree import Tree

_LINE = re.compile(r"([| ]*+)(.*)")
_LEAF = re.compile(r"(.*): (.+) \((\d[\d.]*(?:E-?\d+)?)(?:/[\d.E-]+)?\)")
_SIGN = re.compile(r"(.+?) (!?=) (.+)")
_HEADING = re.compile(r"\s*J48 (un)?pruned tree")
_OTHER_LEARNER = re.compile(r"(?m)^(REPTree|RandomTree|Id3) *$")
_END = re.compile(r"\s*(Number of Leaves|Size of the tree|Time taken|===)")
_LEAF_COUNT = re.compile(r"Number of Leaves\s*:\s*(\d{1,9})")


def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in the text."""
    if other := _OTHER_LEARNER.search(text):
        raise TreekitError(f"this is Weka's {other[1]}, and only J48's printout is read. Use J48.")
    lines = list(numbered_lines(text))
    lines = list(dropwhile(lambda entry: not _HEADING.match(entry[1]), lines))[2:] or lines
    nodes = [_node(*entry) for entry in takewhile(lambda entry: not _END.match(entry[1]), lines)]
    tree = build(nested(Printed(1), nodes), classes_of(node for _, node in nodes))
    if (stated := _LEAF_COUNT.search(text)) and int(stated[1]) != tree.leaf_count:
        raise TreekitError(
            f"the report counts {stated[1]} leaves, but {tree.leaf_count} are printed. "
            "Copy it whole."
        )
    return tree


def _node(number: int, line: str) -> tuple[int, Printed]:
    indent, rest = _LINE.fullmatch(line[:2000]).groups()  # type: ignore[union-attr]
    node = Printed(number)
    if leaf := _LEAF.fullmatch(rest):
        rest, node.answer = leaf[1], leaf[2]
        if ": " in re.split(" [!<>]?=? ", rest)[-1]:
            raise TreekitError(
                f"line {number}: the colons leave in doubt where the class starts. Remove those "
                "within values and classes."
            )
        node.facts["weight"] = numbers(leaf[3])[0]
    # Discretised values look like conditions, as in: age = '(-inf-30]' or age = <=30.
    if named := _SIGN.fullmatch(rest):
        node.condition = Condition(named[1], "!=" if named[2] == "!=" else "==", (named[3],))
    elif rest:
        node.condition = condition(rest, number)
    return indent.count("|"), node
