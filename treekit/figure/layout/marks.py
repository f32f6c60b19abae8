"""The marks that go with a rule: its numbered disc, and its bar or its dot on an axis."""

from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.scene import Box, Line, Scene, Text
from treekit.figure.view.colours import PALE, ink_on
from treekit.figure.view.items import Item
from treekit.figure.view.outcomes import Outcome

DISC = 12.0
BAR_HEIGHT = 8.0
_DOT = 3.0


def disc_width(sheet: Sheet) -> float:
    """Return a width that holds the highest rule number."""
    return max(DISC, sheet.type.ruler.width(str(sheet.view.tree.leaf_count), SMALL, True) + 4)


def add_disc(
    sheet: Sheet, scene: Scene, item: Item, colour: str, x: float, middle: float, width: float
) -> None:
    """Add a rule's number on its colour or, for a fold, a stack of cards."""
    theme, top = sheet.theme, middle - DISC / 2
    if item.folded:
        for step in (3, 1.5, 0):
            scene.boxes.append(
                Box(
                    x + step,
                    top + 3 - step,
                    width - 3,
                    DISC - 3,
                    theme.background,
                    1.5,
                    theme.secondary,
                )
            )
        return
    outline = theme.edge if colour == PALE or sheet.view.outcomes.axes else None
    scene.boxes.append(Box(x, top, width, DISC, colour, DISC / 2, outline, 0.5))
    number = str(item.rule)
    measured = sheet.type.ruler.width(number, SMALL, True)
    scene.texts.append(
        Text(
            x + width / 2, middle + 0.36 * SMALL, number, SMALL, True, ink_on(colour), measured, 0.5
        )
    )


def add_spread(
    sheet: Sheet, scene: Scene, outcome: Outcome, output: int, x: float, middle: float, width: float
) -> None:
    """Add the bar of a row's classes, or the dot of its number."""
    theme = sheet.theme
    if outcome.bar:
        sheet.bar(scene, outcome.bar, x, middle - BAR_HEIGHT / 2, width, BAR_HEIGHT)
    if outcome.dot is None:
        return
    axis, start, length = sheet.view.outcomes.axes[output], x + _DOT, width - 2 * _DOT
    scene.boxes.append(Box(x, middle - 0.25, width, 0.5, theme.edge))
    if outcome.band:
        low, high = outcome.band
        scene.boxes.append(
            Box(
                start + low * length,
                middle - 2.5,
                (high - low) * length,
                5,
                theme.faint,
                0,
                theme.edge,
                0.4,
            )
        )
    if axis.mean is not None:
        scene.boxes.append(
            Box(start + axis.place(axis.mean) * length - 0.4, middle - 5, 0.8, 10, theme.secondary)
        )
    corner = (start + outcome.dot * length - _DOT, middle - _DOT)
    scene.boxes.append(Box(*corner, 2 * _DOT, 2 * _DOT, outcome.colour, _DOT, theme.text, 0.5))


def rule_line(scene: Scene, left: float, right: float, y: float, colour: str, width: float) -> None:
    """Add a horizontal line."""
    scene.lines.append(Line("ML", (left, y, right, y), colour, width))
