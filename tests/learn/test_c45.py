import subprocess
from pathlib import Path

import arff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treekit as tk
from tests.learn.tables import mixed, outline
from treekit.learn import draft


def c45(rows, **options):
    return tk.grow(rows, algorithm="c4.5", **options)


@pytest.fixture(scope="module")
def weka(program):
    """Run Weka's J48, from the jar that Debian installs."""
    program("weka")

    def run(path, *options):
        command = [program("java"), "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
        return tk.loads(subprocess.check_output([*command, "-t", path, "-no-cv", *options]))

    return run


def assert_same(ours, theirs):
    assert outline(ours) == outline(theirs)
    leaves = ours.shape.child_count == 0
    assert ours.weight[leaves] == pytest.approx(theirs.weight[leaves], abs=0.0051)


@pytest.mark.parametrize(
    ("rows", "gaps", "flags", "options"),
    [
        (900, 0, [], {}),
        (900, 0.15, [], {}),
        (400, 0.15, ["-U"], {"prune": False}),
        (700, 0.05, ["-M", "1", "-C", "0.4"], {"min_samples_leaf": 1, "confidence": 0.4}),
        (900, 0, ["-M", "7", "-C", "0.05"], {"min_samples_leaf": 7, "confidence": 0.05}),
    ],
)
def test_it_grows_what_weka_grows(weka, tmp_path, rows, gaps, flags, options):
    table = mixed(rows, rows, gaps)
    kinds = ["NUMERIC"] * 3 + [list("abcd")] * 3 + [list("pqr")]
    content = {
        "attributes": [*zip(table, kinds, strict=True)],
        "data": [*zip(*table.values(), strict=True)],
    }
    (path := tmp_path / "rows.arff").write_text(arff.dumps({"relation": "r", **content}))
    tree = c45(path, **options)
    assert tree.leaf_count > 8
    assert_same(tree, weka(path, *flags))


@pytest.mark.parametrize("name", ["diabetes", "vote"])
def test_wekas_own_examples(weka, name):
    if not (path := Path(f"/usr/share/doc/weka/examples/{name}.arff")).exists():
        pytest.skip("Weka's examples are not installed")
    assert_same(c45(path), weka(path))


def test_the_published_weather_tree(corpus):
    # The table is Quinlan's, with its temperatures and humidities as numbers.
    table = {
        "outlook": [{"s": "sunny", "o": "overcast", "r": "rainy"}[c] for c in "ssorrrossrsoor"],
        "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
        "humidity": [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91],
        "windy": [{"t": "TRUE", "f": "FALSE"}[c] for c in "ftfffttfffttft"],
        "play": [{"y": "yes", "n": "no"}[c] for c in "nnyyynynyyyyyn"],
    }
    assert tk.to_dict(c45(table)) == tk.to_dict(corpus["models/weka_j48_weather.txt"]["path"])


def test_a_row_without_a_value_is_shared_out_and_later_takes_the_largest_branch():
    tree = c45({"a": [*"xxyyyyyy", None, None], "y": [*"ppqqqqqq", "p", "q"]})
    assert tree.weight.tolist() == [10, 2.5, 7.5]
    assert tree.root.children[0].shares == (0.9, 0.1)
    assert tk.to_dict(tree) == {"a": {"x": "p", ("y", None): "q"}}


def test_a_cut_is_a_number_from_the_table():
    tree = c45({"x": [1, 2, 3, 10, 11, 12], "y": list("aaabbb")})
    assert tk.to_dict(tree) == {"x": {"<= 3": "a", "> 3": "b"}}


def test_a_high_ratio_needs_at_least_average_gain():
    table = {
        "rare": list("r" * 7 + "c" * 25),
        "wide": list("aabbccdd" + "aabbccee" + "ffgghhdd" + "ffgghhee"),
        "y": list("p" * 8 + "ppppppqq" + "qqqqqqqq" + "qqqqqqpp"),
    }
    gains = tk.gains(table, algorithm="c4.5")
    assert gains["rare"].gain_ratio > gains["wide"].gain_ratio
    assert gains.best == c45(table, prune=False).root.feature == "wide"


@given(st.integers(0, 99), st.sampled_from([0, 0.2]))
def test_pruning_keeps_every_row_and_only_shrinks(seed, gaps):
    table = mixed(seed, 120, gaps)
    tree = c45(table)
    below = np.bincount(tree.parent[1:], tree.weight[1:], tree.node_count)
    splits = tree.shape.child_count > 0
    assert below[splits] == pytest.approx(tree.weight[splits])
    assert tree.leaf_count <= c45(table, prune=False).leaf_count
    assert len(tree.predict(table)) == tree.root.weight == 120


def test_working_in_small_parts_changes_nothing(monkeypatch):
    table = mixed(3, 500, 0.4)
    whole = c45(table, confidence=0.5)
    monkeypatch.setattr(draft, "_SMALL_BATCH", 0)
    assert_same(c45(table, confidence=0.5), whole)


def test_a_typed_number_goes_where_its_float32_did():
    sizes, labels = np.arange(40, dtype=np.float32) / 10, [*"x" * 22, *"y" * 18]
    tree = tk.grow({"size": sizes}, labels, algorithm="c4.5")
    assert [tree.classify({"size": size}) for size in (2.1, 2.2)] == ["x", "y"]
    stamps = {"size": sizes * 0, "time": 1_700_000_000 + np.arange(40)}
    assert tk.grow(stamps, labels, algorithm="c4.5").predict(stamps).tolist() == labels
