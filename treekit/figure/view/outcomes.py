"""What is said and shown of a node's answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treekit.edit.amounts import amount_text
from treekit.edit.rollback import solve
from treekit.figure.view import colours
from treekit.figure.view.evidence import Evidence
from treekit.figure.view.items import Item
from treekit.figure.view.numbers import measure, percent
from treekit.figure.view.tally import Tally
from treekit.figure.view.wording import Words, visible
from treekit.model.tree import Tree
from treekit.model.values import Label, spelled_number

_CLOSE_CALL = 0.10 + 1e-9
_FEW_CASES = 20

Bar = list[tuple[str, float]]


class Outcome(NamedTuple):
    """One output of one row."""

    text: str
    colour: str
    note: str = ""
    percent: str = ""
    #: Colours and their shares.
    bar: Bar | None = None
    #: Places from 0 to 1 on the output's axis: the number, and the quartiles of the data.
    dot: float | None = None
    band: tuple[float, float] | None = None


class Axis(NamedTuple):
    """The scale that all of an output's numbers are drawn on."""

    low: float
    high: float
    #: The overall mean, if the tree has counts.
    mean: float | None
    #: The fewest significant digits that tell the two ends well apart.
    digits: int

    def place(self, number: float) -> float:
        """Return a number's place, from 0 to 1."""
        span = self.high / 2 - self.low / 2  # Halved, so that it cannot overflow.
        return min(1.0, max(0.0, (number / 2 - self.low / 2) / span)) if span else 0.5


