import random
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner

import treekit as tk
from treekit.cli import main

FRAME = pd.DataFrame(
    {
        "顾客": ["None", "很多", "一些"] * 8,
        "floor": [1, 1, 2, 2, 3, 3, 1, 2] * 3,
        "wait": [None if at == 5 else at * 7 % 24 + 0.5 for at in range(24)],
        "rain": [True, False, False, False] * 6,
        "结果": ["留下" if at % 3 == 2 or at * 7 % 24 < 9 else "离开" for at in range(23)]
        + ["none"],
    }
)
CLEAN = FRAME.to_csv(index=False)
ARFF = (
    "% A note\n@relation r\n@attribute 顾客 {很多, None, 一些, unused}\n@attribute floor numeric\n"
    "@attribute wait real\n@attribute rain {TRUE, FALSE}\n@attribute 结果 {离开, 留下, "
    "none}\n@data\n"
) + FRAME.to_csv(index=False, header=False, na_rep="?").replace("True", "TRUE").replace(
    "False", "FALSE"
)
FILES = {
    "clean": CLEAN,
    **{encoding: CLEAN.encode(encoding) for encoding in ("gbk", "utf-8-sig", "utf-16")},
    **{mark: FRAME.to_csv(index=False, na_rep=mark) for mark in ("?", "N/A", "NULL")},
    "semicolons": FRAME.to_csv(index=False, sep=";", decimal=","),
    "padded": CLEAN.replace(",", " , "),
    "trailing": CLEAN.replace("\n", ",\r\n"),
    "title": f"Survey\nExported,2026\n\n{CLEAN}\n,,,,\n",
    "index": FRAME.to_csv(),
    "ids": FRAME.set_axis([f"D{at}" for at in range(24)]).to_csv(index_label="Day"),
    "counter": FRAME.set_axis(range(1, 25)).to_csv(index_label="Day"),
    "arff": ARFF,
    "json": FRAME.to_json(orient="records", lines=True),
    "parquet": FRAME.to_parquet(),
}


def grow(rows, *target, **options):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return tk.grow(rows, *target, **options)


@pytest.mark.parametrize("form", FILES)
def test_a_file_grows_the_same_tree_however_it_was_saved(saved, form):
    path = saved(FILES[form])
    for algorithm in ("id3", "c4.5", "cart"):
        tree = grow(FRAME, "结果", algorithm=algorithm)
        assert grow(path, algorithm=algorithm) == grow(path, "结果", algorithm=algorithm) == tree
        assert tree.predict(FRAME).tolist() == tk.predict(tree, path).tolist()
    assert tk.predict(grow(path), path).tolist() == FRAME["结果"].tolist()


def test_a_workbook(tmp_path):
    FRAME.to_excel(path := tmp_path / "rows.xlsx", startrow=2, startcol=1)
    assert grow(path) == grow(FRAME)


@pytest.mark.parametrize(
    "rows",
    [
        FRAME.astype(object),
        FRAME.convert_dtypes(),
        FRAME.astype({"顾客": "category", "floor": "category"}),
        pl.from_pandas(FRAME),
        pa.Table.from_pandas(FRAME),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
        FRAME.to_records(index=False),
        list(FRAME.itertuples(index=False)),
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_rows_in_memory(rows):
    assert grow(rows, "结果") == grow(FRAME, "结果")


def test_rows_without_names():
    tree, names = grow(FRAME), list(FRAME)
    assert grow(FRAME.to_numpy(), feature_names=names[:-1]) == tree
    assert grow(FRAME.to_numpy().tolist(), "结果", feature_names=names) == tree
    assert grow(FRAME.to_numpy()[:, :-1], FRAME["结果"], feature_names=names[:-1]) == tree


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [4, 0, 1, 2, 3], [0, 3, 4]])
def test_a_file_without_a_header_is_classified_by_its_own_tree(saved, order):
    frame = FRAME.iloc[:, order]
    path, answers = (
        saved(frame.to_csv(index=False, header=False)),
        grow(frame, "结果").predict(frame),
    )
    unnamed, named = grow(path, order.index(4)), grow(path, "结果", columns=list(frame))
    assert unnamed.root.rows == 24
    assert str(named) == str(grow(frame, "结果"))
    assert tk.predict(unnamed, path).tolist() == answers.tolist()
    columns = None if order[-1] == 4 else list(frame)
    assert tk.predict(named, path, columns=columns).tolist() == answers.tolist()


