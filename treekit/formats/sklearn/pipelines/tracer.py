"""Follow the user's columns through a Pipeline's steps."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import get_config, impute, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from treekit.formats.registry import own_method
from treekit.formats.sklearn.pipelines import discrete, monotone
from treekit.formats.sklearn.pipelines.traces import (
    Source,
    Special,
    Trace,
    UnfoldableError,
    joined,
    raw_trace,
)
from treekit.model.parts import feature_label

#: By exact type: a subclass may do anything.
_RULES: dict[type, Callable[[Any, list[Trace]], list[Trace]]] = {
    preprocessing.StandardScaler: monotone.scaler,
    preprocessing.MinMaxScaler: monotone.scaler,
    preprocessing.RobustScaler: monotone.scaler,
    preprocessing.MaxAbsScaler: monotone.scaler,
    preprocessing.QuantileTransformer: monotone.scaler,
    preprocessing.Binarizer: monotone.scaler,
    preprocessing.PowerTransformer: monotone.power,
    preprocessing.FunctionTransformer: monotone.function,
    preprocessing.OneHotEncoder: discrete.encoder,
    preprocessing.OrdinalEncoder: discrete.encoder,
    preprocessing.KBinsDiscretizer: discrete.bins,
    impute.SimpleImputer: discrete.imputer,
    impute.MissingIndicator: discrete.indicator,
}


def working_steps(pipeline: Any) -> list[Any]:
    """Return a Pipeline's steps in order, with nested ones opened and idle ones left out."""
    steps = []
    for _, step in pipeline.steps:
        while type(step) is FrozenEstimator:
            step = step.estimator
        if _is_plain_pipeline(step):
            steps += working_steps(step)
        elif step not in (None, "passthrough") and not _is_sampler(step):
            steps.append(step)
    return steps


def _is_plain_pipeline(step: Any) -> bool:
    kind: Any = type(step)
    return isinstance(step, Pipeline) and not (own_method(kind) or own_method(kind, ("transform",)))


def _is_sampler(step: Any) -> bool:
    """Tell whether a step acts in training only."""
    return hasattr(step, "fit_resample") and not hasattr(step, "transform")


def _as_given_out(step: Any, traces: list[Trace]) -> list[Trace]:
    """Return a step's columns in their container. Only a data frame keeps their types apart."""
    own = getattr(step, "_sklearn_output_config", {})
    container = own.get("transform", get_config()["transform_output"])
    if container == "polars":  # Scalers widen its columns.
        return [replace(trace, group=None) for trace in traces]
    if container == "pandas" and not isinstance(step, str):
        import pandas

        # From pandas 3 on, an array of text becomes a column that has NaN in place of None.
        is_text = type(step) is impute.SimpleImputer and step.statistics_.dtype == object
        if is_text and pandas.Series(np.array(["", None]))[1] is not None:
            traces = [
                t.mapped(lambda own: [np.nan if v is None else v for v in own]) for t in traces
            ]
        return [joined([trace])[0] for trace in traces]
    is_transparent = isinstance(step, str | Pipeline | preprocessing.FunctionTransformer)
    return traces if is_transparent else joined(traces)


