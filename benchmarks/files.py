"""Time saving, loading and the command."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

import ml2json

import treekit as tk
from benchmarks.timing import compare
from benchmarks.trees import case


def json() -> None:
    """From the estimator to a file, and from the file to a tree."""
    for tree in (case("mixed", None), case("hastie", None)):
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = f"{folder}/ours.json", f"{folder}/theirs.json"
            peer = {"ml2json": partial(ml2json.to_json, tree.estimator, theirs)}
            compare("JSON save", tree.name, partial(tk.save, tree.estimator, ours), peer)
            peer = {"ml2json": partial(ml2json.from_json, theirs)}
            compare("JSON load", tree.name, partial(tk.load, ours), peer)


def command() -> None:
    """A whole process."""
    program = Path(sysconfig.get_path("scripts"), "treekit")
    with tempfile.TemporaryDirectory() as folder:
        # The warm-up caches bytecode for both: compiling it each time would flatter treekit.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        run = partial(subprocess.run, check=True, capture_output=True, env=environment)
        path = Path(folder, "fish.txt")
        path.write_text("{'no surfacing': {0: 'no', 1: {'flippers': {0: 'no', 1: 'yes'}}}}")
        peer = {
            "`import sklearn.tree`": partial(run, [sys.executable, "-c", "import sklearn.tree"])
        }
        for name in ("info", "draw"):
            compare(
                f"`treekit {name}`, whole process",
                "dict file, 3 leaves",
                partial(run, [program, name, path]),
                peer,
            )
