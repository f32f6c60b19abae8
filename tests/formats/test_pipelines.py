import numpy as np
import pandas as pd
import polars
import pytest
from hypothesis import given
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treekit as tk
from tests.trees import FEATURES, WEATHER, dicts, samples

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::RuntimeWarning", "ignore::FutureWarning"
)


def table(rows, seed, *, gaps=False, new=False):
    random = np.random.default_rng(seed)
    towns = (
        ["Bath", "York", "成都", "NA"] * 9
        + ["rare", "rarer"]
        + ["new"] * 4 * new
        + [None, np.nan] * 3 * gaps
    )
    frame = pd.DataFrame(
        {
            "age": random.integers(1, 80, rows).astype(float),
            "fare": random.lognormal(2, 1, rows) - 3 * new,
            "town": pd.Series(random.choice(np.array(towns, object), rows), dtype=object),
            "deck": random.choice([1, 2, 3, -1] + [9] * new, rows),
        }
    )
    frame.loc[random.random(rows) < 0.15 * gaps, "age"] = np.nan
    return frame


def fitted(*steps, gaps=False, last=None):
    frame = table(300, 0, gaps=gaps)
    hints = (
        (frame["town"] == "York") ^ (frame["deck"] == 2) ^ (frame["age"] > 30) ^ (frame["fare"] > 9)
    )
    target = hints | (frame["town"] == "Bath")
    last = DecisionTreeClassifier(max_depth=8, random_state=0) if last is None else last
    return make_pipeline(*steps, last).fit(frame, target.astype(int))


def on_the_cuts(model, rows):
    """Put each cut, and the floats on its two sides, into rows."""
    random, rows = np.random.default_rng(0), rows.copy()
    tree = model[0] if isinstance(model, tk.Forest) else model
    for name in {"age", "fare"} & set(tree.feature_names):
        own = tree.feature[tree.parent[tree.cuts.node]] == tree.feature_names.index(name)
        bounds = tree.cuts.bound[
            own
            & np.isfinite(tree.cuts.bound)
            & (abs(tree.cuts.bound) > 1e-9)
            & (tree.cuts.number != -1)
        ]
        if len(bounds):
            pool = np.concatenate(
                [bounds, np.nextafter(bounds, np.inf), np.nextafter(bounds, -np.inf)]
            )
            rows.loc[::2, name] = random.choice(pool, len(rows[::2]))
    return rows


def check(pipeline, **kinds):
    model = tk.loads(tk.dumps(pipeline))
    assert model == tk.load(pipeline)
    assert model.feature_names == ("age", "fare", "town", "deck")
    rows = on_the_cuts(model, table(1500, 1, **kinds))
    np.testing.assert_array_equal(
        tk.apply(model, rows).ravel(), pipeline[-1].apply(pipeline[:-1].transform(rows)).ravel()
    )
    assert tk.classify(pipeline, rows.iloc[3]) == pytest.approx(pipeline.predict(rows)[3])
    return model


NUMBERS, CATEGORIES = ["age", "fare"], ["town", "deck"]
LOG = pre.FunctionTransformer(np.log1p)


@pytest.mark.parametrize(
    "steps",
    [
        ["passthrough"],
        [pre.StandardScaler()],
        [pre.MinMaxScaler(clip=True)],
        [pre.RobustScaler(), pre.MaxAbsScaler()],
        [pre.PowerTransformer()],
        [pre.QuantileTransformer(n_quantiles=50, output_distribution="normal")],
        [LOG, pre.StandardScaler()],
        [LOG, SimpleImputer()],
        [SimpleImputer(strategy="median", add_indicator=True), pre.StandardScaler()],
        [pre.StandardScaler(), SimpleImputer(add_indicator=True)],
        [SimpleImputer(), pre.Binarizer(threshold=9.5)],
        [SimpleImputer(), pre.KBinsDiscretizer(6, encode="ordinal")],
        [SimpleImputer(), pre.StandardScaler(), pre.KBinsDiscretizer(6, strategy="uniform")],
        [
            SimpleImputer(),
            make_union(pre.MinMaxScaler(), LOG),
            VarianceThreshold(0.01),
            SelectKBest(k=3),
        ],
    ],
    ids=lambda steps: "-".join(type(step).__name__ for step in steps),
)
def test_numeric_steps(steps):
    part = steps[0] if steps == ["passthrough"] else make_pipeline(*steps)
    selects = isinstance(steps[-1], SelectKBest)
    model = check(
        fitted(make_column_transformer((part, NUMBERS)), gaps=True), gaps=True, new=not selects
    )
    assert tk.loads(tk.dumps(model, "graphml")) == model


