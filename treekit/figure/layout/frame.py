"""Put the title above a tree, and the legend and footnotes below it."""

from treekit.figure.layout.blocks import Block, stacked, text_block
from treekit.figure.layout.legend import legend
from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.view import captions
from treekit.figure.view.items import Item

MARGIN = 5.0
_NARROWEST_TEXT = 300.0
_WIDEST_TEXT = 640.0
#: On a page, a footnote is cut to this many characters, or it could leave no room for the tree.
_LONGEST_FOOTNOTE = 300


def framed(sheet: Sheet, root: Item, body: Block, start: str, room: float | None) -> Block:
    """Add a tree's captions. `start` says how to read it; `room` is the page's width."""
    view, theme, wrapped = sheet.view, sheet.theme, sheet.type.wrapped
    width = room or min(max(body.width, _NARROWEST_TEXT), _WIDEST_TEXT)
    path, size = "" if view.is_classic else captions.path_sentence(view), sheet.density.answer
    head = [
        text_block(wrapped(view.title, 13, width, True), theme.text),
        text_block(wrapped(captions.subtitle(view, root, start), size, width), theme.secondary),
        text_block(wrapped(path, size, width, True), theme.text),
    ]
    if view.is_classic:
        return stacked([stacked(head, 3), body], 10)
    foot = [legend(sheet, root, width), notes(sheet, root, width, on_page=room is not None)]
    return stacked([stacked(head, 3), body, stacked(foot, 3)], 10 if sheet.density.roomy else 6)


def notes(sheet: Sheet, root: Item, width: float, *, on_page: bool, source: bool = True) -> Block:
    """Set the footnotes, and say which data was counted."""
    view = sheet.view
    texts = []
    for text, number in sheet.type.footnotes.items():
        cut = on_page and len(text) > _LONGEST_FOOTNOTE
        texts.append(
            f"[{number}] {' '.join((text[:_LONGEST_FOOTNOTE] + '…' if cut else text).split())}"
        )
    texts.append((captions.notes if source else captions.missing_note)(view, root))
    return stacked(
        [
            text_block(sheet.type.wrapped(text, SMALL, width), sheet.theme.secondary)
            for text in texts
        ],
        1,
    )
