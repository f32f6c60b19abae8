"""The boxes of questions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treekit.figure.layout.charts import chart_block
from treekit.figure.layout.marks import add_bars
from treekit.figure.layout.sheet import Sheet
from treekit.figure.scene import Scene
from treekit.figure.view.items import Item

_BAR_HEIGHT = 3.0


class Questions:
    """Measures boxes: the feature, its rows, and their classes as a bar or a chart."""

    def __init__(self, sheet: Sheet, items: Sequence[Item]) -> None:
        self._sheet, self._items, density = sheet, items, sheet.density
        self._names, self._counts = sheet.questions(items), sheet.counts(items, shown=density.roomy)
        charts = (chart_block(sheet, item) for item in items) if sheet.charts else ()
        self._charts = {at: chart for at, chart in enumerate(charts) if chart}
        self._bars = list(map(sheet.view.outcomes.question_bar, items))
        for at in self._charts:
            self._bars[at] = None
        has_bar = np.fromiter(map(bool, self._bars), bool, len(items))
        widths, below = np.where(has_bar, density.bar, 12.0), has_bar * (_BAR_HEIGHT + 2.5)
        for at, chart in self._charts.items():
            widths[at], below[at] = chart.width, chart.height + 2
        widest = np.maximum(np.maximum(self._names.widths, self._counts.widths), widths)
        self.widths = widest + 2 * density.pad + 2
        self.heights = self._names.heights + self._counts.heights + below + 2 * density.pad

    def place(self, scene: Scene, lefts: Any, tops: Any) -> None:
        """Add each box at its top left corner."""
        sheet, theme, density = self._sheet, self._sheet.theme, self._sheet.density
        outline = sheet.outlines(self._items, theme.edge, 0.75)
        scene.boxes.add(
            len(lefts), lefts, tops, self.widths, self.heights, theme.background, 4, *outline
        )
        centres, tops = lefts + self.widths / 2, tops + density.pad
        self._names.place(scene, centres, tops, theme.text, 0.5)
        tops = tops + self._names.heights
        self._counts.place(scene, centres, tops, theme.secondary, 0.5)
        tops = tops + self._counts.heights + 2
        for at, chart in self._charts.items():
            chart.place(scene, centres.item(at) - chart.width / 2, tops.item(at))
        corner = (centres - density.bar / 2, tops)
        add_bars(sheet, scene, self._bars, *corner, (density.bar, _BAR_HEIGHT))
