import math
import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.formats.code.cases import all_cases, steps
from tests.formats.code.runners import comparable, compiled, expected, in_node, in_python
from tests.formats.pmml.documents import Generated, rows_for
from tests.trees import FISH, PETALS, WEATHER, dicts, samples
from treekit.model.parts import Feature
from treekit.model.tree import Tree


@pytest.fixture(params=["python", "javascript"])
def run(request, program):
    return in_python if request.param == "python" else lambda jobs: in_node(program("node"), jobs)


def check(run, pairs):
    given = run([(model, rows, {}) for model, rows in pairs])
    for (model, rows), answers in zip(pairs, given, strict=True):
        assert comparable(answers) == comparable(expected(model, rows))


def test_answers_are_treekits(run):
    cases = all_cases()
    jobs = [(case.model, case.table.to_pylist(), case.options) for case in cases.values()]
    for (name, case), answers in zip(cases.items(), run(jobs), strict=True):
        case.check(answers, name)


def test_any_tree(run):
    trees = []
    given(dicts())(lambda tree: trees.append(tk.load(tree)))()
    check(run, [(tree, samples()) for tree in trees])


def test_any_surrogates(run):
    trees = [tk.loads(Generated(random.Random(seed)).text) for seed in range(25)]
    assert any(tree.surrogate_features for tree in trees)
    check(run, [(tree, rows_for(tree, random.Random(0))) for tree in trees])


