"""Top-down, on a tidy layout, with each rule as a card."""

from itertools import accumulate

from treekit.figure.layout.marks import BAR_HEIGHT, DISC, add_disc, add_spread, disc_width
from treekit.figure.layout.questions import question_box
from treekit.figure.layout.sheet import Block, Sheet
from treekit.figure.layout.tidy import tidy
from treekit.figure.scene import Box, Line, Scene
from treekit.figure.view.items import Item, preorder


def centres_from_left(
    parents: list[int], widths: list[float], gap: float
) -> tuple[list[float], float]:
    """Return each box's centre measured from the left edge, and the total width."""
    centres = tidy(parents, widths, gap)
    left = min(centre - width / 2 for centre, width in zip(centres, widths, strict=True))
    right = max(centre + width / 2 for centre, width in zip(centres, widths, strict=True))
    return [centre - left for centre in centres], right - left


def level_maxima(levels: list[int], values: list[float]) -> list[float]:
    """Return the largest value on each level."""
    maxima = [0.0] * (max(levels) + 1)
    for level, value in zip(levels, values, strict=True):
        maxima[level] = max(maxima[level], value)
    return maxima


def down(sheet: Sheet, root: Item) -> Block:
    """Measure a tree that is read from the top. Each answer stands above the box it leads to."""
    items, parents, levels = preorder(root)
    theme, drop, disc = sheet.theme, sheet.density.bend * 2, disc_width(sheet)
    boxes = [
        question_box(sheet, item) if item.children else _card(sheet, item, disc) for item in items
    ]
    labels = [(sheet.answer(item), sheet.or_missing(item)) for item in items]
    widths = [
        max(box.width, answer.width, missing.width)
        for box, (answer, missing) in zip(boxes, labels, strict=True)
    ]
    centres, width = centres_from_left(parents, widths, sheet.density.pad * 2)
    label_heights = [answer.height + missing.height + 2 for answer, missing in labels]
    above, tall = (
        level_maxima(levels, label_heights),
        level_maxima(levels, [box.height for box in boxes]),
    )
    tops = list(
        accumulate(
            (height + drop + label for height, label in zip(tall, above[1:], strict=False)),
            initial=0.0,
        )
    )

    def place(scene: Scene, x: float, y: float) -> None:
        marked: list[Line] = []
        for at, (item, box, (answer, missing)) in enumerate(zip(items, boxes, labels, strict=True)):
            centre, top = x + centres[at], y + tops[levels[at]]
            box.place(scene, centre - box.width / 2, top)
            if not at:
                continue
            label_top, parent = top - label_heights[at], parents[at]
            scene.texts += answer.at(centre, label_top + 1, theme.text, 0.5)
            scene.texts += missing.at(centre, label_top + 1 + answer.height, theme.secondary, 0.5)
            start, row_top = x + centres[parent], y + tops[levels[parent]]
            high = row_top + tall[levels[parent]]
            stem = (start, row_top + boxes[parent].height - 1, start, high)
            curve = (start, high + drop * 0.7, centre, high + drop * 0.2, centre, high + drop - 1)
            line = Line("MLCL", (*stem, *curve, centre, label_top), *sheet.stroke(item))
            (marked if item.marked else scene.lines).append(line)
        scene.lines += marked

    return Block(width, tops[-1] + tall[-1], place)


def _card(sheet: Sheet, item: Item, disc: float) -> Block:
    """Measure a rule or a fold: its number and, for each output, what the table would show."""
    theme, pad = sheet.theme, sheet.density.pad
    cells = sheet.cells(item)
    count = sheet.count(item)
    spread = sheet.density.bar * (1.4 if sheet.view.outcomes.axes else 1)
    spreads = [
        (spread + (c.percent.width and c.percent.width + 3))
        * bool(c.outcome.bar or c.outcome.dot is not None)
        for c in cells
    ]
    heads = [max(cell.prediction.height, DISC) for cell in cells]
    head_width = disc + 3 + max(cell.prediction.width for cell in cells)
    width = max(head_width, count.width, *spreads, *(cell.note.width for cell in cells)) + 2 * pad
    spread_height = BAR_HEIGHT + 4
    height = (
        sum(heads)
        + spread_height * sum(map(bool, spreads))
        + sum(c.note.height for c in cells)
        + count.height
        + 2 * pad
    )

    def place(scene: Scene, x: float, y: float) -> None:
        outline = (theme.text, 1.25) if item.marked else (theme.faint, 1.0)
        scene.boxes.append(Box(x, y, width, height, theme.background, 4, *outline))
        centre, y = x + width / 2, y + pad
        add_disc(
            sheet,
            scene,
            item,
            cells[0].outcome.colour,
            centre - head_width / 2,
            y + heads[0] / 2,
            disc,
        )
        for output, (cell, head, length) in enumerate(zip(cells, heads, spreads, strict=True)):
            left = centre - head_width / 2 + disc + 3
            scene.texts += cell.prediction.at(
                left, y + (head - cell.prediction.height) / 2, theme.text
            )
            y += head
            if length:
                middle = y + spread_height / 2 + 0.5
                add_spread(sheet, scene, cell.outcome, output, centre - length / 2, middle, spread)
                scene.texts += cell.percent.at(
                    centre + length / 2, middle - cell.percent.height / 2, theme.text, 1
                )
                y += spread_height
            scene.texts += cell.note.at(centre, y, theme.secondary, 0.5)
            y += cell.note.height
        scene.texts += count.at(centre, y, theme.secondary, 0.5)

    return Block(width, height, place)