@pytest.mark.parametrize(
    ("steps", "takes_new"),
    [
        ([pre.OneHotEncoder()], False),
        ([pre.OneHotEncoder(drop="first", handle_unknown="ignore")], True),
        (
            [
                pre.OneHotEncoder(
                    min_frequency=15, handle_unknown="infrequent_if_exist", sparse_output=False
                )
            ],
            True,
        ),
        (
            [
                SimpleImputer(strategy="constant", fill_value="none"),
                pre.OneHotEncoder(handle_unknown="ignore"),
            ],
            True,
        ),
        ([pre.OrdinalEncoder()], False),
        (
            [
                pre.OrdinalEncoder(
                    handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=9
                ),
                pre.StandardScaler(),
            ],
            True,
        ),
        (
            [pre.OrdinalEncoder(), SimpleImputer(), pre.OneHotEncoder(handle_unknown="ignore")],
            False,
        ),
    ],
    ids=range(7),
)
def test_categorical_steps(steps, takes_new):
    columns = ["town"] if isinstance(steps[0], SimpleImputer) else CATEGORIES
    parts = make_column_transformer((make_pipeline(*steps), columns), remainder=SimpleImputer())
    pipeline = fitted(parts, gaps=True)
    model = check(pipeline, gaps=True, new=takes_new)
    if not takes_new:
        with pytest.raises(tk.TreekitError, match="which has no branch"):
            tk.predict(model, table(300, 1, new=True))


def _usual():
    numbers = make_pipeline(SimpleImputer(strategy="median"), pre.StandardScaler())
    words = make_pipeline(
        SimpleImputer(strategy="constant", fill_value="none", add_indicator=True),
        pre.OneHotEncoder(handle_unknown="ignore"),
    )
    return ColumnTransformer(
        [
            ("num", numbers, NUMBERS),
            ("cat", words, ["town"]),
            ("code", SimpleImputer(missing_values=-1), ["deck"]),
        ],
        sparse_threshold=1,
        transformer_weights={"num": 2},
    )


def test_a_live_pipeline_rounds_float32_input_in_its_own_way():
    pipeline = fitted(make_column_transformer((pre.StandardScaler(), NUMBERS)))
    rows = on_the_cuts(tk.load(pipeline), table(3000, 1)).astype(dict.fromkeys(NUMBERS, "float32"))
    np.testing.assert_array_equal(tk.predict(pipeline, rows), pipeline.predict(rows))


@pytest.mark.parametrize("kind", ["float16", "int8", "int16"])
def test_a_live_pipeline_rounds_narrow_numbers_in_its_own_way(kind):
    xgboost = pytest.importorskip("xgboost")
    rows = pd.DataFrame({"age": np.arange(20_000) % 100}).astype(kind)
    pipeline = make_pipeline(LOG, xgboost.XGBRegressor(n_estimators=2, max_depth=4))
    pipeline.fit(rows, rows["age"].astype(float))
    np.testing.assert_allclose(tk.predict(pipeline, rows), pipeline.predict(rows), rtol=1e-5)


