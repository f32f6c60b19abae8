"""Fold a Pipeline's preprocessing into its tree, so that the tree takes the user's own columns."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from treekit.errors import TreekitError
from treekit.formats.boosting import are_rounded
from treekit.formats.sklearn.pipelines.listings import Listings
from treekit.formats.sklearn.pipelines.roundings import roundings
from treekit.formats.sklearn.pipelines.searching import identity
from treekit.formats.sklearn.pipelines.splits import fold_splits, searched, sorting_of
from treekit.formats.sklearn.pipelines.tracer import Tracer
from treekit.formats.sklearn.pipelines.traces import (
    Group,
    Probe,
    Trace,
    UnfoldableError,
    quietly,
    without_zeros,
)
from treekit.model.builder import branch_columns
from treekit.model.forest import Forest, Model, trees_of
from treekit.model.parts import NONE, Branch, ColumnOrder, Feature
from treekit.tables.names import loose


def fold(steps: list[Any], model: Model, *, wanted: bool) -> tuple[Model, bool]:
    """Return a model over what the steps take or, where they cannot be folded, what they make.

    Also tell whether it takes the rows that the steps take.
    """
    with quietly():
        for folding in (True, False) if wanted else (False,):
            with suppress(UnfoldableError):
                folder = _Folder(Tracer(steps, len(model.features), fold=folding), model)
                return folder.model(), folder.takes_raw_rows
    raise TreekitError("the Pipeline's steps cannot be followed. Load its last step on its own.")


def _kept_integers(traces: list[Trace]) -> Group | None:
    """Return the group of the steps' output, if they can hand on integers as an array of them."""
    group = traces[0].group
    for trace in traces:
        is_alike = trace.group and (trace.group is group or trace.group.is_raw)
        are_floats = any(own.group and own.group.intake == "direct" for own in trace.stages)
        if not is_alike or are_floats or trace.curve is not identity:
            return None
    return group


