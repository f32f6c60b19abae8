import re
import subprocess

import docx
import nbformat
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import AWKWARD_LABELS, FISH, INVESTMENT, WEATHER, chain

CODE = r'#panic("x") \input{/etc/passwd} [a](b) *c* 50% ~^_ -- <i>'
AWKWARD = {"kind": {label: f"{label}!" for label in [*AWKWARD_LABELS[:-2], CODE]}}
DAYS = {"天气": ["晴", "晴", "阴", "雨"], "湿度": [60, 90, 70, 70], "有风": [False] * 4}
DAYS["结果"] = ["去打球", "不去", "去打球", "不去"]


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def text_of(program, tmp_path):
    """Save a report, open it with a program that its readers would use, and return its words."""

    def read(report, kind):
        path = tmp_path / f"my report.{kind}"
        report.save(path)
        if kind == "md":
            html = MarkdownIt().enable("table").render(path.read_text("utf-8"))
            assert (tmp_path / re.search('<img src="(.*?)"', html)[1]).read_text("utf-8")[
                :4
            ] == "<svg"
            text = re.sub("<.*?>", " ", html).replace("&lt;", "<").replace("&gt;", ">")
            return re.sub(r"\s", "", text.replace("&quot;", '"').replace("&amp;", "&"))
        if kind == "docx":
            profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
            run(
                program("soffice"), profile, "--headless", "--convert-to", "pdf", path, cwd=tmp_path
            )
        if kind == "tex":
            engine = "xelatex" if "xelatex" in path.read_text("utf-8") else "pdflatex"
            run(program(engine), "-halt-on-error", "-no-shell-escape", path.name, cwd=tmp_path)
        return re.sub(r"\s", "", run(program("pdftotext"), "-raw", path.with_suffix(".pdf"), "-"))

    return read


@pytest.mark.parametrize("kind", ["md", "pdf", "docx", "tex"])
def test_every_part_is_there_in_chinese(kind, text_of):
    text = text_of(tk.report(WEATHER, data=DAYS, target="结果", title="今天打球吗"), kind)
    for part in ("今天打球吗", "摘要", "准确率75.0%", "评估", "特征重要性", "测试正确率"):
        assert part in text
    assert "天气=雨且有风=False" in text


@pytest.mark.parametrize("kind", ["md", "pdf", "docx", "tex"])
def test_labels_stay_text(kind, text_of):
    text = text_of(tk.report(AWKWARD, title=CODE, language="en"), kind).replace("\u200b", "")
    for part in ('#panic("x")', r"\input{/etc/passwd}", "[a](b)", "50%", "<b>x</b>!", "&lt;!"):
        assert part in text


def test_plain_latex_needs_only_pdflatex(text_of, iris):
    model, x, y = iris
    assert "Accuracy100%" in text_of(tk.report(model, data=x, target=y, page="letter"), "tex")


