"""Many ranges of positions, as one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def spans(starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> tuple[Any, Any]:
    """Join ranges into one array, and give the number of the range that each entry came from.

    >>> [part.tolist() for part in spans(np.array([5, 1]), np.array([2, 3]))]
    [[5, 6, 1, 2, 3], [0, 0, 1, 1, 1]]
    """
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes).take(owners), owners
