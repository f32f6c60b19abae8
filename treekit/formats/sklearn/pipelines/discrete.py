"""Steps that fill in missing values, or sort values into categories or bins."""

import copy
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from treekit.formats.sklearn.pipelines.monotone import through
from treekit.formats.sklearn.pipelines.searching import identity
from treekit.formats.sklearn.pipelines.traces import (
    Constants,
    Group,
    Special,
    Stage,
    Stretch,
    Trace,
    UnfoldableError,
    each_or_refused,
    joined,
)
from treekit.model.values import is_missing, plain


def _is_nan(value: Any) -> bool:
    return value is not None and not isinstance(value, str) and is_missing(value)


def _marked(trace: Trace, marker: Any, *, numbers: bool) -> tuple[Trace, Callable[[Any], bool]]:
    """Return a trace with a case for the step's mark of a missing value, and a test for it."""
    if _is_nan(marker):
        takes_none = numbers or not isinstance(marker, float | np.floating)  # As pandas.NA does.
        return trace, lambda value: _is_nan(value) or (takes_none and value is None)
    if trace.curve not in (identity, None):
        raise UnfoldableError
    if trace.curve and marker not in trace.cases:
        trace = trace.with_cases([plain(marker)], [marker])
        if isinstance(plain(marker), int | float):
            # In float32, the nearest number passes for the mark.
            stage = Stage(lambda v: np.where(v == marker, marker, v.astype(float)), trace.group)
            probe = replace(trace, stages=(*trace.stages, stage)).probe(_around([marker]))
            trace = replace(trace, probes=(*trace.probes, probe))
    return trace, lambda value: bool(value == marker)


def _around(values: Sequence[Any]) -> Any:
    """Return the limits that part each number among some values from its neighbours."""
    numbers = np.array([own for own in map(plain, values) if isinstance(own, int | float)], float)
    return np.append(np.nextafter(numbers, -np.inf), numbers)


def _made_as(kind: Any) -> Group | None:
    """Return the group of columns that a step makes in one type, whatever it is given."""
    if np.result_type(kind, np.float32) != np.float32:
        return None
    return Group(frozenset(), "function" if np.dtype(kind).kind == "f" else "indirect")


def imputer(step: Any, traces: list[Trace]) -> list[Trace]:
    """Trace a `SimpleImputer`. It drops columns that had no values, and may add indicators."""
    averages = step.strategy in ("mean", "median")
    numbers = averages or step.statistics_.dtype != object
    traces = joined(traces, as_floats=averages)

    def filled(trace: Trace, fill: Any) -> Trace:
        marked, is_marker = _marked(trace, step.missing_values, numbers=numbers)
        imputed = (
            fill if trace.curve is identity and _is_nan(step.missing_values) else trace.imputed
        )
        put_in = Constants(lambda: [fill], len(trace.stages), trace.curve and marked.cases)
        return marked.mapped(
            lambda values: [fill if is_marker(v) else v for v in values],
            imputed=imputed,
            stages=(*trace.stages, Stage(identity, trace.group)),
            constants=(*trace.constants, put_in),
        )

    fills = zip(traces, map(plain, step.statistics_), strict=True)
    kept = [filled(trace, fill) for trace, fill in fills if not _is_nan(fill)]
    flags = indicator(step.indicator_, traces, numbers) if step.add_indicator else []
    return kept + [replace(flag, group=traces[0].group) for flag in flags]


def indicator(step: Any, traces: list[Trace], numbers: bool = False) -> list[Trace]:
    """Trace a `MissingIndicator`. None is missing only where a step has made `numbers` of it."""

    def flagged(trace: Trace) -> Trace:
        marked, is_marker = _marked(trace, step.missing_values, numbers=numbers)
        # A column that nothing has changed may hold text, so it is split as categories.
        raw = trace.curve is identity
        marked = marked.with_cases([Special.UNKNOWN], [Special.UNKNOWN]) if raw else marked
        flags = marked.mapped(
            lambda values: [v if v is Special.REFUSED else float(is_marker(v)) for v in values]
        )
        flags = flags.restarted(
            flags.results, name=f"{trace.name} is missing", group=_made_as(bool)
        )
        if raw or trace.curve is None:
            return flags
        return replace(flags, curve=np.zeros_like, stages=(Stage(np.zeros_like, None),))

    traces = joined(traces)
    return [flagged(traces[at]) for at in step.features_]


