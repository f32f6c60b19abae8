"""From the left, with the payoffs lined up at the right."""

from operator import mul

from treekit.figure.layout.bands import stack_bands
from treekit.figure.layout.blocks import Block
from treekit.figure.layout.decisions.stops import (
    CLEAR,
    GAP,
    HALF,
    Stop,
    add_label,
    branch_line,
    stops,
    value_ink,
)
from treekit.figure.layout.marks import rule_line
from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.layout.symbols import SYMBOL, add_strike, add_symbol
from treekit.figure.layout.tidy import level_maxima
from treekit.figure.scene import Line, Scene
from treekit.figure.view.items import Item, preorder

#: The length of line that a strike needs.
_STRIKE = 11.0
#: A name and a value end this far before the lines that leave their node.
_INSET = 1.5


def across(sheet: Sheet, root: Item) -> Block:
    """Measure the figure."""
    layout = _Across(sheet, root)
    return Block(layout.width, layout.top + layout.height, layout.place)


class _Across:
    """A node's name stands above the end of its branch, and its value below."""

    def __init__(self, sheet: Sheet, root: Item) -> None:
        assert sheet.view.analysis
        self._sheet, self._stops = sheet, stops(sheet, root)
        self._items, self._parents, self._levels = preorder(root)
        self._slant = 20 if sheet.density.roomy else 12
        self._gap: float = GAP if sheet.density.roomy else 5
        self._rights = self._columns()
        self._middles, self.height = stack_bands(
            self._parents, *zip(*map(self._reach, range(len(self._items))), strict=True)
        )
        ends = [
            stop for item, stop in zip(self._items, self._stops, strict=True) if not item.children
        ]
        likelihood = sheet.view.words.likelihood * any(end.chance.lines for end in ends)
        self._headings = [
            sheet.type.name(text, SMALL, 58 if sheet.density.roomy else 42, True)
            for text in (sheet.view.analysis.heading, likelihood)
        ]
        self._value_right = max(self._rights) + 5
        self._value_right += max(self._headings[0].width, *(end.value.width for end in ends))
        self._chance_right = self._value_right + self._gap
        self._chance_right += max(self._headings[1].width, *(end.chance.width for end in ends))
        names = max(end.name.width for end in ends)
        self.width = self._chance_right + (names and names + self._gap)
        self.top = max(heading.height for heading in self._headings) + 4

    def _length(self, at: int) -> float:
        """Return the least length of the level part of a branch, with its symbol."""
        stop, is_inner = self._stops[at], bool(self._items[at].children)
        name, value = (stop.name.width + _INSET, stop.value.width + _INSET) if is_inner else (0, 0)
        strike = _STRIKE * stop.rejected
        label = stop.label.width + strike
        # Without room to spare, a name goes above the label rather than beside it.
        pairs = [
            (stop.terms.width + strike, max(value, SYMBOL)),
            (label, SYMBOL),
            (label * self._sheet.density.roomy, name),
        ]
        return max((left and left + self._gap) + right for left, right in pairs) + CLEAR * bool(at)

    def _columns(self) -> list[float]:
        """Return the right side of each symbol. Ends line up and, given room, each level."""
        lengths = list(map(self._length, range(len(self._items))))
        asks = [bool(item.children) for item in self._items]
        longest = level_maxima(self._levels, list(map(mul, lengths, asks)))
        rights = lengths[:1]
        for at, item in enumerate(self._items[1:], 1):
            lines_up = item.children and self._sheet.density.roomy
            length = longest[self._levels[at]] if lines_up else lengths[at]
            rights.append(rights[self._parents[at]] + self._slant + length)
        last = max(rights)
        return [
            right if item.children else last
            for item, right in zip(self._items, rights, strict=True)
        ]

    def _start(self, at: int) -> float:
        """Return where the text on a branch starts."""
        if not at:
            return 0
        strike = _STRIKE * self._stops[at].rejected
        return self._rights[self._parents[at]] + self._slant + CLEAR + strike

    def _name_lift(self, at: int) -> float:
        """Return how far above its branch a node's name ends."""
        stop = self._stops[at]
        room = self._rights[at] - self._start(at) - stop.label.width - stop.name.width
        beside = room > self._gap + _INSET - 0.01 or not (stop.label.lines and stop.name.lines)
        return HALF + 1 if beside else CLEAR + stop.label.height + 1

    def _reach(self, at: int) -> tuple[float, float]:
        stop, row = self._stops[at], self._sheet.density.row
        up, down = CLEAR + stop.label.height + 1, CLEAR + stop.terms.height + 1
        if self._items[at].children:
            name, value = self._name_lift(at) + stop.name.height, HALF + 1 + stop.value.height
            return max(up, name + 1), max(down, value + 1)
        half = max(stop.name.height / 2 + 1, row * 0.45)
        return max(up, half), max(down, half)

    def place(self, scene: Scene, x: float, y: float) -> None:
        sheet, theme = self._sheet, self._sheet.theme
        y += self.top
        rights = (self._value_right, self._chance_right)
        for heading, right in zip(self._headings, rights, strict=True):
            scene.texts += heading.at(x + right, y - 4 - heading.height, theme.secondary, 1)
        rule_line(scene, x + max(self._rights) - SYMBOL, x + self.width, y - 1.5, theme.edge, 0.6)
        followed: list[Line] = []
        for at, stop in enumerate(self._stops):
            right, middle, start = x + self._rights[at], y + self._middles[at], x + self._start(at)
            parent = self._parents[at]
            way: tuple[float, ...] = (start, middle, right - HALF, middle)
            if at:
                corner = x + self._rights[parent]
                way = (corner - 1, y + self._middles[parent], corner + self._slant, *way[1:])
            if at or stop.terms.lines:
                (followed if stop.followed else scene.lines).append(branch_line(sheet, stop, way))
            if stop.rejected:
                add_strike(sheet, scene, start - _STRIKE / 2 - 1, middle)
            add_label(sheet, scene, stop, start, middle - CLEAR - stop.label.height, 0)
            scene.texts += stop.terms.at(start, middle + CLEAR, theme.secondary)
            add_symbol(sheet, scene, stop.kind, right - HALF, middle)
            if self._items[at].children:
                top = middle - self._name_lift(at) - stop.name.height
                scene.texts += stop.name.at(right - _INSET, top, theme.text, 1)
                scene.texts += stop.value.at(
                    right - _INSET, middle + HALF + 1, value_ink(sheet, stop), 1
                )
            else:
                self._add_row(scene, stop, x, middle)
        scene.lines += followed

    def _add_row(self, scene: Scene, stop: Stop, x: float, middle: float) -> None:
        for text, left, colour, align in (
            (stop.value, self._value_right, value_ink(self._sheet, stop), 1),
            (stop.chance, self._chance_right, self._sheet.theme.text, 1),
            (stop.name, self._chance_right + self._gap, self._sheet.theme.secondary, 0),
        ):
            scene.texts += text.at(x + left, middle - text.height / 2, colour, align)
