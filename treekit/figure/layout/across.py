"""Left to right, with the rules lined up as a table.

Each subtree keeps a horizontal band to itself, so nothing can meet anything outside it.
"""

from collections import defaultdict

from treekit.figure.layout.marks import rule_line
from treekit.figure.layout.questions import question_box
from treekit.figure.layout.sheet import Block, Sheet
from treekit.figure.layout.table import Table
from treekit.figure.scene import Line, Scene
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
    def __init__(self, sheet: Sheet, root: Item) -> None:
        self._sheet = sheet
        self._items, self._parents, self._levels = items, _, _ = preorder(root)
        self.table = Table(sheet, [item for item in items if not item.children])
        self._boxes = [question_box(sheet, item) if item.children else None for item in items]
        self._labels = [
            (sheet.answer(item), sheet.or_missing(item), *sheet.stroke(item)) for item in items
        ]
        #: From a box's right side to the start of its answers.
        self._run = sheet.density.bend + 2 + sheet.density.thickest / 3
        self._middles, self.height = self._stack()
        self._lefts, self._rights, self.table_left = self._columns()

    def _stack(self) -> tuple[list[float], float]:
        """Return each item's vertical middle, and the total height."""
        items, parents, row = self._items, self._parents, self._sheet.density.row
        count = len(items)
        # Measured upwards from the bottom of the parent's band, as the children come last first.
        heights, offsets, used = [0.0] * count, [0.0] * count, [0.0] * (count + 1)
        first, last = [0.0] * (count + 1), [0.0] * (count + 1)
        for at in range(count - 1, -1, -1):
            answer, missing, _, width = self._labels[at]
            up, down = width / 2 + _CLEAR + answer.height + 1, width / 2 + _CLEAR + missing.height
            if box := self._boxes[at]:
                middle = (first[at] + last[at]) / 2
                half = box.height / 2 + 3
                up, down = max(up, half, used[at] - middle), max(down, half, middle)
                offsets[at] = middle
            else:
                half = self.table.row_height(items[at]) / 2 + 1.5
                up, down = max(up, half, row * 0.55), max(down, half, row * 0.45)
            parent = parents[at]
            heights[at] = first[parent] = used[parent] + down
            last[parent] = last[parent] or heights[at]
            used[parent] += up + down
        middles = [used[-1] - heights[0]] * count
        for at in range(1, count):
            middles[at] = middles[parents[at]] + offsets[parents[at]] - heights[at]
        return middles, used[-1]

    def _columns(self) -> tuple[list[float], list[float], float]:
        """Return the left of each box, where its lines start to bend, and the left of the table."""
        boxes, parents = self._boxes, self._parents
        needs = [
            max(answer.width, missing.width) + self._run + 5
            for answer, missing, _, _ in self._labels
        ]
        # With room to spare a level's boxes line up; without, only those with one parent do.
        groups = self._levels if self._sheet.density.roomy else parents
        widest: dict[int, float] = defaultdict(float)
        longest: dict[int, float] = defaultdict(float)
        for box, group, need in zip(boxes, groups, needs, strict=True):
            if box:
                widest[group], longest[group] = (
                    max(widest[group], box.width),
                    max(longest[group], need),
                )
        lefts, rights, table_left = [0.0] * len(boxes), [0.0] * len(boxes), 0.0
        for at, (box, parent) in enumerate(zip(boxes, parents, strict=True)):
            if box:
                lefts[at] = rights[parent] + longest[groups[at]] if at else 0
                rights[at] = lefts[at] + (
                    widest[groups[at]] if groups is not parents else box.width
                )
            elif at:
                table_left = max(table_left, rights[parent] + needs[at])
        return lefts, rights, table_left

    def place(self, scene: Scene, x: float, y: float) -> None:
        theme, table, table_left = self._sheet.theme, self.table, x + self.table_left
        table.add_heading(scene, table_left, y)
        y += table.heading_height
        above: tuple[Item, float] | None = None
        marked: list[Line] = []
        for at, (item, box) in enumerate(zip(self._items, self._boxes, strict=True)):
            middle = y + self._middles[at]
            if at:
                line = self._branch(
                    scene,
                    at,
                    x,
                    y,
                    x + self._lefts[at]
                    if box
                    else table_left + 3 * (not item.folded and not item.marked) - 2 * item.marked,
                )
                (marked if item.marked else scene.lines).append(line)
            if box:
                box.place(scene, x + self._lefts[at], middle - box.height / 2)
                continue
            table.add_row(scene, item, table_left, middle)
            if above and not (item.marked or above[0].marked):
                between = (above[1] + middle - table.row_height(item) / 2) / 2
                rule_line(
                    scene, table_left + 15, table_left + table.width, between, theme.faint, 0.5
                )
            above = item, middle + table.row_height(item) / 2
        scene.lines += marked

    def _branch(self, scene: Scene, at: int, x: float, y: float, end: float) -> Line:
        """Add a branch's labels, and return its line."""
        parent, theme, bend = self._parents[at], self._sheet.theme, self._sheet.density.bend
        answer, missing, colour, width = self._labels[at]
        start, level, middle = (
            x + self._rights[parent],
            y + self._middles[parent],
            y + self._middles[at],
        )
        scene.texts += answer.at(
            start + self._run, middle - width / 2 - _CLEAR - answer.height, theme.text
        )
        if missing.lines:
            scene.texts += missing.at(
                start + self._run, middle + width / 2 + _CLEAR, theme.secondary
            )
        box_right = x + self._lefts[parent] + self._boxes[parent].width  # type: ignore[union-attr]
        curve = (start + bend * 0.75, level, start + bend * 0.25, middle, start + bend, middle)
        return Line(
            "MLCL", (box_right - 1, level, start, level, *curve, end, middle), colour, width
        )
