import random
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.boosters import classes, numbers, on_the_edges
from tests.formats.pmml.documents import Generated, rows_for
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


EDGES = [-1, 0, 0.5, 2.0**53, 2**53 + 2]


def _two_way(below):
    parts = {
        "idx": st.integers(0, 1),
        "value": st.sampled_from(EDGES),
        "left": below,
        "right": below,
    }
    return st.fixed_dictionaries(parts, optional={"missing": st.sampled_from(["left", "right"])})


@given(
    _two_way(st.recursive(st.sampled_from("abc"), _two_way, max_leaves=6)),
    st.sampled_from([None, "<=", "<", ">", ">=", "=="]),
)
def test_walking_a_live_cart_dict_agrees_with_loading_it(source, left):
    tree = tk.load(source, left=left)
    for sample in product([*EDGES, 2**53 + 1, np.inf, np.nan, True, "0.5"], repeat=2):
        live = tk.classify(source, sample, left=left, unknown=None)
        assert live == tree.classify(sample, unknown=None)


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


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(
    "model",
    [
        # Too large to sweep whole or to stay in the cache, and too many classes to unroll.
        ExtraTreesClassifier(40, random_state=0),
        HistGradientBoostingRegressor(max_iter=3, max_leaf_nodes=200, min_samples_leaf=2),
    ],
    ids=["float32 trees", "float64 trees"],
)
def test_forests_agree_with_scikit_learn_in_any_layout(stepper, model, kind):
    if not hasattr(model, "n_features_in_"):
        rows, signal = numbers(800)
        model.fit(rows, classes(signal, 20))
    forest = tk.load(model)
    rows = on_the_edges(
        replace(forest, trees=forest[:3], groups=forest.groups[:3]), numbers(250, 1)[0]
    )
    rows = rows.astype(kind)
    rows[:140] = np.nan_to_num(rows[:140])
    expected, spaced = model.predict(rows), np.repeat(rows, 3, axis=1)[:, ::3]
    for given_rows in (
        rows,
        np.asfortranarray(rows),
        spaced,
        sparse.csr_matrix(rows),
        pd.DataFrame(rows),
    ):
        for count in (1, 127, 128, 129, 500):
            np.testing.assert_array_equal(forest.predict(given_rows[:count]), expected[:count])
    assert forest.predict(rows[:0]).shape == forest.predict([]).shape == (0,)


def test_a_sparse_matrix_may_repeat_and_disorder_its_entries(stepper, large):
    values, columns = np.tile([0.25, -1.0, 0.5], 300), np.tile([4, 1, 4], 300)
    matrix = sparse.csr_matrix(
        (values * np.arange(900) / 300, columns, np.arange(301) * 3), (300, 7)
    )
    np.testing.assert_array_equal(tk.apply(large[0], matrix), large[0].apply(matrix.toarray()))
    assert not matrix.has_canonical_format


def test_the_batch_walker_follows_surrogates(stepper):
    for seed in range(40):
        tree = tk.loads(Generated(random.Random(seed)).text)
        rows = rows_for(tree, random.Random(seed))
        columns = {name: [row.get(name) for row in rows] for name in tree.feature_names}
        for unknown in (None, "majority"):
            together, alone = (
                tk.predict(tree, given, unknown=unknown) for given in (columns, rows)
            )
            np.testing.assert_equal(together.tolist(), alone.tolist())


def test_a_deep_chain(stepper):
    chain = -1
    for level in range(3000):
        chain = {"idx": 0, "value": level, "left": chain, "right": level}
    rows = np.arange(-0.5, 3000, 7)[:, None]
    np.testing.assert_array_equal(tk.predict(chain, rows), np.floor(rows[:, 0]))


_COMPILING = """
import multiprocessing, sys, numpy as np, treekit as tk
from concurrent.futures import ThreadPoolExecutor
tree = tk.load({"idx": 0, "value": 0.5, "left": 0, "right": 1})
def count(kind):
    return int(tree.predict(np.resize([0, 1, 1], (300_000, 1)).astype(kind)).sum())
with ThreadPoolExecutor(4) as pool:
    counts = set(pool.map(count, ["f4"] * 8))
with multiprocessing.get_context("fork").Pool(2) as pool:
    counts.update(pool.map(count, ["f4", "f8"] * 2))
print(counts, "llvmlite" in sys.modules, tk.__file__)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_compiling_is_safe_in_threads_after_a_fork_and_with_nowhere_to_write(tmp_path):
    home, package = tmp_path / "home", tmp_path / "treekit"
    shutil.copytree(Path(tk.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    home.mkdir()
    before = sorted(tmp_path.rglob("*"))
    folders = [path for path in before if path.is_dir()]
    for folder in folders:
        folder.chmod(0o555)
    settings = {"HOME": str(home), "PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", _COMPILING]
    try:
        printed = subprocess.check_output(command, cwd=home, env=settings, text=True, timeout=120)
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert printed == f"{{200000}} True {package / '__init__.py'}\n"
    assert sorted(tmp_path.rglob("*")) == before  # Permissions do not stop a superuser.


def test_threads_share_a_forest_and_a_live_estimator(stepper):
    rows, signal = numbers(3000)
    model = HistGradientBoostingRegressor(max_iter=30).fit(rows, signal)
    parts = [rows[: 1 + 97 * at] for at in range(30)]
    for source in (tk.load(model), model):
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(tk.predict, [source] * len(parts), parts))
        for own in found:
            np.testing.assert_array_equal(own, found[-1][: len(own)])
        np.testing.assert_array_equal(found[-1], model.predict(parts[-1]))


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


@pytest.mark.parametrize("names", [[2, 0, 1], ["2", "0", "1"]])
def test_numbered_columns_go_by_position_unless_the_features_are_so_named(names):
    rows = np.random.default_rng(0).normal(size=(100, 3))
    model = DecisionTreeClassifier(random_state=0).fit(rows, rows @ [1, 2, 3] > 0)
    frame, answers = pd.DataFrame(rows, columns=names), model.predict(rows).tolist()
    assert tk.predict(model, frame).tolist() == answers
    assert [tk.classify(model, row) for _, row in frame.iterrows()] == answers
    named, frame = tk.load(model, feature_names=["2", "0", "1"]), frame.sort_index(axis=1)
    assert named.predict(frame).tolist() == answers
    assert [named.classify(row) for _, row in frame.iterrows()] == answers


def test_a_row_of_a_sparse_array_is_a_sample():
    tree = {"idx": 1, "value": 2, "left": "low", "right": "high"}
    assert tk.classify(tree, sparse.coo_array(np.array([0, 3]))) == "high"


def test_a_duration_is_no_number(stepper):
    tree = {"idx": 0, "value": 2, "left": "low", "right": "high"}
    with pytest.raises(tk.TreekitError, match="not a number"):
        tk.predict(tree, np.array([[1]], "timedelta64[s]"))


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


_FORKING = """
import os, signal, threading, time, numpy as np, treekit as tk
tree, rows = tk.load({"idx": 0, "value": 0.5, "left": 0, "right": 1}), np.ones((300_000, 1))
tk.predict(tree, rows[:5])
threading.Thread(target=tk.predict, args=(tree, rows)).start()
children = []
for _ in range(6):
    time.sleep(0.02)
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(int(tk.predict(tree, rows).sum() != len(rows)))
    children.append(child)
print({os.waitpid(child, 0)[1] for child in children})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_process_may_fork_while_another_thread_compiles():
    done = subprocess.run(
        [sys.executable, "-c", _FORKING], capture_output=True, text=True, check=True
    )
    assert done.stdout == "{0}\n"
