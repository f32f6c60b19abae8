"""Models with the rows that test them hardest. Every language and engine runs all of them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import product
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

import treekit as tk
from tests import boosters
from tests.formats.code.runners import comparable, expected
from tests.trees import AWKWARD_LABELS, FISH, WEATHER, chain
from treekit.model.forest import trees_of
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import Branch, Kind, Output
from treekit.model.surrogates import NO_ANSWER, STAY, Surrogate

NAN = math.nan
TEXTS = [
    *AWKWARD_LABELS,
    "a\nb",
    "a\r\nb",
    "''",
    "`",
    "${java:version}",
    "%s {0} ?",
    "--",
    "*/",
    "</script>",
    "\u2028",
    "😀",
    "x'); DROP TABLE samples; --",
    '"""',
]


class Case(NamedTuple):
    model: Any
    table: pa.Table
    options: Mapping[str, Any] = MappingProxyType({})
    #: The answers pass through exp, which differs in the last digits between libraries.
    rounded: bool = False

    def check(self, given, name=""):
        answers = self.answers()
        if self.rounded:
            assert given == pytest.approx(answers, rel=1e-13, abs=1e-15), name
        else:
            assert list(map(comparable, given)) == list(map(comparable, answers)), name

    def answers(self):
        rows = self.table.to_pylist()
        output = self.options.get("output")
        if "probability" in self.options:
            shares, classes = tk.predict_proba(self.model, rows), self.model.classes
            if output is not None:
                shares, classes = shares[output], classes[output]
            return shares[:, classes.index(self.options["probability"])].tolist()
        answers = expected(self.model, rows)
        return answers if output is None else [answer[output] for answer in answers]


def crossed(**columns):
    """A table of every combination of the values."""
    return pa.Table.from_pylist(
        [dict(zip(columns, row, strict=True)) for row in product(*columns.values())]
    )


def edges(model, count=300, **others):
    """Rows on and beside each bound of a model, with NULL and NaN."""
    random, pools = np.random.default_rng(0), {name: [0.0] for name in model.feature_names}
    for tree in trees_of(model):
        nodes, numbers, _, bounds = tree.cuts
        for at, number, bound in zip(
            tree.feature[tree.parent[nodes]], numbers.tolist(), bounds.tolist(), strict=True
        ):
            if abs(number) < 1e38:
                pools[model.feature_names[at]] += [number, bound, math.nextafter(bound, math.inf)]
    pools = {
        name: pool + [None, NAN] * (len(pool) // 20 + 1) for name, pool in pools.items()
    } | others
    return pa.table(
        {
            name: [pool[at] for at in random.integers(len(pool), size=count)]
            for name, pool in pools.items()
        }
    )


def steps(cuts, name="v"):
    """A tree that tells on which side of each cut, open and closed, a number is."""
    tree = len(cuts) * 2
    for at, cut in reversed(list(enumerate(cuts))):
        tree = {
            name: {
                f"< {cut}": 2 * at,
                f">= {cut}": {name: {f"<= {cut}": 2 * at + 1, f"> {cut}": tree}},
            }
        }
    return tk.load(tree)


def training(rows=150, *, gaps=True):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, 3)) * [1, 1e-3, 1e6]
    y = x[:, 0] + x[:, 1] * 1e3 + random.normal(size=rows)
    if gaps:
        x[random.random(x.shape) < 0.1] = NAN
    return (
        pd.DataFrame(x, columns=["a", "b", "c"]),
        y,
        np.array(["low", "mid", "高"])[np.digitize(y, [-0.7, 0.7])],
    )


def _loaded(estimator, x, y, **fitting):
    return tk.load(estimator.set_params(random_state=0).fit(x, y, **fitting))


def _fitted(estimator, x, y, **options):
    model = _loaded(estimator, x, y)
    return Case(model, edges(model), options)


