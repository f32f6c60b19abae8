"""The box of a question."""

from treekit.figure.layout.charts import chart_block
from treekit.figure.layout.sheet import Block, Sheet
from treekit.figure.layout.typesetting import NOTHING
from treekit.figure.scene import Box, Scene
from treekit.figure.view.items import Item

_BAR_HEIGHT = 3.0


def question_box(sheet: Sheet, item: Item) -> Block:
    """Measure a box: the feature, its rows, and their classes as a bar or a chart."""
    view, density, theme = sheet.view, sheet.density, sheet.theme
    name, count = sheet.question(item), sheet.count(item) if density.roomy else NOTHING
    chart = chart_block(sheet, item) if sheet.charts else None
    bar = None if chart else view.outcomes.question_bar(item)
    below = chart.height + 2 if chart else _BAR_HEIGHT + 2.5 if bar else 0
    width = (
        max(name.width, count.width, chart.width if chart else density.bar if bar else 12)
        + 2 * density.pad
        + 2
    )
    height = name.height + count.height + below + 2 * density.pad

    def place(scene: Scene, x: float, y: float) -> None:
        outline = (theme.text, 1.25) if item.marked else (theme.edge, 0.75)
        scene.boxes.append(Box(x, y, width, height, theme.background, 4, *outline))
        middle, top = x + width / 2, y + density.pad
        scene.texts += name.at(middle, top, theme.text, 0.5)
        scene.texts += count.at(middle, top + name.height, theme.secondary, 0.5)
        top += name.height + count.height + 2
        if chart:
            chart.place(scene, middle - chart.width / 2, top)
        elif bar:
            sheet.bar(scene, bar, middle - density.bar / 2, top, density.bar, _BAR_HEIGHT)

    return Block(width, height, place)
