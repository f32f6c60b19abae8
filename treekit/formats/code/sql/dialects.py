"""What differs between the SQL engines. In a pattern, `{0}` is a column unless said otherwise."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from treekit.errors import TreekitError, show

#: The characters that Python strips, as ranges of code points.
_SPACES = [(9, 13), (28, 32), (0x85, 0x85), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A)]
_SPACES += [(0x2028, 0x2029), (0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000)]
_EACH_SPACE = ", ".join(str(code) for low, high in _SPACES for code in range(low, high + 1))
_SPACE_RANGES = "".join(rf"\\u{low:04x}-\\u{high:04x}" for low, high in _SPACES)
_NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
_UNPRINTED = r"\x00-\x1f\x7f\x85\u2028\u2029\ufeff"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """One engine's literals, patterns and limits."""

    title: str
    quote: str
    #: Two names are one column if this makes them equal.
    fold: Callable[[str], object]
    text: Callable[[str], str]
    #: Writes a threshold. `double` and `single` turn that into a value of their type.
    number: Callable[[float], str]
    double: str = "{}"
    single: str
    #: Rounds a number to the nearest float32, and gives that as a float64.
    rounded: str
    #: Holds labels of different types, for an engine whose CASE has one type.
    variant: str | None
    array: str

    #: A column as a float64, or NULL if it is missing. Where there is `is_nan`, it may be NaN.
    as_number: str
    is_nan: str | None
    #: A column holds something that is neither a number nor missing. Without it, the cast raises.
    is_not_number: str | None
    #: A column as text that equals only itself, whatever the column's collation.
    as_text: str
    is_text: str
    #: Of text: it is all spaces.
    is_blank: str
    #: A column of any type as the number that it is or spells, or else NULL.
    spelled_number: str
    is_not_true: str = "({}) IS NOT TRUE"
    #: Tests a value `{0}` against a long list `{1}`.
    in_long_list: str = "{} IN ({})"

    #: Gives `{body}` an `{array}` as `{name}`. An engine without it uses a subquery.
    let: str | None = None
    first_index: int = 1
    #: Adds `{terms}` to `{start}` in order, each by `{step}`, if there are over `longest_sum`.
    fold_sum: str | None
    longest_sum: int
    extremes: tuple[str, str] = ("least", "greatest")
    deepest_case: int = 32
    #: Goes around an expression with many tests.
    around_large: str = "{0}"
    most_forks: int

    def array_of(self, values: Iterable[str]) -> str:
        """Write an array with one value to a line."""
        return self.array.format(",\n".join(values))

    def with_array(self, array: str, name: str, body: str) -> str:
        """Write `body`, in which an array has a name. The engine must have `let`."""
        assert self.let
        return self.let.format(array=array, name=name, body=body)


def _exponent(number: float) -> str:
    """Write a number so that it is read as a float, not as a decimal."""
    if math.isinf(number):
        return f"CAST('{'-' * (number < 0)}Infinity' AS DOUBLE)"
    text = repr(number)
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


def _sqlite_number(number: float) -> str:
    """Older SQLite misreads some shortest spellings, and numbers close to the smallest."""
    if (number * 1024).is_integer() and abs(number) < 1e5:
        return repr(number)
    if math.isinf(number):
        return f"{'-' * (number < 0)}9e999"
    if abs(number) < 1e-250:
        return f"({number * 2.0**400:.16e} * {2.0**-400:.16e})"
    return f"{number:.16e}"


def _postgresql_number(number: float) -> str:
    return f"'{number}'::float8" if math.isinf(number) else repr(number)


def _standard_text(text: str, function: str) -> str:
    """Quote text. A file's reader may change a carriage return, and a NUL ends a statement."""
    quoted = "'{}'".format(text.replace("'", "''"))
    parted = re.sub("[\0\r]", lambda found: f"' || {function}({ord(found[0])}) || '", quoted)
    return quoted if parted == quoted else f"({parted})"


