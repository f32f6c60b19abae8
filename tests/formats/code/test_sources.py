"""Written code against the source library itself, where rows differ between languages."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

import treekit as tk
from tests.formats.code import engines
from tests.formats.code.runners import in_node, in_python


@pytest.fixture(scope="module", params=["python", "javascript", "sqlite", "duckdb", "postgresql"])
def run(request, program):
    """A function from a model and a data frame to the answers of its written code."""
    name = request.param
    if name == "python":
        yield lambda model, frame: in_python([(model, frame.to_dict("records"), {})])[0]
    elif name == "javascript":
        node = program("node")
        yield lambda model, frame: in_node(node, [(model, as_table(frame).to_pylist(), {})])[0]
    else:
        needs = [program(engines.postgresql_program())] if name == "postgresql" else []
        with getattr(engines, name)(*needs) as engine:
            yield lambda model, frame: engine(tk.dumps(model, "sql", dialect=name), as_table(frame))


def as_table(frame):
    """A data frame with null in place of NaN."""
    return pa.table(
        {name: [None if pd.isna(value) else value for value in frame[name]] for name in frame}
    )


@pytest.mark.parametrize(
    "source",
    [
        HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=1),
        LGBMRegressor(n_estimators=2, min_child_samples=1, verbose=-1, n_jobs=1),
    ],
)
def test_large_integers_are_rounded_as_the_source_does(run, source):
    frame = pd.DataFrame({"nanoseconds": 1_700_000_000 * 10**9 + np.arange(200) * 32})
    source.fit(frame, np.arange(200))
    expected = source.predict(frame).tolist()
    assert run(source, frame) == expected
    assert run(tk.load(source)[0], frame) == tk.load(source)[0].predict(frame).tolist()


@pytest.mark.parametrize("gap", [np.nan, None])
@pytest.mark.parametrize(
    "steps",
    [
        [OneHotEncoder(handle_unknown="ignore")],
        [OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)],
        [SimpleImputer(strategy="constant"), OneHotEncoder(handle_unknown="ignore")],
        [SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")],
        [SimpleImputer(strategy="most_frequent", add_indicator=True), OneHotEncoder()],
    ],
)
def test_null_is_the_gap_that_a_pipeline_was_fitted_with(run, steps, gap):
    frame = pd.DataFrame({"城市": ["北京", "北京", "上海", "广州", gap] * 4}, dtype=object)
    for last, target in [
        (DecisionTreeRegressor(), [9, 9, 0, 0, 0]),
        (DecisionTreeRegressor(), [0, 0, 0, 0, 9]),
        (RandomForestRegressor(4, max_depth=2), [1, 1, 2, 4, 8]),
    ]:
        source = make_pipeline(*steps, last.set_params(random_state=0)).fit(frame, target * 4)
        assert run(tk.loads(tk.dumps(source)), frame) == source.predict(frame).tolist()


def test_null_is_imputed_on_the_way_to_xgboost(run):
    frame = pd.DataFrame({"城市": ["北京", "北京", "上海", "广州", np.nan] * 20}, dtype=object)
    steps = SimpleImputer(strategy="constant"), OneHotEncoder(handle_unknown="ignore")
    source = make_pipeline(*steps, XGBRegressor(n_estimators=4, n_jobs=1))
    source.fit(frame, [1, 1, 2, 4, 8] * 20)
    assert run(source, frame) == pytest.approx(source.predict(frame).tolist())
