"""Put the title above a tree, and the legend and footnotes below it."""

from collections.abc import Sequence

from treekit.figure.layout.marks import add_patches
from treekit.figure.layout.sheet import SMALL, Block, Sheet
from treekit.figure.layout.symbols import FOLLOWED_WIDTH, SYMBOL, add_strike, add_symbol
from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.scene import Line, Scene
from treekit.figure.view import captions
from treekit.figure.view.items import Item
from treekit.figure.view.wording import visible
from treekit.model.parts import Kind

MARGIN = 5.0
_NARROWEST_TEXT = 300.0
_WIDEST_TEXT = 640.0
_SWATCH = 8.0
_WEDGE = 22.0
#: On a page, a footnote is cut to this many characters, or it could leave no room for the tree.
_LONGEST_FOOTNOTE = 300


def stacked(blocks: Sequence[Block], gap: float) -> Block:
    """Put blocks under each other."""
    blocks = [block for block in blocks if block.height]

    def place(scene: Scene, x: float, y: float) -> None:
        for block in blocks:
            block.place(scene, x, y)
            y += block.height + gap

    height = sum(block.height + gap for block in blocks) - gap * bool(blocks)
    return Block(max((block.width for block in blocks), default=0), height, place)


def text_block(paragraph: Paragraph, colour: str) -> Block:
    """Make a block of a paragraph."""

    def place(scene: Scene, x: float, y: float) -> None:
        scene.texts += paragraph.at(x, y, colour)

    return Block(paragraph.width, paragraph.height, place)


def framed(sheet: Sheet, root: Item, body: Block, start: str, room: float | None) -> Block:
    """Add a tree's captions. `start` says how to read it; `room` is the page's width."""
    view, theme, wrapped = sheet.view, sheet.theme, sheet.type.wrapped
    width = min(max(body.width, _NARROWEST_TEXT), room or _WIDEST_TEXT)
    title = visible(view.options.title) if view.options.title else ""
    head = [
        text_block(wrapped(title, 13, width, True), theme.text),
        text_block(
            wrapped(captions.subtitle(view, root, start), sheet.density.answer, width),
            theme.secondary,
        ),
        text_block(
            wrapped(
                "" if view.is_classic else captions.path_sentence(view),
                sheet.density.answer,
                width,
                True,
            ),
            theme.text,
        ),
    ]
    if view.is_classic:
        return stacked([stacked(head, 3), body], 10)
    foot = [legend(sheet, root, width), notes(sheet, root, width, on_page=room is not None)]
    return stacked([stacked(head, 3), body, stacked(foot, 3)], 10 if sheet.density.roomy else 6)


def legend(sheet: Sheet, root: Item, width: float) -> Block:
    """Explain the colours, the line widths and the marks, in as few lines as fit."""
    view, words = sheet.view, sheet.view.words
    entries = [_swatch(sheet, colour, name, width) for colour, name in captions.swatches(view)]
    entries += _signs(sheet)
    if sheet.lines_show_rows and root.children and (thickness := captions.thickness(view)):
        entries.append(_wedge(sheet, thickness, width))
    texts = [captions.marks(view, drawn=sheet.spreads)]
    if view.evidence and root.children:
        scatter = view.outcomes.axes and view.evidence.actual is not None
        texts.append(
            words.no_charts if not sheet.charts else words.scatters if scatter else words.charts
        )
    entries += [
        text_block(sheet.type.wrapped(text, SMALL, width), sheet.theme.secondary)
        for text in texts
        if text
    ]
    return _flowed(entries, width)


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


def _swatch(sheet: Sheet, colour: str, name: str, width: float) -> Block:
    label = sheet.type.name(name, SMALL, min(width - _SWATCH - 3, 160), stretch=1)

    def place(scene: Scene, x: float, y: float) -> None:
        add_patches(sheet, scene, [colour], x, y + 0.8, _SWATCH, _SWATCH)
        scene.texts += label.at(x + _SWATCH + 3, y, sheet.theme.text)

    return Block(_SWATCH + 3 + label.width, label.height, place)


def _signs(sheet: Sheet) -> list[Block]:
    """Explain the shapes and lines of decision analysis that the tree has."""
    analysis, words, theme = sheet.view.analysis, sheet.view.words, sheet.theme
    if analysis is None:
        return []

    def sign(text: str, kind: Kind | None) -> Block:
        label, room = sheet.type.line(text, SMALL), SYMBOL if kind is not None else _WEDGE

        def place(scene: Scene, x: float, y: float) -> None:
            middle, is_struck = y + SYMBOL / 2, text == words.rejected
            scene.texts += label.at(x + room + 3, middle - label.height / 2, theme.text)
            if kind is not None:
                add_symbol(sheet, scene, kind, x + room / 2, middle, top_down=top_down)
                return
            stroke = (theme.edge, 0.9) if is_struck else (theme.text, FOLLOWED_WIDTH)
            scene.lines.append(Line("ML", (x, middle, x + room, middle), *stroke))
            if is_struck:
                add_strike(sheet, scene, x + room / 2, middle)

        return Block(room + 3 + label.width, SYMBOL, place)

    kinds, top_down = set(analysis.kinds), sheet.view.options.top_down
    shapes = [sign(name, kind) for kind, name in analysis.kind_names.items() if kind in kinds]
    lines = [words.followed] * (Kind.DECISION in kinds)
    lines += [words.rejected] * any(analysis.solution.rejected)
    return [*shapes, *(sign(text, None) for text in lines)]


def _wedge(sheet: Sheet, text: str, width: float) -> Block:
    label = sheet.type.wrapped(text, SMALL, width - _WEDGE - 4)

    def place(scene: Scene, x: float, y: float) -> None:
        corners = (x, y + 4.4, x + _WEDGE, y + 1.8, x + _WEDGE, y + 7.8, x, y + 5.2)
        scene.marks.append(Line("MLLL", corners, sheet.theme.edge, 0))
        scene.texts += label.at(x + _WEDGE + 4, y, sheet.theme.secondary)

    return Block(_WEDGE + 4 + label.width, label.height, place)


def _flowed(blocks: Sequence[Block], width: float, gap: float = 9) -> Block:
    """Put blocks side by side, starting a new line where the next does not fit."""
    corners, x, y, bottom, right = [], 0.0, 0.0, 0.0, 0.0
    for block in blocks:
        if x and x + block.width > width:
            x, y = 0.0, bottom + 3
        corners.append((x, y))
        bottom, right = max(bottom, y + block.height), max(right, x + block.width)
        x += block.width + gap

    def place(scene: Scene, left: float, top: float) -> None:
        for block, (x, y) in zip(blocks, corners, strict=True):
            block.place(scene, left + x, top + y)

    return Block(right, bottom, place)
