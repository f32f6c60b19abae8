"""A source may round a number by the type that it comes in. The model follows it, or refuses."""

import re

import numpy as np
import pandas as pd
import polars
import pytest
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeRegressor

import treekit as tk
from treekit.figure.view.highlight import highlighted

xgboost, lightgbm = pytest.importorskip("xgboost"), pytest.importorskip("lightgbm")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

LOG = pre.FunctionTransformer(np.log1p)


def coarse(count=300, gaps=False):
    """XGBoost cuts right on training values, so many of these rows are on a cut."""
    random = np.random.default_rng(0)
    columns = random.integers(0, 20, (count, 3)) * [0.1, 7.3, 1]
    columns[::9, 0] = np.nan if gaps else columns[::9, 0]
    return pd.DataFrame(columns, columns=["a", "b", "c"], dtype="float32")


def folded(steps, rows, last=None):
    last = xgboost.XGBRegressor(n_estimators=4, n_jobs=1) if last is None else last
    pipeline = make_pipeline(*steps, last).fit(rows, np.nan_to_num(rows, nan=2) @ [3, 0.1, 0.5])
    model = tk.loads(tk.dumps(pipeline))
    assert model == tk.load(pipeline)
    return pipeline, model


def light():
    return lightgbm.LGBMRegressor(
        n_estimators=3, min_child_samples=1, min_data_in_bin=1, n_jobs=1, verbose=-1
    )


def agree(source, model, rows):
    np.testing.assert_allclose(tk.predict(model, rows), source.predict(rows), rtol=1e-5)


def refusals(source, model, rows):
    """Check each row on its own, and count those that get no answer."""
    count = 0
    for at, expected in enumerate(source.predict(rows)):
        try:
            assert tk.predict(model, rows[at : at + 1])[0] == pytest.approx(expected, rel=1e-5)
        except tk.TreekitError:
            count += 1
    return count


@pytest.mark.parametrize(
    "steps",
    [
        [pre.StandardScaler()],
        [SimpleImputer(strategy="median"), pre.MinMaxScaler()],
        [pre.PowerTransformer()],
        [pre.QuantileTransformer(n_quantiles=20)],
        [LOG, pre.RobustScaler()],
        [SimpleImputer(), pre.StandardScaler(), pre.KBinsDiscretizer(7, encode="ordinal")],
        [SimpleImputer(), pre.KBinsDiscretizer(19, strategy="uniform", dtype=np.float32)],
        [make_column_transformer((pre.StandardScaler(), ["a"]), (pre.MaxAbsScaler(), ["b", "c"]))],
        [make_column_transformer((pre.OneHotEncoder(), ["c"]), remainder=LOG), pre.MaxAbsScaler()],
    ],
    ids=lambda steps: "-".join(type(step).__name__ for step in steps),
)
def test_float32_rows_get_the_pipelines_answers(steps):
    rows = coarse(gaps=True)
    pipeline, model = folded(steps, rows)
    for kinds in ("float32", "float64", {"c": "int64"}, {"b": "float64"}):
        agree(pipeline, model, rows.astype(kinds))


def test_each_kind_of_rows_is_rounded_as_the_pipeline_does():
    rows = coarse()
    pipeline, model = folded([pre.StandardScaler()], rows)
    assert np.mean(pipeline.predict(rows) != pipeline.predict(rows.astype(float))) > 0.1
    array = np.tile(rows.to_numpy(), (20, 1))
    for kind in (array, list(array), polars.from_pandas(rows), rows.astype("Float32")):
        agree(pipeline, model, kind)
    for kind in ("int16", "bool", "int32"):
        agree(pipeline, model, rows.astype({"c": kind}))


def test_a_float32_sample_is_rounded_as_its_row_is():
    rows = coarse(60)
    pipeline, forest = folded([pre.StandardScaler()], rows)
    tree, array = forest[0], rows.to_numpy()
    expected = tree.predict(rows)
    assert np.any(expected != tree.predict(rows.astype(float)))
    for at, answer in enumerate(pipeline.predict(rows)):
        for sample in (array[at], rows.iloc[at], rows[at : at + 1], dict(rows.iloc[at])):
            assert tk.classify(forest, sample) == pytest.approx(answer, rel=1e-5)
            assert tree.classify(sample) == tk.explain(tree, sample).answer == expected[at]
    assert tk.evaluate(tree, rows, expected).score == 1
    assert tk.loads(tk.dumps(tree, "graphml")) == tree


