"""An indented outline with one row for each branch, for trees too wide for their page."""

import numpy as np

from treekit.figure.fonts import Ruler
from treekit.figure.layout.blocks import Block
from treekit.figure.layout.sheet import COMPACT, SMALL, Sheet
from treekit.figure.layout.table import Table
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import Line, Scene
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.view import View

ROW = 14.0
_INDENT, _LEAST_INDENT = 12.0, 6.0
_LEAST_TEXT = 110.0
_BEFORE_TABLE = 14.0
#: About what the columns of one output take, with its bars or dots.
_OUTPUT = 105.0


def outline_sheet(view: View, ruler: Ruler, width: float) -> Sheet:
    """Return a sheet for outlines. Several outputs have bars or dots only if there is room."""
    outputs = len(view.tree.outputs)
    spreads = outputs == 1 or outputs * _OUTPUT + _LEAST_TEXT <= width
    return Sheet(view, ruler, COMPACT, is_outline=True, spreads=spreads)


def outline(sheet: Sheet, root: Item, width: float) -> Block:
    """Measure an outline, wrapping its conditions to stay within a width if it can."""
    items, parents, levels = preorder(root)
    theme, shown = sheet.theme, range(bool(root.children), len(items))
    table = _table(sheet, items[shown.start :], width)
    room = width - table.width - _BEFORE_TABLE
    indent = max(_LEAST_INDENT, min(_INDENT, (room - _LEAST_TEXT) / max(*levels, 1)))
    texts = {
        at: _condition(sheet, items[parents[at]], items[at], room - levels[at] * indent)
        for at in shown
        if at
    }
    ends = {
        at: levels[at] * indent + sum(part.width for part in parts) + 3
        for at, parts in texts.items()
    }
    heights = [
        max(ROW, own + 3, *(part.height + 3 for part in texts.get(at, ())))
        for at, own in zip(shown, table.heights.tolist(), strict=True)
    ]
    table_left = max(ends.values(), default=-_BEFORE_TABLE) + _BEFORE_TABLE - 3

    def place(scene: Scene, x: float, y: float) -> None:
        table.add_heading(scene, x + table_left, y)
        y += table.heading_height
        table.add_rows(scene, x + table_left, y + np.cumsum(heights) - np.divide(heights, 2))
        bottoms, marked = {0: y}, []
        for at, height in zip(shown, heights, strict=True):
            item, middle = items[at], y + height / 2
            y += height
            bottoms[at] = y - 1
            if not at:
                continue
            left = x + levels[at] * indent
            _add_condition(sheet, scene, texts[at], left, middle)
            stem = left - indent + 2
            elbow = (stem, bottoms[parents[at]], stem, middle, left - 2, middle)
            if item.marked:
                marked.append(Line("MLL", elbow, theme.text, 2))
            else:
                scene.lines.append(Line("MLL", elbow, theme.edge, 0.75))
            if not item.children:
                leader = (x + ends[at] + 3, middle, x + table_left - 3, middle)
                scene.lines.append(
                    Line("ML", leader, *((theme.text, 2) if item.marked else (theme.faint, 0.75)))
                )
        scene.lines += marked

    return Block(table_left + table.width, table.heading_height + sum(heights), place)


def _table(sheet: Sheet, items: list[Item], width: float) -> Table:
    """Measure the table, with each note beside its prediction if that leaves room."""
    table = Table(sheet, items, inline_notes=True)
    return table if width - table.width >= _LEAST_TEXT + 50 else Table(sheet, items)


def _add_condition(
    sheet: Sheet, scene: Scene, texts: tuple[Paragraph, Paragraph], left: float, middle: float
) -> None:
    for text in texts:
        scene.texts += text.at(left, middle - text.height / 2, sheet.theme.text)
        left += text.width + 3 * bool(text.lines)


def _condition(sheet: Sheet, parent: Item, item: Item, width: float) -> tuple[Paragraph, Paragraph]:
    """Set the feature and its answer side by side, sharing a width."""
    words, setter = sheet.view.words, sheet.type
    name = words.condition.format(parent.question, "").strip()
    answer = f"{item.branch} {words.or_missing_noted}" if item.or_missing else item.branch
    width = max(width, _LEAST_TEXT * 0.6) - 3
    share = max(width / 2, width - setter.ruler.width(answer, SMALL, item.marked))
    first = setter.name(name, SMALL, share, True, stretch=1)
    return first, setter.name(
        answer, SMALL, width - first.width + 0.01, item.marked, item.branch_in_full, stretch=1
    )
