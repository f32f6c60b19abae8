"""The arithmetic by which a split is chosen."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.grid import paragraph_html
from treekit.learn.dataset import Column, Dataset
from treekit.learn.draft import Batch
from treekit.learn.gain_table import printed_parts
from treekit.learn.growing import choose
from treekit.learn.scores import SLACK, Rules, Scorer, Scores, entropy, threshold
from treekit.model.values import Label
from treekit.tables.memory import pandas_frame


class Gain(NamedTuple):
    """What splitting on one feature does. Entropies are in bits."""

    #: The entropy that is left after the split.
    entropy: float
    gain: float
    #: The entropy of the branches' sizes.
    split_info: float
    #: The gain, less the penalty, over the split information.
    gain_ratio: float
    #: The Gini index: the branches' Gini impurities, weighted by their sizes.
    gini: float
    #: Where a numeric feature is cut.
    threshold: float | None
    #: What C4.5 takes off the gain of a cut, for having been chosen among many.
    penalty: float


class Gains(Mapping[str, Gain]):
    """Each feature's `Gain` at one node. It prints as a table."""

    def __init__(self, data: Dataset, batch: Batch, rules: Rules) -> None:
        counts = batch.class_counts(data.target.codes, len(data.target.values))[:, 0]
        #: The rows of each class at the node. C4.5 may send part of a row there.
        self.counts: dict[Label, float] = dict(
            zip(data.target.values.tolist(), counts.tolist(), strict=True)
        )
        #: The node's own entropy and Gini impurity.
        self.entropy, self.gini = float(entropy(counts)), _gini(counts[None])
        #: Columns and rows that were left out.
        self.notes = data.notes
        scores = Scorer(data, rules).scores(batch)
        best, splits = choose(scores, data, rules)
        #: The feature that the algorithm splits on here, before any pruning; or None.
        self.best = data.columns[best[0]].name if splits[0] and self.gini > SLACK else None
        self._gains = {
            column.name: self._gain(
                column, Scores(*(part.item(at) for part in scores)), data, batch, rules
            )
            for at, column in enumerate(data.columns)
        }

    def _gain(
        self, column: Column, score: Scores, data: Dataset, batch: Batch, rules: Rules
    ) -> Gain:
        gain, split_info, penalty, low, high = score[1:]
        gain, split_info = (value if value > 1e-12 else 0.0 for value in (gain, split_info))
        codes, cut = column.codes[batch.rows], None
        known = codes < len(column.values)
        if column.numeric and high:
            last, cut = threshold(column, low, high, c45=rules.c45)
            codes = np.where(known, codes > last, 2)
        elif column.numeric:
            codes = 0 * codes
        if rules.c45 and known.any():
            batch, codes = batch.entries(known), codes[known]
        branches = batch._replace(nodes=np.arange(codes.max() + 1), slots=codes)
        counts = branches.class_counts(data.target.codes, len(data.target.values)).T
        ratio = max(gain - penalty, 0) / split_info if split_info else 0.0
        left = max(self.entropy - gain, 0.0)
        return Gain(left, gain, split_info, ratio, _gini(counts), cut, penalty)

    def __getitem__(self, feature: str) -> Gain:
        return self._gains[feature]

    def __iter__(self) -> Iterator[str]:
        return iter(self._gains)

    def __len__(self) -> int:
        return len(self._gains)

    def to_pandas(self) -> Any:
        """Return a data frame with a row for each feature."""
        return pandas_frame(list(self.values()), index=list(self)).rename_axis("feature")

    def __repr__(self) -> str:
        above, grid, below = printed_parts(self)
        return "\n".join([above, "", str(grid), "", *below])

    def _repr_html_(self) -> str:
        above, grid, below = printed_parts(self)
        return "".join([paragraph_html(above), grid._repr_html_(), *map(paragraph_html, below)])


def _gini(counts: NDArray[Any]) -> float:
    """Return the weighted Gini impurity of (branches, classes)."""
    sizes = counts.sum(axis=1)
    purity = (np.square(counts, dtype=float).sum(axis=1) / np.maximum(sizes, 1e-300)).sum()
    return max(float(1 - purity / sizes.sum()), 0.0)
