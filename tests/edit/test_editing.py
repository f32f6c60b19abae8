import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treekit as tk
from tests.trees import (
    FISH,
    NUMBERS,
    chain,
    dicts,
    edge_rows,
    estimators,
    imported,
    outcome,
    paths_of,
    samples,
)

TWO_ANSWERS = st.sampled_from(["yes", "no"])


@given(
    st.one_of(
        dicts(),
        dicts(["a"], answers=TWO_ANSWERS),
        dicts(["a", "colour"], 4, TWO_ANSWERS),
        dicts(["mixed", "size"], 4, TWO_ANSWERS),
    )
)
def test_simplify_keeps_every_answer_and_never_grows(source):
    tree = tk.load(source)
    simple = tk.simplify(tree)
    for sample in samples(120):
        assert outcome(tree, sample) in (None, outcome(simple, sample))
    assert simple.node_count <= tree.node_count
    assert tk.loads(tk.dumps(simple)) == simple


@given(estimators())
def test_simplify_keeps_an_estimators_answers_and_rows(estimator):
    simple, rows = tk.simplify(estimator), edge_rows(estimator)
    assert np.array_equal(simple.predict(rows), estimator.predict(rows))
    # These are all the rows, except that scikit-learn 1.6 can count some where no value gets.
    reachable = [
        rule.rows
        for rule in tk.rules(estimator)
        if all(part.missing or part.intervals != () for part in rule.conditions)
    ]
    kept = simple.rows[simple.shape.child_count == 0].sum()
    assert sum(reachable) <= kept <= estimator.tree_.n_node_samples[0]
    assert tk.simplify(simple) == simple


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"a": {0: "x", 1: {"b": {0: "x", 1: "x"}}}}, "x"),
        ({"a": {0: "x", 1: "y", 2: "x"}}, {"a": {(0, 2): "x", 1: "y"}}),
        (
            {"a": {"<= 5": {"b": {0: {"a": {"<= 7": "x", "> 7": "never"}}, 1: "y"}}, "> 5": "z"}},
            {"a": {"<= 5": {"b": {0: "x", 1: "y"}}, "> 5": "z"}},
        ),
        (
            {"a": {"<= 1": "x", "> 1 or missing": {"a": {"< 3 or missing": "y", ">= 3": "x"}}}},
            {"a": {"<= 1": "x", "(1, 3) or missing": "y", ">= 3": "x"}},
        ),
        (
            {"a": {"r": "x", "<other>": {"a": {"r": "never", "g": "y", "<other>": "z"}}}},
            {"a": {"r": "x", "g": "y", "<other>": "z"}},
        ),
        (
            {
                "b": {
                    0: {
                        "a": {
                            "<= 1": "x",
                            "> 1": {"b": {0: {"a": {"<= 2": "y", "> 2": "z"}}, 1: "w"}},
                        }
                    }
                }
            },
            {"b": {0: {"a": {"<= 1": "x", "(1, 2]": "y", "> 2": "z"}}}},
        ),
        ({"a": {1: {"a": {1: "x", 2: "never"}}, 3: "y"}}, {"a": {1: "x", 3: "y"}}),
    ],
)
def test_simplify_does_each_of_its_jobs(source, expected):
    assert tk.to_dict(tk.simplify(source)) == expected


def test_merged_leaves_pool_their_counts(iris):
    _, x, y = iris
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(x, y)
    simple = tk.simplify(model)
    assert simple.leaf_count == model.get_n_leaves() - 1
    counted = tk.evaluate(simple, x, y).tree
    assert np.array_equal(simple.rows, counted.rows)
    assert np.allclose(simple.shares, counted.shares)
    assert np.allclose(simple.impurity, counted.impurity)


@given(estimators(), st.integers(0, 4))
def test_prune_answers_as_the_node_at_that_depth(estimator, depth):
    pruned, rows = tk.prune(estimator, max_depth=depth), edge_rows(estimator)
    paths = paths_of(estimator, rows)
    assert tk.apply(pruned, rows).tolist() == [path[: depth + 1][-1] for path in paths]
    assert pruned.depth == min(depth, estimator.get_depth())