def test_a_chain_100_000_deep(run):
    depth = 100_000
    node = np.arange(2 * depth + 1)
    is_leaf = (node % 2 == 1) | (node == 2 * depth)
    tree = Tree(
        features=(Feature("v"),),
        parent=np.maximum((node - 1) // 2 * 2, -1),
        kind=~is_leaf,
        feature=-is_leaf.astype(int),
        upper=np.where(node == 0, np.nan, np.where(node % 2, node // 2, np.inf)),
        closed=node > 0,
        answer=(node // 2 % 7)[:, None],
    )
    assert tree.depth == depth
    check(run, [(tree, [{"v": value} for value in (0, 50_000.5, 99_999, 1e6, None)])])


def test_values_as_text_and_of_the_wrong_kind(run):
    values = [
        "2.45",
        " 2.46\u3000",
        "１２",
        "٣",
        "-inf",
        "TRUE",
        "",
        "nan",
        "1_0",
        "0x1",
        "²",
        "x",
        True,
        [1],
        str(2**60 + 1),
    ]
    trees = [
        steps([1.0, 2.45, 2.0**60]),
        tk.load({"v": {(1, 3): "a", 12: "b", None: "c", "<other>": "d"}}),
    ]
    check(run, [(tree, [{"v": value} for value in values]) for tree in trees])


def test_python_takes_the_values_of_numpy_and_pandas():
    values = [
        np.float32(2.45),
        np.float16(0.1),
        np.int64(1),
        np.True_,
        np.str_("1"),
        np.float32("nan"),
        pd.NA,
        pd.NaT,
    ]
    values += [Decimal("0.3"), Fraction(3, 10), np.array([1.0]), np.datetime64("2020-01-01")]
    values += [np.timedelta64(2, "ns"), np.timedelta64(2, "D")]
    trees = [steps([0.1, 0.3, 1.0, 2.45]), tk.load({"v": {1: "a", None: "c", "<other>": "d"}})]
    check(in_python, [(tree, [{"v": value} for value in values]) for tree in trees])
    assert compiled(tk.dumps(trees[1], "python"))({"v": np.timedelta64(1, "ns")}) == "d"
    predict = compiled(tk.dumps(FISH, "python"))
    assert predict(pd.Series({"no surfacing": 1, "flippers": 1})) == "yes"
    predict = compiled(tk.dumps(PETALS, "python"))
    for kind in (tuple, np.array, np.float32, pd.Series):
        assert predict(kind([0, 0, 5, 1])) == "versicolor"
    numbered = tk.load(DecisionTreeClassifier(random_state=0).fit([[0, 0], [0, 1]], ["p", "q"]))
    for index in ([1, 0], ["2020", "2021"], ["x1", "x0"]):
        row = pd.Series([0, 1], index)
        assert compiled(tk.dumps(numbered, "python"))(row) == tk.classify(numbered, row)


def test_only_the_keys_on_the_path_are_needed(run):
    check(
        run, [(tk.load(WEATHER), [{"天气": "阴"}, {"天气": "晴"}, {"天气": "阴", "湿度": "?"}, {}])]
    )


def test_unnamed_features(run):
    rows = [[0, 0, 5, 1], {"x2": 5, "x3": 2}, {2: 1}, [1, 2], {f"x{at}": at for at in range(1, 5)}]
    answers = ["versicolor", "virginica", "setosa", None, None, None]
    assert run([(PETALS, [*rows, "1234"], {})]) == [answers]


def test_absent_keys_of_a_dict_vectorizer(run):
    records = [{"constructor": 1}, {"city": "a"}, {"city": "b", "__proto__": 2}, {"city": "b"}, {}]
    model = make_pipeline(DictVectorizer(), DecisionTreeClassifier(random_state=0)).fit(
        records, list("pqrst")
    )
    rows = [*records, {"city": "new"}, {"constructor": None}, {"constructor": math.nan}]
    check(run, [(tk.load(model), rows)])
    assert run([(model, [*records, {"city=a": 1}], {})]) == [[*"pqrst", None]]


def test_javascript_takes_no_other_row_for_one_without_keys(program):
    records = [{"city": "a"}, {"city": "b"}, {}]
    model = make_pipeline(DictVectorizer(), DecisionTreeClassifier(random_state=0))
    rows = [
        "{ city: undefined }",
        "new (class { get city() { return 'a'; } })()",
        "Object.assign(Object.create(null), { city: 'b' })",
        "new Map([['city', 'a']])",
        "[{ city: 'a' }]",
        "JSON.stringify({ city: 'a' })",
        "Promise.resolve({ city: 'a' })",
    ]
    script = tk.dumps(model.fit(records, list("pqr")), "javascript") + "".join(
        f"try {{ console.log(predict({row})); }} catch (error) {{ console.log(error.message); }}"
        for row in rows
    )
    printed = subprocess.check_output([program("node"), "-e", script], text=True).splitlines()
    kinds = ("Map", "Array", "String", "Promise")
    assert printed == [*"rpq", *(f"the row is of type {k}. Give a plain object" for k in kinds)]


def test_large_trees_alone_and_in_a_forest(run):
    chance = np.random.default_rng(0)
    rows = np.where(chance.random((900, 3)) < 0.05, np.nan, chance.normal(size=(900, 3)))
    forest = tk.load(RandomForestRegressor(2, random_state=0).fit(rows, chance.normal(size=900)))
    assert "function part" in tk.dumps(forest[0], "javascript")
    check(run, [(model, rows.tolist()) for model in (forest, forest[0])])


def test_errors_name_the_feature_and_the_value():
    predict = compiled(tk.dumps(WEATHER, "python"))
    with pytest.raises(ValueError, match="'天气' is '雪', which has no branch"):
        predict({"天气": "雪"})
    with pytest.raises(ValueError, match="'湿度' is 'x', which is not a number"):
        predict({"天气": "晴", "湿度": "x"})


def test_a_saved_module_needs_only_the_standard_library(tmp_path):
    case = all_cases()["XGBoost, 3 classes"]
    tk.save(case.model, tmp_path / "model.py")
    row = case.table.drop_null().to_pylist()[0]
    script = (
        "from math import nan; exec(open('model.py', encoding='utf-8').read()); "
        f"print(predict({row}))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-IS", "-c", script], cwd=tmp_path, text=True
    )
    assert int(printed) == tk.classify(case.model, row)


def test_node_requires_a_script_and_imports_a_module(tmp_path, program):
    tree = {"a": {0: "</script><!--"}}
    for name in ("model.js", "model.mjs"):
        tk.save(tree, tmp_path / name)
        assert "</" not in (tmp_path / name).read_text("utf-8")
    script = (
        "import('./model.mjs').then(({ predict }) => "
        "console.log(predict({ a: 0 }), require('./model.js').predict({ a: 0 })))"
    )
    printed = subprocess.check_output([program("node"), "-e", script], cwd=tmp_path, text=True)
    assert printed.split() == ["</script><!--"] * 2
