"""The rules as rows of a table: number, prediction, outcomes and count."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from treekit.figure.layout.columns import Column
from treekit.figure.layout.marks import add_discs, add_spreads, disc_width, rule_line
from treekit.figure.layout.sheet import SMALL, Cells, Sheet
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import Box, Scene
from treekit.figure.view.items import Item
from treekit.figure.view.numbers import count_text, measure


class _Output(NamedTuple):
    """Where one output's columns are."""

    left: float
    spread_left: float
    spread_width: float
    right: float


class Table:
    """Measures the columns of some rows, then adds the rows at any heights.

    A row is a rule or a fold. Of a question, only the counts are shown.
    """

    def __init__(self, sheet: Sheet, items: Sequence[Item], *, inline_notes: bool = False) -> None:
        self._sheet, self._inline, view = sheet, inline_notes, sheet.view
        self._is_rule = np.array([not item.children for item in items])
        self._rules = [item for item in items if not item.children]
        self._cells = sheet.cells(self._rules)
        self._gap = 8 if sheet.density.roomy else 5
        #: Each heading, its place and its alignment; and each heading above several columns.
        self._headings: list[tuple[Paragraph, float, float]] = []
        self._groups: list[tuple[Paragraph, float, float]] = []
        #: Each column of numbers, and its right side.
        self._numbers: list[tuple[Column, float]] = []
        self.width = disc_width(sheet) + 3 - self._gap
        self._outputs = [self._add_output(at, cells) for at, cells in enumerate(self._cells)]
        if view.training:
            self._add_comparison(items)
        elif view.tally.count is not None:
            self._add_counts([item.count for item in items])
        self._low_height = max(heading.height for heading, _, _ in self._headings) + 4
        above = max((heading.height + 4 for heading, _, _ in self._groups), default=0)
        self.heading_height = self._low_height + above
        combine = np.maximum if inline_notes else np.add
        each = [combine(cells.prediction.heights, cells.note.heights) for cells in self._cells]
        #: The height of each row's text.
        self.heights = np.zeros(len(items))
        self.heights[self._is_rule] = np.max(each, axis=0)

    def _add_output(self, output: int, cells: Cells) -> _Output:
        sheet, view, left = self._sheet, self._sheet.view, self.width + self._gap
        left += self._gap * bool(output)  # Sets each output's columns apart.
        heading = sheet.type.name(view.output_headings[output], SMALL, 70, True)
        self._headings.append((heading, left, 0))
        own, notes = cells.prediction.widths, cells.note.widths
        widths = own + notes + 4 * (notes > 0) if self._inline else np.maximum(own, notes)
        self.width = left + max(heading.width, float(widths.max()))
        start, width = self.width + self._gap, 0.0
        if not sheet.spreads:
            if cells.percent.width:
                self.width = start + cells.percent.width
                self._headings.append((sheet.type.line("%", SMALL, True), self.width, 1))
        elif view.outcomes.axes:
            axis = view.outcomes.axes[output]
            low, high = (sheet.type.line(measure(end, axis.digits), SMALL) for end in axis[:2])
            width = max(sheet.density.bar * 1.7, low.width + high.width + 8)
            self._headings += [(low, start, 0), (high, start + width, 1)]
            self.width = start + width
        elif any(outcome.bar for outcome in cells.outcomes):
            outcomes, width = sheet.type.line(view.words.outcomes, SMALL, True), sheet.density.bar
            self._headings.append((outcomes, start, 0))
            self.width = start + max(outcomes.width, width + 4 + cells.percent.width)
        return _Output(left, start, width, self.width)

    def _add_numbers(self, title: str, texts: list[str]) -> None:
        heading = self._sheet.type.name(title, SMALL, 50, True)
        column = Column(self._sheet.type, texts, self._sheet.density.answer)
        self.width += self._gap + max(heading.width, column.width)
        self._headings.append((heading, self.width, 1))
        self._numbers.append((column, self.width))

    def _add_counts(self, counts: list[Any]) -> None:
        self._add_numbers(self._sheet.view.count_heading, list(map(count_text, counts)))

    def _add_comparison(self, items: Sequence[Item]) -> None:
        """Add the data's counts and the training counts, each under a heading of its own."""
        view, is_single = self._sheet.view, len(self._outputs) == 1
        assert view.training
        start = self._outputs[0].spread_left if is_single else self.width + self._gap
        if is_single and view.outcomes.axes:
            self._add_numbers(view.words.mean, list(map(view.outcomes.actual_mean, items)))
        self._add_counts([item.count for item in items])
        self._close_group(view.data_name, start)
        self.width += self._gap / 2
        start = self.width + self._gap
        if any(shares := list(map(view.training.percent, items))):
            self._add_numbers("%", shares)
        self._add_counts([item.training for item in items])
        self._close_group(view.words.training_heading, start)

    def _close_group(self, title: str, start: float) -> None:
        """Head the columns from `start` on. The last one moves right if the title needs it to."""
        heading = self._sheet.type.name(title, SMALL, max(self.width - start, 36), True)
        self.width = max(self.width, start + heading.width)
        self._headings[-1] = (self._headings[-1][0], self.width, 1)
        self._numbers[-1] = (self._numbers[-1][0], self.width)
        self._groups.append((heading, start, self.width))

    def add_heading(self, scene: Scene, x: float, y: float) -> None:
        """Add the column headings, and the lines under them."""
        theme, bottom = self._sheet.theme, y + self.heading_height - 4
        for text, left, align in self._headings:
            scene.texts += text.at(x + left, bottom - text.height, theme.secondary, align)
        rule_line(scene, x, x + self.width, bottom + 2.5, theme.edge, 0.6)
        bottom -= self._low_height
        for text, left, right in self._groups:
            scene.texts += text.at(x + (left + right) / 2, bottom - text.height, theme.text, 0.5)
            rule_line(scene, x + left, x + right, bottom + 2, theme.edge, 0.4)

    def add_rows(self, scene: Scene, x: float, middles: Any) -> None:
        """Add each row around its middle."""
        sheet, theme = self._sheet, self._sheet.theme
        for column, right in self._numbers:
            column.place(scene, x + right, middles - column.heights / 2, theme.secondary, 1)
        middles, heights = middles[self._is_rule], self.heights[self._is_rule]
        for at in [at for at, item in enumerate(self._rules) if item.marked]:
            half = max(heights.item(at) / 2 + 1, 9 if sheet.lines_show_rows else 7)
            frame = (x - 2, middles.item(at) - half, self.width + 5, 2 * half)
            scene.boxes.append(Box(*frame, None, 4, theme.text, 1.25))
        colours = [outcome.colour for outcome in self._cells[0].outcomes]
        add_discs(sheet, scene, self._rules, colours, x, middles)
        for output, (outcomes, prediction, note, percent) in enumerate(self._cells):
            left, spread_left, spread_width, right = self._outputs[output]
            tops = middles - (prediction.heights + (0 if self._inline else note.heights)) / 2
            prediction.place(scene, x + left, tops, theme.text)
            if self._inline:
                lefts = x + left + prediction.widths + 4
                note.place(scene, lefts, middles - note.heights / 2, theme.secondary)
            else:
                note.place(scene, x + left, tops + prediction.heights, theme.secondary)
            if sheet.spreads:
                add_spreads(sheet, scene, outcomes, output, x + spread_left, middles, spread_width)
            percent.place(scene, x + right, middles - percent.heights / 2, theme.text, 1)
