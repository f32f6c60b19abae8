"""A shortcut for what most splits are: one comparison of a number, and its opposite."""

import math
from collections.abc import Sequence
from typing import TypeAlias
from xml.etree.ElementTree import Element

from treekit.formats.pmml.choosing import Outcome, Undecided
from treekit.formats.pmml.document import nearest_single
from treekit.formats.pmml.predicates import CLOSED, Predicates
from treekit.formats.pmml.splits import Fork
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import Branch, Kind
from treekit.model.surrogates import NO_ANSWER, STAY, Surrogate

_OPPOSITES = {"lessThan": "greaterOrEqual", "lessOrEqual": "greaterThan"}
_OPPOSITES |= {high: low for low, high in _OPPOSITES.items()}

_SURROGATE = {"booleanOperator": "surrogate"}
_NUMERIC = Kind.NUMERIC  # Looking a member up is slow.
_MISSING, _ABOVE = Branch(missing=True), (Branch(TOP), Branch(TOP, missing=True))


#: Its feature and cut, and whether it holds for the numbers below that.
_Comparison: TypeAlias = tuple[int, Cut, bool]


class Halves:
    """Recognises plain comparisons, without working their predicates out."""

    def __init__(self, predicates: Predicates) -> None:
        #: For each field that is an input as it stands: its feature, and if it holds float32.
        self._features: dict[str, tuple[int, bool]] = {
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
        if not (found := self._comparison(first)):
            return None
        feature, cut, is_low = found
        other: Outcome = at + 1
        gap: Outcome = otherwise
        if len(predicates) != 2 or not _are_opposite(first, predicates[1]):
            if second is None:
                other = if_none
            elif second.tag != "True":
                if not self._is_elsewhere(second, feature):
                    return None
                other = Undecided((), at + 1)
            gap = other if if_unknown is None else if_unknown
        if other == NO_ANSWER or gap not in (at, other, STAY, NO_ANSWER):
            return None
        if_true, if_false = _branches(cut, is_low, gap == at, gap == other)
        ways: list[tuple[Branch, Outcome]] = [(if_true, at), (if_false, other)]
        if gap != STAY or other == STAY:
            return Fork(feature, _NUMERIC, ways)
        return Fork(feature, _NUMERIC, ways, (Surrogate(feature, _NUMERIC, (_MISSING,), (STAY,)),))

    def _with_surrogates(self, first: Element, second: Element, gap: int) -> Fork | None:
        """Return the split for two lists of opposite comparisons, as rpart has them."""
        if not first.attrib == second.attrib == _SURROGATE or not len(first) == len(second) > 1:
            return None
        parts = first[:]
        if (final := (first[-1].tag, second[-1].tag)) in (("True", "False"), ("False", "True")):
            gap, parts = final.index("True"), parts[:-1]
        found = [each for each in map(self._comparison, parts) if each]
        if not len({each[0] for each in found}) == len(parts) > 1:
            return None
        if not all(map(_are_opposite, parts, second)):
            return None
        own, *between = (
            Surrogate(feature, _NUMERIC, _branches(cut, is_low), (0, 1))
            for feature, cut, is_low in found[:-1]
        )
        feature, cut, is_low = found[-1]
        branches = _branches(cut, is_low, gap == 0, gap == 1) + (_MISSING,) * (gap < 0)
        last = Surrogate(feature, _NUMERIC, branches, (0, 1, gap)[: len(branches)])
        ways: list[tuple[Branch, Outcome]] = [(own.branches[0], 0), (own.branches[1], 1)]
        return Fork(own.feature, _NUMERIC, ways, (*between, last))

    def _comparison(self, element: Element) -> _Comparison | None:
        given = element.attrib
        try:
            (feature, is_single), operator = self._features[given["field"]], given["operator"]
            number = (nearest_single if is_single else float)(given["value"])
            closed = CLOSED[operator]
        except (KeyError, ValueError):
            return None
        if element.tag != "SimplePredicate" or not math.isfinite(number):
            return None
        return feature, Cut(number, closed), operator[0] == "l"

    def _is_elsewhere(self, element: Element, feature: int) -> bool:
        """Tell whether a predicate asks about another input as it stands."""
        own, _ = self._features.get(element.get("field", ""), (feature, False))
        return element.tag == "SimplePredicate" and own != feature


def _are_opposite(comparison: Element, other: Element) -> bool:
    given = comparison.attrib
    opposite = given | {"operator": _OPPOSITES[given["operator"]]}
    return other.attrib == opposite and other.tag == "SimplePredicate"


def _branches(
    cut: Cut, is_low: bool, if_true: bool = False, if_false: bool = False
) -> tuple[Branch, ...]:
    """Return the branches for true and for false, given whether each takes missing values."""
    if is_low:
        return Branch(cut, (), if_true), _ABOVE[if_false]
    return _ABOVE[if_true], Branch(cut, (), if_false)
