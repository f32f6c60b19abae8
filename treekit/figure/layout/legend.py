"""The legend: colours, line widths and marks, each with its meaning."""

from treekit.figure.layout.blocks import Block, flowed, text_block
from treekit.figure.layout.marks import add_patches
from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.layout.symbols import FOLLOWED_WIDTH, SYMBOL, add_strike, add_symbol
from treekit.figure.scene import Line, Scene
from treekit.figure.view import captions
from treekit.figure.view.items import Item
from treekit.model.parts import Kind

_SWATCH = 8.0
_WEDGE = 22.0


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
    return flowed(entries, width)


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
