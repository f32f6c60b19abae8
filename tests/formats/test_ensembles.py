"""scikit-learn's ensembles, any ensemble in a Pipeline, and what is done with a forest."""

import gc
import weakref

import lightgbm as lgb
import numpy as np
import pytest
import skops.io
import xgboost as xgb
from lightgbm import LGBMRegressor
from sklearn import ensemble
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBRegressor

import treekit as tk
from tests.boosters import TOWNS, assert_same, classes, frame, numbers, on_the_edges

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

FEW = {"n_estimators": 4, "max_depth": 5, "random_state": 0}
BINNED = {"max_iter": 4, "max_leaf_nodes": 9, "min_samples_leaf": 5, "random_state": 0}
LIGHT = {"n_estimators": 4, "num_leaves": 9, "n_jobs": 1, "verbose": -1, "min_data_per_group": 5}


def _check(model, rows, source=None, **options):
    shares = model.predict_proba(rows) if hasattr(model, "predict_proba") else None
    leaves = model.apply(rows) if hasattr(model, "apply") else None
    return assert_same(source or model, rows, model.predict(rows), shares, leaves, **options)


@pytest.mark.parametrize(
    ("model", "count"),
    [
        (ensemble.RandomForestClassifier(**FEW), 3),
        (ensemble.RandomForestClassifier(3, random_state=0), 20),
        (ensemble.ExtraTreesRegressor(**FEW, max_leaf_nodes=12), None),
        (ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), 2),
        (ensemble.GradientBoostingClassifier(**FEW), 3),
        (ensemble.GradientBoostingRegressor(**FEW, loss="huber"), None),
        (ensemble.HistGradientBoostingClassifier(**BINNED), 2),
        (ensemble.HistGradientBoostingClassifier(**BINNED, early_stopping=True), 3),
        (ensemble.HistGradientBoostingRegressor(**BINNED, loss="poisson"), 5),
        (ensemble.HistGradientBoostingRegressor(**BINNED, categorical_features=[3]), None),
    ],
)
def test_ensembles_and_their_skops_files(model, count):
    gaps = not type(model).__name__.startswith("Gradient")
    rows, signal = numbers(gaps=gaps)
    model.fit(rows, classes(signal, count) if count else signal)
    forest = _check(model, on_the_edges(model, numbers(seed=1, gaps=gaps)[0]))
    assert tk.loads(skops.io.dumps(model)) == forest


def test_a_forest_with_several_outputs():
    rows, signal = numbers()
    targets = np.column_stack([classes(signal, 2), classes(rows[:, 0], 3)])
    for kind in (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor):
        model = kind(**FEW).fit(rows, targets)
        assert_same(model, rows, model.predict(rows))


def test_histogram_boosting_with_categories_of_a_frame():
    model = ensemble.HistGradientBoostingRegressor(**BINNED).fit(*frame())
    forest = _check(model, frame(seed=2, towns=[*TOWNS[::-1], "Rome"])[0])
    assert "Oslo" in str(forest[0])
    assert tk.loads(skops.io.dumps(model)) == forest


def test_rows_that_floats_cannot_stand_for_go_through_each_tree():
    rows, signal = numbers(gaps=False)
    forest = tk.load(lgb.LGBMRegressor(**LIGHT).fit(rows, signal))
    samples = [[*row[:3], 2**60 + 1, row[4]] for row in rows.tolist()]
    for function in (tk.apply, tk.predict):
        np.testing.assert_array_equal(
            function(forest, samples), function(forest, np.array(samples))
        )
    with pytest.raises(tk.TreekitError, match=r"row 0: the sample lacks 'x"):
        forest.predict([{"x3": 1}])


def test_a_score_of_zero_is_each_librarys_own_class():
    rows, labels = np.zeros((40, 1)), ["a", "b"] * 20
    for model in (
        ensemble.GradientBoostingClassifier(n_estimators=1),
        ensemble.HistGradientBoostingClassifier(max_iter=1),
        lgb.LGBMClassifier(**LIGHT),
    ):
        _check(model.fit(rows, labels), rows)


