"""The textbook figure: boxes in rows, straight arrows, and a label in the middle of each."""

from itertools import accumulate

from treekit.figure.layout.down import centres_from_left, level_maxima
from treekit.figure.layout.sheet import Block, Sheet
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import CALLOUT_PAD, Box, Callout, Line, Scene
from treekit.figure.view.items import Item, preorder

_LEAST_DROP = 44.0
_GAP = 12.0
_CLEAR = 2.0


def classic_texts(sheet: Sheet, item: Item) -> tuple[Paragraph, Paragraph]:
    """Set the text of an item's box and of its branch. Nothing is shortened."""
    view, size = sheet.view, sheet.density.question + sheet.density.roomy
    text = item.question or "\n".join(
        filter(None, (outcome.text for outcome in view.outcomes.of(item)))
    )
    branch = f"{item.branch}\n{view.words.or_missing[:-1]}" if item.or_missing else item.branch
    # A very long text gets a wider box, so that it does not become a tower.
    widths = [max(sheet.density.name_width + 50, 12 * len(part) ** 0.5) for part in (text, branch)]
    return sheet.type.wrapped(text, size, widths[0], item.marked), sheet.type.wrapped(
        branch, max(size - 1, 8), widths[1], item.marked
    )


def classic(sheet: Sheet, root: Item) -> Block:
    """Measure the classic figure."""
    items, parents, levels = preorder(root)
    names, labels = zip(*(classic_texts(sheet, item) for item in items), strict=True)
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
