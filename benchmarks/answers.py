"""Time `predict` and `classify`."""

import tracemalloc
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd
from skl2onnx import to_onnx

import treekit as tk
from benchmarks.timing import Job, compare
from benchmarks.trees import Case, all_cases, case

_SAMPLES = 2000


def _onnx(tree: Case) -> Any:
    model = to_onnx(tree.estimator, tree.rows[:1], options={"zipmap": False})
    options = onnxruntime.SessionOptions()
    # Its idle threads would otherwise spin on through the turns of the others.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda rows: session.run(["label"], {"X": rows})[0]


def _each(function: Any, samples: list[Any]) -> Job:
    return lambda: [function(sample) for sample in samples]


def _predict(work: str, tree: Case, source: Any, rows: Any, onnx: Any = None) -> None:
    peers = {"scikit-learn": lambda: tree.estimator.predict(rows)}
    if onnx:
        peers["onnxruntime"] = lambda: onnx(rows)
    expected = tree.estimator.predict(rows)
    assert np.array_equal(tk.predict(source, rows), expected)
    compare(work, tree.name, lambda: tk.predict(source, rows), peers)


def predict() -> None:
    """A million rows, then other kinds and sizes of input."""
    for tree in all_cases():
        _predict("`predict`, 1M rows", tree, tk.load(tree.estimator), tree.rows, _onnx(tree))
    tree = case("mixed", 2048)
    loaded, onnx = tk.load(tree.estimator), _onnx(tree)
    _predict("the same, loading the estimator too", tree, tree.estimator, tree.rows, onnx)
    _predict("the same, float64", tree, loaded, tree.rows.astype(np.float64))
    _predict("the same, Fortran order", tree, loaded, np.asfortranarray(tree.rows), onnx)
    _predict("the same, pandas", tree, loaded, pd.DataFrame(tree.rows.astype(np.float64)))
    for size in (1000, 10):
        _predict(f"`predict`, {size:,} rows", tree, loaded, tree.rows[:size], onnx)
    tracemalloc.start()
    result = loaded.predict(tree.rows)
    extra = tracemalloc.get_traced_memory()[1] - result.nbytes
    tracemalloc.stop()
    print(f"| `predict`, memory beyond its result | {tree.name} | {extra / 1e6:.1f} MB | | |")


def classify() -> None:
    """One row at a time."""
    for tree in all_cases():
        loaded = tk.load(tree.estimator)
        ours = _each(
            lambda row, loaded=loaded: tk.classify(loaded, row), list(tree.rows[:_SAMPLES])
        )
        peer = _each(_onnx(tree), list(tree.rows[:_SAMPLES, None]))
        compare("`classify`, loaded tree", tree.name, ours, {"onnxruntime": peer}, _SAMPLES)
    tree = case("mixed", None)
    ours = _each(lambda row: tk.classify(tree.estimator, row), list(tree.rows[:_SAMPLES]))
    peer = _each(tree.estimator.predict, list(tree.rows[:_SAMPLES, None]))
    compare("`classify`, live estimator", tree.name, ours, {"scikit-learn": peer}, _SAMPLES)