def test_a_word_among_digits_does_not_make_a_header(saved):
    assert grow(saved("more,a,x\n2,a,y\n4,b,x\nmore,b,x\n")).root.rows == 4


def test_numbers_as_categories(saved):
    rows = "1,007,a\n2,010,b\n3,007,a\n" * 3
    by_code = {"code": {1: "a", 2: "b", 3: "a"}}
    assert tk.to_dict(tk.grow(path := saved(f"code,zip,y\n{rows}"))) == by_code
    assert tk.to_dict(tk.grow(path, algorithm="c4.5")) == {"zip": {"007": "a", "010": "b"}}
    assert tk.to_dict(tk.grow(path, algorithm="c4.5", categorical="code", ignore="zip")) == by_code
    head = (
        "@relation r\n@attribute code {1,2,3}\n@attribute zip string\n@attribute y {a,b}\n@data\n"
    )
    assert tk.to_dict(tk.grow(saved(head + rows), algorithm="c4.5", ignore=1)) == by_code


def test_a_categorical_column_is_taken_as_written(saved):
    path = saved("area,y\nNA,a\nEU,b\neu,c\n?,d\n")
    tree = tk.grow(path, categorical="area")
    assert tk.predict(tree, path).tolist() == list("abcd")
    with pytest.raises(tk.TreekitError, match="column 'area': 'EU' and 'eu' may be one"):
        tk.grow(path)


@pytest.mark.parametrize("name", ["编号", "PassengerId", "user_id", "No."])
def test_a_row_id_is_named_and_left_out(name):
    table = {"a": list("xxyy"), name: [9, 5, 7, 2], "y": list("pqpq")}
    with pytest.warns(UserWarning, match=f"'{name}' looks like a row id"):
        assert tk.grow(table).feature_names == ("a",)
    assert "row id" in str(tk.gains(table))
    assert tk.grow(table, categorical=[name]).root.feature == name


def test_the_x_of_a_curve_is_no_row_id():
    table = {"x": range(20), "paid": range(20, 0, -1), "y": [0] * 9 + [1] * 11}
    assert tk.grow(table, algorithm="c4.5").feature_names == ("x", "paid")


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
@pytest.mark.parametrize(
    "values", [["x", "x", "z", "z", "new", None], [1.5, 2.5, 8.5, 9.5, 0.5, None]]
)
def test_rows_without_a_target_are_left_out_but_can_be_classified(algorithm, values):
    table = {"a": values, "y": [0, 0, 1, 1, None, None]}
    with pytest.warns(UserWarning) as caught:  # noqa: PT030
        tree = tk.grow(table, algorithm=algorithm)
    assert "Left out 2 rows" in str(caught[0].message)
    assert (tree.root.rows, tree.predict(table).tolist()[:4]) == (4, [0, 0, 1, 1])


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
@pytest.mark.parametrize("note", ["Total,,228.4,,", ",,°C,,"])
def test_a_row_of_totals_or_units_leaves_no_trace(saved, algorithm, note):
    assert grow(saved(f"{CLEAN}{note}\n"), algorithm=algorithm) == grow(FRAME, algorithm=algorithm)


@pytest.mark.parametrize(
    ("cells", "word"),
    [("1.5 2.5 4 about 7 8.5 9", "about"), ("1 2 1 #DIV/0! 2 1 3", "#DIV/0!")],
)
def test_a_bad_cell_among_few_numbers_is_named_with_its_row(saved, cells, word):
    text = "size,y\n" + "".join(f"{cell},{'ab'[at % 2]}\n" for at, cell in enumerate(cells.split()))
    with pytest.raises(tk.TreekitError, match=f"'{word}' is not a number in data row 4"):
        tk.grow(saved(text))
    assert tk.grow(saved(text), categorical="size").root.feature == "size"


