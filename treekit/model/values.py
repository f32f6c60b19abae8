"""Labels, categories and feature values: their types, and what text spells them."""

import math
import re
from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, show

Label: TypeAlias = bool | int | float | str
#: None is a category only where a source tells it apart from NaN.
Category: TypeAlias = Label | None

NUMBER = r"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d+)?|inf)"
NUMBER_PATTERN = re.compile(NUMBER, re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TRUTH = {"true": True, "false": False}


def plain(value: Any) -> Any:
    """Turn a NumPy scalar into the Python value that it stands for."""
    return value.item() if isinstance(value, np.generic) and value.dtype.kind not in "mM" else value


def as_label(value: object, role: str) -> Label:
    """Return a value as a label that every format can hold, or refuse it."""
    value = plain(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and (value.isascii() or not _SURROGATE.search(value)):
        return str.__str__(value)
    if isinstance(value, int) and value.bit_length() <= 1000:
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if is_span(value):
        return str(value)
    raise TreekitError(f"{show(value)} cannot be {role}. Use text, a finite number, True or False.")


def is_span(value: object) -> bool:
    """Tell pandas' intervals and periods, which are labels by their text."""
    kind = type(value)
    return kind.__name__ in ("Interval", "Period") and kind.__module__.startswith("pandas")


def as_category(value: object) -> Category:
    """Return a value as a category, which is a label or None, or refuse it."""
    return None if value is None else as_label(value, "a category")


def typed(label: object) -> Hashable:
    """Return a key under which True differs from 1, though 1.0 does not."""
    return (label,) if isinstance(label, bool) else label


def distinct(labels: Iterable[Label]) -> tuple[Label, ...]:
    """Return each label once: numbers in order, then text in order.

    >>> distinct(["b", 1, True, "a", 1.0])
    (1, True, 'a', 'b')
    """
    found: dict[Hashable, Label] = {}
    for label in labels:
        found.setdefault(typed(label), label)
    return tuple(sorted(found.values(), key=lambda label: (isinstance(label, str), label)))


def is_missing(value: object) -> bool:
    """Tell None, NaN, pandas' NA and an empty cell from real values."""
    if isinstance(value, str):
        return not value.strip()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | np.floating) and bool(value != value)


def spelled_number(text: str) -> int | float | None:
    """Return the number that a text spells, if any.

    >>> spelled_number(" 2.50"), spelled_number("7"), spelled_number("TRUE"), spelled_number("x")
    (2.5, 7, True, None)
    """
    text = text.strip()
    if not NUMBER_PATTERN.fullmatch(text):
        return _TRUTH.get(text.lower())
    return int(text) if len(text) < 300 and text.lstrip("+-").isdecimal() else float(text)


def number_text(number: float) -> str:
    """Write a number in the fewest digits that read back exactly.

    >>> number_text(30.0), number_text(2.45)
    ('30', '2.45')
    """
    return repr(float(number)).removesuffix(".0")


def number_texts(numbers: NDArray[np.float64]) -> list[str]:
    """Return what `number_text` gives for each, by way of JSON, which is five times as quick.

    >>> number_texts(np.array([30, 2.45, 1e-7, np.inf]))
    ['30', '2.45', '1e-07', 'inf']
    """
    from msgspec.json import encode

    text = encode(numbers.tolist()).decode()[1:-1]
    texts = f"{text},".replace(".0,", ",").split(",")[: len(numbers)]
    sizes = abs(numbers)
    for at in (~((sizes >= 1e-4) & (sizes < 1e16) | (sizes == 0))).nonzero()[0].tolist():
        texts[at] = number_text(numbers[at])
    return texts


def rounded(number: float, digits: int) -> float:
    """Round to some significant digits, keeping every digit before the point.

    >>> rounded(0.012345, 3), rounded(12345.6, 3)
    (0.0123, 12346.0)
    """
    if 10 ** (digits - 1) <= abs(number) < 1e15:
        return float(round(number))
    short = float(f"{number:.{digits}g}")
    return short if math.isfinite(short) else number


_POWERS = np.array([float(10**power) for power in range(23)])


def round_all(numbers: NDArray[np.float64], digits: NDArray[Any]) -> NDArray[np.float64]:
    """Return what `rounded` gives, with one row for each number of digits.

    >>> round_all(np.array([0.012345, 12345.6, 1.26e-30]), np.array([2, 3])).tolist()
    [[0.012, 12346.0, 1.3e-30], [0.0123, 12346.0, 1.26e-30]]
    """
    sizes = abs(numbers)
    # Beyond these sizes a power of ten is not exact, so scaling by it would add noise.
    usual = (sizes < 1e15) & (sizes >= 10.0 ** (digits.max() - 22))
    before_point = np.floor(np.log10(np.where(usual, sizes, 1))).astype(np.intp) + 1
    scale = _POWERS[np.maximum(digits[:, None] - before_point, 0)]
    result = np.rint(np.where(usual, numbers, 0) * scale) / scale
    for at in (~usual & (sizes != 0)).nonzero()[0].tolist():
        result[:, at] = [rounded(numbers.item(at), count) for count in digits.tolist()]
    return result
