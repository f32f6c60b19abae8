import multiprocessing
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import FEATURES, NUMBERS, dicts, edge_rows, estimators, outcome, samples
from treekit.walk import stepping


@pytest.fixture(params=["numpy", "compiled"])
def stepper(request, monkeypatch):
    limit = 0 if request.param == "compiled" else float("inf")
    monkeypatch.setattr(stepping, "ROWS_BEFORE_COMPILING", limit)


@pytest.fixture(scope="module")
def large():
    random = np.random.default_rng(0)
    rows = random.normal(size=(300_000, 7))
    noise = random.normal(size=3000)
    return DecisionTreeClassifier(random_state=0).fit(
        rows[:3000], rows[:3000].sum(axis=1) > noise
    ), rows


@given(source=dicts())
def test_the_batch_walker_agrees_with_the_plain_one(stepper, source):
    tree, rows = tk.load(source), samples(300)
    columns = {name: [row[name] for row in rows] for name in FEATURES}
    for unknown in (None, "majority"):
        together, alone = (tk.predict(tree, given, unknown=unknown) for given in (columns, rows))
        np.testing.assert_equal(together.tolist(), alone.tolist())
    expected = [tree.classify(row, unknown="majority") for row in rows]
    assert [
        tuple(each) if isinstance(each, list) else each for each in together.tolist()
    ] == expected


@given(source=dicts(NUMBERS))
def test_arrays_of_either_precision_agree_with_the_plain_walker(stepper, source):
    tree = tk.load(source, feature_names=NUMBERS)
    rows = np.array([[row[name] for name in NUMBERS] for row in samples(700)], float)
    for array in (
        rows,
        rows.astype(np.float32),
        np.nan_to_num(rows),
        np.nan_to_num(rows).astype(np.float32),
    ):
        expected = tk.predict(tree, array.tolist(), unknown="majority")
        assert tk.predict(tree, array, unknown="majority").tolist() == expected.tolist()


@given(dicts())
def test_walking_a_live_source_agrees_with_loading_it(source):
    tree, graph = tk.load(source), tk.to_networkx(source)
    for sample in samples(30):
        assert outcome(source, sample) == outcome(graph, sample) == outcome(tree, sample)


@given(estimator=estimators())
def test_every_walker_agrees_with_scikit_learn(stepper, estimator):
    tree, graph = tk.load(estimator), tk.to_networkx(estimator)
    for rows in (edge_rows(estimator), edge_rows(estimator, missing=False)):
        for array in (rows, rows.astype(np.float32)):
            np.testing.assert_array_equal(tk.apply(tree, array), estimator.apply(array))
        expected = estimator.predict(rows)
        np.testing.assert_array_equal(tk.predict(tree, rows.tolist()), expected)
        for source in (estimator, graph, tree):
            np.testing.assert_array_equal(
                [tk.classify(source, row) for row in rows[:25]], expected[:25]
            )


def test_any_memory_layout_gives_the_same_answers(stepper, large):
    estimator, rows = large
    wide = np.repeat(rows[:2000], 2, axis=1)
    for array in (
        rows,
        np.asfortranarray(rows),
        rows[::-3],
        wide[:, ::2],
        rows.astype(">f8")[:999],
        rows[:0],
    ):
        expected = estimator.predict(array) if len(array) else []
        np.testing.assert_array_equal(tk.predict(estimator, array), expected)


def test_a_wide_array_is_read_in_place(stepper):
    rows = np.random.default_rng(0).normal(size=(600, 200))
    estimator = DecisionTreeClassifier(random_state=0).fit(rows, rows[:, 150] > rows[:, 3])
    np.testing.assert_array_equal(tk.apply(estimator, rows), estimator.apply(rows))


def test_predict_copies_no_array(stepper, large):
    tree, rows = tk.load(large[0]), large[1]
    tree.predict(rows)
    tracemalloc.start()
    tree.predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes * (0.3 if stepping.ROWS_BEFORE_COMPILING == 0 else 1.5)


def _count_positives(tree, rows):
    return int(tree.predict(rows).sum())


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_predict_works_in_threads_and_after_a_fork(large):
    tree, rows = tk.load(large[0]), large[1]
    expected = int(large[0].predict(rows).sum())
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(_count_positives, [tree] * 4, [rows] * 4)) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(_count_positives, (tree, rows)) == expected


def test_the_first_faulty_row_is_named(stepper):
    rows = np.zeros((200_000, 1))
    rows[[150_001, 199_000]] = np.nan
    with pytest.raises(tk.TreekitError, match=r"row 150001: .*'x0' is missing"):
        tk.predict({"idx": 0, "value": 1, "left": "a", "right": "b"}, rows)


def test_integers_beyond_float64_keep_their_side(stepper):
    tree = {"idx": 0, "value": 2**53, "left": "at most", "right": "more"}
    rows = np.array([[2**53], [2**53 + 1]])
    for given_rows in (rows, rows.tolist(), pd.DataFrame(rows)):
        assert tk.predict(tree, given_rows).tolist() == ["at most", "more"]


def test_lookalike_categories_stay_apart(stepper):
    tree = {"a": {1: "number", "1": "text", 2: {"a": {"2": "spelled"}}}}
    assert tk.predict(tree, {"a": [1, "1", 1.0, 2]}).tolist() == [
        "number",
        "text",
        "number",
        "spelled",
    ]


def test_an_array_of_branch_keys_or_bytes_is_treated_as_a_list_of_them(stepper):
    tree = tk.load({"a": {"=t": 1, "=f": 0}}, feature_names=["a"])
    assert tk.predict(tree, np.array([["t"], ["=t"], ["=f"]])).tolist() == [1, 1, 0]
    with pytest.raises(tk.TreekitError, match=r"row 0: .*b't'.*has no branch"):
        tk.predict(tree, np.array([[b"t"]]))
