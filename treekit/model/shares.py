"""Class shares for a tree that has gained classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treekit.model.parts import Output


def widened(shares: NDArray[np.float64], outputs: Sequence[Output]) -> NDArray[np.float64]:
    """Give the further classes of some outputs a share of 0, in each node that has shares."""
    more = max(len(output.classes or ()) for output in outputs) - shares.shape[2]
    shares = np.pad(shares, [(0, 0), (0, 0), (0, more)])
    shares[np.isnan(shares[:, 0, 0])] = np.nan
    return shares