class Tracer:
    """Traces the columns that some steps give to an estimator which takes `width` of them."""

    def __init__(self, steps: list[Any], width: int, *, fold: bool) -> None:
        first = steps[0]
        self.is_named = hasattr(first, "feature_names_in_")
        count = getattr(first, "n_features_in_", 0)
        names = first.feature_names_in_ if self.is_named else map(feature_label, range(count))
        #: The user's own columns come first.
        self.sources = [Source(str(name)) for name in names]
        self.raw_count = len(self.sources)
        raw = [raw_trace(source.name, at) for at, source in enumerate(self.sources)]
        if fold:
            self.traces = self._chain(steps, raw, width)
        else:
            self.traces = self._unfolded(
                Pipeline([(str(at), step) for at, step in enumerate(steps)]), [], width
            )

    def _chain(self, steps: list[Any], traces: list[Trace], width: int | None) -> list[Trace]:
        widths = [*(getattr(step, "n_features_in_", None) for step in steps[1:]), width]
        for step, wanted in zip(steps, widths, strict=False):
            traces = self._step(step, traces, wanted)
        return traces

    def _step(self, step: Any, traces: list[Trace], width: int | None) -> list[Trace]:
        try:
            made = self._folded(step, traces, width)
            if width in (None, len(made)):
                return _as_given_out(step, made)
        except UnfoldableError:
            pass
        return self._unfolded(step, traces, width)

    def _folded(self, step: Any, traces: list[Trace], width: int | None) -> list[Trace]:
        if step in ("drop", "passthrough"):
            return traces * (step == "passthrough")
        if type(step) is DictVectorizer and not traces and step.dtype in (np.float64, float):
            return self._records(step)
        if _is_plain_pipeline(step):
            return self._chain(working_steps(step), traces, width)
        if type(step) is FeatureUnion and not step.transformer_weights:
            parts = [part for _, part in step.transformer_list]
            found = [made for part in parts for made in self._step(part, traces, None)]
            is_sparse = any(trace.sparse for trace in found)
            return [replace(trace, sparse=True) for trace in found] if is_sparse else found
        if getattr(step, "n_features_in_", None) != len(traces):
            raise UnfoldableError
        if type(step) is ColumnTransformer:
            return self._columns(step, traces)
        if (
            isinstance(step, SelectorMixin) and type(step).transform is SelectorMixin.transform
        ) or type(step).__module__.startswith("sklearn.feature_selection"):
            return [traces[at] for at in step.get_support(indices=True)]
        if type(step) not in _RULES:
            raise UnfoldableError
        return _RULES[type(step)](step, traces)

    def _columns(self, step: Any, traces: list[Trace]) -> list[Trace]:
        found = []
        for name, part, _ in step.transformers_:
            place, weight = (
                step.output_indices_[name],
                (step.transformer_weights or {}).get(name, 1),
            )
            if weight <= 0:
                raise UnfoldableError
            if place.stop > place.start:
                inputs = [traces[at] for at in step._transformer_to_input_indices[name]]
                made = self._step(part, inputs, place.stop - place.start)
                if weight != 1:
                    weigh = partial(np.multiply, weight)
                    made = [monotone.through(monotone.apart(t, "indirect"), weigh) for t in made]
                found += made
        return [replace(trace, sparse=step.sparse_output_) for trace in found]

    def _records(self, step: Any) -> list[Trace]:
        """Trace a `DictVectorizer`: a number has its key's column, and a text has "key=text"."""
        parts = [str(name).partition(step.separator) for name in step.feature_names_]
        texts: dict[str, list[str]] = defaultdict(list)
        for key, separator, text in parts:
            texts[key] += [text] * bool(separator)
        numeric = {key for key, separator, _ in parts if not separator}
        if step.separator != "=" or not all(isinstance(name, str) for name in step.feature_names_):
            raise UnfoldableError
        positions = {key: len(self.sources) + at for at, key in enumerate(texts)}
        self.sources += [Source(key, default=0 if key in numeric else "") for key in texts]
        categories = {
            key: Trace(key, positions[key], (Special.MISSING, *listed, Special.UNKNOWN))
            for key, listed in texts.items()
        }
        places = {(key, text): at for key in texts for at, text in enumerate(texts[key], 1)}

        def one_hot(key: str, text: str) -> Trace:
            return categories[key].with_exceptions(
                lambda: {places[key, text]: 1.0}, name=f"{key}={text}", sparse=step.sparse
            )

        return [
            one_hot(key, text) if sign else Trace(key, positions[key], sparse=step.sparse)
            for key, sign, text in parts
        ]

    def _unfolded(self, step: Any, traces: list[Trace], width: int | None) -> list[Trace]:
        """Make a step's outputs sources of their own."""
        given = (
            None
            if hasattr(step, "feature_names_in_") or not traces
            else [trace.name for trace in traces]
        )
        try:
            names = [str(name) for name in step.get_feature_names_out(given)]
        except (AttributeError, ValueError, TypeError):
            names = []
        if width not in (None, len(names)):
            names = [f"{type(step).__name__.lower()}{at}" for at in range(width or 0)]
        if not names:
            raise UnfoldableError
        start = len(self.sources)
        self.sources += [Source(name, maker=step) for name in names]
        return [raw_trace(name, start + at) for at, name in enumerate(names)]
