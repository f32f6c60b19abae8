"""The one error class, and the wording that messages share."""

import re
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from numbers import Integral

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 60
_short.maxlevel = 2


class TreekitError(ValueError):
    """Bad input. The message names the place, the cause and the way out."""


def show(value: object) -> str:
    """Quote a user's value for a message, however large or nested it is."""
    try:
        return re.sub(r"\s*\n\s*", " ", _short.repr(value))
    except ValueError:
        return "a number too long to print"


def listing(values: Iterable[object], limit: int = 12) -> str:
    """Quote the first few values.

    >>> listing("abc", limit=2)
    "'a', 'b', ..."
    """
    first = list(islice(values, limit + 1))
    return ", ".join(map(show, first[:limit])) + (", ..." if len(first) > limit else "")


def check_choice(option: str, value: object, choices: Iterable[object]) -> None:
    """Refuse an option's value that is not among its choices."""
    allowed = list(choices)
    if value not in allowed:
        raise TreekitError(f"{option} cannot be {show(value)}. Choose from {listing(allowed)}.")


def check_count(option: str, value: object, least: int) -> None:
    """Refuse an option's value that is not a whole number, or is too small."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise TreekitError(f"{option} is {show(value)}. Give a whole number, {least} or more.")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place, such as a file's name, before the message of any error inside."""
    try:
        yield
    except TreekitError as error:
        raise TreekitError(f"{place}: {error}") from error.__cause__
