import json
import os
import sqlite3
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

import treekit as tk
from tests.formats.code import engines
from tests.formats.code.cases import NAN, Case, all_cases, crossed, steps
from tests.trees import FISH, PETALS, chain, dicts, samples
from treekit.formats.code.sql.dialects import DIALECTS
from treekit.formats.code.sql.lookups import Lookups
from treekit.model.parts import Output
from treekit.model.tree import Tree

#: Spark is slow to plan, so it runs the others only when more examples are asked for.
FOR_SPARK = [
    "double",
    "real",
    "decimal",
    "large integer",
    "float32 source, real",
    "two labels",
    "mixed categories, text",
    "mixed categories, floats",
    "awkward text",
    "mixed labels",
    "lone number",
    "chain",
    "forest's pipeline",
    "forest without routes",
    "float32 sums",
    "XGBoost, 3 classes",
]


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def engine(request, program):
    """A dialect's name, and a function that runs it."""
    name = request.param
    needs = [program(engines.postgresql_program())] if name == "postgresql" else []
    with getattr(engines, name)(*needs) as run:
        yield name, run


def check(engine, case, name=""):
    dialect, run = engine
    answers = run(tk.dumps(case.model, "sql", dialect=dialect, **case.options), case.table)
    if dialect == "sqlite":
        if len(case.model.outputs) > 1 and "output" not in case.options:
            answers = [answer and json.loads(answer) for answer in answers]
        if answers == [list(own) if type(own) is tuple else own for own in case.answers()]:
            return  # Equal, though SQLite has 1 and 0 for True and False.
    case.check(answers, name)


def test_answers_are_treekits(engine):
    for name, case in all_cases().items():
        check(engine, case, name)


@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("as_arrays", [False, True])
def test_answers_in_spark(program, monkeypatch, as_arrays):
    program("java")
    if as_arrays:
        monkeypatch.setattr("treekit.formats.code.sql._lookups", lambda *parts: Lookups(*parts[:2]))
    cases = all_cases()
    names = list(cases) if "TREEKIT_EXAMPLES" in os.environ else FOR_SPARK
    jobs = [
        (tk.dumps(case.model, "sql", dialect="spark", **case.options), case.table)
        for case in map(cases.get, names)
    ]
    with engines.spark_session() as (session, folder):
        for name, answers in zip(names, engines.in_spark(session, folder, jobs), strict=True):
            cases[name].check(answers, name)
        # A whole statement, unlike an expression, has ${...} replaced.
        label = tk.dumps(tk.loads("'${env:HOME}'"), "sql", dialect="spark")
        assert session.sql(f"SELECT {label}").first()[0] == "${env:HOME}"


@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_fully_grown_forest_in_spark(program):
    program("java")
    random = np.random.default_rng(0)
    rows = np.where(random.random((1600, 4)) < 0.05, np.nan, random.normal(size=(1600, 4)))
    model = RandomForestClassifier(random_state=0).fit(rows[:1500], random.integers(0, 3, 1500))
    assert tk.leaf_count(model) > 40_000
    table = pa.table({f"x{at}": column for at, column in enumerate(rows[1500:].T)})
    with engines.spark_session() as (session, folder):
        jobs = [(tk.dumps(model, "sql", dialect="spark"), table)]
        assert engines.in_spark(session, folder, jobs) == [model.predict(rows[1500:]).tolist()]


@given(dicts(["a", "b", "colour", "size"], answers=st.sampled_from(["yes", "no", "也许"])))
def test_any_tree(engine, tree):
    rows = [
        {**row, "mixed": None, "size": 9 if row["size"] == "new" else row["size"]}
        for row in samples()
    ]
    table = pa.Table.from_pylist(rows).drop_columns("mixed")
    check(engine, Case(tk.load(tree), table))


