"""Payoffs and probabilities as people type them."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Real

from treekit.errors import TreekitError, show

_DECIMAL = r"(?:\d{1,300}(?:\.\d{0,300})?|\.\d{1,300})(?:[eE][-+]?\d{1,2})?"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?)\s*(?:(?P<whole>\d{{1,300}}) +(?=\d+/))?(?P<top>{_DECIMAL})"
    rf"\s*(?:(?P<percent>[%％])|[/:]\s*(?P<bottom>{_DECIMAL}))?",
    re.ASCII,
)
#: The same as the check of a finished tree allows.
_TOLERANCE = 1e-9
#: No more than this is left by floats for fractions that add up to 1.
_ROUNDING = 2.0**-52


def written_number(text: str) -> Fraction | None:
    """Return the number that a text spells as a decimal, a fraction or a percentage, if any.

    >>> [str(written_number(text)) for text in ("0.25", "-1 1/2", "40%", "1/0", "a")]
    ['1/4', '-3/2', '2/5', 'None', 'None']
    """
    found = _WRITTEN.fullmatch(text.strip().replace("−", "-"))
    if not found or not (bottom := Fraction(found["bottom"] or (100 if found["percent"] else 1))):
        return None
    number = int(found["whole"] or 0) + Fraction(found["top"]) / bottom
    return -number if found["sign"] == "-" else number


def as_amount(value: object, role: str) -> float:
    """Return a payoff or a probability as a finite float, or refuse it."""
    number = written_number(value) if isinstance(value, str) else value
    if isinstance(number, float | int | Real | Decimal) and not isinstance(number, bool):
        try:
            if math.isfinite(amount := float(number)):
                return amount
        except (OverflowError, ValueError):
            pass
    raise TreekitError(
        f'{show(value)} cannot be {role}. Give a finite number, or a text such as "1/3" or "40%".'
    )


def whole_chance(name: str | None, given: Sequence[float | None]) -> list[float]:
    """Return a chance node's probabilities. Each None gets an equal share of what is left.

    >>> whole_chance("Weather", [0.7, None, None])
    [0.7, 0.15, 0.15]
    >>> whole_chance("Die", [1 / 3, 2 / 3, None])[-1]
    0.0
    """
    known = [number for number in given if number is not None]
    if outside := [number for number in known if not 0 <= number <= 1]:
        raise TreekitError(
            f"a probability {_of(name)} is {outside[0]:.12g}. Give each from 0 to 1, such as 0.4."
        )
    total, unknown = math.fsum(known), len(given) - len(known)
    if total - 1 >= _TOLERANCE or (not unknown and 1 - total >= _TOLERANCE):
        raise TreekitError(
            f"the probabilities {_of(name)} add up to {total:.12g}, not 1. Correct them."
        )
    if not unknown:
        return known
    left = 1 - sum(Fraction(repr(number)) for number in known)
    rest = float(left / unknown) if left > _ROUNDING else 0.0
    return [rest if number is None else number for number in given]


def _of(name: str | None) -> str:
    return f"of {show(name)}" if name else "of the chance node"
