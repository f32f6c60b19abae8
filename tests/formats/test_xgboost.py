import json
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import ubjson
import xgboost as xgb
from scipy import sparse

import treekit as tk
from tests.boosters import TOWNS, assert_same, classes, frame, numbers, on_the_edges
from tests.formats.test_damage import damaged
from treekit.formats.xgboost.fields import take_trees

SMALL = {"n_estimators": 6, "max_depth": 4, "n_jobs": 1}
CLOSE = {"tolerance": 2e-6}
ROWS, SIGNAL = numbers()
FRESH = numbers(seed=1)[0]


def _train(parameters, target=SIGNAL, rounds=5, **data):
    matrix = xgb.DMatrix(ROWS, target, nthread=1, **data)
    return xgb.train({"nthread": 1, "max_depth": 4, **parameters}, matrix, rounds)


def _check(model, rows, source=None, **options):
    shares = model.predict_proba(rows) if hasattr(model, "predict_proba") else None
    results = model.predict(rows), shares, model.apply(rows)
    return assert_same(source or model, rows, *results, **CLOSE, **options)


@pytest.mark.filterwarnings("ignore:.*dart")
@pytest.mark.parametrize(
    ("model", "count"),
    [
        (xgb.XGBRegressor(**SMALL), None),
        (xgb.XGBClassifier(**SMALL), 2),
        (xgb.XGBClassifier(**SMALL), 3),
        (xgb.XGBClassifier(**SMALL, objective="multi:softmax"), 3),
        (xgb.XGBClassifier(**SMALL, objective="binary:hinge"), 2),
        (xgb.XGBClassifier(**SMALL, booster="dart", rate_drop=0.5), 3),
        (xgb.XGBRegressor(**SMALL, tree_method="exact", gamma=8), None),
        (xgb.XGBRegressor(**SMALL, grow_policy="lossguide", max_leaves=9), None),
        (xgb.XGBRegressor(**SMALL, objective="binary:logistic"), 2),
        (xgb.XGBRegressor(**SMALL, gamma=1e9), None),
        (xgb.XGBClassifier(**SMALL, num_parallel_tree=2, subsample=0.7), 3),
    ],
)
def test_estimators_and_their_files(model, count, tmp_path):
    model.fit(ROWS, classes(SIGNAL, count) if count else SIGNAL)
    rows = on_the_edges(model, FRESH)
    forest = _check(model, rows)
    for name in ("model.json", "model.ubj"):
        model.save_model(tmp_path / name)
        assert tk.load(tmp_path / name) == forest
    assert tk.load(json.loads((tmp_path / "model.json").read_text())) == forest


@pytest.mark.parametrize(
    "objective",
    [
        "reg:logistic",
        "reg:absoluteerror",
        "reg:squaredlogerror",
        "reg:pseudohubererror",
        "binary:logitraw",
        "count:poisson",
        "reg:gamma",
        "reg:tweedie",
        "survival:cox",
        "survival:aft",
        "rank:pairwise",
    ],
)
def test_objectives(objective):
    target = classes(SIGNAL, 2) + (objective in ("reg:gamma", "survival:cox"))
    limits = {"label_lower_bound": target + 1, "label_upper_bound": target + 2}
    booster = _train({"objective": objective}, target, **limits)
    assert_same(booster, FRESH, booster.inplace_predict(FRESH), **CLOSE)


def test_sums_are_rounded_as_xgboost_rounds_them():
    booster = _train({}, rounds=60)
    np.testing.assert_array_equal(tk.predict(booster, FRESH), booster.inplace_predict(FRESH))


