import copy
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import treekit as tk
from tests.trees import FISH, INVESTMENT, PETALS, WEATHER


@pytest.fixture(
    params=[lambda source: source, tk.load, tk.to_networkx], ids=["live", "loaded", "graph"]
)
def form(request):
    return request.param


def test_samples_of_every_kind(form, iris):
    estimator, frame, labels = iris
    source, row = form(estimator), frame.iloc[120]
    kinds = [
        row,
        row[::-1],
        row.to_dict(),
        row.to_numpy(),
        list(row),
        tuple(row),
        frame.iloc[[120]],
        row.to_numpy()[None],
    ]
    assert {tk.classify(source, sample) for sample in kinds} == {labels[120]}


def test_columns_that_count_from_1_are_not_taken_for_positions():
    rows = pd.DataFrame([[9, 9, 1, 9]], columns=["x1", "x2", "x3", "x4"])
    for named in (rows, rows.set_axis([1, 2, 3, 4], axis=1)):
        assert tk.predict(PETALS, named)[0] == tk.classify(PETALS, named.iloc[0]) == "setosa"
    with pytest.raises(tk.TreekitError, match="count from 1"):
        tk.classify(PETALS, rows.iloc[0].to_dict())


def test_named_tuples_go_by_name(form):
    sample = namedtuple("Sample", "b a")(b=0, a=1)
    assert tk.classify(form({"a": {0: "no", 1: "yes"}}), sample) == "yes"


def test_rows_of_every_kind(iris):
    estimator, frame, labels = iris
    shuffled = frame[frame.columns[::-1]].assign(extra="x")
    kinds = [
        shuffled,
        shuffled.rename(columns=str.upper),
        pl.from_pandas(shuffled),
        pa.Table.from_pandas(shuffled),
        shuffled.to_dict("records"),
        shuffled.to_dict("list"),
        shuffled.to_records(),
        frame.to_numpy().tolist(),
        iter(frame.to_numpy()),
        frame.to_numpy().astype(str),
        sparse.csc_matrix(frame.to_numpy()),
    ]
    for rows in kinds:
        assert tk.predict(estimator, rows).tolist() == labels.tolist()


def test_nulls_in_data_frames_are_missing():
    tree = {"n": {"<= 1": {"c": {"a": "a", None: "no c"}}, "> 1": "large", None: "no n"}}
    columns = {"n": [1, None, 0, 5], "c": ["a", "a", None, "a"]}
    frame = pd.DataFrame(columns)
    for rows in (
        frame,
        frame.convert_dtypes(),
        frame.astype({"c": "category"}),
        pl.DataFrame(columns),
        pa.table(columns),
    ):
        assert tk.predict(tree, rows).tolist() == ["a", "no n", "no c", "large"]


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        (2.45, "setosa"),
        ("2.45", "setosa"),
        (Decimal("2.45"), "setosa"),
        (np.float32(2.45), "versicolor"),
    ],
)
def test_a_value_is_compared_as_the_number_it_is(form, value, answer):
    assert tk.classify(form(PETALS), [0, 0, value, 0]) == answer


