"""Stock scikit-learn steps that turn a tree's categories into columns of 0 and 1."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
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
        asked = tree.feature[tree.parent]
        #: The features that have a route for other categories, and for missing values.
        self._lenient, self._gaps = (set(asked[own].tolist()) for own in (tree.other, tree.missing))
        self._words: dict[int, list[str]] = defaultdict(list)
        for node in (tree.has("label") & tree.has("categories")).nonzero()[0].tolist():
            self._words[asked.item(node)].append(tree.label[node])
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
        # Each step costs scikit-learn milliseconds, so features share one wherever they can.
        groups = defaultdict(list)
        for feature, own in self._sets.items():
            groups[feature in self._lenient, own and feature].append(feature)
        self._groups = {f"categories{features[0]}": features for features in groups.values()}
        keys: list[Any] = list(self._numeric)
        for feature in chain.from_iterable(self._groups.values()):
            parts = self._sets[feature] or zip(range(len(self._values[feature])))
            keys += [(feature, part) for part in parts]
        self._column = {key: at for at, key in enumerate(keys)}
        self.width = len(keys)

    def _accepted(self, feature: int, categories: list[Any]) -> list[Any]:
        """Return the categories, the spellings that treekit matches to them, and missing values."""
        spelled = [spelled_number(value) for value in categories if isinstance(value, str)]
        more: list[Any] = [number for number in spelled if number is not None]
        if feature in self._lenient:  # Else an unknown spelling is refused.
            numbers = [value for value in categories if isinstance(value, int | float)]
            more += [*chain.from_iterable(map(_spellings, numbers)), *self._words[feature]]
        if feature in self._gaps:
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
        steps += [(name, self._encoder(own), own) for name, own in self._groups.items()]
        transformer = ColumnTransformer(steps, sparse_threshold=0, verbose_feature_names_out=False)
        transformer.set_output(transform="default").fit(np.zeros((1, len(tree.features))))
        unfitted = {name: step for name, step, _ in steps}
        # Fitting insists on categories of one type, so numbers stand in for them until now.
        for name, features in self._groups.items():
            categories = [np.fromiter(self._values[at], object) for at in features]
            fitted = transformer.named_transformers_[name][1]
            fitted.categories_ = fitted.categories = unfitted[name][1].categories = categories
        if tree.is_named:
            transformer.feature_names_in_ = np.array(tree.feature_names, object)
        return transformer

    def _encoder(self, features: list[int]) -> Any:
        count, sets = len(self._values[features[0]]), self._sets[features[0]]
        is_sparse = count * len(sets or ()) > _MOST_DENSE
        encoder = OneHotEncoder(
            categories=[list(range(len(self._values[at]))) for at in features],
            sparse_output=is_sparse,
            handle_unknown="ignore" if features[0] in self._lenient else "error",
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


def _spellings(number: float) -> list[str]:
    """Return the usual texts for a number or a truth value."""
    texts = [str(number)]
    if abs(number) < 2**53:
        texts += [number_text(number), str(float(number))]
    return texts + [texts[0].lower(), texts[0].upper()] * isinstance(number, bool)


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