@pytest.mark.parametrize("count", [2, 3])
def test_near_ties_go_as_in_xgboost(count):
    model = xgb.XGBClassifier(n_estimators=1, gamma=1e9, base_score=0.5, n_jobs=1)
    document = json.loads(model.fit(ROWS, classes(SIGNAL, count)).get_booster().save_raw("json"))
    trees, found = document["learner"]["gradient_booster"]["model"]["trees"], set()
    for step in range(30):
        for tree in trees:
            tree["split_conditions"] = [-0.5 * (count > 2) + step * 1e-8 * (tree is trees[-1])]
        model.load_model(bytearray(json.dumps(document), "ascii"))
        found.add(expected := model.predict(ROWS[:1])[0])
        assert tk.classify(model, ROWS[0]) == expected
    assert len(found) == 2


def test_cover_counts_as_rows_only_where_it_is_their_weight():
    assert tk.load(_train({}))[0].root.weight == len(ROWS)
    assert tk.load(_train({"objective": "binary:logistic"}, SIGNAL > 0))[0].root.weight is None


def test_several_outputs():
    targets = np.column_stack([SIGNAL, ROWS[:, 0]])
    _check(xgb.XGBRegressor(**SMALL).fit(ROWS, targets), FRESH)
    labels = xgb.XGBClassifier(**SMALL).fit(ROWS, targets > 0.5)
    assert_same(labels, FRESH, labels.predict(FRESH))


def test_early_stopping_follows_the_estimator_or_the_booster(tmp_path):
    model = xgb.XGBClassifier(n_estimators=60, learning_rate=1, early_stopping_rounds=3, n_jobs=1)
    held_out = FRESH, classes(numbers(seed=1)[1], 3)
    model.fit(ROWS, classes(SIGNAL, 3), eval_set=[held_out], verbose=False)
    model.save_model(tmp_path / "model.json")
    assert len(_check(model, FRESH, tmp_path / "model.json")) == 3 * (model.best_iteration + 1)
    assert tk.load(model) == tk.load(tmp_path / "model.json")
    shares = (booster := model.get_booster()).inplace_predict(FRESH)
    forest = assert_same(booster, FRESH, shares.argmax(axis=1), shares, **CLOSE)
    assert len(forest) == 3 * (model.best_iteration + 4)


@pytest.mark.parametrize("one_hot", [1, 100])
def test_categories_of_a_frame(one_hot):
    model = xgb.XGBRegressor(**SMALL, enable_categorical=True, max_cat_to_onehot=one_hot)
    rows = frame(seed=2)[0]
    forest = _check(model.fit(*frame()), rows)
    assert "Oslo" in str(forest[0])
    np.testing.assert_array_equal(forest.predict(rows.astype(object)), model.predict(rows))
    with pytest.raises(tk.TreekitError, match=r"row 0: in tree 0, .*'Rome'.*Correct the sample\.$"):
        forest.predict(rows.assign(town="Rome"))
    with pytest.raises(tk.TreekitError, match="not their codes"):
        forest.predict(np.ones((3, 4)))


def test_categories_that_are_not_ascii():
    towns = ["北京", "上海", "Köln", "Oslo"]
    model = xgb.XGBRegressor(**SMALL, enable_categorical=True).fit(*frame(towns=towns))
    rows = frame(seed=2, towns=towns)[0]
    forest = _check(model, rows, categories={"town": towns})
    if xgb.__version__ < "3.4":
        with pytest.raises(tk.TreekitError, match=r"cuts off .*categories=\{'town'"):
            tk.load(model)
    else:
        assert tk.load(model) == forest
    assert tk.leaf_count(model) == forest.leaf_count
    with pytest.raises(tk.TreekitError, match="'town' has 1 categories"):
        tk.load(model, categories={"town": towns[:1]})


def test_category_codes():
    types = ["q", "q", "q", "c", "q"]
    model = xgb.XGBRegressor(**SMALL, enable_categorical=True, feature_types=types)
    rows = FRESH.copy()
    rows[:, 3] += np.resize([0, 0.7, -0.5, -45, 1e9, 0, 30, -1e-9], len(rows))
    forest = _check(model.fit(ROWS, SIGNAL), rows)
    with pytest.raises(tk.TreekitError, match="'red', which is not a number"):
        forest.predict([[0, 0, 0, "red", 0]])
    with pytest.raises(tk.TreekitError, match="knows only their codes"):
        forest.predict(pd.DataFrame([[0, 0, 0, 7, 0]]).astype({3: "category"}))


