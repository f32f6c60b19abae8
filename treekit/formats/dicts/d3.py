"""d3's hierarchies of `name` and `children`, whose names follow no common rule."""

import re
from collections.abc import Mapping
from typing import Any

from treekit.errors import TreekitError
from treekit.formats.questions import numbered, parse_condition, split_of
from treekit.model.builder import Step
from treekit.model.parts import Branch, Kind, Split
from treekit.model.values import as_label, spelled_number

_ANSWER = re.compile(r"\s*Predict:\s*(.+?)\s*")
_D3_KEYS = frozenset({"name", "children", "value", "size"})


def read_d3(node: Mapping[Any, Any]) -> Step | None:
    """Read a node, or return None if it is not d3's.

    Where each child is named by the test that leads to it, the split can be walked. Any other
    is kept as its words, as nothing says which child a true test leads to.
    """
    children = node.get("children")
    if "name" not in node or not (isinstance(children, list) or node.keys() <= _D3_KEYS):
        return None
    name = str(as_label(node["name"], "a node's name"))
    if not children:
        return _answer(name) or Step(None, facts={"text": name})
    if not isinstance(children, list) or not all(
        isinstance(child, Mapping) and "name" in child for child in children
    ):
        raise TreekitError(
            "a child has no name. Give each a name, and a list of children if it has any."
        )
    names = [str(child["name"]) if isinstance(child["name"], str) else "" for child in children]
    if len(children) == 1 and not children[0].get("children") and (answer := _answer(names[0])):
        return answer
    keys = [["children", at] for at in range(len(children))]
    tests = [numbered(test) for test in map(parse_condition, names) if test]
    if len(tests) == len(names) > 1:
        try:
            return Step(split_of(tests), children, keys=keys)
        except TreekitError:
            pass
    return Step(
        Split(Kind.DESCRIBED, None, [Branch()] * len(children)),
        children,
        None,
        {"text": name},
        keys,
    )


def _answer(name: str) -> Step | None:
    match = _ANSWER.fullmatch(name[:200])
    if match is None:
        return None
    number = spelled_number(match[1])
    return Step(None, (), match[1] if number is None else number)
