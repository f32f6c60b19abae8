"""Files that were saved once must open, and answer the same, in every later release.

Never change the files. For a new field, add one.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treekit as tk
from treekit.formats.json.models import json_schema

HERE = Path(__file__).parent
VERSION_1 = sorted((HERE / "version1").glob("*.json"))
FITTED = sorted(set(HERE.glob("scikit-learn-*/*.json")) - set(HERE.glob("*/answers.json")))
NAN = float("nan")

#: For each file: rows in the order of its features, and the answer to each.
ANSWERS = {
    "surrogates": [
        ((17.9, "Q", 0), "yes"),
        ((18, "Q", 0), "no"),
        ((18, None, 0), "no"),
        ((18, "new", 0), None),
        ((None, "S", 99), "yes"),
        ((None, "C", 0), "unsure"),
        ((None, "Q", 0), None),
        ((None, None, 4.9), "yes"),
        ((None, None, 5), "no"),
        ((None, None, 10), "yes"),
        ((None, None, 30), "yes"),
        ((None, None, 31), "no"),
        ((None, None, None), "unsure"),
    ],
    "branches": [
        ((-1.5, 0), (1, "a")),
        ((2.45, 0), (1, "a")),
        ((-1, "x"), ("1", "b")),
        ((2.4499998, 2.5), ("1", "b")),
        ((0, None), (True, "a")),
        ((0, "new"), (1, "b")),
        ((NAN, 0), (True, "b")),
    ],
    "sum": [((0, 1), "a"), ((NAN, NAN), "a"), ((1, 1), "b"), ((0, 2.7), "c"), ((1, -0.5), "c")],
    "mean": [((0,), 1.5), ((0.1,), 3.0)],
    "roundings": [
        ((2.0, 0), "low"),
        ((np.float32(2), 0), "middle"),
        ((3, 2**24 + 1), "high"),
    ],
}


@pytest.mark.parametrize("name", ANSWERS)
def test_files_of_version_1_give_their_answers(name):
    model = tk.load(HERE / "version1" / f"{name}.json")
    options = {"unknown": None} if isinstance(model, tk.Tree) else {}
    for row, expected in ANSWERS[name]:
        sample = dict(zip(model.feature_names, row, strict=True))
        assert repr(tk.classify(model, sample, **options)) == repr(expected), row


def test_files_of_version_1_keep_what_is_not_an_answer():
    branches, decisions, words = (
        tk.load(HERE / "version1" / f"{name}.json") for name in ("branches", "decisions", "words")
    )
    root = branches.root
    assert (root.id, root.rows, root.weight, root.impurity) == (7, 4, 6.5, 1.25)
    assert root.shares == ((0.5, 0.25, 0.25), (0.5, 0.5))
    assert (branches.rounded, branches.recounted, branches.criterion) == (True, True, "entropy")
    assert branches.classify({"温度": 0}) == ("1", "b")
    assert tk.rollback(decisions).value == 30
    assert [child.branch.label for child in words.root.children] == ["a little", "a lot"]


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_files_of_version_1_lose_nothing_when_saved_again(path):
    assert tk.loads(tk.dumps(path)) == tk.load(path)


def test_some_file_of_version_1_has_each_field():
    seen = set()
    for path in VERSION_1:
        json.loads(path.read_text("utf-8"), object_hook=lambda part: seen.update(part))
    models = json_schema()["$defs"].values()
    assert {name for model in models for name in model["properties"]} == seen


@pytest.mark.parametrize("path", FITTED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_model_saved_under_one_scikit_learn_answers_the_same_under_any(path):
    case = json.loads(path.with_name("answers.json").read_text("utf-8"))[path.stem]
    model, rows = tk.load(path), pd.DataFrame(case["rows"])
    if isinstance(model, tk.Forest):
        assert tk.predict(model, rows).tolist() == pytest.approx(case["answers"], rel=1e-12)
        for tree in model:
            assert np.array_equal(tk.to_sklearn(tree).predict(rows), tree.predict(rows))
    else:
        assert tk.predict(model, rows).tolist() == case["answers"]
        # A folded scaler's cuts are exact in float64, and scikit-learn compares in float32.
        kept = len(rows) if model.float32 else 12
        assert tk.to_sklearn(model).predict(rows[:kept]).tolist() == case["answers"][:kept]
    if "shares" in case:
        np.testing.assert_allclose(tk.predict_proba(model, rows), case["shares"], rtol=1e-12)


def test_the_oldest_and_the_newest_scikit_learn_have_saved_models():
    assert {path.parent.name for path in FITTED} >= {"scikit-learn-1.6.0", "scikit-learn-1.10.0"}