@pytest.mark.parametrize("encoding", ["dense", "sparse", "ordinal"])
@pytest.mark.parametrize("library", ["binned", "xgboost", "lightgbm"])
def test_pipelines(library, encoding):
    (train, signal), rows = frame(), frame(seed=2, towns=[*TOWNS, "Rome"])[0]
    train, rows = (each.astype({"town": object, "size": int}) for each in (train, rows))
    rows.loc[::4, "the age"], coded = 0, [0] if encoding == "ordinal" else None
    encoder = OneHotEncoder(handle_unknown="ignore")
    if coded:
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    steps = make_column_transformer(
        (encoder, ["town"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["spend"]),
        remainder="passthrough",
        sparse_threshold=float(encoding == "sparse" and library != "binned"),
    )
    last = {
        "binned": ensemble.HistGradientBoostingRegressor(**BINNED, categorical_features=coded),
        "xgboost": xgb.XGBRegressor(
            **FEW, n_jobs=1, enable_categorical=True, feature_types=coded and list("cqqq")
        ),
        "lightgbm": lgb.LGBMRegressor(**LIGHT),
    }[library]
    told = {"lgbmregressor__categorical_feature": coded} if coded and library == "lightgbm" else {}
    model = make_pipeline(steps, last).fit(train, signal, **told)
    assert _check(model, rows).feature_names == tuple(train)
    for given in (rows, rows.astype({"spend": np.float32})):
        np.testing.assert_allclose(tk.predict(model, given), model.predict(given), atol=1e-12)


def test_absent_keys_of_records_are_missing_to_xgboost():
    rows, signal = numbers(gaps=False)
    records = [{"a": row[0], "b": row[4]} if row[1] else {"a": row[0]} for row in rows]
    model = make_pipeline(DictVectorizer(), xgb.XGBRegressor(**FEW, n_jobs=1)).fit(records, signal)
    np.testing.assert_array_equal(tk.predict(model, records), model.predict(records))
    np.testing.assert_array_equal(
        tk.load(model).predict(model[0].transform(records)), model.predict(records)
    )


def test_one_tree_of_a_forest_works_everywhere():
    (table, signal), (rows, _) = frame(), numbers()
    coded = lgb.LGBMRegressor(**LIGHT, zero_as_missing=True)
    for model, given in (
        (xgb.XGBRegressor(**FEW, n_jobs=1, enable_categorical=True).fit(table, signal), table),
        (coded.fit(rows, numbers()[1], categorical_feature=[3]), rows + 0.25),
        (ensemble.HistGradientBoostingRegressor(**BINNED).fit(table, signal), table),
    ):
        tree = tk.load(model)[1]
        expected = tree.predict(given)
        for copy in (tk.to_networkx(tree), tk.simplify(tree), tk.loads(tk.dumps(tree, "graphml"))):
            np.testing.assert_array_equal(tk.predict(copy, given), expected)
        np.testing.assert_array_equal(tk.to_sklearn(tree).predict(given), expected)
        assert len(tk.rules(tree)) == tree.leaf_count
        assert tk.draw(tree).to_svg()
        assert tk.prune(tree, max_depth=1).depth == 1


def test_a_live_estimator_is_read_again_once_it_has_changed():
    rows, signal = numbers(gaps=False)
    model = make_pipeline(StandardScaler(), DecisionTreeRegressor(max_depth=3)).fit(rows, signal)
    for change in (
        lambda: None,
        lambda: model.fit(rows, -signal),
        lambda: model[0].mean_.fill(1),
        lambda: model[1].tree_.threshold.__setitem__(0, 9),
    ):
        change()
        for _ in range(2):
            np.testing.assert_array_equal(tk.predict(model, rows), model.predict(rows))
    alone = DecisionTreeRegressor(max_depth=3).fit(rows, signal)
    tk.predict(alone, rows)
    reference, alone = weakref.ref(alone), None
    gc.collect()
    assert reference() is None


def test_other_ensembles_are_refused_by_name():
    with pytest.raises(tk.TreekitError, match="AdaBoostRegressor cannot be read"):
        tk.load(ensemble.AdaBoostRegressor())


def test_real_files_give_their_recorded_answers(corpus, subtests):
    for name, entry in corpus.items():
        if "trees" in entry:
            with subtests.test(name):
                _check_entry(entry)


def _check_entry(entry):
    is_dump = "dump" in entry["file"]
    forest = tk.load(entry["path"], base_score=0 if is_dump else None)
    assert [tree.leaf_count for tree in forest] == entry["tree_leaves"]
    assert [tree.depth for tree in forest] == entry["tree_depths"]
    assert (forest.depth, forest.leaf_count) == (entry["depth"], entry["leaves"])
    for sample in entry["samples"]:
        row = sample["x"]
        assert [tree.classify(row) for tree in forest] == pytest.approx(sample["tree_values"])
        if "probability" in sample:
            assert tk.predict_proba(forest, [row])[0, 1] == pytest.approx(sample["probability"])
        else:
            assert tk.classify(forest, row) == pytest.approx(sample.get("label", sample["y"]), 1e-5)


@pytest.mark.parametrize(
    "base", [DecisionTreeRegressor, ensemble.RandomForestRegressor, XGBRegressor, LGBMRegressor]
)
def test_a_subclass_with_answers_of_its_own_is_refused(base):
    class Plain(base):
        pass

    class Clipped(base):
        def predict(self, rows):
            return super().predict(rows).clip(0)

    rows = np.random.default_rng(0).normal(size=(60, 2))
    model = base(max_depth=2).fit(rows, rows[:, 0])
    model.__class__ = Plain
    loaded = tk.load(model)
    model.__class__ = Clipped
    assert tk.depth(model) == loaded.depth
    for source in (model, Pipeline([("last", model)])):
        for use in (tk.load, lambda source: tk.classify(source, rows[0])):
            with pytest.raises(tk.TreekitError, match="Clipped has its own predict"):
                use(source)


def test_wrappers_are_opened_or_named():
    rows, tree = np.arange(80.0)[:, None] % 8, DecisionTreeClassifier()
    labels = rows[:, 0] > 3
    assert tk.load(FrozenEstimator(tree.fit(rows, labels))) == tk.load(tree)

    class Own(BaseEstimator):
        def predict(self, rows):
            return rows

    with pytest.raises(tk.TreekitError, match="Own cannot be read"):
        tk.load(Own())
    for wrapper, words in (
        (TunedThresholdClassifierCV(tree), "cannot be read.* from its estimator_"),
        (ensemble.BaggingClassifier(), "cannot be read.* from its estimators_"),
        (GridSearchCV(tree, {}, refit=False), "refit=True"),
    ):
        with pytest.raises(tk.TreekitError, match=words):
            tk.load(wrapper.fit(rows, labels))


def test_a_boosted_split_stands_for_the_mean_of_its_leaves():
    rows = np.arange(40.0)[:, None]
    model = ensemble.GradientBoostingRegressor(loss="absolute_error", n_estimators=1, max_depth=2)
    tree = tk.load(model.fit(rows, rows[:, 0] ** 2))[0]
    assert tk.prune(tree, 0).root.answer == pytest.approx(tree.predict(rows).mean())


def test_boosting_of_one_class_is_refused():
    model = ensemble.HistGradientBoostingClassifier(max_iter=1).fit([[0], [1]], [0, 0])
    with pytest.raises(tk.TreekitError, match="only one class"):
        tk.load(model)
