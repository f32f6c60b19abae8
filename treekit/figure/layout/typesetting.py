"""Break text into lines that fit, and shorten what is too long for that."""

import re
from typing import NamedTuple

from treekit.figure.fonts import CJK, Ruler, letters
from treekit.figure.scene import BASELINE, LEADING, Text

#: A line may end after a space, a slash or an underscore, or between full-width characters.
_PIECES = re.compile(rf"(?:{CJK.pattern[1:-2]}|[^ /_{CJK.pattern[2:-3]}]+)?[，。、：；）]*[ /_]*")
_MOST_LINES = 3
#: A name gets this much more width before it is broken inside a word or shortened.
_STRETCH = 1.6


class Paragraph(NamedTuple):
    """Lines of text, each with its width."""

    lines: tuple[tuple[str, float], ...]
    size: float
    bold: bool
    width: float
    height: float

    def at(self, x: float, top: float, colour: str, align: float = 0) -> list[Text]:
        """Return the lines, set downwards from a point."""
        lines, size, bold, width, _ = self
        if len(lines) == 1:
            return [Text(x, top + BASELINE * size, lines[0][0], size, bold, colour, width, align)]
        return [
            Text(x, top + (BASELINE + LEADING * at) * size, line, size, bold, colour, width, align)
            for at, (line, width) in enumerate(lines)
        ]


NOTHING = Paragraph((), 8, False, 0, 0)


class Typesetter:
    """Sets the text of one figure, and keeps the footnotes for what it had to shorten."""

    def __init__(self, ruler: Ruler) -> None:
        self.ruler = ruler
        #: Each full text, and its footnote's number.
        self.footnotes: dict[str, int] = {}
        self._set: dict[tuple[object, ...], Paragraph] = {}

    def line(self, text: str, size: float, bold: bool = False) -> Paragraph:
        """Set a text that has no line break on one line."""
        if (found := self._set.get(key := (text, size, bold))) is None:
            width = self.ruler.width(text, size, bold)
            found = (
                Paragraph(((text, width),), size, bold, width, LEADING * size) if text else NOTHING
            )
            self._set[key] = found
        return found

    def wrapped(self, text: str, size: float, width: float, bold: bool = False) -> Paragraph:
        """Set all of a text within a width."""
        if "\n" not in text and (single := self.line(text, size, bold)).width <= width:
            return single
        return self._paragraph(self._break(text, size, bold, width, width), size, bold)

    def name(
        self,
        text: str,
        size: float,
        width: float,
        bold: bool = False,
        in_full: str = "",
        stretch: float = _STRETCH,
    ) -> Paragraph:
        """Set a label in at most three lines. A longer one, or `in_full`, goes in a footnote."""
        key = (text, size, bold, width, in_full, stretch)
        if key not in self._set:
            single = None if in_full or "\n" in text else self.line(text, size, bold)
            fits = single is not None and single.width <= width
            self._set[key] = (
                single
                if single and fits
                else self._name(text, size, width, bold, in_full, width * stretch)
            )
        return self._set[key]

    def _name(
        self, text: str, size: float, width: float, bold: bool, in_full: str, most: float
    ) -> Paragraph:
        mark = self._mark(in_full) if in_full else ""
        for limit in (width, most):
            lines = self._break(text + mark, size, bold, limit, most)
            if len(lines) <= _MOST_LINES:
                return self._paragraph(lines, size, bold)
        mark, text = mark or self._mark(text), " ".join(text.split())
        kept = max(0, min(len(text) // 2, int(most)))
        while True:
            short = f"{text[:kept]}…{text[len(text) - kept :]}{mark}"
            lines = self._break(short, size, bold, most, most)
            if len(lines) <= _MOST_LINES or not kept:
                return self._paragraph(lines, size, bold)
            kept = kept * 7 // 8

    def _mark(self, text: str) -> str:
        return f" [{self.footnotes.setdefault(text, len(self.footnotes) + 1)}]"

    def _paragraph(self, lines: list[str], size: float, bold: bool) -> Paragraph:
        measured = tuple((line, self.ruler.width(line, size, bold)) for line in lines)
        return Paragraph(
            measured, size, bold, max(width for _, width in measured), len(lines) * LEADING * size
        )

    def _break(
        self, text: str, size: float, bold: bool, width: float, longest_word: float
    ) -> list[str]:
        lines = []
        for part in text.split("\n"):
            if self.ruler.width(part, size, bold) <= width:
                lines.append(part.rstrip(" "))
                continue
            line, used = "", 0.0
            for word in filter(None, _PIECES.findall(part)):
                whole = self.ruler.width(word.rstrip(" "), size, bold) <= longest_word
                for piece in (word,) if whole else letters(word):
                    if (
                        line
                        and piece != " "
                        and used + self.ruler.width(piece.rstrip(" "), size, bold) > width
                    ):
                        lines.append(line.rstrip(" "))
                        line, used = "", 0.0
                    line, used = line + piece, used + self.ruler.width(piece, size, bold)
            lines.append(line.rstrip(" "))
        return lines
