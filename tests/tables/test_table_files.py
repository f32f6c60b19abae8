import gzip
import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner

import treekit as tk
from treekit.cli import main
from treekit.tables import delimited

TREE = {
    "地区": {
        "NA": "north",
        "007": {"sugar level": {"<= 1.5": "-", "> 1.5": "=1+1", None: "unknown"}},
        "华东": "东",
    }
}
ROWS = [("NA", "2"), ("007", "1.5"), ("007", "1.75"), ("007", ""), ("华东", "0.25")]
ANSWERS = ["north", "-", "=1+1", "unknown", "东"]
CLEAN = "地区,sugar level\n" + "".join(f"{area},{sugar}\n" for area, sugar in ROWS)
FRAME = pd.DataFrame(
    {
        "id": range(5),
        "sugar level": [float(sugar or "nan") for _, sugar in ROWS],
        "地区": [area for area, _ in ROWS],
    }
)


@pytest.fixture
def answers(saved):
    def read(content, tree=TREE, **options):
        return tk.predict(tree, saved(content), **options).tolist()

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "gbk")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,\n", "\n   \n", ",\n")),
        *(CLEAN.replace(",", mark) for mark in ("\t", ";", "|", " , ")),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("sugar level", " Sugar_Level "),
        CLEAN.replace("007,\n", "007,N/A\n"),
        f"Sugar level\n\nSurvey, 2026, all areas\n{CLEAN}",
        f"Title\r\n\r\n{CLEAN}".encode("utf-16"),
        FRAME.to_json(orient="records", indent=2),
        "| 地区 | sugar level |\n|:---|---:|\n" + "".join(f"| {a} | {b} |\n" for a, b in ROWS),
        CLEAN.replace("华东", "地区,sugar level\n华东"),
        *(CLEAN.replace("level\n", f"level\n{rule}\n") for rule in ("---,---", "--------")),
        FRAME.to_csv(quoting=1),
        FRAME.to_json(orient="records", lines=True),
        "".join(f"{json.dumps(row)}\n\n" for row in FRAME.to_dict("records")).encode("utf-16"),
        FRAME.to_parquet(),
        "% A note\n@RELATION r\n@attribute 地区 {NA, 007, 华东}\n@attribute 'sugar level' "
        "numeric\n@data\n" + "".join(f"{area},{sugar or '?'}\n" for area, sugar in ROWS),
    ],
    ids=lambda content: ascii(content)[:40],
)
def test_a_table_reads_the_same_however_it_was_saved(answers, content):
    assert answers(content) == ANSWERS


@pytest.mark.parametrize(
    ("head", "row"), [("", '{{"area": "{}"}}\n'), ("area\n", "{}\n")], ids=["json", "csv"]
)
def test_an_encoding_may_show_late(answers, head, row):
    areas = ["north"] * 20_000 + ["华东地区", "西南地区", "东北地区"] * 20
    content = (head + "".join(map(row.format, areas))).encode("gbk")
    assert answers(content, {"area": {area: area for area in areas}}) == areas


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("性别,是否购买", "gbk"),
        ("性別,是否購買", "big5"),
        ("性別,購入したか", "cp932"),
    ],
)
def test_a_header_alone_may_tell_the_encoding(tmp_path, names, encoding):
    (tmp_path / "rows.csv").write_bytes(
        (f"{names}\n" + "male,yes\nfemale,no\n" * 200).encode(encoding)
    )
    assert tk.grow(tmp_path / "rows.csv", names.split(",")[1]).feature_names == (
        names.split(",")[0],
    )


@pytest.mark.parametrize("shift", range(3))
def test_a_long_table_is_not_judged_by_half_a_character(answers, shift):
    area = "华东地区" * 500
    content = ("area" + " " * shift + "\n" + f"{area}\n" * 800).encode()
    assert answers(content, {"area": {area: "east"}}) == ["east"] * 800


def test_a_header_in_another_encoding_loses_no_letters(saved):
    path = saved("Größe,Käufer\n1,yes\n2,no\n".encode("cp1252"))
    with pytest.raises(tk.TreekitError, match=r"0xf6 after 'Gr'.*name its encoding"):
        tk.grow(path, -1)
    assert tk.grow(path, -1, encoding="cp1252").feature_names == ("Größe",)


def test_utf8_may_follow_megabytes_of_ascii(answers):
    content = "area\n" + f"{'north' * 1000}\n" * 1000 + "华东地区\n"
    assert answers(content, {"area": {"north" * 1000: "north", "华东地区": "east"}})[-1] == "east"


def test_an_encoding_that_shows_too_late_is_asked_for(answers):
    content = ("area\n" + f"{'north' * 1000}\n" * 1000 + "华东地区\n").encode("gbk")
    tree = {"area": {"north" * 1000: "north", "华东地区": "east"}}
    with pytest.raises(tk.TreekitError, match="name its encoding"):
        answers(content, tree)
    assert answers(content, tree, encoding="gbk")[-1] == "east"


def test_a_workbook_with_a_title_and_other_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "rows.xlsx") as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="notes")
        pd.DataFrame(columns=["Survey"]).to_excel(book, sheet_name="rows", index=False)
        FRAME.to_excel(book, sheet_name="rows", startrow=2, startcol=1, index=False)
    assert tk.predict(TREE, path).tolist() == ANSWERS
    with pd.ExcelWriter(path) as book:
        for name in ("train", "test"):
            FRAME.to_excel(book, sheet_name=name)
    with pytest.raises(tk.TreekitError, match="'train', 'test'"):
        tk.predict(TREE, path)


