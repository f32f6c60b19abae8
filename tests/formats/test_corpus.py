import pandas as pd
import pytest

import treekit as tk

NAMES = (
    "fish_int_keys lenses play_golf bool_keys float_keys watermelon_zh prun_label "
    "entropy_keys age_bands"
)
FILES = [
    *(f"id3_{name}.txt" for name in NAMES.split()),
    "id3_stringified_keys.json",
    "c45_branch_key_zh.txt",
]


@pytest.mark.parametrize("name", FILES)
def test_real_trees_answer_the_same_in_every_representation(corpus, name):
    entry = corpus[f"dicts/{name}"]
    tree = tk.load(entry["path"], ignore=entry.get("metadata_keys", ()))
    rows, expected = ([sample[key] for sample in entry["samples"]] for key in "xy")
    for source in (tree, tk.to_dict(tree), tk.to_networkx(tree), tk.loads(tk.dumps(tree))):
        assert (tk.depth(source), tk.leaf_count(source)) == (entry["depth"], entry["leaves"])
        assert [tk.classify(source, row) for row in rows] == expected
    assert tk.to_sklearn(tree).predict(pd.DataFrame(rows)).tolist() == expected
