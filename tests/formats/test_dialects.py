import os
import pickle
from collections import OrderedDict, defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import FISH, WEATHER


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ({"a": {">2": "high", "<=2": "low"}}, {}),
        ({"a": {"a <= 2": "low", "a > 2": "high"}}, {}),
        ({"a<=2": {0: "high", 1: "low"}}, {}),
        ({"a > 2?": {"是": "high", "否": "low"}}, {}),
        ({"a <= 2": ["low", "high"]}, {}),
        ({"a = 2": ["low", "high"]}, {}),
        ({"a": {"=2": "low", "!=2": "high"}}, {}),
        ({"Entropy=": 0.9, "a": {"<= 2": "low", "> 2": "high"}}, {}),
        ({"tree": {"idx": "a", "value": 2, "left": "low", "right": "high"}}, {}),
        ({"a": {"threshold": 3, "left": "low", "right": "high"}}, {"left": "<"}),
        ({"attribute": "a", "gain": 1.0, "branches": {2: "low", 3: "high"}}, {}),
        (
            {
                "feature": "a",
                "label": "low",
                "children": {2: {"feature": None, "label": "low", "children": {}}, 3: "high"},
            },
            {},
        ),
        ({"spInd": "a", "spVal": 2, "left": "high", "right": "low"}, {}),
        ({"index": "a", "value": 3, "left": "low", "right": "high", "groups": [1]}, {"left": "<"}),
        (
            {"featIdx": "a", "feat_val": 2, "left": {"class": "low"}, "right": {"leaf": "high"}},
            {"left": "<="},
        ),
        (
            {
                "feature": "a",
                "threshold": 2,
                "gini": 0.5,
                "left": {"leaf": True, "value": "low"},
                "right": {"feature": None, "left": None, "right": None, "value": "high"},
            },
            {"left": "<="},
        ),
        (
            {
                "name": "",
                "children": [
                    {"name": f"a {sign} 2", "children": [{"name": f"Predict: {word}"}]}
                    for sign, word in (("<=", "low"), (">", "high"))
                ],
            },
            {},
        ),
        (
            SimpleNamespace(
                col="a",
                at=3,
                yes=SimpleNamespace(out="high"),
                no=SimpleNamespace(out="low", yes=None),
            ),
            {
                "left": ">=",
                "keys": {
                    "feature": "col",
                    "threshold": "at",
                    "left": "yes",
                    "right": "no",
                    "answer": "out",
                },
            },
        ),
        (
            {"q": "a", "kids": {2: {"is": "low"}, 3: "high"}},
            {"keys": {"feature": "q", "branches": "kids", "answer": "is"}},
        ),
    ],
)
def test_each_way_of_writing_a_split(source, options):
    tree = tk.load(source, **options)
    assert [tk.classify(source, {"a": value}, **options) for value in (2, 3)] == ["low", "high"]
    assert (tk.depth(source, **options), tk.leaf_count(source, **options)) == (1, 2)
    assert tree.predict({"a": [2, 3]}).tolist() == ["low", "high"]
    assert (
        tree
        == tk.load(tk.to_dict(tree))
        == tk.loads(tk.dumps(tree))
        == tk.load(tk.to_networkx(tree))
    )


def test_a_value_may_be_the_key_itself():
    source = {"a": {"=t": 1, "=f": 0}}
    assert tk.to_dict(source) == source
    assert tk.predict(source, {"a": ["t", "=t", "f"]}).tolist() == [1, 1, 0]


def test_where_authors_disagree_on_ties_only_measuring_works_unasked():
    source = {"feature": 0, "threshold": 1, "left": 0, "right": 1}
    assert (tk.depth(source), tk.leaf_count(source)) == (1, 2)
    for function in (tk.load, tk.draw, lambda source: tk.classify(source, [0])):
        with pytest.raises(tk.TreekitError, match='pass left="<="'):
            function(source)


@pytest.mark.parametrize(
    "text",
    [
        "{'spInd': 0, 'spVal': 1, 'left': matrix([[1.5],\n [2.]]), 'right': matrix([[3e-1], [4]])}",
        '{"name": "a < 1", "children": [{"name": "3 of x"}, {"name": "4 of y", "size": 4}]}',
    ],
)
def test_what_cannot_be_evaluated_is_still_measured_and_drawn(text):
    tree = tk.loads(text)
    assert (tree.depth, tree.leaf_count) == (1, 2)
    assert tree == tk.loads(tk.dumps(tree)) == tk.loads(tk.dumps(tree, "graphml"))
    assert tree.text[1] in tk.draw(tree).to_svg()
    for function in (lambda: tree.classify([0], unknown="majority"), lambda: tk.to_sklearn(tree)):
        with pytest.raises(tk.TreekitError, match="not classified with"):
            function()


