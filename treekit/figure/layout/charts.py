"""The small chart of the data inside a question's box."""

import numpy as np

from treekit.figure.layout.blocks import Block
from treekit.figure.layout.marks import add_patches
from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import LEADING, Line, Scene
from treekit.figure.view.charts import CategoryChart, NumberChart, chart
from treekit.figure.view.items import Item

_POINTER = 4.0
_DOT = 2.2


def chart_block(sheet: Sheet, item: Item) -> Block | None:
    """Measure the chart of a question, if it has one."""
    found = chart(sheet.view, item)
    if found is None:
        return None
    width, height = (96.0, 34.0) if sheet.density.roomy else (54.0, 20.0)
    if isinstance(found, CategoryChart):
        return _categories(sheet, found, width)
    return _numbers(sheet, found, width, height)


def _add_all(
    sheet: Sheet, scene: Scene, patches: list[tuple[str, float, float, float, float]]
) -> None:
    if patches:
        colours, *sides = zip(*patches, strict=True)
        add_patches(sheet, scene, list(colours), *np.array(sides))


def _categories(sheet: Sheet, found: CategoryChart, width: float) -> Block:
    names = [sheet.type.name(name, SMALL, 44) for name, _ in found.bars]
    indent = max(name.width for name in names) + 3
    length = max(width - indent, 24)

    def place(scene: Scene, x: float, y: float) -> None:
        patches = []
        for name, (_, bar) in zip(names, found.bars, strict=True):
            scene.texts += name.at(x + indent - 3, y, sheet.theme.secondary, 1)
            left = x + indent
            for colour, share in bar:
                if share:
                    patches.append((colour, left, y + name.height / 2 - 3, share * length, 6.0))
                left += share * length
            y += name.height
        _add_all(sheet, scene, patches)

    return Block(indent + length, sum(name.height for name in names), place)


def _numbers(sheet: Sheet, found: NumberChart, width: float, height: float) -> Block:
    theme = sheet.theme
    labels = [(at, sheet.type.line(text, SMALL, True), theme.text) for at, text in found.cuts]
    labels += [(at, sheet.type.line(text, SMALL), theme.secondary) for at, text in found.ends]
    width = max([width, *(label.width for _, label, _ in labels)])

    def place(scene: Scene, x: float, y: float) -> None:
        base, patches = y + height, []
        for left, right, stack in found.bins:
            top, span = base, (right - left) * width
            for colour, share in stack:
                top -= share * height
                start = x + left * width + span * 0.08
                patches.append((colour, start, top, span * 0.84, share * height))
        _add_all(sheet, scene, patches)
        across, ups = np.reshape(found.points, (-1, 2)).T
        corner = (x + across * (width - _DOT), base - _DOT - ups * (height - _DOT))
        scene.boxes.add(len(ups), *corner, _DOT, _DOT, theme.classes[0], _DOT / 2)
        for left, right, up in found.means:
            level = base - _DOT / 2 - up * (height - _DOT)
            scene.marks.append(
                Line(
                    "ML", (x + left * width, level, x + right * width, level), theme.classes[1], 1.5
                )
            )
        scene.marks.append(Line("ML", (x, base, x + width, base), theme.edge, 0.5))
        for at, _ in found.cuts:
            tip = x + at * width
            scene.marks.append(Line("ML", (tip, y, tip, base), theme.text, 0.6))
            corners = (tip, base, tip + 2.5, base + _POINTER, tip - 2.5, base + _POINTER)
            scene.marks.append(Line("MLL", corners, theme.text, 0))
        _axis_labels(scene, labels, x, base + _POINTER, width)

    return Block(width, height + _POINTER + LEADING * SMALL, place)


def _axis_labels(
    scene: Scene, labels: list[tuple[float, Paragraph, str]], x: float, y: float, width: float
) -> None:
    """Add those labels that are clear of the ones before them."""
    taken: list[tuple[float, float]] = []
    for at, label, colour in labels:
        left = min(max(at * width - label.width / 2, 0), width - label.width)
        if all(left > end + 3 or left + label.width < start - 3 for start, end in taken):
            taken.append((left, left + label.width))
            scene.texts += label.at(x + left, y, colour)