def _thresholds():
    cuts = [-2.5, 0.0, 5e-324, 1e-300, 0.1, 0.3, 1.0, 2.45, 16777217.0, 1e300]
    tree = steps(cuts)
    near = [math.nextafter(cut, side) for cut in cuts for side in (-math.inf, math.inf)]
    yield (
        "double",
        Case(tree, pa.table({"v": [*cuts, *near, -0.0, math.inf, -math.inf, NAN, None]})),
    )
    singles = pa.array([0.1, 0.3, 2.45, 1, 16777217.0, NAN, None], pa.float32())
    yield "real", Case(tree, pa.table({"v": singles}))
    digits = [*map(Decimal, ("0.1", "0.3", "2.45", "2.450001", "-2.5", "0.299999")), None]
    yield "decimal", Case(tree, pa.table({"v": pa.array(digits, pa.decimal128(38, 18))}))
    yield (
        "integer",
        Case(tree, pa.table({"v": pa.array([-3, 0, 1, 2, 16777216, 16777217, None], pa.int32())})),
    )
    yield "numbers as text", Case(tree, pa.table({"v": ["0.1", " 2.45 ", "1", "1e3", None]}))
    large = [sign * 2**60 + step for sign in (1, -1) for step in (-300, -128, -127, -1, 0, 1, 200)]
    yield "large integer", Case(steps([-(2.0**60), 2.0**60]), pa.table({"v": large}))
    x, y, labels = training()
    yield "float32 source", (case := _fitted(DecisionTreeClassifier(), x, labels))
    narrow = pa.schema([(name, pa.float32()) for name in x])
    yield "float32 source, real", case._replace(table=case.table.cast(narrow))
    yield (
        "tree's probability",
        _fitted(DecisionTreeClassifier(max_depth=3), x, labels, probability="mid"),
    )
    yield "unnamed", _fitted(DecisionTreeRegressor(max_depth=4), x.to_numpy(), y)
    yield "two numbers", _fitted(DecisionTreeRegressor(max_depth=3), x, np.c_[y, y / 3e9])
    yield "two labels", _fitted(DecisionTreeClassifier(max_depth=3), x, np.c_[labels, labels[::-1]])


def _categories():
    yield (
        "fish",
        Case(
            tk.load(FISH),
            crossed(**{"no surfacing": [0, 1, 2, None], "flippers": [True, False, None]}),
        ),
    )
    yield (
        "weather",
        Case(
            tk.load(WEATHER),
            crossed(
                天气=["晴", "阴", "雨", "雪", "", None],
                湿度=[75, 76, None],
                有风=["TRUE", "false", "1", "x"],
            ),
        ),
    )
    mixed = {
        (1, "a"): "p",
        "1": "q",
        (2.5, "007"): "r",
        None: "gap",
        ("3", "nan"): "s",
        "<other>": {"v": {"7.0": "t", 9: "u", "<other>": "w"}},
    }
    words = [
        "a",
        "A",
        "a ",
        "1",
        "01",
        "1.0",
        "true",
        "2.5",
        "2.50",
        "007",
        "7",
        "7.0",
        "3",
        "nan",
        "9",
        "b",
        "",
        " \t\u3000",
        None,
    ]
    columns = {
        "text": words,
        "integers": [1, 2, 3, 7, 9, None],
        "floats": [1.0, 2.5, 3.0, 7.0, 7.5, NAN, None],
        "booleans": [True, False, None],
    }
    for name, values in columns.items():
        yield f"mixed categories, {name}", Case(tk.load({"v": mixed}), pa.table({"v": values}))
    yield (
        "blank category",
        Case(
            tk.load({"v": {"": "a", None: "b", "x": "c"}}),
            pa.table({"v": ["", " ", None, "x", "y"]}),
        ),
    )
    yield (
        "branch's own words",
        Case(
            tk.load({"v": {"=red": "a", "!=red": "b"}}),
            pa.table({"v": ["red", "=red", "!=red", "blue", None]}),
        ),
    )
    ids = tk.load({"v": {2**60: "a", 2**60 + 1: "b", "<other>": "c"}})
    yield "large categories", Case(ids, pa.table({"v": [2**60, 2**60 + 1, 2**60 + 2]}))
    yield "large categories, floats", Case(ids, pa.table({"v": [2.0**60, 2.0**61]}))
    name = 'it\'s "a" `b`\\\n{0} %s 天气.x'
    yield (
        "awkward text",
        Case(
            tk.load({name: dict(zip(TEXTS, TEXTS[::-1], strict=True))}),
            pa.table({name: [*TEXTS, "new"]}),
        ),
    )


def _labels():
    table = pa.table({"v": ["a", "b", "c", "d", "e"]})
    each = {
        "mixed": [2, "2", True, 2.5],
        "boolean": [True, False],
        "large": [2**60 + 1, -5],
        "integer and float": [1, 0.1, "x"],
    }
    for name, labels in each.items():
        yield f"{name} labels", Case(tk.load({"v": dict(zip("abcd", labels, strict=False))}), table)
    yield "mixed outputs", Case(tk.load({"v": {"a": ("x", 1), "b": ("y", 0.1)}}), table)
    yield "lone label", Case(tk.loads("'it\\'s'"), table)
    yield "lone number", Case(tk.load(-0.1), table)
    yield "leaf without an answer", Case(tk.load({"v": {"a": None, "b": "x"}}), table)


