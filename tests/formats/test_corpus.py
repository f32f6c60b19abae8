import pandas as pd
import pytest

import treekit as tk

PRINTED = ("sklearn-dot", "sklearn-text", "weka-j48", "rpart", "spark")
WORDS_ONLY = ("model_tree", "d3_abalone")


def _check(entry):
    ignore = entry.get("metadata_keys", ())
    assert tk.depth(entry["path"], ignore=ignore) == entry["depth"]
    assert tk.leaf_count(entry["path"], ignore=ignore) == entry["leaves"]
    tree = tk.load(entry["path"], ignore=ignore, left=entry.get("left"))
    assert tree == tk.loads(tk.dumps(tree)) == tk.loads(tk.dumps(tree, "graphml"))
    assert tk.draw(tree, page="a4").to_svg()
    rows, expected = ([sample[key] for sample in entry["samples"]] for key in "xy")
    if any(word in entry["file"] for word in WORDS_ONLY):
        with pytest.raises(tk.TreekitError, match="not classified with"):
            tk.classify(tree, rows[0])
        return
    for source in (tree, tk.to_dict(tree), tk.to_networkx(tree)):
        assert [tk.classify(source, row) for row in rows] == pytest.approx(expected)
    columns = pd.DataFrame(rows) if tree.is_named else None
    if columns is not None:
        answers = tk.to_sklearn(tree).predict(columns[list(tree.feature_names)])
        assert answers.tolist() == pytest.approx(expected)


def test_real_trees_give_their_recorded_answers(corpus, subtests):
    for name, entry in corpus.items():
        if entry["kind"] == "dict" or entry["dialect"] in PRINTED:
            with subtests.test(name):
                if "expect_error" in entry:
                    with pytest.raises(tk.TreekitError, match="line"):
                        tk.load(entry["path"])
                else:
                    _check(entry)
