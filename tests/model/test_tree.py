import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treekit as tk
from tests.trees import FISH, PETALS, chain, dicts
from treekit.model.float32 import exact_bounds


def test_measures():
    assert (tk.depth(FISH), tk.leaf_count(FISH)) == (2, 3)
    assert tk.leaf_count({"no surfacing": {**FISH["no surfacing"], 2: "maybe"}}) == 4
    assert (tk.depth(1.5), tk.leaf_count(1.5)) == (0, 1)


@given(dicts())
def test_measures_agree_with_the_recursive_definition(source):
    def measure(node):
        if not isinstance(node, dict):
            return 0, 1
        depths, leaves = zip(*map(measure, next(iter(node.values())).values()), strict=True)
        return max(depths) + 1, sum(leaves)

    assert (tk.depth(source), tk.leaf_count(source)) == measure(source)


def test_is_an_immutable_value():
    tree = tk.load(FISH)
    assert tree == pickle.loads(pickle.dumps(tree)) == copy.deepcopy(tree)
    assert len({tree, tk.load(FISH)}) == 1
    with pytest.raises(ValueError, match="read-only"):
        tree.answer[1] = 1
    with pytest.raises(AttributeError):
        tree.float32 = True


@pytest.mark.parametrize("other", [True, "1"])
def test_labels_of_other_types_differ(other):
    assert tk.load({"a": {0: 1}}) != tk.load({"a": {0: other}})
    assert tk.load({"a": {1: 0}}) != tk.load({"a": {other: 0}})


def test_nodes_show_what_the_source_knew(iris):
    root = tk.load(iris[0]).root
    assert (root.rows, root.weight, root.feature) == (150, 150, "petal width (cm)")
    assert (root.children[0].answer, root.children[0].shares) == ("setosa", (1, 0, 0))
    bare = tk.load(FISH).root
    assert (bare.rows, bare.shares, bare.answer, bare.conditions) == (None, None, None, ["0", "1"])


def test_a_chain_needs_no_recursion():
    tree = tk.load(chain(20_000))
    assert (tree.depth, tree.classify([1e9, 1e9])) == (20_000, "end")
    assert tk.predict(tree, np.full((1, 2), 1e9)).tolist() == ["end"]
    for copied in (
        tk.loads(tk.dumps(tree)),
        tk.loads(tk.dumps(tree, "dict")),
        tk.load(tk.to_networkx(tree)),
    ):
        assert copied == tree
    assert tk.to_sklearn(tree).get_depth() == 20_000
    assert len(str(tree)) < 40_000 * 250


@given(st.floats(-1e38, 1e38), st.booleans())
def test_a_bound_is_the_last_float64_on_the_lower_side(cut, closed):
    (bound,) = exact_bounds([cut], [closed], float32=True)
    rounded = [float(np.float32(value)) for value in (bound, np.nextafter(bound, np.inf))]
    assert [value <= cut if closed else value < cut for value in rounded] == [True, False]


def test_feature_names_follow_names_or_else_positions():
    assert tk.classify(FISH, [0, 7, 1], feature_names=["flippers", "id", "no surfacing"]) == "no"
    assert tk.load(PETALS, feature_names=list("abcde")).root.feature == "c"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (FISH, {"feature_names": ["flippers", "legs"]}, "lacks 'no surfacing'"),
        (PETALS, {"feature_names": ["a", "b"]}, "2 names, but the tree has 4"),
        (PETALS, {"feature_names": list("abcc")}, "two features are called 'c'"),
        (PETALS, {"feature_names": "abcd"}, "Give a list"),
        (FISH, {"class_names": ["one"]}, "1 names for 2 classes"),
        (FISH, {"class_names": {"perhaps": "x"}}, "none of the classes"),
        ({"a": {0: 0.5}}, {"class_names": ["x"]}, "predicts numbers"),
    ],
)
def test_names_that_do_not_suit_are_refused(source, options, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.load(source, **options)


@pytest.mark.parametrize("names", [["land", "fish"], {"yes": "fish", "no": "land"}])
def test_class_names_replace_labels(names):
    assert tk.load(FISH, class_names=names).classes == ("land", "fish")
    assert tk.classify(FISH, {"no surfacing": 1, "flippers": 1}, class_names=names) == "fish"