def test_a_deep_chain_runs_and_its_text_is_linear(engine):
    short, long = (tk.load(chain(depth), class_names={"end": 3}) for depth in (2100, 4200))
    sizes = [len(tk.dumps(tree, "sql", dialect=engine[0])) for tree in (short, long)]
    assert sizes[1] < 2.1 * sizes[0]
    check(engine, Case(long, crossed(x0=[1.0, 3999.0, 5e3], x1=[3000.5, 5e3, None])))


def test_a_full_tree_too_deep_to_nest_runs_inside_subqueries():
    depth, parent, upper = 12, [], []
    pending = [(-1, 0, 2**depth, NAN)]
    kinds, answers = [], []
    while pending:
        above, low, high, cut = pending.pop()
        if high - low > 1:
            middle = (low + high) // 2
            pending += [(len(parent), middle, high, np.inf), (len(parent), low, middle, middle)]
        parent.append(above), upper.append(cut), kinds.append(high - low > 1), answers.append([low])
    tree = Tree(
        features=steps([0]).features,
        parent=parent,
        kind=kinds,
        feature=np.array(kinds) - 1,
        upper=upper,
        closed=np.isinf(upper),
        answer=answers,
    )
    expression = tk.dumps(tree, "sql")
    assert max(len(line) - len(line.lstrip()) for line in expression.splitlines()) == 18
    with engines.sqlite() as run:
        answers = run(
            f"(SELECT (SELECT {expression}))", pa.table({"v": [*range(0, 2**depth, 3), None]})
        )
    assert answers == [*range(0, 2**depth, 3), None]


@pytest.mark.parametrize(("float32", "rounds"), [(True, 40), (False, 2), (False, 201)])
def test_sqlite_parses_the_deepest_nesting_inside_a_query(float32, rounds):
    tree = {"w": {(1, "1", "a"): 0.5, None: 1.5, "<other>": 2.5}}
    for level in range(5):
        tree = {
            "w": {
                2: {"v": {"<= 0.1 or (2, 3] or missing": tree, "(0.1, 2] or > 3": level + 0.5}},
                "<other>": 0.25,
            }
        }
    tree = tk.load({"w": {("2", None): tree, "b": 0.5}})
    forest = tk.Forest(
        features=tree.features,
        outputs=(Output(("p", "q")),),
        trees=[tree] * 2 * rounds,
        combine="sum",
        base=(0.5, 0.25),
        groups=(0, 1) * rounds,
        link="softmax",
        ties="rounded",
        float32_sums=float32,
    )
    case = Case(forest, crossed(v=[0.0, 1.0], w=["2", "b", "c"]))
    with engines.sqlite() as run:
        case.check(run(f"(SELECT (SELECT {tk.dumps(forest, 'sql')}))", case.table))


@pytest.mark.parametrize("float32", [False, True])
def test_a_thousand_trees_add_up_in_order(engine, float32):
    stumps = [
        tk.load({"v": {"<= 1": 0.1 * at + 0.01, "> 1": {"v": {"<= 2": -1 / at, "> 2": 0.5}}}})
        for at in range(1, 8)
    ]
    forest = tk.Forest(
        features=stumps[0].features,
        trees=stumps * 150,
        combine="sum",
        base=(0.5,),
        groups=(0,) * 1050,
        float32_sums=float32,
    )
    check(engine, Case(forest, pa.table({"v": [1.0, 2.0, 3.0, None]})))


def test_sqlite_rounds_as_float32_does():
    random = np.random.default_rng(0)
    singles = (random.normal(size=3000) * 10.0 ** random.integers(-30, 30, 3000)).astype(np.float32)
    ties = singles.astype(float) + np.spacing(singles).astype(float) / 2
    numbers = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    with engines.sqlite() as run:
        rounded = run(DIALECTS["sqlite"].rounded.format("v"), pa.table({"v": numbers}))
    assert rounded == numbers.astype(np.float32).tolist()


def test_long_decimals_are_read_as_the_nearest_float(engine):
    cuts = np.sort(np.random.default_rng(0).random(100) * 10).tolist()
    column = pa.array([Decimal(repr(cut)) for cut in cuts], pa.decimal128(38, 20))
    check(engine, Case(steps(cuts), pa.table({"v": column})))