def test_word_has_real_tables_and_a_described_picture(tmp_path):
    tk.report(chain(60), max_rules=50).save(tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    assert len(document.tables[-1].rows) == 51
    assert "Rules: 61" in document.inline_shapes[0]._inline.docPr.get("descr")
    assert "50 shortest rules, of 61" in document.paragraphs[-1].text


@pytest.mark.parametrize("source", [5, {"a": {0: (1.5, 2), 1: (3, 4)}}, tk.loads(INVESTMENT)])
def test_unusual_trees(source):
    report = tk.report(source)
    for name in ("a.html", "a.md", "a.pdf", "a.docx", "a.tex"):
        assert len(report.files(name)[name]) > 200


def markdown(source, **options):
    return tk.report(source, **options).files("a.md")["a.md"].decode()


def test_a_decision_report_is_in_its_own_language_and_lists_every_outcome():
    market = {"chance": "销路", "outcomes": {f"第{at}种": ("rest", at) for at in range(50)}}
    plan = {"decision": "建\x01厂", "options": {"大厂": market, "不建": 0}}
    text = markdown(plan, units={"target": "万元"})
    assert not re.search("[A-Za-z]{2}", text.replace("a-figure.svg", ""))
    assert all(part in text for part in ("最优选择：大厂", "期望收益 (万元)", " 49 |"))
    assert tk.report(plan).files("a.docx")
    assert str(tk.rollback(plan)).startswith("期望收益：24.5\n")


def test_the_training_rows_are_not_called_test_rows(iris):
    model, x, y = iris
    same, other = (markdown(model, data=x[::step], target=y[::step]) for step in (1, 2))
    assert ("Test rows" in same, "counts of the training data" in same) == (False, True)
    assert ("Test rows" in other, "counts of the training data" in other) == (True, False)


def test_weighted_shares_are_not_called_shares_of_rows(iris):
    _, x, y = iris
    model = DecisionTreeClassifier(max_depth=2, class_weight={"virginica": 9}).fit(x, y)
    assert "Weighted confidence" in markdown(model)
    assert "share of its rows for" not in markdown(model)


@pytest.mark.parametrize("kind", ["pdf", "tex"])
def test_long_names_stay_on_the_page_and_apart(kind, text_of, program, tmp_path):
    names = [f"{letter}_compensated_hypothyroidism" for letter in "abcdefgh"]
    rows = {"feature" * 25: list(range(8))}
    tree = {name: dict(enumerate(names)) for name in rows}
    text_of(tk.report(tree, data=rows, target=names, title="Title" * 20), kind)
    boxes = run(program("pdftotext"), "-bbox", tmp_path / "my report.pdf", "-")
    assert (
        max(map(float, re.findall(r'xMax="(.*?)"', boxes))) < 550
    )  # The margin is at 539, the edge at 595.
    assert all(f">{letter}</word>" in boxes for letter in "ABCDEFGH")


@pytest.mark.parametrize(
    ("label", "engine"),
    [
        ("Łódź café €5 α ≠ ∞ → ℃", "pdflatex"),
        ("Солнце Ήλιος ✓", "xelatex"),
        ("喆 ① 臺灣 天気 날씨", "xelatex"),
    ],
)
def test_latex_loses_no_character(label, engine, text_of, tmp_path):
    text = text_of(tk.report({"a": {0: "x", 1: "y"}}, title=label), "tex")
    assert ("xelatex" in (tmp_path / "my report.tex").read_text("utf-8")) == (engine == "xelatex")
    assert engine == "pdflatex" or label.replace(" ", "") in text


@pytest.mark.parametrize("kind", ["pdf", "docx", "tex"])
def test_a_rule_that_is_taller_than_a_page_is_there_in_full(kind, text_of):
    tree = "end"
    for level in reversed(range(250)):
        tree = {f"a rather long question, number {level}": {"on": tree}}
    text = text_of(tk.report(tree), kind)
    assert all(f"{level}ison" in text for level in range(0, 250, 83))


def test_a_figure_that_is_too_wide_for_any_page_gives_way_to_a_note():
    report = tk.report({"a": {0: (0.5,) * 40, 1: (1.5,) * 40}})
    assert all(list(report.files(f"a.{kind}")) == [f"a.{kind}"] for kind in ("pdf", "docx", "tex"))
    assert b"too wide" in report.files("a.md")["a.md"]
    assert ("too wide" in report.to_html(), "<script" in report.to_html()) == (False, True)


def test_nothing_is_written_on_an_error(tmp_path):
    with pytest.raises(tk.TreekitError, match="suffix"):
        tk.report(FISH).save(tmp_path / "report.doc")
    (tmp_path / "report-figure.svg").mkdir()
    with pytest.raises(tk.TreekitError, match="cannot be written"):
        tk.report(FISH).save(tmp_path / "report.md")
    assert [path.name for path in tmp_path.iterdir()] == ["report-figure.svg"]


def test_everything_shows_itself_in_a_real_notebook():
    shown = {
        "tree": "image/svg+xml",
        "tk.draw(tree)": "image/svg+xml",
        "tk.draw(tree).interactive()": "text/html",
        "tk.rules(tree)": "text/html",
        "tk.evaluate(tree, [[0, 0]], [1])": "text/html",
        "tk.report(tree, max_rules=20)": "text/html",
    }
    start = f"import treekit as tk\ntree = tk.load({chain(150)})"
    cells = [nbformat.v4.new_code_cell(code) for code in (start, *shown)]
    NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=120).execute()
    outputs = [cell.outputs[0].data for cell in cells[1:]]
    assert all(kind in data for kind, data in zip(shown.values(), outputs, strict=True))
    assert "the rest are folded" in outputs[0]["image/svg+xml"]
