"""Tables with an entry for each node and class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.parts import Output
from treekit.model.tree import Tree

MAX_SHARES = 100_000_000


def check_room_for_shares(tree: Tree, purpose: str) -> None:
    """Refuse to make such a table if it would be huge, unless the tree has one already."""
    most = tree.most_classes
    if tree.node_count * len(tree.outputs) * most > max(MAX_SHARES, 2 * tree.shares.size):
        raise TreekitError(
            f"{purpose} needs a number for each of {most:,} classes at each of "
            f"{tree.node_count:,} nodes, which is more than the limit of {MAX_SHARES:,}. Prune the "
            "tree, or use predict, draw and treekit JSON, which need none without data."
        )


def widened(shares: NDArray[np.float64], outputs: Sequence[Output]) -> NDArray[np.float64]:
    """Give the further classes of some outputs a share of 0, in each node that has shares."""
    more = max(len(output.classes or ()) for output in outputs) - shares.shape[2]
    shares = np.pad(shares, [(0, 0), (0, 0), (0, more)])
    shares[np.isnan(shares[:, 0, 0])] = np.nan
    return shares
