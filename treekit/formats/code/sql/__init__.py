"""A tree or a forest as one SQL expression over a table's columns."""

from treekit.collector import collection_paused
from treekit.errors import TreekitError, check_choice
from treekit.formats.code.recipe import Recipe
from treekit.formats.code.sql.answers import Answers
from treekit.formats.code.sql.cases import tree_case
from treekit.formats.code.sql.columns import Columns
from treekit.formats.code.sql.dialects import DIALECTS, Dialect
from treekit.formats.code.sql.forests import ForestWriter, adds_arrays, subquery
from treekit.formats.code.sql.lookups import Lookups
from treekit.model.forest import Model
from treekit.model.values import Label

#: Spark gets CASE for a model this small, or with more inputs than this for each fork.
_FEW_FORKS, _INPUTS_A_FORK = 200, 0.2
#: Of written tests: more are slow for an engine to compile, and more still for Spark to plan.
_MANY_TESTS, _MOST_SPARK_TESTS = 1000, 30_000
_WAY_OUT = "Write the model as Python or JavaScript, which have no limit."
_OTHER_NAMES = {"postgres": "postgresql", "sqlite3": "sqlite", "pyspark": "spark"}


@collection_paused()
def write(
    model: Model,
    *,
    dialect: str = "sqlite",
    output: int | None = None,
    probability: Label | None = None,
) -> str:
    """Return an expression that gives each row's answer, or NULL where it has none.

    >>> import treekit
    >>> print(write(treekit.load({"wind": {"weak": "play", "strong": "rest"}}), dialect="duckdb"))
    CASE
      WHEN "wind"::VARCHAR COLLATE "binary" = 'weak' THEN 'play'
      WHEN "wind"::VARCHAR COLLATE "binary" = 'strong' THEN 'rest'
      ELSE NULL
    END
    """
    engine = _find_dialect(dialect)
    recipe = Recipe(model, output, probability)
    columns = Columns(recipe, engine)
    forks = _checked_size(recipe, engine)
    lookups = _lookups(recipe, columns, forks) if engine.title == "Spark" else None
    if recipe.sums:
        value = _unless(
            ForestWriter(recipe, recipe.sums, engine, columns, lookups).value(), columns
        )
    elif lookups:
        value = _unless(lookups.tree(Answers(recipe.labels(), engine)), columns)
    else:
        value = _tree(recipe, engine, columns)
    value = lookups.around(value) if lookups else value
    if (len(lookups.inputs) if lookups else forks) > _MANY_TESTS:
        value = engine.around_large.format(value, columns.prefix)
    return subquery(value, columns.shared.items(), engine)


def _lookups(recipe: Recipe, columns: Columns, forks: int) -> Lookups | None:
    """Return the writer of arrays for a model that Spark would be slower with as CASE."""
    if forks <= _FEW_FORKS:
        return None
    lookups = Lookups(recipe, columns)
    # A row meets few of a CASE's tests, but all the inputs.
    if forks <= _MOST_SPARK_TESTS and len(lookups.inputs) > forks * _INPUTS_A_FORK:
        return None
    if len(lookups.inputs) > _MOST_SPARK_TESTS:
        raise TreekitError(
            f"the SQL would hold {len(lookups.inputs):,} features and distinct tests of "
            f"categories, and the limit for Spark is {_MOST_SPARK_TESTS:,}. {_WAY_OUT}"
        )
    return lookups


def _unless(value: str, columns: Columns) -> str:
    """Make a value NULL in the rows that are refused whatever their path."""
    cases = "".join(f"  WHEN {text} THEN NULL\n" for text in columns.refusals())
    return f"CASE\n{cases}  ELSE {value}\nEND" if cases else f"({value})"


def _find_dialect(name: str) -> Dialect:
    if isinstance(name, str):
        name = _OTHER_NAMES.get(name.lower(), name.lower())
    check_choice("dialect", name, DIALECTS)
    return DIALECTS[name]


def _checked_size(recipe: Recipe, dialect: Dialect) -> int:
    forks, sums = sum(map(len, recipe.plans)), recipe.sums
    if sums and not adds_arrays(sums, dialect):
        forks *= len(sums.terms[0])
    if forks > dialect.most_forks:
        raise TreekitError(
            f"the SQL would hold {forks:,} tests, and the limit for {dialect.title} is "
            f"{dialect.most_forks:,}. {_WAY_OUT}"
        )
    return forks


def _tree(recipe: Recipe, dialect: Dialect, columns: Columns) -> str:
    answers, outputs = Answers(recipe.labels(), dialect), recipe.answers()

    def answer(node: int) -> str:
        return answers.together([answers.value(each[node]) for each in outputs])

    return tree_case(
        recipe.plans[0], columns, answer, dialect.deepest_case, refusals=columns.refusals()
    )
