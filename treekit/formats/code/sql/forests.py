"""A forest as SQL: the answer that is made of its sums."""

from collections.abc import Collection, Sequence

from treekit.formats.code.links import Beyond, Formula, Highest, Result, largest
from treekit.formats.code.recipe import Recipe, Sums
from treekit.formats.code.sql.answers import Answers
from treekit.formats.code.sql.columns import Columns
from treekit.formats.code.sql.dialects import Dialect
from treekit.formats.code.sql.lookups import Lookups
from treekit.formats.code.sql.sums import Adder


def subquery(body: str, values: Collection[tuple[str, str]], dialect: Dialect) -> str:
    """Write `body` with names for some values, which are worked out once for each row."""
    named = ",\n".join(f"{value} AS {name}" for value, name in values)
    fence = " OFFSET 0" if dialect.title == "PostgreSQL" else ""  # Else each use gets a copy.
    return f"(SELECT {body}\nFROM (SELECT {named}{fence}) AS named)" if values else body


def adds_arrays(sums: Sums, dialect: Dialect) -> bool:
    """Tell whether each tree is written once, and not once for each score that it adds to."""
    return dialect.let is not None and len(sums.terms[0]) > 1


class ForestWriter:
    """Writes the value of one forest."""

    def __init__(
        self,
        recipe: Recipe,
        sums: Sums,
        dialect: Dialect,
        columns: Columns,
        lookups: Lookups | None,
    ) -> None:
        self._sums, self._dialect, self._prefix = sums, dialect, columns.prefix
        self._adder = lookups or Adder(recipe, sums, dialect, columns)
        self._answers = Answers(recipe.labels(), dialect)

    def value(self) -> str:
        """Write the forest's answer, which is NULL if any tree's is."""
        sums, dialect = self._sums, self._dialect
        divided = f" / {sums.divisor}" if sums.divisor > 1 else ""
        first, count = sums.results[0], len(sums.starts)
        if count == 1 and (isinstance(first, Beyond) or first == Formula("{0}")):
            return self._result(first, [self._adder.score(0) + divided])
        scores = [name + divided for name in self._names(0, count)]
        gaps = "".join(f"  WHEN {name} IS NULL THEN NULL\n" for name in self._names(0, count))
        stages = []
        for number, stage in enumerate(sums.stages, 1):
            values = [self._result(formula, scores) for formula in stage]
            stages.append(list(map(dialect.rounded.format, values)) if sums.float32 else values)
            scores += self._names(number, len(stage))
        body = self._answers.together([self._result(result, scores) for result in sums.results])
        for number in range(len(stages), 0, -1):
            body = self._let(number, stages[number - 1], body)
        body = f"CASE\n{gaps}  ELSE {body}\nEND"
        if adds_arrays(sums, dialect):
            return dialect.with_array(self._adder.together(), f"{self._prefix}s0", body)
        return self._let(0, [self._adder.score(at) for at in range(count)], body)

    def _names(self, stage: int, count: int) -> list[str]:
        name, first = f"{self._prefix}s{stage}", self._dialect.first_index
        return [
            f"{name}[{at + first}]" if self._dialect.let else f"{name}_{at}" for at in range(count)
        ]

    def _let(self, stage: int, values: Sequence[str], body: str) -> str:
        """Write `body`, in which the values go by their stage's names."""
        dialect = self._dialect
        if dialect.let:
            return dialect.with_array(dialect.array_of(values), f"{self._prefix}s{stage}", body)
        names = self._names(stage, len(values))
        return subquery(body, list(zip(values, names, strict=True)), dialect)

    def _result(self, result: Result, scores: Sequence[str]) -> str:
        if isinstance(result, Formula):
            least, greatest = self._dialect.extremes
            text = result.text.replace("{log1p}(", "ln(1 + ")
            return text.format(*scores, exp="exp", abs="abs", min=least, max=greatest)
        labels = list(map(self._answers.value, result.labels))
        if isinstance(result, Highest):
            pairs = zip(result.scores, labels, strict=True)
            cases = " ".join(f"WHEN {scores[at]} THEN {label}" for at, label in pairs)
            return f"CASE {self._result(largest(result.scores), scores)} {cases} END"
        number, closed = result.cut
        test = f"{scores[result.score]} {'>' if closed else '>='} {self._dialect.number(number)}"
        return f"CASE CAST({test} AS INTEGER) WHEN 0 THEN {labels[0]} WHEN 1 THEN {labels[1]} END"