def encoder(step: Any, traces: list[Trace]) -> list[Trace]:
    """Trace a one-hot or an ordinal encoder."""
    usual, found = [categories[0] for categories in step.categories_], []
    for trace, categories in zip(traces, step.categories_, strict=True):
        if trace.curve not in (identity, None):
            raise UnfoldableError
        if trace.curve:
            listed = [
                plain(value) for value in categories if value is not None and not _is_nan(value)
            ]
            new = [*(value for value in listed if value not in trace.cases), Special.UNKNOWN]
            trace = trace.cut_at(_around(listed))[0].with_cases(new, new)
            trace = replace(trace, gaps=len(listed) < len(categories))
        found.append(trace)
    widths = getattr(step, "_n_features_outs", [1] * len(traces))
    return _tabulated(step, found, np.fromiter(usual, object), widths, _made_as(step.dtype))


def bins(step: Any, traces: list[Trace]) -> list[Trace]:
    """Trace a `KBinsDiscretizer`, whose bins include their lower edge."""
    binned, traces = [], joined(traces, as_floats=True)
    kind = step.dtype if step.encode == "ordinal" else step._encoder.dtype
    if step.dtype == np.float32:  # It rounds what it is given.
        traces = [through(trace, partial(np.asarray, dtype=np.float32)) for trace in traces]
        step = copy.copy(step)
        step.dtype = None
    for trace, edges in zip(traces, step.bin_edges_, strict=True):
        if trace.curve:
            inner = np.asarray(edges[1:-1], np.float64)
            below = np.nextafter(inner, -np.inf)
            trace, cuts = trace.cut_at(below)
            stretches = [Stretch(*pair) for pair in pairwise([-np.inf, *cuts, np.inf])]
            inside = [*below[:1].tolist(), *np.unique(inner).tolist()]
            trace = trace.with_cases(stretches, inside or [0.0])
        binned.append(trace)
    widths = [1] * len(traces) if step.encode == "ordinal" else step.n_bins_.tolist()
    group = traces[0].group if kind is None else _made_as(kind)
    return _tabulated(step, binned, np.zeros(len(traces)), widths, group)


def _tabulated(
    step: Any, traces: list[Trace], usual: Any, widths: Sequence[int], group: Group | None
) -> list[Trace]:
    """Put each case of each input through the real step, beside `usual` values of the others."""
    starts = np.cumsum([0, *widths]).tolist()
    is_sparse = getattr(step, "sparse_output", False) or getattr(step, "encode", "") == "onehot"
    step = copy.copy(step)  # A dense table would have the square of the categories.
    step.sparse_output, step._sklearn_output_config = True, {"transform": "default"}

    @cache
    def table(position: int) -> tuple[dict[int, dict[int, float]], dict[int, Any]]:
        """Return what is not 0 in each of an input's columns, and what is refused."""

        def transform(values: list[Any]) -> list[Any]:
            rows = np.tile(usual, (len(values), 1))
            # A text that no one has as a category.
            rows[:, position] = np.fromiter(
                ("\0unknown" if v is Special.UNKNOWN else v for v in values), object
            )
            made = sparse.csr_matrix(step.transform(rows), dtype=np.float64)
            own = made[:, starts[position] : starts[position + 1]].tolil()
            return list(zip(own.rows, own.data, strict=True))

        columns: dict[int, dict[int, float]] = defaultdict(dict)
        refused = {}
        for at, row in enumerate(each_or_refused(transform, traces[position].results())):
            if row is Special.REFUSED:
                refused[at] = row
            else:
                for column, value in zip(*row, strict=True):
                    columns[column][at] = value
        return columns, refused

    def output(position: int, column: int) -> Trace:
        def values() -> dict[int, Any]:
            columns, refused = table(position)
            return columns[column] | refused

        def results() -> list[Any]:
            own = values()
            return [own.get(at, 0.0) for at in range(len(trace.results()))]

        trace, is_one_hot = traces[position], widths[position] > 1
        changes = {"name": trace.name + f" {column}" * is_one_hot, "sparse": is_sparse}
        if is_one_hot and trace.has_categories and not trace.places:
            return trace.with_exceptions(values, group=group, **changes)
        return trace.restarted(results, group=group, **changes)

    return [output(at, column) for at, width in enumerate(widths) for column in range(width)]