def test_text_in_a_column_of_numbers_is_never_zero(engine):
    tree = tk.load({"v": {"<= 1": "low", "> 1": "high", None: "gap"}})
    case = Case(tree, pa.table({"v": ["0.5", "1.5", "", "abc", "1x"]}))
    if engine[0] != "postgresql":
        return check(engine, case)
    with pytest.raises(Exception, match="invalid input syntax"):
        return check(engine, case)


@pytest.mark.parametrize(
    ("tree", "columns"), [(FISH, ["flippers"]), (PETALS, ["x1", "x2", "x3", "x4"])]
)
def test_a_table_without_the_columns_is_an_error(engine, tree, columns):
    with pytest.raises(Exception, match=r"no surfacing|x0"):
        check(engine, Case(tk.load(tree), pa.table({name: [1] for name in columns})))


def test_the_expressions_own_names_hide_no_column(engine):
    case = all_cases()["XGBoost, 3 classes"]
    names = ["_a", "_c0", "_s0", "named"]
    check(engine, Case(tk.load(case.model, feature_names=names), case.table.rename_columns(names)))


@pytest.mark.parametrize("name", ["awkward text", "mixed categories, text", "XGBoost, 3 classes"])
def test_a_collation_that_ignores_letter_case_changes_no_answer(engine, name):
    dialect, run = engine
    case = all_cases()[name]
    rows = case.table.to_pylist()
    rows += [{k: v.swapcase() if type(v) is str else v for k, v in row.items()} for row in rows]
    case = case._replace(table=pa.Table.from_pylist(rows))
    case.check(run(tk.dumps(case.model, "sql", dialect=dialect), case.table, any_case=True))


def test_sqlite_ignores_a_columns_collation_and_a_column_called_true():
    tree = tk.load({"c": {"a": {"v": {"<= 1 or missing": "low", "> 1": "high"}}}})
    connection = sqlite3.connect(":memory:")
    connection.execute('CREATE TABLE t (c TEXT COLLATE NOCASE, v, "true")')
    connection.execute("INSERT INTO t VALUES ('a', 2, 0), ('A', 2, 0)")
    answers = connection.execute(f"SELECT {tk.dumps(tree, 'sql')} FROM t").fetchall()
    connection.close()
    assert answers == [("high",), (None,)]


@pytest.mark.parametrize(
    ("tree", "dialect", "message"),
    [
        ({"a": {0: "x", 1: {"A": {0: "x"}}}}, "duckdb", "takes 'a' and 'A' for one column"),
        ({"天" * 22: {0: "x", 1: {"天" * 23: {0: "x"}}}}, "postgres", "for one column"),
        ({"${a}": {0: "x"}}, "Spark", "cannot name a column in Spark"),
        ({"a": {0: "x\0"}}, "postgresql", "NUL character"),
        ({"a": {0: True, 1: 1}}, "sqlite", "cannot tell the label True from 1"),
        ({"a": {0: 2**70}}, "duckdb", "64-bit integer"),
        (FISH, "oracle", "dialect cannot be 'oracle'. Choose from 'sqlite'"),
    ],
)
def test_what_an_engine_cannot_express_is_refused(tree, dialect, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.dumps(tree, "sql", dialect=dialect)


def test_a_model_past_an_engines_limit_is_refused():
    tree = tk.load(chain(1000))
    copies = DIALECTS["duckdb"].most_forks // 1000 + 1
    forest = tk.Forest(
        features=tree.features, order=tree.order, outputs=tree.outputs, trees=[tree] * copies
    )
    with pytest.raises(tk.TreekitError, match=r"limit for DuckDB is .* Python or JavaScript"):
        tk.dumps(forest, "sql", dialect="duckdb")
    with pytest.raises(tk.TreekitError, match=r"tests of categories, and the limit for Spark"):
        tk.dumps({"code": {f"c{at}": at % 3 for at in range(31_000)}}, "sql", dialect="spark")
