import json
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn import ensemble
from sklearn.linear_model import LinearRegression
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    export_text,
    plot_tree,
)

import treekit as tk
from tests.trees import (
    CATEGORIES,
    FEATURES,
    FISH,
    PETALS,
    WEATHER,
    dicts,
    edge_rows,
    estimators,
    samples,
)

has_categories = pytest.mark.skipif(
    not hasattr(DecisionTreeClassifier(), "categorical_features"), reason="needs scikit-learn 1.10"
)


def _through_node_link(source):
    data = json.loads(json.dumps(nx.node_link_data(tk.to_networkx(source), edges="edges")))
    return nx.node_link_graph(data, edges="edges")


@given(estimators())
def test_a_round_trip_predicts_bit_for_bit(estimator):
    rows = edge_rows(estimator)
    for between in (
        tk.loads(tk.dumps(estimator)),
        tk.loads(tk.dumps(estimator, "graphml")),
        _through_node_link(estimator),
    ):
        back = pickle.loads(pickle.dumps(tk.to_sklearn(between)))
        assert tk.load(back) == tk.load(between) == tk.load(estimator)
        np.testing.assert_array_equal(back.feature_importances_, estimator.feature_importances_)
        for method in {"predict", "predict_proba", "apply"} & set(dir(estimator)):
            expected = getattr(estimator, method)(rows)
            np.testing.assert_equal(getattr(back, method)(rows), expected)
            np.testing.assert_equal(getattr(tk, method)(between, rows), expected)


@given(dicts())
def test_a_hand_written_dict_answers_the_same(source):
    tree, rows = tk.load(source, feature_names=FEATURES), samples(neighbours=False)
    estimator = pickle.loads(pickle.dumps(tk.to_sklearn(tree)))
    for row in rows[:12]:
        if tree.classify(row, unknown=None) is None:
            continue
        row |= {} if isinstance(estimator, Pipeline) else dict.fromkeys(CATEGORIES, 0)
        try:
            answer = estimator.predict(
                pd.DataFrame([row], dtype=object).astype({"a": float, "b": float})
            )
        except ValueError as error:
            # The encoder also sees the columns that this row's path does not ask about.
            if "unknown categories" not in str(error):
                raise
        else:
            assert answer.tolist() == tk.predict(tree, [row]).tolist()


def test_the_estimator_is_a_real_one(iris):
    _, frame, labels = iris
    estimator, rows = tk.to_sklearn(PETALS), frame.to_numpy()
    assert estimator.predict([[0, 0, 2.45, 0], [0, 0, 2.46, 1.75]]).tolist() == [
        "setosa",
        "versicolor",
    ]
    assert estimator.score(rows, labels) == 0.96
    assert estimator.decision_path(rows).shape == (150, 5)
    assert "feature_2 <= 2.45" in export_text(estimator)
    assert (
        len(plot_tree(estimator, filled=True, ax=FigureCanvasAgg(Figure()).figure.subplots())) >= 5
    )
    assert estimator.feature_importances_.sum() == pytest.approx(1)
    assert tk.load(estimator).root.rows is None


def test_the_left_child_comes_first_as_export_graphviz_assumes():
    inner = tk.to_sklearn({"a": {"> 1": "high", "<= 1": "low"}}).tree_
    assert (inner.children_left[0], inner.children_right[0]) == (1, 2)