def _shapes():
    numbers = {"<= 0": 0, **{f"({at}, {at + 1}]": at + 1 for at in range(998)}, "> 998": 999}
    yield (
        "1,000 stretches",
        Case(tk.load({"v": numbers}), pa.table({"v": [*np.arange(-1, 1000, 7.5), NAN, None]})),
    )
    words = {f"w{at}": at for at in range(1000)}
    yield (
        "1,000 categories",
        Case(tk.load({"v": words}), pa.table({"v": [*list(words)[::7], "w", None]})),
    )
    odd, even = (" or ".join(f"({at}, {at + 1}]" for at in range(first, 40, 2)) for first in (0, 1))
    striped = tk.load({"v": {f"{odd} or > 40": "odd", f"<= 0 or {even}": "even", None: "gap"}})
    yield (
        "alternating stretches",
        Case(striped, pa.table({"v": [*np.arange(-1, 42, 0.5), NAN, None]})),
    )
    leaning = "end"
    for level in range(60):
        leaning = {
            "v": {f"<= {level}": leaning, f"> {level}{' or missing' * (level > 50)}": str(level)}
        }
    yield (
        "leaning left",
        Case(tk.load(leaning), pa.table({"v": [*np.arange(-1, 61, 0.5), NAN, None]})),
    )
    values = [0.5, 600.0, 1100.5, 2e3, None]
    yield "chain", Case(tk.load(chain(1200), class_names={"end": 3}), crossed(x0=values, x1=values))


def _surrogates():
    tree = tk.load(
        {"a": {"<= 1": {"b": {"u": 1.5, "v": 2.5}}, "> 1": {"c": {"<= 5": 3.5, "> 5": 4.5}}}}
    )
    by_b = Surrogate(
        1, Kind.CATEGORICAL, (Branch(categories=("u",)), Branch(categories=("w",))), (1, 0)
    )
    by_c = Surrogate(
        2,
        Kind.NUMERIC,
        (Branch(Cut(2.0, False)), Branch(Cut(7.0, True)), Branch(TOP)),
        (0, NO_ANSWER, 1),
    )
    stay = Surrogate(2, Kind.NUMERIC, (Branch(missing=True),), (STAY,))
    surrogates = [(by_b, by_c), (by_c,), None, None, (stay,), None, None]
    tree = replace(tree, surrogates=surrogates, answer=np.nan_to_num(tree.answer, nan=9.5))
    yield (
        "surrogates",
        Case(
            tree,
            crossed(a=[0.0, 2.0, NAN, None], b=["u", "v", "w", "z", None], c=[1.0, 2.0, 8.0, None]),
        ),
    )


def _pipelines():
    x, y, labels = training(gaps=False)
    x["a"] = x["a"].where(x["b"] < 1e-3)
    x["城市"] = pd.Series(
        np.array(["北京", "it's", None], object)[np.digitize(y, [-1, 0.2])], dtype=object
    ).where(x["c"] < 1e6, NAN)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["a"]),
        (KBinsDiscretizer(5, strategy="uniform"), ["b"]),
        (OneHotEncoder(handle_unknown="ignore"), ["城市"]),
    )
    for name, last in {
        "pipeline": DecisionTreeClassifier(),
        "forest's pipeline": ensemble.RandomForestClassifier(3, max_depth=4),
    }.items():
        model = tk.load(make_pipeline(columns, last.set_params(random_state=0)).fit(x, labels))
        yield name, Case(model, edges(model, 城市=["北京", "it's", "new", "", None]))


