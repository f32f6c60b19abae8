"""A large model for Spark, as arrays and a loop over them.

Spark takes minutes to plan a hundred thousand tests, but seconds to read as many numbers.
Wherever a row has no answer, its place in the arrays is NULL.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from treekit.formats.code.conditions import Compare, Not
from treekit.formats.code.plan import Fork, Plan
from treekit.formats.code.recipe import Recipe
from treekit.formats.code.sql.answers import Answers
from treekit.formats.code.sql.columns import Columns
from treekit.formats.code.sql.dialects import DIALECTS

_SPARK = DIALECTS["spark"]
#: A tree's plan, and what each of its nodes gives.
_Member = tuple[Plan, Sequence[Any]]


def _array(numbers: Iterable[Any], kind: str) -> str:
    """Write a constant as one text, which is much less to parse than a literal for each entry."""
    text = ",".join(map(repr, numbers)).replace("inf", "Infinity").replace("None", "")
    return f"TRY_CAST(split('{text}', ',') AS ARRAY<{kind}>)"


class _Test(NamedTuple):
    """A fork as the place of an input, a bound, and the sides up to that bound and above it."""

    place: int
    bound: float
    low: int
    high: int


class Lookups:
    """Writes the trees of one model. Each fork compares one of a row's inputs with a bound."""

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        self._recipe, self._prefix = recipe, columns.prefix
        #: The place of each number that is worked out once for each row.
        self.inputs = {"double(NULL)": 0}
        self._tests = {
            plan: [self._test(fork, columns) for fork in plan.forks] for plan in recipe.plans
        }

    def _test(self, fork: Fork, columns: Columns) -> _Test:
        asked, condition, yes, no, unrouted = fork
        if type(condition) is Not:
            condition, yes, no = condition.condition, no, yes
        if type(condition) is Compare and not columns.needs_integers(condition):
            # A missing number must fail the comparison, and Spark puts NaN above all numbers.
            gap = "NaN"
            if condition.sign[0] == ">":
                condition, yes, no, gap = condition.opposite(), no, yes, "-Infinity"
            feature, sign, bound = condition
            bound = bound if sign == "<=" else math.nextafter(bound, -math.inf)
            text = columns.number_or_null(feature)
            if unrouted is None:
                text = f"coalesce({text}, double('{gap}'))"
        else:
            text, bound = f"if({columns.condition(condition)}, 0e0, 1e0)", 0.5
            if unrouted is not None:
                text = f"if({columns.missing(asked[0])}, NULL, {text})"
        return _Test(self.inputs.setdefault(text, len(self.inputs)), bound, yes, no)

    def around(self, value: str) -> str:
        """Give a value that this object wrote its inputs."""
        return _SPARK.with_array(_SPARK.array_of(self.inputs), f"{self._prefix}x", value)

    def tree(self, answers: Answers) -> str:
        """Write a lone tree's answer."""
        recipe, end = self._recipe, f"{self._prefix}e"
        ends, found = self._walk([(recipe.plans[0], list(zip(*recipe.answers(), strict=True)))])
        if not found:
            return "NULL"
        values = [
            f"{_array(own, 'DOUBLE')}[{end}]"
            if recipe.labels() is None
            else f"array({', '.join(map(answers.value, own))})[{end}]"
            for own in zip(*found, strict=True)
        ]
        return f"transform({ends}, {end} -> if({end} IS NULL, NULL, {answers.together(values)}))[0]"

    def score(self, score: int) -> str:
        """Write one sum of a forest, as a float64."""
        return f"double({self._sums([score])}[0])"

    def together(self) -> str:
        """Write an array of all sums, for trees that each add to all of them."""
        assert self._recipe.sums
        return self._sums(range(len(self._recipe.sums.starts)))

    def _sums(self, scores: Sequence[int]) -> str:
        sums, total, end = self._recipe.sums, f"{self._prefix}a", f"{self._prefix}e"
        assert sums
        kind = "FLOAT" if sums.float32 else "DOUBLE"
        starts = _array((sums.starts[at] for at in scores), kind)
        members = [
            (plan, list(zip(*(added[at] for at in scores), strict=True)))
            for plan, added in zip(self._recipe.plans, sums.terms, strict=True)
            if scores[0] in added
        ]
        if not members:
            return starts
        ends, found = self._walk(members)
        added = ",\n".join(
            f"{total}[{at}] + {_array((own[at] for own in found), kind)}[{end}]"
            for at in range(len(scores))
        )
        return f"aggregate({ends},\n{starts}, ({total}, {end}) -> array({added}))"

    def _walk(self, members: Sequence[_Member]) -> tuple[str, list[Any]]:
        """Write an array of each tree's end, as a place in the list of what the ends give."""
        found: dict[str, tuple[int, Any]] = {}
        tests: list[_Test] = []
        targets: list[int | None] = []
        roots = []

        def target(side: int, gives: Sequence[Any]) -> int | None:
            if side >= 0:
                return len(tests) + side
            if ~side >= len(gives):
                return None
            # By its text, as True and 1 are two labels.
            place, _ = found.setdefault(repr(gives[~side]), (len(found), gives[~side]))
            return ~place

        for plan, gives in members:
            roots.append(target(plan.root, gives))
            own = self._tests[plan]
            targets += [target(side, gives) for test in own for side in (test.low, test.high)]
            tests += own
        depths = _array((plan.depth for plan, _ in members), "INT")
        inputs, root, tree, at, step = (self._prefix + letter for letter in "xrtni")
        value = f"{inputs}[{_array((test.place for test in tests), 'INT')}[{at}]]"
        way = f"int({value}\n> {_array((test.bound for test in tests), 'DOUBLE')}[{at}])"
        return (
            f"transform({_array(roots, 'INT')}, ({root}, {tree}) -> ~aggregate(\n"
            f"array_repeat(0, {depths}[{tree}]), {root},\n"
            f"({at}, {step}) -> if({at} < 0, {at}, {_array(targets, 'INT')}[2 * {at} +\n{way}])))"
        ), [own for _, own in found.values()]
