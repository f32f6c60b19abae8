"""How a model does on rows whose outcomes are known."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit import scores
from treekit.edit.recount import Counts, count_rows, recount
from treekit.errors import TreekitError
from treekit.figure.view.captions import sentences
from treekit.figure.view.numbers import measure, percent
from treekit.figure.view.wording import LANGUAGES, by_number, visible
from treekit.grid import Grid
from treekit.model.forest import Model, one_tree
from treekit.model.tree import Tree
from treekit.reports.wording import PHRASES, language_of

#: With more, the confusion table would not fit a page, so each class gets one line.
_MOST_CLASSES_ACROSS = 8


class Evaluation:
    """A score and a confusion table. `actual` and `answers` are like rows of `Tree.answer`."""

    def __init__(
        self, model: Model, actual: NDArray[Any], answers: NDArray[Any], ends: NDArray[Any] | None
    ) -> None:
        self._model, self._ends, self._all_actual = model, ends, actual
        answered = ~np.isnan(answers[:, 0])
        #: The rows scored, and those left out because they got no answer.
        self.rows = int(np.count_nonzero(answered))
        self.unanswered = len(actual) - self.rows
        if not self.rows:
            raise TreekitError("no row gets an answer. Check that the rows are for this tree.")
        self._pairs = (
            (actual[answered], answers[answered]) if self.unanswered else (actual, answers)
        )
        self.classes = model.classes
        self.score = (scores.accuracy if model.classes else scores.r_squared)(*self._pairs)

    @cached_property
    def confusion(self) -> Any:
        """Rows by actual class (down) and answer (across), in the order of `classes`.

        It is a list of such arrays for several outputs, and None for numbers.
        """
        if not self.classes:
            return None
        each = [self._confusion(at) for at in range(len(self._model.outputs))]
        return each[0] if len(each) == 1 else each

    def _confusion(self, output: int) -> NDArray[np.intp]:
        actual, answers = (part[:, output] for part in self._pairs)
        return scores.confusion(actual, answers, len(self._model.outputs[output].classes or ()))

    @cached_property
    def tree(self) -> Tree:
        """The same tree with the same answers, and with counts from these rows."""
        tree = one_tree(self._model, "recounting")
        assert self._ends is not None
        return recount(tree, self._ends, self._all_actual)

    @property
    def counts(self) -> Counts:
        """The rows at each node, with their classes' shares or their means."""
        assert self._ends is not None
        return count_rows(one_tree(self._model, "recounting"), self._ends, self._all_actual)

    def _errors(self, language: str) -> Grid:
        """Return each output's R² and typical errors, for a model of numbers."""
        phrases, rows = PHRASES[language], []
        for at, (actual, answers) in enumerate(zip(*(p.T for p in self._pairs), strict=True), 1):
            misses = abs(actual - answers)
            sizes = (misses.mean(), np.sqrt((misses**2).mean()), misses.max())
            score = scores.r_squared(actual[:, None], answers[:, None])
            rows.append([str(at), f"{score:.3f}", *(measure(float(size)) for size in sizes)])
        header = [LANGUAGES[language].output.format("").strip(), "R²", *phrases.errors]
        first = len(rows) == 1
        return Grid(header[first:], [row[first:] for row in rows], range(len(header)))

    def summary(self, language: str, counted: Callable[[float], str] | None = None) -> str:
        """Give the score in sentences. `counted` writes a number of rows."""
        phrases, noun = PHRASES[language], LANGUAGES[language].noun
        counted = counted or (lambda count: f"{count:,} {by_number(noun, count)}")
        actual, answers = self._pairs
        if self.classes:
            right = f"{round(self.score * self.rows):,}"
            parts = [phrases.accuracy.format(_fine_percent(self.score), right, counted(self.rows))]
            if actual.shape[1] == 1:
                counts = np.bincount(actual[:, 0].astype(np.intp))
                name, share = visible(self.classes[counts.argmax()]), counts.max() / self.rows
                parts.append(phrases.baseline.format(name, _fine_percent(share)))
        else:
            score, typical = f"{self.score:.3f}", measure(float(abs(actual - answers).mean()))
            parts = [phrases.r_squared.format(score, counted(self.rows), typical)]
        left_out = phrases.unanswered.format(counted(self.unanswered)) if self.unanswered else ""
        return sentences([*parts, left_out])

    def grids(self, language: str) -> Iterator[Grid]:
        """Yield each output's confusion table as text, or else the table of errors."""
        phrases = PHRASES[language]
        if not self.classes:
            yield self._errors(language)
        for at, output in enumerate(self._model.outputs if self.classes else ()):
            names = [visible(label) for label in output.classes or ()]
            if len(names) > _MOST_CLASSES_ACROSS:
                header = [phrases.actual, phrases.total, phrases.right, phrases.mistaken_for]
                yield Grid(header, list(self._by_class(at, names)), [1, 2])
                continue
            rows = [
                [names[own], *(f"{n:,}" for n in (*row, sum(row))), _share(row[own], sum(row))]
                for own, row in enumerate(self._confusion(at).tolist())
            ]
            header = [phrases.corner, *names, phrases.total, phrases.right]
            yield Grid(header, rows, range(1, len(header)))

    def _by_class(self, output: int, names: list[str]) -> Iterator[list[str]]:
        actual, answers = (part[:, output].astype(np.intp).tolist() for part in self._pairs)
        cells, totals = Counter(zip(actual, answers, strict=True)), Counter(actual)
        ascending = reversed(cells.most_common())
        worst = {own: f"{names[other]} ({n:,})" for (own, other), n in ascending if own != other}
        for own, total in sorted(totals.items()):
            yield [names[own], f"{total:,}", _share(cells[own, own], total), worst.get(own, "")]

    def __str__(self) -> str:
        language = language_of(self._model.feature_names, self._model.classes)
        return "\n\n".join([self.summary(language), *map(str, self.grids(language))])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        language = language_of(self._model.feature_names, self._model.classes)
        tables = "".join(grid._repr_html_() for grid in self.grids(language))
        return f"<p>{escape(self.summary(language))}</p>{tables}"


def _share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "–"


def _fine_percent(share: float) -> str:
    """Write a share with one decimal, which is never a false 0 or 100."""
    return f"{share:.1%}" if 0.0005 <= share < 0.9995 else percent(share)
