"""Read a whole nested dict, which may be very deep, share subtrees, or hold itself."""

from typing import Any

from treekit.collector import collection_paused
from treekit.errors import TreekitError, show
from treekit.formats.dicts.nodes import NodeReader
from treekit.formats.options import ReadOptions
from treekit.model.builder import Builder, Cursor, Step
from treekit.model.checks import check_node_count
from treekit.model.parts import NONE, Branch
from treekit.model.tree import Tree

_KEYS_SHOWN = 12


def cursor(source: Any, options: ReadOptions) -> Cursor:
    """Open a dict to be read node by node."""
    reader = NodeReader(options)
    return Cursor(source, reader.read, jump=reader.jump)


@collection_paused()
def from_object(source: Any, options: ReadOptions) -> Tree:
    """Return the tree in a nested dict. Anything else is a lone leaf."""
    steps = _read_each_once(source, NodeReader(options))
    builder = Builder()
    pending = [(NONE, Branch(), source)]
    while pending:
        parent, branch, node = pending.pop()
        step = steps[id(node)]
        number = builder.add(parent, branch, step)
        if step.split:
            below = zip(step.split.branches, step.children, strict=True)
            pending += reversed([(number, branch, child) for branch, child in below])
    return builder.finish()


def _read_each_once(source: Any, reader: NodeReader) -> dict[int, Step]:
    """Read each object once, so that a tree too large to spell out is refused before it is."""
    steps: dict[int, Step] = {}
    sizes: dict[int, int] = {}
    path: list[list[Any]] = []  # [node, the position of the child being read]
    node = source
    while True:
        try:
            if id(node) not in steps:
                steps[id(node)] = reader.read(node)
                path.append([node, -1])
            elif id(node) not in sizes:
                raise TreekitError(
                    "the dict holds itself. A tree has no cycle: put an answer here."
                )
        except TreekitError as error:
            raise TreekitError(f"at {_place(path, steps)}, {error}") from None
        while path[-1][1] + 1 == len(children := steps[id(path[-1][0])].children):
            size = sizes[id(path.pop()[0])] = 1 + sum([sizes[id(child)] for child in children])
            check_node_count(size)
            if not path:
                return steps
        path[-1][1] += 1
        node = children[path[-1][1]]


def _place(path: list[list[Any]], steps: dict[int, Step]) -> str:
    keys = [key for node, position in path[-_KEYS_SHOWN:] for key in steps[id(node)].keys[position]]
    shown = "".join(f"[{show(key)}]" for key in keys[-_KEYS_SHOWN:])
    whole = len(path) <= _KEYS_SHOWN and len(keys) <= _KEYS_SHOWN
    return f"tree{'' if whole else '...'}{shown}" if keys else "the root"
