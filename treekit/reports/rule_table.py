"""The figures of each rule, and the table that they print as."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.edit.conditions import condition_counts
from treekit.edit.recount import Counts
from treekit.figure.view.numbers import count_text, percent
from treekit.figure.view.tally import own_tally
from treekit.figure.view.view import View
from treekit.figure.view.wording import visible
from treekit.grid import Grid
from treekit.reports.wording import PHRASES
from treekit.threads import cached_property

_NONE = "–"


class Figures(NamedTuple):
    """One entry for each rule; see `Rule`."""

    answer: list[Any]
    rows: list[Any]
    support: list[Any]
    confidence: list[Any]
    leaf: list[Any]


class RuleTable:
    """All that is said of a tree's rules but their conditions. `tested` counts other rows."""

    def __init__(self, view: View, tested: Counts | None) -> None:
        self._view, self._tree, self._tested = view, view.tree, tested
        self.own = own_tally(view.tree)
        self.leaves = np.flatnonzero(view.tree.is_leaf)
        self.classifies = view.tree.classes is not None

    @cached_property
    def figures(self) -> Figures:
        """What the tree itself knows of each rule."""
        count, leaves = self.own.count, self.leaves
        absent: list[Any] = [None] * len(leaves)
        rows = support = confidence = absent
        if count is not None:
            rows = [each if each % 1 else int(each) for each in count[leaves].tolist()]
            support = (count[leaves] / (count[0] or 1)).tolist()
        if self.classifies and (spread := self.own.spread) is not None:
            confidence = self._of_answers(spread, spread[leaves].any(axis=(1, 2)))
        ids = self._tree.ids[leaves].tolist()
        return Figures(self._tree.decoded(leaves), rows, support, confidence, ids)

    @cached_property
    def tests(self) -> tuple[list[int], list[Any]] | None:
        """Each rule's other rows, and the share of them that it gets right or their mean."""
        if self._tested is None:
            return None
        rows = self._tested.rows[self.leaves]
        return rows.astype(int).tolist(), self._of_answers(self._tested.spread, rows > 0)

    def _of_answers(self, spread: Any, counted: NDArray[np.bool_]) -> list[Any]:
        """Return the share of each leaf's own class, or its mean; a tuple for several outputs."""
        answers = self._tree.answer[self.leaves]
        classes = np.nan_to_num(answers) if self.classifies else np.zeros(answers.shape)
        found = np.take_along_axis(spread[self.leaves], classes.astype(np.intp)[:, :, None], 2)
        each = found[:, 0, 0].tolist() if answers.shape[1] == 1 else found[:, :, 0].tolist()
        known = (counted & ~np.isnan(answers[:, 0])).tolist()
        return [
            (tuple(own) if type(own) is list else own) if is_known else None
            for own, is_known in zip(each, known, strict=True)
        ]

    def largest(self, count: int, conditions: int) -> list[int]:
        """Return the positions of the rules with the most rows, or else of the shortest."""
        sizes = self.own.size if self.own.count is None else self.own.count
        if self.own.count is None and self._tested:
            sizes = self._tested.rows
        lengths = self._tree.derived(condition_counts)
        chosen = np.lexsort((lengths, -sizes[self.leaves]))[:count]
        fitting = max(1, np.count_nonzero(lengths[chosen].cumsum() <= conditions))
        return sorted(chosen[:fitting].tolist())

    def grid(self, texts: dict[int, str]) -> Grid:
        """Return a table of the rules at some positions, given their conditions in words."""
        view, phrases, figures = self._view, PHRASES[self._view.language], self.figures
        columns = [
            (phrases.rule, [str(at + 1) for at in texts]),
            (phrases.conditions, list(texts.values())),
            (phrases.then, list(map(self._answer_text, texts))),
        ]
        if self.own.count is not None:
            columns.append((view.count_heading, [count_text(figures.rows[at]) for at in texts]))
            columns.append((phrases.support, [percent(figures.support[at]) for at in texts]))
        if self.classifies and self.own.spread is not None:
            heading = phrases.weighted_confidence if self.own.weighted else phrases.confidence
            columns.append((heading, [self._written(figures.confidence[at]) for at in texts]))
        if self.tests:
            rows, found = self.tests
            heading = phrases.test_right if self.classifies else phrases.test_average
            columns.append((phrases.test_rows, [count_text(rows[at]) for at in texts]))
            columns.append((heading, [self._written(found[at]) for at in texts]))
        header, cells = zip(*columns, strict=True)
        right = [0, *range(3 if self.classifies else 2, len(columns))]
        return Grid(header, list(zip(*cells, strict=True)), right)

    def _answer_text(self, at: int) -> str:
        if (answer := self.figures.answer[at]) is None:
            return visible(self._tree.text[self.leaves[at]] or self._view.words.no_answer)
        if not self.classifies:
            return self._written(answer)
        between = PHRASES[self._view.language].between_outputs
        return between.join(map(visible, answer)) if type(answer) is tuple else visible(answer)

    def _written(self, figures: Any) -> str:
        """Write shares, or else predicted numbers."""
        if figures is None:
            return _NONE
        number = self._view.outcomes.number
        if type(figures) is not tuple:
            return percent(figures) if self.classifies else number(figures, 0)
        each = (percent(n) if self.classifies else number(n, at) for at, n in enumerate(figures))
        return PHRASES[self._view.language].between_outputs.join(each)
