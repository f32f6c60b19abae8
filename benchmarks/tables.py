"""Time a folded Pipeline on a data frame, and the command on a large CSV file."""

import copy
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from benchmarks.timing import compare
from benchmarks.trees import case

_WITH_PANDAS = """
import pickle, pandas
rows = pandas.read_csv("rows.csv")
rows["prediction"] = pickle.load(open("model.pkl", "rb")).predict(rows)
rows.to_csv("theirs.csv", index=False)
"""
# Linux passes a process's peak memory on to its children, so the command starts from a small one.
_PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _customers(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 90, rows)),
            "spend": random.lognormal(3, 1, rows).round(2),
            "visits": random.poisson(4, rows),
            "plan": random.choice(["free", "basic", "pro"], rows),
            "town": random.choice([f"town {at}" for at in range(20)], rows),
        }
    )


def _pipeline() -> Any:
    rows = _customers(50_000, 0)
    risk = (
        rows["spend"] / 30
        - rows["visits"] / 4
        + (rows["plan"] == "free")
        + rows["town"].str.len() / 3
    )
    risk += rows["age"].fillna(60) / 50 + np.random.default_rng(0).normal(size=len(rows))
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["age", "spend", "visits"]),
        (OneHotEncoder(handle_unknown="ignore"), ["plan", "town"]),
    )
    last = DecisionTreeClassifier(max_leaf_nodes=256, random_state=0)
    return make_pipeline(steps, last).fit(rows, np.where(risk > risk.median(), "leaves", "stays"))


def pipeline() -> None:
    """A million rows of three numbers and two categories."""
    fitted, rows = _pipeline(), _customers(1_000_000, 1)
    tree, peer = tk.load(fitted), {"the Pipeline": partial(fitted.predict, rows)}
    assert np.array_equal(tree.predict(rows), fitted.predict(rows))
    compare("Folded Pipeline, 1M-row frame", "256 leaves", partial(tree.predict, rows), peer)
    compare(
        "the same, folding it too", "256 leaves", lambda: tk.predict(copy.copy(fitted), rows), peer
    )
    narrow = rows.astype(dict.fromkeys(("age", "spend", "visits"), "float32"))
    peer = {"the Pipeline": partial(fitted.predict, narrow)}
    assert np.array_equal(tree.predict(narrow), fitted.predict(narrow))
    compare("the same, folded, float32", "256 leaves", partial(tree.predict, narrow), peer)
    peer = {"the Pipeline": partial(fitted.predict, rows[:1])}
    compare(
        "`classify`, a Pipeline met before",
        "256 leaves",
        partial(tk.classify, fitted, rows.iloc[0]),
        peer,
    )
    compare(
        "the same, not met before",
        "256 leaves",
        lambda: tk.classify(copy.copy(fitted), rows.iloc[0]),
        peer,
    )


def scaled() -> None:
    """A scaler alone, on float32, for which the folded tree has to look at every value."""
    name, model, rows, _ = case("mixed", 256)
    fitted = make_pipeline(StandardScaler(), clone(model))
    tree = tk.load(fitted.fit(rows[:50_000], model.predict(rows[:50_000])))
    for count in (1000, 1_000_000):
        ours, theirs = (partial(own.predict, rows[:count]) for own in (tree, fitted))
        compare(f"Folded scaler, {count:,} rows of float32", name, ours, {"the Pipeline": theirs})


def csv() -> None:
    """Ten million such rows, as whole processes."""
    with tempfile.TemporaryDirectory() as folder:
        header, body = _customers(1_000_000, 2).to_csv(index=False).split("\n", 1)
        Path(folder, "rows.csv").write_text(f"{header}\n{body * 10}")
        Path(folder, "model.pkl").write_bytes(pickle.dumps(fitted := _pipeline()))
        tk.save(fitted, Path(folder, "tree.json"))
        run = partial(subprocess.check_output, cwd=folder)
        ours = [
            sys.executable,
            "-m",
            "treekit",
            "classify",
            "tree.json",
            "rows.csv",
            "-o",
            "ours.csv",
        ]
        peak = int(run([sys.executable, "-c", _PEAK_KILOBYTES, *ours])) / 1000
        peer = {"pandas": partial(run, [sys.executable, "-c", _WITH_PANDAS])}
        compare(
            f"`treekit classify`, 10M-row CSV, in {peak:.0f} MB",
            "256 leaves",
            partial(run, ours),
            peer,
        )
