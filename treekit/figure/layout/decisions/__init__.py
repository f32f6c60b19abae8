"""The standard figure of decision analysis."""

from treekit.figure.layout.blocks import Block
from treekit.figure.layout.decisions.across import across
from treekit.figure.layout.decisions.down import down
from treekit.figure.layout.sheet import Sheet
from treekit.figure.view.items import Item


def decisions(sheet: Sheet, root: Item) -> Block:
    """Measure the figure, in the direction asked for."""
    return (down if sheet.view.options.top_down else across)(sheet, root)
