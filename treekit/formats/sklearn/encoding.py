"""Stock scikit-learn steps that turn a tree's categories into columns of 0 and 1."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import check_array
from sklearn.utils.extmath import safe_sparse_dot

from treekit.model.parts import Kind, Split
from treekit.model.tree import Tree
from treekit.model.values import is_missing, number_text, spelled_number
from treekit.walk.packed import feature_categories
from treekit.walk.router import Router

#: A larger table of which values are in which set is kept as a sparse matrix.
_MOST_DENSE = 1 << 20


class Encoding:
    """The columns that a tree's tests need: first the numbers, then one for each set of values."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._numeric = sorted(set(tree.feature[tree.kind == Kind.NUMERIC].tolist()))
        self._values = {
            feature: self._accepted(feature, list(matcher.exact))
            for feature, matcher in sorted(tree.derived(feature_categories).items())
        }
        self._members: dict[int, dict[int, tuple[int, ...]]] = {}
        places = {feature: _places(values) for feature, values in self._values.items()}
        sets: dict[int, dict[tuple[int, ...], None]] = {feature: {} for feature in self._values}
        for node in np.flatnonzero(tree.kind == Kind.CATEGORICAL).tolist():
            feature = tree.feature.item(node)
            self._members[node] = _members(tree.split(node), self._values[feature], places[feature])
            sets[feature] |= dict.fromkeys(self._members[node].values())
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
        steps: list[Any] = [("numbers", _as_floats(), self._numeric)] if self._numeric else []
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
        is_sparse = count * len(sets or ()) > _MOST_DENSE
        encoder = OneHotEncoder(
            categories=[list(range(count))], sparse_output=is_sparse, handle_unknown=unknown
        )
        steps = [_as_objects(), encoder]
        if sets:
            cells = np.array([(row, at) for at, members in enumerate(sets) for row in members], int)
            ones = np.ones(len(cells)), tuple(cells.reshape(-1, 2).T)
            membership = sparse.csr_matrix(ones, shape=(count, len(sets)))
            steps.append(
                FunctionTransformer(
                    safe_sparse_dot, kw_args={"b": membership, "dense_output": True}
                )
                if is_sparse
                else FunctionTransformer(np.dot, kw_args={"b": membership.toarray()})
            )
        return make_pipeline(*steps)


def _as_floats() -> FunctionTransformer:
    """Unlike NumPy, scikit-learn's check knows pandas' NA."""
    options = {"dtype": np.float64, "ensure_all_finite": False}
    return FunctionTransformer(check_array, kw_args=options, feature_names_out="one-to-one")


def _as_objects() -> FunctionTransformer:
    return FunctionTransformer(
        np.asarray, kw_args={"dtype": object}, feature_names_out="one-to-one"
    )


def _likeness(value: Any) -> Any:
    """Return what is the same for all values that one category might take."""
    if is_missing(value):
        return None
    number = spelled_number(value) if isinstance(value, str) else None
    return value if number is None else number


def _places(values: Sequence[Any]) -> dict[Any, list[int]]:
    places = defaultdict(list)
    for at, value in enumerate(values):
        places[_likeness(value)].append(at)
    return places


def _members(
    split: Split, values: Sequence[Any], places: dict[Any, list[int]]
) -> dict[int, tuple[int, ...]]:
    """Return the positions of the values that each branch takes. That for all others needs none."""
    router, taken = Router(split), defaultdict(list)
    named = {
        value for branch in split.branches for value in (*branch.categories, branch.label, None)
    }
    for at in sorted({at for value in named for at in places.get(_likeness(value), ())}):
        taken[router.route(values[at])].append(at)
    return {at: tuple(taken[at]) for at, branch in enumerate(split.branches) if not branch.other}
