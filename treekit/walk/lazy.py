"""Walk a source that has not been loaded, reading only the nodes on the sample's path."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from treekit.model.builder import Cursor
from treekit.model.intervals import TOP
from treekit.model.parts import Kind, Split
from treekit.walk.router import Router, as_number
from treekit.walk.samples import is_mapping

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def walk_source(cursor: Cursor, sample: Any, names: Sequence[str] | None) -> Any:
    """Return the answer at the end of a sample's path.

    Returns None for anything out of the ordinary, which the loaded tree then answers or explains.
    """
    value_of = _lookup(cursor, sample, names)
    if value_of is None:
        return None
    node, noted, steps = cursor.root, None, 0
    try:
        while True:
            following = cursor.jump(node, value_of) if cursor.jump else None
            if following is None:
                split, children, answer = cursor.read(node)[:3]
                if split is None:
                    return answer
                branch = _branch(split, value_of(split.feature), cursor.float32)
                if branch is None:
                    return None
                following = children[branch]
            # A path that loops comes back to the node noted at the last power of two.
            if following is noted:
                return None
            node, steps = following, steps + 1
            noted = noted if steps & (steps - 1) else node
    except (LookupError, ValueError, TypeError):  # The last is a name looked up in a list.
        return None


def _branch(split: Split, value: Any, float32: bool) -> int | None:
    number = value if type(value) is float else as_number(value)
    if split.kind == Kind.NUMERIC and len(split.branches) == 2 and number is not None:
        low, high = split.branches
        if low.upper and high.upper == TOP and not high.also and abs(number) < _LARGEST_FLOAT32:
            number = float(np.float32(number)) if float32 else number
            return int(
                number > low.upper.number if low.upper.closed else number >= low.upper.number
            )
    return None if split.feature is None else Router(split, float32=float32).route(value)


def _lookup(
    cursor: Cursor, sample: Any, names: Sequence[str] | None
) -> Callable[[Any], Any] | None:
    """Return a function from a split's feature, by name or position, to the sample's value."""
    if names is not None and cursor.names is not None and list(names) != list(cursor.names):
        return None
    order = cursor.names if names is None else names
    width = cursor.width if order is None else len(order)
    if cursor.width not in (None, width):
        return None
    if (has_keys := is_mapping(sample)) or hasattr(sample, "to_dict"):
        named = sample if has_keys else _series(sample)
        if order is None:
            return named.__getitem__
        return lambda key: named[key if type(key) is str else order[key]]
    if type(sample) is np.ndarray and sample.ndim == 1:
        sample = sample.tolist()
    if type(sample) not in (list, tuple) or width not in (None, len(sample)):
        return None
    if order is None:
        return sample.__getitem__
    listed = list(order)
    return lambda key: sample[listed.index(key) if type(key) is str else key]


def _series(sample: Any) -> Mapping[Any, Any]:
    # Numbered entries go by position in the loaded tree, so only names are safe to look up here.
    items = (
        sample.items() if getattr(sample, "ndim", None) == 1 and hasattr(sample, "items") else ()
    )
    return {name: value for name, value in items if isinstance(name, str)}