class Outcomes:
    """Describes the answers of one tree."""

    def __init__(
        self,
        tree: Tree,
        tally: Tally,
        evidence: Evidence | None,
        words: Words,
        theme: colours.Theme,
        units: Sequence[str],
    ) -> None:
        self._tree, self._words, self._theme = tree, words, theme
        self._units = [f" {visible(unit)}" if unit else "" for unit in units]
        self._typical = words.median if tally.medians else words.average
        self.class_names = [
            [self._class_name(label) for label in output.classes or ()] for output in tree.outputs
        ]
        # One colour for each label, whichever output it belongs to.
        self.legend = list(dict.fromkeys(name for names in self.class_names for name in names))
        self.many_classes = len(self.legend) > len(theme.classes)
        palette = {} if self.many_classes else dict(zip(self.legend, theme.classes, strict=False))
        self.class_colours = [
            [palette.get(name, theme.classes[0]) for name in names] for names in self.class_names
        ]
        self._quartiles = {} if tree.classes or not evidence else _quartiles(tree, evidence)
        measured = not tree.classes and tally.spread is not None
        self.axes = [self._axis(at, tally) for at in range(len(tree.outputs))] if measured else []

    @property
    def has_bands(self) -> bool:
        """Whether rows show the quartiles of the data."""
        return bool(self._quartiles)

    def _class_name(self, label: Label) -> str:
        number = spelled_number(label) if isinstance(label, str) else label
        # A bare number would be taken for the rule's number beside it.
        return (
            self._words.numbered_class.format(visible(label))
            if type(number) in (int, float)
            else visible(label)
        )

    def _axis(self, output: int, tally: Tally) -> Axis:
        answers = self._tree.answer[self._tree.is_leaf, output]
        mean = None if tally.count is None else float(tally.spread[0, output, 0])
        numbers = [*answers[answers == answers].tolist(), *([] if mean is None else [mean])]
        numbers += [edge for pairs in self._quartiles.values() for edge in pairs[output]]
        low, high = min(numbers, default=0.0), max(numbers, default=0.0)
        digits = next(
            (n for n in range(3, 15) if (high - low) * 10 ** (n - 2) >= max(-low, high)), 3
        )
        return Axis(low, high, mean, digits)

    def number(self, number: float, output: int) -> str:
        """Write a predicted number, with its unit."""
        return measure(number, self.axes[output].digits) + self._units[output]

    def typical(self, number: float, output: int) -> str:
        """Write the number that stands for several rules, and say what kind of average it is."""
        return self._typical.format(self.number(number, output))

    def actual_mean(self, item: Item) -> str:
        """Write the mean of a rule's or a fold's rows, if it has any."""
        if item.children or not (item.count and item.spread):
            return ""
        return self.number(item.spread[0][0], 0)

    def text(self, item: Item, between: str = "") -> str:
        """Return a rule's or a fold's answer alone. Outputs have a comma or `between` between."""
        answers = self._tree.answer[item.node].tolist()
        if self._tree.classes and len(answers) == 1 and answers[0] >= 0 and not item.folded:
            return self.class_names[0][int(answers[0])]
        texts = (outcome.text for outcome in self.of(item))
        return (between or self._words.comma).join(filter(None, texts))

    def of(self, item: Item) -> list[Outcome]:
        """Describe each output of a rule or a fold."""
        if item.folded:
            return self.as_fold(item)
        if self._tree.goal:
            total, name = self._tree.derived(solve).value[item.node], self._tree.text[item.node]
            note = visible(name) if name else ""
            return [Outcome(amount_text(total) + self._units[0], self._theme.classes[2], note)]
        answers = self._tree.answer[item.node].tolist()
        if answers[0] != answers[0]:
            text = visible(self._tree.text[item.node] or self._words.no_answer)
            return [
                Outcome(text * (not at), self._theme.edge, bar=self.bar(item, at))
                for at in range(len(answers))
            ]
        describe = self._measured if self.axes else self._classed
        if len(answers) == 1:
            return [describe(item, 0, answers[0])]
        return [describe(item, at, answer) for at, answer in enumerate(answers)]

    def as_fold(self, item: Item) -> list[Outcome]:
        """Describe each output of a fold, or of a question as it would be if folded."""
        words, outcomes = self._words, []
        text = words.folded(item.rules)
        for output, names in enumerate(self.class_names):
            note, dot = "", None
            if item.count and item.spread:
                pooled = item.spread[output]
                if self.axes:
                    note, dot = self.typical(pooled[0], output), self.axes[output].place(pooled[0])
                else:
                    note = words.mostly.format(names[pooled.index(max(pooled))])
            if item.page and not output:
                note = words.see_page.format(item.page)
            bar = self.bar(item, output)
            outcomes.append(Outcome(text * (not output), self._theme.edge, note, "", bar, dot))
        return outcomes

    def bar(self, item: Item, output: int) -> Bar | None:
        """Return the classes' shares in their fixed order, if each class has its own colour."""
        if self.axes or self.many_classes or not item.spread:
            return None
        colours = self.class_colours[output]
        return [(colours[at], share) for at, share in enumerate(item.spread[output]) if share]

    def question_bar(self, item: Item) -> Bar | None:
        """Return the bar in a question's box, which has room for one output only."""
        return self.bar(item, 0) if len(self.class_names) == 1 else None

    def _few(self, item: Item, output: int) -> str:
        return (
            self._words.few_cases
            if output == 0 and item.count is not None and item.count < _FEW_CASES
            else ""
        )

    def _classed(self, item: Item, output: int, answer: float) -> Outcome:
        at, names, note = int(answer), self.class_names[output], self._few(item, output)
        palette = self.class_colours[output]
        if not item.spread or not any(shares := item.spread[output]):
            return Outcome(names[at], palette[at], note)
        colour, own, ranked = palette[at], shares[at], sorted([0.0, *shares])
        rival = ranked[-1] if ranked[-1] > own else ranked[-2]
        if -_CLOSE_CALL <= own - rival <= _CLOSE_CALL:
            note = self._words.close_call
        bar = self.bar(item, output)
        if self.many_classes:
            parts = zip(
                (*self._theme.classes[:2], self._theme.edge),
                (own, rival, 1 - own - rival),
                strict=True,
            )
            bar = [pair for pair in parts if pair[1] > 1e-9]
            if rival:
                second = next(
                    other for other, share in enumerate(shares) if share == rival and other != at
                )
                form = self._words.mostly if rival > own else self._words.runner_up
                note = self._words.clause.join(filter(None, (form.format(names[second]), note)))
        return Outcome(names[at], colour, note, percent(own), bar)

    def _measured(self, item: Item, output: int, answer: float) -> Outcome:
        axis, quartiles = self.axes[output], self._quartiles.get(item.node)
        band = (
            (axis.place(quartiles[output][0]), axis.place(quartiles[output][1]))
            if quartiles
            else None
        )
        if axis.low < 0 < axis.high:
            colour = colours.shade(
                colours.SIGNED, round(50 + answer / max(-axis.low, axis.high) * 50)
            )
        else:
            colour = colours.shade(colours.CIVIDIS, round(100 * axis.place(answer)))
        return Outcome(
            self.number(answer, output),
            colour,
            self._few(item, output),
            "",
            None,
            axis.place(answer),
            band,
        )


def _quartiles(tree: Tree, evidence: Evidence) -> dict[int, list[list[float]]]:
    if evidence.actual is None:
        return {}
    leaves = np.flatnonzero(tree.is_leaf).tolist()
    each = {leaf: evidence.actual[evidence.rows_of(leaf)] for leaf in leaves}
    return {
        leaf: np.quantile(rows, [0.25, 0.75], axis=0).T.tolist()
        for leaf, rows in each.items()
        if len(rows)
    }
