import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import FISH, chain
from treekit.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")
COMMAND = [sys.executable, "-m", "treekit"]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_help_gives_an_example(name):
    assert f"treekit {name} " in main.get_command(None, name).epilog


@pytest.mark.parametrize("arguments", [["convert"], ["classify", "rows.csv"]])
def test_a_closed_pipe_ends_quietly(tmp_path, arguments):
    tk.save(chain(3000), tmp_path / "tree.json")
    (tmp_path / "rows.csv").write_text("x0,x1\n" + "1,2\n" * 50_000)
    reading, writing = os.pipe()
    os.close(reading)
    line = [*COMMAND, arguments[0], "tree.json", *arguments[1:]]
    done = subprocess.run(line, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_full_disk_gets_one_message(tmp_path):
    tk.save(FISH, tmp_path / "tree.json")
    with open("/dev/full", "wb") as full:
        line = [*COMMAND, "convert", tmp_path / "tree.json"]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr == "Error: No space left on device. Check where the output goes.\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_a_save_leaves_the_old_file(tmp_path, number):
    tk.save(FISH, tmp_path / "tree.json")
    (tmp_path / "old.csv").write_text("old")
    with subprocess.Popen(
        [*COMMAND, "classify", "tree.json", "-", "-o", "old.csv"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so the command has begun to read when this returns.
        process.stdin.write(b"no surfacing,flippers\n" + b"1,1\n" * 50_000)
        process.stdin.flush()
        while len(os.listdir(tmp_path)) < 3:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.communicate(timeout=60)[1] == b""
        assert process.returncode in (128 + number, -number)
    assert (tmp_path / "old.csv").read_text() == "old"
    assert len(os.listdir(tmp_path)) == 2 + (number == signal.SIGKILL)


def test_ctrl_c_during_the_imports_ends_quietly():
    script = (
        "import os, signal, sys\n"
        "def press(event, given):\n"
        "    if event == 'import' and given[0] in ('click', 'numpy'):\n"
        "        os.kill(os.getpid(), signal.SIGINT)\n"
        "sys.addaudithook(press)\n"
        "from treekit.__main__ import run\n"
        "run()"
    )
    done = subprocess.run([sys.executable, "-c", script, "info", "-"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize(
    "line",
    ["classify tree.json rows.csv", "grow rows.csv -a cart", "report tree.json --data rows.csv"],
)
def test_a_command_needs_neither_pandas_nor_pydantic(tmp_path, line):
    tk.save(FISH, tmp_path / "tree.json")
    (tmp_path / "rows.csv").write_text("no surfacing,flippers,fish\n1,1,yes\n0,1,no\n")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "yes" in done.stdout
    assert "pandas.core" not in done.stderr
    assert "pydantic" not in done.stderr


def test_periods_in_parquet(tmp_path):
    tk.save({"month": {"2026-01": "cold", "2026-02": "wet"}}, tmp_path / "tree.json")
    months = pd.period_range("2026-01", periods=2, freq="M", name="month")
    pd.DataFrame({"n": [1, 2]}, months).to_parquet(tmp_path / "rows.parquet")
    line = [*COMMAND, "classify", "tree.json", "rows.parquet"]
    written = subprocess.check_output(line, cwd=tmp_path, text=True)
    assert written == "n,month,prediction\n1,2026-01,cold\n2,2026-02,wet\n"


def test_a_saved_pipeline_that_uses_pandas(tmp_path):
    rows = pd.DataFrame({"age": [20.0, 60.0], "town": ["a", "b"]})
    encoder = OneHotEncoder(sparse_output=False)
    steps = make_column_transformer((encoder, ["town"]), (StandardScaler(), ["age"]))
    model = make_pipeline(steps, DecisionTreeClassifier()).set_output(transform="pandas")
    skops.io.dump(model.fit(rows, ["rent", "buy"]), tmp_path / "model.skops")
    line = [*COMMAND, "classify", tmp_path / "model.skops", "age=60", "town=b"]
    assert subprocess.check_output(line, text=True) == "buy\n"
