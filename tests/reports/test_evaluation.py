import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import FISH, edge_rows, estimators, paths_of

FISHES = {
    "no surfacing": [1, 1, 0, 0],
    "flippers": [1, 0, 1, 1],
    "fish": ["yes", "no", "no", "yes"],
}


@given(estimators())
def test_scores_and_importances_agree_with_scikit_learn(estimator):
    rows = edge_rows(estimator)
    answers = estimator.predict(rows)
    actual = np.where(
        (np.arange(len(rows)) % 3 > 0).reshape(-1, *[1] * (answers.ndim - 1)),
        answers,
        answers[::-1],
    )
    result = tk.evaluate(estimator, rows, actual)
    if not result.classes:
        assert result.score == pytest.approx(metrics.r2_score(actual, answers))
    elif answers.ndim == 1:
        assert result.score == metrics.accuracy_score(actual, answers)
        expected = (
            metrics.confusion_matrix(actual, answers, labels=estimator.classes_)
            if len(estimator.classes_) > 1
            else [[len(rows)]]
        )
        assert np.array_equal(result.confusion, expected)
    else:
        assert result.score == (actual == answers).all(axis=1).mean()
    reached = np.bincount(
        np.concatenate(paths_of(estimator, rows)), minlength=result.tree.node_count
    )
    assert np.array_equal(result.tree.rows, reached[result.tree.ids])
    assert np.array_equal(result.tree.predict(rows), answers)
    assert str(result)
    assert list(tk.importances(estimator).values()) == pytest.approx(estimator.feature_importances_)


@pytest.mark.parametrize("kind", [RandomForestClassifier, GradientBoostingRegressor])
def test_forests(kind, iris):
    _, x, y = iris
    y = np.unique(y, return_inverse=True)[1]
    model = kind(n_estimators=5, max_depth=2, random_state=0).fit(x, y)
    assert tk.evaluate(model, x, y).score == pytest.approx(model.score(x, y))
    assert list(tk.importances(model).values()) == pytest.approx(model.feature_importances_)


def test_recounting_the_training_rows_gives_the_training_counts(iris):
    model, x, y = iris
    own, counted = tk.load(model), tk.evaluate(model, x.assign(kind=y), "kind").tree
    assert np.allclose(counted.shares, own.shares)
    assert np.allclose(counted.impurity, own.impurity)
    assert "data supplied" in tk.draw(counted).to_svg()


def test_a_dict_gets_counts_and_importances_from_a_file(tmp_path):
    pd.DataFrame(FISHES).to_csv(tmp_path / "fish.csv", index=False, sep=";")
    result = tk.evaluate(FISH, tmp_path / "fish.csv", "Fish")
    assert (result.score, result.confusion.tolist()) == (0.75, [[2, 0], [1, 1]])
    assert dict(tk.importances(result.tree)) == {"no surfacing": 0, "flippers": 1}
    with pytest.raises(tk.TreekitError, match="need counts"):
        tk.importances(FISH)


def test_labels_may_be_the_old_or_the_new_names():
    for labels in (FISHES["fish"], ["是", "否", "否", "是"]):
        assert tk.evaluate(FISH, FISHES, labels, class_names=["否", "是"]).score == 0.75


def test_pipelines_folded_or_not(iris):
    _, x, y = iris
    scaled = make_pipeline(StandardScaler(), DecisionTreeClassifier(max_depth=2)).fit(x, y)
    for frame in (x, x.astype("float32")):
        result = tk.evaluate(scaled, frame.assign(y=y), "y")
        assert result.score == scaled.score(frame, y)
        assert result.tree.feature_names == tuple(x)
    texts, moods = ["good film", "bad film", "good plot", "bad plot"], ["+", "-", "+", "-"]
    reader = make_pipeline(TfidfVectorizer(), DecisionTreeClassifier()).fit(texts, moods)
    assert tk.evaluate(reader, texts, moods).score == 1
    explained = tk.explain(reader, "so good")
    assert (explained.answer, explained.steps[0].feature) in (("+", "good"), ("+", "bad"))
    for rows in (texts, reader[0].transform(texts)):
        assert (
            f">{explained.steps[0].feature}<" in tk.draw(reader, data=rows, target=moods).to_svg()
        )
    mixed = make_pipeline(
        make_column_transformer((PCA(1), [0, 1]), (StandardScaler(), [2])), scaled[-1]
    )
    assert tk.evaluate(mixed.fit(x, y), x, y).score == mixed.score(x, y)
    assert "Accuracy" in tk.report(mixed, data=x.assign(y=y), target="y").to_html()
    assert tk.explain(mixed, x.iloc[70]).answer == mixed.predict(x)[70]
    assert "Accuracy 100%" in tk.report(reader, data=texts, target=moods).to_html()


def test_rows_without_an_answer():
    rows = FISHES | {"no surfacing": [1, 1, 0, 9]}
    with pytest.raises(tk.TreekitError, match=r"row 3.*no branch"):
        tk.evaluate(FISH, rows, "fish")
    assert tk.evaluate(FISH, rows, "fish", unknown="majority").score == 0.75
    result = tk.evaluate(FISH, rows, "fish", unknown=None)
    assert (result.score, result.rows, result.unanswered) == (1, 3, 1)
    assert "no answer for them: 1 row" in str(result)


