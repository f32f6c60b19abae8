"""Parse lists of numbers with spaces between them, a thousand lists at once."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from treekit.formats.boosting import bytes_at

_REAL = msgspec.json.Decoder(float, strict=False)
#: Of all that a field of numbers may have, only "inf" has this letter.
_F = ord("f")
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
        if (self.counts != counts).any():
            raise ValueError(
                f"a tree has too few or too many numbers in {self.name} for its leaf_value"
            )
        return self.padded

    def starts(self) -> NDArray[np.intp]:
        """Return where each tree's numbers start."""
        return (self.counts + 1).cumsum() - (self.counts + 1)


def _no_number(field: str) -> ValueError:
    return ValueError(f"{field} has something that is not a number of its kind")


def marked(data: bytes, starts: NDArray[np.intp], stops: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Copy lists out of a text, each followed by the mark and by spaces up to one length."""
    lengths = stops - starts
    width = int(lengths.max()) + len(_MARK)
    is_wasteful = width > 4 * (lengths.sum() // len(lengths) + len(_MARK))
    if is_wasteful or starts.max() + width > len(data):
        if len(starts) == 1:
            return np.frombuffer(data[starts[0] : stops[0]] + _MARK, np.uint8)
        halves = zip(np.array_split(starts, 2), np.array_split(stops, 2), strict=True)
        return np.concatenate([marked(data, *half) for half in halves])
    text = bytes_at(data, starts, f"V{width}").view(np.uint8)
    ends = bytes_at(bytes(width) + _MARK.ljust(width), width - lengths, f"V{width}").view(np.uint8)
    text *= (ends == 0).view(np.uint8)
    text += ends
    return text


def wholes_parser(fields: dict[str, NDArray[np.uint8]]) -> Callable[[], NDArray[Any]]:
    """Return a call that parses some fields' whole numbers without holding Python's lock."""
    raw = np.frombuffer(text := b"".join([b" ", *(own.data for own in fields.values())]), np.uint8)
    blank, digit, sign = raw == ord(" "), raw - ord("0") < 10, raw == ord("-")
    if b"\r" in text:
        blank |= raw == ord("\r")
    # NumPy would stop at a fault, or pass over a stray sign.
    sound = sum(map(np.count_nonzero, (blank, digit, sign[1:-1] & blank[:-2] & digit[2:])))
    if sound < len(raw):
        for name, own in list(fields.items())[:-1]:
            wholes_parser({name: own})
        raise _no_number(list(fields)[-1])
    return partial(np.fromstring, text, np.int64, np.count_nonzero(digit[:-1] > digit[1:]), sep=" ")


def reals(name: str, lists: list[bytes]) -> NDArray[np.float64]:
    """Parse a field's numbers as JSON values, which is several times as quick as NumPy's parser."""
    if _F in (text := _MARK.join([*lists, b""])):
        quoted = [own.replace(b"inf", b'"inf"') if _F in own else own for own in lists]
        text = _MARK.join([*quoted, b""])
    with suppress(msgspec.MsgspecError):  # msgspec takes spaces here, but promises only lines.
        return _as_array(_REAL.decode_lines(text))
    with suppress(msgspec.MsgspecError):
        return _as_array(_REAL.decode_lines(text.replace(b'-"', b'"-').replace(b" ", b"\n")))
    raise _no_number(name)


def _as_array(numbers: list[float]) -> NDArray[np.float64]:
    """Take floats from their MessagePack, a tag and eight bytes each: no other way is as quick."""
    packed = msgspec.msgpack.encode(numbers)
    first = len(packed) - 9 * len(numbers) + 1
    return np.ndarray(len(numbers), ">f8", packed, first, (9,)).astype(np.float64)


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