@pytest.mark.parametrize("missing", [0, -999])
def test_another_mark_for_missing_values(missing):
    model = xgb.XGBRegressor(**SMALL, missing=missing).fit(np.nan_to_num(ROWS, nan=missing), SIGNAL)
    _check(model, np.vstack([FRESH, np.nan_to_num(FRESH, nan=missing)]))


def test_what_a_sparse_matrix_leaves_out_is_missing():
    model = xgb.XGBRegressor(**SMALL).fit(sparse.csr_matrix(ROWS), SIGNAL)
    rows = sparse.csr_matrix(FRESH)
    rows.data[::7] = 0
    for part in (rows, rows[:9]):
        _check(model, part)
    assert not np.array_equal(tk.predict(model, rows), tk.predict(model, rows.toarray()))


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("stats", [False, True])
def test_dumps(form, stats, tmp_path):
    model = xgb.XGBClassifier(**SMALL, base_score=0.3).fit(ROWS, classes(SIGNAL, 2))
    rows, booster, path = on_the_edges(model, FRESH), model.get_booster(), tmp_path / "dump"
    booster.dump_model(path, with_stats=stats, dump_format=form)
    _check(model, rows, path, base_score=0.3, objective="binary:logistic")
    forest, listed = tk.load(path), booster.get_dump(with_stats=stats, dump_format=form)
    assert forest == tk.load(listed) == tk.loads(json.dumps(listed)) == tk.loads(tk.dumps(forest))
    np.testing.assert_array_equal(tk.apply(forest, rows), model.apply(rows))
    with pytest.raises(tk.TreekitError, match="lacks the base score"):
        forest.predict(rows)


@pytest.mark.parametrize("form", ["text", "json"])
def test_dumps_with_classes_names_and_categories(form):
    rows, signal = frame()
    model = xgb.XGBClassifier(**SMALL, enable_categorical=True, base_score=0.5)
    dump = model.fit(rows, classes(signal, 3)).get_booster().get_dump(dump_format=form)
    told = {"objective": "multi:softprob", "categories": {"town": TOWNS, "size": [30, 10, 20]}}
    _check(model, rows, dump, base_score=[0.5] * 3, **told)
    with pytest.raises(tk.TreekitError, match="base_score for each"):
        tk.load(dump, base_score=0.5, **told)


def test_a_dump_does_not_tell_which_way_an_indicator_goes():
    forest = tk.loads("0:[is new] yes=1,no=2\n\t1:leaf=0.5\n\t2:leaf=-0.5\n", base_score=0)
    assert "is new" in str(forest[0])
    with pytest.raises(tk.TreekitError, match="does not say which values"):
        forest.predict([{"is new": 1}])


@pytest.mark.filterwarnings("ignore:.*gblinear")
def test_refusals():
    both = np.column_stack([SIGNAL, SIGNAL])
    vectors = xgb.XGBRegressor(**SMALL, multi_strategy="multi_output_tree").fit(ROWS, both)
    unknown = bytes(_train({}).save_raw("json")).replace(b"reg:squarederror", b"reg:novel")
    raw = xgb.XGBClassifier(**SMALL, objective="binary:logitraw").fit(ROWS, SIGNAL > 0)
    for source, words in (
        (xgb.XGBRegressor(), "not fitted"),
        (xgb.XGBRegressor(booster="gblinear", n_estimators=1).fit(ROWS, SIGNAL), "gblinear"),
        (vectors, "multi_output_tree"),
        (vectors.get_booster().get_dump(), "multi_output_tree"),
        (json.loads(unknown), "'reg:novel' is not supported"),
        (raw, "binary:logitraw"),
        (xgb.DMatrix(ROWS), "no model"),
    ):
        with pytest.raises(tk.TreekitError, match=words):
            tk.load(source)
    for data in (b"binf\0\0\0?", b"{i\x07learner[$Z#l\x7f\xff\xff\xff"):
        with pytest.raises(tk.TreekitError, match="XGBoost"):
            tk.loads(data)