def test_a_null_in_polars_or_parquet_is_the_nan_that_the_encoder_met(tmp_path):
    frame = pd.DataFrame({"deck": [1, 2, np.nan] * 2, "town": ["Bath"] * 3 + [np.nan] * 3})
    encoder = pre.OneHotEncoder(handle_unknown="ignore")
    pipeline = make_pipeline(encoder, DecisionTreeClassifier(random_state=0)).fit(frame, range(6))
    frame.to_parquet(tmp_path / "rows.parquet")
    assert tk.predict(tk.load(pipeline), tmp_path / "rows.parquet").tolist() == [0, 1, 2, 3, 4, 5]
    assert tk.load(pipeline).predict(polars.from_pandas(frame[:3])).tolist() == [0, 1, 2]


def test_an_imputer_of_pandas_na_takes_none_too():
    imputer = SimpleImputer(missing_values=pd.NA, strategy="constant", fill_value="York")
    words = make_pipeline(imputer, pre.OneHotEncoder(handle_unknown="ignore"))
    check(fitted(make_column_transformer((words, ["town"])), gaps=True), gaps=True)


def test_none_goes_through_an_imputers_data_frame_as_pandas_has_it():
    encoder = pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    words = make_pipeline(
        SimpleImputer(strategy="constant"), encoder.set_params(encoded_missing_value=9)
    )
    parts = make_column_transformer((words, ["town"])).set_output(transform="pandas")
    check(fitted(parts, gaps=True), gaps=True, new=True)


def test_an_indicator_tells_none_from_nan():
    parts = make_column_transformer((MissingIndicator(), ["town"]), (MissingIndicator(), ["age"]))
    check(fitted(parts, gaps=True), gaps=True)


def test_sparse_output_weights_and_marks_for_missing():
    check(fitted(_usual(), "passthrough", pre.MaxAbsScaler(), gaps=True), gaps=True, new=True)


@pytest.mark.parametrize(
    "last", [RandomForestClassifier(3, random_state=0), GradientBoostingRegressor(n_estimators=3)]
)
def test_forests_in_pipelines(last):
    check(fitted(_usual(), gaps=True, last=last), gaps=True, new=True)


def test_a_search_and_pandas_output():
    steps = make_column_transformer(
        (pre.OneHotEncoder(sparse_output=False), ["town"]), (pre.StandardScaler(), NUMBERS)
    )
    pipeline = make_pipeline(steps, DecisionTreeClassifier(random_state=0)).set_output(
        transform="pandas"
    )
    search = GridSearchCV(
        pipeline, {"decisiontreeclassifier__max_depth": [2, 4]}, cv=2, error_score=0
    )
    with pytest.raises(tk.TreekitError, match="not fitted"):
        tk.load(search)
    search.fit(table(400, 0), np.arange(400) % 3)
    assert check(search.best_estimator_) == tk.load(search)


def test_steps_inside_a_frozen_or_searched_last_step_are_kept():
    numbers = make_column_transformer((pre.StandardScaler(), ["age", "fare"]))
    inner = make_pipeline(pre.MinMaxScaler(), DecisionTreeClassifier(max_depth=4, random_state=0))
    plain = fitted(numbers, last=inner)
    search = GridSearchCV(GridSearchCV(inner, {}, cv=2), {}, cv=2)
    frozen = make_pipeline(FrozenEstimator(plain[0]), FrozenEstimator(plain[1]))
    rows = table(200, 1)
    for pipeline in (frozen, fitted(numbers, last=search)):
        assert tk.load(pipeline) == tk.load(plain)
        assert np.array_equal(tk.predict(pipeline, rows), pipeline.predict(rows))


class Flipping(Pipeline):
    def transform(self, rows):
        return -super().transform(rows)

    def fit_transform(self, rows, target):
        return self.fit(rows, target).transform(rows)


class Cautious(Pipeline):
    def predict(self, rows):
        return self.predict_proba(rows)[:, 1] > 0.9