def test_the_float32_nearest_to_an_imputers_mark_is_missing():
    rows = coarse().astype(float)
    rows.loc[::3, "b"] = -999.9
    pipeline, model = folded([SimpleImputer(missing_values=-999.9)], rows)
    agree(pipeline, model, rows.astype("float32"))


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        ([SimpleImputer(add_indicator=True), pre.StandardScaler()], "float32"),
        ([SimpleImputer(), make_union(pre.MinMaxScaler(), "passthrough")], "float32"),
        ([VarianceThreshold(), pre.StandardScaler()], {"c": "int8"}),
        ([LOG], {"c": "int16"}),
        ([LOG, pre.StandardScaler()], {"c": "int8"}),
    ],
)
def test_what_cannot_be_followed_is_refused_row_by_row(steps, kind):
    rows = coarse(100, gaps=True)
    assert refusals(*folded(steps, rows), rows.astype(kind)) < len(rows)


def test_what_the_steps_compute_in_float16_is_refused():
    model = folded([pre.StandardScaler()], coarse())[1]
    with pytest.raises(tk.TreekitError, match=r"row 0: 'a' is .* as float16.*rows of float64"):
        tk.predict(model, coarse().astype("float16"))


def test_bytes_through_a_function_are_taken_where_float16_changes_nothing():
    rows = coarse().astype({"b": "uint8", "c": "bool"})
    agree(*folded([LOG], rows.astype(float), DecisionTreeRegressor(max_depth=3)), rows)


def test_quantiles_of_a_sparse_matrix_are_left_to_the_real_steps():
    parts = [(pre.OneHotEncoder(), ["c"]), ("passthrough", ["b"])]
    steps = [make_column_transformer(*parts), pre.QuantileTransformer(n_quantiles=9)]
    pipeline, model = folded(steps, coarse())
    agree(pipeline, pipeline, coarse())
    assert "b" not in model.feature_names


@pytest.mark.parametrize("kind", ["float32", "float64"])
@pytest.mark.parametrize("step", [pre.MaxAbsScaler(), pre.StandardScaler(with_mean=False)])
def test_sparse_rows_are_scaled_in_their_own_way(step, kind):
    rows = coarse().to_numpy(kind)
    halfway = (rows + rows[::-1]) / 2  # LightGBM's cuts.
    for last in (None, light()):
        pipeline, model = folded([step], rows, last)
        agree(pipeline, model, sparse.csr_matrix(np.vstack([rows, halfway])))


@pytest.mark.parametrize(
    "step", [pre.Binarizer(threshold=0.7), SimpleImputer(), pre.RobustScaler()]
)
def test_sparse_rows_that_a_step_takes_differently_get_no_wrong_answer(step):
    rows = coarse(40).to_numpy(float)
    refusals(*folded([step], rows), sparse.csr_matrix(rows))


@pytest.mark.parametrize("start", [2**26, -(2**26), 2**60])
@pytest.mark.parametrize(
    "make",
    [
        light,
        lambda: HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=1),
        lambda: make_pipeline(VarianceThreshold(), light()),
        lambda: make_pipeline(SimpleImputer(), light()),
        lambda: make_pipeline(pre.StandardScaler(), DecisionTreeRegressor()),
    ],
)
def test_large_integers_are_rounded_as_the_source_does(make, start):
    rows = start + np.column_stack([np.arange(400) % 40, np.arange(400) % 3]) * (
        1 + (start > 2**53) * 31
    )
    source = make().fit(rows.astype(float), np.arange(400) % 40 + 1)
    model, frame = tk.loads(tk.dumps(source)), pd.DataFrame(rows)
    for kind in (rows, rows.tolist(), frame, frame.astype({1: float})):
        agree(source, model, kind)
    for sample in [*rows[:40], *rows[:40].tolist(), *([row[0], 0.5] for row in rows[:40].tolist())]:
        assert tk.classify(model, sample) == pytest.approx(source.predict([sample])[0])


