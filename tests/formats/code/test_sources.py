"""Written code against the source library itself, where rows differ between languages."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import HistGradientBoostingRegressor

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