def test_a_pipeline_of_ones_own_is_not_read_as_a_plain_one():
    numbers, rows = make_column_transformer(("passthrough", ["age", "fare"])), table(200, 1)
    flipped = fitted(numbers, Flipping([("scale", pre.StandardScaler())]))
    assert np.array_equal(tk.predict(flipped, rows), flipped.predict(rows))
    cautious = Cautious(fitted(numbers).steps)
    assert tk.depth(cautious) == cautious[-1].get_depth()
    for source in (cautious, make_pipeline("passthrough", cautious)):
        with pytest.raises(tk.TreekitError, match="Cautious has its own predict"):
            tk.predict(source, rows)


def test_a_sampler_is_left_out():
    imblearn = pytest.importorskip("imblearn")
    numbers = make_column_transformer((pre.StandardScaler(), ["age", "fare"]))
    sampler = imblearn.over_sampling.SMOTE(random_state=0)
    pipeline = imblearn.pipeline.make_pipeline(
        numbers, sampler, DecisionTreeClassifier(random_state=0)
    )
    pipeline.fit(table(300, 0), np.arange(300) % 4 == 0)
    assert np.array_equal(tk.load(pipeline).predict(table(200, 1)), pipeline.predict(table(200, 1)))


def test_the_tree_speaks_in_the_users_own_terms():
    frame = pd.DataFrame(
        {"age": [8, 9, 10, 40, np.nan, 50] * 2, "sex": ["male"] * 6 + ["female"] * 6}
    )
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), pre.StandardScaler()), ["age"]),
        (pre.OneHotEncoder(), ["sex"]),
    )
    tree = tk.load(
        make_pipeline(steps, DecisionTreeClassifier(random_state=0)).fit(
            frame, [1, 1, 0, 0, 0, 0] + [1] * 6
        )
    )
    assert "sex is female" in str(tree)
    assert " 9.5 " in str(tree)
    assert "The model takes a missing age as 10." in tk.draw(tree).to_svg()


def test_records():
    records = table(300, 0).to_dict("records")
    records = [
        {key: value for key, value in row.items() if (at + len(key)) % 5}
        for at, row in enumerate(records)
    ]
    pipeline = make_pipeline(DictVectorizer(), DecisionTreeClassifier(random_state=0)).fit(
        records, np.arange(300) % 7 % 2
    )
    rows = [*records, {}, *table(200, 1, new=True).to_dict("records")]
    for source in (pipeline, tk.loads(tk.dumps(pipeline))):
        np.testing.assert_array_equal(tk.predict(source, rows), pipeline.predict(rows))
    assert "town is York" in str(tk.load(pipeline))


def test_keys_that_hold_the_separator_never_get_a_wrong_answer():
    records = [{"word=good": 1}, {"word=bad": 1}]
    pipeline = make_pipeline(DictVectorizer(), DecisionTreeClassifier()).fit(records, ["+", "-"])
    assert tk.predict(pipeline, records).tolist() == ["+", "-"]
    with pytest.raises(tk.TreekitError, match="fold=False"):
        tk.classify(tk.load(pipeline), records[0])
    assert tk.load(pipeline, fold=False).feature_names == ("word=bad", "word=good")


@pytest.mark.parametrize("vectorizer", [CountVectorizer(), TfidfVectorizer()])
def test_text_is_split_by_its_words(vectorizer):
    texts = ["a good film", "a bad film", "good fun", "no fun"]
    pipeline = make_pipeline(vectorizer, DecisionTreeClassifier(random_state=0)).fit(
        texts, [1, 0, 1, 0]
    )
    tree = tk.loads(tk.dumps(pipeline))
    assert (tree.root.feature, tk.classify(pipeline, "So GOOD")) == ("good", 1)
    assert (
        tk.predict(pipeline, texts).tolist()
        == tk.predict(tree, vectorizer.transform(texts)).tolist()
        == [1, 0, 1, 0]
    )
    with pytest.raises(tk.TreekitError, match="'good'"):
        tk.classify(tree, "so good")


