"""Stock scikit-learn steps that turn a tree's categories into columns of 0 and 1."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from treekit.model.parts import Kind, Split
from treekit.model.tree import Tree
from treekit.model.values import number_text, spelled_number
from treekit.walk.packed import feature_categories
from treekit.walk.router import Router


class Encoding:
    """The columns that a tree's tests need: first the numbers, then one for each set of values."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._numeric = sorted(set(tree.feature[tree.kind == Kind.NUMERIC].tolist()))
        self._values = {
            feature: self._accepted(feature, list(matcher.exact))
            for feature, matcher in sorted(tree.derived(feature_categories).items())
        }
        self._members: dict[int, list[tuple[int, ...]]] = {}
        sets: dict[int, dict[tuple[int, ...], None]] = {feature: {} for feature in self._values}
        for node in np.flatnonzero(tree.kind == Kind.CATEGORICAL).tolist():
            feature = tree.feature.item(node)
            self._members[node] = _members(tree.split(node), self._values[feature])
            sets[feature] |= dict.fromkeys(self._members[node])
        self._sets = {
            feature: None if all(len(members) == 1 for members in found) else list(found)
            for feature, found in sets.items()
        }
        keys: list[Any] = list(self._numeric)
        for feature, values in self._values.items():
            keys += [(feature, part) for part in self._sets[feature] or zip(range(len(values)))]
        self._column = {key: at for at, key in enumerate(keys)}
        self.width = len(keys)

    def _routes(self, feature: int, flags: Any) -> bool:
        tree = self._tree
        return bool(np.any((tree.feature[tree.parent] == feature) & flags))

    def _accepted(self, feature: int, categories: list[Any]) -> list[Any]:
        """Return the categories, the spellings that treekit matches to them, and missing values."""
        spelled = [spelled_number(value) for value in categories if isinstance(value, str)]
        more: list[Any] = [number for number in spelled if number is not None]
        if self._routes(feature, self._tree.other):  # Else an unknown spelling is refused.
            numbers = [value for value in categories if isinstance(value, int | float)]
            more += [text for number in numbers for text in (str(number), number_text(number))]
        if self._routes(feature, self._tree.missing):
            more += ["", None, np.nan]
        return list(dict.fromkeys(categories + more)) or [""]

    def number_column(self, feature: int) -> int:
        """Return the column that holds a feature's numbers."""
        return self._column[feature]

    def branch_column(self, node: int, position: int) -> int:
        """Return the column that is 1 for the values that one branch of a split takes."""
        return self._column[self._tree.feature.item(node), self._members[node][position]]

    def transformer(self) -> ColumnTransformer:
        """Return the fitted step that makes these columns from the original ones."""
        tree = self._tree
        steps: list[Any] = [("numbers", _cast(np.float64), self._numeric)] if self._numeric else []
        steps += [(f"categories{at}", self._encoder(at), [at]) for at in self._values]
        transformer = ColumnTransformer(steps, sparse_threshold=0, verbose_feature_names_out=False)
        transformer.set_output(transform="default").fit(np.zeros((1, len(tree.features))))
        unfitted = {name: step for name, step, _ in steps}
        # Fitting insists on categories of one type, so numbers stand in for them until now.
        for feature, values in self._values.items():
            name, categories = f"categories{feature}", [np.fromiter(values, object)]
            fitted = transformer.named_transformers_[name][1]
            fitted.categories_ = fitted.categories = unfitted[name][1].categories = categories
        if tree.is_named:
            transformer.feature_names_in_ = np.array(tree.feature_names, object)
        return transformer

    def _encoder(self, feature: int) -> Any:
        count, sets = len(self._values[feature]), self._sets[feature]
        unknown = "ignore" if self._routes(feature, self._tree.other) else "error"
        encoder = OneHotEncoder(
            categories=[list(range(count))], sparse_output=False, handle_unknown=unknown
        )
        steps = [_cast(object), encoder]
        if sets:
            membership = np.zeros((count, len(sets)))
            for at, members in enumerate(sets):
                membership[list(members), at] = 1
            steps.append(FunctionTransformer(np.dot, kw_args={"b": membership}))
        return make_pipeline(*steps)


def _cast(dtype: Any) -> FunctionTransformer:
    return FunctionTransformer(np.asarray, kw_args={"dtype": dtype}, feature_names_out="one-to-one")


def _members(split: Split, values: Sequence[Any]) -> list[tuple[int, ...]]:
    """Return, for each branch, the positions of the values that it takes."""
    router = Router(split)
    taken = defaultdict(list)
    for at, value in enumerate(values):
        taken[router.route(value)].append(at)
    return [tuple(taken[position]) for position in range(len(split.branches))]
