import os
import subprocess
import sys

import pytest

import treekit as tk
from tests.trees import FISH, WEATHER, chain


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("form", ["dict", "json"])
def test_reads_a_file_however_it_was_saved(tmp_path, encoding, form):
    path = tmp_path / "tree.txt"
    path.write_bytes(tk.dumps(WEATHER, form).replace("\n", "\r\n").encode(encoding))
    assert tk.load(path) == tk.load(WEATHER)


def test_an_encoding_can_be_named(tmp_path):
    path = tmp_path / "tree.txt"
    path.write_bytes("{'é': {0: 'ü'}}".encode("mac-roman"))
    assert tk.load(path, encoding="mac-roman").classes == ("ü",)
    with pytest.raises(tk.TreekitError, match="not utf-8 text, at the byte 0x8e after"):
        tk.load(path, encoding="utf-8")
    with pytest.raises(tk.TreekitError, match="unknown encoding: roman"):
        tk.load(path, encoding="roman")


def test_an_encoding_may_show_late():
    tree = {"area": {**{f"north {n}": "no" for n in range(20_000)}, "华东地区": "同意贷款"}}
    assert tk.loads(repr(tree).encode("gbk")) == tk.load(tree)


@pytest.mark.parametrize(
    ("declared", "saved"), [("GBK", "gbk"), ("GBK", "utf-8"), ("UTF-16", "utf-8")]
)
def test_xml_is_read_as_it_was_saved_whatever_it_declares(declared, saved):
    tree = tk.load({"a": {0: "是", 1: "no"}})
    assert tk.loads(tk.dumps(tree, "graphml").replace("utf-8", declared).encode(saved)) == tree


@pytest.mark.parametrize(
    ("answers", "encoding"),
    [
        (("是", "否"), "gbk"),
        (("男", "女"), "gbk"),
        (("低于¥100", "高于€20"), "gb18030"),
        (("①はい", "②いいえ"), "cp932"),
    ],
)
def test_a_few_short_words_tell_the_encoding(answers, encoding):
    tree = {"x": dict(enumerate(answers))}
    assert tk.loads(repr(tree).encode(encoding)) == tk.load(tree)


@pytest.mark.parametrize(
    "content",
    [
        "{'x': {0: '18–25', 1: 'Don’t know'}}".encode("cp1252"),
        "{'Größe': {0: 'Käufer'}}".encode("cp1252"),
        "{'性别': {0: '男', 1: '女'}}".encode().replace(b"1: ", b"1:\xa0"),
    ],
)
def test_other_bytes_are_refused_rather_than_garbled(content):
    with pytest.raises(tk.TreekitError, match="name its encoding"):
        tk.loads(content)


def test_ascii_is_never_taken_for_an_escape_encoding():
    assert tk.loads(b"{'a': {0: '~{<:~}', 1: '+ZeVnLIqe-'}}").classes == ("+ZeVnLIqe-", "~{<:~}")


def test_unreadable_paths_are_named(tmp_path):
    for path in (tmp_path / "absent.json", tmp_path):
        with pytest.raises(tk.TreekitError, match=f"{path.name}: cannot be read"):
            tk.load(path)
    with pytest.raises(tk.TreekitError, match="Use loads"):
        tk.load("{'a': {0: 1}}")


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.json", "wb") as stream:
        stream.truncate(2**30 + 1)
    with pytest.raises(tk.TreekitError, match="limit of 1 GiB"):
        tk.load(tmp_path / "huge.json")


def test_a_refused_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "tree.graphml"
    path.write_text("old")
    with pytest.raises(tk.TreekitError, match="XML cannot hold"):
        tk.save({"a": {0: "\x01"}}, path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["tree.graphml"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    tk.save(chain(500), tmp_path / "large.json")
    (tmp_path / "old.json").write_text("old")
    script = (
        "import resource, treekit as tk; tree = tk.load('large.json'); tk.dumps(tree)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); tk.save(tree, 'old.json')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert "old.json: cannot be written" in done.stderr
    assert (tmp_path / "old.json").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["large.json", "old.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_saving_keeps_permissions_and_links(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    tk.save(FISH, link)
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, tk.load(real)) == (0o600, tk.load(FISH))


def test_an_unknown_suffix_lists_the_known_ones(tmp_path):
    with pytest.raises(tk.TreekitError, match=r"'\.json'.*'\.svg'"):
        tk.save(FISH, tmp_path / "tree.xyz")


@pytest.mark.parametrize(
    ("start", "node"),
    [
        ('{"format": "treekit", ', '"parent":0'),
        ("<PMML>", "<Node>"),
        ("<graphml>", "<node />"),
        ('{"multigraph": false, ', '"source":0'),
        ("{", "0:1,"),
    ],
)
def test_a_text_with_too_many_nodes_is_refused_unparsed(start, node):
    with pytest.raises(tk.TreekitError, match="limit of 5,000,000"):
        tk.loads(start + node * 5_000_001)


def test_a_tree_s_own_predict_takes_a_path(tmp_path):
    (tmp_path / "rows.csv").write_text("no surfacing,flippers\n1,1\n")
    assert tk.load(FISH).predict(str(tmp_path / "rows.csv")).tolist() == ["yes"]


def test_a_table_s_encoding_leaves_the_tree_s_file_alone(tmp_path):
    tree, rows = tmp_path / "tree.json", tmp_path / "rows.csv"
    tk.save({"Größe": {"groß": "Käufer", "klein": "nein"}}, tree)
    rows.write_bytes("Größe,y\ngroß,Käufer\nklein,nein\n".encode("cp1252"))
    assert tk.predict(tree, rows, encoding="cp1252").tolist() == ["Käufer", "nein"]
    assert tk.evaluate(tree, rows, "y", encoding="cp1252").score == 1
    assert "Käufer" in tk.draw(tree, data=rows, target="y", encoding="cp1252").to_svg()
