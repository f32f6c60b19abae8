"""A damaged file gives a whole tree or a TreekitError, and nothing else."""

import contextlib
import json
import os
import pickle
import random
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import INVESTMENT, PETALS, WEATHER

TOKENS = [
    "",
    "0",
    "-1",
    "1e999",
    "9" * 25,
    "null",
    "true",
    '""',
    "'",
    "[]",
    "{}",
    "[",
    "}",
    ",",
    "\\",
    "<",
    "nan",
    "\0",
]


def _damaged(text, chance):
    """Replace a few words, or else move, repeat or drop a line, or cut the text short."""
    if chance.random() < 0.05:
        return text[: chance.randrange(len(text))]
    if chance.random() < 0.2:
        lines = text.splitlines(keepends=True)
        line = chance.choice([lines.pop, lines.__getitem__])(chance.randrange(len(lines)))
        lines.insert(chance.randint(0, len(lines)), chance.choice([line, line, ""]))
        return "".join(lines)
    words = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(words))
        words[at : at + chance.choice([1, 1, 1, 3, 9])] = [
            chance.choice(chance.choice([TOKENS, words]))
        ]
    return "".join(words)


@pytest.mark.parametrize("form", ["dict", "json", "graphml", "node-link"])
def test_damaged_text(form, iris):
    chance = random.Random(0)
    sources = [WEATHER, PETALS, DecisionTreeClassifier(max_depth=2, random_state=0).fit(*iris[1:])]
    sources += [tk.loads(INVESTMENT)] * (form != "dict")
    sources += [GradientBoostingClassifier(n_estimators=1, max_depth=1).fit(*iris[1:])] * (
        form == "json"
    )
    assert sum(damaged([tk.dumps(source, form) for source in sources], chance)) > 0


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_damaged_pickles(protocol):
    chance, whole, loaded = random.Random(0), pickle.dumps(WEATHER, protocol), 0
    for _ in range(500):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.choice([*whole, *range(256)])
        with contextlib.suppress(tk.TreekitError):
            loaded += tk.loads(bytes(data)).leaf_count > 0
    assert loaded


def _damaged_feature(feature, chance):
    """Replace, drop or repeat one part of what tells how a feature's numbers are rounded."""
    intakes = ["direct", "function", "bytes", "sparse float32", "integers", "float32"]
    values = [None, -1, 0, 7, 10**30, 0.5, 1e308, -1e308, True, [], [[]], *intakes]
    values += [[None] * 3, [None, 1, 2], [1, None, 2], [9, 1, 2], [-1e308, 1e308, 1e308]]
    values += [[intake, group, []] for intake in intakes for group in (None, 0, 7)]
    holder, key = feature, chance.choice(["roundings", "roundings", "groups", "integers"])
    part = feature.setdefault(key, "float32")
    while isinstance(part, list) and part and chance.random() < 0.85:
        holder, key = part, chance.randrange(len(part))
        part = holder[key]
    if chance.random() < 0.7:
        holder[key] = chance.choice(values)
    elif holder is feature or chance.random() < 0.4:
        del holder[key]
    else:
        holder.insert(chance.randrange(len(holder)), json.loads(json.dumps(part)))


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, GradientBoostingClassifier])
def test_damaged_roundings(kind):
    chance, loaded = random.Random(0), 0
    rows = np.random.default_rng(0).integers(0, 20, (600, 2))
    steps = SimpleImputer(), FunctionTransformer(np.log1p), StandardScaler(with_mean=False)
    last = kind(max_depth=2, random_state=0)
    last.set_params(**{"n_estimators": 2} if kind is GradientBoostingClassifier else {})
    text = tk.dumps(make_pipeline(*steps, last).fit(rows, rows.sum(axis=1) > 20))
    singles = np.where(rows == 3, np.nan, rows).astype("float32")
    tables = [rows, rows.astype("int8"), rows > 9, singles, sparse.csr_matrix(singles)]
    tables += [sparse.csr_matrix(rows), pd.DataFrame(rows).astype({0: "float32"})]
    for _ in range(10 * int(os.environ.get("TREEKIT_EXAMPLES", "40"))):
        document = json.loads(text)
        for _ in range(chance.randint(1, 2)):
            _damaged_feature(chance.choice(document["features"]), chance)
        try:
            model = tk.loads(json.dumps(document))
        except tk.TreekitError:
            continue
        loaded += 1
        assert tk.loads(tk.dumps(model)) == model
        assert len(tk.predict(model, rows.astype(float))) == len(rows)
        for table in tables:
            with contextlib.suppress(tk.TreekitError):
                assert len(tk.predict(model, table)) == len(rows)
            with contextlib.suppress(tk.TreekitError):
                tk.classify(model, table[:1] if hasattr(table, "iloc") else table[0])
    assert loaded


@pytest.mark.parametrize(
    "moves", [[[5, 6, 7], [1, 2, 3]], [[1, 5, 7], [2, 3, 4]], [[2, 1, 3]], [[1, None, 3]]]
)
def test_moves_must_ascend(moves):
    document = json.loads(tk.dumps(PETALS))
    document["features"][0] |= {"groups": [0], "roundings": [["direct", 0, moves]]}
    with pytest.raises(tk.TreekitError, match=r"features\[0\].roundings.*ascending"):
        tk.loads(json.dumps(document))


def damaged(texts, chance):
    """Yield 1 for each damaged text that still loads."""
    for _ in range(15 * int(os.environ.get("TREEKIT_EXAMPLES", "40"))):
        try:
            model = tk.loads(_damaged(chance.choice(texts), chance))
        except tk.TreekitError:
            continue
        assert tk.loads(tk.dumps(model)) == model
        assert isinstance(model, tk.Forest) or (str(model) is not None and tk.draw(model).to_svg())
        yield 1
