"""The marks that go with rules: numbered discs, and bars or dots on an axis.

Each function adds the marks of many rows. A place is one number for all, or an array.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from treekit.figure.layout.sheet import SMALL, Sheet
from treekit.figure.scene import Line, Scene
from treekit.figure.view.colours import HATCHED, PALE, ink_on
from treekit.figure.view.items import Item
from treekit.figure.view.outcomes import Bar, Outcome

DISC = 12.0
BAR_HEIGHT = 8.0
_DOT = 3.0
_GAP_IN_BAR = 0.8
_HATCH_STEP = 3.0


def _picked(place: Any, which: Any) -> Any:
    return place[which] if isinstance(place, np.ndarray) else place


def disc_width(sheet: Sheet) -> float:
    """Return a width that holds the highest rule number."""
    return max(DISC, sheet.type.ruler.width(str(sheet.view.tree.leaf_count), SMALL, True) + 4)


def add_discs(
    sheet: Sheet, scene: Scene, items: Sequence[Item], colours: list[str], x: Any, middles: Any
) -> None:
    """Add each rule's number on its colour or, for a fold, a stack of cards."""
    theme, width = sheet.theme, disc_width(sheet)
    if folds := [at for at, item in enumerate(items) if item.folded]:
        for step in (3, 1.5, 0):
            corner = (_picked(x, folds) + step, middles[folds] - DISC / 2 + 3 - step)
            style = (theme.background, 1.5, theme.secondary)
            scene.boxes.add(len(folds), *corner, width - 3, DISC - 3, *style)
        rules = [at for at, item in enumerate(items) if not item.folded]
        items, colours = [items[at] for at in rules], [colours[at] for at in rules]
        x, middles = _picked(x, rules), middles[rules]
    outlines = theme.edge if sheet.view.outcomes.axes else _outlines(sheet, colours)
    scene.boxes.add(
        len(items), x, middles - DISC / 2, width, DISC, colours, DISC / 2, outlines, 0.5
    )
    numbers, inks = [str(item.rule) for item in items], list(map(ink_on, colours))
    widths, baselines = sheet.type.ruler.widths(numbers, SMALL, True), middles + 0.36 * SMALL
    scene.texts.add(len(items), x + width / 2, baselines, numbers, SMALL, True, inks, widths, 0.5)


def _outlines(sheet: Sheet, colours: list[str]) -> list[str | None] | None:
    if PALE not in colours:
        return None
    return [sheet.theme.edge if colour == PALE else None for colour in colours]


def add_bars(
    sheet: Sheet,
    scene: Scene,
    bars: Sequence[Bar | None],
    x: Any,
    tops: Any,
    size: tuple[float, float],
) -> None:
    """Add bars, each stacked to its full width. Every class in one stays visible."""
    if not (flat := list(chain.from_iterable(chain.from_iterable(filter(None, bars))))):
        return
    (width, height), counts = size, np.array([len(bar) if bar else 0 for bar in bars])
    colours, shares = flat[::2], np.array(flat[1::2])
    owners = np.repeat(np.arange(len(counts)), counts)
    parts, gaps = counts[owners], np.minimum(_GAP_IN_BAR, width / 4 / counts[owners])
    lengths = gaps + (width - gaps * (2 * parts - 1)) * shares / np.bincount(owners, shares)[owners]
    starts = np.cumsum(lengths + gaps) - (lengths + gaps)
    lefts = _picked(x, owners) + starts - starts[(counts.cumsum() - counts)[owners]]
    add_patches(sheet, scene, colours, lefts, tops[owners], lengths, height)


def add_patches(
    sheet: Sheet, scene: Scene, colours: list[Any], x: Any, y: Any, width: Any, height: Any
) -> None:
    """Add rectangles in classes' colours, outlined or hatched where a colour needs it."""
    scene.boxes.add(len(colours), x, y, width, height, colours, 0, _outlines(sheet, colours), 0.4)
    if HATCHED.isdisjoint(colours):
        return
    for at, colour in enumerate(colours):
        if colour in HATCHED:
            _hatch(sheet, scene, *(float(_picked(side, at)) for side in (x, y, width, height)))


def _hatch(sheet: Sheet, scene: Scene, x: float, y: float, width: float, height: float) -> None:
    for step in range(1, int((width + height) / _HATCH_STEP) + 1):
        reach = step * _HATCH_STEP
        start, end = max(0, reach - height), min(reach, width)
        points = (x + start, y + reach - start, x + end, y + reach - end)
        scene.marks.append(Line("ML", points, sheet.theme.background, 0.6))


def add_spreads(
    sheet: Sheet,
    scene: Scene,
    outcomes: Sequence[Outcome],
    output: int,
    x: Any,
    middles: Any,
    width: float,
) -> None:
    """Add the bar of each row's classes, or the dot of its number."""
    theme, bars = sheet.theme, [outcome.bar for outcome in outcomes]
    add_bars(sheet, scene, bars, x, middles - BAR_HEIGHT / 2, (width, BAR_HEIGHT))
    if not (dotted := [at for at, outcome in enumerate(outcomes) if outcome.dot is not None]):
        return
    outcomes, count = [outcomes[at] for at in dotted], len(dotted)
    x, middles = _picked(x, dotted), middles[dotted]
    axis, start, length = sheet.view.outcomes.axes[output], x + _DOT, width - 2 * _DOT
    scene.boxes.add(count, x, middles - 0.25, width, 0.5, theme.edge)
    if banded := [at for at, outcome in enumerate(outcomes) if outcome.band]:
        low, high = np.array([outcomes[at].band for at in banded]).T * length
        corner = (_picked(start, banded) + low, middles[banded] - 2.5)
        scene.boxes.add(len(banded), *corner, high - low, 5, theme.faint, 0, theme.edge, 0.4)
    if axis.mean is not None:
        tick = start + axis.place(axis.mean) * length - 0.4
        scene.boxes.add(count, tick, middles - 5, 0.8, 10, theme.secondary)
    lefts = start + np.array([outcome.dot for outcome in outcomes]) * length - _DOT
    colours = [outcome.colour for outcome in outcomes]
    scene.boxes.add(
        count, lefts, middles - _DOT, 2 * _DOT, 2 * _DOT, colours, _DOT, theme.text, 0.5
    )


def rule_line(scene: Scene, left: float, right: float, y: float, colour: str, width: float) -> None:
    """Add a horizontal line."""
    scene.lines.append(Line("ML", (left, y, right, y), colour, width))
