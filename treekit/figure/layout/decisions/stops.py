"""The text and the line of each node, which both directions share."""

from typing import NamedTuple

from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.layout.symbols import FOLLOWED_WIDTH, SYMBOL
from treekit.figure.layout.typesetting import NOTHING, Paragraph
from treekit.figure.scene import Line, Scene
from treekit.figure.view.items import Item, preorder
from treekit.model.parts import Kind

HALF = SYMBOL / 2
CLEAR = 2.0
GAP = 8.0


class Stop(NamedTuple):
    """A node and the branch into it, set in type."""

    kind: Kind
    label: Paragraph
    terms: Paragraph
    name: Paragraph
    value: Paragraph
    #: Of an end or a fold: the chance of coming there under the best policy.
    chance: Paragraph
    followed: bool
    rejected: bool


def stops(sheet: Sheet, root: Item) -> list[Stop]:
    """Set the text of each item, in preorder."""
    return [_stop(sheet, item, has_branch=item is not root) for item in preorder(root)[0]]


def _stop(sheet: Sheet, item: Item, *, has_branch: bool) -> Stop:
    analysis, words = sheet.view.analysis, sheet.view.words
    assert analysis
    setter, density, node = sheet.type, sheet.density, item.node
    name, width = analysis.name(node), density.name_width + 10
    if item.folded:
        folded = words.folded(item.rules)
        name = f"{folded}\n{words.see_page.format(item.page)}" if item.page else folded
    if item.children:
        named = setter.name(name, density.question, width, True)
    else:
        named = setter.name(name, SMALL, 100)
    label, terms, value = analysis.label(node), analysis.terms(node), analysis.value(node)
    if item.pooled and has_branch:
        label, terms, value = item.branch, analysis.pooled_terms(item), ""
    return Stop(
        analysis.kinds[node],
        setter.name(label * has_branch, density.answer, width),
        setter.line(terms * (has_branch or not (node or item.pooled)), SMALL),
        named,
        setter.line(value, density.prediction, True),
        NOTHING if item.children else setter.line(analysis.chance(item), density.answer),
        item.marked,
        has_branch and analysis.is_rejected(item),
    )


def branch_line(sheet: Sheet, stop: Stop, points: tuple[float, ...]) -> Line:
    """Return the line through some points, heavy if the best policy takes it."""
    theme = sheet.theme
    stroke = (theme.text, FOLLOWED_WIDTH) if stop.followed else (theme.edge, 0.9)
    return Line("M" + "L" * (len(points) // 2 - 1), points, *stroke)


def add_label(sheet: Sheet, scene: Scene, stop: Stop, x: float, top: float, align: float) -> None:
    """Add a branch's name, with a line through it if it is rejected."""
    colour = sheet.theme.secondary if stop.rejected else sheet.theme.text
    for text in stop.label.at(x, top, colour, align):
        scene.texts.append(text)
        if stop.rejected:
            left, y = x - text.width * align, text.baseline - 0.3 * text.size
            scene.marks.append(Line("ML", (left, y, left + text.width, y), colour, 0.6))


def value_ink(sheet: Sheet, stop: Stop) -> str:
    """Return the colour of a value, which is grey off the best policy."""
    return sheet.theme.text if stop.followed else sheet.theme.secondary
