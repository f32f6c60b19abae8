"""A shortcut for what most splits are: one comparison of a number, and its opposite."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from treekit.formats.pmml.choosing import Outcome, Undecided
from treekit.formats.pmml.document import single
from treekit.formats.pmml.predicates import CLOSED, Predicates
from treekit.formats.pmml.splits import Fork
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import Branch, Kind
from treekit.model.surrogates import NO_ANSWER, STAY, Surrogate

_OPPOSITES = {"lessThan": "greaterOrEqual", "lessOrEqual": "greaterThan"}
_OPPOSITES |= {high: low for low, high in _OPPOSITES.items()}

#: What follows a comparison: its opposite, a predicate that is always true, or another input.
_OPPOSITE, _ANYTHING, _ELSEWHERE = range(3)
_SURROGATE = {"booleanOperator": "surrogate"}
_NUMERIC = Kind.NUMERIC  # Looking a member up is slow.
_MISSING, _ABOVE = Branch(missing=True), (Branch(TOP), Branch(TOP, missing=True))


class _Comparison(NamedTuple):
    feature: int
    cut: Cut
    is_low: bool
    follows: int

    def branches(self, if_true: bool = False, if_false: bool = False) -> tuple[Branch, ...]:
        """Return the branches for true and for false, given whether each takes missing values."""
        if self.is_low:
            return Branch(self.cut, (), if_true), _ABOVE[if_false]
        return _ABOVE[if_true], Branch(self.cut, (), if_false)


class Halves:
    """Recognises plain comparisons, without working their predicates out."""

    def __init__(self, predicates: Predicates) -> None:
        #: For each field that is an input as it stands: its feature, and if it holds float32.
        self._features: dict[str | None, tuple[int, bool]] = {
            name: (source.position, field.type == "float")
            for name, field in predicates.fields.items()
            if (source := field.source)
            and source.is_numeric
            and source.type != "integer"
            and not source.is_required
            and predicates.is_direct(field)
            and field.compute(None) is None
        }

    def fork(
        self, predicates: Sequence[Element], at: int, if_unknown: int | None, if_none: int
    ) -> Fork | None:
        """Return the split for the child at a position, given its predicate and the next two."""
        first, second = predicates[0], predicates[1] if len(predicates) > 1 else None
        otherwise = if_none if if_unknown is None else if_unknown
        if len(predicates) == 2 and first.tag == "CompoundPredicate" and not at:
            return self._with_surrogates(first, predicates[1], otherwise)
        if not (found := self._find(first, second)):
            return None
        other: Outcome = at + 1
        if found.follows == _ELSEWHERE:
            other = if_none if second is None else Undecided((), at + 1)
        gap = other if if_unknown is None and found.follows != _OPPOSITE else otherwise
        if (
            other == NO_ANSWER
            or (found.follows == _OPPOSITE and len(predicates) > 2)
            or gap not in (at, other, STAY, NO_ANSWER)
        ):
            return None
        if_true, if_false = found.branches(gap == at, gap == other)
        ways: list[tuple[Branch, Outcome]] = [(if_true, at), (if_false, other)]
        if gap != STAY or other == STAY:
            return Fork(found.feature, _NUMERIC, ways)
        stay = Surrogate(found.feature, _NUMERIC, (_MISSING,), (STAY,))
        return Fork(found.feature, _NUMERIC, ways, (stay,))

    def _with_surrogates(self, first: Element, second: Element, gap: int) -> Fork | None:
        """Return the split for two lists of opposite comparisons, as rpart has them."""
        if not first.attrib == second.attrib == _SURROGATE or not len(first) == len(second) > 1:
            return None
        pairs = list(zip(first, second, strict=True))
        if (final := (first[-1].tag, second[-1].tag)) in (("True", "False"), ("False", "True")):
            gap, pairs = final.index("True"), pairs[:-1]
        found = [
            each for pair in pairs if (each := self._find(*pair)) and each.follows == _OPPOSITE
        ]
        if not len({each.feature for each in found}) == len(pairs) > 1:
            return None
        own, *between, last = found
        surrogates = [Surrogate(s.feature, _NUMERIC, s.branches(), (0, 1)) for s in between]
        branches = last.branches(gap == 0, gap == 1) + (_MISSING,) * (gap < 0)
        surrogates.append(Surrogate(last.feature, _NUMERIC, branches, (0, 1, gap)[: len(branches)]))
        ways: list[Any] = list(zip(own.branches(), (0, 1), strict=True))
        return Fork(own.feature, _NUMERIC, ways, tuple(surrogates))

    def _find(self, first: Element, second: Element | None) -> _Comparison | None:
        given = first.attrib
        name, operator, text = given.get("field"), given.get("operator"), given.get("value")
        if first.tag != "SimplePredicate" or operator not in CLOSED or name not in self._features:
            return None
        feature, is_single = self._features[name]
        try:
            number = single(float(text or "")) if is_single else float(text or "")
        except ValueError:
            return None
        if second is None:
            follows = _ELSEWHERE
        elif second.tag == "True":
            follows = _ANYTHING
        elif second.tag != "SimplePredicate":
            return None
        elif second.attrib == {"field": name, "operator": _OPPOSITES[operator], "value": text}:
            follows = _OPPOSITE
        elif self._features.get(second.get("field"), (feature,))[0] != feature:
            follows = _ELSEWHERE
        else:
            return None
        found = _Comparison(feature, Cut(number, CLOSED[operator]), operator[0] == "l", follows)
        return found if math.isfinite(number) else None
