"""Find the fields of a LightGBM model's text, in all trees at once."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.files import decode
from treekit.formats.boosting import bytes_at, pieces
from treekit.formats.lightgbm.numbers import Lists, marked, parted, reals, wholes_parser
from treekit.threads import side_by_side

_END = re.compile(rb"\n(end of trees|feature.importances:)")
_BLOCK = 1 << 17


class ModelText:
    """A header's fields, those of each tree, and what follows the trees."""

    def __init__(self, data: bytes, encoding: str | None) -> None:
        first = data.find(b"\nTree=")
        if first < 0 or (end := _END.search(data, data.rfind(b"\nTree="))) is None:
            raise ValueError("its trees are lacking or cut off")
        lines = (line.strip().partition(b"=") for line in data[:first].split(b"\n"))
        header = {name.decode("latin-1"): value for name, _, value in lines}
        # No other field has any words of the user's.
        self.header = {name: value.decode("latin-1") for name, value in header.items()}
        self.header["feature_names"] = decode(header["feature_names"], encoding)
        self._rest = data[end.start() :]
        self._data = data
        self._breaks = first + _line_breaks(np.frombuffer(data, np.uint8)[first : end.start() + 1])
        #: Each line's first eight bytes, as one number.
        self._heads = bytes_at(data, self._breaks[:-1] + 1, "<u8")
        self._firsts = self._lines(b"Tree=")
        self.tree_count = len(self._firsts)
        self._spans: dict[str, Any] = {}
        if len(self.header.get("tree_sizes", "").split()) not in (0, self.tree_count):
            raise ValueError("it has another number of trees than tree_sizes")

    def _lines(self, start: bytes) -> NDArray[np.intp]:
        head, mask = (int.from_bytes(part[:8], "little") for part in (start, b"\xff" * len(start)))
        lines = ((self._heads if start[7:] else self._heads & mask) == head).nonzero()[0]
        if len(start) <= 8:
            return lines
        # The last line ends before "end of trees", so there is room to read on.
        tails = bytes_at(self._data, self._breaks[lines] + (len(start) - 7), "<u8")
        return lines[tails == int.from_bytes(start[-8:], "little")]

    def has_line(self, start: str) -> bool:
        """Tell whether any tree has a line that starts in a certain way."""
        return bool(len(self._lines(start.encode())))

    def after(self, start: str) -> str | None:
        """Return the rest of the line, after the trees, that starts in a certain way."""
        _, found, rest = self._rest.partition(f"\n{start}".encode())
        return rest.partition(b"\n")[0].strip().decode() if found else None

    def field(self, name: str, trees: slice = slice(None)) -> list[bytes]:
        """Return a field's text in each tree. Where a tree lacks the field, it is empty."""
        return pieces(self._data, *self._span(name)[:, trees])

    def _span(self, name: str) -> Any:
        if name not in self._spans:
            lines = self._lines(f"{name}=".encode())
            spans = np.array([self._breaks[lines] + len(name) + 2, self._breaks[lines + 1]])
            if len(lines) != self.tree_count or not self._one_in_each(lines):
                found, spans = spans, np.zeros((2, self.tree_count), np.intp)
                spans[:, self._firsts.searchsorted(lines) - 1] = found
            self._spans[name] = spans
        return self._spans[name]

    def _one_in_each(self, lines: NDArray[np.intp]) -> bool:
        return bool((self._firsts < lines).all() and (lines[:-1] < self._firsts[1:]).all())

    def numbers(self, whole: Sequence[str], real: Sequence[str]) -> dict[str, Lists]:
        """Return some fields' numbers in all trees. Whole ones are parsed on a second core."""
        parse_wholes = wholes_parser(
            {name: marked(self._data, *self._span(name)) for name in whole}
        )
        parsed, wholes = side_by_side(
            [lambda: {name: reals(name, self.field(name)) for name in real}, parse_wholes], 2
        )
        found = parted(wholes, list(whole), self.tree_count)
        for name, values in parsed.items():
            found |= parted(values, [name], self.tree_count)
        return found


def _line_breaks(raw: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Return the place of each line break. As they are few, eight bytes are ruled out at a time."""
    blocks = range(0, len(raw), _BLOCK)  # A mask of the whole file would be slow to allocate.
    bits = np.concatenate([np.packbits(raw[at : at + _BLOCK] == ord("\n")) for at in blocks])
    eights = (bits != 0).nonzero()[0]
    within = np.unpackbits(bits[eights]).view(bool).nonzero()[0]
    return eights[within >> 3] * 8 + (within & 7)
