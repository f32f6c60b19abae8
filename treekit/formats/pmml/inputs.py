"""A model's input fields, and what the mining schema does to their values before any test."""

import math
from collections import defaultdict
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

from treekit.errors import TreekitError
from treekit.formats.pmml.document import (
    NUMERIC_TYPES,
    attribute,
    choice,
    constant,
    number,
    single,
    spelled,
)
from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.values import is_missing
from treekit.threads import cached_property

#: Stands for every category that nothing in the document names.
OTHER = object()


def read_interval(element: Element) -> Interval:
    """Return the numbers in an `Interval` element."""
    closure = choice(element, "closure", "closedClosed", "closedOpen", "openClosed", "openOpen")
    left, right = element.get("leftMargin"), element.get("rightMargin")
    return Interval(
        BOTTOM if left is None else Cut(number(left), closure.startswith("open")),
        TOP if right is None else Cut(number(right), closure.endswith("Closed")),
    )


def contains(interval: Interval, value: float) -> bool:
    """Tell whether a number is in an interval."""
    return interval.lower <= (value, False) and interval.upper >= (value, True)


def data_type(field: Element) -> str:
    """Return a field's `dataType`, which early versions of PMML leave out."""
    return field.get("dataType") or ("double" if field.get("optype") == "continuous" else "string")


def numbered(values: list[Any]) -> tuple[list[Any], dict[Any, int]]:
    """Return some values, and the position of each."""
    return values, dict(zip(values, range(len(values)), strict=True))


class Input:
    """One input field."""

    def __init__(self, position: int, field: Element, mining: Element) -> None:
        self.position, self.name, self.type = position, attribute(field, "name"), data_type(field)
        self.optype = mining.get("optype") or field.get("optype")
        #: Whether its splits are numeric. That depends on the predicates, which set it.
        self.is_numeric = False
        values = self._values(field)
        self.valid, self._gaps, self._invalid = (
            values["valid"],
            values["missing"],
            values["invalid"],
        )
        if self.type == "boolean":
            self.valid = self.valid or dict.fromkeys((False, True))
        self._intervals = [read_interval(part) for part in field.findall("Interval")]
        self._read_treatments(mining)

    def _values(self, field: Element) -> dict[str, dict[Any, None]]:
        """Return the listed values of each status."""
        values: dict[str, dict[Any, None]] = defaultdict(dict)
        for element in field.findall("Value"):
            status = element.get("property", "valid")
            # A value that is not of the field's type, such as "NA", is refused in a sample.
            with suppress(TreekitError):
                value = spelled(attribute(element, "value"), self.type)
                if status == "valid" or not is_missing(value):
                    values[status][value] = None
        return values

    def _read_treatments(self, mining: Element) -> None:
        self.fill, self._substitute = (
            None if (text := mining.get(name)) is None else spelled(text, self.type)
            for name in ("missingValueReplacement", "invalidValueReplacement")
        )
        invalid = choice(
            mining, "invalidValueTreatment", "returnInvalid", "asIs", "asMissing", "asValue"
        )
        if invalid == "asMissing":
            self._substitute = self.fill
        self._replaces = invalid == "asMissing" or self._substitute is not None
        #: Whether a missing value, and whether a category outside `valid`, gets no answer.
        self.is_required = mining.get("missingValueTreatment") == "returnInvalid"
        self.is_closed = bool(self.valid) and invalid == "returnInvalid"
        self._outliers = choice(mining, "outliers", "asIs", "asMissingValues", "asExtremeValues")
        self._limits: tuple[float, ...] = ()
        if self._outliers != "asIs" and self.type in NUMERIC_TYPES:
            given = mining.get("lowValue", "-inf"), mining.get("highValue", "inf")
            self._limits = tuple(self.rounded(number(text)) for text in given)

    @cached_property
    def valid_in_order(self) -> tuple[list[Any], dict[Any, int]]:
        """The valid values, and the position of each."""
        return numbered(list(self.valid))

    @cached_property
    def singled_out(self) -> tuple[Any, ...]:
        """The values that the treatments tell from all others."""
        return (*self._gaps, *((*self._invalid, *self.valid) if self._replaces else ()))

    @cached_property
    def edges(self) -> tuple[float, ...]:
        """The numbers at which the treatments change."""
        margins = [cut.number for interval in self._intervals for cut in interval]
        limits = filter(math.isfinite, (*self._limits, *margins * self._replaces))
        return (*map(self.rounded, self.singled_out), *limits)

    @property
    def is_plain(self) -> bool:
        """Whether every value that is not missing reaches the tests as it is."""
        return not (self.singled_out or self._limits or (self._replaces and self._intervals))

    @cached_property
    def _as_compared(self) -> list[set[Any]]:
        return [set(map(self.rounded, own)) for own in (self._gaps, self._invalid, self.valid)]

    def rounded(self, value: Any) -> Any:
        """Return a value in the field's precision."""
        return single(value) if self.type == "float" and isinstance(value, float) else value

    def prepared(self, value: Any) -> Any:
        """Return what the tests see of a sample's value. None is missing."""
        value = self.rounded(value)
        if value is None or value in self._as_compared[0]:
            return self.rounded(self.fill)
        if self._replaces and not self._is_valid(value):
            return self.rounded(self._substitute)
        if self._limits and value is not OTHER and not self._limits[0] <= value <= self._limits[1]:
            nearest = min(max(value, self._limits[0]), self._limits[1])
            return self.rounded(nearest if self._outliers == "asExtremeValues" else self.fill)
        return value

    def _is_valid(self, value: Any) -> bool:
        _, invalid, valid = self._as_compared
        if value in invalid or value in valid:
            return value in valid
        if self._intervals and isinstance(value, int | float):
            return any(contains(interval, value) for interval in self._intervals)
        return not valid

    def categories(self, text: str) -> list[Any]:
        """Return the values of this field that a text in the document may stand for."""
        try:
            values = [spelled(text, self.type), constant(text, self.type)]
        except TreekitError:
            return []
        return [value for value in dict.fromkeys(values) if value not in (math.inf, -math.inf)]
