import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    "script", sorted(ROOT.glob("gallery/*.py")), ids=lambda script: script.name
)
def test_gallery_scripts_draw_their_pictures(script, tmp_path, program):
    if "graphviz" in script.read_text("utf-8"):
        program("dot")
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True, capture_output=True)
    drawn = {path.name for path in tmp_path.glob("*.png")}
    assert drawn
    assert all((script.parent / name).exists() for name in drawn)


def test_work_on_a_dict_imports_no_heavy_library():
    script = (
        "import sys, treekit as tk, treekit.cli\n"
        "fish = {'a': {0: 'no', 1: 'yes'}}\n"
        "tk.depth(fish), tk.classify(fish, {'a': 1}), tk.predict(fish, {'a': [0, 1]})\n"
        "tk.loads(tk.dumps(fish)), tk.draw(fish).to_svg()\n"
        "print({'sklearn', 'matplotlib', 'networkx', 'pandas', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
