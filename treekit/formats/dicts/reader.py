"""Read a whole nested dict, which may be very deep, share subtrees, or hold itself."""

from collections.abc import Callable
from typing import Any

from treekit.collector import collection_paused
from treekit.errors import TreekitError, show
from treekit.formats.dicts.decisions import DecisionReader, is_analysis
from treekit.formats.dicts.nodes import NodeReader
from treekit.formats.options import DEFAULTS, ReadOptions
from treekit.model.builder import Builder, Cursor, Step
from treekit.model.checks import check_node_count
from treekit.model.parts import NONE, Branch
from treekit.model.tree import Tree

_KEYS_SHOWN = 12
_USUAL = NodeReader(DEFAULTS)

#: A split being read: [its step, its number, its object, the position of the child in hand].
Frame = list[Any]


def cursor(source: Any, options: ReadOptions) -> Cursor | None:
    """Open a dict to be read node by node."""
    if options.keys is None and is_analysis(source):
        return None
    reader = _USUAL if options is DEFAULTS else NodeReader(options)
    return Cursor(source, reader.read, jump=reader.jump)


@collection_paused()
def from_object(source: Any, options: ReadOptions) -> Tree:
    """Return the tree in a nested dict. Anything else is a lone leaf."""
    if options.keys is None and is_analysis(source):
        reader = DecisionReader(source, options)
        return _built(source, reader.read).finish(reader.header)
    return _built(source, NodeReader(options).read).finish()


def _built(source: Any, read: Callable[[Any], Step]) -> Builder:
    """Read every node. A subtree met again is copied, unless that passes the size limit."""
    builder = Builder()
    path: list[Frame] = []
    # For each split's object: its number, the end of its subtree once known, and the object,
    # which is held so that no other gets its id.
    spans: dict[int, tuple[int, int | None, Any]] = {}
    node, parent, branch, chance = source, NONE, Branch(), None
    while True:
        try:
            step = read(node)
            if (span := step.split and spans.get(id(node))) and span[1] is None:
                raise TreekitError(
                    "the dict holds itself. A tree has no cycle: put an answer here."
                )
        except TreekitError as error:
            raise TreekitError(f"at {_place(path)}, {error}") from None
        number = builder.add(parent, branch, step, chance)
        if span:
            builder.copy_below(span[0], span[1] or 0)
        elif step.split:
            check_node_count(number)
            spans[id(node)] = number, None, node
            path.append([step, number, node, -1])
        while path and path[-1][3] + 1 == len(path[-1][0].children):
            _, start, node, _ = path.pop()
            spans[id(node)] = start, len(builder.parents), node
        if not path:
            return builder
        above, parent, _, at = frame = path[-1]
        frame[3] = at = at + 1
        node, branch = above.children[at], above.split.branches[at]
        chance = above.chances[at] if above.chances else None


def _place(path: list[Frame]) -> str:
    keys = [key for step, _, _, at in path[-_KEYS_SHOWN:] for key in step.keys[at]]
    shown = "".join(f"[{show(key)}]" for key in keys[-_KEYS_SHOWN:])
    whole = len(path) <= _KEYS_SHOWN and len(keys) <= _KEYS_SHOWN
    return f"tree{'' if whole else '...'}{shown}" if keys else "the root"
