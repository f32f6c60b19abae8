"""Fold a Pipeline's preprocessing into its tree, so that the tree takes the user's own columns."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from treekit.errors import TreekitError
from treekit.formats.sklearn.pipelines.splits import fold_splits, noise
from treekit.formats.sklearn.pipelines.tracer import Tracer
from treekit.formats.sklearn.pipelines.traces import (
    Special,
    Trace,
    UnfoldableError,
    identity,
    quietly,
)
from treekit.model.builder import branch_columns
from treekit.model.forest import Forest, Model, trees_of
from treekit.model.parts import NONE, ColumnOrder, Feature, Kind
from treekit.model.tree import Tree
from treekit.tables.names import loose


def fold(steps: list[Any], model: Model, *, wanted: bool) -> Model:
    """Return a model over what the steps take or, where they cannot be folded, what they make."""
    with quietly():
        for folding in (True, False) if wanted else (False,):
            with suppress(UnfoldableError):
                return _Folder(Tracer(steps, len(model.features), fold=folding), model).model()
    raise TreekitError("the Pipeline's steps cannot be followed. Load its last step on its own.")


def needs_real_steps(steps: list[Any], model: Model) -> bool:
    """Tell whether raw input has to go through the steps themselves."""
    with quietly():
        try:
            tracer = Tracer(steps, len(model.features), fold=True)
        except UnfoldableError:
            return True
    trees = trees_of(model)
    used = {at for tree in trees for at in tree.used_features}
    return (
        not tracer.raw_count
        or any(Kind.CATEGORICAL in tree.kind for tree in trees)
        or any(tracer.traces[at].source >= tracer.raw_count for at in used)
    )


def _left_and_right(tree: Tree, node: int) -> list[int]:
    return sorted(
        tree.shape.children(node), key=lambda child: tree.branch(child).upper or (np.inf, 2)
    )


class _Folder:
    """Folds all of a model's trees together, so that each column is probed once."""

    def __init__(self, tracer: Tracer, model: Model) -> None:
        self._tracer, self._model = tracer, model
        self._trees = trees_of(model)
        self._branches = [
            [tree.branch(node) for node in range(tree.node_count)] for tree in self._trees
        ]
        self._kinds = [tree.kind.copy() for tree in self._trees]
        self._facts: dict[int, dict[str, Any]] = defaultdict(dict)
        by_column: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, tree in enumerate(self._trees):
            for node in np.flatnonzero(tree.kind != Kind.LEAF).tolist():
                by_column[tree.feature.item(node)].append((number, node))
        for column, splits in by_column.items():
            self._fold_column(tracer.traces[column], splits, model.features[column])

    def _fold_column(self, trace: Trace, splits: list[tuple[int, int]], feature: Feature) -> None:
        facts = self._facts[trace.source]
        if feature.exhaustive:  # The estimator's own categorical split.
            if trace.curve is not identity or trace.imputed is not None or len(trace.cases) > 2:
                raise UnfoldableError
            facts["exhaustive"] = True
            return
        links = [
            (number, node, _left_and_right(self._trees[number], node)) for number, node in splits
        ]
        bounds = [self._trees[number].bounds.item(left) for number, _, (left, _) in links]
        sides = [int(self._trees[number].missing[right]) for number, _, (_, right) in links]
        kind, folded = fold_splits(trace, bounds, sides)
        for (number, node, children), pair in zip(links, folded, strict=True):
            self._kinds[number][node] = kind
            for child, branch in zip(children, pair, strict=True):
                self._branches[number][child] = branch
        found = {
            "imputed": trace.imputed,
            "noise": noise(trace, bounds),
            "exhaustive": Special.UNKNOWN in trace.cases or None,
        }
        facts |= {name: value for name, value in found.items() if value is not None}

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
            Feature(name, default=self._tracer.sources[at].default, **self._facts.get(at, {}))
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
                if tree.features[at].gaps or self._tracer.traces[at].gaps
            }
            own = tuple(
                replace(part, gaps=True) if at in gaps else part for at, part in enumerate(features)
            )
            changes = {"kind": kind, "feature": moved[tree.feature], **branch_columns(branches)}
            trees.append(replace(tree, features=own, order=order, float32=False, **changes))
        if isinstance(self._model, Forest):
            return replace(self._model, trees=tuple(trees), features=features, order=order)
        return trees[0]
