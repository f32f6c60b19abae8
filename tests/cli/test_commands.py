import pytest
from click.testing import CliRunner

import treekit as tk
from tests.trees import FISH, PETALS, WEATHER
from treekit.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, tree in {"fish.txt": FISH, "petals.txt": PETALS, "weather.txt": WEATHER}.items():
        (tmp_path / name).write_text(repr(tree), "utf-8")

    def invoke(line, text=None, code=0):
        result = CliRunner().invoke(main, line, input=text, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stderr if code else result.stdout

    return invoke


def test_info(run):
    assert run("info -", repr(FISH)) == run("info fish.txt")
    assert "depth:    2\nleaves:   3\nnodes:    5\nfeatures: no surfacing, flippers" in run(
        "info fish.txt"
    )


def test_convert_and_validate(run):
    for source, target in (
        ("weather.txt", "a.json"),
        ("a.json", "a.graphml"),
        ("a.graphml", "a.txt"),
    ):
        run(f"convert {source} -o {target}")
        assert run(f"validate {target}").startswith("valid")
    assert tk.loads(run("convert a.txt --to dict")) == tk.load(WEATHER)
    error = run("validate -", run("convert fish.txt")[:-20], code=1)
    assert error.startswith("Error: standard input: the JSON is cut short")
    assert error.count("\n") == 1


def test_a_table_and_its_tree_each_have_an_encoding(run, tmp_path):
    for name in ("utf-8", "cp1252"):
        (tmp_path / name).write_text("{'Größe': {'groß': 'Käufer'}}", name)
    (tmp_path / "rows.csv").write_text("Größe,y\ngroß,Käufer\n", "cp1252")
    for tree in ("utf-8", "cp1252 --tree-encoding cp1252"):
        assert run(f"classify {tree} rows.csv --encoding cp1252").endswith(",Käufer,Käufer\n")
        assert "Käufer" in run(f"rules {tree} --data rows.csv --target y --encoding cp1252")
    assert run("classify cp1252 Größe=groß --encoding cp1252") == "Käufer\n"


def test_standard_input_is_read_once(run):
    assert "Give a file for one" in run("classify - -", repr(FISH), code=1)


def test_names_may_be_on_lines_of_their_own(run):
    assert "nay, aye" in run("info fish.txt --class-names 'nay\naye'")


def test_classify(run):
    assert run("classify fish.txt 'no surfacing=1' flippers=1") == "yes\n"
    assert "two values" in run("classify fish.txt flippers=1 flippers=0", code=1)
    assert "written as text" in run("classify fish.txt - -o answers.csv.gz", code=1)
    rows = "id;flippers;no surfacing\n007;1;1\n=1+1;5;1\n"
    assert "data row 2" in run("classify fish.txt -", rows, code=1)
    assert (
        run("classify fish.txt - --unknown none", rows)
        == "id;flippers;no surfacing;prediction\n007;1;1;yes\n=1+1;5;1;\n"
    )
    assert run(
        "classify petals.txt - --feature-names a,b,c,d --class-names x,y,z", "d,c\n2,5\n"
    ).endswith("2,5,z\n")


def test_draw(run, tmp_path):
    (tmp_path / "rows.csv").write_text("no surfacing,flippers,fish\n1,1,yes\n0,1,no\n")
    svg = run(
        "draw fish.txt --page 500x400 --theme dark --data rows.csv --target fish --class-names "
        "a,b --highlight 'no surfacing=0' --title Fish"
    )
    assert all(part in svg for part in ("<title>Fish</title>", "2 rows", "rule 1, a", "#15181D"))
    run("draw weather.txt -o tree.png --style classic")
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")
    assert run("draw fish.txt --format dot").startswith("digraph")
    assert "cannot be 'gif'" in run("draw fish.txt -o tree.gif", code=1)


@pytest.mark.parametrize("name", main.list_commands(None))
def test_help_has_an_example(run, name):
    assert f"treekit {name} tree" in run(f"{name} --help")


def test_explain_rules_and_report(run, tmp_path):
    assert run(["explain", "fish.txt", "no surfacing=1", "flippers=1"]).startswith("yes (rule 3)")
    assert '"rule": 1' in run(["explain", "fish.txt", "no surfacing=0", "--json"])
    (tmp_path / "test.csv").write_text("no surfacing,flippers,fish\n1,1,yes\n0,1,yes\n")
    assert "Test right" in run("rules fish.txt --data test.csv --target fish")
    assert run("rules fish.txt --to csv").splitlines()[1].startswith("1,no surfacing is 0,no")
    run("report fish.txt --data test.csv --target fish --class-names N,Y -o report.md")
    assert "Accuracy 50.0%" in (tmp_path / "report.md").read_text("utf-8")
    assert "no column 'kind'" in run("report fish.txt --data test.csv --target kind", code=1)
