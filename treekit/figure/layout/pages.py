"""Continue a figure's folds on further pages, each under the conditions that lead to it."""

from collections import deque
from dataclasses import replace
from functools import partial

from treekit.errors import TreekitError
from treekit.figure.fonts import Ruler
from treekit.figure.layout.blocks import Block, stacked, text_block
from treekit.figure.layout.decisions import decisions
from treekit.figure.layout.fitting import (
    Fitted,
    Room,
    as_outline,
    as_tree,
    fold_to_fit,
)
from treekit.figure.layout.frame import MARGIN, notes
from treekit.figure.layout.legend import legend
from treekit.figure.layout.outline import outline, outline_sheet
from treekit.figure.layout.sheet import COMPACT, SMALL
from treekit.figure.options import Page
from treekit.figure.scene import Scene
from treekit.figure.view.items import Item, preorder
from treekit.figure.view.view import View

_GAP = 14.0
_CONDITIONS_SHOWN = 12

Conditions = list[str]


def paginate(view: View, ruler: Ruler, page: Page, first: Fitted) -> list[Scene]:
    """Return the first page and those that open its folds."""
    whole = Room.of(page)
    sheet = outline_sheet(view, ruler, whole.width)
    key = legend(sheet, replace(first.root, children=[]), whole.width)
    key = stacked(
        [key, notes(sheet, replace(first.root, children=[]), whole.width, on_page=True)], 3
    )
    room = Room(whole.width, whole.height - key.height - 2 * _GAP - 2 * SMALL)
    waiting = deque(_folds(view, first, []))
    pages: list[list[tuple[Item, Conditions]]] = []
    left = 0.0
    while waiting:
        stub, hidden, conditions = waiting.popleft()
        fitted = fold_to_fit(view, hidden, room, partial(_section, view, ruler, room, conditions))
        if not fitted.root.children:
            raise TreekitError("the page is too small to continue the tree on. Give a larger one.")
        if fitted.block.height > left:
            pages.append([])
            left = room.height
        left -= fitted.block.height + _GAP
        pages[-1].append((fitted.root, conditions))
        stub.page = len(pages) + 1
        waiting += _folds(view, fitted, conditions)
    # Now that the folds know their pages, everything is set again.
    blocks = [
        as_outline(view, ruler, first.root, whole)
        if view.can_be_outline
        else as_tree(view, ruler, first.root, COMPACT, whole)
    ]
    for number, sections in enumerate(pages, 2):
        heading = sheet.type.line(view.words.page.format(number, len(pages) + 1), SMALL)
        parts = [_section(view, ruler, room, conditions, root) for root, conditions in sections]
        blocks.append(stacked([text_block(heading, view.theme.secondary), *parts, key], _GAP))
    return [_on_sheet(block, page) for block in blocks]


def _on_sheet(block: Block, page: Page) -> Scene:
    """Place a block on a whole sheet of paper, inside its margins."""
    width, height = page.sheet or page[:2]
    scene = Scene(width / page.scale, height / page.scale, page.scale)
    left, top = (width - page.width) / 2, (height - page.height) / 2
    block.place(scene, left / page.scale + MARGIN, top / page.scale + MARGIN)
    return scene


def _folds(view: View, fitted: Fitted, above: Conditions) -> list[tuple[Item, Item, Conditions]]:
    """Return each fold, what it hides, and the conditions that lead there."""
    items, parents, _ = preorder(fitted.root)
    conditions = [above]
    for item, parent in zip(items[1:], parents[1:], strict=True):
        answer = f"{item.branch} {view.words.or_missing}" if item.or_missing else item.branch
        own = [view.words.condition.format(items[parent].question, answer)] * (
            item.node != items[parent].node
        )
        conditions.append([*conditions[parent], *own][-_CONDITIONS_SHOWN - 1 :])
    return [
        (item, fitted.hidden[item], path)
        for item, path in zip(items, conditions, strict=True)
        if item in fitted.hidden
    ]


def _section(view: View, ruler: Ruler, room: Room, conditions: Conditions, root: Item) -> Block:
    sheet, words = outline_sheet(view, ruler, room.width), view.words
    path = " → ".join(
        ["…"] * (len(conditions) > _CONDITIONS_SHOWN) + conditions[-_CONDITIONS_SHOWN:]
    )
    count = words.folded(root.rules)
    heading = sheet.type.wrapped(
        words.rules_where.format(count, path) if path else count, 9, room.width, True
    )
    body = decisions(sheet, root) if view.analysis else outline(sheet, root, room.width)
    return stacked(
        [
            text_block(heading, view.theme.text),
            body,
            notes(sheet, root, room.width, on_page=True, source=False),
        ],
        3,
    )
