import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treekit as tk
from tests.learn.tables import mixed


def cart(rows, *target, **options):
    return tk.grow(rows, *target, algorithm="cart", **options)


@given(st.integers(0, 99), st.sampled_from([0, 0.2]), st.sampled_from([None, 3]))
def test_it_answers_as_scikit_learn_does_on_indicator_columns(seed, gaps, depth):
    table = pd.DataFrame(mixed(seed, 300, gaps))
    target = table.pop("class")
    numbers = pd.get_dummies(table, dummy_na=bool(gaps))
    estimator = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=2, random_state=0)
    estimator.fit(numbers[:200], target[:200])
    tree = cart(table[:200], target[:200], max_depth=depth, min_samples_leaf=2)
    assert tk.apply(tree, table).tolist() == estimator.apply(numbers).tolist()
    assert tk.loads(tk.dumps(tree)) == tree


def test_branches_list_the_categories_that_can_get_there():
    tree = cart({"colour": [*"rrrrggb", None], "y": [*"xxxxyyzw"]}, max_depth=2)
    assert tk.to_dict(tree) == {
        "colour": {("b", "g", None): {"colour": {("b", None): "w", "g": "y"}}, "r": "x"}
    }


def test_many_categories_are_not_listed():
    table = {"town": [f"town {at}" for at in range(30)] * 2, "y": [1, *[0] * 29] * 2}
    assert tk.to_dict(cart(table)) == {"town": {"<other>": 0, "town 0": 1}}


def test_the_target_or_the_task_says_whether_it_is_regression():
    rows, target = load_diabetes(return_X_y=True)
    estimator = DecisionTreeRegressor(max_depth=4, random_state=0).fit(rows, target)
    assert np.array_equal(cart(rows, target, max_depth=4).predict(rows), estimator.predict(rows))
    assert cart(rows, target // 100).classes == (0, 1, 2, 3)
    assert cart(rows, target // 100, task="regression").task == "regression"
    assert cart(rows, target, max_depth=0).root.answer == pytest.approx(target.mean())


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"x": [1e39, 2], "y": [0, 1]}, {}, "column 'x'.*float32"),
        ({"x": [1, 2], "y": ["a", "b"]}, {"task": "regression"}, "target: 'a' is not a number"),
        ({"x": range(30000), "y": [0, 1] * 15000}, {"categorical": "x"}, "limit.*'x' takes"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(tk.TreekitError, match=message):
        cart(table, **options)


def test_measurements_with_repeats_and_rows_without_a_target():
    random = np.random.default_rng(0)
    rows, target = random.normal(size=(200, 3)).round(1), random.choice(["a", "b", None], 200)
    known = target.astype(bool)
    estimator = DecisionTreeClassifier(random_state=0).fit(rows[known], target[known])
    with pytest.warns(UserWarning, match="no target"):
        assert np.array_equal(tk.apply(cart(rows, target), rows), estimator.apply(rows))
    assert cart(rows[known], target[known], categorical=[0, 1, 2]).root.conditions[1][0] not in "<>"
