"""How a model does on rows whose outcomes are known."""

from collections import Counter
from collections.abc import Callable, Iterator
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit import scores
from treekit.edit.recount import Counts, count_rows, recount
from treekit.edit.targets import Target
from treekit.errors import TreekitError
from treekit.figure.view.captions import sentences
from treekit.figure.view.numbers import measure, percent
from treekit.figure.view.wording import LANGUAGES, by_number, visible
from treekit.grid import Grid, paragraph_html, printable, text_widths
from treekit.model.forest import Model, one_tree
from treekit.model.header import Header
from treekit.model.tree import Tree
from treekit.reports.wording import PHRASES, Phrases, first_few, language_of
from treekit.threads import cached_property

#: With more, the confusion table would not fit a page, so each class gets one line.
_MOST_CLASSES_ACROSS = 8
#: Where the names of the classes are longer in all, letters head its columns.
_MOST_LETTERS_ACROSS = 56


class Evaluation:
    """A score and a confusion table. `answers` is like rows of `Tree.answer`."""

    def __init__(
        self, model: Model, target: Target, answers: NDArray[Any], ends: NDArray[Any] | None
    ) -> None:
        self._model, self._ends, self._target, actual = model, ends, target, target.actual
        answered = ~np.isnan(answers[:, 0])
        #: The rows scored, and those left out because they got no answer.
        self.rows = int(np.count_nonzero(answered))
        self.unanswered = len(actual) - self.rows
        if not self.rows:
            raise TreekitError("no row gets an answer. Check that the rows are for this tree.")
        self._pairs = (
            (actual[answered], answers[answered]) if self.unanswered else (actual, answers)
        )
        #: The model's classes, and then any that only the rows have.
        self.classes = Header(outputs=target.outputs).classes
        self.new_classes = target.new_classes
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
        return scores.confusion(actual, answers, len(self._target.outputs[output].classes or ()))

    @cached_property
    def tree(self) -> Tree:
        """The same tree with the same answers, and with counts from these rows."""
        tree = one_tree(self._model, "recounting")
        assert self._ends is not None
        return recount(tree, self._ends, self._target.actual)

    @property
    def counts(self) -> Counts:
        """The rows at each node, with their classes' shares or their means."""
        assert self._ends is not None
        return count_rows(one_tree(self._model, "recounting"), self._ends, self._target.actual)

    def _output_names(self, language: str) -> list[str]:
        count = len(self._model.outputs)
        if len(self._target.names) == count:
            return list(map(visible, self._target.names))
        return [LANGUAGES[language].output.format(at + 1) for at in range(count)]

    def _errors(self, language: str) -> Grid:
        """Return each output's R² and typical errors, for a model of numbers."""
        rows, columns = [], (part.T for part in self._pairs)
        for name, actual, answers in zip(self._output_names(language), *columns, strict=True):
            misses = abs(actual - answers)
            sizes = (misses.mean(), np.sqrt((misses**2).mean()), misses.max())
            score = scores.r_squared(actual[:, None], answers[:, None])
            rows.append([name, _r_squared_text(score), *(measure(float(size)) for size in sizes)])
        header = [LANGUAGES[language].output.format("").strip(), "R²", *PHRASES[language].errors]
        first = len(rows) == 1
        right = range(not first, len(header))
        return Grid(header[first:], [row[first:] for row in rows], right)

    def summary(self, language: str, counted: Callable[[float], str] | None = None) -> str:
        """Give the score in sentences. `counted` writes a number of rows."""
        phrases, noun = PHRASES[language], LANGUAGES[language].noun
        counted = counted or (lambda count: f"{count:,} {by_number(noun, count)}")
        actual, answers = self._pairs
        is_single, rows = actual.shape[1] == 1, counted(self.rows)
        if self.classes:
            form = phrases.accuracy if is_single else phrases.accuracy_in_all
            right = f"{round(self.score * self.rows):,}"
            parts = [form.format(_fine_percent(self.score), right, rows)]
            if is_single:
                counts = np.bincount(actual[:, 0].astype(np.intp))
                name, share = visible(self.classes[counts.argmax()]), counts.max() / self.rows
                parts.append(phrases.baseline.format(name, _fine_percent(share)))
        else:
            form = phrases.r_squared if is_single else phrases.mean_r_squared
            parts = [form.format(_r_squared_text(self.score), rows)] * (self.rows > 1)
            if is_single:  # Several outputs have no one unit.
                typical = measure(float(abs(actual - answers).mean()))
                parts.append(phrases.typical_error.format(typical))
        if new := [visible(label) for labels in self.new_classes for label in labels]:
            parts.append(phrases.new_classes.format(first_few(new, language)))
        left_out = phrases.unanswered.format(counted(self.unanswered)) if self.unanswered else ""
        return sentences([*parts, left_out])

    def grids(self, language: str) -> Iterator[Grid]:
        """Yield each output's confusion table as text, or else the table of errors."""
        if not self.classes:
            yield self._errors(language)
            return
        titles = self._output_names(language)
        for at, title in enumerate(titles):
            (corner, *header), rows, right = self._confusion_grid(at, PHRASES[language])
            corner = LANGUAGES[language].condition.format(title, corner) if titles[1:] else corner
            yield Grid([corner, *header], rows, right)

    def _confusion_grid(self, output: int, phrases: Phrases) -> Grid:
        names = across = [visible(label) for label in self._target.outputs[output].classes or ()]
        if len(names) > _MOST_CLASSES_ACROSS:
            header = [phrases.actual, phrases.total, phrases.right, phrases.mistaken_for]
            return Grid(header, list(self._by_class(output, names)), [1, 2])
        if text_widths(list(map(printable, names))).sum() > _MOST_LETTERS_ACROSS:
            across = list(ascii_uppercase[: len(names)])
            names = [f"{letter}: {name}" for letter, name in zip(across, names, strict=True)]
        rows = [
            [names[own], *(f"{n:,}" for n in (*row, sum(row))), _share(row[own], sum(row))]
            for own, row in enumerate(self._confusion(output).tolist())
        ]
        header = [phrases.corner, *across, phrases.total, phrases.right]
        return Grid(header, rows, range(1, len(header)))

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
        return paragraph_html(self.summary(language)) + tables


def _r_squared_text(score: float) -> str:
    """Write three decimals, which are never a false 1. One row has no R²."""
    if score != score:
        return "–"
    return ">0.999" if 0.9995 <= score < 1 - 1e-12 else f"{score:z,.3f}"


def _share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "–"


def _fine_percent(share: float) -> str:
    """Write a share with one decimal, which is never a false 0 or 100."""
    return f"{share:.1%}" if 0.0005 <= share < 0.9995 else percent(share)