def test_a_file_is_read_without_the_library(tmp_path):
    _train({}).save_model(tmp_path / "model.ubj")
    script = (
        "import sys, treekit as tk; tk.classify('model.ubj', [0] * 5)\n"
        "print({'xgboost', 'sklearn', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"set()\n"


def test_damaged_files():
    model = xgb.XGBRegressor(n_estimators=2, max_depth=2, enable_categorical=True, n_jobs=1)
    booster, chance = model.fit(*frame()).get_booster(), random.Random(0)
    texts = [booster.save_raw("json").decode(), "".join(booster.get_dump(with_stats=True))]
    texts.append(f"[{','.join(booster.get_dump(dump_format='json'))}]")
    assert sum(damaged(texts, chance)) > 0
    whole, loaded = booster.save_raw("ubj"), 0
    for _ in range(200):
        data = whole.copy()
        data[chance.randrange(17, len(data))] = chance.choice([0, 1, 127, 255, *b"[{$#LldSZ"])
        try:
            loaded += tk.apply(list(tk.loads(bytes(data)))[-1], frame(9)[0]).size
        except tk.TreekitError:
            continue
    assert loaded


def test_ubjson_reads_the_same_in_place_and_through_the_parser():
    model = xgb.XGBRegressor(n_estimators=300, max_depth=2, enable_categorical=True, n_jobs=1)
    data = bytes(model.fit(*frame()).get_booster().save_raw("ubj"))
    rewritten = ubjson.dumpb(ubjson.loadb(data))
    assert [take_trees(each)[1] is None for each in (data, rewritten)] == [False, True]
    assert tk.loads(data) == tk.loads(rewritten)


def test_what_one_sparse_row_leaves_out_is_missing():
    rows = sparse.random(100, 4, 0.5, format="csr", random_state=0)
    model = xgb.XGBRegressor(n_estimators=3).fit(rows, rows @ np.arange(4.0))
    forest = tk.load(model)
    assert [tk.classify(forest, row) for row in rows] == pytest.approx(model.predict(rows))
    assert [forest[0].classify(row) for row in rows] == forest[0].predict(rows).tolist()


def test_a_saved_classifier_gives_classes_whatever_its_objective(tmp_path):
    rows = np.arange(40.0)[:, None]
    model = xgb.XGBClassifier(n_estimators=3, objective="reg:logistic").fit(rows, rows[:, 0] > 15)
    model.save_model(tmp_path / "model.json")
    assert tk.predict(tmp_path / "model.json", rows).tolist() == model.predict(rows).tolist()


@pytest.mark.parametrize("method", ["hist", "exact"])
@pytest.mark.parametrize("values", [[1], [1, 7], [-7, -1], [-0.31, 2.27], [1019, 4962], [-5000]])
def test_a_branch_that_only_gaps_take_says_so(method, values):
    rows = np.resize([*values, np.nan], (60, 1))
    model = xgb.XGBRegressor(n_estimators=1, tree_method=method).fit(rows, np.isnan(rows))
    for source in (model, model.get_booster().get_dump()):
        assert "or missing" in str(tk.load(source)[0])


@pytest.mark.parametrize("values", [[0, 1], [1.9, 3.3], [100, 130, 150]])
def test_cuts_that_are_among_the_values_say_nothing_of_gaps(values):
    rows = np.resize(values, (60, 1))
    assert "missing" not in str(tk.load(xgb.XGBRegressor(n_estimators=2).fit(rows, rows))[0])
