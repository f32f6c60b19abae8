"""What every layout works with: a view, a size of type, and a typesetter."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from treekit.figure.fonts import Ruler
from treekit.figure.layout.columns import Column
from treekit.figure.layout.typesetting import Paragraph, Typesetter
from treekit.figure.scene import Scene
from treekit.figure.view import captions
from treekit.figure.view.items import Item
from treekit.figure.view.outcomes import Outcome
from treekit.figure.view.view import View

#: Notes are set in this size, and nothing is set smaller.
SMALL = 8.0


class Density(NamedTuple):
    """Sizes in points."""

    question: float
    answer: float
    prediction: float
    row: float
    bend: float
    bar: float
    pad: float
    name_width: float
    thickest: float
    #: Splits show their rows, and comparisons are in words.
    roomy: bool


ROOMY = Density(9, 9, 9.5, 30, 13, 38, 4, 70, 9, True)
COMPACT = Density(8, 8, 8, 22, 7, 24, 2.5, 44, 5, False)


class Cells(NamedTuple):
    """One output of some rows, set in type."""

    outcomes: Sequence[Outcome]
    prediction: Column
    note: Column
    percent: Column


class Sheet:
    """One attempt at laying a view out."""

    def __init__(
        self,
        view: View,
        ruler: Ruler,
        density: Density = ROOMY,
        *,
        is_outline: bool = False,
        charts: bool = True,
        spreads: bool = True,
    ) -> None:
        self.view, self.theme, self.density = view, view.theme, density
        self.type = Typesetter(ruler)
        self.lines_show_rows = not is_outline
        self.charts = (
            charts and not is_outline and view.evidence is not None and not view.is_classic
        )
        #: Whether rules have their bars or dots.
        self.spreads = spreads
        self._total = 0 if view.tally.count is None else float(view.tally.size[0])

    def strokes(self, items: Sequence[Item]) -> Any:
        """Return the width of the line that leads to each item."""
        if thickest := self._total and self.density.thickest:
            shares = np.array([item.size for item in items]) / self._total
            widths = np.minimum(np.maximum(thickest * shares, 0.75), thickest)
        else:
            widths = np.ones(len(items))
        if self.view.path:
            widths = np.maximum(widths, [2.0 * item.marked for item in items])
        return widths

    def add_branches(
        self, scene: Scene, items: Sequence[Item], commands: str, points: Sequence[Any], widths: Any
    ) -> None:
        """Add the line to each item but the first, those of the highlighted path last."""
        marked = np.array([item.marked for item in items])
        for which, colour in ((~marked, self.theme.edge), (marked, self.theme.text)):
            if len(chosen := which[1:].nonzero()[0] + 1):
                # The painter writes an array once, however often it is used.
                picked = {id(part): part[chosen] for part in points}
                own = tuple(picked[id(part)] for part in points)
                scene.lines.add(len(chosen), commands, own, colour, widths[chosen])

    def outlines(self, items: Sequence[Item], colour: str, width: float) -> tuple[Any, Any]:
        """Return the colours and widths of boxes' outlines, which are heavy if highlighted."""
        if not self.view.path:
            return colour, width
        colours = [self.theme.text if item.marked else colour for item in items]
        return colours, [1.25 if item.marked else width for item in items]

    def questions(self, items: Sequence[Item]) -> Column:
        """Set the names of the features asked about."""
        names, density = [item.question for item in items], self.density
        return Column.of_names(self.type, names, density.question, density.name_width, True)

    def counts(self, items: Sequence[Item], *, shown: bool = True) -> Column:
        """Set the numbers of rows, with their noun."""
        if not shown or self.view.tally.count is None:
            return Column(self.type, [""] * len(items), SMALL)
        counts = [item.count or 0 for item in items]
        texts = {count: self.view.counted(count) for count in set(counts)}
        return Column(self.type, list(map(texts.__getitem__, counts)), SMALL)

    def training_counts(self, items: Sequence[Item]) -> Column:
        """Set what the training data showed, where there is no table to give it columns."""
        return Column(self.type, [captions.in_training(self.view, item) for item in items], SMALL)

    def cells(self, items: Sequence[Item]) -> list[Cells]:
        """Set the text of each output of some rules and folds."""
        setter, density, cells = self.type, self.density, []
        folds = [at for at, item in enumerate(items) if item.folded]
        for outcomes in zip(*map(self.view.outcomes.of, items), strict=True):
            texts, _, notes, percents = map(list, islice(zip(*outcomes, strict=True), 4))
            folded = {at: setter.name(texts[at], density.prediction, 90) for at in folds}
            prediction = Column.of_names(setter, texts, density.prediction, 90, True)
            prediction.special |= folded
            note = Column.of_names(setter, notes, SMALL, 110)
            cells.append(
                Cells(outcomes, prediction, note, Column(setter, percents, density.answer))
            )
        return cells

    def answers(self, items: Sequence[Item]) -> Column:
        """Set the answer on the line that leads to each item but the first."""
        column = Column(self.type, ["", *[item.branch for item in items[1:]]], self.density.answer)
        special = [at for at, item in enumerate(items) if item.branch_in_full or item.marked]
        positions = sorted({*special, *column.over(self.density.name_width + 45)} - {0})
        column.special = {at: self._answer(items[at]) for at in positions}
        return column

    def _answer(self, item: Item) -> Paragraph:
        text, size, width = item.branch, self.density.answer, self.density.name_width + 45
        if not item.branch_in_full and "\n" not in text:
            if (line := self.type.line(text, size, item.marked)).width <= width:
                return line
            if text.count(", ") == 1:
                text = text.replace(", ", ",\n")  # The two ends of a range, each on its own line.
        return self.type.name(text, size, width - 15, item.marked, item.branch_in_full)

    def or_missing(self, items: Sequence[Item]) -> Column:
        """Set the notes that missing values follow a line."""
        note = self.view.words.or_missing_noted
        return Column(self.type, [note if item.or_missing else "" for item in items], SMALL)
