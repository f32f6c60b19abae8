"""Top-down, on a tidy layout, with each rule as a card."""

from itertools import accumulate

import numpy as np

from treekit.figure.layout.blocks import Block
from treekit.figure.layout.cards import Cards
from treekit.figure.layout.questions import Questions
from treekit.figure.layout.sheet import Sheet
from treekit.figure.layout.tidy import centres_from_left, level_maxima
from treekit.figure.scene import Scene
from treekit.figure.view.items import Item, preorder


def down(sheet: Sheet, root: Item) -> Block:
    """Measure a tree that is read from the top. Each answer stands above the box it leads to."""
    items, parents, levels = preorder(root)
    theme, drop = sheet.theme, sheet.density.bend * 2
    asks = np.array([bool(item.children) for item in items])
    questions = Questions(sheet, [item for item in items if item.children])
    cards = Cards(sheet, [item for item in items if not item.children])
    widths, heights = np.empty((2, len(items)))
    widths[asks], widths[~asks] = questions.widths, cards.widths
    heights[asks], heights[~asks] = questions.heights, cards.heights
    answers, missing = sheet.answers(items), sheet.or_missing(items)
    room = np.max([widths, answers.widths, missing.widths], axis=0).tolist()
    places, width = centres_from_left(parents, room, sheet.density.pad * 2)
    labels = answers.heights + missing.heights + 2
    above, tall = level_maxima(levels, labels.tolist()), level_maxima(levels, heights.tolist())
    steps = (height + drop + label for height, label in zip(tall, above[1:], strict=False))
    rows = np.array(list(accumulate(steps, initial=0.0)))

    def place(scene: Scene, x: float, y: float) -> None:
        centres, tops = x + np.array(places), y + rows[levels]
        questions.place(scene, (centres - widths / 2)[asks], tops[asks])
        cards.place(scene, (centres - widths / 2)[~asks], tops[~asks])
        answers.place(scene, centres, tops - labels + 1, theme.text, 0.5)
        missing.place(scene, centres, tops - labels + 1 + answers.heights, theme.secondary, 0.5)
        starts, highs = centres[parents], (tops + np.array(tall)[levels])[parents]
        stem = (starts, (tops + heights - 1)[parents], starts, highs)
        curve = (starts, highs + drop * 0.7, centres, highs + drop * 0.2, centres, highs + drop - 1)
        points = (*stem, *curve, centres, tops - labels)
        sheet.add_branches(scene, items, "MLCL", points, sheet.strokes(items))

    return Block(width, rows.item(-1) + tall[-1], place)
