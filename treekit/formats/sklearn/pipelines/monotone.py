"""Steps that change each number on its own and keep the numbers' order."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import Binarizer, QuantileTransformer
from sklearn.utils import check_array
from sklearn.utils.extmath import safe_sparse_dot

from treekit.formats.sklearn.pipelines.searching import LARGEST, Curve
from treekit.formats.sklearn.pipelines.traces import (
    Group,
    Special,
    Stage,
    Stretch,
    Trace,
    UnfoldableError,
    each_or_refused,
    in_range,
    joined,
)

#: Fitted attributes that have one entry for each column.
_BY_COLUMN = ("mean_", "scale_", "min_", "center_", "lambdas_", "quantiles_")
#: Functions that never decrease, and the lowest number that each takes.
_FUNCTIONS: dict[Any, float] = {np.log: 0, np.log2: 0, np.log10: 0, np.sqrt: 0, np.log1p: -1}
_FUNCTIONS |= dict.fromkeys(
    (np.exp, np.expm1, np.cbrt, np.tanh, np.arcsinh, np.floor, np.ceil), -np.inf
)


def through(
    trace: Trace, function: Curve, lowest: float = -LARGEST, on_sparse: Curve | None = None
) -> Trace:
    """Return a trace that goes on through a function. Its curve stays at `lowest` or above."""

    def results(values: Sequence[Any]) -> list[Any]:
        return each_or_refused(lambda some: function(np.array(some, np.float64)).tolist(), values)

    before, group = trace.curve, trace.group
    if group and not group.sources:  # Steps have made all of its columns, in a type of their own.
        if group.intake == "function":
            raise UnfoldableError
        group = None
    return trace.mapped(
        results,
        curve=before and (lambda values: function(in_range(before(values), lowest))),
        group=group,
        stages=(*trace.stages, Stage(function, group, lowest, on_sparse)),
    )


def apart(trace: Trace, intake: Any) -> Trace:
    """Return a trace for a step that leaves each column of a data frame its own type."""
    group = trace.group
    if not group or not group.sources or group.intake in ("direct", "function"):
        return trace
    return replace(trace, group=Group(group.sources, intake))


def scaler(step: Any, traces: list[Trace]) -> list[Trace]:
    """Trace a scaler, a binarizer or a quantile transformer."""
    if type(step) is QuantileTransformer and any(t.sparse and t.curve for t in traces):
        raise UnfoldableError  # It leaves the zeros of a sparse matrix out of their order.
    return [
        through(
            trace,
            _one_column(step, at, bool(trace.sparse)),
            on_sparse=_one_column(step, at, True) if trace.sparse is None else None,
        )
        for at, trace in enumerate(joined(traces, as_floats=type(step) is not Binarizer))
    ]


def power(step: Any, traces: list[Trace]) -> list[Trace]:
    """Trace a power transformer. Its scaler comes separately, as it refuses an overflow."""
    unscaled, lowest = copy.copy(step), 1e-300 if step.method == "box-cox" else -LARGEST
    unscaled.standardize = False
    traces = [
        through(trace, _one_column(unscaled, at, False), lowest)
        for at, trace in enumerate(joined(traces, as_floats=True))
    ]
    return scaler(step._scaler, traces) if step.standardize else traces


def _one_column(step: Any, position: int, is_sparse: bool) -> Curve:
    """Return the real step's `transform`, cut down to one of its columns."""

    def transform(values: Any) -> Any:
        single = copy.copy(step)
        vars(single).pop("feature_names_in_", None)
        single.n_features_in_, single._sklearn_output_config = 1, {"transform": "default"}
        for name in _BY_COLUMN:
            if isinstance(fitted := getattr(step, name, None), np.ndarray):
                setattr(single, name, fitted[..., [position]])
        column = values.reshape(-1, 1).copy()
        result = single.transform(sparse.csr_matrix(column) if is_sparse else column)
        return (result.toarray() if sparse.issparse(result) else result).ravel()

    return transform


def function(step: Any, traces: list[Trace]) -> list[Trace]:
    """Trace a `FunctionTransformer` whose function is known."""
    options = step.kw_args or {}
    traces = joined(traces) if step.validate else traces
    if step.func is None:
        return traces
    if step.func in (np.asarray, check_array) and options.get("dtype") is None:
        return joined(traces)
    if step.func in (np.asarray, check_array) and options["dtype"] in (object, np.float64):
        return [replace(trace, group=None) for trace in traces]
    if step.func in (np.dot, safe_sparse_dot) and all(
        t.has_categories and t.cases is traces[0].cases and not t.stages for t in traces
    ):
        weights = sparse.csr_matrix(options["b"]).T.tolil()
        is_sparse = traces[0].sparse and not options.get("dense_output")
        return [
            traces[0].with_exceptions(
                partial(_weighted, traces, *own), group=None, sparse=is_sparse
            )
            for own in zip(weights.rows, weights.data, strict=True)
        ]
    if options or not isinstance(step.func, np.ufunc) or step.func not in _FUNCTIONS:
        raise UnfoldableError
    lowest = max(_FUNCTIONS[step.func], -LARGEST)
    return [
        through(apart(_with_invalid(trace, lowest), "function"), step.func, lowest)
        for trace in traces
    ]


def _with_invalid(trace: Trace, lowest: float) -> Trace:
    """Add the case of numbers too low for a function, which come out of it as NaN."""
    if trace.curve is None or lowest == -LARGEST:
        return trace
    trace, (last,) = trace.cut_at([np.nextafter(lowest, -np.inf)])
    return trace.with_cases([Stretch(-np.inf, last)], [np.nan]) if last > -np.inf else trace


def _weighted(traces: list[Trace], columns: list[int], weights: list[float]) -> dict[int, Any]:
    """Add up some of the one-hot columns of one feature, as `to_sklearn` has it done."""
    totals: dict[int, Any] = {}
    for column, weight in zip(columns or [0], weights or [0], strict=True):
        trace = traces[column]
        places = trace.places() if trace.places else range(len(trace.cases))
        if trace.places and trace.results()[-1]:
            raise UnfoldableError
        for at, value in zip(places, trace.results(), strict=False):
            is_refused = Special.REFUSED in (value, totals.get(at))
            totals[at] = Special.REFUSED if is_refused else totals.get(at, 0.0) + weight * value
    return totals
