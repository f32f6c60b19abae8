"""Left to right, with the rules lined up as a table."""

from itertools import compress
from typing import Any

import numpy as np

from treekit.figure.layout.bands import stack_bands
from treekit.figure.layout.blocks import Block
from treekit.figure.layout.questions import Questions
from treekit.figure.layout.sheet import Sheet
from treekit.figure.layout.table import Table
from treekit.figure.scene import Scene
from treekit.figure.view.items import Item, preorder

#: The room between a line and its label.
_CLEAR = 1.0


def across(sheet: Sheet, root: Item) -> Block:
    """Measure a tree that is read from the left."""
    layout = _Across(sheet, root)
    return Block(
        layout.table_left + layout.table.width,
        layout.table.heading_height + layout.height,
        layout.place,
    )


class _Across:
    """Its arrays have one entry for each item, in preorder."""

    def __init__(self, sheet: Sheet, root: Item) -> None:
        self._sheet, density = sheet, sheet.density
        self._items, parents, levels = items, _, _ = preorder(root)
        asks = [bool(item.children) for item in items]
        self._parents, self._asks = np.array(parents), np.array(asks)
        self._rows = [item for item in items if not item.children]
        self._boxes = Questions(sheet, list(compress(items, asks)))
        self._answers, self._missing = sheet.answers(items), sheet.or_missing(items)
        self.table = Table(sheet, self._rows)
        self._strokes = sheet.strokes(items)
        #: From a box's right side to the start of its answers.
        self._run = density.bend + 2 + density.thickest / 3
        middles, self.height = stack_bands(parents, *self._reaches())
        self._middles = np.array(middles)
        self._widths = np.zeros(len(items))
        self._widths[self._asks] = self._boxes.widths
        self._lefts, self._rights, self.table_left = self._columns(levels)

    def _reaches(self) -> tuple[list[float], list[float]]:
        """Return how far each item and its labels reach above and below its middle."""
        halves, row = np.empty(len(self._asks)), ~self._asks * self._sheet.density.row
        halves[self._asks] = self._boxes.heights / 2 + 3
        halves[~self._asks] = self.table.heights / 2 + 1.5
        clear = self._strokes / 2 + _CLEAR
        ups = np.maximum(np.maximum(clear + self._answers.heights + 1, halves), row * 0.55)
        downs = np.maximum(np.maximum(clear + self._missing.heights, halves), row * 0.45)
        return ups.tolist(), downs.tolist()

    def _columns(self, levels: list[int]) -> tuple[Any, Any, float]:
        """Return the left of each box, where its lines start to bend, and the left of the table."""
        asks, parents, roomy = self._asks, self._parents, self._sheet.density.roomy
        needs = np.maximum(self._answers.widths, self._missing.widths) + self._run + 5
        needs[0] = 0
        # With room to spare a level's boxes line up; without, only those with one parent do.
        groups = np.array(levels) if roomy else parents + 1
        widths = _group_maxima(groups, self._widths) if roomy else self._widths
        rights = (_group_maxima(groups, needs * asks) + widths).tolist()
        boxes = asks.nonzero()[0][1:]
        for at, parent in zip(boxes.tolist(), parents[boxes].tolist(), strict=True):
            rights[at] += rights[parent]
        ends = np.array(rights)
        return ends - widths, ends, float((ends[parents] + needs)[~asks].max() * asks[0])

    def place(self, scene: Scene, x: float, y: float) -> None:
        table, left, asks = self.table, x + self.table_left, self._asks
        table.add_heading(scene, left, y)
        middles = y + table.heading_height + self._middles
        tops = middles[asks] - self._boxes.heights / 2
        self._boxes.place(scene, x + self._lefts[asks], tops)
        rows, halves = middles[~asks], table.heights / 2
        table.add_rows(scene, left, rows)
        marked = np.array([item.marked for item in self._rows])
        between = ((rows + halves)[:-1] + (rows - halves)[1:])[~(marked[:-1] | marked[1:])] / 2
        divider = (left + 15, between, left + table.width, between)
        scene.lines.add(len(between), "ML", divider, self._sheet.theme.faint, 0.5)
        ends = x + self._lefts
        # A line ends under its disc, or at the outline of a highlighted row.
        ends[~asks] = left + np.where(marked, -2, [0 if row.folded else 3 for row in self._rows])
        self._add_branches(scene, x, middles, ends)

    def _add_branches(self, scene: Scene, x: float, middles: Any, ends: Any) -> None:
        sheet, parents, bend = self._sheet, self._parents, self._sheet.density.bend
        starts, levels, clear = (
            x + self._rights[parents],
            middles[parents],
            self._strokes / 2 + _CLEAR,
        )
        answers, theme = self._answers, sheet.theme
        answers.place(scene, starts + self._run, middles - clear - answers.heights, theme.text)
        self._missing.place(scene, starts + self._run, middles + clear, theme.secondary)
        box_rights = x + (self._lefts + self._widths)[parents] - 1
        curve = (
            starts + bend * 0.75,
            levels,
            starts + bend * 0.25,
            middles,
            starts + bend,
            middles,
        )
        points = (box_rights, levels, starts, levels, *curve, ends, middles)
        sheet.add_branches(scene, self._items, "MLCL", points, self._strokes)


def _group_maxima(groups: Any, values: Any) -> Any:
    """Return for each value the largest in its group."""
    maxima = np.zeros(groups.max() + 1)
    np.maximum.at(maxima, groups, values)
    return maxima[groups]
