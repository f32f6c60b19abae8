"""The bulk shortcuts give what the rules for one split give."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import treekit as tk
from tests.trees import dicts, estimators
from treekit.formats.plain_keys import plain_keys, quick_keys
from treekit.model.keys import read_keys, write_keys
from treekit.model.parts import Kind
from treekit.model.values import number_text, number_texts

NUMBERS = st.sampled_from(
    ["1", "1.0", "2.45", "-0", "1e+16", "1e16", "1_0", "inf", "nan", " 1", "٣", "a"]
)
SIGNS = st.sampled_from(["<= ", "< ", "> ", ">= ", "<=", "= "])


@given(NUMBERS, SIGNS)
def test_reading(number, sign):
    for other in ("<= ", "< ", "> ", ">= "):
        for keys in (
            [sign + number, other + number],
            [0, 1],
            [False, True],
            [0.0, 1.0],
            ["0", "1"],
        ):
            kind, branches = quick_keys(keys)
            assert repr((kind, list(branches))) == repr(read_keys(keys))


@given(dicts() | estimators())
def test_writing(source):
    tree = tk.load(source)
    keys, others = plain_keys(tree, as_float64=False)
    for node in set(np.flatnonzero(tree.kind != Kind.LEAF).tolist()) - set(others):
        split = tree.split(node)
        bare = split._replace(
            branches=[branch._replace(missing=False) for branch in split.branches]
        )
        assert repr(keys[tree.shape.children(node)].tolist()) == repr(write_keys(bare))


@given(st.lists(st.floats()))
def test_numbers_in_bulk_are_written_as_one_is(numbers):
    assert number_texts(np.array(numbers, float)) == list(map(number_text, numbers))
