"""Each feature's importance, as a mapping that prints as a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit.importance import feature_importances
from treekit.grid import Grid
from treekit.model.forest import Model
from treekit.reports.wording import PHRASES, language_of


class Importances(Mapping[str, float]):
    """Each feature's importance, in the model's order. It prints with the greatest first."""

    def __init__(self, names: Sequence[str], amounts: NDArray[np.float64], classes: Any) -> None:
        self._amounts = dict(zip(names, amounts.tolist(), strict=True))
        self._classes = classes

    def __getitem__(self, feature: str) -> float:
        return self._amounts[feature]

    def __iter__(self) -> Iterator[str]:
        return iter(self._amounts)

    def __len__(self) -> int:
        return len(self._amounts)

    def ranked(self) -> list[tuple[str, float]]:
        """Return the features that have any importance, the greatest first."""
        return sorted((pair for pair in self.items() if pair[1]), key=lambda pair: -pair[1])

    def _grid(self) -> Grid:
        phrases = PHRASES[language_of(self, self._classes)]
        rows = [(name, f"{amount:.4f}") for name, amount in self.ranked()]
        return Grid([phrases.feature, phrases.importance], rows, [1])

    def __repr__(self) -> str:
        return str(self._grid())

    def _repr_html_(self) -> str:
        return self._grid()._repr_html_()


def importances_of(model: Model) -> Importances | None:
    """Return a model's importances, or None if its nodes lack the counts for them."""
    amounts = feature_importances(model)
    return None if amounts is None else Importances(model.feature_names, amounts, model.classes)