def test_categories_give_a_pipeline_that_takes_the_original_columns(tmp_path):
    pipeline = tk.to_sklearn(WEATHER)
    frame = pd.DataFrame({"有风": [True, False], "湿度": [75, 76], "天气": ["雨", "晴"]})
    assert pipeline.predict(frame).tolist() == ["不去", "不去"]
    assert "天气_阴" in pipeline[:-1].get_feature_names_out()
    with pytest.raises(ValueError, match="unknown categories"):
        pipeline.predict(frame.assign(天气="雪"))
    (tmp_path / "fish.pkl").write_bytes(pickle.dumps(tk.to_sklearn(FISH)))
    script = (
        "import pickle, sys; m = pickle.load(open('fish.pkl', 'rb')); print(*m.predict([[1, 1], "
        "[1, 0]]), 'treekit' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        == "yes no False\n"
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            {
                "a": {
                    "<= 1.00000001": 0,
                    "> 1.00000001": {"a": {"<= 1.00000002": 1, "> 1.00000002": 2}},
                }
            },
            "cannot tell apart",
        ),
        ({"a": {"<= 1e300": 0, "> 1e300": 1}}, "beyond the range of float32"),
        ({"a": {0: None, 1: "x"}}, "node 1: the leaf has no answer"),
    ],
)
def test_what_scikit_learn_cannot_hold_is_refused(source, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.to_sklearn(source)


def test_other_estimators_are_refused():
    for function in (tk.load, lambda source: tk.classify(source, [0])):
        with pytest.raises(tk.TreekitError, match="DecisionTreeRegressor is not fitted"):
            function(DecisionTreeRegressor())
    with pytest.raises(tk.TreekitError, match="LinearRegression cannot be read"):
        tk.load(LinearRegression())


def _categorical_frame(rows, seed, *more):
    random = np.random.default_rng(seed)
    words = np.array([*(f"c{at}" for at in range(40)), None, np.nan, *more], object)
    return pd.DataFrame(
        {
            "number": random.normal(size=rows),
            "word": pd.Series(random.choice(words, rows), dtype=object),
            "code": random.choice([3, 10, 11, np.nan], rows),
        }
    )


@has_categories
@pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier]
)
def test_categorical_splits(kind):
    train, rows = _categorical_frame(400, 0), _categorical_frame(600, 1, "new")
    target = np.random.default_rng(0).integers(2, size=400)
    estimator = kind(categorical_features=["word", "code"], max_depth=7, random_state=0).fit(
        train, target
    )
    tree, expected = tk.load(estimator), estimator.predict(rows)
    assert tree == tk.loads(tk.dumps(tree)) == tk.loads(tk.dumps(tree, "graphml"))
    np.testing.assert_array_equal(tk.apply(tree, rows), estimator.apply(rows))
    np.testing.assert_array_equal(tk.to_sklearn(tree).predict(rows), expected)
    assert [tk.classify(estimator, row) for row in rows.to_dict("records")] == expected.tolist()


@has_categories
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_forest_with_categorical_splits():
    train, rows = _categorical_frame(200, 0), _categorical_frame(200, 1, "new")
    forest = ensemble.RandomForestRegressor(3, categorical_features=["word"], random_state=0)
    forest.fit(train, train["number"] * train["code"].fillna(0))
    np.testing.assert_array_equal(tk.apply(forest, rows), forest.apply(rows))


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        (ensemble.RandomForestClassifier(5), 3),
        (ensemble.ExtraTreesRegressor(5), 3),
        (ensemble.GradientBoostingClassifier(n_estimators=5), 3),
        (ensemble.GradientBoostingClassifier(n_estimators=5), 2),
        (ensemble.GradientBoostingClassifier(n_estimators=5, loss="exponential"), 2),
        (ensemble.GradientBoostingRegressor(n_estimators=5, loss="huber"), 3),
    ],
)
def test_forests(iris, estimator, classes):
    frame = iris[1].to_numpy()
    estimator.set_params(random_state=0).fit(frame, np.arange(150) // 40 % classes * 10)
    forest = tk.loads(tk.dumps(estimator))
    assert forest == tk.load(estimator) == pickle.loads(pickle.dumps(forest))
    np.testing.assert_allclose(forest.predict(frame), estimator.predict(frame), rtol=1e-12)
    np.testing.assert_array_equal(tk.apply(forest, frame), estimator.apply(frame).reshape(150, -1))
    assert tk.classify(forest, frame[60]) == pytest.approx(estimator.predict(frame)[60])
    if hasattr(estimator, "predict_proba"):
        np.testing.assert_allclose(
            tk.predict_proba(forest, frame), estimator.predict_proba(frame), rtol=1e-12
        )
    with pytest.raises(tk.TreekitError, match="Pick one"):
        tk.draw(forest)
    assert tk.load(forest, feature_names=list("abcd"))[1].feature_names == tuple("abcd")


def test_a_threshold_of_nan_sends_every_number_right():
    model = DecisionTreeClassifier().fit([[0.0], [1.0], [1.0]], ["left", "right", "right"])
    model.tree_.threshold[0] = np.nan
    rows = np.array([[-3e38], [0], [np.nan]])
    expected = model.predict(rows).tolist()
    assert tk.predict(model, rows).tolist() == [tk.classify(model, row) for row in rows] == expected


@given(estimators())
def test_what_an_estimator_has_at_hand_is_what_its_tree_has(estimator):
    tree = tk.load(estimator)
    assert (tk.depth(estimator), tk.leaf_count(estimator)) == (tree.depth, tree.leaf_count)
    assert dict(tk.importances(estimator)) == pytest.approx(dict(tk.importances(tree)), abs=1e-9)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=5, random_state=0),
        DecisionTreeClassifier(max_leaf_nodes=20, random_state=0),
        ensemble.RandomForestClassifier(3, max_depth=5, random_state=0),
    ],
)
def test_a_tree_that_was_pruned_by_hand(model):
    rows = np.random.default_rng(0).normal(size=(300, 3))
    model.fit(rows, np.sin(rows.sum(axis=1) * 3) > 0)
    for member in getattr(model, "estimators_", [model]):
        inner = member.tree_
        cut = np.flatnonzero(inner.compute_node_depths() == 3)
        inner.children_left[cut] = inner.children_right[cut] = -1
    loaded = tk.load(model)
    assert tk.depth(model) == loaded.depth == 2
    assert tk.leaf_count(model) == loaded.leaf_count
    assert dict(tk.importances(model)) == dict(tk.importances(loaded))
    assert np.array_equal(tk.apply(model, rows), model.apply(rows))
    assert np.allclose(tk.predict_proba(model, rows), model.predict_proba(rows))
    assert tk.loads(tk.dumps(model)) == loaded


