"""What a preprocessed column is, as a function of one of the user's own columns."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.formats.sklearn.pipelines.searching import (
    LARGEST,
    Curve,
    identity,
    largest,
    last_at_most,
)
from treekit.model.parts import Intake


class UnfoldableError(Exception):
    """A step's outputs do not each follow from one input."""


class Special(Enum):
    """Stands in for values that cannot be listed."""

    MISSING = "NaN"
    UNKNOWN = "a category not met in training"
    REFUSED = "an input on which the step raises"


class Stretch(NamedTuple):
    """The raw numbers above `low`, up to and including `high`."""

    low: float
    high: float


class Source(NamedTuple):
    """A column that the folded tree takes: the user's own, or one made by a step left unfolded."""

    name: str
    default: Any = None
    #: The step that makes it.
    maker: Any = None


class Group(NamedTuple):
    """The sources whose types decide whether a column is float32."""

    sources: frozenset[int]
    intake: Intake = "indirect"
    #: No step has had the column yet.
    is_raw: bool = False


class Stage(NamedTuple):
    """What one step does to a column's numbers."""

    function: Curve
    #: None if it computes in float64, whatever the rows are.
    group: Group | None
    lowest: float = -LARGEST
    #: What it does instead if the rows are a sparse matrix.
    on_sparse: Curve | None = None


class Constants(NamedTuple):
    """Numbers that a step puts in, and that the stages from `start` on then round."""

    values: Callable[[], Sequence[Any]]
    start: int = 0
    #: The cases that may get them. None for all.
    cases: tuple[Any, ...] | None = None


class Probe(NamedTuple):
    """The ascending limits that a column is compared with, and where its curve passes them."""

    trace: "Trace"
    limits: NDArray[np.float64]
    cuts: NDArray[np.float64]


@dataclass(frozen=True)
class Trace:
    """A column's value for every raw value: that of the first case to match, else the curve's."""

    name: str
    #: The position of its `Source`.
    source: int
    #: Raw values, stretches of them, or specials. MISSING is the first, and UNKNOWN the last.
    cases: tuple[Any, ...] = (Special.MISSING, None)
    #: Gives the value for each case. Most columns are never asked, so it is put off until then.
    results: Callable[[], Sequence[Any]] = lambda: (np.nan, None)
    #: In a column that is alike for most categories: the positions of the cases that have results
    #: of their own. One more result is then that of all the others.
    places: Callable[[], Sequence[int]] | None = None
    #: Never decreases. None if the cases cover everything.
    curve: Curve | None = identity
    imputed: Any = None
    #: Missing values were among its categories.
    gaps: bool = False
    #: Whether it is in a sparse matrix, which scikit-learn scales with other rounding, and whose
    #: zeros XGBoost takes for missing. None if that is up to the input.
    sparse: bool | None = None
    #: None once it is float64, whatever the rows are.
    group: Group | None = None
    #: The steps of the curve, or those since it ended, to be run again in other types.
    stages: tuple[Stage, ...] = ()
    constants: tuple[Constants, ...] = ()
    #: The comparisons that part its cases from other numbers.
    probes: tuple[Probe, ...] = ()

    @property
    def is_untouched(self) -> bool:
        """Whether each value comes out as it went in."""
        return self.curve is identity and self.imputed is None and len(self.cases) == 2

    @property
    def has_categories(self) -> bool:
        """Whether the raw values are taken as categories."""
        return self.cases[-1] is Special.UNKNOWN

    def with_exceptions(self, values: Callable[[], Mapping[int, Any]], **changes: Any) -> "Trace":
        """Return a trace of categories that is 0, but for the cases at some positions."""

        def places() -> list[int]:
            return sorted({0, 1, len(self.cases) - 1, *values()})

        def results() -> list[Any]:
            own = values()
            return [*(own.get(at, 0.0) for at in places()), 0.0]

        return self.restarted(results, places=places, **changes)

    def restarted(self, results: Callable[[], Sequence[Any]], **changes: Any) -> "Trace":
        """Return a trace without a curve, whose numbers a step has made anew for its cases."""
        constants = (Constants(results),)
        return replace(self, results=results, curve=None, stages=(), constants=constants, **changes)

    def mapped(self, function: Callable[[Sequence[Any]], Sequence[Any]], **changes: Any) -> "Trace":
        """Return the trace with a function applied to the results of its cases."""
        return replace(self, results=cache(lambda: function(self.results())), **changes)

    def with_cases(self, cases: Sequence[Any], results: Sequence[Any]) -> "Trace":
        """Return the trace with further cases, which yield to those it has."""
        return self.mapped(lambda own: [*own, *results], cases=(*self.cases, *cases))

    def probe(self, limits: Any) -> Probe:
        """Find where the curve passes some limits."""
        limits = np.unique(np.asarray(limits, np.float64))
        return Probe(self, limits, last_at_most(self.curve or identity, limits))

    def cut_at(self, limits: Any) -> tuple["Trace", list[float]]:
        """Return the trace with a note of some limits, and the last raw number up to each."""
        probe = self.probe(limits)
        return replace(self, probes=(*self.probes, probe)), probe.cuts.tolist()


def raw_trace(name: str, source: int) -> Trace:
    """Return the trace of a column as it is given."""
    return Trace(name, source, group=Group(frozenset([source]), is_raw=True))


def joined(traces: list[Trace], *, as_floats: bool = False) -> list[Trace]:
    """Return traces whose columns a step has put in one array, and so given one type."""
    groups: set[Any] = {trace.group for trace in traces}
    if None in groups:
        group = None
    elif len(groups) == 1 and not next(iter(groups)).is_raw:
        return traces
    else:
        intake: Intake = "direct" if as_floats and all(own.is_raw for own in groups) else "indirect"
        intake = "function" if any(own.intake == "function" for own in groups) else intake
        group = Group(frozenset().union(*(own.sources for own in groups)), intake)
    return [trace if trace.group is group else replace(trace, group=group) for trace in traces]


def in_range(values: NDArray[Any], lowest: float) -> NDArray[Any]:
    """Keep values where a step takes them. Just above 0, the type decides how close that is."""
    most, least = largest(values.dtype), float(np.finfo(values.dtype).tiny)
    return values.clip(max(lowest, least if lowest > 0 else -most), most)


def without_zeros(trace: Trace) -> Trace:
    """Return a trace that is NaN wherever it was 0."""
    if trace.curve:
        trace, ends = trace.cut_at([np.nextafter(0, -1), 0])
        zeros = Stretch(*ends)
        trace = trace.with_cases([zeros], [0]) if zeros.low < zeros.high else trace
    return trace.mapped(lambda values: [np.nan if value == 0 else value for value in values])


@contextmanager
def quietly() -> Iterator[None]:
    """Silence what steps say about the unusual values that they are probed with."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def each_or_refused(
    function: Callable[[list[Any]], Sequence[Any]], values: Sequence[Any], *, is_part: bool = False
) -> list[Any]:
    """Apply a step to values, giving REFUSED for each that it does not take."""
    try:
        if all(value is not Special.REFUSED for value in values):
            return list(function(list(values)))
    except (ValueError, TypeError):
        pass
    if len(values) == 1:
        return [Special.REFUSED]
    # As a rule it is missing or unknown values that are refused, and those are at the ends.
    inner = (len(values) // 2,) if is_part or len(values) < 4 else (1, 2, -1)
    parts = (values[start:stop] for start, stop in pairwise((0, *inner, None)))
    return [result for part in parts for result in each_or_refused(function, part, is_part=True)]