@pytest.mark.parametrize(
    "node",
    [
        {"id": 0, "label": "sky", "children": [{"id": 1, "label": "sail"}]},
        {"feature": "wind", "threshold": 12, "class": "sail", "yes": "sail", "no": "stay in"},
        {"feature": "wind", "threshold": 12, "class": "sail", "low": "sail", "high": "stay in"},
        {"feature": "wind", "threshold": 12, "class": "sail", "children": ["sail", "stay in"]},
        {"wind": {"threshold": 12, "<=": "sail", ">": "stay in"}},
        {"question": "Windy?", "yes": {"question": "Dry?", "yes": 1, "no": 0}, "no": 0},
    ],
)
def test_a_split_in_an_unknown_form_is_refused(node):
    for work in (tk.depth, tk.load, lambda source: tk.classify(source, {"wind": 20})):
        with pytest.raises(tk.TreekitError, match="seems to have branches"):
            work(node)


def test_features_and_categories_may_be_called_like_the_parts_of_a_split():
    tree = tk.load(
        {"children": {0: {"side": {"left": 1, "right": 2, "cut": "x"}}, 1: 3}, "gain": 0.2}
    )
    assert (tree.feature_names, tree.leaf_count) == (("children", "side"), 4)
    for branches in ({"threshold": 1, "vote": 0, "mean": 1}, {"left": 1, "right": 2, "value": 3}):
        assert tk.load({"mode": branches}).leaf_count == 3
    modes = tk.load({"mode": {("threshold",): 1, "left": 2, "right": 3}})
    assert tk.load(tk.to_dict(modes)) == modes


def test_printed_numpy_scalars_and_python_2_text():
    text = r"myTree = {np.str_('a'): {np.int64(0): '\xe6\x98\xaf', 1L: u'\u5426'}}"
    assert tk.to_dict(tk.loads(f"# saved\n{text}")) == {"a": {0: "是", 1: "否"}}


@pytest.mark.parametrize("protocol", range(6))
def test_pickles_of_plain_dicts(protocol):
    numpy_keys = OrderedDict(
        {np.str_("a"): defaultdict(dict, {np.int64(1): np.float32(0.5), np.False_: 2.5})}
    )
    for source in (FISH, WEATHER, numpy_keys):
        assert tk.loads(pickle.dumps(source, protocol)) == tk.load(source)


def test_a_python_2_pickle_from_windows():
    data = b"(dp0\nS'\\xe8\\x89\\xb2'\np1\n(dp2\nI0\nS'no'\np3\nsI1\nS'yes'\np4\nss."
    assert tk.to_dict(tk.loads(data.replace(b"\n", b"\r\n"))) == {"色": {0: "no", 1: "yes"}}


def test_a_pickle_runs_no_code(tmp_path, iris):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for source in ({"a": {0: MakesFolder()}}, iris[0]):
        with pytest.raises(tk.TreekitError, match=r"treekit.load\(joblib.load"):
            tk.loads(pickle.dumps(source))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps(FISH)[:-9],
        b"\x80\x02}" + b"K\x00" + b"\x85" * 10**6 + b"K\x00s.",
        b"\x80\x04\x8e" + b"\xff" * 7 + b"\x00",
    ],
    ids=["cut short", "deep key", "huge claim"],
)
def test_bad_pickles_are_refused(data):
    with pytest.raises(tk.TreekitError, match="damaged"):
        tk.loads(data)


def test_skops_files(iris):
    estimator, frame, labels = iris
    frame = frame.assign(kind=["a", "b"] * 75)
    steps = make_column_transformer((OneHotEncoder(), ["kind"]), remainder=StandardScaler())
    for source in (
        estimator,
        make_pipeline(steps, DecisionTreeClassifier()).fit(frame, labels),
        tk.to_sklearn(WEATHER),
    ):
        assert tk.loads(skops.io.dumps(source)) == tk.load(source)
    with pytest.raises(tk.TreekitError, match="could run code"):
        tk.loads(skops.io.dumps(make_pipeline(FunctionTransformer(os.path.basename), estimator)))