def test_rows_may_leave_off_their_empty_last_cells(answers, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 4096)
    full = "".join(f"{area},{sugar},x\n\n" for area, sugar in ROWS) * 300
    assert (
        answers(f"地区,sugar level,note\n{full}007,9\n{full}")
        == ANSWERS * 300 + ["=1+1"] + ANSWERS * 300
    )


def test_three_decimals_beside_semicolons_where_another_cell_shows_the_point(answers):
    assert answers("地区;sugar level;n\n007;1.200;0.5\n") == ["-"]


def test_arff_integers_are_any_numbers_and_dates_are_text(answers):
    head = "@relation r\n@attribute 'a date b' date yyyy-MM-dd\n@attribute 地区 {007}\n"
    body = "@attribute 'sugar level' INTEGER\n@data\n2026-01-05,007,1.75\n"
    assert answers(head + body) == ["=1+1"]


def test_grouped_numbers_that_are_not_in_doubt(answers):
    tree = {"n": {"< 1234.5": "low", "== 1234.5": "it", "> 1234.5": "high"}}
    cells = ["1,234.5", "1.234,5", "1\xa0234,5", "1'234.50", "１２３４．５", "1,234,500", "-1 234"]
    assert answers("\n".join(["id;n", *(f"0;{cell}" for cell in cells)]), tree) == ["it"] * 5 + [
        "high",
        "low",
    ]


@pytest.mark.parametrize("names", [["a", "b"], [0, 1]])
def test_a_saved_index_is_no_feature(answers, names):
    tree = {"idx": 1, "value": 5, "left": "low", "right": "high"}
    text = pd.DataFrame([[9, 1], [1, 9]], columns=names).to_csv()
    assert answers(text, tree) == ["low", "high"]
    assert tk.predict(tree, pd.read_csv(io.StringIO(text))).tolist() == ["low", "high"]


def test_a_table_without_a_header(answers):
    body, names = CLEAN.partition("\n")[2], ["地区", "sugar level"]
    assert answers(body, columns=names) == answers(body, feature_names=names) == ANSWERS
    assert answers(CLEAN, columns=names) == ANSWERS
    assert answers("a,b\n1,5\n", {"idx": 1, "value": 2, "left": "l", "right": "r"}) == ["r"]
    assert answers(CLEAN.partition("\n")[0]) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("地区,sugar\nNA,1\n", "lack 'sugar level'"),
        ("地区,Sugar level,sugar_level\nNA,1,2\n", "could each be"),
        (CLEAN + "Total: 5\n", "line 7: 'Total: 5' has 1 cells"),
        (CLEAN + '007,"1,234"\n', "data row 6: '1,234' could have a decimal mark"),
        ("地区;sugar level\n007;1,5\n007;1.234\n", "data row 2: '1.234'"),
        ("地区;sugar level;n\n007;900;0,5\n007;1.200;1\n", "data row 2: '1.200' could have"),
        ('地区,sugar level,n\nNA,1,"a\nNA,1,b\n', "line 2: a quote is never closed"),
        ("n,sugar level,m,地区\n1，2,3,NA\n", "line 2: '1，2,3,NA' has 3 cells for 4"),
        (FRAME.to_string(), "spaces do not separate"),
        (FRAME.to_json(orient="values"), "entry 1 is not a JSON object"),
        ("[]", "list is empty"),
        (CLEAN + "南,1\n", "data row 6: .*'南'"),
        ('{"地区": "NA"}\n[1]\n', "line 2"),
        (CLEAN.partition("\n")[2], "no names"),
        ('[{"地区": "NA"}, 1]', "entry 2"),
        (FRAME.to_json(), "whole columns"),
        (gzip.compress(CLEAN.encode(), mtime=0), "compressed"),
        (b"PAR1 damaged", "cannot be read"),
        (b"PK\x03\x04 damaged", "cannot be read"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_doubtful_table_is_refused(answers, content, message):
    with pytest.raises(tk.TreekitError, match=message):
        answers(content)


def test_the_command_streams_keeps_columns_and_writes_no_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 4096)
    tk.save(TREE, "tree.json")
    rows = pd.concat([FRAME] * 400).assign(note='a "b",\nc')
    rows.to_csv("rows.csv", index=False)
    rows.assign(note="@x").to_parquet("rows.parquet", index=False)
    for source, note in (("rows.csv", 'a "b",\nc'), ("rows.parquet", "'@x")):
        assert CliRunner().invoke(main, f"classify tree.json {source} -o out.csv").exit_code == 0
        written = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
        assert (list(written), set(written["note"])) == ([*rows, "prediction"], {note})
        assert written["prediction"].tolist() == ["north", "-", "'=1+1", "unknown", "东"] * 400
    before = (tmp_path / "out.csv").read_bytes()
    pd.concat([rows, FRAME.assign(地区="西")]).to_csv("rows.csv", index=False)
    assert (
        "data row 2001" in CliRunner().invoke(main, "classify tree.json rows.csv -o out.csv").stderr
    )
    assert (tmp_path / "out.csv").read_bytes() == before


def test_real_tables(corpus):
    for entry in corpus.values():
        if entry["kind"] == "data":
            names = [*entry["feature_names"], entry["target"]]
            tree = {entry["target"]: {name: name for name in entry["class_names"]}}
            answers = tk.predict(tree, entry["path"], columns=None if entry["header"] else names)
            assert (len(answers), set(answers)) == (entry["rows"], set(entry["class_names"]))
