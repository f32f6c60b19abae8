"""A field as a function of one input, and the numbers at which a test of it changes."""

import math
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from treekit.errors import TreekitError, show
from treekit.formats.pmml.document import NUMERIC_TYPES, constant, single, spelled, unsupported
from treekit.formats.pmml.inputs import OTHER, Input
from treekit.model.intervals import Cut

_LARGEST = sys.float_info.max
_FLOAT, _BITS = struct.Struct("d"), struct.Struct("q")


class InvalidError(Exception):
    """A field has no value for some input, so a sample with that input has no answer."""


class Field(NamedTuple):
    """An input, a derived field or a part of one."""

    #: None for a constant.
    source: Input | None
    type: str
    #: From the input's value, which may be `OTHER`, to the field's. None is missing.
    compute: Callable[[Any], Any]
    #: Between these, a field of a numeric input only rises, only falls or is constant.
    breaks: frozenset[Cut] = frozenset()
    #: The texts of categories that it treats in a way of their own.
    named: tuple[str, ...] = ()
    #: It is the input itself, though perhaps rounded to float32 if `is_single`.
    is_plain: bool = False
    is_single: bool = False
    #: It is linear between its breaks.
    is_linear: bool = True


def input_field(source: Input) -> Field:
    """Return an input as a field."""
    spelled("0", source.type)  # Refuses dates.
    breaks: set[Cut] = set()
    is_plain, is_single = source.is_plain, source.type == "float"
    if source.type in NUMERIC_TYPES and not is_plain:
        raw = Field(source, source.type, source.rounded, is_plain=True, is_single=is_single)
        breaks = crossings(raw, source.edges)
    return Field(source, source.type, source.prepared, frozenset(breaks), (), is_plain, is_single)


def constant_field(text: str | None, data_type: str) -> Field:
    """Return a field that has one value."""
    value = None if text is None else constant(text, data_type)
    return Field(None, data_type, lambda _: value, named=() if text is None else (text,))


def derive(
    parts: Iterable[Field],
    data_type: str,
    compute: Callable[[Any], Any],
    breaks: Iterable[Cut] = (),
    named: Iterable[str] = (),
) -> Field:
    """Return a field that is computed from some others, which may depend on one input in all."""
    parts = list(parts)
    sources = list({part.source: None for part in parts if part.source})
    if len(sources) > 1:
        names = " and ".join(show(source.name) for source in sources[:2])
        raise unsupported(f"a value that is computed from both {names}")
    return Field(
        sources[0] if sources else None,
        data_type,
        compute,
        frozenset(breaks).union(*(part.breaks for part in parts)),
        tuple(dict.fromkeys([*named, *(text for part in parts for text in part.named)])),
        is_linear=all(part.is_linear for part in parts),
    )


def cast(field: Field, data_type: str) -> Field:
    """Return a field with another `dataType`."""
    if data_type == field.type:
        return field
    spelled("0", data_type)
    inner = field.compute
    if field.type in NUMERIC_TYPES and data_type in NUMERIC_TYPES:
        if data_type != "float":
            return field._replace(type=data_type)
        return field._replace(
            type=data_type,
            compute=lambda raw: value if (value := inner(raw)) in (None, OTHER) else single(value),
            is_single=True,
            is_linear=field.source is None,
        )
    if field.type in NUMERIC_TYPES and field.source and not field.source.valid:
        raise unsupported(f"turning any number of {show(field.source.name)} into a {data_type}")
    if data_type == "string" and not field.source:
        with suppress(InvalidError):  # The number 1.50 matches the category "1.5".
            return constant_field(_converted(inner(None), data_type), data_type)
    return derive([field], data_type, lambda raw: _converted(inner(raw), data_type))


def _converted(value: Any, data_type: str) -> Any:
    if value is None:
        return None
    if value is OTHER:
        raise InvalidError
    if isinstance(value, bool):
        value = str(value).lower() if data_type == "string" else int(value)
    try:
        return constant(str(value), data_type)
    except TreekitError:
        raise InvalidError from None


def last(cut: Cut) -> float:
    """Return the highest number below a cut."""
    return cut.number if cut.closed else math.nextafter(cut.number, -math.inf)


def cuts_at(value: float, sides: Iterable[bool] = (False, True)) -> set[Cut]:
    """Return the finite cuts just below a number (False) and just above it (True)."""
    if math.isfinite(value):
        return {Cut(float(value), closed) for closed in sides}
    return {Cut(math.copysign(_LARGEST, value), value > 0)} if (value < 0) in sides else set()


def crossings(
    field: Field, values: Iterable[Any], sides: Iterable[bool] = (False, True)
) -> set[Cut]:
    """Return the input's cuts at which a field reaches (False) or passes (True) some values."""
    if (
        not field.source
        or field.source.type not in NUMERIC_TYPES
        or field.type not in NUMERIC_TYPES
    ):
        return set()
    numbers = [value for value in values if value is not None]
    if field.is_plain and not field.is_single:
        return {cut for value in numbers for cut in cuts_at(value, sides)}
    # With 0 among the ends, no stretch overflows at both of its own.
    ends = sorted({0.0, _LARGEST, *(max(last(cut), -_LARGEST) for cut in field.breaks)})
    starts = [-_LARGEST, *(math.nextafter(end, math.inf) for end in ends)]
    stretches = [*zip(starts, ends, strict=False), (0.0, math.ulp(0.0))]
    return {
        cut
        for value in numbers
        for closed in sides
        for start, end in stretches
        for cut in _changes(partial(_is_below, field.compute, value, closed), start, end)
    }


def _is_below(compute: Callable[[Any], Any], value: float, closed: bool, raw: float) -> bool | None:
    try:
        result = compute(raw)
    except InvalidError:
        return None
    return None if result is None else result <= value if closed else result < value


def _changes(state: Callable[[float], Any], start: float, end: float) -> Iterator[Cut]:
    """Find where a state that never comes back changes, by bisecting the bits of float64."""
    final = state(end)
    while (first := state(start)) != final:
        low, high = _rank(start), _rank(end)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if state(_ranked(middle)) == first else (low, middle)
        below, start = _ranked(low), _ranked(high)
        is_round = len(repr(start)) + 3 < len(repr(below))
        yield Cut(start, False) if is_round else Cut(below, True)


def _rank(value: float) -> int:
    return _BITS.unpack(_FLOAT.pack(abs(value)))[0] * (-1 if value < 0 else 1)


def _ranked(rank: int) -> float:
    return _FLOAT.unpack(_BITS.pack(abs(rank)))[0] * (-1 if rank < 0 else 1)