def test_classes_are_sorted_for_scores_and_ties_keep_their_winner():
    rows, labels = [[0], [0], [1], [2], [2], [2]], np.array([0, 1, 0, 1, 1, 0])
    model, names = DecisionTreeClassifier().fit(rows, labels), np.array(["yes", "no"])
    written = tk.to_sklearn(model, class_names=names)
    assert written.predict(rows).tolist() == names[model.predict(rows)].tolist()
    loss = get_scorer("neg_log_loss")
    assert loss(written, rows, names[labels]) == pytest.approx(loss(model, rows, labels))


def test_a_written_pipeline_takes_pandas_na():
    numbers = {
        "a": {"f": {"<= 1": "u", "> 1": "v"}},
        "b": {"n": {"<= 5": "y", "> 5 or missing": "z"}},
    }
    rows = pd.DataFrame({"s": ["b", "a"], "f": [0.5, 2.0], "n": pd.array([None, 2], "Int64")})
    assert tk.to_sklearn({"s": numbers}).predict(rows).tolist() == ["z", "v"]


def test_a_chain_of_categories_needs_only_a_column_for_each():
    chain = "last"
    for level in range(300):
        chain = {"code": {f"k{level}": level % 2 * "odd" or "even", "<other>": chain}}
    written = tk.to_sklearn(chain)
    assert written.predict([["k3"], ["k4"], ["new"]]).tolist() == ["odd", "even", "last"]
    assert len(pickle.dumps(written)) < 200_000


@pytest.mark.parametrize(
    ("branches", "values"),
    [
        ({"=red": "a", "!=red": "b"}, ["red", "=red", "!=red", "blue"]),
        ({1: "a", 2.5: "b", "<other>": "c"}, [1, "1", "1.0", "2.5", 0, "0"]),
        ({True: "a", "<other>": "b"}, [True, 1, "1", "true", "TRUE", "false"]),
    ],
)
def test_an_encoder_for_other_values_knows_the_usual_spellings(branches, values):
    rows = np.array(values, object)[:, None]
    expected = tk.predict({"c": branches}, {"c": values})
    written = tk.to_sklearn({0: branches})
    assert written.predict(rows).tolist() == expected.tolist()


def test_a_lookup_table_of_classes_is_too_large_for_scikit_learn():
    with pytest.raises(tk.TreekitError, match="limit of 100,000,000"):
        tk.to_sklearn({"key": {key: f"class {key}" for key in range(11_000)}})
