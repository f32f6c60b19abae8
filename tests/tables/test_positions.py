"""Which column is which, for trees whose features have no names."""

import io

import pandas as pd
import pytest
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

import treekit as tk

MODEL = DecisionTreeClassifier().fit([[0, 0], [1, 0]], ["a", "b"])
CART = {"idx": 0, "value": 0.5, "left": "a", "right": "b"}


def test_numbered_keys_are_matched_by_number(saved):
    for rows in (saved('{"1":0,"0":1}'), {1: [0], 0: [1]}, [{1: 0, 0: 1}]):
        assert tk.predict(MODEL, rows).tolist() == ["b"]
        assert tk.evaluate(MODEL, rows, ["b"]).score == 1
    assert tk.predict(MODEL, saved('[{"y":0,"1":0,"0":1}]')).tolist() == ["b"]


@pytest.mark.parametrize("tree", [MODEL, CART])
@pytest.mark.parametrize("text", [",u,v\n0,1,1", ",Unnamed: 0,u,v\n0,0,1,1", ",,u,v\n0,0,1,1"])
def test_a_saved_index_has_no_position(saved, tree, text):
    frame = pd.read_csv(io.StringIO(text))
    for rows in (saved(text), frame):
        assert tk.predict(tree, rows).tolist() == ["b"]
    assert tk.classify(tree, frame.iloc[0]) == tk.classify(tree, frame) == "b"


@pytest.mark.parametrize("tree", [MODEL, CART])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_column_numbers_are_not_taken_for_a_sample(saved, tree, width):
    with pytest.raises(tk.TreekitError, match="could be column numbers or values"):
        tk.predict(tree, saved(pd.DataFrame([[1] * width]).to_csv(index=False)))


def test_a_first_sample_that_counts_is_one_if_the_columns_are_named(saved):
    assert tk.predict(CART, saved("0,1\n1,0\n"), columns=["x0", "x1"]).tolist() == ["a", "b"]


def test_a_byte_order_mark_is_no_part_of_the_first_value(saved):
    assert tk.predict(CART, saved("1,0,5\n0,1\n".encode("utf-16"))).tolist() == ["b", "a"]


def test_an_index_does_not_make_up_for_a_lacking_column(saved):
    for content in (",u\n0,1\n1,0", pd.DataFrame({"u": [1, 0, 1]}, [5, 1, 2]).to_parquet()):
        with pytest.raises(tk.TreekitError, match="1 values to a row"):
            tk.predict(MODEL, saved(content))


@pytest.mark.parametrize("tree", [MODEL, CART])
@pytest.mark.parametrize(
    "text",
    [
        "| u | v |\n|---|---|\n| 1 | 0 |\n",
        "Title\n\n|u|v|\n|-|-|\n|1|0|\n",
        "| 0 | 1 |\n|:-:|:-:|\n| 1 | 0 |",
        "u | v\n-- | --\n1 | 0\n",
        "|    | u | v |\n|---:|--:|--:|\n|  0 | 1 | 0 |\n",
    ],
)
def test_markdown(saved, tree, text):
    assert tk.predict(tree, saved(text)).tolist() == ["b"]


def test_markdown_with_other_names_and_dashes_that_are_values(saved):
    tree = {"p": {"-": "dash", 1: "one"}}
    assert tk.predict(tree, saved("|u|v|\n|-|-|\n|1|0|\n"), columns=["p", "q"]).tolist() == ["one"]
    assert tk.predict(tree, saved("p,q\n-,-\n")).tolist() == ["dash"]


def test_records_of_lists_are_rows(saved):
    path = saved('{"tags":["x"]}\n{"u":1}\n')
    assert tk.predict({"u": {1: "one", None: "none"}}, path).tolist() == ["none", "one"]


@pytest.mark.parametrize("tree", [MODEL, CART, tk.load(MODEL)])
@pytest.mark.parametrize("row", [[1, 0], [0, 1]])
def test_a_dok_matrix_is_a_sample(tree, row):
    for sample in (sparse.dok_matrix([row]), sparse.dok_array([row])):
        assert tk.classify(tree, sample) == "ab"[row[0]]
