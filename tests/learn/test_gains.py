import pytest
from hypothesis import given
from hypothesis import strategies as st

import treekit as tk
from tests.learn.tables import ACCOUNTS, entropy, mixed, remainder
from treekit.model.node import Node


def test_the_ten_accounts():
    gains = tk.gains(ACCOUNTS, "real account")
    assert gains.entropy == pytest.approx(0.8812908992306927, abs=1e-14)
    assert {name: each.gain for name, each in gains.items()} == pytest.approx(
        {
            "log density": 0.2812908992306927,
            "friend density": 0.5567796494470396,
            "real avatar": 0.034851554559677256,
        },
        abs=1e-14,
    )
    assert (gains.gini, gains["friend density"].gini) == pytest.approx((0.42, 0.15))
    assert (gains.best, gains.counts) == ("friend density", {"n": 3, "y": 7})
    assert gains.to_pandas().loc["real avatar", "split_info"] == pytest.approx(1)


@given(st.lists(st.tuples(*[st.sampled_from("abc")] * 3), min_size=1, max_size=30))
def test_the_numbers_follow_their_definitions(rows):
    for at, gain in enumerate(tk.gains(rows).values()):
        split_info = entropy([row[at] for row in rows])
        expected = entropy([row[-1] for row in rows]) - remainder(rows, at)
        assert gain[:4] == pytest.approx(
            (remainder(rows, at), expected, split_info, split_info and expected / split_info),
            abs=1e-9,
        )


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_the_gains_at_each_node_explain_its_split(algorithm, gaps):
    table, options = mixed(1, 150, gaps), {"algorithm": algorithm, "numeric": ["f0", "f1", "f2"]}
    tree = tk.grow(table, prune=False, max_depth=4, **options)
    splits = [Node(tree, at) for at in range(tree.node_count) if tree.shape.children(at)]
    assert len(splits) > 4
    for node in splits:
        gains, cut = tk.gains(table, at=node, **options), node.children[0].branch.upper
        assert (gains.best, gains[gains.best].threshold) == (node.feature, cut and cut.number)
        assert (sum(gains.counts.values()), gains.entropy) == pytest.approx(
            (node.weight, node.impurity)
        )


def test_a_node_may_be_given_by_conditions():
    table = {"a": [*"xxxy", None], "n": [1.5, 2.5, 3.5, 1.5, 0.5], "y": list("pqqpp")}
    assert tk.gains(table, at={"A": "x", "n": "<= 2.5"}).counts == {"p": 1, "q": 1}
    assert tk.gains(table, at={"a": ["y", None]}).best is None
    for place, message in [
        ({"a": "z"}, "never 'z'"),
        ({"b": "x"}, "no feature 'b'"),
        ({"n": "> 9"}, "no row"),
        (3, "Give a node"),
    ]:
        with pytest.raises(tk.TreekitError, match=message):
            tk.gains(table, at=place)


def test_names_stay_text_in_a_notebook():
    html = tk.gains({"<b>": ["x", "y"], "y": [0, 1]}, class_names=["<i>", "b"])._repr_html_()
    assert "<b>" not in html
    assert "&lt;i&gt;: 1" in html


def test_published_gains(corpus):
    for entry in (entry for entry in corpus.values() if entry["kind"] == "data"):
        gains = tk.gains(
            entry["path"],
            entry["target"],
            columns=None if entry["header"] else [*entry["feature_names"], entry["target"]],
            ignore=entry.get("ignore"),
            numeric=entry.get("numeric"),
        )
        assert list(gains) == entry["feature_names"]
        assert gains.entropy == pytest.approx(entry["entropy"], abs=1e-6)
        for key, field, margin in [
            ("gains", "gain", 1e-6),
            ("published_gains", "gain", 1e-3),
            ("thresholds", "threshold", 0),
        ]:
            found = {name: getattr(gains[name], field) for name in entry.get(key, {})}
            assert found == pytest.approx(entry.get(key, {}), abs=margin)


def test_a_chinese_table_prints_in_chinese():
    lines = str(tk.gains({"纹理": ["清晰", "模糊"], "好瓜": ["是", "否"]})).splitlines()
    assert lines[0] == "2 个样本（否：1、是：1），信息熵 1.0000，基尼值 0.5000"
    assert (lines[2].split()[2], lines[-1]) == ("信息增益", "最优划分：纹理")
