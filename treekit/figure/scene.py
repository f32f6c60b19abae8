"""A figure as boxes, lines and text, in points from the top left. Painters only paint it."""

from dataclasses import dataclass, field
from typing import NamedTuple

#: A line of text is this many times its size high, with its baseline this far down.
LEADING = 1.2
BASELINE = 0.94


class Box(NamedTuple):
    """A rectangle, which a radius of half its height makes a disc or a pill."""

    x: float
    y: float
    width: float
    height: float
    fill: str | None
    radius: float = 0
    outline: str | None = None
    outline_width: float = 0.75


class Line(NamedTuple):
    """A path: M, L and C as in SVG, and their coordinates. Without a width it is filled."""

    commands: str
    points: tuple[float, ...]
    colour: str
    width: float


class Text(NamedTuple):
    """One line of text. `align` is 0, 0.5 or 1: the part of its width that is left of `x`."""

    x: float
    baseline: float
    text: str
    size: float
    bold: bool
    colour: str
    width: float
    align: float


class Callout(NamedTuple):
    """A box of the classic style, with the arrow that points at it."""

    #: The middle of its top edge.
    x: float
    y: float
    width: float
    height: float
    lines: tuple[Text, ...]
    is_leaf: bool
    arrow_from: tuple[float, float] | None
    marked: bool


#: The room between a callout's text and its outline, as a multiple of the text's size.
CALLOUT_PAD = 0.6


@dataclass
class Scene:
    """One page. The lists are painted in the order in which they stand here."""

    width: float = 0
    height: float = 0
    #: Everything is painted this many times larger.
    scale: float = 1
    lines: list[Line] = field(default_factory=list)
    callouts: list[Callout] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    marks: list[Line] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
