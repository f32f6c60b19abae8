"""Write a split's branches as PMML predicates, of which no two are ever true at once."""

import math
import re
from collections.abc import Sequence
from typing import Any

from treekit.model.float32 import exact_bounds
from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.parts import Branch, Kind
from treekit.model.surrogates import Surrogate, questions
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.walk.router import Router

TRUE, FALSE = "<True/>", "<False/>"
#: A parser reads bare line breaks and tabs in an attribute as blanks.
_REFERENCES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\n\r\t"}
)
#: Scorers disagree on what these mean inside an `Array`.
_AWKWARD = re.compile(r'["\\\t\n\r]|\A\s|\s\Z|\A\Z')


def quoted(value: Any) -> str:
    """Write a name or a label as an attribute's value.

    >>> quoted(True), quoted("a<b")
    ('"true"', '"a&lt;b"')
    """
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return f'"{text if text.isalnum() else text.translate(_REFERENCES)}"'


def simple(field: str, operator: str, value: str | None = None) -> str:
    """Write a `SimplePredicate`, from a field and a value that are quoted already."""
    given = "" if value is None else f" value={value}"
    return f'<SimplePredicate field={field} operator="{operator}"{given}/>'


def compound(operator: str, parts: Sequence[str]) -> str:
    """Join predicates. Of none at all, "and" is true and the others are false."""
    if len(parts) < 2:
        return parts[0] if parts else TRUE if operator == "and" else FALSE
    return f'<CompoundPredicate booleanOperator="{operator}">{"".join(parts)}</CompoundPredicate>'


def written_questions(tree: Tree, node: int) -> list[Surrogate]:
    """Return a split's questions, with a branch's own words, such as "=red", among its categories.

    Where an unlisted value has no answer anyway, they are left out.
    """
    asked = questions(tree, node)
    for at, question in enumerate(asked):
        branches = question.branches
        goes_on = at + 1 < len(asked) or any(branch.other for branch in branches)
        if question.kind == Kind.CATEGORICAL and goes_on and any(b.label for b in branches):
            router = Router(question.split)
            worded = [
                own._replace(categories=(*own.categories, own.label))
                if not (own.other or is_missing(own.label))
                and router.matcher.find(own.label) is None
                and router.route(own.label) == position
                else own
                for position, own in enumerate(branches)
            ]
            asked[at] = question._replace(branches=tuple(worded))
    return asked


class Conditions:
    """Writes the predicates of one tree."""

    def __init__(self, fields: Sequence[str], *, float32: bool) -> None:
        self._fields, self._float32 = fields, float32

    def for_targets(
        self, asked: Sequence[Surrogate], targets: Sequence[int], *, with_missing: bool
    ) -> list[str]:
        """Return the predicate of each target of a split's questions.

        Without `with_missing`, missing values are left to the model's strategy.
        """
        tables = [self._by_target(question, with_missing) for question in asked]
        return [
            self._chained(asked, [table.get(target, []) for table in tables]) for target in targets
        ]

    def _chained(self, asked: Sequence[Surrogate], tests: list[list[str]]) -> str:
        """Join one target's tests in each question, so that the first to apply decides."""
        parts = [compound("or", tests[-1])]
        for question, own in zip(asked[-2::-1], tests[-2::-1], strict=True):
            field, branches = self._fields[question.feature], question.branches
            passes = [] if any(b.missing for b in branches) else [simple(field, "isMissing")]
            if question.kind == Kind.CATEGORICAL and not any(b.other for b in branches):
                passes.append(_outside(field, branches))
            elif passes and own and all("Missing" not in test for test in own):
                parts.insert(0, compound("or", own))
                continue
            onward = compound("and", [compound("or", passes), compound("surrogate", parts)])
            parts = [compound("or", [*own, onward])]
        return compound("surrogate", parts)

    def _by_target(self, question: Surrogate, with_missing: bool) -> dict[int, list[str]]:
        field, branches = self._fields[question.feature], question.branches
        tests: dict[int, list[str]] = {target: [] for target in question.targets}
        each = zip(branches, question.split.intervals(), question.targets, strict=True)
        for branch, intervals, target in each:
            own = [self._within(field, interval) for interval in intervals]
            if branch.other:
                own.append(_outside(field, [part for part in branches if part is not branch]))
            elif listed := _listed([branch]):
                own.append(_among(field, listed, is_in=True))
            if branch.missing and (with_missing or not own):
                own.append(simple(field, "isMissing"))
            tests[target] += own
        return tests

    def _within(self, field: str, interval: Interval) -> str:
        parts = []
        if interval.lower != BOTTOM:
            number, closed = self._exact(interval.lower)
            parts.append(simple(field, "greaterThan" if closed else "greaterOrEqual", number))
        if interval.upper != TOP:
            number, closed = self._exact(interval.upper)
            parts.append(simple(field, "lessOrEqual" if closed else "lessThan", number))
        return compound("and", parts) if parts else simple(field, "isNotMissing")

    def _exact(self, cut: Cut) -> tuple[str, bool]:
        """Return a cut as it is to be compared in float64."""
        if self._float32 and math.isfinite(cut.number):
            return quoted(exact_bounds(*cut, float32=True).item()), True
        return quoted(cut.number), cut.closed


def _listed(branches: Sequence[Branch]) -> list[Any]:
    return [value for branch in branches for value in branch.categories if value is not None]


def _outside(field: str, branches: Sequence[Branch]) -> str:
    listed = _listed(branches)
    return _among(field, listed, is_in=False) if listed else simple(field, "isNotMissing")


def _among(field: str, values: Sequence[Any], *, is_in: bool) -> str:
    is_text = isinstance(values[0], str)
    if (
        len(values) == 1
        or isinstance(values[0], bool)
        or (is_text and any(map(_AWKWARD.search, values)))
    ):
        parts = [simple(field, "equal" if is_in else "notEqual", quoted(value)) for value in values]
        return compound("or" if is_in else "and", parts)
    kind = "string" if is_text else "int" if all(type(v) is int for v in values) else "real"
    entries = " ".join(map(quoted if is_text else str, values))
    return (
        f'<SimpleSetPredicate field={field} booleanOperator="{"isIn" if is_in else "isNotIn"}">'
        f'<Array n="{len(values)}" type="{kind}">{entries}</Array></SimpleSetPredicate>'
    )