@pytest.mark.parametrize("gap", [-np.inf, 1.0])
@pytest.mark.parametrize("make", [light, lambda: HistGradientBoostingRegressor(max_iter=3)])
def test_a_model_that_was_trained_on_infinities(make, gap):
    rows = np.resize([-np.inf, 0, 1, np.inf, np.nan], (200, 1))
    source = make().fit(rows, np.nan_to_num(rows[:, 0], nan=gap, neginf=-np.inf, posinf=5).clip(-9))
    rows = np.vstack([rows[:5], [[np.finfo(float).min], [-1e301], [1e301]]])
    for model in (source, tk.loads(tk.dumps(source))):
        agree(source, model, rows)
    assert tk.draw(tk.load(source)[0]).to_svg()


def test_a_graph_rounds_as_its_tree_does():
    rows = coarse().to_numpy()
    tree = folded([pre.StandardScaler()], rows)[1][0]
    assert (tree.predict(rows) != tree.predict(rows.astype(float))).any()
    graph = tk.to_networkx(tree)
    assert [tk.classify(graph, row) for row in rows[:60]] == tree.predict(rows[:60]).tolist()


def test_an_explanation_says_that_a_filled_value_was_missing():
    moved = 0
    for fill in np.arange(1, 20) * 0.1:
        rows = coarse(gaps=True).to_numpy()
        steps = [SimpleImputer(strategy="constant", fill_value=fill), pre.StandardScaler()]
        tree = folded(steps, rows)[1][0]
        for row in rows[::9]:
            moved += tree.classify(row) != tree.classify(row.astype(float))
            assert all(step.missing for step in tk.explain(tree, row).steps if step.feature == "x0")
    assert moved


def midway():
    """Return a Pipeline, and float32 rows of which many lie on its tree's cuts."""
    random = np.random.default_rng(4)
    rows = pd.DataFrame(random.integers(0, 99, (800, 2)) / [1, 10], columns=["a", "b"])
    rows = rows.astype("float32")
    pipeline = make_pipeline(pre.StandardScaler(), DecisionTreeRegressor(random_state=0))
    pipeline.fit(rows[:60], random.integers(0, 9, 60))
    assert (pipeline.predict(rows) != pipeline.predict(rows.astype(float))).any()
    return pipeline, rows


def test_an_explanation_and_a_highlight_show_the_samples_own_numbers():
    pipeline, rows = midway()
    tree = tk.load(pipeline)
    for at in np.flatnonzero(pipeline.predict(rows) == pipeline.predict(rows.astype(float)))[:60]:
        for sample in (rows[at : at + 1], dict(rows.iloc[at])):
            steps = tk.explain(tree, sample).steps
            assert all(float(step.value) == float(rows[step.feature][at]) for step in steps)
            shown = highlighted(tree, sample)[1]
            assert all(float(value) == float(rows.iloc[at, own]) for own, value in shown.items())


def test_float32_rows_leave_the_cuts_short():
    pipeline, rows = midway()

    def long_numbers(**options):
        text = str(tk.rules(pipeline, **options)) + tk.draw(pipeline, **options).to_svg()
        return set(re.findall(r"[ >](\d+\.\d{7,})", text))

    assert long_numbers(data=rows) <= long_numbers()


def test_a_live_pipeline_takes_a_sample_of_narrow_numbers():
    rows = coarse(100).astype({"c": "int8"}).assign(kind="plain")
    numbers = make_pipeline(SimpleImputer(strategy="most_frequent"), pre.StandardScaler())
    steps = make_column_transformer((numbers, ["a", "b", "c"]))
    last = xgboost.XGBRegressor(n_estimators=2, max_depth=3, n_jobs=1)
    pipeline = make_pipeline(steps, last).fit(rows, rows.a + rows.c)
    for at, answer in enumerate(pipeline.predict(rows[:20])):
        for sample in (rows.iloc[at], dict(rows.iloc[at])):
            assert tk.classify(pipeline, sample) == pytest.approx(answer, rel=1e-5)
