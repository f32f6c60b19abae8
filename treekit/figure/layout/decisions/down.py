"""From the top, on a tidy layout."""

import math
from itertools import accumulate

from treekit.figure.layout.blocks import Block
from treekit.figure.layout.decisions.stops import (
    CLEAR,
    GAP,
    HALF,
    add_label,
    branch_line,
    stops,
    value_ink,
)
from treekit.figure.layout.sheet import Sheet
from treekit.figure.layout.symbols import SYMBOL, add_strike, add_symbol
from treekit.figure.layout.tidy import centres_from_left, level_maxima
from treekit.figure.scene import Line, Scene
from treekit.figure.view.items import Item, preorder


def down(sheet: Sheet, root: Item) -> Block:
    """Measure the figure, with label, terms, symbol, name and value under each other."""
    (_, parents, levels), theme = preorder(root), sheet.theme
    nodes, drop = stops(sheet, root), 3 * sheet.density.bend
    widths = [max(SYMBOL, *(text.width for text in stop[1:5])) for stop in nodes]
    centres, width = centres_from_left(parents, widths, GAP + 2)
    ups = [stop.label.height + stop.terms.height + CLEAR for stop in nodes]
    downs = [SYMBOL + CLEAR + stop.name.height + stop.value.height for stop in nodes]
    above, below = level_maxima(levels, ups), level_maxima(levels, downs)
    steps = (down + drop + up for down, up in zip(below, above[1:], strict=False))
    tops = list(accumulate(steps, initial=above[0]))

    def place(scene: Scene, x: float, y: float) -> None:
        followed: list[Line] = []
        for at, stop in enumerate(nodes):
            centre, top, parent = x + centres[at], y + tops[levels[at]], parents[at]
            add_label(sheet, scene, stop, centre, top - ups[at], 0.5)
            scene.texts += stop.terms.at(
                centre, top - CLEAR - stop.terms.height, theme.secondary, 0.5
            )
            add_symbol(sheet, scene, stop.kind, centre, top + HALF, top_down=True)
            under = top + SYMBOL + CLEAR
            scene.texts += stop.name.at(centre, under, theme.text, 0.5)
            scene.texts += stop.value.at(
                centre, under + stop.name.height, value_ink(sheet, stop), 0.5
            )
            if not at:
                continue
            stem, high = x + centres[parent], y + tops[levels[parent]]
            fork, low = high + below[levels[parent]] + 3, top - above[levels[at]] - 5
            way = (
                stem,
                high + downs[parent] + 1,
                stem,
                fork,
                centre,
                low,
                centre,
                top - ups[at] - 1,
            )
            (followed if stop.followed else scene.lines).append(branch_line(sheet, stop, way))
            if stop.rejected:
                middle = (0.3 * stem + 0.7 * centre, 0.3 * fork + 0.7 * low)
                add_strike(sheet, scene, *middle, math.atan2(low - fork, centre - stem))
        scene.lines += followed

    return Block(width, tops[-1] + below[-1], place)
