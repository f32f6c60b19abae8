"""Conditions on the columns of a table, whose types are not known when the SQL is written."""

from collections.abc import Sequence
from typing import Any

from treekit.errors import TreekitError, show
from treekit.formats.code.conditions import LARGEST_EXACT, Alternating, Among, Compare, Condition
from treekit.formats.code.recipe import Recipe
from treekit.formats.code.spelling import Speller
from treekit.formats.code.sql.dialects import Dialect

#: SQLite takes quadratic time to prepare this many constants, unless they do not look constant.
_MANY_FORKS = 2000
_MOST_SHARED = 1000
_LONG_LIST = 4


class Columns(Speller):
    """Writes conditions that are true where they hold, and elsewhere false or NULL."""

    words = {"and": "AND", "or": "OR", True: "1 = 1", False: "1 = 0"}  # noqa: RUF012

    def __init__(self, recipe: Recipe, dialect: Dialect) -> None:
        self._recipe, self._dialect = recipe, dialect
        self._inputs = recipe.inputs()
        used = [feature for feature, _ in self._inputs]
        # Columns called x1 to x4 must not pass for the unnamed features x0 to x3.
        self._lacks_first = bool(used) and not recipe.model.is_named and used[0] != 0
        self._columns = _quoted(recipe.model.feature_names, [0] * self._lacks_first + used, dialect)
        self._numbers = {at: dialect.as_number.format(name) for at, name in self._columns.items()}
        #: The features whose integers the source rounds to floats, as a cast does.
        self._rounded = {at for at in used if recipe.model.features[at].integers}
        if dialect.title == "SQLite":  # It alone keeps an integer as it is.
            self._numbers |= {at: f"CAST({self._numbers[at]} AS REAL)" for at in self._rounded}
        forks = sum(map(len, recipe.plans))
        self._hides_constants = dialect.title == "SQLite" and forks > _MANY_FORKS
        #: The start of every name that the expression gives, which no feature's name has.
        self.prefix = "_"
        while any(name.startswith(self.prefix) for name in recipe.model.feature_names):
            self.prefix += "_"
        #: The name of each long expression that a subquery is to work out once for each row.
        self.shared: dict[str, str] = {}
        if recipe.sums and dialect.is_nan is None:  # A forest asks about each number many times.
            numeric = (feature for feature, categorical in self._inputs if not categorical)
            self._numbers |= {at: self._once(self._numbers[at]) for at in numeric}

    def refusals(self) -> list[str]:
        """Return the conditions under which a row has no answer, whatever its path."""
        pattern = self._dialect.is_not_number
        numeric = [
            self._columns[feature] for feature, categorical in self._inputs if not categorical
        ]
        found = [pattern.format(column) for column in numeric] if pattern else []
        if self._lacks_first:
            found.append(f"1 = 0 AND {self._columns[0]} IS NULL")
        return found

    def needs_integers(self, condition: Compare) -> bool:
        """Tell whether the BIGINTs that are cast to a threshold may go different ways."""
        feature, _, number = condition
        return LARGEST_EXACT <= abs(number) < 2**63 and feature not in self._rounded

    def compare(self, condition: Compare) -> str:
        """Write a comparison. Engines that have NaN put it above all numbers."""
        feature, sign, number = condition
        dialect, value = self._dialect, self._numbers[feature]
        threshold = dialect.number(number)
        if dialect.is_nan is None:
            if self._hides_constants:
                threshold = (
                    f"ifnull({threshold}, {value if self._recipe.sums else self._columns[feature]})"
                )
            return f"{value} {sign} {threshold}"
        text = f"{value} {sign} {threshold}"
        if sign[0] == ">":
            text += f" AND NOT {dialect.is_nan.format(self._columns[feature])}"
        if self.needs_integers(condition):
            whole = f"CAST({self._columns[feature]} AS BIGINT) {sign} {int(number)}"
            return f"CASE WHEN {value} = {threshold} THEN {whole} ELSE {text} END"
        return text

    def negation(self, condition: Condition) -> str:
        """Write that a condition is false or NULL."""
        if isinstance(condition, Compare) and condition.sign[0] == ">" and self._dialect.is_nan:
            return f"{self.compare(condition.opposite())} OR {self.missing(condition.feature)}"
        return self._dialect.is_not_true.format(self.condition(condition))

    def missing(self, feature: int) -> str:
        """Write that a number is NULL or NaN."""
        text, is_nan = f"{self._numbers[feature]} IS NULL", self._dialect.is_nan
        return f"{text} OR {is_nan.format(self._columns[feature])}" if is_nan else text

    def number_or_null(self, feature: int) -> str:
        """Write a number for Spark, with NULL in place of NaN."""
        return f"nanvl({self._numbers[feature]}, NULL)"

    def alternating(self, condition: Alternating) -> str:
        """Write a test for many stretches as one CASE, since a long OR nests too deep."""
        cases = (
            f"WHEN {self.compare(Compare(condition.feature, '<=', bound))} THEN {at % 2}"
            for at, bound in enumerate(condition.bounds)
        )
        return f"CASE {' '.join(cases)} END = 1"

    def among(self, condition: Among) -> str:
        """Write a test for categories."""
        feature, categories, aliases, missing = condition
        column = self._columns[feature]
        parts = []
        if texts := [self._dialect.text(value) for value in categories if isinstance(value, str)]:
            parts.append(self._listed(self._text(feature), texts))
        parts += self._numbers_among(feature, [v for v in categories if isinstance(v, int | float)])
        parts += [
            f"{self._text(feature)} IS NULL AND ({part})"
            for part in self._numbers_among(feature, aliases)
        ]
        if None in categories:
            parts.append(f"{column} IS NULL")
        if missing:
            parts.append(self._gap(feature))
        return " OR ".join(parts) or self.words[False]

    def _listed(self, value: str, literals: Sequence[str]) -> str:
        if len(literals) == 1:
            return f"{value} = {literals[0]}"
        pattern = self._dialect.in_long_list if len(literals) > _LONG_LIST else "{} IN ({})"
        return pattern.format(value, ", ".join(literals))

    def _numbers_among(self, feature: int, numbers: Sequence[Any]) -> list[str]:
        if not numbers:
            return []
        dialect, value = self._dialect, self._spelled(feature)
        small = [dialect.number(float(n)) for n in numbers if abs(n) < LARGEST_EXACT or n % 1 != 0]
        parts = [self._listed(value, small)] if small else []
        # A float cannot tell large integers apart, so those are matched by their digits.
        if large := [int(n) for n in numbers if abs(n) >= LARGEST_EXACT and n % 1 == 0]:
            text = dialect.as_text.format(self._columns[feature])
            digits = self._listed(text, [f"'{n}'" for n in large])
            parts.append(f"{value} IS NOT NULL AND {digits}")
            if floats := [dialect.number(float(n)) for n in large if float(n) == n]:
                is_float = f"({text} LIKE '%.%' OR {text} LIKE '%e%')"
                parts.append(f"{is_float} AND {self._listed(value, floats)}")
        return parts

    def _text(self, feature: int) -> str:
        """Write a column as text; as NULL if it holds a number that could pass for a category."""
        column, vocabulary = self._columns[feature], self._recipe.vocabularies[feature]
        text = self._dialect.as_text.format(column)
        if not vocabulary.spellings and not vocabulary.names_floats:
            return text
        return self._once(f"CASE WHEN {self._dialect.is_text.format(column)} THEN {text} END")

    def _spelled(self, feature: int) -> str:
        """Write a column as the number that it is or spells."""
        dialect, column = self._dialect, self._columns[feature]
        vocabulary = self._recipe.vocabularies[feature]
        text, cases = dialect.as_text.format(column), []
        if kept := vocabulary.spelled_numbers():
            cases.append(f"WHEN {self._listed(text, list(map(dialect.text, kept)))} THEN NULL")
        cases += [
            f"WHEN lower(trim({text})) = '{word}' THEN {number}"
            for number, word in enumerate(("false", "true"))
            if number in vocabulary.numbers
        ]
        number = dialect.spelled_number.format(column)
        if cases:
            is_text = dialect.is_text.format(column)
            number = (
                f"CASE WHEN {is_text} THEN CASE {' '.join(cases)} ELSE {number} END ELSE "
                f"{number} END"
            )
        return self._once(number)

    def _gap(self, feature: int) -> str:
        """Write that a column of categories has a missing value."""
        dialect, column = self._dialect, self._columns[feature]
        blanks, text = self._recipe.vocabularies[feature].blanks, dialect.as_text.format(column)
        is_blank = dialect.is_blank.format(text)
        if kept := [dialect.text(value) for value in blanks if isinstance(value, str)]:
            is_blank += f" AND {text} NOT IN ({', '.join(kept)})"
        is_nan = (
            dialect.is_nan.format(column) if dialect.let and dialect.is_nan else f"{text} = 'NaN'"
        )
        gap = f"CASE WHEN {dialect.is_text.format(column)} THEN {is_blank} ELSE {is_nan} END"
        return self._once(gap if None in blanks else f"({column} IS NULL OR {gap})")

    def _once(self, expression: str) -> str:
        """Name an expression, for an engine that would test the column's type at every use."""
        if self._dialect.let or (
            len(self.shared) >= _MOST_SHARED and expression not in self.shared
        ):
            return expression
        return self.shared.setdefault(expression, f"{self.prefix}c{len(self.shared)}")


def _quoted(names: Sequence[str], features: Sequence[int], dialect: Dialect) -> dict[int, str]:
    """Quote some features' names, refusing those that the engine would take for other columns."""
    folded: dict[object, list[str]] = {}
    for name in names:
        folded.setdefault(dialect.fold(name), []).append(name)
    way_out = "Give other names with feature_names, or write the model as Python."
    for name in (names[feature] for feature in features):
        if not name or "\0" in name or (dialect.title == "Spark" and "${" in name):
            raise TreekitError(f"{show(name)} cannot name a column in {dialect.title}. {way_out}")
        if len(alike := folded[dialect.fold(name)]) > 1:
            raise TreekitError(
                f"{dialect.title} takes {show(alike[0])} and {show(alike[1])} for one column. "
                + way_out
            )
    quote = dialect.quote
    return {at: quote + names[at].replace(quote, quote * 2) + quote for at in features}