def _forests():
    x, y, labels = training()
    # Few pure leaves make ties common.
    yield (
        "random forest",
        (case := _fitted(ensemble.RandomForestClassifier(4), x[:40], labels[:40])),
    )
    yield "forest's probability", case._replace(options={"probability": "高"})
    several = ensemble.ExtraTreesRegressor(3, max_depth=2)
    yield "forest of two numbers", (case := _fitted(several, x, np.c_[y, -y]))
    yield "second output", case._replace(options={"output": 1})
    yield (
        "forest of two labels",
        _fitted(ensemble.RandomForestClassifier(2, max_depth=2), x, np.c_[y > 0, y > 1]),
    )
    x, y, labels = training(gaps=False)
    yield (
        "boosted classes",
        (
            case := _fitted(
                ensemble.GradientBoostingClassifier(n_estimators=3, max_depth=2),
                x,
                labels,
            )
        ),
    )
    yield "softmax", case._replace(options={"probability": "low"}, rounded=True)
    yield (
        "boosted truth",
        (
            case := _fitted(
                ensemble.GradientBoostingClassifier(n_estimators=4, max_depth=2),
                x,
                y > 0,
            )
        ),
    )
    yield "logistic", case._replace(options={"probability": False}, rounded=True)
    yield (
        "boosted numbers",
        (case := _fitted(ensemble.GradientBoostingRegressor(n_estimators=40, max_depth=1), x, y)),
    )
    yield "float32 sums", case._replace(model=replace(case.model, float32_sums=True))
    few = replace(case.model, trees=case.model[:2], groups=(0, 0), scale=400.0)
    for link in ("exp", "softplus", "signed_square", "logistic"):
        yield f"{link} link", Case(replace(few, link=link), case.table, rounded=True)
    parts = [
        tk.load({"v": {"<= 1": 0.5, "> 1": {"w": {"a": 0.5, "b": 1.5 + at}}}}) for at in range(2)
    ]
    strict = tk.Forest(features=parts[0].features, trees=parts)
    yield (
        "forest without routes",
        Case(strict, crossed(v=[0.0, 2.0, NAN, None], w=["a", "b", "c", None])),
    )


def _boosters():
    rows, signal = boosters.numbers()
    table, mixed = boosters.frame()
    words = {"town": [*boosters.TOWNS, "new", None], "size": [10, 20, 30, 40, None]}
    quiet = {"verbose": -1, "n_jobs": 1, "num_leaves": 5, "min_data_per_group": 3, "cat_smooth": 1}
    small = {"n_jobs": 1, "max_depth": 2, "enable_categorical": True}
    each = {
        "XGBoost, 100 trees": (XGBRegressor(n_estimators=100, **small), table, mixed),
        "XGBoost, 3 classes": (
            XGBClassifier(n_estimators=3, **small),
            table,
            boosters.classes(mixed, 3),
        ),
        "XGBoost, 2 labels": (
            XGBClassifier(n_estimators=2, **small),
            rows,
            np.c_[signal > 0, signal > 1],
        ),
        "LightGBM, 100 trees": (LGBMClassifier(n_estimators=100, **quiet), table, mixed > 2),
        "LightGBM, 4 classes": (
            LGBMClassifier(n_estimators=3, zero_as_missing=True, **quiet),
            rows,
            boosters.classes(signal, 4),
        ),
        "histogram boosting": (
            ensemble.HistGradientBoostingClassifier(max_iter=3, max_depth=3),
            table,
            boosters.classes(mixed, 3),
        ),
    }
    for name, (estimator, x, y) in each.items():
        model = _loaded(estimator, x, y)
        yield name, Case(model, edges(model, **(words if x is table else {})))
    model = _loaded(LGBMRegressor(n_estimators=3, **quiet), rows, signal, categorical_feature=[3])
    codes = {model.feature_names[3]: [*np.arange(-1.5, 42, 0.5), NAN, None]}
    yield "LightGBM's codes", Case(model, edges(model, **codes))


def _ties():
    """Scores so close that their probabilities are equal, and then the first class wins."""
    for link, float32, base in (
        ("softmax", True, 0.01),
        ("softmax", False, 0.01),
        ("logistic", False, 2.0),
    ):
        step = 7 * 2.0 ** (-30 if float32 else -59 if link == "softmax" else -55)
        branches = {
            "<= 0": 0.0,
            **{f"({at}, {at + 1}]": (at + 1) * step for at in range(19)},
            "> 19": 1.0,
        }
        tree = tk.load({"v": branches})
        forest = tk.Forest(
            features=tree.features,
            outputs=(Output(("a", "b", "c")),),
            trees=[tree],
            combine="sum",
            base=(base, base, -0.3),
            groups=(1,),
            link=link,
            ties="rounded",
            float32_sums=float32,
        )
        case = Case(forest, pa.table({"v": range(21)}))
        assert case.answers()[:2] == ["a", "a"]
        assert case.answers()[-2] == "b"
        yield f"near ties, {link}, float{32 if float32 else 64}", case


@cache
def all_cases():
    groups = (
        _thresholds,
        _categories,
        _labels,
        _shapes,
        _surrogates,
        _pipelines,
        _forests,
        _boosters,
        _ties,
    )
    return {name: case for group in groups for name, case in group()}
