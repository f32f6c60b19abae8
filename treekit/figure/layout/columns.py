"""Many texts of one size, measured and placed together."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from treekit.figure.layout.typesetting import NOTHING, Paragraph, Typesetter
from treekit.figure.scene import BASELINE, LEADING, Scene
from treekit.threads import cached_property


class Column:
    """One text for each of several items. Most are one line; the rest are `special`."""

    def __init__(
        self, setter: Typesetter, texts: list[str], size: float, bold: bool = False
    ) -> None:
        self.texts, self.size, self.bold = texts, size, bold
        self._ruler = setter.ruler
        self.special: dict[int, Paragraph] = {}

    @cached_property
    def _line_widths(self) -> Any:
        return self._ruler.widths(self.texts, self.size, self.bold)

    @cached_property
    def widths(self) -> Any:
        """The width of each text, once all `special` ones are there."""
        widths = self._line_widths
        for at, paragraph in self.special.items():
            widths[at] = paragraph.width
        return widths

    @cached_property
    def heights(self) -> Any:
        """The height of each text, likewise."""
        heights = (self.widths > 0) * (LEADING * self.size)
        for at, paragraph in self.special.items():
            heights[at] = paragraph.height
        return heights

    @classmethod
    def of_names(
        cls, setter: Typesetter, texts: list[str], size: float, width: float, bold: bool = False
    ) -> "Column":
        """Set labels as `Typesetter.name` does."""
        column = cls(setter, texts, size, bold)
        column.special = {
            at: setter.name(texts[at], size, width, bold) for at in column.over(width)
        }
        return column

    def over(self, width: float) -> list[int]:
        """Return the positions of the texts that are not one line within a width."""
        if not (joined := "".join(self.texts)):
            return []
        wide = self._line_widths > width
        if "\n" in joined:
            wide |= ["\n" in text for text in self.texts]
        return wide.nonzero()[0].tolist()

    @property
    def width(self) -> float:
        """The width of the widest text."""
        return float(self.widths.max(initial=0))

    def __getitem__(self, at: int) -> Paragraph:
        if at in self.special or not self.texts[at]:
            return self.special.get(at, NOTHING)
        width = self.widths.item(at)
        line = (self.texts[at], width)
        return Paragraph((line,), self.size, self.bold, width, LEADING * self.size)

    def place(self, scene: Scene, x: Any, tops: Any, colour: str, align: float = 0) -> None:
        """Add each text below its top. `x` is one number, or one for each."""
        texts: Sequence[str] = self.texts
        plain, widths, is_fixed = self.heights > 0, self.widths, not isinstance(x, np.ndarray)
        for at, paragraph in self.special.items():
            scene.texts += paragraph.at(x if is_fixed else x.item(at), tops.item(at), colour, align)
            plain[at] = False
        if not plain.all():
            texts = list(compress(texts, plain.tolist()))
            x, tops, widths = x if is_fixed else x[plain], tops[plain], widths[plain]
        baselines = tops + BASELINE * self.size
        scene.texts.add(
            len(texts), x, baselines, texts, self.size, self.bold, colour, widths, align
        )
