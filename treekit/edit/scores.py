"""How well answers agree with the actual outcomes. All arrays are (rows, outputs)."""

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.shares import MAX_SHARES

Floats = NDArray[np.float64]


def accuracy(actual: Floats, answers: Floats) -> float:
    """Return the share of rows in which every output is right."""
    return float((actual == answers).all(axis=1).mean())


def r_squared(actual: Floats, answers: Floats) -> float:
    """Return the mean of each output's R². A constant output scores 1 if met exactly, or else 0.

    >>> r_squared(np.array([[1.0], [3.0]]), np.array([[1.5], [2.5]]))
    0.75
    """
    if len(actual) < 2:
        return np.nan
    left = ((actual - answers) ** 2).sum(axis=0)
    whole = ((actual - actual.mean(axis=0)) ** 2).sum(axis=0)
    return float(np.mean(1 - np.divide(left, whole, out=(left > 0) * 1.0, where=whole > 0)))


def confusion(actual: Floats, answers: Floats, classes: int) -> NDArray[np.intp]:
    """Count one output's rows by actual class (down) and answer (across)."""
    if classes**2 > MAX_SHARES:
        raise TreekitError(
            f"a confusion table of {classes:,} classes has more than the limit of {MAX_SHARES:,} "
            "cells. Print the evaluation, which gives each class one line."
        )
    cells = (actual * classes + answers).astype(np.intp)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)