def test_text_takes_the_branch_that_it_spells(form):
    assert tk.classify(form(FISH), {"no surfacing": "1", "flippers": "1.0"}) == "yes"
    assert tk.classify(form({"a": {"0": "no", "1": "yes"}}), {"a": 1}) == "yes"
    assert tk.classify(form(WEATHER), {"天气": "雨", "有风": "TRUE"}) == "不去"
    assert tk.classify(form({"age": {"<=30": "young", ">30": "old"}}), {"age": "<=30"}) == "young"


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ({"no surfacing": 1}, "lacks 'flippers'"),
        ({"no surfacing": 1, "flippers": 2}, r"after no surfacing: 1.*'flippers' is 2.*are 0, 1"),
        ({"no surfacing": None}, "'no surfacing' is missing"),
        ({"no surfacing": [1]}, "has no branch"),
        ([1, 1], "feature_names"),
        ("text", "is not one sample"),
    ],
)
def test_a_sample_without_a_route_is_refused(form, sample, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.classify(form(FISH), sample)


def test_rows_that_do_not_suit_are_refused(iris):
    estimator, frame, _ = iris
    faults = {
        r"lack 'petal width \(cm\)'": frame.iloc[:, :3],
        "3 values to a row, but the tree takes 4": np.zeros((2, 3)),
        "5 values to a row": [[0] * 5],
        "use classify": np.zeros(4),
        "row 1: .*'wide', which is not a number": [[1, 1, 1, 1], [1, 1, 1, "wide"]],
    }
    for message, rows in faults.items():
        with pytest.raises(tk.TreekitError, match=message):
            tk.predict(estimator, rows)


def test_unknown_chooses_what_a_stopped_sample_gets(form):
    source = form({"a": {0: "x", 1: "y", 2: "y", 3: None}})
    for value in (3, 9):
        assert tk.classify(source, {"a": value}, unknown="majority") == "y"
        assert tk.classify(source, {"a": value}, unknown=None) is None
    assert tk.predict(source, {"a": [0, 9]}, unknown=None).tolist() == ["x", None]
    np.testing.assert_array_equal(
        tk.predict_proba(source, {"a": [0, 9]}, unknown=None), [[1, 0], [np.nan] * 2]
    )
    with pytest.raises(tk.TreekitError, match="the leaf has no answer"):
        tk.predict(source, {"a": [3]})
    with pytest.raises(tk.TreekitError, match="unknown cannot be"):
        tk.classify(source, {"a": 0}, unknown="guess")


def test_classify_reads_one_path_and_sees_edits():
    source = copy.deepcopy(FISH)
    source["no surfacing"][1] = {"two": 1, "features": 2}
    source["no surfacing"][0] = "edited"
    assert tk.classify(source, {"no surfacing": 0}) == "edited"


def test_classify_ends_on_a_dict_that_holds_itself():
    source = {"a": {0: {"b": {}}}}
    source["a"][0]["b"][0] = source
    with pytest.raises(tk.TreekitError, match="holds itself"):
        tk.classify(source, {"a": 0, "b": 0})


def test_what_a_tree_cannot_answer_is_refused():
    with pytest.raises(tk.TreekitError, match="no probabilities"):
        tk.predict_proba({"a": {0: 0.5}}, {"a": [0]})
    with pytest.raises(tk.TreekitError, match="takes no samples"):
        tk.classify(tk.loads(INVESTMENT), {})


def test_feature_names_may_be_a_mapping_of_positions():
    tree = {"idx": 1, "value": 0.5, "left": "ham", "right": "spam"}
    for names in ({"win": np.int64(1), "hello": 0}, {1: "win", 0: "hello"}):
        assert tk.load(tree, feature_names=names).feature_names == ("hello", "win")
        assert tk.classify(tree, {"win": 1, "hello": 0}, feature_names=names) == "spam"
    with pytest.raises(tk.TreekitError, match="does not number them"):
        tk.load(tree, feature_names={"x0": "hello", "x1": "win"})


def test_a_decimal_is_the_category_that_it_spells():
    tree, cells = {"rate": {0.1: "low", 2: "high", "<other>": "odd"}}, ["0.10", "2.0", "0.3"]
    rows, written = [{"rate": Decimal(cell)} for cell in cells], {}
    exec(tk.dumps(tree, "python"), written)
    for answers in (
        tk.predict(tree, rows),
        tk.predict(tree, pd.DataFrame(rows)),
        map(written["predict"], rows),
    ):
        assert list(answers) == ["low", "high", "odd"]


def test_a_table_may_have_just_the_numbered_features_that_are_used():
    tree = {"idx": 434, "value": 0, "left": "no", "right": "yes"}
    assert tk.evaluate(tree, [{"feature 434": 1}, {"feature 434": 0}], ["yes", "no"]).score == 1
