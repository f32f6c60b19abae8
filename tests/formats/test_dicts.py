import ast
import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import treekit as tk
from tests.trees import (
    FISH,
    NUMBERS,
    PETALS,
    WEATHER,
    dicts,
    edge_rows,
    estimators,
    outcome,
    samples,
)
from treekit.formats.dicts.literal import parse_literal


def test_dicts_come_back_as_they_went_in():
    spelled = {"n": {">0.29": 1, "<=0.29": {"m": {"1": True, 1: "1"}}}}
    for source in (FISH, WEATHER, spelled):
        assert repr(tk.to_dict(source)) == repr(source)
    assert tk.to_dict(PETALS, "cart") == PETALS


@given(dicts())
def test_the_id3_form_keeps_the_tree(source):
    tree, text = tk.load(source), tk.dumps(source, "dict")
    assert tk.load(tk.to_dict(tree)) == tk.loads(text) == tk.loads(repr(source)) == tree
    assert ast.literal_eval(text) == tk.to_dict(tree)


@given(dicts(NUMBERS))
def test_the_cart_form_keeps_the_answers(source):
    tree, back = tk.load(source), tk.load(tk.to_dict(source, "cart"))
    assert [outcome(back, sample) for sample in samples()] == [
        outcome(tree, sample) for sample in samples()
    ]


@given(estimators(), st.sampled_from(["id3", "cart"]))
def test_a_dict_answers_as_its_estimator_or_refuses_a_missing_value(estimator, form):
    back, rows = (
        tk.load(tk.to_dict(estimator, form)) if estimator.get_depth() else tk.load(estimator),
        edge_rows(estimator),
    )
    complete = ~np.isnan(rows).any(axis=1)
    for row, expected, whole in zip(rows, estimator.predict(rows).tolist(), complete, strict=True):
        answer = back.classify(row, unknown=None)
        assert (list(answer) if isinstance(answer, tuple) else answer) == expected or (
            answer is None and not whole
        )


def test_json_text_is_read():
    assert tk.loads(json.dumps(PETALS)) == tk.load(PETALS)
    assert tk.classify(tk.loads(json.dumps(WEATHER)), {"天气": "雨", "有风": True}) == "不去"


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=12,
    )
)
def test_the_parser_reads_what_python_and_json_write(value):
    assert parse_literal(repr(value)) == parse_literal(json.dumps(value, indent=1)) == value


@pytest.mark.parametrize(
    ("left", "answers"), [("<=", "llr"), ("<", "lrr"), (">", "rrl"), (">=", "rll")]
)
def test_left_says_which_comparison_goes_left(left, answers):
    source = {"idx": 0, "value": 2, "left": "l", "right": "r"}
    assert "".join(tk.predict(source, [[1], [2], [3]], left=left)) == answers
    assert "".join(tk.classify(source, [value], left=left) for value in (1, 2, 3)) == answers


def test_keys_that_do_not_tile_the_number_line_are_categories():
    source = {"age": {"<=30": "a", "31..40": "b", ">40": "c"}}
    assert tk.classify(source, {"age": "31..40"}) == "b"
    assert outcome(source, {"age": 25}) is None


def test_metadata_can_be_ignored():
    source = {"gain": 0.4, "a": {0: "no", 1: "yes", "gain": 0.1}}
    assert tk.to_dict(source, ignore=["gain"]) == {"a": {0: "no", 1: "yes"}}


def _holds_itself():
    source = {"a": {0: "x"}}
    source["a"][1] = source
    return source


def _doubling():
    source = "leaf"
    for _ in range(200):
        source = {"a": {0: source, 1: source}}
    return source


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({}, "at the root, the dict is empty"),
        ({"a": {0: {}}}, r"at tree\['a'\]\[0\], the dict is empty"),
        ({"a": {}}, "at least one branch"),
        ({"a": {0: {"b": {0: 1}, "c": {0: 1}}}}, r"tree\['a'\]\[0\].*2 features.*'b', 'c'"),
        (_holds_itself(), r"tree\['a'\]\[1\], the dict holds itself"),
        (_doubling(), "limit of 5,000,000 nodes"),
        ({"idx": 0, "value": 1, "left": 0}, "lacks 'right'"),
        (
            {**PETALS, "left": {**PETALS, "value": "high"}},
            r"tree\['left'\].*'high' is not a number",
        ),
        ({**PETALS, "op": ">"}, "further keys 'op'"),
        ({**PETALS, "idx": 10**12}, "cannot be a feature"),
        ({"a": {0: object()}}, "cannot be a leaf's answer"),
        ({"a": {0: (1, 2), 1: 3}}, "1 outputs and another 2"),
        ({"a": {(0, 1): "x", 1: "y"}}, "two branches take 1"),
        ([1, 2], "is not a tree"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_dicts_are_refused(source, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.load(source)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("{'a': {0: 'x',\n 1: ", "line 2, column 5: the text is cut short"),
        ("{'a': {0: 'x', 0: 'y'}}", "key 0 twice"),
        ("{'a': {0: __import__('os').getpid()}}", "not a plain value"),
        ("a: {0: 'x'}", "line 1, column 1"),
        ("{" + "(" * 10**6, "nested deeper"),
        ("-" * 10**6 + "1", "not expected"),
        ("{" * 10**6, "cannot be a key"),
        ("{'a': {0: " + "9" * 10**5 + "}}", "line 1"),
    ],
    ids=range(9),
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.loads(text)


def test_what_a_form_cannot_hold_is_refused():
    with pytest.raises(tk.TreekitError, match="'flippers' is split by category"):
        tk.to_dict(FISH, "cart")


@given(st.one_of(dicts(), estimators().map(lambda model: tk.to_dict(model, "cart"))))
def test_a_dict_is_measured_as_its_tree_is(source):
    assume(isinstance(source, dict))
    tree = tk.load(source)
    assert (tk.depth(source), tk.leaf_count(source)) == (tree.depth, tree.leaf_count)


def test_measuring_passes_over_notes_and_wrapped_leaves():
    split = {"idx": 0, "value": 1.5, "left": {"class": "a"}, "right": {"label": "b", "n": 2}}
    noted = {"a": {0: "no", 1: {"b": {0: "no", 1: "yes"}, "entropy": 0.9}}}
    empty = {"idx": 0, "value": 2, "left": 1, "right": dict.fromkeys(PETALS) | {"value": 3}}
    sizes = [(tk.depth(each), tk.leaf_count(each)) for each in (split, noted, empty)]
    assert sizes == [(1, 2), (2, 3), (1, 2)]


@pytest.mark.parametrize(
    ("leaf", "key"),
    [(tuple(range(1000)), 0), ("end", tuple(range(20_000)))],
    ids=["outputs", "categories"],
)
def test_shared_subtrees_may_not_copy_too_many_values(leaf, key):
    source = leaf
    for level in range(16):
        source = {f"f{level}": {key: source, -1: source}}
    with pytest.raises(tk.TreekitError, match="20,000,000 answers and categories"):
        tk.load(source)
