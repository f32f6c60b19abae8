import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import treekit as tk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_examples_in_the_docs_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub(r"^```.*$", "", page.read_text("utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


def test_the_gallery_builds_and_its_page_is_current(tmp_path, program):
    program("dot"), program("pdftoppm")
    gallery = ROOT / "gallery"
    subprocess.run([sys.executable, "-W", "error", gallery / "build.py", tmp_path], check=True)
    pages = [(folder / "README.md").read_text("utf-8") for folder in (tmp_path, gallery)]
    scripts = {path.name for path in gallery.glob("*.py")}
    assert set(re.findall(r"\((\w+\.py)\)", pages[0])) == scripts - {"build.py"}
    assert {path.name for path in tmp_path.iterdir()} | scripts == {
        path.name for path in gallery.glob("[!.]*.*")
    }
    # Scores and the sizes of pictures vary with the libraries and fonts that are installed.
    built, kept = (re.sub(r'(?s)```text.*?```|width="\d+"', "", page) for page in pages)
    assert built == kept


def test_work_on_a_dict_imports_no_heavy_library():
    script = (
        "import sys, treekit as tk, treekit.cli.info, treekit.cli.draw\n"
        "fish = {'a': {0: 'no', 1: 'yes'}}\n"
        "tk.depth(fish), tk.classify(fish, {'a': 1}), tk.predict(fish, {'a': [0, 1]})\n"
        "tk.loads(tk.dumps(fish)), tk.draw(fish).to_svg()\n"
        "print({'sklearn', 'matplotlib', 'networkx', 'pandas', 'llvmlite'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_every_public_name_is_there():
    assert sorted(" ".join(tk._HOMES.values()).split()) == sorted(tk.__all__)
    assert all(getattr(tk, name).__name__ == name for name in tk.__all__)
    assert set(tk.__all__) <= set(dir(tk))
    assert not hasattr(tk, "walk_tree")
