"""A shortcut for what most splits are: one comparison of a number, and its opposite."""

from collections.abc import Callable, Sequence
from math import isfinite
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
#: Each one's opposite, whether its cut is closed, and whether it holds below that.
_OPERATORS = {own: (other, CLOSED[own], own[0] == "l") for own, other in _OPPOSITES.items()}

_SURROGATE = {"booleanOperator": "surrogate"}
_NUMERIC = Kind.NUMERIC  # Looking a member up is slow.
_MISSING, _ABOVE = Branch(missing=True), Branch(TOP)
_new = tuple.__new__  # It makes a named tuple in half the time.


#: Its feature, its branches for true and for false, and whether another is its opposite.
_Comparison: TypeAlias = tuple[int, tuple[Branch, ...], bool]


class Halves:
    """Recognises plain comparisons, without working their predicates out."""

    def __init__(self, predicates: Predicates) -> None:
        #: For each field that is an input as it stands: its feature, and how to read a cut.
        self._features: dict[str, tuple[int, Callable[[str], float]]] = {
            name: (source.position, nearest_single if field.type == "float" else float)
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
        if not (found := self._comparison(first, second)):
            return None
        feature, branches, is_mirrored = found
        other: Outcome = at + 1
        gap: Outcome = otherwise
        if len(predicates) != 2 or not is_mirrored:
            if second is None:
                other = if_none
            elif second.tag != "True":
                if not self._is_elsewhere(second, feature):
                    return None
                other = Undecided((), at + 1)
            gap = other if if_unknown is None else if_unknown
        if other == NO_ANSWER or gap not in (at, other, STAY, NO_ANSWER):
            return None
        further: tuple[Surrogate, ...] = ()
        if gap in (at, other):
            branches = _with_gaps(branches, gap == other)
        elif gap == STAY:
            further = (Surrogate(feature, _NUMERIC, (_MISSING,), (STAY,)),)
        return _new(Fork, (feature, _NUMERIC, [(branches[0], at), (branches[1], other)], further))

    def _with_surrogates(self, first: Element, second: Element, gap: int) -> Fork | None:
        """Return the split for two lists of opposite comparisons, as rpart has them."""
        if not first.attrib == second.attrib == _SURROGATE or not len(first) == len(second) > 1:
            return None
        parts = first[:]
        if (final := (first[-1].tag, second[-1].tag)) in (("True", "False"), ("False", "True")):
            gap, parts = final.index("True"), parts[:-1]
        asked = {
            found[0]: _new(Surrogate, (found[0], _NUMERIC, found[1], (0, 1)))
            for found in map(self._comparison, parts, second[:])
            if found and found[2]
        }
        if not len(asked) == len(parts) > 1:
            return None
        own, *between, (feature, _, branches, _) = asked.values()
        branches = (*branches, _MISSING) if gap < 0 else _with_gaps(branches, gap)
        last = Surrogate(feature, _NUMERIC, branches, (0, 1, gap)[: len(branches)])
        ways: list[tuple[Branch, Outcome]] = [(own.branches[0], 0), (own.branches[1], 1)]
        return Fork(own.feature, _NUMERIC, ways, (*between, last))

    def _comparison(self, element: Element, other: Element | None) -> _Comparison | None:
        given = element.attrib
        try:
            feature, read = self._features[name := given["field"]]
            opposite, closed, is_low = _OPERATORS[given["operator"]]
            number = read(text := given["value"])
        except (KeyError, ValueError):
            return None
        if element.tag != "SimplePredicate" or not isfinite(number):
            return None
        below = _new(Branch, (_new(Cut, (number, closed)), (), False, False, None, ()))
        is_mirrored = (
            other is not None
            and other.attrib == {"field": name, "operator": opposite, "value": text}
            and other.tag == "SimplePredicate"
        )
        return feature, (below, _ABOVE) if is_low else (_ABOVE, below), is_mirrored

    def _is_elsewhere(self, element: Element, feature: int) -> bool:
        """Tell whether a predicate asks about another input as it stands."""
        own, _ = self._features.get(element.get("field", ""), (feature, None))
        return element.tag == "SimplePredicate" and own != feature


def _with_gaps(pair: tuple[Branch, ...], position: int) -> tuple[Branch, ...]:
    """Let one of two branches take missing values."""
    taking = Branch(pair[position].upper, (), True)
    return (pair[0], taking) if position else (taking, pair[1])