def test_prune_equals_a_tree_grown_to_that_depth():
    x, y = load_diabetes(return_X_y=True)
    whole, short = (DecisionTreeRegressor(max_depth=d, random_state=0).fit(x, y) for d in (8, 2))
    assert np.allclose(tk.prune(whole, 2).predict(x), short.predict(x))
    pruned = tk.prune(whole, min_rows=100)
    assert pruned.rows[pruned.shape.child_count > 0].min() >= 100


@pytest.mark.parametrize(
    ("limits", "message"),
    [({}, "needs a limit"), ({"max_depth": -1}, "whole number"), ({"min_rows": 2}, "needs counts")],
)
def test_prune_refuses_bad_limits(limits, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.prune(FISH, **limits)


@given(estimators(), st.sampled_from([5, 40, 700]), st.sampled_from([np.float32, np.float64]))
def test_rounding_moves_no_row_of_an_estimator(estimator, count, dtype):
    rows = edge_rows(estimator)[:count].astype(dtype)
    assert np.array_equal(
        tk.apply(tk.round_thresholds(estimator, rows), rows), estimator.apply(rows)
    )


@given(dicts(NUMBERS), st.sampled_from([2, 60]))
def test_rounding_moves_no_row_of_a_dict(source, count):
    rows = samples(count)
    rounded = tk.round_thresholds(source, rows)
    assert [outcome(rounded, row) for row in rows] == [outcome(source, row) for row in rows]


def test_rounded_thresholds_are_short(iris):
    model, x, _ = iris
    rounded = tk.round_thresholds(model, x)
    cuts = rounded.upper[np.isfinite(rounded.upper)]
    assert np.array_equal(cuts, cuts.round(2))
    assert np.array_equal(rounded.predict(x), model.predict(x))


def test_edits_take_a_deep_chain():
    tree, rows = tk.load(chain(3000)), np.array([[2999.5, 2999.5], [1e6, 1e6], [7, 9]])
    for edited in (tk.simplify(tree), tk.round_thresholds(tree, rows), tk.prune(tree, 3000)):
        assert edited.predict(rows).tolist() == tree.predict(rows).tolist()


@given(st.integers(0, 10**6))
def test_edits_keep_the_answers_of_surrogates_and_codes(seed):
    tree, rows = imported(seed)
    answers = [outcome(tree, row) for row in rows]
    for edited in (tk.simplify(tree), tk.round_thresholds(tree, rows), tk.prune(tree, tree.depth)):
        kept = [answer and outcome(edited, row) for answer, row in zip(answers, rows, strict=True)]
        assert kept == answers
    assert tk.prune(tree, 1).depth <= 1


def test_a_cut_moves_as_far_as_the_rows_at_its_own_split_allow():
    ranges = {"<= 1.234": "a", "(1.234, 2.345]": "b", "(2.345, 3.456]": "c", "> 3.456": "d"}
    rows = {"y": [0, 0, 1, 1, 1, 1], "x": [0.5, 4.5, 1.23, 1.24, 2.34, 2.35]}
    rounded = tk.round_thresholds({"y": {0: {"x": ranges}, 1: "e"}}, rows)
    assert rounded.root.children[0].conditions == ["<= 1", "(1, 2]", "(2, 3]", "> 3"]


@pytest.mark.parametrize(
    "source",
    [
        {"c": {"1.0": "a", "true": "a", "<other>": "b"}},
        {"c": {1: {"c": {"1": "a", "<other>": "b"}}, 2: "b"}},
    ],
)
def test_simplify_keeps_the_answers_of_categories_that_spell_one_number(source):
    rows = {"c": [1, "1", "1.0", "true", 2]}
    assert tk.predict(tk.simplify(source), rows).tolist() == tk.predict(source, rows).tolist()