def test_decimals_in_a_parquet_file(saved):
    path = saved(
        pd.DataFrame({"a": [Decimal("0.1"), Decimal(0)] * 2, "y": [1, 0] * 2}).to_parquet()
    )
    assert tk.predict(tk.grow(path), path).tolist() == [1, 0] * 2


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no rows"),
        ([[1, 2], [1]], {}, "row 1 has 1 values"),
        ([1, 2], {}, "row 0 is 1"),
        ({"y": [1]}, {}, "no column is left"),
        ({"a": [1], "y": [None]}, {}, "column 'y': every value is missing"),
        ({"a": [np.inf], "y": [1]}, {}, "column 'a'.*inf"),
        ({"a": [[1]], "y": [1]}, {}, "column 'a': a cell holds several"),
        ({"a": pd.to_datetime(["2026-01-01"]), "y": [1]}, {}, "column 'a': dates"),
        ({"a": [*range(20), "?"], "y": [1] * 21}, {}, r"column 'a': '\?' is not a number"),
        ({"a": [1] * 3, "y": [0.5, 1.5, 2.5]}, {}, "continuous target"),
        ({"a": [1] * 1001, "y": range(1001)}, {}, "1,001 classes"),
        (FRAME, {"target": "result"}, "no column 'result' for target"),
        (FRAME, {"target": [1, 2]}, r"target: its shape is \(2,\)"),
        (FRAME, {"ignore": ["x"]}, "no column 'x' for ignore"),
        (FRAME, {"numeric": "顾客"}, "'None' is not a number"),
        (FRAME, {"numeric": 1, "categorical": "floor"}, "Choose one"),
        (FRAME, {"feature_names": ["a"]}, "1 names for 4 features"),
        (FRAME, {"algorithm": "c5"}, "algorithm cannot be"),
        (FRAME, {"max_depth": -1}, "max_depth is -1"),
        (FRAME, {"min_samples_leaf": 0.1}, "min_samples_leaf is 0.1"),
        (FRAME, {"confidence": 0.9}, "confidence is 0.9"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_refusals(rows, options, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.grow(rows, **options)


@pytest.mark.parametrize("form", ["clean", "arff", "json"])
def test_a_damaged_file_gives_a_tree_or_a_message(saved, form):
    chance, outcomes = random.Random(0), set()
    for _ in range(60):
        text = FILES[form]
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            junk = chance.choice(["", "", ",", "\n", '"', "?", "1e999", "{", "%", "007", "9" * 30])
            text = text[:at] + junk + text[at + chance.choice([0, 1, 9, 999]) :]
            text = text or "x"
        try:
            outcomes.add(type(grow(saved(text), algorithm=chance.choice(["id3", "c4.5", "cart"]))))
        except tk.TreekitError:
            outcomes.add(None)
    assert outcomes == {tk.Tree, None}


def test_the_command(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(FILES["index"])

    def run(arguments, **more):
        return CliRunner().invoke(main, f"grow {arguments}", **more)

    printed = run("rows --gains")
    assert printed.stdout == f"{tk.gains(FRAME)}\n\n{grow(FRAME)}\n"
    assert all(word in printed.stderr for word in ("row id", "continuous", "last column"))
    assert run("rows -t 结果 -a C4.5 --ignore floor,rain -o a.json -o a.svg").stdout == ""
    assert tk.load("a.json") == grow(FRAME, algorithm="c4.5", ignore=["floor", "rain"])
    assert (tmp_path / "a.svg").exists()
    piped = run("- 结果 --to json --max-depth 1 --at floor=2", input=CLEAN)
    assert tk.loads(piped.stdout) == grow(FRAME, max_depth=1)
    assert "9 个样本" in piped.stderr
    failed = run("rows --target nothing -o b.json")
    assert (failed.exit_code, failed.stderr.count("\n")) == (1, 1)
    assert "rows: there is no column 'nothing'" in failed.stderr


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
@pytest.mark.parametrize("numbers", [range(100, 1300, 100), [1, 1, 1, 2, 2, 2, 3, 3, 3]])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_row_of_units_leaves_whole_numbers_as_they_are(saved, algorithm, numbers):
    rows = "".join(f"{n},u,v,{'ab'[at > 2]}\n" for at, n in enumerate(numbers))
    clean = tk.grow(saved(f"pay,p,q,y\n{rows}"), algorithm=algorithm)
    assert tk.grow(saved(f"pay,p,q,y\n元,,,\n{rows}"), algorithm=algorithm) == clean


@pytest.mark.parametrize("header", ["n,sky,y\n", ""])
@pytest.mark.parametrize("target", ["2", "no"])
def test_a_value_given_as_the_target_makes_no_header_of_its_row(saved, header, target):
    with pytest.raises(tk.TreekitError, match=f"no column '{target}'"):
        tk.grow(saved(f"{header}1,sun,yes\n2,rain,no\n3,sun,yes\n4,rain,no\n"), target)
