"""What every layout works with: a view, a size of type, and a typesetter."""

from collections.abc import Callable
from typing import NamedTuple

from treekit.figure.fonts import Ruler
from treekit.figure.layout.typesetting import NOTHING, Paragraph, Typesetter
from treekit.figure.scene import Box, Line, Scene
from treekit.figure.view.colours import HATCHED, PALE
from treekit.figure.view.items import Item
from treekit.figure.view.outcomes import Bar, Outcome
from treekit.figure.view.view import View

#: Notes are set in this size, and nothing is set smaller.
SMALL = 8.0
_GAP_IN_BAR = 0.8
_HATCH_STEP = 3.0


class Density(NamedTuple):
    """Sizes in points."""

    question: float
    answer: float
    prediction: float
    row: float
    bend: float
    bar: float
    pad: float
    name_width: float
    thickest: float
    #: Splits show their rows, and comparisons are in words.
    roomy: bool


ROOMY = Density(9, 9, 9.5, 30, 13, 38, 4, 70, 9, True)
COMPACT = Density(8, 8, 8, 22, 7, 24, 2.5, 44, 5, False)


class Block(NamedTuple):
    """Something measured, and the function that adds it to a scene at a top left corner."""

    width: float
    height: float
    place: Callable[[Scene, float, float], None]


class Cell(NamedTuple):
    """One output of one row, set in type."""

    outcome: Outcome
    prediction: Paragraph
    note: Paragraph
    percent: Paragraph


class Sheet:
    """One attempt at laying a view out."""

    def __init__(
        self,
        view: View,
        ruler: Ruler,
        density: Density = ROOMY,
        *,
        is_outline: bool = False,
        charts: bool = True,
    ) -> None:
        self.view, self.theme, self.density = view, view.theme, density
        self.type = Typesetter(ruler)
        self.lines_show_rows = not is_outline
        self.charts = (
            charts and not is_outline and view.evidence is not None and not view.is_classic
        )
        self._counts: dict[float | None, Paragraph] = {None: NOTHING}
        self._total = 0 if view.tally.count is None else float(view.tally.size[0])

    def stroke(self, item: Item) -> tuple[str, float]:
        """Return the colour and width of the line that leads to an item."""
        width = (
            max(0.75, self.density.thickest * min(item.size / self._total, 1))
            if self._total
            else 1.0
        )
        return (self.theme.text, max(width, 2.0)) if item.marked else (self.theme.edge, width)

    def question(self, item: Item) -> Paragraph:
        """Set the name of the feature asked about."""
        return self.type.name(item.question, self.density.question, self.density.name_width, True)

    def count(self, item: Item) -> Paragraph:
        """Set the number of rows, with its noun."""
        if item.count not in self._counts:
            self._counts[item.count] = self.type.line(self.view.counted(item.count or 0), SMALL)
        return self._counts[item.count]

    def cells(self, item: Item) -> list[Cell]:
        """Set the text of each output of a rule or a fold."""
        name, density = self.type.name, self.density
        return [
            Cell(
                outcome,
                name(outcome.text, density.prediction, 90, not item.folded),
                name(outcome.note, SMALL, 110) if outcome.note else NOTHING,
                self.type.line(outcome.percent, density.answer),
            )
            for outcome in self.view.outcomes.of(item)
        ]

    def answer(self, item: Item) -> Paragraph:
        """Set the answer on the line that leads to an item."""
        text, size, width = item.branch, self.density.answer, self.density.name_width + 45
        if not item.branch_in_full and "\n" not in text:
            if (line := self.type.line(text, size, item.marked)).width <= width:
                return line
            if text.count(", ") == 1:
                text = text.replace(", ", ",\n")  # The two ends of a range, each on its own line.
        return self.type.name(text, size, width - 15, item.marked, item.branch_in_full)

    def or_missing(self, item: Item) -> Paragraph:
        """Set the note that missing values follow this line."""
        return self.type.line(self.view.words.or_missing, SMALL) if item.or_missing else NOTHING

    def bar(self, scene: Scene, bar: Bar, x: float, y: float, width: float, height: float) -> None:
        """Add a bar stacked to its full width. Every class in it stays visible."""
        gap = min(_GAP_IN_BAR, width / 4 / len(bar)) if bar else 0
        room = (width - gap * (2 * len(bar) - 1)) / (sum([share for _, share in bar]) or 1)
        for colour, share in bar:
            length = gap + room * share
            self.patch(scene, colour, x, y, length, height)
            x += length + gap

    def patch(
        self, scene: Scene, colour: str, x: float, y: float, width: float, height: float
    ) -> None:
        """Add a rectangle in a class's colour, outlined or hatched where the colour needs it."""
        scene.boxes.append(
            Box(x, y, width, height, colour, 0, self.theme.edge if colour == PALE else None, 0.4)
        )
        if colour in HATCHED:
            for step in range(1, int((width + height) / _HATCH_STEP) + 1):
                reach = step * _HATCH_STEP
                start, end = max(0, reach - height), min(reach, width)
                points = (x + start, y + reach - start, x + end, y + reach - end)
                scene.marks.append(Line("ML", points, self.theme.background, 0.6))