def _escaped(text: str, characters: str) -> str:
    return re.sub(f"[{characters}{_UNPRINTED}]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _postgresql_text(text: str) -> str:
    if "\0" in text:
        raise TreekitError(
            f"{show(text)} has a NUL character, which PostgreSQL cannot hold. Rename it, or write "
            "the model as Python."
        )
    # An E string means the same whatever standard_conforming_strings says.
    escaped = _escaped(text, r"\\")
    return "{}'{}'".format("E" * (escaped != text), escaped.replace("'", "''"))


def _spark_text(text: str) -> str:
    # Spark puts settings and environment variables in place of ${...}, even inside quotes.
    return "'{}'".format(_escaped(text, r"\\'").replace("${", r"\u0024{"))


def _ascii_lower(name: str) -> bytes:
    return name.encode().lower()


DIALECTS = {
    "sqlite": Dialect(
        title="SQLite",
        quote="`",  # In double quotes, a name that is no column would be read as text.
        fold=_ascii_lower,
        text=lambda text: _standard_text(text, "char"),
        number=_sqlite_number,
        single="{}",
        # Veltkamp's splitting, which also takes a tie to the even neighbour.
        rounded="(({0}) * 536870913 - (({0}) * 536870913 - ({0})))",
        variant=None,
        array="json_array({})",
        as_number="nullif({0}, '') + 0",
        is_nan=None,
        is_not_number="{0} > '' AND {0} <> CAST({0} AS NUMERIC)",
        as_text="CAST({0} AS TEXT) COLLATE BINARY",
        is_text="typeof({0}) = 'text'",
        is_blank=f"trim({{}}, char({_EACH_SPACE})) = ''",
        spelled_number="CASE WHEN {0} = CAST({0} AS NUMERIC) THEN {0} + 0 END",
        is_not_true="({}) IS NOT 1",  # A column called "true" would take the place of TRUE.
        fold_sum=None,
        longest_sum=200,
        extremes=("min", "max"),
        deepest_case=9,  # Older versions parse 18 levels, and the user's query needs some.
        most_forks=1_000_000,
    ),
    "duckdb": Dialect(
        title="DuckDB",
        quote='"',
        fold=_ascii_lower,
        text=lambda text: _standard_text(text, "chr"),
        number=_exponent,
        single="({})::FLOAT",
        rounded="({})::FLOAT::DOUBLE",
        variant="CAST({} AS VARIANT)",
        array="[{}]",
        as_number="TRY_CAST({0} AS DOUBLE)",
        is_nan="isnan(TRY_CAST({0} AS DOUBLE))",
        is_not_number=(
            "typeof({0}) <> 'DOUBLE' AND TRY_CAST({0} AS DOUBLE) IS NULL AND "
            "trim({0}::VARCHAR) <> ''"
        ),
        as_text='{0}::VARCHAR COLLATE "binary"',
        is_text="typeof({0}) SIMILAR TO 'VARCHAR.*|ENUM(?s:.*)'",
        is_blank=r"{} SIMILAR TO '[\t-\r\x1c- \x85\pZ]*'",
        spelled_number="TRY_CAST({0} AS DOUBLE)",
        in_long_list="list_contains([{1}], {0})",  # A long IN would become a join.
        let="list_transform([{array}], lambda {name}: {body})[1]",
        fold_sum="list_reduce([{start},\n{terms}], lambda {name}, {name}t: {step})",
        longest_sum=32,
        most_forks=300_000,
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        quote='"',
        fold=lambda name: name.encode()[:63].decode(errors="ignore"),
        text=_postgresql_text,
        number=_postgresql_number,
        double="{}::float8",
        single="{}::real",
        rounded="({})::real::float8",
        variant="to_jsonb({})",
        array="ARRAY[{}]",
        as_number="{0}::float8",
        is_nan="{0}::float8 = 'NaN'",
        is_not_number=None,
        as_text='{0}::text COLLATE "C"',
        is_text=(
            "pg_typeof({0}) <> ALL ('{{int2,int4,int8,numeric,float4,float8,bool}}'::regtype[])"
        ),
        is_blank=f"{{}} ~ E'^[{_SPACE_RANGES}]*$'",
        spelled_number=(
            "CASE WHEN pg_typeof({0}) = 'real'::regtype THEN {0}::text::real::float8 "
            f"WHEN {{0}}::text COLLATE \"C\" ~ '{_NUMBER}' THEN {{0}}::text::float8 "
            "WHEN pg_typeof({0}) = 'bool'::regtype THEN {0}::text::bool::int END"
        ),
        fold_sum=(
            "(SELECT nullif(sum(coalesce({name}, 'NaN')), 'NaN') "
            "FROM unnest(ARRAY[{start},\n{terms}]) AS {name})"
        ),
        longest_sum=1000,
        most_forks=500_000,
    ),
    "spark": Dialect(
        title="Spark",
        quote="`",
        fold=str.lower,
        text=_spark_text,
        number=_exponent,
        single="float({})",
        rounded="double(float({}))",
        variant="CAST({} AS VARIANT)",
        array="array({})",
        as_number="TRY_CAST({0} AS DOUBLE)",
        is_nan="isnan(TRY_CAST({0} AS DOUBLE))",
        is_not_number=(
            "typeof({0}) <> 'double' AND TRY_CAST({0} AS DOUBLE) IS NULL AND "
            "trim(string({0})) <> ''"
        ),
        as_text="string({0})",
        is_text="typeof({0}) LIKE 'string%'",
        is_blank=r"{} RLIKE '^[\\t-\\r\\x1c- \\x85\\pZ]*$'",
        spelled_number="TRY_CAST({0} AS DOUBLE)",
        let="transform(array({array}), {name} -> {body})[0]",
        first_index=0,
        fold_sum="aggregate(array({terms}), {start}, ({name}, {name}t) -> {step})",
        longest_sum=32,
        # Spark does not compile what is inside this, which would take minutes or all its memory.
        around_large="zip_with(array(0), array(0), ({1}u, {1}v) -> {0})[0]",
        most_forks=1_000_000,
    ),
}
