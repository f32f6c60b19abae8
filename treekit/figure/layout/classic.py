"""The textbook figure: boxes in rows, straight arrows, and a label in the middle of each."""

from collections.abc import Sequence
from itertools import accumulate

from treekit.figure.layout.blocks import Block
from treekit.figure.layout.columns import Column
from treekit.figure.layout.sheet import Sheet
from treekit.figure.layout.tidy import centres_from_left, level_maxima
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import CALLOUT_PAD, Box, Callout, Line, Scene
from treekit.figure.view.items import Item, preorder

_LEAST_DROP = 44.0
_GAP = 12.0
_CLEAR = 2.0


def classic_texts(sheet: Sheet, items: Sequence[Item]) -> tuple[Column, Column]:
    """Set the texts of the boxes and of the branches. Nothing is shortened."""
    view, size = sheet.view, sheet.density.question + sheet.density.roomy
    names = [item.question or view.outcomes.text(item, "\n") for item in items]
    missing = f"\n{view.words.or_missing}"
    branches = [item.branch + missing if item.or_missing else item.branch for item in items]
    columns = Column(sheet.type, names, size), Column(sheet.type, branches, max(size - 1, 8))
    marked, usual = (
        [at for at, item in enumerate(items) if item.marked],
        sheet.density.name_width + 50,
    )
    for column in columns:
        for at in {*column.over(usual), *marked}:
            # A very long text gets a wider box, so that it does not become a tower.
            text, width = column.texts[at], max(usual, 12 * len(column.texts[at]) ** 0.5)
            column.special[at] = sheet.type.wrapped(text, column.size, width, items[at].marked)
    return columns


def classic(sheet: Sheet, root: Item) -> Block:
    """Measure the classic figure."""
    items, parents, levels = preorder(root)
    names, labels = (
        tuple(map(column.__getitem__, range(len(items)))) for column in classic_texts(sheet, items)
    )
    pad, theme = CALLOUT_PAD * names[0].size, sheet.theme
    # Halfway down the arrows, neighbours are at least half as far apart as their boxes.
    widths = [
        max(name.width + 3 * pad, 2 * (label.width + 3 * _CLEAR))
        for name, label in zip(names, labels, strict=True)
    ]
    centres, width = centres_from_left(parents, widths, _GAP)
    heights = [name.height + 2 * pad for name in names]
    tall, drops = level_maxima(levels, heights), _drops(parents, levels, centres, labels)
    tops = list(accumulate(map(sum, zip(tall, drops[1:], strict=False)), initial=pad / 2))

    def place(scene: Scene, x: float, y: float) -> None:
        for at, (item, name, label) in enumerate(zip(items, names, labels, strict=True)):
            centre, top, level = x + centres[at], y + tops[levels[at]], levels[at]
            start = (x + centres[parents[at]], top - drops[level]) if at else None
            lines = tuple(name.at(centre, top + pad, theme.text, 0.5))
            box = (centre, top, name.width + 2 * pad, heights[at])
            scene.callouts.append(Callout(*box, lines, not item.children, start, item.marked))
            if item.children and heights[at] < tall[level]:
                stem = (centre, top + heights[at] - 2, centre, top + tall[level])
                scene.lines.append(Line("ML", stem, theme.text, 2 if item.marked else 1))
            if start and label.lines:
                middle, label_top = (start[0] + centre) / 2, top - (drops[level] + label.height) / 2
                scene.boxes.append(
                    Box(
                        middle - label.width / 2 - 1,
                        label_top,
                        label.width + 2,
                        label.height,
                        theme.background,
                    )
                )
                scene.texts += label.at(middle, label_top, theme.text, 0.5)

    return Block(width, tops[-1] + tall[-1] + pad / 2, place)


def _drops(
    parents: list[int], levels: list[int], centres: list[float], labels: tuple[Paragraph, ...]
) -> list[float]:
    """Return the height of each level's arrows: enough that none touches a neighbour's label."""
    drops = [_LEAST_DROP] * (max(levels) + 1)
    previous: dict[int, int] = {}
    for at in range(1, len(parents)):
        level = levels[at]
        drops[level] = max(
            drops[level], labels[at].height + 30, abs(centres[at] - centres[parents[at]]) / 6
        )
        if (before := previous.get(level)) is not None:
            apart = (
                centres[at] + centres[parents[at]] - centres[before] - centres[parents[before]]
            ) / 2
            for own, other in ((at, before), (before, at)):
                slack = apart - labels[own].width / 2 - _CLEAR
                slant = abs(centres[other] - centres[parents[other]])
                drops[level] = max(
                    drops[level], (labels[own].height + _CLEAR) * slant / (2 * slack)
                )
        previous[level] = at
    return drops
