"""The rules as rows of a table: number, prediction, outcomes and count."""

from collections.abc import Sequence
from typing import NamedTuple

from treekit.figure.layout.marks import add_disc, add_spread, disc_width, rule_line
from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.layout.typesetting import NOTHING, Paragraph
from treekit.figure.scene import Box, Scene
from treekit.figure.view.items import Item
from treekit.figure.view.numbers import measure
from treekit.figure.view.view import count_text
from treekit.figure.view.wording import by_number


class _Columns(NamedTuple):
    """Where one output's columns are."""

    heading: Paragraph
    spread_heading: Paragraph
    ends: Sequence[Paragraph]
    left: float
    spread_left: float
    spread_width: float
    right: float


class Table:
    """Measures the rows' columns once, then adds any row at any height."""

    def __init__(self, sheet: Sheet, items: Sequence[Item], *, inline_notes: bool = False) -> None:
        self._sheet, self._inline = sheet, inline_notes
        view, line = sheet.view, sheet.type.line
        self._disc = disc_width(sheet)
        self._cells = {item: sheet.cells(item) for item in items if not item.children}
        self._counts = {
            item: line(count_text(item.count), sheet.density.answer)
            for item in items
            if item.count is not None
        }
        self._gap = 8 if sheet.density.roomy else 5
        self._columns: list[_Columns] = []
        right = self._disc + 3 - self._gap
        for output in range(len(view.tree.outputs)):
            self._columns.append(self._measure(output, right + self._gap))
            right = self._columns[-1].right
        heading = (
            by_number(view.noun, 2)
            if view.options.noun and view.words.noun.isascii()
            else view.words.count_heading
        )
        self._count_heading = (
            sheet.type.name(heading[0].upper() + heading[1:], SMALL, 50, True)
            if self._counts
            else NOTHING
        )
        counts = [part.width for part in (self._count_heading, *self._counts.values())]
        self.width = right + (self._gap + max(counts) if self._counts else 0)
        stacks = [
            max(c.heading.height, c.spread_heading.height + c.ends[0].height) for c in self._columns
        ]
        self.heading_height = max(self._count_heading.height, *stacks) + 4

    def _measure(self, output: int, left: float) -> _Columns:
        sheet, view = self._sheet, self._sheet.view
        cells = [row[output] for row in self._cells.values()]
        title = (
            view.words.output.format(output + 1)
            if len(view.tree.outputs) > 1
            else view.words.prediction
        )
        if len(view.target_names) == len(view.tree.outputs) > 1:
            title = view.target_names[output]
        heading = sheet.type.name(title, SMALL, 70, True)
        if self._inline:
            widths = [
                cell.prediction.width + (cell.note.width and cell.note.width + 4) for cell in cells
            ]
        else:
            widths = [max(cell.prediction.width, cell.note.width) for cell in cells]
        start = left + max(heading.width, *widths) + self._gap
        if view.outcomes.axes:
            axis = view.outcomes.axes[output]
            ends = [sheet.type.line(measure(end, axis.digits), SMALL) for end in axis[:2]]
            width = max(sheet.density.bar * 1.7, ends[0].width + ends[1].width + 8)
            return _Columns(heading, NOTHING, ends, left, start, width, start + width)
        if not any(cell.outcome.bar for cell in cells):
            return _Columns(heading, NOTHING, [NOTHING], left, start, 0, start - self._gap)
        outcomes, width = sheet.type.line(view.words.outcomes, SMALL, True), sheet.density.bar
        right = start + max(outcomes.width, width + 4 + max(cell.percent.width for cell in cells))
        return _Columns(heading, outcomes, [NOTHING], left, start, width, right)

    def row_height(self, item: Item) -> float:
        """Return the height of a row's text."""
        cells = self._cells.get(item, ())
        if self._inline:
            return max((max(cell.prediction.height, cell.note.height) for cell in cells), default=0)
        return max([cell.prediction.height + cell.note.height for cell in cells], default=0)

    def add_heading(self, scene: Scene, x: float, y: float) -> None:
        """Add the column headings, and the line under them."""
        theme, bottom = self._sheet.theme, y + self.heading_height - 4
        parts = [(self._count_heading, self.width, 1)]
        for column in self._columns:
            parts += [
                (column.heading, column.left, 0),
                (column.spread_heading, column.spread_left, 0),
            ]
            parts += [
                (end, column.spread_left + at * column.spread_width, at)
                for at, end in enumerate(column.ends)
            ]
        for text, left, align in parts:
            scene.texts += text.at(x + left, bottom - text.height, theme.secondary, align)
        rule_line(scene, x, x + self.width, bottom + 2.5, theme.edge, 0.6)

    def add_row(self, scene: Scene, item: Item, x: float, middle: float) -> None:
        """Add a rule or a fold; of a question, only the count."""
        sheet, theme = self._sheet, self._sheet.theme
        if count := self._counts.get(item):
            scene.texts += count.at(x + self.width, middle - count.height / 2, theme.secondary, 1)
        if item.children:
            return
        cells = self._cells[item]
        if item.marked:
            half = max(self.row_height(item) / 2 + 1, 9 if sheet.lines_show_rows else 7)
            scene.boxes.append(
                Box(x - 2, middle - half, self.width + 5, 2 * half, None, 4, theme.text, 1.25)
            )
        add_disc(sheet, scene, item, cells[0].outcome.colour, x, middle, self._disc)
        for output, ((outcome, prediction, note, percent), column) in enumerate(
            zip(cells, self._columns, strict=True)
        ):
            left = x + column.left
            top = middle - (prediction.height + (0 if self._inline else note.height)) / 2
            scene.texts += prediction.at(left, top, theme.text)
            if note.lines:
                corner = (
                    (left + prediction.width + 4, middle - note.height / 2)
                    if self._inline
                    else (left, top + prediction.height)
                )
                scene.texts += note.at(*corner, theme.secondary)
            add_spread(
                sheet, scene, outcome, output, x + column.spread_left, middle, column.spread_width
            )
            scene.texts += percent.at(x + column.right, middle - percent.height / 2, theme.text, 1)
