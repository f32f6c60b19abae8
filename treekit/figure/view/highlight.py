"""The way of the one sample that a figure marks."""

from typing import Any

import numpy as np

from treekit.errors import TreekitError, located
from treekit.model.parts import Kind
from treekit.model.tree import Tree
from treekit.model.values import plain
from treekit.walk.plain import PlainWalker
from treekit.walk.samples import as_values, value_of, values_to_show


def highlighted(tree: Tree, sample: Any) -> tuple[list[int], dict[int, Any]]:
    """Return a sample's path, and its values of the features that decided on the way."""
    if sample is None:
        return [], {}
    single = getattr(sample, "dtype", None) == np.float32
    with located("highlight"):
        walker, given = tree.derived(PlainWalker), as_values(tree, sample)
        path, values = tree.shape.path(walker.end(given)), {}
        for node in path:
            if tree.kind[node] == Kind.LEAF:
                break
            feature, router = tree.feature.item(node), walker.router(node)[0]
            values[feature] = value = value_of(tree, given, feature)
            if node == path[-1] and not walker.stays(node, given):
                why = router.why_not(tree.feature_names[feature], value)
                raise TreekitError(f"{why}. Correct the sample.")
            if router.route(value) is None:
                surrogate = walker.detour(node, given)[0]
                values[surrogate] = value_of(tree, given, surrogate)
        own = values_to_show(tree, sample, given, walker.end)
    values = {at: own.get(at, value) for at, value in values.items()}
    return path, {
        at: np.float32(v) if single or isinstance(v, np.float32) else plain(v)
        for at, v in values.items()
    }
