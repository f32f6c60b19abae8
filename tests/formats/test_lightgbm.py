import json
import random
import re

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import treekit as tk
from tests.boosters import TOWNS, assert_same, classes, frame, numbers, on_the_edges
from tests.formats.test_damage import damaged

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

SMALL = {"n_estimators": 6, "num_leaves": 9, "min_child_samples": 5, "n_jobs": 1, "verbose": -1}
CATEGORIES = {"min_data_per_group": 5, "cat_smooth": 1}
FOREST = {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}
ROWS, SIGNAL = numbers()
FRESH = numbers(seed=1)[0]
FRESH[::5, [0, 4]] = np.resize([np.nan, 1e-36, -1e-36, np.inf, -np.inf, 2e-35, -2e-35], (80, 2))


def _check(model, rows, source=None, **options):
    shares = model.predict_proba(rows) if hasattr(model, "predict_proba") else None
    leaves = model.predict(rows, pred_leaf=True)
    return assert_same(source or model, rows, model.predict(rows), shares, leaves, **options)


@pytest.mark.parametrize(
    ("model", "count"),
    [
        (lgb.LGBMRegressor(**SMALL), None),
        (lgb.LGBMRegressor(**SMALL, zero_as_missing=True), None),
        (lgb.LGBMRegressor(**SMALL, use_missing=False), None),
        (lgb.LGBMRegressor(**SMALL, reg_sqrt=True), None),
        (lgb.LGBMRegressor(**SMALL, min_split_gain=1e9), None),
        (lgb.LGBMRegressor(**SMALL, **FOREST), None),
        (lgb.LGBMClassifier(**SMALL), 2),
        (lgb.LGBMClassifier(**SMALL, sigmoid=2.5), 2),
        (lgb.LGBMClassifier(**SMALL, boosting_type="dart", drop_rate=0.5), 2),
        (lgb.LGBMClassifier(**SMALL), 3),
        (lgb.LGBMClassifier(**SMALL, **FOREST), 3),
        (lgb.LGBMClassifier(**SMALL, objective="multiclassova"), 3),
    ],
)
def test_estimators_and_their_files(model, count, tmp_path):
    model.fit(ROWS, classes(SIGNAL, count) if count else SIGNAL)
    forest = _check(model, on_the_edges(model, FRESH))
    _check(model, sparse.csr_matrix(FRESH))
    model.booster_.save_model(path := tmp_path / "model.txt")
    assert tk.load(path) == tk.load(model.booster_) == forest
    assert tk.loads(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")) == forest


@pytest.mark.parametrize(
    "objective",
    [
        "l1",
        "huber",
        "fair",
        "quantile",
        "mape",
        "poisson",
        "gamma",
        "tweedie",
        "binary",
        "cross_entropy",
        "xentlambda",
    ],
)
def test_objectives(objective):
    target = classes(SIGNAL, 2) + (objective == "gamma")
    _check(lgb.LGBMRegressor(**SMALL, objective=objective).fit(ROWS, target), FRESH)


def test_an_objective_of_ones_own_gives_raw_scores():
    model = lgb.LGBMRegressor(**SMALL, objective=lambda true, given: (given - true, true * 0 + 1))
    _check(model.fit(ROWS, SIGNAL), FRESH)


def test_labels_and_early_stopping():
    names, stop = np.array(["低", "mid", "高"]), lgb.early_stopping(2, verbose=False)
    model = lgb.LGBMClassifier(**SMALL | {"n_estimators": 80, "learning_rate": 0.8})
    _check(model.fit(ROWS, names[classes(SIGNAL, 3)]), FRESH)
    data = lgb.Dataset(ROWS, SIGNAL)
    options = {"learning_rate": 0.9, "verbose": -1, "num_threads": 1}
    held_out = [data.create_valid(*numbers(seed=2))]
    booster = lgb.train(options, data, 80, held_out, callbacks=[stop], keep_training_booster=True)
    assert len(_check(booster, FRESH)) == booster.best_iteration < booster.num_trees()


def test_category_codes():
    model = lgb.LGBMRegressor(**SMALL, **CATEGORIES).fit(ROWS, SIGNAL, categorical_feature=[3])
    rows = FRESH.copy()
    rows[:, 3] += np.resize([0, 0.7, -0.5, -45, 1e9, 0, 30, -1], len(rows))
    assert _check(model, rows).features[3].codes


@pytest.mark.parametrize("ordered", [False, True])
def test_categories_of_a_frame(ordered):
    towns = ["北京", 'a "b"', *TOWNS]
    (train, signal), rows = frame(towns=towns), frame(seed=2, towns=[*towns[::-1], "Rome"])[0]
    if ordered:
        train["size"] = train["size"].cat.as_ordered()
    model = lgb.LGBMRegressor(**SMALL, **CATEGORIES).fit(train, signal)
    forest = _check(model, rows)
    assert "北京" in str(forest[0])
    assert [feature.gaps for feature in forest[0].features[:3]] == [False, True, True]
    for codes in (np.ones((3, 4)), rows.assign(town=1)):
        with pytest.raises(tk.TreekitError, match="not their codes"):
            forest.predict(codes)


def test_categories_that_could_be_those_of_several_features():
    codes = np.random.default_rng(0).integers(0, 3, (300, 2))
    rows = pd.DataFrame({"a": codes[:, 0], "b": pd.Categorical.from_codes(codes[:, 1], [5, 1, 0])})
    model = lgb.LGBMRegressor(**SMALL, **CATEGORIES)
    model.fit(rows, codes @ [1, 3], categorical_feature=["a", "b"])
    with pytest.raises(tk.TreekitError, match="does not say which features"):
        tk.load(model)
    _check(model, rows, categories={"b": [5, 1, 0]})


def test_refusals():
    linear = lgb.LGBMRegressor(**SMALL, linear_tree=True).fit(ROWS, SIGNAL)
    booster = lgb.LGBMRegressor(**SMALL).fit(ROWS, SIGNAL).booster_
    text = booster.model_to_string()
    for source, words in (
        (linear, "linear leaves"),
        (lgb.LGBMClassifier(**SMALL, pred_early_stop=True).fit(ROWS, SIGNAL > 0), "leaves out"),
        (lgb.LGBMRegressor(), "not fitted"),
        (booster.dump_model(), "dump_model is not"),
    ):
        with pytest.raises(tk.TreekitError, match=words):
            tk.load(source)
    for content, words in (
        (text.replace("objective=regression", "objective=novel"), "'novel' is not supported"),
        (text[: text.index("Tree=4")], "cut off"),
        (text.replace("left_child=", "left_child=0 ", 1), "left_child"),
        (json.dumps(booster.dump_model()), "dump_model is not supported"),
    ):
        with pytest.raises(tk.TreekitError, match=words):
            tk.loads(content)


@pytest.mark.parametrize("field", ["split_feature", "threshold", "right_child", "leaf_value"])
@pytest.mark.parametrize("extra", ["1 ", "x ", "- ", "1-", "1,", "[", "-987654321 "])
def test_a_faulty_field_is_named(field, extra):
    text = lgb.LGBMRegressor(**SMALL).fit(ROWS, SIGNAL).booster_.model_to_string()
    with pytest.raises(tk.TreekitError, match=field):
        tk.loads(text.replace(f"\n{field}=", f"\n{field}={extra}", 1))


def test_spacing_and_names_of_a_saved_file():
    model = lgb.LGBMRegressor(**SMALL).fit(
        ROWS,
        SIGNAL,
        feature_name=["年龄", "收入", "学历", "婚姻状况", "房产", "工龄"][: ROWS.shape[1]],
    )
    text = model.booster_.model_to_string()
    loose = re.sub(r"(?m)^(threshold|left_child)=(\S+)(.*)", r"\1= \2 \3 ", text)
    for data in (loose.encode(), text.encode("gb18030"), text.replace("\n", "\r\n").encode()):
        assert tk.loads(data) == tk.loads(data, format="lightgbm") == tk.load(model)


def test_trees_of_very_different_sizes():
    sizes = lgb.reset_parameter(num_leaves=[2] * 9 + [70] + [2] * 20 + [70])
    settings = {"min_data_in_leaf": 2, "verbose": -1, "num_leaves": 2}
    booster = lgb.train(settings, lgb.Dataset(ROWS, SIGNAL), 31, callbacks=[sizes])
    text = booster.model_to_string()
    forest = tk.loads(text[: text.index("feature_importances")])
    assert {tree.leaf_count for tree in forest} == {2, 70}
    _check(booster, FRESH, forest)


def test_damaged_files():
    model = lgb.LGBMRegressor(**SMALL | {"n_estimators": 2, "num_leaves": 4}, **CATEGORIES)
    text = model.fit(*frame()).booster_.model_to_string()
    short = text[: text.index("parameters:")] + text[text.index("pandas_categorical") :]
    assert sum(damaged([short], random.Random(0))) > 0
