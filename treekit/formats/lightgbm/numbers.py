"""Parse lists of numbers with spaces between them, a thousand lists at once."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from treekit.model.columns import packed

_REAL = msgspec.json.Decoder(float, strict=False)
#: Put after each list, to count its numbers by. No field has it.
_END_MARK = -987_654_321
_MARK = b" %d " % _END_MARK


class Lists(NamedTuple):
    """One field of all trees."""

    name: str
    #: Each tree's numbers, and then one entry that means nothing.
    padded: NDArray[Any]
    counts: NDArray[np.intp]

    def expecting(self, counts: Any) -> NDArray[Any]:
        """Return `padded`, if each tree has so many numbers."""
        if np.any(self.counts != counts):
            raise ValueError(
                f"a tree has too few or too many numbers in {self.name} for its leaf_value"
            )
        return self.padded

    def starts(self) -> NDArray[np.intp]:
        """Return where each tree's numbers start."""
        return (self.counts + 1).cumsum() - (self.counts + 1)


def _no_number(field: str) -> ValueError:
    return ValueError(f"{field} has something that is not a number of its kind")


def wholes_parser(fields: dict[str, list[bytes]]) -> Callable[[], NDArray[Any]]:
    """Return a call that parses some fields' whole numbers without holding Python's lock."""
    text = b" " + _MARK.join([*chain.from_iterable(fields.values()), b""])
    raw = np.frombuffer(text, np.uint8)
    blank = (raw == ord(" ")) | (raw == ord("\r"))
    digit, sign = raw - ord("0") < 10, raw == ord("-")
    # NumPy would stop at a fault, or pass over a stray sign.
    if not (blank | digit | sign).all() or (sign[1:-1] > (blank[:-2] & digit[2:])).any():
        for name, lists in list(fields.items())[:-1]:
            wholes_parser({name: lists})
        raise _no_number(list(fields)[-1])
    return partial(np.fromstring, text, np.int64, np.count_nonzero(digit[:-1] > digit[1:]), sep=" ")


def reals(name: str, lists: list[bytes]) -> NDArray[np.float64]:
    """Parse a field's numbers as JSON lines, which is several times as quick as NumPy's parser."""
    text = bytearray(_MARK).join([*lists, b""])
    raw = np.frombuffer(text, np.uint8)
    raw -= (raw == ord(" ")).view(np.uint8) * np.uint8(ord(" ") - ord("\n"))
    if b"f" in text:  # Quote infinity. Single characters are much the quickest to replace.
        text = text.replace(b"i", b'"i').replace(b"f", b'f"')
    with suppress(msgspec.MsgspecError):
        return packed(_REAL.decode_lines(text), "d")
    with suppress(msgspec.MsgspecError):
        return packed(_REAL.decode_lines(text.replace(b'-"', b'"-')), "d")
    raise _no_number(name)


def parted(values: NDArray[Any], names: list[str], trees: int) -> dict[str, Lists]:
    """Part parsed numbers into their fields."""
    if len(ends := (values == _END_MARK).nonzero()[0]) != len(names) * trees:
        raise _no_number(" or ".join(names))
    starts = np.concatenate([[0], ends + 1])
    counts, edges = (ends - starts[:-1]).reshape(len(names), trees), starts[::trees].tolist()
    return {
        name: Lists(name, values[edges[at] : edges[at + 1]], counts[at])
        for at, name in enumerate(names)
    }
