"""Columns that are not what they first seem, in growing and in evaluating."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from treekit.cli import main
from treekit.estimators import ID3Classifier

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ALGORITHMS = ["id3", "c4.5", "cart"]
FRAME = pd.DataFrame({"g": list("abc") * 8, "y": list("pqq") * 8})
X, Y = load_iris(return_X_y=True)


def column(cells):
    return "v,y\n" + "".join(f"{cell},{'ab'[at % 2]}\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME[FRAME.index % 7 > 0],
        FRAME.rename_axis("k"),
        FRAME.set_index([FRAME.y.rename("k"), FRAME.index**2]),
    ],
)
def test_a_saved_index_is_no_column(saved, frame):
    path, tree = saved(frame.to_parquet()), tk.grow(frame)
    assert tk.grow(path) == tree
    assert tk.evaluate(tree, path, -1).score == 1
    assert tk.predict(tk.grow(frame.to_numpy(), 0), path).shape == (len(frame),)


@pytest.mark.parametrize("labels", [range(10, 58, 2), [at**2 for at in range(24)]])
def test_a_named_index_can_be_asked_about_and_is_written(saved, tmp_path, labels):
    path = saved(FRAME.set_axis(labels).rename_axis("k").to_parquet())
    tk.save({"k": {"<= 20": "low", "> 20": "high"}}, tree := tmp_path / "tree.json")
    lines = CliRunner().invoke(main, ["classify", str(tree), str(path)]).stdout.split()
    assert lines[0] == "g,y,k,prediction"
    assert [line[4:] for line in lines[1:]] == [
        f"{k},{'low' if k <= 20 else 'high'}" for k in labels
    ]


@pytest.mark.parametrize("metadata", ["{", "[1]", '{"index_columns": [{"name": "k"}]}'])
def test_damaged_pandas_metadata(tmp_path, metadata):
    table = pa.table({"g": [1], "y": [1]}, metadata={"pandas": metadata})
    parquet.write_table(table, path := tmp_path / "rows")
    with pytest.raises(tk.TreekitError, match="pandas metadata"):
        tk.grow(path)


def test_a_series_that_is_a_column():
    for frame in (FRAME, pl.from_pandas(FRAME)):
        assert tk.grow(frame, frame["y"]) == tk.grow(frame, frame[["y"]]) == tk.grow(FRAME)
        assert list(tk.gains(frame, frame["y"])) == ["g"]
    assert tk.grow(FRAME, FRAME.y.shift(1).fillna("p")).feature_names == ("g", "y")


def test_missing_values_get_one_branch_on_a_path():
    table = {"x": [1.5, 2.5, 3.5, 4.5, 5.5, 6.5, None], "y": list("aabbaab")}
    tree = tk.grow(table, numeric="x")
    assert (tree.leaf_count, tree.missing.sum()) == (4, 1)
    assert tree.predict(table).tolist() == table["y"]


@pytest.mark.parametrize(("form", "unit"), [("{}%", "%"), ("¥{}", "¥"), ("{}.5 kg", "kg")])
@pytest.mark.parametrize("numbers", [range(60, 70), [*range(30)] * 3])
def test_many_numbers_with_a_unit_are_refused(saved, form, unit, numbers):
    path = saved(column(map(form.format, numbers)))
    for options in ({}, {"numeric": "v"}, {"target": "v", "algorithm": "cart"}):
        with pytest.raises(tk.TreekitError, match=f"numbers with the unit '{unit}'"):
            tk.grow(path, **options)
    assert tk.grow(path, categorical="v").root.feature == "v"


@pytest.mark.parametrize(
    "cells",
    [
        [f"{month}月" for month in range(1, 13)] * 2,
        [f"D{at}" for at in range(30)] * 2,
        [f"{at:02}" for at in range(30)] * 2,
    ],
)
def test_codes_and_few_amounts_stay_categories(saved, cells):
    assert set(tk.to_dict(tk.grow(saved(column(cells))))["v"]) == set(cells)


def test_one_leading_zero_among_numbers(saved):
    path = saved(column([*range(10, 50), "09"]))
    with pytest.raises(tk.TreekitError, match="'09' in data row 41 has a leading zero"):
        tk.grow(path)
    for role in ("numeric", "categorical"):
        assert tk.evaluate(tk.grow(path, **{role: "v"}), path, "y").score == 1


def test_categories_that_spell_one_number(saved):
    path = saved(column(["3.1", "3.10"] * 3))
    assert tk.to_dict(tk.grow(path, categorical="v")) == {"v": {"3.1": "a", "3.10": "b"}}
    tree = tk.grow(path, "v", categorical="v")
    assert (tree.classes, tk.evaluate(tree, path, "v").score) == (("3.1", "3.10"), 1)
    with pytest.raises(tk.TreekitError, match="one number or two classes"):
        tk.grow(path, "v")
    assert tk.grow(path, "v", algorithm="cart", task="regression").leaf_count == 1
    assert tk.grow(saved(column(["1", "1.0", "2.5", "2.5"])), "v").classes == (1, 2.5)


SPANS = {
    "cut": pd.cut(pd.Series([1, 7, 15] * 8), [0, 5, 10, 20]),
    "gaps": pd.cut(pd.Series([1, 7, None] * 8), [0, 5, 10, 20]),
    "qcut": pd.qcut(pd.Series([1, 7, 15] * 8) + np.arange(24) / 99, 3),
    "months": pd.Series(pd.period_range("2026-01", periods=3, freq="M").tolist() * 8),
}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("kind", SPANS)
def test_intervals_and_periods_are_categories(algorithm, kind):
    frame = FRAME.assign(g=SPANS[kind])
    tree = tk.grow(frame, algorithm=algorithm)
    for rows in (frame, frame[["g"]].to_numpy(), frame.to_dict("records")):
        assert tk.predict(tree, rows).tolist()[:2] == ["p", "q"]
    assert tk.classify(tree, frame.iloc[0]) == "p"
    assert tk.predict(ID3Classifier().fit(frame[["g"]], frame.y), frame).tolist() == list(frame.y)
    known = frame.assign(y=FRAME.g).dropna()
    tree = tk.grow(frame.assign(y=FRAME.g), "g", algorithm=algorithm)
    assert set(tree.classes) == set(map(str, known.g))
    assert tk.evaluate(tree, known, "g").score == tk.evaluate(tree, known, known.g).score == 1
    assert ID3Classifier().fit(known[["y"]], known.g).score(known[["y"]], known.g) == 1


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h", None])
def test_intervals_and_periods_in_parquet(saved, frequency):
    spans = pd.period_range("2026", periods=3, freq=frequency or "D")
    spans = spans if frequency else pd.interval_range(0.0, 3.0)
    frame = FRAME.assign(g=pd.Series([*spans[:2], None] * 8, dtype=spans.dtype))
    path = saved(frame.to_parquet())
    assert tk.grow(path) == tk.grow(frame)
    assert tk.predict(tk.grow(frame), path).tolist() == list(frame.y)


def test_intervals_that_a_dict_reads_as_conditions():
    frame = FRAME.assign(g=pd.cut([1, 7, 15] * 8, [-np.inf, 5, 10, np.inf]))
    assert tk.predict(tk.to_dict(tk.grow(frame)), frame).tolist() == list(frame.y)


def test_many_years_as_periods():
    years = pd.period_range("1990", periods=30, freq="Y").repeat(2)
    frame = pd.DataFrame({"year": years, "y": years.year % 2})
    assert tk.evaluate(tk.grow(frame), frame, "y").score == 1


def test_written_python_asks_for_an_interval_as_text():
    exec(tk.dumps(tk.grow(FRAME.assign(g=SPANS["cut"])), "python"), scope := {})
    assert scope["predict"]({"g": "(0, 5]"}) == "p"
    with pytest.raises(ValueError, match="give the text"):
        scope["predict"]({"g": pd.Interval(0, 5)})


def test_ordered_categories_keep_their_order(saved):
    frame = FRAME.assign(g=pd.Categorical(FRAME.g, list("czab"), ordered=True))
    enum = pl.from_pandas(FRAME).cast({"g": pl.Enum(list("czab"))})
    for rows in (frame, saved(frame.to_parquet()), enum):
        assert list(tk.to_dict(tk.grow(rows))["g"].items()) == list(zip("cab", "qpq", strict=True))
    tree = tk.grow(FRAME.assign(g=SPANS["cut"]))
    assert list(tk.to_dict(tree)["g"]) == ["(0, 5]", "(5, 10]", "(10, 20]"]


@pytest.mark.parametrize("end", ["\n", ",\n"])
@pytest.mark.parametrize(("at", "target"), [(4, -1), (4, "x4"), (0, 0), (2, "x2")])
def test_a_table_without_a_header_is_evaluated_as_it_was_grown(saved, at, target, end):
    rows = np.insert(X, at, Y, axis=1)
    path = saved(pd.DataFrame(rows).to_csv(index=False, header=False).replace("\n", end))
    for tree in (tk.grow(path, target, algorithm="cart"), DecisionTreeClassifier().fit(X, Y)):
        assert tk.evaluate(tree, path, target).score == tk.evaluate(tree, rows, target).score == 1
    with pytest.raises(tk.TreekitError, match="give their own names as columns"):
        tk.evaluate(tree, path, "species")


def test_a_blank_target_is_named(saved):
    path = saved("g,y\na,p\nb,\nb,q\n")
    with pytest.raises(tk.TreekitError, match=r"missing in 1 row, first in data row 2\. Fill in"):
        tk.evaluate(tk.grow(path), path, "y")


def test_labels_that_could_be_old_or_new():
    model = DecisionTreeClassifier().fit(X, Y)
    with pytest.raises(tk.TreekitError, match="own labels"):
        tk.evaluate(model, X[50:], Y[50:], class_names=[1, 2, 3])
    for labels in (Y, Y + 1):
        assert tk.evaluate(model, X, labels, class_names=[1, 2, 3]).score == 1
    assert tk.evaluate(tk.load(model, class_names=[1, 2, 3]), X[50:], Y[50:] + 1).score == 1


def test_a_target_named_as_numeric_makes_a_regression():
    table = {"x": [1, 2, 3, 4, 5], "y": [100, 150, 210, 260, 330]}
    assert tk.grow(table, algorithm="cart", numeric="y").task == "regression"


def test_comments_after_arff_declarations(saved):
    path = saved(
        "@relation r % it's a note\n@attribute 'a %' {'5 %', '}%'} % low < 100\n"
        "@attribute n numeric\t%c\n@attribute y {1%,2%}% d\n@data % e\n'5 %',1,1%\n'}%',1,2%\n"
    )
    assert tk.to_dict(tk.grow(path)) == {"a %": {"5 %": "1%", "}%": "2%"}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("header", [True, False])
def test_full_width_commas(saved, tmp_path, encoding, header):
    text = FRAME.to_csv(index=False, header=header)
    tk.save(tree := tk.grow(saved(text)), file := tmp_path / "tree.json")
    expected = CliRunner().invoke(main, command := ["classify", str(file), str(saved(text))])
    assert tk.grow(saved(text.replace(",", "，").encode(encoding))) == tree
    assert CliRunner().invoke(main, command).stdout == expected.stdout != ""
