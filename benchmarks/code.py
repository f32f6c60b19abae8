"""Time writing SQL, Python and JavaScript, and running what was written."""

import json
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import Any

import duckdb
import lightgbm
import m2cgen
import orbital
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from benchmarks.timing import compare
from benchmarks.trees import case

_TRAINING_ROWS = 20_000
_PYTHON_ROWS = 2_000
_NODE_ROWS = 50_000
_SQL_ROWS = {"duckdb": 500_000, "sqlite": 20_000}
#: It has no LightGBM, and takes most of a minute to write the random forest.
_NOT_FOR_ORBITAL = ("LightGBM", "random")
# Each line of input names a job, which runs over all rows.
_NODE = """
const read = (name) => require("fs").readFileSync(`${process.argv[1]}/${name}`, "utf8");
const { rows, names, classifies, named } = JSON.parse(read("rows.json"));
const ours = new Function(`${read("ours.js")}; return predict;`)();
const score = new Function(`${read("theirs.js")}; return score;`)();
const lists = rows.map((row) => names.map((name) => row[name]));
function label(scores) {
  if (!classifies) return scores;
  let best = 0;
  for (let at = 1; at < scores.length; at++) if (scores[at] > scores[best]) best = at;
  return best;
}
const given = named ? rows : lists;
const jobs = {
  ours: () => { let sum = 0; for (const row of given) sum += ours(row); return sum; },
  theirs: () => { let sum = 0; for (const list of lists) sum += label(score(list)); return sum; },
};
require("readline").createInterface(process.stdin).on("line", (job) => console.log(jobs[job]()));
"""


@cache
def _rows() -> pd.DataFrame:
    rows = case("mixed", 16).rows[: _TRAINING_ROWS + max(_SQL_ROWS.values())]
    return pd.DataFrame(rows.astype(float)).add_prefix("f")


@cache
def _models() -> dict[str, Any]:
    sys.setrecursionlimit(20_000)  # The peers recurse.
    x = _rows()[-_TRAINING_ROWS:]
    y = case("mixed", None).estimator.predict(x.to_numpy())
    models = {
        "16 leaves": DecisionTreeClassifier(max_leaf_nodes=16),
        "2,048 leaves": DecisionTreeClassifier(max_leaf_nodes=2048),
        "random forest, 100 trees of depth 6": RandomForestClassifier(100, max_depth=6),
        "boosting, 100 trees of depth 3": GradientBoostingRegressor(max_features=4),
        "LightGBM, 100 trees of 31 leaves": lightgbm.LGBMRegressor(verbose=-1),
    }
    return {name: model.set_params(random_state=0).fit(x, y) for name, model in models.items()}


def _orbital(model: Any, dialect: str) -> str:
    types = {name: orbital.types.DoubleColumnType() for name in _rows()}
    parsed = orbital.parse_pipeline(make_pipeline(model), features=types)
    wanted = "output_label" if hasattr(model, "classes_") else "variable"
    return f"SELECT {wanted} FROM ({orbital.export_sql('samples', parsed, dialect)})"


def _without(*words: str) -> Iterator[tuple[str, Any]]:
    """Leave out some models. m2cgen lacks scikit-learn's boosting."""
    return (
        (name, model)
        for name, model in _models().items()
        if not any(word in name for word in words)
    )


def _runnable() -> Iterator[tuple[str, Any]]:
    """Each lone tree comes again as if fitted on an array, so that its code takes a list."""
    for name, model in _without("boosting"):
        yield name, model
        if isinstance(model, DecisionTreeClassifier):
            unnamed = copy(model)
            del unnamed.feature_names_in_
            yield f"{name}, a list", unnamed


def code_writing() -> None:
    """From the estimator to text."""
    peers = {"Python": m2cgen.export_to_python, "JavaScript": m2cgen.export_to_javascript}
    for language, export in peers.items():
        for name, model in _without("boosting"):
            ours = partial(tk.dumps, model, language.lower())
            compare(f"Write {language}", name, ours, {"m2cgen": partial(export, model)})
    for name, model in _without(*_NOT_FOR_ORBITAL):
        ours = partial(tk.dumps, model, "sql", dialect="duckdb")
        compare("Write SQL", name, ours, {"orbital": partial(_orbital, model, "duckdb")})


def _python_jobs(model: Any) -> tuple[Any, dict[str, Any]]:
    scope: dict[str, Any] = {}
    exec(tk.dumps(model, "python") + m2cgen.export_to_python(model), scope)
    predict, score, names = scope["predict"], scope["score"], list(_rows())
    records = _rows()[:_PYTHON_ROWS].to_dict("records")
    lists = [[row[name] for name in names] for row in records]

    def label(values: list[float]) -> int:
        scores = score(values)
        return scores.index(max(scores))

    answer = label if hasattr(model, "classes_") else score
    given = records if hasattr(model, "feature_names_in_") else lists
    return lambda: list(map(predict, given)), {"m2cgen": lambda: list(map(answer, lists))}


def python_running() -> None:
    """One row to its answer. treekit's code takes a dict, and m2cgen's a ready list."""
    for name, model in _runnable():
        compare("Written Python, one row", name, *_python_jobs(model), calls=_PYTHON_ROWS)


def _ask(process: Any, job: str) -> None:
    print(job, file=process.stdin, flush=True)
    assert process.stdout.readline()


def javascript_running() -> None:
    """One row to its answer in Node.js. treekit's code takes an object, and m2cgen's a list."""
    rows = _rows()[:_NODE_ROWS].to_dict("records")
    for name, model in _runnable():
        given = {"rows": rows, "names": list(_rows()), "classifies": hasattr(model, "classes_")}
        given["named"] = hasattr(model, "feature_names_in_")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "rows.json").write_text(json.dumps(given))
            Path(folder, "theirs.js").write_text(m2cgen.export_to_javascript(model))
            tk.save(model, Path(folder, "ours.js"))
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen(["node", "-e", _NODE, folder], **pipes) as node:
                ours, peer = partial(_ask, node, "ours"), {"m2cgen": partial(_ask, node, "theirs")}
                compare("Written JavaScript, one row", name, ours, peer, calls=_NODE_ROWS)


def sql_running() -> None:
    """A whole query, which sums the answers."""
    connections: dict[str, Any] = {"duckdb": duckdb.connect(), "sqlite": sqlite3.connect("")}
    connections["duckdb"].execute("SET enable_progress_bar = false")
    connections["duckdb"].from_df(_rows()[: _SQL_ROWS["duckdb"]]).create("samples")
    _rows()[: _SQL_ROWS["sqlite"]].to_sql("samples", connections["sqlite"])

    def run(dialect: str, query: str) -> Any:
        total = f"WITH answers(answer) AS ({query}) SELECT sum(answer) FROM answers"
        return connections[dialect].execute(total).fetchall()

    for name, model in _without(*_NOT_FOR_ORBITAL):
        for dialect, rows in _SQL_ROWS.items():
            query = f"SELECT {tk.dumps(model, 'sql', dialect=dialect)} FROM samples"
            work, peer = (
                f"{dialect}, {rows:,} rows",
                partial(run, dialect, _orbital(model, dialect)),
            )
            try:
                peer()
            except sqlite3.OperationalError as error:
                print(f"| {work} | {name} | | orbital: {error} | |")
                continue
            compare(work, name, partial(run, dialect, query), {"orbital": peer})