class _Folder:
    """Folds all of a model's trees together, so that each column is probed once."""

    def __init__(self, tracer: Tracer, model: Model) -> None:
        self._tracer, self._model = tracer, model
        self._trees = tuple(trees_of(model))
        #: For each tree: the new kinds of its nodes, and the branches that have changed.
        self._kinds = [tree.kind.copy() for tree in self._trees]
        self._branches: list[dict[int, Branch]] = [{} for _ in self._trees]
        self._facts: dict[int, dict[str, Any]] = defaultdict(dict)
        by_column: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, tree in enumerate(self._trees):
            for node in np.flatnonzero(~tree.is_leaf).tolist():
                by_column[tree.feature.item(node)].append((number, node))
        traces = {column: self._as_seen(column) for column in by_column}
        #: Where no step changes a value, the splits stay as they are.
        self._float32 = self._trees[0].float32 and all(t.is_untouched for t in traces.values())
        #: For each source: all comparisons of the columns that are made from it.
        self._probes: dict[int, dict[int, Probe]] = defaultdict(dict)
        self._kept_integers = _kept_integers(tracer.traces)
        self._listings = Listings()
        self._dense_only: set[int] = set()
        self._changed = {trace.source for trace in traces.values() if not trace.is_untouched}
        for column, splits in by_column.items():
            self._fold_column(traces[column], splits, model.features[column])
        self._groups: dict[int, tuple[int, ...]] = defaultdict(tuple)
        self._note_roundings()
        self.takes_raw_rows = max(self._facts, default=0) < tracer.raw_count

    def _as_seen(self, column: int) -> Trace:
        """Return a column's trace as the model sees it."""
        trace = self._tracer.traces[column]
        if not (trace.sparse and self._model.features[column].sparse_missing):
            return trace
        if trace.curve and self._tracer.sources[trace.source].default is not None:
            raise UnfoldableError  # A record's 0 is stored, but its absent key is not.
        return without_zeros(trace)

    def _fold_column(self, trace: Trace, splits: list[tuple[int, int]], feature: Feature) -> None:
        facts = self._facts[trace.source]
        if feature.sparse_missing and trace.sparse is None:
            # An entry that is not stored gets to XGBoost as a gap, even if NaN does not.
            if (gap := trace.results()[0]) != gap:
                facts["sparse_missing"] = True
            else:
                self._dense_only.add(trace.source)
        if feature.integers:
            facts["integers"] = feature.integers if self._kept_integers else "float64"
        is_categorical = feature.exhaustive or feature.codes
        stays = trace.is_untouched and (is_categorical or self._float32 == self._trees[0].float32)
        if stays:
            facts |= {"exhaustive": feature.exhaustive, "codes": feature.codes}
            if trace.source not in self._changed:
                return
        sortings = [sorting_of(self._trees[number], node) for number, node in splits]
        probe, noise = searched(trace, sortings, self._trees[0].float32)
        probes = (*trace.probes, probe)
        self._probes[trace.source] |= {id(own): own for own in probes}
        if stays:
            return
        if any(are_rounded(own.cuts, "float64").any() for own in probes if own.trace.stages):
            facts.setdefault("integers", "float64")
        kind, folded = fold_splits(probe, sortings, self._listings)
        for (number, node), pair in zip(splits, folded, strict=True):
            self._kinds[number][node] = kind
            children = self._trees[number].shape.children(node)
            self._branches[number].update(zip(children, pair, strict=True))
        found = {
            "imputed": trace.imputed,
            "noise": noise,
            "exhaustive": trace.has_categories or None,
        }
        facts |= {name: value for name, value in found.items() if value is not None}

    def _note_roundings(self) -> None:
        numbers: dict[Group, int] = {}
        for source, probes in self._probes.items():
            found = roundings(list(probes.values()), takes_sparse=source not in self._dense_only)
            self._facts[source]["roundings"] = tuple(
                (intake, group and numbers.setdefault(group, len(numbers)), moves)
                for intake, group, moves in found
            )
        if (kept := self._kept_integers) and not kept.is_raw:
            for facts in self._facts.values():
                if facts.get("integers") == "float32":
                    entry = "integers", numbers.setdefault(kept, len(numbers)), ()
                    facts["roundings"] = (*facts.get("roundings", ()), entry)
        for group, number in numbers.items():
            for source in group.sources:
                self._groups[source] += (number,)

    def _columns(self) -> tuple[list[int], ColumnOrder]:
        """Return the sources that become features, and whether that is a row's order."""
        tracer, used = self._tracer, sorted(self._facts)
        if tracer.raw_count and all(at < tracer.raw_count for at in used):
            return list(range(tracer.raw_count)), "complete"
        made = [trace.source for trace in tracer.traces]
        # One step's whole output can be given as an array, unless a raw one could pass for it.
        alone = (
            made == list(range(made[0], made[0] + len(made)))
            and len({id(tracer.sources[at].maker) for at in made}) == 1
        )
        if alone and tracer.sources[made[0]].maker is not None and len(made) != tracer.raw_count:
            return made, "complete"
        return used, "unknown" if used else "partial"

    def _names(self, sources: list[int]) -> list[str | None]:
        """Name the features, so that no column of the user's can be taken for a made one."""
        tracer = self._tracer
        if not tracer.is_named and sources == list(range(tracer.raw_count)):
            return [None] * len(sources)
        raw = {loose(source.name) for source in tracer.sources if source.maker is None}
        names: dict[str | None, None] = {}
        for name, _, maker in (tracer.sources[at] for at in sources):
            while maker is not None and (name in names or loose(name) in raw):
                name += f" ({type(maker).__name__})"
            names[name] = None
        return list(names)

    def model(self) -> Model:
        """Return the folded tree or forest."""
        sources, order = self._columns()
        features = tuple(
            Feature(
                name,
                default=self._tracer.sources[at].default,
                groups=self._groups[at],
                **self._facts.get(at, {}),
            )
            for at, name in zip(sources, self._names(sources), strict=True)
        )
        position = {source: at for at, source in enumerate(sources)}
        moved = np.array(
            [*(position.get(trace.source, NONE) for trace in self._tracer.traces), NONE]
        )
        trees = []
        for tree, kind, branches in zip(self._trees, self._kinds, self._branches, strict=True):
            gaps = {
                moved[at]
                for at in tree.used_features
                if (trace := self._tracer.traces[at]).gaps
                or (tree.features[at].gaps and trace.imputed is None)
            }
            own = tuple(
                replace(part, gaps=True) if at in gaps else part for at, part in enumerate(features)
            )
            changes: dict[str, Any] = {"kind": kind, "feature": moved[tree.feature]}
            if branches:
                nodes = range(tree.node_count)
                changes |= branch_columns([branches.get(at) or tree.branch(at) for at in nodes])
            trees.append(replace(tree, features=own, order=order, float32=self._float32, **changes))
        if isinstance(self._model, Forest):
            return replace(self._model, trees=tuple(trees), features=features, order=order)
        return trees[0]