@pytest.mark.parametrize(
    ("rows", "target", "message"),
    [
        ({"flippers": [1], "fish": ["no"]}, "fish", "lack 'no surfacing'"),
        (FISHES, "kind", "no column 'kind'"),
        (FISHES, ["yes", "shark", "whale", "no"], "'shark', 'whale', first in row 1"),
        (FISHES, ["yes"] * 3, "shape"),
        (FISHES, None, "needs a target"),
        ([], [], "no rows"),
    ],
)
def test_bad_data_is_named(rows, target, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.evaluate(FISH, rows, target)


@pytest.mark.parametrize("place", [0, 2, 4])
def test_the_targets_column_is_no_feature_of_a_tree_without_names(iris, place, tmp_path):
    _, x, y = iris
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(x.to_numpy(), y)
    frame = x.copy()
    frame.insert(place, "kind", y)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for source in (model, tk.to_dict(model, "cart")):
        for rows in (frame, tmp_path / "rows.csv"):
            assert tk.evaluate(source, rows, "kind").score == model.score(x.to_numpy(), y)
            assert "150 rows" in tk.draw(source, data=rows, target="kind").to_svg()


@pytest.mark.parametrize("step", [PCA(4), Normalizer()])
@pytest.mark.parametrize("as_array", [False, True])
def test_steps_that_make_as_many_columns_as_they_take(step, as_array, iris):
    _, x, y = iris
    x = x.to_numpy() if as_array else x
    model = make_pipeline(step, DecisionTreeClassifier(max_depth=2, random_state=0)).fit(x, y)
    samples = x[::10] if as_array else x[::10].to_dict("records")
    assert [tk.explain(model, row).answer for row in samples] == model.predict(x[::10]).tolist()
    counted = tk.rules(model, data=x, target=y).to_columns()
    assert counted["test_rows"] == counted["rows"]
    assert np.array_equal(tk.draw(model, data=x, target=y).view.tally.count, tk.load(model).rows)


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, RandomForestClassifier])
def test_a_class_that_the_model_never_met_counts_as_wrong(kind, iris):
    _, x, y = iris
    model = kind(max_depth=2, random_state=0).fit(x[:100], y[:100])
    result = tk.evaluate(model, x, y)
    assert result.score == model.score(x, y)
    assert np.array_equal(result.confusion, metrics.confusion_matrix(y, model.predict(x)))
    assert "count as wrong: virginica." in str(result)
    if kind is DecisionTreeClassifier:
        assert np.array_equal(result.tree.predict(x), model.predict(x))
        assert "among 2 classes" in tk.report(model, data=x, target=y).to_html()


@pytest.mark.parametrize("target", ["yes no no Yes", "yes yes yes nein", "yes no no "])
def test_labels_that_may_be_misspelled_or_missing_are_refused(target):
    with pytest.raises(tk.TreekitError, match="first in row 3"):
        tk.evaluate(FISH, FISHES, target.split(" "))


def test_rows_that_stop_at_a_split_add_no_importance():
    tree = {"a": {0: "no", 1: {"b": {0: "no", 1: "yes"}}}}
    rows = {"a": [0, 0, 1, 1, 1, 1, 7, 7], "b": [0, 0, 0, 0, 1, 1, 0, 0]}
    target = ["no", "yes", "no", "no", "yes", "yes", "no", "yes"]
    assert dict(tk.importances(tk.evaluate(tree, rows, target, unknown=None).tree)) == {
        "a": 0,
        "b": 1,
    }


def test_rounding_error_is_no_importance():
    tree = tk.load({"a": {0: "x", 1: "y", 2: "z"}})
    for size in range(2, 30):
        rows = {"a": np.repeat([0, 1, 2], [3, 3 * size, 21])}
        assert tk.importances(tk.evaluate(tree, rows, [*"xyy"] * (size + 8)).tree)["a"] == 0


def test_several_outputs_are_named_and_their_errors_kept_apart():
    rows = pd.DataFrame({"a": [0, 1], "kg": [1.0, 3.0], "cm": [100.0, 300.0]})
    text = str(tk.evaluate({"a": {0: (1.5, 110.5), 1: (2.5, 290.5)}}, rows, rows[["kg", "cm"]]))
    assert "averaged over the outputs" in text
    assert "off by" not in text
    assert [line.split()[::2] for line in text.splitlines()[-2:]] == [
        ["kg", "0.500", "0.500"],
        ["cm", "10.0", "10.5"],
    ]


def test_one_row_has_no_r_squared():
    assert "nan" not in str(tk.evaluate({"a": {0: 0.5, 1: 1.5}}, {"a": [0]}, [1.0]))


def test_a_tree_of_decisions_is_sent_to_rollback():
    for work in (tk.importances, lambda plan: tk.evaluate(plan, [[0]], [1])):
        with pytest.raises(tk.TreekitError, match="Use rollback"):
            work({"decision": "Go?", "options": {"yes": 1, "no": 0}})


def test_a_lookup_table_of_classes_is_scored_but_not_counted_by_node():
    tree = tk.load({"key": {key: f"class {key}" for key in range(11_000)}})
    rows, target = {"key": [1, 2]}, ["class 1", "class 3"]
    result = tk.evaluate(tree, rows, target)
    assert result.score == 0.5
    assert "class 3" in str(result)
    for job in (
        lambda: result.tree,
        lambda: result.confusion,
        lambda: tk.draw(tree, data=rows, target=target, page="a4").to_svg(),
    ):
        with pytest.raises(tk.TreekitError, match=r"11,000 classes.*limit of 100,000,000"):
            job()