@pytest.mark.parametrize(
    "step", [PCA(), pre.Normalizer(), pre.FunctionTransformer(np.sin), pre.PolynomialFeatures()]
)
def test_a_step_that_cannot_be_folded_never_gives_a_wrong_answer(step):
    pipeline, rows = (
        fitted(make_column_transformer((step, NUMBERS), (pre.OneHotEncoder(), ["town"]))),
        table(100, 1),
    )
    np.testing.assert_array_equal(tk.predict(pipeline, rows), pipeline.predict(rows))
    assert tk.classify(pipeline, rows.iloc[0].to_dict()) == pipeline.predict(rows)[0]
    tree = tk.loads(tk.dumps(pipeline))
    assert "town" in tree.feature_names
    for raw in (rows, rows.to_numpy()):
        with pytest.raises(
            tk.TreekitError, match=r"pca|Normalizer|functiontransformer|age fare|Polynomial"
        ):
            tk.predict(tree, raw)


def test_a_raw_array_cannot_pass_for_components(iris):
    rows = iris[1].to_numpy()
    pipeline = make_pipeline(PCA(), DecisionTreeClassifier()).fit(rows, iris[2])
    assert tk.predict(pipeline, rows).tolist() == iris[2].tolist()
    with pytest.raises(tk.TreekitError, match="pca0"):
        tk.predict(tk.load(pipeline), rows)


@given(dicts())
def test_treekits_own_pipelines_are_read_back(source):
    tree = tk.load(source, feature_names=FEATURES)
    back = tk.load(tk.to_sklearn(tree))
    for row in samples(neighbours=False):
        if (answer := tree.classify(row, unknown=None)) is not None:
            assert back.classify(row) == answer


def test_a_dict_goes_through_scikit_learn_and_back():
    assert tk.classify(tk.to_dict(tk.to_sklearn(WEATHER)), {"天气": "晴", "湿度": 75}) == "去打球"


def _chain(depth):
    nodes = [{"id": 0}]
    for at in range(depth):
        nodes[-1] |= {"split": "categorical", "feature": 0}
        nodes.append({"id": 2 * at + 1, "parent": 2 * at, "values": [at], "answer": at})
        nodes.append({"id": 2 * at + 2, "parent": 2 * at, "other": True})
    nodes[-1]["answer"] = -1
    header = {"format": "treekit", "version": 1, "order": "complete", "outputs": [{}]}
    return tk.to_sklearn({**header, "features": [{"name": "code"}], "nodes": nodes})


def test_a_long_chain_of_categories_is_read_back_at_its_own_size():
    pipeline, rows = _chain(2000), pd.DataFrame({"code": [0, "7", 1999, 2000]})
    tree = tk.load(pipeline)
    assert tree.predict(rows).tolist() == pipeline.predict(rows).tolist() == [0, 7, 1999, -1]
    assert max(len(own or ()) for own in tree.categories) == 3


def test_splits_that_would_list_too_many_categories_are_refused():
    pipeline, rows = _chain(3300), pd.DataFrame({"code": [5, 5]})
    pipeline[0].named_transformers_["categories0"][1].handle_unknown = "error"
    with pytest.raises(tk.TreekitError, match=r"would list more than.*fold=False"):
        tk.load(pipeline)
    assert tk.predict(pipeline, iter(rows.to_dict("records"))).tolist() == [5, 5]


@pytest.mark.parametrize("scaler", [pre.StandardScaler, pre.RobustScaler, pre.MinMaxScaler])
def test_to_sklearn_keeps_the_side_of_a_row_half_way_between_training_values(scaler):
    training, rows = np.arange(0, 400, 2)[:, None] / 10, np.arange(400)[:, None] / 10
    pipeline = make_pipeline(scaler(), DecisionTreeRegressor()).fit(training, np.arange(200))
    assert tk.to_sklearn(pipeline).predict(rows).tolist() == pipeline.predict(rows).tolist()
